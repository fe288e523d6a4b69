"""Runs under qemu: the Tracker on every frame and zxing-cpp on some, between calls of os.getppid()."""

import os
import sys

import cv2
import numpy as np
import zxingcpp

import edge

_PEER_FRAMES = 5


def main() -> None:
    cv2.setNumThreads(1)
    video, reader = np.load(sys.argv[1]), edge.Reader()
    images, times = video["images"], video["times"]
    sample = images[:: -(-len(images) // _PEER_FRAMES)]
    for image in sample:  # Imports and models load on first use, which is no cost of a frame.
        reader.read(image)
    tracker = edge.Tracker(reader)
    os.getppid()
    for image, seconds in zip(images, times, strict=True):
        tracker.update(image, seconds)
    os.getppid()
    for image in sample:
        zxingcpp.read_barcodes(image)
    os.getppid()
    print(len(sample))


if __name__ == "__main__":
    main()
