"""What the recipes of all network localizers share."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import nn

from edge.geometry import as_corners
from edge.locate import Localizer
from edge.locate.networks.yolo import PADDING
from tools.evaluation.matching import box_ious, match_rows, precision_recall_f1, upright_boxes
from tools.scenes.scene import SceneGenerator
from tools.scenes.stock import fit
from tools.training.labelled import LabelledViews
from tools.training.localizers.pictures import Outlined
from tools.training.recipe import Recipe, Run

CALIBRATION_SEED = 10**9


class LocalizerRecipe(Recipe):
    labelled: LabelledViews | None = None
    labelled_share = 0.0
    """Of the training pictures; the rest are generated."""

    @abstractmethod
    def localizer(self, run: Run) -> Localizer:
        """What the Reader makes of this network."""

    def deployed(self, network: nn.Module) -> nn.Module:
        """The network as it is exported."""
        return network

    def labelled_view(self, rng: np.random.Generator, side: int, longest: int | None) -> Outlined | None:
        """If it is the user's pictures' turn: a part of one, which the localizer sees at most this long."""
        if self.labelled and rng.random() < self.labelled_share:
            return self.labelled.view(rng, side, longest)
        return None

    def quality(self, run: Run) -> float:
        return f1_score(self.localizer(run), drawn_scenes(100))


@cache
def drawn_scenes(count: int) -> list[Outlined]:
    scenes = SceneGenerator(CALIBRATION_SEED + 1, finest_module=1.5)
    return [Outlined.of(scenes.scene(640, 480)) for _ in range(count)]


def f1_score(localizer: Localizer, pictures: Iterable[Outlined]) -> float:
    """At IoU 0.5 of the upright boxes."""
    matched = found = labelled = 0
    for each in pictures:
        regions = upright_boxes([region.corners for region in localizer(each.picture).regions])
        codes = upright_boxes([as_corners(outline.corners) for outline in each.outlines])
        matched += len(match_rows(box_ious(regions, codes), 0.5))
        found, labelled = found + len(regions), labelled + len(codes)
    return precision_recall_f1(matched, found, labelled)[2]


class PixelRecipe(LocalizerRecipe):
    """A network that sees the pixels of the whole frame, shrunk to `size`."""

    size: int

    def views(self, seed: int, side: int) -> Iterator[Outlined]:
        """Square pictures, with codes as they look at that size."""
        rng = np.random.default_rng(seed)
        scenes = SceneGenerator(seed, self.backgrounds, finest_module=0.9, widest=side)
        while True:
            if view := self.labelled_view(rng, side, self.size):
                yield view
                continue
            drawn = round(side * rng.uniform(1, 1.6))  # Shrinking sharpens, and hides noise.
            if rng.random() < 0.08:
                view = Outlined.of(scenes.close_up(drawn, drawn))
            else:
                view = Outlined.of(scenes.scene(drawn, drawn if rng.random() < 0.7 else drawn * 3 // 4))
            zoom = side / max(view.picture.shape)
            seen = fit(view.picture, view.picture.shape[1] * zoom, view.picture.shape[0] * zoom)
            start = (side - np.array(seen.shape)) // 2
            picture = np.pad(seen, np.stack([start, side - start - seen.shape], 1), constant_values=PADDING)
            matrix = np.array([(zoom, 0, start[1]), (0, zoom, start[0])])
            yield Outlined(picture, [outline.moved(matrix) for outline in view.outlines])

    def samples(self, side: int) -> list[NDArray[Any]]:
        return [
            view.picture[None, :, :, None] / 255 for view in islice(self.views(CALIBRATION_SEED, side), 32)
        ]
