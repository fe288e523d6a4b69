"""The order in which regions climb: every region's cheap rung before any costly one."""

import math
import time
from collections import deque
from collections.abc import Sequence
from functools import partial
from itertools import islice

from edge.formats import FORMATS, Kind
from edge.geometry import Quad
from edge.ladder.attempts import RETRIES, weak_attempt
from edge.ladder.climb import Attempt, Climb, Shared
from edge.ladder.diagnosis import Remains
from edge.ladder.found import Found
from edge.ladder.linear import LinearClimb
from edge.ladder.linear.rows import neighbours
from edge.ladder.matrix import MatrixClimb
from edge.ladder.steps import Allowance
from edge.results import Diagnosis, Read, Region, RegionTrace

CLIMBS: dict[Kind, type[Climb]] = {"linear": LinearClimb, "matrix": MatrixClimb}
_SETTLED_COVER: dict[Kind, float] = {"linear": 0.8, "matrix": 0.5}
"""A region is done with when reads cover this share of it. A linear one may hold a stack of labels."""
_OPEN_COVER = (
    0.25  # A region that reads cover less than this is unread; neighbours' corners overlap a little.
)
_MOST_CLIMBING = 32  # Regions at once; each holds its samples in memory.
_USUAL_CLIMB = 15  # Steps. No more climbs begin than the allowance can finish.
_MOST_RETRIED = 8  # Unread regions, the best first.
_WEAK_IN_VAIN = 3  # Weak candidates that any frame may try.
_WEAK_EARNED_BY_A_READ = 2  # More of them; on a rack of small codes, most are weak.


class _Entry:
    """A climb's place in the queues."""

    def __init__(self, climb: Climb, owner: int) -> None:
        self.climb, self.turns, self.owner = climb, climb.turns(), owner
        self.cover, self.reads_seen = 0.0, 0
        self.later_steps = 0.0
        """Those after its first turn, since its last read."""


class Schedule:
    """The work on one frame."""

    def __init__(self, shared: Shared, deadline: float = math.inf) -> None:
        self._shared, self._frame, self._deadline = shared, shared.frame, deadline
        self._kinds = {FORMATS[name].kind for name in shared.decoder.formats}
        self._found = Found(shared.frame, shared.decoder.formats)
        self._allowance = Allowance(shared.frame.size)
        self._fresh: deque[_Entry] = deque()
        self._traces: list[RegionTrace] = []
        # By the index of their trace:
        self._interrupted: set[int] = set()
        self._refused: set[int] = set()

    def read(self, attempts: Sequence[Attempt], weak: Sequence[Region] = ()) -> list[RegionTrace]:
        """What came of each attempt, and then of each weak candidate.

        A code that several regions hold belongs to the first that reads it.
        """
        first = len(self._traces)
        self._traces += (RegionTrace(each.corners, each.kind) for each in attempts)
        self._traces += (RegionTrace(each.corners, each.kind) for each in weak)
        self._allowance.begin_round()
        for owner, attempt in enumerate(attempts, first):
            self._enter(attempt, owner)
        self._run()

        self._allowance.begin_round()
        self._enter_retries(attempts, first)
        self._run_with_weak(weak, first + len(attempts))

        for trace, reads in zip(self._traces, self._found.by_owner(len(self._traces)), strict=True):
            trace.reads = reads
        for owner, trace in enumerate(self._traces[first:], first):
            if not trace.reads:
                self._note_why_unread(trace, owner)
        return self._traces[first:]

    def _enter(self, attempt: Attempt, owner: int) -> None:
        if attempt.kind in self._kinds:
            self._fresh.append(
                _Entry(CLIMBS[attempt.kind](self._shared, attempt, self._traces[owner]), owner)
            )

    def _is_open(self, place: Attempt | Region) -> bool:
        return self._found.cover(Quad(place.corners)) < _OPEN_COVER

    def _enter_retries(self, attempts: Sequence[Attempt], first_owner: int) -> None:
        reads = self._found.by_owner(len(self._traces))
        unread = (
            (owner, each)
            for owner, each in enumerate(attempts, first_owner)
            if not reads[owner] and self._is_open(each)
        )
        if retried := dict(islice(unread, _MOST_RETRIED)):
            for retry in RETRIES.values():
                for index, attempt in retry(self._frame, list(retried.values())):
                    self._enter(attempt, list(retried)[index])

    def _run_with_weak(self, weak: Sequence[Region], first_owner: int) -> None:
        tried = 0
        while True:
            most = min(len(weak), _WEAK_IN_VAIN + _WEAK_EARNED_BY_A_READ * len(self._found))
            for owner, candidate in enumerate(weak[tried:most], first_owner + tried):
                if self._is_open(candidate):
                    self._enter(weak_attempt(candidate, len(self._found)), owner)
            self._run()
            if most == tried:
                return
            tried = most

    def _run(self) -> None:
        waiting: deque[_Entry] = deque()
        climbing: deque[_Entry] = deque()
        while (began := time.perf_counter()) < self._deadline:
            is_first = bool(self._fresh) and self._allowance.admits_first_rung()
            if is_first:
                entry, queue = self._fresh.popleft(), waiting
            elif waiting and len(climbing) < min(self._allowance.left / _USUAL_CLIMB, _MOST_CLIMBING):
                entry, queue = waiting.popleft(), climbing
            elif climbing and self._allowance.left > 0:
                entry, queue = climbing.popleft(), climbing
            else:
                climbing.clear()  # These had their fair share, so what they show is the better reason.
                break
            if self._take_turn(entry, is_first):
                queue.append(entry)
            entry.climb.run.ms += 1000 * (time.perf_counter() - began)
            if entry.climb.refused_a_value:
                self._refused.add(entry.owner)
        self._interrupted.update(entry.owner for entry in (*self._fresh, *waiting, *climbing))
        self._fresh.clear()

    def _take_turn(self, entry: _Entry, is_first: bool) -> bool:
        """False once the climb is over."""
        climb = entry.climb
        if entry.reads_seen != len(self._found):
            entry.cover, entry.reads_seen = self._found.cover(climb.quad), len(self._found)
        if entry.cover >= _SETTLED_COVER[climb.attempt.kind]:
            return False
        before = climb.steps
        reads = next(entry.turns, None)
        if reads is None:
            return False
        climb.spend(1)
        self._allowance.spend(climb.steps - before)
        entry.later_steps += 0 if is_first else climb.steps - before
        for read in reads:
            if self._found.add(read, entry.owner):
                self._follow_up(read, entry)
        climb.steps_left = climb.attempt.most_steps - entry.later_steps
        return climb.steps_left > 0

    def _follow_up(self, read: Read, entry: _Entry) -> None:
        self._allowance.reward(entry.later_steps)
        entry.later_steps = 0
        if FORMATS[read.format].kind == "linear":
            for attempt in neighbours(self._frame, read.corners):
                self._enter(attempt, entry.owner)

    def _note_why_unread(self, trace: RegionTrace, owner: int) -> None:
        quad = Quad(trace.corners)
        read, stands = self._found.read_in(quad)
        if read and stands:
            if read.format not in self._shared.decoder.formats:
                trace.diagnose = partial(Diagnosis, "format not wanted", read.pixels_per_module, read.format)
        elif trace.kind not in self._kinds:
            trace.diagnose = partial(Diagnosis, "format not wanted")
        elif owner in self._interrupted or not trace.rungs:
            trace.diagnose = partial(Diagnosis, "out of time")
        else:
            trace.diagnose = Remains(
                self._frame, quad, trace.kind, bool(read) or owner in self._refused
            ).diagnose
