"""An event as a row of the page's history, closed or opened."""

import re
from typing import Any

from edge.gs1 import parse_gs1, title_of
from edge.service.events import Event
from edge.service.page.aiming import remedy_for
from edge.text import printable

_LONGEST_TEXT = 120


def shortened(text: str) -> str:
    return printable(text[:_LONGEST_TEXT]) + "…" * (len(text) > _LONGEST_TEXT)


def describe_row(event: Event) -> dict[str, Any]:
    reason, codes = event.details.get("reason"), event.details.get("codes", {})
    text = " · ".join(each or "–" for each in codes.values()) if codes else event.text
    return {
        "seq": event.seq,
        "time": event.time,
        "clock_synced": bool(event.clock_synced),
        "kind": event.kind,
        "verdict": event.verdict,
        "format": event.format,
        "text": None if text is None else shortened(text),
        "reason": reason and shortened(reason),
        "crop": event.details.get("crop"),
    }


def describe_whole(event: Event) -> dict[str, Any]:
    """Each code comes as `text`, to be copied, and as `shown`, with escapes for all that would be hidden."""
    details = event.details
    codes = details.get("codes") or ({} if event.text is None else {event.format: event.text})
    gs1 = parse_gs1(event.text or "", event.symbology_id or "")
    facts = {
        **{
            f"({key}) {title_of(key)}": value
            for key, value in (details.get("gs1") or gs1.fields or {}).items()
        },
        "GS1 error": gs1.error,
        "Add-on": details.get("add_on"),
        "Reason": details.get("reason"),
        "What to do": remedy_for(details.get("reason", "")),
        "Label": details.get("label"),
        "Trigger": event.trigger,
        "Id": event.id,
    }
    return {
        "codes": [
            {
                "name": name,
                "text": text,
                "shown": text and re.sub(".+", lambda line: printable(line[0]), text),
            }
            for name, text in codes.items()
        ],
        "facts": [(name, printable(str(value))) for name, value in facts.items() if value is not None],
    }
