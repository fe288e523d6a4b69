"""zbar through pyzbar."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from edge.decode.interface import Decoded, Threshold
from edge.errors import EdgeError
from edge.frames import Gray
from edge.geometry import as_corners

# Our name: pyzbar's, and the AIM identifier. pyzbar does not pass on whether a Code 128 is GS1.
_SYMBOLOGIES = {
    "EAN-13": ("EAN13", "]E0"),
    "EAN-8": ("EAN8", "]E4"),
    "UPC-A": ("UPCA", "]E0"),
    "UPC-E": ("UPCE", "]E0"),
    "CODE-128": ("CODE128", "]C0"),
    "CODE-39": ("CODE39", "]A0"),
    "CODE-93": ("CODE93", "]G0"),
    "Codabar": ("CODABAR", "]F0"),
    "I2/5": ("I25", "]I0"),
    "DataBar": ("DATABAR", "]e0"),
    "DataBar-Exp": ("DATABAR_EXP", "]e0"),
    "QR-Code": ("QRCODE", "]Q1"),
}
_NAMES = {symbol: name for name, (symbol, _) in _SYMBOLOGIES.items()}
_BINARY = 4  # ZBAR_CFG_BINARY: hand over a QR code's bytes without guessing their encoding.
_LEAST_ROWS = 8  # zbar trusts a linear code only when several rows show it.


class ZbarDecoder:
    def __init__(self, formats: Sequence[str]) -> None:
        try:
            from pyzbar import pyzbar
        except ImportError as error:
            raise EdgeError(f"decoder zbar needs the package pyzbar and libzbar0: {error}") from error
        self._pyzbar = pyzbar
        self.formats = frozenset(formats) & _SYMBOLOGIES.keys()
        if not self.formats:
            raise EdgeError(f"decoder zbar reads none of these formats: {', '.join(formats)}")

    def decode(
        self,
        sample: Gray,
        formats: tuple[str, ...],
        threshold: Threshold = "local",
        pure: bool = False,
        any_way: bool = False,
    ) -> list[Decoded]:
        symbols = {_SYMBOLOGIES[name][0] for name in formats if name in _SYMBOLOGIES}
        if "UPC-A" not in self.formats:
            symbols.discard("UPCA")  # It is then an EAN-13.
        if not symbols:
            return []
        if len(sample) < _LEAST_ROWS:
            sample = sample.repeat(_LEAST_ROWS, 0)
        found = map(self._convert, self._scan(np.ascontiguousarray(sample), symbols))
        return [decoded for decoded in found if decoded.format]

    def _scan(self, sample: Gray, symbols: set[str]) -> list[Any]:
        # pyzbar.decode with one more setting, for which it has no keyword.
        zbar = self._pyzbar
        with zbar._image_scanner() as scanner, zbar._image() as image:
            zbar.zbar_image_scanner_set_config(scanner, 0, zbar.ZBarConfig.CFG_ENABLE, 0)
            for symbol in symbols:
                zbar.zbar_image_scanner_set_config(
                    scanner, zbar.ZBarSymbol[symbol], zbar.ZBarConfig.CFG_ENABLE, 1
                )
            zbar.zbar_image_scanner_set_config(scanner, zbar.ZBarSymbol.QRCODE, _BINARY, 1)
            zbar.zbar_image_set_format(image, zbar._FOURCC["L800"])
            zbar.zbar_image_set_size(image, sample.shape[1], sample.shape[0])
            zbar.zbar_image_set_data(image, sample.ctypes.data, sample.size, None)
            zbar.zbar_scan_image(scanner, image)
            return list(zbar._decode_symbols(zbar._symbols_for_image(image)))

    @staticmethod
    def _convert(found: Any) -> Decoded:
        name = _NAMES.get(found.type, "")
        corners = np.array(found.polygon, np.float32)
        if name != "QR-Code" or len(corners) != 4:
            left, top, width, height = found.rect
            corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
            corners += left, top
        elif cv2.contourArea(corners, oriented=True) < 0:
            corners = corners[::-1]
        try:
            text = found.data.decode()
        except UnicodeDecodeError:
            text = found.data.decode("latin-1")  # The symbologies' default character set.
        return Decoded(text, found.data, name, _SYMBOLOGIES.get(name, ("", ""))[1], as_corners(corners))


create = ZbarDecoder
