"""From frames to events."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from edge.errors import EdgeError
from edge.formats import FORMATS
from edge.frames import Gray
from edge.geometry import Corners, as_corners
from edge.reader import Reader
from edge.results import Read
from edge.service.config import Config
from edge.service.events import Event, new_event
from edge.service.sources import Frame, Source
from edge.service.triggers import Triggers, Window
from edge.service.unread import UnreadFolder
from edge.tracking.labels import Label, LabelEvent
from edge.tracking.tracker import Tracker

LIVE_BUDGET_MS = 100.0


class Pipeline:
    def __init__(self, config: Config, source: Source, triggers: Triggers | None) -> None:
        self.stage_ms: dict[str, float] = {}
        self._config, self._source, self._triggers = config, source, triggers
        self._budget_ms = config.budget_ms or (LIVE_BUDGET_MS if source.is_live else None)
        self._reader = Reader(**config.reader_keywords() | {"budget_ms": self._budget_ms})
        tracking = config.tracking
        self._unread = tracking.unread_folder and UnreadFolder(tracking.unread_folder, tracking.unread_most)
        self._tracker = Tracker(self._reader, tracking.away_seconds)
        self._pictured: list[Label] = []
        self._picture_numbers = count(1)
        self._frame_time = 0.0

    def process(self, frame: Frame | None) -> list[Event]:
        """The events that are due after this frame, or after a tick without one."""
        now = time.monotonic()
        events = []
        if frame:
            captured = frame.time if self._source.is_live else now
            self._frame_time = frame.time
            happened = self._read(frame, age_ms=(now - captured) * 1000)
            events = self._events(happened, frame.picture or self._source.name, captured)
            if self._triggers:
                self._triggers.note(self._showings(), captured)
        return self._answers(now) if self._triggers else events

    def finish(self) -> list[Event]:
        events = self._events(self._tracker.finish(), self._source.name, time.monotonic())
        return self._answers(math.inf) if self._triggers else events

    def in_view(self) -> list[Label]:
        """What the last frame showed, with corners in the whole frame's pixels."""
        return [replace(label, corners=self._in_frame(label.corners)) for label in self._labels()]

    def _labels(self) -> list[Label]:
        return self._pictured + self._tracker.in_view()

    def _read(self, frame: Frame, age_ms: float) -> list[LabelEvent]:
        image = self._within_region(frame.image)
        if frame.picture is not None:
            return self._read_picture(image, frame.time)
        # The budget runs from the capture, but a frame that comes late still gets half of it.
        budget_ms = self._budget_ms and max(self._budget_ms - age_ms, self._budget_ms / 2)
        happened = self._tracker.update(image, frame.time, budget_ms)
        self.stage_ms = self._tracker.stage_ms
        return happened

    def _read_picture(self, image: Gray, seconds: float) -> list[LabelEvent]:
        """A picture stands alone, so its labels come and leave at once."""
        scan = self._reader.scan(image)
        self.stage_ms = scan.stage_ms
        self._pictured = [
            Label(number, FORMATS[read.format].kind, read.corners, (0, 0), read, None, seconds)
            for read, number in zip(scan.reads, self._picture_numbers, strict=False)
        ]
        reads = [LabelEvent("read", each.number, each.read, seconds, each.corners) for each in self._pictured]
        return reads + [replace(each, kind="left") for each in reads]

    def _within_region(self, image: Gray) -> Gray:
        if not self._config.region:
            return image
        left, top, width, height = self._config.region
        if left >= image.shape[1] or top >= image.shape[0]:
            raise EdgeError(f"region lies outside the frame of {image.shape[1]}×{image.shape[0]}")
        return image[top : top + height, left : left + width]

    def _in_frame(self, corners: Corners) -> Corners:
        left, top, *_ = self._config.region or (0, 0)
        return as_corners([(x + left, y + top) for x, y in corners])

    def _events(self, happened: list[LabelEvent], source: str, captured: float) -> list[Event]:
        events = []
        for each in happened:
            if each.kind == "left" or (each.read and not self._config.accept(each.read)):
                continue
            seen = captured - (self._frame_time - each.seconds) * self._source.is_live
            events.append(self._event(source, seen, each.corners, each.read))
            if self._unread and each.picture is not None:
                self._unread.add(each.picture, events[-1].time_us / 1e6)
        return events

    def _event(self, source: str, captured: float, corners: Corners | None, read: Read | None) -> Event:
        when = time.time() - (time.monotonic() - captured)
        return new_event(self._config.device, source, when, corners and self._in_frame(corners), read)

    def _showings(self) -> Iterator[tuple[object, Read]]:
        for label in self._labels():
            if label.read and label.last_seen == self._frame_time:
                yield label.number, replace(label.read, corners=label.corners)

    def _answers(self, now: float) -> list[Event]:
        assert self._triggers
        return [event for window in self._triggers.take_closed(now) for event in self._answer(window)]

    def _answer(self, window: Window) -> list[Event]:
        events = [
            self._event(self._source.name, captured, read.corners, read)
            for read, captured in window.reads.values()
            if self._config.accept(read)
        ] or [self._event(self._source.name, window.opened, None, None)]
        return [
            event._replace(trigger=window.number, part=part, parts=len(events))
            for part, event in enumerate(events, 1)
        ]
