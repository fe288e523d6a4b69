"""What counts as a match of a label's stencil."""

from typing import NamedTuple

from edge.tracking.pixels.appearance import Likeness, Match, Stencil
from edge.tracking.pixels.area import Area
from edge.tracking.pixels.footage import NO_FIXTURES, Footage
from edge.tracking.track import Track

LEAST_CORRELATION_ELSEWHERE = 0.55
GOOD_SHARE = 0.8  # Of the label's usual correlation. A match this good ends the search.
LEAST_VISIBLE = 0.15
_FULLY_VISIBLE = 0.5  # With less of the stencil in view, chance matches well too.
BETTER = 0.1  # By so much correlation must another place beat the forecast.
FIRST_STEP = 0.22  # Share of the view that a label of unknown speed may move in a frame.
_MOST_STRETCH = 1.3  # From one frame to the next.
_CHANGE_CORRELATION = 0.5


class Step(NamedTuple):
    """Of a label that has been followed into this frame."""

    centre: complex
    step: complex
    velocity_before: complex | None


def forecast_of(track: Track, footage: Footage) -> Area:
    velocity = footage.flow if track.motion.velocity is None else track.motion.velocity
    return track.stencil.area.moved(velocity * footage.interval)


def good_correlation(track: Track) -> float:
    return max(GOOD_SHARE * track.correlation, LEAST_CORRELATION_ELSEWHERE)


def merit_of(match: Match) -> float:
    return match.correlation * min(1, match.visible / _FULLY_VISIBLE) ** 0.5


def is_possible(track: Track, match: Match) -> bool:
    stretch = match.area.size / track.stencil.area.size
    return match.visible >= LEAST_VISIBLE and 1 / _MOST_STRETCH < stretch < _MOST_STRETCH


def likeness_at(track: Track, area: Area, footage: Footage) -> Likeness:
    was = track.stencil.area
    corners = (was.to_own(track.code.centre + side) for side in (0, *track.code[1:]))
    centre, right, below = map(area.to_frame, corners)
    code = Area(centre, right - centre, below - centre)
    return track.fingerprint.compare(footage, code, track.fixture_age)


def fit_at(track: Track, area: Area, footage: Footage) -> float:
    """From -1 to 1: how well its modules lie there."""
    likeness = likeness_at(track, area, footage)
    return likeness.same - likeness.different


def step_of_change(
    track: Track, footage: Footage, expected: complex, reach: float, ahead: complex = 0j
) -> complex | None:
    """How the difference between successive frames has moved. Whatever stands still cancels out of it."""
    if len(footage.earlier) < 2:
        return None
    trail = Stencil(track.stencil.area.moved(ahead - expected / 2), of_change=True)
    trail.learn(footage, NO_FIXTURES, adapts=False)
    for radius in 0, reach:
        match = trail.find(footage, trail.area.moved(-expected), NO_FIXTURES, radius, before=True)
        if merit_of(match) >= _CHANGE_CORRELATION:
            return trail.area.centre - match.area.centre
    return None
