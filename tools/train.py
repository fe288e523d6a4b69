"""Train a model. See docs/training.md."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import tools  # noqa: F401  First, to explain any library that is missing.

# isort: split
import click
import cv2
import torch

from edge.errors import EdgeError
from tools.evaluation.data.datasets import load_set
from tools.training.checkpoint import starting_point
from tools.training.labelled import LabelledViews
from tools.training.localizers.localizer import LocalizerRecipe
from tools.training.loop import Plan, fit
from tools.training.recipe import RECIPES, Procedure, Recipe, load_recipe
from tools.training.validation import EarlyStopping, Split, measure

_POSITIVE = click.FloatRange(0, min_open=True)
_FINE_TUNING_RATE = 0.1  # of the recipe's


@click.command(context_settings={"show_default": True})
@click.argument("name", type=click.Choice(list(RECIPES)), metavar="NAME")
@click.option("--out", type=Path, default="runs", help="Folder for NAME.pt. A run found there is resumed.")
@click.option("--steps", type=click.IntRange(1), help="Length of the run; by default the recipe's.")
@click.option("--minutes", type=_POSITIVE, help="Length of the run in CPU time, in place of --steps.")
@click.option("--learning-rate", type=_POSITIVE, help="By default the recipe's; a tenth with --start-from.")
@click.option("--start-from", help="A checkpoint to fine-tune, or `shipped`.")
@click.option("--backgrounds", type=Path, help="Photos without codes, to generate scenes on.")
@click.option("--labels", multiple=True, help="A labelled set to train on; may be repeated.")
@click.option(
    "--generated", type=click.FloatRange(0, 1), default=0.5, help="Share of scenes beside --labels."
)
@click.option("--fold", type=click.IntRange(1, 5), help="Keep this fifth of --labels back, and test on it.")
@click.option("--patience", type=click.IntRange(0), default=10, help="Epochs without gain; 0 never stops.")
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("--threads", type=click.IntRange(1), default=1)
def main(
    name: str,
    out: Path,
    steps: int | None,
    minutes: float | None,
    learning_rate: float | None,
    start_from: str | None,
    backgrounds: Path | None,
    labels: tuple[str, ...],
    generated: float,
    fold: int | None,
    patience: int,
    seed: int,
    threads: int,
) -> None:
    torch.set_num_threads(threads)
    cv2.setNumThreads(threads)
    recipe = load_recipe(name)
    recipe.backgrounds = backgrounds
    if labels and not isinstance(recipe, LocalizerRecipe):
        raise click.UsageError(f"{name} trains on generated data only")
    if fold is not None and not labels:
        raise click.UsageError("--fold needs --labels")
    try:
        out.mkdir(parents=True, exist_ok=True)
        if isinstance(recipe, Procedure):
            recipe.train(seed, out)
            return
        rate = learning_rate or recipe.learning_rate * (_FINE_TUNING_RATE if start_from else 1)
        plan, path = Plan(steps or recipe.steps, rate, minutes, seed), out / f"{name}.pt"
        if not labels:
            fit(recipe, starting_point(name, path, start_from), plan, path)
            return
        _fit_labelled(recipe, plan, path, start_from, _split(labels, fold, patience), generated, patience)
    except (EdgeError, OSError) as error:
        raise click.ClickException(str(error)) from error


def _split(labels: tuple[str, ...], fold: int | None, patience: int) -> Split:
    sets = [load_set(spelling) for spelling in labels]
    for problem in (problem for each in sets for problem in each.problems):
        click.echo(problem, err=True)
    return Split.of([picture for each in sets for picture in each.pictures], fold, validate=patience > 0)


def _fit_labelled(
    recipe: Recipe,
    plan: Plan,
    path: Path,
    start_from: str | None,
    split: Split,
    generated: float,
    patience: int,
) -> None:
    assert isinstance(recipe, LocalizerRecipe)
    recipe.labelled, recipe.labelled_share = LabelledViews(split.training), 1 - generated
    # An epoch is the paper's, in batches of 16, but long enough for a small set to show a gain.
    stopping = EarlyStopping(recipe, split.validation, max(100, len(split.training) // 16), patience)
    state = starting_point(path.stem, path, start_from)
    network = fit(recipe, state, plan, path, stopping if patience else None)
    if patience:
        click.echo(f"validation: F1 {stopping.best_score:.3f} at step {stopping.best_step}")
    if split.test:
        click.echo(f"test: F1 {measure(recipe, network, split.test):.3f} on {len(split.test)} pictures")


main.help = f"Train the model NAME: {', '.join(RECIPES)}."

if __name__ == "__main__":
    main()
