"""The `[record]` section: which codes an object carries, and what they must say."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from edge.errors import EdgeError
from edge.formats import parse_formats
from edge.frames import MAX_SIDE
from edge.gs1 import check_field
from edge.results import Read
from edge.schema import between, build, check_pattern, tables_of

_MOST_CODES = 32


@dataclass(frozen=True)
class NamedCode:
    """`formats`, `pattern` and `gs1` tell which read is this code. The keys after `required` judge it."""

    name: str
    formats: Sequence[str] = ()
    pattern: str | None = None
    gs1: Sequence[str] = ()
    required: bool = True
    equals: str | None = None
    gs1_equals: Mapping[str, str] | None = None
    not_expired: bool = False
    in_list: Path | None = None
    list_field: str | None = None
    once_within: float | None = between(0.001, 1e9, None)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z]\w*", self.name, re.ASCII):
            raise EdgeError("name must be a letter followed by letters, digits and underscores")
        if self.name in ("kind", "verdict"):
            raise EdgeError(f"name must not be {self.name!r}, which in a template is the event's own field")
        if self.formats:
            object.__setattr__(self, "formats", parse_formats(self.formats))
        if self.pattern is not None:
            check_pattern("pattern", self.pattern)
        if self.list_field and not self.in_list:
            raise EdgeError("list_field needs in_list")
        for identifier in filter(None, (*self.gs1, *(self.gs1_equals or ()), self.list_field)):
            check_field("gs1", identifier)
        for identifier, value in (self.gs1_equals or {}).items():
            check_field("gs1_equals", identifier, value)

    @property
    def needs_gs1(self) -> bool:
        return bool(self.gs1 or self.gs1_equals or self.not_expired or self.list_field)

    def fits(self, read: Read) -> bool:
        """Malformed GS1 data fits, so that the verdict can say what is wrong with it."""
        return (
            (not self.formats or read.format in self.formats)
            and (self.pattern is None or bool(re.fullmatch(self.pattern, read.text, re.DOTALL)))
            and (not self.gs1 or bool(read.gs1_error) or set(self.gs1) <= set(read.gs1 or ()))
        )


def _build_codes(tables: Any, folder: Path) -> tuple[NamedCode, ...]:
    numbered = enumerate(tables_of(tables, "record.codes"), 1)
    return tuple(build(NamedCode, table, folder, f"record.codes[{number}].") for number, table in numbered)


@dataclass(frozen=True)
class Record:
    codes: tuple[NamedCode, ...] = field(default=(), metadata={"build": _build_codes})
    gap: float | None = between(0, 2 * MAX_SIDE, None)

    def __post_init__(self) -> None:
        if len({code.name for code in self.codes}) < len(self.codes):
            raise EdgeError("codes must differ in their names")
        if len(self.codes) > _MOST_CODES:
            raise EdgeError(f"codes are past the limit of {_MOST_CODES}")
