import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from edge import EdgeError
from edge.pictures import list_pictures, load_pages, load_picture

PATTERN = np.kron(np.random.default_rng(0).integers(0, 2, (6, 9)), np.full((8, 8), 255)).astype(np.uint8)


def shows(gray, expected=PATTERN):
    return gray.dtype == np.uint8 and np.array_equal(gray > 127, expected > 127)


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        ("1", "png"),
        ("P", "png"),
        ("P", "gif"),
        ("RGB", "jpg"),
        ("RGB", "webp"),
        ("RGB", "bmp"),
        ("CMYK", "jpg"),
        ("CMYK", "tif"),
        ("F", "tif"),
        ("L", "pgm"),
    ],
)
def test_every_kind_of_file_shows_the_same(tmp_path, mode, suffix):
    Image.fromarray(PATTERN).convert(mode).save(tmp_path / f"a.{suffix}")
    assert shows(load_picture(tmp_path / f"a.{suffix}"))


@pytest.mark.parametrize(("black", "white"), [(9000, 60000), (300, 4000)])
def test_16_bits_do_not_saturate(tmp_path, black, white):
    Image.fromarray(np.where(PATTERN, white, black).astype(np.uint16)).save(tmp_path / "a.png")
    assert shows(load_picture(tmp_path / "a.png"))


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_exif_rotation(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(PATTERN)).save(tmp_path / f"a.{suffix}", exif=exif)
    assert shows(load_picture(tmp_path / f"a.{suffix}"))


@pytest.mark.parametrize(("ink", "expected"), [(0, PATTERN), (255, ~PATTERN)])
def test_ink_on_transparency_stays_visible(tmp_path, ink, expected):
    Image.fromarray(np.dstack([np.full_like(PATTERN, ink)] * 3 + [~PATTERN])).save(tmp_path / "a.png")
    assert shows(load_picture(tmp_path / "a.png"), expected)


def test_every_page(tmp_path):
    pages = [PATTERN, PATTERN.T, ~PATTERN]
    first, *rest = map(Image.fromarray, pages)
    first.save(tmp_path / "a.tif", save_all=True, append_images=rest)
    assert [shows(*pair) for pair in zip(load_pages(tmp_path / "a.tif"), pages, strict=True)] == [True] * 3


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "BMP"])
def test_a_cut_off_file_is_named(tmp_path, format):
    whole = io.BytesIO()
    Image.effect_noise((200, 200), 60).save(whole, format)
    (tmp_path / "cut").write_bytes(whole.getvalue()[: whole.tell() // 2])
    with pytest.raises(EdgeError, match="cut: cut off"):
        load_picture(tmp_path / "cut")


@pytest.mark.parametrize("side", [12_000, 100_000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, side):
    Image.new("L", (1, 1)).save(tmp_path / "a.png")
    data = bytearray((tmp_path / "a.png").read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(EdgeError, match="limit of 120 megapixels"):
        load_picture(tmp_path / "a.png")


def test_folders_are_listed_in_natural_order_without_hidden_files(tmp_path):
    (tmp_path / "z").mkdir()
    for name in ("10.png", "9.JPG", "._9.JPG", "labels.json", "z/1.tif"):
        (tmp_path / name).touch()
    assert list_pictures([tmp_path]) == [tmp_path / name for name in ("9.JPG", "10.png", "z/1.tif")]
