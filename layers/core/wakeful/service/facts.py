"""Reading the world around a task, in as few calls as it can be done."""

from datetime import datetime

from wakeful.domain.change import Facts
from wakeful.domain.notifiers import Notifier
from wakeful.domain.run import Entry
from wakeful.domain.targets import DEFAULT, INBOX, Target
from wakeful.domain.task import Task
from wakeful.service import keys
from wakeful.service.people import person_in, person_keys
from wakeful.service.ports import Ports
from wakeful.service.records import decode_or_skip, decode_shared
from wakeful.service.registry import key_of
from wakeful.service.settings import settings_in

_DEFAULT_NOTIFIER = key_of(Notifier, DEFAULT)


def now_for(ports: Ports, task: Task) -> datetime:
    """A clock that is behind the last writer's would otherwise run a slot twice."""
    return max(ports.clock.now(), task.updated_at)


def read_facts(ports: Ports, task: Task, *, trust_cache: bool = True) -> Facts:
    target_key = key_of(Target, task.target)
    text_keys = {name: keys.text(task.id, name) for name in task.texts}
    rest_in = task.last_result.rest_in if task.last_result else None
    summary_keys = [] if rest_in is None else [keys.entry(task.id, rest_in)]
    items = ports.cache.get(
        ports.store,
        [keys.SETTINGS, keys.REPORT_KEY, _DEFAULT_NOTIFIER, target_key],
        [*person_keys(task.owner, task.channel_id), *text_keys.values(), *summary_keys],
    )
    settings = settings_in(items.get(keys.SETTINGS))
    target = decode_shared(Target, items[target_key]) if target_key in items else None
    if trust_cache and (settings.paused or (target.paused if target else task.target != INBOX)):
        # A run that is held or failed on old news would not be looked at again.
        ports.cache.clear()
        return read_facts(ports, task, trust_cache=False)

    seats_taken, others_in_line = 0, False
    if target is not None and target.max_concurrent is not None:
        seats_taken = taken_seats(ports, target.name)
        others_in_line = bool(ports.store.range(keys.line(target.name), keys.RUN, limit=1))
    last = decode_or_skip(Entry, items.get(summary_keys[0])) if summary_keys else None
    return Facts(
        now=now_for(ports, task),
        settings=settings,
        creator=person_in(ports, items, task.owner, task.channel_id),
        target=target,
        seats_taken=seats_taken,
        others_in_line=others_in_line,
        has_default_notifier=_DEFAULT_NOTIFIER in items,
        texts={name: items[key].body for name, key in text_keys.items() if key in items},
        last_summary=(last.summary or last.reason) if last else None,
        jitter=ports.random.random(),
        tick=ports.clock.tick(),
    )


def taken_seats(ports: Ports, target: str) -> int:
    return sum(item.total for item in ports.store.get([keys.seats(target)]).values())
