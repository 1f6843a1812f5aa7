"""Waking a task: the claim of its run or its precheck, and the commit of what that answers."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import field, replace
from typing import NamedTuple
from urllib.parse import urlsplit

from wakeful.domain.base.endpoint import Endpoint, NoReply, Reply
from wakeful.domain.base.errors import Refusal
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import epoch
from wakeful.domain.base.text import compact
from wakeful.domain.lifecycle.advance import advance
from wakeful.domain.lifecycle.change import Change, Facts
from wakeful.domain.lifecycle.invariants import BrokenInvariant
from wakeful.domain.lifecycle.leaps import is_out_of_step
from wakeful.domain.lifecycle.outcome import Accepted, Reported, judge
from wakeful.domain.lifecycle.precheck import PrecheckResult, failed_precheck, read_precheck, settle_precheck
from wakeful.domain.lifecycle.retries import repeat_call
from wakeful.domain.lifecycle.stages import Stage, stage_of
from wakeful.domain.pace import settle_timed
from wakeful.domain.registry.prechecks import PRECHECK_SECONDS, watch_of
from wakeful.domain.registry.target_kinds import MAX_TIMEOUT_SECONDS
from wakeful.domain.task.record import Task
from wakeful.domain.task.run import CALL_MARGIN_SECONDS
from wakeful.domain.views.descriptor import Descriptor, descriptor, message_id, precheck_descriptor
from wakeful.service.delivery.calls import NOBODY, OutgoingCall
from wakeful.service.delivery.report_tokens import signing_key, token_for
from wakeful.service.ports.ports import Alarm, Ports
from wakeful.service.ports.store import Due, Item, Key, Unavailable, Write
from wakeful.service.ports.wake_result import OutOfTime, WakeResult
from wakeful.service.storage import keys
from wakeful.service.storage.records import PAGE, Unreadable, decode, decode_or_skip
from wakeful.service.storage.transactions import Plan, ring_for
from wakeful.service.tasks.commit import (
    Loaded,
    alarm_of,
    apply,
    find_item,
    load_in_step,
    plan_commit,
    start_leap_search,
)
from wakeful.service.tasks.facts import now_for, own_keys, read_facts
from wakeful.service.tasks.incidents import log_own_error, report
from wakeful.service.tasks.permits import writes_after_call
from wakeful.service.tasks.tombstones import late_cost_writes

log = logging.getLogger(__name__)

# The time that a function must have left after a call, in order to commit its answer.
SETTLE_SECONDS = 10
# After a call that took longer than this, the facts that were read before it are read again.
QUICK_CALL_SECONDS = 2


def plan_task(ports: Ports, item: Item, task: Task, seconds_left: float) -> Plan[WakeResult | OutgoingCall]:
    """Plan whatever is due for the task in this item. If that claims a call, the call is the result."""
    if is_out_of_step(task, ports.clock.now()):
        start_leap_search(ports, task)
        return Plan(WakeResult(alarm_of(load_in_step(ports, task.id).task), acted=True))
    wake_at = task.wake_at
    is_due = wake_at is not None and wake_at <= now_for(ports, task)
    # An item that was set aside has a later time in the index, which the commit below puts right.
    was_set_aside = item.wake_at != (epoch(wake_at) if wake_at else None)
    if not is_due and not was_set_aside:
        return Plan(WakeResult(alarm_of(task), acted=False))

    loaded = Loaded(task, item.version, read_facts(ports, task))
    change = advance(task, loaded.facts)
    if change.act == "send":
        return _plan_run(ports, loaded, change, seconds_left)
    if change.act == "check":
        return _plan_check(ports, loaded, change, seconds_left)
    plan = plan_commit(ports, loaded, change)
    return plan.giving(WakeResult(alarm_of(plan.result.task), acted=True))


def _plan_check(ports: Ports, loaded: Loaded, lease: Change, seconds_left: float) -> Plan[OutgoingCall]:
    """Plan the lease of a precheck, and the call to it."""
    if seconds_left < PRECHECK_SECONDS + SETTLE_SECONDS:
        raise OutOfTime
    plan = plan_commit(ports, loaded, lease)
    task, facts, run = plan.result.task, plan.result.facts, lease.task.current
    check = _check_for(task, facts)
    return plan.giving(
        OutgoingCall(
            key=keys.task(task.id),
            kind=check.kind,
            receiver=check.receiver,
            person=facts.creator.id,
            endpoint=check.endpoint,
            message_id=f"{task.run_id}-c{run.checks}",
            payload=check.payload,
            settle=_Settling(
                plan.result, lambda task, facts, reply: settle_precheck(task, facts, run, check.read(reply))
            ),
            needs_parser=check.needs_parser,
        )
    )


class _Check(NamedTuple):
    """How a task's precheck is called, and how its answer is read."""

    kind: str
    receiver: str
    endpoint: Endpoint
    payload: bytes
    read: Callable[[Reply | NoReply], PrecheckResult]
    needs_parser: bool = False


