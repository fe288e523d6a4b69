"""python -m tools.arm.check: the aarch64 wheel has NEON in its hot loops, and works as on this machine."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from edge.bench.frames import draw_frame
from edge.draw.belt import FRAMES_A_SECOND, HEIGHT, WIDTH, Belt
from tools.arm.emulator import CHECKOUT, HERE, Emulator, emulator
from tools.arm.guest_report import report

# All their arithmetic is ours. The others go through OpenCV, which rounds differently on each processor.
EXACT_LOCALIZERS = ("gallo", "soros", "yun")
# Arithmetic or interleaving on four lanes or more. Scalar code uses vectors too, but only to copy and clear.
_NEON = re.compile(r"\t((?!mov|mvni|dup|ins|fmov)\w+\t|(ld|st)[234]\t\{)v\d+\.(16b|8b|8h|4h|4s)")


def scalar_kernels(library: Path) -> Iterator[str]:
    listing = subprocess.check_output(["aarch64-linux-gnu-objdump", "-d", "-C", library], text=True)
    functions = re.findall(
        r"^\w+ <edge::[^\n]*?hot::(\w+)[^\n]*>:\n(.*?)\n\n", listing, re.MULTILINE | re.DOTALL
    )
    vectorised = {name for name, code in functions if _NEON.search(code)}
    sources = "".join(path.read_text() for path in (CHECKOUT / "cpp").rglob("*.cpp"))
    kernels = re.findall(r"EDGE_KERNEL\s[^(]*?(\w+)\(", sources)
    print(f"NEON in {len(vectorised & set(kernels))} of {len(set(kernels))} kernels")
    yield from (f"{name} has no NEON instructions" for name in kernels if name not in vectorised)


def differences(arm: Emulator) -> Iterator[str]:
    drawn = [draw_frame(640, 480, 2, 0), draw_frame(1283, 721, 4, 2)]
    texts = [sorted(listed) for _, listed in drawn]
    frames_file = arm.folder / "frames.npz"
    np.savez(frames_file, *(frame for frame, _ in drawn))
    here, there = (
        report(str(frames_file)),
        json.loads(arm.python(HERE / "guest_report.py", frames_file).stdout),
    )
    for name, expected in json.loads(json.dumps(here["regions"])).items():
        found = there["regions"][name]
        if name in EXACT_LOCALIZERS and (found != expected or not any(found)):
            yield f"{name} finds {found}, not {expected}"
        if any(found) != any(expected):
            yield f"{name} finds regions on only one of the processors"
    for name, expected in here["outputs"].items():
        if np.abs(np.subtract(there["outputs"][name], expected)).mean() > 1:
            yield f"the model {name} gives other outputs"
    if there["texts"] != texts:
        yield f"the Reader gives {there['texts']}, not {texts}"
    print(f"Compared {len(here['regions'])} localizers and {len(here['outputs'])} models")


def write_belt_video(path: Path) -> list[str]:
    """The sorted texts on it. A file, since a live source would leave an emulator no time for most frames."""
    belt = Belt(2)
    video = cv2.VideoWriter(
        str(path), cv2.VideoWriter.fourcc(*"MJPG"), FRAMES_A_SECOND, (WIDTH, HEIGHT), False
    )
    for index in range(len(belt)):
        video.write(belt.frame(index))
    video.release()
    return sorted(symbol.text for symbol in belt.symbols())


def daemon_faults(arm: Emulator) -> Iterator[str]:
    edge = ["-c", "import sys; from edge.commands import main; sys.exit(main())"]
    texts = write_belt_video(arm.folder / "belt.avi")
    arm.python(*edge, "run", "--source", "belt.avi", "--no-page", "--log", "belt.db")
    events = arm.python(*edge, "log", "--log", "belt.db", "--json").stdout.splitlines()
    logged = sorted(json.loads(event)["text"] for event in events)
    print(f"The daemon logged {logged}")
    if logged != texts:
        yield "that is not what the belt carried"


def main() -> int:
    with emulator() as arm:
        library = next(arm.folder.glob("edge/_core.*aarch64*.so"))
        faults = [*scalar_kernels(library), *differences(arm), *daemon_faults(arm)]
    print("\n".join(faults) or "All is as on this machine")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
