"""Symbols as grids of modules."""

from typing import Any, NamedTuple

import numpy as np
import zxingcpp
from numpy.typing import NDArray

from edge.formats import FORMATS, Kind
from edge.frames import Gray


class Symbol(NamedTuple):
    format: str
    text: str
    """What the Reader returns for it."""
    modules: Gray
    """0 for ink and 255 for paper, a pixel a module (MaxiCode: five), without quiet zones."""

    @property
    def kind(self) -> Kind:
        return FORMATS[self.format].kind

    def element_widths(self) -> NDArray[Any]:
        """Of a linear symbol: bar, space, …, bar, in modules."""
        ink = np.concatenate(([False], self.modules[0] == 0, [False]))
        edges = np.flatnonzero(ink[1:] != ink[:-1]).astype(np.float32)
        return edges[1:] - edges[:-1]


def make_symbol(format: str, content: str | bytes, variant: str | None = None, **options: Any) -> Symbol:
    """Encode `content`. `variant` is one of the format's names in zxing-cpp, such as "DataBarStk".

    The options are zxing-cpp's, such as `gs1`, `ec_level` and `force_square`.
    """
    barcode = zxingcpp.create_barcode(
        content, getattr(zxingcpp.BarcodeFormat, variant or FORMATS[format].zxing[0]), **options
    )
    modules = np.array(barcode.to_image(scale=1, add_quiet_zones=False))
    text = content if isinstance(content, str) else content.decode("latin-1")
    if format in ("EAN-13", "EAN-8", "UPC-A") or options.get("gs1") or format.startswith("DataBar"):
        text = barcode.bytes.decode("latin-1")[format == "UPC-A" :]
    elif format.startswith("UPC-E"):
        text = text[:7] + barcode.text[-1]
    return Symbol(format, text, modules)
