"""All that is known about one label."""

import math
from typing import Literal, NamedTuple

import numpy as np

from edge.formats import Kind
from edge.frames import Gray, shrink
from edge.geometry import Corners, as_corners, corners_of
from edge.results import Read, Reason, Region
from edge.tracking.labels import Label
from edge.tracking.motion import Motion
from edge.tracking.patience import Patience
from edge.tracking.pixels.appearance import Fingerprint, Likeness, Stencil
from edge.tracking.pixels.area import Area, box_of
from edge.tracking.pixels.footage import CELL, NO_FIXTURES, Footage, slices_of
from edge.tracking.values import Votes, is_same_value

Fate = Literal["gone", "covered", "unknown"]

_LEAST_SIGHTINGS = 2  # Of a no-read, by the localizer.
_LEAST_FRAMES = 5  # Of a no-read.
_PROMISING_SCORE = 0.4
_LONGEST_PICTURE = 800  # Pixels.
_LEAST_FIXTURE_AGE = 8  # Frames.
_MOST_FIXTURE_AGE = 60  # Frames. A slower label is followed well enough with its fixtures in the picture.
_CLEAR_CORRELATION = 0.93  # Nothing stands in front of a label that matches so well.
_CHANGING_SHARE = 0.15  # Of the cells. A label that changes fewer is too faint or slow to show what is fixed.
_NOTABLE_FIXTURE_SHARE = 0.15  # Of the middle of a label.
_DIFFERENT_SHARE = 0.35  # Of the fingerprint, which no change of light or focus alters.
_CONFIRMED_SHARE = 0.5  # Of the fingerprint.


class Home(NamedTuple):
    """Where a label rests."""

    area: Area
    cells: Gray
    """The scene's, with the label in them."""
    since: float


