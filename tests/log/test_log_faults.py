"""What a bad day does to the log, through the commands as a user runs them."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from service_helpers import CASES, PATIENCE, edge, json_lines, logged, need, read_event

from edge.service.config import Log
from edge.service.log.journal import Journal
from tools.benchmarks.service.receivers import WebhookReceiver

PICTURE = CASES / "qr-utf8.png"
DAY = 86_400
PAGE_BYTES = 4096


@pytest.fixture
def path(tmp_path):
    return tmp_path / "events.db"


@pytest.fixture
def receiver():
    receiver = WebhookReceiver()
    yield receiver
    receiver.stop()


def write(path, count, waiting_for=None, **bounds):
    with closing(Journal(Log(path, **bounds))) as journal:
        if waiting_for:
            journal.open_cursor(waiting_for)
        journal.append([read_event(f"item {number}") for number in range(count)])


def run(path, receiver=None, name="erp", log=""):
    """`edge run` on one picture."""
    config = path.with_name("edge.toml")
    output = (
        receiver and f"[[outputs]]\ntype='webhook'\nname='{name}'\nurl='http://127.0.0.1:{receiver.port}'"
    )
    config.write_text(f"[log]\npath = '{path.name}'\n{log}\n{output or ''}")
    return edge("run", "-c", config, "--source", PICTURE, "--json")


def numbers(events):
    return [event["seq"] if isinstance(event, dict) else event.seq for event in events]


def pages_of(path, name):
    """The leaves of a table or index in order, each with its number of rows."""
    with closing(sqlite3.connect(path)) as connection:
        query = "SELECT pageno, ncell FROM dbstat WHERE name = ? AND pagetype = 'leaf'"
        return connection.execute(query, (name,)).fetchall()


def ruin(path, page):
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE_BYTES)
        file.write(b"\xa5" * PAGE_BYTES)


def test_numbers_go_on_after_a_kill_and_a_start_on_a_full_disk(path, tmp_path):
    killed, disk = tmp_path / "killed", tmp_path / "disk"
    disk.mkdir()
    with closing(Journal(Log(path))) as journal:
        journal.append([read_event(text) for text in "abc"])
        journal.flush()
        killed.mkdir()
        subprocess.run(["cp", path, f"{path}-wal", f"{path}.lock", killed], check=True)
    script = f"""mount -t tmpfs -o size=1m none {disk} && cd {disk} && cp {killed}/* . || exit
        cat /dev/zero >filler 2>/dev/null
        "$@" run --json --source {PICTURE} --log events.db
        "$@" log --json --log events.db"""
    result = edge(before=[need("unshare"), "-rm", "sh", "-c", script, "sh"])
    shown = [(event["seq"], event["stored"]) for event in json_lines(result.stdout)]
    assert shown == [(4, False), (1, True), (2, True), (3, True)]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_second_daemon_is_refused_under_any_name(path, link):
    with closing(Journal(Log(path))):
        link(path, path.with_name("other.db"))
        result = run(path.with_name("other.db"))
    assert result.returncode == 1 and b"another `edge run`" in result.stderr


def test_an_event_that_another_program_stored_is_not_replaced(path):
    with closing(Journal(Log(path))) as journal:
        journal.append([read_event("first")])
        journal.flush()
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute(
                "INSERT INTO events (seq, id, time_us, clock_synced, device, source, kind, text)"
                " VALUES (2, 'x', 0, 0, 'd', 's', 'read', 'foreign')"
            )
        journal.append([read_event("next")])
    assert [event.text for event in logged(path)] == ["first", "foreign", "next"]


def test_a_log_that_is_moved_away_keeps_its_events_and_numbers_go_on(path):
    with closing(Journal(Log(path))) as journal:
        journal.append([read_event("before")])
        journal.flush()
        moved = path.rename(path.with_name("moved.db"))
        journal.append([read_event("after")])
    assert (numbers(logged(moved)), numbers(logged(path))) == ([1], [2])


@pytest.mark.parametrize("is_synchronised", [False, True])
def test_a_clock_400_days_ahead_removes_nothing(path, monkeypatch, is_synchronised):
    monkeypatch.setattr("edge.service.clock._adjtimex", lambda _: 0 if is_synchronised else 5)
    write(path, 3)
    true_time = time.time
    monkeypatch.setattr(time, "time", lambda: true_time() + 400 * DAY)
    write(path, 1)
    assert numbers(logged(path)) == [1, 2, 3, 4]


def test_age_removes_only_what_has_been_delivered(path, receiver):
    write(path, 2)
    write(path, 3, waiting_for="erp")
    receiver.status = 503
    run(path, receiver, log="max_days = 0.000001")
    assert numbers(logged(path)) == [3, 4, 5, 6]


def test_a_damaged_index_costs_no_event(path, receiver):
    write(path, 500, waiting_for="erp")
    before = [event.as_dict() for event in logged(path)]
    ruin(path, pages_of(path, "events_by_time")[0][0])
    damaged = path.read_bytes()
    result = run(path, receiver)
    assert receiver.events[:-1] == before and numbers(logged(path)) == list(range(1, 502))
    assert b"500 events were salvaged, and 0 were lost" in result.stderr
    assert path.with_name("events.db.damaged-1").read_bytes() == damaged


@pytest.mark.parametrize("leaf", [0, 3, -1])
def test_a_damaged_page_costs_only_its_events(path, leaf):
    write(path, 500, waiting_for="erp")
    leaves = pages_of(path, "events")
    page, lost = leaves[leaf]
    first = sum(cells for _, cells in leaves[:leaf]) + 1
    ruin(path, page)
    with closing(Journal(Log(path))) as journal:
        journal.append([read_event("new")])
    assert numbers(logged(path)) == [*range(1, first), *range(first + lost, 502)]


def test_losses_to_damage_are_reported_for_the_output(path, receiver):
    write(path, 200, waiting_for="erp")
    page, lost = pages_of(path, "events")[1]
    ruin(path, page)
    assert f"EVENTS LOST: {lost} ".encode() in run(path, receiver).stderr
    assert len(receiver.events) == 201 - lost


def test_an_output_whose_place_is_lost_gets_everything_again(path, receiver):
    write(path, 5, waiting_for="erp")
    ruin(path, pages_of(path, "cursors")[0][0])
    run(path, receiver)
    assert numbers(receiver.events) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("sound", "garbled", "lost"),
    [
        (b"]]QR-Codeitem 1", b"]}QR-Codeitem 1", [2]),
        (b"item 1item", b"item\xff1item", [2]),
        (b"device TEXT", b"dexice TEXT", []),
        (b"CREATE TABLE outages", b"CREATE \xcaABLE outages", []),
    ],
)
def test_one_wrong_byte_blocks_no_output(path, receiver, sound, garbled, lost):
    write(path, 3, waiting_for="erp")
    assert sound in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(sound, garbled))
    run(path, receiver)
    run(path, receiver)
    assert numbers(receiver.events) == [seq for seq in range(1, 6) if seq not in lost]


def test_a_log_that_was_cut_short_keeps_its_beginning(path):
    write(path, 3000)
    os.truncate(path, path.stat().st_size * 2 // 3)
    write(path, 1)
    *kept, new = numbers(logged(path))
    assert len(kept) > 1500 and kept == list(range(1, len(kept) + 1)) and new == 3001


def test_a_file_without_a_header_is_set_aside(path):
    write(path, 500)
    ruin(path, 1)
    damaged = path.read_bytes()
    assert b"set aside" in run(path).stderr
    assert path.with_name("events.db.damaged-1").read_bytes() == damaged and len(logged(path)) == 1


def test_a_restored_backup_repeats_no_id(path):
    write(path, 2)
    backup = shutil.copy(path, path.with_name("backup.db"))
    seen = json_lines(run(path).stdout)
    shutil.copy(backup, path)
    again = json_lines(run(path).stdout)
    assert numbers(seen) == numbers(again) == [3] and seen[0]["id"] != again[0]["id"]


def test_a_renamed_output_gets_the_events_that_waited(path, receiver):
    write(path, 3, waiting_for="webhook")
    result = run(path, receiver, name="erp")
    assert numbers(receiver.events) == [1, 2, 3, 4] and b"'webhook'" in result.stderr


def test_a_removed_output_is_named_until_its_events_are_given_up(path, receiver):
    write(path, 3, waiting_for="webhook")
    assert b"events 1 to 3 were not delivered to the output 'webhook'" in run(path).stderr
    assert b"events 1 to 3" in run(path, receiver, log="max_days = 0.000001").stderr
    assert numbers(receiver.events) == [5] and numbers(logged(path))[0] == 1
    assert edge("log", "--log", path, "--forget", "erp").returncode == 1
    assert edge("log", "--log", path, "--forget", "webhook").returncode == 0
    assert b"not delivered" not in run(path, receiver).stderr


def test_a_read_that_stays_open_does_not_let_the_files_grow(path):
    hold = (
        "import sqlite3, sys; log = sqlite3.connect(sys.argv[1]); log.execute('BEGIN');"
        "count = lambda: print(log.execute('SELECT count(*) FROM events').fetchone()[0], flush=True);"
        "count(); sys.stdin.read(); count(); log.close()"
    )
    sizes = []
    with closing(Journal(Log(path, max_megabytes=1))) as journal:
        journal.append([read_event("first")])
        journal.flush()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", hold, path], **pipes) as reader:
            assert reader.stdout.readline() == b"1\n"
            for number in range(300):
                journal.append([read_event(str(number))])
                journal.flush()
                with suppress(FileNotFoundError):
                    sizes.append(path.stat().st_size + Path(f"{path}-wal").stat().st_size)
            assert reader.communicate(timeout=PATIENCE)[0] == b"1\n"
        journal.append([read_event("last")])
    assert max(sizes) < 1_100_000
    assert numbers(logged(path)) == list(range(1, 303))
