"""Reading the facts that the rules need about a task, in as few calls to the store as possible."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache

from wakeful.domain.base.money import month_of
from wakeful.domain.lifecycle.change import Facts
from wakeful.domain.people.permissions import Permissions, in_force
from wakeful.domain.people.person import Person
from wakeful.domain.registry.connections import Connection
from wakeful.domain.registry.in_force import settings_for
from wakeful.domain.registry.notifiers import Notifier
from wakeful.domain.registry.permits import FreePermit
from wakeful.domain.registry.prechecks import Precheck
from wakeful.domain.registry.skills import Skill
from wakeful.domain.registry.targets import DEFAULT, Target
from wakeful.domain.task.record import Task
from wakeful.domain.task.run import Entry
from wakeful.domain.task.spec import INBOX
from wakeful.service.people.read import person_in, person_keys
from wakeful.service.ports.ports import Ports
from wakeful.service.ports.store import Item, Key
from wakeful.service.registry.own_connections import list_keys, own_keys_in
from wakeful.service.registry.settings import settings_in
from wakeful.service.registry.things import key_of, names_listed
from wakeful.service.storage import keys
from wakeful.service.storage.records import decode_or_skip, decode_shared
from wakeful.service.tasks.permits import find_free_permit

_DEFAULT_NOTIFIER = key_of(Notifier, DEFAULT)
_SHARED_CONNECTIONS = keys.connections(None)


def now_for(ports: Ports, task: Task) -> datetime:
    """Return the time, but never one before the task's last commit.

    A clock that is behind the last writer's would otherwise run a slot twice. The trust in that commit is
    bounded by `commit.py`, which first brings a task that is further ahead than `MAX_SKEW` back to the clock.
    """
    return max(ports.clock.now(), task.updated_at)


def own_keys(task: Task) -> list[Key]:
    """Return the keys of the facts that belong to this task or its creator, which are never cached."""
    texts = [keys.text(task.id, name) for name in task.texts]
    makers = [keys.task(each.task_id) for each in task.makers]
    person = person_keys(task.owner, task.channel_id)
    return [*person, keys.connections(task.owner), *texts, *makers, *_summary_keys(task), *_permit_keys(task)]


def _permit_keys(task: Task) -> list[Key]:
    """Return the key of the permit that the task's run was given. It is gone if the task was set aside."""
    return [keys.permit(task.id, task.run.permit)] if task.run and task.run.permit else []


def _summary_keys(task: Task) -> list[Key]:
    """Return the key of the history entry that holds the whole of the last summary, if that is long."""
    rest_in = task.last_result.rest_in if task.last_result else None
    return [] if rest_in is None else [keys.entry(task.id, rest_in)]


@lru_cache(maxsize=256)
def _shared_keys(target: str) -> tuple[Key, ...]:
    """Return the keys of the cached facts that every task of this target has."""
    return (
        keys.SETTINGS,
        keys.REPORT_KEY,
        _SHARED_CONNECTIONS,
        _DEFAULT_NOTIFIER,
        key_of(Target, target),
        # No rule reads this. It comes along, so that Lambda makes no call of its own for it.
        keys.pace(f"target {target}"),
    )


def read_facts(ports: Ports, task: Task, *, trust_cache: bool = True) -> Facts:
    """Read all that the rules need to know beside the task: settings, target, creator, spend and texts.

    The settings and registered things come from the cache. If those say that the run must be held or
    failed, they are read again, unless `trust_cache` is false because this is that second read.
    """
    target_key, shared_keys = key_of(Target, task.target), _shared_keys(task.target)
    text_keys = {name: keys.text(task.id, name) for name in task.texts}
    summary_keys = _summary_keys(task)
    precheck_keys = [key_of(Precheck, task.options.precheck.name)] if task.options.precheck else []
    skill_keys = [key_of(Skill, name) for name in dict.fromkeys(task.options.skills or ())]
    items = ports.cache.get(ports.store, [*shared_keys, *precheck_keys, *skill_keys], own_keys(task))
    settings = settings_in(items.get(keys.SETTINGS))
    target = decode_shared(Target, items[target_key]) if target_key in items else None
    paused = settings.paused or (target is not None and target.paused)
    target_is_missing = target is None and task.target != INBOX
    if trust_cache and (paused or target_is_missing):
        # A run that is held or failed because of a stale cache would not be looked at again.
        ports.cache.refresh(ports.store, [keys.SETTINGS, target_key])
        return read_facts(ports, task, trust_cache=False)

    free_permit = _permit_for(ports, target, task)
    last = decode_or_skip(Entry, items.get(summary_keys[0])) if summary_keys else None
    now, creator = now_for(ports, task), person_in(ports, items, task.owner, task.channel_id)
    settings = settings_for(settings, creator, target)
    spends: Mapping[Key, Item] = {}
    if settings.usd_per_person_per_month is not None:
        spends = ports.store.get([keys.spend(each, month_of(now)) for each in creator.ids])
    permissions = in_force(settings.permissions, task.options.may)
    return Facts(
        now=now,
        settings=settings,
        creator=creator,
        precheck=next((decode_shared(Precheck, items[key]) for key in precheck_keys if key in items), None),
        connections=_connections_for(ports, task, target, creator, permissions, items),
        skills=tuple(decode_shared(Skill, items[key]) for key in skill_keys if key in items),
        person_spent=sum(item.total for item in spends.values()),
        target=target,
        free_permit=free_permit,
        holds_permit=not items.keys().isdisjoint(_permit_keys(task)),
        has_default_notifier=_DEFAULT_NOTIFIER in items,
        texts={name: items[key].body for name, key in text_keys.items() if key in items},
        last_summary=(last.summary or last.reason) if last else None,
        makers=_makers_in(items, task),
        jitter=ports.random.random(),
        tick=ports.clock.tick(),
    )


