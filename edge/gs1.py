"""The fields of GS1 data. biip is imported only for a code that holds some."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from edge.errors import EdgeError

if TYPE_CHECKING:
    from datetime import date

    from biip.gs1_element_strings import GS1ElementString

_GS1_SYMBOLOGY_IDS = {"]C1", "]e0", "]d2", "]d5", "]Q3", "]Q4", "]z1"}
# A primary key and the start of a company's prefix, which a date in a path, such as /2027/01/15, lacks.
_DIGITAL_LINK = re.compile(r"https?://[^?#]+/(0[01]|25[35]|40[12]|41[457]|80[01]\d)/\d{6}", re.IGNORECASE)
_SEPARATOR = "\x1d"


class Gs1(NamedTuple):
    """Fields, or what is wrong with them, or neither for a code that is not GS1 data."""

    fields: Mapping[str, str] | None = None
    error: str | None = None


@lru_cache(64)
def parse_gs1(text: str, symbology_id: str) -> Gs1:
    is_marked = symbology_id in _GS1_SYMBOLOGY_IDS
    if not is_marked and not _DIGITAL_LINK.match(text):
        return Gs1()
    from biip import ParseError
    from biip.gs1_digital_link_uris import GS1DigitalLinkURI

    fields: dict[str, str] = {}
    try:
        for element in _elements(text) if is_marked else GS1DigitalLinkURI.parse(text).element_strings:
            if error := element.gtin_error or element.sscc_error or element.gln_error:
                raise ValueError(error)
            if fields.setdefault(element.ai.ai, element.value) != element.value:
                raise ValueError(f"GS1 AI ({element.ai.ai}) has two values.")
    except (ParseError, ValueError) as error:
        return Gs1(error=str(error))
    return Gs1(fields) if fields else Gs1(error="There is no field.")


def _elements(text: str) -> "Iterator[GS1ElementString]":
    """biip's own loop would take the end of an overlong lot for another field."""
    from biip.gs1_element_strings import GS1ElementString

    for rest in text.split(_SEPARATOR):
        while rest:
            element = GS1ElementString.extract(rest)
            rest = rest[len(element) :]
            if rest and element.ai.separator_required:
                raise ValueError(
                    f"GS1 AI ({element.ai.ai}) is too long, or has a character that it must not."
                )
            yield element


def date_of(identifier: str, value: str) -> "date | None":
    """Of a valid field. Day 00 is the month's last."""
    from biip.gs1_element_strings import GS1ElementString

    return GS1ElementString.parse(identifier + value).date


def check_field(key: str, identifier: str, value: str | None = None) -> None:
    """For a configuration, in which a mistake would silently match nothing."""
    from biip import ParseError
    from biip.gs1_application_identifiers import GS1ApplicationIdentifier

    try:
        is_known = GS1ApplicationIdentifier.extract(identifier).ai == identifier
    except ParseError:
        is_known = False
    if not is_known:
        raise EdgeError(f'{key}: {identifier!r} is no GS1 application identifier, such as "01" or "17"')
    if value is not None and (parsed := parse_gs1(identifier + value, "]C1")).fields != {identifier: value}:
        raise EdgeError(
            f"{key}: no code can have that in ({identifier}). {parsed.error or 'It is too long.'}"
        )


def title_of(identifier: str) -> str:
    """The standard's short name of a valid field, such as BATCH/LOT."""
    from biip.gs1_application_identifiers import GS1ApplicationIdentifier

    return GS1ApplicationIdentifier.extract(identifier).data_title
