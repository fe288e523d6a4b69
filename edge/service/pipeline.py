"""From frames to events."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from edge.errors import EdgeError
from edge.frames import Gray
from edge.reader import Reader
from edge.results import Corners, Read, as_corners
from edge.service.config import Config
from edge.service.events import Event, new_event
from edge.service.sources import Frame, Source
from edge.service.triggers import Triggers, Window
from edge.service.unread import UnreadFolder
from edge.tracking.tracker import Tracker, Update

LIVE_BUDGET_MS = 100.0


@dataclass(frozen=True)
class Outline:
    corners: Corners
    read: Read | None


class Pipeline:
    def __init__(self, config: Config, source: Source, triggers: Triggers | None) -> None:
        self.stage_ms: dict[str, float] = {}
        self._config, self._source, self._triggers = config, source, triggers
        self._budget_ms = config.budget_ms or (LIVE_BUDGET_MS if source.is_live else None)
        self._reader = Reader(**config.reader_keywords() | {"budget_ms": self._budget_ms})
        tracking = config.tracking
        self._unread = tracking.unread_folder and UnreadFolder(tracking.unread_folder, tracking.unread_most)
        self._tracker = Tracker(self._reader, tracking.away_seconds, keep_crops=bool(self._unread))
        self._pictured: list[Read] = []
        self._frame_time = 0.0

    def process(self, frame: Frame | None) -> list[Event]:
        """The events that are due after this frame, or after a tick without one."""
        now = time.monotonic()
        events = []
        if frame:
            captured = frame.time if self._source.is_live else now
            update = self._read(frame, age_ms=(now - captured) * 1000)
            self.stage_ms, self._frame_time = update.stage_ms, frame.time
            events = self._events(update, frame.picture or self._source.name, captured)
            if self._triggers:
                self._triggers.note(self._showings(), captured)
        return self._answers(now) if self._triggers else events

    def finish(self) -> list[Event]:
        events = self._events(self._tracker.finish(), self._source.name, time.monotonic())
        return self._answers(math.inf) if self._triggers else events

    def outlines(self) -> list[Outline]:
        """What the last frame showed, in its own pixels."""
        return [Outline(self._in_frame(read.corners), read) for read in self._pictured] + [
            Outline(self._in_frame(track.region().corners), track.read) for track in self._tracker.in_view()
        ]

    def _read(self, frame: Frame, age_ms: float) -> Update:
        image = self._within_region(frame.image)
        if frame.picture is not None:
            scan = self._reader.scan(image)
            self._pictured = scan.reads
            return Update(scan.reads, [], scan.stage_ms)
        # The budget runs from the capture, but a frame that comes late still gets half of it.
        budget_ms = self._budget_ms and max(self._budget_ms - age_ms, self._budget_ms / 2)
        return self._tracker.update(image, frame.time, budget_ms)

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

    def _events(self, update: Update, source: str, captured: float) -> list[Event]:
        events = []
        for track in update.missed:
            last_seen = captured - (self._frame_time - track.seen) * self._source.is_live
            events.append(self._event(source, last_seen, track.region().corners, None))
            if self._unread and track.crop is not None:
                self._unread.add(track.crop, events[-1].time_us / 1e6)
        accepted = filter(self._config.accept, update.shown)
        return events + [self._event(source, captured, read.corners, read) for read in accepted]

    def _event(self, source: str, captured: float, corners: Corners | None, read: Read | None) -> Event:
        when = time.time() - (time.monotonic() - captured)
        return new_event(self._config.device, source, when, corners and self._in_frame(corners), read)

    def _showings(self) -> Iterator[tuple[object, Read]]:
        yield from ((object(), read) for read in self._pictured)
        for track in self._tracker.in_view():
            if track.read and track.is_known:
                yield track.showing, replace(track.read, corners=track.region().corners)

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
