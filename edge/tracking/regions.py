"""Which label each of the localizer's regions shows."""

from collections.abc import Sequence

from edge.geometry import Quad
from edge.results import LIKELY_SCORE, Located, Region
from edge.tracking import identity
from edge.tracking.pixels.area import Area, are_near, box_of
from edge.tracking.pixels.footage import Footage
from edge.tracking.showings import SAME_PLACE, Overlap, Showings
from edge.tracking.track import Track

_NEW_WEAK = 3  # Weak candidates that one look takes up, and one more for each label that has been read.
_MISSED_LOOKS = 3  # After so many, a thing that was never clearly a code is dropped.
_YOUNG_SECONDS = 0.15  # An older track has been seen beside the label that it now overlaps.
_ALIKE = 0.3  # The mutual overlap from which a region may be a lost label, or one of another kind.
_WITHIN = 0.85  # A region with less of itself inside an outline shows more of the code.
_WHOLLY_WITHIN = 0.97  # The same for a code longer than the view, of which each new bit counts.
_WORN = 0.75  # With a lower correlation, a read label is learned again even if it cannot be read now.
_HALF = 0.5  # An outline of which a whole code covers less was too large.
_MOSTLY = 0.7  # A region that covers so much of an outline shows all that is known of the code.


def take_regions(showings: Showings, located: Located, footage: Footage) -> dict[Track, Region]:
    """The track of each region that no read label explains. New ones are started."""
    taken: dict[Track, Region] = {}
    followed = showings.followed()
    new_weak = _NEW_WEAK + sum(track.read is not None for track in followed)
    for track in followed:
        track.missed_looks += 1
    for index, region in enumerate((*located.regions, *located.weak)):
        here, is_weak = showings.at(region.corners), index >= len(located.regions)
        explained = sum(each.inside for each in here if each.track.is_spoken_for and each.track.is_followed)
        if explained >= SAME_PLACE:
            best = max(here, key=lambda each: (each.track.is_spoken_for, each.inside))
            track, mutual = best.track, best.mutual
            if track.read and track.confirmed < footage.now and not is_weak:
                taken.setdefault(track, region)
                if track.correlation < _WORN and mutual > _HALF and not track.motion.was_conveyed:
                    track.outline(region.corners, footage)
                    track.is_doubted = True
            continue
        if free := [each for each in here if each.track not in taken and _may_take(each, region)]:
            track = max(free, key=lambda each: (each.track.is_followed, each.mutual)).track
            if track.is_followed:
                _redraw(track, region, is_weak, footage)
            else:
                _revive(track, region, footage)
        elif is_weak and (new_weak <= 0 or any(each.track in taken for each in here)):
            continue
        else:
            track, new_weak = showings.start(region, footage), new_weak - is_weak
        track.is_located |= not is_weak
        track.is_cut &= footage.cuts(box_of(region.corners))
        track.is_piece |= explained > _ALIKE
        if not track.read and footage.now - track.born < _YOUNG_SECONDS:
            _note_forerunner(track, here)
        track.missed_looks, track.score = 0, max(track.score, region.score)
        track.sightings += not is_weak and region.score >= LIKELY_SCORE and _is_whole(region, track, footage)
        taken[track], track.looks = region, track.looks + 1
    for track in followed:
        is_stale = (
            track.missed_looks >= _MISSED_LOOKS and track.confirmed < footage.now and not footage.is_noisy
        )
        if is_stale and track.is_followed and not (track.read or track.votes or footage.cuts(track.box)):
            track.sightings = 0  # Its stencil has adapted to something else.
            track.lose()
    showings.tracks = [
        track
        for track in showings.tracks
        if track.missed_looks < _MISSED_LOOKS * (1 + track.motion.is_conveyed)
        or track.read
        or track.votes
        or track.is_clearly_a_code
    ]
    return taken


