"""A vote among other localizers' maps: section 3.6 of Bodnár's thesis, with its five members.

A member votes for a cell where it would itself see a code. The weights are the members' recalls in table 3.3.
"""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

import cv2
import numpy as np

from edge.errors import EdgeError
from edge.frames import Gray
from edge.locate import create_localizer
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.drawing import CELL, empty_map
from edge.schema import between
from edge.settings import Settings

_RECALLS = {"min-max": 0.9759, "hough": 0.8507, "distance": 0.9585, "contrast": 0.8802, "clustering": 0.7234}


@dataclass(frozen=True)
class Parameters:
    members: str = ",".join(_RECALLS)
    """Names with commas; `name:weight` sets one's weight."""
    vote: Literal["majority", "maximum", "weighted"] = "majority"
    threshold: float = between(0.01, 1, 0.5)
    """The share of the weight that `weighted` needs."""
    min_score: float = between(0, 1, 0.15)


def _member(spelling: str, settings: Settings) -> tuple[MapLocalizer, float]:
    name, _, written = map(str.strip, spelling.partition(":"))
    try:
        weight = float(written or _RECALLS.get(name, 1))
    except ValueError:
        weight = 0
    if not 0 < weight < 1e6:
        raise EdgeError(f"ensemble's weight for {name} must be a positive number, not {written!r}")
    member = create_localizer(replace(settings, localizer=name, localizer_options=None))
    if not isinstance(member, MapLocalizer):
        raise EdgeError(f"{name} makes no map, so it cannot be a member of ensemble")
    return member, weight


def _marks(seen: HeatMap, shape: tuple[int, ...]) -> Gray:
    """255 in each of our cells that the map marks."""
    marks = cv2.threshold(seen.heat, seen.threshold - 1, 255, cv2.THRESH_BINARY)[1]
    if seen.cell != CELL:
        rows, columns = (max(round(side * seen.cell / CELL), 1) for side in marks.shape)
        marks = cv2.resize(marks, (columns, rows), interpolation=cv2.INTER_NEAREST)
    below, right = (max(ours - theirs, 0) for ours, theirs in zip(shape, marks.shape, strict=True))
    return cv2.copyMakeBorder(marks, 0, below, 0, right, cv2.BORDER_REPLICATE)[: shape[0], : shape[1]]


def create(settings: Settings) -> MapLocalizer:
    chosen = parse_parameters(Parameters, settings)
    members = [_member(spelling, settings) for spelling in chosen.members.split(",") if spelling.strip()]
    if not members:
        raise EdgeError("ensemble's members is empty")
    weights = np.array([weight if chosen.vote == "weighted" else 1 for _, weight in members])
    # Sums stop at 255, so one vote is enough for the maximum.
    shares = np.ones(len(members)) if chosen.vote == "maximum" else weights / weights.sum()
    # A tie is no majority, however its votes were rounded.
    threshold = round(255 * chosen.threshold) if chosen.vote == "weighted" else 128 + len(members) // 2

    def maps(frame: Gray) -> list[HeatMap]:
        heat = empty_map(frame)
        for (member, _), share in zip(members, shares.tolist(), strict=True):
            marks = reduce(np.maximum, (_marks(seen, heat.shape) for seen in member.maps(frame)))
            heat = cv2.addWeighted(heat, 1, marks, share, 0)
        return [HeatMap(heat, None, CELL, threshold, min_score=chosen.min_score)]

    return MapLocalizer(maps, settings)
