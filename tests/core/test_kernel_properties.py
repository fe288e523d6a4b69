"""Seeded properties of every C++ entry point. CI runs this file under AddressSanitizer and UBSan too."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge.ladder.linear.candidates import compiled
from edge.locate.maps import HeatMap
from edge.native import core

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
seeds = st.integers(0, 2**32 - 1)
threads = st.integers(2, 5)
boxes = st.one_of(st.integers(-5, 60), st.just(5000))
shares = st.floats(0, 1, width=32)


@st.composite
def planes(draw, most=200):
    """Noise, stripes, blocks or a flat tone, in memory that ends with the last pixel, at any stride."""
    rng = np.random.default_rng(draw(seeds))
    height, width = (int(rng.integers(1, rng.choice([4, 40, most, most]) + 1)) for _ in range(2))
    y, x = np.indices((height, width))
    period, turn = rng.uniform(2, 12), rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
    block = rng.integers(1, 9)
    pixels = [
        rng.integers(256, size=(height, width)),
        ((x * np.cos(turn) + y * np.sin(turn)) % period < period / 2) * 255,
        rng.integers(2, size=(height, width))[y // block, x // block] * 255,
        np.full((height, width), rng.choice([0, 77, 255])),
    ][rng.choice(4, p=[0.25, 0.3, 0.35, 0.1])]
    stride = width + int(rng.choice([0, 1, 37]))
    memory = rng.integers(256, size=(height - 1) * stride + width, dtype=np.uint8)
    plane = np.lib.stride_tricks.as_strided(memory, (height, width), (stride, 1))
    plane[:] = pixels
    return plane[::-1] if rng.random() < 0.2 else plane


def same(first, second):
    return np.array_equal(np.asarray(first), np.asarray(second))


def assert_ranked(regions, limit):
    scores = [score for _, _, score in regions]
    assert len(regions) <= limit and scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)
    assert np.isfinite([corners for corners, _, _ in regions]).all()


def test_every_entry_point_has_a_property():
    functions = {name for name in dir(core) if callable(getattr(core, name)) and not name.startswith("_")}
    tracking = Path(__file__).with_name("test_tracking_kernels.py").read_text()
    tested = {
        name for name in functions if f"test_{name.lower()}" in globals() or f"core.{name}(" in tracking
    }
    assert functions == tested


@pytest.mark.parametrize("shape", [(0, 5), (5,), (3, 3, 3), (1, 40_000)])
def test_what_is_no_plane_is_refused(shape):
    with pytest.raises(ValueError):
        core.gallo_map(np.zeros(shape, np.uint8), 20, 1)


def test_pixels_that_are_not_adjacent_are_refused():
    with pytest.raises(ValueError, match="adjacent"):
        core.gallo_map(np.zeros((9, 9), np.uint8)[:, ::2], 20, 1)


@seeded
@given(planes(), shares, shares, threads)
def test_shrink(frame, across, down, threads):
    width, height = max(1, int(frame.shape[1] * across)), max(1, int(frame.shape[0] * down))
    small = core.shrink(frame, width, height, threads)
    assert same(small, core.shrink(frame.copy(), width, height, 1))
    assert frame.min() <= small.min() and small.max() <= frame.max()
    if frame.shape[1] <= 4 * width and frame.shape[0] <= 4 * height:
        assert cv2.absdiff(small, cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA)).max() <= 3


@seeded
@given(planes(), boxes, threads)
def test_gallo_map(frame, box, threads):
    assert same(core.gallo_map(frame, box, threads), core.gallo_map(frame.copy(), box, 1))
    assert not core.gallo_map(np.repeat(frame[:, :1], 50, axis=1), box, 1).any()  # Lying bars


@seeded
@given(planes(), boxes, st.floats(0, 255), threads)
def test_soros_maps(frame, box, contrast, threads):
    linear, matrix = core.soros_maps(frame, box, contrast, threads)
    assert same((linear, matrix), core.soros_maps(frame.copy(), box, contrast, 1))
    assert (linear.astype(int) + matrix).max() <= 257  # m1 + m2 is at most 1.


@seeded
@given(planes(), st.integers(0, 255), shares, shares, shares, boxes, threads)
def test_yun_map(frame, magnitude, alpha, entropy, votes, box, threads):
    rules = magnitude, alpha, entropy, votes, box
    assert same(core.yun_map(frame, *rules, threads), core.yun_map(frame.copy(), *rules, 1))


@seeded
@given(planes(), st.integers(0, 30))
def test_blob_boxes(ink, min_area):
    expected = cv2.connectedComponentsWithStats(ink.copy(), connectivity=4)[2][1:].tolist()
    assert sorted(core.blob_boxes(ink, min_area).tolist()) == sorted(b for b in expected if b[4] >= min_area)


heat_maps = st.builds(
    HeatMap,
    planes(60),
    st.sampled_from(["linear", "matrix", None]),
    st.floats(0.3, 50),
    st.integers(1, 255),
    shares,
    st.floats(0, 300),
    st.sampled_from([0, 0.1]),
)


@seeded
@given(planes(), st.lists(heat_maps, max_size=3), st.floats(0.5, 4), st.integers(0, 300), threads)
def test_find_regions(frame, maps, scale, limit, threads):
    regions = core.find_regions(frame, maps, scale, 1, limit, threads)
    assert regions == core.find_regions(frame.copy(), maps, scale, 1, limit, 1)
    assert_ranked(regions, limit)


def some_columns(plane, start, stop):
    first = int(min(start, stop) * (plane.shape[1] - 1))
    return first, max(first + 1, int(max(start, stop) * plane.shape[1]))


def slopes_of(tones):
    return cv2.Sobel(np.float32(tones), -1, 1, 0, ksize=1)


@seeded
@given(planes(), st.booleans(), shares, shares)
def test_band_profile(band, inverted, start, stop):
    first, end = some_columns(band, start, stop)
    profile, means = core.band_profile(band, inverted, first, end), (~band if inverted else band).mean(0)
    assert profile[first:end] == pytest.approx(means[first:end], abs=1e-3)
    assert (profile[:first] >= profile[first]).all() and (profile[end:] >= profile[end - 1]).all()


@seeded
@given(planes())
def test_row_slopes(tones):
    thirds, energy, likeness = core.row_slopes(tones)
    slopes = slopes_of(tones)
    assert same(np.sum(thirds, 0), np.abs(slopes).sum(1))
    assert energy == pytest.approx(np.square(slopes).sum(1), rel=1e-4)
    pairs = np.add(energy[1:], energy[:-1]) + 1e-6
    assert likeness == pytest.approx(2 * (slopes[1:] * slopes[:-1]).sum(1) / pairs, abs=1e-4)


@seeded
@given(planes(), shares, shares)
def test_column_slopes(plane, start, stop):
    first, end = some_columns(plane, start, stop)
    strength, likeness = core.column_slopes(plane.repeat(6, 0), first, end)
    assert (strength >= 0).all() and -1 <= likeness <= 1.001
    strength, _ = core.column_slopes(plane[:1].repeat(12, 0), first, end)
    assert strength == pytest.approx(np.abs(slopes_of(plane[:1]))[0] / 2, abs=1e-2)


@seeded
@given(planes(), st.floats(-0.5, 0.5))
def test_measure_drift(plane, step):
    assert np.isfinite(core.measure_drift(plane.repeat(12, 0), 0.3)).all()
    y, x = np.indices((12, 200))
    bars = np.uint8(128 + 100 * np.sin((x - step * y) / 3))
    assert core.measure_drift(bars, 1 / 12) == pytest.approx((step, 0), abs=0.03)


@seeded
@given(planes(40), st.booleans(), st.booleans())
def test_print_modules(plane, inverted, swapped):
    ink = plane.astype(np.float32) - 127.5
    ink = (ink.T if swapped else ink)[::-1]
    margin, scale = core.PAGE_MARGIN, core.PAGE_SCALE
    pattern = np.full(ink.shape, core.UNFIXED, np.uint8)
    pattern[0] = 0
    sharpened = cv2.filter2D(ink.copy(), -1, np.array([(0, -0.125, 0), (-0.125, 1, -0.125), (0, -0.125, 0)]))
    for sharpening, fixed, seen in (0, None, ink), (0.125, pattern, sharpened):
        modules = ((-seen if inverted else seen) <= 0) * 255
        modules[0] *= fixed is None
        page = np.pad(modules, margin, constant_values=255).repeat(scale, 0).repeat(scale, 1)
        assert same(core.print_modules(ink, inverted, sharpening, fixed), page)


@seeded
@given(planes(), shares, shares)
def test_bar_edges(frame, start, stop):
    edges = core.bar_edges(frame[0].astype(np.float32), *some_columns(frame, start, stop))
    assert (np.diff(edges) >= 0).all() and ((edges >= 0) & (edges <= frame.shape[1])).all()


@seeded
@given(st.lists(st.tuples(*[st.floats(0, 40)] * 2), min_size=2, max_size=80))
def test_draw_bar_row(widths):
    pixels, places, _ = core.draw_bar_row(np.cumsum(widths, dtype=np.float32))
    assert (np.diff(places) >= 0).all() and places[0] >= 0 and places[-1] <= pixels.shape[1]


@seeded
@given(planes())
def test_follow_bars(frame):
    if frame.shape[1] > 1:
        profile = core.follow_bars(frame)
        assert frame.min() - 0.01 <= profile.min() and profile.max() <= frame.max() + 0.01


def some_profile(rng):
    """Bars of one to four modules, noise or one tone, with a stretch that is no evidence."""
    widths = rng.integers(1, 5, rng.integers(2, 140)) * rng.integers(1, 5)
    bars = np.pad(np.resize((20, 230), len(widths)).repeat(widths), rng.integers(30), constant_values=230)
    tones = [bars, rng.integers(256, size=len(bars)), bars * 0][rng.choice(3, p=[0.7, 0.2, 0.1])]
    weights = np.ones(len(tones), np.float32)
    weights[slice(*np.sort(rng.integers(len(tones) + 1, size=2)))] = rng.integers(2)
    return cv2.blur(np.float32([tones]), (int(rng.integers(1, 9)), 1))[0], weights


def assert_is_a_symbol(redrawing):
    assert len(redrawing.edges) == 1 + sum(map(len, redrawing.patterns)) and min(redrawing.odds) >= 0
    assert np.isfinite([*redrawing.bounds, *redrawing.odds, *redrawing.flaws, redrawing.unexplained]).all()


@seeded
@given(
    seeds, st.sampled_from([("ean-13", 60), ("itf", 38), ("code-39", 50), ("databar", 46), ("telepen", 60)])
)
def test_redrawing(seed, symbology):
    rng = np.random.default_rng(seed)
    (name, count), (tones, weights) = symbology, some_profile(rng)
    edges = np.sort(rng.uniform(-20, len(tones) + 20, count) // rng.choice([0.01, 1, 1e4])).astype(np.float32)
    if redrawing := compiled(name).redraw(tones, weights, edges, *(rng.random(2) < 0.5).tolist()):
        assert_is_a_symbol(redrawing)
        assert len(redrawing.edges) == count or name == "telepen"  # Its characters differ in their bars.


@pytest.mark.parametrize(
    "places", [[], [([], [1], 0, 0)] * 2, [(["10"], [1], 0, 0)] * 2, [(["1"], [2], 0, 0)] * 2]
)
def test_grammar(places):
    with pytest.raises(ValueError):
        core.Grammar(places)


@seeded
@given(seeds)
def test_find_ends(seed):
    tones, _ = some_profile(np.random.default_rng(seed))
    assert all(0 <= ends.start < ends.stop <= len(tones) for ends in core.find_ends(tones, 0, len(tones)))


def test_ends():
    tones = np.pad(np.tile(np.float32([20, 20, 230, 230]), 50), 40, constant_values=230)
    ends = core.find_ends(tones, 30, 260)[0]
    assert (ends.start, ends.stop) == (40, 238)


def test_search():
    search = core.Search([compiled(name) for name in ("upc-e", "code-128", "codabar", "itf")])
    found = []
    for seed in range(60):
        tones, weights = some_profile(np.random.default_rng(seed))
        for ends in core.find_ends(tones, 0, len(tones)):
            found += search.find(tones, weights, ends)[0]
    assert len(found) > 20
    for redrawing in found:
        assert_is_a_symbol(redrawing)


@seeded
@given(planes(), seeds)
def test_measure_lean(frame, seed):
    first, second, third, _ = (
        complex(*corner) for corner in some_outline(frame, np.random.default_rng(seed))
    )
    lean, fan, facing = core.measure_lean(frame, (first + third) / 2, second - first, third - second)
    assert np.isfinite([lean, fan]).all() and 0 <= facing <= 1.001


def some_outline(frame, rng):
    """A rectangle around the frame's middle at any angle, with its corners disturbed, a little or wildly."""
    height, width = frame.shape
    size = rng.choice([0, 0.5, 0.9, 3]) * np.array([width, height])
    corners = cv2.boxPoints(((width / 2, height / 2), size.tolist(), rng.choice([0, rng.uniform(0, 360)])))
    return corners + rng.normal(size=(4, 2)) * rng.choice([0, 2, 300])


