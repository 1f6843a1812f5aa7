"""Applying what a target says about a claim: its answer to a call, a heartbeat, or a later outcome."""

from dataclasses import replace
from datetime import timedelta
from typing import Literal, assert_never

from wakeful.domain.base.backoff import FIRST_SECONDS
from wakeful.domain.base.endpoint import NoReply, Reply
from wakeful.domain.base.errors import Refusal
from wakeful.domain.base.instants import seconds
from wakeful.domain.base.money import micros
from wakeful.domain.base.text import compact
from wakeful.domain.lifecycle.approval import ask, ask_afresh
from wakeful.domain.lifecycle.begin import replace_slots
from wakeful.domain.lifecycle.budgets import charge, warnings_for_no_cost
from wakeful.domain.lifecycle.change import (
    Change,
    Facts,
    add_inbox_item,
    flag_target_fault,
    permissions_of,
    set_fields,
    take_run_back,
    with_try_logged,
)
from wakeful.domain.lifecycle.endings import (
    close_run,
    complete,
    complete_if_spent,
    end_run,
    record_result,
    speaks_for_schedule,
)
from wakeful.domain.lifecycle.outcome import (
    Accepted,
    FailedAttempt,
    NotStarted,
    Outcome,
    Reported,
    Reschedule,
    failed_instead,
    judge,
)
from wakeful.domain.lifecycle.retries import continue_run, cut_short, fail_attempt, not_started
from wakeful.domain.lifecycle.stages import Stage, stage_of, to_lease
from wakeful.domain.lifecycle.talk.carried import keeping_what_it_carries
from wakeful.domain.lifecycle.talk.progress import with_progress
from wakeful.domain.lifecycle.talk.texts import with_input
from wakeful.domain.registry.targets import MAX_LEASE_SECONDS
from wakeful.domain.schedule import parse_delay, parse_instant
from wakeful.domain.task.record import Status, Task
from wakeful.domain.task.run import Ending, Run

Unapplied = Literal["missing", "duplicate", "stale_fire_count", "stale_generation", "not_claimed"]

NO_SUMMARY = "The run finished, and gave no summary."
_ENDINGS = {"delivered": Ending.DELIVERED, "skipped": Ending.SKIPPED, "stop": Ending.STOPPED}


def holds_claim(task: Task, number: int, generation: int) -> bool:
    """Say whether this claim of this run is still the one whose outcome counts."""
    return task.run is not None and (task.run.number, task.run.claim) == (number, generation)


def why_unapplied(task: Task, number: int, generation: int, *, reported: bool) -> Unapplied:
    """Name the reason why an outcome is not applied, for a claim that the task does not hold.

    `reported` says that the run's history entry already has an outcome.
    """
    if reported:
        return "duplicate"
    if number >= task.fire_count:
        return "stale_fire_count"
    run = task.run
    if run is None or run.number != number or run.claim is not None:
        return "stale_generation"
    never_sent = run.tries == 0 or generation > task.generation
    return "not_claimed" if never_sent else "stale_generation"


def settle(task: Task, facts: Facts, sent: Run, reply: Reply | NoReply) -> Change:
    """Apply the target's answer to a call, or the lack of one. `sent` is the run as that call carried it."""
    assert sent.claim is not None
    verdict = judge(reply)
    if not holds_claim(task, sent.number, sent.claim):
        if isinstance(verdict, Reported):
            return charge_fenced(task, facts, sent.claim, verdict.outcome)
        return Change(task)
    run = task.current
    status = reply.status if isinstance(reply, Reply) else None
    if isinstance(verdict, Reported):
        change = apply_outcome(task, facts, verdict, status)
        # This may be the late answer to an earlier call, and the target then still works on the later one.
        cuts_off_later_call = run.tries != sent.tries and not holds_claim(
            change.task, sent.number, sent.claim
        )
        return change.then(take_run_back) if cuts_off_later_call else change
    # An answer that is no outcome is about one call only, and a later call may be under way.
    if run.tries != sent.tries or stage_of(run) is not Stage.IN_CALL:
        return Change(task)

    match verdict:
        case Accepted():
            leased = task.evolve(run=to_lease(run, facts.now, run.permit))
            return Change(with_try_logged(leased, facts.now, status, None))
        case NotStarted(error, busy, retry_after):
            task = with_try_logged(task, facts.now, status, error)
            flagged = Change(task) if busy else flag_target_fault(task, error)
            return flagged.then(not_started, facts, busy=busy, delay_seconds=retry_after)
        case FailedAttempt(error):
            return fail_attempt(with_try_logged(task, facts.now, status, error), facts, error)
        case _:
            assert_never(verdict)


