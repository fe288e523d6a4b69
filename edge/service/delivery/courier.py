"""Carrying the log's events to one receiver."""

import logging
import math
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from edge.service.delivery.ages import Ages
from edge.service.delivery.waiting import Waiting
from edge.service.events import Event
from edge.service.log.journal import EventsGone, Journal
from edge.service.log.requests import Resend
from edge.service.outputs import ACKNOWLEDGEMENT_SECONDS, LATE_SECONDS, Missed, Output, Policy, Refused, Site
from edge.service.retry import Trouble

_logger = logging.getLogger(__name__)
_IDLE_SECONDS = 0.25
_SECONDS_BETWEEN_LOOKS = 0.005  # For acknowledgements.
_TRIES_OF_A_REFUSED_EVENT = 3
_REFUSALS_THAT_MEAN_FAILURE = 3  # So many in a row are the receiver's fault, not the events'.


@dataclass
class Route:
    """What all connections of one output share."""

    policy: Policy
    journal: Journal
    site: Site
    ages: Ages
    too_old: int = 0
    """Events of this run that were left out for their age."""
    _last_too_old: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self.waiting = Waiting(self.journal, self.policy.wants)

    def note_too_old(self, events: Sequence[Event]) -> None:
        if events[-1].seq > self._last_too_old:
            self.too_old, self._last_too_old = self.too_old + len(events), events[-1].seq


class Delivery(ABC):
    """One output at work, as the daemon and the monitor see it."""

    def __init__(self, route: Route) -> None:
        self.route, self.name = route, route.policy.name
        self.trouble = Trouble(f"output {self.name!r}")

    @property
    @abstractmethod
    def place(self) -> int:
        """The last event that has been delivered or passed over."""

    @property
    def backlog(self) -> int:
        return self.route.journal.last_seq - self.place

    @property
    def waiting(self) -> int:
        """The part of the backlog that will be sent."""
        return self.route.waiting.after(self.place)

    @property
    @abstractmethod
    def running(self) -> bool: ...

    @property
    def failing_seconds(self) -> float:
        return self.trouble.seconds

    def absent_clients(self) -> dict[str, int]:
        """Of a server: how many events wait for each known client that is not connected."""
        return {}

    @abstractmethod
    def finish(self) -> None:
        """End once all is delivered, or at the next failure."""

    @abstractmethod
    def wait(self, seconds: float) -> None: ...

    @abstractmethod
    def abandon(self) -> None:
        """What is left goes out in the next run."""


@dataclass
class _Load:
    """Events that are on their way, or that were passed over behind others that are."""

    through: int
    events: Sequence[Event]
    resend: Resend | None
    position: float = math.inf
    """They have arrived once the output has this much acknowledged."""


