"""Writing the log's file: durably, and never over an event. For one thread at a time."""

import logging
import secrets
import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from edge.errors import EdgeError
from edge.service.config import Log
from edge.service.events import Event
from edge.service.log import file, replacement, schema
from edge.service.log.age import RunningClock
from edge.service.log.cursors import Receiver
from edge.service.log.lock import Lock
from edge.service.log.salvage import salvage

_logger = logging.getLogger(__name__)
_CHECK_AT_START_BYTES = 32 << 20  # A larger file would delay the start; its damage shows on use.
_SECONDS_BETWEEN_CLOCK_SAVES = 3600
_PAGE_BYTES = 4096
_MOST_WRITE_AHEAD_PAGES = 256
_WRITE_AHEAD_SHARE = 1 / 16  # Of max_megabytes, at which a small log empties its write-ahead file.
_PAGES_COPIED_AT_ONCE = 256

Statement = tuple[str, tuple[object, ...]]


class NumbersTaken(Exception):
    """The file already holds events under the numbers that were to be written."""

    def __init__(self, last_seq: int, ids: set[str]) -> None:
        self.last_seq, self.ids = last_seq, ids


class Store:
    def __init__(self, config: Log, outputs: Sequence[str]) -> None:
        self.path = config.path.resolve()
        self.id = secrets.token_hex(8)
        self.last_seq = 0
        self.cursors_at_start: dict[Receiver, int] = {}
        self.removed_outputs: set[str] = set()
        self.lost_at_start: list[range] = []
        self.generation = 0
        """Rises whenever another file becomes the log."""
        self._config = config
        self._connection: sqlite3.Connection | None = None
        self._saved_cursors: dict[Receiver, int] = {}
        self._clock_due = 0.0
        if self.path.is_dir():
            raise EdgeError(f"the log must be a file, and {config.path} is a folder")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._lock = Lock(self.path)
            try:
                self._open(outputs)
            except BaseException:
                self.close()
                raise
        except (OSError, sqlite3.Error) as error:
            raise EdgeError(
                f"cannot write the log {config.path}: {getattr(error, 'strerror', error)}"
            ) from None

    def lags_behind(self, cursors: Mapping[Receiver, int]) -> bool:
        return cursors != self._saved_cursors or time.monotonic() >= self._clock_due

    def write(
        self, events: Sequence[Event], cursors: Mapping[Receiver, int], statements: Sequence[Statement]
    ) -> None:
        """One transaction, on the disk when this returns."""
        connection = self.connect()
        saves_clock = time.monotonic() >= self._clock_due
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if events and (last_seq := file.last_seq(connection)) >= events[0].seq:
                ids = connection.execute("SELECT id FROM events WHERE seq >= ?", (events[0].seq,))
                raise NumbersTaken(last_seq, {each for (each,) in ids})
            now_ms = self.clock.now_ms()
            connection.executemany(schema.INSERT_EVENT, ((*event.as_row(), now_ms) for event in events))
            for statement in statements:
                connection.execute(*statement)
            connection.executemany(
                "INSERT OR REPLACE INTO cursors (output, client, seq) VALUES (?, ?, ?)",
                ((*receiver, seq) for receiver, seq in cursors.items() - self._saved_cursors.items()),
            )
            if saves_clock:
                self.clock.save(connection)
        self._saved_cursors = dict(cursors)
        if saves_clock:
            self._clock_due = time.monotonic() + _SECONDS_BETWEEN_CLOCK_SAVES
        if events:
            self.last_seq = events[-1].seq

    def connect(self) -> sqlite3.Connection:
        if self._connection and self._lock.file_has_moved():
            _logger.error("the log %s has been moved or replaced; opening it again", self.path)
            with suppress(sqlite3.Error):  # The newest events belong with the file that has moved.
                self._connection.execute("PRAGMA wal_checkpoint")
            self._disconnect()
            replacement.remove_side_files(self.path)
        if not self._connection:
            self._take_file()
            self._connection = self._new_connection()
        return self._connection

    def repair(
        self, error: BaseException, places: Mapping[str, int], between_steps: Callable[[], None]
    ) -> list[range]:
        """Replace a damaged file by what can be read of it. Returns the numbers of the lost events."""
        _logger.error("the log is damaged (%s); salvaging what can be read", error)
        with replacement.drafting(self.path, "salvaged") as draft:
            lost = salvage(self.path, draft, self.last_seq, places, between_steps)
        self._disconnect()
        self._take_file()
        return lost

    def move_to_a_copy(self, between_steps: Callable[[], None]) -> None:
        """Leave the file to those who have it open. `between_steps` may write, and the copy gets that too."""
        source, generation = self.connect(), self.generation

        def after_step(_status: int, pages_left: int, _pages: int) -> None:
            if pages_left:
                replacement.flush_draft(self.path)
                between_steps()
            if self.generation != generation:
                raise OSError("the log was replaced while it was being copied")

        with replacement.drafting(self.path, "copied") as draft:
            source.backup(draft, pages=_PAGES_COPIED_AT_ONCE, progress=after_step)
        self._disconnect()
        self.connect()

    def close(self) -> None:
        self._disconnect()
        self._lock.close()

    def _open(self, outputs: Sequence[str]) -> None:
        self._take_file()
        try:
            self._read_state()
            self._try_writing()
        except sqlite3.DatabaseError as error:
            if not file.is_damage(error):
                raise
            self.last_seq = 0
            self.lost_at_start = self.repair(error, dict.fromkeys(outputs, 0), lambda: None)
            self._read_state()
            self._try_writing()

    def _read_state(self) -> None:
        """Any failure here stops the start, since numbering must go on from the last stored event."""
        with file.reading(self.path) as connection:
            if self.path.stat().st_size <= _CHECK_AT_START_BYTES:
                file.check_integrity(connection)
            self.last_seq = file.last_seq(connection)
            (self.id,) = connection.execute("SELECT id FROM log").fetchone() or (self.id,)
            rows = connection.execute("SELECT output, client, seq, removed_at FROM cursors").fetchall()
        self.cursors_at_start = {Receiver(*row[:2]): min(row[2], self.last_seq) for row in rows}
        self.removed_outputs = {output for output, *_, removed_at in rows if removed_at is not None}

    def _try_writing(self) -> None:
        """A file that is read-only fails now. A full disk does not keep the daemon from reading codes."""
        try:
            self.connect().executescript("BEGIN IMMEDIATE; ROLLBACK")
        except sqlite3.Error as error:
            if not file.is_disk_trouble(error):
                raise

    def _take_file(self) -> None:
        replacement.complete(self.path)
        self._lock.hold_file()

    def _new_connection(self) -> sqlite3.Connection:
        share = round(self._config.max_megabytes * 1e6 * _WRITE_AHEAD_SHARE / _PAGE_BYTES)
        pages = min(share, _MOST_WRITE_AHEAD_PAGES)
        connection = sqlite3.connect(self.path, timeout=1, check_same_thread=False)
        try:
            with file.OPENING:
                version = file.format_of(connection, self.path)
            connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                f"PRAGMA wal_autocheckpoint = {pages}; PRAGMA journal_size_limit = {2 * pages * _PAGE_BYTES}"
            )
            schema.migrate(connection, version)
            with connection:
                connection.execute(
                    "INSERT INTO log (id, pruned_through) SELECT ?, ? WHERE NOT EXISTS (SELECT 1 FROM log)",
                    (self.id, self.last_seq),
                )
            self.clock = RunningClock(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._saved_cursors, self._clock_due = None, {}, 0.0
        self.generation += 1
