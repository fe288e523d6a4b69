"""Finding start and stop strings in what a PLC sends."""

import re
from collections.abc import Iterator
from typing import Literal

Meaning = Literal["start", "stop", "unknown"]

_FRAMING = rb"[\x00\x02\x03\r\n]"  # NUL, STX, ETX, CR and LF may surround any string.
_LINE_END = re.compile(rb"\x03(\r\n?|\n)?|\r\n?|\n")
_LONGEST_MESSAGE = 256
_SECONDS_FOR_A_LONGER_STRING = 0.1  # After "T", where "T OFF" is the other string.
_SECONDS_FOR_THE_REST = 2.0


class Listener:
    """For one connection. Without a start string, each line is a start, as is a frame that ends in ETX."""

    def __init__(self, start: str | None, stop: str | None) -> None:
        strings: dict[str | None, Meaning] = {start: "start", stop: "stop"}
        self._meanings = {text.encode(): meaning for text, meaning in strings.items() if text}
        longest_first = sorted(self._meanings, key=len, reverse=True)
        any_string = b"|".join(map(re.escape, longest_first))
        # A string counts only as a whole message, or "TRIGGER OFF" would be "TRIGGER".
        self._command = re.compile(rb"(?:%b)(?:(?<=%b)|(?=(?:%b)*(?:%b|\Z)))" % ((any_string, _FRAMING) * 2))
        self._pending = self._last_end = b""
        self._heard = 0.0

    def hear(self, data: bytes, now: float) -> list[tuple[Meaning, bytes]]:
        self._pending, self._heard = self._pending + data, now
        return list(self._commands(is_whole=not data) if self._meanings else self._lines(is_whole=not data))

    def lapse(self, now: float) -> list[tuple[Meaning, bytes]]:
        """What silence has brought to an end."""
        patience = _SECONDS_FOR_A_LONGER_STRING if self._pending in self._meanings else _SECONDS_FOR_THE_REST
        return self.hear(b"", now) if self._pending and now - self._heard > patience else []

    def _commands(self, is_whole: bool) -> Iterator[tuple[Meaning, bytes]]:
        while pending := self._pending:
            if not is_whole and any(each.startswith(pending) and each != pending for each in self._meanings):
                return
            if command := self._command.match(pending):
                self._pending = pending[command.end() :]
                yield self._meanings[command[0]], command[0]
            elif framing := re.search(_FRAMING, pending):
                self._pending = pending[framing.start() or 1 :]
                if framing.start():
                    yield "unknown", pending[: framing.start()]
            elif is_whole or len(pending) > _LONGEST_MESSAGE:
                self._pending = b""
                yield "unknown", pending
            else:
                return

    def _lines(self, is_whole: bool) -> Iterator[tuple[Meaning, bytes]]:
        while end := _LINE_END.search(self._pending):
            message, self._pending = self._pending[: end.start()], self._pending[end.end() :]
            # The rest of a line's ending may come in the next packet.
            is_rest = self._last_end and not message and _LINE_END.fullmatch(self._last_end + end[0])
            self._last_end = self._last_end + end[0] if is_rest else end[0]
            if not is_rest:
                yield "start", message
        if self._pending and (is_whole or len(self._pending) > _LONGEST_MESSAGE):
            message, self._pending, self._last_end = self._pending, b"", b""
            yield "unknown", message
