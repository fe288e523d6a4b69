"""Which labels are decoded in this frame, and how deeply."""

from collections.abc import Mapping, Sequence

from edge.geometry import Corners
from edge.ladder.attempts import weak_attempt
from edge.ladder.climb import Attempt, Depth
from edge.results import Region, RegionTrace
from edge.tracking.pixels.area import Area, box_of
from edge.tracking.pixels.footage import BORDER, Footage
from edge.tracking.track import Track

_BRIEF_STEPS = 3  # Of a try between the thorough ones: the rungs that read a clear code.
_PROMISING_STEPS = 14  # Of a try at a weak candidate on a belt: the lattices and an upright sample.
_DOUBTFUL_CORRELATION = 0.7  # Below it, a read label has changed so much that its looks are learned again.
_FRAMES_BETWEEN_CHECKS = 128  # Of a read label in a moving scene, for a swap that its fingerprint misses.
_CLEARER = 1.06  # A view that is so much clearer than the best one tried earns a brief try out of turn.
_MUCH_CLEARER = 1.25  # And this one a thorough try.
_TRAVEL_TO_RETRY = 1 / 6  # Share of the view. Light, focus and cover differ from place to place.
_TRAVEL_TO_REGION = 1 / 16  # The same for a region that has just been located, which fits best.
_LONG_BARS = 1 / 3  # Share of the view.
_SECONDS_TO_COME_IN = 1.0  # A label that would take longer is tried as it is.


def plan(tracks: Sequence[Track], located: Mapping[Track, Region], footage: Footage) -> dict[Track, Attempt]:
    """Those that have had the fewest tries come first, in case the time does not reach the last."""
    codes_read = sum(track.read is not None for track in tracks)
    attempts = {}
    for track in tracks:
        region = located.get(track)
        if track.read and not track.votes:
            attempt = _check(track, region, footage)
        else:
            attempt = _try(track, region, codes_read, footage)
        if attempt:
            attempts[track] = attempt
    return dict(sorted(attempts.items(), key=lambda each: (bool(each[0].read), each[0].patience.tries)))


def note_failure(track: Track, attempt: Attempt, trace: RegionTrace) -> None:
    """Keep the reason of a thorough try, unless an earlier one says more."""
    is_wanted = not track.read and track.sightings and (attempt.most_steps > _BRIEF_STEPS or not track.reason)
    if not trace.rungs:
        track.patience.renew()  # Its turn never came.
    if is_wanted and trace.reason and not (track.reason and trace.reason in ("cut off", "out of time")):
        track.reason = trace.reason


def _check(track: Track, region: Region | None, footage: Footage) -> Attempt | None:
    """A read label is decoded again only when it looks different."""
    patience = track.patience
    if region and patience.has_waited(footage):
        patience.note_check(footage)
        return Attempt.at(region) if track.looks_different else _briefly(Attempt.at(region))
    is_doubted = track.is_doubted or track.likeness.different or track.correlation < _DOUBTFUL_CORRELATION
    is_stale = footage.changed and patience.frames_since_try(footage) >= _FRAMES_BETWEEN_CHECKS
    is_due = (is_doubted and patience.has_waited(footage)) or is_stale
    if not is_due or (track.motion.is_conveyed and footage.cuts(track.box)):
        return None
    patience.note_check(footage)
    return Attempt(track.corners, track.kind, Depth.USUAL, _BRIEF_STEPS)


def _try(track: Track, region: Region | None, codes_read: int, footage: Footage) -> Attempt | None:
    patience, centre, clarity = track.patience, track.code.centre, track.likeness.clarity
    corners, kind = track.corners, track.kind
    if region and Area.of(region.corners).size > 0.85 * track.code.size:
        corners, kind = region.corners, region.kind
    if _is_crossing_border(track, corners, footage):
        return None
    if track.votes and not track.votes.is_worth_another(track.motion.travel, footage.now):
        return None
    is_much_clearer = patience.is_clearer(clarity, _MUCH_CLEARER)
    if not (track.is_located or region or is_much_clearer or track.motion.was_conveyed):
        return None  # A weak candidate is seldom a code, and its outline seldom fits for long.
    patience.note_clarity(clarity)
    is_clearer = patience.is_clearer(clarity, _CLEARER)
    is_elsewhere = patience.has_travelled(centre, footage, _TRAVEL_TO_REGION if region else _TRAVEL_TO_RETRY)
    in_turn = patience.has_waited(footage)
    if not (
        in_turn or is_much_clearer or ((is_clearer or is_elsewhere) and (track.votes or not track.is_fused))
    ):
        return None
    is_still_hidden = track.has_met_fixtures and track.reason is not None and not is_clearer
    is_its_time = in_turn and patience.is_thorough() and not is_still_hidden
    is_thorough = is_its_time or is_much_clearer
    # A moving label's first thorough try waits a frame, in which fusion may take it over.
    # Long bars cannot wait, since they may be clear of glare and of the border for just that frame.
    is_long = kind == "linear" and abs(track.code.across) > _LONG_BARS * footage.width
    if track.motion.velocity and patience.tries < 2 and not is_long:
        is_thorough = patience.tries == 1
    is_thorough = (is_thorough or not track.is_located) and not track.is_fused
    patience.note_try(footage, centre, clarity, in_turn)
    whole = Region(corners, kind, track.score)
    attempt = Attempt.at(whole) if track.is_located or track.votes else weak_attempt(whole, codes_read)
    if track.is_promising and track.motion.was_conveyed:  # It passes only once.
        attempt = Attempt(corners, kind, Depth.USUAL, _PROMISING_STEPS)
    return attempt if is_thorough else _briefly(attempt)


def _briefly(attempt: Attempt) -> Attempt:
    return attempt._replace(most_steps=min(attempt.most_steps, _BRIEF_STEPS))


def _is_crossing_border(track: Track, corners: Corners, footage: Footage) -> bool:
    """Cut off, and moving in or out. Bars that are cut along their height lose nothing."""
    velocity, (left, top, right, bottom) = track.motion.velocity, box_of(corners)
    if velocity and track.is_cut and not track.votes:  # Its outline is as much as had come in.
        back = velocity * footage.interval * (footage.frames - track.outlined_at)
        left, top = min(left, left - back.real), min(top, top - back.imag)
        right, bottom = max(right, right - back.real), max(bottom, bottom - back.imag)
    if not velocity or not footage.cuts((left, top, right, bottom)):
        return False
    area = Area.of(corners)
    for low, high, length, part in ((left, right, footage.width, 1), (top, bottom, footage.height, 1j)):
        is_cut = (low < BORDER) != (high > length - BORDER)
        is_passing = abs((velocity / part).real) * _SECONDS_TO_COME_IN > area.size
        loses_ends = track.kind == "matrix" or abs((area.across / part).real) > 0.5 * abs(area.across)
        if is_cut and is_passing and loses_ends and high - low < 0.6 * length:
            return True
    return False
