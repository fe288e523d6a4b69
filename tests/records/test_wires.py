"""Triggers as PLCs send them, pins, serial ports, templates, Home Assistant, and a blind camera."""

import json
import os
import re
import select
import socket
import termios
import time
from contextlib import closing

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2.sandbox import ImmutableSandboxedEnvironment
from output_helpers import Broker, add, delivering
from service_helpers import (
    PATIENCE,
    View,
    connect,
    free_port,
    get,
    label,
    read_event,
    running,
    scene,
    wait_until,
)

from edge.service.config import Trigger
from edge.service.events import new_event
from edge.service.outputs.framing import Framing
from edge.service.sources.view import judge_view
from edge.service.switchboard import Switchboard
from edge.service.triggers import Triggers
from edge.service.triggers.commands import Listener


def record_event(verdict, **codes):
    return new_event("dock", "test", time.time(), None, None, kind="record", verdict=verdict, codes=codes)


@pytest.mark.parametrize(
    ("start", "stop", "packets", "expected"),
    [
        (None, None, [b"\2T\3", b"\2T\3\r\n", b"go\r", b"\n", b"\n", b"\r\r"], "start " * 6),
        (None, None, [b"T"], "unknown"),
        ("T", None, [b"\2T\3", b"T", b"T\r\n", b"TT"], "start " * 5),
        ("T", None, [b"TEST\r\n", b"\2STAT\3", b"T\n"], "unknown unknown start"),
        ("\2T\3", None, [b"\2", b"T", b"\3\2X\3"], "start unknown"),
        ("\2", "\3", [b"\2", b"\3\2"], "start stop start"),
        ("TRIGGER", None, [b"TRIGGER OFF\r\n"], "unknown"),
        ("TRIGGER", "TRIGGER OFF", [b"TRIGGER\r\nTRIGGER", b" OFF\r\n", b"TRIGGER"], "start stop start"),
        ("T", None, [b"x" * 5000], "unknown"),
    ],
)
def test_strings_are_found_however_they_are_framed_and_split(start, stop, packets, expected):
    listener = Listener(start, stop)
    heard = [each for packet in packets for each in listener.hear(packet, 0)] + listener.lapse(9)
    assert [meaning for meaning, _ in heard] == expected.split()


def test_a_delay_moves_both_ends_of_a_levels_window(pin):
    with closing(Triggers(Trigger(gpio=17, level=True, delay_ms=60_000), Switchboard())) as triggers:
        pin(17).drive_low()
        (window,) = wait_until(triggers.windows)
        assert window.opened - window.question.asked == pytest.approx(60)
        longest, released = window.closes, time.monotonic()
        pin(17).drive_high()
        wait_until(lambda: window.closes < longest)
        assert window.closes >= released + 60


def test_the_answer_goes_to_the_socket_that_asked_as_soon_as_it_is_whole(tmp_path):
    port, page = free_port(), free_port()
    text = (
        f"[page]\nport = {page}\n[trigger]\nport = {port}\nstart = 'ON'\nwindow_ms = 600000\n"
        f"[[record.codes]]\nname = 'id'\n"
        f"[[outputs]]\ntype = 'tcp'\nmode = 'server'\nport = {port}\ntemplate = '{{trigger}};{{id}}'"
    )
    view = View(scene((label("A;B"), 150, 150)))
    with running(tmp_path, text, view.source), connect(port) as first, connect(port) as second:
        first.sendall(b"\2ON\3")
        assert first.recv(99) == b"1;A\\x3bB\r\n"
        second.sendall(b"OFF\nON")
        second.shutdown(socket.SHUT_WR)
        assert second.makefile("rb").read() == b"2;A\\x3bB\r\n"
        first.sendall(b"ON")
        assert first.recv(99).startswith(b"3;")
        assert "'OFF' from 127.0.0.1 is not understood" in get(page, "/healthz")[1]


