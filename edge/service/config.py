"""The daemon's configuration. systemd/edge.toml is the commented example."""

import os
import re
import socket
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, Literal

from edge.errors import EdgeError
from edge.frames import MAX_SIDE
from edge.results import Read
from edge.schema import between, build, check_pattern, expand_home, secret
from edge.service.network import LOOPBACK, is_loopback
from edge.service.outputs import OutputConfig, build_outputs
from edge.service.records.config import Record
from edge.settings import Settings

_MOST_BYTES = 1 << 20
_TIMED_WINDOW_MS = 500
_HELD_WINDOW_MS = 10_000


@dataclass(frozen=True)
class Accept:
    lengths: Sequence[int] = between(1, 10_000, ())
    patterns: Sequence[str] = ()

    def __post_init__(self) -> None:
        for pattern in self.patterns:
            check_pattern("patterns", pattern)

    def refusal(self, read: Read) -> str | None:
        """The key that refuses it."""
        if self.lengths and len(read.text) not in self.lengths:
            return "accept.lengths"
        if self.patterns and not any(re.fullmatch(each, read.text, re.DOTALL) for each in self.patterns):
            return "accept.patterns"
        return None


@dataclass(frozen=True)
class Camera:
    size: tuple[int, int] = between(16, MAX_SIDE, (1280, 720))
    sensor_mode: tuple[int, int] | None = between(16, MAX_SIDE, None)
    frame_rate: float = between(0.1, 1000, 30)
    exposure_us: int | None = between(1, 10_000_000, None)
    gain: float | None = between(0, 255, None)
    focus: Literal["auto"] | float = between(0, 1023, "auto")
    stall_seconds: float = between(0.05, 60, 5)
    blind_alarm_seconds: float | None = between(0, 1e9, None)


@dataclass(frozen=True)
class Tracking:
    away_seconds: float = between(0, 86_400, 2)
    left_events: bool = False
    unread_folder: Path | None = None
    unread_most: int = between(1, 1_000_000, 500)


@dataclass(frozen=True)
class Trigger:
    gpio: int | None = between(0, 53, None)
    edge: Literal["falling", "rising"] = "falling"
    port: int | None = between(1, 65_535, None)
    host: str = LOOPBACK
    level: bool = False
    start: str | None = None
    stop: str | None = None
    delay_ms: float = between(0, 600_000, 0)
    window_ms: float | None = between(1, 600_000, None)
    zone: tuple[int, int, int, int] | None = between(0, MAX_SIDE, None)

    def __post_init__(self) -> None:
        if "" in (self.start, self.stop) or (self.stop is not None and self.start in (None, self.stop)):
            raise EdgeError("start must not be empty, and stop needs a start that differs from it")
        if re.search(r"\\[rnxu]|<(STX|ETX|CR|LF)>", f"{self.start} {self.stop}"):
            raise EdgeError(r'start and stop take control characters as in "\u0002T\r", in double quotes')
        if self.start and self.port is None:
            raise EdgeError("start needs port")
        if self.level and self.gpio is None:
            raise EdgeError("level needs gpio")
        if self.zone and 0 in self.zone[2:]:
            raise EdgeError("zone is [left, top, width, height], and must not be empty")

    def longest_ms(self, is_held: bool) -> float:
        """Of a window. A held one is ended by the stop string or the pin's level."""
        return self.window_ms or (_HELD_WINDOW_MS if is_held else _TIMED_WINDOW_MS)

    @property
    def enabled(self) -> bool:
        return self.gpio is not None or self.port is not None


def _default_log() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or expand_home("~/.local/state"), "edge/events.db")


@dataclass(frozen=True)
class Log:
    path: Path = field(default=_default_log())
    max_megabytes: float = between(0.1, 1_000_000, 256)
    max_days: float = between(0.000_001, 36_500, 365)


