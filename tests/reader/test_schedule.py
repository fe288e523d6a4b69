"""Whose turn it is, and how much a frame may spend in vain."""

import numpy as np
import pytest

import edge
from edge.draw import optics
from edge.draw.label import draw_label
from edge.ladder import schedule
from edge.ladder.climb import Climb
from edge.ladder.lone_code import lone_code_attempts
from edge.symbols import make_symbol


def rack(symbols, pixels_per_module, columns, side):
    """Each turned its own way, like tubes."""
    frame = np.full((side * -(-len(symbols) // columns), side * columns), 225, np.uint8)
    for index, symbol in enumerate(symbols):
        label = draw_label(symbol, pixels_per_module, 37 * index, margin_modules=2)[0]
        frame[index // columns * side :, index % columns * side :][: len(label), : label.shape[1]] = label
    return optics.add_noise(np.random.default_rng(0), optics.soften(frame, 0.6), 3)


@pytest.fixture
def rungs(monkeypatch):
    """The rungs that were tried, of a ladder that never reads."""
    tried = []

    class Hopeless(Climb):
        def turns(self):
            for rung in range(12):
                tried.append(rung)
                yield []

    monkeypatch.setitem(schedule.CLIMBS, "linear", Hopeless)
    return tried


def hopeless(count):
    return [edge.Region(((0, 0), (9, 0), (9, 9), (0, 9)), "linear", 0.7)] * count


@pytest.mark.parametrize(("shape", "count"), [((20, 20), 40), ((1080, 1920), 100)])
def test_every_region_gets_its_cheap_rung_before_any_costly_one(reader, rungs, shape, count):
    reader.read_regions(np.zeros(shape, np.uint8), hopeless(count))
    assert rungs[:count] == [0] * count
    assert 0 < rungs.count(2) < count, "the work on hopeless regions is bounded"


def test_hopeless_regions_cost_no_more_for_being_many_and_some_still_climb(reader, rungs):
    reader.read_regions(np.zeros((480, 640), np.uint8), hopeless(2000))
    assert len(rungs) < 90
    assert max(rungs) >= 7


@pytest.mark.parametrize("decoder", ["zxing", "zbar"])
def test_codes_of_other_formats_do_not_use_up_the_effort(decoder):
    if decoder == "zbar":
        pytest.importorskip("pyzbar.pyzbar", reason="needs libzbar0", exc_type=ImportError)
    symbols = [make_symbol("CODE-128", f"AB{index:04}") for index in range(120)]
    labels = [draw_label(each, 2, margin_modules=30) for each in (*symbols, make_symbol("EAN-8", "1234567"))]
    regions, frame = [], np.full((180 * 11, 320 * 11), 225, np.uint8)
    for index, (label, corners) in enumerate(labels):
        x, y = index % 11 * 320, index // 11 * 180
        frame[y:, x:][: len(label[30:-30]), : label.shape[1]] = label[30:-30]
        regions.append(edge.Region(tuple((a + x, b + y - 30) for a, b in corners), "linear", 0.9))
    reads = edge.Reader(formats="EAN-8", decoder=decoder).read_regions(frame, regions[:-1] * 6 + regions[-1:])
    assert [read.text for each in reads for read in each] == ["12345670"]


@pytest.mark.parametrize("degrees", [0, 30])
def test_two_like_pdf417_one_above_the_other_are_two_reads(reader, degrees):
    symbol = make_symbol("PDF417", "Two like labels 0123456789" * 2)
    modules = np.vstack([symbol.modules, np.full_like(symbol.modules[:10], 255), symbol.modules])
    assert len(reader.read(draw_label(symbol._replace(modules=modules), 3, degrees)[0])) == 2


def test_one_wanted_code_among_many_others():
    symbols = [make_symbol("DataMatrix", f"T{index:012}") for index in range(69)]
    frame = rack([*symbols, make_symbol("QR-Code", "wanted")], 2, 10, 72)
    assert [read.text for read in edge.Reader(formats="QR-Code").read(frame)] == ["wanted"]


@pytest.mark.parametrize(("format", "pixels_per_module"), [("DataMatrix", 2), ("Micro-QR", 2.5)])
def test_a_rack_of_codes_too_small_for_the_localizer_to_be_sure_of(reader, format, pixels_per_module):
    symbols = [make_symbol(format, f"{index:08}") for index in range(96)]
    texts = [read.text for read in reader.read(rack(symbols, pixels_per_module, 12, 64))]
    assert len(texts) >= 92
    assert len(set(texts) & {symbol.text for symbol in symbols}) == len(texts)


@pytest.mark.parametrize(("light_share", "is_tried"), [(0.02, False), (0.5, True)])
def test_a_dark_scene_with_a_lamp_is_not_taken_for_a_drawn_code(light_share, is_tried):
    frame = np.full((480, 640), 5, np.uint8)
    frame[:, : round(640 * light_share)] = 250
    assert bool(lone_code_attempts(frame)) == is_tried


def test_a_sheet_of_codes_is_not_taken_for_one():
    frame = draw_label(make_symbol("QR-Code", "alone"))[0]
    assert lone_code_attempts(frame, hopeless(2)) and not lone_code_attempts(frame, hopeless(6))
