"""Inputs of the kinds that other readers' users report."""

import json
from pathlib import Path

import numpy as np
import pytest
from case_kinds import KINDS, dotted, fills_frame

from edge.pictures import load_picture

CASES = Path(__file__).parents[1] / "cases"


@pytest.mark.parametrize(
    "case", json.loads((CASES / "expected.json").read_bytes()), ids=lambda case: case["file"]
)
def test_case_gives_exactly_its_texts(case, reader):
    reads = reader.read(load_picture(CASES / case["file"]))
    assert sorted(read.text for read in reads) == sorted(case["texts"]), case["why"]


@pytest.mark.parametrize(("kind", "seed"), [(fills_frame, 287), (dotted, 201), (dotted, 290)])
def test_a_pdf417_that_decodes_in_two_parts_and_dots_at_45_degrees(kind, seed, reader):
    picture, texts = kind(np.random.default_rng(seed))
    assert [read.text for read in reader.read(picture)] == texts


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_other_values_angles_and_sizes_of_each_kind(kind, seed, reader):
    picture, texts = kind(np.random.default_rng(seed))
    assert sorted(read.text for read in reader.read(picture)) == sorted(texts)
