"""The theory of operation: the statuses of a task, the stages of a run, and the moves between them.

The record is the truth
-----------------------
A task is one stored record. It holds its schedule, its next slot, and at most one unfinished run. From
those follows one time, `Task.wake_at`, at which it next needs attention. A timer only says "look at this
task", so a timer that is lost, late or repeated changes when things happen, and nothing else.

Every change is a pure function
-------------------------------
Each function in this package takes a task and the `Facts` around it, and returns a `Change`: the task
afterwards, with its history entries and inbox items. Four things cause a change:

- Time passes. `advance` begins a run for a slot, dispatches a run that is due, or ends a lease or a request.
- A person or a host gives a command. Those are in `create`, `commands`, `holds`, `approval` and `redact`.
- A target or a precheck answers. `settle` and `precheck` apply what it said.
- An event arrives. `events` gathers it, and may begin a run.

`service/tasks/commit.py` checks the `invariants`, and writes the change only if the stored task is still
the one that was read. Otherwise the function is called again on the newer task. Nothing is sent to
anyone until the write has succeeded.

The life of a run
-----------------
A run that is due is dispatched. First it meets the `gates`, each of which may let it through, skip it, or
make it wait for its precheck or for the person's approval. Then it takes its turn in a queue, if its target
is paused, full or pulled by workers. Then it is claimed and sent.

A claim has a generation, which the outcome has to carry. A call that is repeated keeps its claim, so that
the target can recognise the repeat. A claim is fenced, which means that its outcome no longer counts, when
its lease expires or when what was sent is out of date.

The target answers with an outcome, or takes a lease and reports later. If no result comes, `retries` sends
the run again after a backoff, unless it was approved and may have acted. In the end, from whatever stage,
`endings` moves the run into history.

Where a run is
--------------
Callers see, and the store holds, only three phases. `stage_of` derives the exact `Stage` from the phase and
the fields beside it, so that no stored value can disagree with it. The `to_...` functions below are the
only code that sets those fields, and `MOVES` lists what one commit may do to them.
"""

from collections.abc import Callable, Mapping
from datetime import datetime
from enum import Enum
from typing import Literal

from wakeful.domain.base.errors import Refusal
from wakeful.domain.base.frozen import frozen
from wakeful.domain.task.record import OPEN, Status, Task
from wakeful.domain.task.run import Phase, RequestToPerson, Run

Command = Literal["update", "pause", "resume", "cancel", "run", "skip"]

# The statuses of a task in which each command is allowed.
ALLOWED_IN: Mapping[Command, frozenset[Status]] = {
    "update": OPEN,
    "pause": OPEN,
    "resume": OPEN,
    "skip": OPEN,
    "cancel": OPEN | {Status.CANCELLED},
    "run": frozenset({Status.ACTIVE, Status.PAUSED}),
}


def require_status_for(command: Command, task: Task) -> None:
    """Refuse a command that the task's status does not allow."""
    if task.status not in ALLOWED_IN[command]:
        way_out = "Call resume_task first." if task.is_open else "It cannot change: create a new task."
        if command == "run" and task.status is Status.COMPLETED:
            way_out = "It runs again only with `input`. Give that, or create a new task."
        raise Refusal("conflict", f"taskId: cannot {command} {task.id}, which is {task.status}. {way_out}")


class Stage(Enum):
    """Where an unfinished run really is, with the phase that callers are shown for it."""

    READY = Phase.QUEUED, "It is due, and its next wake dispatches it."
    CHECKING = Phase.QUEUED, "Its precheck has been called, and has not answered yet."
    WAITING = Phase.WAITING, "It waits for a person's approval, or for their answer to its question."
    IN_QUEUE = Phase.QUEUED, "It waits for its turn: behind a pause or `maxConcurrent`, or for a worker."
    IN_CALL = Phase.RUNNING, "It has been sent to its target, and the call is still open."
    LEASED = Phase.RUNNING, "Its target has taken it, and will report the outcome later."
    BACKING_OFF = Phase.QUEUED, "Its last try brought no result, and it waits for the time of the next."

    def __init__(self, phase: Phase, meaning: str) -> None:
        self.phase = phase
        self.meaning = meaning


# The stages in which the target has the run, so that Wakeful cannot take it back.
WITH_TARGET = frozenset({Stage.IN_CALL, Stage.LEASED})


def stage_of(run: Run) -> Stage:
    """Derive a run's stage from its stored fields."""
    if run.phase is Phase.WAITING:
        return Stage.WAITING
    if run.phase is Phase.RUNNING:
        return Stage.IN_CALL if run.accepted_at is None else Stage.LEASED
    if run.checking:
        return Stage.CHECKING
    if run.queue is not None:
        return Stage.IN_QUEUE
    last_try = run.log[-1] if run.log and run.tries_since_answer else None
    if last_try is not None and run.due_at is not None and run.due_at > last_try.at:
        return Stage.BACKING_OFF
    return Stage.READY


@frozen
class Move:
    """One cause that takes a run from any of `sources` to one of `destinations`, within one commit."""

    cause: str
    # None stands for a run that the commit itself begins.
    sources: tuple[Stage | None, ...]
    destinations: tuple[Stage, ...]
    # The move needs a race or an operator's repair, so the diagram leaves it to the table below it.
    rare: bool = False


