"""The log's format. A new log goes through the same migrations as an old one, so the two cannot differ."""

import sqlite3

from edge.service.events import Event

APPLICATION_ID = int.from_bytes(b"edge")
COLUMNS = ", ".join(f'"{name}"' for name in Event._fields[:-1])
INSERT_EVENT = f"INSERT INTO events ({COLUMNS}, running_ms) VALUES ({', '.join('?' * len(Event._fields))})"
IS_MISS = "(kind IN ('no-read', 'rejected') OR verdict != 'pass')"
TALLY_US = 900_000_000
"""Events are counted by the quarter of an hour, which divides every time zone's day."""

_FORMAT_1 = f"""
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL, time_us INTEGER NOT NULL, clock_synced INTEGER NOT NULL,
    device TEXT NOT NULL, source TEXT NOT NULL, kind TEXT NOT NULL, corners TEXT,
    format TEXT, text TEXT, bytes BLOB, symbology_id TEXT, "trigger" INTEGER, part INTEGER, parts INTEGER
);
CREATE INDEX events_by_time ON events (time_us);
CREATE TABLE log (id TEXT NOT NULL, pruned_through INTEGER NOT NULL);
CREATE TABLE cursors (output TEXT PRIMARY KEY, seq INTEGER NOT NULL) WITHOUT ROWID;
PRAGMA application_id = {APPLICATION_ID};
"""

_FORMAT_2 = f"""
ALTER TABLE events ADD verdict TEXT;
ALTER TABLE events ADD details TEXT;
ALTER TABLE events ADD running_ms INTEGER DEFAULT 0;
CREATE INDEX misses ON events (seq) WHERE {IS_MISS};

ALTER TABLE log ADD numbered_through INTEGER DEFAULT 0;
ALTER TABLE log ADD running_ms INTEGER DEFAULT 0;
ALTER TABLE log ADD boot_id TEXT;
ALTER TABLE log ADD uptime_ms INTEGER DEFAULT 0;

ALTER TABLE cursors RENAME TO cursors_1;
CREATE TABLE cursors (
    output TEXT, seq INTEGER NOT NULL, client TEXT DEFAULT '', removed_at INTEGER,
    PRIMARY KEY (output, client)
) WITHOUT ROWID;
INSERT INTO cursors (output, seq) SELECT output, seq FROM cursors_1;
DROP TABLE cursors_1;

CREATE TABLE refusals (seq INTEGER, output TEXT, reason TEXT, PRIMARY KEY (seq, output)) WITHOUT ROWID;
CREATE TABLE resends (id INTEGER PRIMARY KEY, output TEXT, first INTEGER, last INTEGER);
CREATE TABLE outages (began_us INTEGER NOT NULL, ended_us INTEGER, cause TEXT NOT NULL, seq INTEGER NOT NULL);

CREATE TABLE tallies (
    quarter INTEGER, kind TEXT, verdict TEXT, count INTEGER NOT NULL, PRIMARY KEY (quarter, kind, verdict)
) WITHOUT ROWID;
INSERT INTO tallies SELECT time_us / {TALLY_US}, kind, coalesce(verdict, ''), 1 FROM events WHERE true
    ON CONFLICT DO UPDATE SET count = count + 1;
CREATE TRIGGER count_in AFTER INSERT ON events BEGIN
    INSERT INTO tallies VALUES (new.time_us / {TALLY_US}, new.kind, coalesce(new.verdict, ''), 1)
        ON CONFLICT (quarter, kind, verdict) DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER count_out AFTER DELETE ON events BEGIN
    UPDATE tallies SET count = count - 1
        WHERE (quarter, kind, verdict) = (old.time_us / {TALLY_US}, old.kind, coalesce(old.verdict, ''));
END;
"""

MIGRATIONS = (_FORMAT_1, _FORMAT_2)
"""Each leads from the format before it to its own. A released one never changes."""
VERSION = len(MIGRATIONS)

VIEWS_OF_FORMAT_1 = """
PRAGMA temp_store = MEMORY;
CREATE TEMP VIEW events AS SELECT *, NULL AS verdict, NULL AS details, 0 AS running_ms FROM main.events;
CREATE TEMP VIEW log AS SELECT *, 0 AS numbered_through, 0 AS running_ms, NULL AS boot_id, 0 AS uptime_ms
    FROM main.log;
CREATE TEMP VIEW cursors AS SELECT *, '' AS client, NULL AS removed_at FROM main.cursors;
CREATE TEMP TABLE refusals (seq, output, reason);
"""
"""Let a reader, who must not migrate it, see a log of format 1 as one of today."""


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """In one transaction, so a power cut or a full disk leaves the format as it was."""
    if version < VERSION:
        steps = "".join(MIGRATIONS[version:])
        connection.executescript(f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {VERSION}; COMMIT")
