"""The values that a `Sender` takes and returns: where to call, and what came of the call."""

from dataclasses import field

from wakeful.domain.base.frozen import frozen


@frozen
class Endpoint:
    """A registered address, with the timeout and the signing secrets for a call to it."""

    address: str = field(repr=False)
    timeout_seconds: float
    # Standard Webhooks secrets (`whsec_...`). There are two for a day after a rotation.
    secrets: tuple[str, ...] = field(default=(), repr=False)
    # The call can never be repeated, so it takes a new connection. The other side may have closed one that
    # was kept, and nobody could then tell whether the request had arrived.
    once: bool = False


@frozen
class Reply:
    """The other side answered, with any status."""

    status: int
    body: bytes = b""
    content_type: str = ""
    retry_after_seconds: int | None = None
    # The body was longer than the sender reads, and this is its beginning.
    cut: bool = False
    # How long the call took, where that decides which function makes the next one.
    seconds: int | None = field(default=None, compare=False, repr=False)


@frozen
class NoReply:
    """The call got no answer."""

    # People read this in history. It never holds the address, which may itself be a secret.
    error: str
    # False only if it is certain that no byte of the request reached the other side.
    may_have_arrived: bool
    # As in `Reply`.
    seconds: int | None = field(default=None, compare=False, repr=False)
    # The words with which a notifier's service refused. They may quote the address, and are never stored.
    said: str = field(default="", compare=False, repr=False)
