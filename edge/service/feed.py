"""Handing frames to the main loop: every one of a file, and the newest of a live source."""

import logging
import threading
import time
from collections.abc import Generator
from dataclasses import replace

from edge.errors import EdgeError
from edge.service.retry import Trouble
from edge.service.sources import Frame, Source
from edge.text import printable

_logger = logging.getLogger(__name__)
_TICK_SECONDS = 0.05
_SECONDS_STUCK_BEFORE_EXIT = 60


class Feed:
    def __init__(self, source: Source, stall_seconds: float) -> None:
        self.source = source
        self.trouble = Trouble(printable(source.name))
        self.dropped = 0
        self.bad_items = 0
        self._stall_seconds = stall_seconds
        self._changed = threading.Condition()
        self._newest: Frame | None = None
        self._in_use = False
        self._ended = False
        self._error: Exception | None = None
        self._stopping = threading.Event()
        self._progress = self._last_frame = time.monotonic()

    def frames(self) -> Generator[Frame | None, None, None]:
        """A frame is valid until the next is asked for. None is a tick, while a live source has nothing."""
        return self._newest_frames() if self.source.is_live else self._every_frame()

    def _every_frame(self) -> Generator[Frame | None, None, None]:
        with self.source.open() as items:
            for item in items:
                if isinstance(item, EdgeError):
                    _logger.error("%s", item)
                    self.bad_items += 1
                else:
                    yield item

    def _newest_frames(self) -> Generator[Frame | None, None, None]:
        thread = threading.Thread(target=self._capture, name="capture", daemon=True)
        thread.start()
        try:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._newest or self._ended, _TICK_SECONDS)
                    frame, self._newest, ended = self._newest, None, self._ended
                    self._in_use = frame is not None
                if frame is None and ended:
                    break
                if frame is None:
                    self._check_progress()
                try:
                    yield frame
                finally:
                    with self._changed:
                        if frame:
                            frame.release()
                        self._in_use = False
                        self._changed.notify_all()
            if self._error:
                raise self._error
        finally:
            self._stopping.set()
            thread.join(2)

    def _check_progress(self) -> None:
        if not self.source.is_device:
            return
        now, cause = time.monotonic(), self.trouble.cause
        if self.source.needs_restart and cause and now - self._last_frame > _SECONDS_STUCK_BEFORE_EXIT:
            raise EdgeError(f"{self.source.name}: {cause}; ending, so that a new start looks for it afresh")
        # A driver can hang inside a call, where the capture thread cannot notice.
        silence = now - self._progress
        if silence > self._stall_seconds + _SECONDS_STUCK_BEFORE_EXIT:
            raise EdgeError(f"{self.source.name}: its driver hangs, which only a restart of edge can cure")
        if silence > self._stall_seconds + 1 and not self.trouble.cause:
            self.trouble.failed(TimeoutError(f"no frame for {self._stall_seconds:g} s"))

    def _capture(self) -> None:
        while not self._stopping.is_set():
            try:
                self._capture_until_it_ends()
                if not self.source.is_device or self._stopping.is_set():
                    break
                raise EdgeError("the frames have stopped")
            except Exception as error:  # Camera libraries raise whatever their drivers give them.
                if not self.source.is_device:
                    self._error = error
                    break
                self._progress = time.monotonic()
                pause = self.trouble.failed(error)
            self._stopping.wait(pause)  # Out here, where the error no longer holds the camera's buffers.
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def _capture_until_it_ends(self) -> None:
        start = None
        with self.source.open() as frames:
            try:
                for frame in frames:
                    assert isinstance(frame, Frame)
                    if not self.source.is_device:  # Played at its own pace, as if a camera saw it.
                        start = start or time.monotonic() - frame.time
                        frame = replace(frame, time=start + frame.time)
                        self._stopping.wait(frame.time - time.monotonic())
                    self._offer(frame)
                    if self._stopping.is_set():
                        break
            finally:  # A camera must not close under the frames that it has lent.
                with self._changed:
                    while self._in_use or (self._newest and not self._stopping.is_set()):
                        self._changed.wait(_TICK_SECONDS)
                    self._discard_newest()

    def _offer(self, frame: Frame) -> None:
        self._progress = self._last_frame = time.monotonic()
        self.trouble.over()
        with self._changed:
            self._discard_newest()
            self._newest = frame
            self._changed.notify_all()

    def _discard_newest(self) -> None:
        if self._newest:
            self._newest.release()
            self._newest = None
            self.dropped += 1
