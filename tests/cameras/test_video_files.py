import os

import cv2
import numpy as np
import pytest
from footage import RATE, write_clip
from service_helpers import write_config

from edge import EdgeError
from edge.service.config import load_config
from edge.service.sources import find_source

NOISE = list(np.random.default_rng(0).integers(256, size=(50, 48, 64), dtype=np.uint8))


def play(path, into=None):
    into = [] if into is None else into
    with find_source(load_config(write_config(path.parent, f"source = '{path}'"))).open() as frames:
        for frame in frames:
            into.append(frame)
    return into


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "avi", "ts", "flv"])
def test_sound_that_outlasts_the_picture_is_no_damage(tmp_path, suffix):
    write_clip(tmp_path / f"a.{suffix}", NOISE, sound_seconds=5)
    times = [frame.time for frame in play(tmp_path / f"a.{suffix}")]
    assert len(times) == 50 and times[0] == 0 and np.median(np.diff(times)) == pytest.approx(1 / RATE)


def test_a_trimmed_video_is_no_damage_and_gives_what_a_player_shows(tmp_path):
    write_clip(tmp_path / "a.mp4", NOISE, first=-18)
    assert len(play(tmp_path / "a.mp4")) == 32


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_a_video_that_is_cut_off_gives_what_it_has_and_then_says_so(tmp_path, suffix):
    path, frames = tmp_path / f"a.{suffix}", []
    write_clip(path, NOISE, **{"movflags": "faststart"} if suffix == "mp4" else {})
    os.truncate(path, path.stat().st_size * 2 // 3)
    with pytest.raises(EdgeError, match="cut off or damaged"):
        play(path, frames)
    assert 20 < len(frames) < 40


def test_a_recording_that_changes_size_keeps_each_frame_s_own(tmp_path):
    write_clip(tmp_path / "small.ts", NOISE[:10], first=5)
    write_clip(tmp_path / "large.ts", [np.tile(each, (2, 2)) for each in NOISE[:10]], first=15)
    (tmp_path / "a.ts").write_bytes(
        (tmp_path / "small.ts").read_bytes() + (tmp_path / "large.ts").read_bytes()
    )
    assert [frame.image.shape for frame in play(tmp_path / "a.ts")] == [(48, 64)] * 10 + [(96, 128)] * 10


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_phone_s_video_is_turned_as_opencv_turns_it(tmp_path, turn):
    image = np.zeros((48, 64), np.uint8)
    image[:16, :16] = 255
    write_clip(tmp_path / "a.mp4", [image] * 3, turn=turn)
    peer = cv2.VideoCapture(str(tmp_path / "a.mp4"))
    peer.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    ours = play(tmp_path / "a.mp4")[0].image
    assert np.array_equal(ours > 128, peer.read()[1][..., 0] > 128) and ours[0, 0] < 128


def test_tags_that_are_not_utf_8_do_no_harm(tmp_path):
    path = tmp_path / "a.avi"
    write_clip(path, NOISE[:3])
    assert b"Lavf" in path.read_bytes()  # The writer's name, in a tag.
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Größ".encode("latin-1")))
    assert len(play(path)) == 3
