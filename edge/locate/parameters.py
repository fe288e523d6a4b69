"""A localizer's own parameters: a frozen dataclass, filled from `localizer_options`."""

from contextlib import suppress
from dataclasses import fields
from typing import Any, TypeVar

from edge.errors import EdgeError
from edge.schema import checked
from edge.settings import Settings

Parameters = TypeVar("Parameters")


def parse_parameters(kind: type[Parameters], settings: Settings) -> Parameters:
    """Fields are numbers `between` limits, `Literal` choices or `str`."""
    known = {each.name: each for each in fields(kind)}  # type: ignore[arg-type]
    values = {}
    for key, value in (settings.localizer_options or {}).items():
        option = known.get(str(key).replace("-", "_"))
        if option is None:
            raise EdgeError(
                f"{settings.localizer} has no option {key!r}; it has {', '.join(known) or 'none'}"
            )
        typed = _as_number(value) if "range" in option.metadata else str(value)
        values[option.name] = checked(option, typed, prefix=f"{settings.localizer}'s ")
    return kind(**values)


def _as_number(value: Any) -> Any:
    """A command line gives numbers as text. None if it is no number."""
    with suppress(ValueError):
        number = float(str(value))
        return int(number) if number.is_integer() else number
