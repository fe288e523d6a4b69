"""What the rungs of one frame share."""

from collections.abc import Callable, Iterator

from edge.decode import Decoder
from edge.frames import Gray
from edge.ladder.effort import Effort
from edge.results import Read, Region
from edge.settings import Settings


class Job:
    def __init__(self, settings: Settings, decoder: Decoder) -> None:
        self.settings, self.decoder, self.effort = settings, decoder, Effort()


Steps = Iterator[list[Read]]
"""One rung of work a step, cheapest first, each giving its reads."""

Climb = Callable[[Gray, Region, Job], Steps]
