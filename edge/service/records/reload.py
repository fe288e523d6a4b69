"""Taking a new batch's rules while frames go on being read."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import fields, replace

from edge.errors import EdgeError
from edge.service.config import Config
from edge.service.records.rules import Rules

_logger = logging.getLogger(__name__)
_RELOADED = ("accept", "record")


class Reloader:
    """The file is read on a thread of its own, and the main loop takes the result between two frames."""

    def __init__(self, config: Config, load: Callable[[], Config]) -> None:
        self.is_wanted = False
        self.problem: str | None = None
        """With the last reload."""
        self._config, self._load = config, load
        self._loading: Future[tuple[Config, Rules]] | None = None

    def poll(self) -> tuple[Config, Rules] | None:
        if not self._loading and self.is_wanted:
            self.is_wanted, self._loading = False, Future()
            threading.Thread(target=self._read, args=(self._loading,), name="reload", daemon=True).start()
        if not self._loading or not self._loading.done():
            return None
        loading, self._loading = self._loading, None
        try:
            config, rules = loading.result()
        except EdgeError as error:
            self.problem = f"the reload failed, so the old rules stay: {error}"
            _logger.error("%s", self.problem)
            return None
        names = (each.name for each in fields(Config) if each.name not in _RELOADED)
        others = ", ".join(name for name in names if getattr(config, name) != getattr(self._config, name))
        self.problem = f"the rules are reloaded, but changes to {others} need a restart" if others else None
        _logger.warning("%s", self.problem or "the rules are reloaded")
        return config, rules

    def _read(self, loading: Future[tuple[Config, Rules]]) -> None:
        try:
            config = self._load()
            if bool(config.record.codes) != bool(self._config.record.codes):
                raise EdgeError("turning records on or off needs a restart")
            replace(self._config, record=config.record)  # The running outputs' templates must still fit.
            loading.set_result((config, Rules(config.record, self._config.log.path)))
        except Exception as error:
            loading.set_exception(error)
