"""The commands of tools/evaluate.py."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click
import cv2

from edge.draw.contents import DRAWN_FORMATS
from edge.errors import EdgeError
from edge.formats import Kind, parse_formats
from edge.settings import Restore
from tools.evaluation.ablation import Sample, cases, generated_scene, measure_ablation, photo
from tools.evaluation.data.convert import convert
from tools.evaluation.data.datasets import DataSet, load_set
from tools.evaluation.data.detections import read_detections
from tools.evaluation.generated.conditions import GS1_128
from tools.evaluation.generated.envelope import SWEEPS, Case, measure_envelope
from tools.evaluation.generated.misreads import FRAMES, measure_misreads
from tools.evaluation.generated.reasons import measure_reasons
from tools.evaluation.localization import Protocol, measure_regions, positioned
from tools.evaluation.lowres import STEPS, measure_low_resolution
from tools.evaluation.options import (
    Run,
    jobs_option,
    measuring,
    reader_option,
    seed_option,
    set_options,
    stacked,
)
from tools.evaluation.readers import PEERS
from tools.evaluation.reading import measure_reads
from tools.evaluation.reports.report import Report
from tools.evaluation.video import list_videos, measure_video
from tools.evaluation.workers import Workers

_KINDS = click.Choice(get_args(Kind))
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_MANUAL_PARTS = ("reads", "low-resolution", "envelope", "wrong-reads", "reasons", "localizers")
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group(context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
def main() -> None:
    """Measure accuracy. A SET is a folder or a label file; SET@N shrinks it to a longest side of N."""


@main.command()
@set_options
@reader_option("edge", *PEERS)
@measuring
def reads(run: Run, readers: Sequence[str], **selection: Any) -> None:
    """Right, missed and wrong reads and CPU time, beside whole-frame readers."""
    _measure_reads(run, run.load(**selection), readers)


def _measure_reads(run: Run, sets: Sequence[DataSet], readers: Sequence[str]) -> None:
    contenders = run.contenders(readers)
    for data in sets:
        scores = measure_reads(data, contenders, run.workers, run.skip)
        run.report.add("reads", [score.as_json() for score in scores])
        run.report.gallery.append(scores[0])


@main.command()
@click.argument(
    "paths", metavar="FOLDER|VIDEO...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option("--peer-every", type=click.IntRange(1), default=1, help="Give zxing-cpp only each Nth frame.")
@measuring
def video(run: Run, paths: Sequence[Path], peer_every: int) -> None:
    """Events against the folder's showings.json, and CPU time beside zxing-cpp on every frame."""
    cv2.setNumThreads(1)
    contenders = run.contenders()
    for each in list(list_videos(paths)):
        try:
            run.report.add("video", [measure_video(each, contender, peer_every) for contender in contenders])
        except (EdgeError, OSError) as error:
            run.skip(str(error))


_protocol_options = stacked(
    click.option(
        "--iou", type=click.FloatRange(0, 1, min_open=True), default=0.5, help="Least IoU of a match."
    ),
    click.option("--kind", type=_KINDS, help="Single-class: only pictures and regions of this kind."),
    click.option("--two-class", is_flag=True, help="A region must have its code's kind; AP for each kind."),
    click.option("--single-code", is_flag=True, help="Only pictures with exactly one code."),
    click.option("--results", type=_FILE, multiple=True, help="An outside model's COCO results. Repeatable."),
    click.option(
        "--least-score", type=float, default=0.5, help="Outside detections below it count for AP alone."
    ),
)


@main.command()
@set_options
@_protocol_options
@measuring
def locate(
    run: Run, sets: Sequence[str], fold: int | None, folds: int, seed: int, most: int | None, **protocol: Any
) -> None:
    """Precision, recall, F1 and AP of the regions."""
    _measure_regions(run, sets, run.load(sets, fold, folds, seed, most), **protocol)


