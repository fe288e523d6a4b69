"""What the log holds beside events: outputs' places, refusals, requests to send again, and outages."""

import logging
import sqlite3
import threading
import time
from collections.abc import Sequence

from edge.service.events import Event
from edge.service.log import file
from edge.service.log.cursors import Receiver, inherit
from edge.service.log.requests import Resend
from edge.service.log.store import Statement, Store

_logger = logging.getLogger(__name__)
_MOST_OUTAGES = 1000
_MOST_UNWRITTEN = 20_000
_OUTAGE_SINCE_THE_LAST_SIGN = """
INSERT INTO outages SELECT max(time_us, (SELECT coalesce(max(ended_us), 0) FROM outages)), NULL, ?, seq
FROM events WHERE seq = ? AND NOT EXISTS (SELECT 1 FROM outages WHERE ended_us IS NULL)"""


class Ledger:
    """Any thread may use it. Changes are written with the next events, or seconds later, so a crash may
    repeat a delivery but skips none."""

    def __init__(self, store: Store, outputs: Sequence[str]) -> None:
        self.last_seq = store.last_seq
        self.dropped_undelivered = 0
        self.refusal_counts: dict[str, int] = {}
        self.abandoned: list[str] = []
        """A warning for each output that was removed while events waited for it."""
        self._guard = threading.Lock()
        self._statements: list[Statement] = []
        self._resends: list[tuple[str, Resend]] = []
        self._refreshed: object = None
        self._earlier_cursors = store.cursors_at_start
        self._cursors = {key: seq for key, seq in self._earlier_cursors.items() if key.output in outputs}
        known = {receiver.output for receiver in self._earlier_cursors}
        gone = known - store.removed_outputs - set(outputs)
        self._settle(gone, [name for name in outputs if name not in known])
        for name in outputs:
            self.open_cursor(name)

    def open_cursor(self, output: str, client: str = "") -> int:
        """The last event that was delivered there. A new place starts now, not with the log's history."""
        receiver = Receiver(output, client)
        with self._guard:
            return self._cursors.setdefault(receiver, self._earlier_cursors.pop(receiver, self.last_seq))

    def move_cursor(self, output: str, seq: int, client: str = "") -> None:
        with self._guard:
            self._cursors[Receiver(output, client)] = seq

    def client_cursors(self, output: str) -> dict[str, int]:
        with self._guard:
            return {
                key.client: seq for key, seq in self._cursors.items() if key.output == output and key.client
            }

    def forget_cursor(self, output: str, client: str) -> None:
        with self._guard:
            for cursors in (self._cursors, self._earlier_cursors):
                cursors.pop(Receiver(output, client), None)
            self._add("DELETE FROM cursors WHERE output = ? AND client = ?", output, client)

    def note_refusal(self, output: str, events: Sequence[Event], reason: str) -> None:
        """The receiver will not take these events, and the output goes on without them."""
        with self._guard:
            for event in events:
                self._add("INSERT OR REPLACE INTO refusals VALUES (?, ?, ?)", event.seq, output, reason)
            count = self.refusal_counts.get(output, 0) + len(events)
            self.refusal_counts = self.refusal_counts | {output: count}

    def next_resend(self, output: str) -> Resend | None:
        return next((resend for name, resend in self._resends if name == output), None)

    def note_resent(self, resend: Resend, through: int) -> None:
        with self._guard:
            moved = [
                (output, each._replace(first=through + 1) if each.id == resend.id else each)
                for output, each in self._resends
            ]
            self._resends = [(output, each) for output, each in moved if each.first <= each.last]
            self._add("UPDATE resends SET first = ? WHERE id = ?", through + 1, resend.id)
            self._add("DELETE FROM resends WHERE first > last")

    def note_outage(self, cause: str | None) -> None:
        """From now on no frames come, for this cause. With None they come again."""
        now_us = round(time.time() * 1e6)
        with self._guard:
            self._add("UPDATE outages SET ended_us = ? WHERE ended_us IS NULL", now_us)
            if cause is not None:
                self._add("INSERT INTO outages VALUES (?, NULL, ?, ?)", now_us, cause, self.last_seq)
                self._add("DELETE FROM outages WHERE rowid <= last_insert_rowid() - ?", _MOST_OUTAGES)

    def note_unrecorded_outage(self, cause: str) -> None:
        """At a start. A kill or a power cut left no note, and came some time after the last sign of life."""
        with self._guard:
            self._add(_OUTAGE_SINCE_THE_LAST_SIGN, cause, self.last_seq)

    def _settle(self, gone: set[str], new: Sequence[str]) -> None:
        """Outputs that have left the configuration were renamed if others have entered it."""
        if gone and new:
            self._cursors |= inherit(self._earlier_cursors, gone, new)
        for name in gone:
            if new:
                self._add("DELETE FROM cursors WHERE output = ?", name)
                for table in ("refusals", "resends"):
                    self._add(f"UPDATE OR REPLACE {table} SET output = ? WHERE output = ?", new[0], name)
            else:
                self._add("UPDATE cursors SET removed_at = ? WHERE output = ?", self.last_seq, name)

    def _add(self, query: str, *parameters: object) -> None:
        if len(self._statements) < _MOST_UNWRITTEN:  # A disk may stay full for months.
            self._statements.append((query, parameters))

    def _unwritten(self) -> tuple[dict[Receiver, int], list[Statement]]:
        with self._guard:
            return dict(self._cursors), list(self._statements)

    def _mark_written(self, statements: Sequence[Statement]) -> None:
        with self._guard:
            del self._statements[: len(statements)]
            if statements:
                self._refreshed = None

    def _refresh(self, connection: sqlite3.Connection) -> None:
        """Take in what pruning and `edge log` have changed."""
        state = [
            file.number(connection, each)
            for each in ("PRAGMA data_version", "SELECT pruned_through FROM log")
        ]
        if state == self._refreshed:
            return
        counts = dict(connection.execute("SELECT output, count(*) FROM refusals GROUP BY output"))
        resends = connection.execute("SELECT output, id, first, last FROM resends ORDER BY id").fetchall()
        abandoned = [
            f"events {first} to {last} were not delivered to the output {output!r}, which has been removed;"
            " put it back, send them elsewhere with `edge log --resend`, or give up with `edge log --forget`"
            for output, first, last in connection.execute(
                "SELECT output, max(min(seq), pruned_through) + 1 AS first, removed_at FROM cursors, log"
                " GROUP BY output HAVING first <= removed_at"
            )
        ]
        with self._guard:
            if self._statements:  # The file is not up to date.
                return
            self.refusal_counts, self._refreshed = counts, state
            self._resends = [(output, Resend(*rest)) for output, *rest in resends]
        for warning in abandoned if len(abandoned) > len(self.abandoned) else ():
            _logger.warning("%s", warning)
        self.abandoned = abandoned

    def _report_loss(self, gone: Sequence[range], reason: str) -> None:
        cursors, _ = self._unwritten()
        for output in dict.fromkeys(receiver.output for receiver in cursors):
            seq = min(seq for receiver, seq in cursors.items() if receiver.output == output)
            lost = [part for each in gone if (part := range(max(each.start, seq + 1), each.stop))]
            if count := sum(map(len, lost)):
                self.dropped_undelivered += count
                _logger.error(
                    f"EVENTS LOST: {count} (seq {lost[0][0]} to {lost[-1][-1]}) were dropped undelivered"
                    f" to the output {output!r}, because {reason}"
                )
