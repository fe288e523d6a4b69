"""How well regions match the labelled codes, by the BarBeR protocol and pixel by pixel."""

import contextlib
import io
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.errors import EdgeError
from edge.formats import Kind
from edge.geometry import as_corners
from edge.results import Region
from tools.evaluation.data.codes import Code, Picture
from tools.evaluation.data.datasets import CATEGORIES, DataSet
from tools.evaluation.matching import (
    match_rows,
    pixel_counts,
    precision_recall_f1,
    region_ious,
    upright_boxes,
)
from tools.evaluation.readers import Contender
from tools.evaluation.reading import MODULE_RANGES, module_range
from tools.evaluation.workers import Workers, timed

CURVE_IOUS = tuple(step / 20 for step in range(1, 20))
Detections = Mapping[int, Sequence[Region]]
"""An outside model's regions by picture id, in the pixels of the files."""


@dataclass(frozen=True)
class Protocol:
    iou: float = 0.5
    kind: Kind | None = None
    """Single-class: pictures and regions of the other kind are left out."""
    two_class: bool = False
    """A region must also have the code's kind."""
    single_code: bool = False
    least_score: float = 0.5
    """Outside detections below it count for AP alone."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """One localizer on one picture."""

    codes: Sequence[Code]
    ranked: Sequence[Region]
    """Best first."""
    confident: int
    """How many of them the localizer stands by."""
    pixels: tuple[int, int, int]
    cpu_ms: float | None


def judge(
    regions: Sequence[Region],
    codes: Sequence[Code],
    shape: tuple[int, ...],
    kind: Kind | None = None,
    least_score: float = -np.inf,
    cpu_ms: float | None = None,
) -> Outcome:
    ranked = sorted((region for region in regions if kind in (None, region.kind)), key=lambda r: -r.score)
    confident = [region.corners for region in ranked if region.score >= least_score]
    pixels = pixel_counts(confident, [code.polygon for code in codes if code.polygon], shape)
    return Outcome(codes, ranked, len(confident), pixels, cpu_ms)


@dataclass
class LocationScore:
    """One localizer on one set."""

    set: str
    reader: str
    protocol: Protocol
    outcomes: list[Outcome] = field(default_factory=list)

    def as_json(self, with_ap: bool = True) -> dict[str, Any]:
        by_module: dict[str, NDArray[Any]] = defaultdict(lambda: np.zeros(3, int))  # Matched, regions, codes.
        matched_at = np.zeros(len(CURVE_IOUS), int)
        for outcome in self.outcomes:
            regions = outcome.ranked[: outcome.confident]
            ious = region_ious(regions, outcome.codes, self.protocol.two_class)
            if ious.any():
                matched_at += [len(match_rows(ious, least)) for least in CURVE_IOUS]
            ranges = [module_range(code.pixels_per_module) for code in outcome.codes]
            pairs = dict(match_rows(ious, self.protocol.iou))
            for name in ranges:
                by_module[name][2] += 1
            for index, region in enumerate(regions):
                code = pairs[index] if index in pairs else _nearest(region, outcome.codes)
                by_module["unknown" if code is None else ranges[code]][:2] += (index in pairs, 1)
        matched, found, labelled = sum(by_module.values(), np.zeros(3, int)).tolist()
        pixels = sum((np.array(outcome.pixels) for outcome in self.outcomes), np.zeros(3, int)).tolist()
        times = [outcome.cpu_ms for outcome in self.outcomes if outcome.cpu_ms is not None]
        return {
            "set": self.set,
            "reader": self.reader,
            "pictures": len(self.outcomes),
            "iou": self.protocol.iou,
            **_counts(matched, found, labelled),
            "cpu_ms": round(float(np.mean(times)), 3) if times else None,
            "pixels": _shares(*pixels),
            **({"ap": average_precision(self.outcomes, self.protocol.two_class)} if with_ap else {}),
            "by_iou": {
                f"{least:.2f}": {"matched": count, **_shares(count, found, labelled)}
                for least, count in zip(CURVE_IOUS, matched_at.tolist(), strict=True)
            },
            "by_pixels_per_module": {
                name: _counts(*by_module[name].tolist()) for name in MODULE_RANGES if name in by_module
            },
        }


def _nearest(region: Region, codes: Sequence[Code]) -> int | None:
    """A false region has no module size, so it counts against that of the nearest code."""
    if len(codes) < 2:
        return 0 if codes else None
    centres = np.array([np.mean(code.polygon or (), 0) for code in codes])
    return int(np.linalg.norm(centres - np.mean(region.corners, 0), axis=1).argmin())


def _shares(matched: int, found: int, labelled: int) -> dict[str, float]:
    shares = precision_recall_f1(matched, found, labelled)
    return {name: round(share, 4) for name, share in zip(("precision", "recall", "f1"), shares, strict=True)}


def _counts(matched: int, found: int, labelled: int) -> dict[str, float]:
    return {"codes": labelled, "regions": found, "matched": matched, **_shares(matched, found, labelled)}


def average_precision(outcomes: Sequence[Outcome], two_class: bool) -> dict[str, dict[str, float | None]]:
    """COCO's AP for each class and, as `mean`, their mAP. None where there is no such code."""
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    classes: Mapping[int, str] = CATEGORIES if two_class else {1: "code"}

    def as_coco(rows: list[tuple[int, Kind, Any, float]]) -> COCO:
        coco = COCO()
        boxes = upright_boxes([outline for _, _, outline, _ in rows]).tolist()
        coco.dataset = {
            "images": [{"id": index} for index in range(len(outcomes))],
            "categories": [{"id": number} for number in classes],
            "annotations": [
                {
                    "id": number,
                    "image_id": picture,
                    "category_id": 2 if two_class and kind == "matrix" else 1,
                    "bbox": [left, top, right - left, bottom - top],
                    "area": (right - left) * (bottom - top),
                    "iscrowd": 0,
                    "score": score,
                }
                for number, ((picture, kind, _, score), (left, top, right, bottom)) in enumerate(
                    zip(rows, boxes, strict=True), 1
                )
            ],
        }
        coco.createIndex()
        return coco

    with contextlib.redirect_stdout(io.StringIO()):  # The library narrates every step.
        numbered = list(enumerate(outcomes))
        evaluation = COCOeval(
            as_coco([(index, c.kind, c.polygon, 1.0) for index, one in numbered for c in one.codes]),
            as_coco([(index, r.kind, r.corners, r.score) for index, one in numbered for r in one.ranked]),
            "bbox",
        )
        evaluation.params.maxDets = [1000]  # COCO's 100 would cut a crowded picture short.
        evaluation.evaluate()
        evaluation.accumulate()
    precision = evaluation.eval["precision"][..., 0]  # By IoU, recall, class and size.

    def mean(values: NDArray[Any]) -> float | None:
        return round(float(values[values > -1].mean()), 4) if (values > -1).any() else None

    def summary(part: NDArray[Any]) -> dict[str, float | None]:
        sizes = {size: mean(part[..., index]) for index, size in enumerate(("small", "medium", "large"), 1)}
        return {"0.5": mean(part[0, ..., 0]), "0.5:0.95": mean(part[..., 0]), **sizes}

    each = {name: summary(precision[:, :, index]) for index, name in enumerate(classes.values())}
    return {"mean": summary(precision), **(each if two_class else {})}