def _measure_regions(
    run: Run, spellings: Sequence[str], sets: Sequence[DataSet], results: Sequence[Path] = (), **protocol: Any
) -> None:
    if results and len(spellings) > 1:
        raise EdgeError("--results belongs to one set, since each set numbers its own pictures")
    names = [path.stem for path in results]
    outside = {
        name if names.count(name) == 1 else str(path): read_detections(path, load_set(spellings[0]))
        for name, path in zip(names, results, strict=True)
    }
    contenders = run.contenders()
    for data in sets:
        if unplaced := len(data.pictures) - len(positioned(data).pictures):
            click.echo(
                f"{data.name}: {unplaced} pictures list codes without positions and are left out", err=True
            )
        scores = measure_regions(data, contenders, outside, Protocol(**protocol), run.workers, run.skip)
        run.report.add("locate", [score.as_json() for score in scores])


@main.command()
@set_options
@reader_option("edge", *PEERS)
@measuring
def report(run: Run, readers: Sequence[str], **selection: Any) -> None:
    """Reading and localization together; with --html, on one page."""
    sets = run.load(**selection)
    _measure_reads(run, sets, readers)
    _measure_regions(run, (), [data for data in sets if any(one.codes for one in positioned(data).pictures)])


@main.command("low-resolution")
@set_options
@click.option("--kind", "kinds", type=_KINDS, multiple=True, default=("matrix", "linear"), help="Repeatable.")
@click.option(
    "--step", "steps", type=click.FloatRange(0.3, 10), multiple=True, default=STEPS, help="Pixels a module."
)
@reader_option("edge")
@measuring
def low_resolution(
    run: Run, kinds: Sequence[Kind], steps: Sequence[float], readers: Sequence[str], **selection: Any
) -> None:
    """Real codes shrunk to a pixel or so a module, for each --restore setting."""
    if not run.compare and "restore" not in run.settings:
        run.compare = "restore=" + ",".join(get_args(Restore))
    sets, contenders = run.load(**selection), run.contenders(readers)
    for kind in dict.fromkeys(kinds):
        rows = measure_low_resolution(sets, kind, sorted(set(steps)), contenders, run.workers, run.skip)
        run.report.add("low-resolution", rows)
    if not run.report.rows:
        raise EdgeError("no code has a position, a value and a PPE of at least 3.2")


@main.command()
@click.option("--code", "codes", multiple=True, default=[GS1_128], help="The symbology to draw. Repeatable.")
@click.option("--pixels-per-module", type=click.FloatRange(0.5, 20), default=2.2)
@click.option("--upright", is_flag=True, help="In place of any rotation.")
@click.option(
    "--condition", "conditions", type=click.Choice(list(SWEEPS)), multiple=True, default=list(SWEEPS)
)
@click.option("--trials", type=click.IntRange(1), default=50, help="Codes at each step.")
@seed_option
@reader_option("edge", "zxing-cpp")
@measuring
def envelope(
    run: Run,
    codes: Sequence[str],
    upright: bool,
    conditions: Sequence[str],
    readers: Sequence[str],
    **case: Any,
) -> None:
    """The worst module size, blur, motion, noise, contrast, tilt and rotation at which 90% are read."""
    contenders = run.contenders(readers)
    for name in dict.fromkeys(map(_drawn_format, codes)):
        each = Case(name, any_rotation=not upright, **case)
        run.report.add(
            "envelope", measure_envelope(each, list(dict.fromkeys(conditions)), contenders, run.workers)
        )


def _drawn_format(spelling: str) -> str:
    name = GS1_128 if spelling.upper() == GS1_128 else parse_formats([spelling])[0]
    if name not in (GS1_128, *DRAWN_FORMATS):
        raise EdgeError(f"{name} cannot be drawn; use one of {', '.join((GS1_128, *DRAWN_FORMATS))}")
    return name


@main.command("wrong-reads")
@click.option("--codes", type=click.IntRange(0), default=20_000, help="Degraded to and past being readable.")
@click.option("--look-alikes", type=click.IntRange(0), default=5_000, help="Frames without a code.")
@click.option("--hazards", type=click.IntRange(0), default=20_000, help="Linear codes that something struck.")
@seed_option
@reader_option("edge")
@measuring
def wrong_reads(
    run: Run, codes: int, look_alikes: int, hazards: int, seed: int, readers: Sequence[str]
) -> None:
    """Count wrong reads on generated frames; --json lists them."""
    contenders = run.contenders(readers)
    for frames, count in zip(FRAMES, (codes, look_alikes, hazards), strict=True):
        run.report.add("wrong-reads", measure_misreads(frames, count, seed, contenders, run.workers))


