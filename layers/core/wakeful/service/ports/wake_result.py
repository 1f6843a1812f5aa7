"""The result of waking an item."""

from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import from_epoch
from wakeful.service.ports.ports import Alarm
from wakeful.service.ports.store import Item


@frozen
class WakeResult:
    """What a wake did, and when its item wants to be woken next."""

    # The item's alarm after the wake, or None if the item does not exist.
    alarm: Alarm | None
    # Whether the wake committed anything.
    acted: bool
    # False if the wake failed on the item, which is set aside if it was due.
    readable: bool = True


class OutOfTime(Exception):
    """Too little time is left for a call to the outside, so the wake claimed nothing.

    The process would otherwise be stopped in the middle of the call.
    """


def not_yet(item: Item) -> WakeResult:
    """Return the result of a wake that left its item as it was."""
    return WakeResult(
        Alarm(item.key, None if item.wake_at is None else from_epoch(item.wake_at)), acted=False
    )
