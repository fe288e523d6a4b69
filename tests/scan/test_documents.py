"""PDFs and streams of PNM pictures."""

import io
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from service_helpers import edge, json_lines, label

from edge import EdgeError
from edge.commands.inputs import load_inputs
from edge.pictures import load_pages
from edge.symbols import make_symbol

POINTS_A_MM = 72 / 25.4
A4 = (595, 842)
NOISE = np.random.default_rng(0).integers(256, size=(3, 13, 21), dtype=np.uint8)


def drawing(format, text, module_mm, left, bottom):
    """A symbol as filled rectangles, as label software writes it."""
    modules, side = make_symbol(format, text).modules, module_mm * POINTS_A_MM
    rows, height = (modules[:1], 30) if format == "CODE-128" else (modules[::-1], side)
    boxes = (
        f"{left + x * side:.3f} {bottom + y * height:.3f} {side:.3f} {height:.3f} re"
        for y, x in np.argwhere(rows == 0)
    )
    return " ".join(boxes) + " f "


def vector_pdf(*pages, size=A4, trailer=""):
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size[0]} {size[1]}]/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(page)}>>stream\n{page}\nendstream")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def saved(pages, format, **options):
    file = io.BytesIO()
    first, *rest = (Image.fromarray(each) for each in pages)
    first.save(file, format, **options, **{"save_all": True, "append_images": rest} if rest else {})
    return file.getvalue()


def test_every_page_of_a_pdf_is_read_from_a_folder_and_from_a_pipe(tmp_path):
    first = drawing("CODE-128", "FINE-BARS", 0.19, 100, 700) + drawing("QR-Code", "SMALL", 0.3, 400, 90)
    document = vector_pdf(first, drawing("DataMatrix", "TWO", 0.4, 300, 400))
    (tmp_path / "Labels.PDF").write_bytes(document)
    for result in (
        edge("scan", "--json", tmp_path),
        edge("scan", "--json", input=b"\xef\xbb\xbf\n" + document),
    ):
        found = sorted((line["page"], line["text"]) for line in json_lines(result.stdout))
        assert (result.returncode, found) == (0, [(1, "FINE-BARS"), (1, "SMALL"), (2, "TWO")])


@pytest.mark.parametrize("dpi", [72, 200, 1200])
def test_a_scanned_page_keeps_its_own_pixels(dpi):
    (page,) = load_pages(saved([label("SCAN")], "PDF", resolution=dpi, quality=95))
    assert page.shape == label("SCAN").shape and np.abs(page - label("SCAN").astype(int)).mean() < 2


def test_a_page_of_five_metres_is_drawn_within_the_limits():
    (page,) = load_pages(vector_pdf("", size=(14_400, 100)))
    assert page.shape[1] == 32_000 and page.min() == 255


def test_several_threads_may_open_pdfs():
    document = vector_pdf(*[drawing("QR-Code", "A", 0.5, 10, 10)] * 5, size=(72, 72))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: np.array(list(load_pages(document))), range(20)))
    assert all(np.array_equal(each, results[0]) for each in results) and results[0].shape == (5, 300, 300)


def test_a_pdf_that_cannot_be_read_says_why(tmp_path, monkeypatch):
    keys = f"/O<{'11' * 32}>/U<{'22' * 32}>"
    with pytest.raises(EdgeError, match="needs a password"):
        next(
            load_pages(
                vector_pdf("", trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4{keys}>>/ID[<00><00>]")
            )
        )
    with pytest.raises(EdgeError, match="cut off or damaged"):
        next(load_pages(vector_pdf("")[:40]))
    (tmp_path / "a.pdf").write_bytes(vector_pdf(""))
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    (error,) = load_inputs([str(tmp_path)])
    assert "a.pdf: a PDF needs the package pypdfium2" in str(error)


def test_every_page_of_a_piped_pnm_stream_is_read():
    pages = [label("GRAY"), np.dstack([label("COLOUR")] * 3), label("BITS") > 127]
    result = edge("scan", "--raw", "-", input=b"".join(saved([each], "PPM") for each in pages))
    assert (result.returncode, result.stdout.split()) == (0, [b"GRAY", b"COLOUR", b"BITS"])


def test_pnm_pages_may_have_comments_padding_text_and_16_bits():
    NOISE[:, 0, :3] = 10, 32, 255  # Pixels that look like the blanks of a header.
    stream = b"P5 # made by\n# a scanner\r\n21\t13 255\n" + NOISE[0].tobytes() + b"\n\0"
    stream += b"P2\n21 13\n255\n" + "".join(" ".join(map(str, row)) + "\n" for row in NOISE[1]).encode()
    stream += b"P5\n21 13\n65535\n" + (NOISE[2].astype(int) * 257).astype(">u2").tobytes() + b"\n"
    assert np.array_equal(list(load_pages(stream)), NOISE)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (b"P5 21 13 255\nshort", "cut off"),
        (b"P5 21", "cut off"),
        (b"junk", "damaged"),
        (b"P5 99999 99999 255\n", "limit"),
    ],
)
def test_a_bad_later_page_is_an_error_after_the_good_ones(rest, cause):
    pages = load_pages(saved(NOISE[:1], "PPM") + rest)
    assert np.array_equal(next(pages), NOISE[0])
    with pytest.raises(EdgeError, match=cause):
        next(pages)
