"""Implements the `Store` port on SQLite, as the durable store for one machine."""

import logging
import math
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from wakeful.local.folder import private_file
from wakeful.local.repair.rebuild import rebuild, swap_in
from wakeful.local.writes import check_limits, items_after
from wakeful.service.admin.mending import mend
from wakeful.service.ports.store import Conflict, Due, Item, Key, Unavailable, Write

logger = logging.getLogger(__name__)

# The connections for reading. Each has a page cache of its own, and Python gains nothing from more.
READERS = 2
# A read of at most this many rows may use the writer's connection, if that is free. The others lose their
# page caches at each commit, and a read this small holds up no commit for long.
FEW_ROWS = 8
# Rows in one statement. Every statement gives up the interpreter lock, which is slow to win back.
ROWS = 64
# The prepared statements that each connection keeps. There is one for each number of rows, and the long ones
# are large.
STATEMENTS = 48
# How long to wait for another program, such as a backup, that holds the file.
BUSY_SECONDS = 5.0
MAINTENANCE_BUSY_MS = 10
# A rebuild holds up every call, so one that failed is not tried again for this long.
REBUILD_PAUSE_SECONDS = 300

# The version of the table and its indexes. Each body carries its own format number.
LAYOUT = 1

# On macOS a plain sync leaves the data in the drive's cache. Other systems ignore the two `fullfsync`.
SETTINGS = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;
PRAGMA checkpoint_fullfsync = ON;
PRAGMA secure_delete = ON;
PRAGMA temp_store = MEMORY;
"""
SCHEMA = f"""
BEGIN;
CREATE TABLE IF NOT EXISTS items (
    part TEXT NOT NULL,
    sort TEXT NOT NULL,
    version INTEGER NOT NULL,
    wake_at INTEGER,
    expires_at INTEGER,
    total INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (part, sort)
);
CREATE INDEX IF NOT EXISTS due ON items (wake_at, part, sort) WHERE wake_at IS NOT NULL;
CREATE INDEX IF NOT EXISTS expiring ON items (expires_at) WHERE expires_at IS NOT NULL;
PRAGMA user_version = {LAYOUT};
COMMIT;
"""
COLUMNS = "part, sort, version, body, wake_at, expires_at, total"
# A body that is not UTF-8 must fail where it is parsed, not every read that passes over it.
READ = COLUMNS.replace("body", "CAST(body AS BLOB)")
UPSERT = (
    "ON CONFLICT (part, sort) DO UPDATE SET version = excluded.version, body = excluded.body,"
    " wake_at = excluded.wake_at, expires_at = excluded.expires_at, total = excluded.total"
)

Row = tuple[Any, ...]
T = TypeVar("T")


class _Caller:
    """One caller's commits, waiting to be synced together with those of others."""

    def __init__(self, commits: Sequence[Sequence[Write]]) -> None:
        self.commits = commits
        self.conflicts: list[Conflict | None] = []
        self.done = False
        self.error: Unavailable | None = None
        # Released when the commit is done, or when it is this caller's turn to write for all.
        self.signal = threading.Lock()
        self.signal.acquire()


