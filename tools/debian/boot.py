"""python -m tools.debian.boot: run install.sh over the last release's, boot the result and use a camera.

The machine is an emulated PC with Debian 12, and its camera is the kernel's `vivid`. Needs root.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from edge.draw.label import draw_label
from edge.symbols import make_symbol
from tools.debian import guest
from tools.debian.root import RELEASED_FILES, Root, expect
from tools.debian.wheel import CHECKOUT, need

_RELEASE_0_1_0 = "3165338"
_PACKAGES = [
    "apt",
    "systemd-sysv",
    "udev",
    "kmod",
    "dbus",
    "linux-image-amd64",
    "initramfs-tools",
    "v4l-utils",
    "zstd",
]
_ONLY_ON_A_PI = ["python3-picamera2", "python3-lgpio"]
_SECONDS_FOR_THE_MACHINE = 1800
_CONFIGURATION = """\
version = 1
source = "/dev/video0"

[camera]
size = [640, 480]

[log]
path = "/var/lib/edge/events.db"
"""
_GUEST_UNIT = """\
[Unit]
After=edge.service
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate

[Service]
ExecStart=/usr/bin/python3 -u /root/guest.py
StandardOutput=tty
TTYPath=/dev/ttyS1

[Install]
WantedBy=multi-user.target
"""


def install_the_last_release(root: Root) -> None:
    """With a configuration and a log, as a machine in the field has them."""
    root.bootstrap("bookworm", "amd64", _PACKAGES)
    for name in _ONLY_ON_A_PI:
        root.write(
            f"tmp/{name}/DEBIAN/control",
            f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: edge\nDescription: empty\n",
        )
        root.run(f"chmod 755 /tmp/{name}/DEBIAN; dpkg-deb --build /tmp/{name}; dpkg -i /tmp/{name}.deb")
    _unpack(root, "old", f"git archive {_RELEASE_0_1_0}")
    root.run("SKBUILD_WHEEL_CMAKE=false /root/old/systemd/install.sh")  # It will never run, so needs no C++.
    root.write("etc/edge/edge.toml", _CONFIGURATION)
    shutil.copy(RELEASED_FILES / "events.db", root.folder / "root")
    root.run(
        "install -d -o edge -g edge /var/lib/edge; install -o edge -g edge /root/events.db /var/lib/edge"
    )


def upgrade(root: Root) -> None:
    _unpack(root, "new", "git ls-files -zco --exclude-standard | tar -c --null --ignore-failed-read -T -")
    root.run("/root/new/systemd/install.sh")
    expect(
        (root.folder / "etc/edge/edge.toml").read_text() == _CONFIGURATION
        and (root.folder / "var/lib/edge/events.db").read_bytes()
        == (RELEASED_FILES / "events.db").read_bytes(),
        "install.sh keeps the configuration and the log of the last release",
    )
    expect(
        not root.run("ls /etc/systemd/system/edge.service* /opt/edge/bin/pip 2>/dev/null || true"),
        "and leaves neither its unit nor its environment",
    )


def boot(root: Root) -> None:
    shutil.copy(guest.__file__, root.folder / "root/guest.py")
    (root.folder / guest.PICTURE.lstrip("/")).write_bytes(_picture().tobytes())
    root.write("etc/systemd/system/guest.service", _GUEST_UNIT)
    root.run(
        "systemctl enable guest; systemctl mask serial-getty@ttyS0 getty@tty1 getty-static; apt-get clean"
    )
    with tempfile.TemporaryDirectory(dir=root.folder.parent) as name:
        disk, console, report = (Path(name, each) for each in ("disk", "console", "report"))
        subprocess.run(
            ["mke2fs", "-q", "-t", "ext4", "-d", root.folder, disk, "4G"],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        command = [
            "timeout",
            str(_SECONDS_FOR_THE_MACHINE),
            "qemu-system-x86_64",
            "-nodefaults",
            "-no-reboot",
        ]
        command += ["-display", "none", "-cpu", "Nehalem", "-m", "1024"]
        # While it works, its clock counts a nanosecond an instruction, so a busy host trips no time limit.
        command += ["-icount", "shift=0"]
        command += ["-kernel", str(max(root.folder.glob("boot/vmlinuz-*")))]
        command += ["-initrd", str(max(root.folder.glob("boot/initrd.img-*")))]
        command += [
            "-append",
            "root=/dev/vda rw console=ttyS0 panic=-1 quiet noresume mitigations=off cryptomgr.notests",
        ]
        command += ["-drive", f"file={disk},format=raw,if=virtio,cache=unsafe", "-device", "virtio-rng-pci"]
        subprocess.run(
            [*command, "-serial", f"file:{console}", "-serial", f"file:{report}"], stdin=subprocess.DEVNULL
        )
        said = report.read_text(errors="replace")
        print(said if guest.PASSED in said else console.read_text(errors="replace") + said)
    expect(guest.PASSED in said, "the booted machine passes its checks")


def _unpack(root: Root, name: str, archiver: str) -> None:
    folder = root.folder / "root" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    archive = subprocess.check_output(archiver, shell=True, cwd=CHECKOUT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)


def _picture() -> np.ndarray:
    label, _ = draw_label(make_symbol("CODE-128", guest.TEXT), 3, 10, margin_modules=12)
    picture = np.full((guest.HEIGHT, guest.WIDTH, 3), 90, np.uint8)
    picture[100 : 100 + label.shape[0], 50 : 50 + label.shape[1]] = label[..., None]
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.debian.boot", description=__doc__)
    parser.add_argument(
        "--keep", type=Path, help="keep the system in this folder, and skip the stages it has passed"
    )
    options = parser.parse_args()
    need({"mmdebstrap": "mmdebstrap", "qemu-system-x86_64": "qemu-system-x86", "mke2fs": "e2fsprogs"})
    with tempfile.TemporaryDirectory() as temporary:
        work = (options.keep or Path(temporary)).absolute()
        work.mkdir(parents=True, exist_ok=True)
        for stage in (install_the_last_release, upgrade, boot):
            if stage is boot or not (work / stage.__name__).exists():
                started = time.monotonic()
                stage(Root(work / "root"))
                (work / stage.__name__).touch()
                print(f"{stage.__name__} took {time.monotonic() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
