import time

import cv2
import numpy as np
import pytest
from service_helpers import label, logged, scene, write_config
from tracking_helpers import QR, A, B, CountingReader, block, blurred, noisy, track

import edge
from edge.draw.belt import Belt
from edge.service.config import load_config
from edge.service.daemon import Daemon
from tools.benchmarks.service.belt import generated, score


def test_a_still_scene_is_hardly_ever_decoded():
    reader = CountingReader()
    assert track([scene((A, 50, 50))] * 300, reader) == ["PK-0001"]
    assert reader.attempts == 1 and reader.looks <= 7


def test_a_label_that_rests_half_out_of_view_is_not_looked_for_again_and_again():
    reader = CountingReader()
    assert track([scene((QR, -85, 50))] * 150, reader) == []
    assert reader.looks <= 10


def test_a_moving_code_is_not_decoded_at_every_frame():
    reader = CountingReader()
    assert track([scene((A, 20 + 5 * step, 50 + 3 * step)) for step in range(50)], reader) == ["PK-0001"]
    assert reader.attempts <= 2 and reader.looks <= 7


@pytest.mark.parametrize("speed", [0, 1, 9])
@pytest.mark.parametrize("frames_each", [1, 6])
def test_a_label_swapped_in_the_same_place_is_noticed(speed, frames_each):
    texts = [f"PK-000{digit}" for digit in range(5)]
    labels = [label(text) for text in texts for _ in range(frames_each)]
    assert track(scene((each, 20 + speed * step, 100)) for step, each in enumerate(labels)) == texts


def test_two_labels_of_one_value_side_by_side_are_two_events():
    frames = [scene((QR, 20, 100))] * 5 + [scene((QR, 20, 100), (QR, 300, 100))] * 5
    assert track(frames) == ["https://example.org/1"] * 2


@pytest.mark.parametrize(("speed", "pitch"), [(15, 330), (40, 900), (130, 700), (-50, 340)])
def test_labels_of_one_value_in_succession_are_each_an_event(speed, pitch):
    travels = range(-400, 4 * pitch + 700, abs(speed))
    frames = (scene(*[(A, travel - number * pitch, 120) for number in range(5)]) for travel in travels)
    assert track(frames if speed > 0 else (each[::-1, ::-1].copy() for each in frames)) == ["PK-0001"] * 5


