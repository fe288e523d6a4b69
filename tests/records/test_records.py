"""Grouping and rules, on labels that are placed by hand."""

import json
import re
import signal
import subprocess
from datetime import date, timedelta

import cv2
import pytest
from service_helpers import (
    connect,
    edge,
    free_port,
    get,
    json_lines,
    label,
    scene,
    write_config,
)

from edge import EdgeError
from edge.results import Read
from edge.service.config import load_config
from edge.service.events import new_event
from edge.service.outputs import TriggerQuestion
from edge.service.records.recorder import Recorder
from edge.service.records.rules import Rules
from edge.service.triggers import Window
from edge.tracking.labels import Label, LabelEvent
from tools.benchmarks.service.belt import write_video
from tools.benchmarks.service.receivers import start_edge

TWO_CODES = "[[record.codes]]\nname = 'a'\npattern = 'A.*'\n[[record.codes]]\nname = 'b'\npattern = 'B.*'\n"
ONE_CODE = "[[record.codes]]\nname = 'a'\n"
GTIN = "09506000134352"


def square(x, y=200):
    return (x - 50, y - 50), (x + 50, y - 50), (x + 50, y + 50), (x - 50, y + 50)


def read_of(text, symbology_id="]Q1"):
    return Read(text, text.encode(), "QR-Code", symbology_id, square(0), 3.0, "plain")


def play(folder, settings, labels, trigger_at=None, seconds=6):
    """Labels of 100 px are (text or None, x at first, pixels a second), in a view 1,000 px wide."""
    config = load_config(write_config(folder, settings))
    recorder = Recorder(config, lambda *arguments, **details: new_event("d", "s", *arguments, **details))
    windows = [Window(1, trigger_at, trigger_at + 0.5, False, TriggerQuestion(0, None))] if trigger_at else []
    before, events = {}, []
    for now in (index / 20 for index in range(seconds * 20)):
        shown = {
            number: Label(
                number, "matrix", square(x + speed * now), (speed, 0), text and read_of(text), None, now
            )
            for number, (text, x, speed) in enumerate(labels)
            if 50 <= x + speed * now <= 950
        }
        happened = [("read", each) for each in shown.values() if each.read and each.number not in before]
        for each in (each for each in before.values() if each.number not in shown):
            happened += [("no-read", each)] * (not each.read) + [("left", each)]
        recorder.note_frame(scene(size=(1000, 400)), now, now)
        recorder.note_labels(
            [
                LabelEvent(kind, each.number, each.read, each.last_seen, each.corners)
                for kind, each in happened
            ],
            list(shown.values()),
            config.accept.refusal,
        )
        before = shown
        if trigger_at is None:
            events += recorder.passed(is_last=False)
        elif windows:
            recorder.note_windows(windows)
            if answer := recorder.answer(windows[0], now >= windows[0].closes):
                return list(answer[-1].details["codes"].values())
    return [list(each.details["codes"].values()) for each in events]


@pytest.mark.parametrize(
    ("settings", "labels", "expected"),
    [
        (
            TWO_CODES,
            [("A1", 0, 500), ("B1", -160, 500), ("A2", -380, 500), ("B2", -540, 500)],
            [["A1", "B1"], ["A2", "B2"]],
        ),
        # B2 comes within reach of A1 before A2, which is nearer to it, is in view.
        (TWO_CODES, [("A1", 0, 500), ("B2", -240, 500), ("A2", -400, 500)], [["A1", None], ["A2", "B2"]]),
        (TWO_CODES, [("A1", 0, 500), (None, -160, 500), ("B2", -380, 500)], [["A1", None], [None, "B2"]]),
        (TWO_CODES, [("B0", 500, 0), ("A1", 0, 500)], [["A1", None]]),
        (TWO_CODES, [("A1", 0, 500), ("B1", -120, 500), ("other", -300, 500)], [["A1", "B1"]]),
        (TWO_CODES, [("A1", 0, 500), ("B1", -400, 500)], [["A1", None], [None, "B1"]]),
        ("[record]\ngap = 350\n" + TWO_CODES, [("A1", 0, 500), ("B1", -400, 500)], [["A1", "B1"]]),
        (TWO_CODES + "required = false", [("A1", 500, 0)], [["A1", None]]),
        (ONE_CODE, [("A", 0, 500), (None, -200, 500), ("A", -400, 500)], [["A"], [None], ["A"]]),
        (ONE_CODE, [(None, 500, 0), ("A", 0, 500)], [["A"]]),
        ("[accept]\nlengths = [2]\n" + ONE_CODE, [("A", 0, 500)], [[None]]),
    ],
)
def test_labels_that_lie_and_move_together_are_one_object(tmp_path, settings, labels, expected):
    assert play(tmp_path, settings, labels) == expected


@pytest.mark.parametrize(
    ("zone", "places", "expected"),
    [
        ("", (800, 500, 200), ["1"]),
        ("", (750, 250), [None]),
        ("zone = [100, 0, 200, 400]", (800, 500, 200), ["2"]),
    ],
)
def test_a_trigger_means_the_object_at_its_place(tmp_path, zone, places, expected):
    labels = [(str(number), x - 1000, 500) for number, x in enumerate(places)]
    assert play(tmp_path, f"[trigger]\nport = 1\n{zone}\n{ONE_CODE}", labels, trigger_at=2) == expected


def rules(folder, text):
    return Rules(load_config(write_config(folder, ONE_CODE + text)).record)


def dated(days):
    return f"01{GTIN}17{date.today() + timedelta(days):%y%m%d}"


