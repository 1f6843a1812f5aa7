"""Recognising a call that has been made before."""

import json
from datetime import datetime, timedelta
from typing import TypeVar

from wakeful.domain.base.errors import Refusal, invalid
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import epoch
from wakeful.domain.base.values import Json, Value
from wakeful.domain.people.person import Caller
from wakeful.service.ports.store import Item, Key, Put
from wakeful.service.storage import keys
from wakeful.service.storage.records import alive, decode_or_skip, encode
from wakeful.service.storage.transactions import version_of

_SORTED = json.JSONEncoder(sort_keys=True)


class Fingerprinted(Value):
    """What every receipt holds: a digest of the call that wrote it."""

    fingerprint: str


class Receipt(Fingerprinted):
    """The record that a call of `create_task` made this task."""

    task_id: str


class RunReceipt(Fingerprinted):
    """The record that a call of `run_task_now` started the run of this number.

    It names no task, because a task's id holds its title, and the receipt can outlive the task's erasure.
    """

    number: int


R = TypeVar("R", bound=Fingerprinted)


@frozen
class ReceiptPlace:
    """The key of a receipt, and what was stored there when it was read.

    Writing there fails if another call wrote first.
    """

    key: Key
    item: Item | None
    now: datetime

    @property
    def receipt(self) -> Receipt | None:
        """Return the receipt of a create that is stored here, if any."""
        return self.held(Receipt)

    def held(self, kind: type[R]) -> R | None:
        """Return the stored receipt, unless it has expired or cannot be read as this kind."""
        return decode_or_skip(kind, self.item) if self.item and alive(self.item, self.now) else None

    def same_call(self, fingerprint: str) -> Receipt | None:
        """Return the receipt of an equal create, as `repeated` does."""
        return self.repeated(Receipt, fingerprint)

    def repeated(self, kind: type[R], fingerprint: str) -> R | None:
        """Return the receipt of an equal call, and refuse a key that was used for another call.

        The fingerprint covers the tool, so a receipt with an equal one is of this kind.
        """
        earlier = self.held(Fingerprinted)
        if earlier is not None and earlier.fingerprint != fingerprint:
            raise Refusal(
                "key_reused",
                "requestId (or Idempotency-Key): was used in the last 24 hours with other arguments. "
                "Give a new one for a new request.",
            )
        return self.held(kind)

    def write(self, receipt: Fingerprinted, kept: timedelta = keys.IDEMPOTENCY_KEPT) -> Put:
        """Return the write that stores a receipt here."""
        return Put(self.key, encode(receipt), version_of(self.item), expires_at=epoch(self.now + kept))


def fingerprint_of(caller: Caller, tool: str, arguments: Json) -> str:
    """Return a digest that is equal for equal calls from the same channel, thread and run."""
    given = _SORTED.encode({k: v for k, v in arguments.items() if k != "requestId"})
    return keys.digest(tool, caller.channel_id, caller.continuation, given, *filter(None, [caller.run_id]))


def request_key(caller: Caller, request_id: str | None) -> Key | None:
    """Return where the receipt of a call is kept, or None if the call has no idempotency key."""
    if request_id and caller.idempotency_key and request_id != caller.idempotency_key:
        raise invalid("requestId", "differs from the Idempotency-Key header. Give one of the two.")
    given = request_id or caller.idempotency_key
    return keys.request(caller.person.id, given) if given else None
