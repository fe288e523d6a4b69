"""Receivers that refuse, fail, come and go."""

import json
import socket
import ssl
import subprocess
import threading
import time
from contextlib import closing, contextmanager, suppress

import pytest
from output_helpers import Broker, add, delivering, first_arrivals, hooked
from service_helpers import (
    PATIENCE,
    View,
    connect,
    edge,
    free_port,
    get,
    label,
    logged,
    need,
    read_event,
    running,
    scene,
    wait_until,
)

from edge.service.delivery import ages
from edge.service.outputs import Site, build_outputs
from edge.service.status import ask_daemon


def texts(receiver):
    return [event["text"] for event in list(receiver.events)]


def append(journal, *each, when=None):
    journal.append([read_event(text, when) for text in each])
    journal.flush()


@pytest.mark.parametrize("status", [400, 422])
def test_a_refused_event_is_set_aside_listed_and_sent_again_on_request(tmp_path, status):
    with hooked() as receiver, delivering(tmp_path, receiver.table) as (journal, delivery):
        receiver.refusals = {"bad": status}
        append(journal, "one", "bad", "two")
        wait_until(lambda: not delivery.backlog)
        assert texts(receiver) == ["one", "two"] and not delivery.trouble.cause
        assert journal.refusal_counts == {"webhook": 1}
        log = ("log", "--log", tmp_path / "events.db")
        assert str(status).encode() in wait_until(lambda: edge(*log, "--refused").stdout)
        receiver.refusals = {}
        assert edge(*log, "--resend", "webhook", "--seq", "1-2").returncode == 0
        wait_until(lambda: len(receiver.events) == 4)
        append(journal, "three")
        wait_until(lambda: not delivery.backlog)
    assert texts(receiver) == ["one", "two", "one", "bad", "three"]


@pytest.mark.parametrize("status", [401, 403, 404, 408, 429, 500])
def test_other_failures_keep_the_event(tmp_path, status):
    with hooked() as receiver, delivering(tmp_path, receiver.table) as (journal, delivery):
        receiver.status = status
        append(journal, "kept")
        wait_until(lambda: delivery.trouble.count >= 4)
        receiver.status = 200
        wait_until(lambda: texts(receiver) == ["kept"])
        assert not journal.refusal_counts


def test_a_receiver_that_refuses_everything_counts_as_failing(tmp_path):
    with hooked() as receiver, delivering(tmp_path, receiver.table) as (journal, delivery):
        receiver.status = 400
        add(journal, 3)
        wait_until(lambda: not delivery.backlog)
        time.sleep(1)
        assert delivery.failing_seconds > 1


def test_an_output_that_keeps_failing_fails_the_health_check(tmp_path):
    page, view = free_port(), View(scene((label("SEEN"), 50, 50)))
    with hooked() as receiver:
        receiver.status = 500
        output = f"[[outputs]]\ntype = 'webhook'\nurl = '{receiver.table['url']}'\nalarm_seconds = 0.5"
        with running(tmp_path, f"[page]\nport = {page}\n{output}", view.source):
            wait_until(lambda: (reply := get(page, "/healthz"))[0] == 503 and "500" in reply[1])
            assert 'edge_output_failing_seconds{output="webhook"} 0.0\n' not in get(page, "/metrics")[1]
            assert "500" in ask_daemon(tmp_path / "events.db")["outputs"]["webhook"]["fault"]
            receiver.status = 200
            wait_until(lambda: get(page, "/healthz")[0] == 200)
    assert ask_daemon(tmp_path / "events.db") is None


def test_max_age_leaves_out_old_events_whatever_the_clock_does(tmp_path, monkeypatch):
    with hooked() as receiver:
        table = receiver.table | {"max_age": 30}
        with delivering(tmp_path, table) as (journal, delivery):
            append(journal, "old", when=time.time() - 40)
            append(journal, "new")
            wait_until(lambda: not delivery.backlog)
            assert delivery.route.too_old == 1
            receiver.status = 500
            append(journal, "before the jump")
            lead = ages._lead()
            monkeypatch.setattr(ages, "_lead", lambda: lead + 3600)
            delivery.route.ages.watch_clock()
            append(journal, "after the jump", when=time.time() + 3600)
            receiver.status = 200
            wait_until(lambda: not delivery.backlog)
            monkeypatch.undo()
            receiver.status = 500
            append(journal, "before the power cut")
        receiver.status = 200
        monkeypatch.setattr(ages, "is_synchronised", lambda: False)
        with delivering(tmp_path, table) as (journal, delivery):
            wait_until(lambda: not delivery.backlog)
    assert texts(receiver) == ["new", "before the jump", "after the jump"]


