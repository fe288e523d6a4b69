import json
import os
import resource
import signal
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, nullcontext
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory
from service_helpers import (
    PATIENCE,
    ROOT,
    View,
    connect,
    edge,
    free_port,
    get,
    json_lines,
    label,
    logged,
    need,
    running,
    scene,
    wait_until,
    write_config,
)

from edge.draw.belt import Belt
from edge.service.config import load_config
from edge.service.sources import Frame, Source
from tools.benchmarks.service.belt import measure_belt, measure_latency, measure_memory, write_video
from tools.benchmarks.service.receivers import WebhookReceiver, start_edge


@contextmanager
def daemon_process(*arguments, **options):
    with start_edge("run", *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_on_a_terminal_the_demo_goes_on_until_ctrl_c_and_says_so(tmp_path):
    _, terminal = os.openpty()
    arguments = ("run", "--source", "demo", "--no-page", "--log", tmp_path / "events.db")
    with start_edge(*arguments, stdout=terminal, stderr=subprocess.PIPE) as process:
        try:
            assert b"Ctrl-C" in process.stderr.readline()
            assert wait_until(lambda: logged(tmp_path / "events.db"))[0].source == "demo:endless"
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130


def test_the_demo_needs_no_other_option_and_ends_by_itself(tmp_path):
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path)}
    result = edge("run", "--source", "demo:3", "--no-page", env=environment)
    printed = result.stdout.decode().split()  # A busy machine may drop all of a label's frames.
    assert result.returncode == 0 and printed
    assert set(printed) <= {f"{symbol.format}:{symbol.text}" for symbol in Belt(3).symbols()}
    assert edge("log", env=environment).stdout.decode().split()[2::3] == printed


def test_each_picture_of_a_folder_is_a_showing_and_bad_ones_are_named(tmp_path):
    for name in "ac":
        cv2.imwrite(str(tmp_path / f"{name}.png"), label("SAME"))
    (tmp_path / "b.png").touch()
    result = edge("run", "--source", tmp_path, "--log", tmp_path / "log", "--json", "--device", "dock")
    events = json_lines(result.stdout)
    assert [(each["text"], each["source"][-5:], each["device"]) for each in events] == [
        ("SAME", "a.png", "dock"),
        ("SAME", "c.png", "dock"),
    ]
    assert events == json_lines(edge("log", "--log", tmp_path / "log", "--json").stdout)
    assert result.returncode == 1 and b"b.png: empty" in result.stderr


def test_a_belt_video_logs_each_label_once(tmp_path):
    belt, video = Belt(20, seed=3), tmp_path / "10:30 %d.mp4"
    assert len({symbol.text for symbol in belt.symbols()}) < 20
    write_video(video, map(belt.frame, range(len(belt))))
    result = measure_belt(belt, load_config(write_config(tmp_path), {"source": video}))
    assert [result[key] for key in ("logged", "twice", "wrong", "no_reads", "frames")] == [
        20,
        0,
        0,
        0,
        len(belt),
    ]


def test_a_video_played_live_reaches_a_webhook(tmp_path):
    belt = Belt(3)
    write_video(tmp_path / "belt.mp4", map(belt.frame, range(len(belt))))
    result = measure_latency(belt, tmp_path / "belt.mp4", tmp_path)
    assert result["logged"] >= 1 and result["wrong"] == 0 and result["median_ms"] > 0


def test_the_memory_benchmark_runs(tmp_path):
    result = measure_memory(100, tmp_path)
    assert result["events"] >= 5 and len(result["resident_mb_each_tenth"]) == 10


