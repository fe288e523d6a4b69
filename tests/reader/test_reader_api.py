"""The Reader's keywords, inputs and results."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

import edge
from edge.bench.frames import draw_frame
from edge.draw.contents import DRAWN_FORMATS, random_symbol
from edge.draw.label import draw_label
from edge.frames import to_gray
from edge.symbols import make_symbol


def label(format, content, degrees=20, **options):
    return draw_label(make_symbol(format, content, **options), 3, degrees)[0]


def values(reads):
    return sorted((read.format, read.text) for read in reads)


@pytest.mark.parametrize("degrees", [0, 37, 90, 200])
@pytest.mark.parametrize("format", DRAWN_FORMATS)
def test_every_symbology_with_its_place_and_size(format, degrees, reader):
    symbol = random_symbol(np.random.default_rng(degrees), format)
    picture, corners = draw_label(symbol, 3, degrees)
    (read,) = reader.read(picture)
    assert (read.format, read.text, read.bytes) == (format, symbol.text, symbol.text.encode())
    shared, _ = cv2.intersectConvexConvex(np.float32(corners), np.float32(read.corners))
    assert shared > 0.6 * max(cv2.contourArea(np.float32(each)) for each in (corners, read.corners))
    if format != "MaxiCode":  # It is drawn with five pixels a module.
        assert read.pixels_per_module == pytest.approx(3, rel=0.2)


@pytest.mark.parametrize(
    ("zxing_format", "content", "format"),
    [
        ("DataBarStkOmni", "0123456789012", "DataBar"),
        ("DataBarExpStk", "(01)09501101020917(10)AB1234", "DataBar-Exp"),
    ],
)
def test_stacked_databar(zxing_format, content, format, reader):
    import zxingcpp

    barcode = zxingcpp.create_barcode(content, getattr(zxingcpp.BarcodeFormat, zxing_format))
    picture = np.pad(np.array(barcode.to_image(scale=3)), 60, constant_values=255)
    assert values(reader.read(picture)) == [(format, barcode.bytes.decode())]


def test_dx_film_edge(reader):
    picture = draw_label(make_symbol("DX-Film-Edge", "77-4"), 8)[0]
    assert values(reader.read(picture)) == [("DX-Film-Edge", "77-4")]


def test_symbology_id_tells_gs1_from_plain(reader):
    (gs1,) = reader.read(label("CODE-128", "(10)AB12(21)77", gs1=True))
    (plain,) = reader.read(label("CODE-128", "10AB12"))
    assert (gs1.symbology_id, gs1.text, plain.symbology_id) == ("]C1", "10AB12\x1d2177", "]C0")


def test_bytes_are_exact(reader):
    content = bytes(range(0, 256, 5))
    assert [read.bytes for read in reader.read(label("QR-Code", content))] == [content]


@pytest.mark.parametrize(
    ("formats", "drawn", "expected"),
    [
        ("qrcode, ean13", ("CODE-128", "AB123456"), []),
        (["EAN-13"], ("UPC-A", "12345678901"), [("EAN-13", "0123456789012")]),
        (["UPC-A"], ("EAN-13", "400638133393"), []),
        (None, ("CODE-39", "451270"), [("CODE-39", "451270")]),
        (["CODE-32"], ("CODE-39", "451270"), [("CODE-32", "A139495648")]),
        (["CODE-39-Ext"], ("CODE-39", "A/B-12"), [("CODE-39-Ext", 'A"-12')]),
        (["CODE-39-Ext"], ("CODE-39", "PLAIN12"), [("CODE-39-Ext", "PLAIN12")]),
        (None, ("I2/5", "9004"), []),
        (["ITF"], ("I2/5", "9004"), [("I2/5", "9004")]),
    ],
)
def test_formats_narrow_and_reinterpret(formats, drawn, expected):
    assert values(edge.Reader(formats=formats).read(label(*drawn))) == expected


@pytest.mark.parametrize("format", ["EAN-13", "UPC-A", "UPC-E", "CODE-128", "CODE-39", "I2/5", "QR-Code"])
def test_zbar_gives_the_same_values(format):
    pytest.importorskip("pyzbar.pyzbar", reason="needs libzbar0", exc_type=ImportError)
    symbol = random_symbol(np.random.default_rng(3), format)
    assert values(edge.Reader(decoder="zbar").read(draw_label(symbol, 3, 30)[0])) == [(format, symbol.text)]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"formats": "ean14"}, "nearest is 'EAN-13'"),
        ({"formats": []}, "empty"),
        ({"restore": "yes"}, "auto, off, bicubic, mosaic"),
        ({"localizer": "sift"}, "unknown localizer"),
        ({"localizer": "missing.tflite"}, "missing.tflite"),
        ({"threads": 0}, "threads"),
        ({"size": "640"}, "size"),
        ({"budget_ms": float("nan")}, "budget_ms"),
        ({"decoder": "zbar", "formats": "Aztec"}, "zbar"),
    ],
)
def test_bad_keywords_are_named(keywords, message):
    with pytest.raises(edge.EdgeError, match=message):
        edge.Reader(**keywords)


def on_transparent(gray):
    return np.dstack([np.zeros_like(gray)] * 3 + [255 - gray])


def read_only(gray):
    return np.frombuffer(gray.tobytes(), np.uint8).reshape(gray.shape)


@pytest.mark.parametrize(
    "convert",
    [
        lambda gray: cv2.cvtColor(gray, cv2.COLOR_GRAY2BGR),
        lambda gray: cv2.cvtColor(gray, cv2.COLOR_GRAY2BGRA)[::-1, ::-1],
        lambda gray: np.dstack([gray] * 3 + [np.zeros_like(gray)]),
        on_transparent,
        lambda gray: on_transparent(gray).astype(np.uint16) * 257,
        lambda gray: gray[:, :, None],
        lambda gray: gray / 255,
        lambda gray: gray.astype(np.float32),
        lambda gray: gray.astype(np.uint16) * 4,
        lambda gray: gray > 127,
        lambda gray: gray[::-1, ::-1],
        lambda gray: gray.T,
        lambda gray: np.pad(gray, ((0, 0), (0, 13)))[:, :-13],
        read_only,
    ],
)
def test_any_array_that_shows_the_code(convert, reader):
    assert values(reader.read(convert(label("CODE-128", "AB-123456")))) == [("CODE-128", "AB-123456")]


def test_a_padded_plane_is_not_copied():
    plane = np.zeros((48, 80), np.uint8)[:, :64]
    assert to_gray(plane) is plane


@pytest.mark.parametrize("shape", [(1, 1), (1, 10_000), (10_000, 1), (2, 3), (7, 500), (31, 33)])
def test_slivers_hold_no_code(shape, reader):
    assert reader.read(np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)) == []


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (None, "NumPy array"),
        (np.zeros((0, 5), np.uint8), "empty"),
        (np.zeros((5, 5, 2), np.uint8), "shape"),
        (np.zeros((5, 5), complex), "numbers"),
        (np.broadcast_to(np.uint8(0), (20_000, 20_000)), "limit"),
    ],
)
def test_bad_images_are_named(image, message, reader):
    with pytest.raises(edge.EdgeError, match=message):
        reader.read(image)


def test_many_codes_from_many_threads(reader):
    frames = [draw_frame(1280, 720 + 40 * seed, 12, seed) for seed in range(4)]
    alone = [reader.read(frame) for frame, _ in frames]
    assert [sorted(read.text for read in reads) for reads in alone] == [sorted(texts) for _, texts in frames]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(reader.read, [frame for frame, _ in frames] * 4)) == alone * 4


def test_a_spent_budget_returns_nothing_and_a_wide_one_everything():
    picture = label("EAN-13", "400638133393")
    assert edge.Reader(budget_ms=0.001).read(picture) == []
    assert len(edge.Reader(budget_ms=60_000).read(picture)) == 1


def test_a_code_in_two_regions_is_read_once(reader):
    picture = label("EAN-13", "400638133393")
    region = reader.locate(picture)[0]
    assert [len(reads) for reads in reader.read_regions(picture, [region, region])] == [1, 0]
