"""Questions to a log that a daemon may be writing."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from edge.errors import EdgeError
from edge.service.events import Event
from edge.service.log import file, schema

# A read that stayed open while a pager waits would keep the daemon from emptying its write-ahead file.
_ROWS_AT_ONCE = 5000
_SECONDS_BETWEEN_LOOKS = 0.2
_ONE_OF_ITS_CODES_CONTAINS = "EXISTS (SELECT 1 FROM json_each(details, '$.codes') WHERE instr(value, ?))"


@dataclass(frozen=True)
class Filter:
    since_us: int | None = None
    until_us: int | None = None
    formats: Sequence[str] = ()
    text: str | None = None
    kinds: Sequence[str] = ("read", "record")
    """None named means all."""
    refused: bool = False
    misses: bool = False

    def as_sql(self) -> tuple[str, list[Any]]:
        # The plus keeps SQLite walking by seq, so that it never has to sort.
        tests = {"+time_us >= ?": self.since_us, "+time_us < ?": self.until_us}
        clauses = [clause for clause, value in tests.items() if value is not None]
        values: list[Any] = [value for value in tests.values() if value is not None]
        if self.text is not None:
            clauses.append(f"(instr(text, ?) OR kind = 'record' AND {_ONE_OF_ITS_CODES_CONTAINS})")
            values += [self.text] * 2
        for column, choices in (("format", self.formats), ("kind", self.kinds)):
            if choices:
                clauses.append(f"{column} IN ({', '.join('?' * len(choices))})")
                values += choices
        if self.misses:
            clauses.append(schema.IS_MISS)
        if self.refused:
            clauses.append("seq IN (SELECT seq FROM refusals)")
        return " AND ".join(["seq > ? AND seq <= ?", *clauses]), values


def select(
    path: Path, wanted: Filter, last: int | None = None, follow: bool = False
) -> Iterator[list[Event]]:
    """Matching events in order, a batch at a time."""
    condition, values = wanted.as_sql()
    with reading(path) as connection:
        after, through = span(connection, wanted)
        if last is not None:
            query = f"SELECT seq FROM events WHERE {condition} ORDER BY seq DESC LIMIT 1 OFFSET ?"
            (after,) = connection.execute(query, (after, through, *values, last)).fetchone() or (after,)
        identity, newest = _identity(connection), file.last_seq(connection)
    query = f"SELECT {schema.COLUMNS} FROM events WHERE {condition} ORDER BY seq LIMIT {_ROWS_AT_ONCE}"
    while True:
        with reading(path) as connection:
            rows = connection.execute(query, (after, through, *values)).fetchall()
        yield [Event.from_row(row) for row in rows]
        if len(rows) == _ROWS_AT_ONCE:
            after = rows[-1][0]
            continue
        if not follow:
            return
        after = newest = max(newest, through)
        while newest <= after:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            if path.exists():
                with reading(path) as connection:
                    if _identity(connection) != identity:  # The daemon has started a new log.
                        identity, after = _identity(connection), 0
                    through = newest = file.last_seq(connection)


def summarise(path: Path, wanted: Filter) -> list[tuple[str, int, int, int]]:
    """For each format read, and each other kind of event: the count, and the first and last times."""
    condition, values = wanted.as_sql()
    with reading(path) as connection:
        return connection.execute(
            "SELECT iif(kind = 'read', format, kind), count(*), min(time_us), max(time_us)"
            f" FROM events WHERE {condition} GROUP BY 1 ORDER BY 2 DESC, 1",
            (*span(connection, wanted), *values),
        ).fetchall()


def refusals(path: Path, events: Sequence[Event]) -> dict[int, dict[str, str]]:
    """By `seq`, each output that refused one of these events, with its reason."""
    found: dict[int, dict[str, str]] = {}
    if events:
        with reading(path) as connection:
            query = "SELECT seq, output, reason FROM refusals WHERE seq BETWEEN ? AND ?"
            for seq, output, reason in connection.execute(query, (events[0].seq, events[-1].seq)):
                found.setdefault(seq, {})[output] = reason
    return found


def span(connection: sqlite3.Connection, wanted: Filter) -> tuple[int, int]:
    """The numbers after and through which the wanted times lie, however the clock has jumped."""
    if wanted.since_us is None and wanted.until_us is None:
        return 0, file.last_seq(connection)
    return connection.execute(
        "SELECT coalesce(min(seq) - 1, 0), coalesce(max(seq), 0) FROM events"
        " WHERE time_us >= coalesce(?, -9e18) AND time_us < coalesce(?, 9e18)",
        (wanted.since_us, wanted.until_us),
    ).fetchone()


def _identity(connection: sqlite3.Connection) -> object:
    return connection.execute("SELECT id FROM log").fetchone()


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    file.require(path)
    try:
        with file.reading(path) as connection:
            yield connection
    except (sqlite3.Error, JSONDecodeError) as error:
        raise EdgeError(f"cannot read the log {path}: {error}") from None
