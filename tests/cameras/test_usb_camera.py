"""A webcam's controls, which the kernel's test camera in tools/debian/boot.py does not have."""

import errno
import os
from itertools import cycle, repeat

import cv2
import numpy as np
import pytest
from service_helpers import write_config

from edge import EdgeError
from edge.service.config import load_config
from edge.service.sources import find_source

RealCapture = cv2.VideoCapture
MANUAL, AUTOMATIC = 1, 3


class Webcam:
    """Like V4L2, it keeps its controls between openings and silently takes the nearest value that it has."""

    OFFERS = {  # noqa: RUF012
        cv2.CAP_PROP_FRAME_WIDTH: (640, 1280),
        cv2.CAP_PROP_FRAME_HEIGHT: (480, 720),
        cv2.CAP_PROP_FPS: (15, 29.97),
        cv2.CAP_PROP_EXPOSURE: range(3, 2048),
    }

    def __init__(self):
        self.values = {}
        self.frames = repeat(np.zeros((480, 640, 3), np.uint8))

    def set(self, control, value):
        RealCapture().set(control, value)  # Which refuses some types.
        if control == cv2.CAP_PROP_AUTO_EXPOSURE and value in (MANUAL, AUTOMATIC):
            self.values[control] = value
        elif control in self.OFFERS:
            self.values[control] = min(self.OFFERS[control], key=lambda offer: abs(offer - value))
        else:
            return False
        return True

    def get(self, control):
        return float(self.values.get(control, 0))

    def read(self):
        return True, next(self.frames)

    def isOpened(self):
        return True

    def release(self):
        pass


@pytest.fixture
def webcam(monkeypatch):
    webcam = Webcam()
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: webcam)
    return webcam


def take_a_frame(folder, settings=""):
    device = "/dev/v4l/../null"  # Named like a camera, and there on every machine.
    with pytest.MonkeyPatch.context() as patch:
        real_open = os.open
        patch.setattr(os, "open", lambda path, *rest: real_open(os.path.normpath(path), *rest))
        patch.setattr("pathlib.Path.exists", lambda _: True)
        patch.setattr(os, "access", lambda *_: True)
        config = load_config(write_config(folder, f"source = '{device}'\n[camera]\n{settings}"))
        with find_source(config).open() as frames:
            return next(frames)


def test_it_opens_at_default_settings_without_a_complaint(tmp_path, webcam, caplog):
    assert take_a_frame(tmp_path).image.shape == (480, 640) and not caplog.text


@pytest.mark.parametrize("layout", ["MJPG", "BGR3"])
def test_frames_that_opencv_leaves_as_bytes_become_pictures_and_broken_ones_are_skipped(
    tmp_path, webcam, layout
):
    picture = np.tile(np.linspace(0, 255, 1280).astype(np.uint8)[:, None], (720, 1, 3))
    jpeg = cv2.imencode(".jpg", picture)[1]
    webcam.values[cv2.CAP_PROP_FOURCC] = cv2.VideoWriter.fourcc(*layout)
    webcam.frames = cycle(
        each.reshape(1, -1) for each in ([jpeg, jpeg[:40]] if layout == "MJPG" else [picture])
    )
    assert np.abs(take_a_frame(tmp_path).image - picture[..., 0].astype(int)).max() < 4


def test_what_the_camera_gives_in_place_of_a_setting_is_reported(tmp_path, webcam, caplog):
    take_a_frame(tmp_path, "size = [1920, 1080]\nframe_rate = 60\nexposure_us = 100\ngain = 2")
    assert [message.partition(" ")[2] for message in caplog.messages] == [
        "gives 1280×720 where camera.size asks for 1920×1080",
        "gives 29.97 where camera.frame_rate asks for 60",
        "gives 300 where camera.exposure_us asks for 100",
        "does not take camera.gain",
    ]


def test_exposure_is_automatic_again_when_its_setting_is_removed(tmp_path, webcam):
    take_a_frame(tmp_path, "exposure_us = 500")
    assert (webcam.get(cv2.CAP_PROP_AUTO_EXPOSURE), webcam.get(cv2.CAP_PROP_EXPOSURE)) == (MANUAL, 5)
    take_a_frame(tmp_path)
    assert webcam.get(cv2.CAP_PROP_AUTO_EXPOSURE) == AUTOMATIC


@pytest.mark.parametrize(
    ("number", "blamed"), [(errno.EACCES, "group video"), (errno.EPERM, "device policy")]
)
def test_a_refusal_blames_the_group_or_the_service_s_policy_as_the_kernel_does(
    tmp_path, monkeypatch, number, blamed
):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    source = find_source(load_config(write_config(tmp_path, "source = '/dev/video0'")))
    with monkeypatch.context() as patch, pytest.raises(EdgeError, match=blamed):
        patch.setattr(os, "open", refuse)
        source.open().__enter__()
