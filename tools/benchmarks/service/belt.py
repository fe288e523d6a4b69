"""The daemon on the generated belt: what it logs, and its CPU time, latency and memory."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import av
import numpy as np
import zxingcpp

from edge.draw.belt import FRAMES_A_SECOND, HEIGHT, WIDTH, Belt
from edge.errors import EdgeError
from edge.service.config import Config, load_config
from edge.service.daemon import Daemon
from edge.service.log.query import Filter, select
from edge.service.sources import Frame, Source, find_source
from tools.benchmarks.service.receivers import WebhookReceiver, start_edge
from tools.evaluation.video import score_texts

_FRAMES_BETWEEN_PEER_RUNS = 101


def write_video(path: Path, images: Iterable[Any], size: tuple[int, int] = (WIDTH, HEIGHT)) -> None:
    """Gray frames as H.264, the way a network camera sends them, or in an .avi as a USB camera's JPEGs."""
    is_jpeg = path.suffix == ".avi"
    with av.open(f"file:{path}", "w") as container:
        options = {"b": "40M"} if is_jpeg else {"preset": "ultrafast", "crf": "23", "g": "60"}
        stream: Any = container.add_stream("mjpeg" if is_jpeg else "libx264", FRAMES_A_SECOND, options)
        stream.width, stream.height, stream.thread_count = *size, 1
        stream.pix_fmt = layout = "yuvj420p" if is_jpeg else "yuv420p"
        planes = np.full((size[1] * 3 // 2, size[0]), 128, np.uint8)
        for image in images:
            planes[: size[1]] = image
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, layout)))
        container.mux(stream.encode())


def score(belt: Belt, logged: Iterable[tuple[Any, Any]]) -> dict[str, int]:
    """`logged` holds a format and a text for each event."""
    return score_texts(Counter((each.format, each.text) for each in belt.symbols()), Counter(logged))


@dataclass
class Costs:
    """CPU seconds, taken between the daemon's turns, so that all share the machine's state."""

    frames: int = 0
    source: float = 0.0
    daemon: float = 0.0
    peer: float = 0.0
    peer_frames: int = 0

    def meter(self, source: Source) -> Source:
        @contextmanager
        def metered() -> Iterator[Iterator[Frame | EdgeError]]:
            with source.open() as frames:
                yield self._meter(frames)

        return replace(source, open=metered)

    def _meter(self, frames: Iterator[Frame | EdgeError]) -> Iterator[Frame | EdgeError]:
        before = time.process_time()
        for frame in frames:
            self.source += time.process_time() - before
            self.frames += 1
            if isinstance(frame, Frame) and self.frames % _FRAMES_BETWEEN_PEER_RUNS == 1:
                before = time.process_time()
                zxingcpp.read_barcodes(frame.image)
                self.peer += time.process_time() - before
                self.peer_frames += 1
            start = time.process_time()
            yield frame
            before = time.process_time()
            self.daemon += before - start

    def report(self) -> dict[str, float]:
        ours, peer = self.daemon / self.frames, self.peer / self.peer_frames
        return {
            "frames": self.frames,
            "cpu_ms_a_frame": round(ours * 1000, 3),
            "zxing_cpp_ms_a_frame": round(peer * 1000, 2),
            "times_less": round(peer / ours, 1),
            "source_ms_a_frame": round(self.source / self.frames * 1000, 2),
        }


def generated(images: Iterable[Any]) -> Source:
    frames = (Frame(image, index / FRAMES_A_SECOND) for index, image in enumerate(images))
    return Source("generated", lambda: nullcontext(frames), is_device=False, is_live=False)


def measure_belt(belt: Belt, config: Config) -> dict[str, float]:
    costs = Costs()
    monitor = Daemon(config, source=costs.meter(find_source(config))).run()
    logged = [(each.format, each.text) for events in select(config.log.path, Filter()) for each in events]
    return {**score(belt, logged), "no_reads": monitor.events["no-read"], **costs.report()}


def measure_still(frames: int, config: Config) -> dict[str, float]:
    belt, costs = Belt(8), Costs()
    source = generated(belt.frame(45, noise_seed=index) for index in range(frames))
    monitor = Daemon(config, source=costs.meter(source)).run()
    return {"logged": monitor.events["read"], **costs.report()}


def measure_latency(belt: Belt, video: Path, folder: Path) -> dict[str, float]:
    """From a frame's capture to its event's arrival at a webhook, through the log."""
    receiver = WebhookReceiver()
    start_edge("run", "-q", "-c", receiver.write_config(folder), "--source", video, "--realtime").wait()
    receiver.stop()
    captures = [datetime.fromisoformat(event["time"]).timestamp() for event in receiver.events]
    median, p99, most = np.percentile(np.subtract(receiver.arrivals, captures) * 1000, (50, 99, 100)).round(1)
    return {
        **score(belt, ((event["format"], event["text"]) for event in receiver.events)),
        **{"median_ms": median, "p99_ms": p99, "most_ms": most, "load": round(os.getloadavg()[0], 1)},
    }


def measure_memory(frames: int, folder: Path) -> dict[str, Any]:
    """Of this process, with the page and a webhook running. The belt's drawing and the receiver count too."""
    belt, receiver = Belt(frames // 10), WebhookReceiver()
    megabytes = []

    def images() -> Iterator[Any]:
        for index in range(frames):
            yield belt.frame(index)
            receiver.events.clear()
            if (index + 1) % (frames // 10) == 0:
                pages = int(Path("/proc/self/statm").read_text().split()[1])
                megabytes.append(round(pages * os.sysconf("SC_PAGE_SIZE") / 1e6, 1))

    monitor = Daemon(load_config(receiver.write_config(folder)), source=generated(images())).run()
    receiver.stop()
    return {"frames": monitor.frames, "events": monitor.events["read"], "resident_mb_each_tenth": megabytes}
