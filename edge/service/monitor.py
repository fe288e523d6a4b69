"""What the daemon is doing, for the page, the health check and the metrics."""

import math
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from edge.frames import Gray
from edge.service.config import Config
from edge.service.delivery import Delivery
from edge.service.events import Event
from edge.service.feed import Feed
from edge.service.log.journal import Journal
from edge.service.sources.view import ViewCheck
from edge.service.triggers import Triggers
from edge.tracking.labels import Label

_FRAMES_AVERAGED = 60
_SECONDS_BEFORE_STUCK = 15
_SECONDS_WITHOUT_A_FRAME = 1.5  # Beyond the camera's own interval, before the page says so.


@dataclass(frozen=True)
class Snapshot:
    image: Gray
    labels: list[Label]


class Monitor:
    """The main loop writes, and the page's threads read."""

    def __init__(self, config: Config, feed: Feed, journal: Journal, deliveries: Sequence[Delivery]) -> None:
        self.config, self.feed, self.journal, self.deliveries = config, feed, journal, deliveries
        self.troubles = [feed.trouble, journal.trouble]
        """Of the parts without which no code is read or stored."""
        self.frames = 0
        self.events = {"read": 0, "no-read": 0, "left": 0, "rejected": 0, "record": 0}
        self.verdicts = {"pass": 0, "mismatch": 0, "no-read": 0}
        self.last_record: Event | None = None
        self.accept = config.accept
        self.view = ViewCheck()
        self.triggers: Triggers | None = None
        self.notices: list[Callable[[], str | None]] = []
        """Each may give a warning."""
        self._stage_ms = Counter[str]()
        self._latest: deque[tuple[float, dict[str, float]]] = deque(maxlen=_FRAMES_AVERAGED)
        self._last_turn = time.monotonic()
        self._changed = threading.Condition()
        self._snapshot: Snapshot | None = None
        self._snapshot_wanted = False
        self._is_source_down: bool | None = None

    def note_start(self) -> None:
        if self.feed.source.is_live:
            self.journal.note_unrecorded_outage("edge was not running for some of this time")

    def note_stop(self) -> None:
        if self.feed.source.is_live:
            self.journal.note_outage("edge was stopped")

    def note_turn(self, events: Sequence[Event]) -> None:
        self._last_turn = time.monotonic()
        for event in events:
            self.events[event.kind] += 1
            if event.verdict:
                self.verdicts[event.verdict] += 1
                self.last_record = event
        cause = self.feed.trouble.cause
        if self.feed.source.is_live and (cause or self.frames) and bool(cause) != self._is_source_down:
            self._is_source_down = bool(cause)
            self.journal.note_outage(cause)

    def note_frame(self, image: Gray, stage_ms: dict[str, float], labels: Callable[[], list[Label]]) -> None:
        self.view.note(image, time.monotonic())
        with self._changed:
            self.frames += 1
            self._stage_ms.update(stage_ms)
            self._latest.append((time.monotonic(), stage_ms))
            if self._snapshot_wanted:
                self._snapshot, self._snapshot_wanted = Snapshot(image.copy(), labels()), False
                self._changed.notify_all()

    def snapshot(self, wait_seconds: float) -> Snapshot | None:
        """The next frame. No frame is copied unless somebody asks."""
        with self._changed:
            self._snapshot_wanted = True
            earlier = self._snapshot
            self._changed.wait_for(lambda: self._snapshot is not earlier, wait_seconds)
            return None if self._snapshot is earlier else self._snapshot

    def total_stage_ms(self) -> dict[str, float]:
        with self._changed:
            return dict(self._stage_ms)

    def pace(self) -> tuple[float, dict[str, float]]:
        """Of late: frames a second, and each stage's milliseconds a frame."""
        with self._changed:
            latest = list(self._latest)
        if len(latest) < 2:
            return 0.0, {}
        stages = dict.fromkeys(stage for _, stage_ms in latest for stage in stage_ms)
        means = {stage: sum(each.get(stage, 0) for _, each in latest) / len(latest) for stage in stages}
        return (len(latest) - 1) / (time.monotonic() - latest[0][0]), means

    def has_frames(self) -> bool:
        """Whether frames are being read at this moment."""
        with self._changed:
            silence = time.monotonic() - self._latest[-1][0] if self._latest else math.inf
        return silence < _SECONDS_WITHOUT_A_FRAME + 1 / self.config.camera.frame_rate

    def reading_faults(self) -> list[str]:
        """Whatever keeps codes from being read or stored."""
        faults = [f"{each.subject}: {each.cause}" for each in self.troubles if each.cause]
        if time.monotonic() - self._last_turn > _SECONDS_BEFORE_STUCK:
            faults.append("the main loop is stuck")
        if (blindness := self.view.describe()) and self._is_blind_too_long():
            faults.append(blindness)
        if not self.frames and not faults:
            faults.append("waiting for the first frame")
        return faults

    def _is_blind_too_long(self) -> bool:
        limit = self.config.camera.blind_alarm_seconds
        return limit is not None and self.view.seconds >= limit

    def faults(self) -> list[str]:
        """What fails the health check: those, and outputs that have been failing for too long."""
        return self.reading_faults() + [_describe(each) for each in self.deliveries if _is_alarming(each)]

    def headline(self) -> str:
        """The faults for systemd, without the counts, which would hold up the main loop."""
        failing = [
            f"{each.trouble.subject}: {each.trouble.cause}" for each in self.deliveries if _is_alarming(each)
        ]
        return "; ".join(self.reading_faults() + failing) or "reading"

    def warnings(self) -> list[str]:
        """Trouble with receivers, which the log bridges."""
        warnings = [
            _describe(each) for each in self.deliveries if each.trouble.cause and not _is_alarming(each)
        ]
        for each in self.deliveries:
            warnings += [
                f"{each.trouble.subject}: {address} is not connected; {count} events are waiting for it"
                for address, count in each.absent_clients().items()
            ]
            if count := self.journal.refusal_counts.get(each.name):
                warnings.append(
                    f"{each.trouble.subject}: {count} events are set aside; see `edge log --refused`"
                )
        warnings += self.journal.abandoned
        warnings += filter(None, (notice() for notice in self.notices))
        if (blindness := self.view.describe()) and not self._is_blind_too_long():
            warnings.append(blindness)
        if self.journal.dropped_undelivered:
            warnings.append(f"{self.journal.dropped_undelivered} events were dropped before their delivery")
        return warnings

    def summary(self) -> dict[str, Any]:
        """For `edge doctor`."""
        return {
            "faults": self.faults(),
            "warnings": self.warnings(),
            "source_fault": self.feed.trouble.cause,
            "frames": self.frames,
            "triggers": self.triggers.count if self.triggers else 0,
            "frames_a_second": self.pace()[0],
            "outputs": {
                each.name: {"fault": each.trouble.cause, "backlog": each.waiting} for each in self.deliveries
            },
        }


def _is_alarming(delivery: Delivery) -> bool:
    return delivery.failing_seconds > delivery.route.policy.alarm_seconds


def _describe(delivery: Delivery) -> str:
    return f"{delivery.trouble.subject}: {delivery.trouble.cause}; {delivery.waiting} events are waiting"
