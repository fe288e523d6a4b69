"""A localizer's own parameters: a frozen dataclass, filled from `localizer_options`."""

from dataclasses import field, fields
from numbers import Real
from typing import Any, Literal, TypeVar, get_args, get_origin

from edge.errors import EdgeError
from edge.settings import Settings

Parameters = TypeVar("Parameters")


def bounded(default: float | None, least: float, most: float) -> Any:
    """A field for an int or a float, with the range that it may take."""
    return field(default=default, metadata={"range": (least, most)})


def parse_parameters(kind: type[Parameters], settings: Settings) -> Parameters:
    """Fields are `bounded` numbers, `Literal` choices or `str`. Numbers may come as text."""
    known = {each.name: each for each in fields(kind)}  # type: ignore[arg-type]
    values: dict[str, Any] = {}
    for key, value in (settings.localizer_options or {}).items():
        option = known.get(str(key).replace("-", "_"))
        if option is None:
            raise EdgeError(
                f"{settings.localizer} has no option {key!r}; it has {', '.join(known) or 'none'}"
            )
        name = f"{settings.localizer}'s {option.name}"
        if get_origin(option.type) is Literal:
            if value not in get_args(option.type):
                raise EdgeError(f"{name} must be one of {', '.join(get_args(option.type))}, not {value!r}")
            values[option.name] = value
        elif option.type is str:
            values[option.name] = str(value)
        else:
            values[option.name] = _number(name, value, option.type is int, *option.metadata["range"])
    return kind(**values)


def _number(name: str, value: object, whole: bool, least: float, most: float) -> float:
    try:
        number = float(value) if isinstance(value, str | Real) and not isinstance(value, bool) else None
    except (ValueError, OverflowError):
        number = None
    if number is None or not least <= number <= most or (whole and not number.is_integer()):
        what = "a whole number" if whole else "a number"
        raise EdgeError(f"{name} must be {what} from {least} to {most}, not {value!r}")
    return int(number) if whole else number
