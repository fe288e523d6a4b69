"""Kinds of linear code and of picture that must be read."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image

import edge
from edge.draw import optics
from edge.draw.contents import random_symbol
from edge.draw.label import draw_label
from edge.formats import formats_with
from edge.symbols import make_symbol

SEARCHED = ["EAN-13", "EAN-8", "CODE-128", "CODE-39", "CODE-93", "I2/5", "Codabar"]
STACKED = ["DataBarStk", "DataBarStkOmni", "DataBarExpStk"]


def digits(rng, count):
    return "".join(map(str, rng.integers(10, size=count)))


def some_symbol(rng, kind):
    if kind == "DataBarExpStk":
        content = f"(10){digits(rng, 12)}(21){digits(rng, rng.integers(1, 20))}"
        return make_symbol("DataBar-Exp", content, kind, columns=int(rng.integers(1, 4)))
    if kind in STACKED:
        return make_symbol("DataBar", digits(rng, 13), kind)
    if kind == "DX-Film-Edge":
        return make_symbol(kind, f"{rng.integers(1, 127)}-{rng.integers(16)}" + rng.choice(["", "/12"]))
    return random_symbol(rng, kind)


@pytest.mark.parametrize("kind", [*formats_with(layout="bars", by_default=True), *STACKED])
def test_a_generator_s_file_however_thin_or_tight(kind, reader):
    rng = np.random.default_rng(0)
    for turns in range(8):
        symbol, pixels = some_symbol(rng, kind), rng.integers(1, 9)
        has_rows = kind in STACKED or kind == "DX-Film-Edge"
        modules = symbol.modules if has_rows else symbol.modules[:1].repeat(rng.choice([1, 3, 50]), 0)
        file = np.pad(modules, rng.choice([0, 1, 3]), constant_values=255).repeat(pixels, 0).repeat(pixels, 1)
        assert [read.text for read in reader.read(np.rot90(file, turns))] == [symbol.text]


@pytest.mark.parametrize("format", SEARCHED)
def test_the_search_reads_through_a_radius_of_two_modules(format, reader):
    rng, rungs = np.random.default_rng(2), []
    for _ in range(6):
        symbol = random_symbol(rng, format)
        picture, corners = draw_label(symbol, 2.5, rng.uniform(0, 360))
        picture = optics.add_noise(rng, optics.defocus(picture, 5.3), 2)
        (reads,) = reader.read_regions(picture, [edge.Region(corners, "linear", 0.9)])
        assert [read.text for read in reads] in ([], [symbol.text])
        rungs += [read.rung for read in reads]
    assert len(rungs) >= 5 and "search" in rungs


def test_bars_that_bend_are_followed(reader):
    symbol = make_symbol("CODE-128", "Soft bag 0815")
    flat = draw_label(symbol, 2)[0]
    y, x = np.indices(flat.shape, np.float32)
    bent = cv2.remap(flat, x + 5 * np.sin(y / 25), y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    picture = optics.add_noise(np.random.default_rng(0), optics.defocus(bent, 3.4), 12)
    assert [read.text for read in reader.read(picture)] == [symbol.text]


@pytest.mark.parametrize("decoder", ["zxing", "zbar"])
@pytest.mark.parametrize("add_on", ["07", "52495"])
@pytest.mark.parametrize(("format", "text"), [("EAN-13", "9783161484100"), ("UPC-E", "04252614")])
def test_an_add_on_is_given_beside_the_text(format, text, add_on, decoder):
    symbol, reader = make_symbol(format, f"{text}+{add_on}"), edge.Reader(decoder=decoder)
    for degrees in 10, 200:
        (read,) = reader.read(draw_label(symbol, 3, degrees)[0])
        assert (read.text, read.add_on, read.as_dict()["add_on"]) == (text, add_on, add_on)


@pytest.mark.parametrize("lost", [4, 18, 27, 40])
def test_a_damaged_add_on_costs_nothing_and_is_no_shorter_one(lost, reader):
    symbol = make_symbol("EAN-13", "9783161484100+52495")
    picture, corners = draw_label(symbol, 3)
    (read,) = reader.read(picture[:, : round(corners[1][0]) - 3 * lost])
    assert (read.text, read.add_on) == ("9783161484100", None) and "add_on" not in read.as_dict()


@pytest.mark.parametrize("ink", [(200, 60, 30), (40, 95, 10)], ids=["blue", "green"])
def test_bars_on_red_that_gray_hides(ink, reader):
    symbol = make_symbol("EAN-13", "400638133393")
    paper = draw_label(symbol, 3, 20, margin_modules=40, ink=0, paper=255)[0][..., None] / 255
    picture = (paper * (15, 5, 205) + (1 - paper) * ink).astype(np.uint8)
    assert np.ptp(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)) < 8
    file = io.BytesIO()
    Image.fromarray(picture[..., ::-1]).save(file, "JPEG", quality=95, subsampling=0)
    for given in picture, file.getvalue():
        assert [read.text for read in reader.read(given)] == [symbol.text]
