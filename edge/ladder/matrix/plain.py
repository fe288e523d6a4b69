"""Reading a sample with the decoder's own detectors."""

from collections.abc import Iterator

import cv2
import numpy as np

from edge.decode.interface import Threshold
from edge.ladder.effort import DECODED_PIXELS_A_STEP
from edge.ladder.job import Job
from edge.ladder.matrix.trust import modules_across, to_reads
from edge.ladder.matrix.view import FLIPS, View
from edge.results import Read

SQUARE = ("QR-Code", "Micro-QR", "rMQR", "DataMatrix", "Aztec")
STACKED = ("PDF417", "MicroPDF417")


def read_plain(
    view: View, job: Job, formats: tuple[str, ...], rung: str, threshold: Threshold = "local"
) -> list[Read]:
    job.effort.spend(view.picture.size / DECODED_PIXELS_A_STEP)
    for each, allowed in _ways(view, formats):
        reads = [
            read
            for decoded in job.decoder.decode(each.picture, allowed, threshold)
            for read in to_reads(
                decoded,
                each,
                np.array(decoded.corners, np.float32),
                modules_across(decoded, each.picture),
                rung,
            )
        ]
        if reads:
            return reads
    return []


def _ways(view: View, formats: tuple[str, ...]) -> Iterator[tuple[View, tuple[str, ...]]]:
    """The decoder finds only dark codes, and MicroPDF417 only if it faces the right way."""
    for inverted in (False, True):
        if inverted:
            if not view.is_light_on_dark():
                return
            view = view.redrawn(cv2.bitwise_not)
        yield view, formats
        for flip in FLIPS[1:] if "MicroPDF417" in formats else ():
            yield view.flipped(*flip), ("MicroPDF417",)
