"""Moving each label along with the frame."""

from collections.abc import Sequence

from edge.tracking.following.matches import (
    BETTER,
    FIRST_STEP,
    LEAST_CORRELATION_ELSEWHERE,
    Step,
    fit_at,
    forecast_of,
    good_correlation,
    is_possible,
    merit_of,
)
from edge.tracking.following.obstacles import among_obstacles, is_clear
from edge.tracking.pixels.appearance import NEAR, Match
from edge.tracking.pixels.footage import NO_FIXTURES, Footage
from edge.tracking.track import Track

_LEAST_CORRELATION = 0.4  # At the forecast place, where chance has few places to choose from.
_LEAST_CORRELATION_AFAR = 0.62
_WORST_FIT = -0.3  # On a belt, a match off the forecast with a worse fingerprint is with an obstacle.
_JERK = 0.8  # In sizes of the label: how far a hand or a starting belt may move it unforeseen.
_STOP_SECONDS = 0.15  # Less stillness may be a video that repeats frames to fill its rate.
_BRIEF_LOSS = 0.3  # Seconds. After a longer one, a label must also show its fingerprint.
_SURELY_SAME = 0.8  # Of the fingerprint.
_MOST_GLIDES = 3  # Frames in a row. A fingerprint cannot tell how far bars have slid along themselves.
_REPLACED_SHARE = 0.35  # Of the fingerprint, which no change of light or focus alters at once.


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
    steps: list[Step] = []
    doubtful: list[tuple[Track, Match | None]] = []
    for track in tracks:
        centre, velocity, match = track.code.centre, track.motion.velocity, None
        if not velocity and not footage.has_changed_within(track.box):
            _end_glide(track, footage)
            track.motion.velocity = 0j
            if track.is_followed:
                _stay(track, footage)
                steps.append(Step(centre, 0j, velocity))
                continue
        if track.is_followed and _is_leaving(track, footage):
            track.lose()
        if track.is_followed and not _glides(track, footage):
            track.note_fixtures(footage)
            match = track.stencil.find(footage, forecast_of(track, footage), track.fixture_age)
            if not is_clear(track, match, footage):
                doubtful.append((track, match))
                continue
            _accept(track, match, footage)
        if not track.is_followed:
            doubtful.append((track, None))
        elif track.confirmed == footage.now or not track.motion.was_conveyed:
            steps.append(Step(centre, track.code.centre - centre, velocity))
    for track, match in doubtful:
        beside = min(steps, key=lambda each: abs(each.centre - track.code.centre), default=None)
        if not match:
            _coast(track, beside and beside.step, tracks, footage)
            continue
        match = among_obstacles(track, match, beside, footage)
        if is_possible(track, match) and match.correlation >= good_correlation(track):
            _accept(track, match, footage)
        else:
            _search(track, match, beside and beside.step, tracks, footage)
    if moving := [each for each in tracks if each.seen == footage.now and each.motion.velocity]:
        surest = max(moving, key=lambda each: (each.motion.is_conveyed, each.confirmed, each.correlation))
        footage.flow = surest.motion.velocity or 0j


def _stay(track: Track, footage: Footage) -> None:
    track.seen = footage.now
    track.note_likeness(track.likeness, footage.now)
    if not track.motion.velocity:
        track.frames += 1
        track.note_home(footage)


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
    """What is left of a stencil at the border would slip along whatever passes there."""
    is_past = not footage.shows_point(track.code.centre) and not footage.is_long(track.box)
    return is_past and bool(track.motion.velocity) and (track.motion.is_conveyed or not track.read)


def _search(
    track: Track, near: Match | None, beside: complex | None, tracks: Sequence[Track], footage: Footage
) -> None:
    """For a label that is not clearly at its forecast. `beside` is the step of its nearest neighbour."""
    stencil, forecast = track.stencil, forecast_of(track, footage)
    best, least = None, LEAST_CORRELATION_ELSEWHERE
    if near and is_possible(track, near) and near.correlation >= _LEAST_CORRELATION:
        best, least = near, max(least, near.correlation + BETTER)
    step = forecast.centre - stencil.area.centre
    if track.motion.velocity is None:
        reach = FIRST_STEP * max(footage.width, footage.height)
    elif step and (track.motion.is_conveyed or track.has_met_fixtures):
        reach = 1.2 * abs(step)
    else:
        reach = _JERK * stencil.area.size + abs(step)
    others = dict.fromkeys(each for each in (beside, 0j, footage.flow * footage.interval) if each is not None)
    searches = [(stencil.area.moved(each), 0.0) for each in others if abs(each - step) > stencil.spacing]
    for expected, radius in [*searches, (forecast, reach)] if reach > NEAR * stencil.spacing else searches:
        match = stencil.find(footage, expected, track.fixture_age, radius)
        is_enough = merit_of(match) >= max(least, _LEAST_CORRELATION_AFAR if radius else 0)
        is_enough &= not track.motion.was_conveyed or fit_at(track, match.area, footage) > _WORST_FIT
        if is_enough and is_possible(track, match) and not _is_taken(track, match, tracks):
            best, least = match, merit_of(match) + BETTER
            if match.correlation >= good_correlation(track):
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
    before, was = track.stencil.area, track.likeness
    track.place(match.area)
    likeness = track.fingerprint.compare(footage, track.code, track.fixture_age)
    stands = abs(match.area.centre - before.centre) < 2 and track.home is not None
    if (
        stands
        and not track.motion.was_conveyed
        and was.same > 1 - _REPLACED_SHARE
        and likeness.different >= _REPLACED_SHARE
    ):
        track.lose()
        track.gone_since = footage.now
        return
    track.note_seen(footage)
    track.note_likeness(likeness, footage.now)
    track.correlation += (match.correlation - track.correlation) / 3
    track.stencil.learn(footage, track.fixture_age, adapts=not track.read and not footage.cuts(track.box))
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
    match = track.stencil.find(footage, track.stencil.area, track.fixture_age)
    if merit_of(match) < LEAST_CORRELATION_ELSEWHERE or not is_possible(track, match):
        return
    if _is_taken(track, match, tracks):
        return
    if not (track.motion.velocity and track.gone_since is None and footage.now - track.seen < _BRIEF_LOSS):
        before = track.stencil.area
        track.place(match.area)
        likeness = track.fingerprint.compare(footage, track.code, NO_FIXTURES)
        track.place(before)
        if likeness.same < 0.5 or likeness.different > 0.1:
            return
    track.unmatched_for = unmatched_for
    _accept(track, match, footage)
