import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from edge import EdgeError
from tools.evaluation.commands import main
from tools.evaluation.data.datasets import load_set
from tools.evaluation.reports import manual

ROOT = Path(__file__).parents[2]


def evaluate(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "--jobs", "1"], catch_exceptions=False).stdout


def rows(*arguments):
    return [json.loads(line) for line in evaluate(*arguments, "--json").splitlines()]


def test_every_reader_on_a_small_set(small_set):
    found = rows("reads", small_set)
    assert [row["reader"] for row in found] == ["edge", "zxing-cpp", "zbar", "opencv"]
    for row in found[:3]:
        assert (row["set"], row["codes"], row["right"], row["missed"], row["wrong"]) == ("small", 5, 3, 2, 1)
        assert row["by_symbology"]["EAN13"]["wrong"] == row["by_pixels_per_module"]["4–6"]["wrong"] == 1
    assert found[3]["by_symbology"]["QR"]["right"] == 2
    faults = [(failure["picture"], failure["fault"]) for failure in found[0]["failures"]]
    assert faults == [("blank.png", "not located"), ("other.png", "not decoded"), ("other.png", "wrong")]


def test_worker_processes_name_what_they_skip(small_set):
    (small_set / "qr.png").unlink()
    (small_set / "blank.png").write_bytes(b"not a picture")
    command = [sys.executable, ROOT / "tools/evaluate.py", "reads", small_set, "--reader", "zxing-cpp"]
    result = subprocess.run([*command, "--json", "--jobs", "2"], capture_output=True, text=True)
    assert result.returncode == 1
    assert "qr.png is missing" in result.stderr and "blank.png: " in result.stderr
    assert "Traceback" not in result.stderr
    assert json.loads(result.stdout)["right"] == 2


def test_settings_reach_the_reader(small_set):
    found = rows("reads", small_set, "--reader", "edge", "--compare", "formats=qr,ean13")
    assert [(row["reader"], row["right"]) for row in found] == [("formats=qr", 2), ("formats=ean13", 1)]


def test_outside_detections_are_scaled_with_the_set(small_set, tmp_path):
    detections = [
        {"image_id": 1, "category_id": 1, "bbox": [56, 56, 380, 220], "score": 0.9},
        {"image_id": "other", "category_id": 2, "bbox": [56, 56, 380, 220], "score": 0.8},
        {"image_id": "qr.png", "category_id": 2, "bbox": [0, 0, 9, 9], "score": 0.1},
    ]
    path = tmp_path / "model.json"
    path.write_text(json.dumps(detections))
    for options, matched in (([], 2), (["--two-class"], 1)):
        ours, theirs = rows("locate", f"{small_set}@246", "--results", path, *options)
        assert (ours["reader"], theirs["reader"]) == ("edge", "model")
        assert (theirs["regions"], theirs["matched"], theirs["by_iou"]["0.95"]["matched"]) == (
            2,
            matched,
            matched,
        )
    path.write_text(json.dumps([{**detections[0], "category_id": 0}]))
    with pytest.raises(EdgeError, match="category_id 0"):
        evaluate("locate", small_set, "--results", path)


def test_the_page_is_self_contained_and_keeps_values_as_text(small_set, tmp_path):
    text = evaluate("report", small_set, "--reader", "edge", "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "3 (1)" in text and "3 (1)" in page
    assert "&lt;b&gt;pallet 7" in page and "<b>pallet" not in page
    assert page.count("data:image/svg+xml") == 5 and page.count("data:image/jpeg") == 3
    assert page.count("src=") == 8


def test_ablation_tells_what_a_rung_earns(small_set):
    found = rows("ablate", small_set, "--cases", ROOT / "tests/cases", "--scenes", 1)
    assert {row["set"] for row in found} == {"photos", "cases", "scenes"}
    lost = {row["without"]: row["reads_lost"] for row in found if row["set"] == "cases"}
    assert lost["matrix mosaic"] == 0 < max(lost.values())


def test_low_resolution_runs_each_restorer(small_set):
    found = rows("low-resolution", small_set, "--kind", "matrix", "--step", 0.5, "--step", 3)
    assert {row["reader"] for row in found} == {
        f"restore={name}" for name in ("auto", "off", "bicubic", "mosaic")
    }
    assert {(row["pixels_per_module"], row["codes"], row["right"]) for row in found} == {
        (0.5, 2, 0),
        (3, 2, 1),
    }


def test_the_envelope_of_a_reader_that_scans_only_rows():
    (row,) = rows("envelope", "--reader", "zxing-cpp", "--condition", "rotation", "--trials", 3)
    # A row crosses all of a code 156 modules wide and 50 tall up to 17.8 degrees.
    assert (row["limit"], row["wrong"], row["shares"]["30"]) == (15, 0, 0)


def test_degraded_codes_straddle_the_limit_of_reading():
    codes, others, struck = rows("wrong-reads", "--codes", 60, "--look-alikes", 5, "--hazards", 28)
    assert (struck["count"], struck["wrong"]) == (28, 0) and 4 < struck["right"] < 28
    assert 0 < codes["right"] < 55
    assert (others["count"], others["right"]) == (5, 0)


def test_one_command_fills_every_block_and_plot_of_the_manual(small_set, tmp_path, monkeypatch):
    out = tmp_path / "docs"
    monkeypatch.setattr(manual.Manual, "sets", lambda self, names: [load_set(small_set)] * 2)
    monkeypatch.setattr(manual, "SWEEPS", ["tilt"])
    out.mkdir()
    for page in ("accuracy.md", "localizers.md"):
        lines = (ROOT / "docs" / page).read_text("utf-8").splitlines(keepends=True)
        (out / page).write_text("".join(line for line in lines if not line.startswith("|")), "utf-8")
    evaluate(
        "docs", tmp_path, "--out", out, "--share", 0.0005, "--reader", "edge", "--backgrounds", small_set
    )
    text = "".join(page.read_text("utf-8") for page in out.glob("*.md"))
    assert text.count("-->\n|") == text.count("<!-- generated") > 0
    assert sum(f"](images/{plot.name})" in text for plot in out.glob("images/*")) == text.count("](images/")
