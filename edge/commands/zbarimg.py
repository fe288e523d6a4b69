"""What scripts that were written for zbarimg ask of `edge scan`: its -S settings and its XML."""

import re
from collections.abc import Sequence
from html import escape

from edge.errors import EdgeError
from edge.formats import DEFAULT_FORMATS, FORMATS, parse_formats
from edge.results import Read
from edge.text import base64, printable

# zbar's names that are not among our spellings. It has further symbologies, which edge can only leave off.
_SYMBOLOGIES = {"ean": ("EAN-13",), "upc": ("UPC-A",), "db": ("DataBar",)}
_NOT_READ = {"ean2", "ean5", "isbn", "isbn10", "isbn13", "composite", "sqcode"}
_TUNING = {
    "x-density",
    "y-density",
    "position",
    "uncertainty",
    "test-inverted",
}  # edge looks everywhere anyway.
_LEAST_I25_DIGITS = 6  # As in zbar. Naming formats would otherwise let the Reader take four.
_FIT_FOR_CDATA = re.compile(r"(?:(?!\]\]>)[\t\n -~\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff])*")


class ScannerSettings:
    """Each is `[symbology.]name[=number]`, and they apply in order."""

    def __init__(self, settings: Sequence[str], formats: Sequence[str] | None) -> None:
        self.binary = False
        self._given = parse_formats(formats) if formats else None
        self._enabled = set(self._given or DEFAULT_FORMATS)
        self._least = {"I2/5": _LEAST_I25_DIGITS} if settings and not formats else {}
        self._most: dict[str, int] = {}
        for setting in settings:
            try:
                self._apply(setting)
            except EdgeError as error:
                raise EdgeError(f"-S{setting}: {error}") from None
        if not self._enabled:
            raise EdgeError("-S leaves no symbology enabled; add one, as in -Sdisable -Sqrcode.enable")

    @property
    def formats(self) -> Sequence[str] | None:
        """For the Reader."""
        if self._enabled == set(self._given or DEFAULT_FORMATS):
            return self._given
        return [name for name in FORMATS if name in self._enabled]

    def allows(self, read: Read) -> bool:
        length = len(read.bytes)
        return self._least.get(read.format, 0) <= length <= (self._most.get(read.format) or length)

    def _apply(self, setting: str) -> None:
        parts = re.fullmatch(r"(?:([^.=]*)\.)?([a-z-]+)(?:=(\d{1,9}))?", setting.lower(), re.ASCII)
        if not parts:
            raise EdgeError("a setting looks like qrcode.enable or i25.min-length=8")
        symbology, name, value = parts[1], parts[2], int(parts[3] or 1)
        everything = symbology in (None, "", "*", "scanner")
        formats = DEFAULT_FORMATS if everything else _formats_named(symbology)
        if name in ("enable", "disable"):
            if bool(value) != (name == "enable"):
                self._enabled -= set(FORMATS if everything else formats)
            elif not formats:
                raise EdgeError(
                    f"edge has no format {symbology}; its JSON gives an add-on, and an ISBN is an EAN-13"
                )
            else:
                self._enabled |= set(formats)
        elif name in ("min-length", "max-length"):
            # As in zbar, lengths apply only to linear symbologies whose length varies.
            varying = (each for each in formats if each.startswith(("CODE-", "Codabar", "I2/5")))
            (self._least if name == "min-length" else self._most).update(dict.fromkeys(varying, value))
        elif name == "binary":
            self.binary = bool(value)
        elif name not in _TUNING:
            raise EdgeError("edge takes enable, disable, min-length, max-length and binary")


def _formats_named(symbology: str) -> tuple[str, ...]:
    return () if symbology in _NOT_READ else _SYMBOLOGIES.get(symbology) or parse_formats(symbology)


class Xml:
    """Gives the document in pieces, so that it can be printed picture by picture."""

    def __init__(self) -> None:
        self._in_source = False

    def start(self) -> str:
        return "<barcodes xmlns='http://zbar.sourceforge.net/2008/barcode'>\n"

    def page(self, source: str, number: int, reads: Sequence[Read], binary: bool) -> str:
        """`number` counts from 1 in each source."""
        text = ""
        if number == 1:
            text = f"{self._close_source()}<source href='{escape(printable(source))}'>\n"
            self._in_source = True
        if reads:
            symbols = "".join(
                f"<symbol type='{each.format}'>{_data(each, binary)}</symbol>\n" for each in reads
            )
            text += f"<index num='{number - 1}'>\n{symbols}</index>\n"
        return text

    def end(self) -> str:
        return f"{self._close_source()}</barcodes>\n"

    def _close_source(self) -> str:
        return "</source>\n" if self._in_source else ""


def _data(read: Read, binary: bool) -> str:
    if _FIT_FOR_CDATA.fullmatch(read.text) and (not binary or read.bytes == read.text.encode()):
        return f"<data><![CDATA[{read.text}]]></data>"
    return f"<data format='base64' length='{len(read.bytes)}'><![CDATA[\n{base64(read.bytes)}\n]]></data>"