@seeded
@given(planes(), seeds)
def test_find_pitch(frame, seed):
    first, second, _, fourth = some_outline(frame, np.random.default_rng(seed))
    module, strength = core.find_pitch(frame, [first, second - first, fourth - first])
    assert np.isfinite(module).all() and 0 <= strength < np.inf


@seeded
@given(planes(), seeds)
def test_tighten(frame, seed):
    first, second, _, fourth = some_outline(frame, np.random.default_rng(seed))
    outline, across = core.tighten(frame, [first, second - first, fourth - first])
    assert np.isfinite(outline).all() and 0 <= across <= 1


@seeded
@given(planes(), seeds, st.integers(2, 8), st.floats(1, 100), st.integers(1, 3))
def test_fit_lattice(frame, seed, spacing, stiffness, passes):
    rng = np.random.default_rng(seed)
    outline = some_outline(frame, rng)
    steps = np.eye(2) * rng.choice([0, 1, 3, 7]) + rng.normal(size=(2, 2)) * rng.choice([0, 0.3, 5])
    lattice = core.fit_lattice(frame, [outline.mean(0), *steps], outline, spacing, stiffness, passes)
    assert lattice is None or all(np.isfinite(part).all() for part in lattice)
    again = core.fit_lattice(frame, [outline.mean(0), *steps], outline, spacing, stiffness, passes)
    assert all(map(same, lattice or (), again or ())) and bool(lattice) == bool(again)


