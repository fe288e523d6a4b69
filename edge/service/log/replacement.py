"""Putting a new file in the log's place, so that a power cut at any moment leaves one of the two whole."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Literal

from edge.service.log import file

_logger = logging.getLogger(__name__)
Purpose = Literal["salvaged", "copied"]


@contextmanager
def drafting(path: Path, purpose: Purpose) -> Iterator[sqlite3.Connection]:
    """A connection to a blank file. If the block ends well, `complete` will make that file the log."""
    draft = _draft_of(path)
    draft.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(draft)) as connection:
            connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            yield connection
            connection.commit()
        flush_draft(path)
        draft.rename(f"{path}.{purpose}")
    finally:
        draft.unlink(missing_ok=True)


def flush_draft(path: Path) -> None:
    _flush(_draft_of(path))


def _is_pending(path: Path) -> bool:
    return Path(f"{path}.salvaged").exists() or Path(f"{path}.copied").exists()


def complete(path: Path) -> None:
    """Move a finished draft into place. A damaged file is kept under another name."""
    _draft_of(path).unlink(missing_ok=True)
    if not _is_pending(path):
        return
    _flush(path.parent)
    with file.OPENING:
        if (finished := Path(f"{path}.salvaged")).exists():
            _set_aside(path)
        else:
            finished = Path(f"{path}.copied")
            remove_side_files(path)
        _flush(path.parent)
        finished.rename(path)
    _flush(path.parent)


def remove_side_files(path: Path) -> None:
    for suffix in ("-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def _set_aside(path: Path) -> None:
    names = (Path(f"{path}.damaged-{number}") for number in count(1))
    aside = next(name for name in names if not name.exists())
    with suppress(FileNotFoundError):
        Path(f"{path}-wal").rename(f"{aside}-wal")
    remove_side_files(path)
    with suppress(FileNotFoundError):
        path.rename(aside)
        _logger.error("the damaged file is set aside as %s", aside)


def _draft_of(path: Path) -> Path:
    return Path(f"{path}.draft")


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