class Courier(Delivery):
    """A thread that feeds one Output. Subclasses say where it starts, and what a failure leads to."""

    def __init__(self, route: Route, output: Output) -> None:
        super().__init__(route)
        self._journal, self._output = route.journal, output
        self._sent = self._delivered = 0
        self._loads: deque[_Load] = deque()
        self._resend: Resend | None = None
        self._resent = 0
        self._progress = 0, time.monotonic()
        self._refused_seq = self._tries = self._refusals_in_a_row = 0
        self._finishing = threading.Event()
        self._abandoned = False
        self._thread = threading.Thread(target=self._run, name=self.name, daemon=True)

    @property
    def place(self) -> int:
        return self._delivered

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def finish(self) -> None:
        self._output.hurry()
        self._finishing.set()

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def abandon(self) -> None:
        self._abandoned = True
        self._thread.join(_IDLE_SECONDS)

    @abstractmethod
    def _note_delivered(self) -> None: ...

    @abstractmethod
    def _may_go_on(self, error: BaseException) -> bool: ...

    def _run(self) -> None:
        while not self._abandoned:
            finishing = self._finishing.is_set()
            try:
                if finishing and not self.backlog and not self._journal.next_resend(self.name):
                    break
                self._step()
            except EventsGone as gone:
                self._pass_over(gone.through)
            except (OSError, UnicodeError) as error:  # A bad host name gives the latter.
                self._collect()
                if isinstance(error, Refused) and self._loads:
                    self._note_refusal(self._loads[0], error)
                self._output.disconnect()
                self._loads.clear()
                self._sent, self._resend = self._delivered, None
                if not self._may_go_on(error) or (finishing and not self._is_isolated(error)):
                    break
        self._collect()
        self._output.close()

    def _step(self) -> None:
        self._output.connect()
        if self._finishing.is_set():
            self._output.hurry()
        self._collect()
        if self._loads and time.monotonic() - self._progress[1] > ACKNOWLEDGEMENT_SECONDS:
            raise TimeoutError("the receiver does not acknowledge")
        if self._loads and (self._tries or (self._resend and self._resent >= self._resend.last)):
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            return
        for events in self._loads_of(self._next_events()):
            if self._abandoned:
                return
            if self._is_due(events):
                self._send(events)
            else:
                self._pass_over(events[-1].seq)
            self._collect()
            if self._tries:  # What followed a refused event would arrive again with each try.
                return

    def _next_events(self) -> Sequence[Event]:
        if self._resend and self._resent >= self._resend.last:
            self._resend = None
        if not self._resend and (resend := self._journal.next_resend(self.name)):
            self._resend, self._resent = resend, resend.first - 1
        if self._resend:
            events = [
                each for each in self._journal.events_after(self._resent) if each.seq <= self._resend.last
            ]
            if not events:
                raise EventsGone(self._resend.last)
            return events
        is_hurried = self._loads or self._finishing.is_set()
        events = self._journal.events_after(
            self._sent, _SECONDS_BETWEEN_LOOKS if is_hurried else _IDLE_SECONDS
        )
        self.route.ages.watch_clock()
        if events:
            self._output.connect()  # The receiver may have left meanwhile.
        return events

    def _loads_of(self, events: Sequence[Event]) -> Iterator[Sequence[Event]]:
        start = 0
        while start < len(events):
            end = start + 1 + events[start].parts_to_come * self._output.is_plain
            yield events[start:end]
            start = end

    def _is_due(self, events: Sequence[Event]) -> bool:
        route, first = self.route, events[0]
        if not route.policy.wants(first):
            return False
        is_present = route.ages.is_of_this_run(first) and not self._resend
        question = route.site.question(first.trigger) if first.trigger and is_present else None
        age = time.monotonic() - question.answered if question else route.ages.seconds(first)
        is_too_old = age > (route.policy.max_age or math.inf) or (
            self._output.is_momentary and not is_present
        )
        if first.trigger is not None and self._output.is_plain:
            if not question or age > LATE_SECONDS:
                is_too_old = True
            elif not self._output.is_waiting_for(question):
                return False
        if is_too_old:
            route.note_too_old(events)
        return not is_too_old

    def _send(self, events: Sequence[Event]) -> None:
        if not self._loads:
            self._progress = self._output.acknowledged(), time.monotonic()
        load = self._load(events[-1].seq, events)
        try:
            self._output.send(events)
        except Missed as error:
            _logger.error("output %r leaves out event %d: %s", self.name, load.through, error)
            self.route.note_too_old(events)
        load.position = self._output.sent()

    def _pass_over(self, through: int) -> None:
        position = self._loads[-1].position if self._loads else 0
        self._load(through, ()).position = position

    def _load(self, through: int, events: Sequence[Event]) -> _Load:
        if self._resend:
            self._resent = through = min(through, self._resend.last)
        else:
            self._sent = through
        self._loads.append(_Load(through, events, self._resend))
        return self._loads[-1]

    def _collect(self) -> None:
        acknowledged = self._output.acknowledged()
        if acknowledged != self._progress[0]:
            self._progress = acknowledged, time.monotonic()
        while self._loads and self._loads[0].position <= acknowledged:
            load = self._loads.popleft()
            self._settle(load)
            if load.events:
                self._tries = self._refusals_in_a_row = 0
                self.trouble.over()
        self._note_delivered()

    def _settle(self, load: _Load) -> None:
        if load.resend:
            self._journal.note_resent(load.resend, load.through)
        else:
            self._delivered = load.through

    def _note_refusal(self, load: _Load, error: Refused) -> None:
        self._tries = self._tries + 1 if load.through == self._refused_seq else 1
        self._refused_seq = load.through
        if self._tries == _TRIES_OF_A_REFUSED_EVENT:
            self._journal.note_refusal(self.name, load.events, str(error))
            _logger.error("output %r: event %d is set aside, because %s", self.name, load.through, error)
            self._settle(load)
            self._tries, self._refusals_in_a_row = 0, self._refusals_in_a_row + 1

    def _is_isolated(self, error: BaseException) -> bool:
        return isinstance(error, Refused) and self._refusals_in_a_row < _REFUSALS_THAT_MEAN_FAILURE


class ToReceiver(Courier):
    """Connects again and again. With `resumes`, its place is kept in the log from one run to the next."""

    def __init__(self, route: Route, output: Output, resumes: bool = True) -> None:
        super().__init__(route, output)
        self._resumes = resumes
        self._sent = self._delivered = (
            self._journal.open_cursor(self.name) if resumes else self._journal.last_seq
        )
        self._thread.start()

    def _step(self) -> None:
        super()._step()
        if (
            not self.backlog
            and self._refusals_in_a_row < _REFUSALS_THAT_MEAN_FAILURE
            and self._output.is_up()
        ):
            self.trouble.over()

    def _note_delivered(self) -> None:
        if self._resumes:
            self._journal.move_cursor(self.name, self._delivered)

    def _may_go_on(self, error: BaseException) -> bool:
        pause = self.trouble.failed(error)
        self._note_delivered()
        self._finishing.wait(min(pause, _IDLE_SECONDS) if self._is_isolated(error) else pause)
        return True
