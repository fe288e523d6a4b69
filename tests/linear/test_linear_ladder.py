"""What the linear ladder restores, and what it refuses."""

import numpy as np
import pytest

import edge
from edge.draw import optics
from edge.draw.contents import random_symbol
from edge.draw.label import draw_label
from edge.geometry import as_corners
from edge.symbols import make_symbol


def read_at(reader, picture, corners):
    return reader.read_regions(picture, [edge.Region(corners, "linear", 1.0)])[0]


@pytest.mark.parametrize("format", ["EAN-8", "EAN-13", "CODE-128", "CODE-39", "CODE-93", "I2/5", "Codabar"])
def test_the_network_reads_blur_that_plain_decoding_cannot(format, reader):
    symbol = random_symbol(np.random.default_rng(1), format)
    picture, corners = draw_label(symbol, 3, 25)
    picture = optics.defocus(picture, 4.5)
    assert read_at(edge.Reader(restore="off"), picture, corners) == []
    assert [(read.text, read.rung) for read in read_at(reader, picture, corners)] == [(symbol.text, "bars")]


def test_forty_characters_at_a_pixel_a_module(reader):
    symbol = make_symbol("CODE-128", "Parcel/" + "aB3xK9" * 5 + "end")
    assert [read.text for read in read_at(reader, *draw_label(symbol, 1, 12))] == [symbol.text]


def test_bands_that_disagree_give_no_read(reader):
    one, other = (make_symbol("EAN-13", value) for value in ("400638133393", "400638133933"))
    woven = one.modules[:48].copy()
    woven[np.arange(48) // 4 % 3 == 0] = other.modules[0]
    assert read_at(reader, *draw_label(one._replace(modules=woven), 3)) == []


def test_one_band_is_not_enough(reader):
    symbol = make_symbol("I2/5", "12345678")
    modules = symbol.modules[:48].copy()
    modules[:12, 30:50] = modules[16:, 30:50] = 0
    assert read_at(reader, *draw_label(symbol._replace(modules=modules), 3)) == []


@pytest.mark.parametrize("cover", [0, 255])
def test_a_partly_covered_itf_is_never_a_shorter_value(cover, reader):
    symbol = make_symbol("I2/5", "81437779922274")
    for kept in range(60, symbol.modules.shape[1] - 6):
        modules = symbol.modules.copy()
        modules[:, kept:] = cover
        assert read_at(reader, *draw_label(symbol._replace(modules=modules), 3, 5)) == [], kept


def test_a_streak_of_glare_does_not_make_two_codes(reader):
    symbol = make_symbol("EAN-13", "400638133393")
    modules = symbol.modules[:30].copy()
    modules[14:16] = 255
    assert len(reader.read(draw_label(symbol._replace(modules=modules), 4, 10)[0])) == 1


def test_two_regions_that_each_hold_half_of_a_code(reader):
    symbol = make_symbol("EAN-13", "400638133393")
    modules = symbol.modules[:48].copy()
    modules[14:, 40:55] = 255
    picture, corners = draw_label(symbol._replace(modules=modules), 4, 10)
    a, b, c, d = np.array(corners)
    top, bottom = (a + b) / 2, (c + d) / 2
    halves = [
        edge.Region(as_corners(half), "linear", 0.9) for half in ((a, top, bottom, d), (top, b, c, bottom))
    ]
    assert [read.text for reads in reader.read_regions(picture, halves) for read in reads] == [symbol.text]


def test_a_crowd_whose_codes_all_need_a_costly_rung_is_read_whole(reader):
    symbols = [make_symbol("EAN-13", f"4006381{number:05}") for number in range(130)]
    labels = [draw_label(symbol._replace(modules=symbol.modules[:30]), 3) for symbol in symbols]
    picture = optics.defocus(np.vstack([label for label, _ in labels]), 4.5)
    step = len(labels[0][0])
    regions = [
        edge.Region(as_corners(np.add(corners, (0, step * row))), "linear", 0.9)
        for row, (_, corners) in enumerate(labels)
    ]
    reads = [read for each in reader.read_regions(picture, regions) for read in each]
    assert {read.text for read in reads} == {symbol.text for symbol in symbols}
    assert sum(read.rung == "bars" for read in reads) > 110


def test_an_ean_8_whose_region_runs_on_into_bold_print(reader):
    symbol = make_symbol("EAN-8", "2103114")
    strokes = np.tile(np.repeat(np.uint8([0, 255]), (7, 3)), (len(symbol.modules), 5))
    modules = np.hstack([np.pad(symbol.modules, ((0, 0), (0, 7)), constant_values=255), strokes])
    assert [read.text for read in read_at(reader, *draw_label(symbol._replace(modules=modules), 3))] == [
        symbol.text
    ]


def test_a_pdf417_that_is_taken_for_a_linear_code(reader):
    symbol = make_symbol("PDF417", "Boarding pass 0123456789 " * 14)
    picture, corners = draw_label(symbol, 2.6, 25, 30)
    assert [read.text for read in read_at(reader, optics.soften(picture, 0.9), corners)] == [symbol.text]


@pytest.mark.parametrize("first_corner", [0, 1])
def test_noisy_bars_that_are_taken_for_a_matrix_code(first_corner, reader):
    symbol = make_symbol("CODE-128", "00340434161094042557")
    picture, corners = draw_label(symbol, 2.2, 25)
    picture = optics.add_noise(np.random.default_rng(0), picture, 70)
    region = edge.Region(as_corners(np.roll(corners, first_corner, 0)), "matrix", 0.85)
    assert [read.text for read in reader.read_regions(picture, [region])[0]] == [symbol.text]


@pytest.mark.parametrize("slant", [0, 70, 140])
def test_a_tall_code_in_two_slanted_regions_is_one_read(slant, reader):
    symbol = make_symbol("EAN-13", "400638133393")
    picture, _ = draw_label(symbol._replace(modules=symbol.modules[:1].repeat(300, 0)), 3, margin_modules=30)
    halves = [
        edge.Region(((90, top), (375, top + slant), (375, top + slant + 250), (90, top + 250)), "linear", 0.9)
        for top in (100, 560)
    ]
    assert [read.text for reads in reader.read_regions(picture, halves) for read in reads] == [symbol.text]
