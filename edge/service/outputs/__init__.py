"""Outputs: each is a module with a `Config` whose `create` returns an `Output`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edge.errors import EdgeError
from edge.schema import between, build, nearest, tables_of
from edge.service.events import Event
from edge.service.switchboard import Connection, Port, Switchboard

if TYPE_CHECKING:
    from edge.service.config import Config

TYPES = ("mqtt", "webhook", "tcp", "serial", "gpio")
TIMEOUT_SECONDS = 10.0
ACKNOWLEDGEMENT_SECONDS = 30.0
"""A link is dead when nothing at all was acknowledged for this long. A slow one may take any time."""
LATE_SECONDS = 3.0
"""An answer that has not left this long after it was due is late."""


class Refused(OSError):
    """The receiver works, but will not take the content of the oldest event that it has not acknowledged."""


class Missed(Exception):
    """The moment for this event has passed."""


@dataclass
class TriggerQuestion:
    """A trigger, as outputs need to know it. Times are on the monotonic clock."""

    asked: float
    asker: Connection | None
    answered: float = math.inf


@dataclass(frozen=True)
class Site:
    """What an output may know of the daemon around it."""

    device: str
    log_id: str
    switchboard: Switchboard = field(default_factory=Switchboard)
    question: Callable[[int], TriggerQuestion | None] = lambda _: None
    """A recent trigger of this run, by its number."""
    is_healthy: Callable[[], bool] = lambda: False
    """Whether codes are being read and stored."""


class Output(ABC):
    """One way to a receiver, used by one thread. An OSError means that it is to be tried again."""

    is_plain = False
    """Its receiver takes what comes next as the answer to a trigger, so answers go whole, and never late."""
    is_momentary = False
    """It acts, so it gets nothing from an earlier run, and nothing a second time."""

    @abstractmethod
    def connect(self) -> None:
        """Reach the receiver, unless it is reached already. Raises if the connection has broken."""

    @abstractmethod
    def send(self, answer: Sequence[Event]) -> None:
        """Send one event or, on a plain output, the events that answer one trigger."""

    def is_waiting_for(self, question: TriggerQuestion) -> bool:
        """On a plain output: whether the receiver is the one that was there when the trigger came."""
        return True

    def is_up(self) -> bool:
        """Whether being connected shows that the receiver works."""
        return True

    def sent(self) -> int:
        """How much this connection has sent, in a unit of its own."""
        return 0

    def acknowledged(self) -> int:
        """How much of that the receiver has. Neither waits nor raises."""
        return 0

    def hurry(self) -> None:  # noqa: B027
        """The daemon is about to end. Called from another thread."""

    @abstractmethod
    def disconnect(self) -> None:
        """Drop the connection; what was not acknowledged will be sent again."""

    def probe(self) -> None:
        """Reach the receiver without telling it anything."""
        self.connect()

    def close(self) -> None:
        self.disconnect()


class Server(ABC):
    """An output that receivers connect to."""

    port: Port

    @abstractmethod
    def serve(self, connection: Connection) -> "Client": ...

    def probe(self) -> None:  # noqa: B027
        """It is listening already."""

    def close(self) -> None:
        self.port.listener.close()


class Client(Output):
    """One connection to a server. It is never made again."""

    connection: Connection

    @abstractmethod
    def is_receiver(self) -> bool:
        """Whether it has shown that it is more than a check of the port."""

    @abstractmethod
    def is_leaving(self) -> bool: ...


@dataclass(frozen=True, kw_only=True)
class Policy:
    """Which events an output gets, and how long it may fail."""

    name: str
    no_reads: bool = False
    rejected: bool = False
    max_age: float | None = between(0.01, 1e9, None)
    alarm_seconds: float = between(0, 1e9, 300)

    def wants(self, event: Event) -> bool:
        if event.kind == "rejected":
            return self.rejected
        if event.details.get("in_record"):
            return False
        return event.kind != "no-read" or event.trigger is not None or self.no_reads


@dataclass(frozen=True, kw_only=True)
class OutputConfig(Policy, ABC):
    type: str

    def check_against(self, config: "Config") -> None:
        """Raises EdgeError if it does not fit the rest of the configuration."""

    @abstractmethod
    def create(self, site: Site) -> Output | Server: ...


def build_outputs(tables: Any, folder: Path) -> tuple[OutputConfig, ...]:
    configs: dict[str, OutputConfig] = {}
    for number, table in enumerate(tables_of(tables, "outputs"), 1):
        kind, prefix = str(table.get("type", "")), f"outputs[{number}]."
        if kind not in TYPES:
            choices = f"one of {', '.join(TYPES)} (the nearest is {nearest(kind, TYPES)!r})"
            raise EdgeError(f"{prefix}type must be {choices}")
        config = build(import_module(f"{__name__}.{kind}").Config, {"name": kind, **table}, folder, prefix)
        if configs.setdefault(config.name, config) is not config:
            raise EdgeError(
                f"{prefix}name must differ from the other outputs'; its place in the log is kept by it"
            )
    return tuple(configs.values())
