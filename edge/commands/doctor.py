"""`edge doctor`: check the installation, and say how to mend what fails."""

import os
import platform
import shutil
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import cv2
import numpy as np

import edge
from edge.bench.machine import describe_machine
from edge.commands.options import config_option, log_option
from edge.draw.label import draw_label
from edge.errors import EdgeError
from edge.service.clock import is_synchronised
from edge.service.config import Config, load_config
from edge.service.log import file
from edge.service.log.lock import is_being_written
from edge.service.network import without_secrets
from edge.service.outputs import OutputConfig, Site
from edge.service.records.rules import Rules
from edge.service.sources import find_source
from edge.service.sources.picamera import import_picamera2
from edge.service.status import ask_daemon
from edge.service.triggers.pin import pin_is_active
from edge.symbols import make_symbol
from edge.text import printable

_COLOURS = {"ok": "green", "note": "yellow", "FAIL": "red"}
_Summary = dict[str, Any] | None  # What a running daemon says of itself.


class _Note(Exception):
    """Worth knowing, but no failure."""


@click.command("doctor")
@config_option
@click.option("--source", help="The source to try, as for `edge run`.")
@log_option
def command(config: Path | None, source: str | None, log: Path | None) -> int:
    """Check the installation, the camera, the log and the outputs. Sends no event."""
    failed = False
    for name, check in _checks(load_config(config, {"source": source, "log.path": log})):
        try:
            verdict, finding = "ok", check()
        except _Note as note:
            verdict, finding = "note", str(note)
        except Exception as error:  # A broken installation can raise anything, and the other checks go on.
            verdict, finding, failed = "FAIL", str(error), True
        click.echo(f"{click.style(f'{verdict:<5}', _COLOURS[verdict])} {name:<14} {printable(finding)}")
    return int(failed)


def _checks(config: Config) -> Iterator[tuple[str, Callable[[], str]]]:
    yield "versions", _versions
    yield "machine", _power
    yield "vector path", _vector_path
    yield "models", _models
    yield "reader", partial(_reader, config)
    yield "picamera2", partial(_picamera2, config)
    daemon = ask_daemon(config.log.path)
    yield "daemon", partial(_daemon, config, daemon)
    yield "source", partial(_source, config, daemon)
    if config.trigger.gpio is not None:
        yield "trigger pin", partial(_pin, config, daemon)
    yield "log", partial(_log, config)
    yield "clock", _clock
    if config.record.codes:
        yield "record", partial(_record, config)
    for output in config.outputs:
        yield f"output {output.name}", partial(_output, config, output, daemon)


def _versions() -> str:
    return f"Python {platform.python_version()}, NumPy {np.__version__}, OpenCV {cv2.__version__}"


def _vector_path() -> str:
    from edge.native import core

    machine = platform.machine()
    if sys.maxsize < 2**32:
        raise _Note(
            f"{core.VECTOR_PATH} on a 32-bit system; 64-bit Raspberry Pi OS is faster, and is supported"
        )
    if core.VECTOR_PATH not in ("NEON", "AVX2"):
        raise _Note(
            f"{core.VECTOR_PATH} on {machine}: this processor has neither NEON nor AVX2, so it is slower"
        )
    return f"{core.VECTOR_PATH} on {machine}"


def _power() -> str:
    machine = describe_machine()
    if machine["throttling"]:
        raise EdgeError(f"{', '.join(machine['throttling'])}; use the official power supply, and a heat sink")
    heat = f", {machine['temperature_c']:.0f} °C" if machine["temperature_c"] else ""
    return f"{machine['model'] or machine['processor']}{heat}"


def _models() -> str:
    from edge.tflite import MODELS, Model

    paths = sorted(MODELS.glob("*.tflite"))
    try:
        for path in paths:
            _ = Model(path).description  # Which is read only when asked for.
    except EdgeError as error:
        raise EdgeError(f"{error}; install edge again") from None
    if not paths:
        raise EdgeError("no model is installed; install edge again")
    return f"{len(paths)} load; the localizers are {', '.join(edge.localizers())}"


def _reader(config: Config) -> str:
    reader = edge.Reader(**config.reader_keywords() | {"formats": None, "budget_ms": None})
    label, _ = draw_label(make_symbol("CODE-128", "EDGE-1234"), degrees=20, margin_modules=60)
    if [read.text for read in reader.read(label)] != ["EDGE-1234"]:
        raise EdgeError(
            f"{config.localizer} does not read a drawn Code 128; try the default localizer and size"
        )
    return f"{config.localizer} with {config.decoder} reads a drawn code"


