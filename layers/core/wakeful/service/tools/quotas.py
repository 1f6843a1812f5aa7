"""A person's quota of open tasks, and the daily limits that follow from it.

An ended task leaves the quota and stays stored. Without a daily limit, a loop could fill the store.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta
from enum import StrEnum

from wakeful.domain.base.errors import Refusal
from wakeful.domain.base.instants import epoch
from wakeful.domain.people.person import Caller, Person
from wakeful.domain.registry.in_force import settings_for
from wakeful.domain.registry.settings import Settings
from wakeful.service.ports.ports import Ports
from wakeful.service.ports.store import Add, Item, Key
from wakeful.service.storage import keys

# A person may replace all of their tasks this often in a day, which only a loop does.
QUOTAS_A_DAY = 20
_DAY_SECONDS = 86_400
# A day's count outlasts its day, so that a function whose clock is behind still finds it.
_COUNT_KEPT = timedelta(days=2)


class Daily(StrEnum):
    """What is counted for each person and UTC day."""

    CREATES = "creates"
    # Edits that add to history or set a new schedule, and repeats of a create under a new key.
    CHANGES = "changes"


_WHAT_IS_LIMITED = {
    Daily.CREATES: "create {} tasks",
    Daily.CHANGES: "reschedule a task, replace its run or repeat a create {} times",
}


def task_quota(person: Person, settings: Settings) -> int:
    """Return how many open tasks this person may have. `settings` are the deployment's, or their own."""
    return settings_for(settings, person).max_tasks_per_person


def quota_keys(caller: Caller, now: datetime) -> list[Key]:
    """Return the keys of the counts that limit a create: the caller's, their aliases' and their channel's."""
    channels = [keys.channel(caller.channel_id)] if caller.channel_id else []
    lists = (*map(keys.person, caller.person.ids), *channels)
    return [*map(keys.open_count, lists), *_daily_keys(caller.person, Daily.CREATES, now)]


def open_task_ceilings(caller: Caller, settings: Settings, counts: Mapping[Key, Item]) -> dict[Key, int]:
    """Refuse a create that is over a quota, and else return the most that each count may reach.

    The commit holds the counts to these ceilings, so concurrent creates cannot pass a quota together.
    """
    quota = task_quota(caller.person, settings)
    own, *of_aliases = map(keys.open_count, map(keys.person, caller.person.ids))
    ceilings = {own: quota - _total(counts, *of_aliases)}
    if _total(counts, own) >= ceilings[own]:
        raise Refusal(
            "limit",
            f"This person has {quota} open tasks, which is the limit "
            "(maxTasksPerPerson). Cancel one first: list_my_tasks shows them.",
        )
    if caller.channel_id:
        key = keys.open_count(keys.channel(caller.channel_id))
        ceilings[key] = settings.max_tasks_per_channel
        if _total(counts, key) >= ceilings[key]:
            raise Refusal(
                "limit",
                f"This channel has {settings.max_tasks_per_channel} open tasks, which is the limit "
                "(maxTasksPerChannel). Cancel one first.",
            )
    return ceilings


def count_today(
    person: Person, what: Daily, settings: Settings, counts: Mapping[Key, Item], now: datetime
) -> Add:
    """Return the write that counts one more for today, and refuse one that is over the daily limit."""
    most = QUOTAS_A_DAY * task_quota(person, settings)
    own, *of_aliases = _daily_keys(person, what, now)
    ceiling = most - _total(counts, *of_aliases)
    if _total(counts, own) >= ceiling:
        wait = _DAY_SECONDS - epoch(now) % _DAY_SECONDS
        raise Refusal(
            "rate_limited",
            f"This person may {_WHAT_IS_LIMITED[what].format(most)} in a UTC day ({QUOTAS_A_DAY} times "
            f"maxTasksPerPerson), and has done so. Try again in {wait} seconds.",
            retry_after_seconds=wait,
        )
    return Add(own, 1, ceiling, epoch(now + _COUNT_KEPT))


def count_change(ports: Ports, person: Person, settings: Settings) -> Add:
    """Read today's count of the person's changes, and do as `count_today` does."""
    now = ports.clock.now()
    counts = ports.store.get(_daily_keys(person, Daily.CHANGES, now))
    return count_today(person, Daily.CHANGES, settings, counts, now)


def _daily_keys(person: Person, what: Daily, now: datetime) -> list[Key]:
    return [keys.daily_count(each, what, now) for each in person.ids]


def _total(counts: Mapping[Key, Item], *of: Key) -> int:
    total = 0
    for key in of:
        if key in counts:
            total += counts[key].total
    return total
