"""What the Tracker returns."""

from dataclasses import dataclass, field
from typing import Literal

from edge.formats import Kind
from edge.frames import Gray
from edge.geometry import Corners, Point
from edge.results import Read


@dataclass(frozen=True, slots=True)
class Label:
    """One code in the world, as of the latest frame."""

    number: int
    kind: Kind
    corners: Corners
    velocity: Point
    """In pixels a second."""
    read: Read | None
    """Its value, once that has gone out as an event."""
    reason: str | None
    """Why it has not been read."""
    last_seen: float
    """The time of the latest frame that showed it. While it is briefly hidden, its corners are a forecast."""


@dataclass(frozen=True, slots=True)
class LabelEvent:
    """A label gives one `read` or one `no-read`, and later one `left`."""

    kind: Literal["read", "no-read", "left"]
    label: int
    read: Read | None
    seconds: float
    """The time of the frame that gave the value, or else of the last one that showed the label."""
    corners: Corners
    reason: str | None = None
    """Why a label was not read."""
    picture: Gray | None = field(default=None, compare=False, repr=False)
    """A no-read's label, with some of its surroundings."""
