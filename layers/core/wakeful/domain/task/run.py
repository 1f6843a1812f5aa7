"""A run while it is unfinished, and its history entry afterwards.

This module only says what is stored. `lifecycle/stages.py` explains how the fields work together.
"""

import re
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, JsonValue

from wakeful.domain.base.instants import seconds
from wakeful.domain.base.text import cut
from wakeful.domain.base.values import Value
from wakeful.domain.fields import trimmed
from wakeful.domain.task.talk import AnswerOnRecord, Attachment, RunInput

Trigger = Literal["schedule", "manual", "event"]

# A call's lease is this much longer than its timeout, which leaves time to commit the answer.
CALL_MARGIN_SECONDS = 30

# A run counts as late from this many seconds on. Less than that is the timers' own delay.
LATE_SECONDS = 300

# A run's warnings live on the task item, whose size is paid for on every write.
WARNINGS_KEPT = 10
MAX_WARNING_BYTES = 200
MORE_WARNINGS = "There were more warnings than are kept."

TASK_ID = re.compile(r"task_[a-z0-9_-]{1,24}_[0-9a-f]{8}")
_RUN_ID = re.compile(rf"({TASK_ID.pattern})-(0|[1-9][0-9]{{0,9}})")


class Phase(StrEnum):
    """The status of an unfinished run, as it is stored and as callers see it. `Stage` is more exact."""

    WAITING = "waiting"
    QUEUED = "queued"
    RUNNING = "running"


class Ending(StrEnum):
    """The status of a finished run."""

    DELIVERED = "delivered"
    SKIPPED = "skipped"
    STOPPED = "stopped"
    FAILED = "failed"
    MISSED = "missed"
    DECLINED = "declined"
    EXPIRED = "expired"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"


class Usage(Value):
    """The model and the tokens that a run has used, as its target reports them."""

    model: Annotated[str, trimmed(200)] | None = None
    input_tokens: Annotated[int, Field(ge=0, le=10**15)] = 0
    output_tokens: Annotated[int, Field(ge=0, le=10**15)] = 0

    def after(self, earlier: "Usage | None") -> "Usage":
        """Add this to what earlier outcomes of the same run reported."""
        if earlier is None:
            return self
        return Usage(
            model=self.model or earlier.model,
            input_tokens=min(self.input_tokens + earlier.input_tokens, 10**15),
            output_tokens=min(self.output_tokens + earlier.output_tokens, 10**15),
        )


class Try(Value):
    """One row of a run's attempt log: how a call or a lease ended."""

    at: AwareDatetime
    http_status: int | None = None
    error: str | None = None


class RequestToPerson(Value):
    """What a waiting run has asked its person.

    Wakeful asks for an `approval` before a run starts. The run itself may make a `proposal`, to which a
    yes is an approval too, or ask a `question`, whose answer approves nothing.
    """

    id: str
    kind: Literal["approval", "proposal", "question"]
    at: AwareDatetime
    question: str | None = None


class Answer(Value):
    """A person's answer that lets a run go on, with their note, and the question if the run had asked one.

    It is a yes, unless the run has `sent_back`.
    """

    at: AwareDatetime
    by: str
    note: str | None = None
    question: str | None = None


