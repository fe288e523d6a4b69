"""From frames to events."""

import math
import time
from dataclasses import replace
from datetime import date
from itertools import count
from typing import Any

from edge.errors import EdgeError
from edge.formats import FORMATS
from edge.frames import Gray
from edge.geometry import Corners, as_corners
from edge.reader import Reader
from edge.results import Read
from edge.service.clock import is_synchronised
from edge.service.config import Accept, Config
from edge.service.events import Event, new_event
from edge.service.records.recorder import Recorder
from edge.service.records.rules import Rules
from edge.service.sources import Frame, Source
from edge.service.triggers import Triggers
from edge.service.triggers.answers import CodesInView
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
        self._frame_time, self._origin = 0.0, source.name
        self._accept = config.accept
        self._recorder = Recorder(config, self._event) if config.record.codes else None
        self._codes_in_view = CodesInView()

    def take_rules(self, accept: Accept, rules: Rules) -> None:
        self._accept = accept
        if self._recorder:
            rules.take_over(self._recorder.rules)
            self._recorder.rules = rules

    def clock_warning(self) -> str | None:
        codes = self._recorder.rules.record.codes if self._recorder else ()
        if any(code.not_expired for code in codes) and not is_synchronised():
            return f"the clock is not synchronised, and expiry is judged by its date, {date.today()}"
        return None

    def process(self, frame: Frame | None) -> list[Event]:
        """The events that are due after this frame, or after a tick without one."""
        now = time.monotonic()
        events = []
        if frame:
            captured = frame.time if self._source.is_live else now
            self._frame_time = frame.time if frame.picture is None else captured
            self._origin = frame.picture or self._source.name
            image = self._within_region(frame.image)
            if self._recorder:
                self._recorder.note_frame(image, self._frame_time, captured)
            if frame.picture is None:
                happened = self._follow(image, age_ms=(now - captured) * 1000)
            else:
                happened = self._read_picture(image, captured)
            events = self._events(happened, captured, is_last=False)
        return self._answers(now) if self._triggers else events

    def finish(self) -> list[Event]:
        events = self._events(self._tracker.finish(), time.monotonic(), is_last=True)
        return self._answers(math.inf) if self._triggers else events

    def in_view(self) -> list[Label]:
        """What the last frame showed, with corners in the whole frame's pixels."""
        return [replace(label, corners=self._in_frame(label.corners)) for label in self._labels()]

    def _labels(self) -> list[Label]:
        return self._pictured + self._tracker.in_view()

    def _follow(self, image: Gray, age_ms: float) -> list[LabelEvent]:
        # The budget runs from the capture, but a frame that comes late still gets half of it.
        budget_ms = self._budget_ms and max(self._budget_ms - age_ms, self._budget_ms / 2)
        happened = self._tracker.update(image, self._frame_time, budget_ms)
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

    def _events(self, happened: list[LabelEvent], captured: float, is_last: bool) -> list[Event]:
        """Those that are due if there is no trigger. If there is one, its windows take note."""
        wanted = (each for each in happened if each.kind != "left" or self._logs_leaving(each))
        events = [self._label_event(each, captured) for each in wanted]
        if self._recorder:
            self._recorder.note_labels(happened, self._labels(), self._accept.refusal)
            if not self._triggers:
                return events + self._recorder.passed(is_last)
            self._recorder.note_windows(self._triggers.windows())
        elif self._triggers:
            seen = (each for each in self._labels() if each.last_seen == self._frame_time)
            self._codes_in_view.note(self._triggers.windows(), seen, captured)
        return events

    def _logs_leaving(self, left: LabelEvent) -> bool:
        """Only of a label whose read was logged as one."""
        return (
            self._config.tracking.left_events
            and left.read is not None
            and not self._accept.refusal(left.read)
        )

    def _label_event(self, happened: LabelEvent, captured: float) -> Event:
        seen = captured - (self._frame_time - happened.seconds) * self._source.is_live
        details = {"label": happened.label, "reason": happened.reason, "in_record": self._recorder and True}
        if happened.kind == "left":
            details["kind"] = "left"
        if self._unread and happened.picture is not None:
            details["crop"] = self._unread.add(happened.picture, time.time() - (time.monotonic() - seen))
        return self._event(seen, happened.corners, happened.read, **details)

    def _event(self, captured: float, corners: Corners | None, read: Read | None, **details: Any) -> Event:
        if refusal := read and self._accept.refusal(read):
            details |= {"kind": "rejected", "reason": refusal}
        when, place = time.time() - (time.monotonic() - captured), corners and self._in_frame(corners)
        return new_event(self._config.device, self._origin, when, place, read, **details)

    def _answers(self, now: float) -> list[Event]:
        """In the order of their triggers, since a plain receiver can tell them apart by nothing else."""
        assert self._triggers
        events: list[Event] = []
        for window in self._triggers.windows():
            is_closed = now >= window.closes
            if self._recorder:
                answer = self._recorder.answer(window, is_closed)
            else:
                answer = self._codes_in_view.answer(window, self._event) if is_closed else []
            if not answer:
                break
            self._triggers.note_answer(window)
            events += answer
        return events
