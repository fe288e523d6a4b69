"""Which label each read belongs to: one that is followed, one that was lost, or a new one."""

from collections.abc import Sequence

from edge.formats import FORMATS
from edge.results import Read, Region
from edge.tracking import identity
from edge.tracking.pixels.area import Area
from edge.tracking.pixels.footage import Footage
from edge.tracking.regions import absorb_lost
from edge.tracking.showings import SAME_PLACE, Overlap, Showings
from edge.tracking.track import Track
from edge.tracking.values import Vote, is_part, is_same_value

_WEAKLY_FOLLOWED = 0.6  # With a lower correlation, a track may have slipped off its label.
_REPLACED_SHARE = 0.5  # Of a fingerprint. With so much different, another value is another label.
_TALLER = 0.2  # In heights of a read: how far an outline must stand out above or below to be kept.


def take_reads(showings: Showings, reads: Sequence[tuple[Read, Track | None]], footage: Footage) -> None:
    """Each with the track at whose place it was tried."""
    taken: set[Track] = set()
    for read, owner in reads:
        here = showings.at(read.corners)
        around = max((each.track.length for each in here if _is_part_of(read, each)), default=0)
        for other, *_ in here:
            is_other_value = (other.read or other.votes) and not (other.has_value(read) or around)
            if is_other_value and other.is_followed and (other.is_doubted or _is_replaced(other, read)):
                other.lose()
        here = [each for each in here if each.track.is_followed]
        track = (
            _track_with_value(showings, read, here)
            or _track_at([each for each in here if each.track not in taken], owner)
            or showings.start(Region(read.corners, FORMATS[read.format].kind, 1), footage)
        )
        taken.add(track)
        track.is_located = True
        for other, inside, covered in here:
            if other is track:
                continue
            if covered > SAME_PLACE and not (other.read or (other.votes and not read.strongly_checked)):
                showings.tracks.remove(other)
            elif track.read and other.read and other.has_value(read) and max(inside, covered) > SAME_PLACE:
                other.lose()  # Two tracks have come to follow one label.
        if around > track.length and not track.read:
            track.is_piece, track.piece_of = True, around
        _vote(showings, track, read, footage)
    for track in showings.followed() if reads else ():
        if not (track.read or track.votes):
            here = showings.at(track.corners)
            if sum(each.inside for each in here if each.track in taken) > SAME_PLACE:
                showings.tracks.remove(track)


def settle(showings: Showings, track: Track, footage: Footage) -> None:
    """Give the track its value, if its votes are enough."""
    is_at_rest = track.motion.velocity == 0 and not track.read
    vote = track.votes.winner(track.length, is_at_rest, track.motion.is_conveyed)
    if not vote:
        return
    if track.read:  # Another label has taken its place.
        track.votes.clear()
        track.lose()
        track = showings.start(Region(vote.read.corners, track.kind, track.score), footage)
        if _reunite(showings, track, vote.read, footage):
            return
    absorb_lost(showings, track, footage)
    showings.give_value(track, vote)
    if vote.seconds == footage.now:
        _pin(track, vote.read, footage)


def _is_part_of(read: Read, overlap: Overlap) -> bool:
    """A weakly checked value from within a longer label, which may be followed or just carried on unseen."""
    track = overlap.track
    is_there = track.is_followed or (track.motion.is_conveyed and bool(track.motion.velocity))
    return (
        is_there and not read.strongly_checked and overlap.inside > SAME_PLACE and is_part(read, track.length)
    )


def _is_replaced(track: Track, read: Read) -> bool:
    """Another value is another label if it is sure, or if the modules have plainly changed."""
    return track.likeness.different > _REPLACED_SHARE or (
        read.strongly_checked and not track.read and track.likeness.same < _REPLACED_SHARE
    )


