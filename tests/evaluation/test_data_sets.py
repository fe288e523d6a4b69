import json
import re
from pathlib import Path

import pytest

from edge import EdgeError
from tools.evaluation.data.codes import Code, Picture
from tools.evaluation.data.convert import convert
from tools.evaluation.data.datasets import load_set, split_folds
from tools.evaluation.data.labels import box_polygon
from tools.evaluation.lowres import cut_crops
from tools.evaluation.workers import Workers


def edit_labels(folder, change):
    content = json.loads((folder / "labels.json").read_text())
    change(content["_via_img_metadata"])
    (folder / "labels.json").write_text(json.dumps(content))


def test_the_example_in_the_manual_in_the_layout_of_barber(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/evaluation.md").read_text("utf-8")
    for folder in ("Annotations/VIA", "dataset/images"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "Annotations/VIA/one.json").write_text(re.search(r"```json(.*?)```", manual, re.DOTALL)[1])
    (tmp_path / "dataset/images/box.jpg").touch()
    for spelling in (tmp_path, tmp_path / "Annotations/VIA/one.json"):
        (picture,) = load_set(spelling).pictures
        assert picture.all_listed
        assert picture.codes == (
            Code("EAN13", "linear", "4006381333931", box_polygon(40, 60, 190, 80), 2.0),
            Code("QR", "matrix", "pallet 7"),
        )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_labels_as_windows_saves_them(small_set, encoding):
    expected, path = load_set(small_set), small_set / "labels.json"
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert load_set(small_set) == expected


def test_shrinking_scales_the_labels(small_set):
    full, half = (load_set(name).pictures[0].load() for name in (small_set, f"{small_set}@246"))
    assert (full.frame.shape, half.frame.shape) == ((332, 492), (166, 246))
    assert half.codes[0].polygon[0] == (28, 28)
    assert half.codes[0].pixels_per_module == 2


@pytest.mark.parametrize(
    ("part", "fault", "cause"),
    [
        ("shape_attributes", {"name": "circle"}, "'circle' is neither"),
        ("shape_attributes", {"all_points_x": [1, 2]}, "differ in length"),
        ("shape_attributes", {"all_points_x": [1, 1, 1, 1]}, "encloses nothing"),
        ("shape_attributes", {"name": "rect"}, "'x' is missing"),
        ("region_attributes", {"PPE": "2,5"}, "PPE must be a number"),
        ("region_attributes", {"String": 36000291452}, "String must be in quotes"),
    ],
)
def test_a_broken_label_is_named(small_set, part, fault, cause):
    edit_labels(small_set, lambda entries: entries["qr.png"]["regions"][0][part].update(fault))
    data = load_set(small_set)
    (problem,) = data.problems
    assert "qr.png" in problem and cause in problem
    assert [picture.id for picture in data.pictures] == [1, 3, 4, 5]


@pytest.mark.parametrize(
    "content", ["", "[]", "3", "{}", '{"annotations": []}', '{"a": 1}', "[" * 100_000], ids=len
)
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "labels.json").write_text(content)
    with pytest.raises(EdgeError, match=r"labels\.json is (not JSON|neither)"):
        load_set(tmp_path)


def test_folds_are_even_disjoint_and_seeded():
    pictures = [Picture(Path(), f"{index}.jpg", index, ()) for index in range(23)]
    folds = split_folds(pictures)
    assert [len(fold) for fold in folds] == [5, 5, 5, 4, 4]
    assert {picture for fold in folds for picture in fold} == set(pictures)
    assert folds == split_folds(pictures[::-1]) != split_folds(pictures, seed=1)


def test_coco_keeps_the_labels_and_the_folds(small_set, tmp_path):
    data = load_set(small_set)
    convert(data, "coco", tmp_path / "out", 5, 0, Workers(1), pytest.fail)

    def content(data):
        return {(picture.path, picture.id, picture.codes) for picture in data.pictures}

    assert content(load_set(tmp_path / "out")) == content(data)
    assert content(load_set(tmp_path / "out/fold-2-test.json")) == content(data.fold(1))
    assert content(load_set(tmp_path / "out/fold-2-train.json")) == content(data) - content(data.fold(1))


def test_yolo_boxes_are_shares_of_the_picture(small_set, tmp_path):
    convert(load_set(small_set), "yolo", tmp_path / "out", 5, 0, Workers(1), pytest.fail)
    numbers = map(float, (tmp_path / "out/labels/000001.txt").read_text().split())
    assert list(numbers) == pytest.approx([0, 0.5, 0.5, 380 / 492, 220 / 332], abs=1e-5)
    assert (tmp_path / "out/labels/000002.txt").read_text().startswith("1 ")
    listed = (tmp_path / "out/fold-1-train.txt").read_text().split()
    assert len(listed) == 4 and all((tmp_path / "out" / name).is_file() for name in listed)


def test_crops_have_five_modules_of_margin(small_set):
    _, known, unknown, *_ = load_set(small_set).pictures
    (crop,) = cut_crops(known)
    modules = (crop.code.polygon[1][0] - crop.code.polygon[0][0]) / 4
    assert crop.shrunk(1).frame.shape == (modules + 10, modules + 10)
    assert not list(cut_crops(unknown))
