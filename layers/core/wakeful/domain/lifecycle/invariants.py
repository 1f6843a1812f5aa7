"""What must hold of every task that is stored, and of every change to one.

Each commit is checked against these, in production too. They are a second line of defence: the rules in
this package should never break one, and a bug that does is stopped before it is stored or acted on.
"""

from collections.abc import Iterator

from wakeful.domain.lifecycle.change import Change
from wakeful.domain.lifecycle.stages import WITH_TARGET, Stage, is_legal_move, stage_of
from wakeful.domain.task.record import Status, Task
from wakeful.domain.task.run import Run

_NOT_WITHOUT_APPROVAL = "a run that needs approval is not sent without it"
_KEEPS_IDENTITY = "a task keeps its id, its creator and the time of its creation"


class BrokenInvariant(Exception):
    """A bug in Wakeful made a change that must not be stored. The message quotes nothing of the task."""


def check_change(before: Task | None, change: Change) -> None:
    """Raise `BrokenInvariant` unless the change may be stored. `before` is None for a new task."""
    broken = [*broken_in_task(change.task), *_broken_by_change(before, change)]
    if not broken:
        return
    # An earlier release imported tasks that had been edited by hand without such a check. One that is
    # stored in a state which the rules never make has to stay free to run, be edited and be cancelled.
    # Its flaw may change its form as it does, so it is held only to the invariants that protect a person.
    if before is not None and (flaws := set(broken_in_task(before))):
        broken = [each for each in broken if each in (_NOT_WITHOUT_APPROVAL, _KEEPS_IDENTITY)]
        if set(broken) <= flaws:
            return
    raise BrokenInvariant(f"a change broke an invariant: {'; '.join(broken)}")


def broken_in_task(task: Task) -> Iterator[str]:
    """Yield each invariant that the fields of this task and its run break, as a sentence."""
    active = task.status is Status.ACTIVE
    if task.next_slot is not None and not active:
        yield "only an active task has a next slot"
    if (task.gathered or task.waiting) and not (active and task.options.has_triggers):
        yield "only an active task that subscribes to events gathers them"
    if task.waiting is not None and not 0 <= task.waiting.first < task.events_queued:
        yield "the events that wait have been counted"
    if task.waiting is not None and task.waiting.first + task.waiting.count != task.events_queued:
        yield "the events that wait are the latest"
    if task.paused_until is not None and task.status is not Status.PAUSED:
        yield "only a paused task has a time at which its pause ends"
    if task.snooze is not None and task.status not in (Status.ACTIVE, Status.PAUSED):
        yield "only an active or a paused task is snoozed"
    if active and not (task.run or task.next_slot or task.snooze or task.runs_without_slots):
        yield "an active task has a run, a next slot or another way to be started"
    if task.status is Status.FAILED and task.failed_at is None:
        yield "a failed task says when it failed"
    if task.run is not None:
        stage = stage_of(task.run)
        yield from _broken_between_task_and_run(task, task.run, stage)
        yield from _broken_in_run(task.run, stage)


def _broken_between_task_and_run(task: Task, run: Run, stage: Stage) -> Iterator[str]:
    is_reply = task.status is Status.COMPLETED and run.input is not None
    if task.status not in (Status.ACTIVE, Status.PAUSED) and not is_reply:
        yield "only an active or a paused task has an unfinished run, or a completed one that was given input"
    if task.status is Status.PAUSED and stage not in WITH_TARGET and not run.despite_pause:
        yield "a paused task's run is with its target, or was started by hand"
    if run.number >= task.fire_count:
        yield "a run's number has been counted, so that it is not given again"
    if run.schedule_number > task.schedule_number:
        yield "a run belongs to the task's schedule or to an earlier one"
    if run.claim is not None and run.claim != task.generation:
        yield "a claim that holds is the task's latest"


def _broken_in_run(run: Run, stage: Stage) -> Iterator[str]:
    with_target = stage in WITH_TARGET
    if (run.request is not None) != (stage is Stage.WAITING):
        yield "a run has a request exactly while it waits for its person"
    if (run.queue is not None) != (stage is Stage.IN_QUEUE):
        yield "a run in a queue is in no other stage"
    if (run.due_at is None) != (stage is Stage.IN_QUEUE):
        yield "a run has a time to be looked at, unless it is in a queue"
    if run.checking and stage is not Stage.CHECKING:
        yield "a run that is being checked is in no other stage"
    if run.accepted_at is not None and stage is not Stage.LEASED:
        yield "only a leased run has been accepted"
    if run.permit is not None and stage in (Stage.CHECKING, Stage.WAITING, Stage.IN_QUEUE):
        yield "a run holds no permit while it waits for its precheck, its person or its turn"
    if stage is Stage.WAITING and run.claim is not None:
        yield "a run that waits for its person has no claim"
    if with_target and run.claim is None:
        yield "a run that is with its target has a claim"
    if with_target and run.must_ask:
        yield _NOT_WITHOUT_APPROVAL
    if run.edited and not with_target:
        yield "an edit is applied as soon as the run is back from its target"


def _broken_by_change(before: Task | None, change: Change) -> Iterator[str]:
    """A task that is created or imported has no earlier state to compare it with."""
    if before is None:
        return
    after = change.task
    if (after.id, after.owner, after.created_at) != (before.id, before.owner, before.created_at):
        yield _KEEPS_IDENTITY
    # Only the return from a leap of the clock, which has ended the task before its time, takes that back.
    has_returned = after.returned_from != before.returned_from
    is_back = has_returned or _is_reopened(before, after)
    if not before.is_open and after.status is not before.status and not is_back:
        yield "a task that has ended stays as it ended"
    if (
        after.fire_count < before.fire_count
        or after.generation < before.generation
        or after.inbox_count < before.inbox_count
    ):
        yield "the counts of runs, claims and inbox items never go back"
    if not _accounts_for_every_run(before, change):
        yield "each run is either the unfinished one, or in history exactly once"
    texts = after.texts
    if texts and not all(map(before.holds_text, texts - before.texts - change.texts.keys())):
        yield "each text that a task names is stored with it"

    stage = stage_of(after.run) if after.run else None
    if after.run is not None and stage is not None:
        same_run = before.run is not None and before.run.number == after.run.number
        earlier = stage_of(before.current) if same_run else None
        if not is_legal_move(earlier, stage):
            yield f"no move takes a run from {earlier.name if earlier else 'its start'} to {stage.name}"
    if change.act == "send" and stage not in WITH_TARGET:
        yield "a run is claimed before it is sent"
    if change.act == "check" and stage is not Stage.CHECKING:
        yield "a precheck is leased before it is called"


def _is_reopened(before: Task, after: Task) -> bool:
    """Say whether a snooze gives a completed one-shot one more run."""
    was_completed_one_shot = before.status is Status.COMPLETED and before.is_one_shot
    return was_completed_one_shot and after.live_snooze is not None and after.next_slot is None


def _accounts_for_every_run(before: Task, change: Change) -> bool:
    after = change.task
    expected = [before.run.number] if before.run else []
    expected += range(before.fire_count, after.fire_count)
    found = [entry.number for entry in change.history]
    if before.skipping is not None and before.skipping.number in found:
        # The entry of a day's skipped slots is written again with each that is added to it.
        expected = sorted([*expected, before.skipping.number])
    overflow = before.waiting.overflow if before.waiting else None
    if overflow is not None and overflow.number in found:
        # The entry of the events that found no room is written again with each that is added to it.
        expected = sorted([*expected, overflow.number])
    found += [after.run.number] if after.run else []
    return sorted(found) == expected