class Run(Value):
    """The unfinished run of a task. An alias is the name under which a field is stored."""

    # Which run this is.
    number: int
    trigger: Trigger
    scheduled_for: AwareDatetime
    # Orders the runs that are due in the same second, within a queue.
    tick: int
    # The task's `schedule_number` when the run began. If the task has since been given a new schedule,
    # this run can neither use that one up, nor stop or move it.
    schedule_number: int
    phase: Phase
    # The next try, the end of the lease or the expiry of the request. None while the run is in a queue.
    due_at: AwareDatetime | None

    # Calls to the target.
    # The generation that an outcome must carry. None if nothing was sent, or the claim has been fenced.
    claim: int | None = None
    # All calls so far. An answer that is not an outcome counts only if it is to the latest call.
    tries: int = 0
    # The calls since the run began or the person last answered. The backoff grows with these.
    tries_since_answer: int = Field(0, alias="setbacks")
    # The calls and leases that may have started the work but brought no result. `maxAttempts` limits these.
    failed_attempts: int = 0
    # The target may have done some of the work without saying so.
    may_have_acted: bool = False
    # When the target took the run, by answering 202 or by pulling it. None while a call is in flight.
    accepted_at: AwareDatetime | None = None
    # The target's `leaseSeconds` when the run was sent. An edit may give the task another target meanwhile.
    lease_seconds: int = 0
    # What the task does was edited while this run was with its target.
    edited: bool = False
    # The run was started by hand after the task was paused, so the pause does not hold for it.
    despite_pause: bool = False

    # Taking turns.
    # The queue in which the run waits: its target's name, or "*" while the whole deployment is paused.
    queue: str | None = Field(None, alias="line")
    # The target whose `maxConcurrent` this run counts toward.
    permit: str | None = Field(None, alias="seat")

    # The precheck, and what else the run is given.
    # The precheck has been called and has not answered. `due_at` is then the end of its lease.
    checking: bool = False
    # How often the precheck has been called. Only the answer to the latest call counts.
    checks: int = 0
    # The precheck has let the run through.
    checked: bool = False
    # It did so by failing, and is called again if the run is put off before it has begun.
    check_failed: bool = False
    # A digest of what a watch saw, and the name of the text that holds its sighting.
    seen: str | None = None
    sighting: str | None = None
    # The names of texts that are stored beside the task: the precheck's finding, and the latest events.
    finding: str | None = None
    events: tuple[str, ...] = ()
    event_count: int = 0
    input: RunInput | None = None

    # Asking the person.
    # The run may not be sent until the person has approved it.
    must_ask: bool = False
    # The person has approved the run or its proposal, so it is never sent again once it may have acted.
    approved: bool = False
    # How many requests the run has made. Each takes its id from this count.
    requests: int = 0
    request: RequestToPerson | None = None
    answer: Answer | None = None
    # The name of the text that holds the `state` of the last `ask` outcome.
    state: str | None = None
    # The name of the text that holds its `draft`, and its `choices`.
    draft: str | None = None
    choices: tuple[str, ...] = ()
    # The kind of request that `answer` sent back to be revised. That answer is then no yes.
    sent_back: Literal["proposal", "question"] | None = None
    # The target has answered `ask`. Read it through `has_asked`.
    asked: bool = False

    # When an edit cancelled the previous run and this one took its place. Lateness counts from
    # this instant, or an edit made hours after the slot would have the new run missed at once.
    renewed_at: AwareDatetime | None = None
    # That run had done some of the work, or may have.
    replaces_begun_run: bool = False

    # What goes into history.
    # The time of the first try. A run that ends without an attempt loses it.
    started_at: AwareDatetime | None = None
    log: tuple[Try, ...] = ()
    cost_micros: int | None = None
    usage: Usage | None = None
    warnings: tuple[str, ...] = ()
    # Read these through `all_answers`.
    answers: tuple[AnswerOnRecord, ...] = ()
    # The name of the text that holds the `data` and the `attachments` of the outcomes so far.
    products: str | None = None
    # How much trace the outcomes have brought. The trace itself is an item of its own.
    trace_steps: int = 0
    trace_bytes: int = 0
    # What the last heartbeat said of the work. It goes when the run is back from its target.
    progress: str | None = None

    @property
    def input_name(self) -> str | None:
        """The name of the text that holds the run's input."""
        return self.input.name if self.input else None

    @property
    def unchecked(self) -> "Run":
        """The run without what its precheck found, so that it meets the precheck again."""
        return self.evolve(checked=False, check_failed=False, finding=None, seen=None, sighting=None)

    @property
    def all_answers(self) -> tuple[AnswerOnRecord, ...]:
        """The answers that the run has had, oldest first."""
        last = self.answer
        if self.answers or last is None:
            return self.answers
        # A run that an earlier release stored has only its last yes.
        return (AnswerOnRecord(at=last.at, by=last.by, outcome="approved", note=last.note),)

    @property
    def speakers(self) -> frozenset[str]:
        """The people who have answered the run, or gave it its input."""
        if not (self.answers or self.answer or self.input):
            return frozenset()
        return frozenset([*(each.by for each in self.all_answers), *([self.input.by] if self.input else [])])

    @property
    def has_asked(self) -> bool:
        """Whether the target has worked on the run up to a question or a proposal of its own."""
        # A run that an earlier release stored has no `asked`, and only its question shows it.
        return self.asked or any(each and each.question is not None for each in (self.request, self.answer))

    @property
    def has_begun(self) -> bool:
        """Whether the target has the run, or has had it and may have done some of the work.

        A try that found no connection, or that the target put off, has begun nothing.
        """
        return self.phase is Phase.RUNNING or self.may_have_acted or self.has_asked

    def with_warnings(self, warnings: tuple[str, ...]) -> "Run":
        """Return the run with these warnings added, each once, and as many as are kept."""
        if not warnings:
            return self
        kept = tuple(dict.fromkeys(cut(each, MAX_WARNING_BYTES, "...") for each in self.warnings + warnings))
        if len(kept) > WARNINGS_KEPT:
            kept = (*kept[: WARNINGS_KEPT - 1], MORE_WARNINGS)
        return self.evolve(warnings=kept)

    def lease_end(self, now: datetime) -> datetime:
        """Return when a lease that is taken or renewed at `now` would end."""
        return now + seconds(self.lease_seconds)