def join_pieces(showings: Showings, pieces: Sequence[Track], footage: Footage) -> None:
    """Of codes that have just been located, and not read."""
    for piece in pieces:
        if piece.read or piece.votes or piece not in showings.tracks:
            continue
        for other in list(showings.tracks):
            reach = max(abs(piece.code.across), abs(other.code.across))
            if other is piece or not other.is_followed or not are_near(piece.box, other.box, reach):
                continue
            if other.is_spoken_for:
                piece.is_piece |= identity.has_same_bars(other, piece, footage)
            elif not other.votes and other in showings.tracks and identity.are_pieces(other, piece, footage):
                piece, newer = sorted((piece, other), key=lambda each: each.number)
                _redraw(
                    piece, Region(newer.corners, newer.kind, newer.score), not newer.is_located, footage, True
                )
                piece.absorb(newer)
                showings.tracks.remove(newer)
        if piece.is_located:
            absorb_lost(showings, piece, footage)


def absorb_lost(showings: Showings, track: Track, footage: Footage) -> None:
    """An unread label that was lost must give no no-read if it has turned up as this track."""
    for lost in showings.tracks:
        is_open = not (lost.is_followed or lost.read or lost.votes) and lost.gone_since is None
        if is_open and lost.sightings and identity.has_turned_up(lost, track):
            track.absorb(lost)
            showings.tracks.remove(lost)
            return


def _note_forerunner(track: Track, here: Sequence[Overlap]) -> None:
    """An unread label in the place of a read one that is lost or has slipped is most likely that one."""
    for other, inside, _ in here:
        is_unsure = not other.is_followed or other.confirmed < track.seen
        is_carried = other.motion.is_conveyed and bool(other.motion.velocity) and inside > SAME_PLACE
        if (
            other.read
            and is_unsure
            and (is_carried or (other.gone_since is None and inside > SAME_PLACE / 2))
        ):
            track.forerunner = track.forerunner or other
            track.is_piece |= other.motion.was_conveyed


def _may_take(overlap: Overlap, region: Region) -> bool:
    track = overlap.track
    if track.is_followed:
        return not track.read and (track.kind == region.kind or overlap.mutual > _ALIKE)
    # One that rested is known again by its fingerprint or its value, since another may stand in its place.
    is_adrift = track.gone_since is None and track.home is None
    is_adrift &= track.motion.is_conveyed or not track.motion.was_conveyed
    return is_adrift and track.kind == region.kind and overlap.mutual > _ALIKE


def _revive(track: Track, region: Region, footage: Footage) -> None:
    if track.motion.is_conveyed:  # The region may be a part, so the forecast stands.
        track.resume(footage)
        if Quad(track.corners).share_in(Quad(region.corners)) < _MOSTLY:
            track.outline(track.corners, footage)
        else:
            track.outline(region.corners, footage)
    else:
        track.place(track.stencil.area.moved(Area.of(region.corners).centre - track.code.centre))
        track.note_seen(footage)
        track.outline(region.corners, footage)
    track.is_doubted = bool(track.read)


def _redraw(track: Track, region: Region, is_weak: bool, footage: Footage, is_piece: bool = False) -> None:
    """An unread label's outline stays as it is, unless the localizer now knows better."""
    is_less_sure = is_weak and track.is_located
    is_surer = not (is_weak or track.is_located)
    if track.votes or (region.kind != track.kind and not is_surer):
        return
    quad, outline = Quad(region.corners), Quad(track.corners)
    inside, covered = quad.share_in(outline), outline.share_in(quad)
    if region.kind != track.kind:
        track.kind = region.kind
        track.outline(region.corners, footage)
    elif track.kind == "linear" and footage.is_long(track.box) and footage.cuts(track.box):
        if inside < _WHOLLY_WITHIN and not is_weak:
            track.outline(identity.joined(track, region.corners), footage)
    elif covered < _MOSTLY and (is_piece or track.is_cut or track.has_met_fixtures or track.kind == "linear"):
        if inside < _WITHIN and (is_piece or track.has_met_fixtures or not is_less_sure):
            track.outline(identity.joined(track, region.corners), footage)
    elif not is_less_sure and (is_surer or track.is_cut or inside < _WITHIN or covered < _HALF):
        track.outline(region.corners, footage)


def _is_whole(region: Region, track: Track, footage: Footage) -> bool:
    """Or shown bit by bit, if it is longer than the view."""
    box = box_of(region.corners)
    return not footage.cuts(box) or (
        footage.is_long(box) and region.kind == "linear" and bool(track.motion.velocity)
    )
