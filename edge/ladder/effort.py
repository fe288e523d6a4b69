"""The work done on a frame. It is counted and not timed, so that every machine gives the same reads."""

# What is as much work as one cheap step, such as the first rung of a clear code. Networks are reckoned as
# on Arm, where they cost several times more than on a PC.
KNOTS_A_STEP = 250
MODULES_A_STEP = 3_000
STRIP_PIXELS_A_STEP = 15_000
DECODED_PIXELS_A_STEP = 10_000
RESTORED_PIXELS_A_STEP = 1_000
RESTORED_SAMPLES_A_STEP = 400

_ON_ANY_FRAME, _PIXELS_A_STEP, _LEAST_PIXELS = 42, 15_000, 640 * 480
_ON_A_NEW_ATTEMPT = 26
_LATER_SHARE = 0.25
_EARNED_BY_A_READ, _RETURN_ON_LATER_RUNGS, _MOST_RETURN = 8, 3, 45


class Effort:
    """Each step counts 1, and rungs that grow with their region add to that."""

    def __init__(self) -> None:
        self.steps = 0.0

    def spend(self, steps: float) -> None:
        self.steps += steps


class Allowance:
    """The effort that a frame may still spend in vain, which bounds the time for a frame of look-alikes."""

    def __init__(self, pixels: int) -> None:
        self.left = _ON_ANY_FRAME + max(pixels, _LEAST_PIXELS) / _PIXELS_A_STEP
        self.renew()

    def renew(self) -> None:
        """Before another kind of attempt, which must not starve for what the last one wasted."""
        self.left = max(self.left, _ON_A_NEW_ATTEMPT)
        self._kept_for_later_rungs = _LATER_SHARE * self.left

    def admits_first_rung(self) -> bool:
        return self.left > self._kept_for_later_rungs

    def spend(self, steps: float) -> None:
        self.left -= steps

    def reward(self, on_later_rungs: float) -> None:
        """A read gives back what it took, and more if it shows that later rungs pay on this frame."""
        self.left += (
            _EARNED_BY_A_READ + on_later_rungs + min(_RETURN_ON_LATER_RUNGS * on_later_rungs, _MOST_RETURN)
        )
