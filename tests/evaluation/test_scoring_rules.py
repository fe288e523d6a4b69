import contextlib
import io

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from edge import Region
from tools.evaluation.data.codes import Code
from tools.evaluation.data.labels import box_polygon as box
from tools.evaluation.generated.envelope import worst_value_read
from tools.evaluation.localization import LocationScore, Protocol, average_precision, judge
from tools.evaluation.matching import is_located, match_regions, pixel_counts, region_ious
from tools.evaluation.scoring import Found, score_reads

HERE, THERE, ELSEWHERE = box(0, 0, 10, 10), box(20, 0, 10, 10), box(50, 50, 10, 10)


def linear(value, polygon=HERE, module=None):
    return Code("EAN13", "linear", value, polygon, module)


def matrix(value, polygon=HERE):
    return Code("QR", "matrix", value, polygon)


@pytest.mark.parametrize(
    ("reads", "codes", "all_listed", "right_missed_wrong_extra"),
    [
        ([("036000291452", "linear", ELSEWHERE)], [linear("0036000291452")], False, (1, 0, 0, 0)),
        ([("a\x1db é", "linear", HERE)], [linear("ab")], False, (1, 0, 0, 0)),
        ([("1", "linear", HERE)] * 2, [linear("1")], False, (1, 0, 0, 1)),
        ([("2", "linear", HERE)], [linear("1")], False, (0, 1, 1, 0)),
        ([("2", "linear", THERE)], [linear("1")], False, (0, 1, 0, 1)),
        ([("2", "linear", THERE)], [linear("1")], True, (0, 1, 1, 0)),
        ([("2", "linear", THERE)], [linear("1", None)], False, (0, 1, 1, 0)),
        ([("2", "linear", THERE)], [linear("1", None), matrix("3", None)], False, (0, 2, 0, 1)),
        ([("2", "linear", HERE)], [linear(None)], False, (0, 0, 0, 1)),
        ([("2", "linear", HERE)], [matrix("1")], False, (0, 1, 0, 1)),
        ([("2", "matrix", HERE)], [matrix("1")], False, (1, 0, 0, 0)),
        ([("2", "matrix", THERE)], [matrix(None)], False, (0, 1, 0, 1)),
        (
            [("1", "matrix", THERE), ("1", "matrix", HERE)],
            [matrix("1"), matrix(None, THERE)],
            False,
            (2, 0, 0, 0),
        ),
        ([("1", "matrix", HERE)], [], True, (0, 0, 1, 0)),
    ],
)
def test_reads_are_judged_by_the_rule(reads, codes, all_listed, right_missed_wrong_extra):
    verdict = score_reads([Found(*read) for read in reads], codes, all_listed)
    counts = tuple(map(len, (verdict.right, verdict.missed, verdict.wrong, verdict.extra)))
    assert counts == right_missed_wrong_extra


def test_among_like_labels_the_miss_is_the_unread_one():
    assert score_reads([Found("1", "linear", THERE)], [linear("1"), linear("1", THERE)]).missed == [0]


def test_iou_is_between_upright_boxes():
    diamond = Region(((5, 0), (10, 5), (5, 10), (0, 5)), "linear", 1)
    shifted = Region(box(5, 0, 10, 10), "linear", 1)
    assert region_ious([diamond, shifted], [linear("1")])[:, 0] == pytest.approx([1, 50 / 150])


def test_regions_match_one_to_one_and_by_kind_if_asked():
    regions = [Region(box(1, 0, 10, 10), "matrix", 0.9), Region(HERE, "linear", 0.8)]
    assert match_regions(regions, [linear("1")]) == [(0, 0)]
    assert match_regions(regions, [linear("1")], same_kind=True) == [(1, 0)]
    assert match_regions(regions, [linear("1")], 0.9) == [(1, 0)]
    assert (
        match_regions([], [linear("1")], same_kind=True) == match_regions(regions, [], same_kind=True) == []
    )


def test_pixels_are_counted_once():
    assert pixel_counts([box(5, 0, 10, 10), box(5, 0, 10, 5)], [HERE], (40, 40)) == (50, 100, 100)


