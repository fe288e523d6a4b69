"""Reads as text. A code's content is a stranger's, so it must stay text wherever it is shown."""

from binascii import b2a_base64


def printable(text: str) -> str:
    """With escapes for whatever a terminal would act on or hide."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def base64(data: bytes) -> str:
    return b2a_base64(data, newline=False).decode()
