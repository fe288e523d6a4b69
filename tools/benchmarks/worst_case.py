"""The Reader's time on the frames that cost it the most, beside its usual time on a photo of that size."""

import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np
from PIL import Image, ImageOps

from edge import Reader
from edge.bench.frames import draw_frame
from edge.bench.look_alikes import LOOK_ALIKES, draw_look_alike
from edge.bench.timing import time_runs
from edge.frames import Gray
from edge.pictures import list_pictures, load_picture

_SIZES = (640, 480), (1280, 720), (1920, 1080), (4608, 2592)
_SEEDS = range(12)
_COLUMNS = (
    "Frame",
    "Median photo",
    "Mean photo",
    "Slowest look-alike",
    "Slowest photo with one read or none",
    "Built-in frame",
)


def _milliseconds(reader: Reader, frame: Gray) -> float:
    """CPU time of the best of three runs."""
    return min(run.cpu_ms for run in time_runs(partial(reader.read, frame), 3))


def _as_frames(paths: list[Path], size: tuple[int, int]) -> Iterator[Gray]:
    """Laid on their long side, scaled to fill the frame and cropped to it."""
    for photo in map(load_picture, paths):
        lying = photo if photo.shape[1] >= photo.shape[0] else np.rot90(photo)
        yield np.asarray(ImageOps.fit(Image.fromarray(lying), size))


@click.command(help=__doc__)
@click.argument("photos", type=click.Path(exists=True), nargs=-1, required=True)
def main(photos: tuple[str, ...]) -> None:
    cv2.setNumThreads(1)
    reader, paths = Reader(), list_pictures(photos)
    click.echo(f"| {' | '.join(_COLUMNS)} |\n{'|---' * len(_COLUMNS)}|")
    for size in _SIZES:
        real = [
            _milliseconds(reader, frame) for frame in _as_frames(paths, size) if len(reader.read(frame)) < 2
        ]
        usual = statistics.median(real)
        built_in = statistics.mean(_milliseconds(reader, draw_frame(*size, 1, seed)[0]) for seed in _SEEDS)
        worst, name = max(
            (_milliseconds(reader, draw_look_alike(*size, name, seed)), name)
            for name in LOOK_ALIKES
            for seed in _SEEDS
        )
        click.echo(
            f"| {size[0]}×{size[1]} | {usual:.2f} ms | {statistics.mean(real):.2f} ms"
            f" | {worst:.0f} ms, {worst / usual:.0f}× ({name})"
            f" | {max(real):.0f} ms, {max(real) / usual:.0f}× | {built_in:.2f} ms |"
        )


if __name__ == "__main__":
    main()
