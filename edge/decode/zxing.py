"""zxing-cpp, with most of its own searching off and its rewriting of values undone."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import cv2
import numpy as np
import zxingcpp

from edge.decode.interface import Decoded, Threshold
from edge.formats import DEFAULT_FORMATS, FORMATS
from edge.frames import Gray
from edge.geometry import Corners, as_corners
from edge.symbols import make_symbol

_NAMES = {zxing: entry.name for entry in reversed(FORMATS.values()) for zxing in entry.zxing} | {
    "Code39": "CODE-39"
}
_BINARIZERS = {
    "local": zxingcpp.Binarizer.LocalAverage,
    "global": zxingcpp.Binarizer.GlobalHistogram,
    "fixed": zxingcpp.Binarizer.FixedThreshold,
}
_FLIPS = (1, 1), (-1, -1), (1, -1), (-1, 1)  # Steps across and down.
_UPRIGHT_ONLY = {"MicroPDF417": (False,), "rMQR": (False, True), "MaxiCode": (False, True)}
"""Formats that are found only when they face the right way, and whether they may need transposing."""


class ZxingDecoder:
    def __init__(self, formats: Sequence[str]) -> None:
        self.formats = frozenset(formats)
        self._selections: dict[tuple[str, ...], Any] = {}

    def decode(
        self,
        sample: Gray,
        formats: tuple[str, ...],
        threshold: Threshold = "local",
        pure: bool = False,
        any_way: bool = False,
    ) -> list[Decoded]:
        found = self._decode(sample, formats, threshold, pure)
        if found or not any_way:
            return found
        for name in filter(_UPRIGHT_ONLY.__contains__, formats):
            for transposed, (step_x, step_y) in list(product(_UPRIGHT_ONLY[name], _FLIPS))[1:]:
                turned = np.ascontiguousarray((sample.T if transposed else sample)[::step_y, ::step_x])
                for decoded in self._decode(turned, (name,), threshold, pure):
                    corners = np.multiply(decoded.corners, (step_x, step_y))
                    corners += (step_x < 0) * turned.shape[1], (step_y < 0) * turned.shape[0]
                    found.append(decoded._replace(corners=as_corners(corners[:, :: -1 if transposed else 1])))
                if found:
                    return found
        return []

    def _decode(
        self, sample: Gray, formats: tuple[str, ...], threshold: Threshold, pure: bool
    ) -> list[Decoded]:
        if formats not in self._selections:
            self._selections[formats] = self._select(formats)
        barcodes = zxingcpp.read_barcodes(
            sample,
            self._selections[formats],
            try_rotate="DataMatrix" in formats,  # Or it looks for the finder from one side only.
            try_downscale=False,
            try_invert=False,
            text_mode=zxingcpp.TextMode.Plain,
            binarizer=_BINARIZERS[threshold],
            is_pure=pure,
        )
        return [
            decoded
            for decoded in (self._convert(each, sample) for each in barcodes)
            if self._is_plausible(decoded)
        ]

    def _is_plausible(self, decoded: Decoded) -> bool:
        # Any fourteen stripes may be a four-digit I2/5, so like zbar we want six unless it is named.
        if decoded.format == "I2/5" and len(decoded.text) < 6:
            return "I2/5" in self.formats and self.formats != frozenset(DEFAULT_FORMATS)
        return decoded.format in (self.formats if decoded.format == "UPC-E1" else FORMATS)

    def _select(self, formats: tuple[str, ...]) -> Any:
        tried = (name for name in formats if name in self.formats or name in DEFAULT_FORMATS)
        return zxingcpp.barcode_formats_from_str(
            ",".join(zxing for name in tried for zxing in FORMATS[name].zxing)
        )

    def _convert(self, barcode: Any, sample: Gray) -> Decoded:
        name, text, content = _NAMES.get(barcode.format.name, ""), barcode.text, barcode.bytes
        extra = barcode.extra or {}
        if name == "UPC-E":
            text = extra["UPCE"]
            name = "UPC-E1" if text[0] == "1" else name
        elif name in ("EAN-13", "UPC-A"):
            is_upc = text[0] == "0" and "UPC-A" in self.formats
            name, text = ("UPC-A", text[-12:]) if is_upc else ("EAN-13", text)
        elif name == "CODE-39" and name not in self.formats and "CODE-39-Ext" in self.formats:
            name = "CODE-39-Ext"  # Full ASCII that needs no shift character counts as plain there.
        if name.startswith("UPC"):
            content = text.encode()
        box = barcode.position
        a, b, c, d = box.top_left, box.top_right, box.bottom_right, box.bottom_left
        corners = (a.x, a.y), (b.x, b.y), (c.x, c.y), (d.x, d.y)
        # ]E0 promises 13 digits, and the standard has no identifier for UPC as it is printed.
        identifier = "" if name.startswith("UPC") else barcode.symbology_identifier
        if not extra:
            return Decoded(text, content, name, identifier, corners)
        version = "rune" if identifier == "]zC" else str(extra.get("Version", ""))
        is_flawless = version == "M1" and _is_flawless_m1(sample, corners, text, extra)
        spare = 1.0 if is_flawless else extra.get("UEC", 1.0)
        return Decoded(text, content, name, identifier, corners, version, _columns(name, version), spare)


def _columns(format: str, version: str) -> int:
    """A symbol's modules across, by its standard's formula."""
    if "x" in version:
        return int(version.split("x")[1])
    if format == "Micro-QR":
        return 9 + 2 * int(version[1:])
    if format == "QR-Code":
        return 17 + 4 * int(version)
    if format == "Aztec":
        layers = int(version) if version.isdigit() else 0
        return 11 + 4 * layers if layers <= 4 else 15 + 4 * layers + 2 * ((2 * layers + 6) // 15)
    return 30 if format == "MaxiCode" else 0


def _is_flawless_m1(sample: Gray, corners: Corners, text: str, extra: dict[str, Any]) -> bool:
    """zxing-cpp misplaces this symbol's last four bits, and counts putting them right as a correction."""
    if not text.isdigit():
        return False
    printed = make_symbol("Micro-QR", text, data_mask=extra["DataMask"]).modules
    side = len(printed)
    square = np.array([(0, 0), (side, 0), (side, side), (0, side)], np.float32)
    to_modules = cv2.getPerspectiveTransform(np.array(corners, np.float32) - 0.5, square - 0.5)
    seen = cv2.warpPerspective(sample, to_modules, (side, side))
    return any(seen[way == 0].max() < seen[way > 0].min() for way in (printed, printed.T))  # Or mirrored.


create = ZxingDecoder
