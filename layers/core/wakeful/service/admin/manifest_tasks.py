"""The tasks of a manifest: making each, bringing it in line with its entry, and pruning those it has lost.

`domain/lifecycle/edits/declared.py` has the rules. The names of tasks are shared by all manifests of a
deployment, and a task is of the manifest that last applied it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from wakeful.domain.access import Act, require, require_to_instruct
from wakeful.domain.arguments import tidy
from wakeful.domain.arguments.spellings import plain
from wakeful.domain.base.errors import invalid, shown
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.parsing import did_you_mean, parse
from wakeful.domain.base.values import Input, Json, Value
from wakeful.domain.fields import Principal, Zone
from wakeful.domain.lifecycle import commands
from wakeful.domain.lifecycle.change import Change, Facts, set_fields
from wakeful.domain.lifecycle.edits import declared as rules
from wakeful.domain.lifecycle.teams.authors import note_author
from wakeful.domain.lifecycle.validate import require_within_limits
from wakeful.domain.people.person import Caller
from wakeful.domain.registry.base import Registered
from wakeful.domain.registry.in_force import settings_for
from wakeful.domain.registry.targets import DEFAULT, Target
from wakeful.domain.schedule import Resolved, Schedule, ScheduleInput, next_slot, resolve
from wakeful.domain.task.record import HOST, OPEN, Declared, Status, Task
from wakeful.domain.task.run import TASK_ID
from wakeful.domain.task.spec import NO_OPTIONS, CreateTask, Options, TaskSpec
from wakeful.service.people.read import read_person
from wakeful.service.ports.ports import Ports
from wakeful.service.ports.store import Delete, Item, Put, Write
from wakeful.service.registry.settings import read_settings
from wakeful.service.registry.things import check_name, find
from wakeful.service.storage import keys
from wakeful.service.storage.records import decode_or_skip, encode, get_item, walk
from wakeful.service.storage.transactions import until_committed, version_of
from wakeful.service.tasks.commit import Loaded, apply, commit, find_task, load, pointed_to
from wakeful.service.tools.create import drafted, expanded, plan_create
from wakeful.service.tools.quotas import quota_keys
from wakeful.service.tools.target_quotas import place_on_target
from wakeful.service.tools.triggers import plan_triggers

# Each task takes a commit of its own, and on AWS a request ends after 30 s.
MAX_TASKS = 200

Result = Literal["created", "changed", "unchanged", "cancelled"]


class AppliedThing(TypedDict):
    """What a manifest did to one thing. `secret` and `hookUrl` are there only if this call made them.

    A task has its `taskId` and its `status`, unless it was deleted or a dry run would make it.
    """

    collection: str
    name: str
    result: Result
    secret: NotRequired[str]
    taskId: NotRequired[str]
    status: NotRequired[str]
    hookUrl: NotRequired[str]
    warnings: NotRequired[list[str]]


class TaskDefaults(Input):
    """What holds for a manifest's tasks where nothing else says."""

    principal: Principal = Field("me", description="Whose a new task is, if its entry does not say.")
    timezone: Zone | None = Field(None, description="If neither its person nor the settings have a zone.")


class Made(Value):
    """The record that a manifest has made a task under a name. It outlasts the task.

    By it, a task that could end by itself is not made again once it has been deleted.
    """

    # The digest of the entry, or for a one-shot of its schedule. None for a task that never ends by itself.
    digest: str | None = None
    manifest: str | None = None


class _Whose(Input):
    principal: Principal | None = None


@frozen
class _Entry:
    """A manifest's entry, once it has been read."""

    name: str
    principal: str | None
    spec: TaskSpec
    paused: bool


def leaders_first(entries: Mapping[str, Json]) -> list[str]:
    """Return the names of the entries, with each task after the one that it runs after."""
    order: TopologicalSorter[str] = TopologicalSorter()
    for name, body in entries.items():
        order.add(name, *(leader for leader in _leaders_in(body) if leader in entries))
    try:
        return list(order.static_order())
    except CycleError as error:
        circle = [name[:64] for name in error.args[1][:10]]
        raise invalid(f"tasks.{circle[0]}.after", f"makes a circle: {', '.join(circle)}.") from None


