"""What a scan tells of its work, and of why a region stayed unread."""

import numpy as np
import pytest

import edge
from edge.draw import optics
from edge.draw.label import draw_label
from edge.ladder import linear, matrix
from edge.ladder.climb import Attempt, Depth
from edge.ladder.evidence import Evidence
from edge.symbols import make_symbol
from tools.evaluation.generated.reasons import measure_reasons
from tools.evaluation.readers import Contender
from tools.evaluation.workers import Workers

QR = make_symbol("QR-Code", "https://example.org/parcels/4471902385")


def test_a_read_region_has_its_rung_and_cost_and_no_reason(reader):
    scan = reader.scan(draw_label(QR, 4, 20)[0])
    (region,) = scan.trace
    assert (region.corners, region.reads, region.reason) == (scan.regions[0].corners, scan.reads, None)
    assert region.pixels_per_module == pytest.approx(4, rel=0.05)
    (run,) = region.rungs
    assert run.name == "grid" and run.steps >= 1 and run.ms > 0 and not run.pictures


def test_a_code_that_is_too_small_has_its_size_estimated(reader):
    picture, corners = draw_label(QR, 0.7, 20, margin_modules=60)
    (region,) = reader.attempt(picture, [Attempt(corners, "matrix", Depth.FULL)])
    assert region.reason == "too small"
    assert region.pixels_per_module == pytest.approx(0.7, abs=0.15)


def test_the_reason_holds_after_the_camera_has_filled_the_frame_again(reader):
    picture, corners = draw_label(QR, 4)
    picture = optics.soften(picture, 6)
    (region,) = reader.attempt(picture, [Attempt(corners, "matrix", Depth.FULL)])
    picture[:] = 0
    assert region.reason == "blurred"


@pytest.mark.parametrize("wanted", ["DataMatrix", "EAN-13"])
def test_a_format_that_is_not_wanted(wanted):
    (region,) = edge.Reader(formats=wanted).scan(draw_label(QR, 4)[0]).trace
    assert region.reason == "format not wanted"


def test_a_spent_budget_is_out_of_time(reader):
    (region,) = reader.scan(draw_label(QR, 4)[0], budget_ms=0.001).trace
    assert (region.reason, region.rungs) == ("out of time", [])


def test_a_value_that_needs_all_its_correction_is_not_trusted(reader):
    symbol = make_symbol("DataMatrix", "12")
    modules = symbol.modules.copy()
    modules[3, 3], modules[6, 6] = ~modules[3, 3], ~modules[6, 6]
    picture, corners = draw_label(symbol._replace(modules=modules), 8)
    (region,) = reader.attempt(picture, [Attempt(corners, "matrix", Depth.USUAL)])
    assert region.reason == "not trusted"


def test_an_empty_frame_has_no_trace_unless_it_is_dark(reader):
    assert reader.scan(np.full((240, 320), 150, np.uint8)).trace == []
    assert [each.reason for each in reader.scan(np.full((240, 320), 9, np.uint8)).trace] == ["too dark"]


def test_the_condition_that_made_a_code_fail_is_named():
    rows = measure_reasons(8, 1, Contender.edge(), Workers(1))
    assert all(row["right"] >= 5 for row in rows), rows
    assert sum(row["right"] for row in rows) >= 0.85 * sum(row["codes"] for row in rows), rows


@pytest.mark.parametrize(("kind", "ladder"), [("linear", linear), ("matrix", matrix)])
@pytest.mark.parametrize("depth", Depth)
def test_an_attempt_takes_no_rung_beyond_its_depth(reader, kind, ladder, depth):
    mottle = optics.soften(np.random.default_rng(0).integers(256, size=(200, 500), dtype=np.uint8), 1)
    (region,) = reader.attempt(mottle, [Attempt(((20, 20), (480, 20), (480, 150), (20, 150)), kind, depth)])
    rungs = {name: rung for table in ladder.TABLES for name, rung in table.items()}
    assert region.rungs and all(rungs[run.name].depth <= depth for run in region.rungs if run.name in rungs)


def test_evidence_adds_up_by_its_weights():
    glared = Evidence(np.float32([9, 1, 0]), np.float32([0, 1, 0]), np.zeros((4, 2)))
    clear = Evidence(np.float32([-1, 4, 5]), np.float32([1, 2, 0]), np.ones((4, 2)))
    both = glared + clear
    assert (both.tones.tolist(), both.weights.tolist()) == ([-1, 3, 0], [1, 3, 0])
    assert both.pose is clear.pose
