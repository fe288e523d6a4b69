"""The tracker's events, as `edge run` prints and logs them."""

import pytest
from PIL import Image
from service_helpers import edge, json_lines, scene, write_config
from tracking_helpers import A, B, torn


@pytest.fixture
def animation(tmp_path):
    """A label passes, and then a torn one."""
    frames = [
        Image.fromarray(scene((A, left, 100), (torn(B), left - 700, 100))) for left in range(-300, 1400, 50)
    ]
    frames[0].save(tmp_path / "belt.gif", save_all=True, append_images=frames[1:], duration=40)
    return tmp_path / "belt.gif"


@pytest.mark.parametrize(
    ("options", "lines"), [((), ["CODE-128:PK-0001"]), (("--raw", "--no-reads"), ["PK-0001", "no-read"])]
)
def test_an_animated_gif_is_a_video_and_no_reads_are_printed_on_request(animation, options, lines):
    result = edge("run", "--source", animation, "--log", animation.with_name("log"), *options)
    assert (result.returncode, result.stdout.decode().splitlines()) == (0, lines)


def test_left_events_are_logged_on_request_under_the_label_s_number(animation):
    config = write_config(animation.parent, "[tracking]\nleft_events = true")
    events = json_lines(edge("run", "-c", config, "--source", animation, "--json", "--no-reads").stdout)
    read, left, missed = sorted(events, key=lambda each: each["label"])
    assert [each["kind"] for each in (read, left, missed)] == ["read", "left", "no-read"]
    assert (left["label"], left["text"]) == (read["label"], "PK-0001") and missed["reason"]
