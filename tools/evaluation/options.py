"""The options that the commands share, gathered into one object."""

import shlex
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from edge import EdgeError, localizers
from edge.commands.options import reader_options
from edge.settings import Settings
from edge.text import printable
from tools.evaluation.data.datasets import DataSet, load_set
from tools.evaluation.readers import PEERS, Contender
from tools.evaluation.reports.report import Report
from tools.evaluation.workers import Workers

Command = Callable[..., Any]
_SETTINGS = tuple(field.name for field in fields(Settings))


def stacked(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


jobs_option = click.option("--jobs", type=click.IntRange(1, 1024), help="Processes; by default one a core.")
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, help="Of the folds or generated frames."
)
set_options = stacked(
    click.argument("sets", metavar="SET[@N]...", nargs=-1, required=True),
    click.option("--fold", type=click.IntRange(1), help="Only this fold of each set, from 1."),
    click.option("--folds", type=click.IntRange(2), default=5),
    seed_option,
    click.option("--most", type=click.IntRange(1), help="At most this many pictures a set, evenly spread."),
)


def reader_option(*default: str) -> Callable[[Command], Command]:
    choices = click.Choice(["edge", *PEERS])
    return click.option(
        "--reader", "readers", type=choices, multiple=True, default=default, help="Repeatable."
    )


@dataclass
class Run:
    """One command's workers, Reader settings and report."""

    workers: Workers
    report: Report
    settings: dict[str, Any]
    compare: str | None = None

    def skip(self, problem: str) -> None:
        if problem not in self.report.skipped:
            self.report.skipped.append(problem)
            tqdm.write(f"skipped: {printable(problem)}", sys.stderr)

    def load(
        self,
        sets: Sequence[str],
        fold: int | None = None,
        folds: int = 5,
        seed: int = 0,
        most: int | None = None,
    ) -> list[DataSet]:
        if fold and fold > folds:
            raise EdgeError(f"there is no fold {fold} of {folds}")
        loaded: list[DataSet] = []
        first_with_name: dict[str, str] = {}
        for spelling in sets:
            data = load_set(spelling)
            for problem in data.problems:
                self.skip(problem)
            if first_with_name.setdefault(data.name, spelling) != spelling:
                data = replace(data, name=spelling)
            data = data.fold(fold - 1, folds, seed) if fold else data
            loaded.append(data.thinned(most) if most else data)
        return loaded

    def contenders(self, readers: Sequence[str] = ("edge",)) -> list[Contender]:
        found: list[Contender] = []
        for name in dict.fromkeys(readers):
            found += self._edges() if name == "edge" else [Contender.peer(name)]
        for contender in found:
            contender.prepare()  # A bad setting or a missing library stops the command before any work.
        return found

    def _edges(self) -> list[Contender]:
        if not self.compare:
            return [Contender.edge(**self.settings)]
        key, _, values = self.compare.partition("=")
        key = key.strip().replace("-", "_")
        if key not in _SETTINGS or not values:
            raise EdgeError(f"--compare takes KEY=VALUE,VALUE with a key among {', '.join(_SETTINGS)}")
        spellings = (
            localizers() if (key, values) == ("localizer", "all") else map(str.strip, values.split(","))
        )
        option = next(one for one in click.get_current_context().command.params if one.name == key)
        return [
            Contender.edge(
                spelling if key == "localizer" else f"{key}={spelling}",
                **{**self.settings, key: option.type.convert(spelling, option, None)},
            )
            for spelling in dict.fromkeys(spellings)
        ]

    def finish(self) -> None:
        if self.report.skipped:
            raise EdgeError(f"{len(self.report.skipped)} skipped, as named above, and left out of the result")


def measuring(command: Command) -> Command:
    """Gives the command a Run, and shows what it has measured."""

    @reader_options
    @click.option("--compare", metavar="KEY=A,B", help="Run edge once for each value, or `localizer=all`.")
    @click.option("--json", "as_json", is_flag=True, help="One object a line in place of the tables.")
    @click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write this page.")
    @jobs_option
    @wraps(command)
    def measure(
        compare: str | None, as_json: bool, html: Path | None, jobs: int | None, **given: Any
    ) -> None:
        settings = {name: value for name in _SETTINGS if (value := given.pop(name, None)) is not None}
        if html and not html.parent.is_dir():
            raise EdgeError(f"{html.parent} is not a folder")
        report = Report(shlex.join(["tools/evaluate.py", *sys.argv[1:]]))
        with Workers(jobs) as workers:
            run = Run(workers, report, settings, compare)
            command(run, **given)
        click.echo(report.as_json_lines() if as_json else report.as_text())
        if html:
            html.write_text(report.as_page(), "utf-8", "replace")
        run.finish()

    return measure
