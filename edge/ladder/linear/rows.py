"""Which rows of a strip belong to one label, and where the next labels lie."""

from itertools import groupby

from edge.frames import Gray
from edge.geometry import Corners
from edge.ladder.climb import Attempt, Depth
from edge.ladder.linear.pose import BarPose
from edge.ladder.linear.strip import Rows, Strip
from edge.native import core

_BLANK = 0.25  # Share of the bars' slopes below which a row is blank.
_LIKE_ROWS = 0.78  # Share of the known rows' likeness, from which the next row continues the bars.
_FAINT_ROWS = 0.4  # The same for two rows' energy together.
_LEAST_NEIGHBOUR = 0.35  # Of a code's height, that bars beside it must have.
_LASTING_BARS = 0.6  # Likeness of their top and bottom.
_PROBE_HEIGHTS, _PROBE_LENGTH = 5, 0.45  # Of the code's, in which neighbours are looked for.
_PROBE_WIDTH, _PROBE_ROWS = 192, 72


class RowSlopes:
    """The contrast in each row of upright bars, and how well the next row continues it."""

    def __init__(self, tones: Gray) -> None:
        self._thirds, self._energy, self._likeness = core.row_slopes(tones)

    def label_rows(self, known: Rows) -> Rows:
        """The rows around `known` ones up to a blank line, beyond which the same value is another label.

        Each third of the length may meet the line on a row of its own, since a strip is never quite level.
        """
        top, bottom = known
        for third in self._thirds:
            blank = _BLANK * max(third[slice(*known)])
            first, end = known
            while first > 0 and third[first - 1] > blank:
                first -= 1
            while end < len(third) and third[end] > blank:
                end += 1
            top, bottom = min(top, first), max(bottom, end)
        return top, bottom

    def continuity(self, known: Rows) -> list[bool]:
        """For each row, whether the next continues its bars, at a contrast like the known rows'."""
        own = slice(min(known[0], len(self._likeness) - 1), known[1])
        least_likeness, least_energy = (
            _LIKE_ROWS * max(self._likeness[own]),
            _FAINT_ROWS * max(self._energy[own]),
        )
        return [
            likeness > least_likeness and upper + lower > least_energy
            for likeness, upper, lower in zip(self._likeness, self._energy, self._energy[1:], strict=False)
        ]

    def bar_rows(self, known: Rows, limits: Rows) -> Rows:
        """The `known` rows, grown for as long as the bars go on."""
        continues = self.continuity(known)
        top, bottom = known
        while top > limits[0] and continues[top - 1]:
            top -= 1
        while bottom < limits[1] and continues[bottom - 1]:
            bottom += 1
        return top, bottom


def neighbours(frame: Gray, corners: Corners) -> list[Attempt]:
    """The nearest bars above and below a code. Localizers see a stack of labels as one, or miss some."""
    pose = BarPose.of_read(corners).levelled()
    reach = _PROBE_HEIGHTS * pose.height
    strip = Strip(
        frame, pose._replace(across=_PROBE_LENGTH * pose.across, height=reach), _PROBE_ROWS, _PROBE_WIDTH
    )
    middle, own_height = strip.height // 2, strip.height / _PROBE_HEIGHTS

    runs, top = [], 0
    for continues, group in groupby(RowSlopes(strip.pixels).continuity((middle - 1, middle + 1))):
        bottom = top + len(list(group))
        if (
            continues
            and bottom - top >= max(2, _LEAST_NEIGHBOUR * own_height)
            and not top <= middle <= bottom
        ):
            # Strokes of print also last a few rows, but not from top to bottom.
            first, last = top + (bottom - top) // 5, bottom - (bottom - top) // 5
            if core.row_slopes(strip.pixels[first : last + 1 : last - first])[2][0] > _LASTING_BARS:
                runs.append((top, bottom + 1))
        top = bottom
    nearest = [run for run in runs if run[0] < middle][-1:] + [run for run in runs if run[0] > middle][:1]
    return [
        Attempt(pose.outline(*((row - middle) / own_height for row in run)), "linear", Depth.GLANCE)
        for run in nearest
    ]
