"""The Reader's keywords, which are also the commands' options and the configuration's keys."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from edge.formats import parse_formats
from edge.schema import between, checked

Decoder = Literal["zxing", "zbar"]
Restore = Literal["auto", "off", "bicubic", "mosaic"]


def _setting(default: Any, description: str) -> Any:
    return field(default=default, metadata={"help": description})


@dataclass(frozen=True, kw_only=True)
class Settings:
    localizer: str = _setting("tiny", "A name from edge.localizers(), or the path of a .tflite model.")
    localizer_options: Mapping[str, float | str] | None = _setting(None, "The localizer's own parameters.")
    size: int | None = between(
        32, 16384, None, help="Longest side that the localizer sees; by default its own choice."
    )
    formats: Sequence[str] | None = _setting(None, "Symbologies to read; by default all.")
    decoder: Decoder = _setting("zxing", "The library that decodes the samples.")
    restore: Restore = _setting("auto", "How small or blurred codes are restored.")
    budget_ms: float | None = between(
        0.001, 3_600_000, None, help="Return what has been read after this time a frame."
    )
    threads: int = between(1, 256, 1, help="Threads for the localizer.")

    def __post_init__(self) -> None:
        object.__setattr__(self, "localizer", os.fspath(self.localizer))
        if self.formats is not None:
            object.__setattr__(self, "formats", parse_formats(self.formats))
        for setting in fields(Settings):
            # The localizer checks its own options.
            if (
                value := getattr(self, setting.name)
            ) is not setting.default and setting.name != "localizer_options":
                checked(setting, value)
