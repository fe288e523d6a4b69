"""FFmpeg through PyAV, shared by video files and streams.

OpenCV's capture would hide what matters here: it scales every frame to the first one's size, and tells
nothing about packets, so neither their age nor whether a file is whole.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer

from edge.errors import EdgeError
from edge.frames import MAX_PIXELS, Gray, check_size

_FIRST_PLANE_IS_GRAY = {"gray", "nv12", "nv21"} | {
    f"yuv{jpeg}{layout}p" for jpeg in ("", "j") for layout in (411, 420, 422, 440, 444)
}
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


@contextmanager
def open_video(
    target: str, failure: str, threads: int, **keywords: Any
) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    try:
        container = av.open(target, "r", metadata_errors="replace", **keywords)
    except av.FFmpegError:  # Its message quotes the URL, with any password.
        raise EdgeError(failure) from None
    with container:
        cover_art = av.stream.Disposition.attached_pic
        stream = next((each for each in container.streams.video if not each.disposition & cover_art), None)
        if stream is None or stream.codec_context is None:
            raise EdgeError(failure)
        decoder = stream.codec_context
        check_size(decoder.width, decoder.height)
        decoder.options = {"max_pixels": str(MAX_PIXELS)}
        decoder.thread_count, decoder.thread_type = threads, "AUTO"
        yield container, stream


def gray(frame: av.VideoFrame) -> Gray:
    """Upright, as a player shows it. The usual formats need no copy."""
    check_size(frame.width, frame.height)
    plane = (frame if frame.format.name in _FIRST_PLANE_IS_GRAY else frame.reformat(format="gray")).planes[0]
    shape, strides = (frame.height, frame.width), (plane.line_size, 1)
    image: Gray = np.ndarray(shape, np.uint8, plane, strides=strides)  # type: ignore[arg-type]
    image.flags.writeable = False  # The decoder predicts later frames from it.
    turn = _TURNS.get(frame.rotation % 360)
    return image if turn is None else cv2.rotate(image, turn)