def test_a_faint_label_is_followed_beside_strong_movement():
    faint, rng = (A // 6 + 70).astype(np.uint8), np.random.default_rng(0)
    clutter = np.kron(rng.integers(2, size=(6, 60)) * 255, np.ones((32, 32))).astype(np.uint8)
    frames = [
        scene((faint, travel - 300, 20), (clutter, travel - 1200, 280)) for travel in range(0, 1000, 25)
    ]
    assert track(frames) == ["PK-0001"]


def test_a_video_that_repeats_each_frame_is_still_a_moving_belt():
    frames = [scene((A, travel, 120), (A, travel - 800, 120)) for travel in range(-300, 1500, 60)]
    assert track(each for each in frames for _ in range(3)) == ["PK-0001"] * 2


@pytest.mark.parametrize("pause", [5, 20])
def test_a_belt_that_stops_for_each_label_and_blurs_them_while_moving(pause):
    smeared = cv2.blur(A, (25, 1))
    passage = [scene((smeared, 170 + 60 * step, 120)) for step in range(-8, 9)]
    assert track((passage[:8] + [scene((A, 170, 120))] * pause + passage[9:]) * 3) == ["PK-0001"] * 3


def test_a_label_that_passes_behind_something_is_one_event():
    frames = [
        scene((QR, left, 100), (np.zeros((480, 260), np.uint8), 500, 0), size=(1280, 480))
        for left in range(-200, 1300, 20)
    ]
    assert track(frames) == ["https://example.org/1"]


def test_a_label_waved_by_hand_is_one_event():
    def frame(step):
        picture = label("PK-0001", module=2.4 + 0.3 * np.sin(step / 9), degrees=25 * np.sin(step / 7))
        fast = abs(np.cos(step / 5)) > 0.8
        return scene((blurred(picture) if fast else picture, round(180 + 260 * np.sin(step / 5)), 90))

    assert track(map(frame, range(130))) == ["PK-0001"]


@pytest.mark.parametrize("sharp_frame", range(9, 13))
def test_a_code_that_is_sharp_in_one_frame_only_is_read(sharp_frame):
    frames = (
        scene((QR, 12 * step, 10), (B if step == sharp_frame else blurred(B), 12 * step, 250))
        for step in range(20)
    )
    assert track(frames) == ["https://example.org/1", "PK-0002"]


@pytest.mark.parametrize("localizer", [edge.Reader().settings.localizer, "gallo"])
def test_hard_cuts_lose_nothing_that_the_reader_reads(localizer):
    rng, reader = np.random.default_rng(1), edge.Reader(localizer=localizer)
    pictures = [
        scene((label(f"CUT{number}", format, 3, rng.uniform(-10, 10)), *rng.integers(90, size=2)))
        for number, format in enumerate(["CODE-128", "QR-Code", "CODE-39"] * 4)
    ]
    expected = {read.text for picture in pictures for read in reader.read(picture)}
    found = list(filter(None, track([each for each in pictures for _ in range(rng.integers(1, 4))], reader)))
    assert len(expected) >= 4 and expected <= set(found) and len(found) == len(set(found))


@pytest.mark.parametrize("speed", [12, 90])
def test_the_generated_belt_at_other_speeds(speed):
    belt, tracker = Belt(6, seed=speed, pixels_a_frame=speed), edge.Tracker(edge.Reader())
    reads = [
        each.read
        for index in range(len(belt))
        for each in tracker.update(belt.frame(index), index / 30)
        if each.kind == "read"
    ]
    assert score(belt, ((read.format, read.text) for read in reads)) == {"logged": 6, "twice": 0, "wrong": 0}


def test_a_localizer_slower_than_the_budget_does_not_stop_all_reading():
    reader = edge.Reader(budget_ms=200)
    localize = reader._localizer
    reader._localizer = lambda frame: time.sleep(0.25) or localize(frame)
    tracker = edge.Tracker(reader)
    shown = [tracker.update(scene((each, 50, top)), 0, 200) for each, top in ((QR, 0), (A, 250), (B, 0))]
    assert any(shown)


def test_codes_that_are_followed_but_never_read_are_no_reads_with_a_bounded_folder_of_crops(tmp_path):
    torn = A.copy()
    torn[:, 100:150] = torn[:, 150:100:-1]
    passage = [scene((torn, left, 120)) for left in range(-300, 660, 20)]
    settings = "[tracking]\nunread_folder = 'unread'\nunread_most = 2"
    Daemon(load_config(write_config(tmp_path, settings)), source=generated(passage * 3)).run()
    assert [event.kind for event in logged(tmp_path / "events.db", no_reads=True)] == ["no-read"] * 3
    crops = sorted((tmp_path / "unread").iterdir())
    assert [path.name[:16] for path in crops] == ["unread-000000002", "unread-000000003"]
    assert cv2.imread(str(crops[0])).shape[1] > 200


@pytest.mark.parametrize("size", [(1, 1), (700, 1), (33, 17), (40, 500)])
def test_frames_of_odd_and_changing_sizes(size):
    rng = np.random.default_rng(0)
    odd = [rng.integers(256, size=size[::-1], dtype=np.uint8) for _ in range(3)]
    assert track([scene((A, 300, 300)), *odd, scene((B, 50, 50))]) == ["PK-0001", "PK-0002"]


@pytest.mark.parametrize("tone", [20, 130, 225])
def test_a_strap_across_the_bars_leaves_one_label(tone):
    strapped = A.copy()
    strapped[len(A) // 2 - 6 : len(A) // 2 + 6] = tone
    assert track(scene((strapped, left, 120)) for left in range(-350, 660, 25)) == ["PK-0001"]


@pytest.mark.parametrize("speed", [5, 16])
def test_a_label_that_comes_in_bars_first_and_passes_under_a_cable_is_one(speed):
    frames = (scene((A, 100, top), (block(640, 16, 40), 0, 230)) for top in range(-180, 490, speed))
    assert track(frames) == ["PK-0001"]


@pytest.mark.parametrize("picture", [QR, label("400638133393", "EAN-13", 2)])
def test_like_products_on_a_belt_that_advances_by_one_and_rests(picture):
    pitch = picture.shape[1] + 50
    eased = (1 - np.cos(np.linspace(0, np.pi, 12))) / 2
    travels = [round(pitch * (step + share)) for step in range(7) for share in [*eased, *[1] * 8]]
    frames = (
        scene(*[(picture, 640 - travel + each * pitch, 120) for each in range(4)]) for travel in travels
    )
    texts = track(frames)
    assert len(texts) == 4 and None not in texts


def test_labels_at_rest_under_rolling_bands_of_light_are_one_event_each():
    still, rows = scene((A, 30, 30), (QR, 380, 250)), np.arange(480)[:, None]
    frames = ((still * (0.6 + 0.4 * np.cos(rows / 25 + step / 4))).astype(np.uint8) for step in range(100))
    assert sorted(track(frames)) == ["PK-0001", "https://example.org/1"]


def test_a_label_is_followed_through_turn_scale_and_perspective_with_few_reads():
    still, reader = scene((QR, 220, 140)), CountingReader()

    def frame(step):
        turn = np.vstack(
            [cv2.getRotationMatrix2D((320, 240), 1.5 * step, 1 + 0.4 * np.sin(step / 15)), (0, 0, 1)]
        )
        turn[2, 0] = 4e-4 * np.sin(step / 20)
        return cv2.warpPerspective(still, turn, (640, 480), borderValue=90)

    assert track(map(frame, range(120)), reader) == ["https://example.org/1"]
    assert reader.attempts <= 12


def follow_unread(frames):
    """The labels in view after each frame. Only a format that is not shown is wanted."""
    tracker = edge.Tracker(edge.Reader(formats=["Aztec", "Codabar"]))
    for index, frame in enumerate(frames):
        tracker.update(frame, index / 30)
        yield tracker.in_view()


def assert_followed_as_one(views, step, width):
    assert all(len(view) == 1 for view in views) and len({view[0].number for view in views}) == 1
    steps = np.diff([view[0].corners for view in views], axis=0)
    assert np.median(abs(steps - step)) < 0.7
    assert np.ptp(np.array(views[-1][0].corners)[:, 0]) > 0.85 * width


@pytest.mark.parametrize(("picture", "width"), [(QR, 100), (label("400638133393", "EAN-13", 1.6), 152)])
def test_a_label_behind_stripes_of_glare_is_followed_as_one_whole(picture, width):
    glare = 400 * np.clip(np.cos(2 * np.pi * np.arange(640) / (0.8 * width)) - 0.35, 0, 1)
    frames = (
        noisy(
            np.minimum(scene((picture, 21 * step - 400, 100 + 2 * step)) * 0.8 + glare, 255).astype(np.uint8),
            step,
        )
        for step in range(38)
    )
    # The stripes themselves can pass for a code as high as the view.
    views = [[each for each in view if np.ptp(each.corners, 0)[1] < 300] for view in follow_unread(frames)]
    assert_followed_as_one(views[-12:-4], (21, 2), width)


@pytest.mark.parametrize("speed", [0, 17])
def test_a_label_in_the_dark_is_found_and_followed(speed):
    rng, small = np.random.default_rng(0), label("https://example.org/1", "QR-Code", 2.4)
    frames = (
        (scene((small, 30 + speed * step, 150)) * 0.12 + rng.normal(30, 12, (480, 640)))
        .clip(0)
        .astype(np.uint8)
        for step in range(26)
    )
    assert_followed_as_one(list(follow_unread(frames))[-6:], (speed, 0), 60)


def test_a_code_longer_than_the_view_is_followed_as_one():
    long = label("A-VERY-LONG-TEXT-0123456789-ABCDEFGH", module=2.5)[:140]
    frames = (noisy(scene((long, 640 - 20 * step, 100)), step) for step in range(70))
    assert_followed_as_one(list(follow_unread(frames))[-20:], (-20, 0), long.shape[1] - 60)