def _track_with_value(showings: Showings, read: Read, here: Sequence[Overlap]) -> Track | None:
    if alike := [each for each in here if each.track.has_value(read)]:
        return max(alike, key=lambda each: (bool(each.track.read), each.mutual)).track
    area = Area.of(read.corners)
    for track in showings.followed():
        if track.has_value(read):
            is_beside = abs(track.code.centre - area.centre) < max(map(abs, area[1:])) / 2
            if is_beside and track.likeness.same < _REPLACED_SHARE:  # It has slipped off.
                return track
            if track.kind == "linear" and identity.are_upper_and_lower(read.corners, track.corners):
                return track
    return None


def _track_at(here: Sequence[Overlap], owner: Track | None) -> Track | None:
    """For a value that no track there has. It challenges a read label only in that label's own place."""
    for track, inside, covered in sorted(
        here, key=lambda each: (not each.track.read, each.track is not owner)
    ):
        if not track.read or (inside > SAME_PLACE and (covered > SAME_PLACE / 2 or track.kind == "linear")):
            return track
    return None


def _vote(showings: Showings, track: Track, read: Read, footage: Footage) -> None:
    if track.read and is_same_value(track.read, read):
        track.votes.clear()
        # On a belt it keeps its looks, and what has changed them is in front of it.
        if not (track.motion.is_conveyed and track.confirmed == footage.now and not track.is_cut):
            _pin(track, read, footage)
        track.is_doubted = False
        return
    if not track.read and read.strongly_checked and is_part(read, track.length):
        track.forerunner = None  # Its outline took in its neighbours, which says nothing of who it is.
        _pin(track, read, footage)
    track.votes.add(Vote(read, footage.now, track.motion.travel))
    if not track.read and _reunite(showings, track, read, footage):
        return
    settle(showings, track, footage)
    if track.votes and not track.read:
        track.patience.renew()
        if not is_part(read, track.length):
            _pin(track, read, footage)


def _pin(track: Track, read: Read, footage: Footage) -> None:
    """A read says best where its code is. Of bars it may span only some of the height, though."""
    corners, kind = read.corners, FORMATS[read.format].kind
    if track.is_pinned and kind == "linear" and identity.are_upper_and_lower(corners, track.corners):
        area = Area.of(corners)
        _, top, _, bottom = area.extent_of(track.corners)
        if max(-top, bottom) > 0.5 + _TALLER:
            corners = area.part((-0.5, min(top, -0.5), 0.5, max(bottom, 0.5)))
    track.kind, track.confirmed, track.is_doubted, track.is_pinned = kind, footage.now, False, True
    track.outline(corners, footage)


def _reunite(showings: Showings, new: Track, read: Read, footage: Footage) -> bool:
    """Let a newcomer go on as the lost label that it is, if there is one. True if that had been read."""

    def may_be(old: Track) -> bool:
        if old is new.forerunner and old.has_value(read) and old.confirmed < footage.now:
            return True
        has_bars = old.read and old.kind == "linear" and old.gone_since is None and old is not new
        if has_bars and old.has_value(read) and identity.are_upper_and_lower(read.corners, old.corners):
            return True  # It has slid along its bars.
        is_shaky = old.correlation < _WEAKLY_FOLLOWED or old.looks_different or not old.motion.is_conveyed
        is_left_behind = not old.motion.velocity or abs((new.motion.velocity or 0) / old.motion.velocity) > 2
        has_slipped = (is_shaky or is_left_behind) and old.confirmed < new.born
        if old is new or (old.is_followed and not has_slipped):
            return False
        if not (is_same_value(old.read, read) if old.read else old.votes.has(read)):
            return False
        if new.born - old.seen > showings.away_seconds:
            return identity.is_unmoved(old, new)
        return identity.could_be(old, new, footage)

    old = min(
        filter(may_be, showings.tracks),
        key=lambda each: abs(each.code.centre - new.code.centre),
        default=None,
    )
    if not old:
        return False
    showings.tracks.remove(old)
    new.absorb(old)
    new.number = old.number
    if not old.read:
        new.votes.take_over(old.votes)
        return False
    new.take_value(old.read)
    _pin(new, read, footage)
    return True
