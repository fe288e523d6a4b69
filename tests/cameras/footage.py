"""Real H.264, for files and for an RTSP server."""

from fractions import Fraction

import av
import numpy as np

RATE = 25


def add_video(container, size, **options):
    options = {"preset": "ultrafast", "g": "10", "threads": "1"} | options
    return container.add_stream("libx264", RATE, options, width=size[0], height=size[1], pix_fmt="yuv420p")


def encode(encoder, image, index):
    frame = av.VideoFrame.from_ndarray(image, format="gray").reformat(format="yuv420p")
    frame.pts, frame.time_base = index, Fraction(1, RATE)
    return encoder.encode(frame)


def write_clip(path, images, first=0, sound_seconds=0, turn=0, **options):
    """A negative `first` trims the clip, as an editor does that keeps the frames back to a key frame."""
    with av.open(path, "w", container_options=options) as container:
        video = add_video(container, images[0].shape[::-1], bf="2")
        if turn:
            video.set_display_rotation(turn)
        sound = sound_seconds and container.add_stream("aac", 8000, layout="mono")
        for index, image in enumerate(images, first):
            container.mux(encode(video, image, index))
        container.mux(video.encode())
        if sound:
            silence = np.zeros((1, 8000 * sound_seconds), np.float32)
            frame = av.AudioFrame.from_ndarray(silence, format="fltp", layout="mono")
            frame.sample_rate, frame.pts = 8000, 0
            container.mux([*sound.encode(frame), *sound.encode()])
