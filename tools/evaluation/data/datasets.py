"""Finding a data set's labels and pictures, and splitting it into folds."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

from edge.errors import EdgeError
from edge.formats import Kind
from tools.evaluation.data.codes import Code, Picture
from tools.evaluation.data.labels import read_labels

CATEGORIES: dict[int, Kind] = {1: "linear", 2: "matrix"}
_LABEL_PLACES = ("labels.json", "Annotations/VIA/*.json", "annotations/*.json", "*.json")
_PICTURE_PLACES = (".", "images", "dataset/images", "../images", "../../dataset/images")


@dataclass(frozen=True)
class DataSet:
    name: str
    pictures: tuple[Picture, ...]
    problems: tuple[str, ...] = ()
    """One line for each picture that is missing or whose label is broken."""
    categories: Mapping[int, Kind] = field(default_factory=CATEGORIES.copy)
    """What a `category_id` in a COCO results file means."""

    def fold(self, index: int, count: int = 5, seed: int = 0) -> "DataSet":
        """Only the pictures of one fold, counted from 0."""
        return replace(self, pictures=tuple(split_folds(self.pictures, count, seed)[index]))

    def only(self, kind: Kind | None = None, single_code: bool = False) -> "DataSet":
        """Only the pictures whose codes are all of one kind, or that have exactly one."""
        pictures = [
            picture
            for picture in self.pictures
            if (kind is None or {code.kind for code in picture.codes} == {kind})
            and (not single_code or len(picture.codes) == 1)
        ]
        return replace(self, pictures=tuple(pictures))

    def thinned(self, most: int) -> "DataSet":
        """At most this many pictures, evenly spread."""
        count = len(self.pictures)
        if count <= most:
            return self
        return replace(self, pictures=tuple(self.pictures[index * count // most] for index in range(most)))


def load_set(spelling: str | Path) -> DataSet:
    """A folder or a label file; with `@N` after it, its pictures are shrunk to a longest side of N."""
    path, longest_side = Path(spelling), None
    if not path.exists() and (match := re.fullmatch(r"(.+)@(\d+)", str(spelling))):
        path, longest_side = Path(match[1]), int(match[2])
        if longest_side == 0:
            raise EdgeError(f"{spelling}: the longest side must be at least 1")
    pictures: list[Picture] = []
    codes_by_path: dict[Path, tuple[Code, ...]] = {}
    problems: list[str] = []
    categories: dict[int, Kind] = {}
    ids = set()
    position = 0
    for label_file in _label_files(path):
        labels = read_labels(label_file)
        problems += labels.problems
        categories |= labels.categories
        for entry in labels.entries:
            position += 1  # Counted before the checks, so that a fault renumbers nothing.
            if entry is None:
                continue
            found = _find_picture(label_file, entry.name)
            number = position if entry.coco_id is None else entry.coco_id
            if found is None:
                problems.append(f"{label_file}: the picture {entry.name} is missing")
            elif codes_by_path.setdefault(found, entry.codes) != entry.codes:
                problems.append(f"{label_file}: {entry.name} has a second, different label")
            elif number in ids:
                raise EdgeError(
                    f"{label_file}: image id {number} is used twice; give each file as its own set"
                )
            else:
                ids.add(number)
                pictures.append(
                    Picture(found, entry.name, number, entry.codes, entry.all_listed, longest_side)
                )
    if not pictures:
        raise EdgeError(f"{path} has no usable picture" + "".join(f": {line}" for line in problems[:1]))
    name = _name(path.resolve()) + (f"@{longest_side}" if longest_side else "")
    return DataSet(name, tuple(pictures), tuple(problems), categories or CATEGORIES)


def _name(path: Path) -> str:
    if path.is_dir():
        return path.name
    return path.parent.name if path.stem == "labels" else path.stem


def _label_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    for pattern in _LABEL_PLACES:
        if found := sorted(file for file in path.glob(pattern) if not file.name.startswith(".")):
            return found
    raise EdgeError(f"{path} has no label file ({', '.join(_LABEL_PLACES)})")


def _find_picture(label_file: Path, name: str) -> Path | None:
    relative = PureWindowsPath(name).as_posix()
    for place in _PICTURE_PLACES:
        if (path := label_file.parent / place / relative).is_file():
            return path.resolve()
    return None


def split_folds(pictures: Sequence[Picture], count: int = 5, seed: int = 0) -> list[list[Picture]]:
    """Folds of equal size that depend on the names and the seed alone, not on order or library versions."""
    if not 2 <= count <= len(pictures):
        raise EdgeError(f"{len(pictures)} pictures cannot be split into {count} folds")
    shuffled = sorted(
        pictures, key=lambda picture: hashlib.sha256(f"{seed} {picture.name!a}".encode()).digest()
    )
    return [shuffled[index::count] for index in range(count)]
