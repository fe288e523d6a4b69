"""A Debian system in a folder, and commands inside it. Needs root."""

import os
import shutil
import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tools.debian.wheel import CHECKOUT

RELEASED_FILES = CHECKOUT / "tests/released"
# What a test machine can do without. Unpacking less is most of the time saved.
_LEFT_OUT = [
    *(f"/usr/share/{name}/*" for name in ("doc", "man", "locale", "info")),
    *(f"/lib/modules/*/kernel/{name}/*" for name in ("sound", "net", "fs/xfs", "fs/btrfs")),
    *(
        f"/lib/modules/*/kernel/drivers/{name}/*"
        for name in ("gpu", "net", "ata", "scsi", "infiniband", "staging")
    ),
]
# Each command has mounts and processes of its own, so nothing outlives it.
_ENTER = 'mount --rbind /dev "$0/dev" && mount -t proc proc "$0/proc" && {} exec chroot "$0" sh -ec "$1"'
_CPUINFO = 'mount --bind "$0/cpuinfo" "$0/proc/cpuinfo" &&'
_PASSED_ON = ("PIP_INDEX_URL", "PIP_DEFAULT_TIMEOUT", "http_proxy", "https_proxy", "no_proxy")


@dataclass(frozen=True)
class Root:
    folder: Path

    def bootstrap(self, release: str, architecture: str, packages: list[str]) -> None:
        """With only Debian's essential packages, these, and what they depend on."""
        options = [
            "--variant=essential",
            f"--arch={architecture}",
            *(f"--include={each}" for each in packages),
        ]
        options += ["--dpkgopt=force-unsafe-io", *(f"--dpkgopt=path-exclude={each}" for each in _LEFT_OUT)]
        options += ['--aptopt=Acquire::Retries "5"']
        if architecture == "arm64":  # Bootstrapped in a user namespace, which may not mount these.
            options += ["--skip=check/qemu,chroot/mount/proc,chroot/mount/sys"]
            # Emulated, compiling all of Debian's NumPy ahead of time takes over a minute.
            options += ['--essential-hook=ln -s /bin/true "$1/usr/sbin/py3compile"']
        _run_quietly(["mmdebstrap", "--verbose", *options, release, str(self.folder)], dict(os.environ))
        if authorities := ssl.get_default_verify_paths().cafile:  # This machine may be behind a proxy.
            shutil.copy(authorities, self.folder / "etc/authorities.pem")
            self.write("etc/pip.conf", "[global]\ncert = /etc/authorities.pem\n")

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def run(self, script: str) -> str:
        """A shell script, for its output."""
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        environment |= {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "LC_ALL": "C.UTF-8"}
        enter = _ENTER.format(_CPUINFO if (self.folder / "cpuinfo").exists() else "")
        return _run_quietly(
            ["unshare", "--mount", "--pid", "--kill-child", "sh", "-c", enter, str(self.folder), script],
            environment | {"DEBIAN_FRONTEND": "noninteractive", "HOME": "/root", "SYSTEMD_OFFLINE": "1"},
        )


def _run_quietly(command: list[str], environment: dict[str, str]) -> str:
    """Its output, whose end is shown only if it fails."""
    result = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    output, errors = (each.decode(errors="replace") for each in (result.stdout, result.stderr))
    if result.returncode:
        raise SystemExit(f"{command}\nfailed with {result.returncode}:\n{output[-4000:]}{errors[-4000:]}")
    return output


def expect(condition: object, claim: str) -> None:
    if not condition:
        raise SystemExit(f"FAILED: {claim}")
    print(f"ok: {claim}", flush=True)