@pytest.mark.parametrize(("name", "texts"), [("a.avi", [b"CODE-128:KEPT"]), ("a.mp4", [])])
def test_a_cut_off_video_keeps_its_reads_and_is_named(tmp_path, name, texts):
    write_video(tmp_path / name, [scene((label("KEPT"), 100, 100))] * 40, (640, 480))
    os.truncate(tmp_path / name, (tmp_path / name).stat().st_size // 2)
    result = edge("run", "--source", tmp_path / name, "--log", tmp_path / "log")
    assert (result.returncode, result.stdout.split()) == (1, texts)
    assert b"cut off" in result.stderr and result.stderr.count(b"\n") == 1


def test_a_video_at_a_url_is_read_once(tmp_path):
    write_video(tmp_path / "a.avi", [scene((label("ONCE"), 100, 100))] * 5, (640, 480))
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        result = edge(
            "run", "--source", f"http://127.0.0.1:{server.server_port}/a.avi", "--log", tmp_path / "log"
        )
        server.shutdown()
    assert (result.returncode, result.stdout) == (0, b"CODE-128:ONCE\n")


def test_a_password_on_the_command_line_is_refused():
    result = edge("run", "--source", "rtsp://me:hunter2@127.0.0.1:1/")
    assert result.returncode == 1 and b"process list" in result.stderr and b"hunter2" not in result.stderr


def test_a_closed_pipe_and_ctrl_c_end_it_quietly(tmp_path):
    for end, status in (lambda it: it.stdout.close(), 1), (lambda it: it.send_signal(signal.SIGINT), 130):
        with daemon_process("--source", "demo:500", "-c", write_config(tmp_path)) as process:
            process.stdout.readline()
            end(process)
            assert process.wait(PATIENCE) == status and process.stderr.read().count(b"\n") == 1


def test_region_lengths_and_patterns(tmp_path):
    texts = ["A1234", "A12", "B1234", "A9999"]
    view = View(
        scene(*[(label(text, module=2), 350, 150 * row) for row, text in enumerate(texts)], size=(700, 600))
    )
    settings = "region = [300, 0, 400, 450]\n[accept]\nlengths = [5]\npatterns = ['A\\d+']"
    with running(tmp_path, "budget_ms = 9000\n" + settings, view.source):
        wait_until(lambda: len(logged(tmp_path / "events.db", no_reads=True)) >= 3)
    event, *refused = sorted(
        logged(tmp_path / "events.db", no_reads=True), key=lambda each: (each.kind, each.text)
    )
    assert [(each.kind, each.text, each.details["reason"]) for each in refused] == [
        ("rejected", "A12", "accept.lengths"),
        ("rejected", "B1234", "accept.patterns"),
    ]
    assert event.text == "A1234" and min(x for x, _ in event.as_dict()["corners"]) == pytest.approx(
        374, abs=8
    )


def test_each_line_over_tcp_gets_one_answer(tmp_path):
    view, trigger, output = View(), free_port(), free_port()
    settings = (
        f"[trigger]\nport = {trigger}\nwindow_ms = 700\n"
        f"[[outputs]]\ntype = 'tcp'\nmode = 'server'\nformat = 'text'\nport = {output}"
    )
    with running(tmp_path, settings, view.source), connect(trigger) as plc, connect(output) as replies:
        lines = replies.makefile("rb")
        plc.sendall(b"go\r\n")
        assert lines.readline() == b"NOREAD\r\n"
        view.image = scene((label("ONE"), 50, 30), (label("TWO"), 50, 260))
        plc.sendall(b"go\r\ngo\n")
        assert [sorted(lines.readline().split()) for _ in range(2)] == [[b"ONE", b"TWO"]] * 2
    answers = [
        (each.trigger, each.part, each.parts) for each in logged(tmp_path / "events.db", no_reads=True)
    ]
    assert answers == [(1, 1, 1), (2, 1, 2), (2, 2, 2), (3, 1, 2), (3, 2, 2)]


def test_a_gpio_edge_is_a_trigger(tmp_path, monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", MockFactory())
    with running(
        tmp_path, "[trigger]\ngpio = 17\nwindow_ms = 700", View(scene((label("PART"), 50, 50))).source
    ):
        wait_until((tmp_path / "events.db").exists)
        Device.pin_factory.pin(17).drive_low()
        wait_until(lambda: logged(tmp_path / "events.db", no_reads=True))
    assert [(event.text, event.trigger) for event in logged(tmp_path / "events.db")] == [("PART", 1)]


def test_while_the_disk_is_full_events_flow_marked_and_are_stored_later(tmp_path):
    trigger, page, receiver = free_port(), free_port(), WebhookReceiver()
    config = write_config(
        tmp_path,
        f"source = 'demo:500'\n[trigger]\nport = {trigger}\nwindow_ms = 1\n[page]\nport = {page}\n"
        f"[[outputs]]\ntype = 'webhook'\nurl = 'http://127.0.0.1:{receiver.port}'",
    )

    def cause_event(process):
        with connect(trigger) as plc:
            plc.sendall(b"\n")
            event = json.loads(process.stdout.readline())
        wait_until(lambda: receiver.events and receiver.events[-1]["id"] == event["id"])
        return event

    def limit_files(process, size):
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    with daemon_process("-c", config, "--json") as process:
        events = [cause_event(process)]
        limit_files(process, 0)
        events.append(cause_event(process))
        status, report = get(page, "/healthz")
        assert status == 503 and "not stored" in report
        limit_files(process, resource.RLIM_INFINITY)
        wait_until(lambda: get(page, "/healthz")[0] == 200)
        events.append(cause_event(process))
    receiver.stop()
    assert [event["stored"] for event in events] == [True, False, True]
    assert [each.id for each in logged(tmp_path / "events.db", True)][:3] == [each["id"] for each in events]


@pytest.fixture
def notifications(tmp_path, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0edge-test-{os.getpid()}")
        manager.settimeout(PATIENCE)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@edge-test-{os.getpid()}")
        monkeypatch.setenv("WATCHDOG_USEC", "200000")
        yield manager


def receive_until(manager, wanted):
    while wanted not in manager.recv(4096):
        pass


def test_the_watchdog_is_fed_while_the_camera_is_missing_and_sigterm_is_clean(tmp_path, notifications):
    with daemon_process("--source", "/dev/video987", "-c", write_config(tmp_path)) as process:
        assert notifications.recv(4096) == b"READY=1"
        for wanted in (b"STATUS=/dev/video987: there is no", b"WATCHDOG=1", b"WATCHDOG=1"):
            receive_until(notifications, wanted)
        process.terminate()
        receive_until(notifications, b"STOPPING=1")
        assert process.wait(PATIENCE) == 0
    assert not (tmp_path / "events.db-wal").exists()


def test_the_watchdog_starves_when_the_main_loop_hangs(tmp_path, notifications):
    hanging = [True]

    def frames():
        yield Frame(scene(), 0)
        wait_until(lambda: not hanging)
        time.sleep(0.1)
        yield Frame(scene(), 1)

    with running(tmp_path, source=Source("file", lambda: nullcontext(frames()), False, False)):
        receive_until(notifications, b"WATCHDOG=1")
        notifications.settimeout(0.6)
        with pytest.raises(TimeoutError):
            notifications.recv(4096)
        notifications.settimeout(PATIENCE)
        hanging.clear()
        receive_until(notifications, b"WATCHDOG=1")


def test_the_unit_is_valid_and_hardened():
    analyze, unit = need("systemd-analyze"), ROOT / "systemd/edge.service"
    verdict = subprocess.run([analyze, "verify", "--recursive-errors=no", unit], capture_output=True)
    assert (verdict.returncode, verdict.stderr) == (0, b"")
    subprocess.run(
        [analyze, "security", "--offline=true", "--threshold=25", unit], check=True, capture_output=True
    )


def test_doctor_passes_a_sound_installation_and_says_how_to_mend_the_rest(tmp_path):
    sound = edge("doctor", "--source", "demo", "--log", tmp_path / "events.db")
    assert sound.returncode == 0, sound.stdout
    (tmp_path / "events.db").write_bytes(b"not a log" * 100)
    config = write_config(
        tmp_path, f"source = '/dev/video987'\n[[outputs]]\ntype = 'tcp'\nport = {free_port()}"
    )
    broken = edge("doctor", "-c", config)
    source, log, output = (line for line in broken.stdout.decode().splitlines() if line.startswith("FAIL"))
    assert "plugged in" in source and "salvages" in log and "receiver is up" in output
    assert broken.returncode == 1