@dataclass(frozen=True)
class Page:
    enabled: bool | None = None
    host: str = LOOPBACK
    port: int | None = between(0, 65_535, None)
    token: str | None = secret()

    def __post_init__(self) -> None:
        if self.token is not None and not re.fullmatch(r"[!-~]{12,}", self.token):
            raise EdgeError("token must be at least 12 ASCII characters without spaces")
        if self.token is None and not is_loopback(self.host):
            raise EdgeError("token is needed, because page.host is not a loopback address")


@dataclass(frozen=True, kw_only=True)
class Config(Settings):
    version: int = 1
    source: str = secret("camera")
    realtime: bool = False
    device: str = field(default=re.sub(r"[^\w.-]", "-", socket.gethostname(), flags=re.ASCII))
    region: tuple[int, int, int, int] | None = between(0, MAX_SIDE, None)
    accept: Accept = field(default=Accept())
    camera: Camera = field(default=Camera())
    tracking: Tracking = field(default=Tracking())
    trigger: Trigger = field(default=Trigger())
    record: Record = field(default=Record())
    log: Log = field(default=Log())
    page: Page = field(default=Page())
    outputs: tuple[OutputConfig, ...] = field(default=(), metadata={"build": build_outputs})

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"[\w.-]{1,64}", self.device):  # It becomes a level of an MQTT topic.
            raise EdgeError("device must be 1 to 64 letters, digits, dots, hyphens and underscores")
        if self.region and 0 in self.region[2:]:
            raise EdgeError("region is [left, top, width, height], and must not be empty")
        if self.trigger.zone and not self.record.codes:
            raise EdgeError("trigger.zone needs [[record.codes]]")
        for number, output in enumerate(self.outputs, 1):
            try:
                output.check_against(self)
            except EdgeError as error:
                raise EdgeError(f"outputs[{number}].{error}") from None

    def reader_keywords(self) -> dict[str, Any]:
        return {setting.name: getattr(self, setting.name) for setting in fields(Settings)}


def load_config(path: Path | None, overrides: Mapping[str, Any] | None = None) -> Config:
    """The file's settings under the overrides, whose keys are dotted and whose None means not given."""
    table = _read_table(path) if path else {}
    folder = path.parent if path else Path()
    for key in ("source", "localizer"):  # Each is either a name or a path.
        if isinstance(table.get(key), str) and table[key] and os.path.lexists(folder / table[key]):
            table[key] = str((folder / table[key]).absolute())
    try:
        _check_placement(table)
        build(Config, table, folder)
    except EdgeError as error:
        raise EdgeError(f"{path}: {error}") from None
    for dotted, value in (overrides or {}).items():
        if value is not None:
            section, _, key = dotted.rpartition(".")
            inner = table.setdefault(section, {}) if section else table
            inner[key] = str(value.absolute()) if isinstance(value, Path) else value
    return build(Config, table, folder)


def _check_placement(table: dict[str, Any]) -> None:
    """A line added at the end of a TOML file lands in its last section."""
    top_level = {entry.name for entry in fields(Config)} - {"size"}
    for entry in fields(Config):
        if is_dataclass(entry.type) and isinstance(table.get(entry.name), dict):
            for key in top_level & table[entry.name].keys():
                raise EdgeError(
                    f"{key} belongs at the top of the file, above [{entry.name}] and any other section"
                )


def _read_table(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MOST_BYTES + 1)
        if len(text) > _MOST_BYTES:
            raise EdgeError(f"{path}: past the limit of 1 MiB for a configuration")
        table = tomllib.loads(text)
    except OSError as error:
        raise EdgeError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise EdgeError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise EdgeError(f"{path}: not valid TOML: {error}{_look_alike_at(text, str(error))}") from None
    if table.get("version", 1) != 1:
        raise EdgeError(f"{path}: version must be 1; a later one needs a later edge")
    return table


def _look_alike_at(text: str, message: str) -> str:
    """Names a curly quote or a no-break space, which an editor hides, if the parser stopped at one."""
    place = re.search(r"line (\d+), column (\d+)", message)
    character = place and text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
    return (
        f": {unicodedata.name(character, 'unknown').lower()}" if character and not character.isascii() else ""
    )
