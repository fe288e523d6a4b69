"""Fits the cut-offs of `tiny` to a network, so that false candidates cost the same whatever its scores."""

from collections.abc import Sequence

from edge.geometry import Quad
from edge.locate.tiny import Tiny
from edge.locate.tiny.cutoffs import Cutoffs
from tools.training.localizers.pictures import Outlined

_FALSE_IN_A_SCENE = {"small": 1.4, "second_look": 1.2, "linear": 0.55, "matrix": 0.44, "region": 0.04}
"""The false candidates that may pass each cut-off, in generated scenes that are full of look-alikes."""
_HIGHEST = 0.9  # A network that needs more is no use, and would otherwise find nothing at all.


def fit_cutoffs(localizer: Tiny, scenes: Sequence[Outlined]) -> Cutoffs:
    false_scores = []
    for scene in scenes:
        codes = [Quad(outline.corners) for outline in scene.outlines]
        for corners, _, score in localizer.first_look(scene.picture)[0]:
            if not any(Quad(corners).share_in(code) > 0.5 for code in codes):
                false_scores.append(score)
    ranked = [*sorted(false_scores, reverse=True), localizer.cutoffs.candidate]
    fitted = {
        name: round(min(ranked[min(round(allowed * len(scenes)), len(false_scores))], _HIGHEST), 3)
        for name, allowed in _FALSE_IN_A_SCENE.items()
    }
    # Too few false candidates score higher for a count, so this one lies midway to certainty.
    return Cutoffs(**fitted, settled=(1 + fitted["region"]) / 2)
