"""Which of the weaker candidates of `tiny` earn a second look, and which a try at reading."""

import math

from edge.formats import Kind
from edge.geometry import Corners
from edge.locate.tiny.cutoffs import Cutoffs

_SMALL = 80  # Pixels a side; a code of so few modules looks much like a sign or a letter.
_LARGE = 400  # Pixels a side. A second look may show no modules of a larger code; a weak one is stripes.
_WORD_HEIGHT = 18, 50  # Pixels, and
_WORD_LENGTH = 2.5, 6  # times that: the low Data Matrix that the network takes for a printed word.


def _sides(corners: Corners) -> list[float]:
    return sorted(map(math.dist, corners[:2], corners[1:3]))


def _is_word_like(corners: Corners) -> bool:
    """Until it is upright, a low and oblong Data Matrix looks to the network much like a printed word."""
    short, long = _sides(corners)
    return (
        _WORD_HEIGHT[0] < short < _WORD_HEIGHT[1] and _WORD_LENGTH[0] * short < long < _WORD_LENGTH[1] * short
    )


def earns_a_look(cutoffs: Cutoffs, corners: Corners, kind: Kind, score: float) -> bool:
    if score < cutoffs.second_look:
        return _is_word_like(corners)
    return kind == "linear" or _sides(corners)[0] < _LARGE


def earns_a_try(cutoffs: Cutoffs, corners: Corners, kind: Kind, score: float) -> bool:
    if kind == "linear":
        return score >= cutoffs.linear and _sides(corners)[0] < _LARGE
    return score >= (cutoffs.small if _sides(corners)[0] < _SMALL else cutoffs.matrix)
