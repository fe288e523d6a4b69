import threading
import time
from contextlib import closing, nullcontext, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest
from service_helpers import label, logged, running, scene, wait_until, write_config

from edge import EdgeError
from edge.service import feed
from edge.service.config import load_config
from edge.service.feed import Feed
from edge.service.sources import Frame, Source, find_source


def showing(text):
    return scene((label(text), 250, 100), size=(600, 400))


def test_the_newest_frame_wins_and_the_rest_are_counted_and_released():
    released, taken = [], threading.Event()

    def frames():
        for number in range(10):
            yield Frame(scene(), number / 1000, release=lambda number=number: released.append(number))
            taken.wait()

    live = Feed(Source("test", lambda: nullcontext(frames()), is_device=False, is_live=True), 5)
    with closing(live.frames()) as stream:
        first = next(filter(None, stream))
        taken.set()
        wait_until(lambda: live.dropped == 8)
        assert 0 not in released
        assert [round(frame.time - first.time, 4) for frame in stream if frame] == [0.009]
    assert sorted(released) == list(range(10))


def test_a_driver_that_hangs_ends_the_daemon_so_that_systemd_restarts_it(monkeypatch):
    monkeypatch.setattr(feed, "_SECONDS_STUCK_BEFORE_EXIT", 0.1)
    hanging = Source("test", lambda: time.sleep(1), is_device=True, is_live=True)
    with pytest.raises(EdgeError, match="driver hangs"):
        list(Feed(hanging, 0.1).frames())


def test_a_broken_stream_is_reopened_and_its_password_stays_secret(tmp_path, caplog, capfd):
    texts = ["AFTER", "BEFORE"]

    class Stream(BaseHTTPRequestHandler):
        def do_GET(self):
            jpeg = cv2.imencode(".jpg", showing(texts.pop() if len(texts) > 1 else texts[0]))[1].tobytes()
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=x\r\n\r\n")
            part = b"--x\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
            with suppress(OSError):
                for _ in range(10):
                    self.wfile.write(part)
                    time.sleep(0.03)

    with ThreadingHTTPServer(("127.0.0.1", 0), Stream) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        with running(tmp_path, f'source = "http://me:hunter2@127.0.0.1:{server.server_port}/?key=hunter2"'):
            wait_until(lambda: len(logged(tmp_path / "events.db")) == 2)
        server.shutdown()
    events = logged(tmp_path / "events.db")
    assert [event.text for event in events] == ["BEFORE", "AFTER"]
    assert "the frames have stopped" in caplog.text
    assert "hunter2" not in caplog.text + str(capfd.readouterr()) + str(events)


@pytest.mark.parametrize("then", ["ends", "falls silent"])
def test_a_snapshot_s_url_gives_its_picture_and_a_silent_stream_is_given_up(tmp_path, then):
    jpeg, done = cv2.imencode(".jpg", showing("STILL"))[1].tobytes(), threading.Event()

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            if then == "ends":
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(jpeg), jpeg))
                return
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=x\r\n\r\n")
            self.wfile.write(
                b"--x\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg) * 3
            )
            done.wait(60)

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        settings = f"source = 'http://127.0.0.1:{server.server_port}/now.jpg'\n[camera]\nstall_seconds = 0.5"
        with find_source(load_config(write_config(tmp_path, settings))).open() as frames:
            assert next(frames).image.shape == (400, 600)
            with nullcontext() if then == "ends" else pytest.raises(EdgeError, match=r"no frame for 0\.5 s"):
                list(frames)
        done.set()
        server.shutdown()
