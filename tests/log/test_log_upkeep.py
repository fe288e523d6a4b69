"""Ageing, repair and requests while the daemon runs."""

from contextlib import closing, suppress
from pathlib import Path

import pytest
from service_helpers import edge, logged, read_event, wait_until
from test_log_faults import DAY, numbers, pages_of, ruin, write

from edge.service.config import Log
from edge.service.log import age, store
from edge.service.log import journal as journal_module
from edge.service.log.journal import EventsGone, Journal
from edge.service.log.requests import Resend


@pytest.fixture
def path(tmp_path):
    return tmp_path / "events.db"


def test_age_adds_up_over_reboots_and_numbers_are_never_reused(path, monkeypatch):
    def start(boot, days_up, events=0):
        monkeypatch.setattr(age, "boot_id", lambda: boot)
        monkeypatch.setattr(age, "uptime_ms", lambda: round(days_up * DAY * 1000))
        write(path, events, max_days=10)
        return numbers(logged(path))

    assert start("a", 0, events=1) == [1]
    assert start("a", 6, events=1) == [1, 2]
    assert start("b", 0) == start("b", 3) == [1, 2]
    assert start("b", 5) == [2]
    assert start("b", 11) == []
    assert start("c", 0, events=1) == [3]


def test_damage_that_shows_on_use_is_repaired_while_events_go_on(path, monkeypatch):
    write(path, 5000, waiting_for="erp")
    page, lost = pages_of(path, "events")[20]
    ruin(path, page)
    monkeypatch.setattr(store, "_CHECK_AT_START_BYTES", 0)
    monkeypatch.setattr(journal_module, "_SECONDS_EVENTS_WAIT_FOR_UPKEEP", 0)
    delivered = [0]
    with closing(Journal(Log(path), ["erp"])) as journal:

        def deliver():
            journal.append([read_event("meanwhile")])
            with suppress(OSError, EventsGone):
                delivered.extend(numbers(journal.events_after(delivered[-1])))
            return delivered[-1] > 5000

        wait_until(deliver)
    kept = numbers(logged(path))
    assert journal.dropped_undelivered == lost == journal.last_seq - len(kept)
    assert delivered[1:] == kept[: len(delivered) - 1]


@pytest.mark.parametrize("renames", range(4))
def test_a_power_cut_during_a_repair_loses_nothing(path, monkeypatch, renames):
    write(path, 500)
    ruin(path, pages_of(path, "events_by_time")[0][0])
    rename, left = Path.rename, iter(range(renames))

    def rename_until_the_cut(source, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", rename_until_the_cut)
        Journal(Log(path))
    write(path, 1)
    assert numbers(logged(path)) == list(range(1, 502))


def test_events_stored_while_the_log_is_copied_are_in_the_copy(path):
    write(path, 20_000)
    with closing(store.Store(Log(path), ())) as log:
        log.move_to_a_copy(
            lambda: log.write([read_event("meanwhile")._replace(seq=log.last_seq + 1)], {}, ())
        )
    assert log.last_seq > 20_001 and numbers(logged(path)) == list(range(1, log.last_seq + 1))


def test_refusals_are_counted_listed_and_sent_again(path):
    with closing(Journal(Log(path), ["erp"])) as journal:
        journal.append([read_event(text) for text in "abc"])
        journal.flush()
        journal.note_refusal("erp", journal.events_after(1), "HTTP 400\x1b")
    listed = edge("log", "--log", path, "--refused").stdout.splitlines()
    assert len(listed) == 2 and listed[0].endswith(b"QR-Code:b (refused by erp: HTTP 400\\x1b)")
    with closing(Journal(Log(path), ["erp"])) as journal:
        assert journal.refusal_counts == {"erp": 2}
        assert b"knows 'erp'" in edge("log", "--log", path, "--resend", "epr", "--seq", "1").stderr
        assert edge("log", "--log", path, "--resend", "erp", "--seq", "1-2").stdout.startswith(b"2 events")
        journal.note_resent(wait_until(lambda: journal.next_resend("erp")), through=1)
    with closing(Journal(Log(path), ["erp"])) as journal:
        assert (journal.next_resend("erp"), journal.refusal_counts) == (Resend(1, 2, 2), {"erp": 1})
