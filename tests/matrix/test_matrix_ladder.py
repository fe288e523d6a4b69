import cv2
import numpy as np
import pytest
import zxingcpp
from matrix_pictures import TEXT, first_read, label, roughly, steps, text_of

from edge.decode import Decoded
from edge.draw import optics
from edge.draw.contents import random_symbol
from edge.draw.label import draw_label
from edge.ladder.climb import Depth
from edge.ladder.matrix.decide import is_trusted
from edge.ladder.matrix.grid import Grid
from edge.symbols import Symbol, make_symbol

LATTICED = ("QR-Code", "Micro-QR", "rMQR", "DataMatrix", "Aztec", "PDF417", "MicroPDF417")


@pytest.mark.parametrize("seen", ["plain", "inverted", "mirrored"])
@pytest.mark.parametrize("degrees", [0, 33, 101, 225, 290])
@pytest.mark.parametrize("format", [*LATTICED, "MaxiCode"])
def test_every_format_reads_any_way_up(format, degrees, seen):
    pitch = 5 if format == "MaxiCode" else 3.3
    picture, corners = label(format, 1 if format == "MaxiCode" else pitch, degrees)
    if seen == "inverted":
        picture = ~picture
    if seen == "mirrored":
        picture, corners = picture[:, ::-1].copy(), (corners * (-1, 1) + (picture.shape[1], 0))[::-1]
    read = first_read(picture, roughly(corners, degrees, 0.03))
    assert (read.text, read.format) == (TEXT, format)
    assert read.pixels_per_module == pytest.approx(pitch, rel=0.15)
    assert cv2.contourArea(np.float32(read.corners), oriented=True) > 0
    assert np.linalg.norm(np.mean(read.corners, 0) - corners.mean(0)) < 2 * pitch


@pytest.mark.parametrize("degrees", [0, 90, 140, 250])
@pytest.mark.parametrize("format", ["QR-Code", "DataMatrix"])
def test_the_first_step_gives_corners_from_the_symbols_top_left(format, degrees):
    picture, corners = label(format, 5, degrees)
    (read,) = next(steps(picture, roughly(corners, degrees)))
    assert read.rung == "grid"
    assert np.abs(read.corners - corners).max() < 1.5


@pytest.mark.parametrize("version", [10, 25, 40])
def test_large_qr_codes(version):
    picture, corners = label("QR-Code", 3, 20, version=str(version))
    assert text_of(picture, roughly(corners), restore="off") == TEXT


def test_a_part_of_the_code_is_enough():
    picture, corners = label("QR-Code", 5, 15, version="5")
    part = corners.mean(0) + (corners - corners.mean(0)) * 0.4 + 25
    assert text_of(picture, part, depth=Depth.GLANCE) == TEXT


@pytest.mark.parametrize("format", ["QR-Code", "DataMatrix"])
def test_a_crumpled_label_that_the_decoder_alone_misses(format):
    picture, corners = label(format, 6, text=TEXT * 3, force_square=True)
    y, x = np.indices(picture.shape, np.float32)
    crumpled = cv2.remap(
        picture, x + 5 * np.sin(y / 30), y + 5 * np.sin(x / 26), cv2.INTER_LINEAR, borderValue=225
    )
    assert not zxingcpp.read_barcodes(crumpled)
    assert text_of(crumpled, corners, restore="off") == TEXT * 3


def test_a_lost_finder_pattern_is_redrawn():
    symbol = make_symbol("QR-Code", TEXT, version="3")
    symbol.modules[:7, -7:] = 255
    picture, corners = draw_label(symbol, 4, 70)
    assert not zxingcpp.read_barcodes(picture)
    assert text_of(picture, np.array(corners), restore="off") == TEXT


@pytest.mark.parametrize("degrees", [0, 17, 45, 72, 200])
@pytest.mark.parametrize("radius", [3, 4])
def test_dotted_modules(radius, degrees):
    symbol = make_symbol("DataMatrix", TEXT, force_square=True)
    dot = cv2.circle(np.zeros((9, 9), np.uint8), (4, 4), radius, 1, -1)
    picture, corners = draw_label(symbol._replace(modules=~np.kron(~symbol.modules, dot)), 1, degrees, 0, 40)
    assert text_of(picture, roughly(np.array(corners))) == TEXT


