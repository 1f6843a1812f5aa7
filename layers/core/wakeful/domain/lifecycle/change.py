"""What every rule is given and what it returns, and the small steps from which the rules are built."""

from collections.abc import Callable, Mapping
from dataclasses import field
from datetime import datetime
from typing import Concatenate, Literal, ParamSpec

from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.text import cut
from wakeful.domain.people.permissions import Permissions, in_force
from wakeful.domain.people.person import Person
from wakeful.domain.registry.connections import Connection
from wakeful.domain.registry.permits import FreePermit
from wakeful.domain.registry.prechecks import Precheck
from wakeful.domain.registry.settings import Settings
from wakeful.domain.registry.skills import Skill
from wakeful.domain.registry.targets import Target
from wakeful.domain.task.inbox_item import InboxItem, ItemKind
from wakeful.domain.task.record import Edit, Task
from wakeful.domain.task.run import Entry, Try
from wakeful.domain.task.spec import ERROR_EVENT
from wakeful.domain.task.talk import Trace

P = ParamSpec("P")

# Both lists live on the task item, whose size is paid for on every write.
CHANGES_KEPT = 20
TRIES_KEPT = 10
MAX_LOGGED_ERROR_BYTES = 400


@frozen
class Facts:
    """The world around one task, read just before a rule decides."""

    now: datetime
    # Those in force for the task's creator and its target.
    settings: Settings
    creator: Person
    # None for the built-in inbox, and for a target that has been deleted.
    target: Target | None = None
    # A permit of the target's `maxConcurrent` that the run may take. None if all are taken, if the run
    # has been given one, or if it has yet to join a queue in which others wait.
    free_permit: FreePermit | None = None
    # The permit that the run was given is still its own. A task loses it while it cannot be read.
    holds_permit: bool = False
    has_default_notifier: bool = False
    precheck: Precheck | None = None
    # The connections that the task may use and that exist for its creator.
    connections: tuple[Connection, ...] = ()
    skills: tuple[Skill, ...] = ()
    # What the creator has spent this month, in millionths of a dollar. It is read only if there is a limit.
    person_spent: int = 0
    # The large texts that are stored beside the task, by name.
    texts: Mapping[str, str] = field(default_factory=dict)
    # The whole summary of the last result, if the task holds only its beginning.
    last_summary: str | None = None
    # The tasks that a follow-up descends from and that still exist, by id. None is one that is damaged.
    makers: Mapping[str, Task | None] = field(default_factory=dict)
    # A random draw from [0, 1), and a number that orders what happens within one second.
    jitter: float = 0.0
    tick: int = 0


@frozen
class Change:
    """The task afterwards, and all that is committed with it.

    A rule that has nothing to change returns the very task that it was given, and then nothing is written.
    """

    task: Task
    history: tuple[Entry, ...] = ()
    inbox: tuple[InboxItem, ...] = ()
    texts: Mapping[str, str] = field(default_factory=dict)
    spent_micros: int = 0
    # What to do once the change is committed: send the run to its target, or call its precheck.
    act: Literal["send", "check"] | None = None
    # What operators should be told about a failing target. It holds nothing of the task.
    target_fault: str | None = None
    # The change ends or fences the run without a word from its target, which may still be working on it.
    takes_run_back: bool = False
    # The steps that an outcome adds to its run's trace.
    traces: tuple[Trace, ...] = ()
    # The numbers of those in `history` that were runs. The others are slots or events that never became one.
    ended_runs: tuple[int, ...] = ()

    def then(
        self, step: Callable[Concatenate[Task, P], "Change"], *args: P.args, **kwargs: P.kwargs
    ) -> "Change":
        """Apply a further step to the changed task, and return both changes as one."""
        later = step(self.task, *args, **kwargs)
        return Change(
            later.task,
            self.history + later.history,
            self.inbox + later.inbox,
            {**self.texts, **later.texts},
            self.spent_micros + later.spent_micros,
            later.act or self.act,
            later.target_fault or self.target_fault,
            later.takes_run_back or self.takes_run_back,
            self.traces + later.traces,
            self.ended_runs + later.ended_runs,
        )


def set_fields(task: Task, /, **fields: object) -> Change:
    """Change some fields of the task, and nothing else."""
    return Change(task.evolve(**fields))


def take_run_back(task: Task) -> Change:
    """Note that a call or a lease of the run may stay open, so that its permit is kept until that is over."""
    return Change(task, takes_run_back=True)


def with_edit_noted(task: Task, at: datetime, by: str, action: str, reason: str | None = None) -> Task:
    """Add a row to the task's list of who changed what."""
    row = Edit(at=at, by=by, action=action, reason=reason)
    return task.evolve(changes=(*task.changes, row)[-CHANGES_KEPT:])


def with_try_logged(task: Task, at: datetime, http_status: int | None, error: str | None) -> Task:
    """Add a row to the attempt log of the task's run."""
    row = Try(at=at, http_status=http_status, error=error and cut(error, MAX_LOGGED_ERROR_BYTES, "..."))
    return task.evolve(run=task.current.evolve(log=(*task.current.log, row)[-TRIES_KEPT:]))


def flag_target_fault(task: Task, fault: str) -> Change:
    """Have operators told that the task's target is failing.

    A run that an error report started causes no report of its own, or the two would feed each other.
    """
    started_by_report = task.current.trigger == "event" and ERROR_EVENT in (task.options.events or ())
    if started_by_report:
        return Change(task)
    return Change(task, target_fault=f"The target {task.target} is failing: {fault}")


def add_inbox_item(task: Task, /, facts: Facts, kind: ItemKind, text: str, **fields: object) -> Change:
    """Put an item into the creator's inbox. The commit also has it pushed to their notifiers."""
    item = InboxItem.model_validate(
        {
            "id": f"{task.id}-i{task.inbox_count}",
            "kind": kind,
            "task_id": task.id,
            "title": task.title,
            "text": text,
            "at": facts.now,
            "channel_id": channel_of(task, facts),
            "room": task.room,
            "purpose": task.options.purpose,
            "continuation_token": task.options.continuation_token,
            "metadata": task.options.metadata,
            **fields,
        }
    )
    return Change(task.evolve(inbox_count=task.inbox_count + 1), inbox=(item,))


def permissions_of(task: Task, facts: Facts) -> Permissions:
    """Return what the task's runs may do: its creator's permissions, narrowed by its `may`."""
    return in_force(facts.settings.permissions, task.options.may)


def channel_of(task: Task, facts: Facts) -> str | None:
    """Return the channel to which the task reports: its own, or else its creator's direct channel."""
    return task.channel_id or facts.creator.profile.direct_channel
