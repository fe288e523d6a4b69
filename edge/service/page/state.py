"""The live half of the page as one JSON object, so that outlines always fit their picture."""

from typing import Any

import cv2

from edge.frames import shrink
from edge.geometry import Quad, rectangle
from edge.service.config import Accept
from edge.service.monitor import Monitor, Snapshot
from edge.service.page.aiming import GOOD_MARGIN, Check, Inspector, in_words, longest_exposure_us, remedy_for
from edge.service.page.rows import describe_row, shortened
from edge.service.page.sharpness import blur_of, sharpness
from edge.text import base64, printable
from edge.tracking.labels import Label

_LONGEST_SIDE = 1280
_SECONDS_TO_WAIT_FOR_A_FRAME = 0.5


def describe_state(monitor: Monitor, inspector: Inspector) -> dict[str, Any]:
    snapshot = monitor.snapshot(_SECONDS_TO_WAIT_FOR_A_FRAME)
    frames_a_second, stage_ms = monitor.pace()
    return {
        "device": monitor.config.device,
        "source": printable(monitor.feed.source.name),
        "status": _status(monitor),
        "has_frames": monitor.has_frames(),
        "faults": monitor.faults(),
        "warnings": monitor.warnings(),
        "frames_a_second": frames_a_second,
        "dropped": monitor.feed.dropped,
        "stage_ms": stage_ms,
        "region": monitor.config.region,
        "exposure_us": monitor.config.camera.exposure_us,
        "last_record": monitor.last_record and describe_row(monitor.last_record),
        "view": snapshot and _describe_view(snapshot, inspector, monitor),
    }


def _status(monitor: Monitor) -> str:
    if not monitor.has_frames():
        return "not reading"
    if monitor.journal.trouble.cause:
        return "reading, but not storing"
    return "waiting for a trigger" if monitor.triggers and monitor.triggers.is_waiting else "reading"


def _describe_view(snapshot: Snapshot, inspector: Inspector, monitor: Monitor) -> dict[str, Any]:
    image, checks = snapshot.image, inspector.checks(snapshot)
    height, width = image.shape
    jpeg = cv2.imencode(".jpg", shrink(image, _LONGEST_SIDE), [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
    middle = Quad(rectangle(width * 0.4, height * 0.4, width * 0.6, height * 0.6))
    return {
        "width": width,
        "height": height,
        "jpeg": base64(jpeg.tobytes()),
        "sharpness_of_middle": None if snapshot.labels else sharpness(blur_of(image, middle)),
        "labels": [
            _describe_label(each, checks.get(each.number), monitor.accept) for each in snapshot.labels
        ],
    }


def _describe_label(label: Label, check: Check | None, accept: Accept) -> dict[str, Any]:
    grade, finding, remedy = _judge(label, check, accept.refusal(label.read) if label.read else None)
    described = {
        "number": label.number,
        "corners": label.corners,
        "text": label.read and shortened(label.read.text),
        "format": label.read.format if label.read else f"{label.kind} code",
        "grade": grade,
        "finding": finding,
        "remedy": remedy,
    }
    if check:
        size = check.pixels_per_module
        is_blurred = check.diagnosis and check.diagnosis.reason == "blurred"
        described |= {
            "pixels_per_module": size,
            "size_grade": _grade(check.size_margin),
            "sharpness": sharpness(check.blur),
            "sharpness_grade": "bad" if is_blurred else _grade(check.blur_margin),
            "longest_exposure_us": size and longest_exposure_us(label, size),
        }
    return described


def _judge(label: Label, check: Check | None, refusal: str | None) -> tuple[str, str, str | None]:
    """The label's grade, what was found, and what to do about it."""
    if check and check.diagnosis:
        finding = in_words(check.diagnosis._replace(pixels_per_module=check.pixels_per_module))
        # Frames together make up for size, noise and glare, but not for a lens that has lost its focus.
        if label.read and label.read.rung == "fused" and check.diagnosis.reason != "blurred":
            return "marginal", f"read only across frames, {finding}", remedy_for(check.diagnosis.reason)
        return (
            "bad",
            f"not readable now, {finding}" if label.read else finding,
            remedy_for(check.diagnosis.reason),
        )
    if refusal:
        return "refused", f"refused by {refusal}", None
    if not check or check.margin is None:
        return "unchecked", "read" if label.read else "not yet read", None
    if check.margin >= GOOD_MARGIN:
        return "good", f"readable, margin {check.margin:.1f}×", None
    margins = {"too small": check.size_margin or 0, "blurred": check.blur_margin or 0}
    weakest = min(margins, key=margins.__getitem__)
    remedy = remedy_for(weakest) if margins[weakest] < GOOD_MARGIN else "check the print and the light"
    return "marginal", f"barely readable, margin {check.margin:.1f}×", remedy


def _grade(margin: float | None) -> str | None:
    if margin is None:
        return None
    return "good" if margin >= GOOD_MARGIN else "marginal" if margin >= 1 else "bad"
