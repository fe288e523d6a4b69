"""Trouble with something that is tried again and again."""

import logging
import time

_logger = logging.getLogger(__name__)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5.0


class Trouble:
    """Reports each new cause once, and the recovery, and lengthens the pause between tries."""

    def __init__(self, subject: str) -> None:
        self.subject = subject
        self.cause: str | None = None
        self.count = 0
        self._pause = self._began = 0.0

    @property
    def seconds(self) -> float:
        """How long it has lasted, or 0."""
        return time.monotonic() - self._began if self.cause else 0.0

    def failed(self, error: BaseException) -> float:
        """The seconds to wait before the next try."""
        cause = str(error) or type(error).__name__
        if self.cause is None:
            self._began = time.monotonic()
        if cause != self.cause:
            _logger.warning("%s: %s; trying again", self.subject, cause)
        self.cause = cause
        self.count += 1
        self._pause = min(max(2 * self._pause, _FIRST_PAUSE), _LONGEST_PAUSE)
        return self._pause

    def over(self) -> None:
        if self.cause is not None:
            _logger.warning("%s: working again", self.subject)
        self.cause, self._pause = None, 0.0