def _leaders_in(body: Json) -> Iterator[str]:
    """Yield what an entry's `after` may name, in whichever spelling. A fault is left for later."""
    for field, after in body.items():
        if plain(field) == "after":
            values = after.values() if isinstance(after, dict) else [after]
            yield from (each for each in values if isinstance(each, str))


class TaskApplier:
    """Applies the tasks of one manifest, and remembers their ids for those that run after them."""

    def __init__(
        self, ports: Ports, manifest: str | None, names: list[str], defaults: TaskDefaults, base_url: str
    ) -> None:
        self._manifest = manifest
        self._ports, self._names, self._defaults, self._base_url = ports, names, defaults, base_url
        self._ids: dict[str, str] = {}
        self._refused: set[str] = set()
        self._ended: set[str] = set()

    def apply(self, name: str, body: Json) -> AppliedThing:
        """Make the task of this name, or change what differs from its entry."""
        self._refused.add(name)
        check_name(Registered, name)
        entry = self._read(name, body)
        if entry.spec.leader_id in self._refused:
            # The manifest is refused for its leader's fault, which a second message would only bury.
            return _row(name, "unchanged", None, [])
        row = until_committed(lambda: self._attempt(entry))
        self._refused.remove(name)
        if row.get("status") not in OPEN:
            self._ended.add(name)
        if "taskId" in row:
            self._ids[name] = row["taskId"]
        return row

    def _read(self, name: str, body: Json) -> _Entry:
        whose: Json = {}
        rest: Json = {}
        for field, value in body.items():
            if plain(field) == "principal":
                # Chat services number their people, and YAML reads such an id as a number.
                whose["principal"] = str(value) if type(value) is int else value
            elif plain(field) == "after" and isinstance(value, str):
                # A tool's call would take a bare word here for a delay.
                rest[field] = {"taskId": value}
            else:
                rest[field] = value
        given = parse(CreateTask, tidy(CreateTask, rest))
        if given.request_id is not None:
            raise invalid("requestId", "is not for a manifest, in which a task has its name. Leave it out.")
        spec = expanded(self._ports, given)
        spec = TaskSpec.model_construct(**spec.given(), schedule=spec.schedule).evolve(
            title=spec.title or name
        )
        return _Entry(name, parse(_Whose, whose).principal, spec, bool(given.paused))

    def _with_leader(self, spec: TaskSpec, task: Task | None) -> TaskSpec:
        """Put the id of a task of this manifest in place of its name in `after`."""
        if spec.after is None:
            return spec
        leader = spec.after.task_id
        if leader not in self._names:
            if TASK_ID.fullmatch(leader):
                return spec
            hint = did_you_mean(leader, self._names)
            raise invalid("after", f"there is no task {shown(leader)} in this manifest.{hint}")
        # A leader that has been deleted has no id, and its follower stays as it is.
        leader_id = self._ids.get(leader) or (task.options.leader_id if task else None)
        if leader_id is None:
            raise invalid("after", f"the task {leader} has been deleted, and stays so.")
        return spec.evolve(after=spec.after.evolve(task_id=leader_id))

    def _attempt(self, entry: _Entry) -> AppliedThing:
        # This is read first and written with a new task, so that two applies at once make only one.
        made = get_item(self._ports.store, keys.made_by_manifest(entry.name))
        task = _task_named(self._ports, entry.name)
        leader = entry.spec.leader_id
        if leader in self._ended and (task is None or not task.is_open):
            warnings = [] if task else [f"It is not made while {leader}, which it runs after, has ended."]
            return _row(entry.name, "unchanged", task, warnings)
        if task is None:
            record = decode_or_skip(Made, made)
            digests = (rules.entry_digest(entry.spec), rules.schedule_digest(entry.spec))
            if record is not None and record.digest in digests:
                return _row(entry.name, "unchanged", None, [_stays("deleted")])
            return self._create(entry, entry.principal, made, None)
        assert task.declared is not None
        owner = read_person(self._ports, entry.principal or task.owner)
        if task.owner not in owner.ids:
            return self._create(entry, owner.id, made, task)
        if task.is_open:
            return self._update(entry, load(self._ports, task.id), task.declared, made)
        if rules.stays_ended(task.declared, entry.spec):
            warnings = [_stays("cancelled")] if task.status is Status.CANCELLED else []
            return _row(entry.name, "unchanged", task, warnings)
        return self._create(entry, owner.id, made, task)

    def _caller(self, principal: str) -> Caller:
        person = read_person(self._ports, principal)
        zone = person.timezone or read_settings(self._ports).timezone or self._defaults.timezone
        return Caller(person, stated_zone=zone, base_url=self._base_url)

    def _declared(self, entry: _Entry, schedule: Schedule) -> Declared:
        return rules.declared_as(
            entry.name, entry.spec, schedule, paused=entry.paused, manifest=self._manifest
        )

    def _create(
        self, entry: _Entry, principal: str | None, made: Item | None, former: Task | None
    ) -> AppliedThing:
        """Make the entry's task. `former` had the name, and has ended or is someone else's."""
        ports, caller = self._ports, self._caller(principal or self._defaults.principal)
        require(caller, Act.CREATE)
        spec, now = self._with_leader(entry.spec, None), ports.clock.now()
        given = CreateTask.model_construct(**spec.given(), schedule=spec.schedule, paused=entry.paused)
        planned = plan_create(ports, caller, given, ports.store.get(quota_keys(caller, now)), now)
        task = planned.loaded.task
        task = task.evolve(declared=self._declared(entry, task.schedule))
        writes = [_note_made(entry, task, made), *planned.counted, *planned.triggers.writes]
        commit(ports, replace(planned.loaded, task=task), Change(task), writes, planned.ceilings)
        row = _row(entry.name, "created", task, planned.warnings)
        if former is not None:
            _release(ports, former.id, "a manifest gave its name to another person's task")
            if former.is_open:
                row.setdefault("warnings", []).append(f"It replaces {former.id}, which is cancelled.")
        if "hookUrl" in planned.triggers.shown:
            row["hookUrl"] = planned.triggers.shown["hookUrl"]
        return row

    def _update(self, entry: _Entry, loaded: Loaded, declared: Declared, made: Item | None) -> AppliedThing:
        """Change what differs between an open task and its entry."""
        ports, task, facts = self._ports, loaded.task, loaded.facts
        if not task.is_open:
            # It has ended since it was read.
            return self._attempt(entry)
        caller, spec = self._caller(task.owner), self._with_leader(entry.spec, task)
        options = rules.options_after(task, declared, spec)
        schedule, warnings = self._new_schedule(spec, options, caller, loaded, declared)
        as_scheduled = task.evolve(schedule=schedule.schedule, moved_to=None) if schedule else task
        draft, catalog = drafted(ports, caller, options, spec.evolve(schedule=None), facts.now, as_scheduled)
        change = commands.update(task, facts, caller.person, draft.options, schedule)
        change = change.then(note_author, task.options, caller.person, spec)
        if entry.paused != declared.paused and change.task.is_open:
            switch = commands.pause if entry.paused else commands.resume
            change = change.then(switch, facts, caller.person.id, "by a manifest")
        is_rewritten = declared.schedule_digest != rules.schedule_digest(entry.spec)
        read_as = change.task.schedule if is_rewritten else declared.schedule
        now_declared = self._declared(entry, read_as)
        is_changed = change.task is not task
        if not is_changed and now_declared == declared:
            return _row(entry.name, "unchanged", task, [])

        require(caller, Act.CHANGE, task)
        require_to_instruct(caller, task, draft.options, facts.target)
        target = catalog.find(Target, change.task.target)
        limits = settings_for(catalog.settings, facts.creator, target).limits
        if change.task.target != task.target and limits != facts.settings.limits:
            require_within_limits(change.task, limits, facts.now)
        # The entry's `hook: true` is left out here, because giving it again would replace the address.
        triggers = plan_triggers(ports, caller, task, change.task, NO_OPTIONS)
        change = replace(change, task=triggers.task.evolve(declared=now_declared))
        writes = [_note_made(entry, change.task, made), *triggers.writes]
        writes += place_on_target(ports, change.task, facts.creator, target, task)
        commit(ports, loaded, change, writes)
        if is_changed and now_declared == declared:
            warnings.append("It had been edited, and is again as the manifest says.")
        if declared.manifest != self._manifest:
            other = (
                f"the manifest {shown(declared.manifest)}"
                if declared.manifest
                else "a manifest without a name"
            )
            warnings.append(f"It was of {other}, and is taken over. If both have it, rename one entry.")
        result: Result = "changed" if is_changed else "unchanged"
        row = _row(entry.name, result, change.task, [*warnings, *draft.warnings])
        if "hookUrl" in triggers.shown:
            row["hookUrl"] = triggers.shown["hookUrl"]
        return row

    def _new_schedule(
        self, spec: TaskSpec, options: Options, caller: Caller, loaded: Loaded, declared: Declared
    ) -> tuple[Resolved | None, list[str]]:
        """Return the schedule that the task is to get, or None if it keeps its own, and the warnings."""
        task, now = loaded.task, loaded.facts.now
        if spec.schedule is None and not options.has_triggers:
            raise invalid("schedule", 'is required, such as "every weekday at 8".')
        if declared.schedule_digest == rules.schedule_digest(spec):
            restored = rules.schedule_to_restore(task, declared)
            return None if restored is None else Resolved(restored, next_slot(restored, now), ()), []
        target = find(self._ports, Target, options.target or DEFAULT)
        limits = settings_for(read_settings(self._ports), caller.person, target).limits
        resolved = resolve(spec.schedule or ScheduleInput(kind="manual"), caller.timezone, limits, now)
        return None if resolved.schedule == task.schedule else resolved, list(resolved.warnings)

    def prune(self) -> Iterator[AppliedThing]:
        """Cancel the open tasks that this manifest made and now lacks, and free their names."""
        ports, kept = self._ports, set(self._names)
        pointers = list(walk(ports.store, keys.MANIFEST, keys.NAMED))
        for _, task in pointed_to(ports, iter(pointers)):
            if task is None or task.declared is None or task.declared.manifest != self._manifest:
                continue
            if task.declared.name not in kept:
                released = _release(ports, task.id, "it is no longer in the manifest")
                if task.is_open:
                    yield _row(task.declared.name, "cancelled", released, [])
        in_use = set(map(keys.made_by_manifest, kept))
        for item in list(walk(ports.store, keys.MANIFEST, keys.MADE)):
            record = decode_or_skip(Made, item)
            if item.key not in in_use and (record is None or record.manifest == self._manifest):
                ports.store.commit([Delete(item.key)])


