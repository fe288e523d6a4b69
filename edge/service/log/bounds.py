"""Keeping the log within its size and age."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterator

from edge.service.config import Log
from edge.service.log import file
from edge.service.log.store import Store

_logger = logging.getLogger(__name__)
_MOST_PRUNED_AT_ONCE = 2000  # Too few to keep new events waiting.
_SHARE_PRUNED_FOR_SIZE = 1 / 20
_SECONDS_BETWEEN_AGE_CHECKS = 600
_WRITE_AHEAD_ALLOWANCE = 1 / 8  # Of max_megabytes: what the write-ahead file may add to a full log.
_SECONDS_AFTER_A_FAILED_COPY = 600
_FIRST_AWAITED = """
SELECT min(seq) FROM (
    SELECT seq + 1 AS seq FROM cursors WHERE removed_at IS NULL OR seq < removed_at
    UNION ALL SELECT first FROM resends
)"""


class Bounds:
    def __init__(self, store: Store, config: Log) -> None:
        self._store = store
        self._most_bytes = config.max_megabytes * 1e6
        self._most_seconds = config.max_days * 86_400
        self._age_check_due = self._copy_allowed = 0.0

    def prune_for_size(self) -> Iterator[range]:
        """Delete the oldest events, delivered or not, and yield their numbers."""
        while _used_bytes(connection := self._store.connect()) > self._most_bytes:
            first, last = _first_seq(connection), self._store.last_seq
            if not 0 < first < last:
                return
            yield _prune(connection, first + int((last - first) * _SHARE_PRUNED_FOR_SIZE))

    def prune_for_age(self) -> None:
        """Delete some events that are past their age, and that no output awaits."""
        if time.monotonic() < self._age_check_due:
            return
        connection = self._store.connect()
        first = _first_seq(connection)
        through = file.number(
            connection,
            "SELECT max(seq) FROM events WHERE seq < ? AND running_ms < ?",
            min(first + _MOST_PRUNED_AT_ONCE, file.number(connection, _FIRST_AWAITED) or float("inf")),
            self._store.clock.now_ms() - self._most_seconds * 1000,
        )
        if through:
            _prune(connection, through)
        else:
            self._age_check_due = time.monotonic() + min(_SECONDS_BETWEEN_AGE_CHECKS, self._most_seconds)

    def limit_write_ahead(self, between_steps: Callable[[], None]) -> None:
        """SQLite cannot empty the write-ahead file during another program's read, however long that takes."""
        path = self._store.path
        room = max(self._most_bytes - path.stat().st_size, self._most_bytes * _WRITE_AHEAD_ALLOWANCE)
        if file.write_ahead_bytes(path) <= room or time.monotonic() < self._copy_allowed:
            return
        is_held = file.number(self._store.connect(), "PRAGMA wal_checkpoint(TRUNCATE)")
        if is_held:
            _logger.warning("another program keeps a read of the log open; going on in a copy of the file")
            self._copy_allowed = time.monotonic() + _SECONDS_AFTER_A_FAILED_COPY
            self._store.move_to_a_copy(between_steps)
            self._copy_allowed = 0.0


def _used_bytes(connection: sqlite3.Connection) -> int:
    pages, free, page_bytes = (
        file.number(connection, f"PRAGMA {name}") for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * page_bytes


def _first_seq(connection: sqlite3.Connection) -> int:
    return file.number(connection, "SELECT min(seq) FROM events")


def _prune(connection: sqlite3.Connection, through: int) -> range:
    first = _first_seq(connection)
    through = min(through, first + _MOST_PRUNED_AT_ONCE)
    with connection:
        for table in ("events", "refusals"):
            connection.execute(f"DELETE FROM {table} WHERE seq <= ?", (through,))
        connection.execute("DELETE FROM outages WHERE seq < ? AND ended_us IS NOT NULL", (through,))
        connection.execute("DELETE FROM tallies WHERE count = 0")
        connection.execute("UPDATE log SET pruned_through = ?", (through,))
    return range(first, through + 1)
