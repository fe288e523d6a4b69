"""Labels that no single frame shows well enough, before a Tracker."""

import tracemalloc

import cv2
import numpy as np
import pytest

import edge
from edge.draw import optics
from edge.formats import FORMATS
from edge.fusion import Fusion
from edge.geometry import Quad, warp
from edge.symbols import make_symbol
from tools.scenes.passing import Passage

QR = make_symbol("QR-Code", "https://example.org/p/4471902385")
MATRIX = make_symbol("DataMatrix", "LOT 4471 SERIAL 902385")
SQUARE = make_symbol("DataMatrix", "LOT 4471 SERIAL 902385 BEST BEFORE 2029-06-30", force_square=True)
EAN = make_symbol("EAN-13", "400638133393")
LONG = make_symbol("CODE-128", "Longer than the view: pallet 4471/A")
SIZE = 400, 240


def glared(frame):
    stripes = 400 * np.clip(np.cos(np.arange(frame.shape[1]) / 12) - 0.2, 0, 1)
    return (frame + stripes).clip(0, 255).astype(np.uint8)


def crossing(symbol, pixels_per_module, step=17.3 + 1.4j, gain=1.0, noise=2, degrees=4, spin=0.0, spoil=None):
    rng, passage = np.random.default_rng(0), Passage(symbol, pixels_per_module, SIZE)
    start = -0.6 * symbol.modules.shape[1] * pixels_per_module - 20
    for index in range(round((SIZE[0] - 2 * start) / step.real)):
        frame = passage.frame(start + 100j + index * step, degrees + spin * index)[0]
        frame = optics.add_noise(rng, frame * np.float32(gain), noise)
        yield spoil(frame) if spoil else frame


def events_of(frames):
    tracker = edge.Tracker(edge.Reader())
    events = [event for index, frame in enumerate(frames) for event in tracker.update(frame, index / 30)]
    return [event for event in events + tracker.finish() if event.kind != "left"]


PASSES = {
    "a matrix code of less than a pixel a module": (QR, 0.72, {}),
    "the same while it turns": (SQUARE, 0.75, {"spin": 0.4}),
    "bars of half a pixel": (EAN, 0.4, {"degrees": 0}),
    "a matrix code in the dark": (MATRIX, 2, {"gain": 0.12, "noise": 12}),
    "a matrix code under stripes of glare": (QR, 3, {"spoil": glared}),
    "bars under stripes of glare": (EAN, 2, {"spoil": glared}),
    "a code that is longer than the view": (LONG, 2, {"step": 21.3 + 0.4j}),
}


@pytest.mark.parametrize("name", PASSES)
def test_frames_together_show_what_none_does_alone(name):
    symbol, pixels_per_module, conditions = PASSES[name]
    frames = list(crossing(symbol, pixels_per_module, **conditions))
    reader = edge.Reader()
    assert not any(reader.read(frame) for frame in frames[::3])
    (event,) = events_of(frames)
    assert (event.kind, event.read.text, event.read.rung) == ("read", symbol.text, "fused")
    assert event.read.pixels_per_module == pytest.approx(pixels_per_module, rel=0.1)


def resting(symbol, count, rng):
    frame = Passage(symbol, 2, SIZE).frame(200 + 120j, 4)[0]
    return [optics.add_noise(rng, frame * np.float32(0.1), 12) for _ in range(count)]


def test_a_label_at_rest_in_the_dark_is_read_once():
    (event,) = events_of(resting(MATRIX, 90, np.random.default_rng(0)))
    assert event.read.text == MATRIX.text


@pytest.mark.parametrize("format", ["CODE-39", "I2/5", "CODE-128", "DataMatrix"])
@pytest.mark.parametrize("frames_of_first", [1, 2, 3, 6])
def test_serial_numbers_swapped_in_place_do_not_mix(format, frames_of_first):
    (first, corners), (second, _) = (
        Passage(make_symbol(format, text), 1.5, SIZE).frame(200 + 120j, 4)
        for text in ("44719023", "44719083")
    )

    def fused(frames):
        rng, fusion = np.random.default_rng(0), Fusion(FORMATS[format].kind)
        for frame in frames:
            fusion.add(optics.add_noise(rng, frame, 3), Quad(corners), 0j)
        picture, to_frame = fusion.picture()
        return warp(picture, np.linalg.inv(to_frame), SIZE, cv2.INTER_LINEAR, 0).astype(float)

    left_over = fused([first] * frames_of_first + [second] * 5) - fused([second] * 5)
    difference = first.astype(float) - second
    assert (left_over * difference).sum() / (difference**2).sum() < 0.05, "a plain mean has 0.17 to 0.55"


def test_a_label_that_is_swapped_in_the_dark_gives_both_values():
    rng = np.random.default_rng(0)
    symbols = [make_symbol("DataMatrix", f"LOT 4471 SERIAL 90238{digit}") for digit in "56"]
    events = events_of([frame for symbol in symbols for frame in resting(symbol, 75, rng)])
    assert [event.read and event.read.text for event in events] == [symbol.text for symbol in symbols]


def test_endless_bars_take_bounded_memory():
    fusion, bars = Fusion("linear"), np.random.default_rng(0).integers(2, size=9000).repeat(3) * 190 + 30
    outline = Quad([(0, 40), (480, 40), (480, 280), (0, 280)])
    tracemalloc.start()
    for index in range(150):
        fusion.add(np.tile(bars[40 * index :][:480].astype(np.uint8), (320, 1)), outline, -40 + 0j)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
