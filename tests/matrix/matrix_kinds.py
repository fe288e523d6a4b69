"""Hard matrix codes, drawn without the training scenes' generator. Each kind gives (picture, texts)."""

import string

import cv2
import numpy as np

from edge.draw import optics
from edge.draw.label import draw_label
from edge.symbols import make_symbol


def words(rng, least, most):
    return "".join(rng.choice(list(string.ascii_uppercase + string.digits), rng.integers(least, most)))


def data_matrix(rng):
    return make_symbol("DataMatrix", words(rng, 10, 36), force_square=True)


def qr_code(rng):
    return make_symbol("QR-Code", words(rng, 15, 70), ec_level="M")


def posed(rng, face, zoom, tilt=0.0, ground=None):
    """A picture of a flat face at any turn, slightly soft and noisy. `tilt` is in degrees."""
    height, width = face.shape
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    x, y = (corners - corners.mean(0)).T
    lean = np.radians(tilt)
    seen = (
        (x * np.cos(lean) + 1j * y) / (1 + x * np.sin(lean) / (4 * width)) * np.exp(2j * np.pi * rng.random())
    )
    seen = np.stack([seen.real, seen.imag], 1) * zoom
    seen += rng.uniform(20, 60, 2) - seen.min(0)
    size = np.maximum(seen.max(0).astype(int) + 40, (320, 240))
    matrix = cv2.getPerspectiveTransform(corners, np.float32(2 * seen))
    ground = int(np.median(face[0])) if ground is None else ground
    fine = cv2.warpPerspective(optics.soften(face, 0.25 / zoom), matrix, 2 * size, borderValue=ground)
    return optics.add_noise(rng, optics.soften(cv2.resize(fine, size, interpolation=cv2.INTER_AREA), 0.5), 2)


def printed(modules, pixels=6, margin=4):
    return (
        np.pad(np.where(modules, 220, 35).astype(np.uint8), margin, constant_values=220)
        .repeat(pixels, 0)
        .repeat(pixels, 1)
    )


def stamped(symbol, dot, margin=4):
    return np.kron(np.pad(symbol.modules == 0, margin), dot)


def disk(diameter, shift=(0, 0), side=12):
    y, x = np.mgrid[:side, :side] - (side - 1) / 2
    return (diameter * side / 2 + 0.5 - np.hypot(x - shift[0], y - shift[1])).clip(0, 1)


def metal(rng, shape):
    streaks = cv2.blur(rng.normal(0, 1, shape), (60, 2))
    return 130 + 5 * streaks / streaks.std() + np.linspace(-1, 1, shape[1]) * rng.uniform(-40, 40)


def small_dots(rng):
    symbol = (data_matrix, qr_code)[rng.integers(2)](rng)
    face = 220 - 185 * stamped(symbol, disk(rng.uniform(0.4, 0.6)))
    return posed(rng, np.uint8(face), rng.uniform(6, 12) / 12), [symbol.text]


def peened(rng):
    """Each dot is as much lighter on one side as it is darker on the other."""
    symbol, turn, diameter = data_matrix(rng), rng.uniform(0, 7), rng.uniform(0.5, 0.7)
    light = 1.6 * np.array((np.cos(turn), np.sin(turn)))
    relief = stamped(symbol, disk(diameter, light) - disk(diameter, -light), 10)
    return posed(
        rng, np.uint8((metal(rng, relief.shape) + 70 * relief).clip(0, 255)), rng.uniform(5, 9) / 12, 15
    ), [symbol.text]


def hatched(rng):
    symbol = data_matrix(rng)
    burn = stamped(symbol, np.tile([[1], [1], [0], [0]], (3, 12)), 10) * rng.choice((-45, 45))
    return posed(rng, np.uint8(metal(rng, burn.shape) + burn), rng.uniform(5, 11) / 12, 15), [symbol.text]


def lost_side(rng):
    """One side of a Data Matrix's border is worn off or painted over."""
    symbol = data_matrix(rng)
    modules = np.pad(np.rot90(symbol.modules, rng.integers(4)), 4, constant_values=255)
    modules[:, 2:5] = rng.choice((0, 255))
    return posed(rng, printed(modules, margin=1), rng.uniform(3, 8) / 6), [symbol.text]


def cut_side(rng):
    """The frame's border takes one side of a Data Matrix."""
    symbol, pixels = data_matrix(rng), int(rng.integers(4, 9))
    face = printed(np.rot90(symbol.modules, rng.integers(4)), pixels, 25)[:, 26 * pixels :]
    return optics.add_noise(rng, optics.soften(np.rot90(face, rng.integers(4)).copy(), 0.7), 2), [symbol.text]


def pipe(rng):
    symbol = qr_code(rng)
    face, angle = printed(symbol.modules, 8), np.radians(rng.uniform(70, 110))
    y, x = np.indices(face.shape, np.float32) - len(face) / 2
    radius = 8 * len(symbol.modules) / angle
    around = np.arcsin((x / radius).clip(-1, 1))
    sag = rng.uniform(-0.3, 0.3) * radius * (1 - np.cos(around))
    bent = cv2.remap(
        face,
        np.float32(radius * around + len(face) / 2),
        np.float32(y + sag + len(face) / 2),
        cv2.INTER_LINEAR,
        borderValue=220,
    )
    return posed(rng, bent, rng.uniform(4, 8) / 8), [symbol.text]


def screen(rng):
    """The dark lines between a screen's pixels, sampled by a sensor with about as many."""
    symbol, pixels = qr_code(rng), int(rng.integers(4, 8))
    lit = printed(symbol.modules, 1).repeat(4 * pixels, 0).repeat(4 * pixels, 1)
    lit[::4] //= 4
    lit[:, ::4] //= 4
    matrix = cv2.getRotationMatrix2D((0, 0), rng.uniform(-12, 12), rng.uniform(0.7, 1.2) / 4)
    side = int(len(lit) * 0.36) + 40
    matrix[:, 2] = side / 2 - matrix[:, :2] @ (len(lit) / 2, len(lit) / 2)
    return optics.add_noise(rng, cv2.warpAffine(lit, matrix, (side, side), borderValue=30), 2), [symbol.text]


def grazing(rng):
    symbol = qr_code(rng)
    return posed(rng, printed(symbol.modules, 8), rng.uniform(7, 10) / 8, rng.uniform(62, 74), 110), [
        symbol.text
    ]


def dense_pdf417(rng):
    symbol = make_symbol("PDF417", words(rng, 250, 600), columns=str(rng.integers(10, 20)))
    return posed(rng, printed(symbol.modules, 3), rng.uniform(2, 3.2) / 3, rng.uniform(0, 25)), [symbol.text]


def pdf417_sheet(rng):
    """Four tall symbols, eight modules apart."""
    length, columns = rng.integers(200, 420), str(rng.integers(5, 9))
    symbols = [make_symbol("PDF417", words(rng, length, length + 1), columns=columns) for _ in range(4)]
    rows = max(len(each.modules) for each in symbols)
    tiles = [
        np.pad(each.modules, ((4, 4 + rows - len(each.modules)), (4, 4)), constant_values=255)
        for each in symbols
    ]
    sheet = symbols[0]._replace(modules=np.block([tiles[:2], tiles[2:]]))
    return draw_label(sheet, rng.uniform(2, 3), rng.choice((0, 90, rng.uniform(0, 360))))[0], [
        each.text for each in symbols
    ]


KINDS = (small_dots, peened, hatched, lost_side, cut_side, pipe, screen, grazing, dense_pdf417, pdf417_sheet)
