"""Each output's place in the log, and what becomes of it when the output is renamed."""

import logging
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

_logger = logging.getLogger(__name__)


class Receiver(NamedTuple):
    output: str
    client: str = ""
    """An output that serves several clients keeps a place for each."""


def inherit(stored: Mapping[Receiver, int], gone: Collection[str], new: Sequence[str]) -> dict[Receiver, int]:
    """The places of new outputs, which are taken to be those that are gone, renamed.

    Each starts at the earliest of their places: a repeat can be dropped by its id, but a loss is for good.
    """
    places: dict[Receiver, int] = {}
    for name in new:
        for (output, client), seq in stored.items():
            if output in gone:
                heir = Receiver(name, client)
                places[heir] = min(seq, places.get(heir, seq))
        _logger.warning(
            "the output %r is new, and takes over the events that waited for %s",
            name,
            " and ".join(map(repr, sorted(gone))),
        )
    return places
