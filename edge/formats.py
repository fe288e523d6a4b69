"""The symbologies, under zbar's names where zbar has one."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from edge.errors import EdgeError
from edge.results import Kind


class Format(NamedTuple):
    name: str
    kind: Kind
    zxing: tuple[str, ...]
    by_default: bool = True


FORMATS = {
    entry.name: entry
    for entry in (
        Format("EAN-13", "linear", ("EAN13",)),
        Format("EAN-8", "linear", ("EAN8",)),
        Format("UPC-A", "linear", ("UPCA",)),
        Format("UPC-E", "linear", ("UPCE",)),
        Format("CODE-128", "linear", ("Code128",)),
        Format("CODE-39", "linear", ("Code39Std",)),
        Format("CODE-93", "linear", ("Code93",)),
        Format("Codabar", "linear", ("Codabar",)),
        Format("I2/5", "linear", ("ITF",)),
        Format("DataBar", "linear", ("DataBarOmni", "DataBarStk", "DataBarStkOmni")),
        Format("DataBar-Exp", "linear", ("DataBarExp", "DataBarExpStk")),
        Format("DataBar-Ltd", "linear", ("DataBarLtd",)),
        Format("Telepen", "linear", ("Telepen", "TelepenAlpha", "TelepenNumeric")),
        Format("DX-Film-Edge", "linear", ("DXFilmEdge",)),
        Format("QR-Code", "matrix", ("QRCode", "QRCodeModel1", "QRCodeModel2")),
        Format("Micro-QR", "matrix", ("MicroQRCode",)),
        Format("rMQR", "matrix", ("RMQRCode",)),
        Format("DataMatrix", "matrix", ("DataMatrix",)),
        Format("Aztec", "matrix", ("AztecCode", "Aztec")),
        Format("PDF417", "matrix", ("PDF417", "CompactPDF417")),
        Format("MicroPDF417", "matrix", ("MicroPDF417",)),
        Format("MaxiCode", "matrix", ("MaxiCode",)),
        # These reinterpret plain Code 39 bars, so only the user can know that they are meant.
        Format("CODE-39-Ext", "linear", ("Code39Ext",), by_default=False),
        Format("CODE-32", "linear", ("Code32",), by_default=False),
        Format("PZN", "linear", ("PZN",), by_default=False),
    )
}
DEFAULT_FORMATS = tuple(name for name, entry in FORMATS.items() if entry.by_default)


def _key(spelling: str) -> str:
    return re.sub(r"[^a-z0-9]", "", spelling.lower())


_SPELLINGS = {
    _key(spelling): name for name, entry in FORMATS.items() for spelling in (name, *entry.zxing)
} | {"qr": "QR-Code"}


def parse_formats(spellings: str | Iterable[str]) -> tuple[str, ...]:
    """Our names for formats as people type them: any case or punctuation, a list or with commas."""
    text = spellings if isinstance(spellings, str) else ",".join(map(str, spellings))
    names = []
    for spelling in filter(None, map(str.strip, text.split(","))):
        if _key(spelling) not in _SPELLINGS:
            import difflib

            (nearest,) = difflib.get_close_matches(_key(spelling), _SPELLINGS, 1, 0)
            raise EdgeError(f"unknown format {spelling!r}; the nearest is {_SPELLINGS[nearest]!r}")
        names.append(_SPELLINGS[_key(spelling)])
    if not names:
        raise EdgeError("formats is empty; leave it out to read every format")
    return tuple(dict.fromkeys(names))
