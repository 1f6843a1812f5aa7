"""Claiming and settling many items at once, with one read and one sync of the disk for each page.

The rules are those of a lone `wake`. Each item is planned by itself and committed under its own version
check, so one that loses a race, or is damaged, costs the others of its page nothing.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from wakeful.domain.base.endpoint import NoReply, Reply
from wakeful.domain.task.record import Task
from wakeful.service.delivery.calls import OutgoingCall
from wakeful.service.delivery.send import plan_task
from wakeful.service.ports.ports import Ports
from wakeful.service.ports.store import Conflict, Item, Key, PageStore, Unavailable
from wakeful.service.ports.wake_result import WakeResult
from wakeful.service.storage import keys
from wakeful.service.storage.read_ahead import read_ahead
from wakeful.service.storage.records import Unreadable, decode
from wakeful.service.storage.transactions import Plan
from wakeful.service.tasks.facts import own_keys
from wakeful.service.wake import Planner, plan_wake, settle_failed, wake_failed

# The items in one page. Half as many make a run a tenth dearer, and more would not fit twice into the calls
# that a crash may repeat.
PAGE_SIZE = 64


class ClaimedPage(NamedTuple):
    """What came of each key of a page. A key whose call was not admitted is in none of these."""

    # These needed no call.
    done: list[Key]
    # These are claimed, and are to be sent now.
    calls: list[OutgoingCall]
    # These cannot be repeated, so nothing is written yet. If a page of them were claimed and the process
    # died, all would end `unknown` though none was sent. Each is to be claimed alone, just before it goes.
    unclaimed: list[Plan[OutgoingCall]]
    # These lost a race, and are to be planned again.
    lost: list[Key]


class Answered(NamedTuple):
    """The answer to a call, which is not yet stored."""

    call: OutgoingCall
    reply: Reply | NoReply
    first_try: bool = True


def claim_page(
    ports: Ports, store: PageStore, page: Sequence[Key], admit: Callable[[OutgoingCall], bool]
) -> ClaimedPage:
    """Wake tasks and pushes up to their claims. One whose call `admit` refuses is left as it is.

    After `Unavailable`, any of them may have been claimed, and is then left to its lease.
    """
    items = store.get(page)
    tasks = _tasks_in(items)
    ahead = read_ahead(ports, (key for task in tasks.values() for key in own_keys(task)))
    result = ClaimedPage([key for key in page if key not in items], [], [], [])
    plans = {}
    for key in filter(items.__contains__, page):
        plan = plan_wake(ahead, items[key], math.inf, _planner(tasks[key]) if key in tasks else None)
        call = plan.result
        if isinstance(call, OutgoingCall) and not admit(call):
            continue
        if isinstance(call, OutgoingCall) and call.endpoint.once:
            result.unclaimed.append(plan.giving(call))
        else:
            plans[key] = plan

    errors = _carry_out_together(store, plans)
    for key, plan in plans.items():
        error = errors.get(key)
        if isinstance(error, Conflict):
            result.lost.append(key)
        elif error is not None:
            wake_failed(ports, items[key], error)
            result.done.append(key)
        elif isinstance(plan.result, WakeResult):
            result.done.append(key)
        else:
            result.calls.append(plan.result)
    return result


def settle_page(ports: Ports, store: PageStore, page: Sequence[Answered]) -> list[Answered]:
    """Commit the answers to calls, and return those that lost a race and are to be tried again.

    After `Unavailable`, all are to be tried again, and not as first tries.
    """
    ahead = read_ahead(ports, (key for each in page for key in each.call.settle.reads(ports)))
    plans = {}
    for call, reply, first_try in page:
        try:
            plans[call.key] = call.settle.plan(ahead, reply, first_try=first_try)
        except Unavailable:
            raise
        except Exception as error:
            settle_failed(ports, call, error)

    errors, lost = _carry_out_together(store, plans), []
    for call, reply, _ in page:
        failure = errors.get(call.key)
        if isinstance(failure, Conflict):
            lost.append(Answered(call, reply, first_try=False))
        elif failure is not None:
            settle_failed(ports, call, failure)
    return lost


def _tasks_in(items: Mapping[Key, Item]) -> dict[Key, Task]:
    """Decode those of the items that are tasks. A damaged one is left for its wake to report."""
    tasks = {}
    for key, item in items.items():
        if keys.kind_of(key) == "task":
            with suppress(Unreadable):
                tasks[key] = decode(Task, item)
    return tasks


def _planner(task: Task) -> Planner:
    return lambda ports, item, seconds_left: plan_task(ports, item, task, seconds_left)


def _carry_out_together(store: PageStore, plans: Mapping[Key, Plan[object]]) -> dict[Key, Exception]:
    """Commit the plans with one sync and run their after-effects. Return the error of each that failed."""
    writing = {key: plan.writes for key, plan in plans.items() if plan.writes}
    errors: dict[Key, Exception] = {}
    try:
        conflicts = store.commit_each(list(writing.values())) if writing else []
        errors = {key: each for key, each in zip(writing, conflicts, strict=True) if each is not None}
    except ValueError:
        # One of them is over a limit of the store, which then writes none. Each is tried alone to find it.
        for key, writes in writing.items():
            try:
                store.commit(writes)
            except (Conflict, ValueError) as error:
                errors[key] = error
    for key, plan in plans.items():
        if key not in errors:
            plan.after_effects()
    return errors
