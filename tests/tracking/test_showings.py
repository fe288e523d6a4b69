"""When a label is over, and which events it gives."""

import gc
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from service_helpers import label, scene
from tracking_helpers import EAN, EMPTY, QR, A, B, CountingReader, block, scrambled, timed_events, torn, track

import edge
from edge.draw.belt import HAZARDS, Belt
from tools.benchmarks.service.belt import score

TICKET = "https://example.org/1"


@pytest.mark.parametrize(("frames_away", "events"), [(1, 1), (15, 1), (23, 2)])
def test_a_label_whose_place_shows_the_background_is_soon_over(frames_away, events):
    frames = [scene((A, 50, 50))] * 20 + [EMPTY] * frames_away + [scene((A, 50, 50))] * 3
    assert track(frames) == ["PK-0001"] * events


@pytest.mark.parametrize(("frames_away", "events"), [(6, 1), (24, 2)])
def test_a_label_that_is_seen_to_leave_is_soon_over(frames_away, events):
    coming = [scene((QR, left, 100)) for left in range(-200, 200, 40)]
    showing = coming + coming[-1:] * 8 + coming[::-1] + [EMPTY] * frames_away
    assert track(showing * 2) == [TICKET] * events


@pytest.mark.parametrize(("frames_away", "events"), [(50, 1), (70, 2)])
def test_away_seconds_govern_a_label_that_is_lost_to_a_moving_camera(frames_away, events):
    ground = cv2.resize(np.random.default_rng(0).integers(40, 160, (40, 60), np.uint8), (900, 700))

    def frame(step, *placed):
        left, top = round(60 + 50 * np.sin(step / 4)), round(60 + 50 * np.cos(step / 5))
        return scene((ground, -left, -top), *[(each, 200 - left, 200 - top) for each in placed])

    frames = [frame(step, *[QR] * (not 15 <= step < 15 + frames_away)) for step in range(frames_away + 30)]
    assert track(frames) == [TICKET] * events


