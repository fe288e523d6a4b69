"""A trigger's answer where no record is configured: every code that was in view during its window."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from edge.results import Read
from edge.service.events import Event
from edge.service.triggers import Window
from edge.tracking.labels import Label


class CodesInView:
    def __init__(self) -> None:
        self._reads: dict[Window, dict[int, tuple[Read, float]]] = {}
        """By label, each with the time of its capture."""

    def note(self, windows: Sequence[Window], seen: Iterable[Label], captured: float) -> None:
        covering = [self._reads.setdefault(each, {}) for each in windows if each.covers(captured)]
        for label in seen if covering else ():
            for reads in covering:
                if label.read and label.number not in reads:
                    reads[label.number] = replace(label.read, corners=label.corners), captured

    def answer(self, window: Window, make_event: Callable[..., Event]) -> list[Event]:
        """Refused reads come first, and are no part of the answer."""
        events = [
            make_event(captured, read.corners, read, label=number)
            for number, (read, captured) in self._reads.pop(window, {}).items()
        ]
        parts = [each for each in events if each.kind == "read"] or [make_event(window.opened, None, None)]
        return [each for each in events if each.kind == "rejected"] + [
            event._replace(trigger=window.number, part=part, parts=len(parts))
            for part, event in enumerate(parts, 1)
        ]
