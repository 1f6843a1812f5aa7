"""What a manifest's entry means for the task of its name.

The task remembers what its entry said when it was last applied. That tells a field which was removed from
the file from one which a person has added, and a schedule which was rewritten from one which only reads
differently today, such as "in 2 hours".
"""

import hashlib
import json

from wakeful.domain.base.values import Json
from wakeful.domain.lifecycle.edits.naming import edited
from wakeful.domain.schedule import Once, Schedule
from wakeful.domain.task.record import Declared, Task
from wakeful.domain.task.spec import NO_OPTIONS, Options, TaskSpec


def _digest(value: Json) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def schedule_digest(spec: TaskSpec) -> str:
    """Return a digest of an entry's schedule as it is written."""
    return _digest(spec.schedule.as_sparse_json() if spec.schedule else {})


def entry_digest(spec: TaskSpec) -> str:
    """Return a digest of all that an entry says of what its task does, and when."""
    options = NO_OPTIONS.evolve(**spec.given())
    return _digest({"options": options.as_sparse_json(), "schedule": schedule_digest(spec)})


def declared_as(
    name: str, spec: TaskSpec, schedule: Schedule, *, paused: bool, manifest: str | None
) -> Declared:
    """Return what a task remembers of its entry, whose schedule was read as `schedule`."""
    return Declared(
        name=name,
        options=tuple(spec.given()),
        entry_digest=entry_digest(spec),
        schedule_digest=schedule_digest(spec),
        schedule=schedule,
        paused=paused,
        manifest=manifest,
    )


def stays_ended(declared: Declared, spec: TaskSpec) -> bool:
    """Say whether an entry still describes its task that has ended, so that no new one is made.

    Only a new time makes a one-shot happen again. Mending a typo in its text must not.
    """
    if isinstance(declared.schedule, Once):
        return declared.schedule_digest == schedule_digest(spec)
    return declared.entry_digest == entry_digest(spec)


def ends_by_itself(spec: TaskSpec, schedule: Schedule) -> bool:
    """Say whether a task of this entry can complete, so that making it anew could repeat finished work."""
    has_end = getattr(schedule, "end_at", None) is not None
    return isinstance(schedule, Once) or has_end or bool(spec.max_runs or spec.until)


def options_after(task: Task, declared: Declared, spec: TaskSpec) -> Options:
    """Return the entry's options, together with those that a person has set and the entry never had."""
    of_the_file = dict.fromkeys((*declared.options, *spec.given()))
    return edited(task.options.evolve(**of_the_file), spec, ())


def schedule_to_restore(task: Task, declared: Declared) -> Schedule | None:
    """Return the entry's schedule if a person has given the task another. A one-shot keeps their time."""
    if task.schedule == declared.schedule or isinstance(declared.schedule, Once):
        return None
    return declared.schedule
