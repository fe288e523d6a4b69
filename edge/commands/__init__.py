"""The `edge` command. Each subcommand is a module, imported only when it is needed."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import NoReturn

import click

from edge.errors import EdgeError
from edge.text import printable

_SUBCOMMANDS = ("scan", "run", "log", "doctor")


@contextmanager
def importing() -> Iterator[None]:
    """Imports make no garbage, and searching them for some takes a twentieth of a short run."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUBCOMMANDS:
            return None
        with importing():
            return import_module(f"edge.commands.{cmd_name}").command


@click.group("edge", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="barcode-edge")
def _edge() -> None:
    """Read barcodes from pictures, video and cameras."""


def main() -> NoReturn:
    # Our matrices are tiny, and BLAS's threads spin as NumPy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = run_command(_edge)
    # Commands close what they open, and taking Python apart would add a tenth to the scan of one photo.
    _flush_or_abandon_output()
    os._exit(status)


def run_command(command: click.Command) -> int:
    """Run it for its exit status, turning whatever a user can cause into one line."""
    try:
        status = command.main(standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return 1
    except (click.Abort, KeyboardInterrupt):
        return 130
    except (EdgeError, OSError, MemoryError) as error:
        if not isinstance(error, BrokenPipeError):
            complain(str(error) or "out of memory")
        _flush_or_abandon_output()
        return 1
    return status or 0


def complain(message: object) -> None:
    click.echo(f"edge: {printable(str(message))}", err=True)


def _flush_or_abandon_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again on its way out, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
