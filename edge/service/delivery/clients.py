"""Feeding a server's clients, each from the place of its own address."""

import threading
import time

from edge.service.delivery.courier import Courier, Delivery, Route
from edge.service.outputs import Client, Server
from edge.service.switchboard import MOST_CLIENTS, Connection

_MOST_VISITORS = 256
_SECONDS_FOR_A_LEAVER = 1.0


class ToClients(Delivery):
    """The output's own place is the furthest of any client, and a new address starts there."""

    def __init__(self, route: Route, server: Server) -> None:
        super().__init__(route)
        self._journal, self._server = route.journal, server
        self._lock = threading.Lock()
        self._furthest = self._journal.open_cursor(self.name)
        self._places = dict(self._journal.client_cursors(self.name))
        self._visitors: dict[str, int] = {}
        """The places of addresses that may be mere checks of the port. They are not stored."""
        self._couriers: list[_ToClient] = []
        self._is_finishing = False
        self._last_without_backlog = time.monotonic()
        self._note_absence()
        server.port.on_connect = self._admit

    @property
    def place(self) -> int:
        return self._furthest

    @property
    def running(self) -> bool:
        return not self._is_finishing or any(each.running for each in self._couriers)

    @property
    def failing_seconds(self) -> float:
        """To have no client is no failure while there is nothing to tell."""
        if not self.backlog:
            self._last_without_backlog = time.monotonic()
        return min(self.trouble.seconds, time.monotonic() - self._last_without_backlog) if self.backlog else 0

    def absent_clients(self) -> dict[str, int]:
        with self._lock:
            present = {each.address for each in self._couriers}
            behind = {address: seq for address, seq in self._places.items() if seq < self._furthest}
        counts = {address: self.route.waiting.after(behind[address]) for address in behind.keys() - present}
        return {address: count for address, count in counts.items() if count}

    def finish(self) -> None:
        self._is_finishing = True
        for courier in self._couriers:
            courier.finish()

    def wait(self, seconds: float) -> None:
        for courier in self._couriers[:1]:
            courier.wait(seconds)

    def abandon(self) -> None:
        self._is_finishing = True
        for courier in self._couriers:
            courier.abandon()

    def _admit(self, connection: Connection) -> None:
        if not self._is_finishing:
            connection.is_held = True
            with self._lock:
                courier = _ToClient(self, self._server.serve(connection))
                self._couriers = [*self._couriers, courier]
                courier.start()

    def place_of(self, courier: "_ToClient") -> int:
        """Waits for a connection that the same client has just closed, which may yet move the place."""
        for earlier in self._couriers[: self._couriers.index(courier)]:
            if earlier.address == courier.address and earlier.client.is_leaving():
                earlier.wait(_SECONDS_FOR_A_LEAVER)
        with self._lock:
            if courier.address in self._places:
                return self._places[courier.address]
            if len(self._visitors) > _MOST_VISITORS:
                del self._visitors[next(iter(self._visitors))]
            return self._visitors.setdefault(courier.address, self._furthest)

    def move_place(self, courier: "_ToClient", seq: int) -> None:
        address = courier.address
        with self._lock:
            if courier.client.is_receiver():
                self.trouble.over()
                if address not in self._places and len(self._places) >= 2 * MOST_CLIENTS:
                    laggard = min(self._places, key=self._places.__getitem__)
                    del self._places[laggard]
                    self._journal.forget_cursor(self.name, laggard)
                self._places.setdefault(address, seq)
            places = self._places if address in self._places else self._visitors
            places[address] = max(seq, places.get(address, 0))
            if places is self._places:
                self._journal.move_cursor(self.name, places[address], address)
            self._furthest = max(self._furthest, seq)
            self._journal.move_cursor(self.name, self._furthest)

    def remove(self, courier: "_ToClient") -> None:
        with self._lock:
            self._couriers = [each for each in self._couriers if each is not courier]
            if not self._is_finishing and not any(each.client.is_receiver() for each in self._couriers):
                self._note_absence()

    def _note_absence(self) -> None:
        self.trouble.failed(ConnectionError("no client is connected"))


class _ToClient(Courier):
    def __init__(self, owner: ToClients, client: Client) -> None:
        super().__init__(owner.route, client)
        self._owner, self.client, self.address = owner, client, client.connection.address

    def start(self) -> None:
        self._thread.start()

    def _run(self) -> None:
        try:
            self._sent = self._delivered = self._owner.place_of(self)
            super()._run()
        finally:
            self.client.disconnect()
            self._owner.remove(self)
            self.client.connection.is_held = False

    def _note_delivered(self) -> None:
        self._owner.move_place(self, self._delivered)

    def _may_go_on(self, error: BaseException) -> bool:
        return False
