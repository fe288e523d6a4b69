"""The order in which regions climb: every region's cheap rung before any costly one."""

import time
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import islice

from edge.formats import FORMATS
from edge.frames import Gray
from edge.ladder import linear, matrix
from edge.ladder.attempts import Attempt, attempt_at_doubt, second_chances
from edge.ladder.effort import Allowance
from edge.ladder.found import Found, Outline
from edge.ladder.job import Climb, Job, Steps
from edge.ladder.linear.rows import neighbours
from edge.results import Kind, Read, Region

_CLIMBS: dict[Kind, Climb] = {"linear": linear.climb, "matrix": matrix.climb}
_SETTLED_COVER: dict[Kind, float] = {"linear": 0.8, "matrix": 0.5}
_CLIMBING_AT_ONCE = 32  # Each holds its samples in memory.
_USUAL_CLIMB = 15
_MOST_SECOND_CHANCES = 8
_MOST_DOUBTS_IN_VAIN, _DOUBTS_EARNED_BY_A_READ = 3, 2


class _Climber:
    def __init__(self, attempt: Attempt, steps: Steps) -> None:
        region, self.owner, self.most_spent = attempt
        self.kind, self.outline, self.steps = region.kind, Outline(region.corners), steps
        self.cover, self.reads_seen = 0.0, 0
        self.spent = 0.0
        """On later rungs, since its last read."""


class Schedule:
    """The work on one frame."""

    def __init__(self, frame: Gray, job: Job, deadline: float | None) -> None:
        self._frame, self._job, self._deadline = frame, job, deadline
        self._kinds = {FORMATS[name].kind for name in job.decoder.formats}
        self._found = Found(frame, job.decoder.formats)
        self._fresh: deque[_Climber] = deque()
        self._allowance = Allowance(frame.size)

    def read(self, regions: Sequence[Region], doubts: Sequence[Region] = ()) -> list[list[Read]]:
        """The reads of each region, and then of each doubtful one, which is tried last.

        A code that several regions hold belongs to the first that reads it.
        """
        attempts = [Attempt(region, owner) for owner, region in enumerate(regions)]
        self._allowance.renew()
        self._enter(attempts)
        self._run()

        reads = self._found.by_owner(len(regions))
        unread = (each for each in attempts if not reads[each.owner] and self._is_open(each.region))
        self._allowance.renew()
        self._enter(second_chances(self._frame, list(islice(unread, _MOST_SECOND_CHANCES))))
        self._run_with_doubts(doubts, len(regions))
        return self._found.by_owner(len(regions) + len(doubts))

    def _is_open(self, region: Region) -> bool:
        return self._found.cover(Outline(region.corners)) < 0.1

    def _enter(self, attempts: Iterable[Attempt]) -> None:
        for attempt in attempts:
            if (kind := attempt.region.kind) in self._kinds:
                self._fresh.append(_Climber(attempt, _CLIMBS[kind](self._frame, attempt.region, self._job)))

    def _run_with_doubts(self, doubts: Sequence[Region], first_owner: int) -> None:
        tried = 0
        while True:
            most = min(len(doubts), _MOST_DOUBTS_IN_VAIN + _DOUBTS_EARNED_BY_A_READ * len(self._found))
            self._enter(
                attempt_at_doubt(doubt, owner, len(self._found))
                for owner, doubt in enumerate(doubts[tried:most], first_owner + tried)
                if self._is_open(doubt)
            )
            self._run()
            if most == tried:
                return
            tried = most

    def _run(self) -> None:
        waiting: deque[_Climber] = deque()
        climbing: deque[_Climber] = deque()
        while self._deadline is None or time.perf_counter() < self._deadline:
            is_first = bool(self._fresh) and self._allowance.admits_first_rung()
            if is_first:
                climber, queue = self._fresh.popleft(), waiting
            elif waiting and len(climbing) < min(self._allowance.left / _USUAL_CLIMB, _CLIMBING_AT_ONCE):
                climber, queue = waiting.popleft(), climbing
            elif climbing and self._allowance.left > 0:
                climber, queue = climbing.popleft(), climbing
            else:
                self._fresh.clear()
                return
            if self._step(climber, is_first):
                queue.append(climber)

    def _step(self, climber: _Climber, is_first: bool) -> bool:
        """False once the region is done with."""
        if climber.reads_seen != len(self._found):
            climber.cover, climber.reads_seen = self._found.cover(climber.outline), len(self._found)
        if climber.cover >= _SETTLED_COVER[climber.kind]:
            return False
        before = self._job.effort.steps
        reads = next(climber.steps, None)
        if reads is None:
            return False
        spent = 1 + self._job.effort.steps - before
        self._allowance.spend(spent)
        climber.spent += 0 if is_first else spent
        for read in reads:
            if self._found.add(read, climber.owner):
                self._follow_up(read, climber)
        return climber.spent < climber.most_spent

    def _follow_up(self, read: Read, climber: _Climber) -> None:
        self._allowance.reward(climber.spent)
        climber.spent = 0
        if FORMATS[read.format].kind == "linear":
            self._enter(Attempt(each, climber.owner) for each in neighbours(self._frame, read.corners))
