"""When a label's reads are enough to give it a value."""

from typing import NamedTuple

from edge.formats import FORMATS
from edge.results import Read
from edge.tracking.pixels.area import Area

_MODULES_ELSEWHERE = 10  # Glare that stands still then falls on another character.
_LONGEST_WAIT = 0.25  # Seconds. A label that has not got elsewhere by then is as good as at rest.
_WHOLE_SHARE = 0.8  # A linear read that spans less of its label may be a part that passes for a whole.
_PART_TRAVEL = 1 / 3  # Of its label's length. Whatever cuts a code off would cut it elsewhere by then.
_MOST_KEPT = 16


def is_same_value(one: Read, other: Read) -> bool:
    return (one.format, one.bytes) == (other.format, other.bytes)


class Vote(NamedTuple):
    read: Read
    seconds: float
    travel: complex
    """The label's, up to that frame."""


class Votes:
    """The reads of one label that have not gone out."""

    def __init__(self) -> None:
        self._votes: list[Vote] = []

    def __bool__(self) -> bool:
        return bool(self._votes)

    def has(self, read: Read) -> bool:
        return any(is_same_value(read, each.read) for each in self._votes)

    def add(self, vote: Vote) -> None:
        self._votes = [*self._votes[1 - _MOST_KEPT :], vote]

    def take_over(self, other: "Votes") -> None:
        self._votes = (other._votes + self._votes)[-_MOST_KEPT:]

    def clear(self) -> None:
        self._votes = []

    def is_worth_another(self, travel: complex, now: float) -> bool:
        """Whether a read now would be news."""
        return _is_elsewhere(self._votes[-1], travel, now)

    def winner(self, length: float, is_at_rest: bool, is_conveyed: bool) -> Vote | None:
        """The value that need not wait any longer. `length` is the label's, across its bars."""
        if self._votes[-1].read.strongly_checked:
            return self._votes[-1]
        leading, lead = self._leading()
        first, last = leading[0], leading[-1]
        if is_conveyed and is_part(last.read, length):
            return last if lead > 1 and abs(last.travel - first.travel) > length * _PART_TRAVEL else None
        if is_at_rest:
            return last if lead > 0 else None
        return last if lead > 1 and _is_elsewhere(first, last.travel, last.seconds) else None

    def last_word(self, length: float) -> Vote | None:
        """The value of a label that will not be seen again."""
        self._votes = [each for each in self._votes if not is_part(each.read, length)]
        leading, lead = self._leading() if self._votes else ([], 0)
        return leading[-1] if lead > 0 else None

    def _leading(self) -> tuple[list[Vote], int]:
        """The votes for the commonest value, and how many more those are than its nearest rival's."""
        by_value: dict[tuple[str, bytes], list[Vote]] = {}
        for vote in self._votes:
            by_value.setdefault((vote.read.format, vote.read.bytes), []).append(vote)
        leading, rival, *_ = *sorted(by_value.values(), key=len, reverse=True), []
        return leading, len(leading) - len(rival)


def _is_elsewhere(vote: Vote, travel: complex, now: float) -> bool:
    has_moved = abs(travel - vote.travel) >= _MODULES_ELSEWHERE * vote.read.pixels_per_module
    return has_moved or now - vote.seconds >= _LONGEST_WAIT


def is_part(read: Read, length: float) -> bool:
    return FORMATS[read.format].kind == "linear" and abs(Area.of(read.corners).across) < _WHOLE_SHARE * length