class Entry(Value):
    """One row of a task's history: a finished run, or `count` slots that were missed together."""

    number: int
    status: Ending | Phase
    reason: str | None = None
    trigger: Trigger
    scheduled_for: AwareDatetime
    started_at: AwareDatetime | None = None
    ended_at: AwareDatetime | None = None
    attempts: int = 0
    attempt_log: tuple[Try, ...] = ()
    summary: str | None = None
    cost_micros: int | None = None
    usage: Usage | None = None
    # What was dropped or cut from the run's outcomes, and from the answer of its precheck.
    warnings: tuple[str, ...] = ()
    count: int = 1
    # The target's own outcome ended the run, so a further outcome is a duplicate.
    reported: bool = False
    answers: tuple[AnswerOnRecord, ...] = ()
    # Who gave the run its input. The input itself is not kept, but an inbox item of the run may quote it.
    input_by: str | None = None
    data: JsonValue = None
    attachments: tuple[Attachment, ...] = ()
    # Only the entry that stands for an unfinished run has this.
    progress: str | None = None

    @property
    def speakers(self) -> frozenset[str]:
        """The people who answered the run, or gave it its input."""
        return frozenset([*(each.by for each in self.answers), *filter(None, [self.input_by])])


def entry_of(run: Run, status: Ending | Phase, *, reported: bool = False, **fields: object) -> Entry:
    """Describe a run as a history entry. An attempt that is under way, or was reported, counts as one."""
    attempts = run.failed_attempts + (reported or run.phase is Phase.RUNNING)
    has_ended = isinstance(status, Ending)
    never_started = has_ended and not reported and not run.has_begun
    if has_ended and run.has_asked:
        # An attempt that asks goes on after the answer. If the run ends before that, it still was one.
        attempts = max(attempts, 1)
    return Entry.model_validate(
        {
            "number": run.number,
            "status": status,
            "trigger": run.trigger,
            "scheduled_for": run.scheduled_for,
            "started_at": None if never_started else run.started_at,
            "attempts": attempts,
            "attempt_log": run.log,
            "cost_micros": run.cost_micros,
            "usage": run.usage,
            "warnings": run.warnings,
            "reported": reported,
            "answers": run.all_answers,
            "input_by": run.input.by if run.input else None,
            **fields,
        }
    )


def run_id(task_id: str, number: int) -> str:
    return f"{task_id}-{number}"


def split_run_id(text: str) -> tuple[str, int] | None:
    """Return the task's id and the run's number, or None if `text` is not the id of a run."""
    match = _RUN_ID.fullmatch(text)
    return (match[1], int(match[2])) if match else None
