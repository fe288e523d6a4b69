import base64
import os
import pty
import shutil
import signal
import subprocess
import sys

import cv2
import pytest
from service_helpers import CASES, MARKUP, edge, json_lines, label, scene

from edge.commands.ahead import run_ahead
from tools.benchmarks.service.receivers import start_edge


def test_output_follows_zbarimg():
    result = edge("scan", CASES / "qr-utf8.png")
    assert (result.returncode, result.stdout.decode()) == (0, "QR-Code:Größe 65 · 東京\n")
    assert b"scanned 1 barcode symbols from 1 images" in result.stderr


def test_standard_input_is_exact_in_a_pipe_and_quiet_is_silent():
    result = edge("scan", "--raw", "-q", "-", input=(CASES / "qr-markup.png").read_bytes())
    assert (result.stdout.decode(), result.stderr) == (MARKUP + "\n", b"")


def test_control_characters_are_escaped_on_a_terminal():
    ours, theirs = pty.openpty()
    start_edge("scan", "-q", CASES / "qr-markup.png", stdout=theirs).wait()
    assert os.read(ours, 1000) == b'QR-Code:=HYPERLINK("x19")\\n<b>\\x1b[2J\r\n'
    os.close(ours)
    os.close(theirs)


def test_a_picture_without_a_code_gives_status_4(tmp_path):
    cv2.imwrite(str(tmp_path / "blank.png"), scene(size=(1, 1)))
    assert edge("scan", tmp_path / "blank.png", CASES / "qr-utf8.png").returncode == 4


def test_bad_files_are_named_and_the_rest_go_on(tmp_path):
    (tmp_path / "a empty.png").touch()
    (tmp_path / "b cut.png").write_bytes((CASES / "qr-utf8.png").read_bytes()[:200])
    odd = tmp_path / os.fsdecode(b"c \xff\n%d.jpg")
    odd.write_bytes(cv2.imencode(".png", label("GOOD"))[1])
    result = edge("scan", "--json", "-q", tmp_path, tmp_path / "absent.png")
    (read,) = json_lines(result.stdout)
    assert (read["source"], read["format"], read["text"]) == (str(odd), "CODE-128", "GOOD")
    assert base64.b64decode(read["bytes_base64"]) == b"GOOD"
    empty, cut, absent = result.stderr.decode().splitlines()
    assert "a empty.png: empty" in empty and "b cut.png: cut off" in cut and "absent.png: No such" in absent
    assert result.returncode == 1


def test_drawing_never_overwrites_the_original(tmp_path):
    shutil.copy(CASES / "qr-utf8.png", tmp_path)
    edge("scan", tmp_path, "--draw", tmp_path)
    assert (tmp_path / "qr-utf8.png").read_bytes() == (CASES / "qr-utf8.png").read_bytes()
    blue, green, _ = cv2.split(cv2.imread(str(tmp_path / "qr-utf8-2.png")))
    assert (green > blue).any()


def test_options_reach_the_reader():
    assert edge("scan", "--formats", "ean13,code128", CASES / "qr-utf8.png").returncode == 4
    result = edge("scan", "--formats", "qr-cod", CASES / "qr-utf8.png")
    assert (result.returncode, result.stderr) == (
        1,
        b"edge: unknown format 'qr-cod'; the nearest is 'QR-Code'\n",
    )


def test_a_closed_pipe_and_ctrl_c_end_it_quietly():
    for end, status in (lambda it: it.stdout.close(), 1), (lambda it: it.send_signal(signal.SIGINT), 130):
        pictures = [CASES / "qr-utf8.png"] * 5000
        with start_edge("scan", "-q", *pictures, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.readline()
            end(process)
            assert (process.stderr.read().strip(), process.wait()) == (b"", status)


def test_an_error_ends_the_command_while_standard_input_is_open():
    with start_edge("scan", "--size", "3", "-", stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"size must be" in process.stderr.read()


def test_a_fault_in_decoding_reaches_the_reader_as_itself():
    def pages():
        yield 1
        raise MemoryError

    ahead = run_ahead(pages())
    assert next(ahead) == 1
    with pytest.raises(MemoryError):
        next(ahead)


def test_explain_gives_the_reason_and_draws_each_stage(tmp_path):
    arguments = "scan", "-q", "--explain", "--formats", "Aztec", CASES / "qr-utf8.png"
    _, region, rung = edge(*arguments, "--draw", tmp_path).stdout.decode().splitlines()
    assert region.endswith("not read: format not wanted (QR-Code)") and rung.split()[0] == "grid"
    assert [path.name for path in (tmp_path / "qr-utf8-stages").iterdir()] == ["region-1-01-grid.png"]
    (line,) = json_lines(edge(*arguments, "--json").stdout)
    assert [each["reason"] for each in line["trace"]] == ["format not wanted"]


def test_scanning_does_not_import_the_daemon():
    program = (
        "import sys, edge.commands.scan; print([m for m in sys.modules if m.startswith('edge.service')])"
    )
    assert subprocess.check_output([sys.executable, "-c", program]) == b"[]\n"
