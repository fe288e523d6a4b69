"""Folds and early stopping, as in section 7.2 of the BarBeR paper."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from torch import nn

from tools.evaluation.data.codes import Picture
from tools.evaluation.data.datasets import split_folds
from tools.training.labelled import outlined
from tools.training.localizers.localizer import LocalizerRecipe, f1_score
from tools.training.quantize import float_run


@dataclass(frozen=True)
class Split:
    training: list[Picture]
    validation: list[Picture]
    test: list[Picture]

    @staticmethod
    def of(pictures: Sequence[Picture], fold: int | None, validate: bool) -> "Split":
        """One fold of five, counted from 1, is kept for testing, and a quarter of the rest for validation."""
        test = [] if fold is None else split_folds(pictures)[fold - 1]
        rest = _without(pictures, test)
        validation = split_folds(rest, 4, seed=1)[0] if validate else []
        return Split(_without(rest, validation), validation, test)


def _without(pictures: Sequence[Picture], others: Sequence[Picture]) -> list[Picture]:
    paths = {other.path for other in others}
    return [picture for picture in pictures if picture.path not in paths]


def measure(recipe: LocalizerRecipe, network: nn.Module, pictures: Sequence[Picture]) -> float:
    return f1_score(recipe.localizer(float_run(recipe.deployed(network))), map(outlined, pictures))


@dataclass
class EarlyStopping:
    """Stops once F1 has not risen for `patience` epochs, and puts the best weights back."""

    recipe: LocalizerRecipe
    pictures: Sequence[Picture]
    epoch_steps: int
    patience: int
    best_score: float = -1.0
    best_step: int = 0
    best_weights: dict[str, Any] = field(default_factory=dict)

    def __call__(self, network: nn.Module, step: int, last: bool) -> bool:
        if step % self.epoch_steps == 0 or last or not self.best_weights:
            score = measure(self.recipe, network, self.pictures)
            if (
                score > self.best_score or score == self.best_score == 0
            ):  # Until it finds anything, it learns.
                self.best_score, self.best_step = score, step
                self.best_weights = deepcopy(network.state_dict())
        stop = last or step - self.best_step >= self.patience * self.epoch_steps
        if stop:
            network.load_state_dict(self.best_weights)
        return stop
