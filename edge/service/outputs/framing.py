"""Text between a prefix and a suffix, as PLCs expect it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from edge.errors import EdgeError
from edge.service.events import Event
from edge.service.outputs import OutputConfig

_IN_ESCAPES = set("\\x0123456789abcdef")
_CONTROLS = {chr(code) for code in range(32)} - {"\x1d"}  # GS separates the fields of GS1 data.


@dataclass(frozen=True, kw_only=True)
class FramedConfig(OutputConfig):
    """An output that writes a stream of bytes."""

    format: Literal["json", "text"] = "json"
    prefix: str = ""
    suffix: str = "\r\n"
    separator: str = "\t"
    no_read: str = "NOREAD"

    def __post_init__(self) -> None:
        self.encoder()

    def encoder(self) -> Callable[[Sequence[Event]], bytes]:
        framing = Framing(self.prefix, self.suffix, self.separator, self.no_read)
        if self.format == "json":
            return lambda answer: "".join(event.as_json() + "\n" for event in answer).encode()
        return lambda answer: framing([event.text for event in answer if event.text is not None])


class Framing:
    r"""Content cannot forge it: backslashes, and one character of each delimiter, are written as \xNN."""

    def __init__(self, prefix: str, suffix: str, separator: str, no_read: str) -> None:
        escaped = _CONTROLS | {"\\"}
        for key, delimiter in (("prefix", prefix), ("suffix", suffix), ("separator", separator)):
            if key == "prefix" and not delimiter:
                continue
            candidates = set(delimiter) - _IN_ESCAPES
            if not candidates or not delimiter.isascii():
                raise EdgeError(f"{key} must be ASCII, with a character besides \\, x, 0 to 9 and a to f")
            escaped.add(min(candidates, key=lambda each: (each.isalnum(), each not in _CONTROLS, each)))
        self._escapes = {ord(each): _escape(each) for each in escaped}
        self._prefix, self._suffix, self._separator, self._no_read = prefix, suffix, separator, no_read

    def __call__(self, texts: Sequence[str]) -> bytes:
        content = self._separator.join(map(self._protect, texts)) if texts else self._no_read
        return (self._prefix + content + self._suffix).encode()

    def _protect(self, text: str) -> str:
        if text and text == self._no_read:
            return _escape(text[0]) + text[1:].translate(self._escapes)
        return text.translate(self._escapes)


def _escape(character: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in character.encode())
