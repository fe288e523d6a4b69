"""Label files, VIA or COCO, as plain entries. A fault names its picture and spares the others."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge.errors import EdgeError
from edge.formats import Kind
from edge.geometry import Point
from tools.evaluation.data.codes import Code, kind_of

_kind_of = cache(kind_of)


@dataclass(frozen=True)
class Entry:
    name: str
    codes: tuple[Code, ...]
    all_listed: bool
    coco_id: int | None = None


@dataclass
class Labels:
    entries: list[Entry | None] = field(default_factory=list)
    """None where the label is broken."""
    problems: list[str] = field(default_factory=list)
    categories: dict[int, Kind] = field(default_factory=dict)


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise EdgeError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise EdgeError(f"{path} is not JSON: {error}") from error


def read_labels(path: Path) -> Labels:
    content = read_json(path)
    labels = Labels()
    try:
        parsers = _coco(content, labels, path) if "annotations" in content else _via(content)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise EdgeError(f"{path} is neither a VIA nor a COCO label file: {_cause(error)}") from error
    for name, parse in parsers:
        try:
            labels.entries.append(parse())
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            labels.entries.append(None)
            labels.problems.append(f"{path}: broken label of {name}: {_cause(error)}")
    return labels


_Parsers = list[tuple[str, Callable[[], Entry]]]


def _cause(error: Exception) -> str:
    return f"{error} is missing" if isinstance(error, KeyError) else str(error)


def _via(content: Mapping[str, Any]) -> _Parsers:
    """A saved project keeps its pictures under one key; an export of annotations is that key's value."""
    entries = content.get("_via_img_metadata", content)
    if not any(isinstance(entry, dict) and "filename" in entry for entry in entries.values()):
        raise ValueError("it lists no picture")
    return [(key, partial(_via_entry, entry)) for key, entry in entries.items()]


def _via_entry(entry: Mapping[str, Any]) -> Entry:
    regions = entry["regions"]
    if isinstance(regions, dict):  # VIA 1 numbers them.
        regions = regions.values()
    codes = [_code(region["region_attributes"], _via_shape(region["shape_attributes"])) for region in regions]
    attributes = entry.get("file_attributes") or {}
    codes += [_code(listed, None) for listed in attributes.get("Codes") or ()]
    return Entry(_text("filename", entry["filename"]), tuple(codes), _all_listed(attributes))


def _via_shape(shape: Mapping[str, Any]) -> tuple[Point, ...]:
    if shape["name"] == "rect":
        return box_polygon(shape["x"], shape["y"], shape["width"], shape["height"])
    if shape["name"] not in ("polygon", "polyline"):
        raise ValueError(f"the shape {shape['name']!r} is neither polygon nor rect")
    if len(shape["all_points_x"]) != len(shape["all_points_y"]):
        raise ValueError("all_points_x and all_points_y differ in length")
    return _polygon(zip(shape["all_points_x"], shape["all_points_y"], strict=True))


def _coco(content: Mapping[str, Any], labels: Labels, path: Path) -> _Parsers:
    categories = {category["id"]: category["name"] for category in content["categories"]}
    labels.categories = {number: _kind_of(name) for number, name in categories.items()}
    by_picture = defaultdict(list)
    for annotation in content["annotations"]:
        by_picture[annotation["image_id"]].append(annotation)
    for orphan in sorted(by_picture.keys() - {image["id"] for image in content["images"]}, key=str):
        labels.problems.append(f"{path}: image_id {orphan} has annotations but is not among the images")
    return [
        (
            image.get("file_name", image["id"]),
            partial(_coco_entry, image, by_picture[image["id"]], categories),
        )
        for image in content["images"]
    ]


def _coco_entry(image: Mapping[str, Any], annotations: list[Any], categories: Mapping[int, str]) -> Entry:
    codes = []
    for annotation in annotations:
        if annotation["category_id"] not in categories:
            raise ValueError(f"category_id {annotation['category_id']} is not among the categories")
        outlines = annotation.get("segmentation")
        if isinstance(outlines, list) and len(outlines) == 1:
            polygon = _polygon(zip(outlines[0][::2], outlines[0][1::2], strict=True))
        else:
            polygon = box_polygon(*annotation["bbox"])
        attributes = {"Type": categories[annotation["category_id"]], **annotation.get("attributes", {})}
        codes.append(_code(attributes, polygon))
    codes += [_code(listed, None) for listed in image.get("Codes", ())]
    return Entry(_text("file_name", image["file_name"]), tuple(codes), _all_listed(image), int(image["id"]))


def box_polygon(x: float, y: float, width: float, height: float) -> tuple[Point, ...]:
    left, top = float(x), float(y)
    right, bottom = left + float(width), top + float(height)
    return ((left, top), (right, top), (right, bottom), (left, bottom))


def _polygon(points: Iterable[tuple[float, float]]) -> tuple[Point, ...]:
    return tuple((float(x), float(y)) for x, y in points)


def _code(attributes: Mapping[str, Any], polygon: tuple[Point, ...] | None) -> Code:
    if polygon is not None and not (
        len(polygon) >= 3
        and all(abs(number) < 1e6 for point in polygon for number in point)
        and cv2.contourArea(cv2.convexHull(np.array(polygon, np.float32))) > 0
    ):
        raise ValueError(f"the outline {polygon[:4]} encloses nothing")
    symbology = str(_known(attributes["Type"]) or "unknown").strip()
    value = _known(attributes.get("String"))
    if value is not None:
        _text("String", value)  # As a number it may have lost its leading zeros.
    return Code(symbology, _kind_of(symbology), value, polygon, _module_size(attributes.get("PPE")))


def _module_size(written: Any) -> float | None:
    try:
        size = float(_known(written) or -1)
    except (TypeError, ValueError):
        size = math.nan
    if not math.isfinite(size):
        raise ValueError(f"PPE must be a number such as 2.5, or -1, not {written!r}")
    return size if size > 0 else None


def _known(written: Any) -> Any:
    return None if written is None or str(written).strip() in ("", "-1", "-1.0") else written


def _text(key: str, written: Any) -> str:
    if not isinstance(written, str):
        raise ValueError(f"{key} must be in quotes, not {written!r}")
    return written


def _all_listed(attributes: Mapping[str, Any]) -> bool:
    written = attributes.get("AllCodesListed") or False
    answer = str(written).strip().lower()  # VIA's own editor stores every attribute as text.
    if answer not in ("true", "false"):
        raise ValueError(f"AllCodesListed must be true or false, not {written!r}")
    return answer == "true"
