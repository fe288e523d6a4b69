"""The Reader: locate, then take each region up its ladder."""

import math
import time
import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from edge.decode import create_decoder
from edge.errors import EdgeError
from edge.frames import Gray, to_gray
from edge.ladder.climb import Attempt, Shared
from edge.ladder.diagnosis import trace_of_darkness
from edge.ladder.lone_code import lone_code_attempts
from edge.ladder.schedule import Schedule
from edge.locate import MAX_REGIONS, create_localizer
from edge.results import Located, Read, Region, RegionTrace, Scan
from edge.settings import Settings

if TYPE_CHECKING:
    from PIL.Image import Image

    from edge.pictures import PathLike

    Picture = NDArray[Any] | Image | PathLike | bytes | BinaryIO

LIMIT_REACHED = f"the limit of {MAX_REGIONS:,} codes a picture was reached, so some may be missing; cut it up"


class Reader:
    """Reads the codes in gray, BGR or BGRA arrays, PIL images and files. Several threads may share one.

    The keywords are the fields of `edge.settings.Settings`.
    """

    def __init__(self, **keywords: Any) -> None:
        self.settings = Settings(**keywords)
        self._localizer = create_localizer(self.settings)
        self._decoder = create_decoder(self.settings)

    def locate(self, image: "Picture") -> list[Region]:
        """The places that may hold a code, best first."""
        return self.locate_with_doubts(image).regions

    def locate_with_doubts(self, image: "Picture") -> Located:
        """Also the weak candidates, which `read` tries briefly."""
        return self._localizer(_only_page(image))

    def read(self, image: "Picture") -> list[Read]:
        """One read for each code. Of a file with several pages, those of every page in turn."""
        reads = []
        for page in _pages(image):
            scan = self.scan(page)
            reads += scan.reads
            if scan.reached_limit:
                warnings.warn(LIMIT_REACHED, stacklevel=2)
        return reads

    def scan(self, image: "Picture", budget_ms: float | None = None, keep_pictures: bool = False) -> Scan:
        """The reads, with the regions, the trace and the time of each stage.

        `budget_ms` replaces the Reader's own. `keep_pictures` puts what each rung looked at into the trace.
        """
        began = time.perf_counter()
        frame = _only_page(image)
        converted = time.perf_counter()
        regions, weak = self._localizer(frame)
        located = time.perf_counter()
        schedule = self._schedule(frame, began, budget_ms, keep_pictures)
        trace = schedule.read([Attempt.at(region) for region in regions], weak)
        if not any(each.reads for each in trace):
            trace += schedule.read(lone_code_attempts(frame, regions))
        seconds = {
            "gray": converted - began,
            "locate": located - converted,
            "decode": time.perf_counter() - located,
        }
        reads = [read for each in trace for read in each.reads]
        # Most other candidates are no codes, so they are told of only where there is nothing else to tell.
        others = [
            each for each in trace[len(regions) :] if each.reads or (each.rungs and not (reads or regions))
        ]
        stage_ms = {stage: 1000 * each for stage, each in seconds.items()}
        trace = trace[: len(regions)] + others or trace_of_darkness(frame)
        return Scan(reads, regions, stage_ms, trace, len(regions) >= MAX_REGIONS)

    def read_regions(
        self,
        image: "Picture",
        regions: Sequence[Region],
        budget_ms: float | None = None,
        doubts: Sequence[Region] = (),
    ) -> list[list[Read]]:
        """The reads of each region, then of each weak candidate. `budget_ms` replaces the Reader's own."""
        attempts = [Attempt.at(region) for region in regions]
        return [each.reads for each in self.attempt(image, attempts, budget_ms, doubts)]

    def attempt(
        self,
        image: "Picture",
        attempts: Sequence[Attempt],
        budget_ms: float | None = None,
        weak: Sequence[Region] = (),
    ) -> list[RegionTrace]:
        """What came of each attempt, at the depth that it names, and then of each weak candidate."""
        return self._schedule(_only_page(image), time.perf_counter(), budget_ms).read(attempts, weak)

    def _schedule(
        self, frame: Gray, began: float, budget_ms: float | None, keep_pictures: bool = False
    ) -> Schedule:
        budget_ms = self.settings.budget_ms if budget_ms is None else budget_ms
        deadline = math.inf if budget_ms is None else began + budget_ms / 1000
        return Schedule(Shared(frame, self._decoder, self.settings.restore, keep_pictures), deadline)


def _pages(image: "Picture") -> Iterator[Gray]:
    if isinstance(image, np.ndarray):
        return iter([image])
    from edge.pictures import pages_of  # Here, so that a camera's frames need no Pillow.

    return pages_of(image)


def _only_page(image: "Picture") -> Gray:
    pages = _pages(image)
    first = next(pages)
    if next(pages, None) is not None:
        raise EdgeError("this file has several pages; use `read`, or take each from edge.pictures.load_pages")
    return to_gray(first)
