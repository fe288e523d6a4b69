"""MQTT at QoS 1, with a topic for each device and an availability message."""

import math
import ssl
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from paho.mqtt.client import Client, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion

from edge.errors import EdgeError
from edge.schema import between, secret
from edge.service.events import Event
from edge.service.outputs import ACKNOWLEDGEMENT_SECONDS, TIMEOUT_SECONDS, Output, Refused, Site
from edge.service.outputs.discovery import discovery_messages
from edge.service.outputs.tls import TlsConfig

_MOST_IN_FLIGHT = 20
_HEADER_BYTES = 10  # The most that a PUBLISH packet adds to its topic and payload.
_RETAIN_NOT_SUPPORTED = 0x9A
_ABOUT_CONTENT = {0x83, 0x95, 0x99}  # Not valid for this broker, too large, and of a wrong format.


@dataclass(frozen=True, kw_only=True)
class Config(TlsConfig):
    host: str
    port: int | None = between(1, 65_535, None)
    topic: str = "edge/{device}"
    username: str | None = None
    password: str | None = secret()
    tls: bool = False
    protocol: Literal["5", "3.1.1"] = "5"
    discovery: bool = False
    discovery_prefix: str = "homeassistant"

    def __post_init__(self) -> None:
        if not self.host or set(self.host) & set("/@ "):
            raise EdgeError("host must be a name or an address alone, not a URL")
        for key, topic in (("topic", self.topic), ("discovery_prefix", self.discovery_prefix)):
            if not topic or set(topic) & set("+#\0"):
                raise EdgeError(f"{key} must not be empty or hold + or #")
        if self.password is not None and self.username is None:
            raise EdgeError("username is needed with a password")

    def create(self, site: Site) -> Output:
        return Mqtt(self, site)


class Mqtt(Output):
    def __init__(self, config: Config, site: Site) -> None:
        self._config, self._site = config, site
        self._health: str | None = None
        self._topic = config.topic.replace("{device}", site.device)
        self._client_id = (
            f"edge-{site.log_id}-{config.name}"  # Host names repeat in a fleet; logs' ids do not.
        )
        secure = config.tls or config.ca_file or config.cert_file or config.port == 8883
        self._tls = config.tls_context() if secure else None
        self._session: _Session | None = None

    def connect(self) -> None:
        if not self._session:
            self._open().publish(f"{self._topic}/availability", "online", retain=True)
        assert self._session
        self._session.raise_failure()
        if self._config.discovery:
            self._announce(self._session)

    def _announce(self, session: "_Session") -> None:
        """Again whenever Home Assistant starts, since a broker may not retain."""
        prefix = self._config.discovery_prefix
        if session.has_news(f"{prefix}/status"):
            for topic, payload in discovery_messages(prefix, self._site.device, self._topic):
                session.publish(topic, payload, retain=True)
            session.publish(f"{self._topic}/availability", "online", retain=True)
            self._health = None
        if (health := "ok" if self._site.is_healthy() else "problem") != self._health:
            session.publish(f"{self._topic}/health", health, retain=True)
            self._health = health

    def probe(self) -> None:
        """With the will, which a broker may refuse, and which a clean disconnection withdraws."""
        self._open()
        self.disconnect()

    def _open(self) -> "_Session":
        for retains in (True, False):
            self.disconnect()
            self._session = session = _Session(self._config, self._client_id, retains)
            session.open(self._tls, will_topic=f"{self._topic}/availability")
            if not session.may_lack_retain:
                break
        session.raise_failure()
        return session

    def send(self, answer: Sequence[Event]) -> None:
        assert self._session
        for event in answer:
            self._session.publish(f"{self._topic}/events", event.as_json())

    def sent(self) -> int:
        return self._session.sent if self._session else 0

    def acknowledged(self) -> int:
        return self._session.acknowledged if self._session else 0

    def disconnect(self) -> None:
        if self._session:
            self._session.close()
            self._session = None

    def close(self) -> None:
        if self._session:
            self._session.say_last(f"{self._topic}/availability", "offline")
        self.disconnect()


