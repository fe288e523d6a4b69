"""Where a new frame contradicts what has been gathered, so that two labels never mix."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.ladder.evidence import Evidence
from edge.native import core

_BLOCK = 6  # Cells a side that are judged together: a character of the smallest bars.
_SEEN = 0.4  # Mean weight, from which a block counts as seen.
_IN_CODE = 0.8  # A block with more detail than this share of all lies in the code, not in its margin.
# Misfits, as shares of the code's variance:
_BEYOND_USUAL = 3  # Times the usual one, which chance hardly ever reaches in a block.
_LEAST_DIFFERENCE = 0.12  # One edge of a bar that has moved by a pixel gives twice this.
_MOST_ALIASING = 0.4  # Another sampling of small modules gives no more; other modules give 2.
_LEAST_DETAIL = 0.3  # A block with less variance is blank.
_SWAPPED_SHARE = 0.2  # Of a resting code's blocks. With more outvoted, too little is left to align by.
_FRAMES_TO_CHANGE = 3  # What only passes in front does not stay on the same modules for so long.


class Disputes:
    def __init__(self) -> None:
        self.noise = 0.0
        """That of a frame, as a share of the code's variance."""
        self.is_other_label = False
        self._frames: NDArray[Any] = np.zeros(0)
        """For each block, those in a row in which it has been disputed."""

    def judge(self, known: Evidence, new: Evidence, gain: float, has_moved: bool) -> NDArray[Any] | None:
        """The mask of the cells on which the two disagree, if there are any."""
        blocks = core.compare_blocks(known.tones, known.weights, new.tones, new.weights, gain, _BLOCK)
        weight, misfit, known_detail, new_detail = blocks.transpose(2, 0, 1)
        seen = weight > _SEEN
        if not seen.any():
            return None
        code_variance = _quantile(known_detail[seen], _IN_CODE) + 1
        misfit = misfit / code_variance
        self.noise = _quantile(misfit[seen], 0.3)  # Most blocks of the margin are blank.
        in_code = misfit[seen & (known_detail > _LEAST_DETAIL * code_variance)]
        usual = min(_quantile(in_code, 0.5) if in_code.size else 0, self.noise + _MOST_ALIASING)
        # Fine bars beat against the pixels, and so a label that has moved differs in patches.
        disputed = seen & (misfit > _BEYOND_USUAL * usual + _LEAST_DIFFERENCE + has_moved * _MOST_ALIASING)
        if self._frames.shape != seen.shape:
            self._frames = np.zeros(seen.shape, np.int32)
        self._frames[seen & ~disputed] = 0
        if not disputed.any():
            return None
        # A blank cover hides a label, but is no other one.
        replaced = disputed & (new_detail > _LEAST_DETAIL * code_variance)
        self._frames += replaced
        is_swapped = not has_moved and replaced.sum() > _SWAPPED_SHARE * in_code.size
        self.is_other_label = bool(is_swapped or self._frames.max() >= _FRAMES_TO_CHANGE)
        # With their neighbours, into which a difference mostly reaches.
        grown = cv2.dilate(disputed.view(np.uint8), np.ones((3, 3), np.uint8))
        height, width = known.tones.shape
        return grown.repeat(_BLOCK, 0).repeat(_BLOCK, 1)[:height, :width].view(bool)


def _quantile(values: NDArray[Any], share: float) -> float:
    """NumPy's own takes ten times as long on so few."""
    return float(np.sort(values)[int(share * len(values))])
