"""Every localizer on the same pictures, beside its published figure."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

import cv2
import numpy as np

from edge.draw.contents import random_symbol
from edge.draw.label import draw_label
from edge.formats import Kind
from edge.frames import Gray
from tools.evaluation.data.codes import Code
from tools.evaluation.data.datasets import DataSet
from tools.evaluation.localization import LocationScore, Outcome, Protocol, judge, measure_regions
from tools.evaluation.readers import Contender
from tools.evaluation.workers import Workers
from tools.scenes.chance import Chance
from tools.scenes.stock import Stock

FRAME = (640, 480)
Scores = dict[tuple[str, Kind], dict[str, Any]]
"""By localizer and the kind of the codes."""

PUBLISHED_F1: dict[tuple[str, Kind], float] = {  # BarBeR, tables 5 and 7.
    ("gallo", "linear"): 0.533,
    ("soros", "linear"): 0.658,
    ("soros", "matrix"): 0.140,
    ("zamberletti", "linear"): 0.278,
    ("yun", "linear"): 0.757,
    ("zharkov", "linear"): 0.823,
    ("zharkov", "matrix"): 0.804,
    ("yolo-nano", "linear"): 0.987,
    ("yolo-nano", "matrix"): 0.975,
}
PUBLISHED_F_MEASURE: dict[tuple[str, Kind], float] = {  # Bodnár, tables 2.2, 3.2, 3.3, 4.7, 5.1 and 6.2.
    ("hough", "linear"): 0.5876,
    ("bottom-hat", "linear"): 0.3613,
    ("hit-or-miss", "linear"): 0.4839,
    ("min-max", "linear"): 0.3682,
    ("circular", "linear"): 0.3787,
    ("clustering", "linear"): 0.6212,
    ("distance", "linear"): 0.2354,
    ("contrast", "linear"): 0.4907,
    ("histogram", "matrix"): 0.8819,
    ("ensemble", "linear"): 0.4844,
    ("block-net", "matrix"): 0.9343,
    ("dct-net", "matrix"): 0.9899,
    ("cascade", "matrix"): 0.9501,
    ("fuzzy", "matrix"): 0.9288,
}


def on_photos(
    data: DataSet, contenders: Sequence[Contender], workers: Workers, skip: Callable[[str], None]
) -> Scores:
    """BarBeR's single-class test, for each kind."""
    return {
        (score.reader, kind): score.as_json(with_ap=False)
        for kind in get_args(Kind)
        for score in measure_regions(data, contenders, {}, Protocol(kind=kind), workers, skip)
    }


def on_plain_scenes(
    backgrounds: Path, count: int, contenders: Sequence[Contender], workers: Workers
) -> Scores:
    scores: Scores = {}
    for kind in get_args(Kind):
        job = partial(_locate_plain, backgrounds, kind, contenders)
        by_scene = workers.map(job, range(count), f"plain {kind} scenes")
        for contender, outcomes in zip(contenders, zip(*by_scene, strict=True), strict=True):
            score = LocationScore("plain scenes", contender.name, Protocol(kind=kind), list(outcomes))
            scores[contender.name, kind] = score.as_json(with_ap=False)
    return scores


def _locate_plain(backgrounds: Path, kind: Kind, contenders: Sequence[Contender], seed: int) -> list[Outcome]:
    frame, code = plain_scene(backgrounds, kind, seed)
    return [judge(contender.reader.locate(frame), [code], frame.shape, kind) for contender in contenders]


def plain_scene(backgrounds: Path, kind: Kind, seed: int) -> tuple[Gray, Code]:
    """Like the thesis's: one large, black and white code at any angle on a photo, with blur and noise."""
    rng = np.random.default_rng(seed)
    symbol = random_symbol(rng, "QR-Code" if kind == "matrix" else "EAN-13")
    module = rng.uniform(180, 240) / symbol.modules.shape[1]
    margin = 4 if kind == "matrix" else 9
    label, corners = draw_label(symbol, module, rng.uniform(0, 360), margin_modules=margin, ink=0, paper=255)
    frame = Stock(Chance(seed), backgrounds).photo(*FRAME)
    assert frame is not None
    top, left = rng.integers(np.subtract(frame.shape, label.shape) + 1)
    frame[top : top + label.shape[0], left : left + label.shape[1]] = label
    frame = cv2.GaussianBlur(frame, (0, 0), module * rng.uniform(0.01, 0.4))
    share = rng.uniform(0, 0.5)
    mixed = (1 - share) * frame + share * rng.normal(0, 127 / 3, frame.shape)
    return mixed.clip(0, 255).astype(np.uint8), Code(
        symbol.format, kind, None, tuple((x + left, y + top) for x, y in corners)
    )


def costs(data: DataSet, contenders: Sequence[Contender], rounds: int = 3) -> tuple[dict[str, float], float]:
    """Milliseconds of each localizer at 640×480, and of one cv2.spatialGradient: the least of some rounds."""
    frames = [cv2.resize(picture.load().frame, FRAME) for picture in data.thinned(16).pictures]

    dx, dy = cv2.spatialGradient(frames[0])  # Reused, as allocating them can take longer than the call.

    def cost(call: Callable[[Gray], Any]) -> float:
        times = np.zeros((rounds, len(frames)))
        for index in np.ndindex(times.shape):
            start = time.process_time()
            call(frames[index[1]])
            times[index] = time.process_time() - start
        return float(times.min(0).mean()) * 1000

    return {each.name: cost(each.reader.locate) for each in contenders}, cost(
        partial(cv2.spatialGradient, dx=dx, dy=dy)
    )
