"""The restorer of part marks: `matrix`'s network, on a finer sample in which the shape of a dot shows."""

from collections.abc import Iterator

from torch import nn
from torch.nn import functional

from tools.scenes.chance import Chance
from tools.training.checkpoint import SHIPPED, Checkpoint
from tools.training.recipe import Batch
from tools.training.restorers.mark_samples import mark_pairs
from tools.training.restorers.matrix import MatrixNetwork, MatrixRecipe
from tools.training.restorers.matrix_samples import reused

_STEM_SIZE, _STRIDE = 11, 3


class MarksRecipe(MatrixRecipe):
    name = "marks"
    steps = 10_000
    learning_rate = 3e-3

    def network(self) -> nn.Module:
        """It starts as `matrix` with an enlarged stem, and so knows of lattices already."""
        weights = Checkpoint.load(SHIPPED / "matrix.pt").weights
        stem = weights["stem.0.weight"]
        enlarged = functional.interpolate(stem, _STEM_SIZE, mode="bilinear")
        weights["stem.0.weight"] = enlarged * (stem.shape[-1] / _STEM_SIZE) ** 2
        network = MatrixNetwork(_STEM_SIZE, _STRIDE)
        network.load_state_dict(weights)
        return network

    def batches(self, seed: int) -> Iterator[Batch]:
        chance = Chance(seed)
        return reused(chance.arrays, mark_pairs(chance).__next__, 12, 4)


recipe = MarksRecipe()
