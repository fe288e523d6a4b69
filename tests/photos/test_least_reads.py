"""How many codes each set of photos must yield, so that a loss shows at once. Raise a count after a gain."""

import pytest

from tools.evaluation.data.datasets import load_set
from tools.evaluation.readers import Contender
from tools.evaluation.reading import measure_reads
from tools.evaluation.workers import Workers

LEAST_READS = {
    "artelab-blurred": 97,
    "artelab-focused": 106,
    "artelab-focused@240": 104,
    "boofcv-qr": 578,
    "datamatrix-crowds": 336,
    "defocus": 17,
    "hard-scenes": 47,
    "no-codes": 0,
    "part-marks": 121,
    "peer-samples": 217,
    "products": 328,
    "products@480": 293,
    "webcam-1d": 73,
    "zxing-blackbox": 308,
}
UNLABELLED = {"EF224-60001", "T 000003552345"}  # Second codes in two photos, whose printed values are these.


@pytest.mark.parametrize("name", LEAST_READS)
def test_a_set_yields_its_reads_and_no_wrong_one(photos, name):
    (score,) = measure_reads(load_set(str(photos / name)), [Contender.edge()], Workers(1), pytest.fail)
    assert score.pictures and score.total.right >= LEAST_READS[name]
    assert {failure.read.text for failure in score.failures if failure.read} <= UNLABELLED
