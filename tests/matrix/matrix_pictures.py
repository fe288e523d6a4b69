"""Pictures of matrix codes, and one region's climb on them."""

import numpy as np

from edge.decode import create_decoder
from edge.draw.label import draw_label
from edge.geometry import as_corners
from edge.ladder.climb import Attempt, Depth, Shared
from edge.ladder.matrix import MatrixClimb
from edge.results import RegionTrace
from edge.settings import Settings
from edge.symbols import make_symbol

TEXT = "PARCEL-4471902385"


def label(format="QR-Code", pixels_per_module=4.0, degrees=0.0, text=TEXT, **options):
    picture, corners = draw_label(make_symbol(format, text, **options), pixels_per_module, degrees)
    return picture, np.array(corners)


def roughly(corners, seed=0, error=0.04):
    """As a localizer gives them: a little off, and starting at any corner."""
    rng = np.random.default_rng(seed)
    side = np.linalg.norm(corners - np.roll(corners, 1, 0), axis=1).min()
    return np.roll(corners + rng.normal(0, error * side, (4, 2)), rng.integers(4), 0)


def steps(picture, corners, depth=Depth.FULL, **keywords):
    settings, corners = Settings(**keywords), as_corners(corners)
    shared = Shared(picture, create_decoder(settings), settings.restore)
    return MatrixClimb(shared, Attempt(corners, "matrix", depth), RegionTrace(corners, "matrix")).turns()


def first_read(picture, corners, **keywords):
    return next((reads[0] for reads in steps(picture, corners, **keywords) if reads), None)


def text_of(picture, corners, **keywords):
    read = first_read(picture, corners, **keywords)
    return read and read.text
