import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, nullcontext
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pytest

from edge.draw.label import draw_label
from edge.results import Read
from edge.service.config import load_config
from edge.service.daemon import Daemon
from edge.service.events import new_event
from edge.service.log.query import Filter, select
from edge.service.sources import Frame, Source
from edge.symbols import make_symbol
from tools.benchmarks.service.receivers import EDGE

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests/cases"
MARKUP = '=HYPERLINK("x19")\n<b>\x1b[2J'
PATIENCE = 60


def need(program):
    """The path of a system package's program, or a skip that names it."""
    path = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin")
    return path or pytest.skip(f"{program} is not installed")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def connect(port):
    def attempt():
        try:
            return socket.create_connection(("127.0.0.1", port), PATIENCE)
        except ConnectionError:
            return None

    return wait_until(attempt)


def get(port, path, **headers):
    connection = HTTPConnection("127.0.0.1", port)
    connection.sock = connect(port)
    try:
        connection.request("GET", path, headers=headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()
    finally:
        connection.close()


def edge(*arguments, before=(), **options):
    result = subprocess.run(
        [*before, *EDGE, *map(os.fspath, arguments)], capture_output=True, timeout=2 * PATIENCE, **options
    )
    assert b"Traceback" not in result.stderr, result.stderr.decode()
    return result


def json_lines(output):
    return [json.loads(line) for line in output.splitlines()]


def logged(path, no_reads=False):
    return (
        [event for events in select(path, Filter(kinds=() if no_reads else Filter.kinds)) for event in events]
        if path.exists()
        else []
    )


def read_event(text, when=None, format="QR-Code"):
    corners = (0, 0), (1, 0), (1, 1), (0, 1)
    read = Read(text, text.encode(), format, "]Q1", corners, 3.0, "plain")
    return new_event("test", "test", when or time.time(), corners, read)


def label(text, format="CODE-128", module=2.5, degrees=0):
    return draw_label(make_symbol(format, text), module, degrees, margin_modules=12)[0]


def scene(*placed, size=(640, 480)):
    """Labels at (picture, left, top) on a plain ground. They may hang over the edges."""
    frame = np.full(size[::-1], 90, np.uint8)
    for picture, left, top in placed:
        rows = slice(max(0, top), max(0, top + picture.shape[0]))
        target = frame[rows, max(0, left) : max(0, left + picture.shape[1])]
        target[:] = picture[max(0, -top) :, max(0, -left) :][: target.shape[0], : target.shape[1]]
    return frame


class View:
    """A live source that shows whatever `image` holds."""

    def __init__(self, image=None):
        self.image = scene() if image is None else image
        self.source = Source("view", lambda: nullcontext(self._frames()), is_device=True, is_live=True)

    def _frames(self):
        while True:
            time.sleep(0.03)
            yield Frame(self.image, time.monotonic())


def write_config(folder, text=""):
    path = folder / "edge.toml"
    path.write_text(
        f'{text}\n[log]\npath = "events.db"\n' + "[page]\nenabled = false\n" * ("[page]" not in text)
    )
    return path


@contextmanager
def running(folder, text="", source=None):
    """The daemon on a thread, with this configuration and its log in the folder."""
    daemon = Daemon(load_config(write_config(folder, text)), source=source)
    monitors = []
    thread = threading.Thread(target=lambda: monitors.append(daemon.run()), daemon=True)
    thread.start()
    try:
        yield monitors
    finally:
        daemon.stop()
        thread.join(PATIENCE)
    assert monitors, "the daemon failed or did not stop"