def test_a_pin_pulses_after_its_delay_and_never_for_an_old_event(tmp_path, pin):
    table, jet = {"type": "gpio", "pin": 27, "on": ["mismatch"], "delay_ms": 300, "max_age": 60}, pin(27)
    with delivering(tmp_path, {"type": "tcp", "name": "gpio", "port": free_port()}) as (journal, _):
        journal.append([record_event("mismatch", a="of an earlier run")._replace(clock_synced=True)])
    with delivering(tmp_path, table) as (journal, delivery):
        jet.clear_states()
        old = record_event("mismatch", a="old")._replace(time_us=round((time.time() - 99) * 1e6))
        journal.append([old, record_event("pass", a="good"), record_event("mismatch", a="bad")])
        _, rise, fall = wait_until(lambda: len(jet.states) == 3 and jet.states)
        assert (
            rise.timestamp >= 0.29 and fall.timestamp >= 0.099 and (rise.state, fall.state) == (True, False)
        )
        assert delivery.route.too_old == 2


@pytest.mark.parametrize(("pulse_ms", "rises"), [(5, 2), (900, 1)])
def test_pulses_that_come_together_stay_apart_if_they_are_short(tmp_path, pin, pulse_ms, rises):
    jet = pin(27)
    with delivering(tmp_path, {"type": "gpio", "pin": 27, "pulse_ms": pulse_ms, "max_age": 60}) as (
        journal,
        delivery,
    ):
        add(journal, 2)
        wait_until(lambda: not delivery.backlog)
    assert sum(bool(each.state) for each in jet.states) == rises


def test_a_pulse_that_would_hit_the_next_object_is_left_out(tmp_path, pin, caplog):
    port, jet = free_port(), pin(27)
    text = (
        f"[trigger]\nport = {port}\nstart = '+'\nstop = '-'\nwindow_ms = 400\n"
        "[[outputs]]\ntype = 'gpio'\npin = 27\non = 'no-read'\ndelay_ms = 50"
    )
    with running(tmp_path, text, View().source), connect(port) as plc:
        plc.sendall(b"+")
        wait_until(lambda: "past delay_ms" in caplog.text)
    assert not any(each.state for each in jet.states)


def test_a_dark_view_shows_in_health_and_metrics_and_can_drop_the_healthy_pin(tmp_path, pin, monkeypatch):
    monkeypatch.setattr("edge.service.sources.view._SECONDS_BEFORE_IT_COUNTS", 0)
    page, ready, view = free_port(), pin(22), View(seen := scene((label("A"), 50, 50)))
    text = f"[camera]\nblind_alarm_seconds = 0\n[page]\nport = {page}\n"
    text += "[[outputs]]\ntype = 'gpio'\npin = 22\non = 'healthy'"
    with running(tmp_path, text, view.source):
        wait_until(lambda: ready.state)
        view.image = np.full_like(seen, 5)
        wait_until(lambda: not ready.state)
        status, report = get(page, "/healthz")
        assert (
            status == 503
            and "the view is dark" in report
            and "edge_view_dark 1.0" in get(page, "/metrics")[1]
        )
        view.image = seen
        wait_until(lambda: ready.state)


def test_noise_is_no_detail_and_a_dim_code_is():
    def noisy(image):
        return np.clip(image + np.random.default_rng(0).normal(0, 8, image.shape), 0, 255).astype(np.uint8)

    seen = scene((label("A", "QR-Code", 4), 50, 50), size=(1280, 720))
    views = (
        seen,
        seen * 0.15,
        seen * 0.02,
        cv2.GaussianBlur(seen, None, 120),
        np.tile(np.linspace(40, 160, 1280), (720, 1)),
    )
    assert [judge_view(noisy(each)) for each in views] == [None, None, "dark", "covered", "covered"]


