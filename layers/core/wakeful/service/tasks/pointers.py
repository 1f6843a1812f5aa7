"""The pointers and counters by which a task is found other than by its id.

All of them are derived from the task itself, and are written in the same commit as the task.
"""

from datetime import datetime
from typing import NamedTuple

from wakeful.domain.people.person import Caller
from wakeful.domain.registry.catalog import names_in
from wakeful.domain.schedule import Schedule, likeness
from wakeful.domain.task.record import ERASED, HOST, OPEN, Edit, Status, Task
from wakeful.domain.task.run import Phase
from wakeful.domain.task.spec import INBOX, Options
from wakeful.service.ports.store import Key
from wakeful.service.storage import keys


class _Listing(NamedTuple):
    """The fields of a task that decide where it is listed, apart from its run."""

    id: str
    owner: str
    channel_id: str | None
    status: Status
    options: Options
    schedule: Schedule
    changes: tuple[Edit, ...]
    # Those who have answered its run, or gave that its input.
    speakers: frozenset[str]
    # Those who are named in its notices.
    mentioned: tuple[str, ...]
    is_live: bool
    hook_digest: str | None
    name_in_manifest: str | None
    # When an open task failed, if it has. For an ended task, when it was last written.
    since: datetime | None


def _lists_of(task: Task | _Listing) -> list[str]:
    """Return the partitions of the task's owner and, if it has one, of its channel."""
    own = keys.person(task.owner)
    return [own, keys.channel(task.channel_id)] if task.channel_id else [own]


def lists_for(caller: Caller) -> list[str]:
    """Return the partitions that list the tasks which this caller may see."""
    if caller.shared and caller.channel_id:
        return [keys.channel(caller.channel_id)]
    return [keys.person(each) for each in caller.person.ids]


def twin_prefix(task: Task | _Listing) -> str:
    """Return the sort key prefix that is shared by open tasks with this task's title and schedule."""
    title = (task.options.title or "").casefold()
    return keys.twins(title, likeness(task.schedule))


def _listing(task: Task) -> _Listing:
    since = task.failed_at if task.is_open else task.updated_at
    return _Listing(
        task.id,
        task.owner,
        task.channel_id,
        task.status,
        task.options,
        task.schedule,
        task.changes,
        task.run.speakers if task.run else frozenset(),
        task.told_of_changes.named if task.told_of_changes else (),
        task.is_live,
        task.hook.digest if task.hook and task.is_open else None,
        task.declared.name if task.declared else None,
        since,
    )


def _of_task(task: _Listing) -> set[Key]:
    """Return the pointers that follow from the task, apart from its run."""
    found = {keys.listed(task.id)}
    if task.name_in_manifest is not None:
        found.add(keys.manifest_pointer(task.name_in_manifest, task.id))
    # Erasing a person has to find their id in other people's tasks.
    named = {*task.speakers, *task.mentioned, *[each.by for each in task.changes]}
    for principal in named - {task.owner, HOST, ERASED, ""}:
        found.add(keys.touched(principal, task.id))
    if task.status not in OPEN:
        assert task.since is not None
        found |= {keys.done_pointer(partition, task.since, task.id) for partition in _lists_of(task)}
    if not task.is_live:
        return found

    # A completed task has these too while it runs for a reply, so that its request is found, its target
    # stays, and its thread can end it. It takes no place in a quota.
    twins = twin_prefix(task)
    found |= {keys.open_pointer(partition, twins, task.id) for partition in _lists_of(task)}
    found |= {keys.use_by_task(kind.collection, name, task.id) for kind, name in names_in(task.options)}
    if task.options.continuation_token:
        found.add(keys.thread_pointer(task.channel_id, task.options.continuation_token, task.id))
    if task.hook_digest is not None:
        found.add(keys.hook_pointer(task.hook_digest, task.id))
    if task.status is Status.FAILED and task.since is not None:
        found.add(keys.failed_pointer(task.options.target or INBOX, task.since, task.id))
    if task.options.events and task.status is Status.ACTIVE:
        found |= {keys.subscription(name, task.owner, task.id) for name in task.options.events}
    return found


def _of_run(task: Task | None) -> set[Key]:
    """Return the pointers that follow from the task's unfinished run."""
    found: set[Key] = set()
    if task is None or task.run is None:
        return found
    if task.run.phase is Phase.QUEUED:
        found.add(keys.backlog_pointer(task.target, task.id))
    return found


def changed_pointers(before: Task | None, after: Task | None) -> tuple[set[Key], set[Key]]:
    """Return the pointers that a change deletes, and those that it adds. None means no task."""
    old, new = _of_run(before), _of_run(after)
    was, now = before and _listing(before), after and _listing(after)
    # Most commits move only the run, and hashing the rest again would be a tenth of their cost.
    if was != now:
        old |= _of_task(was) if was else set()
        new |= _of_task(now) if now else set()
    return old - new, new - old


def counters(task: Task | None) -> set[Key]:
    """Return the counters to which the task adds one."""
    if task is None or not task.is_open:
        return set()
    return {keys.open_count(partition) for partition in _lists_of(task)}


def changed_counters(before: Task | None, after: Task | None) -> tuple[set[Key], set[Key]]:
    """Return the counters from which a change takes one, and those to which it adds one."""
    # A task never changes its owner.
    if before and after and (before.status, before.channel_id) == (after.status, after.channel_id):
        return set(), set()
    old, new = counters(before), counters(after)
    return old - new, new - old


class Place(NamedTuple):
    """Where a run stands in a queue."""

    queue: str
    waiter: str
    position: str

    @property
    def by_age(self) -> Key:
        return keys.queue_pointer(self.queue, self.position)

    @property
    def by_person(self) -> Key:
        return keys.turn_pointer(self.queue, self.waiter, self.position)


def place_of(task: Task | None) -> Place | None:
    """Return the place of the task's run, or None if that is in no queue."""
    if task is None or task.run is None or task.run.queue is None:
        return None
    position = keys.place(task.run.scheduled_for, task.run.tick, task.id)
    return Place(task.run.queue, keys.waiter(task.run.queue, task.owner), position)
