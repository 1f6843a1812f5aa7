"""The tool that creates a task."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, NotRequired

from wakeful.domain.access import Act, continuation_for, refusal
from wakeful.domain.base.errors import Refusal, invalid, shown
from wakeful.domain.lifecycle.change import Change, Facts
from wakeful.domain.lifecycle.create import Draft, draft, from_template, is_as_made, new_task, switched_off
from wakeful.domain.lifecycle.follow_ups.making import (
    as_follow_up,
    options_of_follow_up,
    require_room_for_one,
)
from wakeful.domain.lifecycle.validate import refused_names
from wakeful.domain.people.person import Caller, Person
from wakeful.domain.registry.catalog import Catalog, names_in
from wakeful.domain.registry.in_force import settings_for
from wakeful.domain.registry.notifiers import Notifier
from wakeful.domain.registry.targets import DEFAULT, Target
from wakeful.domain.registry.templates import Template
from wakeful.domain.task.record import Task
from wakeful.domain.task.spec import NO_OPTIONS, CreateTask, Options, TaskSpec
from wakeful.domain.views.task import TaskSummary, task_summary, where_results_go
from wakeful.service.ports.ports import Ports
from wakeful.service.ports.store import ABSENT, Conflict, Item, Key, Write
from wakeful.service.registry.own_connections import own_connections
from wakeful.service.registry.settings import read_settings, settings_in
from wakeful.service.registry.things import catalog_of, find, fresh_catalog, list_all
from wakeful.service.storage import keys
from wakeful.service.storage.records import Unreadable
from wakeful.service.storage.transactions import until_committed
from wakeful.service.tasks.commit import Loaded, commit, find_item, find_task, pointed_to
from wakeful.service.tasks.pointers import lists_for, twin_prefix
from wakeful.service.tools.follow_ups import calling_run, commit_follow_up, speaking_for
from wakeful.service.tools.idempotency import Receipt, ReceiptPlace, fingerprint_of, request_key
from wakeful.service.tools.quotas import Daily, count_change, count_today, open_task_ceilings, quota_keys
from wakeful.service.tools.target_quotas import place_on_target
from wakeful.service.tools.triggers import HOOK_NOT_SHOWN_AGAIN, HookShown, TriggerPlan, plan_triggers

PAUSED_NOTE = "The task is paused, and will not run until you call resume_task."
MAX_TWINS_NAMED = 3

_DEFAULT_NOTIFIER = keys.registered(Notifier.collection, DEFAULT)
# These decide where a task's results go.
_FOR_THE_NOTE = (keys.SETTINGS, _DEFAULT_NOTIFIER)


def drafted(
    ports: Ports,
    caller: Caller,
    options: Options,
    spec: TaskSpec,
    now: datetime,
    old: Task | None = None,
    clear: Sequence[str] = (),
    creator: Person | None = None,
) -> tuple[Draft, Catalog]:
    """Check a task's options and schedule against what is registered, and return the catalog it used."""
    own = own_connections(ports, creator or caller.person, spec.connectors or ())
    catalog = catalog_of(ports, names_in(options)).preferring(own)
    try:
        return draft(options, spec, caller, catalog, now, old, clear, creator), catalog
    except Refusal:
        # The cache may be old, so the refusal is made again from what is stored. It lists the names that
        # would work in place of a refused one, which is the only reason to read a whole collection.
        catalog = fresh_catalog(ports, names_in(options)).preferring(own)
        refused = refused_names(options, old.options if old else NO_OPTIONS, caller.person, catalog)
        for kind in {kind for kind, _ in refused}:
            catalog = catalog.including(list_all(ports, kind))
        return draft(options, spec, caller, catalog, now, old, clear, creator), catalog


def expanded(ports: Ports, spec: TaskSpec) -> TaskSpec:
    """Fill in what `spec` leaves out from the template that it names."""
    if spec.template is None:
        return spec
    template = find(ports, Template, spec.template)
    if template is None:
        known = ", ".join(each.name for each in list_all(ports, Template)) or "none"
        raise invalid("template", f"there is no template {shown(spec.template)}. There are: {known}.")
    return from_template(spec, template)


class Planned(NamedTuple):
    """What a create would store, and what its commit must stay within."""

    loaded: Loaded
    warnings: list[str]
    ceilings: dict[Key, int]
    # They count the task toward today's limit and toward its target's quotas.
    counted: list[Write]
    triggers: TriggerPlan


def plan_create(
    ports: Ports, caller: Caller, given: CreateTask, counts: Mapping[Key, Item], now: datetime
) -> Planned:
    """Check a create, and return the task that it would store."""
    spec = expanded(ports, given)
    options = NO_OPTIONS.evolve(**spec.given())
    options = options.evolve(continuation_token=continuation_for(caller, given, options))
    made, catalog = drafted(ports, caller, options, spec, now)
    ceilings = open_task_ceilings(caller, catalog.settings, counts)
    daily_count = count_today(caller.person, Daily.CREATES, catalog.settings, counts, now)
    task = new_task(made, caller, ports.random.randbytes(4).hex(), now)
    warnings = [*made.warnings, *_twin_warnings(ports, caller, task)]
    if given.paused:
        task, warnings = switched_off(task), [*warnings, PAUSED_NOTE]
    target = catalog.find(Target, task.target)
    settings = settings_for(catalog.settings, caller.person, target)
    triggers = plan_triggers(ports, caller, None, task, given)
    loaded = Loaded(triggers.task, ABSENT, Facts(now, settings, caller.person))
    counted: list[Write] = [daily_count, *place_on_target(ports, task, caller.person, target)]
    return Planned(loaded, warnings, ceilings, counted, triggers)


