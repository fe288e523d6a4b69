import json
import subprocess
import sys

import cv2
import pytest

import edge
from edge.draw.label import draw_label
from edge.gs1 import parse_gs1
from edge.symbols import make_symbol

GTIN = "09506000134352"
FIELDS = {"01": GTIN, "10": "AB/1", "17": "290630"}
WRITTEN = f"(01){GTIN}(10)AB/1(17)290630"


def picture(format, content, **options):
    return draw_label(make_symbol(format, content, **options), 4, margin_modules=20)[0]


@pytest.mark.parametrize(
    ("format", "content", "is_marked", "fields"),
    [
        *((format, WRITTEN, True, FIELDS) for format in ("CODE-128", "DataMatrix", "QR-Code", "DataBar-Exp")),
        *((format, GTIN, False, {"01": GTIN}) for format in ("DataBar", "DataBar-Ltd")),
        ("QR-Code", f"https://example.org/p/01/{GTIN[1:]}/10/AB%2F1?17=290630&ref=x", False, FIELDS),
        ("QR-Code", "https://example.org/2027/01/15", False, None),
        ("CODE-128", f"01{GTIN}", False, None),
    ],
)
def test_reads_give_their_fields(format, content, is_marked, fields):
    (read,) = edge.Reader().read(picture(format, content, **{"gs1": True} if is_marked else {}))
    assert (read.gs1, read.gs1_error) == (fields, None)


@pytest.mark.parametrize(
    ("text", "symbology_id", "cause"),
    [
        ("0109506000134353", "]d2", "check digit"),
        ("17290230", "]d2", "date"),
        ("010950600013", "]C1", "(01)"),
        ("10" + "A" * 20 + "17290630", "]C1", "too long"),
        ("10A\x1d10B", "]Q3", "two values"),
        ("hello", "]Q3", "Application Identifier"),
        ("\x1d", "]Q3", "no field"),
        ("https://example.org/01/09506000134353", "]Q1", "check digit"),
        (f"https://[example.org/01/{GTIN}", "]Q1", "URL"),
    ],
)
def test_malformed_data_says_what_is_wrong(text, symbology_id, cause):
    fields, error = parse_gs1(text, symbology_id)
    assert fields is None and cause in error


def test_scan_gives_fields_in_json_and_otherwise_leaves_biip_alone(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), picture("DataMatrix", WRITTEN, gs1=True))
    command = [sys.executable, "-X", "importtime", "-c", "from edge.commands import main; main()", "scan"]
    plain, as_json = (
        subprocess.run([*command, *more, tmp_path / "a.png"], capture_output=True, check=True)
        for more in ([], ["--json"])
    )
    assert json.loads(as_json.stdout)["gs1"] == FIELDS and b"biip" in as_json.stderr
    assert b"biip" not in plain.stderr
