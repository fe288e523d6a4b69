"""Judging an object's codes."""

import re
import time
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from datetime import date
from itertools import takewhile
from pathlib import Path
from typing import Literal

from edge.errors import EdgeError
from edge.gs1 import date_of
from edge.results import Read
from edge.service.log.query import Filter, select
from edge.service.records.config import NamedCode, Record

Verdict = Literal["pass", "mismatch", "no-read"]

_MOST_LIST_BYTES = 32 << 20
_LINES_BETWEEN_PAUSES = 100
_SPREADSHEET_NUMBER = re.compile(r"\d[.,]\d+E\+\d\d")
_SECONDS_TO_REACH_THE_LOG = 3600  # Generous, since a disk may be full.
_DATES = ("17", "15")  # Expiry, or else best before.


class Rules:
    """Making one reads the list files, and from the log what has passed lately."""

    def __init__(self, record: Record, log: Path | None = None) -> None:
        self.record, self._made = record, time.monotonic()
        self._lists = {code.name: _read_list(code.in_list) for code in record.codes if code.in_list}
        self._passed = {code.name: OrderedDict[str, float]() for code in record.codes if code.once_within}
        """For each code that may pass only once: when each text did, on the monotonic clock."""
        if self._passed and log and log.is_file():
            self._recall(log)

    def take_over(self, earlier: "Rules") -> None:
        """What passed while these rules were being read is not yet in them."""
        for name in self._passed.keys() & earlier._passed.keys():
            latest = takewhile(self._is_recent, reversed(earlier._passed[name].items()))
            for text, when in reversed(list(latest)):
                _put_last(self._passed[name], text, when)

    def _is_recent(self, passing: tuple[str, float]) -> bool:
        return passing[1] > self._made - _SECONDS_TO_REACH_THE_LOG

    def judge(self, reads: Mapping[str, Read], now: float) -> tuple[Verdict, str | None]:
        """A code that is known to be wrong counts for more than one that is missing."""
        codes = self.record.codes
        faults = [
            f"{code.name}: {fault}"
            for code in codes
            if code.name in reads
            for fault in self._faults(code, reads[code.name], now)
        ]
        missing = [f"{code.name}: not read" for code in codes if code.required and code.name not in reads]
        if faults or missing or not reads:
            return "mismatch" if faults else "no-read", "; ".join(faults + missing) or "no code was read"
        for name in self._passed.keys() & reads.keys():
            _put_last(self._passed[name], reads[name].text, now)
        return "pass", None

    def _faults(self, code: NamedCode, read: Read, now: float) -> Iterator[str]:
        if code.needs_gs1 and not read.gs1:
            yield f"malformed GS1 data: {read.gs1_error}" if read.gs1_error else "not GS1 data"
            return
        fields = (read.gs1 or {}) if code.needs_gs1 else {}
        if code.equals is not None and read.text != code.equals:
            yield f"is not {code.equals}"
        for identifier, wanted in (code.gs1_equals or {}).items():
            if fields.get(identifier) != wanted:
                yield f"({identifier}) is {fields.get(identifier, 'missing')}, not {wanted}"
        if code.not_expired:
            last_day = next((date_of(each, fields[each]) for each in _DATES if each in fields), None)
            if not last_day or last_day < date.today():
                yield f"expired on {last_day}" if last_day else "has no expiry date"
        if code.in_list:
            value = fields.get(code.list_field) if code.list_field else read.text
            if value not in self._lists[code.name]:
                yield f"is not in {code.in_list.name}"
        if code.once_within:
            passed = self._passed[code.name]
            while passed and now - next(iter(passed.values())) > code.once_within:
                passed.popitem(last=False)
            if read.text in passed:
                yield f"passed {now - passed[read.text]:.0f} s ago"

    def _recall(self, log: Path) -> None:
        wall, now = time.time(), time.monotonic()
        longest = max(code.once_within or 0 for code in self.record.codes)
        for events in select(log, Filter(since_us=round((wall - longest) * 1e6), kinds=("record",))):
            for event in events:
                for name, passed in self._passed.items() if event.verdict == "pass" else ():
                    if (text := event.details["codes"].get(name)) is not None:
                        _put_last(passed, text, now - max(0, wall - event.time_us / 1e6))


def _put_last(passed: OrderedDict[str, float], text: str, when: float) -> None:
    passed[text] = when
    passed.move_to_end(text)


def _read_list(path: Path) -> set[str]:
    """One value a line, as an editor or a spreadsheet saves one column."""
    values = set()
    try:
        if path.stat().st_size > _MOST_LIST_BYTES:
            raise EdgeError(f"{path}: past the limit of 32 MiB for a list")
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                value = line.strip()
                if _SPREADSHEET_NUMBER.fullmatch(value):
                    raise EdgeError(
                        f"{path}: line {number} is {value}, rounded by a spreadsheet; keep it as text"
                    )
                if len(value) > 1 and value[0] == value[-1] == '"':
                    value = value[1:-1].replace('""', '"')
                values.add(value)
                if number % _LINES_BETWEEN_PAUSES == 0:
                    time.sleep(0)  # During a reload, the main loop must not wait for the interpreter.
    except OSError as error:
        raise EdgeError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise EdgeError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    values.discard("")
    return values
