"""Holding back new claims while many calls to quick receivers are unsettled, since a crash repeats those."""

from wakeful.local.dispatch.machine_time import MachineTime
from wakeful.service.delivery.calls import OutgoingCall
from wakeful.service.ports.store import Key

# A receiver is quick while it has lately answered within this time. A call that is older is slow, and
# holding others back for it would gain nothing.
QUICK_SECONDS = 0.5
# The most quick calls that may be unsettled.
MAX_UNSETTLED = 120
# With less room than this, a claim waits for more, because a small page takes a whole sync too.
LEAST_ROOM = 24


class Pace:
    """Watches how soon receivers answer."""

    def __init__(self, machine_time: MachineTime) -> None:
        self._time = machine_time
        # The unsettled calls, oldest first, each with its receiver and its monotonic start.
        self._unsettled: dict[Key, tuple[str, float]] = {}
        self._quick_until: dict[str, float] = {}

    def started(self, call: OutgoingCall) -> None:
        self._unsettled[call.key] = call.receiver, self._time.monotonic()

    def answered(self, call: OutgoingCall) -> None:
        now = self._time.monotonic()
        if now - self._unsettled[call.key][1] < QUICK_SECONDS:
            self._quick_until[call.receiver] = now + QUICK_SECONDS

    def ended(self, key: Key) -> None:
        self._unsettled.pop(key, None)

    def room(self) -> int:
        """Return how many calls may be claimed now."""
        now, quick = self._time.monotonic(), 0
        self._quick_until = {name: until for name, until in self._quick_until.items() if until > now}
        for receiver, began in reversed(self._unsettled.values()):
            if not self._quick_until or now - began > QUICK_SECONDS:
                break
            quick += receiver in self._quick_until
        room = MAX_UNSETTLED - quick
        return room if room >= LEAST_ROOM else 0
