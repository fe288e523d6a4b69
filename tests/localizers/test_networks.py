import json
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest

import edge
from edge.commands import doctor
from edge.draw.label import draw_label
from edge.symbols import make_symbol
from edge.tflite import shipped

QR = make_symbol("QR-Code", "hello")
BARS = make_symbol("CODE-128", "PKG-20481632")


@pytest.fixture(scope="module")
def tiny():
    return edge.Reader(localizer="tiny")


def on_paper(picture, corners, width, height, x, y):
    frame = np.full((height, width), 225, np.uint8)
    frame[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
    return frame, np.add(corners, (x, y))


def overlap(first, second):
    first, second = np.float32(first), np.float32(second)
    shared = cv2.intersectConvexConvex(first, second)[0]
    return shared / (cv2.contourArea(first) + cv2.contourArea(second) - shared)


@pytest.mark.parametrize("degrees", [0, 20, 45, 100])
def test_tiny_finds_25_pixels_in_a_full_hd_frame(tiny, degrees):
    label = draw_label(QR, 25 / 21, degrees, margin_modules=4)
    frame, corners = on_paper(*label, 1920, 1080, 700 + degrees, 500 + degrees // 3)
    (region,) = tiny.locate(frame)
    assert region.kind == "matrix"
    assert overlap(region.corners, corners) > 0.5


@pytest.mark.parametrize("pixels_per_module", [1.5, 8, 20, 50])
def test_tiny_finds_a_code_that_fills_the_frame(tiny, pixels_per_module):
    frame, corners = draw_label(QR, pixels_per_module, margin_modules=0.5)
    assert overlap(tiny.locate(frame)[0].corners, corners) > 0.75


@pytest.mark.parametrize("degrees", range(0, 180, 25))
def test_tiny_follows_a_long_code_across_its_bars(tiny, degrees):
    frame, corners = draw_label(make_symbol("CODE-128", "a rather long value, 1234567890"), 2, degrees, 0, 60)
    (region,) = tiny.locate(frame)
    first_side = np.subtract(region.corners[1], region.corners[0])
    turn = np.degrees(np.arctan2(first_side[1], first_side[0])) - degrees
    assert region.kind == "linear"
    assert abs((turn + 90) % 180 - 90) < 2
    assert overlap(region.corners, corners) > 0.8
    assert cv2.contourArea(np.float32(region.corners), oriented=True) > 0


def test_tiny_keeps_close_neighbours_apart(tiny):
    cell, corners = draw_label(
        make_symbol("DataMatrix", "neighbour 123", force_square=True), 4, margin_modules=3
    )
    regions = tiny.locate(np.pad(np.tile(cell, (6, 10)), 40, constant_values=225))
    assert len(regions) == 60
    for row, column in np.ndindex(6, 10):
        place = np.add(corners, np.multiply((column, row), cell.shape[::-1]) + 40)
        assert max(overlap(region.corners, place) for region in regions) > 0.7


@pytest.mark.parametrize("name", ["tiny", "zharkov"])
@pytest.mark.parametrize("size", [None, 333, 500, 801])
def test_every_size_gives_the_place_in_the_frame(name, size):
    frame, corners = on_paper(*draw_label(BARS, 2.5, 10), 901, 707, 380, 400)
    region = edge.Reader(localizer=name, size=size).locate(frame)[0]
    assert region.kind == "linear"
    assert overlap(region.corners, corners) > 0.6


def test_a_detector_refuses_a_size_that_it_was_not_exported_for():
    with pytest.raises(edge.EdgeError, match="exported for size"):
        edge.Reader(localizer="yolo-nano", size=333)


@pytest.mark.parametrize("degrees", [0, 20, 70, 90, 160])
def test_a_detectors_box_becomes_a_turned_rectangle(degrees):
    frame, corners = on_paper(*draw_label(BARS, 2, degrees), 900, 700, 200, 150)
    (region,) = edge.Reader(localizer="yolo-nano").locate(frame)
    assert overlap(region.corners, corners) > 0.6


def test_a_path_works_like_a_name(tiny):
    frame = draw_label(QR, 4)[0]
    assert edge.Reader(localizer=shipped("tiny")).locate(frame) == tiny.locate(frame) != []


def test_a_file_of_the_wrong_kind_is_named_as_such(tmp_path):
    with pytest.raises(edge.EdgeError, match="not a localizer"):
        edge.Reader(localizer=shipped("matrix"))
    undescribed = shipped("matrix").read_bytes()
    (tmp_path / "other.tflite").write_bytes(undescribed[: undescribed.rindex(b"PK\x03\x04")])
    with pytest.raises(edge.EdgeError, match="nor a YOLO detector"):
        edge.Reader(localizer=tmp_path / "other.tflite")


@pytest.mark.parametrize(
    ("length", "cause"), [(0, "is empty"), (3000, "not a TFLite model"), (1 << 30, "limit")]
)
def test_a_model_file_of_the_wrong_length_is_named_as_such(tmp_path, length, cause):
    path = Path(shutil.copy(shipped("tiny"), tmp_path))
    os.truncate(path, length)
    with pytest.raises(edge.EdgeError, match=cause):
        edge.Reader(localizer=path)


def test_a_model_file_may_be_replaced_while_a_reader_runs(tmp_path, tiny):
    path = Path(shutil.copy(shipped("tiny"), tmp_path))
    reader = edge.Reader(localizer=path)
    path.write_bytes(b"half of an upgrade")
    frame = draw_label(QR, 9)[0]
    assert reader.locate(frame) == tiny.locate(frame) != []


def test_threads_share_a_localizer_across_frame_sizes(tiny):
    frames = [draw_label(QR, 2 + index % 15, 7 * index)[0] for index in range(45)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tiny.locate, frames)) == list(map(tiny.locate, frames))


def test_the_doctor_notices_a_damaged_description(tmp_path, monkeypatch):
    (tmp_path / "tiny.tflite").write_bytes(shipped("tiny").read_bytes().replace(b'"task"', b'"tusk"'))
    monkeypatch.setattr("edge.tflite.MODELS", tmp_path)
    with pytest.raises(edge.EdgeError, match="damaged"):
        doctor._models()


def test_the_cutoffs_in_a_description_decide_what_is_a_region(tmp_path):
    picture = draw_label(make_symbol("QR-Code", "cut-offs"), 4)[0]
    path = shutil.copy(shipped("tiny"), tmp_path / "strict.tflite")
    with zipfile.ZipFile(path, "a") as archive, pytest.warns(UserWarning, match="Duplicate name"):
        archive.writestr("edge.json", json.dumps({"task": "tiny", "cutoffs": {"region": 1.0}}))
    regions, weak = edge.Reader(localizer=path).locate_with_doubts(picture)
    assert (len(edge.Reader().locate(picture)), len(regions), len(weak)) == (1, 0, 1)
