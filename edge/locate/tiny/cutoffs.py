"""The scores at which `tiny` treats a candidate differently. They are fitted when a network is exported."""

from typing import NamedTuple


class Cutoffs(NamedTuple):
    """In rising order. The defaults serve model files whose description has none."""

    candidate: float = 0.2
    """Below it, a place is not considered at all."""
    small: float = 0.35
    """From here, a small matrix candidate is worth a try at reading."""
    second_look: float = 0.45
    linear: float = 0.5
    """From here, a linear candidate is worth a try, and may be a piece of a longer code."""
    matrix: float = 0.6
    """From here, any matrix candidate is worth a try."""
    region: float = 0.72
    """The default of `min_score`."""
    settled: float = 0.85
    """From here, a second look would not change the answer."""
