"""Pictures, each a showing of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.errors import EdgeError
from edge.pictures import list_pictures, load_pages
from edge.service.config import Config
from edge.service.sources import Frame


@contextmanager
def frames(config: Config) -> Iterator[Iterator[Frame | EdgeError]]:
    paths = list_pictures([config.source], pdfs=True)
    if not paths:
        raise EdgeError(f"{config.source}: no pictures in this folder")
    yield _load(paths)


def _load(paths: list[Path]) -> Iterator[Frame | EdgeError]:
    for path in paths:
        try:
            for page in load_pages(path):
                yield Frame(page, 0.0, str(path))
        except EdgeError as error:
            yield error
