"""The daemon's TCP servers. A trigger and an output that name the same address share one."""

import select
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from edge.service.network import keep_alive, listen

MOST_CLIENTS = 16
_SECONDS_BETWEEN_TURNS = 0.1


@dataclass(eq=False)
class Connection:
    socket: socket.socket
    address: str
    port: "Port | None" = None
    opened: float = field(default_factory=time.monotonic)
    has_ended: bool = False
    """The peer will say no more, and all that it said has been heard."""
    is_held: bool = False
    """An output is writing to it, so it stays open."""
    last_trigger: int = 0
    awaits_until: float = 0.0
    """When the answer to its last trigger is too late."""


@dataclass(eq=False)
class Port:
    """The callbacks run on the switchboard's thread. `on_data` gets empty bytes at a connection's end."""

    listener: socket.socket
    on_connect: Callable[[Connection], None] = lambda _: None
    on_data: Callable[[Connection, bytes], None] = lambda *_: None
    on_turn: Callable[[], None] = lambda: None
    connections: list[Connection] = field(default_factory=list)


class Switchboard:
    """One thread serves all ports, so a client that connects to one before it triggers on another is seen so.

    Only that thread closes sockets, since a descriptor's number is given out again at once.
    """

    def __init__(self) -> None:
        self._ports: dict[tuple[str, int], Port] = {}
        self._closing = False
        self._thread = threading.Thread(target=self._serve, name="switchboard", daemon=True)

    def port(self, host: str, number: int, purpose: str) -> Port:
        if (host, number) not in self._ports:
            self._ports[host, number] = Port(listen(host, number, purpose))
            self._ports[host, number].listener.setblocking(False)
        return self._ports[host, number]

    def start(self) -> None:
        """Once all ports have their callbacks."""
        if self._ports:
            self._thread.start()

    @property
    def has_failed(self) -> bool:
        return bool(self._ports) and not self._thread.is_alive()

    def close(self) -> None:
        self._closing = True
        if self._thread.is_alive():
            self._thread.join(1)
        else:
            self._close_sockets()

    def _serve(self) -> None:
        ports = self._ports.values()
        while not self._closing:
            poll = select.poll()
            talking = [(port, each) for port in ports for each in port.connections if not each.has_ended]
            for each in [port.listener for port in ports] + [connection.socket for _, connection in talking]:
                poll.register(each, select.POLLIN)
            ready = dict(poll.poll(_SECONDS_BETWEEN_TURNS * 1000))
            for port in ports:
                _sweep(port)
                _admit(port)
            for port, connection in talking:
                if connection.socket.fileno() in ready:
                    _hear(port, connection)
            for port in ports:
                port.on_turn()
        self._close_sockets()

    def _close_sockets(self) -> None:
        for port in self._ports.values():
            port.listener.close()
            for connection in port.connections:
                connection.socket.close()


def _admit(port: Port) -> None:
    with suppress(OSError):  # Raised once nobody waits.
        while True:
            peer, (address, *_) = port.listener.accept()
            if len(port.connections) >= MOST_CLIENTS:
                peer.close()
                continue
            connection = Connection(peer, address, port)
            port.connections.append(connection)
            keep_alive(peer)
            port.on_connect(connection)


def _hear(port: Port, connection: Connection) -> None:
    data = b""
    with suppress(OSError):
        data = connection.socket.recv(4096)
    port.on_data(connection, data)
    connection.has_ended = not data


def _sweep(port: Port) -> None:
    for connection in [each for each in port.connections if each.has_ended and not each.is_held]:
        port.connections.remove(connection)
        connection.socket.close()
