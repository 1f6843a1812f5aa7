"""The interface of the store. A store knows items, and nothing about tasks."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from wakeful.domain.base.frozen import frozen

# DynamoDB's limits, which every store enforces so that what works on a laptop works on AWS.
MAX_WRITES = 100
MAX_BODY_BYTES = 390_000

ABSENT = 0
"""The version of an item that does not exist."""


class Key(NamedTuple):
    """The address of an item. The items of one partition can be read in the order of their sort keys."""

    partition: str
    sort: str


class Item(NamedTuple):
    """One stored item. Its times are epoch seconds.

    An item past `expires_at` may linger for days, so readers check that themselves.
    """

    key: Key
    version: int
    body: str
    wake_at: int | None = None
    expires_at: int | None = None
    total: int = 0


class Due(NamedTuple):
    """The key of an item that wakes, and the epoch second at which it does."""

    wake_at: int
    key: Key


@frozen
class Put:
    """A write that creates or replaces an item, and moves its version on by one.

    The commit fails unless the item's version is `expect`. With None, any version will do.
    """

    key: Key
    body: str
    expect: int | None = None
    wake_at: int | None = None
    expires_at: int | None = None


@frozen
class Delete:
    """A write that deletes an item. Without `expect`, deleting what is not there succeeds."""

    key: Key
    expect: int | None = None


@frozen
class Add:
    """A write that adds to a counter's `total`, which starts at 0. A sum above `ceiling` fails the commit."""

    key: Key
    n: int
    ceiling: int | None = None
    expires_at: int | None = None


@frozen
class Defer:
    """A write that moves an existing item's `wake_at`, and changes nothing else, not even its version.

    It sets an unreadable item aside without touching its body.
    """

    key: Key
    expect: int
    wake_at: int


Write = Put | Delete | Add | Defer


class Conflict(Exception):
    """A condition failed, and nothing was written. `keys` holds at least one of the writes that failed."""

    def __init__(self, keys: Sequence[Key]) -> None:
        super().__init__(f"{len(keys)} condition(s) failed")
        self.keys = frozenset(keys)


class Unavailable(Exception):
    """The store cannot answer now. A commit that raises this may or may not have been written."""


class Store(Protocol):
    """A store of items with atomic, conditional commits. DynamoDB, SQLite and memory each implement it."""

    def get(self, keys: Sequence[Key]) -> dict[Key, Item]:
        """Return those of the items that exist, read consistently. Keys may be many, and may repeat."""

    def range(
        self,
        partition: str,
        prefix: str = "",
        after: str | None = None,
        limit: int = 100,
        reverse: bool = False,
    ) -> list[Item]:
        """Return a partition's items in the order of their sort keys, read consistently.

        `after` is exclusive, in the direction of travel. It starts with `prefix`, and need not exist.
        Fewer than `limit` items means that there are no more.
        """

    def due(self, until: int, after: Due | None = None, limit: int = 100) -> list[Due]:
        """Return the keys with `wake_at <= until`, in the order of `Due`. This may lag behind commits."""

    def scan(self, after: Key | None = None, limit: int = 100) -> list[Item]:
        """Return a page of all items, in an order of the store's choice. Fewer than `limit` is the end."""

    def commit(self, writes: Sequence[Write]) -> None:
        """Make all of the writes durably, or raise `Conflict` and make none. A key appears at most once."""


class PageStore(Store, Protocol):
    """A store on one machine, where several commits can share one sync of the disk."""

    def commit_each(self, commits: Sequence[Sequence[Write]]) -> list[Conflict | None]:
        """Make each commit in turn, under its own conditions, and return its conflict or None."""