@pytest.mark.parametrize("zoom", [1, 2, 9])
@pytest.mark.parametrize("format", LATTICED)
def test_a_generators_output_without_a_margin(format, zoom):
    picture = make_symbol(format, TEXT).modules.repeat(zoom, 0).repeat(zoom, 1)
    height, width = picture.shape
    assert text_of(picture, [(0, 0), (width, 0), (width, height), (0, height)], depth=Depth.USUAL) == TEXT


@pytest.mark.parametrize("turns", range(4))
def test_a_large_pdf417_at_a_pixel_a_module(turns):
    symbol = make_symbol("PDF417", "Boarding pass 0123456789 " * 20)
    picture, corners = draw_label(
        symbol._replace(modules=np.rot90(symbol.modules, turns)), 1, margin_modules=40
    )
    assert text_of(picture, roughly(np.array(corners), error=0.02)) == symbol.text


@pytest.mark.parametrize("degrees", [0, 80])
def test_a_pdf417_whose_rows_are_as_low_as_a_module(degrees):
    symbol = make_symbol("PDF417", "Boarding pass 0123456789 " * 12, columns="7")
    picture, corners = draw_label(symbol._replace(modules=symbol.modules[::3]), 2.2, degrees)
    assert text_of(picture, roughly(np.array(corners))) == symbol.text


@pytest.mark.parametrize("pixels_per_module", [4, 6, 9, 14])
@pytest.mark.parametrize(
    ("format", "text"), [("DataMatrix", "PCB4835339"), ("DataMatrix", "1"), ("Micro-QR", "109")]
)
def test_crisp_mirrored_codes_of_few_modules(format, text, pixels_per_module):
    for serial in range(10, 20):
        symbol = make_symbol(format, f"{text}{serial}")
        picture, corners = draw_label(symbol._replace(modules=symbol.modules[:, ::-1]), pixels_per_module)
        assert text_of(picture, roughly(np.array(corners), serial, 0.02), restore="off") == symbol.text


def test_large_upright_maxicodes():
    symbols = [random_symbol(np.random.default_rng(seed), "MaxiCode") for seed in range(40)]
    assert sum(text_of(*draw_label(each, 3, margin_modules=5)) == each.text for each in symbols) >= 39


def test_a_region_with_several_codes_gives_them_all():
    texts = [f"BOX-{number}" for number in range(6)]
    labels = [
        np.pad(make_symbol("QR-Code", text).modules, 3 + n % 2, constant_values=255)[:27, :27]
        for n, text in enumerate(texts)
    ]
    picture, corners = draw_label(Symbol("QR-Code", "", np.block([labels[:3], labels[3:]])), 4, 10)
    assert {read.text for reads in steps(picture, corners, Depth.USUAL) for read in reads} == set(texts)


def test_zbar_reads_the_redrawn_modules():
    pytest.importorskip("pyzbar.pyzbar")
    picture, corners = label("QR-Code", 4, 40)
    read = first_read(~picture, roughly(corners), decoder="zbar")
    assert (read.text, read.rung) == (TEXT, "grid")


@pytest.mark.parametrize(
    "corners",
    [
        [(5, 5)] * 4,
        [(0, 0), (90, 0), (90, 0.1), (0, 0.1)],
        [(0, 0), (90, 90), (90, 0), (0, 90)],
        [(0, 90), (90, 90), (90, 0), (0, 0)],
        [(-900, -900), (-800, -900), (-800, -800), (-900, -800)],
        [(-3e4, -3e4), (3e4, -3e4), (3e4, 3e4), (-3e4, 3e4)],
        [(0, 0), (9000, 0), (9000, 6), (0, 6)],
    ],
)
@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (100, 100)])
@pytest.mark.parametrize("restore", ["auto", "mosaic"])
def test_odd_regions_end_without_a_read(corners, shape, restore):
    noise = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    done = list(steps(noise, corners, restore=restore))
    assert not any(done) and len(done) < 40


