"""Looking back from the newest event. Each answer is quick, however large the log."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from edge.service.events import Event
from edge.service.log import file, schema
from edge.service.log.query import Filter, reading, span

_NUMBERS_AT_ONCE = 20_000
_SECONDS_A_SEARCH = 0.5  # Then it answers with what it has, and with where to go on.
_SINGLE_EVENTS = "SELECT time_us, kind, verdict, 1 AS count FROM events"
_TALLIES = f"SELECT quarter * {schema.TALLY_US} AS time_us, kind, verdict, count FROM tallies"


class Found(NamedTuple):
    events: list[Event]
    """Newest first."""
    newest: int
    """The last event that the log held."""
    before: int | None
    """Where to go on for older events. None if there is none."""


class Counts(NamedTuple):
    read: int = 0
    refused: int = 0
    missed: int = 0


class Outage(NamedTuple):
    began_us: int
    ended_us: int | None
    cause: str


def latest(path: Path, wanted: Filter, most: int, after: int = 0, before: int | None = None) -> Found:
    """The newest matching events between two numbers."""
    condition, values = wanted.as_sql()
    index = "INDEXED BY misses" if wanted.misses else ""
    query = f"SELECT {schema.COLUMNS} FROM events {index} WHERE {condition} ORDER BY seq DESC LIMIT ?"
    deadline, is_narrowed = time.monotonic() + _SECONDS_A_SEARCH, False
    events: list[Event] = []
    with reading(path) as connection:
        newest = file.last_seq(connection)
        after = max(after, file.number(connection, "SELECT min(seq) - 1 FROM events"))
        through = newest if before is None else min(before - 1, newest)
        while through > after:
            start = max(through - _NUMBERS_AT_ONCE, after)
            events += map(
                Event.from_row, connection.execute(query, (start, through, *values, most - len(events)))
            )
            through = events[-1].seq - 1 if len(events) == most else start
            if len(events) == most or time.monotonic() > deadline:
                break
            if through > after and not is_narrowed:  # This walks the period's index, so only when needed.
                first, last = span(connection, wanted)
                after, through, is_narrowed = max(after, first), min(through, last), True
    return Found(events, newest, through + 1 if through > after else None)


def first_time_us(path: Path) -> int | None:
    with reading(path) as connection:
        return file.number(connection, "SELECT min(time_us) FROM events") or None


def count(path: Path, since_us: int, until_us: int, step_us: int) -> dict[int, Counts]:
    """For each step from `since_us` that has events. Where there are records, those alone count."""
    is_tallied = not (since_us % schema.TALLY_US or step_us % schema.TALLY_US)
    query = (
        "SELECT (time_us - :since) / :step, kind, verdict, sum(count)"
        f" FROM ({_TALLIES if is_tallied else _SINGLE_EVENTS})"
        " WHERE time_us >= :since AND time_us < :until GROUP BY 1, 2, 3"
    )
    kinds, verdicts = defaultdict[int, Counter[str]](Counter), defaultdict[int, Counter[str]](Counter)
    with reading(path) as connection:
        rows = connection.execute(query, {"since": since_us, "until": until_us, "step": step_us})
        for step, kind, verdict, total in rows:
            (verdicts if verdict else kinds)[step][verdict or kind] = total
    return {step: Counts(each["read"], each["rejected"], each["no-read"]) for step, each in kinds.items()} | {
        step: Counts(each["pass"], each["mismatch"], each["no-read"]) for step, each in verdicts.items()
    }


def outages(path: Path, since_us: int, until_us: int) -> list[Outage]:
    query = "SELECT began_us, ended_us, cause FROM outages WHERE began_us < ? AND coalesce(ended_us, ?) > ?"
    with reading(path) as connection:
        return list(map(Outage._make, connection.execute(query, (until_us, until_us, since_us))))


def likenesses(path: Path, after: int, through: int) -> Iterator[tuple[Event, int]]:
    """Groups of events that are alike in all that an output chooses by: one of each, and their number."""
    groups = (
        "SELECT min(seq) AS seq, count(*) AS size FROM events WHERE seq > ? AND seq <= ?"
        """ GROUP BY kind, verdict, "trigger" IS NULL, json_extract(details, '$.in_record')"""
    )
    query = f"SELECT {schema.COLUMNS}, size FROM ({groups}) JOIN events USING (seq)"
    for start in range(after, through, _NUMBERS_AT_ONCE):
        with reading(path) as connection:
            rows = connection.execute(query, (start, min(start + _NUMBERS_AT_ONCE, through))).fetchall()
        yield from ((Event.from_row(row[:-1]), row[-1]) for row in rows)
