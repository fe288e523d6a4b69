"""A deep rectifier network on the DCT coefficients of an 8×8 block: section 4.2.2 of Bodnár's thesis.

The thesis takes them from a JPEG file; a camera frame has none, so they are computed. The network sees the
logarithms of their magnitudes, which do not change when a pattern is mirrored or inverted, and so three
hidden layers of 48 units do in place of 1,000.
"""

from functools import partial

import cv2
import numpy as np

from edge.frames import Gray
from edge.locate.published.trained.blocks import BLOCK, Features, block_localizer, cut_blocks

_ROWS = cv2.dct(np.eye(BLOCK, dtype=np.float32), flags=cv2.DCT_ROWS)
_BASIS = np.kron(_ROWS, _ROWS)
_BASIS[:, 0] /= BLOCK  # The first coefficient becomes the block's mean, which fits a byte.


def magnitudes(frame: Gray) -> Gray:
    blocks = cut_blocks(frame)
    # Row by row, the products are too small for BLAS to start threads on.
    coefficients = blocks.astype(np.float32) @ _BASIS
    return cv2.convertScaleAbs(coefficients.reshape(len(blocks), -1)).reshape(blocks.shape)


FEATURES = Features("dct-net", magnitudes, np.log1p(np.arange(256, dtype=np.float32) / 2) - 1.5)
create = partial(block_localizer, FEATURES)
