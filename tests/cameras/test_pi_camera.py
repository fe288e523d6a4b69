"""The real picamera2, over a stand-in for libcamera."""

import errno
import gc
import os
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest
from libcamera_stand_in import BUFFER_NAME, Camera, make_heap, make_libcamera
from service_helpers import free_port, get, label, logged, running, scene, wait_until, write_config

from edge import EdgeError
from edge.service import feed
from edge.service.config import load_config
from edge.service.sources import find_source

CAMERA = "[camera]\nsize = [600, 400]\n"
pytestmark = pytest.mark.filterwarnings("ignore:setDaemon:DeprecationWarning")


def showing(text):
    return scene((label(text), 250, 100), size=(600, 400))


@pytest.fixture(scope="module")
def board():
    camera = Camera()
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "libcamera", make_libcamera(camera))
        for name in ("kms", "simplejpeg"):  # For previews and photos. The second is built for one NumPy.
            patch.setitem(sys.modules, name, MagicMock())
        patch.setattr("picamera2.allocators.dmaallocator.DmaHeap", make_heap(camera))
        patch.setattr("picamera2.allocators.dmaallocator.fcntl", SimpleNamespace(ioctl=lambda *_: 0))
        yield camera
    for name in [name for name in sys.modules if name.startswith("picamera2")]:
        del sys.modules[name]


@pytest.fixture
def camera(board):
    board.reset(showing("FIRST"))
    gc.collect()
    gc.freeze()  # As the command does after its imports, which keeps collecting quick.
    gc.disable()  # What only the collector frees would pile up in a daemon that makes little garbage.
    yield board
    gc.enable()
    gc.unfreeze()
    assert not board.is_acquired


def source(folder, settings=""):
    return find_source(load_config(write_config(folder, CAMERA + settings)))


def buffer_ranges():
    lines = [line for line in Path("/proc/self/maps").read_text().splitlines() if BUFFER_NAME in line]
    return [range(*(int(end, 16) for end in line.split()[0].split("-"))) for line in lines]


def held():
    return {"descriptors": len(os.listdir("/proc/self/fd")), "buffers": len(buffer_ranges())}  # noqa: PTH208


def test_full_range_rows_arrive_without_a_copy_and_settings_reach_the_camera(tmp_path, camera, caplog):
    settings = "sensor_mode = [2304, 1290]\nexposure_us = 500\ngain = 4\nfocus = 2.5\nframe_rate = 50"
    with source(tmp_path, settings).open() as frames:
        frame = next(frames)
        assert np.array_equal(frame.image, camera.image) and frame.image.strides == (640, 1)
        assert any(frame.image.ctypes.data in each for each in buffer_ranges())
        frame.release()
    assert camera.started_with == {
        "FrameDurationLimits": (20_000, 20_000),
        "NoiseReductionMode": 0,
        "ExposureTime": 500,
        "ExposureTimeMode": 1,
        "AnalogueGain": 4.0,
        "AnalogueGainMode": 1,
    }
    assert "does not take camera.focus" in caplog.text
    assert "gives 2304×1296 where camera.sensor_mode asks for 2304×1290" in caplog.text


def test_a_hundred_reopenings_leave_descriptors_and_buffers_flat(tmp_path, camera):
    camera.interval, before = 0.001, held()
    for _ in range(100):
        with source(tmp_path).open() as frames:
            frame = next(frames)
            corner = frame.image[100:, 250:]  # As a loop's variable or a tracker might still hold it.
            frame.release()
        assert np.array_equal(corner, camera.image[100:, 250:])
        del frame, frames, corner
        assert held() == before
    assert camera.opened == 100


@pytest.mark.parametrize(
    ("trouble", "tries", "message"),
    [
        ({"refusal": errno.EBUSY}, 1000, "is busy"),
        ({"refusal": errno.EACCES}, 3, "cannot be opened: .*Permission denied"),
        ({"has_heap": False}, 3, "cannot be opened: .*not permitted.*dma_heap"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*DmaAllocator.__del__")
def test_failed_tries_name_their_cause_and_leave_nothing_open(
    tmp_path, camera, caplog, trouble, tries, message
):
    vars(camera).update(trouble)
    pi_camera, before = source(tmp_path), held()
    for _ in range(tries):
        with pytest.raises(EdgeError, match=message), pi_camera.open():
            pass
    assert held() == before and not caplog.text


def test_a_camera_that_is_busy_stalls_and_vanishes_is_reported_and_reopened(tmp_path, camera, caplog):
    port = free_port()

    def recovers_from(report, state, ill, well, text):
        setattr(camera, state, ill)
        wait_until(lambda: (health := get(port, "/healthz"))[0] == 503 and report in health[1])
        wait_until(lambda: report == "no frame" or not buffer_ranges())
        camera.image = showing(text)
        setattr(camera, state, well)
        wait_until(lambda: text in [event.text for event in logged(tmp_path / "events.db")])
        wait_until(lambda: get(port, "/healthz")[0] == 200)
        assert report in caplog.text

    camera.refusal = errno.EBUSY
    with running(tmp_path, f"{CAMERA}stall_seconds = 0.3\n[page]\nport = {port}"):
        recovers_from("is busy", "refusal", errno.EBUSY, None, "ONE")
        recovers_from("no frame", "stalled", True, False, "TWO")
        recovers_from("is not connected", "connected", False, True, "THREE")
    assert [event.text for event in logged(tmp_path / "events.db")] == ["ONE", "TWO", "THREE"]


def test_without_its_camera_the_daemon_ends_so_that_systemd_starts_it_afresh(tmp_path, camera, monkeypatch):
    monkeypatch.setattr(feed, "_SECONDS_STUCK_BEFORE_EXIT", 0.3)
    camera.connected = False
    with (
        closing(feed.Feed(source(tmp_path), 60).frames()) as ticks,
        pytest.raises(EdgeError, match="not connected"),
    ):
        for _ in range(200):
            next(ticks)
