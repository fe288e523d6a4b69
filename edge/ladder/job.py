"""What the rungs of one frame share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from edge.decode import Decoder
from edge.frames import Gray
from edge.ladder.effort import Effort
from edge.results import Read, Region
from edge.settings import Settings


@dataclass(frozen=True)
class Job:
    settings: Settings
    decoder: Decoder
    effort: Effort = field(default_factory=Effort)


Steps = Iterator[list[Read]]
"""One rung of work a step, cheapest first, each giving its reads."""

Climb = Callable[[Gray, Region, Job], Steps]
