"""Templates for text frames, such as `{sscc};{route};{verdict}`."""

import re
from collections.abc import Callable, Collection
from string import Formatter

from edge.errors import EdgeError
from edge.schema import nearest
from edge.service.events import Event

_OF_A_READ = ("text", "format", "symbology_id", "add_on", "gs1")
_OF_ANY_EVENT = ("kind", "verdict", "reason", "trigger", "seq", "id", "time", "device")


class FrameTemplate:
    def __init__(self, text: str) -> None:
        try:
            pieces = list(Formatter().parse(text))
        except ValueError:
            raise EdgeError(
                "template must have its braces in pairs; write {{ and }} for the braces themselves"
            ) from None
        self.literals, self.fields = [""], []
        """There is a literal before, between and after the fields."""
        for literal, name, *formatting in pieces:
            self.literals[-1] += literal
            if name is not None:
                if any(formatting) or not re.fullmatch(r"\w+(\.\d{2,4})?", name):
                    raise EdgeError(
                        "template must have a name in each pair of braces, such as {text} or {gs1.17}"
                    )
                self.fields.append(name)
                self.literals.append("")

    def check(self, codes: Collection[str]) -> None:
        """`codes` are the names of the record's, which come before the event's own keys."""
        for name, _, identifier in (field.partition(".") for field in self.fields):
            if name not in (known := (*_OF_A_READ, *_OF_ANY_EVENT, *codes)):
                raise EdgeError(
                    f"template has an unknown field {name!r}; the nearest is {nearest(name, known)!r}"
                )
            if name not in codes and bool(identifier) != (name == "gs1"):
                raise EdgeError(
                    "template must name a GS1 field as in {gs1.17}, or as in {CODE.17} for a record"
                )
            if codes and name in _OF_A_READ and name not in codes:
                raise EdgeError(f"template has {{{name}}}, which a record lacks; give its codes' names")

    def fill(self, event: Event, protect: Callable[[str], str], no_read: str) -> str:
        described = event.as_dict()
        described.setdefault("verdict", "pass" if event.kind == "read" else event.kind)
        texts = {"text": event.text, **described.get("codes", {})}
        gs1 = {"gs1": described.get("gs1", {}), **described.get("codes_gs1", {})}
        filled = self.literals[0]
        for field, literal in zip(self.fields, self.literals[1:], strict=True):
            name, _, identifier = field.partition(".")
            value = gs1.get(name, {}).get(identifier) if identifier else texts.get(name, described.get(name))
            if value is not None:
                filled += protect(str(value))
            elif not identifier and name in texts:
                filled += no_read
            filled += literal
        return filled
