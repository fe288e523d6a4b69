"""A clean code of every format is read at any turn and size, in a scene and as a tight file."""

import cv2
import numpy as np
import pytest
from case_kinds import digits

from edge.bench.frames import draw_frame
from edge.draw.contents import DRAWN_FORMATS, random_symbol
from edge.draw.label import draw_label
from edge.formats import DEFAULT_FORMATS
from edge.symbols import make_symbol

CODES = 100
LEAST_READ = {
    "DataBar": 97,
    "DataBar, stacked": 97,
    "DataBar-Exp, stacked": 93,
    "MicroPDF417": 97,
    "DX-Film-Edge": 77,
}
"""The aim is 99 of 100. These fall short of it in a scene, where their regions are poor or missing."""
SYMBOLS = {format: lambda rng, format=format: random_symbol(rng, format) for format in DRAWN_FORMATS} | {
    "DataBar, stacked": lambda rng: make_symbol("DataBar", digits(rng, 13), "DataBarStk"),
    "DataBar, stacked omnidirectional": lambda rng: make_symbol("DataBar", digits(rng, 13), "DataBarStkOmni"),
    "DataBar-Exp, stacked": lambda rng: make_symbol(
        "DataBar-Exp", "(91)" + digits(rng, rng.integers(14, 40)), "DataBarExpStk"
    ),
    "DataMatrix, oblong": lambda rng: make_symbol(
        "DataMatrix", digits(rng, 10), version=str(rng.integers(25, 31))
    ),
    "DX-Film-Edge": lambda rng: make_symbol(
        "DX-Film-Edge", f"{rng.integers(1, 128)}-{rng.integers(16)}/{rng.integers(1, 37)}"
    ),
}
CLUTTER = draw_frame(2000, 2000, 0, 0)[0]


def label(rng, symbol, degrees, margin):
    module = 2 * 4 ** rng.random() / (5 if symbol.format == "MaxiCode" else 1)
    module = min(module, max(2, 900 / max(symbol.modules.shape)))
    return draw_label(symbol, module, degrees, margin_modules=margin, paper=215)[0]


def in_a_scene(rng, symbol):
    tile = label(
        rng, symbol, rng.uniform(0, 360), 12 if symbol.kind == "linear" or symbol.format == "MaxiCode" else 4
    )
    shape = np.maximum(np.add(tile.shape, 100), (480, 640))
    top, left = rng.integers(0, CLUTTER.shape - shape)
    scene = CLUTTER[top : top + shape[0], left : left + shape[1]].copy()
    top, left = rng.integers(0, shape - tile.shape)
    scene[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    return cv2.GaussianBlur(scene, (3, 3), 0.5)


def as_a_tight_file(rng, symbol):
    degrees = 90 * rng.integers(4) if rng.random() < 0.5 else rng.uniform(0, 360)
    return label(rng, symbol, degrees, rng.choice((0, 1, 3)))


def pictures(name, count):
    for seed in range(count):
        rng = np.random.default_rng(seed)
        symbol = SYMBOLS[name](rng)
        yield (in_a_scene, as_a_tight_file)[seed % 2](rng, symbol), symbol


def test_the_table_has_every_default_format():
    assert {name.split(",")[0] for name in SYMBOLS} == set(DEFAULT_FORMATS)


@pytest.mark.parametrize("name", SYMBOLS)
def test_a_clean_code_is_read(name, reader):
    right = 0
    for picture, symbol in pictures(name, CODES):
        texts = [read.text for read in reader.read(picture)]
        assert texts in ([], [symbol.text])
        right += bool(texts)
    assert right >= LEAST_READ.get(name, 99)
