"""Works out what a commit does to its items, for the SQLite and memory stores, which do that in Python."""

from collections.abc import Mapping, Sequence
from typing import assert_never

from wakeful.service.ports.store import (
    ABSENT,
    MAX_BODY_BYTES,
    MAX_WRITES,
    Add,
    Conflict,
    Defer,
    Delete,
    Item,
    Key,
    Put,
    Write,
)


def check_limits(writes: Sequence[Write]) -> None:
    """Raise `ValueError` for a commit that DynamoDB would refuse."""
    if len(writes) > MAX_WRITES:
        raise ValueError(f"a commit holds at most {MAX_WRITES} writes, not {len(writes)}")
    if len({write.key for write in writes}) < len(writes):
        raise ValueError("a commit names each key at most once")
    for write in writes:
        # Encoding also refuses half a surrogate pair, which no store can keep.
        "".join(write.key).encode()
        if isinstance(write, Put) and len(write.body.encode()) > MAX_BODY_BYTES:
            raise ValueError(f"a body holds at most {MAX_BODY_BYTES} bytes")


def items_after(writes: Sequence[Write], items: Mapping[Key, Item | None]) -> dict[Key, Item | None]:
    """Return each written key's new item, or None where it is deleted. Raises `Conflict`."""
    failed = [write.key for write in writes if not _holds(write, items.get(write.key))]
    if failed:
        raise Conflict(failed)
    return {write.key: _after(write, items.get(write.key)) for write in writes}


def _holds(write: Write, item: Item | None) -> bool:
    """Whether the write's condition is true of the item as it is stored."""
    if isinstance(write, Add):
        return write.ceiling is None or (item.total if item else 0) + write.n <= write.ceiling
    if isinstance(write, Defer) and item is None:
        return False
    return write.expect is None or write.expect == (item.version if item else ABSENT)


def _after(write: Write, item: Item | None) -> Item | None:
    version = (item.version if item else ABSENT) + 1
    match write:
        case Put():
            return Item(write.key, version, write.body, write.wake_at, write.expires_at)
        case Delete():
            return None
        case Add():
            old = item or Item(write.key, ABSENT, "")
            expires_at = old.expires_at if write.expires_at is None else write.expires_at
            return Item(write.key, version, old.body, old.wake_at, expires_at, old.total + write.n)
        case Defer():
            return item and item._replace(wake_at=write.wake_at)
        case _:
            assert_never(write)
