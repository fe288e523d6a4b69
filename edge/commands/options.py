"""The Reader's keywords as options."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin

import click

from edge.settings import Settings

Function = TypeVar("Function", bound=Callable[..., Any])


def reader_options(function: Function) -> Function:
    """Add an option for each field of Settings. One that is not given arrives as None."""
    for setting in reversed(fields(Settings)):
        description = setting.metadata["help"].replace("edge.localizers()", "`edge doctor`")
        if setting.default is not None:
            description += f"  [default: {setting.default}]"
        flag = "--" + setting.name.replace("_", "-")
        function = click.option(flag, help=description, **_how_to_parse(setting.type))(function)
    return function


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _how_to_parse(annotation: Any) -> dict[str, Any]:
    if isinstance(annotation, UnionType):
        annotation = get_args(annotation)[0]
    origin = get_origin(annotation)
    if origin is Literal:
        return {"type": click.Choice(get_args(annotation))}
    if origin is Mapping:
        return {"multiple": True, "metavar": "NAME=VALUE", "callback": _parse_pairs}
    if origin is Sequence:
        return {"multiple": True, "metavar": "A,B,...", "callback": lambda _, __, values: values or None}
    return {"type": annotation}


def _parse_pairs(_: click.Context, __: click.Parameter, pairs: Sequence[str]) -> dict[str, str] | None:
    parsed = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE")
        parsed[name] = value
    return parsed or None


def config_option(function: Function) -> Function:
    return click.option(
        "-c", "--config", type=Path, metavar="FILE", envvar="EDGE_CONFIG", help="The configuration, in TOML."
    )(function)


def log_option(function: Function) -> Function:
    return click.option(
        "--log", type=Path, metavar="FILE", help="The log.  [default: ~/.local/state/edge/events.db]"
    )(function)