def _picamera2(config: Config) -> str:
    try:
        import_picamera2()
    except EdgeError:
        if config.source.partition(":")[0] == "camera":
            raise
        raise _Note("not usable here, and needed only for a Pi camera") from None
    return f"imports with NumPy {np.__version__}"


def _daemon(config: Config, daemon: _Summary) -> str:
    if daemon is None:
        if os.access(config.log.path, os.R_OK) and is_being_written(config.log.path):
            raise EdgeError("one is running, but does not answer; run doctor as its user, or restart it")
        raise _Note(f"none is running on {config.log.path}")
    if daemon["faults"]:
        raise EdgeError("; ".join(daemon["faults"]))
    if daemon["warnings"]:
        raise _Note("; ".join(daemon["warnings"]))
    return "running, without a fault"


def _pin(config: Config, daemon: _Summary) -> str:
    name = f"trigger.gpio {config.trigger.gpio}"
    if daemon:
        for fault in daemon["faults"]:
            if name in fault:
                raise EdgeError(fault)
        return "the running daemon watches it"
    with TemporaryDirectory() as folder, chdir(folder):  # lgpio must make a pipe in the working folder.
        if pin_is_active(config.trigger):
            raise _Note(f"{name} is active now; if no sensor is covered, check the wiring and trigger.edge")
    return f"{name} is free, and idle"


def _source(config: Config, daemon: _Summary) -> str:
    source = find_source(config)
    if source.is_device and daemon:  # It holds the camera, and under systemd may be denied what we are not.
        if daemon["source_fault"] or not daemon["frames"]:
            raise EdgeError(f"the running daemon says: {daemon['source_fault'] or 'no frame has come yet'}")
        return f"the running daemon reads {daemon['frames_a_second']:.1f} frames a second"
    started = time.monotonic()
    try:
        with source.open() as frames:
            frame = next(frames, EdgeError("it opens, but gives no frame; check its cable or address"))
            if isinstance(frame, EdgeError):
                raise frame
            height, width = frame.image.shape
            frame.release()
    except EdgeError as error:
        raise EdgeError(f"{without_secrets(config.source)}: {error}") from None
    return f"{source.name} gave a frame of {width}×{height} in {time.monotonic() - started:.1f} s"


def _log(config: Config) -> str:
    path = config.log.path.absolute()
    folder = next(parent for parent in path.parents if parent.exists())
    for needed in (folder, path) if path.exists() else (folder,):
        if not os.access(needed, os.W_OK):
            raise EdgeError(f"{needed} is read-only to this user; run as the service's user, or give --log")
    free = shutil.disk_usage(folder).free / 1e6
    if free < 10:
        raise EdgeError(f"the disk under {folder} is full; free some space")
    if not path.exists():
        return f"{path} can be created; {free:.0f} MB free"
    try:
        with file.reading(path) as connection:
            file.check_integrity(connection)
            return f"{path} is sound, up to event {file.last_seq(connection)}; {free:.0f} MB free"
    except sqlite3.Error as error:
        raise EdgeError(f"{path}: {error}; `edge run` salvages it on meeting the damage") from None


def _record(config: Config) -> str:
    Rules(config.record)  # Which reads the lists.
    return ", ".join(code.name for code in config.record.codes)


def _clock() -> str:
    if not is_synchronised():
        raise _Note(
            "not synchronised, which events will say; `sudo timedatectl set-ntp true` needs a network"
        )
    return "synchronised"


def _output(config: Config, settings: OutputConfig, daemon: _Summary) -> str:
    if state := daemon and daemon["outputs"].get(settings.name):
        if state["fault"]:
            raise EdgeError(
                f"the running daemon says: {state['fault']}; {state['backlog']} events are waiting"
            )
        if settings.type in ("tcp", "serial", "gpio"):  # The daemon has these to itself.
            return f"in use by the running daemon; {state['backlog']} events are waiting"
    try:
        with closing(settings.create(Site(config.device, "doctor"))) as output:
            output.probe()
    except OSError as error:
        raise EdgeError(f"{error}; check that the receiver is up, and the address and login here") from None
    return "ready"
