"""What is particular to single methods."""

import cv2
import numpy as np
import pytest

import edge
from edge.draw.label import draw_label
from edge.locate.published.sweeps import Sweep, slopes_of
from edge.locate.published.trained.boosted import Cascade
from edge.locate.published.trained.dct_net import magnitudes
from edge.native import core
from edge.symbols import make_symbol
from edge.tflite import shipped
from tools.evaluation.data.codes import Code
from tools.evaluation.matching import match_regions

EAN, QR = make_symbol("EAN-13", "400638133393"), make_symbol("QR-Code", "pallet 7 of 12, bay C")


def frame_with(*placed):
    """Each is a symbol, its pixels a module, its angle, and the left and top of its label."""
    frame, codes = np.full((480, 640), 225, np.uint8), []
    for symbol, module, degrees, left, top in placed:
        label, corners = draw_label(symbol, module, degrees, margin_modules=3)
        frame[top : top + label.shape[0], left : left + label.shape[1]] = label
        codes.append(Code(symbol.format, symbol.kind, None, tuple((x + left, y + top) for x, y in corners)))
    return cv2.GaussianBlur(frame, (0, 0), 0.6), codes


def locate(name, frame, **options):
    return edge.Reader(localizer=name, localizer_options=options).locate(frame)


@pytest.mark.parametrize("name", ["tekin", "scanline", "hough", "bottom-hat", "hit-or-miss", "min-max"])
def test_two_codes_at_their_own_angles(name):
    frame, codes = frame_with((EAN, 2, 10, 20, 20), (EAN, 2, 115, 400, 220))
    regions = locate(name, frame)
    assert len(regions) == len(match_regions(regions, codes)) == 2


def test_zamberletti_finds_the_codes_of_one_angle():
    frame, codes = frame_with((EAN, 2, 20, 20, 20), (EAN, 2, 20, 380, 270))
    regions = locate("zamberletti", frame)
    assert len(regions) == len(match_regions(regions, codes, 0.7)) == 2


def test_a_sweep_returns_the_frames_own_pixels():
    frame = np.full((100, 200), 200, np.uint8)
    frame[:, 60:140] = np.arange(80) // 4 % 2 * 200
    sweep = Sweep(frame.shape, 0, 10)
    segments = sweep.busy_stretches(slopes_of(sweep.sample(frame)), 20, 8, 20)
    assert len(segments) >= 10
    assert np.abs(segments[:, :, 0] - (60, 136)).max() <= 1.5


@pytest.mark.parametrize("target", ["whole", "finders"])
def test_each_cascade_finds_neighbouring_codes_apart(target):
    frame, codes = frame_with((QR, 4, 0, 40, 40), (QR, 4, 0, 220, 40), (QR, 5, 40, 330, 230))
    regions = locate("cascade", frame, target=target)
    assert len(regions) == len(match_regions(regions, codes)) == 3


def test_lbp_bits_go_clockwise_and_ignore_noise():
    means = np.array([(20, 13, 10), (14, 10, 0), (0, 0, 255)], np.uint8)
    assert core.lbp_codes(means, 1).tolist() == [[0, 0, 0], [0, 1 + 16 + 128, 0], [0, 0, 0]]


def test_a_broken_cascade_is_refused(tmp_path):
    path = tmp_path / "cascade-whole.npz"
    options = {"target": "whole", "models": str(tmp_path)}
    Cascade(np.array([(0, 24, 0)], np.int32), np.zeros((1, 256), np.int16), np.zeros(1, np.int32)).save(path)
    for content in (path.read_bytes(), path.read_bytes()[:200], b"", b"text"):
        path.write_bytes(content)
        with pytest.raises(edge.EdgeError, match=r"cascade-whole\.npz is not a cascade"):
            edge.Reader(localizer="cascade", localizer_options=options)


def test_a_model_for_another_method_is_refused():
    with pytest.raises(edge.EdgeError, match="not a model for block-net"):
        edge.Reader(localizer="block-net", localizer_options={"model": str(shipped("dct-net"))})


def test_the_coefficients_are_those_of_jpeg():
    frame = np.random.default_rng(0).integers(256, size=(16, 24), dtype=np.uint8)
    expected = abs(cv2.dct(frame[8:, 16:].astype(np.float32))).ravel()
    expected[0] /= 8
    assert magnitudes(frame)[1, 2] == pytest.approx(expected.clip(0, 255), abs=0.51)


def test_the_votes_of_an_ensemble():
    # Only min-max sees the QR code.
    frame, _ = frame_with((EAN, 2, 10, 20, 20), (QR, 5, 0, 400, 250))

    def kinds(**options):
        return sorted(region.kind for region in locate("ensemble", frame, **options))

    assert kinds(members="min-max,tekin,hough") == ["linear"]
    assert kinds(members="min-max,tekin,hough", vote="maximum") == ["linear", "matrix"]
    assert kinds(members="min-max:3, tekin, hough", vote="weighted") == ["linear", "matrix"]
    assert kinds(members="min-max:1, tekin, hough", vote="weighted") == ["linear"]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ("", "empty"),
        ("hough:x", "positive number"),
        ("zamberletti", "makes no map"),
        ("huff", "unknown localizer"),
    ],
)
def test_bad_members_are_refused(members, cause):
    with pytest.raises(edge.EdgeError, match=cause):
        edge.Reader(localizer="ensemble", localizer_options={"members": members})