class SqliteStore:
    """The store in one SQLite file. It is safe to share among threads."""

    def __init__(self, path: Path, *, rebuilds: bool = True) -> None:
        """Open the file. With `rebuilds`, one that is or becomes damaged is replaced by what it has left."""
        self.path = path
        self._readers: SimpleQueue[sqlite3.Connection] = SimpleQueue()
        self._waiting: list[_Caller] = []
        self._has_leader = False
        self._waiting_lock = threading.Lock()
        self._writer_lock = threading.Lock()
        # The monotonic time before which the file is not rebuilt.
        self._no_rebuild_until = -math.inf if rebuilds else math.inf
        try:
            swap_in(path)
            # SQLite gives its -wal and -shm files the mode of this one.
            private_file(path)
            if rebuilds and _is_damaged(path):
                self._rebuild()
            readers = self._open()
        except (OSError, sqlite3.Error) as error:
            raise Unavailable(f"cannot open {path}: {error}") from error
        for reader in readers:
            self._readers.put(reader)

    def _open(self) -> list[sqlite3.Connection]:
        """Open the writer's connection, and return new ones for reading."""
        # A swap that broke off may have left no file at all, and SQLite would make an empty one.
        swap_in(self.path)
        with ExitStack() as opened:
            self._writer = opened.enter_context(closing(_connect(self.path)))
            _prepare(self._writer, self.path)
            readers = [opened.enter_context(closing(_connect(self.path))) for _ in range(READERS)]
            self._connections = opened.pop_all()
        return readers

    def close(self) -> None:
        """Wait for calls in progress. Later ones raise `Unavailable`."""
        with self._writer_lock:
            self._no_rebuild_until = math.inf
            readers = [self._readers.get() for _ in range(READERS)]
            self._connections.close()
            for reader in readers:
                self._readers.put(reader)

    def _rebuild(self) -> None:
        """Replace the damaged file, which must not be open. If that fails, what works of it stays in use."""
        try:
            rebuild(self.path, SCHEMA, _mend)
        except (OSError, sqlite3.Error, Unavailable) as error:
            logger.error(
                "%s is damaged, and cannot be rebuilt: %s. That needs as much free space as the file takes. "
                'See "A damaged database" in docs/runbook.md.',
                *(self.path, error),
            )
            self._no_rebuild_until = time.monotonic() + REBUILD_PAUSE_SECONDS

    def _despite_damage(self, action: Callable[[], T]) -> T:
        """Do `action`. If it meets damage, rebuild the file and do it once more."""
        writer = self._writer
        try:
            return action()
        except sqlite3.Error as error:
            if not _says_damaged(error):
                raise
        with self._writer_lock:
            # With another writer, some other thread has rebuilt the file meanwhile.
            if self._writer is writer and time.monotonic() >= self._no_rebuild_until:
                self._rebuild_while_open()
        return action()

    def _rebuild_while_open(self) -> None:
        readers = [self._readers.get() for _ in range(READERS)]
        try:
            self._connections.close()
            self._rebuild()
            readers = self._open()
        except (OSError, sqlite3.Error) as error:
            raise Unavailable(f"cannot open {self.path} again, so restart the server: {error}") from error
        finally:
            for reader in readers:
                self._readers.put(reader)

    def get(self, keys: Sequence[Key]) -> dict[Key, Item]:
        return _found(keys, lambda sql, values: self._read(sql, values, len(keys)))

    def range(
        self,
        partition: str,
        prefix: str = "",
        after: str | None = None,
        limit: int = 100,
        reverse: bool = False,
    ) -> list[Item]:
        # One bound on each side, or SQLite may seek by the looser one and walk the rest.
        low = (">", after) if after is not None and not reverse else (">=", prefix)
        end = after if after is not None and reverse else _first_past(prefix)
        rows = self._read(
            f"SELECT {READ} FROM items WHERE part = ? AND sort {low[0]} ?"
            f" {'' if end is None else 'AND sort < ?'} ORDER BY sort {'DESC' if reverse else ''} LIMIT ?",
            (partition, low[1], *(() if end is None else (end,)), limit),
            limit,
        )
        return [_item(row) for row in rows]

    def due(self, until: int, after: Due | None = None, limit: int = 100) -> list[Due]:
        start = "" if after is None else "AND (wake_at, part, sort) > (?, ?, ?)"
        rows = self._read(
            f"SELECT wake_at, part, sort FROM items WHERE wake_at <= ? {start}"
            " ORDER BY wake_at, part, sort LIMIT ?",
            (until, *(() if after is None else (after.wake_at, *after.key)), limit),
            limit,
        )
        return [Due(wake_at, Key(partition, sort)) for wake_at, partition, sort in rows]

    def scan(self, after: Key | None = None, limit: int = 100) -> list[Item]:
        start = "" if after is None else "WHERE (part, sort) > (?, ?)"
        rows = self._read(
            f"SELECT {READ} FROM items {start} ORDER BY part, sort LIMIT ?", (*(after or ()), limit), limit
        )
        return [_item(row) for row in rows]

    def commit(self, writes: Sequence[Write]) -> None:
        """Write all or nothing, and return once it is on the disk.

        Commits are grouped, so that many share one sync. The first caller is the leader, and writes. Those
        who come meanwhile wait, and the first of them then writes for them all.
        """
        [conflict] = self.commit_each([writes])
        if conflict:
            raise conflict

    def commit_each(self, commits: Sequence[Sequence[Write]]) -> list[Conflict | None]:
        for writes in commits:
            check_limits(writes)
        mine = _Caller(commits)
        with self._waiting_lock:
            self._waiting.append(mine)
            follows = self._has_leader
            self._has_leader = True
        if follows:
            mine.signal.acquire()
        if not mine.done:
            self._lead()
        if mine.error:
            raise mine.error
        return mine.conflicts

    def delete_expired(self, now: int, limit: int) -> int:
        """Delete up to `limit` expired items, and return how many there were."""
        expired = "SELECT rowid FROM items WHERE expires_at <= ? LIMIT ?"
        if not self._read(expired, (now, 1), 1):
            return 0
        return self._maintain(f"DELETE FROM items WHERE rowid IN ({expired})", (now, limit))

    def empty_log(self) -> None:
        """Empty the write-ahead log, where deleted data lives on after it is overwritten in the file."""
        self._maintain("PRAGMA wal_checkpoint(TRUNCATE)", ())

    def _maintain(self, sql: str, values: Sequence[object]) -> int:
        """Run a statement of housekeeping, which gives up quickly if another program holds the file."""

        def run() -> int:
            with self._writer_lock:
                # A backup that is being read must not hold up commits.
                self._writer.execute(f"PRAGMA busy_timeout = {MAINTENANCE_BUSY_MS}")
                try:
                    return self._writer.execute(sql, values).rowcount
                finally:
                    self._writer.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}")

        try:
            return self._despite_damage(run)
        except sqlite3.Error as error:
            raise Unavailable(f"SQLite: {error}") from error

    def _read(self, sql: str, values: Sequence[object], most_rows: int) -> list[Row]:
        def read() -> list[Row]:
            if most_rows <= FEW_ROWS and self._writer_lock.acquire(blocking=False):
                try:
                    # After a rollback that failed, this connection would show what was never committed.
                    if not self._writer.in_transaction:
                        return self._writer.execute(sql, values).fetchall()
                finally:
                    self._writer_lock.release()
            reader = self._readers.get()
            try:
                return reader.execute(sql, values).fetchall()
            finally:
                self._readers.put(reader)

        try:
            return self._despite_damage(read)
        except sqlite3.Error as error:
            raise Unavailable(f"SQLite: {error}") from error

    def _lead(self) -> None:
        """Write all waiting commits in one transaction, wake their callers, and pass the lead on."""
        with self._waiting_lock:
            batch, self._waiting = self._waiting, []

        def write() -> None:
            with self._writer_lock:
                self._write(batch)

        try:
            self._despite_damage(write)
        except BaseException as error:
            # This replaces conflicts too, because they may have been with a write that is now undone.
            for caller in batch:
                caller.error = Unavailable(f"SQLite: {error}")
            if not isinstance(error, sqlite3.Error):
                raise
        finally:
            with self._waiting_lock:
                self._has_leader = bool(self._waiting)
                if self._waiting:
                    self._waiting[0].signal.release()
            for caller in batch:
                caller.done = True
                caller.signal.release()

    def _write(self, batch: Sequence[_Caller]) -> None:
        writer = self._writer
        writer.execute("BEGIN IMMEDIATE")
        try:
            keys = [write.key for caller in batch for writes in caller.commits for write in writes]
            stored = _found(keys, lambda sql, values: writer.execute(sql, values).fetchall())
            items: dict[Key, Item | None] = {**stored}
            changed: dict[Key, Item | None] = {}
            for caller in batch:
                caller.conflicts = []
                for writes in caller.commits:
                    try:
                        after = items_after(writes, items)
                    except Conflict as conflict:
                        caller.conflicts.append(conflict)
                    else:
                        caller.conflicts.append(None)
                        items |= after
                        changed |= after
            for statement in _changes(changed):
                writer.execute(*statement)
            writer.execute("COMMIT")
        except BaseException:
            # After some errors, such as a full disk, SQLite has already rolled back.
            with suppress(sqlite3.Error):
                writer.execute("ROLLBACK")
            raise


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(
        path,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=STATEMENTS,
    )