class _Session:
    """One connection. Its client is new, so that what is sent again comes from the log, in its order."""

    def __init__(self, config: Config, client_id: str, retains: bool) -> None:
        self.sent = self.acknowledged = 0
        self.may_lack_retain = False
        self._config, self._retains = config, retains
        self._most_in_flight, self._most_bytes = _MOST_IN_FLIGHT, math.inf
        self._is_accepted = False
        self._topics_in_flight: deque[str] = deque()
        self._news: bool | None = None
        self._failure: OSError | None = None
        self._changed = threading.Condition()
        self._client = client = Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            protocol=MQTTv5 if config.protocol == "5" else MQTTv311,
            reconnect_on_failure=False,
        )
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_publish, client.on_message = self._on_publish, self._on_message
        client.username_pw_set(config.username, config.password)

    def open(self, tls: ssl.SSLContext | None, will_topic: str) -> None:
        self._client.will_set(will_topic, "offline", qos=1, retain=self._retains)
        if tls:
            self._client.tls_set_context(tls)
        self._client.connect(self._config.host, self._config.port or (8883 if tls else 1883), keepalive=15)
        self._client.loop_start()
        with self._changed:
            if not self._changed.wait_for(lambda: self._is_accepted or self._failure, TIMEOUT_SECONDS):
                raise TimeoutError("the broker does not answer")

    def publish(self, topic: str, payload: str, retain: bool = False) -> None:
        """Waits for room, since paho ignores the broker's limits, and a broker disconnects past them."""
        data = payload.encode()
        if len(topic.encode()) + len(data) + _HEADER_BYTES > self._most_bytes:
            while self.acknowledged < self.sent:
                self._wait_until_in_flight(self.sent - self.acknowledged - 1)
            raise Refused(f"the broker takes no message over {self._most_bytes} bytes")
        self._wait_until_in_flight(self._most_in_flight - 1)
        self.sent += 1
        self._topics_in_flight.append(topic)
        self._client.publish(topic, data, qos=1, retain=retain and self._retains)

    def has_news(self, topic: str) -> bool:
        """True at first, and then once after each message on the topic."""
        if self._news is None:
            self._client.subscribe(topic)
        had_news, self._news = self._news is not False, False
        return had_news

    def say_last(self, topic: str, payload: str) -> None:
        with suppress(OSError):
            self.publish(topic, payload, retain=True)
            self._wait_until_in_flight(0, seconds=1)

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _wait_until_in_flight(self, most: int, seconds: float = ACKNOWLEDGEMENT_SECONDS) -> None:
        with self._changed:
            if not self._changed.wait_for(
                lambda: self._failure or self.sent - self.acknowledged <= most, seconds
            ):
                raise TimeoutError("the broker does not acknowledge")
        self.raise_failure()

    def _fail(self, failure: OSError) -> None:
        with self._changed:
            self._failure = self._failure or failure
            self._changed.notify_all()

    def _on_connect(self, _client: Client, _data: Any, _flags: Any, reason: Any, properties: Any) -> None:
        if reason.is_failure:
            # Before version 5, a broker has no word for it, and gives any reason or none.
            self.may_lack_retain = reason.value == _RETAIN_NOT_SUPPORTED or self._config.protocol != "5"
            self._fail(ConnectionError(f"the broker refuses the connection ({reason})"))
            return
        with self._changed:
            self._most_in_flight = min(
                _MOST_IN_FLIGHT, getattr(properties, "ReceiveMaximum", _MOST_IN_FLIGHT)
            )
            self._most_bytes = getattr(properties, "MaximumPacketSize", math.inf)
            self._retains &= bool(getattr(properties, "RetainAvailable", True))
            self._is_accepted = True
            self._changed.notify_all()

    def _on_message(self, *_: Any) -> None:
        self._news = True

    def _on_disconnect(self, *_: Any) -> None:
        if not self._is_accepted and not self._failure:
            self.may_lack_retain = True
        self._fail(ConnectionError("the broker closed the connection"))

    def _on_publish(self, _client: Client, _data: Any, _id: int, reason: Any, _properties: Any) -> None:
        """A broker acknowledges in order. Past a refusal nothing counts, so that the count has no gap."""
        topic = self._topics_in_flight.popleft()
        if reason.is_failure:
            failure = Refused if reason.value in _ABOUT_CONTENT else ConnectionError
            self._fail(failure(f"the broker refuses a message to {topic} ({reason})"))
        with self._changed:
            self.acknowledged += not self._failure
            self._changed.notify_all()