@pytest.mark.parametrize(
    ("rule", "text", "reason"),
    [
        ("equals = 'X'", "X", None),
        ("equals = 'X'", "XY", "is not X"),
        ("not_expired = true", dated(0), None),
        ("not_expired = true", dated(0)[:-2] + "00", None),
        ("not_expired = true", dated(-1), "expired on"),
        ("not_expired = true", f"01{GTIN}", "no expiry date"),
        ("gs1_equals = { 10 = 'L' }", f"01{GTIN}", "(10) is missing"),
        ("gs1 = ['01']", "0109506000134353", "check digit"),
        ("in_list = 'list.txt'", 'a,"b', None),
        ("in_list = 'list.txt'", "", "not in list.txt"),
        ("in_list = 'list.txt'\nlist_field = '01'", dated(0), None),
    ],
)
def test_rules(tmp_path, rule, text, reason):
    (tmp_path / "list.txt").write_bytes(f'\ufeff{GTIN} \r\n\r\n"a,""b"'.encode())
    verdict, given = rules(tmp_path, rule).judge({"a": read_of(text, "]Q3")}, 0)
    assert (verdict, given) == ("pass", None) if reason is None else verdict == "mismatch" and reason in given


def test_a_ticket_passes_again_only_after_its_time(tmp_path):
    gate = rules(tmp_path, "once_within = 10")
    verdicts = [gate.judge({"a": read_of("T")}, now)[0] for now in (0, 9, 11, 12)]
    assert verdicts == ["pass", "mismatch", "pass", "mismatch"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gs1 = ['1']", "no GS1 application identifier"),
        ("gs1_equals = { 01 = '9506000134352' }", "no code can have that in (01)"),
        ("formats = ['qrcod']", "the nearest is 'QR-Code'"),
        ("[[record.codes]]\nname = 'a'", "must differ in their names"),
        ("in_list = 'none.txt'", "No such file"),
        ("in_list = 'rounded.txt'", "line 2 is 9.506E+12, rounded by a spreadsheet"),
        ("in_list = 'wide.txt'", "save it as UTF-8"),
        ("[[outputs]]\ntype = 'tcp'\nport = 1\ntemplate = '{aa}'", "the nearest is 'a'"),
        ("[[outputs]]\ntype = 'tcp'\nport = 1\ntemplate = '{text}'", "a record lacks"),
        ("[[outputs]]\ntype = 'tcp'\nport = 1\nformat = 'text'\nrejected = true", "would look good"),
        ("[trigger]\nport = 1\nstart = 'T\\r'", "in double quotes"),
        ("[trigger]\nport = 1\n[[outputs]]\ntype = 'gpio'\npin = 2\non = 'no-read'\ndelay_ms = 99", "500 ms"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "rounded.txt").write_text("1\n9.506E+12\n")
    (tmp_path / "wide.txt").write_text("T-1", encoding="utf-16")
    with pytest.raises(EdgeError, match=re.escape(message)):
        rules(tmp_path, text)


def test_each_picture_gives_its_own_records(tmp_path):
    for name, texts in (("1", ["A1", "B1"]), ("2", ["A2"]), ("3", ["B3"])):
        cv2.imwrite(
            str(tmp_path / f"{name}.png"),
            scene(*((label(each), 50, 220 * row) for row, each in enumerate(texts))),
        )
    printed = edge("run", "-c", write_config(tmp_path, TWO_CODES), "--source", tmp_path).stdout
    assert printed == b"pass a=A1 b=B1\nno-read a=A2\nno-read b=B3\n"


def test_a_refused_read_is_logged_and_shown_only_on_request(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), label("SHORT"))
    config = write_config(tmp_path, "[accept]\nlengths = [9]")
    result = edge("run", "-c", config, "--source", tmp_path)
    assert not result.stdout and b"1 rejected" in result.stderr and not edge("log", "-c", config).stdout
    (event,) = json_lines(edge("log", "-c", config, "--kind", "rejected", "--json").stdout)
    assert (event["kind"], event["text"], event["reason"]) == ("rejected", "SHORT", "accept.lengths")


def test_a_reload_takes_new_rules_and_keeps_the_old_ones_if_the_file_is_bad(tmp_path):
    page, port = free_port(), free_port()
    write_video(
        tmp_path / "a.avi", [scene((label("LOT-2", module=2), 20, 20), size=(320, 240))] * 1800, (320, 240)
    )

    def configure(rule):
        return write_config(
            tmp_path, f"[page]\nport = {page}\n[trigger]\nport = {port}\nwindow_ms = 9000\n{ONE_CODE}{rule}"
        )

    options = ("--source", tmp_path / "a.avi", "--realtime", "--json", "-c", configure("equals = 'LOT-1'"))
    with (
        start_edge("run", *options, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as daemon,
        connect(port) as plc,
    ):

        def verdict():
            plc.sendall(b"\n")
            return json.loads(daemon.stdout.readline())["verdict"]

        def reload(rule):
            configure(rule)
            daemon.send_signal(signal.SIGHUP)
            return next(line for line in daemon.stderr if b"reload" in line)

        try:
            assert verdict() == "mismatch"
            assert b"old rules stay" in reload("equals = LOT-2") and verdict() == "mismatch"
            assert "old rules stay" in get(page, "/healthz")[1]
            assert b"are reloaded" in reload("equals = 'LOT-2'") and verdict() == "pass"
            assert b"changes to camera need a restart" in reload("[camera]\ngain = 2")
            assert 'edge_records_total{verdict="mismatch"} 2.0' in get(page, "/metrics")[1]
        finally:
            daemon.kill()
