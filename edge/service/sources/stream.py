"""A network stream, such as RTSP or MJPEG over HTTP."""

import math
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast

import av
from av.container import InputContainer

from edge.errors import EdgeError
from edge.service.config import Config
from edge.service.sources import Frame
from edge.service.sources.ffmpeg import gray, open_video

_OPTIONS = {
    "rtsp_flags": "prefer_tcp",  # Over UDP, each lost packet smears the picture until the next key frame.
    "fpsprobesize": "0",  # The frame rate is not needed, and measuring it would hold frames back.
}
_NO_TIMESTAMPS = cast(int, av.format.Flags.no_timestamps.value)
_BARE_PICTURES = ("_pipe", "image2")  # Formats whose time stamps FFmpeg makes up, as for a snapshot's URL.
_LEAST_SECONDS_TO_OPEN = 10.0
_SECONDS_REMEMBERED = 2.0  # Longer than a network's hiccup, and too short for two clocks to drift apart.
_SECONDS_OF_JITTER = 0.02  # A frame that is quicker than all before it by less than this is no fresher.
_SECONDS_TO_SETTLE = 0.2  # Without a fresher frame for this long, the backlog from the opening is over.


@contextmanager
def frames(config: Config) -> Iterator[Iterator[Frame]]:
    patience = config.camera.stall_seconds
    failure = "the stream cannot be opened: it is down, or its address or password is wrong"
    timeout = max(patience, _LEAST_SECONDS_TO_OPEN), patience
    # One thread, since each further one delays the frames by one.
    with open_video(config.source, failure, 1, container_options=_OPTIONS, timeout=timeout) as opened:
        yield _receive(*opened, patience)


def _receive(container: InputContainer, stream: av.VideoStream, patience: float) -> Iterator[Frame]:
    clock = _SendersClock()
    has_times = not (
        container.format.flags & _NO_TIMESTAMPS or container.format.name.endswith(_BARE_PICTURES)
    )
    for count, frame in enumerate(_decode(container, stream, patience)):
        now = time.monotonic()
        if has_times and frame.pts is not None:
            taken = clock.when_taken(frame.time, now)
        else:  # FFmpeg leaves the first frame of RTSP without a stamp, and that one is old.
            taken = None if has_times and not count else now
        if taken is not None and not frame.is_corrupt:
            yield Frame(gray(frame), taken)


def _decode(container: InputContainer, stream: av.VideoStream, patience: float) -> Iterator[av.VideoFrame]:
    stalled = EdgeError(f"no frame for {patience:g} s")
    deadline = time.monotonic() + patience
    try:
        for packet in container.demux():
            if packet.stream.index == stream.index:
                with suppress(av.InvalidDataError):  # The next key frame mends it.
                    yield from stream.decode(packet)
                deadline = time.monotonic() + patience
            elif time.monotonic() > deadline:  # The sound goes on, so FFmpeg sees nothing wrong.
                raise stalled
    except av.ExitError:
        raise stalled from None
    except av.FFmpegError as error:
        raise EdgeError(f"the frames have stopped ({error.strerror})") from None


class _SendersClock:
    """Turns the sender's time stamps into ours, taking the quickest recent frame to have had no delay."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, float]] = deque()
        """When each frame arrived, and how far our clock was then ahead of its stamp."""
        self._stamp = self._taken = -math.inf
        self._settled_at = self._give_up_at = math.inf

    def when_taken(self, stamp: float, now: float) -> float | None:
        """None for the frames that were buffered during the opening, whose age cannot be known yet."""
        if stamp < self._stamp - _SECONDS_REMEMBERED:  # The sender's clock has been set back.
            self._recent.clear()
        while self._recent and self._recent[0][0] < now - _SECONDS_REMEMBERED:
            self._recent.popleft()
        least = min((lead for _, lead in self._recent), default=math.inf)
        self._stamp, lead = stamp, now - stamp
        self._recent.append((now, lead))
        if self._taken == -math.inf:
            self._give_up_at = min(self._give_up_at, now + _SECONDS_REMEMBERED)
            if lead < least - _SECONDS_OF_JITTER:
                self._settled_at = min(now + _SECONDS_TO_SETTLE, self._give_up_at)
            if now < self._settled_at:
                return None
        self._taken = max(stamp + min(least, lead), math.nextafter(self._taken, math.inf))
        return self._taken