@main.command()
@click.option("--trials", type=click.IntRange(1), default=80, help="Codes for each condition.")
@seed_option
@measuring
def reasons(run: Run, trials: int, seed: int) -> None:
    """How often the trace names the condition that made a generated code fail."""
    run.report.add("reasons", measure_reasons(trials, seed, run.contenders()[0], run.workers))


@main.command()
@click.argument("sets", metavar="[SET[@N]]...", nargs=-1)
@click.option("--cases", "case_folder", type=_FOLDER, help="Pictures with an expected.json, as tests/cases.")
@click.option("--scenes", type=click.IntRange(0), default=200, help="Generated scenes.")
@seed_option
@measuring
def ablate(run: Run, sets: Sequence[str], case_folder: Path | None, scenes: int, seed: int) -> None:
    """The reads lost and the time saved without each rung and special case."""
    groups: dict[str, Sequence[Sample]] = {
        "photos": [partial(photo, picture) for data in run.load(sets) for picture in data.pictures],
        "cases": cases(case_folder) if case_folder else [],
        "scenes": [partial(generated_scene, seed * scenes + number) for number in range(scenes)],
    }
    for group, samples in groups.items():
        if samples:
            run.report.add("ablate", measure_ablation(group, samples, run.contenders()[0], run.workers))


@main.command()
@click.argument("photos", type=_FOLDER)
@click.option(
    "--part",
    "parts",
    type=click.Choice(_MANUAL_PARTS),
    multiple=True,
    default=_MANUAL_PARTS,
    help="Repeatable.",
)
@reader_option("edge", *PEERS)
@click.option(
    "--backgrounds", type=_FOLDER, help="Photos without codes; by default `backgrounds` beside PHOTOS."
)
@click.option(
    "--share", type=click.FloatRange(0, 1, min_open=True), default=1.0, help="Of the work, for a trial."
)
@click.option("--codes", type=click.IntRange(4), default=4000, help="Degraded codes for the wrong reads.")
@click.option("--out", type=_FOLDER, default=Path(__file__).parents[2] / "docs", show_default="docs")
@jobs_option
def docs(
    photos: Path,
    parts: Sequence[str],
    readers: Sequence[str],
    backgrounds: Path | None,
    share: float,
    codes: int,
    out: Path,
    jobs: int | None,
) -> None:
    """Regenerate the accuracy tables and plots of the manual from the sets in PHOTOS."""
    from tools.evaluation.reports.manual import PARTS, Manual  # It imports Matplotlib, which is slow.

    with Workers(jobs) as workers:
        run = Run(workers, Report("docs"), {})
        backgrounds = backgrounds or photos.resolve().with_name("backgrounds")
        manual = Manual(run, out, photos, backgrounds, readers, share, codes)
        for part in dict.fromkeys(parts):
            start = time.monotonic()
            PARTS[part](manual)
            click.echo(f"{part}: {time.monotonic() - start:.0f} s")
    run.finish()


@main.command("convert")
@click.argument("spelling", metavar="SET")
@click.option("--to", type=click.Choice(["coco", "yolo"]), required=True)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="A new folder.")
@click.option("--folds", type=click.IntRange(1), default=5, help="1 writes no folds.")
@seed_option
@jobs_option
def convert_set(spelling: str, to: str, out: Path, folds: int, seed: int, jobs: int | None) -> None:
    """Write a set and its folds as COCO or YOLO."""
    with Workers(jobs) as workers:
        run = Run(workers, Report("convert"), {})
        (data,) = run.load([spelling])
        count = convert(data, to, out, folds, seed, workers, run.skip)
    click.echo(f"{out}: {count} of {len(data.pictures)} pictures")
    run.finish()
