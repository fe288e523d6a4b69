"""What the Reader returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from edge.formats import Kind
from edge.frames import Gray
from edge.geometry import Corners
from edge.gs1 import parse_gs1
from edge.text import base64

Reason = Literal[
    "too small",
    "blurred",
    "too dark",
    "glare",
    "cut off",
    "damaged",
    "format not wanted",
    "not trusted",
    "out of time",
]

LIKELY_SCORE = 0.5  # A region's score from which it more likely than not holds a code.
SURE_SCORE = 0.8  # The same, from which it nearly always does.
CROWD = 6  # Codes in a frame; beside this many, a weak candidate is most likely one more.


@dataclass(frozen=True, slots=True)
class Region:
    """A place that may hold a code. On a linear one, the first side runs across the bars."""

    corners: Corners
    kind: Kind
    score: float
    """The localizer's confidence, from 0 to 1."""


class Located(NamedTuple):
    """What a localizer found in a frame. Both lists have the best first."""

    regions: list[Region]
    weak: list[Region]
    """Candidates that fell short of being a region, but are worth a brief try."""


@dataclass(frozen=True, slots=True)
class Read:
    """One decoded symbol."""

    text: str
    bytes: bytes
    format: str
    symbology_id: str
    corners: Corners
    pixels_per_module: float
    rung: str
    add_on: str | None = None
    """The two or five digits beside a retail code. `text` is without them."""
    strongly_checked: bool = True
    """False if the format has a weak check or none, or if damage or blur has used the check up."""

    @property
    def gs1(self) -> dict[str, str] | None:
        """Values by application identifier. None if it is not GS1 data, or is malformed."""
        fields = parse_gs1(self.text, self.symbology_id).fields
        return dict(fields) if fields else None

    @property
    def gs1_error(self) -> str | None:
        """What is wrong with malformed GS1 data."""
        return parse_gs1(self.text, self.symbology_id).error

    def details(self) -> dict[str, Any]:
        """The fields that only some reads have, as JSON and events give them."""
        return {name: value for name in ("add_on", "gs1", "gs1_error") if (value := getattr(self, name))}

    def as_dict(self) -> dict[str, Any]:
        """The fields in JSON."""
        return {
            "format": self.format,
            "text": self.text,
            "bytes_base64": base64(self.bytes),
            "symbology_id": self.symbology_id,
            "corners": self.corners,
            "pixels_per_module": round(float(self.pixels_per_module), 2),
            "rung": self.rung,
            **self.details(),
        }


class Diagnosis(NamedTuple):
    """Why a region stayed unread."""

    reason: Reason
    pixels_per_module: float | None = None
    """An estimate, for a code that is too small."""
    format: str | None = None
    """The format that was not wanted."""

    def __str__(self) -> str:
        if self.reason == "too small":
            return f"too small (about {self.pixels_per_module:.1f} pixels a module)"
        return f"{self.reason} ({self.format})" if self.format else self.reason


@dataclass(slots=True)
class RungRun:
    """What one rung cost on one region."""

    name: str
    steps: float = 0.0
    """Counted work, the same on every machine. The first rung of a clear code takes one or two."""
    ms: float = 0.0
    pictures: list[Gray] = field(default_factory=list, repr=False, compare=False)
    """What the rung looked at, if the scan was asked to keep that."""


@dataclass(repr=False)
class RegionTrace:
    """What was tried on one region, and what came of it."""

    corners: Corners
    kind: Kind
    rungs: list[RungRun] = field(default_factory=list)
    reads: list[Read] = field(default_factory=list)
    diagnose: Callable[[], Diagnosis] | None = field(default=None, compare=False)
    """Set if the region stayed unread. It runs only when the answer is asked for."""

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        """None if the region was read, or its code was read from another region."""
        return self.diagnose() if self.diagnose else None

    @property
    def reason(self) -> Reason | None:
        return self.diagnosis.reason if self.diagnosis else None

    @property
    def pixels_per_module(self) -> float | None:
        if self.reads:
            return self.reads[0].pixels_per_module
        return self.diagnosis.pixels_per_module if self.diagnosis else None

    def __repr__(self) -> str:
        outcome = self.diagnosis or f"{len(self.reads)} read"
        return (
            f"<{self.kind} region, {outcome}, after {', '.join(run.name for run in self.rungs) or 'no rung'}>"
        )


@dataclass(frozen=True, slots=True)
class Scan:
    """All that one frame gave, with the milliseconds that each stage took."""

    reads: list[Read]
    regions: list[Region]
    stage_ms: dict[str, float]
    trace: list[RegionTrace] = field(default_factory=list)
    """One for each region, in order. Weak candidates follow if they were read, or if there is no region.

    A frame that is too dark for any candidate has one entry that says so.
    """
    reached_limit: bool = False
    """The frame may hold more codes than a localizer gives regions."""
