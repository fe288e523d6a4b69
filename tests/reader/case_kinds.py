"""The kinds of input in tests/cases, with other values, angles and sizes. Each gives (picture, texts)."""

import cv2
import numpy as np

from edge.draw.contents import DRAWN_FORMATS, random_symbol
from edge.draw.label import draw_label
from edge.symbols import make_symbol

PAPER = 225


def digits(rng, count):
    return "".join(map(str, rng.integers(10, size=count)))


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def posed(rng, symbol, degrees=None):
    degrees = rng.uniform(0, 360) if degrees is None else degrees
    return draw_label(symbol, rng.uniform(2, 5), degrees, margin_modules=rng.uniform(11, 30))[0]


def low(symbol, rows):
    return symbol._replace(modules=symbol.modules[:1].repeat(rows, 0))


def any_format_turned(rng):
    symbol = random_symbol(rng, pick(rng, *DRAWN_FORMATS))
    return posed(rng, symbol), [symbol.text]


def light_on_dark(rng):
    picture, texts = any_format_turned(rng)
    return 255 - picture, texts


def mirrored(rng):
    picture, texts = any_format_turned(rng)
    return picture[:, ::-1], texts


def mirrored_oblong(rng):
    symbol = make_symbol("DataMatrix", "PCB" + digits(rng, 9), version=str(pick(rng, 26, 27, 28, 29)))
    return posed(rng, symbol)[:, ::-1], [symbol.text]


def long_and_low(rng):
    symbol = low(make_symbol("CODE-128", "PKG-" + digits(rng, rng.integers(16, 40))), rng.integers(10, 30))
    return posed(rng, symbol), [symbol.text]


def low_itf(rng):
    symbol = low(make_symbol("I2/5", digits(rng, 14)), rng.integers(8, 18))
    return posed(rng, symbol, rng.uniform(-20, 20)), [symbol.text]


def cut_by_frame(rng):
    symbol = random_symbol(rng, pick(rng, "I2/5", "I2/5", "I2/5", "EAN-13", "Codabar", "CODE-39", "CODE-128"))
    picture, corners = draw_label(symbol, rng.uniform(2, 5), rng.uniform(-1, 1))
    picture = picture[:, : round(np.interp(rng.uniform(0.4, 0.95), (0, 1), (corners[0][0], corners[1][0])))]
    return np.rot90(picture, rng.integers(4)), []


def dotted(rng):
    symbol = make_symbol("DataMatrix", "PART" + digits(rng, rng.integers(4, 20)), force_square=True)
    dot = cv2.circle(np.zeros((9, 9), np.uint8), (4, 4), int(rng.integers(3, 5)), 1, -1)
    dots = symbol._replace(modules=255 - np.kron(255 - symbol.modules, dot))
    return draw_label(dots, rng.uniform(0.7, 1.6), rng.uniform(0, 360), margin_modules=45)[0], [symbol.text]


def one_pixel_modules(rng):
    symbol = random_symbol(rng, pick(rng, "QR-Code", "QR-Code", "DataMatrix", "Aztec", "EAN-13", "CODE-128"))
    margin = rng.integers(0, 5) if symbol.kind == "matrix" else 10
    return np.pad(symbol.modules, margin, constant_values=255), [symbol.text]


def fills_frame(rng):
    symbol = random_symbol(
        rng, pick(rng, "QR-Code", "QR-Code", "DataMatrix", "Aztec", "EAN-13", "CODE-128", "PDF417")
    )
    zoom = max(2, rng.integers(200, 1600) // symbol.modules.shape[1])
    return symbol.modules.repeat(zoom, 0).repeat(zoom, 1), [symbol.text]


def with_add_on(rng):
    value = "978" + digits(rng, 9)
    symbol = make_symbol("EAN-13", f"{value}+{digits(rng, pick(rng, 2, 5))}")
    return posed(rng, symbol), [make_symbol("EAN-13", value).text]


def stack(rng, symbols, gap):
    width = max(symbol.modules.shape[1] for symbol in symbols)
    padded = [
        np.pad(s.modules, ((0, gap), (0, width - s.modules.shape[1])), constant_values=255) for s in symbols
    ]
    return posed(rng, symbols[0]._replace(modules=np.vstack(padded))), [symbol.text for symbol in symbols]


def two_alike(rng):
    symbol = low(random_symbol(rng, pick(rng, "EAN-13", "CODE-128")), rng.integers(15, 50))
    return stack(rng, [symbol, symbol], rng.integers(6, 30))


def stacked_labels(rng):
    rows = rng.integers(8, 18)
    symbols = [low(make_symbol("CODE-128", "SN" + digits(rng, 10)), rows) for _ in range(rng.integers(3, 8))]
    return stack(rng, symbols, rng.integers(2, 7))


def tall(rng):
    symbol = low(random_symbol(rng, pick(rng, "EAN-13", "CODE-128")), rng.integers(100, 250))
    return posed(rng, symbol), [symbol.text]


KINDS = (
    any_format_turned, light_on_dark, mirrored, mirrored_oblong, long_and_low, low_itf, cut_by_frame, dotted,
    one_pixel_modules, fills_frame, with_add_on, two_alike, stacked_labels, tall,
)  # fmt: skip
