"""Every lookup of a task other than by its id. All of them follow from the task itself."""

from wakeful.domain.commands import ERASED, HOST
from wakeful.domain.drafts import names_in
from wakeful.domain.people import Caller
from wakeful.domain.run import Phase
from wakeful.domain.schedule import likeness
from wakeful.domain.task import Status, Task
from wakeful.service import keys
from wakeful.service.store import Key


def lists_of(task: Task) -> list[str]:
    """The person and the channel whose task this is."""
    return [keys.person(task.owner), *([keys.channel(task.channel_id)] if task.channel_id else [])]


def lists_for(caller: Caller) -> list[str]:
    """Where the tasks that this caller may see are listed."""
    if caller.shared and caller.channel_id:
        return [keys.channel(caller.channel_id)]
    return [keys.person(each) for each in caller.person.ids]


def twin_prefix(task: Task) -> str:
    """Shared by the open tasks that have one title and one schedule."""
    return f"{keys.OPEN}{keys.digest(task.title.casefold(), likeness(task.schedule))[:12]}#"


def pointers(task: Task | None) -> set[Key]:
    if task is None:
        return set()
    found = {keys.listed(task.id)}
    # Erasing a person has to find their id in other people's tasks.
    named = {each.by for each in task.changes} | (
        {task.run.answer.by} if task.run and task.run.answer else set()
    )
    found |= {Key(keys.person(each), keys.TOUCHED + task.id) for each in named - {task.owner, HOST, ERASED}}
    if not task.is_open:
        sort = f"{keys.DONE}{keys.stamp(task.updated_at)}#{task.id}"
        return found | {Key(partition, sort) for partition in lists_of(task)}

    sort = twin_prefix(task) + task.id
    found |= {Key(partition, sort) for partition in lists_of(task)}
    found |= {Key(keys.users(kind.collection, name), task.id) for kind, name in names_in(task.options)}
    if task.options.continuation_token:
        found.add(Key(keys.thread(task.channel_id, task.options.continuation_token), task.id))
    if task.status is Status.FAILED and task.failed_at:
        found.add(Key(keys.failed(task.target), f"{keys.stamp(task.failed_at)}#{task.id}"))
    if task.status is Status.ACTIVE:
        found |= {keys.subscription(name, task.owner, task.id) for name in task.options.events or ()}
    if task.run is not None and task.run.phase is Phase.QUEUED:
        found.add(Key(keys.queued(task.target), task.id))
    if task.run is not None and task.run.seat is not None:
        found.add(keys.seat(task.id, task.run.seat))
    if task.run is not None and task.run.line is not None:
        place = keys.place(task.run.scheduled_for, task.run.tick, task.id)
        found.add(Key(keys.line(task.run.line), keys.RUN + place))
    return found


def counters(task: Task | None) -> set[Key]:
    """Those to which the task adds one."""
    if task is None or not task.is_open:
        return set()
    found = {keys.open_count(partition) for partition in lists_of(task)}
    return found | {keys.seats(task.run.seat)} if task.run and task.run.seat else found


def lines_to_poke(before: Task | None, after: Task | None) -> set[str]:
    """A line needs a look when a run joins it, and when a seat comes free."""
    old, new = before and before.run, after and after.run
    joined = {new.line} - {old.line if old and old.number == new.number else None} if new else set()
    freed = {old.seat} - {new.seat if new else None} if old else set()
    return {line for line in joined | freed if line is not None}
