"""The pictures of `edge scan`, each decoded on another core while the one before it is read."""

import io
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from edge.errors import EdgeError
from edge.frames import Gray
from edge.pictures import list_pictures, load_pages

STANDARD_INPUT = "-"
_MOST_INPUT_BYTES = 1 << 30


class Page(NamedTuple):
    source: str
    number: int
    picture: Gray
    files_before: int


class Inputs:
    """Gives each page, and in their places the errors. The first page starts loading at once."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.sources = [source for path in paths for source in _list(path)]
        self._pages = self._load_all()
        self._loader = ThreadPoolExecutor(1)
        self._coming = self._loader.submit(next, self._pages, None)

    def __iter__(self) -> Iterator[Page | EdgeError]:
        while (page := self._coming.result()) is not None:
            self._coming = self._loader.submit(next, self._pages, None)
            yield page

    def _load_all(self) -> Iterator[Page | EdgeError]:
        for files_before, source in enumerate(self.sources):
            if isinstance(source, EdgeError):
                yield source
                continue
            try:
                for number, picture in enumerate(_load(source), 1):
                    yield Page(source, number, picture, files_before)
            except EdgeError as error:
                yield error


def _list(path: str) -> list[str | EdgeError]:
    pictures = list_pictures([path])
    if not pictures:
        return [EdgeError(f"{path}: no pictures in this folder")]
    return [path] if pictures == [Path(path)] else list(map(str, pictures))


def _load(source: str) -> Iterator[Gray]:
    if source != STANDARD_INPUT:
        return load_pages(source)
    data = io.BytesIO()
    while chunk := sys.stdin.buffer.read(1 << 20):
        data.write(chunk)
        if data.tell() > _MOST_INPUT_BYTES:
            raise EdgeError(f"standard input: past the limit of {_MOST_INPUT_BYTES >> 20} MiB")
    return load_pages(data, "standard input")