@contextmanager
def client(port, address="127.0.0.1"):
    """Gives a function that takes so many events' numbers."""
    with (
        socket.create_connection(("127.0.0.1", port), PATIENCE, (address, 0)) as peer,
        peer.makefile() as lines,
    ):
        yield lambda count: [json.loads(lines.readline())["seq"] for _ in range(count)]


@pytest.mark.parametrize("manner", ["at once", "after a while", "with a shutdown"])
def test_a_port_check_leaves_the_backlog_alone(tmp_path, manner):
    table = {"type": "tcp", "mode": "server", "port": free_port()}
    with delivering(tmp_path, table) as (journal, delivery):
        add(journal, 5)
        for _ in range(3):
            with connect(table["port"]) as check:
                if manner != "at once":
                    check.recv(1, socket.MSG_PEEK)
                if manner == "with a shutdown":
                    check.shutdown(socket.SHUT_RDWR)
        wait_until(lambda: delivery.trouble.count == 4)
        assert delivery.backlog == 5 and not journal.client_cursors("tcp")
        with client(table["port"]) as take:
            assert take(5) == [1, 2, 3, 4, 5]


def test_each_client_address_keeps_its_place_across_restarts(tmp_path):
    table = {"type": "tcp", "mode": "server", "port": free_port()}
    port = table["port"]
    with delivering(tmp_path, table) as (journal, delivery):
        add(journal, 1)
        with client(port, "127.0.0.2") as take:
            assert take(1) == [1]
        wait_until(lambda: not delivery.backlog)
        add(journal, 2)
        with client(port, "127.0.0.3") as take:
            assert take(2) == [2, 3]
        wait_until(lambda: delivery.absent_clients() == {"127.0.0.2": 2})
    with delivering(tmp_path, table) as (journal, delivery):
        add(journal, 1)
        with client(port, "127.0.0.2") as first, client(port, "127.0.0.3") as second:
            assert (first(3), second(1)) == ([2, 3, 4], [4])


def test_a_client_that_reconnects_at_once_gets_nothing_twice(tmp_path):
    table = {"type": "tcp", "mode": "server", "port": free_port()}
    with delivering(tmp_path, table) as (journal, _):
        for seq in range(1, 6):
            with client(table["port"]) as take:
                add(journal, 1)
                assert take(1) == [seq]


def test_a_client_that_does_not_read_holds_up_no_other(tmp_path):
    table = {"type": "tcp", "mode": "server", "port": free_port()}
    with delivering(tmp_path, table) as (journal, _), client(table["port"], "127.0.0.2") as slow:
        with client(table["port"], "127.0.0.3") as take:
            append(journal, *["x" * 4000] * 1500)
            assert take(1500) == list(range(1, 1501))
        assert slow(1500) == list(range(1, 1501))


def test_a_proxy_that_accepts_and_closes_takes_no_event(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as plc:
        plc.settimeout(PATIENCE)
        with delivering(tmp_path, {"type": "tcp", "port": plc.getsockname()[1]}) as (journal, _):
            add(journal, 1)
            with plc.accept()[0] as peer:
                peer.recv(1, socket.MSG_PEEK)
            with plc.accept()[0] as peer, peer.makefile() as lines:
                peer.settimeout(PATIENCE)
                assert json.loads(lines.readline())["seq"] == 1


@pytest.mark.parametrize("waits_for_the_answer", [True, False])
def test_a_plc_that_reconnects_gets_its_own_answer(tmp_path, waits_for_the_answer):
    view, trigger, output = View(scene((label("FIRST"), 50, 50))), free_port(), free_port()
    settings = (
        f"[trigger]\nport = {trigger}\nwindow_ms = 700\n"
        f"[[outputs]]\ntype = 'tcp'\nmode = 'server'\nport = {output}"
    )
    with running(tmp_path, settings, view.source), connect(trigger) as plc:
        connect(output).close()
        plc.sendall(b"T\n")
        time.sleep(0.3)
        if waits_for_the_answer:
            wait_until(lambda: logged(tmp_path / "events.db", no_reads=True))
        with connect(output) as replies:
            plc.sendall(b"T\n")
            assert json.loads(replies.makefile().readline())["trigger"] == 2


class Link:
    """A proxy in front of a broker, which passes so many bytes a second, and counts as MQTT does."""

    def __init__(self, port, bytes_a_second=1e9):
        self.connections = self.published = self.acknowledged = self.most_in_flight = 0
        self._port, self._rate = port, bytes_a_second
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.table = {"type": "mqtt", "host": "127.0.0.1", "port": self._listener.getsockname()[1]}
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], connect(self._port)
                self.connections += 1
                for pair in (near, far), (far, near):
                    threading.Thread(target=self._pass, args=pair, daemon=True).start()

    def _pass(self, source, target):
        with suppress(OSError, IndexError), source, source.makefile("rb") as stream:
            while packet := stream.read(2):
                while packet[-1] & 128:
                    packet += stream.read(1)
                packet += stream.read(sum((byte & 127) << 7 * place for place, byte in enumerate(packet[1:])))
                self.published += packet[0] >> 4 == 3
                if packet[0] >> 4 == 4:
                    time.sleep(0.002)  # So that a sender that ignores the limit gets ahead.
                    self.acknowledged += 1
                self.most_in_flight = max(self.most_in_flight, self.published - self.acknowledged)
                time.sleep(len(packet) / self._rate)
                target.sendall(packet)


