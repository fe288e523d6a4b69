"""All that the page shows, as one JSON object, so that outlines always fit their picture."""

from typing import Any

import cv2
import numpy as np

from edge.frames import Gray, shrink
from edge.geometry import Corners
from edge.service.monitor import Monitor, Snapshot
from edge.text import base64, printable

_LONGEST_SIDE = 1280
_RECENT_EVENTS = 12
_LONGEST_TEXT = 300


def describe_state(monitor: Monitor) -> dict[str, Any]:
    snapshot = monitor.snapshot(wait_seconds=0.5)
    frames_a_second, stage_ms = monitor.pace()
    return {
        "device": monitor.config.device,
        "source": printable(monitor.feed.source.name),
        "faults": monitor.faults(),
        "warnings": monitor.warnings(),
        "frames_a_second": frames_a_second,
        "dropped": monitor.feed.dropped,
        "counts": monitor.events,
        "stage_ms": stage_ms,
        "region": monitor.config.region,
        "view": snapshot and _describe_view(snapshot),
        "events": [
            {"seq": each.seq, "time": each.time, "format": each.format, "text": _shown(each.text or "")}
            for each in reversed(monitor.journal.recent()[-_RECENT_EVENTS:])
        ],
    }


def _describe_view(snapshot: Snapshot) -> dict[str, Any]:
    image = snapshot.image
    height, width = image.shape
    jpeg = cv2.imencode(".jpg", shrink(image, _LONGEST_SIDE), [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
    first = snapshot.outlines[:1]
    middle = image[height // 3 : height - height // 3, width // 3 : width - width // 3]
    return {
        "width": width,
        "height": height,
        "jpeg": base64(jpeg.tobytes()),
        "sharpness": sharpness(_around(image, first[0].corners) if first else middle),
        "outlines": [
            {
                "corners": each.corners,
                "text": each.read and _shown(each.read.text),
                "pixels_per_module": each.read and float(each.read.pixels_per_module),
            }
            for each in snapshot.outlines
        ],
    }


def sharpness(patch: Gray) -> int:
    """The share of the contrast, in percent, that the steepest edges cross from one pixel to the next."""
    if min(patch.shape) < 4:
        return 0
    values = patch.astype(np.int16)
    steps = np.maximum(np.abs(np.diff(values, axis=0))[:, 1:], np.abs(np.diff(values, axis=1))[1:])
    dark, light = np.percentile(values, (1, 99))
    return min(
        100, round(100 * np.percentile(steps, 99) / max(light - dark, 64))
    )  # Noise alone is not sharp.


def _around(image: Gray, corners: Corners) -> Gray:
    (left, top), (right, bottom) = np.clip([np.min(corners, 0), np.max(corners, 0)], 0, None).astype(int)
    return image[top:bottom, left:right]


def _shown(text: str) -> str:
    return printable(text[:_LONGEST_TEXT]) + "…" * (len(text) > _LONGEST_TEXT)
