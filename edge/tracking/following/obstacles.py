"""Following a label past what stands still in front of it, such as glare or a cable."""

from edge.tracking.following.matches import (
    BETTER,
    LEAST_CORRELATION_ELSEWHERE,
    LEAST_VISIBLE,
    Step,
    fit_at,
    forecast_of,
    good_correlation,
    is_possible,
    likeness_at,
    step_of_change,
)
from edge.tracking.pixels.appearance import Match
from edge.tracking.pixels.area import Area
from edge.tracking.pixels.footage import NO_FIXTURES, Footage
from edge.tracking.track import Track

_GOOD_FIT = 0.35
_SAME_PACE = 0.15  # Share by which the speeds of two things on one belt may differ, at different heights.
_SURPRISE = 1.5  # Pixels from the forecast.
_MOST_ASSUMED = 2  # Frames in a row in which a hidden label is taken to be at its forecast.


def is_clear(track: Track, match: Match, footage: Footage) -> bool:
    """On a belt, a match must show the label's modules too, since glare can drag a stencil along."""
    if not (is_possible(track, match) and match.correlation >= good_correlation(track)):
        return False
    if not (track.motion.was_conveyed or track.has_met_fixtures) and (
        track.read or track.fixture_age == NO_FIXTURES
    ):
        return True
    is_foreseen = abs(match.area.centre - forecast_of(track, footage).centre) < _SURPRISE
    return (is_foreseen and match.area[1:] == track.stencil.area[1:]) or fit_at(
        track, match.area, footage
    ) > _GOOD_FIT


def among_obstacles(track: Track, match: Match, beside: Step | None, footage: Footage) -> Match:
    """On a belt a label keeps its shape, and goes as its neighbour goes unless its modules say otherwise."""
    area, velocity = track.stencil.area, track.motion.velocity
    if track.motion.was_conveyed or track.has_met_fixtures:
        match = match._replace(area=area.moved(match.area.centre - area.centre))
        if beside and velocity is not None and beside.velocity_before is not None:
            slip = abs(velocity - beside.velocity_before) * footage.interval
            carried = area.moved(beside.step)
            if beside.step and slip < _SURPRISE + _SAME_PACE * abs(beside.step):
                fit, fit_of_match = fit_at(track, carried, footage), fit_at(track, match.area, footage)
                if fit_of_match > max(fit, 0) + BETTER:
                    return match
                if fit > _GOOD_FIT or (track.has_met_fixtures and fit >= 0):
                    return Match(carried, track.correlation, 1)
    forecast = forecast_of(track, footage)
    if track.fixture_age < NO_FIXTURES and _may_be_misled(track, match, forecast, footage):
        return _between_fixtures(track, match, forecast, footage)
    return match


def _may_be_misled(track: Track, match: Match, forecast: Area, footage: Footage) -> bool:
    """By something that stands still in front of the label."""
    if track.read:
        return track.has_met_fixtures and track.motion.is_conveyed
    step = forecast.centre - track.stencil.area.centre
    if not track.has_met_fixtures and abs(match.area.centre - forecast.centre) > abs(step) / 2 > _SURPRISE:
        return likeness_at(track, match.area, footage).different > 0.5
    return track.has_met_fixtures


def _between_fixtures(track: Track, match: Match, forecast: Area, footage: Footage) -> Match:
    """Two frames may share so little of the label that only the moving change shows where it has gone."""
    area, assumed, track.assumed = track.stencil.area, track.assumed, 0
    is_seen = match.visible >= LEAST_VISIBLE and match.correlation >= LEAST_CORRELATION_ELSEWHERE
    if is_seen and abs(match.area.centre - forecast.centre) < _SURPRISE:
        return match
    if match.correlation >= good_correlation(track) and fit_at(track, match.area, footage) > _GOOD_FIT:
        return match
    expected = forecast.centre - area.centre
    step = step_of_change(track, footage, expected, abs(expected), ahead=expected)
    if step is None:
        track.assumed, step = assumed + 1, expected
        may_have_stopped = (
            not footage.has_changed_within(track.box) or likeness_at(track, area, footage).same > 0.5
        )
        if track.assumed > _MOST_ASSUMED or may_have_stopped:
            return match
    if heading := track.motion.is_conveyed and track.motion.heading:
        step = heading * (step / heading).real  # Change shows no movement along bars.
    if is_seen and abs(match.area.centre - area.centre - step) < _SURPRISE:
        return match
    return Match(area.moved(step), track.correlation, 1)
