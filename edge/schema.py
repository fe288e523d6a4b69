"""The one validator: of the configuration, the Reader's keywords and a localizer's options.

Tables become dataclasses, and a mistake becomes one line that names the key.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, Field, field, fields, is_dataclass
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from edge.errors import EdgeError

Section = TypeVar("Section")

_NOUNS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    Path: "a path in quotes",
}
_NUMBERS = {int: Integral, float: Real}  # NumPy's too.


def between(least: float, most: float, default: Any = MISSING, **metadata: Any) -> Any:
    """A field whose number, or each of whose numbers, lies in this range."""
    return field(default=default, metadata={"range": (least, most), **metadata})


def secret(default: Any = None) -> Any:
    return field(default=default, repr=False)


def expand_home(path: str) -> str:
    return os.path.expanduser(path)  # noqa: PTH111 (Path.expanduser raises for a user without a home)


def nearest(word: str, choices: Iterable[str]) -> str:
    import difflib  # Here, since only mistakes need it.

    by_lower_case = {choice.lower(): choice for choice in choices}
    return by_lower_case[difflib.get_close_matches(word.lower(), by_lower_case, 1, 0)[0]]


def check_pattern(key: str, pattern: str) -> None:
    try:
        re.compile(pattern)
    except re.error as error:
        raise EdgeError(f"{key}: {pattern!r} is not a regular expression: {error}") from None


def tables_of(tables: Any, key: str) -> list[dict[str, Any]]:
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise EdgeError(f"each of {key} must start with [[{key}]], in double brackets")
    return tables


def build(section: type[Section], table: Any, folder: Path, prefix: str = "") -> Section:
    """Relative paths start from `folder`. Messages leave values out, since any may be a misplaced secret."""
    if not isinstance(table, dict):
        raise EdgeError(f"{prefix[:-1]} must be a table: write [{prefix[:-1]}], with its keys below it")
    known = {entry.name: entry for entry in fields(section)}  # type: ignore[arg-type]
    values = {}
    for key, value in table.items():
        if key not in known:
            raise EdgeError(
                f"unknown key {prefix + key!r}; the nearest is {prefix + _suggest(key, section)!r}"
            )
        entry = known[key]
        if "build" in entry.metadata:
            values[key] = entry.metadata["build"](value, folder)
        elif is_dataclass(entry.type):
            values[key] = build(entry.type, value, folder, f"{prefix}{key}.")  # type: ignore[arg-type]
        else:
            values[key] = checked(entry, value, folder, prefix)
    for key, entry in known.items():
        if key not in values and entry.default is MISSING:
            raise EdgeError(f"{prefix}{key} is missing")
    try:
        return section(**values)
    except EdgeError as error:
        raise EdgeError(f"{prefix}{error}") from None


def checked(entry: Field[Any], value: Any, folder: Path = Path(), prefix: str = "") -> Any:
    """The value as the field's type, if it is one and lies in the field's range."""
    try:
        return _convert(value, entry.type, folder, entry.metadata.get("range"))
    except EdgeError as error:
        raise EdgeError(f"{prefix}{entry.name} must be {error}") from None


def _suggest(key: str, section: Any) -> str:
    keys = {entry.name: entry.name for entry in fields(section)}
    for entry in fields(section):
        if is_dataclass(entry.type):
            keys = {inner.name: f"{entry.name}.{inner.name}" for inner in fields(entry.type)} | keys
    return keys[nearest(key, keys)]


def _convert(value: Any, kind: Any, folder: Path, limits: tuple[float, float] | None) -> Any:
    """Raises EdgeError with what was wanted instead."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        wanted = []
        for option in arguments:
            try:
                if option is not NoneType:
                    return _convert(value, option, folder, limits)
            except EdgeError as error:
                wanted.append(str(error))
        raise EdgeError(" or ".join(wanted))
    if origin is Literal:
        if value in arguments:
            return value
        choices = list(map(str, arguments))
        raise EdgeError(f"one of {', '.join(choices)} (the nearest is {nearest(str(value), choices)!r})")
    if origin is Mapping:
        if not isinstance(value, dict):
            raise EdgeError("a table")
        return {key: _convert(item, arguments[1], folder, limits) for key, item in value.items()}
    if origin is Sequence:
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_convert(item, arguments[0], folder, limits) for item in items)
    if origin is tuple:
        if not isinstance(value, list | tuple) or len(value) != len(arguments):
            raise EdgeError(f"a list of {len(arguments)} numbers in square brackets")
        return tuple(_convert(item, arguments[0], folder, limits) for item in value)
    if kind is Path and isinstance(value, str) and value and "\0" not in value:
        return folder / expand_home(value)
    noun = _NOUNS[kind] + (f" from {limits[0]} to {limits[1]}" if limits else "")
    if not isinstance(value, _NUMBERS.get(kind, kind)) or isinstance(value, bool) != (kind is bool):
        raise EdgeError(noun + " without quotes" * (isinstance(value, str) and kind is not Path))
    if limits and not limits[0] <= value <= limits[1]:
        raise EdgeError(noun)
    return value