def positioned(data: DataSet) -> DataSet:
    """Without the pictures that list a code but not its place, where a right region would count as false."""
    pictures = [picture for picture in data.pictures if all(code.polygon for code in picture.codes)]
    return replace(data, pictures=tuple(pictures))


def measure_regions(
    data: DataSet,
    contenders: Sequence[Contender],
    outside: Mapping[str, Detections],
    protocol: Protocol,
    workers: Workers,
    skip: Callable[[str], None],
) -> list[LocationScore]:
    pictures = positioned(data).only(protocol.kind, protocol.single_code).pictures
    if not pictures:
        raise EdgeError(f"{data.name} has no picture with positions that fits the options")
    names = [*(contender.name for contender in contenders), *outside]
    scores = [LocationScore(data.name, name, protocol) for name in names]
    jobs = [(picture, [found.get(picture.id, ()) for found in outside.values()]) for picture in pictures]
    for result in workers.map(partial(_locate, contenders, protocol), jobs, data.name):
        if isinstance(result, str):
            skip(result)
            continue
        for score, outcome in zip(scores, result, strict=True):
            score.outcomes.append(outcome)
    return scores


def _locate(
    contenders: Sequence[Contender], protocol: Protocol, job: tuple[Picture, list[Sequence[Region]]]
) -> list[Outcome] | str:
    picture, outside = job
    try:
        loaded = picture.load()
    except EdgeError as error:
        return str(error)
    judged = partial(judge, codes=loaded.codes, shape=loaded.frame.shape, kind=protocol.kind)
    outcomes = []
    for contender in contenders:
        regions, cpu_ms = timed((contender, "locate"), partial(contender.reader.locate, loaded.frame))
        outcomes.append(judged(regions, cpu_ms=cpu_ms))
    for detections in outside:
        scaled = [
            replace(one, corners=as_corners(np.array(one.corners) * loaded.scale)) for one in detections
        ]
        outcomes.append(judged(scaled, least_score=protocol.least_score))
    return outcomes
