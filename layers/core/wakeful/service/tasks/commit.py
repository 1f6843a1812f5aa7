"""The one way in which a task is changed: load it, let a rule decide, and compare and swap."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from wakeful.domain.access import no_such_task
from wakeful.domain.base.errors import Refusal
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import epoch
from wakeful.domain.base.money import month_of
from wakeful.domain.lifecycle.budgets import charge
from wakeful.domain.lifecycle.change import Change, Facts, set_fields
from wakeful.domain.lifecycle.follow_ups.binding import cuts_off_follow_ups
from wakeful.domain.lifecycle.invariants import check_change
from wakeful.domain.lifecycle.leaps import in_step, is_out_of_step
from wakeful.domain.lifecycle.stages import Stage, stage_of
from wakeful.domain.lifecycle.stamp import stamped, standing_cron
from wakeful.domain.lifecycle.teams.notices import change_by_another, tell_of_change
from wakeful.domain.registry.notifiers import notifiers_for
from wakeful.domain.registry.permits import FreePermit
from wakeful.domain.task.record import Task
from wakeful.domain.task.run import TASK_ID, Ending, run_id
from wakeful.service.people.read import read_person
from wakeful.service.ports.ports import Alarm, Ports, StandingCron
from wakeful.service.ports.store import ABSENT, Add, Conflict, Delete, Item, Key, Put, Write
from wakeful.service.storage import keys
from wakeful.service.storage.paging import batched
from wakeful.service.storage.records import PAGE, Unreadable, decode, decode_or_skip, encode
from wakeful.service.storage.transactions import (
    Plan,
    carry_out,
    commit_and_ring,
    own_signal,
    ring_for,
    set_timers,
    until_committed,
)
from wakeful.service.tasks.facts import read_facts
from wakeful.service.tasks.incidents import report
from wakeful.service.tasks.outbox import item_writes
from wakeful.service.tasks.permits import permit_writes
from wakeful.service.tasks.pointers import changed_counters, changed_pointers, place_of
from wakeful.service.tasks.talk import talk_writes
from wakeful.service.tasks.trigger_jobs import trigger_writes

log = logging.getLogger(__name__)

Decide = Callable[[Task, Facts], Change]

_METRICS = {
    Ending.DELIVERED: "RunsDelivered",
    Ending.FAILED: "RunsFailed",
    Ending.MISSED: "RunsMissed",
    Ending.UNKNOWN: "RunsUnknown",
}


@frozen
class Loaded:
    """A task as it was read, with the version that a commit has to find, and the facts around it."""

    task: Task
    version: int
    facts: Facts


def find_item(ports: Ports, task_id: str) -> Item | None:
    """Read a task's item without decoding it. Text that is no task id finds nothing."""
    key = keys.task(task_id)
    return ports.store.get([key]).get(key) if TASK_ID.fullmatch(task_id) else None


def find_task(ports: Ports, task_id: str) -> Task | None:
    item = find_item(ports, task_id)
    return decode(Task, item) if item else None


def load(ports: Ports, task_id: str) -> Loaded:
    """Read a task and its facts, or refuse an id that is unknown. The task is in step with the clock."""
    loaded = _read(ports, task_id)
    if not is_out_of_step(loaded.task, ports.clock.now()):
        return loaded
    start_leap_search(ports, loaded.task)
    return load_in_step(ports, task_id)


def load_in_step(ports: Ports, task_id: str) -> Loaded:
    """Bring a task in step with a clock that has leapt, in a commit of its own, and then load it."""

    def attempt() -> Loaded:
        loaded = _read(ports, task_id)
        if not is_out_of_step(loaded.task, ports.clock.now()):
            return loaded
        commit(ports, loaded, Change(loaded.task))
        return _read(ports, task_id)

    return until_committed(attempt)


def start_leap_search(ports: Ports, found: Task) -> None:
    """Have the other tasks looked through if this one is ahead of the clock, since it is hardly alone."""
    now = ports.clock.now()
    if found.updated_at > now:
        with suppress(Conflict):
            commit_and_ring(ports, [Put(keys.LEAP_SEARCH, "", ABSENT, epoch(now))])


