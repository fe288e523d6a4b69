import re
from dataclasses import fields, is_dataclass

import pytest
from service_helpers import ROOT

from edge import EdgeError
from edge.commands import run, scan
from edge.service.config import Config, load_config
from edge.settings import Settings

EXAMPLE = (ROOT / "systemd/edge.toml").read_text()


def load(tmp_path, text, overrides=None):
    (tmp_path / "edge.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config(tmp_path / "edge.toml", overrides)


def test_the_example_is_valid_with_every_line_in_use(tmp_path):
    config = load(tmp_path, re.sub(r"^#(?=\S)", "", EXAMPLE, flags=re.MULTILINE))
    assert (config.camera.exposure_us, config.formats) == (500, ("CODE-128", "QR-Code"))
    assert [output.name for output in config.outputs] == ["mqtt", "webhook", "tcp"]


def test_the_example_shows_every_key_of_every_section():
    sections = [entry.type for entry in fields(Config) if is_dataclass(entry.type)]
    assert [
        key.name
        for section in sections
        for key in fields(section)
        if not re.search(rf"{key.name}( = |]])", EXAMPLE)
    ] == []


def test_every_keyword_of_the_reader_is_an_option_and_a_key():
    keywords = {setting.name for setting in fields(Settings)}
    for command in (scan.command, run.command):
        assert keywords <= {parameter.name for parameter in command.params}
    assert set(Config().reader_keywords()) == keywords


def test_windows_files_and_relative_paths(tmp_path):
    (tmp_path / "clip.mp4").touch()
    config = load(tmp_path, b'\xef\xbb\xbfsource = "clip.mp4"\r\n[log]\r\npath = "a.db"\r\n')
    assert (config.source, config.log.path) == (str(tmp_path / "clip.mp4"), tmp_path / "a.db")


def test_options_override_the_file(tmp_path):
    config = load(
        tmp_path,
        "threads = 2\nsize = 500\n[log]\nmax_days = 3",
        {"threads": 3, "size": None, "log.path": tmp_path},
    )
    assert (config.threads, config.size, config.log.max_days, config.log.path) == (3, 500, 3, tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[camera]\nexposure = 5", "unknown key 'camera.exposure'; the nearest is 'camera.exposure_us'"),
        ("frame_rate = 5", "the nearest is 'camera.frame_rate'"),
        ("[camera]\nformats = 'qr'", "formats belongs at the top"),
        ("[camra]", "the nearest is 'camera'"),
        ("restore = 'mosiac'", "the nearest is 'mosaic'"),
        ("threads = '2'", "threads must be a whole number"),
        ("threads = true", "threads must be a whole number"),
        ("[camera]\nframe_rate = nan", "camera.frame_rate must be a number from"),
        ("[camera]\nsize = '1280x720'", "camera.size must be a list of 2 numbers"),
        ("[accept]\npatterns = ['(']", "accept.patterns: '(' is not a regular expression"),
        ("[page]\nhost = '192.0.2.1'", "page.token is needed"),
        ("[[outputs]]\ntype = 'mqt'", "the nearest is 'mqtt'"),
        ("[[outputs]]\ntype = 'tcp'", "outputs[1].port is missing"),
        ("[[outputs]]\ntype = 'tcp'\nport = 1\n" * 2, "outputs[2].name must differ"),
        ("[outputs]\ntype = 'tcp'", "double brackets"),
        ("device = 'a/#'", "device must be"),
        ("version = 2\nnew_key = 1", "needs a later edge"),
        ("source = camera", "line 1"),
        ("source =\u00a0'demo'", "no-break space"),
        ("source = \u201cdemo\u201d", "left double quotation mark"),
        ("source = 'demo'".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(EdgeError, match=re.escape(message)):
        load(tmp_path, text)


def test_secrets_stay_out_of_messages(tmp_path):
    hook = "[[outputs]]\ntype = 'webhook'\nurl = 'http://localhost/hunter2'\n"
    assert "hunter2" not in repr(
        load(tmp_path, f"source = 'rtsp://a:hunter2@localhost'\n{hook}token = 'hunter2'")
    )
    for mistake in ("token = 'hunter2 x'", "token = ['hunter2']", "tokn = 'hunter2'"):
        with pytest.raises(EdgeError) as caught:
            load(tmp_path, hook + mistake)
        assert "hunter2" not in str(caught.value)
