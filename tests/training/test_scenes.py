import cv2
import numpy as np
import pytest
import zxingcpp

import edge
from edge.draw.label import draw_label
from edge.errors import EdgeError
from edge.geometry import as_corners
from edge.symbols import make_symbol
from tools.scenes.chance import Chance
from tools.scenes.pose import random_pose
from tools.scenes.scene import MOST_CODES, SceneGenerator, visible_share


def test_a_seed_gives_the_same_scenes():
    first, again, other = (SceneGenerator(seed).scene(200, 150) for seed in (5, 5, 6))
    assert np.array_equal(first.picture, again.picture)
    assert not np.array_equal(first.picture, other.picture)


def test_corners_are_where_a_decoder_finds_the_same_symbol():
    generator, errors = SceneGenerator(1, finest_module=2.5, widest=200), []
    for _ in range(80):
        scene = generator.scene(480, 400)
        assert len(scene.codes) <= MOST_CODES
        assert all(visible_share(code.corners, 480, 400) > 0 for code in scene.codes)
        for read in zxingcpp.read_barcodes(scene.picture, zxingcpp.BarcodeFormat.QRCodeModel2):
            place = read.position
            found = [
                (p.x, p.y) for p in (place.top_left, place.top_right, place.bottom_right, place.bottom_left)
            ]
            same = [code.corners for code in scene.codes if code.symbol.text == read.text]
            errors.append(min(np.abs(corners - found).max() for corners in same))
    assert len(errors) >= 5
    assert np.median(errors) < 2


@pytest.mark.parametrize("seed", range(30))
def test_a_pose_draws_a_point_where_it_says(seed):
    chance, sheet, scene = Chance(seed), np.zeros((120, 160), np.uint8), np.zeros((400, 400), np.uint8)
    sheet[38:42, 98:102] = 255
    pose = random_pose(chance, sheet, (200, 200), 1.3, chance.uniform(0, 7))
    pose.draw(sheet, scene)
    moments = cv2.moments(scene)
    drawn = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
    assert drawn == pytest.approx(pose.to_scene(np.array([100.0, 40])), abs=0.3)


def test_backgrounds_are_used(tmp_path):
    with pytest.raises(EdgeError):
        SceneGenerator(0, tmp_path)
    pictures = []
    for text in ("one", "two"):
        cv2.imwrite(str(tmp_path / "photo.png"), draw_label(make_symbol("Aztec", text))[0])
        generator = SceneGenerator(0, tmp_path)
        pictures.append([generator.scene(300, 300).picture for _ in range(6)])
    assert not np.array_equal(*pictures)


def test_the_corners_of_part_marks_are_those_of_the_marked_code():
    generator, reader, errors = SceneGenerator(2), edge.Reader(), []
    for _ in range(25):
        scene = generator.workshop(400, 400)
        regions = [edge.Region(as_corners(code.corners), "matrix", 1.0) for code in scene.codes]
        for code, reads in zip(scene.codes, reader.read_regions(scene.picture, regions), strict=True):
            for read in reads:
                if read.text == code.symbol.text:
                    errors.append(np.abs(read.corners - code.corners).max() / read.pixels_per_module)
    assert len(errors) >= 15
    assert np.median(errors) < 0.6
