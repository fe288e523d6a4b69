"""What a command asks of the daemon. Requests go through the log, so the daemon need not be running."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from edge.errors import EdgeError
from edge.service.log import file, schema

_SECONDS_TO_WAIT_FOR_THE_DAEMON = 30


class Resend(NamedTuple):
    id: int
    first: int
    last: int


def ask_resend(path: Path, output: str, first: int, last: int) -> int:
    """Returns how many events the range holds. They no longer count as refused by the output."""
    with _changing(path) as connection:
        _require_output(connection, output, "removed_at IS NULL", "output")
        count, *span = connection.execute(
            "SELECT count(*), min(seq), max(seq) FROM events WHERE seq BETWEEN ? AND ?", (first, last)
        ).fetchone()
        if not count:
            raise EdgeError(f"the log holds no event from {first} to {last}")
        connection.execute("INSERT INTO resends (output, first, last) VALUES (?, ?, ?)", (output, *span))
        connection.execute("DELETE FROM refusals WHERE output = ? AND seq BETWEEN ? AND ?", (output, *span))
    return count


def forget_output(path: Path, output: str) -> None:
    with _changing(path) as connection:
        _require_output(connection, output, "removed_at IS NOT NULL", "removed output")
        for table in ("cursors", "refusals", "resends"):
            connection.execute(f"DELETE FROM {table} WHERE output = ?", (output,))


def _require_output(connection: sqlite3.Connection, output: str, condition: str, what: str) -> None:
    names = [name for (name,) in connection.execute(f"SELECT DISTINCT output FROM cursors WHERE {condition}")]
    if output not in names:
        raise EdgeError(
            f"the log knows no {what} {output!r}; it knows {', '.join(map(repr, names)) or 'none'}"
        )


@contextmanager
def _changing(path: Path) -> Iterator[sqlite3.Connection]:
    file.require(path)
    try:
        with closing(sqlite3.connect(path, _SECONDS_TO_WAIT_FOR_THE_DAEMON)) as connection, connection:
            if file.format_of(connection, path) < schema.VERSION:
                raise EdgeError(f"{path} has an earlier format; start `edge run` once to migrate it")
            connection.execute("BEGIN IMMEDIATE")
            yield connection
    except sqlite3.Error as error:
        raise EdgeError(f"cannot write the log {path}: {error}; run this as the service's user") from None
