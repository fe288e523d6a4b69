"""edge and its whole-frame peers behind one call."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import zxingcpp

from edge import EdgeError, Reader, Region
from edge.formats import Kind
from edge.frames import Gray
from edge.geometry import as_corners
from tools.evaluation.scoring import Found


@dataclass(frozen=True)
class Contender:
    """A reader by name and settings, which each worker process builds for itself."""

    name: str
    library: str = "edge"
    settings: str = "{}"
    """The Reader's keywords as JSON, so that the whole is hashable."""

    @classmethod
    def edge(cls, name: str = "edge", **settings: Any) -> "Contender":
        return cls(name, "edge", json.dumps(settings))

    @classmethod
    def peer(cls, name: str) -> "Contender":
        return cls(name, name)

    @property
    def reader(self) -> Reader:
        return _reader(self.settings)

    def prepare(self) -> None:
        _ = self.reader if self.library == "edge" else _peer(self.library)

    def scan(self, frame: Gray) -> tuple[list[Found], list[Region] | None]:
        """The frame's reads, and its regions where the reader has any to show."""
        if self.library != "edge":
            return _peer(self.library)(frame), None
        scan = self.reader.scan(frame)
        return [Found.of(read) for read in scan.reads], scan.regions


@cache
def _reader(settings: str) -> Reader:
    return Reader(**json.loads(settings))


_Peer = Callable[[Gray], list[Found]]


@cache
def _peer(name: str) -> _Peer:
    return PEERS[name]()


def _zxing() -> _Peer:
    def found(code: Any) -> Found:
        at = code.position
        corners = [
            (point.x, point.y) for point in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
        ]
        kind: Kind = "matrix" if code.symbology in matrix else "linear"
        return Found(code.text, kind, as_corners(corners))

    formats = zxingcpp.BarcodeFormat
    matrix = {formats.QRCode, formats.DataMatrix, formats.Aztec, formats.PDF417, formats.MaxiCode}
    return lambda frame: [
        found(code) for code in zxingcpp.read_barcodes(frame, text_mode=zxingcpp.TextMode.Plain)
    ]


def _zbar() -> _Peer:
    try:
        from pyzbar.pyzbar import decode
    except ImportError as error:
        raise EdgeError(f"the zbar reader needs pyzbar and the system's libzbar0: {error}") from error

    def found(code: Any) -> Found:
        left, top, width, height = code.rect
        corners = [(left, top), (left + width, top), (left + width, top + height), (left, top + height)]
        kind: Kind = "matrix" if code.type in ("QRCODE", "SQCODE", "PDF417") else "linear"
        return Found(code.data.decode(errors="replace"), kind, as_corners(corners))

    return lambda frame: [found(code) for code in decode(frame)]


def _opencv() -> _Peer:
    linear, matrix = cv2.barcode.BarcodeDetector(), cv2.QRCodeDetectorAruco()
    # Bytes, where this OpenCV gives them, since it raises on text that is not UTF-8.
    read_matrix = getattr(matrix, "detectAndDecodeBytesMulti", matrix.detectAndDecodeMulti)

    def read(frame: Gray) -> list[Found]:
        results: dict[Kind, Any] = {
            "linear": linear.detectAndDecodeMulti(frame),
            "matrix": read_matrix(frame),
        }
        return [
            Found(text if isinstance(text, str) else text.decode(errors="replace"), kind, as_corners(corners))
            for kind, (success, texts, outlines, *_) in results.items()
            if success
            for text, corners in zip(texts, outlines, strict=True)
            if text
        ]

    return read


PEERS: dict[str, Callable[[], _Peer]] = {"zxing-cpp": _zxing, "zbar": _zbar, "opencv": _opencv}
QR_ONLY_PEERS = ("zbar", "opencv")
"""They read no other matrix code."""
