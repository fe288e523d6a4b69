"""Keeping a second daemon out of a log, by whatever name it comes."""

import fcntl
import os
from pathlib import Path
from typing import BinaryIO

from edge.errors import EdgeError


def is_being_written(path: Path) -> bool:
    try:
        with Path(f"{path.resolve()}.lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


class Lock:
    """Holds the log's name, which outlasts a new file, and the file, which may have other names."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._name = self._take(Path(f"{path}.lock"))
        self._file: BinaryIO | None = None

    def hold_file(self) -> None:
        """Take the file that now has the log's name, or make it."""
        if not self._file or self.file_has_moved():
            self.release_file()
            self._file = self._take(self._path)

    def file_has_moved(self) -> bool:
        try:
            return bool(self._file and not os.path.samestat(os.fstat(self._file.fileno()), self._path.stat()))
        except FileNotFoundError:
            return True

    def release_file(self) -> None:
        """Only while not connected: closing any descriptor of a file drops SQLite's locks on it."""
        if self._file:
            self._file.close()
            self._file = None

    def close(self) -> None:
        self.release_file()
        self._name.close()

    def _take(self, path: Path) -> BinaryIO:
        held = path.open("ab")
        try:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            held.close()
            raise EdgeError(
                f"another `edge run` is writing {self._path}; give this one its own --log"
            ) from None
        return held