class Track:
    def __init__(self, number: int, region: Region, footage: Footage) -> None:
        self.number = number
        self.kind: Kind = region.kind

        # Its value.
        self.read: Read | None = None
        """Once that has gone out."""
        self.votes = Votes()
        self.patience = Patience()
        self.reason: Reason | None = None
        self.picture: Gray | None = None
        self._picture_clarity = 0.0
        self.is_fused = False
        """Its frames are being added up, and the sum gets the thorough tries."""
        self.is_doubted = False
        """It has been taken for a read label by its place alone."""

        # What the localizer has made of it.
        self.score = region.score
        """The best so far."""
        self.is_located = False
        """It has been a region, and not just a weak candidate."""
        self.sightings = 0
        """How often it has been found clearly and whole."""
        self.looks = self.missed_looks = 0
        """The looks that found it at all, and those since the last of them."""
        self.is_piece = False
        """It is part of another label, and so gives no no-read."""
        self.piece_of = 0.0
        """That label's length."""
        self.forerunner: Track | None = None
        """The read label in whose place it was first found, and which it is if it has the same value."""
        self.is_pinned = False
        """Its outline is that of a read."""

        # Where it goes.
        self.motion = Motion(Area.of(region.corners).centre, footage.now)
        self.born = self.seen = self.confirmed = footage.now
        """When it was first seen, last seen, and last seen with the same modules."""
        self.frames = 1
        self.fixture_age = NO_FIXTURES
        self.has_met_fixtures = self._changes_cells = False
        self.assumed = 0
        """Frames in a row in which fixtures hid where it went."""
        self.home: Home | None = None
        self.background = footage.settled
        """The scene's cells before it came."""

        # Once it is lost.
        self.is_followed = True
        """Otherwise it is hidden, blurred or gone, and its place is a forecast."""
        self.unmatched_for = 0.0
        """Seconds in which the scene has moved since its stencil was last found."""
        self.fate: Fate | None = None
        self.gone_since: float | None = None
        self.covered_at = -math.inf

        self.outline(region.corners, footage)

    @property
    def length(self) -> float:
        """Across its bars."""
        return max(abs(self.code.across), self.piece_of)

    @property
    def is_clearly_a_code(self) -> bool:
        return self.sightings >= _LEAST_SIGHTINGS and self.frames >= _LEAST_FRAMES

    @property
    def is_promising(self) -> bool:
        """A weak candidate that scores more than most print does."""
        return not self.is_located and self.kind == "matrix" and self.score >= _PROMISING_SCORE

    @property
    def is_spoken_for(self) -> bool:
        """A read has given it its outline, whether or not the value has gone out."""
        return bool(self.read or (self.votes and self.is_pinned))

    @property
    def looks_different(self) -> bool:
        """So much that it may be another code altogether."""
        return self.likeness.different > _DIFFERENT_SHARE

    def has_value(self, read: Read) -> bool:
        """Given out, or waiting."""
        return bool(self.read and is_same_value(self.read, read)) or self.votes.has(read)

    def take_value(self, read: Read) -> None:
        self.read, self.reason, self.picture, self.piece_of = read, None, None, 0
        self.is_piece, self.forerunner = False, None
        self.votes.clear()
        self.patience.renew()

    def absorb(self, other: "Track") -> None:
        """The other is this label too."""
        if other.born < self.born:
            self.born, self.background = other.born, other.background
        self.number, self.reason = min(self.number, other.number), self.reason or other.reason
        self.score, self.sightings = max(self.score, other.score), max(self.sightings, other.sightings)
        self.frames, self.missed_looks = max(self.frames, other.frames), 0
        self.is_located |= other.is_located
        self.is_piece |= other.is_piece
        self.forerunner = self.forerunner or other.forerunner
        self.motion.was_conveyed |= other.motion.was_conveyed

    def outline(self, corners: Corners, footage: Footage) -> None:
        """Learn its looks afresh, at a place that the Reader has given."""
        self.corners, self.box, self.code = corners, box_of(corners), Area.of(corners)
        self.motion.displace(self.code.centre - self.motion.centre)
        self.stencil = Stencil(self.code, self.kind == "matrix" and not self.is_pinned)
        self._own_corners = [self.stencil.area.to_own(complex(*point)) for point in corners]
        self.correlation = 1.0
        """Of its stencil, lately."""
        self.outlined_at, self.is_cut = footage.frames, footage.cuts(self.box)
        if self.home:
            self.home = self.home._replace(area=self.stencil.area)
        self.note_fixtures(footage, is_learning=True)
        self.stencil.learn(footage, self.fixture_age, adapts=False)
        self.fingerprint = Fingerprint(footage, self.code, self.kind, self.fixture_age)
        self.likeness = Likeness(1, 0, self.fingerprint.clarity)

    def place(self, area: Area) -> None:
        """Put its stencil there, and the outline with it."""
        self.stencil.area = area
        self.corners = corners_of(*map(area.to_frame, self._own_corners))
        self.box, self.code = box_of(self.corners), Area.of(self.corners)

    def shift(self, step: complex) -> None:
        if step:
            x, y, (a, b, c, d) = step.real, step.imag, self.corners
            self.corners = (
                (a[0] + x, a[1] + y),
                (b[0] + x, b[1] + y),
                (c[0] + x, c[1] + y),
                (d[0] + x, d[1] + y),
            )
            self.box = self.box[0] + x, self.box[1] + y, self.box[2] + x, self.box[3] + y
            self.stencil.area, self.code = self.stencil.area.moved(step), self.code.moved(step)

    def note_seen(self, footage: Footage) -> None:
        """It has been found where it is placed."""
        self.motion.note(self.code.centre, self.unmatched_for + footage.interval, footage)
        self.resume(footage)

    def resume(self, footage: Footage) -> None:
        """The same, for a place that says nothing of its velocity."""
        self.motion.displace(self.code.centre - self.motion.centre)
        self.is_followed, self.unmatched_for, self.gone_since, self.fate = True, 0.0, None, None
        self.seen, self.frames = footage.now, self.frames + 1

    def note_home(self, footage: Footage) -> None:
        """What passes in front can drag a match along, so a label leaves home only with its own modules."""
        since, is_itself = self.motion.resting_since, self.confirmed == footage.now
        if self.home and since > self.home.since:
            if is_itself or abs(self.stencil.area.centre - self.home.area.centre) > self.code.size / 2:
                self.home = None
        elif (
            is_itself
            and since < footage.now
            and not self.motion.velocity
            and (not self.home or footage.is_settled)
        ):
            self.home = Home(self.stencil.area, footage.cells, since)

    def lose(self) -> None:
        self.is_followed = False
        self.motion.keep_pace()
        if self.home:
            self.place(self.home.area)
            self.motion.stop_at(self.code.centre, self.home.since)

    def note_likeness(self, likeness: Likeness, now: float) -> None:
        self.likeness = likeness
        if likeness.same >= _CONFIRMED_SHARE:
            self.confirmed = now

    def note_fixtures(self, footage: Footage, is_learning: bool = False) -> None:
        """Cells that stay as they are while the whole label moves over them stand in front of it."""
        self.fixture_age, age = NO_FIXTURES, _LEAST_FIXTURE_AGE
        velocity = self.motion.velocity
        is_clear = self.read and self.correlation > _CLEAR_CORRELATION and not self.has_met_fixtures
        if velocity == 0 or (is_clear and not is_learning) or footage.is_noisy:
            return
        if velocity:
            length = sum(abs((side / velocity).real) for side in self.code[1:]) / footage.interval
            age = max(age, math.ceil(length) + 2)
        self._changes_cells = self._changes_cells or footage.changed_share_within(self.box) > _CHANGING_SHARE
        if age > _MOST_FIXTURE_AGE or not self._changes_cells:
            return
        self.fixture_age = age
        if velocity and not self.has_met_fixtures:
            middle = box_of(self.code.part((-0.35, -0.25, 0.35, 0.25)))
            fixed = footage.fixture_ages()[slices_of(middle, CELL)] >= age
            is_solid = min(fixed.shape) > 2 and not footage.cuts(middle)
            self.has_met_fixtures = (
                is_solid and int(np.count_nonzero(fixed)) > _NOTABLE_FIXTURE_SHARE * fixed.size
            )

    def forget_footage(self) -> None:
        """The frames have another size from now on."""
        self.is_followed, self.background, self.home = False, None, None
        self.patience = Patience()

    def keep_picture(self, frame: Gray, footage: Footage) -> None:
        """The clearest one so far, for a no-read."""
        if self.sightings and self.likeness.clarity * self.code.size > 1.1 * self._picture_clarity:
            rim = self.code.size / 3
            left, top, right, bottom = self.box
            part = frame[slices_of((left - rim, top - rim, right + rim, bottom + rim), 1)]
            if part.size:
                self.picture = shrink(part, _LONGEST_PICTURE).copy()
                self._picture_clarity = self.likeness.clarity * self.code.size

    def last_corners(self) -> Corners:
        """Where it was last seen."""
        back = self.motion.centre - self.code.centre
        return as_corners([(x + back.real, y + back.imag) for x, y in self.corners])

    def as_label(self) -> Label:
        velocity = self.motion.velocity or 0j
        return Label(
            self.number,
            self.kind,
            self.corners,
            (velocity.real, velocity.imag),
            self.read,
            self.reason,
            self.seen,
        )
