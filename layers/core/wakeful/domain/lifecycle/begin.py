"""Turning slots into runs, and recording the slots that never became one."""

from collections.abc import Sequence
from datetime import datetime

from wakeful.domain.base.instants import iso
from wakeful.domain.lifecycle.change import Change, Facts, set_fields
from wakeful.domain.lifecycle.holds.passing import record_skipped
from wakeful.domain.lifecycle.holds.stretches import Hold, holds_on, slot_after, stretches
from wakeful.domain.lifecycle.triggers.waiting import drop_waiting
from wakeful.domain.schedule import Passed, passed
from wakeful.domain.task.record import Status, Task
from wakeful.domain.task.run import Ending, Entry, Phase, Run, Trigger


def begin_run(task: Task, facts: Facts, trigger: Trigger, scheduled_for: datetime) -> Change:
    """Give the task a new run, which is `READY`."""
    assert task.run is None, "a task has at most one unfinished run"
    run = Run(
        number=task.fire_count,
        trigger=trigger,
        scheduled_for=scheduled_for,
        tick=facts.tick,
        schedule_number=task.schedule_number,
        phase=Phase.QUEUED,
        due_at=facts.now,
        must_ask=task.options.needs_approval,
        despite_pause=task.status is Status.PAUSED,
    )
    begun_at = facts.now if task.options.has_triggers else None
    return Change(task.evolve(run=run, fire_count=task.fire_count + 1, last_begun_at=begun_at))


def slots_due(task: Task, now: datetime) -> Passed:
    """Count the slots from the task's next one up to `now`, and find the last two of them."""
    assert task.next_slot is not None
    if task.is_one_shot:
        return Passed(1, task.next_slot, None)
    return passed(task.schedule, task.next_slot, now)


def record_missed(task: Task, now: datetime, count: int, last: datetime, reason: str) -> Change:
    """Write one history entry for `count` missed slots, from the task's next one to `last`."""
    assert task.next_slot is not None
    entry = Entry(
        number=task.fire_count,
        status=Ending.MISSED,
        reason=reason if count == 1 else f"{reason} (the last was due at {iso(last)})",
        trigger="schedule",
        scheduled_for=task.next_slot,
        ended_at=now,
        count=count,
    )
    return Change(task.evolve(fire_count=task.fire_count + 1), history=(entry,))


def deactivate(task: Task, now: datetime, status: Status, reason: str, **fields: object) -> Change:
    """Give the task a status other than active. It loses its next slot, and the events that waited."""
    change = replace_slots(task, now, None, reason, status=status, gathered=None, paused_until=None, **fields)
    change = change.then(drop_waiting, now, reason)
    if change.task.snooze is None:
        return change
    snooze = task.live_snooze
    if snooze is not None and snooze.until <= now:
        due = change.then(set_fields, next_slot=snooze.until, snooze=None)
        change = due.then(record_missed, now, 1, snooze.until, f"not yet started when {reason}")
    return change.then(
        set_fields, next_slot=None, snooze=change.task.snooze if status is Status.PAUSED else None
    )


def replace_slots(
    task: Task, /, now: datetime, slot: datetime | None, reason: str, **fields: object
) -> Change:
    """Give the task another next slot, or none. Slots that were already due go into history first."""
    change = Change(task)
    if task.next_slot is not None and task.next_slot <= now:
        change = pass_slots(task, now, holds_on(task, None), now, f"not yet started when {reason}")
    return Change(change.task.evolve(next_slot=slot, skipping=None, **fields), change.history)


def pass_slots(task: Task, now: datetime, holds: Sequence[Hold], end: datetime, why_missed: str) -> Change:
    """Put the slots up to `end` into history without a run: skipped if they are held, and else missed."""
    change = Change(task)
    for stretch in stretches(task, holds, end):
        if stretch.reason is None:
            change = change.then(record_missed, now, stretch.slots, stretch.last, why_missed)
        else:
            change = change.then(record_skipped, now, stretch)
        change = change.then(set_fields, next_slot=slot_after(task, stretch.last), moved_to=None)
    return change