@seeded
@given(planes(70), st.lists(st.tuples(st.integers(1, 60), st.integers(1, 60)), min_size=1, max_size=6))
def test_find_symbols(plane, sizes):
    places = core.find_symbols(plane.astype(np.float32) / 127.5 - 1, np.uint8(sizes))
    assert all(0 <= x < plane.shape[1] and 0 <= y < plane.shape[0] for _, _, x, y, *_ in places)


@seeded
@given(planes(70), st.booleans())
def test_match_rings(plane, bullseye):
    ink = plane.astype(np.float32) / 127.5 - 1
    dark, light = core.match_rings(ink)
    assert 0 <= dark <= 1 and core.match_rings(-ink) == (light, dark)
    rings = np.abs(np.mgrid[-3:4, -3:4]).max(0)
    ink = np.pad(ink, ((0, 7), (0, 7)))
    ink[-7:, -7:] = np.where(rings % 2 == 0 if bullseye else rings != 2, 0.1, -0.1)
    assert core.match_rings(ink)[0] == 1


@seeded
@given(planes(), st.integers(0, 3), threads)
def test_describe_texture(frame, spare, threads):
    rows, columns = (-(-side // 8) + spare for side in frame.shape)
    ours, again = (
        core.describe_texture(f, columns, rows, n) for f, n in ((frame, threads), (frame.copy(), 1))
    )
    assert all(map(same, ours, again))


@seeded
@given(planes(), st.integers(1, 70))
def test_lbp_codes(means, distance):
    assert same(core.lbp_codes(means, distance), core.lbp_codes(means.copy(), distance))


@seeded
@given(planes(80), seeds, st.integers(1, 30), st.integers(1, 5), st.integers(0, 12))
def test_run_cascade(plane, seed, window, stride, count):
    rng = np.random.default_rng(seed)
    places = rng.integers((2, window, window), size=(count, 3), dtype=np.int32)
    votes = rng.integers(-30_000, 30_000, (count, 256), np.int16)
    thresholds = rng.integers(-60_000, 0, count, np.int32)
    passed = core.run_cascade(np.stack([plane, ~plane]), window, stride, places, votes, thresholds)
    assert len(passed) <= len(range(0, plane.shape[0] - window + 1, stride)) * len(
        range(0, plane.shape[1] - window + 1, stride)
    )


@seeded
@given(
    st.lists(planes(20), max_size=3), seeds, st.floats(0.001, 0.2), st.integers(-128, 127), st.integers(0, 50)
)
def test_count_votes(grids, seed, scale, zero, limit):
    rng = np.random.default_rng(seed)
    votes = rng.integers(256, size=(256, 48), dtype=np.uint8)  # Like cells vote alike, and so form groups.
    passes = [
        (votes[grid].reshape(len(grid), -1), 2.0**index, 2.0**index) for index, grid in enumerate(grids)
    ]
    assert_ranked(core.count_votes(passes, scale, zero, 0, 0.5, limit), limit)


@seeded
@given(seeds, st.integers(0, 40), shares)
def test_suppress_overlaps(seed, count, min_score):
    rng = np.random.default_rng(seed)
    squares = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * rng.uniform(1, 80, (count, 1, 2))
    found = [((each + rng.uniform(0, 200, 2)).tolist(), "matrix", rng.random()) for each in squares]
    settled = core.suppress_overlaps(found, min_score, 0.5)
    assert_ranked(settled, count)
    assert bool(settled) == any(score >= min_score for _, _, score in found)
    assert core.suppress_overlaps(found[:1] * 3, 0, 0.5) == core.suppress_overlaps(found[:1], 0, 0.5)


def random_affine(rng):
    return (np.float32([1, 0, 0, 0, 1, 0]) + rng.normal(0, rng.choice([0.01, 1, 1e6]), 6)).tolist()


@seeded
@given(planes(60), planes(), seeds, st.integers(0, 6))
def test_align(known, picture, seed, radius):
    rng = np.random.default_rng(seed)
    weights = rng.random(known.shape, np.float32) * 3
    found, correlation, *fit = core.align(
        known.astype(np.float32), weights, picture, picture, random_affine(rng), radius
    )
    assert np.isfinite([*found, *fit]).all() and abs(correlation) < 1.01


@seeded
@given(planes(60), seeds, st.integers(1, 9))
def test_compare_blocks(picture, seed, side):
    tones = picture.astype(np.float32)
    weights = np.random.default_rng(seed).uniform(0.5, 1, tones.shape).astype(np.float32)
    blocks = core.compare_blocks(tones, weights, tones / 2 + 30, weights, 0.5, side)
    assert blocks.shape == (-(-tones.shape[0] // side), -(-tones.shape[1] // side), 4)
    assert np.abs(blocks[..., 1]).max() < 0.1 and np.allclose(blocks[..., 2], blocks[..., 3], atol=0.1)
    assert blocks[0, 0, 3] == pytest.approx(
        np.cov(tones[:side, :side].ravel() / 2, aweights=weights[:side, :side].ravel(), bias=True), abs=0.1
    )


@seeded
@given(planes(60), seeds, st.integers(1, 4))
def test_scatter(picture, seed, span):
    trust = np.ones(picture.shape, np.float32)
    tones, weights = np.zeros((2, span * picture.shape[0], span * picture.shape[1]), np.float32)
    core.scatter(picture, [span, 0, 0, 0, span, 0], trust, tones, weights)
    assert same(tones[::span, ::span], picture) and weights.sum() == picture.size
    core.scatter(picture, random_affine(np.random.default_rng(seed)), trust, tones, weights)
    assert picture.size <= weights.sum() <= 2 * picture.size and tones.max() <= picture.max() + 1e-3