def _read(ports: Ports, task_id: str) -> Loaded:
    item = find_item(ports, task_id)
    if item is None:
        raise no_such_task(task_id)
    task = decode(Task, item)
    return Loaded(task, item.version, read_facts(ports, task))


def pointed_to(ports: Ports, pointer_items: Iterator[Item]) -> Iterator[tuple[Item, Task | None]]:
    """Yield each pointer with its task, or with None if the task is gone or cannot be read."""
    for batch in batched(pointer_items, PAGE):
        task_keys = [keys.task(keys.last_part(pointer.key)) for pointer in batch]
        items = ports.store.get(task_keys)
        for pointer, key in zip(batch, task_keys, strict=True):
            yield pointer, decode_or_skip(Task, items.get(key))


def apply(ports: Ports, task_id: str, decide: Decide) -> tuple[Loaded, Change]:
    """Load, decide and commit, and start again whenever another write came first."""
    return until_committed(lambda: _decide_and_commit(ports, load(ports, task_id), decide))


def _decide_and_commit(ports: Ports, loaded: Loaded, decide: Decide) -> tuple[Loaded, Change]:
    change = decide(loaded.task, loaded.facts)
    return (loaded if change.task is loaded.task else commit(ports, loaded, change)), change


def commit(
    ports: Ports,
    loaded: Loaded,
    change: Change,
    also: Sequence[Write] = (),
    ceilings: Mapping[Key, int] | None = None,
) -> Loaded:
    """Write a change at once. The arguments are those of `plan_commit`."""
    return carry_out(ports, plan_commit(ports, loaded, change, also, ceilings))


def plan_commit(
    ports: Ports,
    loaded: Loaded,
    change: Change,
    also: Sequence[Write] = (),
    ceilings: Mapping[Key, int] | None = None,
) -> Plan[Loaded]:
    """Check a change against the invariants, and plan one transaction with all that follows from it.

    A new task is `loaded` with the version ABSENT. `also` are further writes for the same transaction, and
    `ceilings` are the quotas that its counters must stay within.
    """
    facts, before = loaded.facts, loaded.task if loaded.version != ABSENT else None
    if before is not None and (row := change_by_another(before, change.task, facts.creator)):
        change = change.then(tell_of_change, facts, row, read_person(ports, row.by).name)
    clock = ports.clock.now()
    # The clock may also have leapt during a call, or before the export that this task is imported from.
    if is_out_of_step(loaded.task, clock) and is_out_of_step(change.task, clock):
        facts = replace(facts, now=clock)
        change = change.then(in_step, facts).then(set_fields, updated_at=clock)
    check_change(before, change)
    task = stamped(before, change.task, facts.now) if before else change.task

    wake_at, expires_at = task.wake_at, epoch(facts.now + keys.HISTORY_KEPT)
    if wake_at is not None and clock < wake_at <= facts.now:
        # What is due at once does not wait for a clock that is a little behind the task.
        wake_at = clock
    writes: list[Write] = [
        Put(keys.task(task.id), encode(task), loaded.version, epoch(wake_at) if wake_at else None)
    ]
    for entry in change.history:
        writes.append(Put(keys.entry(task.id, entry.number), encode(entry), expires_at=expires_at))
    for name, text in change.texts.items():
        if task.holds_text(name):
            writes.append(Put(keys.text(task.id, name), text))
    writes += trigger_writes(ports, before, change)
    writes += talk_writes(ports, change, expires_at)
    writes += derived_writes(
        ports, before, task, ceilings or {}, facts.free_permit, taken_back=change.takes_run_back
    )
    for item in change.inbox:
        notifiers = notifiers_for(task.options, facts.creator, has_default=facts.has_default_notifier)
        writes += item_writes(ports, task.owner, item, notifiers)
    if change.spent_micros:
        writes.append(Add(keys.spend(task.owner, month_of(facts.now)), change.spent_micros, None, expires_at))

    def after_effects() -> None:
        ring_for(ports, writes)
        set_timers(ports, alarm_of(before) if before else None, alarm_of(task))
        _announce(ports, change)

    plan = Plan(Loaded(task, loaded.version + 1, facts), [*writes, *also], after_effects)
    if task.makers and change.spent_micros:
        return plan.along_with(_plan_charge(ports, task.makers[0].task_id, change.spent_micros))
    return plan