_DISPATCHED = (Stage.CHECKING, Stage.WAITING, Stage.IN_QUEUE, Stage.IN_CALL)

# Besides these moves, a run may stay in its stage, and may end from any. `make generate` draws this table
# into docs/concepts.md.
MOVES = (
    Move("begun by hand, by an event or by an edit", (None,), (Stage.READY,)),
    Move("dispatched", (None, Stage.READY, Stage.BACKING_OFF), _DISPATCHED),
    Move("the precheck says go", (Stage.CHECKING,), (Stage.READY,)),
    Move("the person says yes", (Stage.WAITING,), (Stage.READY,)),
    Move("its turn comes", (Stage.IN_QUEUE,), (Stage.READY,)),
    Move("a worker pulls it", (Stage.IN_QUEUE,), (Stage.LEASED,)),
    Move("the target answers 202", (Stage.IN_CALL,), (Stage.LEASED,)),
    Move("the run asks", (Stage.IN_CALL, Stage.LEASED), (Stage.WAITING,)),
    Move("no result", (Stage.IN_CALL, Stage.LEASED), (Stage.BACKING_OFF,)),
    Move(
        "a restart or a rekey has it sent again at once",
        (Stage.IN_CALL, Stage.LEASED),
        (Stage.READY,),
        rare=True,
    ),
    Move("the precheck is silent, so the run is dispatched", (Stage.CHECKING,), _DISPATCHED, rare=True),
    Move("a worker pulls it, and a gate stops it", (Stage.IN_QUEUE,), (Stage.WAITING,), rare=True),
    Move(
        "a late report, an edit or a repeated precheck changes the time of the next try",
        (Stage.READY, Stage.CHECKING, Stage.IN_QUEUE, Stage.BACKING_OFF),
        (Stage.READY, Stage.BACKING_OFF),
        rare=True,
    ),
)

_LEGAL = {(source, to) for move in MOVES for source in move.sources for to in move.destinations}


def is_legal_move(before: Stage | None, after: Stage) -> bool:
    """Say whether one commit may take a run from `before`, which is None for a new run, to `after`."""
    return before is after or (before, after) in _LEGAL


def to_due(run: Run, due_at: datetime, *, permit: str | None = None) -> Run:
    """Have the run dispatched at `due_at`. It is then `READY`, or `BACKING_OFF` if it has been tried."""
    return in_phase(run, Phase.QUEUED, due_at, permit=permit, progress=None)


def to_checking(run: Run, lease_end: datetime) -> Run:
    """Make the run wait for a new call of its precheck."""
    return in_phase(run, Phase.QUEUED, lease_end, checking=True, checks=run.checks + 1)


def to_waiting(run: Run, request: RequestToPerson, expires_at: datetime) -> Run:
    """Make the run wait for its person. It loses its claim, so that only their answer can start it again."""
    return in_phase(run, Phase.WAITING, expires_at, request=request, requests=run.requests + 1, claim=None)


def to_queue(run: Run, queue: str) -> Run:
    """Put the run into a queue. It has no time of its own there: the queue lets it out."""
    return in_phase(run, Phase.QUEUED, None, queue=queue)


def to_call(run: Run, lease_end: datetime, permit: str | None) -> Run:
    """Mark the run as being sent. If `lease_end` comes first, the caller is taken to have crashed."""
    return in_phase(run, Phase.RUNNING, lease_end, permit=permit)


def to_lease(run: Run, now: datetime, permit: str | None) -> Run:
    """Leave the run with a target that will report its outcome later."""
    return in_phase(run, Phase.RUNNING, run.lease_end(now), accepted_at=now, permit=permit)


def with_lease_begun_again(run: Run, now: datetime, until: datetime) -> Run:
    """Have a lease count from now, also toward the longest that it may last."""
    return run.evolve(accepted_at=now, due_at=until)


Retime = Callable[[datetime], datetime]


def retimed(run: Run, happened: Retime, awaited: Retime) -> Run:
    """Move the run's past instants by `happened`, and the one that it waits for by `awaited`."""
    return run.evolve(
        due_at=run.due_at and awaited(run.due_at),
        scheduled_for=happened(run.scheduled_for),
        accepted_at=run.accepted_at and happened(run.accepted_at),
        renewed_at=run.renewed_at and happened(run.renewed_at),
        started_at=run.started_at and happened(run.started_at),
        request=run.request and run.request.evolve(at=happened(run.request.at)),
        answer=run.answer and run.answer.evolve(at=happened(run.answer.at)),
        log=tuple(each.evolve(at=happened(each.at)) for each in run.log),
    )


_OF_ONE_STAGE = {"queue": None, "permit": None, "accepted_at": None, "request": None, "checking": False}


def in_phase(run: Run, phase: Phase, due_at: datetime | None, **fields: object) -> Run:
    """Return the run in a phase, with `fields` and without whatever belonged to its last stage."""
    skips_the_answer = run.phase is Phase.WAITING and phase is Phase.RUNNING
    assert not skips_the_answer, "a waiting run cannot become running"
    return run.evolve(phase=phase, due_at=due_at, **(_OF_ONE_STAGE | fields))
