"""Wrong reads on generated frames: degraded codes, look-alikes, and linear codes under hazards.

A second read of the one code in a frame counts as wrong.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count as numbers
from itertools import islice
from typing import Any

import numpy as np
from numpy.random import Generator

from edge.draw import optics
from edge.draw.contents import DRAWN_FORMATS
from edge.formats import FORMATS
from edge.frames import Gray
from edge.symbols import Symbol
from tools.evaluation.generated.conditions import GS1_128, Conditions, draw_symbol, photograph, wrong_reads
from tools.evaluation.generated.hazardous import hazard_of, hazardous_frame
from tools.evaluation.readers import Contender
from tools.evaluation.workers import Workers
from tools.scenes import camera
from tools.scenes.chance import Chance
from tools.scenes.lookalikes import lookalike
from tools.scenes.pose import random_pose, random_turn
from tools.scenes.sheet import in_tones, printed_matter, random_tones
from tools.scenes.stock import Stock

BATCH = 250
Frames = Iterator[tuple[Symbol | None, Gray]]

# Error correction guards matrix codes, so most of the frames go to linear ones.
_FORMATS = (
    GS1_128,
    "EAN-13",
    *DRAWN_FORMATS,
    *(name for name in DRAWN_FORMATS if FORMATS[name].kind == "linear"),
)


def degraded_codes(seed: int, batch: int) -> Frames:
    """Each has one or two harsh conditions, on top of the mild ones of any camera."""
    rng = np.random.default_rng([seed, batch])
    while True:
        symbol = draw_symbol(rng, _FORMATS[rng.integers(len(_FORMATS))])
        module = rng.uniform(1.6, 2.6)
        seen = Conditions(
            module=module,
            blur=rng.uniform(0.3, 0.8),
            noise=rng.uniform(1, 5),
            contrast=rng.uniform(100, 220),
            tilt=rng.uniform(0, 25),
            rotation=rng.uniform(0, 360) if rng.random() < 0.6 else 90 * int(rng.integers(4)),
        )
        harsh = {
            "module": rng.uniform(0.6, 1.4),
            "blur": module * rng.uniform(0.5, 1.6),
            "defocus": module * rng.uniform(1, 3),
            "motion": module * rng.uniform(1.5, 5),
            "noise": rng.uniform(20, 110),
            "contrast": rng.uniform(6, 40),
            "tilt": rng.uniform(45, 75),
        }
        chosen = rng.choice(list(harsh), rng.choice((1, 1, 2)), replace=False)
        yield (
            symbol,
            _mishap(rng, photograph(rng, symbol, replace(seen, **{name: harsh[name] for name in chosen}))),
        )


def _mishap(rng: Generator, frame: Gray) -> Gray:
    """One frame in ten is cut off by the border, one partly covered, and two are compressed."""
    chance = rng.random()
    cut = int(frame.shape[1] * rng.uniform(0.1, 0.5))
    if chance < 0.1:
        return frame[:, cut:] if rng.random() < 0.5 else frame[:, :-cut]
    if chance < 0.2:
        start = rng.integers(frame.shape[1] - cut)
        frame[:, start : start + rng.integers(2, cut + 3)] = rng.choice((np.median(frame), 255, 20))
        return frame
    return optics.compress(frame, int(rng.integers(15, 70))) if chance < 0.4 else frame


def look_alikes(seed: int, batch: int) -> Frames:
    """Blinds, fences, facades, keyboards, mottle and print, as a camera sees them."""
    chance = Chance(int(np.random.default_rng([seed, batch]).integers(2**62)))
    stock = Stock(chance, None)
    while True:
        size, tones = (chance.randint(120, 320), chance.randint(60, 240)), random_tones(chance, 0.2)
        if chance.odds(0.8):
            sheet = in_tones(lookalike(chance, stock, *size), tones)
        else:
            sheet = printed_matter(chance, stock, *size, tones, chance.scale(5, 40))
        frame = np.full((300, 400), sheet.max(), np.uint8)  # Light, so that the pattern has quiet zones.
        random_pose(chance, sheet, (200, 150), 1, random_turn(chance)).draw(sheet, frame)
        yield None, camera.photograph(chance, frame, 2, [])


def codes_under_hazards(seed: int, batch: int) -> Frames:
    return (hazardous_frame(seed, number) for number in numbers(batch * BATCH))


FRAMES = {"degraded codes": degraded_codes, "look-alikes": look_alikes, "hazards": codes_under_hazards}


def measure_misreads(
    frames: str, count: int, seed: int, contenders: Sequence[Contender], workers: Workers
) -> list[dict[str, Any]]:
    """One row for each contender. Frame N is the same for any count and any number of processes."""
    jobs = [(batch, min(BATCH, count - start)) for batch, start in enumerate(range(0, count, BATCH))]
    right: Counter[str] = Counter()
    wrong: list[dict[str, Any]] = []
    for batch_right, batch_wrong in workers.map(partial(_read_batch, frames, seed, contenders), jobs, frames):
        right += batch_right
        wrong += batch_wrong
    return [
        {
            "frames": frames,
            "reader": contender.name,
            "count": count,
            "right": right[contender.name],
            "wrong": len(mine := [read for read in wrong if read["reader"] == contender.name]),
            "wrong_reads": mine,
        }
        for contender in contenders
        if count
    ]


def _read_batch(
    frames: str, seed: int, contenders: Sequence[Contender], job: tuple[int, int]
) -> tuple[Counter[str], list[dict[str, Any]]]:
    batch, count = job
    right: Counter[str] = Counter()
    wrong = []
    for index, (symbol, frame) in enumerate(islice(FRAMES[frames](seed, batch), count), batch * BATCH):
        for contender in contenders:
            reads, _ = contender.scan(frame)
            misread = wrong_reads(reads, symbol, contender) if symbol else reads
            right[contender.name] += len(reads) > len(misread)
            drawn = {"format": symbol and symbol.format, "expected": symbol and symbol.text}
            if frames == "hazards":
                drawn["hazard"] = hazard_of(index)
            doubles = [read for read in reads if read not in misread][1:]
            wrong += [
                {"reader": contender.name, "frame": index, **drawn, "read": read.text, "rung": read.rung}
                for read in misread + doubles
            ]
    return right, wrong