def test_a_code_is_located_when_half_of_it_is_covered():
    assert is_located(linear("1"), [Region(box(4, 0, 90, 90), "linear", 1)])
    assert not is_located(linear("1"), [Region(box(6, 0, 90, 90), "linear", 1)])


def test_a_small_case_worked_out():
    codes = [linear("1", HERE, 1.2), linear("2", THERE, 2.2)]
    # Best first: a perfect match, a false region, and a match with an IoU of 0.72.
    outlines = [HERE, ELSEWHERE, box(20, 0, 10, 7.2)]
    regions = [Region(outline, "linear", 0.9 - index / 10) for index, outline in enumerate(outlines)]
    row = LocationScore("set", "edge", Protocol(), [judge(regions, codes, (100, 100))]).as_json()
    assert (row["precision"], row["recall"], row["f1"]) == pytest.approx((2 / 3, 1, 0.8), abs=1e-4)
    assert [row["by_iou"][iou]["f1"] for iou in ("0.70", "0.75")] == [0.8, 0.4]
    assert {name: each["precision"] for name, each in row["by_pixels_per_module"].items()} == {
        "1–1.5": 1,
        "2–2.5": 0.5,
    }
    assert (row["pixels"]["precision"], row["pixels"]["recall"]) == pytest.approx(
        (170 / 270, 170 / 200), abs=1e-4
    )
    # Precision is 1 at 51 of the 101 recalls, and 2/3 at the rest for the five IoUs up to 0.7.
    loose, strict = (51 + 50 * 2 / 3) / 101, 51 / 101
    mean = (loose + strict) / 2
    expected = {"0.5": loose, "0.5:0.95": mean, "small": mean, "medium": None, "large": None}
    assert row["ap"]["mean"] == pytest.approx(expected, abs=1e-4)


def test_ap_is_what_the_coco_library_reports():
    rng = np.random.default_rng(0)
    truth, results, outcomes = [], [], []
    for picture in range(30):
        codes, regions = [], []
        for _ in range(rng.integers(4)):
            bbox, category = (
                np.append(rng.uniform(0, 300, 2), rng.uniform(10, 160, 2)),
                int(rng.integers(1, 3)),
            )
            common = {"image_id": picture, "category_id": category}
            truth.append(
                {**common, "id": len(truth) + 1, "bbox": list(bbox), "area": bbox[2] * bbox[3], "iscrowd": 0}
            )
            codes.append((linear, matrix)[category - 1]("1", box(*bbox)))
            for _ in range(rng.integers(3)):
                results.append(
                    {**common, "bbox": list(bbox * rng.uniform(0.92, 1.08, 4)), "score": rng.random()}
                )
                regions.append(Region(box(*results[-1]["bbox"]), codes[-1].kind, results[-1]["score"]))
        outcomes.append(judge(regions, codes, (8, 8)))
    with contextlib.redirect_stdout(io.StringIO()):
        coco = COCO()
        coco.dataset = {
            "info": {},
            "images": [{"id": i} for i in range(30)],
            "categories": [{"id": 1}, {"id": 2}],
            "annotations": truth,
        }
        coco.createIndex()
        evaluation = COCOeval(coco, coco.loadRes(results), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    ours = average_precision(outcomes, two_class=True)
    assert 0.1 < ours["mean"]["0.5:0.95"] < ours["mean"]["0.5"] < 0.9
    assert list(ours["mean"].values()) == pytest.approx(evaluation.stats[[1, 0, 3, 4, 5]], abs=1e-4)
    assert ours["mean"]["0.5"] == pytest.approx((ours["linear"]["0.5"] + ours["matrix"]["0.5"]) / 2, abs=1e-4)


def test_the_envelope_ends_at_the_first_failure():
    assert worst_value_read({1: 1.0, 2: 0.9, 3: 0.88, 4: 0.95}) == 2
    assert worst_value_read({1: 0.5, 2: 1.0}) is None


@pytest.mark.parametrize("text", ["01264904", "0012000006494"])
def test_a_upc_e_is_right_with_eight_digits_or_thirteen(text):
    read = Found(text, "linear", ((0, 0), (9, 0), (9, 9), (0, 9)))
    assert score_reads([read], [Code("UPCE", "linear", "01264904")]).right == {0: read}
