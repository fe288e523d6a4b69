"""The Mosaic-SR protocol: real codes, cut out and shrunk to a pixel or so a module."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from edge.errors import EdgeError
from edge.formats import Kind
from edge.frames import Gray
from tools.evaluation.data.codes import Code, Picture
from tools.evaluation.data.datasets import DataSet
from tools.evaluation.matching import upright_boxes
from tools.evaluation.readers import Contender
from tools.evaluation.scoring import comparable
from tools.evaluation.workers import Workers, timed

STEPS = (1.0, 1.1, 1.2, 1.3, 1.4, 1.6)
_LEAST_PIXELS_PER_MODULE = 3.2
_CODES_A_PICTURE = 3
_MARGIN_MODULES = {"matrix": 5, "linear": 12}  # Five would cut into a linear code's quiet zones.


@dataclass(frozen=True)
class Crop:
    frame: Gray
    code: Code
    """In the crop's pixels."""

    def shrunk(self, pixels_per_module: float) -> "Crop":
        height, width = self.frame.shape
        scale = pixels_per_module / (self.code.pixels_per_module or pixels_per_module)
        size = max(1, round(width * scale)), max(1, round(height * scale))
        frame = np.asarray(Image.fromarray(self.frame).resize(size, Image.Resampling.BICUBIC))
        return Crop(frame, self.code.scaled(size[0] / width, size[1] / height))


def _chosen(codes: Sequence[Code], kind: Kind) -> list[Code]:
    return [
        code
        for code in codes
        if code.kind == kind
        and (kind == "linear" or code.symbology.upper().startswith(("QR", "DATA")))
        and code.value is not None
        and code.polygon
        and (code.pixels_per_module or 0) >= _LEAST_PIXELS_PER_MODULE
    ][:_CODES_A_PICTURE]


def cut_crops(picture: Picture, kind: Kind = "matrix") -> Iterator[Crop]:
    """The picture's codes that the protocol takes, at full size."""
    if not _chosen(picture.codes, kind):
        return
    loaded = picture.load()
    for code in _chosen(loaded.codes, kind):
        assert code.polygon and code.pixels_per_module
        margin = _MARGIN_MODULES[kind] * code.pixels_per_module
        box = upright_boxes([code.polygon])[0] + (-margin, -margin, margin, margin)
        left, top, right, bottom = box.clip(0).astype(int).tolist()
        frame = loaded.frame[top:bottom, left:right].copy()
        if not frame.size:
            raise EdgeError(f"{picture.path}: a labelled code lies outside the picture")
        yield Crop(frame, replace(code, polygon=tuple((x - left, y - top) for x, y in code.polygon)))


def measure_low_resolution(
    sets: Sequence[DataSet],
    kind: Kind,
    steps: Sequence[float],
    contenders: Sequence[Contender],
    workers: Workers,
    skip: Callable[[str], None],
) -> list[dict[str, Any]]:
    """One row for each contender and step, over all sets together."""
    pictures = [picture for data in sets for picture in data.pictures if _chosen(picture.codes, kind)]
    totals: dict[tuple[str, float], Counter[str]] = defaultdict(Counter)
    for result in workers.map(partial(_read_crops, kind, steps, contenders), pictures, f"small {kind} codes"):
        if isinstance(result, str):
            skip(result)
            continue
        for key, counts in result.items():
            totals[key].update(counts)
    return [
        {
            "kind": kind,
            "reader": name,
            "pixels_per_module": step,
            **{key: counts[key] for key in ("codes", "right", "wrong")},
            "share": round(counts["right"] / counts["codes"], 4),
            "cpu_ms": round(counts["cpu_us"] / counts["codes"] / 1000, 3),
        }
        for (name, step), counts in totals.items()
    ]


def _read_crops(
    kind: Kind, steps: Sequence[float], contenders: Sequence[Contender], picture: Picture
) -> dict[tuple[str, float], Counter[str]] | str:
    try:
        crops = [(step, crop.shrunk(step)) for crop in cut_crops(picture, kind) for step in steps]
    except EdgeError as error:
        return str(error)
    known = {comparable(code.value) for code in picture.codes if code.value}
    counts: dict[tuple[str, float], Counter[str]] = defaultdict(Counter)
    for contender in contenders:
        for step, crop in crops:
            (reads, _), cpu_ms = timed(contender, partial(contender.scan, crop.frame))
            # Only the value itself is right here, since a restorer could draw another valid code.
            right = comparable(crop.code.value or "") in [comparable(read.text) for read in reads]
            wrong = sum(
                comparable(read.text) not in known and crop.code.contains(read.centre) for read in reads
            )
            counts[contender.name, step].update(
                codes=1, right=int(right), wrong=wrong, cpu_us=round(cpu_ms * 1000)
            )
    return dict(counts)
