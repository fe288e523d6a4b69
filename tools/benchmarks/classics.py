"""python -m tools.benchmarks.classics [SET]: the three C++ localizers against their targets."""

import sys
from functools import partial
from pathlib import Path

import click
import cv2

from edge import Reader
from edge.bench.frames import draw_frame
from edge.bench.timing import time_runs, time_unit
from edge.commands import run_command
from edge.errors import EdgeError
from edge.formats import Kind
from tools.evaluation.data.datasets import load_set
from tools.evaluation.localization import positioned
from tools.evaluation.matching import match_regions, precision_recall_f1

# The localizer, the kind, whether only its best region counts, the most units and the least F1
TARGETS: list[tuple[str, Kind, bool, int, float]] = [
    ("gallo", "linear", True, 3, 0.51),
    ("soros", "linear", True, 12, 0.54),
    ("soros", "matrix", True, 12, 0.23),
    ("yun", "linear", False, 10, 0.76),
]


@click.command()
@click.argument("folder", required=False, type=click.Path(exists=True, path_type=Path))
def command(folder: Path | None) -> None:
    """Time and F1 on the single-code photos of a labelled FOLDER, then the gain from a second thread."""
    cv2.setNumThreads(1)
    if folder:
        _print_accuracy(folder)
    _print_threads()


def _print_accuracy(folder: Path) -> None:
    data = positioned(load_set(f"{folder}@640"))
    click.echo("| Localizer | Kind | Photos | Units | At most | F1 | At least |\n" + "|---" * 7 + "|")
    for name, kind, best_only, most_units, least_f1 in TARGETS:
        reader = Reader(localizer=name)
        pictures = data.only(kind, single_code=True).pictures
        if not pictures:
            continue
        ms = unit_ms = matched = found = 0.0
        for picture in pictures:
            loaded = picture.load()
            fastest = time_runs(partial(reader.locate, loaded.frame), 3)[0]
            ms, unit_ms = ms + fastest.ms, unit_ms + time_unit(loaded.frame, 3)
            regions = [region for region in fastest.result if region.kind == kind][: 1 if best_only else None]
            matched, found = matched + len(match_regions(regions, loaded.codes)), found + len(regions)
        units = ms / unit_ms
        f1 = precision_recall_f1(matched, found, len(pictures))[2]
        click.echo(
            f"| {name} | {kind} | {len(pictures)} | {units:.1f} | {most_units} | {f1:.2f} | {least_f1} |"
        )


def _print_threads() -> None:
    frames = [draw_frame(1920, 1080, 4, seed)[0] for seed in range(4)]
    click.echo("\n| 1920×1080 | Size | One thread | Two | Gain |\n" + "|---" * 5 + "|")
    for name in ("gallo", "soros", "yun"):
        for size in (None, 1920):
            readers = [Reader(localizer=name, size=size, threads=threads) for threads in (1, 2)]
            one = two = 0.0
            for frame in frames:
                single, double = (time_runs(partial(reader.locate, frame), 100)[0] for reader in readers)
                if single.result != double.result:
                    raise EdgeError(f"{name} finds other regions on two threads")
                one, two = one + single.ms / len(frames), two + double.ms / len(frames)
            click.echo(f"| {name} | {size or 'default'} | {one:.3f} ms | {two:.3f} ms | {one / two:.2f} |")


if __name__ == "__main__":
    sys.exit(run_command(command))
