"""Localizers: each takes a frame and returns the places that may hold a code."""

from collections.abc import Callable
from importlib import import_module

from edge.errors import EdgeError
from edge.frames import Gray
from edge.results import Located
from edge.settings import Settings

Localizer = Callable[[Gray], Located]
MAX_REGIONS = 2000
"""A frame gives at most this many regions: the best."""

# Each module has `create(settings) -> Localizer` and is imported only when chosen.
_MODULES: dict[str, str] = {
    "tiny": "network",
    "zharkov": "network",
    "yolo-nano": "network",
    "gallo": "published.gallo",
    "soros": "published.soros",
    "yun": "published.yun",
    "zamberletti": "published.zamberletti",
    "tekin": "published.tekin",
    "scanline": "published.scanline",
    "hough": "published.hough",
    "bottom-hat": "published.bottom_hat",
    "hit-or-miss": "published.hit_or_miss",
    "min-max": "published.min_max",
    "circular": "published.tiled.circular",
    "runlength": "published.tiled.runlength",
    "clustering": "published.tiled.clustering",
    "distance": "published.tiled.distance",
    "contrast": "published.tiled.contrast",
    "histogram": "published.tiled.histogram",
    "block-net": "published.trained.block_net",
    "dct-net": "published.trained.dct_net",
    "cascade": "published.trained.cascade",
    "fuzzy": "published.tiled.fuzzy",
    "ensemble": "published.ensemble",
}


def localizers() -> list[str]:
    """Every name that `localizer=` takes, besides the path of a model."""
    return list(_MODULES)


def create_localizer(settings: Settings) -> Localizer:
    name = settings.localizer
    module = "network" if name.lower().endswith(".tflite") else _MODULES.get(name)
    if module is None:
        raise EdgeError(f"unknown localizer {name!r}; use a .tflite file or one of {', '.join(_MODULES)}")
    return import_module(f"edge.locate.{module}").create(settings)
