"""The daemon's long measurements. Each prints one JSON object."""

import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from edge.commands import run_command
from edge.commands.options import reader_options
from edge.draw.belt import HAZARDS, Belt
from edge.service.config import load_config
from tools.benchmarks.service.belt import (
    measure_belt,
    measure_latency,
    measure_memory,
    measure_still,
    write_video,
)
from tools.benchmarks.service.cartons import measure_answers, measure_cartons
from tools.benchmarks.service.commands import measure_log, measure_start
from tools.benchmarks.service.history import measure_history
from tools.benchmarks.service.kills import measure_kills

_labels = click.option("--labels", default=1000, show_default=True)
_seed = click.option("--seed", default=1, show_default=True)
_videos = click.option("--videos", type=Path, metavar="DIR", help="Keep the video here, for the next run.")


@click.group(help=__doc__, result_callback=lambda result: click.echo(json.dumps(result)))
@click.pass_context
def main(context: click.Context) -> None:
    context.obj = Path(context.with_resource(TemporaryDirectory()))


def _belt_video(labels: int, seed: int, folder: Path) -> tuple[Belt, Path]:
    belt, path = Belt(labels, seed, hazards=HAZARDS), folder / f"hard-belt-{labels}-{seed}.mp4"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_video(folder / "unfinished.mp4", map(belt.frame, range(len(belt))))
        (folder / "unfinished.mp4").rename(path)
    return belt, path


@main.command()
@_labels
@_seed
@_videos
@reader_options
@click.pass_obj
def belt(scratch: Path, labels: int, seed: int, videos: Path | None, **options: Any) -> object:
    """Labels logged, and CPU a frame beside whole-frame zxing-cpp, on a belt video."""
    truth, video = _belt_video(labels, seed, videos or scratch)
    # On one core the video's decoder has no threads, whose time would be counted as the daemon's.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    config = load_config(None, options | {"source": video, "log.path": scratch / "log"})
    return {"readable": len(truth.symbols()), "torn": truth.count_torn(), **measure_belt(truth, config)}


@main.command()
@click.option("--frames", default=3000, show_default=True)
@reader_options
@click.pass_obj
def still(scratch: Path, frames: int, **options: Any) -> object:
    """CPU a frame on a still scene with sensor noise."""
    return measure_still(frames, load_config(None, options | {"log.path": scratch / "log"}))


@main.command()
@_labels
@_seed
@_videos
@click.pass_obj
def latency(scratch: Path, labels: int, seed: int, videos: Path | None) -> object:
    """Capture to delivery, with the belt video played live: 0.4 s a label. Wants an idle machine."""
    return measure_latency(*_belt_video(labels, seed, videos or scratch), scratch)


@main.command()
@click.option("--frames", default=100_000, show_default=True, type=click.IntRange(10))
@click.pass_obj
def memory(scratch: Path, frames: int) -> object:
    """Resident memory over a long belt."""
    return measure_memory(frames, scratch)


@main.command()
@click.option("--times", default=1000, show_default=True)
@_seed
@click.pass_obj
def kills(scratch: Path, times: int, seed: int) -> object:
    """kill -9 at random moments, among full disks, clock jumps and receiver outages."""
    return measure_kills(times, scratch, seed)


@main.command()
@_labels
@_seed
@click.option("--trigger/--no-trigger", default=True)
@click.pass_obj
def cartons(scratch: Path, labels: int, seed: int, trigger: bool) -> object:
    """Verdicts and the reject pin, on a line of good and bad cartons."""
    return measure_cartons(labels, seed, trigger, scratch)


@main.command()
@_labels
@_seed
@click.pass_obj
def answers(scratch: Path, labels: int, seed: int) -> object:
    """From the read that completes a record to the PLC: 0.3 s a label. Wants an idle machine."""
    return measure_answers(labels, seed, scratch)


@main.command()
@click.option("--events", default=10_000_000, show_default=True)
@click.pass_obj
def log(scratch: Path, events: int) -> object:
    """`edge log` on a large log, which takes 170 bytes an event in the temporary folder."""
    return measure_log(events, scratch)


@main.command()
@click.option("--events", default=1_500_000, show_default=True)
@click.pass_obj
def history(scratch: Path, events: int) -> object:
    """The page's history on a large log, and the frames dropped meanwhile. Wants an idle machine."""
    return measure_history(events, scratch)


@main.command()
@click.argument("picture", type=Path)
@click.option("--runs", default=9, show_default=True)
@click.pass_obj
def start(scratch: Path, picture: Path, runs: int) -> object:
    """`edge scan` on one picture, as a whole process, beside `import cv2`."""
    return measure_start(picture, runs, scratch)


if __name__ == "__main__":
    sys.exit(run_command(main))
