"""Every combination of pictures and settings, each measured in a fresh process."""

import multiprocessing
import signal
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import product
from pathlib import Path
from typing import Any

import cv2

from edge.bench.frames import draw_frame
from edge.bench.look_alikes import draw_look_alike
from edge.bench.timing import measure
from edge.errors import EdgeError


def write_frames(
    folder: Path, resolutions: Sequence[tuple[int, int]], contents: Sequence[int | str], frames: int
) -> dict[str, list[Path]]:
    """Built-in frames as files, so that drawing them counts towards nobody's memory.

    Each content is a number of codes, or a look-alike's name.
    """
    sets = {}
    for (width, height), content in product(resolutions, contents):
        paths = [folder / f"{width}x{height}-{content}-{seed}.pgm" for seed in range(frames)]
        for seed, path in enumerate(paths):
            if isinstance(content, str):
                frame, name = draw_look_alike(width, height, content, seed), content
            else:
                frame, name = (
                    draw_frame(width, height, content, seed)[0],
                    f"{content} code{'s' * (content != 1)}",
                )
            path.write_bytes(cv2.imencode(".pgm", frame)[1].tobytes())
        sets[f"{width}x{height}, {name}"] = paths
    return sets


def measure_cases(
    sets: Mapping[str, Sequence[Path]], readers: Sequence[dict[str, Any]], repeat: int, locate_only: bool
) -> Iterator[dict[str, Any]]:
    for (name, paths), keywords in product(sets.items(), readers):
        context = multiprocessing.get_context("spawn")
        # Ctrl-C ends the child at once and without a traceback.
        with ProcessPoolExecutor(1, context, signal.signal, (signal.SIGINT, signal.SIG_DFL)) as child:
            try:
                result = child.submit(measure, paths, keywords, repeat, locate_only).result()
            except BrokenProcessPool as error:
                raise EdgeError(f"the run on {name} was killed, perhaps for want of memory") from error
        yield {"pictures": name} | result
