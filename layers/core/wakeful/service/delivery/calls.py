"""A call to the outside, between the commit that claims it and the commit that settles it.

A wake that has to call someone does not make the call. It returns one of these, so that a Lambda function
can wait for the answer, while a server keeps thousands of them open at once.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, field
from typing import Protocol

from wakeful.domain.base.endpoint import Endpoint, NoReply, Reply
from wakeful.domain.base.frozen import frozen
from wakeful.service.ports.ports import Alarm, Ports
from wakeful.service.ports.store import Key
from wakeful.service.storage.transactions import Plan

# The kind of a call whose receiver is not registered. It has no sender, so it is answered at once.
NOBODY = "nobody"


class Settle(Protocol):
    """What turns the answer to one call into a commit."""

    def reads(self, ports: Ports) -> Sequence[Key]:
        """Return the keys that a first try would read now, so that a page can read them all at once."""

    def plan(self, ports: Ports, reply: Reply | NoReply, *, first_try: bool) -> Plan[Alarm | None]:
        """Plan the commit, whose result is the item's next alarm. A first try may go by what the claim read.

        A later try reads again, so it does no harm after a commit that may have been written.
        """


@frozen
class OutgoingCall:
    """One call to a target, a precheck or a notifier."""

    _: KW_ONLY
    # The task or push that the call is for.
    key: Key
    # The `kind` of the thing that is called, which picks the sender.
    kind: str
    # Who is called and for whom, such as `target default`. The limits on open calls go by these two.
    receiver: str
    person: str
    endpoint: Endpoint
    message_id: str
    payload: bytes = field(repr=False)
    settle: Settle
    # Whether the task's last call to this target was quick. None if that is not known, or this is no run.
    was_quick: bool | None = None
    # It is a watch's look at a page that has to be parsed, which only a few can be at once.
    needs_parser: bool = False


def send(ports: Ports, call: OutgoingCall) -> Reply | NoReply:
    """Make a call on this thread, and wait for its answer."""
    sender = ports.senders.get(call.kind)
    if sender is None:
        return NoReply(f"Targets of kind {call.kind} are switched off here.", False)
    return sender.send(call.endpoint, call.message_id, call.payload)


class Caller:
    """Makes the call of a wake that waits for its answer. This one makes any call, and at once."""

    def admit(self, ports: Ports, call: OutgoingCall) -> None:
        """Look at a call before it is claimed. If this raises, nothing is claimed."""

    def send(self, ports: Ports, call: OutgoingCall) -> Reply | NoReply:
        """Make a call that has been claimed, and wait for its answer."""
        return send(ports, call)
