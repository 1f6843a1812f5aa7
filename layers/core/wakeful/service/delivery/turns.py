"""Counting a server's open calls, and keeping the items that wait for room in the order of their turns.

Nothing of this is stored. An item that waits here is still due in the store, so a crash loses only its place.
"""

from collections import OrderedDict
from collections.abc import Iterator
from typing import NamedTuple

from wakeful.domain.call_limits import MAX_LOOKS_TO_PARSE, may_open_call
from wakeful.service.ports.store import Key


class Share(NamedTuple):
    """Whose share of the open calls a call counts against."""

    receiver: str
    person: str
    # The call also holds a thread, of which there are far fewer than sockets.
    on_thread: bool = False
    # The call is a look at a page that will have to wait for a parser.
    needs_parser: bool = False


class _Open:
    """The open calls under one limit."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._in_all = 0
        self._by_receiver: dict[str, int] = {}
        self._by_share: dict[Share, int] = {}

    def has_room(self, share: Share) -> bool:
        return may_open_call(
            self._limit,
            in_all=self._in_all,
            at_receiver=self._by_receiver.get(share.receiver, 0),
            of_person=self._by_share.get(share, 0),
        )

    def add(self, share: Share, calls: int) -> None:
        self._in_all += calls
        if at_receiver := self._by_receiver.pop(share.receiver, 0) + calls:
            self._by_receiver[share.receiver] = at_receiver
        if of_person := self._by_share.pop(share, 0) + calls:
            self._by_share[share] = of_person


class Turns:
    """Gives out the places for open calls. Receivers take turns, and so do the people at each receiver."""

    def __init__(self, max_calls: int, max_threads: int) -> None:
        self._calls, self._threads = _Open(max_calls), _Open(max_threads)
        self._parsed = _Open(MAX_LOOKS_TO_PARSE)
        self._holding: dict[Key, Share] = {}
        self._waiting: dict[Key, Share] = {}
        # By receiver and then by share, each with the next to have a turn first.
        self._queues: OrderedDict[str, OrderedDict[Share, OrderedDict[Key, None]]] = OrderedDict()
        self._may_have_room = False

    def take(self, key: Key, share: Share) -> bool:
        """Give an item a place, or else have it wait. One that `next_up` has named keeps the place it got."""
        if self._holding.get(key) == share:
            return True
        self.release(key)
        is_behind_own = share in self._queues.get(share.receiver, ())
        if not is_behind_own and self._has_room(share):
            self._hold(key, share)
            return True
        self._waiting[key] = share
        people = self._queues.setdefault(share.receiver, OrderedDict())
        people.setdefault(share, OrderedDict())[key] = None
        return False

    def release(self, key: Key) -> None:
        """Take back an item's place, if it holds one."""
        if (share := self._holding.pop(key, None)) is not None:
            for limit in self._limits(share):
                limit.add(share, -1)
            self._may_have_room = bool(self._waiting)

    def stop_waiting(self, key: Key) -> bool:
        """Take an item out of its queue, and say whether it was waiting."""
        share = self._waiting.pop(key, None)
        if share is None:
            return False
        people = self._queues[share.receiver]
        del people[share][key]
        if not people[share]:
            del people[share]
        if not people:
            del self._queues[share.receiver]
        return True

    def next_up(self, most: int) -> list[Key]:
        """Give places to up to `most` items that wait, in turn, and return them."""
        chosen: list[Key] = []
        receivers = list(self._queues) if self._may_have_room else []
        while receivers:
            served = []
            for receiver in receivers:
                if len(chosen) == most:
                    return chosen
                if (key := self._serve(receiver)) is not None:
                    chosen.append(key)
                    served.append(receiver)
            receivers = [each for each in served if each in self._queues]
        self._may_have_room = False
        return chosen

    def _serve(self, receiver: str) -> Key | None:
        """Give a place to the oldest item of the first person at this receiver who has room."""
        people = self._queues[receiver]
        share = next(filter(self._has_room, people), None)
        if share is None:
            return None
        key = next(iter(people[share]))
        people.move_to_end(share)
        self._queues.move_to_end(receiver)
        self.stop_waiting(key)
        self._hold(key, share)
        return key

    def _hold(self, key: Key, share: Share) -> None:
        self._holding[key] = share
        for limit in self._limits(share):
            limit.add(share, 1)

    def _has_room(self, share: Share) -> bool:
        return all(limit.has_room(share) for limit in self._limits(share))

    def _limits(self, share: Share) -> Iterator[_Open]:
        yield self._calls
        if share.on_thread:
            yield self._threads
        if share.needs_parser:
            yield self._parsed
