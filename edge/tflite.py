"""The one door to the TFLite runtime, and the description that a model file carries."""

import io
import json
import os
import sys
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.errors import EdgeError

try:
    from ai_edge_litert.interpreter import Interpreter
except ImportError:  # 32-bit Arm has the runtime only under its earlier name.
    from tflite_runtime.interpreter import Interpreter  # type: ignore[no-redef]

MODELS = Path(__file__).with_name("models")
DESCRIPTION_VERSION = 1
DESCRIPTION = "edge.json"
"""A member of a zip archive appended to the model, which is how TFLite attaches files."""
_MOST_BYTES = 512 << 20
_MOST_FOR_ONE_THREAD = 32_000
"""Numbers in an input; below it, waking another thread costs more than it saves."""


def shipped(name: str) -> Path:
    return MODELS / f"{name}.tflite"


_first_model = threading.Lock()  # Taken once and kept.


@contextmanager
def _without_greeting() -> Iterator[None]:
    """The runtime announces XNNPACK on standard error, once a process, and has no setting against it."""
    if not _first_model.acquire(blocking=False) or sys.__stderr__ is None:
        yield
        return
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


class Model:
    """A network that takes one array of any shape that it supports. Safe to call from several threads."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        self._path, self._threads = path, threads
        try:
            if not 0 < path.stat().st_size <= _MOST_BYTES:
                raise EdgeError(f"{path} is empty, or past the limit of {_MOST_BYTES >> 20} MiB for a model")
            self._content = path.read_bytes()  # Once, since an upgrade may replace the file under a daemon.
        except OSError as error:
            raise EdgeError(f"{path}: {error.strerror}") from error
        interpreter = self._load(1)
        self.input = interpreter.get_input_details()[0]
        self.outputs = interpreter.get_output_details()
        # A change of shape costs about as much as a run, so each size of input has its interpreter.
        self._by_size: dict[int, tuple[Any, tuple[int, ...]]] = {}
        self._lock = threading.Lock()

    @cached_property
    def description(self) -> dict[str, Any]:
        file = io.BytesIO(self._content)
        if not zipfile.is_zipfile(file):
            return {}
        try:
            with zipfile.ZipFile(file) as archive:
                description = (
                    json.loads(archive.read(DESCRIPTION)) if DESCRIPTION in archive.namelist() else {}
                )
        except (zipfile.BadZipFile, ValueError) as error:
            raise EdgeError(f"{self._path} is damaged: {error}") from error
        if description.get("version", 1) > DESCRIPTION_VERSION:
            raise EdgeError(f"{self._path} was exported by a later version of edge; upgrade to run it")
        return description

    def run_raw(self, tensor: NDArray[Any]) -> list[NDArray[Any]]:
        """Quantized in, quantized out."""
        size = (tensor.size**2).bit_length()
        with self._lock:
            interpreter, shape = self._by_size.pop(size, (None, None))
            if interpreter is None:
                interpreter = self._load(self._threads if tensor.size > _MOST_FOR_ONE_THREAD else 1)
            if tensor.shape != shape:
                self._reshape(interpreter, tensor.shape)
            self._by_size[size] = interpreter, tensor.shape
            interpreter.set_tensor(self.input["index"], tensor)
            interpreter.invoke()
            return [interpreter.get_tensor(output["index"]) for output in self.outputs]

    def _load(self, threads: int) -> Any:
        try:
            return Interpreter(model_content=self._content, num_threads=threads)
        except ValueError as error:
            raise self._cannot_run(error) from error

    def _reshape(self, interpreter: Any, shape: tuple[int, ...]) -> None:
        try:
            interpreter.resize_tensor_input(self.input["index"], shape)
            with _without_greeting():
                interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise self._cannot_run(error) from error

    def _cannot_run(self, error: Exception) -> EdgeError:
        return EdgeError(
            f"{self._path} is not a TFLite model that can be run: {' '.join(str(error).split())}"
        )

    def run(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        """Real numbers in and out."""
        raw = self.run_raw(quantize(values, self.input))
        return [dequantize(tensor, details) for tensor, details in zip(raw, self.outputs, strict=True)]


def quantize(values: NDArray[Any], details: dict[str, Any]) -> NDArray[Any]:
    scale, zero = details["quantization"]
    if not scale:
        return values.astype(details["dtype"])
    least, most = (0, 255) if details["dtype"] == np.uint8 else (-128, 127)
    steps = np.rint(values * np.float32(1 / scale) + zero)
    return np.minimum(np.maximum(steps, least), most).astype(details["dtype"])


def dequantize(tensor: NDArray[Any], details: dict[str, Any]) -> NDArray[Any]:
    scale, zero = details["quantization"]
    return (tensor.astype(np.float32) - zero) * np.float32(scale) if scale else tensor
