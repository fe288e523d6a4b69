"""Which decodes error correction really vouches for, and the Read that each becomes."""

import cv2
import numpy as np

from edge.decode import Decoded
from edge.frames import Gray
from edge.ladder.matrix.view import Points, View
from edge.results import Read

_RUNE = "]zC"
# With all of their few check words spent on correction, these accept one set of random modules in a million
# or more. The weakest accept that many even with none spent.
_FEW_CHECKS = {("DataMatrix", "10x10"), ("Micro-QR", "M2"), ("Micro-QR", "M3"), ("QR-Code", "1")}
_LEAST_SHARE_OF_REGION = 0.25


def _is_weakest(decoded: Decoded) -> bool:
    return decoded.symbology_id == _RUNE or (decoded.format, decoded.extra.get("Version")) == (
        "Micro-QR",
        "M1",
    )


def trusted(decoded: Decoded, share_of_region: float) -> bool:
    unused = decoded.extra.get("UEC", 1.0)
    if _is_weakest(decoded):
        # A finder pattern of a larger symbol, with whatever lies beside it, can pass for one of these.
        return unused == 1 and share_of_region > _LEAST_SHARE_OF_REGION
    if decoded.format in ("PDF417", "MicroPDF417", "Aztec"):
        return unused > 0
    if (decoded.format, decoded.extra.get("Version")) in _FEW_CHECKS:
        return unused > 0.25
    return True


def modules_across(decoded: Decoded, sample: Gray) -> float:
    version = str(decoded.extra.get("Version", ""))
    if "x" in version:
        return int(version.split("x")[1])
    if version.startswith("M"):
        return 9 + 2 * int(version[1:])
    if decoded.format == "QR-Code" and version:
        return 17 + 4 * int(version)
    if decoded.format == "Aztec":
        layers = int(version or 0)
        return 11 + 4 * layers if layers <= 4 else 15 + 4 * layers + 2 * ((2 * layers + 6) // 15)
    if decoded.format == "MaxiCode":
        return 30
    run = 17 / 8 if decoded.format == "PDF417" else 1.9  # Like modules in a row, on average.
    outline = np.array(decoded.corners, np.float32)
    rows = View(sample, outline).upright(round(2 * np.ptp(outline, axis=0).max()) + 2, 7, 0, 0)
    return run * (np.count_nonzero(np.diff(rows.picture > rows.picture.mean())) / 7 + 1)


def to_reads(decoded: Decoded, view: View, corners: Points, modules: float, rung: str) -> list[Read]:
    """The read, if it can be trusted. `corners` are in the view's picture."""
    area = cv2.contourArea(corners, oriented=True)
    if not trusted(decoded, abs(area) / cv2.contourArea(view.outline)):
        return []
    corners = view.in_frame(corners)
    a, b, c, d = (complex(x, y) for x, y in corners.tolist())
    pitch = (abs(b - a) + abs(c - d)) / 2 / modules
    return [decoded.as_read(corners if area > 0 else corners[[0, 3, 2, 1]], pitch, rung)]
