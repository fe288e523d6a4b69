"""python -m tools.debian.check_arm PACKAGE...: each arm64 package installs on its release, and reads a video.

The system is a minimal Debian without a compiler, whose programs run under qemu-user. Needs root.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.arm.check import write_belt_video
from tools.arm.emulator import cpuinfo
from tools.debian.package import RELEASES
from tools.debian.root import Root, expect
from tools.debian.wheel import need

_HANDLERS = Path("/proc/sys/fs/binfmt_misc")
_QEMU_HANDLER = Path("/usr/lib/binfmt.d/qemu-aarch64.conf")
_INSIDE = "EDGE_IN_ARM_NAMESPACE"
_CONFIGURATION = 'source = "/belt.avi"\n\n[log]\npath = "/var/lib/edge/events.db"\n'


def check(package: Path, root: Root) -> None:
    release = next(name for name, each in RELEASES.items() if f"+deb{each.number}_" in package.name)
    # This machine's apt resolves what the package asks for. Emulated, apt would take minutes.
    depends = subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
    root.bootstrap(release, "arm64", depends.strip().split(", "))
    root.write("cpuinfo", cpuinfo())
    shutil.copy(package, root.folder / "edge.deb")
    texts = write_belt_video(root.folder / "belt.avi")
    root.run("dpkg --install /edge.deb; ! command -v cc")
    expect((root.folder / "etc/edge/edge.toml").exists(), f"{package.name} installs on {release}")
    root.write("etc/edge/edge.toml", _CONFIGURATION)
    root.run("install -d -o edge /var/lib/edge")  # As systemd does.
    printed = root.run("runuser -u edge -- edge run --config /etc/edge/edge.toml --json")
    expect(sorted(json.loads(line)["text"] for line in printed.splitlines()) == texts, f"it reads {texts}")
    log = (root.folder / "var/lib/edge/events.db").read_bytes()
    root.run("dpkg --remove barcode-edge; ! test -e /opt/edge")
    expect(
        (root.folder / "etc/edge/edge.toml").read_text() == _CONFIGURATION
        and (root.folder / "var/lib/edge/events.db").read_bytes() == log,
        "removing it keeps the configuration and the log",
    )


def _run_again_in_a_namespace() -> int:
    """A user namespace has its own handlers for foreign programs, so the machine's stay as they are."""
    wait_for_the_maps = 'echo; read _; exec "$@" </dev/null >&2'
    command = ["unshare", "--user", "--mount", "sh", "-c", wait_for_the_maps, "sh"]
    command += [sys.executable, "-m", __spec__.name, *sys.argv[1:]]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | {_INSIDE: "1"}) as child:
        assert child.stdout
        child.stdout.readline()
        for name in ("uid_map", "gid_map"):
            Path(f"/proc/{child.pid}/{name}").write_text("0 0 65536")
        child.communicate(b"\n")
    return child.returncode


def main() -> int:
    if not sys.argv[1:]:
        raise SystemExit(__doc__)
    need({"mmdebstrap": "mmdebstrap", "qemu-aarch64-static": "qemu-user-static"})
    if not (_HANDLERS / "qemu-aarch64").exists():
        if _INSIDE not in os.environ:
            return _run_again_in_a_namespace()
        subprocess.run(["mount", "-t", "binfmt_misc", "none", _HANDLERS], check=True)  # From Linux 6.7 on.
        (_HANDLERS / "register").write_text(_QEMU_HANDLER.read_text())
    for package in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            check(Path(package), Root(Path(folder, "root")))
    return 0


if __name__ == "__main__":
    sys.exit(main())