def _plan_charge(ports: Ports, task_id: str, cost: int) -> Plan[object]:
    """Plan that a follow-up's cost counts toward its first task's budget too, if that task can be read."""
    try:
        first = _read(ports, task_id)
    except (Refusal, Unreadable):
        return Plan(None)
    # The person is charged by the follow-up's own change.
    return plan_commit(ports, first, Change(charge(first.task, first.facts, cost).task))


def _announce(ports: Ports, change: Change) -> None:
    """Log and count the runs that a committed change has ended, and report a failing target."""
    task_id = change.task.id
    for entry in change.history:
        ids = {"task_id": task_id, "run_id": run_id(task_id, entry.number)}
        log.info("run ended", extra=ids | {"status": entry.status.value, "attempts": entry.attempts})
        if entry.status in _METRICS:
            ports.metric(_METRICS[Ending(entry.status)], entry.count)
    if change.target_fault is not None:
        report(ports, change.target_fault)


def alarm_of(task: Task) -> Alarm:
    """Describe what the task asks of the timers."""
    wake_at, cron = task.wake_at, standing_cron(task)
    waits_for_slot = task.run is None and wake_at is not None and wake_at == task.next_slot
    was_rescheduled = task.next_slot == task.moved_to
    in_call = task.run is not None and stage_of(task.run) in (Stage.IN_CALL, Stage.CHECKING)
    return Alarm(
        keys.task(task.id),
        wake_at,
        task_id=task.id,
        number=task.wake_number,
        standing=StandingCron(*cron, task.rule_number) if cron else None,
        is_slot=waits_for_slot and not was_rescheduled,
        in_call=in_call and wake_at != task.paused_until,
    )


def derived_writes(
    ports: Ports,
    before: Task | None,
    after: Task | None,
    ceilings: Mapping[Key, int],
    free_permit: FreePermit | None = None,
    *,
    taken_back: bool = True,
) -> Iterator[Write]:
    """Yield the writes that follow from a task's change: its pointers, counters, texts, permit and queue.

    The defaults suit a task that is deleted, whose run's call or lease may still be open.
    """
    gone, come = changed_pointers(before, after)
    for key in sorted(gone):
        yield Delete(key)
    for key in sorted(come):
        yield Put(key, "")
    left, joined = changed_counters(before, after)
    for key in sorted(left):
        yield Add(key, -1)
    for key in sorted(joined):
        yield Add(key, 1, ceilings.get(key))
    if before is not None and (texts := before.texts):
        for name in sorted(texts - after.texts if after else texts):
            yield Delete(keys.text(before.id, name))
    yield from permit_writes(ports, before, after, free_permit, taken_back=taken_back)
    yield from _queue_writes(ports, before, after)
    if before is not None and cuts_off_follow_ups(before, after):
        yield Put(keys.follow_ups_job(before.id), keys.person(before.owner), wake_at=epoch(ports.clock.now()))


def _queue_writes(ports: Ports, before: Task | None, after: Task | None) -> Iterator[Write]:
    """Yield the writes by which a run leaves a queue or joins one."""
    left, joined = place_of(before), place_of(after)
    if left == joined:
        return
    if before and left:
        yield from (Delete(left.by_age), Delete(left.by_person))
        if after is None:
            yield Delete(keys.set_aside(left.queue, before.id))
    if after and joined:
        yield from (Put(joined.by_age, joined.waiter), Put(joined.by_person, ""))
        yield own_signal(ports, joined.queue, keys.task(after.id))
