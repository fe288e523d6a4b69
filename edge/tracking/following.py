"""Moving each label along with the frame."""

from collections.abc import Sequence
from typing import NamedTuple

from edge.tracking.pixels.appearance import NEAR, Likeness, Match, Template
from edge.tracking.pixels.area import Area
from edge.tracking.pixels.footage import NO_FIXTURES, Footage
from edge.tracking.track import Track

_LEAST_CORRELATION = 0.4  # At the forecast place, where chance has few places to choose from.
_LEAST_CORRELATION_ELSEWHERE = 0.55
_LEAST_CORRELATION_AFAR = 0.62
_GOOD_SHARE = 0.8  # Of the label's usual correlation. A match this good ends the search.
_LEAST_VISIBLE = 0.15
_FULLY_VISIBLE = 0.5  # With less of the template in view, chance matches well too.
_BETTER = 0.1  # By so much correlation must another place beat the forecast.
_JERK = 0.8  # In sizes of the label: how far a hand or a starting belt may move it unforeseen.
_FIRST_STEP = 0.22  # Share of the view that a label of unknown speed may move in a frame.
_STOP_SECONDS = 0.15  # Less stillness may be a video that repeats frames to fill its rate.
_BRIEF_LOSS = 0.3  # Seconds. After a longer one, a label must also show its fingerprint.
_MOST_STRETCH = 1.3  # From one frame to the next.
_GOOD_FIT = 0.35
_SAME_PACE = 0.15  # Share by which the speeds of two things on one belt may differ, at different heights.
_SURELY_SAME = 0.8  # Of the fingerprint.
_MOST_GLIDES = 3  # Frames in a row. A fingerprint cannot tell how far bars have slid along themselves.
_SURPRISE = 1.5  # Pixels from the forecast.
_CHANGE_CORRELATION = 0.5
_MOST_ASSUMED = 2  # Frames in a row in which a hidden label is taken to be at its forecast.
_REPLACED_SHARE = 0.35  # Of the fingerprint, which no change of light or focus alters at once.


class _Step(NamedTuple):
    """Of a label that has been followed into this frame."""

    centre: complex
    step: complex
    velocity_before: complex | None


def rest(tracks: Sequence[Track], footage: Footage) -> None:
    """For a frame in which nothing has changed."""
    has_stopped = footage.now - footage.changed_at >= _STOP_SECONDS
    for track in tracks:
        _end_glide(track, footage)
        if has_stopped or track.motion.velocity is None:
            track.motion.velocity = 0j
        if track.is_followed:
            _stay(track, footage)


def follow(tracks: Sequence[Track], footage: Footage) -> None:
    """The clear cases come first, since their steps guide the search for the others."""
    steps: list[_Step] = []
    doubtful: list[tuple[Track, Match | None]] = []
    for track in tracks:
        centre, velocity, match = track.code.centre, track.motion.velocity, None
        if not velocity and not footage.has_changed_within(track.box):
            _end_glide(track, footage)
            track.motion.velocity = 0j
            if track.is_followed:
                _stay(track, footage)
                steps.append(_Step(centre, 0j, velocity))
                continue
        if track.is_followed and _is_leaving(track, footage):
            track.lose()
        if track.is_followed and not _glides(track, footage):
            track.note_fixtures(footage)
            match = track.template.find(footage, _forecast(track, footage), track.fixture_age)
            if not _is_clear(track, match, footage):
                doubtful.append((track, match))
                continue
            _accept(track, match, footage)
        if not track.is_followed:
            doubtful.append((track, None))
        elif track.confirmed == footage.now or not track.motion.was_conveyed:
            steps.append(_Step(centre, track.code.centre - centre, velocity))
    for track, match in doubtful:
        beside = min(steps, key=lambda each: abs(each.centre - track.code.centre), default=None)
        if not match:
            _coast(track, beside and beside.step, tracks, footage)
            continue
        match = _among_obstacles(track, match, beside, footage)
        if _is_possible(track, match) and match.correlation >= _good(track):
            _accept(track, match, footage)
        else:
            _search(track, match, beside and beside.step, tracks, footage)
    if moving := [each for each in tracks if each.seen == footage.now and each.motion.velocity]:
        surest = max(moving, key=lambda each: (each.motion.is_conveyed, each.confirmed, each.correlation))
        footage.flow = surest.motion.velocity or 0j


