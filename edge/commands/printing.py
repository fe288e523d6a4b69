"""Standard output: exact UTF-8 in a pipe, escaped on a terminal."""

import sys

from edge.text import printable


class Printer:
    def __init__(self) -> None:
        self.on_terminal = sys.stdout.isatty()
        self._stream = sys.stdout.buffer

    def safe(self, text: str) -> str:
        return printable(text) if self.on_terminal else text

    def write(self, text: str) -> None:
        self._stream.write(text.encode(errors="backslashreplace"))

    def write_bytes(self, data: bytes) -> None:
        self._stream.write(data)

    def line(self, text: str) -> None:
        self.write(self.safe(text) + "\n")

    def flush(self) -> None:
        self._stream.flush()
