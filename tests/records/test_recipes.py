"""The manual's recipes as they stand, but for addresses and the log's place."""

import json
import re
import time
from contextlib import closing

import numpy as np
import pytest
from output_helpers import Broker
from service_helpers import ROOT, free_port, label, scene, wait_until

from edge.draw.label import draw_label
from edge.service.config import load_config
from edge.service.daemon import Daemon
from edge.service.log.query import Filter, select
from edge.symbols import make_symbol
from tools.benchmarks.service.belt import generated, write_video
from tools.benchmarks.service.cartons import measure_answers, measure_cartons
from tools.benchmarks.service.line import VERDICTS, PackingLine, daemon_state, draw_carton, with_plc

PARCELS, PHARMACY, GATE, SHELF = re.findall(
    r"```toml\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.S
)


def configure(folder, recipe, port=0, **overrides):
    recipe = re.sub(r'host = ".*"', 'host = "127.0.0.1"', re.sub(r"port = \d+", f"port = {port}", recipe))
    (folder / "edge.toml").write_text(recipe.replace("/var/lib/edge/", ""))
    return load_config(folder / "edge.toml", overrides)


def records(config):
    return [each for events in select(config.log.path, Filter(kinds=("record",))) for each in events]


def pulses(pin):
    return sum(bool(each.state) for each in pin.states)


def parcel(number, lacks):
    """Its picture, and the texts that it shows."""
    digits = f"3401234500000{number:04}"
    digits += str(-sum(int(each) * (3, 1)[place % 2] for place, each in enumerate(digits)) % 10)
    picture = np.full((330, 400), 225, np.uint8)
    for name, top, symbol in (
        ("sscc", 10, make_symbol("CODE-128", f"(00){digits}", gs1=True)),
        ("route", 175, make_symbol("CODE-128", f"RT-{number}")),
    ):
        if name != lacks:
            code = draw_label(symbol, 2.1, number % 5 - 2, margin_modules=8)[0]
            picture[top:, 15:][: code.shape[0], : code.shape[1]] = code
    return picture, (None if lacks == "sscc" else digits, None if lacks == "route" else f"RT-{number}")


@pytest.fixture(scope="module")
def parcels():
    """Close together, and lacking codes that their neighbours have."""
    lacking = [None, "sscc", None, "route", "sscc", "sscc", None, None]
    pictures, texts = zip(*map(parcel, range(100, 108), lacking), strict=True)
    return PackingLine(pictures, gap=120, size=(1280, 400), pixels_a_frame=45), texts


def test_the_parcel_line_answers_its_plc(tmp_path, parcels):
    (line, texts), port, answers = parcels, free_port(), []
    config = configure(tmp_path, PARCELS, port)
    Daemon(
        config, source=generated(with_plc(line, port, config.log.path, answers, (b"\2T\3", b"\2E\3")))
    ).run()
    assert answers == [
        f"\2{number};{sscc or ''};{route or 'NOREAD'};{'pass' if sscc and route else 'no-read'}\3".encode()
        for number, (sscc, route) in enumerate(texts, 1)
    ]


def test_the_same_parcels_without_a_trigger(tmp_path, parcels):
    line, texts = parcels
    write_video(tmp_path / "a.mp4", (frame for frame, _ in line.frames()), line.size)
    recipe = re.sub(r"\[trigger\].*?\n\n", "", PARCELS.partition("[[outputs]]")[0], flags=re.S)
    config = configure(tmp_path, recipe, source=tmp_path / "a.mp4")
    Daemon(config).run()
    assert [each.details["codes"] for each in records(config)] == [
        {"sscc": sscc and f"00{sscc}", "route": route} for sscc, route in texts
    ]


def test_the_pharmacy_check_rejects_the_bad_cartons(tmp_path, pin):
    kinds, rng = [*VERDICTS, "good"], np.random.default_rng(1)
    line = PackingLine([draw_carton(rng, kind, serial) for serial, kind in enumerate(kinds)])
    config, eye, jet, ready = configure(tmp_path, PHARMACY), pin(17), pin(27), pin(22)

    def frames():
        blocked = None
        for frame, blocking in line.frames():
            if blocking is not None and blocked is None:
                time.sleep(0.15)  # So that pulses stay apart.
                eye.drive_low()
                daemon_state(config.log.path, lambda state, number=blocking + 1: state["triggers"] == number)
            elif blocking is None:
                eye.drive_high()
            blocked = blocking
            yield frame
        wait_until(lambda: ready.state)

    Daemon(config, source=generated(frames())).run()
    assert [each.verdict for each in records(config)] == [VERDICTS[kind] for kind in kinds]
    assert pulses(jet) == 5 and not ready.states[-1].state
    reasons = [each.details["reason"] for each in records(config)[1:4]]
    assert (
        reasons[0] == "pack: (10) is A2702, not A2701" and "expired on" in reasons[1] and "(01)" in reasons[2]
    )


def test_the_gate_opens_once_for_each_listed_ticket_even_after_a_restart(tmp_path, pin):
    (tmp_path / "tickets.txt").write_text("T-1\nT-2\n")
    config, gate, buzzer = configure(tmp_path, GATE), pin(27), pin(22)

    def show(*tickets):
        for ticket in tickets:
            yield from [scene((label(ticket, "QR-Code", 6), 150, 100))] * 10 + [scene()] * 70
            time.sleep(0.3)  # So that pulses stay apart.

    Daemon(config, source=generated(show("T-1", "T-9", "T-1"))).run()
    assert (pulses(gate), pulses(buzzer)) == (1, 2)
    Daemon(config, source=generated(show("T-1", "T-2"))).run()
    assert [each.verdict for each in records(config)] == ["pass", *["mismatch"] * 3, "pass"]


def test_the_shelf_tells_home_assistant_of_each_bin_once(tmp_path):
    one, two, other = (
        (label(text, "QR-Code", 5), 210 * place, 100) for place, text in enumerate(["BIN-1", "BIN-2", "X"])
    )
    frames = [scene(one)] * 30 + [scene(one) // 30] * 120 + [scene(one)] * 10 + [scene(one, two, other)] * 20
    with closing(Broker(tmp_path)) as broker:
        monitor = Daemon(configure(tmp_path, SHELF, broker.port), source=generated(frames)).run()
        wait_until(lambda: b"offline" in broker.messages["edge/shelf-1/availability"])
    assert [json.loads(each)["text"] for each in broker.messages["edge/shelf-1/events"]] == ["BIN-1", "BIN-2"]
    assert monitor.events["rejected"] == 1 and any(
        each.startswith("homeassistant/") for each in broker.messages
    )


@pytest.mark.parametrize("is_triggered", [True, False])
def test_a_line_of_cartons_gets_the_right_verdicts(tmp_path, is_triggered):
    result = measure_cartons(30, 1, is_triggered, tmp_path)
    assert (result["records"], result["wrong"], result.get("wrong_pulses", 0)) == (30, {}, 0)


def test_the_benchmark_of_answers_runs(tmp_path):
    assert measure_answers(6, 1, tmp_path)["median_ms"] > 0
