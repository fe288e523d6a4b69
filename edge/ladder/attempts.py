"""What is worth trying where the localizer's regions gave no read, and how hard."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from edge.frames import Gray
from edge.ladder.linear.pose import Pose, joined_halves
from edge.ladder.linear.stacked import has_layers
from edge.ladder.linear.strip import Strip
from edge.locate.tiny.doubts import LEAST_DOUBT, is_word_like
from edge.results import CROWD, DOUBTFUL_SCORE, LIKELY_SCORE, SURE_SCORE, Region

_OBLONG = 1.5
_EFFORT_ON_A_DOUBT = 10


class Attempt(NamedTuple):
    region: Region
    """Its score decides which rungs it gets."""
    owner: int
    """The number of the given region that its reads belong to."""
    most_spent: float = math.inf
    """On rungs after the first."""


def second_chances(frame: Gray, unread: Sequence[Attempt]) -> Iterator[Attempt]:
    for (one, owner, _), (other, _, _) in combinations(unread, 2):
        if one.kind == other.kind == "linear" and (whole := joined_halves(one.corners, other.corners)):
            yield Attempt(replace(one, corners=whole), owner)
    for region, owner, _ in unread:
        yield from _as_other_kind(frame, region, owner)


def _as_other_kind(frame: Gray, region: Region, owner: int) -> Iterator[Attempt]:
    """An oblong matrix code can pass for a linear one, and noisy or stacked bars for a matrix."""
    a, b, c, d = region.corners
    if region.kind == "linear":
        if region.score >= SURE_SCORE and has_layers(Strip(frame, Pose.of(region.corners))):
            yield Attempt(Region(region.corners, "matrix", LIKELY_SCORE), owner)
        else:
            yield Attempt(Region(region.corners, "matrix", DOUBTFUL_SCORE), owner, most_spent=0)
        return
    for corners in (a, b, c, d), (b, c, d, a):
        pose = Pose.of(corners)
        if region.score >= SURE_SCORE and abs(pose.across) > _OBLONG * pose.height:
            yield Attempt(Region(corners, "linear", region.score), owner)
        elif pose.faces_bars(frame):
            yield Attempt(Region(corners, "linear", DOUBTFUL_SCORE), owner)


def attempt_at_doubt(doubt: Region, owner: int, codes_read: int) -> Attempt:
    if codes_read >= CROWD and doubt.score >= LIKELY_SCORE:
        return Attempt(replace(doubt, score=LIKELY_SCORE), owner)
    if doubt.kind == "linear":
        return Attempt(replace(doubt, score=DOUBTFUL_SCORE), owner, _EFFORT_ON_A_DOUBT)
    if doubt.score >= LEAST_DOUBT["matrix"] or is_word_like(doubt.corners, doubt.kind):
        return Attempt(replace(doubt, score=LIKELY_SCORE), owner, _EFFORT_ON_A_DOUBT)
    return Attempt(replace(doubt, score=DOUBTFUL_SCORE), owner, most_spent=0)
