"""No wrong value and no doubled one, whatever has struck the label."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import edge
from edge.draw import optics
from edge.draw.contents import random_symbol
from edge.draw.label import draw_label
from edge.formats import FORMATS, formats_with
from edge.ladder.linear import verdicts
from edge.ladder.linear.candidates import compiled
from edge.ladder.linear.grammars import grammar_named
from edge.ladder.linear.trust import rival_odds
from edge.pictures import load_picture
from edge.symbols import make_symbol
from tools.evaluation.generated.hazardous import KINDS, hazard_of, hazardous_frame

HAZARDS = Path(__file__).with_name("hazards")
EAN = make_symbol("EAN-13", "400638133393")
WITH_GRAMMAR = [name for name in formats_with(layout="bars", by_default=True) if FORMATS[name].grammar]


def texts(reader, picture):
    return [read.text for read in reader.read(picture)]


def drawn(symbol, modules, degrees=7, **keywords):
    """With a camera's noise, so that it is no generator's file."""
    picture = draw_label(symbol._replace(modules=modules), 3, degrees, **keywords)[0]
    return optics.add_noise(np.random.default_rng(0), picture, 2)


@pytest.mark.parametrize(
    "case", json.loads((HAZARDS / "expected.json").read_bytes()), ids=lambda c: c["file"]
)
def test_a_picture_gives_a_wrong_value_only_without_the_rule(case, reader, monkeypatch):
    picture = load_picture(HAZARDS / case["file"])
    assert set(texts(reader, picture)) <= set(case["true"]), case["why"]
    for rule in "explains", "has_clear_ends":
        monkeypatch.setattr(verdicts, rule, lambda *_: True)
    assert set(texts(reader, picture)) - set(case["true"])


def test_a_character_is_not_taken_for_a_damaged_stop(reader):
    whole, shorter = (make_symbol("CODE-128", text) for text in ("wWwLSb", "wWwLS"))
    assert (whole.modules[0, :77] == shorter.modules[0, :77]).all()  # The b is also the shorter one's check.
    assert texts(reader, drawn(whole, whole.modules[:, :90])) == []


def test_every_hazard_gives_the_true_value_once_or_nothing(reader):
    read_under = set()
    for number in range(8 * len(KINDS)):
        symbol, frame = hazardous_frame(0, number)
        found = texts(reader, frame)
        assert found in ([], [symbol.text]), number
        read_under.update(hazard_of(number) for _ in found)
    assert read_under >= {"cross strap", "dead dots", "stuck dots", "pen strokes", "wrinkles", "aliased"}


@pytest.mark.parametrize("format", WITH_GRAMMAR)
def test_the_grammar_holds_all_that_the_writer_prints(format):
    rng = np.random.default_rng(0)
    for _ in range(40):
        widths = random_symbol(rng, format).element_widths()
        edges = 4 * np.cumsum([10, *widths], dtype=np.float32)
        tones = np.where(edges.searchsorted(np.arange(edges[-1] + 40) + 0.5) % 2, 20, 230).astype(np.float32)
        redrawing = compiled(FORMATS[format].grammar).redraw(tones, np.ones_like(tones), edges, False, False)
        assert list(np.diff(redrawing.edges).clip(max=2)) == list(widths.clip(max=2))
        assert redrawing.unexplained < 0.02


@pytest.mark.parametrize(
    ("grammar", "flaws", "expected"),
    [
        ("code-39", (0, 0, 0), 3e-3),
        ("code-39", (1, 0, 0), 1.002),
        ("ean-13", (0, 0, 0), 3e-7),
        ("ean-13", (1, 0, 0), 2e-3),  # As if the other two had no check.
        ("ean-13", (1, 1, 0), 10),
        ("databar", (1, 0, 0), 1.002),
    ],
)
def test_a_gap_spends_the_check(grammar, flaws, expected):
    rules = grammar_named(grammar)
    characters = SimpleNamespace(
        odds=[1e-3] * 3, flaws=flaws, jumps=[0] * 3, checked=[rules.check_values > 1] * 3
    )
    assert rival_odds(characters, rules) == pytest.approx(expected, rel=0.01)


def test_a_read_tells_whether_it_is_strongly_checked(reader):
    symbol = make_symbol("CODE-128", "Parcel 4711")
    checks = [
        reader.read(drawn(*each))[0].strongly_checked
        for each in ((symbol, symbol.modules), (EAN, EAN.modules))
    ]
    assert checks == [True, False]
    (read,) = reader.read(optics.defocus(draw_label(symbol, 2.5, 20)[0], 6))
    assert (read.text, read.strongly_checked) == (symbol.text, False)


@pytest.mark.parametrize("tone", [20, 150, 205, 225, 255])
@pytest.mark.parametrize("top", [12, 20])
def test_a_strap_across_the_bars_leaves_one_label(tone, top, reader):
    label = np.pad(EAN.modules[:48] // 255 * 195 + 30, ((4, 4), (11, 11)), constant_values=225)
    picture = np.pad(label, 14, constant_values=110)
    picture[18 + top : 26 + top] = tone
    (read,) = reader.read(optics.add_noise(np.random.default_rng(0), picture.repeat(3, 0).repeat(3, 1), 2))
    heights = [y for _, y in read.corners]
    assert read.text == EAN.text and max(heights) - min(heights) > 0.85 * 48 * 3


@pytest.mark.parametrize("ground", [110, 225])
@pytest.mark.parametrize("apart", [0, 6])
def test_like_labels_in_line_on_a_sheet_stay_apart(ground, apart, reader):
    label = np.pad(EAN.modules[:26] // 255 * 195 + 30, ((4, 4), (11, 11)), constant_values=225)
    column = np.tile(np.pad(label, ((apart, 0), (0, 0)), constant_values=ground), (3, 1))
    picture = np.pad(column, 14, constant_values=ground).repeat(3, 0).repeat(3, 1)
    assert texts(reader, optics.add_noise(np.random.default_rng(0), picture, 2)) == [EAN.text] * 3


def test_two_itf_in_one_line_are_no_parts_of_a_longer_one(reader):
    one, other = (make_symbol("I2/5", value) for value in ("12345678", "90817263"))
    modules = np.hstack((np.pad(one.modules, ((0, 0), (0, 24)), constant_values=255), other.modules))
    assert sorted(texts(reader, drawn(one, modules))) == [one.text, other.text]


@pytest.mark.parametrize("clear", [0, 3])
def test_an_itf_in_bearer_bars_or_a_box(clear, reader):
    symbol = make_symbol("I2/5", "15400141288763")
    inner = np.pad(symbol.modules, ((clear, clear), (10, 10)), constant_values=255)
    assert texts(reader, drawn(symbol, np.pad(inner, 4 - clear))) == [symbol.text]


def test_number_system_1_is_read_only_when_named(reader):
    symbol = make_symbol("UPC-E1", "1123456")
    picture = drawn(symbol, symbol.modules)
    assert reader.read(picture) == edge.Reader(formats="UPC-E").read(picture) == []
    assert [(read.format, read.text) for read in edge.Reader(formats="UPC-E1").read(picture)] == [
        ("UPC-E1", symbol.text)
    ]


@pytest.mark.parametrize("format", ["I2/5", "Codabar", "EAN-8", "UPC-E"])
def test_a_tight_file_is_read_but_not_a_tight_frame(format, reader):
    symbol = random_symbol(np.random.default_rng(3), format)
    file = np.pad(symbol.modules, 1, constant_values=255).repeat(3, 0).repeat(3, 1)
    assert texts(reader, file) == [symbol.text]
    assert texts(reader, optics.add_noise(np.random.default_rng(0), file * np.float32(0.8), 3)) == []
