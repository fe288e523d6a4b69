"""The `edge-bench` command."""

import json
import re
import tempfile
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import click

from edge.bench.cases import measure_cases, write_frames
from edge.bench.look_alikes import LOOK_ALIKES
from edge.bench.machine import describe_machine
from edge.bench.table import HEADER, format_machine, format_result
from edge.commands import run_command
from edge.commands.options import given, reader_options
from edge.errors import EdgeError
from edge.locate import create_localizer, localizers
from edge.pictures import list_pictures
from edge.settings import Settings

_SWEPT = ("localizer", "size", "threads")


def _list_option(flag: str, parse: Callable[[str], Any], default: str | None, help: str) -> Any:
    """An option that may be repeated and takes values with commas between them."""

    def split(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> list[Any]:
        return [parse(word.strip()) for text in texts for word in text.split(",")]

    defaults = [default] if default else []
    return click.option(
        flag, multiple=True, default=defaults, show_default=True, metavar="A,B,...", callback=split, help=help
    )


def _resolution(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"([1-9]\d*)\s*[xX×]\s*([1-9]\d*)", text)):
        raise click.BadParameter(f"{text!r} is not WIDTHxHEIGHT")
    return int(sides[1]), int(sides[2])


@click.command("edge-bench", context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@_list_option("--localizer", str, Settings.localizer, "Names or model files, or `all`.")
@_list_option("--size", click.INT, None, "Longest sides that the localizer sees; by default its own choice.")
@_list_option("--threads", click.INT, "1", "Threads for the localizer.")
@_list_option("--resolution", _resolution, "1280x720", "Of the built-in frames.")
@_list_option("--codes", click.IntRange(0), "2", "In each built-in frame.")
@click.option("--look-alikes", is_flag=True, help="Also time built-in frames of noise, stripes and tiles.")
@click.option(
    "--frames", type=click.IntRange(1), help="At most this many of a set.  [default: all, or 12 built in]"
)
@click.option("--repeat", type=click.IntRange(1), default=3, show_default=True, help="Runs for each frame.")
@click.option("--locate-only", is_flag=True, help="Time Reader.locate instead of Reader.read.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object, with the machine's description."
)
def command(
    paths: Sequence[Path],
    resolution: Sequence[tuple[int, int]],
    codes: Sequence[int],
    look_alikes: bool,
    frames: int | None,
    repeat: int,
    locate_only: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Time the Reader beside whole-frame zxing-cpp, on pictures and folders or on built-in frames.

    Each frame counts with the best of its runs; the p99 is of all runs. A unit is the time of one
    cv2.spatialGradient call on the same frame.
    """
    readers = _combinations(options)
    contents: list[int | str] = [*codes, *(LOOK_ALIKES if look_alikes else ())]
    with tempfile.TemporaryDirectory() as folder:
        sets = _find_sets(paths, frames) or write_frames(Path(folder), resolution, contents, frames or 12)
        results = measure_cases(sets, readers, repeat, locate_only)
        if as_json:
            # The machine comes last, to show the heat and throttling that the runs caused.
            report = {"version": 1, "repeat": repeat, "results": list(results), "machine": describe_machine()}
            click.echo(json.dumps(report, indent=2))
            return
        click.echo(HEADER)
        for result in results:
            click.echo(format_result(result))
        click.echo(format_machine(describe_machine()))


def _combinations(options: dict[str, Any]) -> list[dict[str, Any]]:
    """Keywords for each Reader, checked before any time is spent."""
    if options["localizer"] == ["all"]:
        options["localizer"] = localizers()
    values = product(*(options[name] or [None] for name in _SWEPT))
    readers = [given(options | dict(zip(_SWEPT, chosen, strict=True))) for chosen in values]
    for keywords in readers:
        create_localizer(Settings(**keywords))
    return readers


def _find_sets(paths: Sequence[Path], most: int | None) -> dict[str, list[Path]]:
    """A set for each folder, and one for all single files."""
    sets = {
        path.name if len(paths) == 1 else str(path): list_pictures([path]) for path in paths if path.is_dir()
    }
    if files := [path for path in paths if not path.is_dir()]:
        sets[files[0].name if len(files) == 1 else f"{len(files)} files"] = files
    for name, pictures in sets.items():
        if not pictures:
            raise EdgeError(f"{name} holds no pictures")
        count = min(most or len(pictures), len(pictures))
        sets[name] = [pictures[index * len(pictures) // count] for index in range(count)]
    return sets


_shared_options = click.command("shared")(reader_options(lambda: None)).params
command.params += [option for option in _shared_options if option.name not in _SWEPT]


def main() -> int:
    return run_command(command)
