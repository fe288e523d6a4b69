"""The clock that ages events. It counts the time that the device has run, so it cannot jump."""

import sqlite3
from pathlib import Path

from edge.service.log import file


def uptime_ms() -> int:
    return round(float(Path("/proc/uptime").read_text().split()[0]) * 1000)


def boot_id() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()


class RunningClock:
    """Goes on from what the log last saved. Time while the device was off is not counted."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        saved_ms, saved_boot, saved_uptime_ms = connection.execute(
            "SELECT running_ms, boot_id, uptime_ms FROM log"
        ).fetchone()
        newest_ms = file.number(connection, "SELECT running_ms FROM events ORDER BY seq DESC LIMIT 1")
        self._boot_id, uptime = boot_id(), uptime_ms()
        since_saved_ms = max(uptime - saved_uptime_ms, 0) if saved_boot == self._boot_id else 0
        self._offset_ms: int = max(saved_ms + since_saved_ms, newest_ms) - uptime

    def now_ms(self) -> int:
        return uptime_ms() + self._offset_ms

    def save(self, connection: sqlite3.Connection) -> None:
        uptime = uptime_ms()
        connection.execute(
            "UPDATE log SET running_ms = ?, boot_id = ?, uptime_ms = ?",
            (uptime + self._offset_ms, self._boot_id, uptime),
        )