def measure_velocity(track: Track, footage: Footage) -> None:
    """Of a new label, by finding it in the frames before."""
    if not footage.earlier:
        return
    if not footage.has_changed_within(track.box):
        track.motion.velocity = 0j
        return
    flow, reach = footage.flow * footage.interval, _FIRST_STEP * max(footage.width, footage.height)
    step = _step_of_change(track, footage, flow, reach)
    if step is None:
        area, age = track.template.area, track.fixture_age
        best = None
        for expected, radius in (area.moved(-flow), 0), (area, reach):
            match = track.template.find(footage, expected, age, radius, before=True)
            best = match if not best or _merit(match) > _merit(best) + _BETTER else best
            if _merit(best) >= _GOOD_SHARE:
                break
        if not best or _merit(best) < _LEAST_CORRELATION_ELSEWHERE:
            return
        step = area.centre - best.area.centre
    track.motion.centre -= step
    track.motion.note(track.code.centre, footage.interval, footage)
    footage.flow = track.motion.velocity or footage.flow


def _stay(track: Track, footage: Footage) -> None:
    track.seen = footage.now
    track.note_likeness(track.likeness, footage.now)
    if not track.motion.velocity:
        track.frames += 1
        track.note_home(footage)


def _forecast(track: Track, footage: Footage) -> Area:
    velocity = footage.flow if track.motion.velocity is None else track.motion.velocity
    return track.template.area.moved(velocity * footage.interval)


def _good(track: Track) -> float:
    return max(_GOOD_SHARE * track.correlation, _LEAST_CORRELATION_ELSEWHERE)


def _merit(match: Match) -> float:
    return match.correlation * min(1, match.visible / _FULLY_VISIBLE) ** 0.5


def _is_possible(track: Track, match: Match) -> bool:
    stretch = match.area.size / track.template.area.size
    return match.visible >= _LEAST_VISIBLE and 1 / _MOST_STRETCH < stretch < _MOST_STRETCH


def _glides(track: Track, footage: Footage) -> bool:
    """A read label whose fingerprint is at the forecast needs no search, for a few frames."""
    velocity, was = track.motion.velocity, track.likeness
    is_sure = track.read and not track.votes and was.same >= _SURELY_SAME and not was.different
    if not is_sure or velocity is None or track.unmatched_for > (_MOST_GLIDES - 0.5) * footage.interval:
        return False
    step = velocity * footage.interval
    likeness = track.fingerprint.compare(footage, track.code.moved(step), NO_FIXTURES)
    if likeness.same < _SURELY_SAME or likeness.different:
        return False
    track.shift(step)
    track.unmatched_for += footage.interval
    track.seen = track.confirmed = footage.now
    return True


def _end_glide(track: Track, footage: Footage) -> None:
    if track.is_followed and track.unmatched_for:
        track.motion.note(track.code.centre, track.unmatched_for, footage)
        track.unmatched_for = 0.0


def _is_leaving(track: Track, footage: Footage) -> bool:
    """What is left of a template at the border would slip along whatever passes there."""
    is_past = not footage.shows_point(track.code.centre) and not footage.is_long(track.box)
    return is_past and bool(track.motion.velocity) and (track.motion.is_conveyed or not track.read)


def _is_clear(track: Track, match: Match, footage: Footage) -> bool:
    """On a belt, a match must show the label's modules too, since glare can drag a template along."""
    if not (_is_possible(track, match) and match.correlation >= _good(track)):
        return False
    if not (track.motion.was_conveyed or track.has_met_fixtures) and (
        track.read or track.fixture_age == NO_FIXTURES
    ):
        return True
    is_foreseen = abs(match.area.centre - _forecast(track, footage).centre) < _SURPRISE
    return (is_foreseen and match.area[1:] == track.template.area[1:]) or _fit(
        track, match.area, footage
    ) > _GOOD_FIT


