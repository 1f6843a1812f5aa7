"""Sending one inbox item to one notifier.

A push is retried apart from its run. `after_push` in `domain/registry/notifiers.py` says when.
"""

from typing import NotRequired

from wakeful.domain.base.endpoint import Endpoint, NoReply, Reply
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import epoch, seconds
from wakeful.domain.base.text import compact
from wakeful.domain.registry.notifiers import PUSH_TIMEOUT_SECONDS, Notifier, Push, after_push
from wakeful.domain.task.inbox_item import InboxItem
from wakeful.domain.task.record import Task
from wakeful.domain.views.descriptor import RunsFor
from wakeful.domain.views.inbox import InboxItemView, inbox_item_view
from wakeful.service.delivery.calls import NOBODY, OutgoingCall
from wakeful.service.delivery.quiet_hours import plan_wait
from wakeful.service.people.read import read_person
from wakeful.service.ports.ports import Alarm, Ports
from wakeful.service.ports.store import Delete, Item, Key, Put, Write
from wakeful.service.ports.wake_result import OutOfTime, WakeResult
from wakeful.service.registry.things import find
from wakeful.service.storage import keys
from wakeful.service.storage.records import decode, decode_or_skip, encode
from wakeful.service.storage.transactions import Plan, ring_for, set_timers
from wakeful.service.tasks.commit import find_item
from wakeful.service.tasks.tombstones import task_of

# If the sender crashes, the push is due again after this long.
LEASE_SECONDS = PUSH_TIMEOUT_SECONDS + 45


class PushedItem(InboxItemView):
    """An inbox item as a notifier is sent it, with the person whom it is for.

    A request has `waiting`, which is false if it has ended, and `answerUrl` if the notifier has links on.
    """

    principal: RunsFor
    waiting: NotRequired[bool]
    answerUrl: NotRequired[str]


def _places(push: Push) -> list[Key]:
    """Return the keys of a push's inbox item while it is unread, and once it has been read."""
    inbox = keys.inbox(push.principal)
    return [keys.unread_item(inbox, push.place), keys.read_item(inbox, push.place)]


def _tombstones(push: Push) -> list[Key]:
    """Return the key that would say that the item's task is deleted, if the item has a task."""
    task_id = task_of(_places(push)[0])
    return [keys.tombstone(task_id)] if task_id else []


def _inbox_item(ports: Ports, push: Push) -> Item | None:
    """Read the inbox item that a push is for, whether or not it has been marked as read.

    An item whose task is deleted counts as gone.
    """
    places = _places(push)
    # A miss is read again, because a read of two keys can miss an item that is moving between them.
    wanted = [*places, *_tombstones(push)]
    found = ports.store.get(wanted) or ports.store.get(wanted)
    return next(iter(found.values()), None) if found.keys() <= set(places) else None


def _still_waits(ports: Ports, task_id: str, approval_id: str) -> bool:
    """Say whether the task still waits for the answer to this request."""
    task = decode_or_skip(Task, find_item(ports, task_id))
    return bool(task and task.run and task.run.request and task.run.request.id == approval_id)


def plan_push(ports: Ports, item: Item, seconds_left: float) -> Plan[WakeResult | OutgoingCall]:
    """Plan the lease of a push, and its call. A push whose inbox item is gone is deleted."""
    if seconds_left < LEASE_SECONDS:
        raise OutOfTime
    push = decode(Push, item)
    stored = _inbox_item(ports, push)
    if stored is None:
        return Plan(WakeResult(None, acted=True), [Delete(item.key, item.version)])
    notifier, person = find(ports, Notifier, push.notifier), read_person(ports, push.principal)
    inbox_item = decode(InboxItem, stored).evolve(pushes=None)
    if wait := plan_wait(ports, item, push, person, inbox_item):
        return wait
    view = inbox_item_view(inbox_item, read=stored.key.sort.startswith(keys.READ))
    # mypy cannot rule out that the view has keys of its own that are named as the optional ones here.
    message: PushedItem = {
        **view,  # type: ignore[typeddict-item]
        "principal": {"id": person.id, "name": person.name, "tier": person.tier},
    }

    if message["kind"] in ("approval", "question"):
        task_id, approval_id = message["taskId"] or "", message["approvalId"] or ""
        # After an outage, the `resolved` that ends a request can arrive before the request itself.
        message["waiting"] = _still_waits(ports, task_id, approval_id)
        if notifier and notifier.answer_links:
            # Imported on first use, to keep it off a fire's cold start.
            from wakeful.service.delivery.answer_links import url_for

            if url := url_for(ports, notifier, task_id, approval_id):
                message["answerUrl"] = url

    push, now = push.evolve(tries=push.tries + 1, waits=False), ports.clock.now()
    call = OutgoingCall(
        key=item.key,
        kind=notifier.kind if notifier else NOBODY,
        receiver=f"notifier {push.notifier}",
        person=person.id,
        endpoint=notifier.endpoint(now) if notifier else Endpoint("", 0),
        message_id=message["id"],
        payload=compact(message).encode(),
        settle=_Recording(item.key, item.version + 1, push, is_registered=notifier is not None),
    )
    lease = Put(item.key, encode(push), item.version, epoch(now) + LEASE_SECONDS)
    alarm = Alarm(item.key, now + seconds(LEASE_SECONDS), in_call=True)
    return Plan(call, [lease], lambda: set_timers(ports, None, alarm))


@frozen
class _Recording:
    """Plans the commit of one try of a push, which was leased at this version."""

    key: Key
    version: int
    push: Push
    is_registered: bool

    def reads(self, ports: Ports) -> list[Key]:
        return [self.key, *_places(self.push), *_tombstones(self.push)]

    def plan(self, ports: Ports, reply: Reply | NoReply, *, first_try: bool) -> Plan[Alarm | None]:
        """Store the try's result in the inbox item, and delete the push or set its next try.

        Nothing is written if the lease was lost, because the push then belongs to another wake or is erased.
        """
        key, version, push = self.key, self.version, self.push
        leased = ports.store.get([key]).get(key)
        if leased is None or leased.version != version:
            return Plan(None)
        if not self.is_registered:
            reply = NoReply(f"the notifier {push.notifier!r} is not registered", False)
        state, again_at = after_push(push, reply, ports.clock.now(), ports.random.random())
        writes: list[Write] = [
            Put(key, encode(push), version, epoch(again_at)) if again_at else Delete(key, version)
        ]
        if (stored := _inbox_item(ports, push)) is not None:
            item = decode(InboxItem, stored)
            item = item.evolve(pushes=(item.pushes or {}) | {push.notifier: state})
            writes.append(Put(stored.key, encode(item), stored.version, expires_at=stored.expires_at))
        return Plan(Alarm(key, again_at) if again_at else None, writes, lambda: ring_for(ports, writes))
