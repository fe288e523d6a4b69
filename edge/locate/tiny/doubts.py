"""Which of the weaker candidates of `tiny` earn a second look, and which a try at reading."""

import math

from edge.results import Corners, Kind

DOUBTFUL = 0.45, 0.85
"""First scores that earn a second look."""
LEAST_SCORE = 0.2
LEAST_DOUBT: dict[Kind, float] = {"linear": 0.5, "matrix": 0.6}
"""Below it, only small matrix codes are tried."""
_SMALL, _LEAST_SMALL_DOUBT = 80, 0.35
_LARGEST_LOOKED_AT = 400  # Of a larger matrix code, the second look may show no modules.


def _sides(corners: Corners) -> list[float]:
    return sorted(map(math.dist, corners[:2], corners[1:3]))


def is_word_like(corners: Corners, kind: Kind) -> bool:
    """Until it is upright, a low and oblong Data Matrix looks to the network much like a printed word."""
    short, long = _sides(corners)
    return kind == "matrix" and 18 < short < 50 and 2.5 * short < long < 6 * short


def earns_a_look(corners: Corners, kind: Kind, score: float) -> bool:
    if score < DOUBTFUL[0]:
        return is_word_like(corners, kind)
    return kind == "linear" or _sides(corners)[0] < _LARGEST_LOOKED_AT


def earns_a_try(corners: Corners, kind: Kind, score: float) -> bool:
    """A code of few modules looks much like a sign or a letter, and its first rung costs little."""
    is_small = kind == "matrix" and _sides(corners)[0] < _SMALL
    return score >= LEAST_DOUBT[kind] or (is_small and score >= _LEAST_SMALL_DOUBT)