def _plan_follow_up(
    ports: Ports, caller: Caller, given: CreateTask, counts: Mapping[Key, Item], parent: Loaded
) -> Planned:
    """Check a run's create, which is a person's create with the options that a follow-up has."""
    require_room_for_one(parent.task, parent.facts)
    spec = expanded(ports, given)
    options, not_used = options_of_follow_up(spec, parent.task.options)
    # These were checked for whoever set them, and the run's caller need not be allowed to name them.
    unchecked = {name: getattr(options, name) for name in ("notifiers", "approvers", "continuation_token")}
    checked = options.evolve(**dict.fromkeys(unchecked)).given()
    arguments = CreateTask.model_construct(**checked, schedule=spec.schedule, paused=given.paused)
    planned = plan_create(ports, caller, arguments, counts, ports.clock.now())
    task = as_follow_up(planned.loaded.task, parent.task, unchecked)
    return planned._replace(loaded=replace(planned.loaded, task=task), warnings=not_used + planned.warnings)


def _twin_warnings(ports: Ports, caller: Caller, task: Task) -> list[str]:
    """Warn of open tasks that have the same title and schedule as this one."""
    prefix, found = twin_prefix(task), []
    for each in lists_for(caller):
        found += ports.store.range(each, prefix, limit=MAX_TWINS_NAMED)
    return [
        f"The open task {twin.id} has the same title and schedule. If one is enough, cancel the other."
        for _, twin in pointed_to(ports, iter(found))
        if twin is not None and twin.is_open and refusal(caller, Act.READ, twin) is None
    ]


class Created(TaskSummary, HookShown):
    """The new task. With `existing`, an earlier call made this task."""

    warnings: list[str]
    note: str
    existing: NotRequired[bool]


def create_task(ports: Ports, caller: Caller, arguments: CreateTask) -> Created:
    """Store a new task, or answer with the task that an equal call has made.

    A call is a repeat if it has the same idempotency key, or if it has the same arguments, comes shortly
    after, and the first task has not changed since.
    """
    paused = bool(arguments.paused)
    stated = arguments.evolve(paused=paused or None).as_sparse_json()
    fingerprint = fingerprint_of(caller, "create_task", stated)
    same_key = keys.same_create(caller.person.id, keys.digest(fingerprint, caller.timezone))
    keyed = request_key(caller, arguments.request_id)
    receipt_keys = [same_key, keyed] if keyed else [same_key]

    def attempt() -> Created:
        now, parent = ports.clock.now(), calling_run(ports, caller)
        maker = speaking_for(caller, parent) if parent else caller
        items = ports.cache.get(ports.store, _FOR_THE_NOTE, [*receipt_keys, *quota_keys(maker, now)])
        same = ReceiptPlace(same_key, items.get(same_key), now)
        request = ReceiptPlace(keyed, items.get(keyed), now) if keyed else None

        earlier = request.same_call(fingerprint) if request else None
        if task := _task_of(ports, earlier):
            return _created(task, caller, items, [], existing=True)
        if earlier and find_item(ports, earlier.task_id) is None:
            raise Refusal(
                "conflict",
                "requestId (or Idempotency-Key): made a task that has since been deleted. "
                "Give a new one to create it again.",
            )
        if (task := _task_of(ports, same.receipt)) and is_as_made(task, paused=paused):
            if request:
                receipt = Receipt(fingerprint=fingerprint, task_id=task.id)
                counted = count_change(ports, caller.person, read_settings(ports))
                ports.store.commit([request.write(receipt), counted])
            return _created(task, caller, items, [], existing=True)

        try:
            planned, warnings, ceilings, counts_it, triggers = (
                _plan_follow_up(ports, maker, arguments, items, parent)
                if parent
                else plan_create(ports, caller, arguments, items, now)
            )
        except Refusal as refused:
            # A count may be newer than the receipts, so a repeat of this call may have taken the last place.
            if refused.code in ("limit", "rate_limited"):
                latest = ports.store.get(receipt_keys)
                if changed := [key for key in receipt_keys if latest.get(key) != items.get(key)]:
                    raise Conflict(changed) from None
            raise
        receipt = Receipt(fingerprint=fingerprint, task_id=planned.task.id)
        also: list[Write] = [same.write(receipt, keys.SAME_CREATE_WINDOW), *counts_it]
        also += [request.write(receipt)] if request else []
        if parent is None:
            made = commit(ports, planned, Change(planned.task), [*also, *triggers.writes], ceilings)
        else:
            made = commit_follow_up(ports, parent, planned, also, ceilings)
        answer = _created(made.task, caller, items, warnings)
        if "hookUrl" in triggers.shown:
            answer["hookUrl"] = triggers.shown["hookUrl"]
        return answer

    return until_committed(attempt)


def _task_of(ports: Ports, receipt: Receipt | None) -> Task | None:
    """Return the task that a receipt names, if it is still there and can be read."""
    try:
        return find_task(ports, receipt.task_id) if receipt else None
    except Unreadable:
        return None


def _created(
    task: Task, caller: Caller, items: Mapping[Key, Item], warnings: list[str], *, existing: bool = False
) -> Created:
    """Build the answer to a create. `items` holds those of `_FOR_THE_NOTE` that exist."""
    settings = settings_for(settings_in(items.get(keys.SETTINGS)), caller.person)
    has_default = _DEFAULT_NOTIFIER in items
    note = where_results_go(task, caller.person, settings, has_default_notifier=has_default)
    answer: Created = {**task_summary(task, caller.person), "warnings": warnings, "note": note}  # type: ignore[typeddict-item]
    if existing:
        answer["existing"] = True
        answer["note"] = f"This task already exists, and no second was made. {note}"
        answer["warnings"] = [*warnings, *([HOOK_NOT_SHOWN_AGAIN] if task.hook else [])]
    return answer