def _check_for(task: Task, facts: Facts) -> _Check:
    precheck, use = facts.precheck, task.options.precheck
    assert use is not None
    if precheck is None:
        return _failing_check(f"{use.name} is not registered")
    if precheck.kind != "watch":
        endpoint = Endpoint(precheck.url or "", PRECHECK_SECONDS, precheck.secrets(facts.now))
        payload = compact(precheck_descriptor(task, facts)).encode()
        return _Check(
            precheck.kind, f"precheck {use.name}", endpoint, payload, lambda reply: read_precheck(reply, None)
        )
    from wakeful.domain.lifecycle.watching import needs_parser, request_for

    try:
        watch = watch_of(use, precheck)
    except Refusal as refusal:
        return _failing_check(refusal.message)
    # Each site has its own share of the open calls, so that one which hangs holds up no other.
    site, endpoint = f"site {urlsplit(watch.url).netloc}", Endpoint(watch.url, PRECHECK_SECONDS)
    request = request_for(watch, precheck.allow or ())
    return _Check(
        "watch", site, endpoint, request, lambda reply: read_precheck(reply, watch), needs_parser(watch)
    )


def _failing_check(why: str) -> _Check:
    return _Check(NOBODY, NOBODY, Endpoint("", 0), b"", lambda _: failed_precheck(why))


def _plan_run(ports: Ports, loaded: Loaded, claim: Change, seconds_left: float) -> Plan[OutgoingCall]:
    """Plan the claim of a run, and the call to its target."""
    target, facts, run = loaded.facts.target, loaded.facts, claim.task.current
    assert target is not None
    if seconds_left < target.call_seconds + SETTLE_SECONDS:
        raise OutOfTime
    # All that can fail is done before the claim, which would otherwise be left to its lease.
    plan, endpoint = plan_commit(ports, loaded, claim), target.endpoint(facts.now)
    call = OutgoingCall(
        key=keys.task(claim.task.id),
        kind=target.kind,
        receiver=f"target {target.name}",
        person=facts.creator.id,
        endpoint=replace(endpoint, once=True) if run.approved else endpoint,
        message_id=message_id(claim.task),
        payload=compact(describe_run(ports, loaded, claim, ports.base_url)).encode(),
        settle=_Settling(plan.result, lambda task, facts, reply: settle_timed(task, facts, run, reply)),
        was_quick=claim.task.was_quick,
    )

    def after_effects() -> None:
        plan.after_effects()
        note_claim(ports, plan.result)

    return Plan(call, plan.writes, after_effects)


