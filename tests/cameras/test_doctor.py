"""Doctor beside a running daemon."""

from service_helpers import View, edge, free_port, get, running, wait_until


def findings(folder):
    result = edge("doctor", "-c", folder / "edge.toml")
    lines = result.stdout.decode().splitlines()
    return result.returncode, {line[6:20].strip(): (line[:5].strip(), line[21:]) for line in lines}


def test_it_fails_with_the_fault_of_a_daemon_that_has_no_camera(tmp_path):
    port = free_port()
    with running(tmp_path, f"source = '/dev/video987'\n[page]\nport = {port}"):
        wait_until(lambda: "plugged in" in get(port, "/healthz")[1])
        status, found = findings(tmp_path)
    assert status == 1 and found["source"][0] == "FAIL" and "there is no /dev/video987" in found["source"][1]


def test_it_believes_a_daemon_that_reads_over_its_own_look_at_the_camera(tmp_path):
    port = free_port()
    with running(tmp_path, f"source = '/dev/video987'\n[page]\nport = {port}", View().source):
        wait_until(lambda: get(port, "/healthz")[0] == 200)
        status, found = findings(tmp_path)
    assert status == 0 and found["source"][0] == "ok" and "frames a second" in found["source"][1]
