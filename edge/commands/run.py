"""`edge run`: the daemon."""

import logging
import os
import re
import signal
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from edge.commands import complain
from edge.commands.options import config_option, log_option, reader_options
from edge.errors import EdgeError
from edge.service.config import load_config
from edge.service.daemon import Daemon
from edge.service.events import Event
from edge.service.outputs import Output
from edge.text import printable

_OTHER_COUNTS = {"record": "records", "rejected": "rejected"}


@click.command("run")
@config_option
@click.option(
    "--source",
    help="camera, /dev/video0, a video file or URL, a folder of pictures, or demo.  [default: camera]",
)
@log_option
@click.option("--device", metavar="NAME", help="This device's name in events.  [default: the host's]")
@click.option("--realtime", is_flag=True, help="Play a video file as if it were a camera.")
@click.option("--page-port", type=int, help="The set-up page's port; 0 takes any.  [default: 8420]")
@click.option("--no-page", is_flag=True, help="Do not serve the set-up page.")
@click.option("--raw", is_flag=True, help="Print the content without its format.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object in place of each line.")
@click.option("--no-reads", is_flag=True, help="Also print the labels that were seen but not read.")
@click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors.")
@reader_options
def command(
    config: Path | None,
    log: Path | None,
    realtime: bool,
    page_port: int | None,
    no_page: bool,
    raw: bool,
    as_json: bool,
    no_reads: bool,
    quiet: bool,
    **options: Any,
) -> int:
    """Log, print and deliver one event for each showing of a code."""
    if re.match(r"\w+://[^/]*:.*@", options["source"] or ""):
        raise EdgeError("a password in --source shows in the process list; put `source` in the configuration")
    is_watched_demo = options["source"] == "demo" and sys.stdout.isatty()
    if is_watched_demo:
        options["source"] = "demo:endless"
    load = partial(
        load_config,
        config,
        options
        | {"realtime": realtime or None, "log.path": log, "page.port": page_port}
        | ({"page.enabled": False} if no_page else {}),
    )
    settings = load()
    logging.basicConfig(level=logging.WARNING, handlers=[_Complaints()], format="%(message)s")
    logging.getLogger("edge").setLevel(logging.WARNING if quiet else logging.INFO)
    if is_watched_demo:
        logging.getLogger("edge").info("the demo's belt runs until you press Ctrl-C")
    console = None if quiet else _Console(raw, as_json, on_closed_pipe=lambda: daemon.stop())
    daemon = Daemon(settings, console, prints_no_reads=no_reads, load=load)
    signals: list[int] = []

    def stop(number: int, _: object) -> None:
        signals.append(number)
        signal.signal(number, signal.SIG_DFL)  # A second one ends it at once, which the log survives.
        daemon.stop()

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    if config:
        signal.signal(signal.SIGHUP, lambda *_: daemon.reload())
    monitor = daemon.run()
    counts = monitor.events
    others = "".join(f"{counts[kind]} {noun}, " for kind, noun in _OTHER_COUNTS.items() if counts[kind])
    logging.getLogger("edge").info(
        f"{others}{counts['read']} reads and {counts['no-read']} no-reads in {monitor.frames} frames"
        f" ({monitor.feed.dropped} dropped); the log is {settings.log.path}"
    )
    if console and console.failure:
        raise console.failure
    if signal.SIGINT in signals:
        return 130
    return 1 if monitor.feed.bad_items or monitor.journal.trouble.cause else 0


class _Complaints(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            complain(record.getMessage())
        except OSError:  # Standard error may be on the disk that is full.
            return


class _Console(Output):
    """Writes to the descriptor, since a thread blocked inside sys.stdout would keep Python from exiting."""

    def __init__(self, raw: bool, as_json: bool, on_closed_pipe: Callable[[], None]) -> None:
        self.failure: OSError | None = None
        self._on_closed_pipe = on_closed_pipe
        self._raw, self._as_json = raw, as_json
        self._escaped = sys.stdout.isatty()

    def connect(self) -> None:
        """Standard output is there from the start."""

    def disconnect(self) -> None:
        """Nor can it be opened again."""

    def send(self, answer: Sequence[Event]) -> None:
        data = "".join(self._line(event) + "\n" for event in answer).encode()
        try:
            while data and not self.failure:
                data = data[os.write(sys.stdout.fileno(), data) :]
        except OSError as error:
            self.failure = error
            if isinstance(error, BrokenPipeError):
                self._on_closed_pipe()
            else:
                complain(f"cannot print ({error.strerror}); going on without printing")

    def _line(self, event: Event) -> str:
        if self._as_json:
            return event.as_json()
        value = str(event.text) if self._raw else f"{event.format}:{event.text}"
        line = {"read": value, "left": f"left {value}"}.get(event.kind, event.kind)
        if event.kind == "record":
            codes = (f"{name}={text}" for name, text in event.details["codes"].items() if text is not None)
            line = " ".join([str(event.verdict), *codes])
        return printable(line) if self._escaped else line
