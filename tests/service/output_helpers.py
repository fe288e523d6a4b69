import getpass
import json
import subprocess
from collections import defaultdict
from contextlib import closing, contextmanager

from paho.mqtt.client import CallbackAPIVersion, Client
from service_helpers import PATIENCE, connect, free_port, need, read_event, wait_until

from edge.service.config import Log
from edge.service.delivery import Ages, start_delivery
from edge.service.log.journal import Journal
from edge.service.outputs import Site, build_outputs
from edge.service.switchboard import Switchboard
from tools.benchmarks.service.receivers import WebhookReceiver


@contextmanager
def delivering(folder, *tables):
    configs = build_outputs(list(tables), folder)
    with (
        closing(Switchboard()) as switchboard,
        closing(Journal(Log(folder / "events.db"), [each.name for each in configs])) as journal,
    ):
        site, ages = Site("dock", journal.id, switchboard), Ages(journal)
        deliveries = [start_delivery(each, journal, site, ages) for each in configs]
        switchboard.start()
        try:
            yield journal, *deliveries
        finally:
            for delivery in deliveries:
                delivery.abandon()
                delivery.wait(PATIENCE)


def add(journal, count):
    journal.append([read_event("x")] * count)
    journal.flush()


def first_arrivals(events):
    return list(dict.fromkeys(event["id"] for event in list(events)))


@contextmanager
def hooked():
    receiver = WebhookReceiver()
    receiver.table = {"type": "webhook", "url": f"http://127.0.0.1:{receiver.port}/in", "token": "secret"}
    yield receiver
    receiver.stop()


class Broker:
    """Mosquitto, with a subscriber whose session outlives restarts."""

    def __init__(self, folder, more=""):
        self.port, self.folder, self.messages = free_port(), folder, defaultdict(list)
        (folder / "broker.conf").write_text(
            f"user {getpass.getuser()}\npersistence true\npersistence_location {folder}/\nlog_dest none\n"
            f"allow_anonymous true\nlistener {self.port} 127.0.0.1\n{more}"
        )
        self.table = {"type": "mqtt", "host": "127.0.0.1", "port": self.port}
        self.start()
        self.client, subscribed = Client(CallbackAPIVersion.VERSION2, "test", clean_session=False), []
        self.client.on_subscribe = lambda *_: subscribed.append(True)
        self.client.on_message = lambda _, __, it: self.messages[it.topic.removeprefix("edge/dock/")].append(
            it.payload
        )
        self.client.reconnect_delay_set(0.1, 0.2)
        self.client.connect("127.0.0.1", self.port)
        self.client.subscribe("#", qos=1)
        self.client.loop_start()
        wait_until(lambda: subscribed)

    def start(self):
        self.process = subprocess.Popen([need("mosquitto"), "-c", self.folder / "broker.conf"])
        connect(self.port).close()

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()
        self.stop()

    @property
    def events(self):
        return [json.loads(payload) for payload in list(self.messages["events"])]
