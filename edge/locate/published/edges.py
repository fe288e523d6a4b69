"""Canny's edges."""

from typing import Any

import cv2

from edge.frames import Gray


def canny(*arguments: Any) -> Gray:
    """OpenCV's own, as on Arm. Intel's, which x86 builds prefer, overruns a buffer where edges are dense."""
    used_ipp = cv2.ipp.useIPP()  # Each thread has its own setting.
    cv2.ipp.setUseIPP(False)
    try:
        return cv2.Canny(*arguments)
    finally:
        cv2.ipp.setUseIPP(used_ipp)
