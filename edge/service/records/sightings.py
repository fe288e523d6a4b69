"""What is remembered of each label, and of each two that were seen near each other. Points are x + iy."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from edge.frames import Gray
from edge.geometry import Corners, axes_of
from edge.results import Read
from edge.service.records.belt import shows_belt_between
from edge.tracking.labels import Label, LabelEvent

FRAMES_TO_KNOW_MOTION = 3
_MOVING_SIZES_A_SECOND = 0.25
_APART_SHARE = 0.5  # Two labels move apart if their velocities differ by this share of the faster one's.
_VOTES_THAT_SETTLE = 3
_DIAGONAL = 2**0.5
_REACH_SIZES = 1.5  # The widest gap within an object, in lengths of the longer code.


@dataclass(eq=False)
class Sighting:
    """Times are the tracker's."""

    number: int
    corners: Corners
    first_seen: float
    last_seen: float
    first_centre: complex
    centre: complex
    size: float = 0.0
    """Its longer side, in pixels, at the longest that it has been."""
    velocity: complex = 0
    frames: int = 0
    read: Read | None = None
    """Its value, if `[accept]` lets it through."""
    refused: Read | None = None
    is_decided: bool = False
    """It has been read or given up. Until then it may be a look-alike."""
    has_left: bool = False
    links: dict["Sighting", "Link"] = field(default_factory=dict)

    @property
    def knows_its_motion(self) -> bool:
        return self.has_left or self.frames >= FRAMES_TO_KNOW_MOTION

    @property
    def is_moving(self) -> bool:
        return abs(self.velocity) > _MOVING_SIZES_A_SECOND * self.size

    def see(self, corners: Corners, velocity: complex, seconds: float) -> None:
        self.centre, across, down = axes_of(corners)
        self.corners, self.velocity, self.last_seen = corners, velocity, seconds
        self.size = max(self.size, abs(across), abs(down))
        self.frames, self.has_left = self.frames + 1, False

    def decide(self, read: Read | None, refusal: Callable[[Read], str | None]) -> None:
        self.is_decided = True
        self.read, self.refused = (None, read) if read and refusal(read) else (read, None)

    def extent(self, direction: complex) -> float:
        """From its centre, along a direction of length 1."""
        return max(abs(((complex(*each) - self.centre) / direction).real) for each in self.corners)


@dataclass(eq=False)
class Link:
    ends: tuple[Sighting, Sighting]
    gap: float = 0.0
    """Pixels between the two, when they were last seen together."""
    _differences: float = 0.0
    _speeds: float = 0.0
    _votes_for_belt: int = 0
    """Frames that showed bare belt between them, less those that did not."""

    @property
    def size(self) -> float:
        return max(each.size for each in self.ends)

    def holds(self, widest_gap: float | None) -> bool:
        """Whether the two lie and move together."""
        if widest_gap is None and self._votes_for_belt > 0:
            return False
        return self.gap <= _reach(self.size, widest_gap) and self._differences <= _APART_SHARE * self._speeds

    def measure(self, image: Gray) -> None:
        a, b = self.ends
        distance = abs(b.centre - a.centre)
        direction = (b.centre - a.centre) / distance if distance else 1
        self.gap = max(0, distance - a.extent(direction) - b.extent(direction))
        if abs(self._votes_for_belt) < _VOTES_THAT_SETTLE and self.gap <= _reach(self.size, None):
            self._votes_for_belt += 1 if shows_belt_between(image, a.corners, b.corners) else -1
        if a.knows_its_motion and b.knows_its_motion:
            self._differences += abs(a.velocity - b.velocity)
            self._speeds += max(
                abs(a.velocity), abs(b.velocity), self.size
            )  # Or jitter would part still ones.


class Sightings:
    def __init__(self, away_seconds: float) -> None:
        self.patience = away_seconds + 1
        """By then the tracker has decided a label, or dropped it as a look-alike."""
        self.by_number: dict[int, Sighting] = {}

    def update(
        self,
        happened: Sequence[LabelEvent],
        in_view: Sequence[Label],
        seconds: float,
        refusal: Callable[[Read], str | None],
    ) -> None:
        for label in in_view:
            sighting = self._find(label.number, label.corners, label.last_seen)
            if label.read and not sighting.is_decided:  # It may have been forgotten while it was hidden.
                sighting.decide(label.read, refusal)
            if label.last_seen == seconds:
                sighting.see(label.corners, complex(*label.velocity), seconds)
        for event in happened:
            sighting = self._find(event.label, event.corners, event.seconds)
            if not sighting.frames:
                sighting.see(event.corners, 0, event.seconds)
            if event.kind == "left":
                sighting.has_left = True
            else:
                sighting.decide(event.read, refusal)
        present = {label.number for label in in_view}
        absent = [each for each in self.by_number.values() if each.number not in present]
        for each in absent:
            each.has_left |= each.is_moving  # One that rests may only be hidden.
        self.forget(
            each for each in absent if not each.is_decided and seconds - each.last_seen > self.patience
        )

    def link(self, image: Gray, seconds: float, widest_gap: float | None) -> None:
        """After `update`, with its frame."""
        _link([each for each in self.by_number.values() if each.last_seen == seconds], image, widest_gap)

    def forget(self, sightings: Iterable[Sighting]) -> None:
        for sighting in list(sightings):
            del self.by_number[sighting.number]
            for other in sighting.links:
                del other.links[sighting]

    def _find(self, number: int, corners: Corners, seconds: float) -> Sighting:
        if number not in self.by_number:
            centre = axes_of(corners)[0]
            self.by_number[number] = Sighting(number, corners, seconds, seconds, centre, centre)
        return self.by_number[number]


def _reach(size: float, widest_gap: float | None) -> float:
    return _REACH_SIZES * size if widest_gap is None else widest_gap


def _link(seen: Sequence[Sighting], image: Gray, widest_gap: float | None) -> None:
    """Labels that rest keep their links as they are, so a still shelf costs nothing."""
    changing = [each for each in seen if each.is_moving or each.frames <= FRAMES_TO_KNOW_MOTION]
    done = set()
    for a in changing:
        done.add(a)
        for b in seen:
            if b not in done:
                if b not in a.links:
                    size = max(a.size, b.size)
                    if abs(a.centre - b.centre) - _DIAGONAL * size > _reach(size, widest_gap):
                        continue
                    a.links[b] = b.links[a] = Link((a, b))
                a.links[b].measure(image)
