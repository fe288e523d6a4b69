"""The reads of one frame so far: duplicates merged, contradictions dropped."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

import cv2
import numpy as np

from edge.formats import FORMATS
from edge.frames import Gray
from edge.ladder.linear.checks import OPEN_ENDED
from edge.ladder.linear.pose import Pose
from edge.ladder.linear.rows import are_joined
from edge.results import Corners, Read

_CELL = 128


def _cells(left: int, top: int, right: int, bottom: int) -> Iterator[tuple[int, int]]:
    return product(range(left // _CELL, right // _CELL + 1), range(top // _CELL, bottom // _CELL + 1))


class Outline:
    """Four corners, prepared for being compared many times."""

    def __init__(self, corners: Corners) -> None:
        self.points = np.array(corners, np.float32)
        self.area = cv2.contourArea(self.points) + 1e-6
        self.left, self.top, width, height = cv2.boundingRect(self.points)
        self.right, self.bottom = self.left + width, self.top + height

    def shared_area(self, other: "Outline") -> float:
        return cv2.intersectConvexConvex(self.points, other.points)[0]


class _Entry:
    def __init__(self, read: Read, owner: int) -> None:
        self.read, self.owner, self.outline = read, owner, Outline(read.corners)
        self.linear = FORMATS[read.format].kind == "linear"
        self.stands = True


class Found:
    def __init__(self, frame: Gray, wanted: frozenset[str]) -> None:
        self._frame, self._wanted = frame, wanted
        self._entries: list[_Entry] = []
        self._by_cell: defaultdict[tuple[int, ...], list[_Entry]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, read: Read, owner: int) -> bool:
        """Whether the read is new and stands. `owner` is the number of the region that gave it."""
        new = _Entry(read, owner)
        # The upper and the lower rows of these may each give the value.
        has_halves = new.linear or read.format == "PDF417"
        reach = 2 * _CELL if has_halves else 0
        for known in self._near(new.outline, reach):
            overlap = new.outline.shared_area(known.outline) / min(new.outline.area, known.outline.area)
            if read.bytes == known.read.bytes and read.format == known.read.format:
                if overlap > 0.25 or (has_halves and are_joined(self._frame, read, known.read)):
                    new.stands = False
            elif overlap > 0.6:
                for loser in _losers(new, known):
                    loser.stands = False
        self._entries.append(new)
        for cell in _cells(new.outline.left, new.outline.top, new.outline.right, new.outline.bottom):
            self._by_cell[cell].append(new)
        return new.stands

    def cover(self, outline: Outline) -> float:
        """The share of the outline that reads account for."""
        return sum(outline.shared_area(entry.outline) for entry in self._near(outline, 0)) / outline.area

    def by_owner(self, count: int) -> list[list[Read]]:
        reads: list[list[Read]] = [[] for _ in range(count)]
        for entry in self._entries:
            if entry.stands and entry.read.format in self._wanted:
                reads[entry.owner].append(entry.read)
        return reads

    def _near(self, outline: Outline, reach: int) -> Iterable[_Entry]:
        """Those whose upright box comes this near."""
        left, right = outline.left - reach, outline.right + reach
        top, bottom = outline.top - reach, outline.bottom + reach
        near: dict[_Entry, None] = {}
        for cell in _cells(left, top, right, bottom):
            for entry in self._by_cell.get(cell, ()):
                box = entry.outline
                if box.left <= right and left <= box.right and box.top <= bottom and top <= box.bottom:
                    near[entry] = None
        return near


def _losers(*rivals: _Entry) -> list[_Entry]:
    """Of two values in one place, error correction vouches for a matrix code's. Two linear ones cancel,
    unless the shorter is open-ended and so a fragment of the longer."""
    linear = [entry for entry in rivals if entry.linear]
    if len(linear) == 2:
        (short_length, short), (long_length, _) = sorted(
            ((abs(Pose.of(entry.read.corners).across), entry) for entry in linear), key=lambda pair: pair[0]
        )
        if short.read.format in OPEN_ENDED and short_length < 0.95 * long_length:
            return [short]
    return linear
