"""The rule that calls a read right, wrong or extra."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import zxingcpp

from edge.formats import FORMATS, Kind
from edge.geometry import Point
from edge.results import Read
from tools.evaluation.data.codes import Code


@dataclass(frozen=True, slots=True)
class Found:
    """A read by any reader, with no more than the rule needs."""

    text: str
    kind: Kind
    corners: tuple[Point, ...]
    rung: str = ""

    @classmethod
    def of(cls, read: Read) -> "Found":
        return cls(read.text, FORMATS[read.format].kind, read.corners, read.rung)

    @property
    def centre(self) -> Point:
        x, y = np.mean(self.corners, 0).tolist()
        return x, y


@dataclass(frozen=True, slots=True)
class Verdict:
    right: dict[int, Found]
    """By the index of the code."""
    missed: list[int]
    wrong: list[Found]
    extra: list[Found]


def comparable(text: str) -> str:
    """A value as readers agree on it: printable ASCII only, and UPC-A as EAN-13."""
    kept = re.sub(r"[^!-~]", "", text)
    return "0" + kept if re.fullmatch(r"\d{12}", kept) else kept


def _expanded_upc_e(printed: str) -> str:
    """The 13 digits that other readers give for the eight that are printed."""
    try:
        return zxingcpp.create_barcode(printed, zxingcpp.BarcodeFormat.UPCE).text
    except ValueError:  # The label spells it another way.
        return printed


def score_reads(reads: Sequence[Read | Found], codes: Sequence[Code], all_listed: bool = False) -> Verdict:
    found = [read if isinstance(read, Found) else Found.of(read) for read in reads]
    printed = {
        _expanded_upc_e(code.value): code.value for code in codes if code.symbology == "UPCE" and code.value
    }
    texts = [comparable(printed.get(read.text, read.text)) for read in found]
    centres = [read.centre for read in found]
    values = [code.value and comparable(code.value) for code in codes]
    free_codes = [index for index, code in enumerate(codes) if code.counts]
    free_reads = list(range(len(found)))
    right = {}

    def pair(fits: Callable[[int, int], bool]) -> None:
        for read in list(free_reads):
            code = next((code for code in free_codes if fits(read, code)), None)
            if code is not None:
                right[code] = found[read]
                free_codes.remove(code)
                free_reads.remove(read)

    # The surest evidence first, so that among like labels each read takes its own.
    pair(lambda read, code: texts[read] == values[code] and codes[code].contains(centres[read]))
    pair(lambda read, code: texts[read] == values[code])
    pair(
        lambda read, code: (
            found[read].kind == codes[code].kind == "matrix" and codes[code].contains(centres[read])
        )
    )

    def is_wrong(read: int) -> bool:
        if all_listed:
            return True
        if found[read].kind != "linear" or texts[read] in values:
            return False
        return any(
            code.contains(centres[read]) or (code.polygon is None and len(codes) == 1)
            for code in codes
            if code.kind == "linear" and code.value is not None
        )

    wrong = [read for read in free_reads if is_wrong(read)]
    extra = [read for read in free_reads if read not in wrong]
    return Verdict(right, free_codes, [found[read] for read in wrong], [found[read] for read in extra])
