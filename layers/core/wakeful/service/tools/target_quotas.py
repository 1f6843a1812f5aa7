"""A target's quotas of open tasks, for each person and each channel.

The tasks are counted when one comes to the target, so no stored number has to be built when a limit is set,
and a run writes nothing for it. The count holds in a race because the commit also replaces a guard item of
that person or channel, at the version that it had before the counting.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from wakeful.domain.base.errors import Refusal
from wakeful.domain.base.instants import epoch
from wakeful.domain.people.person import Person
from wakeful.domain.registry.targets import Target
from wakeful.domain.task.record import Task
from wakeful.service.ports.ports import Ports
from wakeful.service.ports.store import Put
from wakeful.service.storage import keys
from wakeful.service.storage.records import walk
from wakeful.service.storage.transactions import version_of
from wakeful.service.tasks.commit import pointed_to

# A guard matters only between a count and its commit, which is at most as long as a request takes.
_GUARD_KEPT = timedelta(hours=1)


class _Quota(NamedTuple):
    """One of a target's quotas. `lists` are the partitions that list the tasks which count toward it."""

    whose: str
    field: str
    most: int
    lists: Sequence[str]


def _quotas(task: Task, creator: Person, target: Target) -> Iterator[_Quota]:
    limits = target.limits
    if limits and limits.max_tasks_per_person:
        lists = [keys.person(each) for each in creator.ids]
        yield _Quota("person", "maxTasksPerPerson", limits.max_tasks_per_person, lists)
    if limits and limits.max_tasks_per_channel and task.channel_id:
        lists = [keys.channel(task.channel_id)]
        yield _Quota("channel", "maxTasksPerChannel", limits.max_tasks_per_channel, lists)


def place_on_target(
    ports: Ports, task: Task, creator: Person, target: Target | None, before: Task | None = None
) -> list[Put]:
    """Return the writes that hold a new, moved or reopened task within its target's quotas, or refuse it.

    A task that was open on this target `before` has its place. Its edit still replaces the guards, because
    a new title or schedule moves its pointer, which a count that is under way could miss.
    """
    if target is None or not (quotas := list(_quotas(task, creator, target))):
        return []
    guards = [keys.quota_guard(quota.lists[0], target.name) for quota in quotas]
    expires_at = epoch(ports.clock.now() + _GUARD_KEPT)
    if before is not None and before.is_open and before.target == target.name:
        return [Put(guard, "", expires_at=expires_at) for guard in guards]
    items = ports.store.get(guards)
    for quota in quotas:
        if _is_full(ports, quota, target.name, task.id):
            raise Refusal(
                "limit",
                f"target: this {quota.whose} may have {quota.most} open tasks on {target.name} (its "
                f"{quota.field}), and has no room for another. Cancel one first, or name another target.",
            )
    return [Put(guard, "", version_of(items.get(guard)), expires_at=expires_at) for guard in guards]


def _is_full(ports: Ports, quota: _Quota, target: str, new_id: str) -> bool:
    pointers = [item for each in quota.lists for item in walk(ports.store, each, keys.OPEN)]
    if len(pointers) < quota.most:
        return False
    tasks = (task for _, task in pointed_to(ports, iter(pointers)) if task)
    return len({task.id for task in tasks if task.is_open and task.target == target} - {new_id}) >= quota.most
