import numpy as np

from edge.locate.published.trained.boosted import WINDOW, Cascade, lbp_planes
from tools.training.localizers.boosting import train_cascade


def test_a_cascade_learns_a_dark_spot_and_survives_its_file(tmp_path):
    rng = np.random.default_rng(0)

    def windows(count, spot):
        patches = rng.integers(100, 200, (count, WINDOW, WINDOW), dtype=np.uint8)
        patches[:, 9:15, 9:15] -= np.uint8(spot)
        return np.array([lbp_planes(patch) for patch in patches])

    def passing(cascade, candidates):
        return candidates[[len(cascade.windows(planes)) == 1 for planes in candidates]]

    negatives = windows(2000, 0)
    train_cascade(windows(1000, 30), lambda so_far: passing(so_far, negatives), rng, 3).save(
        tmp_path / "c.npz"
    )
    cascade = Cascade.load(tmp_path / "c.npz")
    assert len(passing(cascade, windows(200, 30))) >= 190
    assert len(passing(cascade, windows(200, 0))) <= 40
