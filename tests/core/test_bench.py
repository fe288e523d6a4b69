import json
import os
import shlex

import cv2
import pytest
import zxingcpp

from edge.bench.frames import draw_frame
from edge.bench.look_alikes import LOOK_ALIKES
from edge.bench.machine import describe_machine
from edge.commands.bench import main


@pytest.fixture
def bench(monkeypatch, capfd):
    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["edge-bench", *map(str, arguments)])
        return main(), *capfd.readouterr()

    return run


def test_json_has_a_result_for_each_combination(bench):
    status, out, _ = bench(
        "--localizer=soros", "--threads=1,2", "--resolution=640x480", "--frames=2", "--json"
    )
    report = json.loads(out)
    assert status == 0 and report["machine"]["cores"] == os.cpu_count()
    assert [result["threads"] for result in report["results"]] == [1, 2]
    for result in report["results"]:
        assert result["reads"] == 4 and 0 < result["median_ms"] <= result["p99_ms"]
        assert 0 < result["stage_ms"]["locate"] < result["mean_ms"]
        assert result["cpu_ratio"] == result["cpu_ms"] / result["zxing_cpp"]["cpu_ms"]
        assert 20 < result["peak_memory_mb"] < 300


def test_look_alikes_are_timed_and_give_no_read(bench):
    _, out, _ = bench(
        "--look-alikes", "--resolution=400x300", "--codes=1", "--frames=1", "--repeat=1", "--json"
    )
    reads = {result["pictures"]: result["reads"] for result in json.loads(out)["results"]}
    assert reads == {"400x300, 1 code": 1} | {f"400x300, {name}": 0 for name in LOOK_ALIKES}


def test_a_table_for_a_folder(bench, tmp_path):
    cv2.imwrite(str(tmp_path / "one.png"), draw_frame(320, 240, 1, 1)[0])
    status, out, _ = bench(tmp_path, "--localizer=yun", "--size=200", "--locate-only")
    assert status == 0 and out.splitlines()[2].split()[:4] == [tmp_path.name, "yun", "200", "1"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--localizer=yun,nobody", "unknown localizer 'nobody'"),
        ("--threads=0", "threads must be"),
        ("--size=big", "'big' is not a valid integer"),
        ("--resolution=640", "not WIDTHxHEIGHT"),
        ("--resolution=90000x90000", "past the limit"),
        ("--resolution=64x64 --codes=500", "do not fit"),
        ("--codes=99999999999", "do not fit"),
        (shlex.quote(__file__), "test_bench.py"),
    ],
)
def test_bad_input_is_named(bench, arguments, cause):
    status, _, error = bench(*shlex.split(arguments))
    assert status == 1 and cause in error and "Traceback" not in error


def test_built_in_frames_hold_the_codes_that_they_list():
    frame, texts = draw_frame(640, 480, 20, 0)
    found = {code.text for code in zxingcpp.read_barcodes(frame)}
    assert len(set(texts)) == 20 and found <= set(texts) and len(found) >= 10


def test_a_pi_tells_its_model_temperature_and_throttling(tmp_path, monkeypatch):
    for name, content in {
        "proc/device-tree/model": "Raspberry Pi 4 Model B Rev 1.4\0",
        "sys/class/thermal/thermal_zone0/temp": "61337\n",
        "vcgencmd": "#!/bin/sh\necho throttled=0x50001\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    (tmp_path / "vcgencmd").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    machine = describe_machine(tmp_path)
    assert (machine["model"], machine["temperature_c"]) == ("Raspberry Pi 4 Model B Rev 1.4", 61.337)
    assert machine["throttling"] == ["under-voltage", "under-voltage since boot", "throttled since boot"]
