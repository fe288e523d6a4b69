"""The order in which regions climb: every region's cheap rung before any costly one."""

import math
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, islice

from edge.formats import FORMATS
from edge.frames import Gray
from edge.ladder import linear, matrix
from edge.ladder.effort import Allowance
from edge.ladder.found import Found, Outline
from edge.ladder.job import Climb, Job, Steps
from edge.ladder.linear.pose import Pose, joined_halves
from edge.ladder.linear.rows import neighbours
from edge.ladder.linear.stacked import has_layers
from edge.ladder.linear.strip import Strip
from edge.results import CROWD, DOUBTFUL_SCORE, LIKELY_SCORE, SURE_SCORE, Kind, Read, Region

_CLIMBS: dict[Kind, Climb] = {"linear": linear.climb, "matrix": matrix.climb}
_SETTLED_COVER: dict[Kind, float] = {"linear": 0.8, "matrix": 0.5}
_CLIMBING_AT_ONCE = 32  # Each holds its samples in memory.
_USUAL_CLIMB = 15
_MOST_SECOND_CHANCES = 8
_OBLONG = 1.5
_MOST_DOUBTS_IN_VAIN, _EFFORT_ON_A_DOUBT = 3, 10
_LEAST_FOR_MORE_RUNGS = 0.6


class _Climber:
    def __init__(self, region: Region, steps: Steps, owner: int, most_spent: float) -> None:
        self.kind, self.outline = region.kind, Outline(region.corners)
        self.steps, self.owner, self.most_spent = steps, owner, most_spent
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
        self._allowance.renew()
        for owner, region in enumerate(regions):
            self._enter(region, owner)
        self._run()
        self._allowance.renew()
        reads = self._found.by_owner(len(regions))
        unread = list(
            islice(
                (
                    (owner, each)
                    for owner, each in enumerate(regions)
                    if not reads[owner] and self._is_open(each)
                ),
                _MOST_SECOND_CHANCES,
            )
        )
        for (owner, one), (_, other) in combinations(unread, 2):
            if one.kind == other.kind == "linear" and (whole := joined_halves(one.corners, other.corners)):
                self._enter(replace(one, corners=whole), owner)
        for owner, region in unread:
            self._enter_as_other_kind(region, owner)
        self._try_doubts(doubts, len(regions))
        return self._found.by_owner(len(regions) + len(doubts))

    def _is_open(self, region: Region) -> bool:
        return self._found.cover(Outline(region.corners)) < 0.1

    def _enter(self, region: Region, owner: int, most_spent: float = math.inf) -> None:
        if region.kind in self._kinds:
            steps = _CLIMBS[region.kind](self._frame, region, self._job)
            self._fresh.append(_Climber(region, steps, owner, most_spent))

    def _try_doubts(self, doubts: Sequence[Region], first_owner: int) -> None:
        """A few, and two more for each read."""
        tried = 0
        while True:
            most = min(len(doubts), _MOST_DOUBTS_IN_VAIN + 2 * len(self._found))
            for index in range(tried, most):
                if self._is_open(doubts[index]):
                    self._enter_doubt(doubts[index], first_owner + index)
            self._run()
            if most == tried:
                return
            tried = most

    def _enter_doubt(self, doubt: Region, owner: int) -> None:
        if len(self._found) >= CROWD:
            self._enter(replace(doubt, score=LIKELY_SCORE), owner)
        elif doubt.kind == "linear":
            self._enter(replace(doubt, score=DOUBTFUL_SCORE), owner, _EFFORT_ON_A_DOUBT)
        elif doubt.score >= _LEAST_FOR_MORE_RUNGS:
            self._enter(replace(doubt, score=LIKELY_SCORE), owner, _EFFORT_ON_A_DOUBT)
        else:
            self._enter(replace(doubt, score=DOUBTFUL_SCORE), owner, most_spent=0)

    def _enter_as_other_kind(self, region: Region, owner: int) -> None:
        """An oblong matrix code can pass for a linear one, and noisy or stacked bars for a matrix."""
        a, b, c, d = region.corners
        if region.kind == "linear":
            if region.score >= SURE_SCORE and has_layers(Strip(self._frame, Pose.of(region.corners))):
                self._enter(Region(region.corners, "matrix", LIKELY_SCORE), owner)
            else:
                self._enter(Region(region.corners, "matrix", DOUBTFUL_SCORE), owner, most_spent=0)
        else:
            for corners in (a, b, c, d), (b, c, d, a):
                pose = Pose.of(corners)
                if region.score >= SURE_SCORE and abs(pose.across) > _OBLONG * pose.height:
                    self._enter(Region(corners, "linear", region.score), owner)
                elif pose.faces_bars(self._frame):
                    self._enter(Region(corners, "linear", DOUBTFUL_SCORE), owner)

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
            for neighbour in neighbours(self._frame, read.corners):
                self._enter(neighbour, climber.owner)
