"""Which of the weaker candidates of `tiny` earn a second look, and which a try at reading."""

import math

from edge.formats import Kind
from edge.geometry import Corners
from edge.locate.tiny.cutoffs import Cutoffs

_SMALL = 80  # Pixels a side; a code of so few modules looks much like a sign or a letter.
_LARGEST_LOOKED_AT = 400  # Pixels a side; of a larger matrix code, the second look may show no modules.


def _short_side(corners: Corners) -> float:
    return min(map(math.dist, corners[:2], corners[1:3]))


def earns_a_look(cutoffs: Cutoffs, corners: Corners, kind: Kind, score: float) -> bool:
    return score >= cutoffs.second_look and (kind == "linear" or _short_side(corners) < _LARGEST_LOOKED_AT)


def earns_a_try(cutoffs: Cutoffs, corners: Corners, kind: Kind, score: float) -> bool:
    if kind == "linear":
        return score >= cutoffs.linear
    return score >= (cutoffs.small if _short_side(corners) < _SMALL else cutoffs.matrix)
