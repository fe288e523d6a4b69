"""The tracking kernels, against known answers and NumPy."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.native import core

AGES = np.zeros((1, 1), np.uint8)
TEXTURE = cv2.resize(np.random.default_rng(0).integers(256, size=(40, 40), dtype=np.uint8), (240, 240))
AREA = 120 + 120j, 72 + 0j, 72j


def source(picture, ages=AGES, fixture_age=256):
    return picture, 0, ages, fixture_age


def learned(picture=TEXTURE):
    stencil = np.zeros((2, 36, 36), np.float32)
    assert core.learn(source(picture), stencil, AREA, 1, False) == 0
    return stencil


@pytest.mark.parametrize(("shift", "degrees", "scale"), [(5.3 - 7.6j, 0, 1), (1 + 2j, 2.5, 1.03)])
def test_a_stencil_is_found_to_a_fraction_of_a_pixel_in_other_light(shift, degrees, scale):
    move = cv2.getRotationMatrix2D((119.5, 119.5), -degrees, scale)
    move[:, 2] += shift.real, shift.imag
    moved = (cv2.warpAffine(TEXTURE, move, (240, 240)) * np.linspace(0.3, 0.7, 240)).astype(np.uint8)
    centre, across, down, correlation, visible = core.follow(source(moved), learned(), AREA, 6)
    side = 72 * scale * np.exp(1j * np.radians(degrees))
    assert abs(centre - AREA[0] - shift) < 0.2 and abs(across - side) < 0.8 and abs(down - 1j * side) < 0.8
    assert correlation > 0.9 and visible == 1


def test_fixtures_and_the_border_are_left_out():
    covered, ages = TEXTURE.copy(), np.zeros((60, 60), np.uint8)
    covered[:, 100:118], ages[:, 24:30] = 255, 9
    *_, correlation, visible = core.follow(source(covered[:138], ages, 9), learned(), AREA, 3)
    assert correlation > 0.9 and visible == pytest.approx(0.75 * 2 / 3, abs=0.04)


@pytest.mark.parametrize("height", [1, 34])
def test_a_fingerprint_tells_other_modules_from_hidden_ones(height):
    def likeness(picture):
        prints = (core.take_fingerprint(source(each), AREA, 74, height)[0] for each in (TEXTURE, picture))
        return core.compare_fingerprints(*prints)

    assert likeness(TEXTURE // 2 + 40) == (1, 0)
    assert likeness(255 - TEXTURE) == (0, 1)
    assert likeness(np.full_like(TEXTURE, 99)) == (0, 0)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(9, 90), st.integers(9, 40), st.integers(0, 255))
def test_change_and_detail_equal_numpy(width, height, threshold):
    now, reference, ages = np.random.default_rng(width).integers(256, size=(3, height, width), dtype=np.uint8)
    difference = cv2.absdiff(now, reference)
    differs = difference > threshold
    quiet = np.sort(difference.mean(1))[height // 4]
    assert core.measure_change(now, reference, threshold) == (differs.sum(), pytest.approx(quiet))
    older, lit_ages = np.minimum(ages, 254) + 1, ages.copy()
    expected = (
        np.where(differs, now, reference),
        older * ~differs,
        older * (~differs | (np.minimum(now, reference) >= 170)),
    )
    core.age_cells(now, reference, ages, lit_ages, threshold)
    assert np.array_equal((reference, ages, lit_ages), expected)

    rows, columns = (height - 1) // 8, (width - 1) // 8
    steps = [np.diff(now.astype(int), axis=axis)[: 8 * rows, : 8 * columns] for axis in (0, 1)]
    blocks = np.reshape(steps, (2, rows, 8, columns, 8))
    detail = (abs(blocks).sum((2, 4)) - abs(blocks.sum((2, 4)))).sum(0) // 64
    assert np.array_equal(core.measure_detail(now), np.minimum(detail, 255))


places = st.complex_numbers(max_magnitude=300)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.tuples(places, places, places), st.integers(1, 40), st.integers(1, 40), st.integers(0, 4))
def test_any_area_of_any_plane_gives_finite_answers(area, width, height, level):
    anywhere = TEXTURE[:width, :height], level, TEXTURE[:height, :width], 200
    stencil = np.zeros((2, height, width), np.float32)
    core.learn(anywhere, stencil, area, 3, True)
    assert np.isfinite(core.follow(anywhere, stencil, area, level)).all()
    taken, clarity = core.take_fingerprint(anywhere, area, width, height)
    assert clarity >= 0 and core.compare_fingerprints(taken, taken) in ((0, 0), (1, 0))
