"""When a label is decoded next. One that stays unread, or keeps raising false alarms, gets less and less."""

from edge.tracking.pixels.footage import Footage

_LONGEST_GAP = 256  # Frames between two tries at an unread label.
_LONGEST_GAP_OF_CHECKS = 32  # Frames. A label that has been swapped waits no longer.
_THOROUGH_GAPS = {0, 8, 64, _LONGEST_GAP}  # The tries after other gaps are brief.
_DIMMED = 0.92  # Share of its best clarity below which something is over a label.
_CLEAR_AGAIN = 0.97
_MOST_FRESH_STARTS = 2


class Patience:
    def __init__(self) -> None:
        self.tries = 0
        self._gap = 0
        self._frame = 0
        self._clarity = 0.0
        self._centre = 0j
        self._is_dimmed = False
        self._fresh_starts = 0

    def renew(self) -> None:
        self._gap = 0

    def frames_since_try(self, footage: Footage) -> int:
        return footage.frames - self._frame

    def has_waited(self, footage: Footage) -> bool:
        return self.frames_since_try(footage) >= self._gap

    def is_thorough(self) -> bool:
        return self._gap in _THOROUGH_GAPS

    def note_clarity(self, clarity: float) -> None:
        """A label that comes out from under glare or cover gets a few brief tries in a row."""
        if clarity < _DIMMED * self._clarity:
            self._is_dimmed = True
        elif (
            self._is_dimmed
            and clarity > _CLEAR_AGAIN * self._clarity
            and self._fresh_starts < _MOST_FRESH_STARTS
        ):
            self._gap, self._is_dimmed, self._fresh_starts = min(self._gap, 1), False, self._fresh_starts + 1

    def is_clearer(self, clarity: float, times: float) -> bool:
        return clarity > times * self._clarity

    def has_travelled(self, centre: complex, footage: Footage, share: float) -> bool:
        return footage.share_of_view(centre - self._centre) >= share

    def note_try(self, footage: Footage, centre: complex, clarity: float, in_turn: bool) -> None:
        self.tries += 1
        self._centre, self._clarity = centre, max(clarity, self._clarity)
        if in_turn:
            self._frame, self._gap = footage.frames, min(2 * self._gap or 1, _LONGEST_GAP)

    def note_check(self, footage: Footage) -> None:
        """Of a read label. A long quiet spell is forgiven the false alarms before it."""
        is_forgiven = self.frames_since_try(footage) > 2 * self._gap + _LONGEST_GAP_OF_CHECKS / 2
        self._gap = 2 if is_forgiven else min(2 * self._gap or 2, _LONGEST_GAP_OF_CHECKS)
        self._frame = footage.frames
