"""Claiming a GPIO pin, for a trigger or an output."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from edge.errors import EdgeError


class PinBusy(EdgeError):
    """The pin exists, and waiting may bring it."""


@contextmanager
def claiming(subject: str) -> Iterator[Any]:
    """Gives gpiozero, and turns its failures into errors that name the subject."""
    try:
        import gpiozero
    except ImportError:
        raise EdgeError(f"{subject} needs gpiozero: `sudo apt install python3-gpiozero`") from None
    try:
        yield gpiozero
    except gpiozero.GPIOZeroError as error:
        raise EdgeError(f"{subject} cannot be used: {error}") from None
    except Exception as error:  # lgpio's errors derive from Exception itself.
        raise PinBusy(f"{subject} cannot be used: {error}; `gpioinfo` shows who holds each pin") from None
