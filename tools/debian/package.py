"""python3 -m tools.debian.package: the Debian packages and wheels for 64-bit Raspberry Pi OS, into dist/.

The package holds a Python environment in /opt/edge with edge and the wheels that it needs. NumPy and the
camera's libraries come from the system, since picamera2 works with no other NumPy.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import venv
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from string import Template

from tools.debian.wheel import ARM_COMPILER, CHECKOUT, PYPROJECT, build_arm_wheel, build_wheel, need

NAME = PYPROJECT["project"]["name"]
_SERVICE = CHECKOUT / "systemd"
_EXTRAS = "pdf,zbar"
_ARM_WHEELS = [f"manylinux_2_{minor}_aarch64" for minor in range(17, 37)] + ["manylinux2014_aarch64"]


@dataclass(frozen=True)
class Release:
    number: str
    python: str
    numpy: str


RELEASES = {"bookworm": Release("12", "3.11", "1.24"), "trixie": Release("13", "3.13", "2.2")}


def build_for_arm(name: str, revision: str, work: Path, output: Path) -> Path:
    """The wheel goes into `output` too."""
    need({ARM_COMPILER: "g++-aarch64-linux-gnu", "mmdebstrap": "mmdebstrap", "cmake": "cmake"})
    release = RELEASES[name]
    if tuple(map(int, platform.libc_ver()[1].split("."))) > (2, 36) and name == "bookworm":
        raise SystemExit("build for Bookworm on Debian 12: what a newer system links does not load there")
    headers = work / f"headers-{name}"
    if not (headers / "complete").exists():
        shutil.rmtree(headers, ignore_errors=True)
        packages = f"--include=libpython{release.python}-dev"
        _run(
            "mmdebstrap",
            "-q",
            "--mode=chrootless",
            "--variant=extract",
            "--arch=arm64",
            packages,
            name,
            headers,
        )
        (headers / "complete").touch()
    builder = _make_builder(work)
    with tempfile.TemporaryDirectory(dir=work) as folder:
        wheel = build_arm_wheel(builder, Path(folder), headers, release.python)
        shutil.copy(wheel, output)
        pip_options = [f"--python-version={release.python}", "--platform=linux_aarch64"]
        pip_options += [f"--platform={each}" for each in _ARM_WHEELS]
        return _package(builder, wheel, pip_options, release, "arm64", revision, output)


def build_for_this_machine(revision: str, work: Path, output: Path) -> Path:
    """To be run by the system's Python."""
    release = Release(
        platform.freedesktop_os_release().get("VERSION_ID", "0"),
        "{}.{}".format(*sys.version_info),
        ".".join(metadata.version("numpy").split(".")[:2]),
    )
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    builder = _make_builder(work)
    with tempfile.TemporaryDirectory(dir=work) as folder:
        wheel = build_wheel(builder, Path(folder), {})
        return _package(builder, wheel, [], release, architecture, revision, output)


def _make_builder(work: Path) -> Path:
    python = work / "builder/bin/python"
    if not (work / "builder/bin/pip").exists():
        venv.create(work / "builder", with_pip=True, symlinks=True)
    _run(python, "-m", "pip", "install", "-q", "pip>=24", *PYPROJECT["build-system"]["requires"])
    return python


def _package(
    builder: Path,
    wheel: Path,
    pip_options: list[str],
    release: Release,
    architecture: str,
    revision: str,
    output: Path,
) -> Path:
    tree = wheel.with_name("tree")
    _add_libraries(tree, builder, wheel, pip_options, release)
    _add_commands(tree, release)
    for source, folder in (
        (_SERVICE / "edge.service", "usr/lib/systemd/system"),
        (_SERVICE / "edge.toml", f"usr/share/{NAME}"),
        (CHECKOUT / "LICENSE", f"usr/share/doc/{NAME}"),
        (CHECKOUT / "CHANGELOG.md", f"usr/share/doc/{NAME}"),
    ):
        (tree / folder).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, tree / folder / source.name)
    version = f"{PYPROJECT['project']['version']}-{revision}+deb{release.number}"
    _add_control(tree, release, version, architecture)
    _run("chmod", "-R", "u=rwX,go=rX,a-s", tree)
    package = output / f"{NAME}_{version}_{architecture}.deb"
    _run("dpkg-deb", "--root-owner-group", "-Zzstd", "-z3", "--build", tree, package)
    return package


