"""What every decoder takes and gives."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Protocol

from numpy.typing import ArrayLike

from edge.frames import Gray
from edge.results import Corners, Read, as_corners

Threshold = Literal["local", "global", "fixed"]
"""How gray becomes black and white. `fixed` cuts at 127, for samples that are already clean."""


class Decoded(NamedTuple):
    text: str
    bytes: bytes
    format: str
    symbology_id: str
    corners: Corners
    """In the sample's pixels, from the symbol's own top left."""
    extra: Mapping[str, Any]
    """What zxing-cpp adds, such as `Version` and `UEC` (the share of error correction left unused)."""

    def as_read(self, frame_corners: ArrayLike, pixels_per_module: float, rung: str) -> Read:
        pitch = round(float(pixels_per_module), 2)
        return Read(
            self.text, self.bytes, self.format, self.symbology_id, as_corners(frame_corners), pitch, rung
        )


class Decoder(Protocol):
    formats: frozenset[str]
    """The formats that the user wants and this decoder knows."""

    def decode(
        self, sample: Gray, formats: tuple[str, ...], threshold: Threshold = "local", pure: bool = False
    ) -> list[Decoded]:
        """Read dark-on-light codes of these `formats`, wanted or not, since a read ends the work on a region.

        `pure` promises one clean, aligned symbol on blank paper, which spares the search for it.
        """
