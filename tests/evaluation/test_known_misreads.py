"""Degraded codes that tempt the ladder: two leave a valid fragment, and one a UPC-E with a 1 for a 7."""

from itertools import islice

import pytest

import edge
from tools.evaluation.generated.misreads import degraded_codes


@pytest.mark.parametrize("number", [3342, 13246, 14142])
def test_no_wrong_value(number):
    symbol, frame = next(islice(degraded_codes(0, number // 250), number % 250, None))
    assert {read.text for read in edge.Reader().read(frame)} <= {symbol.text}
