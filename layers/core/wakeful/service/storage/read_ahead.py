"""Reading the items that a page of wakes will ask for in one call to the store."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from wakeful.service.ports.ports import Ports
from wakeful.service.ports.store import Due, Item, Key, Store, Write


def read_ahead(ports: Ports, keys: Iterable[Key]) -> Ports:
    """Return ports that answer for these keys from one read, made now. They are for one page only."""
    wanted = list(dict.fromkeys(keys))
    return replace(ports, store=_ReadAhead(ports.store, wanted)) if wanted else ports


class _ReadAhead:
    """A store that has read some keys already, and passes everything else on."""

    def __init__(self, store: Store, keys: Sequence[Key]) -> None:
        self._store = store
        found = store.get(keys)
        self._known = {key: found.get(key) for key in keys}

    def get(self, keys: Sequence[Key]) -> dict[Key, Item]:
        try:
            return {key: item for key in keys if (item := self._known[key]) is not None}
        except KeyError:
            return self._store.get(keys)

    def range(
        self,
        partition: str,
        prefix: str = "",
        after: str | None = None,
        limit: int = 100,
        reverse: bool = False,
    ) -> list[Item]:
        return self._store.range(partition, prefix, after, limit, reverse)

    def due(self, until: int, after: Due | None = None, limit: int = 100) -> list[Due]:
        return self._store.due(until, after, limit)

    def scan(self, after: Key | None = None, limit: int = 100) -> list[Item]:
        return self._store.scan(after, limit)

    def commit(self, writes: Sequence[Write]) -> None:
        for write in writes:
            self._known.pop(write.key, None)
        self._store.commit(writes)
