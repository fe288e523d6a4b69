"""A bounded folder of crops that were located but never read."""

import time
from collections import deque
from pathlib import Path

import cv2

from edge.errors import EdgeError
from edge.frames import Gray
from edge.service.retry import Trouble

CROP_NAME = f"unread-{'[0-9]' * 9}-*Z.png"


class UnreadFolder:
    """Deletes only files with its own kind of name. They are numbered, since the clock jumps."""

    def __init__(self, folder: Path, most: int) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._files = deque(sorted(folder.glob(CROP_NAME)))
        except OSError as error:
            raise EdgeError(f"tracking.unread_folder {folder}: {error.strerror}") from None
        self._folder, self._most = folder, most
        self._number = int(self._files[-1].name.split("-")[1]) if self._files else 0
        self._trouble = Trouble("tracking.unread_folder")

    def add(self, crop: Gray, when: float) -> str | None:
        """The file's name, if it could be written."""
        self._number += 1
        name = f"unread-{self._number:09}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime(when))}.png"
        self._files.append(self._folder / name)
        try:
            while len(self._files) > self._most:
                self._files.popleft().unlink(missing_ok=True)
            self._files[-1].write_bytes(cv2.imencode(".png", crop)[1].tobytes())
        except OSError as error:
            self._trouble.failed(OSError(error.strerror))
            return None
        self._trouble.over()
        return name
