"""These tests need a folder of labelled photos, which is not part of the project. See docs/development.md."""

import os
from pathlib import Path

import pytest

PHOTOS = Path(os.environ.get("EDGE_PHOTOS", Path(__file__).parents[3] / "shared/photos"))
collect_ignore_glob = [] if PHOTOS.is_dir() else ["test_*.py"]


@pytest.fixture
def photos():
    return PHOTOS
