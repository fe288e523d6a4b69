"""The generated belt: `demo`, `demo:N` for N labels, or `demo:endless`."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from edge.draw.belt import FRAMES_A_SECOND, Belt
from edge.service.config import Config
from edge.service.sources import Frame

_LABELS = 30
_PLANTED = {5: "distance", 9: "tears"}
"""One label that no single frame shows, and one that cannot be read."""


@contextmanager
def frames(config: Config) -> Iterator[Iterator[Frame]]:
    length = config.source.partition(":")[2]
    if length == "endless":
        belts = (Belt(_LABELS, seed, planted=_PLANTED) for seed in count())
    else:
        belts = (each for each in [Belt(int(length or _LABELS), planted=_PLANTED)])
    images = (belt.frame(index) for belt in belts for index in range(len(belt)))
    yield (Frame(image, index / FRAMES_A_SECOND) for index, image in enumerate(images))
