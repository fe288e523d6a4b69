"""An iterator that runs in a thread, ahead of its reader."""

import threading
from collections.abc import Iterator
from queue import Queue
from typing import TypeVar

Item = TypeVar("Item")


def run_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Starts at once. What `items` raises is raised to the reader, in its place."""
    made: Queue[tuple[Item] | BaseException | None] = Queue(1)

    def make() -> None:
        try:
            for item in items:
                made.put((item,))
            made.put(None)
        except BaseException as error:
            made.put(error)

    def take() -> Iterator[Item]:
        while isinstance(result := made.get(), tuple):
            yield result[0]
        if result:
            raise result

    # Not an executor's thread, which would hold up the exit while it waits for standard input.
    threading.Thread(target=make, daemon=True).start()
    return take()
