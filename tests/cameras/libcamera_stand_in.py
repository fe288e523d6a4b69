"""What the real picamera2 needs under it: libcamera with one Pi camera, and the kernel's DMA heap."""

import errno
import os
import threading
import time
from collections import deque, namedtuple
from enum import Enum
from types import SimpleNamespace

import numpy as np

Id = namedtuple("Id", "name type", defaults=[None])
BUFFER_NAME = "camera-buffer"
_CONTROLS = ("FrameDurationLimits", "NoiseReductionMode", "ExposureTime", "AnalogueGain")  # No lens.


class Size:
    def __init__(self, width, height):
        self.width, self.height = width, height


class Transform:
    def __init__(self, other=None, hflip=0, vflip=0, transpose=0):
        vars(self).update(vars(other) if other else {"hflip": hflip, "vflip": vflip, "transpose": transpose})

    def __str__(self):
        return str(vars(self))


class ColorSpace:
    def __init__(self, name, full_range):
        self.primaries = self.transferFunction = self.ycbcrEncoding = name
        self.range = full_range

    def __str__(self):
        return self.primaries

    Sycc = staticmethod(lambda: ColorSpace("sYCC", True))
    Rec709 = staticmethod(lambda: ColorSpace("Rec709", False))
    Smpte170m = staticmethod(lambda: ColorSpace("SMPTE170M", False))


class FrameBuffer:
    Plane = SimpleNamespace

    def __init__(self, planes):
        self.planes, self.metadata = planes, SimpleNamespace(status="success")


class Stream:
    pass


class Configuration(list):
    Status = Enum("Status", "Valid Adjusted Invalid")
    at = list.__getitem__

    def validate(self):
        main = self[0]
        main.size = Size(min(main.size.width, 4608), min(main.size.height, 2592))
        main.stride = -(-main.size.width // 64) * 64
        main.frame_size = main.stride * main.size.height * 3 // 2
        return self.Status.Valid


class Request:
    Status = Enum("Status", "Complete Cancelled")
    status = Status.Complete

    def __init__(self, cookie):
        self.cookie, self.buffers, self.metadata = cookie, {}, {}
        self.add_buffer = self.buffers.__setitem__

    def reuse(self):
        self.metadata = {}


class Camera:
    """Also the camera manager, and what a test controls and observes."""

    id = "/base/i2c/imx708"

    def __init__(self):
        self.properties = {Id("Model"): "imx708", Id("ColorFilterArrangement"): 0}
        self.controls = {Id(name): SimpleNamespace(min=0, max=1, default=0) for name in _CONTROLS}
        self.event_fd = os.eventfd(0, os.EFD_NONBLOCK)
        self._queued, self._ready = deque(), deque()
        self._acquired = False
        self.reset(None)

    def reset(self, image):
        self.image, self.interval = image, 0.03
        self.connected, self.stalled, self.has_heap, self.refusal, self.opened = True, False, True, None, 0

    @property
    def cameras(self):
        return [self] * self.connected

    @property
    def is_acquired(self):
        return self._acquired

    def acquire(self):
        if self.refusal or self._acquired:
            raise RuntimeError(f"Failed to acquire camera: {os.strerror(self.refusal or errno.EBUSY)}")
        self._acquired, self.opened = True, self.opened + 1

    def release(self):
        self._acquired = False
        # Wakes picamera2's thread, which would take 0.2 s to notice that it is to end.
        threading.Timer(0.002, os.eventfd_write, (self.event_fd, 1)).start()

    def generate_configuration(self, roles):
        modes = SimpleNamespace(
            pixel_formats=["SRGGB10"], sizes=lambda _: [Size(2304, 1296), Size(4608, 2592)]
        )
        return Configuration(SimpleNamespace(formats=modes, stream=Stream()) for _ in roles)

    def configure(self, configuration):
        self.configuration = configuration

    create_request = Request

    def queue_request(self, request):
        self._queued.append(request)

    def start(self, controls):
        self.started_with = {key.name: value for key, value in controls.items()}
        self._stopping = threading.Event()
        self._sensor = threading.Thread(target=self._expose, daemon=True)
        self._sensor.start()

    def stop(self):
        self._stopping.set()
        self._sensor.join()
        self._queued.clear()

    def get_ready_requests(self):
        os.eventfd_write(self.event_fd, 1)
        os.eventfd_read(self.event_fd)
        return [self._ready.popleft() for _ in range(len(self._ready))]

    def _expose(self):
        main = self.configuration[0]
        while not self._stopping.wait(self.interval):
            if self._queued and self.connected and not self.stalled:
                request = self._queued.popleft()
                pixels = np.zeros((main.size.height * 3 // 2, main.stride), np.uint8)
                luma = self.image if main.color_space.range else 16 + self.image * (219 / 255)
                pixels[: luma.shape[0], : luma.shape[1]] = luma
                os.pwrite(request.buffers[main.stream].planes[0].fd, pixels, 0)
                request.metadata = {Id("SensorTimestamp"): time.monotonic_ns()}
                self._ready.append(request)
                os.eventfd_write(self.event_fd, 1)


def make_libcamera(camera):
    turns = [f"Rotate{degrees}{mirror}" for degrees in (0, 90, 180, 270) for mirror in ("", "Mirror")]
    controls = SimpleNamespace(
        **{name: Id(name) for name in (*_CONTROLS, "ExposureTimeMode", "AnalogueGainMode")},
        draft=SimpleNamespace(NoiseReductionModeEnum=Enum("Mode", "Off Fast HighQuality Minimal")),
    )
    libcamera = SimpleNamespace(
        **{each.__name__: each for each in (Size, Transform, ColorSpace, FrameBuffer, Request, Camera)},
        Rectangle=type("Rectangle", (), {}),
        CameraManager=SimpleNamespace(singleton=lambda: camera),
        CameraConfiguration=Configuration,
        SensorConfiguration=SimpleNamespace,
        PixelFormat=str,
        Orientation=Enum("Orientation", turns),
        StreamRole=Enum("StreamRole", "StillCapture Raw VideoRecording Viewfinder"),
        ControlType=Enum("ControlType", "Rectangle Size"),
        FrameMetadata=SimpleNamespace(Status=SimpleNamespace(Success="success")),
        controls=controls,
    )
    libcamera._libcamera = libcamera
    return libcamera


def make_heap(camera):
    """A DmaHeap whose buffers are memory files."""
    from picamera2.dma_heap import UniqueFD

    class DmaHeap:
        def __init__(self):
            if not camera.has_heap:
                raise PermissionError(errno.EPERM, os.strerror(errno.EPERM), "/dev/dma_heap/linux,cma")
            self._device = os.open(os.devnull, os.O_RDWR)

        def alloc(self, name, size):
            descriptor = os.memfd_create(BUFFER_NAME)
            os.ftruncate(descriptor, size)
            return UniqueFD(descriptor)

        def close(self):
            os.close(self._device)

    return DmaHeap
