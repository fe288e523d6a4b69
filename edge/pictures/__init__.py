"""Picture files as the gray planes that a viewer would show."""

import io
import os
import re
import warnings
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from edge.errors import EdgeError
from edge.frames import MAX_PIXELS, Gray, check_size, show_red_light, to_gray
from edge.pictures import pdf, pnm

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
_BYTES_BEFORE_A_PDF = 1024  # As many as viewers skip.
_MOST_PIPED_BYTES = 1 << 30
_MOST_COLOUR_PIXELS = (
    16_000_000  # A larger picture is read as gray alone, which takes a quarter of the memory.
)


def load_picture(file: PathLike | bytes | BinaryIO) -> Gray:
    """The picture's first page."""
    with closing(load_pages(file)) as pages:
        return next(pages)


def load_pages(file: PathLike | bytes | BinaryIO, name: str | None = None) -> Generator[Gray, None, None]:
    """Every page, one at a time. Errors start with `name`, which is the path unless given."""
    name = name or (str(file) if isinstance(file, str | os.PathLike) else "the file")
    with closing(_pages(file, name)) as pages:
        while True:
            with _naming_errors(name):
                page = next(pages, None)
            if page is None:
                return
            yield page


def pages_of(image: object) -> Iterator[Gray]:
    """Of whatever the Reader takes beside an array: a PIL image, a path, or a file or its bytes."""
    if isinstance(image, Image.Image):
        with _naming_errors("the image"):  # As it stands, so that corners refer to the caller's own pixels.
            check_size(*image.size)
            return iter([_as_gray(image)])
    if isinstance(image, bytes | bytearray | memoryview):
        return load_pages(bytes(image))
    if isinstance(image, str | os.PathLike) or hasattr(image, "read"):
        return load_pages(cast(PathLike | BinaryIO, image))
    raise EdgeError(
        f"the image must be a NumPy array, a PIL image, a path or a file's bytes, not {type(image).__name__}"
    )


def _pages(file: PathLike | bytes | BinaryIO, name: str) -> Generator[Gray, None, None]:
    with ExitStack() as stack:
        if isinstance(file, str | os.PathLike):
            file = stack.enter_context(Path(file).open("rb"))
        elif isinstance(file, bytes):
            file = io.BytesIO(file)
        magic = file.read(2)
        if pnm.MAGIC.fullmatch(magic):
            for picture in pnm.split_pictures(magic, file):
                yield _decode(Image.open(picture, formats=["PPM"]))
            return
        if not file.seekable() or file.tell() != len(magic):
            file = _in_memory(magic, file)
        file.seek(0)
        try:
            # With the likely format first, Pillow imports no other.
            formats = sorted(_SUFFIXES, key=lambda format: not name.lower().endswith(_SUFFIXES[format]))
            image = Image.open(file, formats=formats)
        except UnidentifiedImageError:
            file.seek(0)
            if b"%PDF-" not in file.read(_BYTES_BEFORE_A_PDF):
                raise
            file.seek(0)
            yield from pdf.draw_pages(file)
            return
        # A phone's JPEG may carry previews and depth maps, which are not pages.
        for page in range(1 if image.format == "MPO" else getattr(image, "n_frames", 1)):
            image.seek(page)
            yield _decode(image)


def _in_memory(start: bytes, pipe: BinaryIO) -> BinaryIO:
    data = io.BytesIO()
    data.write(start)
    while chunk := pipe.read(1 << 20):
        data.write(chunk)
        if data.tell() > _MOST_PIPED_BYTES:
            raise EdgeError(f"past the limit of {_MOST_PIPED_BYTES >> 20} MiB")
    return data


def is_picture(path: Path, pdfs: bool = False) -> bool:
    return path.suffix.lower() in _LISTED or (pdfs and path.suffix.lower() == ".pdf")


def is_animated_gif(path: Path) -> bool:
    if path.suffix.lower() != ".gif":
        return False
    with _naming_errors(str(path)), Image.open(path, formats=list(_SUFFIXES)) as image:
        return image.format == "GIF" and getattr(image, "is_animated", False)


def list_pictures(paths: Iterable[PathLike], pdfs: bool = False) -> list[Path]:
    """Files as given, and the pictures in and below folders, hidden ones apart, in natural order."""
    found: list[Path] = []
    for path in map(Path, paths):
        found += sorted(_walk(path, pdfs), key=_natural_order) if os.path.isdir(path) else [path]  # noqa: PTH112
    return found


def _walk(folder: Path, pdfs: bool) -> Iterator[Path]:
    unreadable: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=unreadable.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = (Path(parent, name) for name in files if not name.startswith("."))
        yield from (path for path in paths if is_picture(path, pdfs))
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
        raise EdgeError(f"{name}: empty, or not a picture in one of {', '.join(_SUFFIXES)}, PDF") from None
    except Image.DecompressionBombError:
        raise EdgeError(f"{name}: past the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except EdgeError as error:
        raise EdgeError(f"{name}: {error}") from error
    except Exception as error:  # Pillow's decoders raise many types on damaged files.
        cause = getattr(error, "strerror", None) or f"cut off or damaged ({error})"
        raise EdgeError(f"{name}: {cause}") from error


def _decode(image: Image.Image) -> Gray:
    check_size(*image.size)
    if image.width * image.height > _MOST_COLOUR_PIXELS:
        image.draft("L", None)  # A JPEG then decodes its luminance alone.
    ImageOps.exif_transpose(image, in_place=True)
    return _as_gray(image)


def _as_gray(image: Image.Image) -> Gray:
    if image.mode.startswith(("I", "F")):
        return to_gray(np.asarray(image))
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    if image.has_transparency_data:
        return _on_contrasting_ground(image)
    if image.mode in ("L", "1"):
        return to_gray(np.asarray(image if image.mode == "L" else image.convert("L")))
    return _from_colour(image)


def _from_colour(image: Image.Image) -> Gray:
    gray = np.array(image.convert("L"))
    if gray.size <= _MOST_COLOUR_PIXELS:
        show_red_light(
            np.asarray((image if image.mode == "RGB" else image.convert("RGB")).getchannel("R")), gray
        )
    return to_gray(gray)


def _on_contrasting_ground(image: Image.Image) -> Gray:
    """On white, unless all that shows is light: that was made for a dark page."""
    coloured = image.convert("RGBA")
    gray, alpha = Image.fromarray(_from_colour(coloured)), coloured.getchannel("A")
    ground = Image.new("L", image.size, 255)
    ground.paste(gray, mask=alpha)
    if np.asarray(ground).min() > 192:
        ground.paste(0, (0, 0, *image.size))
        ground.paste(gray, mask=alpha)
    return np.asarray(ground)
