"""Turn checkpoints into int8 TFLite files. See docs/training.md."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import tools  # noqa: F401  First, to explain any library that is missing.

# isort: split
import click
import cv2
import torch

from edge.errors import EdgeError
from edge.tflite import MODELS
from tools.training.checkpoint import SHIPPED, Checkpoint
from tools.training.quantize import write_model
from tools.training.recipe import Recipe, load_recipe


@click.command()
@click.argument("checkpoints", type=Path, nargs=-1, required=True)
@click.option("--out", type=Path, help="Folder for the models; by default each checkpoint's own.")
@click.option("--ship", is_flag=True, help="Replace the models in models/ and their float weights.")
def main(checkpoints: tuple[Path, ...], out: Path | None, ship: bool) -> None:
    """Quantize CHECKPOINTS, and compare each with its float network."""
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    out = MODELS.resolve() if ship else out
    try:
        for source in checkpoints:
            state = Checkpoint.load(source)
            recipe = load_recipe(state.recipe)
            assert isinstance(recipe, Recipe)
            network = recipe.network()
            network.load_state_dict(state.weights)
            for export in recipe.exports(network.eval()):
                path, before, after = write_model(export, out or source.parent)
                click.echo(f"{path}: {path.stat().st_size} bytes, float {before:.3f}, int8 {after:.3f}")
            if ship:
                Checkpoint(state.recipe, state.weights).save(SHIPPED / f"{state.recipe}.pt")
    except (EdgeError, OSError) as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
