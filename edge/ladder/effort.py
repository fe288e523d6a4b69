"""The work done on a frame. It is counted and not timed, so that every machine gives the same reads."""

# What is as much work as one cheap step, such as the first rung of a clear code. Networks are reckoned as
# on Arm, where they cost several times more than on a PC.
KNOTS_A_STEP = 250
MODULES_A_STEP = 3_000
DECODED_PIXELS_A_STEP = 40_000
RESTORED_PIXELS_A_STEP = 1_000
RESTORED_SAMPLES_A_STEP = 400


class Effort:
    """Each step counts 1, and rungs that grow with their region add to that."""

    def __init__(self) -> None:
        self.steps = 0.0

    def spend(self, steps: float) -> None:
        self.steps += steps
