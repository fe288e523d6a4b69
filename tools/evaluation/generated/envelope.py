"""How far each condition can worsen, alone, before fewer than 90% of drawn codes are read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tools.evaluation.generated.conditions import Conditions, draw_symbol, photograph, wrong_reads
from tools.evaluation.readers import Contender
from tools.evaluation.workers import Workers

FRAME = (640, 480)
_ENOUGH = 0.9
_FAILED_STEPS = 2  # Where reading breaks down is where wrong reads appear, so the sweep goes on a little.


@dataclass(frozen=True)
class Sweep:
    title: str
    values: tuple[float, ...]
    """From mild to harsh."""


SWEEPS = {
    "module": Sweep("Pixels a module", (3, 2.5, 2, 1.8, 1.6, 1.4, 1.2, 1.1, 1, 0.9, 0.8, 0.7, 0.6)),
    "blur": Sweep("Blur σ, px", (0.6, 1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.4, 2.6, 2.8, 3, 3.4, 3.8)),
    "motion": Sweep("Motion, px", (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14)),
    "noise": Sweep("Noise σ, gray levels", (10, 18, 30, 40, 50, 60, 70, 80, 100, 120)),
    "contrast": Sweep("Contrast, gray levels", (120, 80, 60, 40, 30, 20, 14, 10, 6)),
    "tilt": Sweep("Tilt, degrees", (15, 30, 45, 50, 55, 60, 65, 70, 75)),
    "rotation": Sweep("Rotation, degrees", (0, 5, 10, 15, 20, 30, 45, 60, 90)),
}


@dataclass(frozen=True)
class Case:
    format: str
    pixels_per_module: float
    any_rotation: bool = True
    trials: int = 50
    seed: int = 0


def trial_frame(case: Case, condition: str, value: float, trial: int) -> tuple[Any, Any]:
    """The symbol and its frame. A trial keeps its symbol and pose at every step, so steps compare fairly."""
    rng = np.random.default_rng([case.seed, trial])
    symbol = draw_symbol(rng, case.format)
    base = Conditions(module=case.pixels_per_module, rotation=rng.uniform(0, 360) * case.any_rotation)
    return symbol, photograph(rng, symbol, replace(base, **{condition: value}), FRAME)


def measure_envelope(
    case: Case, conditions: Sequence[str], contenders: Sequence[Contender], workers: Workers
) -> list[dict[str, Any]]:
    """One row for each contender and condition."""
    jobs = [(contender, condition) for contender in contenders for condition in conditions]
    return list(workers.map(partial(_sweep, case), jobs, f"{case.format} envelope"))


def _sweep(case: Case, job: tuple[Contender, str]) -> dict[str, Any]:
    contender, condition = job
    values = [
        value
        for value in SWEEPS[condition].values
        if condition != "module" or value <= case.pixels_per_module
    ]
    shares: dict[float, float] = {}
    wrong = []
    for value in values or [case.pixels_per_module]:
        right = 0
        for trial in range(case.trials):
            symbol, frame = trial_frame(case, condition, value, trial)
            reads, _ = contender.scan(frame)
            misread = wrong_reads(reads, symbol, contender)
            right += len(reads) > len(misread)
            wrong += [
                {"value": value, "trial": trial, "expected": symbol.text, "read": one.text} for one in misread
            ]
        shares[value] = right / case.trials
        if sum(share < _ENOUGH for share in shares.values()) == _FAILED_STEPS:
            break
    return {
        "format": case.format,
        "pixels_per_module": case.pixels_per_module,
        "any_rotation": case.any_rotation,
        "reader": contender.name,
        "condition": condition,
        "limit": worst_value_read(shares),
        "codes": case.trials * len(shares),
        "wrong": len(wrong),
        "shares": {f"{value:g}": round(share, 4) for value, share in shares.items()},
        "wrong_reads": wrong,
    }


def worst_value_read(shares: dict[float, float]) -> float | None:
    """The last value before the first that fails: a lucky step beyond it is nothing to plan on."""
    limit = None
    for value, share in shares.items():
        if share < _ENOUGH:
            break
        limit = value
    return limit