def test_a_serial_port_gets_frames_and_the_rest_once_it_is_plugged_in_again(tmp_path):
    table = {
        "type": "serial",
        "device": "tty",
        "baud": 19200,
        "template": "{symbology_id}{text}",
        "suffix": "\r",
    }
    with delivering(tmp_path, table) as (journal, delivery):
        for text, expected in (("A\rB", b"]Q1A\\x0dB\r"), ("C", b"]Q1C\r")):
            wait_until(lambda: delivery.trouble.cause)
            journal.append([read_event(text)])
            near, far = os.openpty()
            (tmp_path / "tty").symlink_to(os.ttyname(far))
            assert select.select([near], [], [], PATIENCE)[0] and os.read(near, 99) == expected
            assert termios.tcgetattr(far)[5] == termios.B19200
            wait_until(lambda: not delivery.backlog)
            (tmp_path / "tty").unlink()
            os.close(near)
            os.close(far)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    st.sampled_from([";", ", ", "|Q|", "Z"]),
    *[st.none() | st.text("\\x3b;, |QZNE{}\r\n", min_size=1, max_size=6)] * 2,
)
def test_content_never_forges_a_templates_delimiter(delimiter, a, b):
    framing = Framing("", "\r\n", "\t", "NE", delimiter.join(["{a}", "{b}", "{verdict}"]))
    fields = (
        framing.of_events([record_event("pass", a=a, b=b)]).decode().removesuffix("\r\n").split(delimiter)
    )
    assert [None if each == "NE" else each.encode().decode("unicode_escape") for each in fields] == [
        a,
        b,
        "pass",
    ]


def test_a_record_without_a_template_ends_in_its_verdict():
    frame = Framing("", "\n", ";", "NOREAD").of_events([record_event("no-read", a=None, b="B")])
    assert frame == b"NOREAD;B;no-read\n"


# Of Home Assistant's MQTT sensor, event and binary sensor: the required keys, and some optional ones.
_COMMON = {
    "name",
    "icon",
    "device",
    "unique_id",
    "qos",
    "availability_topic",
    "entity_category",
    "value_template",
}
_SCHEMA = {
    "sensor": ({"state_topic"}, _COMMON),
    "event": ({"state_topic", "event_types"}, _COMMON),
    "binary_sensor": ({"state_topic"}, _COMMON | {"device_class", "payload_on", "payload_off"}),
}


def test_home_assistant_discovers_the_device_and_again_when_it_restarts(tmp_path):
    with (
        closing(Broker(tmp_path)) as broker,
        delivering(tmp_path, broker.table | {"discovery": True}) as (journal, _),
    ):
        journal.append([read_event('{{ 1 }}"' + "x" * 300), record_event("mismatch", a="A", b=None, c="C")])
        read, record = wait_until(lambda: len(broker.events) == 2 and broker.events)
        topics = [each for each in list(broker.messages) if each.endswith("/config")]
        entities = {each.split("/")[1]: json.loads(broker.messages[each][0]) for each in topics}
        assert all(re.fullmatch(r"homeassistant/\w+/[\w-]+/[\w-]+/config", each, re.ASCII) for each in topics)
        for component, (required, optional) in _SCHEMA.items():
            entity = entities[component]
            assert required <= entity.keys() <= required | optional and entity["device"]["identifiers"]
            assert broker.messages[entity["state_topic"].removeprefix("edge/dock/")]
        broker.client.publish("homeassistant/status", "online")
        wait_until(lambda: all(len(broker.messages[each]) == 2 for each in topics))

    def render(component, event):
        template = ImmutableSandboxedEnvironment().from_string(entities[component]["value_template"])
        return template.render(value_json=event, this={"state": "as before"})

    no_read = read | {"kind": "no-read", "text": None}
    assert [render("sensor", each) for each in (read, record, no_read)] == [
        read["text"][:255],
        "A C",
        "as before",
    ]
    for event, event_type in ((read, "read"), (record, "mismatch"), (no_read, "no-read")):
        assert json.loads(render("event", event)) == event | {"event_type": event_type}
        assert event_type in entities["event"]["event_types"]