def _add_libraries(tree: Path, builder: Path, wheel: Path, pip_options: list[str], release: Release) -> None:
    site = tree / f"opt/edge/lib/python{release.python}/site-packages"
    # NumPy is named so that pip chooses what goes with the system's, and is then left out.
    requirements = [f"{wheel}[{_EXTRAS}]", f"numpy=={release.numpy}.*"]
    requirements += ["opencv-python-headless<4.12"] if release.numpy.startswith("1.") else []
    pip = [
        str(builder),
        "-m",
        "pip",
        "install",
        "-q",
        "--no-compile",
        "--only-binary=:all:",
        f"--target={site}",
    ]
    _run(*pip, "--root-user-action=ignore", *pip_options, *requirements)
    for folder in (site / "bin", *site.glob("numpy*")):
        shutil.rmtree(folder)
    for note_of_the_build_folder in site.glob("*.dist-info/direct_url.json"):
        note_of_the_build_folder.unlink()


def _add_commands(tree: Path, release: Release) -> None:
    programs = tree / "opt/edge/bin"
    programs.mkdir()
    (tree / "usr/bin").mkdir(parents=True)
    (tree / "opt/edge/pyvenv.cfg").write_text("home = /usr/bin\ninclude-system-site-packages = true\n")
    for name in ("python", "python3"):
        (programs / name).symlink_to(f"/usr/bin/python{release.python}")
    for name, entry in PYPROJECT["project"]["scripts"].items():
        module, function = entry.split(":")
        script = (
            f"#!/opt/edge/bin/python\nfrom {module} import {function}\n\nraise SystemExit({function}())\n"
        )
        (programs / name).write_text(script)
        (programs / name).chmod(0o755)
        (tree / "usr/bin" / name).symlink_to(f"/opt/edge/bin/{name}")


def _add_control(tree: Path, release: Release, version: str, architecture: str) -> None:
    size = sum(path.lstat().st_size for path in tree.rglob("*"))
    shutil.copytree(_SERVICE / "debian", tree / "DEBIAN")
    for path in (tree / "DEBIAN").iterdir():
        path.chmod(0o644 if path.name == "control" else 0o755)
    control = tree / "DEBIAN/control"
    control.write_text(
        Template(control.read_text()).substitute(
            version=version, architecture=architecture, python=release.python, kilobytes=size // 1024
        )
    )


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.debian.package", description=__doc__)
    parser.add_argument("--release", choices=[*RELEASES, "this-machine"], help="only for this one")
    parser.add_argument("--revision", default="1", help="raise it for each build that apt is to upgrade to")
    parser.add_argument("--output", type=Path, default=CHECKOUT / "dist")
    parser.add_argument(
        "--work", type=Path, default=CHECKOUT / "build/debian", help="kept for the next build"
    )
    options = parser.parse_args()
    os.environ["PIP_DISABLE_PIP_VERSION_CHECK"] = "1"
    work, output = options.work.absolute(), options.output.absolute()
    work.mkdir(parents=True, exist_ok=True)
    output.mkdir(parents=True, exist_ok=True)
    try:
        if options.release == "this-machine":
            build_for_this_machine(options.revision, work, output)
        else:
            for name in [options.release] if options.release else RELEASES:
                build_for_arm(name, options.revision, work, output)
    except subprocess.CalledProcessError as error:
        raise SystemExit(f"{Path(error.cmd[0]).name} failed; its message is above") from None


if __name__ == "__main__":
    main()
