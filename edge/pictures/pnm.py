"""A stream of PNM pictures, as pdftoppm, scanimage and ffmpeg write them. Pillow would see only the first."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from edge.errors import EdgeError
from edge.frames import check_size

MAGIC = re.compile(rb"P[1-6]")
_MOST_DIGITS = 10
_MOST_BYTES_A_PLAIN_SAMPLE = 16  # Five digits, and room for generous spacing and comments.


def split_pictures(magic: bytes, stream: BinaryIO) -> Iterator[BinaryIO]:
    """Each as a file of its own. `magic` is the stream's first two bytes, which have been read."""
    while magic:
        if not MAGIC.fullmatch(magic):
            raise EdgeError("cut off or damaged (what follows a page is not a page)")
        is_bitmap, is_plain, channels = magic in b"P1 P4", magic in b"P1 P2 P3", 3 if magic in b"P3 P6" else 1
        header = [_read_number(stream) for _ in range(2 if is_bitmap else 3)]
        width, height = header[:2]
        check_size(width, height)
        if is_plain:
            pixels, following = _read_plain(stream, width * height * channels)
        else:
            row = (width + 7) // 8 if is_bitmap else width * channels * (1 if header[2] < 256 else 2)
            pixels, following = stream.read(row * height), None
        yield io.BytesIO(b"\n".join([magic, *(b"%d" % each for each in header), pixels]))
        magic = _read_magic(stream) if following is None else following


def _read_number(stream: BinaryIO) -> int:
    """Also takes the one blank that ends it."""
    digits = b""
    while len(digits) <= _MOST_DIGITS and (byte := stream.read(1)):
        if byte == b"#":
            while stream.read(1) not in b"\r\n":
                pass
        elif byte.isdigit():
            digits += byte
            continue
        elif not byte.isspace():
            break
        if digits:
            return int(digits)
    raise EdgeError("cut off or damaged (in a page's header)")


def _read_magic(stream: BinaryIO) -> bytes:
    """Empty at the end. Some writers put padding after a picture."""
    while (byte := stream.read(1)).isspace() or byte == b"\0":
        pass
    return byte and byte + stream.read(1)


def _read_plain(stream: BinaryIO, samples: int) -> tuple[bytes, bytes]:
    """Pixels written as text, which end where a line begins with the next picture's magic; and that magic."""
    pixels, most = bytearray(), (1 << 20) + samples * _MOST_BYTES_A_PLAIN_SAMPLE
    while (start := _read_magic(stream)) and not MAGIC.fullmatch(start):
        pixels += start if start.endswith(b"\n") else start + stream.readline(most)
        if len(pixels) > most:
            raise EdgeError("cut off or damaged (a page goes on past its size)")
    return bytes(pixels), start