def test_a_resting_label_outlasts_darkness_and_a_passer_by_but_not_being_taken_meanwhile():
    both, one = scene((A, 30, 40), (QR, 60, 260)), scene((A, 30, 40))
    person = block(420, 480, 50)
    coming = [scene((both, 0, 0), (person, left, 0)) for left in range(-420, 1, 30)]
    going = [scene((one, 0, 0), (person, left, 0)) for left in range(0, -421, -30)]
    frames = [both] * 20 + [both // 20] * 90 + [both] * 20 + coming + coming[-1:] * 90 + going + [one] * 40
    events = [(index, each.kind, each.read.text) for index, each in timed_events(frames)]
    assert sorted(each[1:] for each in events[:2]) == [("read", "PK-0001"), ("read", TICKET)]
    assert [each[1:] for each in events[2:]] == [("left", TICKET), ("left", "PK-0001")]
    assert len(frames) - 55 < events[2][0] < events[3][0] == len(frames)


@pytest.mark.parametrize("frames_between", [0, 24])
def test_an_unreadable_ticket_does_not_inherit_the_value_before_it(frames_between):
    tickets = [QR, scrambled(QR), label("https://example.org/2", "QR-Code", 4), scrambled(QR, 1)]
    frames = [
        each for ticket in tickets for each in [scene((ticket, 200, 120))] * 30 + [EMPTY] * frames_between
    ]
    assert sorted(track(frames), key=str) == [None, None, TICKET, "https://example.org/2"]


@pytest.mark.parametrize("ruined", [torn(A), scrambled(QR)])
def test_a_no_read_comes_as_its_label_leaves_the_belt_with_a_reason_and_a_picture(ruined):
    frames = [scene((ruined, 30 * step - 350, 120), (B, 30 * step - 1350, 120)) for step in range(50)]
    events = [each for each in timed_events(frames) if each[1].kind != "left"]
    assert [each.kind for _, each in events] == ["no-read", "read"]
    index, missed = events[0]
    has_left = (640 + 350 - 40) / 30
    assert has_left - 2 <= index <= has_left + 4
    assert missed.reason in ("damaged", "glare", "cut off") and missed.picture.std() > 40


def test_a_label_that_becomes_readable_gives_no_no_read():
    frames = [scene((torn(A) if step < 12 else A, 12 * step, 120)) for step in range(60)]
    assert track(frames) == ["PK-0001"]


def test_a_label_that_stays_unreadable_gets_less_and_less_effort():
    reader, attempts = CountingReader(), []

    def frames():
        for _ in range(3):
            yield from [scene((scrambled(QR), 100, 100))] * 100
            attempts.append(reader.attempts)

    assert track(frames(), reader) == [None]
    assert attempts[0] <= 12 and attempts[2] - attempts[0] <= 3


@pytest.mark.parametrize(("picture", "waits"), [(A, False), (QR, False), (EAN, True)])
def test_only_a_weakly_checked_value_waits_for_a_frame_that_shows_it_elsewhere(picture, waits):
    frames = [EMPTY] * 3 + [scene((picture, 20 + 14 * step, 100)) for step in range(10)]
    assert timed_events(frames)[0][0] == (5 if waits else 3)


def test_a_weakly_checked_value_goes_out_at_rest_and_at_the_label_s_end():
    assert timed_events([scene((EAN, 50, 50))] * 10)[0][0] <= 1
    assert track([EMPTY, scene((EAN, 50, 50))]) == ["4006381333931"]


@pytest.mark.parametrize("wrong_try", [1, 2])
def test_a_wrong_weak_value_in_one_frame_is_outvoted(wrong_try):
    class Misreader(CountingReader):
        def attempt(self, *arguments):
            traces = super().attempt(*arguments)
            if self.attempts == wrong_try:
                traces[0].reads = [replace(each, text="1", bytes=b"1") for each in traces[0].reads]
            return traces

    frames = [scene((EAN, 20 + 14 * step, 100)) for step in range(20)]
    assert track(frames, Misreader()) == ["4006381333931"]


def test_the_belt_with_all_its_hazards():
    belt = Belt(40, seed=5, hazards=HAZARDS)
    events = [each for _, each in timed_events(map(belt.frame, range(len(belt))))]
    reads = [(each.read.format, each.read.text) for each in events if each.kind == "read"]
    assert score(belt, reads) == {"logged": len(belt.symbols()), "twice": 0, "wrong": 0}
    assert sum(each.kind == "no-read" for each in events) == belt.count_torn() > 0


def test_the_set_in_view_and_the_events_share_their_numbers():
    tracker = edge.Tracker(edge.Reader())
    events = [
        each for step in range(8) for each in tracker.update(scene((QR, 50 + 10 * step, 100)), step / 30)
    ]
    (shown,) = tracker.in_view()
    assert [(each.kind, each.label, each.read) for each in events] == [("read", shown.number, shown.read)]
    assert shown.velocity == pytest.approx((300, 0), abs=10) and shown.last_seen == 7 / 30
    assert np.min(shown.corners, 0) == pytest.approx((168, 148), abs=2)
    assert [(each.kind, each.label) for each in tracker.finish()] == [("left", shown.number)]
    assert tracker.in_view() == tracker.finish() == []


@pytest.mark.parametrize(
    "convert",
    [
        lambda gray: cv2.cvtColor(gray, cv2.COLOR_GRAY2BGR),
        lambda gray: cv2.cvtColor(gray, cv2.COLOR_GRAY2BGRA),
        lambda gray: gray.astype(np.uint16) * 16,
        lambda gray: gray / 255,
        lambda gray: np.asfortranarray(gray),
    ],
)
def test_it_takes_what_the_reader_takes(convert):
    (event,) = edge.Tracker(edge.Reader()).update(convert(scene((QR, 50, 50))), 0)
    assert event.read.text == TICKET


def test_the_frame_is_not_kept():
    tracker, buffer = edge.Tracker(edge.Reader()), scene((scrambled(QR), 50, 50), (A, 280, 280))
    references = sys.getrefcount(buffer)
    for step in range(6):
        tracker.update(buffer, step / 30)
    gc.collect()
    assert sys.getrefcount(buffer) == references


def test_bad_arguments_are_named_and_a_clock_that_starts_again_is_another_video():
    tracker, frame = edge.Tracker(edge.Reader()), scene((QR, 50, 50))
    for image, seconds in (frame, float("nan")), (frame, None), (None, 0):
        with pytest.raises(edge.EdgeError, match=r"seconds|image"):
            tracker.update(image, seconds)
    with pytest.raises(edge.EdgeError, match="away_seconds"):
        edge.Tracker(edge.Reader(), -1)
    kinds = [each.kind for seconds in (5, 5, 6, 0) for each in tracker.update(frame, seconds)]
    assert kinds == ["read", "left", "read"]
