import json

import cv2
import numpy as np
import pytest

from edge.draw.label import draw_label
from edge.symbols import make_symbol


def _region(type, value, corners, module):
    x, y = zip(*corners, strict=True)
    return {
        "shape_attributes": {"name": "polygon", "all_points_x": x, "all_points_y": y},
        "region_attributes": {"Type": type, "PPE": str(module), "String": value},
    }


@pytest.fixture
def small_set(tmp_path):
    """Five pictures: three readable, one blank under its label, and one whose label has another value."""
    folder = tmp_path / "small"
    folder.mkdir()
    ean, qr = make_symbol("EAN-13", "400638133393"), make_symbol("QR-Code", "<b>pallet 7</b>")
    entries = {}
    for name, symbol, type, value in [
        ("ean.png", ean, "EAN13", ean.text),
        ("qr.png", qr, "QR", qr.text),
        ("qr-unknown.png", qr, "QR", "-1"),
        ("blank.png", qr, "QR", qr.text),
        ("other.png", ean, "EAN13", "5901234123457"),
    ]:
        picture, corners = draw_label(symbol, 4)
        cv2.imwrite(str(folder / name), np.full_like(picture, 225) if name == "blank.png" else picture)
        entries[name] = {
            "filename": name,
            "regions": [_region(type, value, corners, 4)],
            "file_attributes": {},
        }
    (folder / "labels.json").write_text(json.dumps({"_via_img_metadata": entries}, indent=1))
    return folder
