"""An attempt at a code, and its way up a table of rungs."""

import math
from collections.abc import Callable, Iterator, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from edge.decode import Decoder
from edge.formats import Kind
from edge.frames import Gray
from edge.geometry import Corners, Quad
from edge.results import LIKELY_SCORE, SURE_SCORE, Read, Region, RegionTrace, RungRun
from edge.settings import Restore

Turns = Iterator[list[Read]]
"""Work in small pieces, each giving its reads. Between two turns, the schedule may serve other regions."""


class Depth(IntEnum):
    """How far up its ladder an attempt may go."""

    GLANCE = 0
    """The cheap rungs, and more only where they see a code."""
    USUAL = 1
    FULL = 2
    """Also the rungs that seldom pay."""


class Attempt(NamedTuple):
    corners: Corners
    kind: Kind
    depth: Depth
    most_steps: float = math.inf
    """The work that it may take after its first turn."""

    @classmethod
    def at(cls, region: Region) -> "Attempt":
        """As deep as the localizer's confidence warrants."""
        depth = Depth((region.score >= LIKELY_SCORE) + (region.score >= SURE_SCORE))
        return cls(region.corners, region.kind, depth)


class Rung(NamedTuple):
    """A row of a ladder's table."""

    depth: Depth
    """Shallower attempts leave it out."""
    applies: Callable[[Any], object]
    """Whether it can help, from what the climb has learned so far."""
    cost: float
    """Its usual steps. An attempt with fewer left leaves it out."""
    run: Callable[[Any], Turns]


def always(_: object) -> bool:
    return True


class Shared(NamedTuple):
    """What all climbs on one frame share."""

    frame: Gray
    decoder: Decoder
    restore: Restore = "auto"
    keep_pictures: bool = False


class Climb:
    """One attempt's state. Each ladder adds what its rungs learn, and takes its tables in `turns`."""

    def __init__(self, shared: Shared, attempt: Attempt, trace: RegionTrace) -> None:
        self.frame, self.decoder, self.restore, self._keep_pictures = shared
        self.attempt, self.depth, self.trace = attempt, attempt.depth, trace
        self.quad = Quad(attempt.corners)
        self.run = RungRun("")
        """The rung at work."""
        self.steps = 0.0
        """The work so far, counted and not timed, so that every machine gives the same reads."""
        self.steps_left = math.inf
        self.refused_a_value = False
        """Whether something was decoded that could not be trusted."""

    def turns(self) -> Turns:
        raise NotImplementedError

    def ascend(self, rungs: Mapping[str, Rung]) -> Turns:
        for name, rung in rungs.items():
            if self.depth >= rung.depth and rung.cost <= self.steps_left and rung.applies(self):
                self.run = RungRun(name)
                self.trace.rungs.append(self.run)
                yield from rung.run(self)

    @property
    def rung(self) -> str:
        """For `Read.rung`: the name of the rung at work, up to a slash."""
        return self.run.name.partition("/")[0]

    def spend(self, steps: float) -> None:
        """Each turn counts as one step. A rung adds the work that grows with its region."""
        self.steps += steps
        self.steps_left -= steps
        self.run.steps += steps

    def show(self, picture: Gray) -> None:
        """Note a picture that the rung at work looks at, for `edge scan --explain --draw`."""
        if self._keep_pictures:
            self.run.pictures.append(picture.copy())