def _says_damaged(error: sqlite3.Error) -> bool:
    # The low byte is the primary code. An error that Python raises by itself has none.
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _is_damaged(path: Path) -> bool:
    """Have SQLite go through the whole file. One of a later release is not this release's to judge."""
    try:
        with closing(_connect(path)) as connection:
            [layout] = connection.execute("PRAGMA user_version").fetchone()
            if layout > LAYOUT:
                return False
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
    except sqlite3.Error as error:
        if _says_damaged(error):
            return True
        raise


def _mend(path: Path, lost: list[Key]) -> list[str]:
    with closing(SqliteStore(path, rebuilds=False)) as store:
        return mend(store, lost)


def _prepare(writer: sqlite3.Connection, path: Path) -> None:
    [layout] = writer.execute("PRAGMA user_version").fetchone()
    if layout > LAYOUT:
        raise Unavailable(
            f"{path} has format {layout}, and this release reads up to {LAYOUT}. Upgrade Wakeful"
        )
    # Opening a file that is as it should be writes nothing, so that a server starts on a full disk.
    writer.executescript(SETTINGS if layout == LAYOUT else SETTINGS + SCHEMA)


def _item(row: Row) -> Item:
    partition, sort, version, body, wake_at, expires_at, total = row
    return Item(Key(partition, sort), version, body.decode(errors="replace"), wake_at, expires_at, total)


