"""Symbols with random content."""

import string
from collections.abc import Callable
from typing import Any

from numpy.random import Generator

from edge.symbols import Symbol, make_symbol


def random_symbol(rng: Generator, format: str) -> Symbol:
    """A symbol with content of the usual kinds and lengths."""
    options: dict[str, Any] = {}
    if format == "QR-Code":
        options["ec_level"] = "LMMQH"[rng.integers(5)]
    elif format == "DataMatrix":
        options["force_square"] = bool(rng.random() < 0.9)
    return make_symbol(format, _CONTENT[format](rng), **options)


def _characters(rng: Generator, alphabet: str, least: int, most: int | None = None) -> str:
    """Short values are the common ones, so the length is uniform in its logarithm."""
    length = round(least * ((most or least) / least) ** rng.random())
    return "".join(alphabet[index] for index in rng.integers(len(alphabet), size=length))


_DIGITS = string.digits
_CAPITALS = string.ascii_uppercase + _DIGITS
_TEXT = string.ascii_letters + _DIGITS + "/.:-"


def _mixed(rng: Generator, least: int, most: int) -> str:
    return _characters(rng, (_DIGITS, _CAPITALS, _TEXT)[rng.integers(3)], least, most)


def _upc_e(rng: Generator) -> str:
    # Zeros are restricted in the middle places, depending on the last one.
    nonzero = _characters(rng, _DIGITS[1:], 2)
    return "0" + _characters(rng, _DIGITS, 2) + str(rng.integers(3, 10)) + nonzero + str(rng.integers(10))


_CONTENT: dict[str, Callable[[Generator], str]] = {
    "EAN-13": lambda rng: str(rng.integers(10**11, 10**12)),
    "EAN-8": lambda rng: _characters(rng, _DIGITS, 7),
    "UPC-A": lambda rng: _characters(rng, _DIGITS, 11),
    "UPC-E": _upc_e,
    "CODE-128": lambda rng: _mixed(rng, 5, 40),
    "CODE-39": lambda rng: _characters(rng, _DIGITS * 3 + _CAPITALS + "-.", 4, 20),
    "CODE-93": lambda rng: _characters(rng, _CAPITALS + "-./", 4, 24),
    "Codabar": lambda rng: "{}{}{}".format(
        _characters(rng, "ABCD", 1), _characters(rng, _DIGITS * 4 + "-$:/.+", 5, 16), "ABCD"[rng.integers(4)]
    ),
    "I2/5": lambda rng: _characters(rng, _DIGITS, 2 * int(rng.choice([3, 4, 5, 6, 7, 7, 7, 8, 10]))),
    "DataBar": lambda rng: _characters(rng, _DIGITS, 13),
    "DataBar-Exp": lambda rng: "(10)" + _characters(rng, _CAPITALS, 4, 16),
    "DataBar-Ltd": lambda rng: "0" + _characters(rng, _DIGITS, 12),
    "Telepen": lambda rng: _characters(rng, string.ascii_letters, 4, 12),
    "QR-Code": lambda rng: _mixed(rng, 8, 250),
    "Micro-QR": lambda rng: _characters(rng, _CAPITALS, 4, 18),
    "rMQR": lambda rng: _mixed(rng, 6, 60),
    "DataMatrix": lambda rng: _mixed(rng, 8, 140),
    "Aztec": lambda rng: _mixed(rng, 8, 160),
    "PDF417": lambda rng: _mixed(rng, 12, 300),
    "MicroPDF417": lambda rng: _mixed(rng, 8, 80),
    "MaxiCode": lambda rng: _characters(rng, _CAPITALS, 10, 60),
}
DRAWN_FORMATS = tuple(_CONTENT)
