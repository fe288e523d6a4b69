"""A serial port, framed as TCP is."""

import math
import termios
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import serial

from edge.schema import between
from edge.service.events import Event
from edge.service.outputs import ACKNOWLEDGEMENT_SECONDS, Output, Site, TriggerQuestion
from edge.service.outputs.framing import FramedConfig

_SECONDS_BETWEEN_LOOKS = 0.002


@dataclass(frozen=True, kw_only=True)
class Config(FramedConfig):
    device: Path
    baud: int = between(50, 4_000_000, 9600)
    data_bits: int = between(7, 8, 8)
    parity: Literal["none", "even", "odd"] = "none"
    stop_bits: int = between(1, 2, 1)

    def create(self, site: Site) -> Output:
        return Serial(self)


class Serial(Output):
    """An event counts as delivered once it has left the port. Only then is the next one judged by its age."""

    is_plain = True

    def __init__(self, config: Config) -> None:
        self._config, self._encode = config, config.encoder()
        self._port: serial.Serial | None = None
        self._opened = math.inf

    def connect(self) -> None:
        config = self._config
        try:
            if not self._port:
                self._port = serial.Serial(
                    str(config.device),
                    config.baud,
                    config.data_bits,
                    config.parity[0].upper(),
                    config.stop_bits,
                    write_timeout=ACKNOWLEDGEMENT_SECONDS,
                    exclusive=True,
                )
                self._opened = time.monotonic()
            self._port.reset_input_buffer()  # Which fails once an adapter is unplugged.
        except (termios.error, ValueError) as error:
            raise OSError(f"{config.device} cannot be used: {error.args[-1]}") from None

    def is_waiting_for(self, question: TriggerQuestion) -> bool:
        return self._opened <= question.asked

    def send(self, answer: Sequence[Event]) -> None:
        assert self._port
        self._port.write(self._encode(answer))
        while self._port.out_waiting:
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def disconnect(self) -> None:
        if self._port:
            with suppress(OSError):
                self._port.close()
            self._port = None