def _chunks(rows: Sequence[T]) -> list[Sequence[T]]:
    return [rows[start : start + ROWS] for start in range(0, len(rows), ROWS)]


@cache
def _by_keys(count: int) -> str:
    # CROSS JOIN fixes the order of the loops: one search of the index for each key.
    wanted = ",".join(["(?,?)"] * count)
    return f"FROM (VALUES {wanted}) CROSS JOIN items ON part = column1 AND sort = column2"


def _found(keys: Sequence[Key], read: Callable[[str, list[object]], list[Row]]) -> dict[Key, Item]:
    """Return those of the items that exist. `read` runs one statement and returns its rows."""
    items = {}
    for chunk in _chunks(list(dict.fromkeys(keys))):
        for item in map(_item, read(f"SELECT {READ} {_by_keys(len(chunk))}", [*chain(*chunk)])):
            items[item.key] = item
    return items


def _changes(changed: dict[Key, Item | None]) -> Iterator[tuple[str, list[object]]]:
    deleted, written = [], []
    for key, item in changed.items():
        if item is None:
            deleted.append(key)
        else:
            written.append(key + item[1:])
    for keys in _chunks(deleted):
        yield f"DELETE FROM items WHERE rowid IN (SELECT items.rowid {_by_keys(len(keys))})", [*chain(*keys)]
    for rows in _chunks(written):
        marks = ",".join(["(?,?,?,?,?,?,?)"] * len(rows))
        yield f"INSERT INTO items ({COLUMNS}) VALUES {marks} {UPSERT}", [*chain(*rows)]


def _first_past(prefix: str) -> str | None:
    """Return the least text above all that start with `prefix`, if there is one."""
    stem = prefix.rstrip(chr(sys.maxunicode))
    if not stem:
        return None
    # The code points between these two are surrogates, which UTF-8 cannot hold.
    return stem[:-1] + ("\ue000" if stem[-1] == "\ud7ff" else chr(ord(stem[-1]) + 1))
