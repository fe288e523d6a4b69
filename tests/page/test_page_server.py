import json
from contextlib import closing

from prometheus_client.parser import text_string_to_metric_families
from service_helpers import (
    View,
    free_port,
    get,
    label,
    logged,
    read_event,
    running,
    scene,
    wait_until,
)

from edge.service.config import Log
from edge.service.events import new_event
from edge.service.log.journal import Journal
from edge.text import base64
from tools.benchmarks.service.receivers import WebhookReceiver

TOKEN = "0123456789abcdef"


def test_a_foreign_host_name_is_refused(tmp_path):
    port = free_port()
    with running(tmp_path, f"[page]\nport = {port}", View().source):
        hosts = {"localhost": 200, f"[::1]:{port}": 200, "evil.example": 403, "127.0.0.1.evil.example": 403}
        assert {host: get(port, "/", Host=host)[0] for host in hosts} == hosts


def test_a_token_guards_every_path_and_is_never_shown(tmp_path):
    port = free_port()
    with running(tmp_path, f"[page]\nport = {port}\ntoken = '{TOKEN}'", View().source):
        wait_until(lambda: get(port, "/healthz", Authorization=f"Bearer {TOKEN}")[0] == 200)
        for path in ("/", "/state", "/metrics", "/healthz", "/events", "/event", "/plot", "/events.csv"):
            assert get(port, path)[0] == get(port, path, Authorization="Bearer é")[0] == 401
            status, body = get(
                port, path, Host="pi.local", Authorization=f"Basic {base64(f'a:{TOKEN}'.encode())}"
            )
            assert status == 200 and TOKEN not in body


def test_state_and_metrics(tmp_path):
    port = free_port()
    with running(tmp_path, f"[page]\nport = {port}", View(scene((label("SEEN", module=3), 50, 50))).source):
        wait_until(lambda: logged(tmp_path / "events.db"))
        (outline,) = wait_until(lambda: json.loads(get(port, "/state")[1])["view"])["labels"]
        families = text_string_to_metric_families(get(port, "/metrics")[1])
    assert outline["text"] == "SEEN" and round(outline["pixels_per_module"]) == 3
    values = {
        (each.name, *each.labels.values()): each.value for family in families for each in family.samples
    }
    assert values["edge_events_total", "read"] == values["edge_healthy",] == 1


def test_questions_that_make_no_sense_get_a_plain_answer(tmp_path):
    port = free_port()
    (tmp_path / "other.png").write_bytes(b"private")
    with running(tmp_path, f"[tracking]\nunread_folder = '.'\n[page]\nport = {port}", View().source):
        expected = {
            "/events?period=soon": 400,
            f"/plot?since={10**30}": 400,
            "/plot?since=9&until=3&zone=-99999": 200,
            f"/plot?period={2**50}": 200,
            "/events?text=%00%ff'": 200,
            "/events.csv?text=--help%00": 200,
            "/events.csv?since=-99999999999999999": 200,
            "/events.csv?until=-99999999999999999": 200,
            "/crops/other.png": 404,
            "/crops/unread-000000001-goneZ.png": 404,
        }
        assert {path: get(port, path)[0] for path in expected} == expected


def test_a_closed_page_copies_no_frame_and_checks_no_label(tmp_path, monkeypatch):
    monkeypatch.setattr("edge.service.monitor.Snapshot", None)
    monkeypatch.setattr("edge.service.page.aiming.Reader", None)
    port = free_port()
    with running(tmp_path, f"[page]\nport = {port}", View(scene((label("SEEN"), 50, 50))).source):
        wait_until(lambda: logged(tmp_path / "events.db"))
        assert get(port, "/healthz")[0] == get(port, "/metrics")[0] == 200


def test_only_events_that_an_output_sends_are_said_to_wait(tmp_path):
    with closing(Journal(Log(tmp_path / "events.db"), ["webhook"])) as journal:
        journal.append([new_event("d", "s", 1e9, None, None)] * 700 + [read_event("a")] * 2)
    port, view, receiver = free_port(), View(), WebhookReceiver()
    receiver.status = 503
    output = f"[[outputs]]\ntype = 'webhook'\nurl = 'http://127.0.0.1:{receiver.port}/'"
    with closing(Journal(Log(tmp_path / "events.db"), ["webhook"])) as journal:
        journal.append([new_event("d", "s", 1e9, None, None)] * 300)
    with running(tmp_path, f"[page]\nport = {port}\n{output}", view.source):
        wait_until(lambda: "503; 2 events are waiting" in get(port, "/healthz")[1])
        view.image = scene((label("SEEN"), 50, 50))
        wait_until(lambda: 'edge_output_backlog{output="webhook"} 3.0' in get(port, "/metrics")[1])
    receiver.stop()
