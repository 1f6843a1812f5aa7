"""Reading and changing the deployment's settings."""

from datetime import datetime
from functools import cache

from wakeful.domain.base.errors import invalid, shown
from wakeful.domain.base.instants import epoch
from wakeful.domain.base.parsing import parse
from wakeful.domain.base.values import Json
from wakeful.domain.registry.base import patched_within
from wakeful.domain.registry.notifiers import Notifier
from wakeful.domain.registry.settings import DEPLOYMENT, Settings
from wakeful.domain.registry.targets import Target
from wakeful.service.ports.ports import Ports
from wakeful.service.ports.store import MAX_WRITES, Delete, Item, Put, Write
from wakeful.service.storage import keys
from wakeful.service.storage.paging import batched
from wakeful.service.storage.records import Unreadable, decode_or_skip, decode_shared, encode, walk
from wakeful.service.storage.transactions import (
    commit_and_ring,
    commit_config,
    resume_queue,
    signal_queue,
    until_committed,
    version_of,
)


@cache
def _defaults() -> Settings:
    return Settings()


def settings_in(item: Item | None) -> Settings:
    """Decode the settings. Damaged ones give way to the defaults, so that one item cannot stop every task."""
    try:
        return decode_shared(Settings, item) if item else _defaults()
    except Unreadable:
        return decode_or_skip(Settings, item) or _defaults()


def read_settings(ports: Ports) -> Settings:
    """Read the settings through the cache."""
    return settings_in(ports.cache.get(ports.store, [keys.SETTINGS]).get(keys.SETTINGS))


def checked_settings(ports: Ports, patch: Json) -> tuple[Item | None, Settings]:
    """Return the stored item, and the settings that `patch` would make of it."""
    item = ports.store.get([keys.SETTINGS]).get(keys.SETTINGS)
    old = settings_in(item)
    new = parse(Settings, patched_within(old.as_sparse_json(), patch, "permissions", "defaultBudget"))
    name = new.ops_notifier
    if name and name != old.ops_notifier:
        notifier_key = keys.registered(Notifier.collection, name)
        if not ports.store.get([notifier_key]):
            raise invalid("opsNotifier", f"there is no notifier {shown(name)}. Register it first.")
    return item, new


def settings_writes(item: Item | None, new: Settings, now: datetime) -> list[Write]:
    """Return the writes that store the settings, the use of the operators' notifier, and their job."""
    writes: list[Write] = [Put(keys.SETTINGS, encode(new), version_of(item))]
    old_name = settings_in(item).ops_notifier
    if old_name and old_name != new.ops_notifier:
        writes.append(Delete(keys.use_by_settings(old_name)))
    if new.ops_notifier:
        writes.append(Put(keys.use_by_settings(new.ops_notifier), ""))
    if new.keep_ended_days is not None:
        writes.append(Put(keys.ENDED_TASKS, "", wake_at=epoch(now)))
    elif settings_in(item).keep_ended_days is not None:
        writes.append(Delete(keys.ENDED_TASKS))
    return writes


def put_settings(ports: Ports, patch: Json) -> Settings:
    """Patch the settings. Ending a pause also wakes every queue, and ends the delays of all retries."""

    def attempt() -> Settings:
        item, new = checked_settings(ports, patch)
        commit_config(ports, settings_writes(item, new, ports.clock.now()))
        return new

    settings = until_committed(attempt)
    # The queues are signalled even if the deployment was not paused before, so that repeating a call that
    # broke off here finishes it.
    if "paused" in patch and not settings.paused:
        targets = [item.key.sort for item in walk(ports.store, keys.collection(Target.collection))]
        now = ports.clock.now()
        # The job that resumes a target's queue ends by signalling it.
        writes = [*(resume_queue(name, now) for name in targets), signal_queue(DEPLOYMENT, now)]
        for batch in batched(writes, MAX_WRITES):
            commit_and_ring(ports, batch)
    return settings