def test_a_doubtful_region_without_a_lattice_gets_only_the_probes():
    mottle = optics.soften(np.random.default_rng(0).integers(256, size=(200, 200), dtype=np.uint8), 2)
    corners = [(20, 20), (180, 20), (180, 180), (20, 180)]
    assert (
        len(list(steps(mottle, corners, Depth.GLANCE))) <= 3 < len(list(steps(mottle, corners, Depth.FULL)))
    )


@pytest.mark.parametrize(
    ("format", "text", "version"),
    [
        ("Micro-QR", "123", "1"),
        ("Micro-QR", "25568", "1"),
        ("Micro-QR", "AB1", "2"),
        ("DataMatrix", "12", "1"),
        ("QR-Code", "A1", "1"),
    ],
)
def test_the_smallest_symbols_read_when_whole_and_never_wrongly(format, text, version):
    symbol = make_symbol(format, text, version=version)
    picture, corners = draw_label(symbol, 4)
    assert text_of(picture, corners) == text
    rng = np.random.default_rng(1)
    for _ in range(60):
        flipped = rng.random(symbol.modules.shape) < rng.uniform(0.03, 0.5)
        flipped[:7, :7] &= format == "DataMatrix"
        picture, _ = draw_label(
            symbol._replace(modules=np.where(flipped, ~symbol.modules, symbol.modules)), 4
        )
        assert text_of(picture, corners, restore="off") in (text, None)


@pytest.mark.parametrize(
    ("format", "version", "spare", "share", "expected"),
    [
        ("Aztec", "rune", 1.0, 0.9, True),
        ("Aztec", "rune", 0.6, 0.9, False),
        ("Aztec", "rune", 1.0, 0.1, False),
        ("Micro-QR", "M1", 0.0, 0.9, False),
        ("DataMatrix", "10x10", 0.2, 0.9, False),
        ("DataMatrix", "22x22", 0.0, 0.9, True),
        ("PDF417", "", 0.0, 0.9, False),
        ("PDF417", "", 0.5, 0.9, True),
    ],
)
def test_weak_checks_need_some_correction_to_spare(format, version, spare, share, expected):
    assert is_trusted(Decoded("1", b"1", format, "", np.zeros((4, 2)), version, 0, spare), share) == expected


def test_an_endless_lattice_is_soon_given_up(monkeypatch):
    y, x = np.indices((1080, 1920))
    floor = np.uint8((x // 5 + y // 5) % 2 * 255)
    modules, read = [], Grid.symbols
    monkeypatch.setattr(
        Grid, "symbols", lambda grid, *rest: modules.append(grid.ink.size) or read(grid, *rest)
    )
    assert not any(steps(floor, [(40, 40), (140, 40), (140, 140), (40, 140)]))
    assert 10_000 < sum(modules) < 100_000


@pytest.mark.parametrize("pitch", [3, 6])
@pytest.mark.parametrize(
    ("format", "text", "depth"),
    [
        ("DataMatrix", "4471", Depth.USUAL),
        ("DataMatrix", TEXT * 2, Depth.USUAL),
        ("DataMatrix", TEXT * 4, Depth.USUAL),
        ("QR-Code", "1", Depth.USUAL),
        ("QR-Code", TEXT * 12, Depth.USUAL),
    ],
)
def test_blurred_codes_of_few_and_of_many_modules(format, text, depth, pitch):
    picture, corners = label(format, pitch, 20, text, force_square=True)
    picture = optics.soften(picture, 0.62 * pitch)
    assert text_of(picture, corners, restore="off") is None
    assert text_of(picture, corners, depth=depth) == text


def test_a_maxicode_on_a_dark_ground_whose_outline_is_turned_wrongly():
    picture, corners = label("MaxiCode", 1)
    picture, corners = np.pad(picture, 60, constant_values=40), corners + 60
    turned = cv2.transform(corners[None], cv2.getRotationMatrix2D(corners.mean(0), 40, 0.9))[0]
    assert text_of(picture, turned) == TEXT
