"""A generator that runs in a child process, one item ahead of its reader.

A thread could not import beside the main one, and importing multiprocessing costs half of what it would save.
"""

import os
import pickle
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, NoReturn, TypeVar

from edge.errors import EdgeError

Item = TypeVar("Item")


@contextmanager
def in_child(items: Iterator[Item], job: str) -> Iterator[Iterator[Item]]:
    """`job` names the child in the error that its death gives. No item may be None."""
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        os.close(reading)
        _send(items, writing)
    os.close(writing)
    try:
        with os.fdopen(reading, "rb") as pipe:
            yield _receive(pipe, job)
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _send(items: Iterator[Item], writing: int) -> NoReturn:
    try:
        with os.fdopen(writing, "wb") as pipe:
            for item in items:
                pickle.dump(item, pipe, pickle.HIGHEST_PROTOCOL)
                pipe.flush()
            pickle.dump(None, pipe)
    finally:
        os._exit(0)


def _receive(pipe: BinaryIO, job: str) -> Iterator[Item]:
    try:
        while (item := pickle.load(pipe)) is not None:
            yield item
    except (EOFError, pickle.UnpicklingError):
        raise EdgeError(f"{job} was killed, perhaps for want of memory") from None
