"""From labels to the events of records."""

import math
from collections.abc import Callable, Sequence

from edge.frames import Gray
from edge.geometry import Corners
from edge.results import Read
from edge.service.config import Config
from edge.service.events import Event
from edge.service.records.grouping import Group
from edge.service.records.passing import PassingObjects
from edge.service.records.rules import Rules
from edge.service.records.sightings import Sightings
from edge.service.records.triggered import TriggeredObjects
from edge.service.triggers import Window
from edge.tracking.labels import Label, LabelEvent


class Recorder:
    """Works in the pixels of the view, which is `region` or else the frame."""

    def __init__(self, config: Config, make_event: Callable[..., Event]) -> None:
        self.rules = Rules(config.record, config.log.path)
        self._make_event = make_event
        self._sightings = Sightings(config.tracking.away_seconds)
        self._passing = PassingObjects(self._sightings)
        zone, (left, top, *_) = config.trigger.zone, config.region or (0, 0)
        self._triggered = TriggeredObjects(
            self._sightings, zone and (zone[0] - left, zone[1] - top, *zone[2:])
        )
        self._view, self._seconds, self._captured = 0j, 0.0, -math.inf
        self._image: Gray | None = None

    def note_frame(self, image: Gray, seconds: float, captured: float) -> None:
        """`seconds` is the tracker's time, and `captured` the monotonic clock's."""
        self._view, self._seconds, self._captured = complex(*image.shape[::-1]), seconds, captured
        self._image = image

    def note_labels(
        self, happened: Sequence[LabelEvent], in_view: Sequence[Label], refusal: Callable[[Read], str | None]
    ) -> None:
        self._sightings.update(happened, in_view, self._seconds, refusal)
        image, self._image = self._image, None  # A camera wants its buffer back.
        if image is not None:
            self._sightings.link(image, self._seconds, self.rules.record.gap)

    def note_windows(self, windows: Sequence[Window]) -> None:
        self._triggered.note(windows, self._view, self._seconds, self._captured)

    def passed(self, is_last: bool) -> list[Event]:
        """Without a trigger: the records that are due."""
        groups = self._passing.due(self.rules.record, self._view, math.inf if is_last else self._seconds)
        return [self._record(group, self._captured) for group in groups]

    def answer(self, window: Window, is_closed: bool) -> list[Event]:
        """The object's reads and then its record, or nothing if it is too early to tell."""
        group = self._triggered.answer(window, self.rules.record, self._view, is_closed)
        if group is None:
            return []
        captured = min(max(self._captured, window.opened), window.closes)
        reads = [
            self._make_event(captured, each.corners, read, label=each.number, in_record=True)
            for each in group.members
            if (read := each.read or each.refused)
        ]
        return [*reads, self._record(group, captured)._replace(trigger=window.number, part=1, parts=1)]

    def _record(self, group: Group, captured: float) -> Event:
        verdict, reason = self.rules.judge(group.reads, captured)
        reads = {code.name: group.reads.get(code.name) for code in self.rules.record.codes}
        return self._make_event(
            captured,
            _box(group),
            None,
            kind="record",
            verdict=verdict,
            reason=reason if group.members else "no code was at the trigger's place",
            codes={name: read and read.text for name, read in reads.items()},
            codes_gs1={name: read.gs1 for name, read in reads.items() if read and read.gs1} or None,
        )


def _box(group: Group) -> Corners | None:
    """Around the labels that were seen last."""
    points = [
        corner for each in group.members if each.last_seen == group.last_seen for corner in each.corners
    ]
    if not points:
        return None
    (left, right), (top, bottom) = ((min(axis), max(axis)) for axis in zip(*points, strict=True))
    return (left, top), (right, top), (right, bottom), (left, bottom)