@frozen
class _Settling:
    """Plans the commit of a call's answer, by the rule `decide`."""

    claimed: Loaded
    decide: Callable[[Task, Facts, Reply | NoReply], Change]
    began: float = field(default_factory=time.monotonic)

    def reads(self, ports: Ports) -> list[Key]:
        return own_keys(self.claimed.task) if self._facts_are_old(ports) else []

    def plan(self, ports: Ports, reply: Reply | NoReply, *, first_try: bool) -> Plan[Alarm | None]:
        plan = self._plan_for_task(ports, reply, first_try=first_try)
        # A first try is committed only if nothing has happened to the run since its claim.
        if first_try or self.claimed.task.current.permit is None:
            return plan
        # If the run was taken back during the call, its permit has been kept for this moment.
        writes = writes_after_call(ports, self.claimed.task, accepted=isinstance(judge(reply), Accepted))
        if {write.key for write in writes} & {write.key for write in plan.writes}:
            # It was taken back after the task was read, so both give the permit back, which no commit can
            # hold. The task's own write is about to lose its race, and the next try reads both again.
            return plan

        def after_effects() -> None:
            plan.after_effects()
            ring_for(ports, writes)

        return Plan(plan.result, [*plan.writes, *writes], after_effects)

    def _plan_for_task(self, ports: Ports, reply: Reply | NoReply, *, first_try: bool) -> Plan[Alarm | None]:
        loaded = self._as_claimed(ports) if first_try else _as_stored(ports, self.claimed.task.id)
        if loaded is None:
            return Plan(None, self._cost_after_deletion(ports, reply))
        change = self.decide(loaded.task, loaded.facts, reply)
        if change.task is loaded.task:
            return Plan(alarm_of(loaded.task))
        settled = plan_commit(ports, loaded, change)
        return settled.giving(alarm_of(settled.result.task))

    def _cost_after_deletion(self, ports: Ports, reply: Reply | NoReply) -> list[Write]:
        task, run, verdict = self.claimed.task, self.claimed.task.current, judge(reply)
        if run.checking or run.claim is None or not isinstance(verdict, Reported):
            return []
        return late_cost_writes(ports, task.id, run.claim, verdict.outcome.cost_usd)

    def _facts_are_old(self, ports: Ports) -> bool:
        return ports.cache.cleared_at > self.began or time.monotonic() > self.began + QUICK_CALL_SECONDS

    def _as_claimed(self, ports: Ports) -> Loaded:
        """Return the task as its claim left it, which saves a read. A change since then is a conflict."""
        task, facts = self.claimed.task, self.claimed.facts
        if self._facts_are_old(ports):
            # If a fact has been damaged during the call, the answer is still worth more than fresh facts.
            with suppress(Unreadable):
                facts = read_facts(ports, task)
        facts = replace(facts, now=now_for(ports, task), tick=ports.clock.tick())
        return Loaded(task, self.claimed.version, facts)


def _as_stored(ports: Ports, task_id: str) -> Loaded | None:
    """Read the task again. None means that it was deleted or erased during the call."""
    item = find_item(ports, task_id)
    if item is None:
        return None
    task = decode(Task, item)
    return Loaded(task, item.version, read_facts(ports, task))


def describe_run(ports: Ports, loaded: Loaded, claim: Change, base_url: str) -> Descriptor:
    """Build the descriptor of a claim, with the token by which its outcome is reported."""
    task = claim.task
    assert task.current.claim is not None
    token = token_for(signing_key(ports), task.run_id, task.current.claim)
    facts = (
        replace(loaded.facts, texts={**loaded.facts.texts, **claim.texts}) if claim.texts else loaded.facts
    )
    return descriptor(task, facts, base_url, token)


def note_claim(ports: Ports, claimed: Loaded) -> None:
    """Log a claim, and measure how late the run's first try is."""
    task, run = claimed.task, claimed.task.current
    log.debug("run claimed", extra={"task_id": task.id, "run_id": task.run_id, "generation": run.claim})
    if run.tries == 1:
        since = run.answer.at if run.answer else run.scheduled_for
        ports.metric("RunLateSeconds", (claimed.facts.now - since).total_seconds())


def resume_calls(ports: Ports) -> int:
    """Have every call that is recorded as in flight repeated, and return how many there were.

    This is only for a lone server that has just started, whose calls all died with it.
    """
    horizon = epoch(ports.clock.now()) + MAX_TIMEOUT_SECONDS + CALL_MARGIN_SECONDS
    after: Due | None = None
    resumed = 0
    while dues := ports.store.due(horizon, after, PAGE):
        after = dues[-1]
        items = ports.store.get([due.key for due in dues if keys.kind_of(due.key) == "task"])
        for task in (decode_or_skip(Task, item) for item in items.values()):
            if task is None or task.run is None or stage_of(task.run) is not Stage.IN_CALL:
                continue
            try:
                apply(ports, task.id, repeat_call)
                resumed += 1
            except Refusal as refusal:
                log.error("could not resume a call", extra={"task_id": task.id, "reason": refusal.message})
            except BrokenInvariant as error:
                report(ports, log_own_error(ports, "a call could not be resumed", error, task_id=task.id))
            except Unavailable as error:
                # As on a full disk. The server can still answer reads, and the calls' leases remain.
                log.error("could not resume calls", extra={"reason": str(error)})
                return resumed
    return resumed
