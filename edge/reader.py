"""The Reader: locate, then take each region up its ladder."""

import time
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from edge.decode import create_decoder
from edge.frames import Gray, to_gray
from edge.ladder.job import Job
from edge.ladder.lone_code import lone_code_regions
from edge.ladder.schedule import Schedule
from edge.locate import create_localizer
from edge.results import Read, Region, Scan
from edge.settings import Settings


class Reader:
    """Reads the codes in gray, BGR or BGRA arrays. Several threads may share one.

    The keywords are the fields of `edge.settings.Settings`.
    """

    def __init__(self, **keywords: Any) -> None:
        self.settings = Settings(**keywords)
        self._localizer = create_localizer(self.settings)
        self._decoder = create_decoder(self.settings)

    def locate(self, image: NDArray[Any]) -> list[Region]:
        """The places that may hold a code, best first."""
        return self._localizer(to_gray(image))

    def locate_with_doubts(self, image: NDArray[Any]) -> tuple[list[Region], list[Region]]:
        """Also the weaker candidates, which `read` tries briefly."""
        with_doubts = getattr(self._localizer, "with_doubts", None)
        return with_doubts(to_gray(image)) if with_doubts else (self.locate(image), [])

    def read(self, image: NDArray[Any]) -> list[Read]:
        """One read for each code."""
        return self.scan(image).reads

    def scan(self, image: NDArray[Any], budget_ms: float | None = None) -> Scan:
        """The reads, with the regions and the time of each stage. `budget_ms` replaces the Reader's own."""
        began = time.perf_counter()
        frame = to_gray(image)
        converted = time.perf_counter()
        regions, doubts = self.locate_with_doubts(frame)
        located = time.perf_counter()
        schedule = self._schedule(frame, began, budget_ms)
        by_region = schedule.read(regions, doubts)
        if not any(by_region):
            by_region = schedule.read(lone_code_regions(frame, regions))
        seconds = {
            "gray": converted - began,
            "locate": located - converted,
            "decode": time.perf_counter() - located,
        }
        reads = [read for reads in by_region for read in reads]
        return Scan(reads, regions, {stage: 1000 * each for stage, each in seconds.items()})

    def read_regions(
        self,
        image: NDArray[Any],
        regions: Sequence[Region],
        budget_ms: float | None = None,
        doubts: Sequence[Region] = (),
    ) -> list[list[Read]]:
        """The reads of each region, then of each doubt. `budget_ms` replaces the Reader's own."""
        return self._schedule(to_gray(image), time.perf_counter(), budget_ms).read(regions, doubts)

    def _schedule(self, frame: Gray, began: float, budget_ms: float | None) -> Schedule:
        budget_ms = self.settings.budget_ms if budget_ms is None else budget_ms
        deadline = None if budget_ms is None else began + budget_ms / 1000
        return Schedule(frame, Job(self.settings, self._decoder), deadline)
