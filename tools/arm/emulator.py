"""An Arm Python under qemu, with edge installed from a wheel that is cross-built from this checkout.

Needs Debian 12 with qemu-user and g++-aarch64-linux-gnu. Downloads and build products are kept in build/arm.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from edge.errors import EdgeError
from tools.debian.wheel import ARM_COMPILER, CHECKOUT, PYPROJECT, build_arm_wheel

HERE = Path(__file__).parent
CACHE = CHECKOUT / "build" / "arm"


@dataclass(frozen=True)
class Emulator:
    sysroot: Path
    folder: Path
    """A temporary one, in which the wheel is installed and programs run."""

    def python(self, *arguments: str | Path, count: bool = False) -> subprocess.CompletedProcess[str]:
        """Runs Python on a Cortex-A72. With `count`, each os.getppid() prints the instructions so far."""
        command: list[str | Path] = ["qemu-aarch64", "-cpu", "cortex-a72", "-L", self.sysroot]
        command += ["-plugin", CACHE / "count.so"] if count else []
        environment = {
            "PYTHONPATH": f"{self.folder}:{self.sysroot / 'site'}",
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "PATH": os.environ["PATH"],
        }
        python = self.sysroot / "usr/bin/python3.11"
        return _run(*command, python, "-P", *arguments, env=environment, cwd=self.folder)


@contextmanager
def emulator() -> Iterator[Emulator]:
    for program in ("qemu-aarch64", ARM_COMPILER):
        if not shutil.which(program):
            raise EdgeError(f"{program} is missing: apt-get install qemu-user g++-aarch64-linux-gnu")
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (CACHE / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            sysroot = _make_sysroot()
            # Not stripped, since the check for NEON goes by the functions' names.
            wheel = build_arm_wheel(Path(sys.executable), folder, sysroot, "3.11", strip=False)
            _run("gcc", "-O2", "-shared", "-fPIC", HERE / "count.c", "-o", CACHE / "count.so")
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder)
        _run(sys.executable, "-m", "compileall", "-q", folder / "edge")  # Emulated, it would take seconds.
        yield Emulator(sysroot, folder)


def cpuinfo() -> str:
    """A Cortex-A72's /proc/cpuinfo. XNNPACK reads that file, and crashes on the host's."""
    return "".join(
        f"processor\t: {number}\nFeatures\t: fp asimd evtstrm crc32 cpuid\nCPU implementer\t: 0x41\n"
        "CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n"
        for number in range(os.sysconf("SC_NPROCESSORS_CONF"))
    )


def _make_sysroot() -> Path:
    requirements = PYPROJECT["project"]["dependencies"]
    sysroot = CACHE / f"sysroot-{hashlib.sha256(repr(requirements).encode()).hexdigest()[:8]}"
    if not (sysroot / "proc/cpuinfo").exists():  # Which is written last.
        _run(HERE / "sysroot.sh", sysroot, *requirements, env=os.environ | {"PYTHON": sys.executable})
        (sysroot / "proc/cpuinfo").write_text(cpuinfo())  # qemu prefers the file in the sysroot.
    return sysroot


def _run(
    *command: str | Path, env: dict[str, str] | None = None, cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"{command[0]} failed with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result
