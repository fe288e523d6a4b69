"""What the booted machine does: it plugs and unplugs the kernel's test camera under the real service."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

TEXT = "VIVID-1"
WIDTH, HEIGHT = 720, 576  # The one size of an S-Video input.
PICTURE = "/root/picture.bgr"
PASSED = "all checks passed"
_SECONDS_OF_PATIENCE = 60
# An S-Video input, /dev/video0, and an output, /dev/video1, that can be wired to it. No scaler, no cropping.
_PLUG = (
    "modprobe vivid node_types=0x101 num_inputs=1 input_types=2 num_outputs=1 output_types=0"
    " ccs_cap_mode=0 ccs_out_mode=0"
)
_DOCTOR = "runuser -u edge -- edge doctor --config /etc/edge/edge.toml"


def run(command: str) -> str:
    return subprocess.check_output(command, shell=True, text=True).strip()


def service(name: str) -> str:
    return run(f"systemctl show --value --property={name} edge")


def wait_until(condition: Callable[[], object], claim: str) -> None:
    deadline = time.monotonic() + _SECONDS_OF_PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(claim)
        time.sleep(0.5)
    print(f"ok at {time.monotonic():3.0f} s: {claim}")


def expect(condition: object, claim: str) -> None:
    assert condition, claim
    wait_until(lambda: True, claim)


def doctor() -> tuple[int, str]:
    """Its status, and its line on the source."""
    status, output = subprocess.getstatusoutput(_DOCTOR)
    line = next((line for line in output.splitlines() if line.split()[1:2] == ["source"]), output)
    print(f"    {line}")
    return status, line


def check_a_late_driver() -> None:
    wait_until(lambda: "there is no /dev/video0" in service("StatusText"), "the service waits for its camera")
    status, line = doctor()
    expect(status == 1 and "there is no /dev/video0" in line, "doctor tells what the daemon lacks")
    run(_PLUG)
    wait_until(lambda: service("StatusText") == "reading", "it reads a camera whose driver loads late")
    difference = f"gives {WIDTH}×{HEIGHT} where camera.size asks for 640×480"
    wait_until(lambda: difference in run("journalctl -u edge"), "it reports the size that the camera gives")
    status, line = doctor()
    expect(status == 0 and line.startswith("ok"), "doctor finds the daemon well")


def check_unplugging() -> None:
    Path("/sys/bus/platform/drivers/vivid/unbind").write_text(
        "vivid.0"
    )  # A module in use cannot be unloaded.
    wait_until(
        lambda: "there is no /dev/video0" in service("StatusText"), "it notices that the camera is gone"
    )
    wait_until(lambda: not subprocess.call(["modprobe", "-qr", "vivid"]), "it lets go of the driver")
    run(_PLUG)
    wait_until(lambda: service("StatusText") == "reading", "it reads again when the driver is back")


def check_a_code() -> None:
    before = run("runuser -u edge -- edge log --log /var/lib/edge/events.db --json --no-reads").splitlines()
    expect(len(before) >= 8, "the last release's events are still in the log")
    run("v4l2-ctl -d /dev/video0 --set-ctrl loop_video=1")
    show = f"v4l2-ctl -d /dev/video1 --set-fmt-video-out width={WIDTH},height={HEIGHT},pixelformat=BGR3"
    show += f" --stream-out-mmap --stream-loop --stream-from {PICTURE}"
    with subprocess.Popen(show.split(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as player:
        try:
            wait_until(lambda: TEXT.encode() in stored_bytes(), "it stores a code that the camera shows")
        finally:
            player.kill()
    expect(service("NRestarts") == "0", "all in one process")
    run("systemctl stop edge")
    expect(service("Result") == "success", "it stops cleanly")
    events = map(
        json.loads, run("runuser -u edge -- edge log --log /var/lib/edge/events.db --json").splitlines()
    )
    texts = [event["text"] for event in events if event["source"] == "/dev/video0"]
    expect(texts == [TEXT], f"the log has that code once, and no other: {texts}")


def stored_bytes() -> bytes:
    """Far quicker on this machine than starting `edge log` again and again."""
    return b"".join(path.read_bytes() for path in Path("/var/lib/edge").glob("events.db*"))


def check_removal() -> None:
    run("systemctl start edge && dpkg --purge barcode-edge")
    expect(
        service("MainPID") == "0" and not Path("/opt/edge").exists(), "removal stops it and leaves no program"
    )
    expect(
        Path("/etc/edge/edge.toml").exists() and TEXT.encode() in stored_bytes(),
        "and keeps the configuration and the log",
    )


def main() -> None:
    try:
        check_a_late_driver()
        check_unplugging()
        check_a_code()
        check_removal()
        print(PASSED)
    except BaseException:
        subprocess.run("systemctl --no-pager status edge; journalctl --no-pager -n 60", shell=True)
        raise
    finally:
        time.sleep(1)  # For the serial line to drain before the power goes.


if __name__ == "__main__":
    main()
