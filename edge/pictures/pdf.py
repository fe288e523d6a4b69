"""The pages of a PDF, drawn by PDFium."""

import math
import threading
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from edge.errors import EdgeError
from edge.frames import MAX_SIDE, Gray

_POINTS_AN_INCH = 72
_USUAL_DPI = 300  # The finest bars in common use, 0.17 mm, get 2 pixels.
_MOST_DPI = 600  # For a page with finer pictures on it.
_MOST_PIXELS = 64_000_000  # An A1 sheet at nearly 300 dpi. Larger ones are drawn more coarsely.
_SHARE_OF_A_SCAN = 0.9  # A page's only content that covers this much of it is a scan or a photo.
_lock = threading.Lock()  # PDFium may be used by only one thread at a time, even on different files.


def draw_pages(file: BinaryIO) -> Iterator[Gray]:
    try:
        import pypdfium2
    except ImportError:
        raise EdgeError(
            "a PDF needs the package pypdfium2: `pip install pypdfium2`, the extra `pdf`"
        ) from None
    with _lock:
        try:
            document = pypdfium2.PdfDocument(file.read())
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                raise EdgeError("this PDF needs a password; save a copy without one") from None
            raise
        document.init_forms()  # A form's fields may be set in a barcode font.
        count = len(document)
    try:
        for number in range(count):
            with _lock:
                page = document[number]
                bitmap = page.render(_pixels_a_point(page, pypdfium2.PdfImage), grayscale=True)
                picture = np.array(bitmap.to_numpy())
                bitmap.close()
                page.close()
            yield picture
    finally:
        with _lock:
            document.close()


def _pixels_a_point(page: Any, image_type: type) -> float:
    width, height = page.get_size()
    contents = list(page.get_objects(max_depth=1))
    scale = _USUAL_DPI / _POINTS_AN_INCH
    for image in (each for each in contents if isinstance(each, image_type)):
        left, bottom, right, top = image.get_bounds()  # type: ignore[attr-defined]
        area = max((right - left) * (top - bottom), 1)
        own_scale = math.sqrt(math.prod(image.get_px_size()) / area)  # type: ignore[attr-defined]
        if len(contents) == 1 and area >= _SHARE_OF_A_SCAN * width * height:
            scale = own_scale  # Its own pixels hold all that there is.
        else:
            scale = max(scale, min(own_scale, _MOST_DPI / _POINTS_AN_INCH))
    # A hair less, since PDFium rounds the size up, and would stretch a scan by one pixel.
    return min(scale, math.sqrt(_MOST_PIXELS / (width * height)), MAX_SIDE / max(width, height)) * (1 - 1e-6)
