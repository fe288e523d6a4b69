"""What every name in edge.localizers() promises."""

import subprocess
import sys

import numpy as np
import pytest

import edge
from edge.draw.label import draw_label
from edge.draw.optics import add_noise, soften
from edge.symbols import make_symbol
from tools.evaluation.data.codes import Code
from tools.evaluation.matching import region_ious

LINEAR_ONLY = {"gallo", "yun", "tekin", "zamberletti", "scanline", "hough", "bottom-hat", "hit-or-miss"}
LINEAR_ONLY |= {"circular", "runlength", "clustering", "contrast", "ensemble"}
MATRIX_ONLY = {"cascade", "histogram", "fuzzy"}
SYMBOLS = {
    "linear": (make_symbol("EAN-13", "400638133393"), 2.4),
    "matrix": (make_symbol("QR-Code", "https://example.org/parcel/00340434161094042557"), 4.5),
}


@pytest.fixture(scope="module", params=edge.localizers())
def reader(request):
    return edge.Reader(localizer=request.param)


def scene(kind, degrees):
    symbol, module = SYMBOLS[kind]
    label, corners = draw_label(symbol, module, degrees, margin_modules=8)
    frame = np.full((480, 640), 225, np.uint8)
    frame[70 : 70 + label.shape[0], 210 : 210 + label.shape[1]] = label
    code = Code(symbol.format, kind, symbol.text, tuple((x + 210, y + 70) for x, y in corners))
    return add_noise(np.random.default_rng(0), soften(frame, 0.5), 2), code


@pytest.mark.parametrize("degrees", [0, 17, 62])
def test_finds_a_clean_code_of_its_kind(reader, degrees):
    name = reader.settings.localizer
    if name == "gallo":  # Its authors assume a code within 30° of upright.
        degrees /= 4
    for kind in ["linear"] if name in LINEAR_ONLY else ["matrix"] if name in MATRIX_ONLY else SYMBOLS:
        frame, code = scene(kind, degrees)
        best = reader.locate(frame)[:1]
        assert [region.kind for region in best] == [kind]
        assert region_ious(best, [code])[0, 0] >= 0.6
        if kind == "linear":
            dx, dy = np.subtract(best[0].corners[1], best[0].corners[0])
            assert abs((np.degrees(np.arctan2(dy, dx)) - degrees + 90) % 180 - 90) < 3


@pytest.mark.parametrize(("level", "noise"), [(0, 0), (128, 0), (255, 0), (128, 2)])
def test_finds_nothing_in_a_blank_frame(reader, level, noise):
    assert (
        reader.locate(add_noise(np.random.default_rng(0), np.full((480, 640), level, np.uint8), noise)) == []
    )


def test_survives_any_size(reader):
    rng = np.random.default_rng(1)
    shapes = [(1, 1), (1, 10_000), (10_000, 1), (2, 2), (3, 700), (33, 35), (1081, 1443)]
    for shape in [*shapes, *rng.integers(1, 150, (6, 2))]:
        stripes = np.broadcast_to(np.arange(shape[1]) // 3 % 2 * 255, shape)
        for frame in (rng.integers(256, size=shape), stripes):
            regions = reader.locate(frame.astype(np.uint8))
            scores = [region.score for region in regions]
            assert scores == sorted(scores, reverse=True) and all(0 <= score <= 1 for score in scores)
            assert np.isfinite([region.corners for region in regions]).all()


def test_every_localizer_survives_look_alikes_and_reads_nothing_there():
    """In a process of its own, since damage to the heap ends it. One thread is what scan uses."""
    program = """if True:
        import cv2, edge
        from edge.bench.look_alikes import LOOK_ALIKES, draw_look_alike
        cv2.setNumThreads(1)
        frames = [draw_look_alike(1920, 1080, name, 0) for name in LOOK_ALIKES]
        readers = (edge.Reader(localizer=name) for name in edge.localizers())
        print([read for reader in readers for frame in frames for read in reader.read(frame)])
    """
    assert subprocess.check_output([sys.executable, "-c", program]) == b"[]\n"


@pytest.mark.parametrize("kind", SYMBOLS)
def test_the_stride_changes_nothing(reader, kind):
    frame, _ = scene(kind, 17)
    padded = np.random.default_rng(2).integers(256, size=(482, 701), dtype=np.uint8)
    view = padded[1:481, 3:643]
    view[:] = frame
    view.flags.writeable = False
    upside_down = frame[::-1].copy()
    assert reader.locate(view) == reader.locate(upside_down[::-1]) == reader.locate(frame)


def test_refuses_an_unknown_option(reader):
    with pytest.raises(edge.EdgeError, match="no option 'colour'"):
        edge.Reader(localizer=reader.settings.localizer, localizer_options={"colour": 1})


def test_the_default_path_imports_no_other_method():
    code = "import sys, edge; edge.Reader(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "edge.locate.tiny" in loaded
    assert not {"edge.locate.published", "edge.locate.networks"} & set(loaded)
