"""How a label moves."""

from collections import deque

from edge.tracking.pixels.footage import Footage

_LEAST_STEP = 0.3  # Pixels a frame. Less is the error of a match.
_STEADY_CHANGE = 0.1  # A velocity that changes by a smaller share is averaged with the last.
_VELOCITIES_KEPT = 5
_TREMBLE = 4.0  # Pixels that a label at rest may be shaken by.
_LEAST_RUN = 0.15  # Share of the view that a label travels one way before that is its heading.
_LEAST_STRIDES = 2  # Of a run. One leap may be a false match.
_MOST_SWERVE = 0.02  # Share of its run by which a label on a belt strays from a straight line.


class Motion:
    def __init__(self, centre: complex, now: float) -> None:
        self.velocity: complex | None = None
        """In pixels a second; None until two frames have shown the label."""
        self.origin = self.centre = centre
        """Where it was first seen, and where last."""
        self.heading = 0j
        """The direction of its latest long run, which outlasts a stop; 0 if it has turned since."""
        self.crossed = 0.0
        """The share of the view that it has travelled in a straight line, as on a belt."""
        self.was_conveyed = False
        self.resting_since = now
        self._rest_place = self._run_start = centre
        self._swerve, self._strides = 0.0, 0
        self._velocities: deque[complex] = deque(maxlen=_VELOCITIES_KEPT)

    @property
    def is_conveyed(self) -> bool:
        return self.crossed >= _LEAST_RUN

    @property
    def travel(self) -> complex:
        return self.centre - self.origin

    def note(self, centre: complex, seconds: float, footage: Footage) -> None:
        """It has come to `centre` in so many seconds."""
        step, run = centre - self.centre, self.centre - self._run_start
        self.centre = centre
        velocity = step / seconds if abs(step) > _LEAST_STEP else 0j
        if self.velocity and abs(velocity / self.velocity - 1) < _STEADY_CHANGE:
            velocity = (velocity + self.velocity) / 2
        self.velocity = velocity
        self._velocities.append(velocity)
        if abs(centre - self._rest_place) <= _TREMBLE:
            return
        stride, self._rest_place, self.resting_since = centre - self._rest_place, centre, footage.now
        along = stride * abs(run) / run if abs(run) > _TREMBLE else abs(stride) + 0j
        if along.real < abs(along.imag):  # It has turned.
            self._run_start, self._swerve, self._strides = centre - stride, 0.0, 0
        else:
            self._swerve += along.imag
        run = centre - self._run_start
        self._strides += 1
        share = footage.share_of_view(run) if self._strides >= _LEAST_STRIDES else 0
        self.heading = run / abs(run) if share >= _LEAST_RUN else 0j
        self.crossed = share if abs(self._swerve) < _TREMBLE + _MOST_SWERVE * abs(run) else 0.0
        self.was_conveyed |= self.is_conveyed

    def keep_pace(self) -> None:
        """For a label that is lost on a belt. Its last matches, half hidden, are the least exact."""
        if self.is_conveyed and self.velocity:
            self.velocity = sorted(self._velocities, key=abs)[len(self._velocities) // 2]

    def stop_at(self, centre: complex, since: float) -> None:
        self.centre = self._rest_place = centre
        self.velocity, self.resting_since = 0j, since

    def displace(self, step: complex) -> None:
        """Its outline has been redrawn, with another centre."""
        self.origin += step
        self.centre += step
        self._rest_place += step
        self._run_start += step
