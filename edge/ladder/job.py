"""What the rungs of one frame share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from edge.decode import Decoder
from edge.frames import Gray
from edge.ladder.effort import Effort
from edge.results import Read, Region
from edge.settings import Settings

DOUBTFUL_SCORE, LIKELY_SCORE, SURE_SCORE = 0.3, 0.5, 0.8
"""A region below the likely score gets only the cheap rungs, and a sure one gets the costliest."""


@dataclass(frozen=True)
class Job:
    settings: Settings
    decoder: Decoder
    effort: Effort = field(default_factory=Effort)


Steps = Iterator[list[Read]]
"""One rung of work a step, cheapest first, each giving its reads."""

Climb = Callable[[Gray, Region, Job], Steps]
