"""Opening the log's file to read it, and telling its troubles apart."""

import re
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from edge.errors import EdgeError
from edge.service.events import Event
from edge.service.log import schema

# Damage to a text, or to the definition of a table, has no error code of its own.
_SIGNS_OF_DAMAGE = re.compile(
    "Could not decode to UTF-8|no such (column|table)|has no column|unsupported file format"
)
OPENING = threading.RLock()
"""Held to open or to replace a log, so that no thread pairs the old file with the new one's side files."""


def require(path: Path) -> None:
    if not path.is_file():
        raise EdgeError(f"there is no log at {path}; name one with --log or --config")


def is_damage(error: BaseException) -> bool:
    has_its_code = _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    return has_its_code or bool(_SIGNS_OF_DAMAGE.search(str(error)))


def damage(what: str) -> sqlite3.Error:
    error = sqlite3.DatabaseError(what)
    error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
    return error


def is_whole(row: Sequence[Any]) -> bool:
    """Whether the row makes an event that can be sent. SQLite notices no damage within a value."""
    try:
        event = Event.from_row(row)
        event.as_json()
    except (TypeError, ValueError, OverflowError, OSError):
        return False
    return None not in event[: Event._fields.index("corners")]


def is_disk_trouble(error: BaseException) -> bool:
    return _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def format_of(connection: sqlite3.Connection, path: Path) -> int:
    """The log's format, or 0 for a blank file. Refuses a file that is something else."""
    try:
        application, version, tables = connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
    except UnicodeDecodeError:  # SQLite's message quotes the damaged bytes.
        raise damage("the definition of a table is damaged") from None
    if tables and application != schema.APPLICATION_ID:
        raise EdgeError(f"{path} is another program's database, not a log")
    if tables and version > schema.VERSION:
        raise EdgeError(f"{path} has log format {version}, which needs a later edge")
    return max(version, 1) if tables else 0


@contextmanager
def reading(path: Path, despite_damage: bool = False) -> Iterator[sqlite3.Connection]:
    """A read-only connection to a log of any format. One that is still blank looks empty."""
    with closing(_connect_to_read(path.resolve(), despite_damage)) as connection:
        version = format_of(connection, path)
        if version == 1:
            connection.executescript(schema.VIEWS_OF_FORMAT_1)
        if version:
            yield connection
            return
    with closing(sqlite3.connect(":memory:")) as connection:
        schema.migrate(connection, 0)
        yield connection


def _connect_to_read(path: Path, despite_damage: bool) -> sqlite3.Connection:
    def connect(options: str) -> sqlite3.Connection:
        connection = sqlite3.connect(f"{path.as_uri()}?{options}", uri=True)
        try:
            # With a writable schema, SQLite bears with a file that has been cut short.
            connection.executescript(f"PRAGMA writable_schema = {despite_damage}; PRAGMA schema_version")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    with OPENING:
        try:
            return connect("mode=ro")
        except sqlite3.OperationalError:
            # SQLite wants side files, for which there is no room or no right. So nobody is writing, and
            # the write-ahead file that a killed daemon left can be indexed in memory.
            return connect("mode=ro&readonly_shm=1" if write_ahead_bytes(path) else "immutable=1")


def write_ahead_bytes(path: Path) -> int:
    with suppress(OSError):
        return Path(f"{path}-wal").stat().st_size
    return 0


def check_integrity(connection: sqlite3.Connection) -> None:
    (verdict,) = connection.execute("PRAGMA main.quick_check(1)").fetchone()
    if verdict != "ok":
        raise damage(verdict.splitlines()[-1])


def number(connection: sqlite3.Connection, query: str, *parameters: object) -> int:
    """The one number that the query gives, or 0."""
    row = connection.execute(query, parameters).fetchone()
    return (row and row[0]) or 0


def last_seq(connection: sqlite3.Connection) -> int:
    """The highest number given out, even if its event has been pruned or lost."""
    return max(
        number(connection, "SELECT max(seq) FROM events"),
        number(connection, "SELECT max(pruned_through, numbered_through) FROM log"),
    )
