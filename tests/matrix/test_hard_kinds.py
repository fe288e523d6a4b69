"""Part marks, damage and dense symbols, from the whole picture to the value."""

from itertools import islice

import cv2
import numpy as np
import pytest
from matrix_kinds import KINDS, data_matrix, disk, qr_code, stamped
from matrix_pictures import TEXT, first_read, roughly

from edge.draw import optics
from edge.draw.label import draw_label
from edge.geometry import Quad, rectangle
from edge.ladder.matrix.patterns import fixed_pattern
from edge.ladder.matrix.rigid import measure_rigid
from edge.ladder.matrix.view import View
from edge.restore.equalizer import equalize
from edge.restore.matrix import restore_marks
from edge.symbols import make_symbol

PICTURES = 12
MAY_MISS = {"screen": 3, "pdf417_sheet": 2, "small_dots": 1}


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_each_kind_is_read_and_never_wrongly(kind, reader):
    missed = 0
    for seed in range(PICTURES):
        picture, texts = kind(np.random.default_rng(seed))
        read = sorted(read.text for read in reader.read(picture))
        assert set(read) <= set(texts)
        missed += read != sorted(texts)
    assert missed <= MAY_MISS.get(kind.__name__, 0)


def relief(symbol, pixels, margin):
    """Dots whose lit and shaded sides cancel, so that no threshold shows them."""
    dot = disk(0.6, (0.8, 0.5), pixels) - disk(0.6, (-0.8, -0.5), pixels)
    return np.uint8(128 + 60 * stamped(symbol, dot, margin))


def test_the_marks_network_makes_peened_dots_solid():
    symbol = make_symbol("DataMatrix", TEXT, version="5")
    clean = restore_marks(relief(symbol, 4, 3))
    assert np.mean((clean[14:-12:4, 14:-12:4] > 127) == (symbol.modules > 127)) > 0.97


def test_the_equalizer_mends_a_reading_from_the_look_of_a_dot():
    rng = np.random.default_rng(0)
    symbol = data_matrix(rng)
    truth = np.where(symbol.modules, -1, 1).astype(np.float32)
    poor = truth * rng.choice((-0.3, 0.6), truth.shape, p=(0.15, 0.85))
    sample = optics.add_noise(rng, relief(symbol, 4, 0), 8)
    *_, better = islice(equalize(sample, poor, fixed_pattern("DataMatrix", *truth.shape)), 4)
    assert np.mean(poor * truth < 0) > 0.1
    assert np.array_equal(np.sign(better), truth)


def test_the_equalizer_invents_nothing_on_a_blank_sample():
    ink = np.where(qr_code(np.random.default_rng(0)).modules, -1, 1).astype(np.float32)
    blank = np.full(np.multiply(ink.shape, 2), 128, np.uint8)
    *_, same = islice(equalize(blank, ink, fixed_pattern("QR-Code", *ink.shape)), 4)
    assert np.array_equal(np.sign(same), ink)


@pytest.mark.parametrize("degrees", [3, 94, 176, 266])
@pytest.mark.parametrize(("format", "version"), [("QR-Code", "3"), ("DataMatrix", "6"), ("DataMatrix", "28")])
def test_four_sides_give_a_symbols_size_turn_and_modules(format, version, degrees):
    symbol = make_symbol(format, TEXT, version=version)
    picture, corners = draw_label(symbol, 4, degrees, margin_modules=2, ink=0, paper=255)
    found = measure_rigid(View(picture, Quad(rectangle(0, 0, *picture.shape[::-1]))))
    assert (found.format, found.modules) == (format, symbol.modules.shape[::-1])
    assert np.abs(found.evidence.pose - corners).max() < 2.5
    assert np.mean((found.evidence.tones < 0) == (symbol.modules > 0)) > 0.97


@pytest.mark.parametrize("inverted", [False, True])
def test_the_end_bars_of_a_dense_pdf417_correct_a_poor_outline(inverted):
    symbol = make_symbol("PDF417", "Licence 0123456789 ABCDEFGHIJ " * 20, columns="14")
    picture, corners = draw_label(symbol, 2.2, 12, 20, margin_modules=30)
    picture = cv2.bitwise_not(picture) if inverted else picture
    assert first_read(picture, roughly(np.array(corners), error=0.12)).text == symbol.text
