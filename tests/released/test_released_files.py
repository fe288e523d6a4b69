import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import cv2
import pytest
from service_helpers import CASES, edge, json_lines, logged, read_event

from edge import Reader
from edge.service.config import Log, load_config
from edge.service.log import schema
from edge.service.log.journal import Journal

HERE = Path(__file__).parent
PRINTED = json_lines((HERE / "events.jsonl").read_bytes())


@pytest.fixture
def path(tmp_path):
    return shutil.copy(HERE / "events.db", tmp_path / "events.db")


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def test_the_log_is_read_as_it_was_and_left_unchanged(path):
    assert json_lines(edge("log", "--log", path, "--json", "--no-reads").stdout) == PRINTED
    assert path.read_bytes() == (HERE / "events.db").read_bytes()


def test_the_log_is_migrated_with_its_events_and_its_outputs_place(path):
    with closing(Journal(Log(path), ["erp"])) as journal:
        waiting = journal.events_after(journal.open_cursor("erp"))
        journal.append([read_event("new")._replace(verdict="pass", details={"label": 7})])
    assert [event.as_dict() for event in waiting] == PRINTED[5:]
    *old, new = (event.as_dict() for event in logged(path, no_reads=True))
    assert old == PRINTED
    assert (new["seq"], new["verdict"], new["label"]) == (9, "pass", 7)
    assert query(path, "PRAGMA user_version") == [(schema.VERSION,)]
    assert query(path, "SELECT kind, sum(count) FROM tallies GROUP BY 1") == [("no-read", 1), ("read", 8)]


def test_a_migration_that_runs_out_of_room_leaves_the_log_as_it_was(path):
    layout = query(path, "SELECT * FROM sqlite_master")
    with closing(sqlite3.connect(path)) as connection, pytest.raises(sqlite3.Error, match="full"):
        connection.execute("PRAGMA max_page_count = 8")
        schema.migrate(connection, 1)
    assert query(path, "SELECT * FROM sqlite_master") == layout
    assert [event.as_dict() for event in logged(path, no_reads=True)] == PRINTED


def test_the_configuration_loads():
    config = load_config(HERE / "edge.toml")
    assert [output.name for output in config.outputs] == ["erp", "mqtt", "tcp"]
    assert (config.device, config.camera.exposure_us, config.log.path) == ("dock-1", 500, HERE / "events.db")


def test_the_model_finds_codes():
    scan = Reader(localizer=str(HERE / "tiny.tflite")).scan(cv2.imread(str(CASES / "two-alike.png")))
    assert len(scan.regions) >= len(scan.reads) == 2
