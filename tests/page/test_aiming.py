import cv2
import numpy as np
import pytest
from service_helpers import scene

from edge import Reader
from edge.draw.belt import Belt
from edge.draw.label import draw_label
from edge.geometry import Quad, rectangle
from edge.service.config import Config
from edge.service.monitor import Snapshot
from edge.service.page.aiming import GOOD_MARGIN, Inspector, longest_exposure_us
from edge.service.page.sharpness import blur_of, sharpness
from edge.symbols import make_symbol
from edge.tracking.labels import Label

CODES = [("CODE-128", 2, 0), ("CODE-128", 4, 20), ("QR-Code", 3, 30), ("DataMatrix", 8, 0)]


def seen(picture, sigma, noise):
    grain = np.random.default_rng(0).normal(0, noise, picture.shape)
    return np.clip(cv2.GaussianBlur(picture.astype(float), None, sigma) + grain, 0, 255).astype(np.uint8)


def labelled(corners, kind="linear", velocity=(0, 0)):
    return Label(number=1, kind=kind, corners=corners, velocity=velocity, read=None, reason=None, last_seen=0)


@pytest.mark.parametrize(("format", "module", "degrees"), CODES)
def test_sharpness_falls_with_blur_and_noise_does_not_raise_it(format, module, degrees):
    def figures(ink, paper, noise):
        picture, corners = draw_label(
            make_symbol(format, "FOCUS 12345"), module, degrees, ink=ink, paper=paper
        )
        return [sharpness(blur_of(seen(picture, sigma, noise), Quad(corners))) for sigma in (0.5, 1, 2, 4, 9)]

    bright, dim = figures(30, 225, 2), figures(20, 60, 6)
    assert bright == sorted(set(bright), reverse=True) and dim == sorted(set(dim), reverse=True)
    assert np.subtract(dim, bright).max() <= 2


@pytest.mark.parametrize("noise", [0, 2, 20])
def test_an_empty_scene_has_no_sharpness(noise):
    assert blur_of(seen(scene(), 1, noise), Quad(rectangle(200, 150, 440, 330))) is None


def test_sharpness_holds_steady_on_a_belt():
    belt, reader = Belt(1), Reader()
    frames = map(belt.frame, range(14, 30, 2))
    figures = [sharpness(blur_of(each, Quad(read.corners))) for each in frames for read in reader.read(each)]
    assert len(figures) >= 6 and np.ptp(figures) <= 3


@pytest.mark.parametrize(("format", "module", "degrees"), CODES)
def test_the_margin_runs_out_before_the_label_does(format, module, degrees):
    symbol = make_symbol(format, "FOCUS 12345")
    picture, corners = draw_label(symbol, module, degrees)

    def margin(sigma_modules):
        snapshot = Snapshot(seen(picture, sigma_modules * module, 2), [labelled(corners, symbol.kind)])
        return Inspector(Config()).checks(snapshot)[1].margin or 0

    margins = [margin(sigma) for sigma in (0.1, 0.3, 0.5, 0.7, 1, 1.4, 2, 4)]
    assert margins[0] >= GOOD_MARGIN and margins[-1] == 0
    assert 1 <= [each for each in margins if each][-1] < GOOD_MARGIN


def test_the_longest_exposure_follows_from_the_speed_across_the_bars():
    corners = Quad(rectangle(0, 0, 200, 50)).corners
    assert longest_exposure_us(labelled(corners, velocity=(1500, 900)), 2) == pytest.approx(2000)
    assert longest_exposure_us(labelled(corners, "matrix", (0, 1600)), 3.6) == pytest.approx(2000)
    assert longest_exposure_us(labelled(corners), 2) is None
