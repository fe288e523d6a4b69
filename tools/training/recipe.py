"""What a recipe provides, and the table of recipes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from torch import Tensor, nn

# Each module of this package has a `recipe`, and is imported only when chosen.
RECIPES: dict[str, str] = {
    "bars": "restorers.linear",
    "matrix": "restorers.matrix",
    "marks": "restorers.marks",
    "mosaic": "restorers.mosaic",
    "tiny": "localizers.tiny",
    "zharkov": "localizers.zharkov",
    "yolo-nano": "localizers.yolo",
    "block-net": "localizers.block_net",
    "dct-net": "localizers.dct_net",
    "zamberletti": "localizers.zamberletti",
    "cascade": "localizers.cascade",
}

Batch = Sequence[Any]
"""Arrays or tensors. Pictures are batch × channels × height × width."""
Run = Callable[[NDArray[Any]], list[NDArray[Any]]]
"""A network, float or int8, as the runtime presents it: real numbers, channels last, in and out."""


@dataclass(frozen=True)
class Export:
    """One model file."""

    name: str
    network: nn.Module
    """Takes one four-dimensional tensor and returns a tensor or a tuple of them, channels first."""
    samples: Sequence[NDArray[Any]]
    """Calibration inputs, channels last, all of the shape to export."""
    description: dict[str, Any]
    """Stored in the file. `task` says what kind of model it is."""
    quality: Callable[[Run], float]
    """From 0 to 1, on fixed generated data."""
    tolerance: float = 0.02
    """The quality that quantization may cost."""


class Trainable:
    backgrounds: Path | None = None
    """The user's photos to generate scenes on."""


class Recipe(Trainable, ABC):
    """A PyTorch network with its data."""

    steps = 10_000
    learning_rate = 3e-3
    weight_decay = 0.01

    @abstractmethod
    def network(self) -> nn.Module: ...

    @abstractmethod
    def batches(self, seed: int) -> Iterator[Batch]:
        """Endless. A resumed run asks with a new seed."""

    @abstractmethod
    def loss(self, network: nn.Module, batch: Sequence[Tensor]) -> Tensor:
        """The network's outputs are float32, though it may have computed them in bfloat16."""

    @abstractmethod
    def exports(self, network: nn.Module) -> list[Export]: ...


class Procedure(Trainable, ABC):
    """A model that is not fitted by gradient descent, and needs no export."""

    @abstractmethod
    def train(self, seed: int, folder: Path) -> None:
        """Write the finished model into `folder`."""


def load_recipe(name: str) -> Recipe | Procedure:
    return import_module(f"tools.training.{RECIPES[name]}").recipe
