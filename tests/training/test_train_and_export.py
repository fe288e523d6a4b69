import json

import cv2
import numpy as np
import pytest
import torch
from click.testing import CliRunner
from torch import nn

import edge
from edge.draw.label import draw_label
from edge.errors import EdgeError
from edge.symbols import make_symbol
from edge.tflite import Model, shipped
from tools import export, train
from tools.evaluation.data.datasets import load_set
from tools.training.checkpoint import SHIPPED, Checkpoint
from tools.training.labelled import LabelledViews, outlined
from tools.training.layers import convolution
from tools.training.localizers.pictures import Outline
from tools.training.localizers.tiny_examples import mirrored
from tools.training.localizers.tiny_targets import cell_targets
from tools.training.quantize import float_run, write_model
from tools.training.recipe import Export, load_recipe
from tools.training.validation import EarlyStopping, Split

EAN = make_symbol("EAN-13", "400638133393")


def command(tool, *arguments, fails=False):
    result = CliRunner().invoke(tool.main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def with_weights(name, path):
    recipe = load_recipe(name)
    network = recipe.network()
    network.load_state_dict(Checkpoint.load(path).weights)
    return recipe, recipe.deployed(network).eval()


def assert_alike(regions, others, pixels):
    (region,), (other,) = regions, others
    assert region.kind == other.kind
    assert region.score == pytest.approx(other.score, abs=0.1)
    assert np.sort(region.corners, 0) == pytest.approx(np.sort(other.corners, 0), abs=pixels)


@pytest.fixture(scope="module")
def labelled_set(tmp_path_factory):
    folder, entries = tmp_path_factory.mktemp("set"), {}
    for index in range(10):
        picture, corners = draw_label(EAN, 2, 36 * index, margin_modules=30)
        cv2.imwrite(str(folder / f"{index}.png"), picture)
        x, y = np.roll(corners, index, 0)[:: 1 if index % 2 else -1].T.tolist()
        shape = {"name": "polygon", "all_points_x": x, "all_points_y": y}
        region = {"shape_attributes": shape, "region_attributes": {"Type": "EAN13"}}
        entries[str(index)] = {"filename": f"{index}.png", "regions": [region]}
    (folder / "labels.json").write_text(json.dumps({"_via_img_metadata": entries}))
    return folder


def test_trained_resumed_and_exported_it_runs_in_the_reader_as_in_pytorch(tmp_path):
    for steps in (2, 4):
        command(train, "tiny", "--start-from", "shipped", "--steps", steps, "--out", tmp_path)
    state, start = Checkpoint.load(tmp_path / "tiny.pt"), Checkpoint.load(SHIPPED / "tiny.pt")
    assert {int(each["step"]) for each in state.optimizer["state"].values()} - {0} == {state.step} == {4}
    assert not torch.equal(state.weights["0.0.weight"], start.weights["0.0.weight"])

    command(export, tmp_path / "tiny.pt")
    reader = edge.Reader(localizer=tmp_path / "tiny.tflite")
    recipe, network = with_weights("tiny", tmp_path / "tiny.pt")
    in_pytorch, errors = recipe.localizer(float_run(network)), []
    for degrees in range(0, 180, 20):
        picture = draw_label(EAN, 2.5, degrees, margin_modules=60)[0]
        (region,), (other,) = reader.locate(picture), in_pytorch(picture).regions
        assert (region.kind, region.score) == (other.kind, pytest.approx(other.score, abs=0.1))
        errors.append(np.sort(region.corners, 0) - np.sort(other.corners, 0))
        assert [read.text for read in reader.read(picture)] == [EAN.text]
    assert np.abs(errors).mean() < 2, "one int8 step moves a far side by two pixels"


@pytest.mark.parametrize("name", ["tiny", "zharkov", "yolo-nano"])
def test_the_shipped_weights_are_those_of_the_shipped_model(name):
    recipe, network = with_weights(name, SHIPPED / f"{name}.pt")
    picture = draw_label(make_symbol("QR-Code", "the same"), 5, 5, margin_modules=40)[0]
    assert_alike(
        edge.Reader(localizer=name).locate(picture), recipe.localizer(float_run(network))(picture).regions, 8
    )


@pytest.mark.parametrize("name", ["zharkov", "yolo-nano"])
def test_fine_tuning_on_a_fold_reports_its_test(name, labelled_set, tmp_path):
    options = "--start-from", "shipped", "--labels", labelled_set, "--fold", 1, "--generated", 0.2
    assert "on 2 pictures" in command(train, name, *options, "--steps", 2, "--patience", 0, "--out", tmp_path)


def test_folds_keep_training_validation_and_test_apart(labelled_set):
    pictures = load_set(labelled_set).pictures
    splits = [Split.of(pictures, fold, validate=True) for fold in range(1, 6)]
    for split in splits:
        assert (len(split.training), len(split.validation), len(split.test)) == (6, 2, 2)
        assert {*split.training, *split.validation, *split.test} == set(pictures)
    assert {picture for split in splits for picture in split.test} == set(pictures)


def test_early_stopping_puts_the_best_weights_back(labelled_set):
    recipe, network = with_weights("tiny", SHIPPED / "tiny.pt")
    stopping = EarlyStopping(recipe, load_set(labelled_set).pictures[:2], epoch_steps=5, patience=2)
    assert not stopping(network, 0, False)
    good = network[-1].bias.clone()
    network[-1].bias.data -= 9
    assert [stopping(network, step, False) for step in (5, 9, 10)] == [False, False, True]
    assert torch.equal(network[-1].bias, good)


def test_labels_may_begin_at_any_corner_and_run_either_way(labelled_set):
    pictures = load_set(labelled_set).pictures
    for picture in pictures:
        (outline,) = outlined(picture).outlines
        assert np.hypot(*(outline.corners[1] - outline.corners[0])) == pytest.approx(190, abs=1)
        assert cv2.contourArea(outline.corners, oriented=True) > 0
    view = LabelledViews(pictures).view(np.random.default_rng(0), 512, 400)
    (region,) = edge.Reader().locate(view.picture)
    assert np.mean(region.corners, 0) == pytest.approx(view.outlines[0].corners.mean(0), abs=8)


@pytest.mark.parametrize("transpose", [False, True])
def test_mirrored_targets_are_those_of_the_mirrored_code(transpose):
    corners = np.array([(30, 21), (140, 45), (125, 110), (21, 70.0)])
    other = (corners[:, ::-1] if transpose else corners * (-1, 1) + (160, 0))[[3, 2, 1, 0]]
    ours, theirs = (cell_targets([Outline(each, "linear", True)], 160, 160) for each in (corners, other))
    _, targets = mirrored(np.zeros((1, 20, 20, 16), np.int8), ours[None], transpose)
    assert targets[0] == pytest.approx(theirs, abs=1e-4)


def test_a_dilated_layer_trains_on_what_it_later_computes():
    layer, x = convolution(3, 5, 3, dilation=4)[0], torch.rand(2, 3, 8, 12)
    assert torch.allclose(layer.train()(x), layer.eval()(x), atol=1e-5)


def test_export_refuses_a_model_that_int8_ruins(tmp_path):
    faint = np.linspace(0, 1e-3, 64, dtype=np.float32).reshape(1, 8, 8, 1)

    def quality(run):
        return len(np.unique(run(faint)[0])) / faint.size

    ruined = Export("ruined", nn.Conv2d(1, 1, 1, bias=False), [faint * 1e5], {}, quality)
    with pytest.raises(EdgeError, match="quantization has ruined"):
        write_model(ruined, tmp_path)
    assert not list(tmp_path.iterdir())


class BrightnessDetector(nn.Module):
    """Takes colour, and scores one fixed box, of the last of three classes, by the picture's brightness."""

    def __init__(self):
        super().__init__()
        self.head = nn.Conv2d(3, 7, 8, 8)
        self.head.weight.data.fill_(1e-5)[6] = 1 / 192
        self.head.bias.data = torch.tensor([0.5, 0.5, 0.6, 0.3, 0, 0, 0])

    def forward(self, picture):
        return self.head(picture).flatten(2)


def test_a_detector_in_the_layout_of_ultralytics_loads(tmp_path):
    samples = [np.ones((1, 64, 64, 3)) * np.linspace(0, 1, 64)[:, None, None].round()]
    path, _, _ = write_model(Export("own", BrightnessDetector(), samples, {}, lambda run: 1), tmp_path)
    picture = draw_label(EAN, 3, 0, margin_modules=32)[0]
    reader = edge.Reader(localizer=path)
    (region,) = reader.locate(picture)
    width = picture.shape[1]
    assert region.kind == "linear"
    assert np.ptp(region.corners, axis=0) == pytest.approx((0.6 * width, 0.3 * width), abs=6)
    assert np.mean(region.corners, 0) == pytest.approx(np.divide(picture.shape[::-1], 2), abs=6)
    assert [read.text for read in reader.read(picture)] == [EAN.text]


@pytest.mark.parametrize("name", ["tiny", "zharkov", "yolo-nano"])
def test_shipped_models_are_int8_throughout(name):
    tensors = Model(shipped(name))._load(1).get_tensor_details()
    assert {tensor["dtype"] for tensor in tensors} <= {np.int8, np.int32}


def test_wrong_files_get_one_line(tmp_path):
    (tmp_path / "text.pt").write_text("no checkpoint")
    assert "is not a checkpoint" in command(export, tmp_path / "text.pt", fails=True)
    assert "cannot read" in command(export, tmp_path / "missing.pt", fails=True)
    other = command(train, "zharkov", "--start-from", SHIPPED / "tiny.pt", "--out", tmp_path, fails=True)
    assert "a checkpoint of tiny, not of zharkov" in other


def test_a_detector_that_takes_its_channels_first(tmp_path):
    import litert_torch

    class UpperLeft(torch.nn.Module):
        """Six anchors on the upper left quarter, as sure as that is dark."""

        def forward(self, picture):
            darkness = 1 - picture[:, :, :32, :48].mean()
            return (
                torch.cat([torch.tensor([0.25, 0.25, 0.5, 0.5]), darkness[None]])
                .repeat(1, 6, 1)
                .transpose(1, 2)
            )

    litert_torch.convert(UpperLeft().eval(), (torch.zeros(1, 3, 64, 96),)).export(
        str(tmp_path / "first.tflite")
    )
    reader = edge.Reader(localizer=tmp_path / "first.tflite")
    frame = np.full((128, 192), 255, np.uint8)
    assert not reader.locate(frame)
    frame[:64, :96] = 0
    (region,) = reader.locate(frame)
    assert np.abs(np.mean(region.corners, 0) - (48, 32)).max() < 2
