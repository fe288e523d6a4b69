"""A video file, on its own time."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import av
from av.container import InputContainer

from edge.errors import EdgeError
from edge.service.config import Config
from edge.service.network import without_secrets
from edge.service.sources import Frame
from edge.service.sources.ffmpeg import gray, open_video

_SECONDS_OF_SLACK = 0.25  # Writers round a file's length, and differ on how long its last frame lasts.
_SECONDS_OF_PATIENCE = 30.0  # With the server of a video at a URL.


@contextmanager
def frames(config: Config) -> Iterator[Iterator[Frame]]:
    name = without_secrets(config.source)
    with ExitStack() as stack:
        target, failure = config.source, f"{name}: not reachable, or not a video"
        patience: float | None = _SECONDS_OF_PATIENCE
        if "://" not in target:
            # By descriptor, since FFmpeg reads colons and percent signs in a name as its own syntax.
            target = f"/dev/fd/{stack.enter_context(Path(name).open('rb')).fileno()}"
            failure, patience = f"{name}: not a video, or cut off before its index", None
        threads = max(1, min(4, len(os.sched_getaffinity(0)) - 1))  # The decoder leaves a core to the Reader.
        container, stream = stack.enter_context(open_video(target, failure, threads, timeout=patience))
        yield iter(_Playback(container, stream, name))


class _Playback:
    """Gives every frame that can be decoded, and only then complains of damage."""

    def __init__(self, container: InputContainer, stream: av.VideoStream, name: str) -> None:
        self._container, self._stream, self._name = container, stream, name
        self._interval = float(1 / (stream.average_rate or stream.guessed_rate or 30))
        self._count = 0
        self._damaged_after: int | None = None
        self._video_end = self._end = 0.0

    def __iter__(self) -> Iterator[Frame]:
        time, start = -self._interval, None
        for frame in self._decode():
            stamp = frame.time or 0.0
            start = stamp if start is None else start
            time = stamp - start if stamp - start > time else time + self._interval
            self._count += 1
            yield Frame(gray(frame), time)
        if not self._count:
            raise EdgeError(f"{self._name}: no frame of it can be decoded")
        if self._seconds_missing() > max(1.5 * self._interval, _SECONDS_OF_SLACK):
            self._note_damage()
        if self._damaged_after is not None:
            raise EdgeError(f"{self._name}: cut off or damaged after {self._damaged_after} frames")

    def _decode(self) -> Iterator[av.VideoFrame]:
        for packet in self._video_packets():
            try:
                yield from self._stream.decode(packet)
            except av.FFmpegError:
                self._note_damage()

    def _video_packets(self) -> Iterator[av.Packet | None]:
        """Ends with None, which drains the decoder."""
        try:
            for packet in self._container.demux():
                if not packet.size:
                    continue
                stamp = packet.dts if packet.pts is None else packet.pts
                end = float(((stamp or 0) + (packet.duration or 0)) * (packet.time_base or 0))
                self._end = max(self._end, end)
                if packet.stream_index == self._stream.index:
                    self._video_end = max(self._video_end, end)
                    yield packet
        except av.FFmpegError:
            self._note_damage()
        yield None

    def _note_damage(self) -> None:
        # A recording may begin between key frames, with packets that nothing can decode.
        if self._count and self._damaged_after is None:
            self._damaged_after = self._count

    def _seconds_missing(self) -> float:
        """Of the length that the file states. Other formats than these state none, and FFmpeg guesses."""
        stream, formats = self._stream, self._container.format.name.split(",")
        tick = float(stream.time_base or 0)
        if "mp4" in formats:  # The length after trimming; the frame count is the one before.
            return (stream.duration or 0) * tick - self._video_end
        if "avi" in formats:
            return stream.frames * tick - self._video_end
        if "matroska" in formats:  # The length of the longest track, which may be the sound.
            return (self._container.duration or 0) / av.time_base - self._end
        return 0.0
