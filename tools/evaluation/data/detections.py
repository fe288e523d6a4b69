"""An outside model's regions, from a COCO results file."""

import math
from collections import defaultdict
from pathlib import Path, PurePath

from edge.errors import EdgeError
from edge.geometry import as_corners
from edge.results import Region
from tools.evaluation.data.datasets import DataSet
from tools.evaluation.data.labels import box_polygon, read_json
from tools.evaluation.localization import Detections


def read_detections(path: Path, data: DataSet) -> Detections:
    """`image_id` is a picture's id, or its file name with or without the suffix."""
    rows = read_json(path)
    if not isinstance(rows, list):
        raise EdgeError(f"{path} is not a COCO results file, which is a list of detections")
    ids = {
        spelling: picture.id
        for picture in data.pictures
        for spelling in (PurePath(picture.name).stem, picture.name, picture.id)
    }
    regions = defaultdict(list)
    for number, row in enumerate(rows, 1):
        where = f"{path}: detection {number}"
        try:
            picture, kind = ids.get(row["image_id"]), data.categories.get(row["category_id"])
            corners, score = box_polygon(*row["bbox"]), float(row["score"])
        except (KeyError, TypeError, ValueError) as error:
            raise EdgeError(
                f"{where} needs image_id, category_id, a bbox of four numbers and score"
            ) from error
        if picture is None and not data.problems:  # Else it may be of a picture already named as skipped.
            raise EdgeError(f"{where} has image_id {row['image_id']!r}, which {data.name} lacks")
        if kind is None:
            raise EdgeError(
                f"{where} has category_id {row['category_id']!r}, not one of {dict(data.categories)}"
            )
        if not all(map(math.isfinite, (score, *corners[0], *corners[2]))):
            raise EdgeError(f"{where} has a number that is not finite")
        if picture is not None:
            regions[picture].append(Region(as_corners(corners), kind, score))
    return regions
