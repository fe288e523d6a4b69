import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

import edge
from edge.bench.frames import draw_frame
from edge.draw.label import draw_label
from edge.frames import shrink
from edge.locate import MAX_REGIONS
from edge.locate.maps import HeatMap, regions_from_maps
from edge.symbols import make_symbol

CLASSICS = ["gallo", "soros", "yun"]
BARS = make_symbol("CODE-128", "parcel 0042")


def direction(corners):
    dx, dy = np.subtract(corners[1], corners[0])
    return np.degrees(np.arctan2(dy, dx))


def overlap(first, second):
    first, second = np.float32(first), np.float32(second)
    shared = cv2.intersectConvexConvex(first, second)[0]
    return shared / (cv2.contourArea(first) + cv2.contourArea(second) - shared)


@pytest.mark.parametrize("name", ["soros", "yun"])
@pytest.mark.parametrize("degrees", range(0, 180, 13))
def test_the_first_side_crosses_the_bars_to_within_a_degree(name, degrees):
    frame, corners = draw_label(BARS, 2.5, degrees)
    (region,) = (r for r in edge.Reader(localizer=name).locate(frame) if r.kind == "linear")
    assert abs((direction(region.corners) - degrees + 90) % 180 - 90) < 1
    assert cv2.contourArea(np.float32(region.corners), oriented=True) > 0  # Clockwise, since y points down.
    assert overlap(region.corners, corners) > 0.8


@pytest.mark.parametrize("name", CLASSICS)
def test_regions_are_in_the_pixels_of_the_frame_whatever_the_size(name):
    label, corners = draw_label(BARS, 6, 10)
    frame = np.pad(label, ((300, 50), (700, 100)), mode="edge")
    best = edge.Reader(localizer=name, size=701).locate(frame)[0]
    assert overlap(best.corners, np.add(corners, (700, 300))) > 0.7


@pytest.mark.parametrize("name", CLASSICS)
def test_every_code_is_found_and_long_edges_are_not(name):
    label = draw_label(BARS, 1.5, 5)[0]
    frame = np.pad(np.tile(np.pad(label, 15, mode="edge"), (3, 2)), 30, mode="edge")
    cv2.rectangle(frame, (10, 10), (frame.shape[1] - 10, frame.shape[0] - 10), 0, 3)
    assert [r.kind for r in edge.Reader(localizer=name, size=1000).locate(frame)].count("linear") == 6


def test_a_code_held_close_is_found():
    frame, corners = draw_label(make_symbol("EAN-8", "1234567"), 9, 0, margin_modules=1)
    assert overlap(edge.Reader(localizer="yun").locate(frame)[0].corners, corners) > 0.7


def test_the_gradients_decide_an_open_kind():
    for symbol in (BARS, make_symbol("QR-Code", "parcel 0042")):
        frame, corners = draw_label(symbol, 3, 30)
        heat = cv2.fillConvexPoly(np.zeros_like(frame), np.int32(corners), 255)
        assert [r.kind for r in regions_from_maps(frame, [HeatMap(heat, None, 1)], frame.shape)] == [
            symbol.kind
        ]


def test_the_number_of_regions_is_limited():
    heat = np.kron(np.ones((60, 60), np.uint8), np.uint8([[255, 0], [0, 0]]))
    frame = np.random.default_rng(0).integers(256, size=(960, 960), dtype=np.uint8)
    assert len(regions_from_maps(frame, [HeatMap(heat, "matrix", 8, min_area=0)], frame.shape)) == MAX_REGIONS


@pytest.mark.parametrize("name", CLASSICS)
def test_threads_and_concurrent_callers_change_nothing(name):
    frames = [draw_frame(1100 + 70 * seed, 800, 4, seed)[0] for seed in range(3)]
    expected = list(map(edge.Reader(localizer=name).locate, frames))
    assert any(expected)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(edge.Reader(localizer=name, threads=2).locate, frames * 4)) == expected * 4


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_use_threads():
    frame = np.zeros((400, 400), np.uint8)
    shrink(frame, 100, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(shrink, (frame, 100, 2)).get(60).shape == (100, 100)


@pytest.mark.parametrize(("chosen", "spins"), [({}, "2000"), ({"GOMP_SPINCOUNT": "77"}, "77")])
def test_openmp_gets_the_spin_limit_and_child_processes_do_not(chosen, spins):
    environment = {key: value for key, value in os.environ.items() if "OMP_" not in key} | chosen
    code = "import os, edge.native; print(os.environ.get('GOMP_SPINCOUNT'))"
    result = subprocess.run(
        [sys.executable, "-c", code],
        env=environment | {"OMP_DISPLAY_ENV": "verbose"},
        capture_output=True,
        text=True,
    )
    assert f"GOMP_SPINCOUNT = '{spins}'" in result.stderr
    assert result.stdout.strip() == str(chosen.get("GOMP_SPINCOUNT"))


def test_options_may_be_text():
    frame = draw_label(BARS, 2.5, 20)[0]
    typed, spelled, default = (
        edge.Reader(localizer="yun", localizer_options=options).locate(frame)
        for options in ({"box": 60, "min_votes": 0.2}, {"box": " 60", "min-votes": "0.2"}, None)
    )
    assert typed == spelled != default


@pytest.mark.parametrize("value", ["wide", "", 0, 2.5, True, "nan", 10**400, None])
def test_a_bad_option_is_named(value):
    with pytest.raises(edge.EdgeError, match="yun's box must be a whole number from 1 to 1000"):
        edge.Reader(localizer="yun", localizer_options={"box": value})


def test_a_bad_choice_lists_the_good_ones():
    with pytest.raises(edge.EdgeError, match="one of full, sparse"):
        edge.Reader(localizer="histogram", localizer_options={"sampling": "thin"})


def test_sparse_histograms_find_a_code():
    frame, corners = draw_label(make_symbol("QR-Code", "a value long enough for version three"), 5, 20)
    best = edge.Reader(localizer="histogram", localizer_options={"sampling": "sparse"}).locate(frame)[0]
    assert overlap(best.corners, corners) > 0.6
