"""The pictures that `edge scan` was given."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from edge.errors import EdgeError
from edge.frames import Gray
from edge.pictures import list_pictures, load_pages

STANDARD_INPUT = "-"


class InputPage(NamedTuple):
    source: str
    number: int
    picture: Gray
    files_before: int
    files: int


def load_inputs(paths: Sequence[str]) -> Iterator[InputPage | EdgeError]:
    """Each page, and in their places the errors."""
    sources: list[str] = []
    for path in paths:
        pictures = list_pictures([path], pdfs=True)
        if not pictures:
            yield EdgeError(f"{path}: no pictures in this folder")
        sources += [path] if pictures == [Path(path)] else map(str, pictures)
    for index, source in enumerate(sources):
        try:
            pages = (
                load_pages(sys.stdin.buffer, "standard input")
                if source == STANDARD_INPUT
                else load_pages(source)
            )
            for number, picture in enumerate(pages, 1):
                yield InputPage(source, number, picture, index, len(sources))
        except EdgeError as error:
            yield error
