"""A USB camera, through Video4Linux."""

import errno
import logging
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager

import cv2

from edge.errors import EdgeError
from edge.frames import Gray, check_size, to_gray
from edge.service.config import Camera, Config
from edge.service.sources import Frame, exposure_time, report_difference

_logger = logging.getLogger(__name__)
_EXPOSURE_AUTO, _EXPOSURE_MANUAL, _EXPOSURE_APERTURE_PRIORITY = 0, 1, 3
_MJPEG = cv2.VideoWriter.fourcc(*"MJPG")
_EXPOSURE_UNIT_US = 100
_RATE_TOLERANCE = 0.01  # 29.97 frames a second pass for 30.
_WHY_NOT_OPEN = {
    errno.ENOENT: "there is no {}; is the camera plugged in?",
    errno.EACCES: "no permission to use {}; add this user to the group video",
    errno.EPERM: "the device policy of the service or container forbids {}; if its driver was loaded after"
    " the service started, restart the service",
}


@contextmanager
def frames(config: Config) -> Iterator[Iterator[Frame]]:
    device = f"/dev/video{config.source}" if config.source.isdigit() else config.source
    try:  # OpenCV does not tell why it fails.
        os.close(os.open(device, os.O_RDWR | os.O_NONBLOCK))
    except OSError as error:
        message = _WHY_NOT_OPEN.get(error.errno or 0, f"{{}} cannot be opened: {error.strerror}")
        raise EdgeError(message.format(device)) from None
    # OpenCV 4 has it at the top. Its messages would repeat ours at every try.
    (cv2 if hasattr(cv2, "setLogLevel") else cv2.utils.logging).setLogLevel(0)
    capture = cv2.VideoCapture(device, cv2.CAP_V4L2)
    try:
        if not capture.isOpened():
            raise EdgeError(f"{device} is busy, or is not a camera")
        _set_format(capture, config.camera)
        stream = _capture(capture)
        # Before anything is reported, or a camera that fails here would repeat that at every try.
        if next(stream, None) is None:
            raise EdgeError(f"{device} gives no frame; it is busy, or its cable or power is at fault")
        _check_format(capture, config.camera, device)
        _set_controls(capture, config.camera, device)
        yield stream
    finally:
        capture.release()


def _set_format(capture: cv2.VideoCapture, camera: Camera) -> None:
    # USB 2 cannot carry large frames uncompressed at full rate.
    capture.set(cv2.CAP_PROP_FOURCC, _MJPEG)
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, camera.size[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, camera.size[1])
    capture.set(cv2.CAP_PROP_FPS, camera.frame_rate)


def _size(capture: cv2.VideoCapture) -> tuple[int, int]:
    return int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))


def _check_format(capture: cv2.VideoCapture, camera: Camera, device: str) -> None:
    """A driver takes the nearest that it has, without a word."""
    if (size := _size(capture)) != tuple(camera.size):
        report_difference(device, "size", camera.size, size)
    rate = capture.get(cv2.CAP_PROP_FPS)
    if rate > 0 and not math.isclose(rate, camera.frame_rate, rel_tol=_RATE_TOLERANCE):
        report_difference(device, "frame_rate", camera.frame_rate, rate)


def _set_controls(capture: cv2.VideoCapture, camera: Camera, device: str) -> None:
    """A camera keeps its controls until it is unplugged, so the automatic ones must be asked for too."""

    def apply(key: str, control: int, value: float, unit: int = 1) -> None:
        steps = round(value / unit)
        if not capture.set(control, steps):
            _logger.warning("%s does not take camera.%s", device, key)
        elif (taken := capture.get(control)) != steps:
            report_difference(device, key, value, taken * unit)

    if camera.exposure_us is not None:
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _EXPOSURE_MANUAL)
        apply(
            "exposure_us",
            cv2.CAP_PROP_EXPOSURE,
            max(camera.exposure_us, _EXPOSURE_UNIT_US),
            _EXPOSURE_UNIT_US,
        )
    elif not capture.set(
        cv2.CAP_PROP_AUTO_EXPOSURE, _EXPOSURE_APERTURE_PRIORITY
    ):  # A webcam's automatic mode.
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _EXPOSURE_AUTO)
    if camera.gain is not None:
        apply("gain", cv2.CAP_PROP_GAIN, camera.gain)
    capture.set(cv2.CAP_PROP_AUTOFOCUS, int(camera.focus == "auto"))
    if camera.focus != "auto":
        apply("focus", cv2.CAP_PROP_FOCUS, camera.focus)


def _capture(capture: cv2.VideoCapture) -> Iterator[Frame]:
    width, height = _size(capture)
    check_size(width, height)
    is_jpeg = capture.get(cv2.CAP_PROP_FOURCC) == _MJPEG
    if is_jpeg:  # Decoding only the gray is quicker, and one broken frame then ends nothing.
        capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
    while (data := capture.read()[1]) is not None:
        image: Gray | None = data
        if len(data) == 1:  # The driver's bytes. OpenCV 4.11 also hands over a camera's own BGR like this.
            image = cv2.imdecode(data, cv2.IMREAD_GRAYSCALE) if is_jpeg else data.reshape(height, width, -1)
        if image is not None:
            yield Frame(to_gray(image), exposure_time(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000))
