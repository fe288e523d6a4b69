"""Work is counted in steps. One step is about the first rung of a clear code."""

# How much of each kind of work makes a step. Networks are reckoned as on Arm, where they cost several times
# more than on a PC.
KNOTS_A_STEP = 250
MODULES_A_STEP = 3_000
STRIP_PIXELS_A_STEP = 15_000
DECODED_PIXELS_A_STEP = 10_000
RESTORED_PIXELS_A_STEP = 1_000
MARKED_PIXELS_A_STEP = 2_200
EQUALIZED_MODULES_A_STEP = 1_000
RESTORED_SAMPLES_A_STEP = 400
COMPARED_CHARACTERS_A_STEP = 150_000

_ON_A_SMALL_FRAME = 62.5  # Steps at 640×480: about 45 first rungs, or two or three whole climbs.
_SMALL_FRAME = 640 * 480
_FRAME_PIXELS_A_STEP = 15_000  # A larger frame takes longer to search, and so may take longer to read.
_ON_A_NEW_ROUND = 26  # Steps for one whole climb, whatever the round before has wasted.
_KEPT_FOR_LATER_RUNGS = 0.25  # Of the allowance, so that many first rungs cannot take it all.
_EARNED_BY_A_READ = 8  # Steps; where there is one code, there tend to be more.
_RETURN_ON_LATER_RUNGS = 3  # Times their cost, since they then pay on this frame.
_MOST_RETURN = 45  # Steps; one costly read must not pay for a wall of look-alikes.


class Allowance:
    """The steps that a frame may still spend in vain, which bounds the time for a frame of look-alikes."""

    def __init__(self, pixels: int) -> None:
        self.left = _ON_A_SMALL_FRAME + max(pixels - _SMALL_FRAME, 0) / _FRAME_PIXELS_A_STEP
        self.begin_round()

    def begin_round(self) -> None:
        """Before another kind of attempt."""
        self.left = max(self.left, _ON_A_NEW_ROUND)
        self._kept = _KEPT_FOR_LATER_RUNGS * self.left

    def admits_first_rung(self) -> bool:
        return self.left > self._kept

    def spend(self, steps: float) -> None:
        self.left -= steps

    def reward(self, on_later_rungs: float) -> None:
        """A read gives back what it took, and more."""
        self.left += (
            _EARNED_BY_A_READ + on_later_rungs + min(_RETURN_ON_LATER_RUNGS * on_later_rungs, _MOST_RETURN)
        )