def _fit(track: Track, area: Area, footage: Footage) -> float:
    """From -1 to 1: how well its modules lie there."""
    likeness = _likeness_at(track, area, footage)
    return likeness.same - likeness.different


def _among_obstacles(track: Track, match: Match, beside: _Step | None, footage: Footage) -> Match:
    """On a belt a label keeps its shape, and goes as its neighbour goes unless its modules say otherwise."""
    area, velocity = track.template.area, track.motion.velocity
    if track.motion.was_conveyed or track.has_met_fixtures:
        match = match._replace(area=area.moved(match.area.centre - area.centre))
        if beside and velocity is not None and beside.velocity_before is not None:
            slip = abs(velocity - beside.velocity_before) * footage.interval
            carried = area.moved(beside.step)
            if beside.step and slip < _SURPRISE + _SAME_PACE * abs(beside.step):
                fit, fit_of_match = _fit(track, carried, footage), _fit(track, match.area, footage)
                if fit_of_match > max(fit, 0) + _BETTER:
                    return match
                if fit > _GOOD_FIT or (track.has_met_fixtures and fit >= 0):
                    return Match(carried, track.correlation, 1)
    forecast = _forecast(track, footage)
    if track.fixture_age < NO_FIXTURES and _may_be_misled(track, match, forecast, footage):
        return _between_fixtures(track, match, forecast, footage)
    return match


def _may_be_misled(track: Track, match: Match, forecast: Area, footage: Footage) -> bool:
    """By something that stands still in front of the label."""
    if track.read:
        return track.has_met_fixtures and track.motion.is_conveyed
    step = forecast.centre - track.template.area.centre
    if not track.has_met_fixtures and abs(match.area.centre - forecast.centre) > abs(step) / 2 > _SURPRISE:
        return _likeness_at(track, match.area, footage).different > 0.5
    return track.has_met_fixtures


def _likeness_at(track: Track, area: Area, footage: Footage) -> Likeness:
    was = track.template.area
    corners = (was.to_own(track.code.centre + side) for side in (0, *track.code[1:]))
    centre, right, below = map(area.to_frame, corners)
    code = Area(centre, right - centre, below - centre)
    return track.fingerprint.compare(footage, code, track.fixture_age)


def _between_fixtures(track: Track, match: Match, forecast: Area, footage: Footage) -> Match:
    """Two frames may share so little of the label that only the moving change shows where it has gone."""
    area, assumed, track.assumed = track.template.area, track.assumed, 0
    is_seen = match.visible >= _LEAST_VISIBLE and match.correlation >= _LEAST_CORRELATION_ELSEWHERE
    if is_seen and abs(match.area.centre - forecast.centre) < _SURPRISE:
        return match
    if match.correlation >= _good(track) and _fit(track, match.area, footage) > _GOOD_FIT:
        return match
    expected = forecast.centre - area.centre
    step = _step_of_change(track, footage, expected, abs(expected), ahead=expected)
    if step is None:
        track.assumed, step = assumed + 1, expected
        may_have_stopped = (
            not footage.has_changed_within(track.box) or _likeness_at(track, area, footage).same > 0.5
        )
        if track.assumed > _MOST_ASSUMED or may_have_stopped:
            return match
    if heading := track.motion.is_conveyed and track.motion.heading:
        step = heading * (step / heading).real  # Change shows no movement along bars.
    if is_seen and abs(match.area.centre - area.centre - step) < _SURPRISE:
        return match
    return Match(area.moved(step), track.correlation, 1)


def _step_of_change(
    track: Track, footage: Footage, expected: complex, reach: float, ahead: complex = 0j
) -> complex | None:
    """How the difference between successive frames has moved. Whatever stands still cancels out of it."""
    if len(footage.earlier) < 2:
        return None
    trail = Template(track.template.area.moved(ahead - expected / 2), of_change=True)
    trail.learn(footage, NO_FIXTURES, adapts=False)
    for radius in 0, reach:
        match = trail.find(footage, trail.area.moved(-expected), NO_FIXTURES, radius, before=True)
        if _merit(match) >= _CHANGE_CORRELATION:
            return trail.area.centre - match.area.centre
    return None


