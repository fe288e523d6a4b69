"""Runs under qemu and on the host: what the Reader and the shipped models give, as JSON."""

import json
import sys
from typing import Any

import numpy as np

import edge
from edge.tflite import MODELS, Model


def report(frames_file: str) -> dict[str, Any]:
    frames = list(np.load(frames_file).values())
    regions = {}
    for name in edge.localizers():
        reader = edge.Reader(localizer=name, threads=2)
        regions[name] = [[(r.kind, r.corners) for r in reader.locate(frame)] for frame in frames]
    reader = edge.Reader()
    outputs = {}
    for path in sorted(MODELS.glob("*.tflite")):
        model = Model(path)
        tensor = (
            np.random.default_rng(0).integers(-100, 100, model.input["shape"]).astype(model.input["dtype"])
        )
        outputs[path.stem] = np.concatenate([output.ravel() for output in model.run_raw(tensor)]).tolist()
    texts = [sorted(read.text for read in reader.read(frame)) for frame in frames]
    return {"regions": regions, "outputs": outputs, "texts": texts}


if __name__ == "__main__":
    print(json.dumps(report(sys.argv[1])))
