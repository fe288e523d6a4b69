"""A camera's H.264 through MediaMTX, a real RTSP server."""

import subprocess
import threading
import time
from contextlib import contextmanager
from fractions import Fraction

import av
import numpy as np
import pytest
from footage import RATE, add_video, encode
from service_helpers import connect, free_port, label, logged, need, running, scene, wait_until, write_config

from edge.service.config import load_config
from edge.service.sources import find_source

SMALL, LARGE = (320, 240), (640, 480)
BITS = 16


@pytest.fixture
def server(tmp_path):
    """It offers UDP as well as TCP, as cameras do."""
    port, udp, log = free_port(), free_port() & ~1, tmp_path / "server.log"
    others = "".join(f"{name}: no\n" for name in ("rtmp", "hls", "webrtc", "srt"))
    (tmp_path / "mediamtx.yml").write_text(
        f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [udp, tcp]\n{others}"
        f"rtpAddress: 127.0.0.1:{udp}\nrtcpAddress: 127.0.0.1:{udp + 1}\n"
        "readTimeout: 60s\npaths:\n  camera:\n"
    )
    with (
        log.open("w") as output,
        subprocess.Popen([need("mediamtx")], cwd=tmp_path, stdout=output) as process,
    ):
        try:
            connect(port).close()
            yield Server(f"rtsp://127.0.0.1:{port}/camera", log)
        finally:
            process.kill()


class Server:
    def __init__(self, url, log):
        self.url, self.log = url, log
        self.image, self.due = scene(size=SMALL), {}

    @contextmanager
    def camera(self):
        """Publishes `image` in real time, with each frame's number in its top rows."""
        stopping, earlier = threading.Event(), self.log.read_text().count("is publishing")
        thread = threading.Thread(target=self._publish, args=(stopping,))
        thread.start()
        try:
            wait_until(lambda: self.log.read_text().count("is publishing") > earlier)
            yield
        finally:
            stopping.set()
            thread.join()

    def _publish(self, stopping):
        with av.open(self.url, "w", format="rtsp", container_options={"rtsp_transport": "tcp"}) as container:
            stream = add_video(container, self.image.shape[::-1])
            encoder, start, index = None, time.monotonic(), 0
            while not stopping.wait(start + index / RATE - time.monotonic()):
                image = self.image.copy()
                if encoder is None or (encoder.height, encoder.width) != image.shape:
                    encoder = av.CodecContext.create("libx264", "w")
                    encoder.height, encoder.width = image.shape
                    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, RATE)
                    encoder.options = {
                        "preset": "ultrafast",
                        "tune": "zerolatency",
                        "g": "10",
                        "threads": "1",
                    }
                image[:16, : 16 * BITS] = np.repeat((index >> np.arange(BITS) & 1) * 255, 16)
                self.due[index] = start + index / RATE
                for packet in encode(encoder, image, index):
                    packet.stream = stream
                    container.mux(packet)
                index += 1

    def taken(self, frame):
        return self.due[int((frame.image[8, 8 : 16 * BITS : 16] > 128) @ (1 << np.arange(BITS)))]

    def open(self, folder):
        return find_source(load_config(write_config(folder, f"source = '{self.url}'"))).open()


def test_it_goes_over_tcp_and_frames_that_waited_are_not_stamped_as_new(tmp_path, server):
    with server.camera(), server.open(tmp_path) as frames:
        time.sleep(1.5)  # A backlog, as a slow opening leaves.
        stamped = [(frame.time, server.taken(frame)) for _, frame in zip(range(10), frames, strict=False)]
    errors = [stamp - taken for stamp, taken in stamped]
    assert len(errors) == 10 and min(errors) > -0.05 and max(errors) < 1
    assert "is reading from path 'camera', with TCP" in server.log.read_text()


def test_a_stream_that_grows_arrives_at_its_new_size(tmp_path, server):
    with server.camera(), server.open(tmp_path) as frames:
        assert next(frames).image.shape == SMALL[::-1]
        server.image = scene(size=LARGE)
        assert any(next(frames).image.shape == LARGE[::-1] for _ in range(10 * RATE))


def test_codes_are_logged_before_and_after_the_camera_restarts(tmp_path, server):
    with running(tmp_path, f"source = '{server.url}'"):
        for text in ("BEFORE", "AFTER"):
            server.image = scene((label(text), 100, 100))
            with server.camera():
                wait_until(lambda text=text: text in [event.text for event in logged(tmp_path / "events.db")])
    assert [event.text for event in logged(tmp_path / "events.db")] == ["BEFORE", "AFTER"]