def _task_named(ports: Ports, name: str) -> Task | None:
    """Return the task that has this name. Of several, as after an import, it is the newest open one."""
    pointers = walk(ports.store, keys.MANIFEST, keys.named_in_manifest(name))
    tasks = (find_task(ports, keys.last_part(pointer.key)) for pointer in pointers)
    named = [task for task in tasks if task is not None and task.declared is not None]
    return max(named, key=lambda task: (task.is_open, task.created_at), default=None)


def _note_made(entry: _Entry, task: Task, made: Item | None) -> Write:
    """Return the write that records the entry from which a task has been made or changed."""
    assert task.declared is not None
    digest = None
    if rules.ends_by_itself(entry.spec, task.declared.schedule):
        is_one_shot = task.declared.schedule.kind == "once"
        digest = task.declared.schedule_digest if is_one_shot else task.declared.entry_digest
    record = Made(digest=digest, manifest=task.declared.manifest)
    return Put(keys.made_by_manifest(entry.name), encode(record), version_of(made))


def _release(ports: Ports, task_id: str, reason: str) -> Task:
    """Take its name from a task, and cancel it if it is open."""

    def decide(task: Task, facts: Facts) -> Change:
        change = commands.cancel(task, facts, HOST, reason) if task.is_open else Change(task)
        return change.then(set_fields, declared=None)

    return apply(ports, task_id, decide)[0].task


def _stays(ended: str) -> str:
    return f"It was {ended}, and stays so. To have it made again, give it another name or schedule."


def _row(name: str, result: Result, task: Task | None, warnings: list[str]) -> AppliedThing:
    row: AppliedThing = {"collection": "tasks", "name": name, "result": result}
    if task is not None:
        row["taskId"], row["status"] = task.id, task.status.value
    if warnings:
        row["warnings"] = list(warnings)
    return row
