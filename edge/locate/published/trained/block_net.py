"""A deep rectifier network on a block's pixels: section 4.2 of Bodnár's thesis.

The thesis has blocks of 60 pixels for modules of 10, and three hidden layers of 1,000 units on a graphics
card. Here modules are finer, so a block is 24 pixels, every 8, and the three layers have 48 units. It reads
all of the block, the pattern that does best in table 4.5, and has learnt linear codes too. The pixels are
normalized by their neighbourhood's mean and spread, which so small a network cannot learn to do itself.
"""

from functools import partial

import cv2
import numpy as np

from edge.frames import Gray
from edge.locate.published.trained.blocks import Features, block_localizer, cut_blocks

_NEIGHBOURHOOD = (25, 25)
_FAINT = 6  # Gray levels of spread. Less than this stays faint, or noise would look like print.


def normalized_blocks(frame: Gray) -> Gray:
    """Signed bytes, 40 to one spread."""
    mean = cv2.blur(frame, _NEIGHBOURHOOD)
    spread = cv2.convertScaleAbs(cv2.blur(cv2.absdiff(frame, mean), _NEIGHBOURHOOD), beta=_FAINT)
    values = cv2.divide(cv2.subtract(frame, mean, dtype=cv2.CV_8S), spread, scale=40, dtype=cv2.CV_8S)
    return cut_blocks(values.view(np.uint8), margin=1)


FEATURES = Features(
    "block-net", normalized_blocks, np.arange(256, dtype=np.uint8).view(np.int8) / np.float32(40)
)
create = partial(block_localizer, FEATURES)
