"""An event, as a row of the log and as JSON."""

import builtins
import json
import time
from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from edge.geometry import Corners
from edge.results import Read
from edge.service.clock import is_synchronised
from edge.text import base64

EventKind = Literal["read", "no-read", "left", "rejected", "record"]
_NO_DETAILS: Mapping[str, Any] = MappingProxyType({})


class Event(NamedTuple):
    """The fields up to `stored` are the log's columns."""

    seq: int
    id: str
    time_us: int
    clock_synced: bool
    device: str
    source: str
    kind: EventKind
    corners: str | None
    format: str | None = None
    text: str | None = None
    bytes: builtins.bytes | None = None
    symbology_id: str | None = None
    trigger: int | None = None
    part: int | None = None
    parts: int | None = None
    verdict: str | None = None
    details: Mapping[str, Any] = _NO_DETAILS
    """Further keys of the JSON. They share one column, so a new one needs no new format of the log."""
    stored: bool = True

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> "Event":
        return cls._make((*row[:-1], json.loads(row[-1]) if row[-1] else _NO_DETAILS, True))

    def as_row(self) -> tuple[Any, ...]:
        return *self[:-2], _compact_json(dict(self.details)) if self.details else None

    @property
    def time(self) -> str:
        return format_time(self.time_us)

    @property
    def parts_to_come(self) -> int:
        """How many of the next events belong to the same trigger's answer."""
        return (self.parts or 0) - (self.part or 0)

    def as_dict(self) -> dict[str, Any]:
        described = {
            "id": self.id,
            "seq": self.seq,
            "time": self.time,
            "clock_synced": bool(self.clock_synced),
            "device": self.device,
            "source": self.source,
            "kind": self.kind,
            "format": self.format,
            "text": self.text,
            "bytes_base64": None if self.bytes is None else base64(self.bytes),
            "symbology_id": self.symbology_id,
            "corners": self.corners and json.loads(self.corners),
            "stored": self.stored,
        }
        if self.trigger is not None:
            described |= {"trigger": self.trigger, "part": self.part, "parts": self.parts}
        if self.verdict is not None:
            described["verdict"] = self.verdict
        described.update(self.details)
        return described

    def as_json(self) -> str:
        return json.dumps(self.as_dict())


def format_time(time_us: int) -> str:
    return f"{_format_second(time_us // 1_000_000)}.{time_us // 1000 % 1000:03}Z"


@lru_cache(1)
def _format_second(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def new_event(
    device: str,
    source: str,
    when: float,
    corners: Corners | None,
    read: Read | None,
    kind: EventKind | None = None,
    verdict: str | None = None,
    **details: Any,
) -> Event:
    """By default a read, or without one a no-read. The log gives it its `seq` and `id`.

    Details that are None are left out.
    """
    source = source.encode(errors="backslashreplace").decode()  # File names need not be Unicode.
    place = corners and _compact_json([[round(x, 1), round(y, 1)] for x, y in corners])
    kind = kind or ("read" if read else "no-read")
    event = Event(0, "", round(when * 1e6), is_synchronised(), device, source, kind, place, verdict=verdict)
    if read:
        details = read.details() | details
        event = event._replace(
            format=read.format, text=read.text, bytes=read.bytes, symbology_id=read.symbology_id
        )
    return event._replace(details={key: value for key, value in details.items() if value is not None})


def _compact_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
