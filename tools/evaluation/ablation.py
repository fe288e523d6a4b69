"""What each rung and special case earns: the reads lost and the time saved without it."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from edge.frames import Gray
from edge.ladder import attempts, linear, matrix
from edge.pictures import load_picture
from edge.results import Read
from tools.evaluation.data.codes import Picture
from tools.evaluation.readers import Contender
from tools.evaluation.scoring import score_reads
from tools.evaluation.workers import Workers, timed

_Count = Callable[[Sequence[Read]], int]
Sample = Callable[[], tuple[Gray, _Count]]
"""Makes a frame, and the function that counts its right reads."""

_SPECIAL_CASES: dict[str, tuple[str, Any]] = {
    "lone code": ("edge.reader.lone_code_attempts", lambda *_: []),
    "neighbours": ("edge.ladder.schedule.neighbours", lambda *_: []),
    "weak candidates": ("edge.locate.tiny.earns_a_try", lambda *_: False),
    "second look": ("edge.locate.tiny.earns_a_look", lambda *_: False),
}
"""What to replace, and with what."""


class _Part(NamedTuple):
    name: str
    removed: Callable[[], AbstractContextManager[Any]]
    rung: str | None = None
    """Its name in a trace, if it is a rung."""


@contextmanager
def _without_row(table: dict[str, Any], name: str) -> Iterator[None]:
    with patch.dict(table):
        del table[name]
        yield


def _parts() -> Iterator[_Part]:
    for kind, tables in ("linear", linear.TABLES), ("matrix", matrix.TABLES):
        for table in tables:
            for name in list(table):
                yield _Part(f"{kind} {name}", partial(_without_row, table, name), name)
    for name in list(attempts.RETRIES):
        yield _Part(name, partial(_without_row, attempts.RETRIES, name))
    for name, replacement in _SPECIAL_CASES.items():
        yield _Part(name, partial(patch, *replacement))


def _matching(texts: Sequence[str], reads: Sequence[Read]) -> int:
    return (Counter(texts) & Counter(read.text for read in reads)).total()


def photo(picture: Picture) -> tuple[Gray, _Count]:
    loaded = picture.load()
    return loaded.frame, lambda reads: len(score_reads(reads, loaded.codes, picture.all_listed).right)


def _case(path: Path, texts: Sequence[str]) -> tuple[Gray, _Count]:
    return load_picture(path), partial(_matching, texts)


def cases(folder: Path) -> list[Sample]:
    """The pictures that the folder's `expected.json` lists, each with its `file` and `texts`."""
    listed = json.loads((folder / "expected.json").read_text("utf-8-sig"))
    return [partial(_case, folder / each["file"], each["texts"]) for each in listed]


def generated_scene(seed: int) -> tuple[Gray, _Count]:
    from tools.scenes.scene import SceneGenerator

    scene = SceneGenerator(seed).scene(640, 480)
    return scene.picture, partial(_matching, [code.symbol.text for code in scene.codes])


def _ablate(contender: Contender, sample: Sample) -> dict[str, tuple[int, float]]:
    """Right reads and CPU milliseconds: of the whole Reader under "", and what each part adds to them."""
    frame, count = sample()
    scan = partial(contender.reader.scan, frame)
    ran = {run.name for region in scan().trace for run in region.rungs}
    whole, whole_ms = timed(contender, scan)
    results = {"": (count(whole.reads), whole_ms)}
    for part in _parts():
        if part.rung in (None, *ran):
            with part.removed():
                less, less_ms = timed(contender, scan)
            results[part.name] = results[""][0] - count(less.reads), whole_ms - less_ms
    return results


def measure_ablation(
    group: str, samples: Sequence[Sample], contender: Contender, workers: Workers
) -> list[dict[str, Any]]:
    reads, cpu_ms = Counter[str](), defaultdict[str, float](float)
    for results in workers.map(partial(_ablate, contender), samples, group):
        for name, (right, ms) in results.items():
            reads[name] += right
            cpu_ms[name] += ms
    whole = {"set": group, "right": reads[""], "cpu_ms": round(cpu_ms[""], 1)}
    return [
        whole
        | {"without": part.name, "reads_lost": reads[part.name], "cpu_ms_saved": round(cpu_ms[part.name], 1)}
        for part in _parts()
    ]
