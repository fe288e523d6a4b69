"""python -m tools.figures: draws the manual's pictures of the stages and of a fused read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from edge.draw import optics
from edge.draw.outlines import draw_outlines
from edge.fusion import Fusion
from edge.geometry import Quad
from edge.reader import Reader
from edge.results import Scan
from edge.symbols import make_symbol
from tools.scenes.passing import Passage

IMAGES = Path(__file__).parents[1] / "docs/images"
_SIZE = 480, 300


def _write(name: str, panels: Sequence[tuple[str, NDArray[Any]]], widths: Sequence[float]) -> None:
    figure = Figure((2.4 * sum(widths), 2.75), layout="constrained")
    for axes, (title, picture) in zip(
        figure.subplots(1, len(panels), width_ratios=widths), panels, strict=True
    ):
        axes.imshow(
            picture[..., ::-1] if picture.ndim == 3 else picture,
            "gray",
            vmin=0,
            vmax=255,
            interpolation="nearest",
        )
        axes.set_title(title, fontsize=9)
        axes.set_axis_off()
    figure.savefig(IMAGES / name, dpi=90)


def stages(reader: Reader) -> None:
    """A frame with a clear linear code and a blurred matrix code."""
    bars = Passage(make_symbol("CODE-128", "PK-4471"), 1.8, _SIZE).frame(150 + 150j, -20)[0]
    matrix = optics.soften(
        Passage(make_symbol("DataMatrix", "LOT 4471 S/N 902385", force_square=True), 3, _SIZE).frame(
            380 + 150j, 25
        )[0],
        1.9,
    )
    frame = optics.add_noise(np.random.default_rng(0), np.hstack([bars[:, :300], matrix[:, 300:]]), 3)
    scan = reader.scan(frame, keep_pictures=True)
    by_kind = {region.kind: region for region in scan.trace}
    sample, restored, *_, page = by_kind["matrix"].rungs[-1].pictures
    panels = [
        ("1. The frame and its regions", draw_outlines(frame, Scan([], scan.regions, {}))),
        ("2. The bars, upright", by_kind["linear"].rungs[0].pictures[0].repeat(8, 0)),
        ("3. The matrix code, upright", sample),
        ("4. Restored", restored),
        ("5. Its modules, for the decoder", page),
    ]
    _write("stages.png", panels, (1.6, 1.2, 1, 1, 1))


def fused_read(reader: Reader) -> None:
    passage = Passage(make_symbol("QR-Code", "https://example.org/p/4471902385"), 0.8, _SIZE)
    rng, fusion, step = np.random.default_rng(0), Fusion("matrix"), 17.3 + 1.4j
    for index in range(12):
        frame, corners = passage.frame(100 + 100j + index * step, 4)
        frame = optics.add_noise(rng, frame, 2)
        fusion.add(frame, Quad(corners), step)
    read = fusion.read(reader)
    assert read and not reader.read(frame)
    left, top, right, bottom = Quad(corners).crop_box(frame.shape, 10)
    panels = [
        ("One frame, at 0.8 pixels a module:\nno read", frame[top:bottom, left:right]),
        (f"12 frames fused:\n{read.text}", fusion.picture()[0]),
    ]
    _write("fused.png", panels, (1.1, 1.1))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    stages(Reader())
    fused_read(Reader())
