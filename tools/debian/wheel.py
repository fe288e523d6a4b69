"""edge's wheel, for this machine or cross-built for 64-bit Arm. Needs only Python's own library."""

import os
import shutil
import subprocess
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
ARM_COMPILER = "aarch64-linux-gnu-g++"


def need(packages_by_program: dict[str, str]) -> None:
    missing = [package for program, package in packages_by_program.items() if not shutil.which(program)]
    if missing:
        raise SystemExit(f"first run: sudo apt-get install {' '.join(missing)}")


def build_wheel(
    builder: Path, folder: Path, settings: dict[str, object], environment: dict[str, str] | None = None
) -> Path:
    """`builder` is a Python that has the build's requirements, and `folder` has no wheel yet."""
    pip = [
        str(builder),
        "-m",
        "pip",
        "wheel",
        "-q",
        "--no-deps",
        "--no-build-isolation",
        f"--wheel-dir={folder}",
    ]
    options = [f"-C{key}={value}" for key, value in settings.items()]
    subprocess.run([*pip, *options, str(CHECKOUT)], env=os.environ | (environment or {}), check=True)
    return next(folder.glob("*.whl"))


def build_arm_wheel(builder: Path, folder: Path, sysroot: Path, python: str, strip: bool = True) -> Path:
    """`sysroot` holds the headers of the Arm Python, whose version is `python`, such as "3.13"."""
    digits = python.replace(".", "")
    settings = {
        "build-dir": sysroot.with_name(f"cmake-{sysroot.name}"),
        "cmake.define.CMAKE_SYSTEM_NAME": "Linux",
        "cmake.define.CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "cmake.define.CMAKE_CXX_COMPILER": ARM_COMPILER,
        "cmake.define.CMAKE_CXX_FLAGS": f"-idirafter {sysroot}/usr/include",
        "cmake.define.Python_INCLUDE_DIR": sysroot / f"usr/include/python{python}",
        "cmake.define.PYBIND11_USE_CROSSCOMPILING": "ON",
        "cmake.python-hints": "false",  # They describe the builder's Python.
        "install.strip": str(strip).lower(),
        "wheel.tags": f"cp{digits}-cp{digits}-linux_aarch64",
    }
    suffix = f".cpython-{digits}-aarch64-linux-gnu.so"
    return build_wheel(builder, folder, dict(settings), {"SETUPTOOLS_EXT_SUFFIX": suffix})