def charge_fenced(task: Task, facts: Facts, generation: int, outcome: Outcome) -> Change:
    """Charge the cost of an outcome whose claim has been fenced, once, and apply nothing else of it.

    Without this, cancelling each run just before it reports would get round every budget.
    """
    cost = micros(outcome.cost_usd or 0)
    if not cost or generation not in task.unpaid_claims:
        return Change(task)
    charged = charge(task.evolve(unpaid_claims=_unpaid_without(task, generation)), facts, cost)
    return charged.then(set_fields, told_over_budget=task.told_over_budget)


def _unpaid_without(task: Task, generation: int | None) -> tuple[int, ...]:
    return tuple(each for each in task.unpaid_claims if each != generation)


def heartbeat(task: Task, facts: Facts, number: int, generation: int, progress: object = None) -> Change:
    """Renew a lease, up to the longest that one may last. A fenced claim is told to stop."""
    if not holds_claim(task, number, generation):
        raise Refusal(
            "conflict", "This claim has been fenced, and its outcome will not count. Stop the work."
        )
    run = with_progress(task.current, progress)
    if run.accepted_at is None:
        # There is no lease yet. The answer to the call, or to its repeat, says whether one is taken.
        return Change(task) if run == task.current else set_fields(task, run=run)
    latest = run.accepted_at + seconds(MAX_LEASE_SECONDS)
    return set_fields(task, run=run.evolve(due_at=min(run.lease_end(facts.now), latest)))


def note_malformed(task: Task, facts: Facts, problem: str) -> Change:
    """Log an outcome that could not be read.

    The worker may still post a good one. If it does not, history shows why its lease ran out.
    """
    return Change(with_try_logged(task, facts.now, None, f"malformed outcome: {problem}"))


def apply_outcome(task: Task, facts: Facts, reported: Reported, http_status: int | None = None) -> Change:
    """Apply the outcome of the claim that holds: charge its cost, and then do what its kind says."""
    outcome, forbidden = _permitted(task, facts, reported.outcome)
    warnings = reported.warnings + forbidden + warnings_for_no_cost(task, facts, outcome)
    run, cost = task.current.with_warnings(warnings), micros(outcome.cost_usd or 0)
    unpaid = _unpaid_without(task, run.claim)
    run = run.evolve(
        claim=None,
        asked=run.asked or reported.outcome.kind == "ask",
        cost_micros=run.cost_micros if outcome.cost_usd is None else (run.cost_micros or 0) + cost,
        usage=outcome.usage.after(run.usage) if outcome.usage else run.usage,
    )
    postponed = outcome.kind in ("retry", "busy")
    error = f"{outcome.kind}: {outcome.reason or 'not now'}" if postponed else outcome.error
    task = task.evolve(run=run, unpaid_claims=unpaid)
    if http_status is not None or error is not None:
        task = with_try_logged(task, facts.now, http_status, error)
    return charge(task, facts, cost).then(keeping_what_it_carries, facts, outcome, _take_effect)


def _permitted(task: Task, facts: Facts, outcome: Outcome) -> tuple[Outcome, tuple[str, ...]]:
    """Take out of an outcome whatever the task's permissions forbid, and return the warnings with it."""
    permissions = permissions_of(task, facts)
    needed = "propose" if outcome.proposal else "ask"
    if outcome.kind == "ask" and getattr(permissions, needed) == "never":
        error = f"the run asked the person, and its permission `{needed}` is never"
        return failed_instead(outcome, error), ()
    warnings: tuple[str, ...] = ()
    if outcome.memory is not None and permissions.remember == "never":
        outcome = outcome.evolve(memory=None)
        warnings += ("memory was dropped: the permission `remember` is never.",)
    if outcome.reschedule is not None and task.makers:
        # It could otherwise run for ever, and never meet the limit on follow-ups.
        outcome = outcome.evolve(reschedule=None)
        warnings += ("reschedule was dropped: a follow-up runs once.",)
    return outcome, warnings


def _take_effect(task: Task, facts: Facts, outcome: Outcome) -> Change:
    match outcome.kind:
        case "delivered" | "skipped" | "stop":
            return _finish(task, facts, outcome, to_inbox=permissions_of(task, facts).report == "allow")
        case "failed":
            return _fail(task, facts, outcome)
        case "retry" | "busy":
            delay = None if outcome.delay_ms is None else outcome.delay_ms / 1000
            if outcome.kind == "retry" and outcome.acted is not None:
                return cut_short(task, facts, outcome.reason or "the target stopped halfway", delay)
            return not_started(task, facts, busy=outcome.kind == "busy", delay_seconds=delay)
        case "ask":
            # A proposal that was made for the text before an edit must not be approved for the new one.
            void = task.current.edited and outcome.proposal
            return continue_run(
                task, facts, lambda task: ask_afresh(task, facts) if void else _ask(task, facts, outcome)
            )
        case _:
            assert_never(outcome.kind)


