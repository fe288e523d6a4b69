"""The step from heat maps to oriented regions, for every localizer that ends in a map."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import NamedTuple

import cv2

from edge.formats import Kind
from edge.frames import Gray, shrink
from edge.locate import MAX_REGIONS
from edge.native import core
from edge.results import Located, Region
from edge.settings import Settings


class HeatMap(NamedTuple):
    """Where a frame looks like one kind of code, and how to cut that into regions."""

    heat: Gray
    """0 to 255 for each cell, starting at the frame's top left."""
    kind: Kind | None
    """None where the method cannot tell: then each blob's gradients decide."""
    cell: float
    """The side of a cell, in pixels of the frame that the map was made from."""
    threshold: int = 128
    """Cells with at least this heat (1 to 255) that share a side form a blob."""
    peak_ratio: float = 0.0
    """Each blob is cut down to its parts above this share of its own peak."""
    min_area: float = 256
    """Smaller blobs, in pixels, are dropped, and those not much larger score less."""
    min_score: float = 0.0
    """The score, 0 to 1, is the mean heat times how much the frame looks like bars or a grid there."""


def otsu_threshold(heat: Gray, least: int) -> int:
    """Otsu's threshold, from a sample of the cells. On a blank frame it falls no lower than `least`."""
    step = 1 + max(heat.shape) // 64
    return int(max(least, min(255, 1 + cv2.threshold(heat[::step, ::step], 0, 255, cv2.THRESH_OTSU)[0])))


def regions_from_maps(
    frame: Gray, maps: Sequence[HeatMap], seen_shape: tuple[int, ...], threads: int = 1
) -> list[Region]:
    """Regions in `frame`'s pixels, best first, from maps that were made from it at the size `seen_shape`."""
    scale_x, scale_y = frame.shape[1] / seen_shape[1], frame.shape[0] / seen_shape[0]
    return list(starmap(Region, core.find_regions(frame, maps, scale_x, scale_y, MAX_REGIONS, threads)))


@dataclass(frozen=True)
class MapLocalizer:
    """Shrinks a frame, has a method map it, and cuts the maps into regions."""

    maps: Callable[[Gray], Sequence[HeatMap]]
    """From the shrunk frame, which may be as small as 1×1. `ensemble` calls this alone."""
    settings: Settings
    default_size: int = 640

    def __call__(self, frame: Gray) -> Located:
        threads = self.settings.threads
        seen = shrink(frame, self.settings.size or self.default_size, threads)
        regions = regions_from_maps(frame, self.maps(seen), seen.shape, threads)
        if not regions and min(seen.shape) >= 64:
            # A code held close has modules wider than any method's window, and shows only from afar.
            seen = shrink(seen, max(seen.shape) // 4, threads)
            regions = regions_from_maps(frame, self.maps(seen), seen.shape, threads)
        return Located(regions, [])