def _makers_in(items: Mapping[Key, Item], task: Task) -> dict[str, Task | None]:
    places = {each.task_id: keys.task(each.task_id) for each in task.makers}
    return {task_id: decode_or_skip(Task, items[key]) for task_id, key in places.items() if key in items}


def _permit_for(ports: Ports, target: Target | None, task: Task) -> FreePermit | None:
    """Return a permit that the task's run could take. It gets none ahead of runs that wait for one."""
    run = task.run
    if target is None or target.max_concurrent is None or (run is not None and run.permit is not None):
        return None
    is_in_queue = run is not None and run.queue == target.name
    if not is_in_queue and ports.store.range(keys.queue(target.name), keys.RUN, limit=1):
        return None
    return find_free_permit(ports, target.name, target.max_concurrent)


def _connections_for(
    ports: Ports,
    task: Task,
    target: Target | None,
    creator: Person,
    permissions: Permissions,
    read: Mapping[Key, Item],
) -> tuple[Connection, ...]:
    """Return the connections that the task may use. `read` has the shared list and that of its owner."""
    if task.options.connectors == ():
        return ()
    # The first read covered only one of the creator's ids, which is not enough if they have aliases.
    lists = _connection_lists(ports, creator) if creator.profile.aliases else read
    has_any = _SHARED_CONNECTIONS in lists or any(key in lists for key in list_keys(creator))
    if task.options.connectors is None and not has_any:
        return ()
    found = _connections(ports, creator, lists, task.options.connectors, permissions)
    # Only the built-in agent can start a program, and not for what a peer has told the task to do.
    if target is None or target.kind != "agent" or task.set_by_peers:
        found = tuple(each for each in found if not each.starts_a_program)
    # What a peer has told the task to do is not done with the creator's credentials.
    return tuple(each for each in found if each.principal is None) if task.set_by_peers else found


def _connection_lists(ports: Ports, person: Person) -> Mapping[Key, Item]:
    return ports.store.get([_SHARED_CONNECTIONS, *list_keys(person)])


def _connections(
    ports: Ports,
    person: Person,
    lists: Mapping[Key, Item],
    names: Sequence[str] | None,
    permissions: Permissions,
) -> tuple[Connection, ...]:
    """Return those of the named connections, or without names of all, that this person has and may use.

    One of their own hides a registered one of its name, even while it cannot be read.
    """
    own = own_keys_in(lists, person)
    if names is None:
        listed = (names_listed(lists.get(key)) for key in (_SHARED_CONNECTIONS, *list_keys(person)))
        names = [*(name for each in listed for name in each if not name.startswith(keys.OWN)), *own]
    allowed = list(filter(permissions.allows_connector, dict.fromkeys(names)))
    if not allowed:
        return ()
    places = [own.get(name) or key_of(Connection, name) for name in allowed]
    # People's own are too many to be cached, and a deleted one must not be used again.
    shared = [key_of(Connection, name) for name in allowed if name not in own]
    items = ports.cache.get(ports.store, shared, [own[name] for name in allowed if name in own])
    found = (decode_or_skip(Connection, items.get(key)) for key in places)
    return tuple(each for each in found if each is not None and each.is_for(person))


def connections_of(ports: Ports, person: Person, permissions: Permissions) -> tuple[Connection, ...]:
    """Return every connection that a person may use."""
    return _connections(ports, person, _connection_lists(ports, person), None, permissions)
