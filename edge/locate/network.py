"""Localizers that are a TFLite file: the shipped ones, or the user's."""

from importlib import import_module
from pathlib import Path

from edge.errors import EdgeError
from edge.locate import Localizer
from edge.settings import Settings
from edge.tflite import Model, shipped

# By the `task` in a file's description. Each module has `load(model, path, settings) -> Localizer`.
_MODULES = {"tiny": "tiny", "zharkov": "networks.zharkov", "yolo": "networks.yolo"}


def create(settings: Settings) -> Localizer:
    name = settings.localizer
    path = Path(name).expanduser() if name.lower().endswith(".tflite") else shipped(name)
    model = Model(path, settings.threads)
    # A shipped model may be named for its task. Ultralytics' exports carry no description of ours.
    task = name if name in _MODULES else model.description.get("task", "yolo")
    if task not in _MODULES:
        raise EdgeError(f"{path} is a model for {task!r}, not a localizer")
    return import_module(f"edge.locate.{_MODULES[task]}").load(model, path, settings)
