"""What people have at hand: PIL images, paths and files. Also limits and identifiers."""

import io
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from service_helpers import CASES, label

import edge
from edge.commands import scan
from edge.draw.label import draw_label
from edge.symbols import make_symbol


def texts(reads):
    return [read.text for read in reads]


@pytest.mark.parametrize(
    "name", ["qr-16-bit.png", "qr-transparent.png", "qr-exif-turned.jpg", "upca-turned.png"]
)
def test_a_path_its_bytes_its_file_and_its_pil_image_give_the_same(reader, name):
    path = CASES / name
    expected = reader.read(edge.pictures.load_picture(path))
    with path.open("rb") as file, Image.open(path) as image:
        for given in (path, str(path), path.read_bytes(), bytearray(path.read_bytes()), file):
            assert reader.read(given) == expected
        before = image.size, image.mode
        assert texts(reader.read(image)) == texts(expected) != [] and (image.size, image.mode) == before
    assert reader.locate(path) and reader.scan(path).reads == expected


@pytest.mark.parametrize(
    "mode", ["1", "L", "P", "LA", "RGB", "RGBA", "RGBX", "CMYK", "YCbCr", "HSV", "I", "F"]
)
def test_a_pil_image_in_any_mode(reader, mode):
    image = Image.fromarray(label("MODE")).convert("RGB").convert(mode, dither=Image.Dither.NONE)
    assert texts(reader.read(image)) == ["MODE"]


def test_no_page_of_a_file_is_passed_over(reader):
    file = io.BytesIO()
    Image.fromarray(label("ONE")).save(
        file, "TIFF", save_all=True, append_images=[Image.fromarray(label("TWO"))]
    )
    assert texts(reader.read(file.getvalue())) == ["ONE", "TWO"]
    with pytest.raises(edge.EdgeError, match="several pages"):
        reader.scan(file.getvalue())


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("missing.png", "missing.png: No such file"),
        (b"", "empty"),
        (CASES, "directory"),
        (Image.new("L", (0, 0)), "empty"),
    ],
)
def test_bad_input_names_its_cause(reader, given, cause):
    with pytest.raises(edge.EdgeError, match=cause):
        reader.read(given)


def test_pictures_needs_no_import_of_its_own():
    subprocess.run([sys.executable, "-c", "import edge; edge.pictures.load_picture"], check=True)


def test_reaching_the_limit_of_codes_is_said(reader, tmp_path, monkeypatch):
    cell = np.pad(
        np.kron(make_symbol("DataMatrix", "12345").modules, np.ones((4, 4), np.uint8)),
        15,
        constant_values=255,
    )
    Image.fromarray(np.tile(cell, (47, 47))).save(tmp_path / "sheet.pgm")
    result = CliRunner().invoke(scan.command, [str(tmp_path)], standalone_mode=False)
    assert (
        result.return_value == 1 and "limit of 2,000" in result.stderr and result.stdout.count("\n") >= 2000
    )
    monkeypatch.setattr("edge.reader.MAX_REGIONS", 4)
    with pytest.warns(UserWarning, match="may be missing"):
        reader.read(np.tile(cell, (2, 2)))


@pytest.mark.parametrize("decoder", ["zxing", "zbar"])
@pytest.mark.parametrize(
    ("format", "content", "formats", "identifier"),
    [
        ("UPC-A", "036000291452", None, ""),
        ("UPC-A", "036000291452", "EAN-13", "]E0"),
        ("UPC-E", "01234565", None, ""),
        ("EAN-8", "96385074", None, "]E4"),
        ("QR-Code", "plain", None, "]Q1"),
        ("QR-Code", "(10)AB12(21)77", None, "]Q3"),
        ("CODE-128", "(10)AB12(21)77", None, "]C1"),
    ],
)
def test_the_symbology_identifier_is_right_or_absent(decoder, format, content, formats, identifier):
    image, _ = draw_label(make_symbol(format, content, gs1=content.startswith("(")), 3, 20)
    (read,) = edge.Reader(decoder=decoder, formats=formats).read(image)
    assert read.symbology_id == identifier and (identifier != "]E0" or len(read.text) == 13)
