"""Rungs that undo the perspective and leave the search to the decoder's own detectors."""

import cv2

from edge.decode.interface import Threshold
from edge.ladder.climb import Climb, Depth, Turns
from edge.ladder.matrix import samples
from edge.ladder.matrix.decide import ROWS, SQUARES, columns_of, trusted_reads
from edge.ladder.matrix.state import MatrixState
from edge.ladder.matrix.view import View
from edge.ladder.steps import DECODED_PIXELS_A_STEP
from edge.results import Read

_SIDE = 120  # Pixels; four a module for the usual code, whose larger kin the lattices read.
_SIDE_FOR_SEVERAL = 600  # Pixels; the same for a few rows of codes.
_LONG = 2.5  # Length over height, from which a sure region without a symbol is most likely a PDF417.
_ROWS_WIDTH = 600  # Pixels; three a module for a PDF417 of 8 columns.
_MOST_ROWS_SIZE = 1200, 200  # Pixels; about two a module and a row for the largest PDF417.


def decode_sample(
    climb: Climb, sample: View, formats: tuple[str, ...], threshold: Threshold = "local"
) -> list[Read]:
    climb.spend(sample.picture.size / DECODED_PIXELS_A_STEP)
    climb.show(sample.picture)
    reads = _decode(climb, sample, formats, threshold)
    if not reads and sample.is_light_on_dark():  # The decoder finds only dark codes.
        return _decode(climb, sample.redrawn(cv2.bitwise_not), formats, threshold)
    return reads


def _decode(climb: Climb, sample: View, formats: tuple[str, ...], threshold: Threshold) -> list[Read]:
    return [
        read
        for each in climb.decoder.decode(sample.picture, formats, threshold, any_way=formats != SQUARES)
        for read in trusted_reads(
            climb, each, sample.in_frame(each.corners), columns_of(each, sample.picture)
        )
    ]


def _decode_upright(
    climb: Climb, view: View, size: tuple[float, float], formats: tuple[str, ...]
) -> list[Read]:
    return decode_sample(climb, samples.plain_sample(view, *size, climb.restore == "auto"), formats)


def one_code(climb: MatrixState) -> Turns:
    yield _decode_upright(climb, climb.best, samples.proportioned(climb.best, _SIDE), SQUARES)


def several_codes(climb: MatrixState) -> Turns:
    side = _SIDE_FOR_SEVERAL if climb.has_read else _SIDE_FOR_SEVERAL / 2
    yield _decode_upright(climb, climb.region, samples.proportioned(climb.region, side), SQUARES)


def may_have_low_rows(climb: MatrixState) -> bool:
    """Rows as low as a module show as many edges down as across, so only the outline's shape tells."""
    short, long = sorted(climb.region.size)
    return climb.depth == Depth.FULL and long > _LONG * short and not climb.lattices.is_sure_of_symbol


def may_be_rows(climb: MatrixState) -> bool:
    return climb.may_be_code() and (climb.shows_rows() or may_have_low_rows(climb))


def along_rows(climb: MatrixState, view: View) -> View:
    across, down = climb.region.size
    return samples.with_start_and_stop(view, climb.bars_run_down if climb.shows_rows() else across > down)


def rows(climb: MatrixState) -> Turns:
    """For those without two wide end bars: compact and micro PDF417, and those with low rows."""
    view = along_rows(climb, climb.region)
    across, down = view.size
    scale = max(1, min(2, _ROWS_WIDTH / across))
    size = min(scale * across, _MOST_ROWS_SIZE[0]), min(scale * down, _MOST_ROWS_SIZE[1])
    yield _decode_upright(climb, view, size, ROWS)
