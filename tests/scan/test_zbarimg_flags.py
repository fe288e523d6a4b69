"""Scripts that were written for zbarimg, compared with zbarimg itself."""

import base64
import subprocess
from xml.etree import ElementTree

import cv2
import pytest
from click.testing import CliRunner
from service_helpers import CASES, MARKUP, label, need, scene

from edge import EdgeError
from edge.commands import scan

BINARY = bytes(range(250, 256)) + b"\x00\r\n\x80"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    pictures = {
        "both": scene((label("BARS"), 30, 30), (label("SQUARE", "QR-Code", 4), 350, 250)),
        "twins": scene((label("SAME", "QR-Code", 4), 30, 30), (label("SAME", "QR-Code", 4), 350, 250)),
        "upc": label("036000291452", "UPC-A"),
        "itf": label("1234", "I2/5"),
        "binary": label(BINARY, "QR-Code", 4),
        "none": scene(),
    }
    for name, picture in pictures.items():
        cv2.imwrite(str(folder / f"{name}.png"), picture)
    return folder


def both(arguments):
    ours = CliRunner().invoke(scan.command, arguments, standalone_mode=False, catch_exceptions=False)
    theirs = subprocess.run([need("zbarimg"), "--nodbus", *arguments], capture_output=True)
    return (ours.return_value, ours.stdout_bytes), (theirs.returncode, theirs.stdout)


@pytest.mark.parametrize(
    "line",
    [
        "-q -D --nodbus -Sdisable -Sqrcode.enable both.png",
        "-q --nodisplay --set qr.disable both.png",
        "-q -S*.enable=0 -Scode128.enable=1 -Sx-density=2 both.png none.png",
        "-q -Sdisable -Sean13.enable upc.png",
        "-q -Scode128.min-length=5 -Sisbn10.disable both.png",
        "-q -Sean8.disable itf.png",
        "-q -Si25.min-length=4 -Sdisable -Si25.enable itf.png",
        "-q1 twins.png twins.png",
        "-q --oneshot --raw twins.png",
        "-q --raw -1 -Sbinary binary.png",
    ],
)
def test_output_and_status_are_zbarimg_s(folder, monkeypatch, line):
    monkeypatch.chdir(folder)
    ours, theirs = both(line.split())
    assert ours == theirs


def test_xml_has_zbarimg_s_elements_and_keeps_any_content_whole(folder):
    def outline(output):
        root = ElementTree.fromstring(output)
        kept = ("href", "num", "type", "format", "length")
        return [
            (each.tag, [each.get(key) for key in kept], (each.text or "").strip()) for each in root.iter()
        ]

    awkward = folder / "it's <&>.png"
    cv2.imwrite(str(awkward), label("a]]><b>", "QR-Code", 4))
    pictures = [str(path) for path in (folder / "twins.png", folder / "none.png", CASES / "qr-markup.png")]
    ours, theirs = both(["-q1", "--xml", *pictures])
    assert ours[0] == theirs[0] == 4 and outline(ours[1]) == outline(theirs[1])
    assert base64.b64decode(outline(ours[1])[-1][2]).decode() == MARKUP
    _, source, _, _, data = outline(both(["-q", "--xml", str(awkward)])[0][1])
    assert source[1][0] == str(awkward) and base64.b64decode(data[2]) == b"a]]><b>"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("disable", "no symbology"),
        ("qrcod.enable", "nearest"),
        ("code39.ascii", "edge takes"),
        ("isbn10.enable", "ISBN"),
    ],
)
def test_a_setting_that_edge_cannot_follow_is_refused(folder, setting, cause):
    with pytest.raises(EdgeError, match=cause):
        both([f"-S{setting}", str(folder / "both.png")])
