"""zbar through pyzbar."""

from collections.abc import Sequence
from ctypes import c_uint, c_void_p
from typing import Any

import cv2
import numpy as np

from edge.decode.interface import Decoded, Threshold
from edge.errors import EdgeError
from edge.frames import Gray
from edge.geometry import as_corners

# Our name: pyzbar's, and the AIM identifier. UPC has none, since ]E0 promises 13 digits.
_SYMBOLOGIES = {
    "EAN-13": ("EAN13", "]E0"),
    "EAN-8": ("EAN8", "]E4"),
    "UPC-A": ("UPCA", ""),
    "UPC-E": ("UPCE", ""),
    "CODE-128": ("CODE128", "]C0"),
    "CODE-39": ("CODE39", "]A0"),
    "CODE-93": ("CODE93", "]G0"),
    "Codabar": ("CODABAR", "]F0"),
    "I2/5": ("I25", "]I0"),
    "DataBar": ("DATABAR", "]e0"),
    "DataBar-Exp": ("DATABAR_EXP", "]e0"),
    "QR-Code": ("QRCODE", "]Q1"),
}
_GS1, _AIM = 1, 2  # zbar's modifiers: the symbol has FNC1 in first or in second place.
_MODIFIED = {
    ("CODE-128", _GS1): "]C1",
    ("CODE-128", _AIM): "]C2",
    ("QR-Code", _GS1): "]Q3",
    ("QR-Code", _AIM): "",
}
_NAMES = {symbol: name for name, (symbol, _) in _SYMBOLOGIES.items()}
_BINARY = 4  # ZBAR_CFG_BINARY: hand over a QR code's bytes without guessing their encoding.
_LEAST_ROWS = 8  # zbar trusts a linear code only when several rows show it.


class ZbarDecoder:
    def __init__(self, formats: Sequence[str]) -> None:
        try:
            from pyzbar import pyzbar, wrapper
        except ImportError as error:
            raise EdgeError(f"decoder zbar needs the package pyzbar and libzbar0: {error}") from error
        self._pyzbar = pyzbar
        self._modifiers = wrapper.zbar_function("zbar_symbol_get_modifiers", c_uint, c_void_p)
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
        found = (self._convert(*each) for each in self._scan(np.ascontiguousarray(sample), symbols))
        return [decoded for decoded in found if decoded.format]

    def _scan(self, sample: Gray, symbols: set[str]) -> list[tuple[Any, int]]:
        # pyzbar.decode with one more setting and each symbol's modifiers, which it has no way to ask for.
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
            found = list(zbar._symbols_for_image(image))
            return list(zip(zbar._decode_symbols(found), map(self._modifiers, found), strict=True))

    @staticmethod
    def _convert(found: Any, modifiers: int) -> Decoded:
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
        identifier = _MODIFIED.get((name, modifiers), _SYMBOLOGIES.get(name, ("", ""))[1])
        return Decoded(text, found.data, name, identifier, as_corners(corners))


create = ZbarDecoder
