"""Reads as text. A code's content is a stranger's, so it must stay text wherever it is shown."""

from binascii import b2a_base64
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # The command line starts from here, before NumPy may be imported.
    from edge.results import Read


def printable(text: str) -> str:
    """With escapes for whatever a terminal would act on or hide."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def base64(data: bytes) -> str:
    return b2a_base64(data, newline=False).decode()


def describe(read: "Read") -> dict[str, Any]:
    """The fields of a read in JSON."""
    return {
        "format": read.format,
        "text": read.text,
        "bytes_base64": base64(read.bytes),
        "symbology_id": read.symbology_id,
        "corners": read.corners,
        "pixels_per_module": round(float(read.pixels_per_module), 2),
        "rung": read.rung,
        **{key: value for key in ("gs1", "gs1_error") if (value := getattr(read, key))},
    }
