"""Finding inbox items. Their keys hold their time and their id, so a search reads only where they can be."""

from collections.abc import Iterator, Sequence
from itertools import islice

from wakeful.domain.arguments.periods import Period
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import epoch, from_epoch
from wakeful.domain.task.inbox_item import InboxItem, split_item_id
from wakeful.domain.task.record import Task
from wakeful.domain.task.run import TASK_ID
from wakeful.service.ports.ports import Ports
from wakeful.service.ports.store import Item, Key
from wakeful.service.storage import keys
from wakeful.service.storage.paging import newest_first
from wakeful.service.storage.records import decode_or_skip
from wakeful.service.tasks.tombstones import task_of

# Halving the time in which an item can lie stops this many of its task's items short of it.
NEAR_ENOUGH = 50
# One halving reads this many items at a time, and gives up if none of so many is the task's.
PROBE_PAGE, MAX_PROBED = 4, 40

Ranges = Sequence[tuple[str, str]]


@frozen
class Search:
    """Which inbox items a caller wants."""

    period: Period
    task_id: str | None
    item_ids: frozenset[str]
    words: tuple[str, ...]

    @property
    def is_narrowed(self) -> bool:
        return any((*self.period, self.task_id, self.item_ids, self.words))

    def admits(self, key: Key) -> bool:
        """Say whether the item at this key can match, which saves decoding the others."""
        has_id = not self.item_ids or keys.item_id_in(key) in self.item_ids
        return has_id and (self.task_id is None or task_of(key) == self.task_id)

    def matches(self, item: InboxItem) -> bool:
        """Say whether every word is in the item's title, text or draft."""
        text = f"{item.title} {item.text} {item.draft or ''}".casefold() if self.words else ""
        return all(word in text for word in self.words)


def position_of(key: Key) -> str:
    """Return an item's place in the inbox, which is the same whether or not it has been read."""
    return key.sort.partition("#")[2]


def candidates(ports: Ports, ranges: Ranges, search: Search, after: str | None, page: int) -> Iterator[Item]:
    """Yield the items after a position that lie where a match can, newest first."""
    periods = [search.period, _period_of_tasks(ports, ranges, search)]
    lowest = max((keys.stamp(each.first) for each in periods if each.first), default="")
    starts = [keys.after_stamp(keys.stamp(each.last)) for each in periods if each.last]
    start = min(filter(None, [after, *starts]), default=None)
    missing = set(search.item_ids)
    for position, item in newest_first(ports.store, ranges, start, page):
        if position < lowest:
            return
        yield item
        missing.discard(keys.item_id_in(item.key))
        if search.item_ids and not missing:
            return


def _period_of_tasks(ports: Ports, ranges: Ranges, search: Search) -> Period:
    """Return the time in which the tasks that a search names wrote the items, or all time if unknown."""
    named = [split_item_id(each) for each in search.item_ids]
    numbered = [each for each in named if each] if all(named) else []
    task_ids = {search.task_id} if search.task_id else {task_id for task_id, _ in numbered}
    if not task_ids or not all(TASK_ID.fullmatch(each) for each in task_ids):
        return Period()
    stored = ports.store.get([keys.task(each) for each in sorted(task_ids)]).values()
    found = (decode_or_skip(Task, each) for each in stored)
    # A task that has returned from a wrong clock has items at other times too.
    tasks = [task for task in found if task and task.returned_from is None]
    if len(tasks) < len(task_ids):
        return Period()
    first, last = min(task.created_at for task in tasks), max(task.updated_at for task in tasks)
    if numbered and len(tasks) == 1:
        last = from_epoch(_second_after(ports, ranges, tasks[0], max(number for _, number in numbered)))
    return Period(first, last)


def _second_after(ports: Ports, ranges: Ranges, task: Task, wanted: int) -> int:
    """Return a second that is not before the task's item of this number, and near it if that can be had.

    A task numbers its items in the order of time, so any one of them says on which side the wanted one is.
    """
    low, high, number_at_high = epoch(task.created_at), epoch(task.updated_at), task.inbox_count
    while low < high and number_at_high - wanted > NEAR_ENOUGH:
        middle = (low + high) // 2
        start = keys.after_stamp(keys.stamp(from_epoch(middle)))
        probed, number = 0, None
        for _, item in islice(newest_first(ports.store, ranges, start, PROBE_PAGE), MAX_PROBED):
            probed += 1
            if (parts := split_item_id(keys.item_id_in(item.key))) and parts[0] == task.id:
                number = parts[1]
                break
        if number is None and probed == MAX_PROBED:
            break
        if number is not None and number >= wanted:
            high, number_at_high = middle, number
        else:
            low = middle + 1
    return high