def _fail(task: Task, facts: Facts, outcome: Outcome) -> Change:
    error = outcome.error or outcome.reason or outcome.summary or "the target gave no reason"
    ending = Ending.UNKNOWN if outcome.acted == "maybe" else Ending.FAILED
    flagged = flag_target_fault(task, "it reports failed runs")
    return flagged.then(end_run, facts, ending, error, reported=True, acted=outcome.acted is not None)


def _ask(task: Task, facts: Facts, outcome: Outcome) -> Change:
    """Keep the run's `state` and `draft` beside the task, and put its question or proposal to the person."""
    name = None if outcome.state is None else f"state#{task.generation}"
    texts = {name: compact(outcome.state)} if name else {}
    draft = f"draft#{task.generation}" if (outcome.draft or "").strip() else None
    if draft:
        texts[draft] = compact(outcome.draft)
        facts = replace(facts, texts={**facts.texts, **texts})
    run = task.current.evolve(state=name, draft=draft, choices=outcome.choices or ())
    if run.answer is not None:
        # Only a new answer sends the run again, so the task need not hold two questions.
        run = run.evolve(answer=run.answer.evolve(question=None))
    change = Change(task.evolve(run=run), texts=texts)
    return change.then(ask, facts, outcome.question, proposal=bool(outcome.proposal))


def finish_reminder(task: Task, facts: Facts, text: str) -> Change:
    """End a reminder's run, and put its text into the inbox.

    The permission `report` bounds what a target may say. These are the person's own words, so they arrive.
    """
    change = _finish(task, facts, Outcome(summary=text), to_inbox=True)
    if task.current.input is None:
        return change
    # No target reads a reminder's input, so the person does.
    result, *others = change.inbox
    whole, quoted = with_input(result.text, task.current, facts.texts)
    return replace(change, inbox=(result.evolve(text=whole, quoted_input=quoted), *others))


def _finish(task: Task, facts: Facts, outcome: Outcome, *, to_inbox: bool) -> Change:
    """End a run that was delivered, skipped or stopped, and give the person its result."""
    run, kind = task.current, outcome.kind
    own_schedule = speaks_for_schedule(task, run)
    counts = kind == "delivered" and own_schedule
    completes = kind == "stop" and own_schedule and task.status is Status.ACTIVE
    change = close_run(task, facts, _ENDINGS[kind], outcome.reason, reported=True, summary=outcome.summary)
    change = change.then(
        set_fields,
        failures=0,
        delivered_runs=task.delivered_runs + counts,
        memory=task.memory if outcome.memory is None else outcome.memory,
    )
    use = task.options.precheck
    if run.seen and use and (kind != "skipped" or use.wakes_once_for_each):
        change = change.then(set_fields, watched=run.seen, sighting=run.sighting)

    if kind != "skipped":
        change = change.then(record_result, facts, run.number, ok=True, summary=outcome.summary)
    if kind != "skipped" and to_inbox:
        stopped = "The task is done" if completes else "This run found nothing left to do"
        stopped += f": {outcome.reason}" if outcome.reason else "."
        text = outcome.summary or (stopped if kind == "stop" else NO_SUMMARY)
        change = change.then(
            add_inbox_item,
            facts,
            "result",
            text,
            run_id=task.run_id,
            next_steps=outcome.next_steps or (),
            suggested_routine=outcome.suggested_routine,
        )

    if completes:
        return change.then(complete, facts)
    if own_schedule and kind != "stop" and outcome.reschedule is not None:
        change = change.then(_reschedule, facts, outcome.reschedule)
    return change.then(complete_if_spent, facts)


def _reschedule(task: Task, facts: Facts, wish: Reschedule) -> Change:
    """Move the task's next slot to the time that a run has asked for."""
    if wish.at is not None:
        wait = parse_instant(wish.at, task.schedule.timezone, "reschedule.at") - facts.now
    else:
        assert wish.delay is not None
        wait = seconds(parse_delay(wish.delay, "reschedule.delay"))
    # The work is done, so a time that is too soon or too far off is clamped and not refused.
    at = facts.now + min(max(wait, seconds(FIRST_SECONDS)), timedelta(days=facts.settings.max_ahead_days))
    if task.status is not Status.ACTIVE:
        return set_fields(task, moved_to=at)
    return replace_slots(task, facts.now, at, "a run rescheduled the task", moved_to=at)
