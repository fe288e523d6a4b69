"""Kernels on pictures whose right answers are known."""

import cmath

import numpy as np
import pytest

from edge.draw.label import draw_label
from edge.geometry import Quad, pairs
from edge.native import core
from edge.symbols import make_symbol

SYMBOL = make_symbol("QR-Code", "known answers 0123456789" * 2)
POSES = [(3, 0), (4.4, 17), (7, 130)]


def drawn(pitch, degrees):
    picture, corners = draw_label(SYMBOL, pitch, degrees)
    return picture, Quad(corners)


def turn_between(one, other):
    """In degrees, apart from quarter turns."""
    return abs(np.degrees(cmath.phase((one / other) ** 4))) / 4


@pytest.mark.parametrize(("pitch", "degrees"), POSES)
def test_find_pitch_gives_a_modules_sides(pitch, degrees):
    picture, quad = drawn(pitch, degrees)
    (_, *sides), strength = core.find_pitch(picture, pairs(quad.centre, 0.6 * quad.across, 0.6 * quad.down))
    assert strength > 15
    for side in sides:
        assert abs(complex(*side)) == pytest.approx(pitch, rel=0.03)
        assert turn_between(complex(*side), quad.across) < 1.5


@pytest.mark.parametrize(("pitch", "degrees"), POSES)
def test_fit_lattice_gives_the_modules_from_a_pitch_that_is_slightly_off(pitch, degrees):
    picture, quad = drawn(pitch, degrees)
    side = len(SYMBOL.modules)
    module = pairs(quad.centre, 1.02 * quad.across / side, 0.98 * quad.down / side)
    ink, _ = core.fit_lattice(picture, module, quad.points.tolist(), 5, 4, 1)
    windows = np.lib.stride_tricks.sliding_window_view(ink > 0, (side, side))
    assert (windows == (SYMBOL.modules == 0)).all((2, 3)).any()


@pytest.mark.parametrize(("pitch", "degrees"), POSES)
def test_tighten_squares_an_outline_to_the_modules_and_grows_it_towards_the_sides(pitch, degrees):
    picture, quad = drawn(pitch, degrees)
    wrong = cmath.rect(0.8, np.radians(6))
    (centre, *sides), share = core.tighten(
        picture, pairs(quad.centre + pitch, wrong * quad.across, wrong * quad.down)
    )
    assert abs(complex(*centre) - quad.centre) < pitch
    for side, true in zip(sides, (quad.across, quad.down), strict=True):
        assert abs(complex(*side) / true - 0.95) < 0.04
    assert share == pytest.approx(0.5, abs=0.06)


def test_tighten_tells_that_bars_run_one_way():
    picture, corners = draw_label(make_symbol("CODE-128", "one way"), 3, 25)
    assert core.tighten(picture, pairs(*Quad(corners).axes))[1] > 0.95


def texture_of(picture):
    """The bytes of a block in the middle of 32×32 pixels."""
    texture, quarter = core.describe_texture(np.ascontiguousarray(picture, np.uint8), 4, 4, 1)
    assert np.abs(quarter - picture.reshape(8, 4, 8, 4).mean((1, 3))).max() <= 1
    return texture.view(np.int8).reshape(4, 4, 16)[1, 1].astype(int)


def test_describe_texture_tells_brightness_edges_and_their_direction():
    y, x = np.indices((32, 32))
    dark, light = texture_of(np.full((32, 32), 30)), texture_of(np.full((32, 32), 200))
    upright, level, rising, falling = (
        texture_of(np.round(128 + 100 * np.sin(way))) for way in (x, y, (x + y) * 0.7, (x - y) * 0.7)
    )
    assert (dark[:4] < light[:4]).all() and (light[4:8] < upright[4:8]).all() and not light[8:12].any()
    assert upright[8] == -level[8] and abs(upright[8]) > 30 > 4 * abs(upright[9])
    assert rising[9] == pytest.approx(-falling[9], abs=4) and abs(rising[9]) > 30 > 4 * abs(rising[8])
    assert upright[10] == level[10] and upright[10] * rising[10] < 0
