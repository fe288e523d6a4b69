"""What else is worth trying beside the localizer's regions, and how deep."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

from edge.frames import Gray
from edge.ladder.climb import Attempt, Depth
from edge.ladder.linear.pose import BarPose, joined_halves
from edge.ladder.linear.stacked import has_layers
from edge.ladder.linear.strip import Strip
from edge.results import CROWD, LIKELY_SCORE, Region

_OBLONG = 1.5  # Length over height, from which a matrix region may well be a linear code.
_BRIEF_STEPS = 10  # A strip's bands.
_STEPS_TO_A_SMALL_CODE = 14  # The lattices, one upright sample and the network on a small one.
_STEPS_TO_A_MARK = 48  # The same with two runs of the network for part marks.
_PROMISING_MATRIX_SCORE = 0.6  # Weaker matrix candidates are mostly signs and letters.

Retry = Callable[[Gray, Sequence[Attempt]], Iterable[tuple[int, Attempt]]]
"""From the unread attempts to new ones, each with the index of the one that it stands for."""


def _joined_halves(frame: Gray, unread: Sequence[Attempt]) -> Iterator[tuple[int, Attempt]]:
    for (index, one), (_, other) in combinations(enumerate(unread), 2):
        if one.kind == other.kind == "linear" and (whole := joined_halves(one.corners, other.corners)):
            yield index, one._replace(corners=whole)


def _linear_as_matrix(frame: Gray, unread: Sequence[Attempt]) -> Iterator[tuple[int, Attempt]]:
    """An oblong matrix code can pass for a linear one."""
    for index, (corners, kind, depth, _) in enumerate(unread):
        if kind == "linear":
            if depth == Depth.FULL and has_layers(Strip(frame, BarPose.of(corners))):
                yield index, Attempt(corners, "matrix", Depth.USUAL)
            else:
                yield index, Attempt(corners, "matrix", Depth.GLANCE, most_steps=0)


def _matrix_as_linear(frame: Gray, unread: Sequence[Attempt]) -> Iterator[tuple[int, Attempt]]:
    """Noisy or stacked bars can pass for a matrix code."""
    for index, ((a, b, c, d), kind, depth, _) in enumerate(unread):
        for corners in ((a, b, c, d), (b, c, d, a)) if kind == "matrix" else ():
            pose = BarPose.of(corners)
            if depth == Depth.FULL and abs(pose.across) > _OBLONG * pose.height:
                yield index, Attempt(corners, "linear", depth)
            elif pose.faces_bars(frame):
                yield index, Attempt(corners, "linear", Depth.GLANCE)


RETRIES: dict[str, Retry] = {
    "joined-halves": _joined_halves,
    "linear-as-matrix": _linear_as_matrix,
    "matrix-as-linear": _matrix_as_linear,
}


def weak_attempt(candidate: Region, codes_read: int) -> Attempt:
    """A weak candidate gets a brief try, or a whole climb in a crowd of codes."""
    corners, kind = candidate.corners, candidate.kind
    if codes_read >= CROWD and candidate.score >= LIKELY_SCORE:
        return Attempt(corners, kind, Depth.USUAL)
    if kind == "linear":
        return Attempt(corners, kind, Depth.GLANCE, _BRIEF_STEPS)
    if candidate.score < _PROMISING_MATRIX_SCORE:
        return Attempt(corners, kind, Depth.GLANCE, most_steps=0)
    # Part marks score low. They are seldom beside other codes, so only a frame without a read pays for them.
    return Attempt(corners, kind, Depth.USUAL, _STEPS_TO_A_SMALL_CODE if codes_read else _STEPS_TO_A_MARK)
