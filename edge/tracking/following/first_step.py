"""The velocity of a label that has just been found."""

from edge.tracking.following.matches import (
    BETTER,
    FIRST_STEP,
    GOOD_SHARE,
    LEAST_CORRELATION_ELSEWHERE,
    merit_of,
    step_of_change,
)
from edge.tracking.pixels.footage import Footage
from edge.tracking.track import Track


def measure_velocity(track: Track, footage: Footage) -> None:
    """Of a new label, by finding it in the frames before."""
    if not footage.earlier:
        return
    if not footage.has_changed_within(track.box):
        track.motion.velocity = 0j
        return
    flow, reach = footage.flow * footage.interval, FIRST_STEP * max(footage.width, footage.height)
    step = step_of_change(track, footage, flow, reach)
    if step is None:
        area, age = track.stencil.area, track.fixture_age
        best = None
        for expected, radius in (area.moved(-flow), 0), (area, reach):
            match = track.stencil.find(footage, expected, age, radius, before=True)
            best = match if not best or merit_of(match) > merit_of(best) + BETTER else best
            if merit_of(best) >= GOOD_SHARE:
                break
        if not best or merit_of(best) < LEAST_CORRELATION_ELSEWHERE:
            return
        step = area.centre - best.area.centre
    track.motion.centre -= step
    track.motion.note(track.code.centre, footage.interval, footage)
    footage.flow = track.motion.velocity or footage.flow
