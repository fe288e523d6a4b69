"""Material that is slow to make and can be used again: symbols, type and photographs."""

import string
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from edge.draw.contents import DRAWN_FORMATS, random_symbol
from edge.errors import EdgeError
from edge.frames import Gray, shrink
from edge.pictures import list_pictures, load_picture
from edge.symbols import Symbol, make_symbol
from tools.scenes.chance import Chance

_COMMON: dict[str, float] = {
    "EAN-13": 16,
    "CODE-128": 12,
    "QR-Code": 24,
    "DataMatrix": 27,
    "PDF417": 5,
    "Aztec": 3,
}
_COMMON |= {"CODE-39": 3, "I2/5": 3, "UPC-A": 2, "EAN-8": 2, "rMQR": 2, "Micro-QR": 4, "MaxiCode": 1.5}
_COMMON |= {"DataBar": 14, "DataBar-Exp": 6, "DX-Film-Edge": 4, "UPC-E": 1.5, "MicroPDF417": 1.5}
_FORMATS = (*DRAWN_FORMATS, "DX-Film-Edge")
_DENSE = {"QR-Code": (0.13, 2000), "DataMatrix": (0.06, 1200), "Aztec": (0.07, 1200), "PDF417": (0.45, 1000)}
"""The share of symbols with long contents, and the longest."""
_FEW_MODULES = {"DataMatrix": 0.2, "Aztec": 0.3, "Micro-QR": 0.5}
"""The share of symbols with a few digits, which look much like a sign or a letter."""
_FONT_FOLDERS = ("/usr/share/fonts", "/System/Library/Fonts", "C:/Windows/Fonts")
_CYRILLIC = "".join(map(chr, range(0x430, 0x450)))
_ALPHABETS = (
    string.ascii_lowercase + "eeaaiiotnrsl,",
    string.ascii_lowercase + string.ascii_letters,
    string.ascii_uppercase,
    string.ascii_uppercase + string.digits * 3 + ":/-.",
    _CYRILLIC,
    _CYRILLIC.upper(),
)
_HAN = "".join(map(chr, range(0x4E00, 0x9000, 7)))
_SIGNS = "".join(map(chr, (*range(0x2600, 0x2690), *range(0x25A0, 0x25F0), *range(0x2722, 0x2767))))
LINE_HEIGHT = 32
_LINE_LENGTH = 1536
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def fit(mask: Gray, width: float, height: float) -> Gray:
    """Resize without aliasing; halving first is much quicker than OpenCV's general area filter."""
    size = max(1, round(width)), max(1, round(height))
    while min(mask.shape[1] / size[0], mask.shape[0] / size[1]) > 1.6:
        mask = cv2.resize(mask, (mask.shape[1] // 2, mask.shape[0] // 2))
    return cv2.resize(mask, size)


def _new_symbol(chance: Chance, format: str) -> Symbol:
    share, longest = _DENSE.get(format, (0, 0))
    if chance.odds(share):
        content = "".join(
            chance.choices(string.ascii_lowercase + " ", k=int(chance.scale(longest / 8, longest)))
        )
        if format == "PDF417":  # From wide and low to higher than wide.
            return make_symbol(format, content, columns=round(len(content) ** 0.5 * chance.scale(0.28, 0.8)))
        return make_symbol(format, content)
    if chance.odds(_FEW_MODULES.get(format, 0)):
        return make_symbol(format, str(chance.getrandbits(chance.randint(12, 33))))
    if format == "DataMatrix" and chance.odds(0.4):  # The oblong sizes, which look much like a word.
        version = chance.choice((25, 26, 26, 26, 26, 27, 28, 28, 29, 30))
        return make_symbol(format, str(chance.getrandbits(30)), version=str(version))
    if format == "DataBar" and chance.odds(0.92):
        variant = "DataBarStk" if chance.odds(0.65) else "DataBarStkOmni"
        return make_symbol(format, f"{chance.randrange(10**13):013}", variant)
    if format == "DataBar-Exp" and chance.odds(0.8):
        content = f"(91){chance.randrange(10 ** chance.randint(14, 50))}"
        return make_symbol(format, content, "DataBarExpStk", columns=chance.choice((2, 2, 2, 3, 4)))
    if format == "DX-Film-Edge":
        frame = f"/{chance.randint(1, 36)}" if chance.odds(0.7) else ""
        return make_symbol(format, f"{chance.randint(1, 127)}-{chance.randrange(16)}{frame}")
    return random_symbol(chance.arrays, format)


class Stock:
    """Masks are 255 where there is ink. Each kind is made on demand until there is enough of it."""

    def __init__(self, chance: Chance, backgrounds: Path | None) -> None:
        self._chance = chance
        self._photo_paths = list_pictures([backgrounds]) if backgrounds else []
        if backgrounds and not self._photo_paths:
            raise EdgeError(f"{backgrounds} holds no pictures")
        self._photos: dict[Path, Gray] = {}
        self._symbols: dict[str, list[Symbol]] = {name: [] for name in _FORMATS}
        self._lines: dict[str, list[Gray]] = {"words": [], "digits": [], "signs": []}
        self._pages: list[tuple[Gray, int]] = []

    def format(self) -> str:
        return self._chance.choices(_FORMATS, [_COMMON.get(name, 0.6) for name in _FORMATS])[0]

    def symbol(self, format: str) -> Symbol:
        made = self._symbols[format]
        if len(made) >= 400:
            return self._chance.choice(made)
        made.append(_new_symbol(self._chance, format))
        return made[-1]

    def photo(self, width: int, height: int) -> Gray | None:
        """A part of one of the backgrounds, if there are any."""
        if not self._photo_paths:
            return None
        chance = self._chance
        path = chance.choice(self._photo_paths)
        if path not in self._photos:
            if len(self._photos) >= 2000:
                self._photos.popitem()
            self._photos[path] = shrink(load_picture(path), 1024)
        photo = self._photos[path]
        zoom = chance.scale(0.55, 2.5) if chance.odds(0.7) else chance.scale(2, 8)
        turn = chance.uniform(0, 360) if chance.odds(0.5) else 90 * chance.randrange(4)
        pivot = chance.uniform(0.3, 0.7) * photo.shape[1], chance.uniform(0.3, 0.7) * photo.shape[0]
        matrix = cv2.getRotationMatrix2D(pivot, turn, zoom)
        matrix[:, 2] += width / 2 - pivot[0], height / 2 - pivot[1]
        return cv2.warpAffine(photo, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)

    def line(self, width: float, height: float, of: str = "words") -> Gray:
        """One line of words, digits or signs."""
        line = self._line(of)
        wanted = width * LINE_HEIGHT / height * self._chance.uniform(0.8, 1.5 if of == "words" else 1.1)
        length = int(min(max(wanted, 4), _LINE_LENGTH))
        start = self._chance.randint(0, _LINE_LENGTH - length)
        return fit(line[:, start : start + length], width, height)

    def paragraph(self, width: int, height: int, line_height: float) -> Gray:
        chance = self._chance
        if len(self._pages) < 80:
            pitch = chance.choice((26, 28, 30, 32, 32, 36, 44))
            font, alphabet = self._typeface("digits" if chance.odds(0.08) else "words")
            lines = [self._set(font, alphabet)[-pitch:] for _ in range(6)]
            lines = [np.pad(line, ((0, pitch - len(line)), (0, 0))) for line in lines]
            rows = [np.roll(lines[row % 6], chance.randrange(_LINE_LENGTH), 1) for row in range(36)]
            self._pages.append((np.vstack(rows), pitch))
        page, pitch = chance.choice(self._pages)
        zoom = line_height / LINE_HEIGHT
        wide = zoom * chance.uniform(0.65, 1.15)
        columns = min(_LINE_LENGTH, int(width / wide) + 1)
        lines_high = min(36, max(1, round(height / zoom / pitch)))
        top, left = chance.randint(0, 36 - lines_high) * pitch, chance.randint(0, _LINE_LENGTH - columns)
        part = page[top : top + lines_high * pitch, left : left + columns]
        return repeat(fit(part, columns * wide + 1, len(part) * zoom + 1), width, height)

    def _line(self, of: str) -> Gray:
        made = self._lines[of]
        if len(made) < (200 if of == "words" else 50):
            made.append(self._set(*self._typeface(of)))
        return self._chance.choice(made)

    @cached_property
    def _fonts(self) -> list[Font]:
        paths = sorted(path for folder in _FONT_FOLDERS for path in Path(folder).rglob("*.[ot]tf"))
        paths = [path for path in paths if "emoji" not in path.name.lower()]  # These come in one size.
        basic = ImageFont.Layout.BASIC
        return [ImageFont.load_default(30), *(ImageFont.truetype(p, 30, layout_engine=basic) for p in paths)]

    def _typeface(self, of: str) -> tuple[Font, str]:
        chance = self._chance
        alphabet = {"digits": string.digits, "signs": _SIGNS}.get(of) or chance.choice(_ALPHABETS)
        if of != "digits" and chance.odds(0.1):
            alphabet = _HAN
        for font in chance.sample(self._fonts, len(self._fonts)):
            if bytes(font.getmask(alphabet[1])) != bytes(font.getmask(alphabet[-4])):  # Not two blank boxes.
                return font, alphabet
        return self._fonts[0], string.ascii_letters

    def _set(self, font: Font, alphabet: str) -> Gray:
        chance = self._chance
        words = ["".join(chance.choices(alphabet, k=chance.randint(2, 11))) for _ in range(22)]
        image = Image.new("L", (_LINE_LENGTH, LINE_HEIGHT))
        ImageDraw.Draw(image).text((0, 26), " ".join(words), 255, font, anchor="ls")
        return np.asarray(image)


def repeat(tile: Gray, width: int, height: int) -> Gray:
    return np.tile(tile, (-(-height // tile.shape[0]), -(-width // tile.shape[1])))[:height, :width]