def _search(
    track: Track, near: Match | None, beside: complex | None, tracks: Sequence[Track], footage: Footage
) -> None:
    """For a label that is not clearly at its forecast. `beside` is the step of its nearest neighbour."""
    template, forecast = track.template, _forecast(track, footage)
    best, least = None, _LEAST_CORRELATION_ELSEWHERE
    if near and _is_possible(track, near) and near.correlation >= _LEAST_CORRELATION:
        best, least = near, max(least, near.correlation + _BETTER)
    step = forecast.centre - template.area.centre
    if track.motion.velocity is None:
        reach = _FIRST_STEP * max(footage.width, footage.height)
    elif step and (track.motion.is_conveyed or track.has_met_fixtures):
        reach = 1.2 * abs(step)
    else:
        reach = _JERK * template.area.size + abs(step)
    others = dict.fromkeys(each for each in (beside, 0j, footage.flow * footage.interval) if each is not None)
    searches = [(template.area.moved(each), 0.0) for each in others if abs(each - step) > template.spacing]
    for expected, radius in [*searches, (forecast, reach)] if reach > NEAR * template.spacing else searches:
        match = template.find(footage, expected, track.fixture_age, radius)
        is_enough = _merit(match) >= max(least, _LEAST_CORRELATION_AFAR if radius else 0)
        if is_enough and _is_possible(track, match) and not _is_taken(track, match, tracks):
            best, least = match, _merit(match) + _BETTER
            if match.correlation >= _good(track):
                break
    if best:
        _accept(track, best, footage)
    else:
        track.lose()
        _drift(track, beside, footage)


def _is_taken(track: Track, match: Match, tracks: Sequence[Track]) -> bool:
    """By another label of about its size."""
    size = track.code.size
    for other in tracks:
        if other.is_followed and other is not track and 0.5 < other.code.size / size < 2:
            offset = other.code.to_own(match.area.centre)
            if max(abs(offset.real), abs(offset.imag)) < 0.4:
                return True
    return False


def _accept(track: Track, match: Match, footage: Footage) -> None:
    before, was = track.template.area, track.likeness
    track.place(match.area)
    likeness = track.fingerprint.compare(footage, track.code, track.fixture_age)
    stands = abs(match.area.centre - before.centre) < 2 and track.home is not None
    if stands and was.same > 1 - _REPLACED_SHARE and likeness.different >= _REPLACED_SHARE:
        track.lose()
        track.gone_since = footage.now
        return
    track.note_seen(footage)
    track.note_likeness(likeness, footage.now)
    track.correlation += (match.correlation - track.correlation) / 3
    track.template.learn(footage, track.fixture_age, adapts=not track.read and not footage.cuts(track.box))
    track.note_home(footage)


def _drift(track: Track, beside: complex | None, footage: Footage) -> None:
    """A lost label goes on as it went, or as its neighbour goes."""
    step = (track.motion.velocity or 0j) * footage.interval
    if not track.motion.is_conveyed and track.home is None:
        step = beside or (step if track.unmatched_for < _BRIEF_LOSS else 0j)
    track.unmatched_for += footage.interval
    track.shift(step)


def _coast(track: Track, beside: complex | None, tracks: Sequence[Track], footage: Footage) -> None:
    unmatched_for = track.unmatched_for
    _drift(track, beside, footage)
    is_out = track.motion.is_conveyed and not footage.shows_point(track.code.centre)
    if (is_out and track.motion.velocity) or not footage.has_changed_within(track.box):
        return
    track.note_fixtures(footage)
    match = track.template.find(footage, track.template.area, track.fixture_age)
    if _merit(match) < _LEAST_CORRELATION_ELSEWHERE or not _is_possible(track, match):
        return
    if _is_taken(track, match, tracks):
        return
    if not (track.motion.velocity and track.gone_since is None and footage.now - track.seen < _BRIEF_LOSS):
        before = track.template.area
        track.place(match.area)
        likeness = track.fingerprint.compare(footage, track.code, NO_FIXTURES)
        track.place(before)
        if likeness.same < 0.5 or likeness.different > 0.1:
            return
    track.unmatched_for = unmatched_for
    _accept(track, match, footage)
