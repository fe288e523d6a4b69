"""A TCP stream of JSON Lines or framed text, as the client or the server."""

import fcntl
import select
import socket
import termios
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from edge.errors import EdgeError
from edge.schema import between
from edge.service.config import Config as DaemonConfig
from edge.service.events import Event
from edge.service.network import LOOPBACK, keep_alive
from edge.service.outputs import (
    ACKNOWLEDGEMENT_SECONDS,
    LATE_SECONDS,
    TIMEOUT_SECONDS,
    Client,
    Output,
    Server,
    Site,
    TriggerQuestion,
)
from edge.service.outputs.framing import FramedConfig
from edge.service.switchboard import Connection

_PORT_CHECK_SECONDS = 3.0  # A peer that stays for longer is no check of the port.
_RESET_SECONDS = 0.05  # A peer that shuts down and then closes resets this soon, if it left bytes unread.
_ANY_ADDRESS = {"0.0.0.0", ""}
_ESTABLISHED, _CLOSE_WAIT = 1, 8  # Linux's TCP states.


@dataclass(frozen=True, kw_only=True)
class Config(FramedConfig):
    port: int = between(1, 65_535)
    host: str = LOOPBACK
    mode: Literal["client", "server"] = "client"

    def check_against(self, config: DaemonConfig) -> None:
        super().check_against(config)
        if (
            self.mode == "server"
            and self.port == config.trigger.port
            and self.host != config.trigger.host
            and _ANY_ADDRESS & {self.host, config.trigger.host}
        ):
            raise EdgeError("host must equal trigger.host, since they share a port")

    def create(self, site: Site) -> Output | Server:
        return TcpServer(self, site) if self.mode == "server" else TcpCaller(self)


class Stream(Client):
    """Plain TCP has no receipts, and a peer's system also acknowledges bytes that its program never reads.

    So acknowledgements count only once the peer has stayed a while, has sent a trigger, or has closed
    cleanly: a program that closes with bytes unread resets the connection instead.
    """

    is_plain = True

    def __init__(self, config: Config, connection: Connection) -> None:
        self.connection, self._socket = connection, connection.socket
        self._encode, self._max_age = config.encoder(), config.max_age
        self._sent = self._acknowledged = 0
        self._is_receiver = self._is_hurried = False
        self._socket.settimeout(ACKNOWLEDGEMENT_SECONDS)

    def connect(self) -> None:
        state = self._state()
        if state == _CLOSE_WAIT and self.is_leaving():
            time.sleep(_RESET_SECONDS)
            if self.connection.has_ended and self.is_leaving():
                self._is_receiver |= self._state() == _CLOSE_WAIT and self._received() == self._sent > 0
                raise ConnectionError("the receiver closed the connection")
        elif state not in (_ESTABLISHED, _CLOSE_WAIT):
            raise ConnectionError("the receiver broke the connection")

    def is_leaving(self) -> bool:
        """One that has only closed its sending side may still want its answer."""
        return self._state() != _ESTABLISHED and time.monotonic() > self.connection.awaits_until

    def is_receiver(self) -> bool:
        has_stayed = self._is_hurried or time.monotonic() - self.connection.opened > _PORT_CHECK_SECONDS
        self._is_receiver |= bool(self.connection.last_trigger) or (
            has_stayed and self._state() == _ESTABLISHED
        )
        return self._is_receiver

    def is_waiting_for(self, question: TriggerQuestion) -> bool:
        if question.asker and question.asker.port is self.connection.port:
            return question.asker is self.connection
        return self.connection.opened <= question.asked

    def send(self, answer: Sequence[Event]) -> None:
        if self._max_age or answer[0].trigger is not None:
            # Or the system would go on trying through a network outage, and deliver it late after all.
            seconds = max(1, min(self._max_age or LATE_SECONDS, ACKNOWLEDGEMENT_SECONDS))
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, round(seconds * 1000))
        data = memoryview(self._encode(answer))
        while data:
            count = self._socket.send(data)
            self._sent, data = self._sent + count, data[count:]
        if self.connection.last_trigger == answer[0].trigger:
            self.connection.awaits_until = 0.0

    def sent(self) -> int:
        return self._sent

    def acknowledged(self) -> int:
        if self.is_receiver():
            self._acknowledged = max(self._acknowledged, self._received())
        return self._acknowledged

    def hurry(self) -> None:
        self._is_hurried = True

    def disconnect(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _state(self) -> int:
        with suppress(OSError):
            return self._socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 1)[0]
        return 0

    def _received(self) -> int:
        with suppress(OSError, ValueError):
            return self._sent - int.from_bytes(
                fcntl.ioctl(self._socket, termios.TIOCOUTQ, bytes(4)), "little"
            )
        return 0


class TcpServer(Server):
    def __init__(self, config: Config, site: Site) -> None:
        self._config = config
        self.port = site.switchboard.port(config.host, config.port, f"output {config.name!r}")

    def serve(self, connection: Connection) -> Client:
        return Stream(self._config, connection)


class TcpCaller(Output):
    """The client: one stream after another."""

    is_plain = True

    def __init__(self, config: Config) -> None:
        self._config = config
        self._stream: Stream | None = None

    def connect(self) -> None:
        if not self._stream:
            peer = socket.create_connection((self._config.host, self._config.port), TIMEOUT_SECONDS)
            keep_alive(peer)
            self._stream = Stream(self._config, Connection(peer, self._config.host))
        connection = self._stream.connection
        if select.select([connection.socket], [], [], 0)[0]:
            connection.has_ended = not connection.socket.recv(1 << 16)  # What the receiver says is discarded.
        self._stream.connect()

    def is_waiting_for(self, question: TriggerQuestion) -> bool:
        return self._stream is not None and self._stream.is_waiting_for(question)

    def is_up(self) -> bool:
        """A proxy accepts connections for a receiver that is down, and closes them."""
        return self._stream is not None and self._stream.is_receiver()

    def send(self, answer: Sequence[Event]) -> None:
        assert self._stream
        self._stream.send(answer)

    def sent(self) -> int:
        return self._stream.sent() if self._stream else 0

    def acknowledged(self) -> int:
        return self._stream.acknowledged() if self._stream else 0

    def hurry(self) -> None:
        if stream := self._stream:
            stream.hurry()

    def disconnect(self) -> None:
        if self._stream:
            self._stream.connection.socket.close()
            self._stream = None
