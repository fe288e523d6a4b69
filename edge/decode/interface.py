"""What every decoder takes and gives."""

from typing import Literal, NamedTuple, Protocol

from numpy.typing import ArrayLike

from edge.formats import FORMATS
from edge.frames import Gray
from edge.geometry import Corners, as_corners
from edge.results import Read

Threshold = Literal["local", "global", "fixed"]
"""How gray becomes black and white. `fixed` cuts at 127, for samples that are already clean."""


class Decoded(NamedTuple):
    text: str
    bytes: bytes
    format: str
    symbology_id: str
    corners: Corners
    """In the sample's pixels, from the symbol's own top left."""
    version: str = ""
    """The size of a matrix symbol, as its standard names it."""
    columns: int = 0
    """Its modules across, or 0 where the version does not tell."""
    spare: float = 1.0
    """The share of its error correction that was left unused."""

    def as_read(self, frame_corners: ArrayLike, pixels_per_module: float, rung: str) -> Read:
        pitch = round(float(pixels_per_module), 2)
        corners, strong = as_corners(frame_corners), FORMATS[self.format].check == "strong"
        return Read(self.text, self.bytes, self.format, self.symbology_id, corners, pitch, rung, None, strong)


class Decoder(Protocol):
    formats: frozenset[str]
    """The formats that the user wants and this decoder knows."""

    def decode(
        self,
        sample: Gray,
        formats: tuple[str, ...],
        threshold: Threshold = "local",
        pure: bool = False,
        any_way: bool = False,
    ) -> list[Decoded]:
        """Read dark-on-light codes of these `formats`, wanted or not, since a read ends the work on a region.

        `pure` promises one clean, aligned symbol on blank paper, which spares the search for it. `any_way`
        also tries the sample turned and mirrored, for those formats that the decoder finds only upright.
        """
