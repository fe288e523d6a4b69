"""Regenerates the accuracy tables and plots of the manual."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from edge import EdgeError, localizers
from edge.formats import Kind
from edge.settings import Restore
from tools.evaluation import comparison
from tools.evaluation.data.datasets import DataSet
from tools.evaluation.generated.conditions import GS1_128
from tools.evaluation.generated.envelope import SWEEPS, Case, measure_envelope
from tools.evaluation.generated.misreads import FRAMES, measure_misreads
from tools.evaluation.generated.reasons import measure_reasons
from tools.evaluation.lowres import STEPS, measure_low_resolution
from tools.evaluation.options import Run
from tools.evaluation.readers import Contender
from tools.evaluation.reading import measure_reads
from tools.evaluation.reports import plots, tables
from tools.evaluation.reports.tables import Table, number

SETS = (
    "artelab-blurred",
    "artelab-focused",
    "artelab-focused@240",
    "boofcv-qr",
    "datamatrix-crowds",
    "defocus",
    "hard-scenes",
    "part-marks",
    "peer-samples",
    "products",
    "products@480",
    "webcam-1d",
    "zxing-blackbox",
    "no-codes",
)
_TIGHTLY_OUTLINED = ("products", "boofcv-qr", "datamatrix-crowds", "hard-scenes")
_ZXING = Contender.peer("zxing-cpp")
_KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Manual:
    run: Run
    folder: Path
    photos: Path
    backgrounds: Path
    readers: Sequence[str]
    share: float
    """Of the pictures and generated frames."""
    codes: int
    """Degraded ones, for the count of wrong reads; there are a quarter as many look-alikes."""

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.share))

    def sets(self, names: Sequence[str]) -> list[DataSet]:
        loaded = self.run.load([str(self.photos / name) for name in names])
        return [data.thinned(self.scaled(len(data.pictures))) for data in loaded]

    def put_table(self, page: str, name: str, table: Table) -> None:
        path = self.folder / page
        text = path.read_text("utf-8")
        block = re.search(rf"<!-- generated: {name} -->\n(.*?)<!-- end -->", text, re.DOTALL)
        if block is None:
            raise EdgeError(f"{path} has no block named {name}")
        path.write_text(f"{text[: block.start(1)]}{table.render('pipe')}\n{text[block.end(1) :]}", "utf-8")

    def put_plot(self, name: str, svg: str) -> None:
        (self.folder / "images").mkdir(exist_ok=True)
        (self.folder / "images" / f"{name}.svg").write_text(svg, "utf-8")


def _reads(manual: Manual) -> None:
    run = manual.run
    contenders = run.contenders(manual.readers)
    scores = [
        score
        for data in manual.sets(SETS)
        for score in measure_reads(data, contenders, run.workers, run.skip)
    ]
    rows = [score.as_json() for score in scores]
    found = tables.read_tables(rows)
    found.setdefault("misses", Table("", ["No code was missed."], []))
    for name, table in found.items():
        manual.put_table("accuracy.md", name, table)
    manual.put_plot("reads-against-time", plots.reads_against_time(rows))
    manual.put_plot("reads-against-module-size", plots.reads_against_modules(rows))


def _low_resolution(manual: Manual) -> None:
    run = manual.run
    contenders = [*(Contender.edge(f"restore={name}", restore=name) for name in get_args(Restore)), _ZXING]
    sets = manual.sets([name for name in SETS if "@" not in name])
    for kind in _KINDS:
        rows = measure_low_resolution(sets, kind, STEPS, contenders, run.workers, run.skip)
        if rows:
            manual.put_table("accuracy.md", f"shrunk-{kind}", tables.low_resolution_tables(rows)[kind])
            manual.put_plot(f"shrunk-{kind}", plots.shrunk_codes(rows))


def _envelope(manual: Manual) -> None:
    parcel = Case(GS1_128, 2.2, trials=manual.scaled(30))
    cases = [
        (parcel, Contender.edge()),
        (replace(parcel, any_rotation=False), _ZXING),  # At any rotation it has no 90% to start from.
        (Case("QR-Code", 3, trials=manual.scaled(20)), Contender.edge()),
        (Case("QR-Code", 3, trials=manual.scaled(20)), _ZXING),
    ]
    rows = [
        row for case, one in cases for row in measure_envelope(case, list(SWEEPS), [one], manual.run.workers)
    ]
    manual.put_table("accuracy.md", "envelope", tables.envelope_tables(rows)["limits"])


def _wrong_reads(manual: Manual) -> None:
    rows = []
    for frames, count in zip(FRAMES, (manual.codes, manual.codes // 4, manual.codes), strict=True):
        # A quarter is enough to count the peer's.
        for contender, taken in ((Contender.edge(), count), (_ZXING, count // 4)):
            rows += measure_misreads(frames, manual.scaled(taken), 0, [contender], manual.run.workers)
    manual.put_table("accuracy.md", "wrong-reads", tables.wrong_read_tables(rows)["wrong"])


def _reasons(manual: Manual) -> None:
    rows = measure_reasons(manual.scaled(40), 2, Contender.edge(), manual.run.workers)
    manual.put_table("accuracy.md", "reasons", tables.reason_tables(rows)["reasons"])


def _localizers(manual: Manual) -> None:
    run, names = manual.run, localizers()
    contenders = [Contender.edge(name, localizer=name) for name in names]
    sets = manual.sets([f"{name}@640" for name in _TIGHTLY_OUTLINED])
    together = DataSet("photos", tuple(picture for data in sets for picture in data.pictures))
    photos = comparison.on_photos(together, contenders, run.workers, run.skip)
    plain = comparison.on_plain_scenes(manual.backgrounds, manual.scaled(50), contenders, run.workers)
    sample = sets[0].thinned(manual.scaled(80)).pictures + sets[1].thinned(manual.scaled(40)).pictures
    reads = measure_reads(DataSet("sample", sample), contenders, run.workers, run.skip)
    read_shares = {score.reader: score.total.right / (score.total.codes or 1) for score in reads}
    costs, unit = comparison.costs(together, contenders)

    def share(scores: comparison.Scores, name: str, kind: Kind, pixels: bool = False) -> str:
        row = scores[name, kind]
        return number((row["pixels"] if pixels else row)["f1"] if row["regions"] else None, ".2f")

    header = [
        "Localizer",
        "F1, linear",
        "F1, matrix",
        "Pixel F, linear",
        "Pixel F, matrix",
        "Codes read",
        "ms",
        "Units",
    ]
    lines = [
        [
            f"`{name}`",
            *(share(photos, name, kind, pixels) for pixels in (False, True) for kind in _KINDS),
            f"{read_shares[name]:.0%}",
            f"{costs[name]:.2f}",
            f"{costs[name] / unit:.0f}",
        ]
        for name in names
    ]
    manual.put_table("localizers.md", "comparison", Table("", header, lines))
    lines = [
        [
            f"`{name}`",
            kind,
            measure,
            f"{figure:.2f}",
            *(share(each, name, kind, pixels) for each in (photos, plain)),
        ]
        for measure, pixels, published in (
            ("F1", False, comparison.PUBLISHED_F1),
            ("pixel F", True, comparison.PUBLISHED_F_MEASURE),
        )
        for (name, kind), figure in published.items()
        if name in names
    ]
    header = ["Localizer", "Codes", "Measure", "Published", "Photos", "Plain scenes"]
    manual.put_table("localizers.md", "published", Table("", header, lines, 3))
    for kind in _KINDS:
        points = {
            name: (costs[name], photos[name, kind]["f1"]) for name in names if photos[name, kind]["regions"]
        }
        manual.put_plot(
            f"localizers-{kind}", plots.against_time(points, f"Locating {kind} codes", "F1 at an IoU of 0.5")
        )


PARTS: dict[str, Callable[[Manual], None]] = {
    "reads": _reads,
    "low-resolution": _low_resolution,
    "envelope": _envelope,
    "wrong-reads": _wrong_reads,
    "reasons": _reasons,
    "localizers": _localizers,
}
