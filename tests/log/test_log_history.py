from collections import Counter
from contextlib import closing

import numpy as np
import pytest
from service_helpers import logged, read_event

from edge.service.config import Log
from edge.service.log import history
from edge.service.log.journal import Journal
from edge.service.log.query import Filter

HOUR_US = 3_600_000_000
START_US = 500_000 * HOUR_US
KINDS = ("read", "no-read", "rejected", "left")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Events in no order of time, of which the oldest have been pruned."""
    path, rng = tmp_path_factory.mktemp("history") / "events.db", np.random.default_rng(0)
    with closing(Journal(Log(path, max_megabytes=0.4))) as journal:
        times = (START_US + rng.integers(6 * HOUR_US, size=3000)).tolist()
        kinds = rng.choice(KINDS, 3000, p=(0.8, 0.05, 0.05, 0.1)).tolist()
        journal.append(
            [
                read_event(f"PK{time % 97}")._replace(time_us=time, kind=kind)
                for time, kind in zip(times, kinds, strict=True)
            ]
        )
    assert logged(path, no_reads=True)[0].seq > 1
    return path


@pytest.mark.parametrize("step_us", [HOUR_US // 12, HOUR_US])
def test_counts_agree_with_the_events(path, step_us):
    since_us, until_us = START_US + HOUR_US, START_US + 5 * HOUR_US
    events = [each for each in logged(path, no_reads=True) if since_us <= each.time_us < until_us]
    kinds = Counter(((each.time_us - since_us) // step_us, each.kind) for each in events)
    expected = {
        step: (kinds[step, "read"], kinds[step, "rejected"], kinds[step, "no-read"]) for step, _ in kinds
    }
    assert history.count(path, since_us, until_us, step_us) == expected


@pytest.mark.parametrize("seconds", [0, 60])
@pytest.mark.parametrize("wanted", [{"text": "PK13"}, {"misses": True}, {"until_us": START_US + HOUR_US}])
def test_pages_of_the_newest_events_add_up_to_all_that_match(path, monkeypatch, wanted, seconds):
    monkeypatch.setattr(history, "_NUMBERS_AT_ONCE", 100)
    monkeypatch.setattr(history, "_SECONDS_A_SEARCH", seconds)
    answers = [history.latest(path, Filter(kinds=(), **wanted), 7)]
    while answers[-1].before:
        answers.append(history.latest(path, Filter(kinds=(), **wanted), 7, before=answers[-1].before))
    assert [event for each in answers for event in each.events][::-1] == [
        each
        for each in logged(path, no_reads=True)
        if wanted.get("text", "") in each.text
        and each.time_us < wanted.get("until_us", 1e30)
        and ("misses" not in wanted or each.kind in ("no-read", "rejected"))
    ]


@pytest.mark.parametrize("step_us", [HOUR_US // 12, HOUR_US])
def test_records_count_in_place_of_their_reads(tmp_path, step_us):
    read = read_event("a")._replace(time_us=START_US)
    records = [read._replace(kind="record", verdict=each) for each in ("pass", "pass", "mismatch")]
    with closing(Journal(Log(tmp_path / "events.db"))) as journal:
        journal.append([read] * 9 + records)
    assert history.count(tmp_path / "events.db", START_US, START_US + HOUR_US, step_us) == {0: (2, 1, 0)}
