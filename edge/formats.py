"""The symbologies, under zbar's names where zbar has one."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Literal, NamedTuple

from edge.errors import EdgeError

Kind = Literal["linear", "matrix"]
Layout = Literal["bars", "rows", "squares", "hexagons"]


class Format(NamedTuple):
    name: str
    layout: Layout
    """`rows` are thin rows of bars, one under the other, as in PDF417."""
    zxing: tuple[str, ...]
    """zxing-cpp's names for it. The first also writes it."""
    check: Literal["none", "weak", "strong"]
    """How well a symbol vouches for its value. A weak check passes one wrong value in about ten."""
    finder: Literal["three squares", "L", "rings", None] = None
    """The fixed pattern by which a symbol of squares is found among its modules."""
    least_spare: Mapping[str, float] = {}
    """More than this share of the error correction must be left unused, by version or for all ("")."""
    by_default: bool = True
    grammar: str = ""
    """The name of a linear symbol's characters in `edge.ladder.linear.grammars`."""
    ends: Literal["closed", "quiet", "open"] = "closed"
    """What shows that a linear symbol is whole. `closed`: its own end patterns. `quiet`: those are so plain
    that blank paper must follow. `open`: part of a longer code can be valid, so no bars may go on either."""
    takes_add_on: bool = False

    @property
    def kind(self) -> Kind:
        return "linear" if self.layout == "bars" else "matrix"


# With all of their few check words spent on correction, small symbols accept one set of random modules in a
# million or more. The weakest accept that many even with none spent.
_SOME, _A_QUARTER, FLAWLESS = 0.0, 0.25, 0.999

FORMATS = {
    entry.name: entry
    for entry in (
        Format("EAN-13", "bars", ("EAN13",), "weak", grammar="ean-13", takes_add_on=True),
        Format("EAN-8", "bars", ("EAN8",), "weak", grammar="ean-8", ends="quiet", takes_add_on=True),
        Format("UPC-A", "bars", ("UPCA",), "weak", grammar="ean-13", takes_add_on=True),
        Format("UPC-E", "bars", ("UPCE",), "weak", grammar="upc-e", ends="quiet", takes_add_on=True),
        Format("CODE-128", "bars", ("Code128",), "strong", grammar="code-128"),
        Format("CODE-39", "bars", ("Code39Std",), "none", grammar="code-39"),
        Format("CODE-93", "bars", ("Code93",), "strong", grammar="code-93"),
        Format("Codabar", "bars", ("Codabar",), "none", grammar="codabar", ends="quiet"),
        Format("I2/5", "bars", ("ITF",), "none", grammar="itf", ends="open"),
        Format(
            "DataBar", "bars", ("DataBarOmni", "DataBarStk", "DataBarStkOmni"), "strong", grammar="databar"
        ),
        Format("DataBar-Exp", "bars", ("DataBarExp", "DataBarExpStk"), "strong", grammar="databar-expanded"),
        Format("DataBar-Ltd", "bars", ("DataBarLtd",), "strong", grammar="databar-limited"),
        Format("Telepen", "bars", ("Telepen", "TelepenAlpha", "TelepenNumeric"), "strong", grammar="telepen"),
        Format("DX-Film-Edge", "bars", ("DXFilmEdge",), "weak"),
        Format(
            "QR-Code",
            "squares",
            ("QRCode", "QRCodeModel1", "QRCodeModel2"),
            "strong",
            "three squares",
            {"1": _A_QUARTER},
        ),
        Format(
            "Micro-QR",
            "squares",
            ("MicroQRCode",),
            "strong",
            "rings",
            {"M1": FLAWLESS, "M2": _A_QUARTER, "M3": _A_QUARTER},
        ),
        Format("rMQR", "squares", ("RMQRCode",), "strong", "rings"),
        Format("DataMatrix", "squares", ("DataMatrix",), "strong", "L", {"10x10": _A_QUARTER}),
        Format("Aztec", "squares", ("AztecCode", "Aztec"), "strong", "rings", {"": _SOME, "rune": FLAWLESS}),
        Format("PDF417", "rows", ("PDF417", "CompactPDF417"), "strong", least_spare={"": _SOME}),
        Format("MicroPDF417", "rows", ("MicroPDF417",), "strong", least_spare={"": _SOME}),
        Format("MaxiCode", "hexagons", ("MaxiCode",), "strong"),
        # These reinterpret plain Code 39 bars, so only the user can know that they are meant.
        Format("CODE-39-Ext", "bars", ("Code39Ext",), "none", by_default=False, grammar="code-39"),
        Format("CODE-32", "bars", ("Code32",), "weak", by_default=False, grammar="code-39"),
        Format("PZN", "bars", ("PZN",), "weak", by_default=False, grammar="code-39"),
        # Number system 1 is hardly used, and is bar for bar the left half of an EAN-13.
        Format("UPC-E1", "bars", ("UPCE",), "weak", by_default=False, grammar="upc-e", ends="open"),
    )
}
DEFAULT_FORMATS = tuple(name for name, entry in FORMATS.items() if entry.by_default)


@cache
def formats_with(**traits: object) -> tuple[str, ...]:
    """The names of the formats that have these traits, such as `layout="rows"`."""
    return tuple(
        name
        for name, entry in FORMATS.items()
        if all(getattr(entry, trait) == wanted for trait, wanted in traits.items())
    )


def _key(spelling: str) -> str:
    return re.sub(r"[^a-z0-9]", "", spelling.lower())


_SPELLINGS = {
    _key(spelling): name for name, entry in reversed(FORMATS.items()) for spelling in (name, *entry.zxing)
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
