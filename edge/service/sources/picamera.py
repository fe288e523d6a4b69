"""A Raspberry Pi camera, through picamera2: the Y plane in the camera's own buffer."""

import gc
import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType
from typing import Any

import numpy as np

from edge.errors import EdgeError
from edge.frames import Gray
from edge.service.config import Camera, Config
from edge.service.sources import Frame, exposure_time, report_difference

_logger = logging.getLogger(__name__)
_BUFFERS = 6  # One being read, one waiting, one arriving, and three with the camera.
_DENOISE_OFF, _FOCUS_MANUAL, _FOCUS_CONTINUOUS = 0, 0, 2


def import_picamera2() -> ModuleType:
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "ERROR")
    try:
        import picamera2
    except (ImportError, ValueError, AttributeError) as error:
        if isinstance(error, ModuleNotFoundError) and error.name in ("picamera2", "libcamera"):
            raise EdgeError(
                "picamera2 is missing: `sudo apt install python3-picamera2`, and create the environment with"
                " --system-site-packages; or choose another --source"
            ) from None
        raise EdgeError(
            f"picamera2 does not import ({str(error).strip().partition(chr(10))[0]}); if pip has replaced the"
            " system's NumPy, run `pip uninstall numpy` and install opencv-python-headless==4.11.0.86"
        ) from None
    return picamera2


@contextmanager
def frames(config: Config) -> Iterator[Iterator[Frame]]:
    picamera2 = import_picamera2()
    from libcamera import ColorSpace

    number = int(config.source.partition(":")[2] or 0)
    camera = _open(picamera2, number)
    try:
        mode = config.camera.sensor_mode
        camera.configure(
            camera.create_video_configuration(
                main={"format": "YUV420", "size": config.camera.size},
                raw=None,
                sensor={"output_size": mode} if mode else {},
                colour_space=ColorSpace.Sycc(),  # Y from 0 to 255. A video's spans only 16 to 235.
                buffer_count=_BUFFERS,
                controls=_controls(config.camera, camera.camera_controls),
            )
        )
        _check_configuration(camera.camera_configuration(), config.camera, number)
        camera.start()
        yield _capture(picamera2, camera, config.camera.stall_seconds)
    finally:
        _close(camera)


def _open(picamera2: ModuleType, number: int) -> Any:
    if number >= len(picamera2.Picamera2.global_camera_info()):
        raise EdgeError(
            f"camera {number} is not connected; check its cable, and `rpicam-hello --list-cameras`"
        )
    logging.getLogger("picamera2.picamera2").addFilter(_says_more_than_we_do)
    # In two steps, since a constructor that fails leaves things open that only its object can close.
    camera = picamera2.Picamera2.__new__(picamera2.Picamera2)
    try:
        camera.__init__(number)
    except Exception as error:
        cause = _first_cause(error)
        _abandon(camera)
        if "busy" in cause.lower():
            raise EdgeError(
                f"camera {number} is busy; another program, or the edge service, holds it"
            ) from None
        raise EdgeError(f"camera {number} cannot be opened: {cause}") from None
    return camera


def _says_more_than_we_do(record: logging.LogRecord) -> bool:
    return "sequence did not complete" not in record.getMessage()


def _first_cause(error: BaseException) -> str:
    """picamera2 wraps every failure in the same RuntimeError."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error) or type(error).__name__


def _abandon(camera: Any) -> None:
    """Closes what a failed constructor has opened."""
    if getattr(camera, "is_open", False):
        with suppress(Exception):  # It gives the camera back before it trips over what is missing.
            camera.close()
        gc.collect()
    camera.is_open = False
    pipe = getattr(camera, "notifymeread", None)
    if pipe and not pipe.closed:
        pipe.close()
        os.close(camera.notifyme_w)


def _close(camera: Any) -> None:
    camera.cancel_all_and_flush()  # Or stopping would queue behind the capture that never came.
    camera.close()
    camera.allocator = None  # Closing makes a new one, with a descriptor of its own.
    gc.collect()  # Its threads leave their selectors open.


def _check_configuration(given: dict[str, Any], asked: Camera, number: int) -> None:
    main, name = given["main"], f"camera {number}"
    if main["format"] not in ("YUV420", "YVU420", "NV12", "NV21"):
        raise EdgeError(
            f"{name} gives only {main['format']}; name a USB camera by its device, as /dev/video0"
        )
    if tuple(main["size"]) != tuple(asked.size):
        report_difference(name, "size", asked.size, main["size"])
    mode = (given["sensor"] or {}).get("output_size")
    if asked.sensor_mode and mode and tuple(mode) != tuple(asked.sensor_mode):
        report_difference(name, "sensor_mode", asked.sensor_mode, mode)


def _controls(camera: Camera, available: dict[str, Any]) -> dict[str, Any]:
    duration_us = round(1e6 / camera.frame_rate)
    controls: dict[str, Any] = {
        "FrameDurationLimits": (duration_us, duration_us),
        "NoiseReductionMode": _DENOISE_OFF,  # A Pi 5's denoising mixes frames, which smears moving codes.
        "AfMode": _FOCUS_CONTINUOUS if camera.focus == "auto" else _FOCUS_MANUAL,
    }
    for key, name in (("exposure_us", "ExposureTime"), ("gain", "AnalogueGain"), ("focus", "LensPosition")):
        if (value := getattr(camera, key)) not in (None, "auto"):
            controls[name] = value if key == "exposure_us" else float(value)
            if name not in available:
                _logger.warning("this camera does not take camera.%s", key)
    return {name: value for name, value in controls.items() if name in available}


def _capture(picamera2: ModuleType, camera: Any, stall_seconds: float) -> Iterator[Frame]:
    while True:
        try:
            request = camera.capture_request(wait=stall_seconds)
        except TimeoutError:
            raise EdgeError(f"no frame for {stall_seconds:g} s") from None
        yield _lend(picamera2, camera, request)


def _lend(picamera2: ModuleType, camera: Any, request: Any) -> Frame:
    width, height = request.config["main"]["size"]
    with ExitStack() as held:
        held.callback(request.release)
        mapped = held.enter_context(picamera2.MappedArray(request, "main", write=False))
        # Rows are padded, and the colour planes lie below.
        plane = np.asarray(_Loan(mapped.array[:height, :width], camera.allocator))
        exposed = exposure_time(request.get_metadata().get("SensorTimestamp", 0) / 1e9)
        return Frame(plane, exposed, release=held.pop_all().close)


class _Loan:
    """The base of an array in a camera's buffer, which keeps the buffers' allocator until its last view goes.

    An allocator that goes while a view lives, as on closing the camera, leaks all its buffers for good.
    """

    def __init__(self, plane: Gray, allocator: object) -> None:
        self.__array_interface__ = plane.__array_interface__
        self._plane, self._allocator = plane, allocator

    def __del__(self) -> None:
        del self._plane  # Before the allocator.
