"""The running log: makes events durable, and only then shows them to outputs."""

import logging
import queue
import secrets
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice

from edge.errors import EdgeError
from edge.service.config import Log
from edge.service.events import Event
from edge.service.log import file, history, schema
from edge.service.log.bounds import Bounds
from edge.service.log.ledger import Ledger
from edge.service.log.store import NumbersTaken, Store
from edge.service.retry import Trouble

_logger = logging.getLogger(__name__)
MOST_UNSTORED = 10_000
_RECENT = 256
_BATCH = 256
_MOST_WAITING_FRAMES = 1000
_SECONDS_BETWEEN_CURSOR_WRITES = 10
_SECONDS_EVENTS_WAIT_FOR_UPKEEP = 1
_SECONDS_AFTER_A_FAILED_REPAIR = 60
_DAMAGE = "the log was damaged"


class Journal(Ledger):
    """Its own thread does the writing, since an SD card can take a second over one flush."""

    def __init__(self, config: Log, outputs: Sequence[str] = ()) -> None:
        self._store = Store(config, outputs)
        super().__init__(self._store, outputs)
        self.trouble = Trouble(f"the log {config.path} cannot be written, so events are not stored")
        self._bounds = Bounds(self._store, config)
        self._waiting: queue.Queue[Sequence[Event] | None] = queue.Queue(_MOST_WAITING_FRAMES)
        self._in_hand: list[Sequence[Event] | None] = []
        self._recent: deque[Event] = deque(maxlen=_RECENT)
        self._unstored: deque[Event] = deque()
        self._changed = threading.Condition()
        self._damage: dict[int, Exception] = {}
        """By the generation of the file in which it was met."""
        # A restored backup or a restart on a full disk gives numbers out again, but never ids.
        self._run_id = secrets.token_hex(4)
        self._cursors_due = self._repair_allowed = 0.0
        self._closing = False
        self._report_loss(self._store.lost_at_start, _DAMAGE)
        self._store_in_hand()
        with suppress(sqlite3.Error):  # The writer meets the same trouble, and reports it.
            self._refresh(self._store.connect())
        self._thread = threading.Thread(target=self._write_until_closed, name="log", daemon=True)
        self._thread.start()

    @property
    def id(self) -> str:
        return self._store.id

    def append(self, events: Sequence[Event]) -> None:
        if not self._thread.is_alive():
            raise EdgeError("the log's writer has stopped")
        if events:
            self._waiting.put(events)

    def flush(self) -> None:
        """Wait until all that was appended is open to outputs."""
        with self._changed:
            while self._waiting.unfinished_tasks and self._thread.is_alive():
                self._changed.wait(0.1)

    def close(self) -> None:
        self._waiting.put(None)
        self._thread.join()
        self._store.close()

    def count(self, after: int, through: int, wants: Callable[[Event], bool]) -> int:
        """How many of these events are wanted. Stored ones are judged as `history.likenesses` groups them."""
        with self._changed:
            in_memory = list(self._unstored if len(self._unstored) > _RECENT else self._recent)
        first_in_memory = in_memory[0].seq if in_memory else through + 1
        try:
            stored = history.likenesses(self._store.path, after, min(through, first_in_memory - 1))
            count = sum(number for event, number in stored if wants(event))
        except EdgeError as error:
            raise OSError(error) from None
        return count + sum(after < event.seq <= through and wants(event) for event in in_memory)

    def events_after(self, seq: int, wait_seconds: float = 0) -> list[Event]:
        """The next few events, never ending within a trigger's answer."""
        with self._changed:
            if not self._changed.wait_for(lambda: self.last_seq > seq, wait_seconds):
                return []
        events = self._fetch(seq, _BATCH)
        if events and events[-1].parts_to_come:
            with suppress(EventsGone):
                events += self._fetch(events[-1].seq, events[-1].parts_to_come)
        return events

    def _fetch(self, seq: int, most: int) -> list[Event]:
        with self._changed:
            if self._recent and self._recent[0].seq <= seq + 1:
                return list(islice((event for event in self._recent if event.seq > seq), most))
            last_stored, generation = min(self._store.last_seq, self.last_seq), self._store.generation
            in_memory = [event for event in self._unstored or self._recent if event.seq > seq][:most]
        if seq >= last_stored:
            return in_memory
        try:
            with file.reading(self._store.path) as connection:
                query = f"SELECT {schema.COLUMNS} FROM events WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?"
                rows = connection.execute(query, (seq, last_stored, most)).fetchall()
            if not all(map(file.is_whole, rows)):
                raise file.damage(f"an event after {seq} is garbled")
        except sqlite3.Error as error:
            if file.is_damage(error):
                self._damage[generation] = error
            raise OSError(f"cannot read the log: {error}") from error
        if not rows and not in_memory:  # They were pruned or lost, which has been reported.
            raise EventsGone(last_stored)
        return [Event.from_row(row) for row in rows] or in_memory

    def _write_until_closed(self) -> None:
        while not self._closing:
            self._collect(wait_seconds=1)
            self._store_in_hand()
            self._tidy()
        if self._unstored:
            _logger.error("%d events could not be stored in the log", len(self._unstored))

    def _collect(self, wait_seconds: float = 0) -> None:
        with suppress(queue.Empty):
            self._in_hand.append(self._waiting.get(timeout=wait_seconds))
            while len(self._in_hand) < _MOST_WAITING_FRAMES:
                self._in_hand.append(self._waiting.get_nowait())
        self._closing |= None in self._in_hand

    def _store_in_hand(self) -> None:
        try:
            try:
                self._write()
            except NumbersTaken as taken:
                self._renumber(taken)
                self._write()
            except sqlite3.DatabaseError as error:
                if not file.is_damage(error):
                    raise
                self._damage[self._store.generation] = error
                self._write()
        except (sqlite3.Error, OSError, NumbersTaken) as error:
            self._go_on_without_the_file(error)

    def _write(self) -> None:
        if damage := self._damage.get(self._store.generation):
            self._repair(damage)
        events, (cursors, statements) = self._numbered(), self._unwritten()
        cursors_are_due = self._closing or time.monotonic() >= self._cursors_due
        is_due = statements or self.trouble.cause or (cursors_are_due and self._store.lags_behind(cursors))
        if events or self._unstored or is_due:
            self._store.write([*self._unstored, *events], cursors, statements)
            self._mark_written(statements)
            self._cursors_due = time.monotonic() + _SECONDS_BETWEEN_CURSOR_WRITES
            with self._changed:
                self._unstored.clear()
            self.trouble.over()
        self._publish(events)

    def _numbered(self) -> list[Event]:
        new = (event for batch in self._in_hand for event in batch or ())
        return [
            event._replace(seq=seq, id=f"{self.id}-{seq}-{self._run_id}")
            for seq, event in enumerate(new, self.last_seq + 1)
        ]

    def _renumber(self, taken: NumbersTaken) -> None:
        """Another file has taken the log's place, or a write that seemed to fail did reach the disk."""
        with self._changed:
            waiting = [event for event in self._unstored if event.id not in taken.ids]
            self._store.last_seq = taken.last_seq
            if waiting and waiting[0].seq <= taken.last_seq:
                first = max(taken.last_seq, self.last_seq) + 1
                waiting = [event._replace(seq=seq) for seq, event in enumerate(waiting, first)]
            self._unstored = deque(waiting)
            self._recent.clear()
            self.last_seq = waiting[-1].seq if waiting else max(taken.last_seq, self.last_seq)

    def _go_on_without_the_file(self, error: Exception) -> None:
        self.trouble.failed(error)
        self._publish([event._replace(stored=False) for event in self._numbered()])

    def _publish(self, events: list[Event]) -> None:
        """Open the events in hand to the outputs."""
        with self._changed:
            self._recent += events
            self.last_seq += len(events)
            self._unstored += (event for event in events if not event.stored)
            overflow = [self._unstored.popleft() for _ in range(len(self._unstored) - MOST_UNSTORED)]
            if overflow:
                gone = range(overflow[0].seq, overflow[-1].seq + 1)
                self._report_loss([gone], "the disk has been full too long")
            for _ in self._in_hand:
                self._waiting.task_done()
            self._in_hand = []
            self._changed.notify_all()

    def _repair(self, damage: Exception) -> None:
        started = time.monotonic()
        if started < self._repair_allowed:
            raise OSError(f"it is damaged ({damage}), and could not be repaired")

        def keep_events_moving() -> None:
            if time.monotonic() - started > _SECONDS_EVENTS_WAIT_FOR_UPKEEP:
                self._collect()
                self._go_on_without_the_file(OSError("it is being repaired"))

        self._repair_allowed = started + _SECONDS_AFTER_A_FAILED_REPAIR
        places = {
            receiver.output: seq for receiver, seq in self._unwritten()[0].items() if not receiver.client
        }
        self._report_loss(self._store.repair(damage, places, keep_events_moving), _DAMAGE)
        self._repair_allowed = self._cursors_due = 0.0

    def _tidy(self) -> None:
        started = time.monotonic()

        def keep_events_moving() -> None:
            if time.monotonic() - started > _SECONDS_EVENTS_WAIT_FOR_UPKEEP:
                self._collect()
                self._store_in_hand()

        if self.trouble.cause:
            return
        try:
            for gone in self._bounds.prune_for_size():
                self._report_loss([gone], "the log has reached log.max_megabytes")
                keep_events_moving()
            self._bounds.prune_for_age()
            self._bounds.limit_write_ahead(keep_events_moving)
            self._refresh(self._store.connect())
        except (sqlite3.Error, OSError) as error:
            if file.is_damage(error):
                self._damage[self._store.generation] = error
            else:
                self.trouble.failed(error)


class EventsGone(Exception):
    """The events asked for are no longer in the log."""

    def __init__(self, through: int) -> None:
        self.through = through
