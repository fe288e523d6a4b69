"""`edge scan`: read pictures."""

import json
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import cv2

from edge.commands import complain, importing
from edge.commands.ahead import run_ahead
from edge.commands.explain import explanation, trace_as_dicts
from edge.commands.inputs import STANDARD_INPUT, InputPage, load_inputs
from edge.commands.options import given, reader_options
from edge.commands.printing import Printer
from edge.commands.zbarimg import ScannerSettings, Xml
from edge.errors import EdgeError
from edge.results import Read, Scan
from edge.text import printable

_SECONDS_BEFORE_PROGRESS = 1.0


@click.command("scan")
@click.argument("paths", nargs=-1)
@click.option("--raw", is_flag=True, help="Print the content without its format.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each read.")
@click.option("-q", "--quiet", is_flag=True, help="Print no progress bar and no summary.")
@click.option("--draw", type=Path, metavar="DIR", help="Write annotated copies of the pictures here.")
@click.option(
    "--explain",
    is_flag=True,
    help="Say what was tried on each region, and why it stayed unread; --draw adds pictures.",
)
@click.option("--xml/--noxml", help="Print zbarimg's XML.")
@click.option("-1", "--oneshot", is_flag=True, help="Print only the first code of each picture.")
@click.option(
    "-S",
    "--set",
    "settings",
    multiple=True,
    metavar="SETTING",
    help="As zbarimg's: -Sdisable -Sqrcode.enable.",
)
@click.option(
    "-D", "--nodisplay", "--nodbus", is_flag=True, expose_value=False, help="Accepted, as by zbarimg."
)
@reader_options
def command(
    paths: Sequence[str],
    raw: bool,
    as_json: bool,
    quiet: bool,
    draw: Path | None,
    explain: bool,
    xml: bool,
    oneshot: bool,
    settings: Sequence[str],
    **options: Any,
) -> int:
    """Read the codes in pictures and folders; - is standard input.

    The exit status is 1 after an error, 4 if a picture held no code, and otherwise 0.
    """
    if not paths and sys.stdin.isatty():
        raise click.UsageError("Name a picture or a folder.")
    if xml and (as_json or explain):
        raise click.UsageError("--xml goes with neither --json nor --explain.")
    scanner = ScannerSettings(settings, options.pop("formats"))
    started = time.monotonic()
    inputs = run_ahead(load_inputs(paths or [STANDARD_INPUT]))
    with importing():
        # Only now, so that the first picture is decoded meanwhile.
        from edge.reader import LIMIT_REACHED, Reader

    reader = Reader(formats=scanner.formats, **given(options))
    cv2.setNumThreads(reader.settings.threads)
    if draw:
        from edge.draw.outlines import OutlineFolder

        drawings = OutlineFolder(draw)
    printer, counts = Printer(), Counter[str]()
    progress = _Progress(wanted=not quiet)
    # As in zbarimg, one code's raw content can go into a file just as it is.
    line_end = "" if oneshot and raw and not as_json and not printer.on_terminal else "\n"
    document = Xml() if xml and not raw else None
    printer.write(document.start() if document else "")
    for page in inputs:
        try:
            if isinstance(page, EdgeError):
                raise page
            progress.show(page.files_before, page.files)
            scan = reader.scan(page.picture, keep_pictures=bool(explain and draw))
            progress.hide()
            reads = list(filter(scanner.allows, scan.reads))[: 1 if oneshot else None]
            counts.update(pictures=1, codes=len(reads), empty=not reads)
            if document:
                printer.write(document.page(page.source, page.number, reads, scanner.binary))
            else:
                for read in reads:
                    _print(read, page, raw, as_json, scanner.binary, printer)
                    printer.write(line_end)
            if explain:
                _explain(scan, page, as_json, printer)
            printer.flush()
            if draw:
                name = "stdin" if page.source == STANDARD_INPUT else Path(page.source).stem
                drawings.add(name, page.picture, scan)
            if scan.reached_limit and not oneshot:
                raise EdgeError(f"{page.source}: {LIMIT_REACHED}")
        except EdgeError as error:
            progress.hide()
            complain(error)
            counts["errors"] += 1
    printer.write(document.end() if document else "")
    if not quiet:
        click.echo(
            f"scanned {counts['codes']} barcode symbols from {counts['pictures']} images"
            f" in {time.monotonic() - started:.2f} seconds"
            + (f"; no code in {counts['empty']}" if counts["empty"] else ""),
            err=True,
        )
    return 1 if counts["errors"] else 4 if counts["empty"] else 0


def _print(read: Read, page: InputPage, raw: bool, as_json: bool, binary: bool, printer: Printer) -> None:
    if as_json:
        printer.write(json.dumps({"source": page.source, "page": page.number, **read.as_dict()}))
        return
    printer.write("" if raw else f"{read.format}:")
    if binary and not printer.on_terminal:
        printer.write_bytes(read.bytes)
    else:
        printer.write(printer.safe(read.text))


def _explain(scan: Scan, page: InputPage, as_json: bool, printer: Printer) -> None:
    if as_json:
        printer.line(json.dumps({"source": page.source, "page": page.number, "trace": trace_as_dicts(scan)}))
        return
    printer.line(printable(page.source) + (f", page {page.number}:" if page.number > 1 else ":"))
    for line in explanation(scan):
        printer.line(f"  {line}")


class _Progress:
    """A bar on a terminal, once the run has proved long. It gives way to every line that is printed."""

    def __init__(self, wanted: bool) -> None:
        self._started = time.monotonic()
        self._wanted = wanted and sys.stderr.isatty()
        self._shown = False

    def show(self, done: int, total: int) -> None:
        if self._wanted and time.monotonic() - self._started > _SECONDS_BEFORE_PROGRESS:
            click.echo(f"\r[{'#' * (30 * done // total):-<30}] {done}/{total}", nl=False, err=True)
            self._shown = True

    def hide(self) -> None:
        if self._shown:
            click.echo("\r\x1b[K", nl=False, err=True)
            self._shown = False
