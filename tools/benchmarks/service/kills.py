"""Killing the daemon at random moments, and looking for what the log has lost."""

import json
import random
import subprocess
import time
from pathlib import Path

import cv2

from edge.draw.label import draw_label
from edge.service.log import file
from edge.symbols import make_symbol
from tools.benchmarks.service.receivers import WebhookReceiver, start_edge

_PICTURES = 300
_SHARE_DURING_START = 0.2


def measure_kills(kills: int, folder: Path, seed: int = 0) -> dict[str, int]:
    """Raises if the log ever fails to open, or is not sound."""
    pictures, log = folder / "pictures", folder / "events.db"
    pictures.mkdir()
    for number in range(_PICTURES):
        cv2.imwrite(
            str(pictures / f"{number}.png"), draw_label(make_symbol("QR-Code", f"item {number}"), 4)[0]
        )
    rng, receiver = random.Random(seed), WebhookReceiver()
    arguments = ("run", "--json", "--no-page", "-c", receiver.write_config(folder), "--source", pictures)
    printed, lost, start_seconds = [], set(), 0.0
    for _ in range(kills):
        started = time.monotonic()
        with start_edge(*arguments, stdout=subprocess.PIPE) as daemon:
            assert daemon.stdout
            if start_seconds and rng.random() < _SHARE_DURING_START:
                time.sleep(start_seconds * rng.uniform(0.6, 1))
            else:
                printed.append(json.loads(daemon.stdout.readline()))
                start_seconds = time.monotonic() - started
                time.sleep(rng.uniform(0, 0.08))
            daemon.kill()
            printed += [json.loads(line) for line in daemon.stdout if line.endswith(b"\n")]
        seen = {(event["id"], event["text"]) for event in printed + receiver.events}
        with file.reading(log) as connection:
            file.check_integrity(connection)
            lost |= seen - set(connection.execute("SELECT id, text FROM events"))
    start_edge(*arguments, "-q").wait()
    receiver.stop()
    with file.reading(log) as connection:
        stored = [id for (id,) in connection.execute("SELECT id FROM events ORDER BY seq")]
    delivered = list(dict.fromkeys(event["id"] for event in receiver.events))
    return {
        "kills": kills,
        "printed": len(printed),
        "stored": len(stored),
        "shown_but_not_stored": len(lost),
        "delivered_whole_and_in_order": delivered == stored,
        "set_aside": len(list(folder.glob("*.damaged*"))),
    }
