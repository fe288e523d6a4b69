"""Right, missed and wrong reads, and their cost, over a data set."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

from edge.errors import EdgeError
from tools.evaluation.data.codes import Code, Picture
from tools.evaluation.data.datasets import DataSet
from tools.evaluation.matching import is_located
from tools.evaluation.readers import Contender
from tools.evaluation.scoring import Found, Verdict, score_reads
from tools.evaluation.workers import Workers, timed

MODULE_STEPS = (0, 1, 1.5, 2, 2.5, 3, 4, 6)
MODULE_RANGES = (
    *(f"{low}–{high}" for low, high in pairwise(MODULE_STEPS)),
    f"{MODULE_STEPS[-1]}+",
    "unknown",
)
_WHERE_LOST = {False: "not located", True: "not decoded", None: "not read"}


def module_range(pixels_per_module: float | None) -> str:
    if pixels_per_module is None:
        return "unknown"
    return MODULE_RANGES[sum(pixels_per_module >= step for step in MODULE_STEPS[1:])]


@dataclass(frozen=True, slots=True)
class Failure:
    """A miss or a wrong read, in the pixels of the picture as it was measured."""

    picture: Picture
    fault: str
    code: Code | None
    read: Found | None = None


@dataclass(frozen=True, slots=True)
class _Outcome:
    verdict: Verdict
    located: list[bool | None]
    """For each missed code."""
    cpu_ms: float


@dataclass
class _Tally:
    codes: int = 0
    right: int = 0
    wrong: int = 0
    cpu_ms: float = 0
    """Each picture's time is shared among its codes."""

    def as_json(self) -> dict[str, Any]:
        return {
            "codes": self.codes,
            "right": self.right,
            "missed": self.codes - self.right,
            "wrong": self.wrong,
            "cpu_ms": round(self.cpu_ms / (self.codes or 1), 3),
        }


@dataclass
class ReadScore:
    """One reader on one set."""

    set: str
    reader: str
    pictures: int = 0
    extra: int = 0
    total: _Tally = field(default_factory=_Tally)
    by_symbology: dict[str, _Tally] = field(default_factory=lambda: defaultdict(_Tally))
    by_module: dict[str, _Tally] = field(default_factory=lambda: defaultdict(_Tally))
    by_rung: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)

    def add(self, picture: Picture, codes: Sequence[Code], outcome: _Outcome) -> None:
        verdict = outcome.verdict
        self.pictures += 1
        self.extra += len(verdict.extra)
        self.total.cpu_ms += outcome.cpu_ms
        self.by_rung.update(read.rung for read in verdict.right.values() if read.rung)
        counted = [*verdict.right, *verdict.missed]
        for index in counted:
            for tally in (self.total, *self._groups(codes[index])):
                tally.codes += 1
                tally.right += index in verdict.right
            for tally in self._groups(codes[index]):
                tally.cpu_ms += outcome.cpu_ms / len(counted)
        for index, located in zip(verdict.missed, outcome.located, strict=True):
            self.failures.append(Failure(picture, _WHERE_LOST[located], codes[index]))
        for read in verdict.wrong:
            code = next((code for code in codes if code.contains(read.centre)), None)
            if len(codes) == 1 and codes[0].polygon is None:
                code = codes[0]
            for tally in (self.total, *(self._groups(code) if code else ())):
                tally.wrong += 1
            self.failures.append(Failure(picture, "wrong", code, read))

    def _groups(self, code: Code) -> tuple[_Tally, _Tally]:
        return self.by_symbology[code.symbology], self.by_module[module_range(code.pixels_per_module)]

    def as_json(self) -> dict[str, Any]:
        faults = Counter(failure.fault for failure in self.failures)
        return {
            "set": self.set,
            "reader": self.reader,
            "pictures": self.pictures,
            **self.total.as_json(),
            "cpu_ms": round(self.total.cpu_ms / (self.pictures or 1), 3),
            "extra": self.extra,
            "not_located": faults["not located"],
            "not_decoded": faults["not decoded"],
            "by_symbology": {name: tally.as_json() for name, tally in sorted(self.by_symbology.items())},
            "by_pixels_per_module": {
                name: self.by_module[name].as_json() for name in MODULE_RANGES if name in self.by_module
            },
            "by_rung": dict(self.by_rung.most_common()),
            "failures": [
                {
                    "picture": failure.picture.name,
                    "fault": failure.fault,
                    "symbology": failure.code and failure.code.symbology,
                    "expected": failure.code and failure.code.value,
                    "read": failure.read and failure.read.text,
                }
                for failure in self.failures
            ],
        }


def measure_reads(
    data: DataSet, contenders: Sequence[Contender], workers: Workers, skip: Callable[[str], None]
) -> list[ReadScore]:
    """Every contender reads each picture in turn, so that a busy machine slows them all alike."""
    scores = [ReadScore(data.name, contender.name) for contender in contenders]
    results = workers.map(partial(_read_picture, contenders), data.pictures, data.name)
    for picture, result in zip(data.pictures, results, strict=True):
        if isinstance(result, str):
            skip(result)
            continue
        codes, outcomes = result
        for score, outcome in zip(scores, outcomes, strict=True):
            score.add(picture, codes, outcome)
    return scores


def _read_picture(
    contenders: Sequence[Contender], picture: Picture
) -> tuple[Sequence[Code], list[_Outcome]] | str:
    try:
        loaded = picture.load()
    except EdgeError as error:
        return str(error)
    outcomes = []
    for contender in contenders:
        (reads, regions), cpu_ms = timed(contender, partial(contender.scan, loaded.frame))
        verdict = score_reads(reads, loaded.codes, picture.all_listed)
        located = [
            None if regions is None else is_located(loaded.codes[index], regions) for index in verdict.missed
        ]
        outcomes.append(_Outcome(verdict, located, cpu_ms))
    return loaded.codes, outcomes
