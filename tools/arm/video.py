"""python -m tools.arm.video VIDEO...: what a frame costs the Tracker on an emulated Cortex-A72."""

import re
from itertools import islice
from pathlib import Path

import click
import numpy as np

from edge.errors import EdgeError
from edge.service.config import load_config
from edge.service.sources import Frame, find_source
from tools.arm.emulator import HERE, Emulator, emulator


@click.command()
@click.argument(
    "videos", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "--frames", type=click.IntRange(1), default=150, show_default=True, help="From each one's start."
)
def main(videos: tuple[Path, ...], frames: int) -> None:
    """Millions of instructions a frame, for the Tracker and for zxing-cpp on the whole frame."""
    try:
        with emulator() as arm:
            click.echo(f"| {'Video':30} | Tracker | zxing-cpp | Ratio |\n" + "|---" * 4 + "|")
            for video in videos:
                ours, peer = _count(arm, video, frames)
                click.echo(f"| {video.name:30} | {ours:6.1f}M | {peer:8.1f}M | 1/{peer / ours:.1f} |")
    except EdgeError as error:
        raise click.ClickException(str(error)) from error


def _count(arm: Emulator, video: Path, most_frames: int) -> tuple[float, float]:
    with find_source(load_config(None, {"source": str(video)})).open() as source:
        frames = [
            (each.image.copy(), each.time) for each in islice(source, most_frames) if isinstance(each, Frame)
        ]
    images, times = zip(*frames, strict=True)
    np.savez(arm.folder / "video.npz", images=images, times=times)
    result = arm.python(HERE / "guest_video.py", "video.npz", count=True)
    began, tracked, ended = map(int, re.findall(r"^instructions (\d+)$", result.stderr, re.MULTILINE))
    return (tracked - began) / len(frames) / 1e6, (ended - tracked) / int(result.stdout) / 1e6


if __name__ == "__main__":
    main()
