"""Sources of frames. Each kind is a module with `frames(config)`, a context that gives an iterator."""

import logging
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from edge.errors import EdgeError
from edge.frames import Gray
from edge.pictures import is_animated_gif, is_picture
from edge.service.config import Config
from edge.service.network import without_secrets

_logger = logging.getLogger(__name__)
# The kinds that are known by their names. Devices never end, and are reopened when they fail.
_FINITE = {
    "demo": r"demo(:[1-9]\d{0,5}|:endless)?",
    "video": r"(?i)file://.*|https?://[^?#]*/[^?#]*\.(mp4|m4v|mov|avi|mkv|webm)([?#].*)?",
}
_DEVICES = {"picamera": r"camera(:\d+)?", "usb": r"\d+|/dev/(video|v4l/).*", "stream": r"\w+://.*"}


@dataclass(frozen=True)
class Frame:
    image: Gray
    time: float
    """Seconds on the source's own clock: a video's time, or the monotonic clock when live."""
    picture: str | None = None
    """The file's name, if this is a picture that has nothing to do with its neighbours."""
    release: Callable[[], None] = lambda: None
    """Hands the image's memory back."""


@dataclass(frozen=True)
class Source:
    name: str
    open: Callable[[], AbstractContextManager[Iterator[Frame | EdgeError]]]
    """The iterator gives an error for one bad item that the rest can do without."""
    is_device: bool
    is_live: bool
    """Frames come at their own pace, and the newest wins."""
    needs_restart: bool = False
    """Only a new process is sure to find this device again."""


def find_source(config: Config) -> Source:
    kind = _kind_of(config.source)
    module = import_module(f"{__name__}.{kind}")
    if kind == "picamera":
        module.import_picamera2()  # Waiting would not bring a missing library.
    is_live = kind in _DEVICES or kind == "demo" or (kind == "video" and config.realtime)
    return Source(
        without_secrets(config.source),
        lambda: module.frames(config),
        is_device=kind in _DEVICES,
        is_live=is_live,
        needs_restart=kind == "picamera",  # libcamera and picamera2 look at the hardware once.
    )


def exposure_time(stamp: float) -> float:
    """A driver's time stamp if it is on the monotonic clock, and otherwise now."""
    now = time.monotonic()
    return stamp if 0 <= now - stamp < 1 else now


def report_difference(
    camera: str, key: str, asked: float | Sequence[int], given: float | Sequence[int]
) -> None:
    shown = [
        "×".join(map(str, each)) if isinstance(each, Sequence) else f"{each:g}" for each in (given, asked)
    ]
    _logger.warning("%s gives %s where camera.%s asks for %s", camera, shown[0], key, shown[1])


def _kind_of(name: str) -> str:
    for kind, pattern in (_FINITE | _DEVICES).items():
        if re.fullmatch(pattern, name):
            return kind
    if not os.path.exists(name):  # noqa: PTH110
        raise EdgeError(
            f"there is no source {name!r}: name a video, a folder, a URL, camera, /dev/video0 or demo"
        )
    path = Path(name)
    return (
        "folder" if path.is_dir() or (is_picture(path, pdfs=True) and not is_animated_gif(path)) else "video"
    )
