"""From a caller's arguments to a task that may be stored, or to one refusal that names every fault."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime

from wakeful.domain.base.errors import Refusal, combined, invalid
from wakeful.domain.base.frozen import frozen
from wakeful.domain.lifecycle.edits.naming import cleared_bounds, edited
from wakeful.domain.lifecycle.triggers.checks import faults_in_triggers
from wakeful.domain.lifecycle.validate import faults_in_names, faults_in_options, warnings_for
from wakeful.domain.people.person import Caller, Person
from wakeful.domain.registry.catalog import Catalog
from wakeful.domain.registry.in_force import settings_for
from wakeful.domain.registry.targets import DEFAULT, Target
from wakeful.domain.registry.templates import Template
from wakeful.domain.schedule import Resolved, ScheduleInput, resolve
from wakeful.domain.task.record import Edit, Status, Task
from wakeful.domain.task.spec import INBOX, NO_OPTIONS, Options, TaskSpec

MAX_SLUG_LENGTH = 24
_WORD = re.compile("[a-z0-9]+")
# These rows of a task's list of changes concern one run, and not the task.
_LEAVE_IT_AS_MADE = ("run", "approved", "declined", "revised")


@frozen
class Draft:
    """The options and the schedule of a create or an update, once they have been found to be sound."""

    options: Options
    # None if an update leaves the schedule as it is.
    schedule: Resolved | None
    warnings: tuple[str, ...]


def from_template(spec: TaskSpec, template: Template) -> TaskSpec:
    """Fill in from a template whatever the caller's arguments leave out."""
    options = edited(Options.model_construct(**template.given()), spec, ())
    return TaskSpec.model_construct(**options.given(), schedule=spec.schedule or template.schedule)


def draft(
    options: Options,
    spec: TaskSpec,
    caller: Caller,
    catalog: Catalog,
    now: datetime,
    old: Task | None = None,
    clear: Sequence[str] = (),
    creator: Person | None = None,
) -> Draft:
    """Check a create, or an update of `old`, and resolve its schedule.

    `spec` and `clear` are what this call said, and `options` is what the task would have afterwards.
    `creator` is the person whose task `old` is. Their limits hold, whoever edits it.
    """
    if options.target is None:
        options = options.evolve(target=DEFAULT if catalog.find(Target, DEFAULT) else INBOX)
    creator = creator or caller.person
    target = catalog.find(Target, options.target or INBOX)
    catalog = Catalog(settings_for(catalog.settings, creator, target), catalog.things)
    if options.hook is False:
        options = options.evolve(hook=None)
    if spec.schedule is None and old is None and options.has_triggers:
        spec = spec.evolve(schedule=ScheduleInput(kind="manual"))

    resolved, schedule, schedule_faults = None, None, []
    of_schedule: tuple[str, ...] = ()
    try:
        resolved, of_schedule = _new_schedule(spec, caller, catalog, now, old, clear)
    except Refusal as refusal:
        schedule_faults.append(refusal)
    else:
        schedule = resolved.schedule if resolved else old.schedule if old else None

    faults = [
        *faults_in_options(options, schedule),
        *schedule_faults,
        *faults_in_triggers(options, old.options if old else NO_OPTIONS),
        *faults_in_names(options, old, caller.person, catalog),
    ]
    if faults:
        raise combined(faults)
    warnings = warnings_for(options, spec, schedule, creator, catalog)
    return Draft(options, resolved, (*of_schedule, *warnings))


def _new_schedule(
    spec: TaskSpec, caller: Caller, catalog: Catalog, now: datetime, old: Task | None, clear: Sequence[str]
) -> tuple[Resolved | None, tuple[str, ...]]:
    """Return the schedule that a create gives, or that an update makes of the task's, and its warnings."""
    limits = catalog.settings.limits
    if old is None:
        if spec.schedule is None:
            raise invalid("schedule", 'is required, such as {"kind": "cron", "cron": "0 8 * * 1-5"}.')
        resolved = resolve(spec.schedule, caller.timezone, limits, now)
        return resolved, resolved.warnings
    cleared = cleared_bounds(clear)
    if spec.schedule is None and not cleared:
        return None, ()
    # Imported here, so that the cold start of a create does not pay for it.
    from wakeful.domain.schedule.amending.amend import ScheduleEdit, amend

    given = spec.schedule or ScheduleInput()
    return amend(old.schedule_now, ScheduleEdit(given, cleared, caller.timezone, limits, old.created_at, now))


def new_task(drafted: Draft, caller: Caller, suffix: str, now: datetime) -> Task:
    """Make an active task from a draft. Its id is a slug of its title, and the random `suffix`."""
    assert drafted.schedule is not None
    plain = unicodedata.normalize("NFKD", (drafted.options.title or "").casefold()).encode("ascii", "ignore")
    slug = "-".join(_WORD.findall(plain.decode()))[:MAX_SLUG_LENGTH].strip("-")
    return Task(
        id=f"task_{slug or 'task'}_{suffix}",
        owner=caller.person.id,
        tier=caller.person.tier,
        channel_id=caller.channel_id,
        made_in_private=caller.channel_id is not None and not caller.shared,
        options=drafted.options,
        schedule=drafted.schedule.schedule,
        status=Status.ACTIVE,
        next_slot=drafted.schedule.first_slot,
        created_at=now,
        updated_at=now,
        changes=(Edit(at=now, by=caller.person.id, action="created"),),
    )


def switched_off(task: Task) -> Task:
    """Return a new task as one that is paused from the beginning."""
    return task.evolve(status=Status.PAUSED, next_slot=None)


def is_as_made(task: Task, *, paused: bool) -> bool:
    """Say whether a task still is what its create asked for, so that an equal create is a repeat."""
    actions = [each.action for each in task.changes if each.action not in _LEAVE_IT_AS_MADE]
    status = Status.PAUSED if paused else Status.ACTIVE
    return task.status is status and actions == ["created"] and task.moved_to is None
