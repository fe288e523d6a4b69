import cv2
import numpy as np
from service_helpers import label, scene

import edge

A, B, QR = label("PK-0001"), label("PK-0002"), label("https://example.org/1", "QR-Code", 4)
EAN = label("400638133393", "EAN-13")
EMPTY = scene()
NOISE = np.random.default_rng(0).normal(0, 3, (800, 1400)).round().astype(np.int8)


class CountingReader(edge.Reader):
    """Counts the attempts at decoding, and the runs of the localizer."""

    attempts = looks = 0

    def locate_with_doubts(self, image):
        self.looks += 1
        return super().locate_with_doubts(image)

    def attempt(self, image, attempts, *arguments):
        self.attempts += len(attempts)
        return super().attempt(image, attempts, *arguments)


def noisy(frame, index):
    noise = NOISE[index * 7 % 79 :, index * 13 % 113 :][: frame.shape[0], : frame.shape[1]]
    return cv2.add(frame, noise, dtype=cv2.CV_8U)


def timed_events(frames, reader=None):
    """Each with the number of the frame that gave it, at 30 frames a second under sensor noise."""
    tracker, events, index = edge.Tracker(reader or edge.Reader()), [], 0
    for index, frame in enumerate(frames):
        events += [(index, each) for each in tracker.update(noisy(frame, index), index / 30)]
    return events + [(index + 1, each) for each in tracker.finish()]


def track(frames, reader=None):
    """The texts of the events, with None for a no-read. Every label must also leave, once."""
    events = [each for _, each in timed_events(frames, reader)]
    results = [each for each in events if each.kind != "left"]
    numbers = sorted(each.label for each in results)
    assert sorted({each.label for each in events}) == numbers
    assert sorted(each.label for each in events if each.kind == "left") == numbers
    return [each.read and each.read.text for each in results]


def blurred(picture, sigma=7):
    return cv2.GaussianBlur(picture, None, sigma)


def torn(picture):
    """With a blank across the middle."""
    picture, width = picture.copy(), picture.shape[1]
    picture[:, int(0.42 * width) : int(0.58 * width)] = picture[0, 0]
    return picture


def scrambled(picture, seed=0):
    """A QR code of 4 pixels a module, with other modules in most of it."""
    picture = picture.copy()
    inner = picture[80:-48, 80:-48]
    modules = np.random.default_rng(seed).choice((30, 225), np.array(inner.shape) // 4)
    inner[:] = np.kron(modules, np.ones((4, 4)))
    return picture


def block(width, height, tone):
    return np.full((height, width), tone, np.uint8)
