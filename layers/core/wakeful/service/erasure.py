"""Erasing a person. It is a stored job, so that a crash cannot leave it half done."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from wakeful.domain.commands import forget
from wakeful.domain.errors import Refusal
from wakeful.domain.instants import epoch
from wakeful.domain.routines import Connection
from wakeful.domain.task import Task
from wakeful.domain.values import Json, Value
from wakeful.service import keys
from wakeful.service.commits import commit_and_ring, commit_config, set_timers, until_committed
from wakeful.service.people import StoredAlias, StoredProfile
from wakeful.service.ports import Alarm, Ports
from wakeful.service.profiles import notifier_pointer
from wakeful.service.records import decode, decode_or_skip, encode, walk
from wakeful.service.registry import key_of, names_listed
from wakeful.service.store import MAX_WRITES, Delete, Item, Key, Put, Write
from wakeful.service.tasks import alarm_of, apply, derived_writes, find_item
from wakeful.service.woken import Woken

# Commits in one go, which at some 50 ms each on AWS fit into a request. The job then carries on.
STEPS = 300
# When the job takes over from a request that died.
TAKE_OVER_SECONDS = 60


class Erasure(Value):
    # The digests of the person's ids.
    digests: tuple[str, ...]


def erase_person(ports: Ports, principal: str) -> Json:
    alias = decode_or_skip(StoredAlias, ports.store.get([keys.alias(principal)]).get(keys.alias(principal)))
    own_id = alias.person if alias else principal
    stored = decode_or_skip(StoredProfile, ports.store.get([keys.profile(own_id)]).get(keys.profile(own_id)))
    # The person's own id goes last, because its profile names the others.
    job = Erasure(digests=tuple(map(keys.digest, (*(stored.profile.aliases if stored else ()), own_id))))
    key = keys.erasure(own_id)
    commit_and_ring(ports, [Put(key, encode(job), wake_at=epoch(ports.clock.now()) + TAKE_OVER_SECONDS)])
    return {"done": _work(ports, key, job)}


def wake_erasure(ports: Ports, item: Item, seconds_left: float) -> Woken:
    done = _work(ports, item.key, decode(Erasure, item))
    return Woken(None if done else Alarm(item.key, ports.clock.now()), acted=True)


def _work(ports: Ports, key: Key, job: Erasure) -> bool:
    done = sum(1 for _ in islice(_steps(ports, job), STEPS)) < STEPS
    commit_and_ring(ports, [Delete(key) if done else Put(key, encode(job), wake_at=epoch(ports.clock.now()))])
    return done


def _steps(ports: Ports, job: Erasure) -> Iterator[None]:
    """Yields after each commit. What is erased is not found again, so it needs no cursor."""
    people = [keys.person_by_digest(digest) for digest in job.digests]
    # First what could still act: tokens, then open tasks.
    for person in people:
        for held in walk(ports.store, person, keys.TOKEN):
            ports.store.commit(
                [Delete(keys.credential("tokens", keys.last_part(held.key))), Delete(held.key)]
            )
            yield
    for prefix in (keys.OPEN, keys.DONE):
        for person in people:
            # Until none is left, because a task that ends meanwhile moves to the other prefix.
            while pointers := ports.store.range(person, prefix):
                for pointer in pointers:
                    _delete_task(ports, pointer.key)
                    yield

    for digest, person in zip(job.digests, people, strict=True):
        yield from _empty(ports, keys.inbox_by_digest(digest))
        for mark in walk(ports.store, person, keys.ERASING):
            yield from _empty(ports, keys.task(keys.last_part(mark.key)).partition)
            ports.store.commit([Delete(mark.key)])
        for pointer in walk(ports.store, person, keys.TOUCHED):
            with suppress(Refusal):
                apply(ports, keys.last_part(pointer.key), lambda task, _: forget(task, _is_one_of(job)))
            ports.store.commit([Delete(pointer.key)])
            yield
        _delete_what_names_them(ports, person)
        yield from _empty(ports, person)


def _is_one_of(job: Erasure) -> Callable[[str], bool]:
    return lambda principal: keys.digest(principal) in job.digests


def _delete_task(ports: Ports, pointer: Key) -> None:
    task_id = keys.last_part(pointer)

    def attempt() -> None:
        item = find_item(ports, task_id)
        task = decode_or_skip(Task, item)
        writes: dict[Key, Write] = {each: Delete(each) for each in (pointer, keys.listed(task_id))}
        writes |= {write.key: write for write in derived_writes(ports, task, None, {})}
        # The mark leads to the task's history once the task itself is gone.
        rest: list[Write] = [Put(Key(pointer.partition, keys.ERASING + task_id), "")]
        rest += [Delete(item.key, item.version)] if item else []
        commit_and_ring(ports, [*writes.values(), *rest])
        if task is not None:
            set_timers(ports, alarm_of(task), None)

    until_committed(attempt)


def _delete_what_names_them(ports: Ports, person: str) -> None:
    items = ports.store.get([keys.profile_in(person), keys.connections_in(person)])
    stored = decode_or_skip(StoredProfile, items.get(keys.profile_in(person)))
    if stored and stored.profile.notifier:
        ports.store.commit([Delete(notifier_pointer(person, stored.profile.notifier))])
    for name in names_listed(items.get(keys.connections_in(person))):
        commit_config(ports, [Delete(key_of(Connection, name))])


def _empty(ports: Ports, partition: str) -> Iterator[None]:
    while items := ports.store.range(partition, limit=MAX_WRITES):
        ports.store.commit([Delete(item.key) for item in items])
        yield
