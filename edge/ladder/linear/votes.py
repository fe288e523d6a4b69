"""Agreement between the bands of a strip: the step from sightings to trusted reads."""

from collections import defaultdict
from collections.abc import Callable

from edge.ladder.linear.bands import Sighting
from edge.ladder.linear.rows import RowSlopes
from edge.ladder.linear.strip import Rows, Strip
from edge.results import Read

# Bands that must agree, where two are not enough: no check character, or a weak one on few digits.
_VOTES = {"I2/5": 3, "Codabar": 3, "CODE-39": 3, "CODE-39-Ext": 3, "UPC-E": 3, "EAN-8": 3}
_STRONGLY_CHECKED = ("CODE-128", "CODE-93", "DataBar-Exp", "Telepen")
_MAJORITY = 4


def _disjoint(sightings: list[Sighting]) -> int:
    count = reached = 0
    for top, bottom in sorted((each.rows for each in sightings), key=lambda rows: rows[1]):
        if top >= reached:
            count, reached = count + 1, bottom
    return count


def _row_range(sightings: list[Sighting]) -> Rows:
    return min(each.rows[0] for each in sightings), max(each.rows[1] for each in sightings)


class Ballot:
    """The sightings in one strip. It is false while there are none."""

    def __init__(self, strip: Strip) -> None:
        self.strip = strip
        self._unread = [True] * strip.height
        self._sightings: list[Sighting] = []

    def __len__(self) -> int:
        return len(self._sightings)

    def is_open(self) -> bool:
        """Whether enough of the strip is unread to hold a code."""
        return sum(self._unread) > 0.3 * len(self._unread)

    def has_read(self) -> bool:
        return not all(self._unread)

    def poll(self, bands: list[Rows], sight: Callable[[Rows], list[Sighting]], rung: str) -> list[Read]:
        """Look at each band that no read covers yet. A disputed value waits until all of them are heard."""
        reads, known = [], len(self._sightings)
        for rows in bands:
            for sighting in sight(rows) if self._is_unread(rows) else ():
                self._sightings.append(sighting)
                reads += self._count(sighting, rung, disputed=False)
        for sighting in self._sightings[known:]:
            if self._is_unread(sighting.rows):
                reads += self._count(sighting, rung, disputed=True)
        return reads

    def _is_unread(self, rows: Rows) -> bool:
        return self._unread[sum(rows) // 2]

    def _count(self, sighting: Sighting, rung: str, disputed: bool) -> list[Read]:
        decoded, start, stop = sighting.decoded, sighting.start, sighting.stop
        votes = _VOTES.get(decoded.format, 2)
        if len(self._sightings) < votes:
            return []
        slopes = RowSlopes(self.strip.coarse[:, self.strip.coarse_columns(start, stop)])
        rows = slopes.label_rows(sighting.rows)
        values = defaultdict(list)
        for each in self._sightings:
            if rows[0] <= sum(each.rows) / 2 <= rows[1] and each.start < stop and start < each.stop:
                values[each.decoded.format, each.decoded.text].append(each)
        agreeing = values.pop((decoded.format, decoded.text))
        rivals = sum(len(group) for group in values.values() if not _stacked(agreeing, group))
        if bool(rivals) != disputed or _disjoint(agreeing) < max(votes, _MAJORITY * rivals):
            return []
        top, bottom = slopes.bar_rows(_row_range(agreeing), rows)
        self._unread[top:bottom] = [False] * (bottom - top)
        corners = self.strip.in_frame(((start, top), (stop, top), (stop, bottom), (start, bottom)))
        return [decoded.as_read(corners, sighting.module / self.strip.samples_per_pixel, rung)]


def _stacked(one: list[Sighting], other: list[Sighting]) -> bool:
    """Whether two values are two labels that touch, rather than two opinions on one."""
    (top, bottom), (other_top, other_bottom) = _row_range(one), _row_range(other)
    checked = all(group[0].decoded.format in _STRONGLY_CHECKED for group in (one, other))
    return checked and (bottom <= other_top or other_bottom <= top)
