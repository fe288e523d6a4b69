"""Picture files as the gray planes that a viewer would show."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from edge.errors import EdgeError
from edge.frames import MAX_PIXELS, Gray, check_size, to_gray

PathLike = str | os.PathLike[str]

# Named, because some of Pillow's other formats run outside programs.
_SUFFIXES = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "PNG": (".png",),
    "BMP": (".bmp",),
    "GIF": (".gif",),
    "PPM": (".pbm", ".pgm", ".ppm", ".pnm"),
    "TIFF": (".tif", ".tiff"),
    "WEBP": (".webp",),
    "JPEG2000": (".jp2",),
    "AVIF": (".avif",),
}
_LISTED = {".heic", ".heif"}.union(*_SUFFIXES.values())  # A phone's own format is refused, not passed over.


def load_picture(path: PathLike) -> Gray:
    """The picture's first page."""
    return next(load_pages(path))


def load_pages(file: PathLike | BinaryIO, name: str | None = None) -> Iterator[Gray]:
    """Every page, one at a time. Errors start with `name`, which is the path unless given."""
    name = name or str(file)
    with ExitStack() as stack:
        with _naming_errors(name):
            # With the likely format first, Pillow imports no other.
            formats = sorted(_SUFFIXES, key=lambda format: not name.lower().endswith(_SUFFIXES[format]))
            image = stack.enter_context(Image.open(file, formats=formats))
            image.filename = ""  # Or Pillow maps the file into memory, and then scrambles a rotated TIFF.
            # A phone's JPEG may carry previews and depth maps, which are not pages.
            pages = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        for page in range(pages):
            with _naming_errors(name):
                image.seek(page)
                gray = _decode(image)
            yield gray


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in _LISTED


def list_pictures(paths: Iterable[PathLike]) -> list[Path]:
    """Files as given, and the pictures in and below folders, hidden ones apart, in natural order."""
    found: list[Path] = []
    for path in map(Path, paths):
        found += sorted(_walk(path), key=_natural_order) if os.path.isdir(path) else [path]  # noqa: PTH112
    return found


def _walk(folder: Path) -> Iterator[Path]:
    unreadable: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=unreadable.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from filter(is_picture, (Path(parent, name) for name in files if not name.startswith(".")))
    # Listed, so that loading them names the cause.
    yield from (Path(error.filename) for error in unreadable)


def _natural_order(path: Path) -> list[str | int]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", str(path)))]


@contextmanager
def _naming_errors(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # About metadata, and a size that we check ourselves.
            yield
    except UnidentifiedImageError:
        raise EdgeError(f"{name}: empty, or not a picture in one of {', '.join(_SUFFIXES)}") from None
    except Image.DecompressionBombError:
        raise EdgeError(f"{name}: past the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except EdgeError as error:
        raise EdgeError(f"{name}: {error}") from error
    except Exception as error:  # Pillow's decoders raise many types on damaged files.
        cause = getattr(error, "strerror", None) or f"cut off or damaged ({error})"
        raise EdgeError(f"{name}: {cause}") from error


def _decode(image: Image.Image) -> Gray:
    check_size(*image.size)
    image.draft("L", None)  # A JPEG then decodes its luminance alone.
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        return to_gray(np.asarray(image))
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    if image.has_transparency_data:
        return _on_contrasting_ground(image)
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def _on_contrasting_ground(image: Image.Image) -> Gray:
    """On white, unless all that shows is light: that was made for a dark page."""
    gray, alpha = image.convert("RGBA").convert("LA").split()
    ground = Image.new("L", image.size, 255)
    ground.paste(gray, mask=alpha)
    if np.asarray(ground).min() > 192:
        ground.paste(0, (0, 0, *image.size))
        ground.paste(gray, mask=alpha)
    return np.asarray(ground)
