import csv
import io
import os
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from service_helpers import CASES, MARKUP, edge, json_lines, logged, need, read_event, wait_until

from edge import EdgeError
from edge.service.config import Log
from edge.service.events import new_event
from edge.service.log.journal import Journal
from edge.service.log.query import Filter, select
from tools.benchmarks.service.commands import fill_log
from tools.benchmarks.service.kills import measure_kills
from tools.benchmarks.service.receivers import start_edge


@pytest.fixture
def path(tmp_path):
    return tmp_path / "events.db"


def write(path, events, **bounds):
    with closing(Journal(Log(path, **bounds))) as journal:
        journal.append(events)


def texts(path, **wanted):
    return [event.text for events in select(path, Filter(**wanted)) for event in events]


def test_numbers_and_the_id_go_on_after_a_restart_and_bytes_are_exact(path):
    write(path, [read_event("a\0b")._replace(bytes=b"\xff\0\x80")])
    write(path, [read_event("007")])
    first, second = logged(path)
    assert (first.seq, first.text, first.bytes, second.seq, second.text) == (
        1,
        "a\0b",
        b"\xff\0\x80",
        2,
        "007",
    )
    assert second.id.split("-")[:2] == [first.id.split("-")[0], "2"]


def test_order_and_filters_survive_a_clock_that_jumps(path):
    events = [read_event("late", 3000), read_event("early", 1000, "EAN-13"), read_event("middle", 2000)]
    write(path, events, max_days=36_500)
    assert texts(path) == ["late", "early", "middle"]
    assert texts(path, since_us=2000_000_000) == ["late", "middle"]
    assert texts(path, until_us=2000_000_000) == ["early"]
    assert texts(path, formats=["QR-Code"], text="dd") == ["middle"]
    assert texts(path, text="%") == []


def test_a_long_log_comes_out_whole(path):
    fill_log(path, 12_000)
    assert [event.seq for event in logged(path)] == list(range(1, 12_001))


def test_size_is_bounded_and_undelivered_events_go_loudly(path, caplog):
    with closing(Journal(Log(path, max_megabytes=0.2))) as journal:
        journal.open_cursor("plc")
        for _ in range(60):
            journal.append([read_event("x" * 100)] * 50)
            journal.flush()
    kept = [event.seq for event in logged(path)]
    assert path.stat().st_size < 250_000
    assert kept == list(range(journal.dropped_undelivered + 1, 3001)) and len(kept) > 300
    assert "EVENTS LOST" in caplog.text and "'plc'" in caplog.text


def test_other_files_and_a_second_writer_are_refused(path):
    with closing(Journal(Log(path))), pytest.raises(EdgeError, match="another `edge run`"):
        Journal(Log(path))
    for change, message in ("user_version = 99", "later edge"), ("application_id = 0", "another program"):
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(f"PRAGMA {change}")
        with pytest.raises(EdgeError, match=message):
            Journal(Log(path))


def test_a_read_only_folder_can_be_read_but_is_named_when_written(path):
    write(path, [read_event("kept")])
    path.parent.chmod(0o555)
    plain_user = [need("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert b"QR-Code:kept" in edge("log", "--log", path, before=plain_user).stdout
    for log in (path, path.with_name("new.db")):
        result = edge("run", "--source", CASES / "qr-utf8.png", "--log", log, before=plain_user)
        assert result.returncode == 1 and result.stderr.count(b"\n") == 1
        assert b"cannot write the log" in result.stderr
    path.parent.chmod(0o755)


def test_markup_stays_text_in_every_export(path):
    edge("run", "--source", CASES / "qr-markup.png", "--log", path)
    (row,) = csv.DictReader(io.StringIO(edge("log", "--log", path, "--csv").stdout.decode(), newline=""))
    assert row["text"] == "'" + MARKUP
    assert json_lines(edge("log", "--log", path, "--json").stdout)[0]["text"] == MARKUP
    assert edge("log", "--log", path).stdout.endswith(b'QR-Code:=HYPERLINK("x19")\\n<b>\\x1b[2J\n')


def test_no_reads_show_on_request_and_in_the_summary(path):
    write(
        path,
        [read_event("old", 1e9), read_event("a"), new_event("d", "s", time.time(), None, None)],
        max_days=30_000,
    )
    result = edge("log", "--log", path, "--json", "--no-reads", "--since", "1h")
    assert [event["kind"] for event in json_lines(result.stdout)] == ["read", "no-read"]
    summary = edge("log", "--log", path, "--summary").stdout.decode().splitlines()[1:]
    assert [line.split()[:2] for line in summary] == [["QR-Code", "2"], ["no-read", "1"], ["all", "3"]]


def test_following_while_the_daemon_writes(path):
    with closing(Journal(Log(path))) as journal:
        journal.append([read_event("a1"), read_event("a2")])
        wait_until(lambda: journal.last_seq == 2)
        with start_edge(
            "log", "--log", path, "-f", "-n", 1, "--text", "a", stdout=subprocess.PIPE
        ) as process:
            lines = [process.stdout.readline()]
            journal.append([read_event("b3"), read_event("a4")])
            lines.append(process.stdout.readline())
            process.kill()
    assert [line.split(b":")[-1] for line in lines] == [b"a2\n", b"a4\n"]


def test_kinds_are_listed_on_request_and_a_record_is_found_by_its_codes(path):
    record = new_event("d", "s", 1e9, None, None, "record", "no-read", codes={"lot": "Größe", "sscc": None})
    write(path, [read_event("a")._replace(kind="rejected", details={"reason": "accept.lengths"}), record])
    assert edge("log", "--log", path).stdout.decode().endswith(" record no-read lot=Größe sscc=\n")
    assert edge("log", "--log", path, "--kind", "rejected").stdout.endswith(b"QR-Code:a (accept.lengths)\n")
    assert (len(texts(path, text="öß")), len(texts(path, text="sscc"))) == (1, 0)


def test_kills_full_disks_clock_jumps_and_outages_lose_nothing(tmp_path):
    result = measure_kills(20, tmp_path, seed=1)
    assert (
        min(result["troubles"].values()) > 0 and result["shown_as_stored"] and result["shown_as_not_stored"]
    )
    assert set(result["faults"].values()) == {0}
