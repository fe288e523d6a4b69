"""A data set as COCO or YOLO, with its folds, for training other models."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from edge.errors import EdgeError
from tools.evaluation.data.codes import Code, Picture
from tools.evaluation.data.datasets import CATEGORIES, DataSet, split_folds
from tools.evaluation.localization import positioned
from tools.evaluation.matching import upright_boxes
from tools.evaluation.workers import Workers

_NUMBERS = {kind: number for number, kind in CATEGORIES.items()}
Sizes = dict[Picture, tuple[int, int]]
Splits = dict[str, list[Picture]]


def convert(
    data: DataSet, to: str, out: Path, folds: int, seed: int, workers: Workers, skip: Callable[[str], None]
) -> int:
    """Write the labels, and links to the pictures, into the folder `out`. Returns the count of pictures."""
    if any(picture.longest_side for picture in data.pictures):
        raise EdgeError("convert keeps the pictures' own size; leave out the @")
    if out.exists() and any(out.iterdir()):
        raise EdgeError(f"{out} is not empty")
    usable = (data if to == "coco" else positioned(data)).pictures
    sizes: Sizes = {}
    for picture, size in zip(usable, workers.map(_size, usable, data.name), strict=True):
        if isinstance(size, str):
            skip(size)
        else:
            sizes[picture] = size
    if not sizes:
        raise EdgeError(f"{data.name} has no picture that {to} can describe")
    splits: Splits = {}
    for number, fold in enumerate(split_folds(data.pictures, folds, seed) if folds > 1 else (), 1):
        held_out = set(fold)
        splits[f"fold-{number}-train"] = [picture for picture in sizes if picture not in held_out]
        splits[f"fold-{number}-test"] = [picture for picture in sizes if picture in held_out]
    (out / "images").mkdir(parents=True)
    for picture in sizes:
        (out / "images" / _file_name(picture)).symlink_to(picture.path)
    (_write_coco if to == "coco" else _write_yolo)(out, sizes, splits)
    return len(sizes)


def _size(picture: Picture) -> tuple[int, int] | str:
    try:
        height, width = picture.load().frame.shape
    except EdgeError as error:
        return str(error)
    return width, height


def _file_name(picture: Picture) -> str:
    # YOLO's tools report a numeric file name as the image_id, so their results then match ours.
    return f"{picture.id:06}{picture.path.suffix}"


def _write_coco(out: Path, sizes: Sizes, splits: Splits) -> None:
    for name, pictures in {"labels": list(sizes), **splits}.items():
        (out / f"{name}.json").write_text(json.dumps(_coco(pictures, sizes)))


def _coco(pictures: Sequence[Picture], sizes: Sizes) -> dict[str, Any]:
    images = []
    annotations: list[dict[str, Any]] = []
    for picture in pictures:
        width, height = sizes[picture]
        images.append(
            {
                "id": picture.id,
                "file_name": _file_name(picture),
                "width": width,
                "height": height,
                "AllCodesListed": picture.all_listed,
                "Codes": [_attributes(code) for code in picture.codes if not code.polygon],
            }
        )
        for code in picture.codes:
            if code.polygon:
                left, top, right, bottom = upright_boxes([code.polygon])[0].tolist()
                annotations.append(
                    {
                        "id": len(annotations) + 1,
                        "image_id": picture.id,
                        "category_id": _NUMBERS[code.kind],
                        "bbox": [left, top, right - left, bottom - top],
                        "area": (right - left) * (bottom - top),
                        "segmentation": [[number for point in code.polygon for number in point]],
                        "iscrowd": 0,
                        "attributes": _attributes(code),
                    }
                )
    categories = [{"id": number, "name": kind} for number, kind in CATEGORIES.items()]
    return {"info": {}, "images": images, "annotations": annotations, "categories": categories}


def _attributes(code: Code) -> dict[str, Any]:
    return {"Type": code.symbology, "PPE": code.pixels_per_module or -1, "String": code.value or "-1"}


def _write_yolo(out: Path, sizes: Sizes, splits: Splits) -> None:
    (out / "labels").mkdir()
    for picture, size in sizes.items():
        boxes = (upright_boxes([code.polygon or () for code in picture.codes]) / (*size, *size)).clip(0, 1)
        lines = [
            f"{_NUMBERS[code.kind] - 1} {(left + right) / 2:.6f} {(top + bottom) / 2:.6f}"
            f" {right - left:.6f} {bottom - top:.6f}\n"
            for code, (left, top, right, bottom) in zip(picture.codes, boxes, strict=True)
        ]
        (out / "labels" / _file_name(picture)).with_suffix(".txt").write_text("".join(lines))
    for name, pictures in splits.items():
        (out / f"{name}.txt").write_text("".join(f"./images/{_file_name(one)}\n" for one in pictures))
    folds = [name.removesuffix("-train") for name in splits if name.endswith("-train")]
    parts = {"all": ("images", "images")} | {
        fold: (f"{fold}-train.txt", f"{fold}-test.txt") for fold in folds
    }
    for name, (train, test) in parts.items():
        (out / f"{name}.yaml").write_text(f"train: {train}\nval: {test}\nnames: [linear, matrix]\n")
