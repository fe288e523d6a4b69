"""`edge log`: list, follow, summarise and export."""

import csv
import json
import re
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import get_args

import click

from edge.commands.options import config_option, log_option
from edge.commands.printing import Printer
from edge.errors import EdgeError
from edge.formats import parse_formats
from edge.service.config import load_config
from edge.service.events import Event, EventKind, format_time
from edge.service.log import requests
from edge.service.log.query import Filter, refusals, select, summarise
from edge.text import base64, printable

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_CSV_COLUMNS = (
    "id,seq,time,clock_synced,device,source,kind,format,text,bytes_base64,symbology_id,trigger"
    ",add_on,verdict,reason,codes"
)
_FORMULA = re.compile(r"\s*[=+\-@'\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")


def _microseconds(value: str) -> int:
    """A time in ISO 8601, local unless it names its zone, or an age such as 10m."""
    if age := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smhdw])", value):
        return round((time.time() - float(age[1]) * _UNIT_SECONDS[age[2]]) * 1e6)
    try:
        return round(datetime.fromisoformat(value).timestamp() * 1e6)
    except (ValueError, OverflowError):
        raise ValueError(
            f"{value!r} is neither a time such as 2027-01-31T14:00 nor an age such as 10m"
        ) from None


def _numbers(value: str) -> range:
    if not (ends := re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", value)):
        raise ValueError(f"{value!r} is neither a number nor a range such as 120-135")
    return range(int(ends[1]), int(ends[2] or ends[1]) + 1)


@click.command("log")
@log_option
@config_option
@click.option("--since", type=_microseconds, metavar="WHEN", help="From this ISO time, or age (10m, 2h, 1d).")
@click.option("--until", type=_microseconds, metavar="WHEN", help="Before this time or age.")
@click.option("--formats", "--format", multiple=True, metavar="A,B,...", help="Only these symbologies.")
@click.option("--text", help="Only codes that contain this text.")
@click.option("--no-reads", is_flag=True, help="Also show no-read events.")
@click.option(
    "--kind", "kinds", type=click.Choice(get_args(EventKind)), multiple=True, help="Only this kind."
)
@click.option("--misses", is_flag=True, help="Only no-reads, rejected reads and records that did not pass.")
@click.option("--refused", is_flag=True, help="Only events that a receiver refused, with its reason.")
@click.option("-n", "--last", type=click.IntRange(0, 2**62), metavar="N", help="Only the last N.")
@click.option("-f", "--follow", is_flag=True, help="Go on printing events as they come.")
@click.option("--summary", is_flag=True, help="Count the events of each format.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV that is safe in a spreadsheet.")
@click.option("--resend", metavar="OUTPUT", help="Have this output send the events of --seq again.")
@click.option("--seq", "numbers", type=_numbers, metavar="A-B", help="The events to send again.")
@click.option("--forget", metavar="OUTPUT", help="Give up the events that wait for a removed output.")
def command(
    log: Path | None,
    config: Path | None,
    since: int | None,
    until: int | None,
    formats: Sequence[str],
    text: str | None,
    no_reads: bool,
    kinds: Sequence[str],
    misses: bool,
    refused: bool,
    last: int | None,
    follow: bool,
    summary: bool,
    as_json: bool,
    as_csv: bool,
    resend: str | None,
    numbers: range | None,
    forget: str | None,
) -> None:
    """List and export the log's events, oldest first."""
    if summary + as_json + as_csv > 1 or (summary and (follow or last is not None)):
        raise click.UsageError("Give one of --json, --csv and --summary, and --summary without -f or -n.")
    if (resend is None) != (numbers is None):
        raise click.UsageError("Give --resend and --seq together.")
    path = load_config(config, {"log.path": log}).log.path
    printer = Printer()
    if resend is not None and numbers is not None:
        count = requests.ask_resend(path, resend, numbers.start, numbers.stop - 1)
        printer.line(f"{count} events wait for the daemon to send them to {resend!r} again")
        return
    if forget is not None:
        requests.forget_output(path, forget)
        return
    if not (kinds or summary or refused or misses):
        kinds = Filter.kinds
    kinds = (*kinds, "no-read") if kinds and no_reads else kinds
    text = text and text.encode(errors="replace").decode()
    wanted = Filter(since, until, parse_formats(formats) if formats else (), text, kinds, refused, misses)
    if summary:
        _print_summary(printer, summarise(path, wanted))
        return
    write = None
    try:
        for events in select(path, wanted, last, follow):
            write = write or (_csv_writer(printer) if as_csv else _line_writer(printer, as_json))
            write(_with_refusals(path, events) if refused else events)
            printer.flush()
    except json.JSONDecodeError:
        raise EdgeError(f"cannot read the log {path}: an event in it is damaged") from None


def _with_refusals(path: Path, events: list[Event]) -> list[Event]:
    reasons = refusals(path, events)
    return [each._replace(details={**each.details, "refused": reasons.get(each.seq, {})}) for each in events]


def _line_writer(printer: Printer, as_json: bool) -> Callable[[list[Event]], None]:
    def line(event: Event) -> str:
        return f"{event.seq}  {event.time}{' ' if event.clock_synced else '?'} {printable(_in_words(event))}"

    describe = Event.as_json if as_json else line
    return lambda events: printer.write("".join([describe(event) + "\n" for event in events]))


def _in_words(event: Event) -> str:
    details = event.details
    words = [
        event.kind != "read" and event.kind,
        event.verdict,
        event.text is not None and f"{event.format}:{event.text}",
        *(f"{name}={text or ''}" for name, text in details.get("codes", {}).items()),
        "reason" in details and f"({details['reason']})",
        *(f"(refused by {output}: {reason})" for output, reason in details.get("refused", {}).items()),
    ]
    return " ".join(word for word in words if word)


def _csv_writer(printer: Printer) -> Callable[[list[Event]], None]:
    def cell(text: str | None) -> str | None:
        """A spreadsheet would run text that starts like a formula."""
        return text and printer.safe("'" + text if _FORMULA.match(text) else text)

    def as_json(codes: object) -> str | None:
        return json.dumps(codes, ensure_ascii=False) if codes else None

    writer = csv.writer(printer, quoting=csv.QUOTE_NONNUMERIC)  # Quoted, for spreadsheets that split at ";".
    printer.write(_CSV_COLUMNS + "\r\n")
    return lambda events: writer.writerows(
        (
            *(each.id, each.seq, each.time, int(each.clock_synced), cell(each.device), cell(each.source)),
            *(each.kind, each.format, cell(each.text), each.bytes and cell(base64(each.bytes))),
            *(each.symbology_id, each.trigger, each.details.get("add_on"), each.verdict),
            *(cell(each.details.get("reason")), cell(as_json(each.details.get("codes")))),
        )
        for each in events
    )


def _print_summary(printer: Printer, rows: list[tuple[str, int, int, int]]) -> None:
    if rows:
        _, counts, firsts, lasts = zip(*rows, strict=True)
        rows.append(("all", sum(counts), min(firsts), max(lasts)))
    printer.line(f"{'format':<14}{'events':>10}  {'first':<24}  last")
    for name, count, first, last in rows:
        printer.line(f"{name:<14}{count:>10}  {format_time(first)}  {format_time(last)}")
