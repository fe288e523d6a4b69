"""Events as a stream of bytes: JSON Lines, or text between a prefix and a suffix, as PLCs expect it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from edge.errors import EdgeError
from edge.service.config import Config
from edge.service.events import Event
from edge.service.outputs import OutputConfig
from edge.service.outputs.template import FrameTemplate

_IN_ESCAPES = set("\\x0123456789abcdef")
_CONTROLS = {chr(code) for code in range(32)} - {"\x1d"}  # GS separates the fields of GS1 data.


@dataclass(frozen=True, kw_only=True)
class FramedConfig(OutputConfig):
    format: Literal["json", "text"] | None = None
    template: str | None = None
    prefix: str = ""
    suffix: str = "\r\n"
    separator: str = "\t"
    no_read: str = "NOREAD"

    def __post_init__(self) -> None:
        if self.template is not None and self.format == "json":
            raise EdgeError('template needs format = "text"')
        self.encoder()
        if self.rejected and self._is_text and not self._tells_kinds_apart:
            raise EdgeError(
                "rejected needs a template with {kind} or {verdict}, or a refused read would look good"
            )

    @property
    def _is_text(self) -> bool:
        return self.format == "text" or self.template is not None

    @property
    def _tells_kinds_apart(self) -> bool:
        return bool({"kind", "verdict"} & set(FrameTemplate(self.template or "").fields))

    def check_against(self, config: Config) -> None:
        FrameTemplate(self.template or "").check([code.name for code in config.record.codes])

    def wants(self, event: Event) -> bool:
        return super().wants(event) and (event.kind != "left" or not self._is_text or self._tells_kinds_apart)

    def encoder(self) -> Callable[[Sequence[Event]], bytes]:
        framing = Framing(self.prefix, self.suffix, self.separator, self.no_read, self.template)
        if self._is_text:
            return framing.of_events
        return lambda answer: "".join(event.as_json() + "\n" for event in answer).encode()


class Framing:
    r"""Content cannot forge it: backslashes, and a character of each delimiter, are written as \xNN."""

    def __init__(
        self, prefix: str, suffix: str, separator: str, no_read: str, template: str | None = None
    ) -> None:
        self._template = None if template is None else FrameTemplate(template)
        delimiters = [("suffix", suffix), ("separator", separator)] + [("prefix", prefix)] * bool(prefix)
        escaped = _CONTROLS | {"\\"}
        if self._template:
            literals = self._template.literals
            delimiters += (("template's text between two fields", each) for each in literals[1:-1] if each)
            escaped |= {each for each in "".join(literals) if not each.isalnum()}
            if "\\" in "".join(literals):
                raise EdgeError(r'template must hold no backslash; for a tab, write "\t" in double quotes')
        for key, delimiter in delimiters:
            candidates = set(delimiter) - _IN_ESCAPES
            if not candidates or not delimiter.isascii():
                raise EdgeError(f"{key} must be ASCII, with a character besides \\, x, 0 to 9 and a to f")
            escaped.add(min(candidates, key=lambda each: (each.isalnum(), each not in _CONTROLS, each)))
        self._escapes = {ord(each): _escape(each) for each in escaped}
        self._prefix, self._suffix, self._separator, self._no_read = prefix, suffix, separator, no_read

    def __call__(self, texts: Sequence[str | None]) -> bytes:
        """None is a code that was not read."""
        return self._frame(
            [self._no_read if each is None else self._protect(each) for each in texts or [None]]
        )

    def of_events(self, answer: Sequence[Event]) -> bytes:
        if self._template:
            return self._frame([self._template.fill(each, self._protect, self._no_read) for each in answer])
        if answer[0].kind == "record":
            return self([*answer[0].details["codes"].values(), answer[0].verdict])
        return self([each.text for each in answer])

    def _frame(self, items: Sequence[str]) -> bytes:
        return (self._prefix + self._separator.join(items) + self._suffix).encode()

    def _protect(self, text: str) -> str:
        if text and text == self._no_read:
            return _escape(text[0]) + text[1:].translate(self._escapes)
        return text.translate(self._escapes)


def _escape(character: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in character.encode())
