"""The real gpiozero, with the pin factory that it uses on a Pi, over a stand-in for lgpio."""

import re
import sys
from contextlib import closing
from importlib import import_module

import pytest
from click.testing import CliRunner
from gpiozero import Device
from lgpio_stand_in import Chip
from service_helpers import View, free_port, get, label, logged, running, scene, wait_until, write_config

from edge.commands import doctor
from edge.service.config import Trigger

PI_4B = 0xC03111
BOUNCES = [200, 300, 100, 1500]


@pytest.fixture
def chip(monkeypatch):
    chip = Chip()
    monkeypatch.setitem(sys.modules, "lgpio", chip)
    monkeypatch.setattr("gpiozero.pins.local.get_pi_revision", lambda: PI_4B)
    factory = import_module("gpiozero.pins.lgpio").LGPIOFactory()
    monkeypatch.setattr(Device, "pin_factory", factory)
    yield chip
    factory.close()
    del sys.modules["gpiozero.pins.lgpio"]


def answers(folder):
    return [event.trigger for event in logged(folder / "events.db", no_reads=True)]


@pytest.mark.parametrize("edge", ["falling", "rising"])
def test_a_pulse_of_any_length_is_one_trigger_even_if_its_contacts_bounce(tmp_path, chip, edge):
    with running(tmp_path, f"[trigger]\ngpio = 17\nedge = '{edge}'\nwindow_ms = 1", View().source):
        wait_until((tmp_path / "events.db").exists)
        for pulse in ([50], [1000], [4000], [100_000], [*BOUNCES, 100_000, *BOUNCES]):
            chip.play(*pulse)
        wait_until(lambda: len(answers(tmp_path)) >= 5)
    assert answers(tmp_path) == [1, 2, 3, 4, 5]


def test_each_pulse_ends_once_and_not_while_the_pin_is_held(chip):
    from edge.service.triggers.pin import TriggerPin

    seen = []
    with closing(TriggerPin(Trigger(gpio=17), lambda: seen.append("on"), lambda: seen.append("off"))):
        chip.play(100)
        chip.play(*BOUNCES)
        wait_until(lambda: len(seen) == 3)
        assert seen == ["on", "off", "on"]
        chip.play(*BOUNCES)
        wait_until(lambda: len(seen) == 4)
    assert seen == ["on", "off"] * 2


def test_a_busy_pin_is_reported_and_taken_as_soon_as_it_is_free(tmp_path, chip):
    port, chip.busy = free_port(), True
    view = View(scene((label("PART"), 50, 50)))
    with running(tmp_path, f"[trigger]\ngpio = 17\nwindow_ms = 1\n[page]\nport = {port}", view.source):
        status, text = get(port, "/healthz")
        assert status == 503 and "trigger.gpio 17 cannot be used: GPIO busy" in text
        chip.busy = False
        wait_until(lambda: get(port, "/healthz")[0] == 200)
        chip.play(1000)
        assert wait_until(lambda: answers(tmp_path)) == [1]


def test_doctor_checks_the_pin(tmp_path, chip):
    def finding():
        config = write_config(tmp_path, "source = 'demo'\n[trigger]\ngpio = 17")
        lines = CliRunner().invoke(doctor.command, ["-c", config]).output.splitlines()
        return " ".join(line for line in lines if "trigger pin" in line)

    chip.busy = True
    assert re.match("FAIL .*GPIO busy", finding())
    chip.busy = False
    assert re.match("ok .*idle", finding())