def test_mqtt_keeps_to_the_brokers_receive_maximum(tmp_path):
    with (
        closing(Broker(tmp_path, "max_inflight_messages 10\n")) as broker,
        closing(Link(broker.port)) as link,
        delivering(tmp_path, link.table) as (journal, delivery),
    ):
        add(journal, 200)
        wait_until(lambda: not delivery.backlog)
    assert 1 < link.most_in_flight <= 10 and link.connections == 1


def test_a_slow_link_sends_each_event_once(tmp_path, monkeypatch):
    monkeypatch.setattr("edge.service.delivery.courier.ACKNOWLEDGEMENT_SECONDS", 2)
    with (
        closing(Broker(tmp_path)) as broker,
        closing(Link(broker.port, bytes_a_second=15_000)) as link,
        delivering(tmp_path, link.table) as (journal, delivery),
    ):
        add(journal, 192)
        wait_until(lambda: not delivery.backlog and len(first_arrivals(broker.events)) == 192)
        assert (len(broker.events), link.connections) == (192, 1)


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
def test_a_broker_without_retain_is_used_without(tmp_path, protocol):
    with (
        closing(Broker(tmp_path, "retain_available false\n")) as broker,
        delivering(tmp_path, broker.table | {"protocol": protocol}) as (journal, delivery),
    ):
        add(journal, 1)
        wait_until(lambda: broker.events)
        assert broker.messages["availability"] == [b"online"] and not delivery.trouble.count


def test_the_probe_is_refused_where_the_daemon_would_be_and_says_nothing(tmp_path):
    with closing(Broker(tmp_path, f"listener {(port := free_port())} 127.0.0.1\nmax_qos 0\n")) as broker:
        good, bad = build_outputs([broker.table, broker.table | {"port": port, "name": "bad"}], tmp_path)
        good.create(Site("dock", "doctor")).probe()
        with closing(bad.create(Site("dock", "doctor"))) as output, pytest.raises(OSError, match="QoS"):
            output.probe()
        assert not broker.messages


def test_a_message_too_large_for_the_broker_is_set_aside(tmp_path):
    with (
        closing(Broker(tmp_path, "max_packet_size 1000\n")) as broker,
        delivering(tmp_path, broker.table) as (journal, delivery),
    ):
        append(journal, "one", "x" * 1000, "two")
        wait_until(lambda: not delivery.backlog and len(broker.events) >= 2)
        assert texts(broker) == ["one", "two"] and journal.refusal_counts == {"mqtt": 1}


def test_an_authority_without_key_usage_is_trusted_under_strict_defaults(tmp_path, monkeypatch):
    def strict_as_in_python_3_13(**keywords):
        context = create_default_context(**keywords)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    create_default_context, port = ssl.create_default_context, free_port()
    monkeypatch.setattr(ssl, "create_default_context", strict_as_in_python_3_13)
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for step in (
        f"req -x509 -extensions v3_ca {key} -subj /CN=authority -keyout ca.key -out ca.crt",
        f"req {key} -subj /CN=localhost -keyout server.key -out server.csr",
        "x509 -req -in server.csr -CA ca.crt -CAkey ca.key -CAcreateserial -out server.crt",
    ):
        subprocess.run([need("openssl"), *step.split()], cwd=tmp_path, check=True, capture_output=True)
    listener = f"listener {port} 127.0.0.1\ncertfile {tmp_path}/server.crt\nkeyfile {tmp_path}/server.key\n"
    table = {"type": "mqtt", "host": "localhost", "port": port, "ca_file": "ca.crt"}
    with closing(Broker(tmp_path, listener)) as broker, delivering(tmp_path, table) as (journal, delivery):
        add(journal, 1)
        wait_until(lambda: broker.events or delivery.trouble.cause)
        assert delivery.trouble.cause is None
