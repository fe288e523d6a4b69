"""Find and read barcodes in camera frames."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from edge.errors import EdgeError

if TYPE_CHECKING:
    from edge import pictures as pictures
    from edge.locate import localizers
    from edge.reader import Reader
    from edge.results import Read, Region, Scan
    from edge.tracking.labels import Label, LabelEvent
    from edge.tracking.tracker import Tracker

__all__ = ["EdgeError", "Label", "LabelEvent", "Read", "Reader", "Region", "Scan", "Tracker", "localizers"]
_MODULES = {
    "Reader": "reader",
    "localizers": "locate",
    "Read": "results",
    "Region": "results",
    "Scan": "results",
    "Tracker": "tracking.tracker",
    "Label": "tracking.labels",
    "LabelEvent": "tracking.labels",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the commands can set the process up before NumPy loads."""
    if name == "pictures":
        return import_module("edge.pictures")
    if name not in _MODULES:
        raise AttributeError(f"module 'edge' has no attribute {name!r}")
    return getattr(import_module(f"edge.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES, "pictures"]
