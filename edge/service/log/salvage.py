"""Copying what can still be read from a damaged log into a blank one."""

import logging
import secrets
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from edge.service.log import file, schema

_logger = logging.getLogger(__name__)
_EVENTS_AT_ONCE = 2000
_LEAST_EVENT_BYTES = 40
_ROOM_NEEDED = 1.2  # Times the damaged file's size, as a copy of format 1 gains columns.
_SELECT = "SELECT * FROM events"  # By position, since a column's name may be damaged too.
_LAST_NUMBER_SOURCES = (
    "SELECT seq FROM events WHERE instr(id, '-' || seq) ORDER BY seq DESC LIMIT 1",
    "SELECT max(+seq) FROM main.events INDEXED BY events_by_time",
    "SELECT pruned_through + (SELECT sum(count) FROM tallies) FROM log",
)


def salvage(
    path: Path,
    target: sqlite3.Connection,
    last_seq: int,
    places: Mapping[str, int],
    between_steps: Callable[[], None],
) -> list[range]:
    """Returns the numbers of the events that were lost.

    `last_seq` is the last event known to have been stored, and `places` are the outputs' cursors in case
    the file's own are lost.
    """
    schema.migrate(target, 0)
    with ExitStack() as stack:
        source = _open(path, stack)
        cursors = _rows(source, "SELECT * FROM cursors")
        if cursors is None:
            target.executemany("INSERT INTO cursors (output, seq) VALUES (?, ?)", places.items())
        for table in ("log", "cursors", "refusals", "resends", "outages"):
            for row in _rows(source, f"SELECT * FROM {table}") or ():
                with suppress(sqlite3.IntegrityError, sqlite3.OperationalError):
                    target.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        first, last = _span(source, target, last_seq, path.stat().st_size)
        if shutil.disk_usage(path).free < path.stat().st_size * _ROOM_NEEDED:
            first = max(first, file.number(target, "SELECT min(seq) FROM cursors") + 1)
            _logger.error("the disk has no room for a whole copy; events before %d stay behind", first)
        for rows in _events(source, first, last):
            target.executemany(schema.INSERT_EVENT, rows)
            between_steps()
    last = max(last, file.last_seq(target))
    if not file.number(target, "SELECT count(*) FROM log"):
        target.execute("INSERT INTO log (id, pruned_through) VALUES (?, 0)", (secrets.token_hex(8),))
    target.execute("UPDATE log SET pruned_through = ?, numbered_through = ?", (first - 1, last))
    lost = _gaps(target, first, last)
    _logger.error(
        "%d events were salvaged, and %s were lost",
        file.number(target, "SELECT count(*) FROM events"),
        sum(map(len, lost)) if last else "any others",
    )
    return lost


def _open(path: Path, stack: ExitStack) -> sqlite3.Connection | None:
    try:
        return stack.enter_context(file.reading(path, despite_damage=True))
    except sqlite3.DatabaseError as error:
        if not file.is_damage(error):
            raise
        return None


def _rows(source: sqlite3.Connection | None, query: str, *parameters: int) -> list[Any] | None:
    """None where the file cannot answer."""
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
        return source.execute(query, parameters).fetchall() if source else None
    return None


def _span(
    source: sqlite3.Connection | None, target: sqlite3.Connection, last_seq: int, size: int
) -> tuple[int, int]:
    """The first and last numbers that the file held, from whichever of its parts can tell."""

    def first_answer(queries: Sequence[str]) -> int:
        answers = (rows[0][0] for query in queries if (rows := _rows(source, query)))
        return next((answer for answer in answers if isinstance(answer, int)), 0)

    delivered = file.number(target, "SELECT max(seq) FROM cursors")
    last = last_seq or max(first_answer(_LAST_NUMBER_SOURCES), delivered, file.last_seq(target))
    first = first_answer(("SELECT pruned_through + 1 FROM log", "SELECT min(seq) FROM events"))
    return first or max(last - size // _LEAST_EVENT_BYTES, 1), last


def _events(source: sqlite3.Connection | None, first: int, last: int) -> Iterator[list[Any]]:
    """Rows in batches, through `last` and then for as long as there are more."""
    rows: list[Any] | None = None
    while source and (first <= last + 1 or rows):
        numbers = range(first, first + _EVENTS_AT_ONCE)
        rows = _rows(source, f"{_SELECT} WHERE seq BETWEEN ? AND ?", numbers[0], numbers[-1])
        if rows is None or [row[0] for row in rows] != list(numbers):
            # A scan ends at the first bad page, but a look-up by number goes round it.
            rows = [row for seq in numbers for row in _rows(source, f"{_SELECT} WHERE seq = ?", seq) or ()]
        yield list({row[0]: row for row in rows if row[0] in numbers and file.is_whole(row[:-1])}.values())
        first = numbers.stop


def _gaps(target: sqlite3.Connection, first: int, last: int) -> list[range]:
    gaps = []
    for (seq,) in target.execute("SELECT seq FROM events UNION ALL SELECT ? ORDER BY 1", (last + 1,)):
        if seq > first:
            gaps.append(range(first, seq))
        first = seq + 1
    return gaps
