"""The reads of one frame so far: duplicates merged, contradictions dropped."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from edge.formats import FORMATS
from edge.frames import Gray
from edge.geometry import Quad
from edge.ladder.linear.parts import are_parts_of_one, joined
from edge.results import Read

_CELL = (
    128  # Pixels a side of the squares under which reads are filed, so that a crowd costs no more for each.
)
_SAME_CODE_OVERLAP = 0.25  # Of the smaller; like values that overlap more are one code.
_SAME_PLACE_OVERLAP = 0.6  # Of the smaller; unlike values that overlap more contradict each other.


def _cells(left: int, top: int, right: int, bottom: int) -> Iterator[tuple[int, int]]:
    return product(range(left // _CELL, right // _CELL + 1), range(top // _CELL, bottom // _CELL + 1))


class _Entry:
    def __init__(self, read: Read, owner: int) -> None:
        self.read, self.owner, self.quad = read, owner, Quad(read.corners)
        self.linear = FORMATS[read.format].kind == "linear"
        self.stands = True
        self.whole: _Entry | None = None
        """The earlier read of the same code."""
        self.reported = read
        """Grown by the later reads of the same code."""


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
        has_halves = FORMATS[read.format].layout in ("bars", "rows")
        reach = int(new.quad.size[0]) if has_halves else 0
        for known in self._near(new.quad, reach):
            overlap = new.quad.overlap(known.quad)
            if read.bytes == known.read.bytes and read.format == known.read.format:
                if overlap > _SAME_CODE_OVERLAP or (
                    has_halves and are_parts_of_one(self._frame, read, known.read)
                ):
                    new.stands, new.whole = False, new.whole or known.whole or known
            elif overlap > _SAME_PLACE_OVERLAP:
                for loser in _losers(new, known):
                    loser.stands = False
        if new.whole and new.linear:
            new.whole.reported = joined(new.whole.reported, read)
        self._entries.append(new)
        for cell in _cells(*new.quad.box):
            self._by_cell[cell].append(new)
        return new.stands

    def cover(self, quad: Quad) -> float:
        """The share of its area that reads account for."""
        return sum(quad.share_in(entry.quad) for entry in self._near(quad, 0))

    def read_in(self, quad: Quad) -> tuple[Read | None, bool]:
        """A read of any format that lies there, and whether it stands or was contradicted."""
        there = (entry for entry in self._near(quad, 0) if quad.overlap(entry.quad) > _SAME_CODE_OVERLAP)
        entry = max(there, key=lambda entry: entry.stands, default=None)
        return (entry.read, entry.stands) if entry else (None, False)

    def by_owner(self, count: int) -> list[list[Read]]:
        reads: list[list[Read]] = [[] for _ in range(count)]
        for entry in self._entries:
            if entry.stands and entry.read.format in self._wanted:
                reads[entry.owner].append(entry.reported)
        return reads

    def _near(self, quad: Quad, reach: int) -> Iterable[_Entry]:
        """Those whose upright box comes this near."""
        left, top, right, bottom = quad.box
        left, top, right, bottom = left - reach, top - reach, right + reach, bottom + reach
        near: dict[_Entry, None] = {}
        for cell in _cells(left, top, right, bottom):
            for entry in self._by_cell.get(cell, ()):
                box = entry.quad.box
                if box[0] <= right and left <= box[2] and box[1] <= bottom and top <= box[3]:
                    near[entry] = None
        return near


def _losers(*rivals: _Entry) -> list[_Entry]:
    """Of two values in one place, error correction vouches for a matrix code's. Two linear ones cancel,
    unless the shorter is open-ended and so a fragment of the longer."""
    linear = [entry for entry in rivals if entry.linear]
    if len(linear) == 2:
        (short_length, short), (long_length, _) = sorted(
            ((entry.quad.size[0], entry) for entry in linear), key=lambda pair: pair[0]
        )
        if FORMATS[short.read.format].ends != "closed" and short_length < 0.95 * long_length:
            return [short]
    return linear
