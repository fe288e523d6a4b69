import json
import socket
import subprocess
import time
from contextlib import ExitStack, closing

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from output_helpers import Broker, add, delivering, first_arrivals, hooked
from service_helpers import PATIENCE, connect, free_port, logged, need, read_event, wait_until

from edge import EdgeError
from edge.service.events import new_event
from edge.service.outputs.framing import Framing


@pytest.fixture
def receiver():
    with hooked() as receiver:
        yield receiver


def test_receivers_that_restart_end_up_with_every_event_in_order(tmp_path, receiver):
    with (
        closing(Broker(tmp_path)) as broker,
        delivering(tmp_path, broker.table, receiver.table) as (journal, *_),
    ):
        for step in range(30):
            add(journal, 20)
            time.sleep(0.01)
            if step == 5:
                wait_until(lambda: broker.events and receiver.events)
                add(journal, 20)  # In flight as they stop.
            for each in (broker, receiver):
                if step in (5, 25):
                    each.stop() if step == 5 else each.start()
        stored = [event.id for event in logged(tmp_path / "events.db")]
        wait_until(lambda: len(first_arrivals(broker.events)) == len(first_arrivals(receiver.events)) == 620)
        assert first_arrivals(broker.events) == first_arrivals(receiver.events) == stored
    assert receiver.headers["Authorization"] == "Bearer secret"
    assert receiver.headers["Idempotency-Key"] == stored[-1]


def test_mqtt_over_tls_checks_the_certificate_and_tells_availability(tmp_path):
    certificate, key, port = tmp_path / "cert.pem", tmp_path / "key.pem", free_port()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([need("openssl"), *request.split(), *options], check=True, capture_output=True)
    with closing(
        Broker(tmp_path, f"listener {port} 127.0.0.1\ncertfile {certificate}\nkeyfile {key}\n")
    ) as broker:
        trusting = broker.table | {"port": port, "ca_file": "cert.pem"}
        doubting = broker.table | {"port": port, "tls": True, "name": "doubting"}
        with delivering(tmp_path, trusting, doubting) as (journal, _, refused):
            add(journal, 1)
            wait_until(lambda: broker.events and refused.trouble.cause)
            assert "certificate" in refused.trouble.cause
        wait_until(lambda: broker.messages["availability"] == [b"online", b"offline"])
        assert len(broker.events) == 1


def test_a_message_that_the_broker_refuses_is_not_counted_as_delivered(tmp_path):
    (tmp_path / "acl").write_text("topic read edge/#\ntopic write edge/dock/availability\n")
    with (
        closing(Broker(tmp_path, f"acl_file {tmp_path}/acl\n")) as broker,
        delivering(tmp_path, broker.table) as (journal, delivery),
    ):
        add(journal, 1)
        assert "Not authorized" in wait_until(lambda: delivery.trouble.cause)
        assert delivery.backlog == 1


def test_an_output_starts_now_and_resumes_where_it_stopped(tmp_path, receiver):
    with delivering(tmp_path) as (journal,):
        add(journal, 2)
    with delivering(tmp_path, receiver.table) as (journal, delivery):
        add(journal, 1)
        wait_until(lambda: not delivery.backlog)
        receiver.status = 500
        add(journal, 2)
        assert "500" in wait_until(lambda: delivery.trouble.cause)
    receiver.status = 200
    with delivering(tmp_path, receiver.table) as (journal, delivery):
        journal.append([new_event("dock", "test", time.time(), None, None)])
        add(journal, 1)
        wait_until(lambda: not delivery.backlog)
    assert [event["seq"] for event in receiver.events] == [3, 4, 5, 7]


def test_a_receiver_that_never_answers_holds_up_no_other(tmp_path, receiver):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        table = {"type": "webhook", "name": "mute", "url": f"http://127.0.0.1:{mute.getsockname()[1]}"}
        with delivering(tmp_path, table, receiver.table) as (journal, stuck, _):
            add(journal, 50)
            wait_until(lambda: len(receiver.events) == 50)
            assert stuck.backlog == 50
            mute.close()


def test_the_tcp_server_keeps_events_until_a_client_comes(tmp_path):
    table = {"type": "tcp", "mode": "server", "port": free_port()}
    with delivering(tmp_path, table) as (journal, delivery):
        for expected in ([1, 2], [3, 4]):
            wait_until(lambda: delivery.trouble.cause)
            add(journal, 2)
            with connect(table["port"]) as client, client.makefile() as lines:
                assert [json.loads(lines.readline())["seq"] for _ in expected] == expected
            wait_until(lambda: not delivery.backlog)


def test_the_tcp_client_frames_text_and_reconnects(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as plc, ExitStack() as stack:
        plc.settimeout(PATIENCE)
        table = {
            "type": "tcp",
            "port": plc.getsockname()[1],
            "format": "text",
            "prefix": "\2",
            "suffix": "\3",
        }
        journal, _ = stack.enter_context(delivering(tmp_path, table))
        plc.accept()[0].close()
        journal.append([read_event("A\3\2B\x1dC\\")])
        expected = b"\2A\\x03\\x02B\x1dC\\x5c\3"
        assert stack.enter_context(plc.accept()[0]).recv(len(expected), socket.MSG_WAITALL) == expected


_TEXT = st.text("\\x3c<>;EN\r\n", max_size=6)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    st.sampled_from(["", "<", "\2", "E3"]),
    st.sampled_from([">", "\r\n", "N3N", "3;"]),
    st.lists(_TEXT, max_size=3),
)
def test_content_never_forges_the_framing(prefix, suffix, texts):
    assume(all(texts))
    frame = Framing(prefix, suffix, "\t", "NE")(texts).decode()
    assert frame.index(suffix) == len(frame) - len(suffix)
    assert not prefix or frame.rindex(prefix) == 0 or not texts
    content = frame[len(prefix) : -len(suffix)]
    assert ([] if content == "NE" else content.encode().decode("unicode_escape").split("\t")) == texts


def test_a_delimiter_that_escapes_could_spell_is_refused():
    with pytest.raises(EdgeError, match="suffix must"):
        Framing("", "5c", "\t", "NOREAD")
