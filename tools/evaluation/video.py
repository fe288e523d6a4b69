"""The events of videos, against how often each really shows each text."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from edge import EdgeError, Tracker
from edge.service.config import load_config
from edge.service.sources import Frame, find_source
from tools.evaluation.readers import Contender

_PEER = Contender.peer("zxing-cpp")


class Video(NamedTuple):
    path: Path
    reads: dict[str, int]
    no_reads: int | None
    """None where it is not certain."""


def list_videos(paths: Sequence[Path]) -> Iterator[Video]:
    """Each path is a folder with a showings.json, that file, or a video that the one beside it names."""
    for path in paths:
        listing = (
            path if path.suffix == ".json" else (path if path.is_dir() else path.parent) / "showings.json"
        )
        try:
            videos = [
                Video(listing.parent / name, dict(entry["reads"]), entry.get("no_reads"))
                for name, entry in json.loads(listing.read_text("utf-8-sig")).items()
            ]
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise EdgeError(
                f'{listing} must hold {{"VIDEO": {{"reads": {{"TEXT": COUNT}}}}}}: {error}'
            ) from None
        if path != listing and not path.is_dir():
            videos = [each for each in videos if each.path == path]
            if not videos:
                raise EdgeError(f"{listing} does not name {path.name}")
        yield from videos


def score_texts(shown: Counter[Any], found: Counter[Any]) -> dict[str, int]:
    wrong = sum(count for value, count in found.items() if value not in shown)
    return {"logged": (shown & found).total(), "twice": (found - shown).total() - wrong, "wrong": wrong}


def measure_video(video: Video, contender: Contender, peer_every: int) -> dict[str, Any]:
    """zxing-cpp gets each `peer_every`th frame. Decoding the video counts for neither."""
    tracker, events, peer_texts = Tracker(contender.reader), [], set[str]()
    seconds = peer_seconds = 0.0
    frames = peer_frames = 0
    with find_source(load_config(None, {"source": str(video.path)})).open() as source:
        for frame in source:
            if not isinstance(frame, Frame):
                raise frame
            if not frames:
                contender.scan(frame.image)  # Models load on first use, which is no cost of a frame.
            began = time.process_time()
            events += tracker.update(frame.image, frame.time)
            tracked = time.process_time()
            seconds += tracked - began
            if frames % peer_every == 0:
                peer_texts.update(each.text for each in _PEER.scan(frame.image)[0])
                peer_seconds, peer_frames = peer_seconds + time.process_time() - tracked, peer_frames + 1
            frames += 1
    events += tracker.finish()
    shown = Counter(video.reads)
    found = Counter(each.read.text for each in events if each.kind == "read" and each.read)
    no_reads = sum(each.kind == "no-read" for each in events)
    return {
        "video": video.path.name,
        "reader": contender.name,
        "frames": frames,
        "labels": shown.total(),
        **score_texts(shown, found),
        "no_reads": no_reads,
        "true_no_reads": video.no_reads,
        "exact": found == shown and video.no_reads in (None, no_reads),
        "missed": dict(shown - found),
        "surplus": dict(found - shown),
        "cpu_ms": 1000 * seconds / frames,
        "values": len(shown),
        "peer_values": len(peer_texts & shown.keys()),
        "peer_wrong": len(peer_texts - shown.keys()),
        "peer_cpu_ms": 1000 * peer_seconds / peer_frames,
    }
