"""What is wrong with a task's options, and what is allowed but worth a warning."""

import re
from collections.abc import Iterator
from datetime import datetime

from wakeful.domain.access import may_name, may_subscribe
from wakeful.domain.base.errors import Refusal, invalid, shown
from wakeful.domain.lifecycle.triggers.filters import warnings_for_filter
from wakeful.domain.people.permissions import not_granted
from wakeful.domain.people.person import Person
from wakeful.domain.registry.base import Registered
from wakeful.domain.registry.catalog import Catalog, names_in
from wakeful.domain.registry.connections import Connection
from wakeful.domain.registry.prechecks import Precheck, faults_in_use, warnings_for_use
from wakeful.domain.registry.targets import Target
from wakeful.domain.schedule import Limits, Once, Schedule
from wakeful.domain.schedule.given import Reading
from wakeful.domain.task.record import Task
from wakeful.domain.task.spec import INBOX, NO_OPTIONS, Options, TaskSpec

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def faults_in_options(options: Options, schedule: Schedule | None) -> Iterator[Refusal]:
    """Yield a refusal for each option that is missing, or that does not go with another."""
    if options.title is None:
        yield invalid("title", 'is required: a short name, such as "Morning tickets".')
    if options.intent is None and options.handler is None:
        yield invalid("intent", 'is required: what to do, such as "Summarise my open tickets."')
    if options.intent is not None and options.handler is not None:
        yield invalid("handler", "stands in place of intent. Give one of the two.")
    if options.args is not None and options.handler is None:
        yield invalid("args", "goes with handler. Name a handler, or put this into the intent.")
    if schedule is not None and schedule.kind == "once" and (options.max_runs or 1) > 1:
        yield invalid("maxRuns", "cannot be above 1 on a one-shot. Use an interval or cron schedule.")


def faults_in_names(
    options: Options, old: Task | None, person: Person, catalog: Catalog
) -> Iterator[Refusal]:
    """Yield a refusal for each thing named that does not exist, or that this person may not use.

    What an edit of the task `old` leaves alone is not checked again: it was checked for whoever named it.
    """
    before = old.options if old else NO_OPTIONS
    yield from _faults_in_registered(options, before, person, catalog)
    yield from _faults_in_precheck(options, before, person, catalog)
    yield from _faults_in_handler(options, before, catalog)
    tiers = (person.tier, old.tier) if old else (person.tier,)
    for name in set(options.events or ()) - set(before.events or ()):
        if not may_subscribe(name, *tiers):
            yield Refusal("forbidden", f"events: only an owner's task may subscribe to {name}.")


def require_within_limits(task: Task, limits: Limits, now: datetime) -> None:
    """Refuse to move a task to a target under whose limits its schedule could not have been given."""
    schedule = task.schedule_now
    if isinstance(schedule, Once) and schedule.at <= now:
        return
    try:
        schedule.check("schedule", limits, Reading(schedule.timezone, now, zone_is_named=True))
    except Refusal as refusal:
        problem = f"{task.target} needs another schedule in the same call. {refusal.message}"
        raise invalid("target", problem) from None


def refused_names(
    options: Options, before: Options, person: Person, catalog: Catalog
) -> Iterator[tuple[type[Registered], str]]:
    """Yield what these options newly name, and that does not exist or is not open to this person."""
    named_before = set(names_in(before)) if before.target else set()
    for kind, name in names_in(options):
        # A connector may be registered later, so a missing one is only a warning.
        if (kind, name) in named_before or (kind, name) == (Target, INBOX) or kind is Connection:
            continue
        thing = catalog.find(kind, name)
        if thing is None or not may_name(person, thing):
            yield kind, name


def _faults_in_registered(
    options: Options, before: Options, person: Person, catalog: Catalog
) -> Iterator[Refusal]:
    for kind, name in refused_names(options, before, person, catalog):
        field = kind.noun if kind.noun in Options.model_fields else kind.collection
        known = [each.name for each in catalog.all(kind) if may_name(person, each)]
        known += [INBOX] if kind is Target else []
        choices = f"Open to this person: {', '.join(known)}." if known else f"Leave {field} out."
        if catalog.find(kind, name) is None:
            yield invalid(field, f"there is no {kind.noun} {shown(name)}. {choices}")
        else:
            yield Refusal("forbidden", f"{field}: this person may not use {shown(name)}. {choices}")


def _faults_in_precheck(
    options: Options, before: Options, person: Person, catalog: Catalog
) -> Iterator[Refusal]:
    if options.precheck is None or options.precheck == before.precheck:
        return
    precheck = catalog.find(Precheck, options.precheck.name)
    if precheck is None:
        return
    if may_name(person, precheck):
        yield from faults_in_use(options.precheck, precheck)
    elif before.precheck is not None and before.precheck.name == precheck.name:
        yield Refusal("forbidden", f"precheck: this person may not change how {precheck.name} is used.")


def _faults_in_handler(options: Options, before: Options, catalog: Catalog) -> Iterator[Refusal]:
    unchanged = (options.handler, options.target) == (before.handler, before.target)
    if not options.handler or unchanged:
        return
    target = catalog.find(Target, options.target or INBOX)
    handlers = target.handlers if target else ()
    if options.handler not in handlers:
        choices = f"It has: {', '.join(handlers)}." if handlers else "It has none: give an intent."
        yield invalid("handler", f"the target {options.target} has no {shown(options.handler)}. {choices}")


def warnings_for(
    options: Options, spec: TaskSpec, schedule: Schedule | None, person: Person, catalog: Catalog
) -> Iterator[str]:
    """Yield a warning for each argument of this call, `spec`, that may not do what the caller expects."""
    if spec.until and (options.target == INBOX or _DATE.match(spec.until)):
        yield "until is only shown to the run. To end on a date, give schedule.endAt."
    if spec.budget and (target := catalog.find(Target, options.target or INBOX)) and target.is_pulled:
        yield (
            f"budget limits nothing unless the target {target.name} reports costUsd. "
            "A command does so through $WAKEFUL_OUTCOME, or its target's fields."
        )
    if spec.when:
        yield from warnings_for_filter(spec.when)
    if spec.precheck and options.precheck:
        yield from warnings_for_use(options.precheck, catalog.find(Precheck, options.precheck.name))
    if spec.event_mode and not options.has_triggers:
        yield "eventMode does nothing without events, hook or after."
    if spec.connectors == ():
        yield "connectors is empty, so runs may use no connector. Leave it out to allow all."
    if spec.connectors:
        found = {each.name for each in catalog.all(Connection) if each.is_for(person)}
        if missing := [name for name in spec.connectors if name not in found]:
            yield f"Runs are skipped until these connectors exist: {', '.join(missing)}."
    if spec.may and (names := not_granted(catalog.settings.permissions, spec.may)):
        yield f"may can only narrow what the deployment permits, which is less for: {', '.join(names)}."
    if spec.schedule and schedule and schedule.kind == "manual" and not options.has_triggers:
        yield "The schedule is manual and there are no events, so only run_task_now starts this task."
