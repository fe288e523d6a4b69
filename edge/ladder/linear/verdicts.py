"""From the candidates in a strip to its reads: which rows vouch for a value, and which it accounts for."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from edge.decode import Decoder
from edge.formats import FORMATS
from edge.ladder.linear.add_on import read_add_on
from edge.ladder.linear.candidates import Candidate, propose, redraw
from edge.ladder.linear.ends import has_clear_ends
from edge.ladder.linear.profile import Profile, measure
from edge.ladder.linear.rows import RowSlopes
from edge.ladder.linear.strip import Array, Rows, Strip
from edge.ladder.linear.trust import PROPOSED, explains, is_check_unspent
from edge.results import Read

_TALL = 0.25  # Share of the strip's rows that vouches for a value alone. A speck can change a thinner band.
_RIM = 8  # One in so many of a label's rows is left out above and below, where print and bends are.
_MAJORITY = 4  # Thin bands for a value, for each one that shows another.
_RESTORING = "bars", "search"  # Rungs that draw bars which no pixel shows as such.
_UNREAD_SHARE = 0.3  # Of the strip's rows, which can still hold a code.


def _disjoint(candidates: list[Candidate]) -> int:
    count = reached = 0
    for top, bottom in sorted((each.profile.rows for each in candidates), key=lambda rows: rows[1]):
        if top >= reached:
            count, reached = count + 1, bottom
    return count


def _row_range(candidates: list[Candidate]) -> Rows:
    return min(each.profile.rows[0] for each in candidates), max(each.profile.rows[1] for each in candidates)


def _are_stacked(one: list[Candidate], other: list[Candidate]) -> bool:
    """Whether two values are two labels that touch, rather than two opinions on one."""
    (top, bottom), (other_top, other_bottom) = _row_range(one), _row_range(other)
    checked = all(FORMATS[group[0].decoded.format].check == "strong" for group in (one, other))
    return checked and (bottom <= other_top or other_bottom <= top)


class Verdicts:
    """A value is read when it explains a tall profile or, failing that, enough thin ones."""

    def __init__(self, strip: Strip, inverted: bool, decoder: Decoder) -> None:
        self.strip, self.inverted, self._decoder = strip, inverted, decoder
        self.saw_a_value = False
        self._unread = [True] * strip.height
        self._thin: list[Candidate] = []
        self._doubted: list[Candidate] = []
        """Untrusted values without a check. They still dissent: a slanting fold gives each band its own."""
        self._tried_tall: set[tuple[bytes, Rows]] = set()

    def is_open(self) -> bool:
        return sum(self._unread) > _UNREAD_SHARE * len(self._unread)

    def close(self) -> None:
        self._unread = [False] * len(self._unread)

    def has_read(self) -> bool:
        return not all(self._unread)

    def is_unread(self, rows: Rows) -> bool:
        return self._unread[sum(rows) // 2]

    def poll(
        self, profiles: Iterable[Profile], rung: str, edges_of: Callable[[Profile], Array] = Profile.edges
    ) -> list[Read]:
        """Decode the edges of each profile, and judge what they propose."""
        return [read for profile in profiles for read in self.poll_edges(profile, edges_of(profile), rung)]

    def poll_edges(self, profile: Profile, edges: Array, rung: str) -> list[Read]:
        reads = []
        for proposal in propose(edges, self._decoder):
            self.saw_a_value = True
            bar_rows = top, bottom = self._bar_rows(proposal.edges[0], proposal.edges[-1], profile.rows)
            rows = top + (bottom - top) // _RIM, bottom - (bottom - top) // _RIM
            attempt = proposal.decoded.bytes, rows
            if self._is_tall(rows) and not self._is_tall(profile.rows) and attempt not in self._tried_tall:
                self._tried_tall.add(attempt)
                tall = redraw(proposal, measure(self.strip, rows, self.inverted), self._decoder)
                if found := self.judge(tall, rung, bar_rows):
                    reads += found
                    continue
            reads += self.judge(redraw(proposal, profile, self._decoder), rung, bar_rows)
        return reads

    def bands(self, rows: Iterable[Rows]) -> Iterable[Profile]:
        """The profiles of those that no read has covered by the time they are needed."""
        return (measure(self.strip, each, self.inverted) for each in rows if self.is_unread(each))

    def judge(self, candidate: Candidate | None, rung: str, bar_rows: Rows | None = None) -> list[Read]:
        """The read of a trusted, tall candidate. A thin one waits for `count_thin`."""
        if not candidate:
            return []
        if not explains(candidate.redrawing, candidate.grammar, candidate.limits):
            if candidate.limits == PROPOSED and candidate.grammar.check_values == 1:
                self._doubted.append(candidate)
            return []
        self.saw_a_value = True
        bar_rows = bar_rows or self._bar_rows(*candidate.columns, candidate.profile.rows)
        if not has_clear_ends(candidate, bar_rows, self._decoder):
            return []
        if self._is_tall(candidate.profile.rows) and not self._dissent([candidate], bar_rows):
            return [self._accept(candidate, bar_rows, rung)]
        self._thin.append(candidate)
        return []

    def count_thin(self, rung: str) -> list[Read]:
        """The values that thin bands agree on. It comes after all of them, so that dissent is heard."""
        reads = []
        for group in self._by_value(self._thin):
            for candidate in group:
                if self.is_unread(candidate.profile.rows):
                    rows = self._slopes(*candidate.columns).label_rows(candidate.profile.rows)
                    agreeing = [each for each in group if _lies_with(each, candidate, rows)]
                    # A speck can change one character, which a check notices.
                    grammar = candidate.grammar
                    notices = grammar.check_values > 1 and not grammar.outgrows_check
                    is_checked = notices and is_check_unspent(candidate.redrawing)
                    if _disjoint(agreeing) >= max(
                        1 if is_checked else 2, _MAJORITY * self._dissent(agreeing, rows)
                    ):
                        bar_rows = self._bar_rows(*candidate.columns, _row_range(agreeing))
                        reads.append(self._accept(candidate, bar_rows, rung))
        return reads

    def _is_tall(self, rows: Rows) -> bool:
        return rows[1] - rows[0] >= _TALL * self.strip.height

    def _slopes(self, start: float, stop: float) -> RowSlopes:
        return RowSlopes(self.strip.coarse[:, self.strip.coarse_columns(start, stop)])

    def _bar_rows(self, start: float, stop: float, known: Rows) -> Rows:
        slopes = self._slopes(start, stop)
        return slopes.bar_rows(known, slopes.label_rows(known))

    @staticmethod
    def _by_value(candidates: Iterable[Candidate]) -> list[list[Candidate]]:
        groups = defaultdict(list)
        for each in candidates:
            groups[each.decoded.format, each.decoded.bytes].append(each)
        return list(groups.values())

    def _dissent(self, agreeing: list[Candidate], rows: Rows) -> int:
        """The thin bands of this label that show another value."""
        own = agreeing[0]
        others = (
            each
            for each in self._thin + self._doubted
            if each.decoded[:3] != own.decoded[:3] and _lies_with(each, own, rows)
        )
        return sum(len(group) for group in self._by_value(others) if not _are_stacked(agreeing, group))

    def _accept(self, candidate: Candidate, rows: Rows, rung: str) -> Read:
        (top, bottom), (start, stop), redrawing = rows, candidate.columns, candidate.redrawing
        self._unread[top:bottom] = [False] * (bottom - top)
        corners = self.strip.in_frame(((start, top), (stop, top), (stop, bottom), (start, bottom)))
        read = candidate.decoded.as_read(corners, redrawing.module / self.strip.samples_per_pixel, rung)
        add_on = read_add_on(candidate, rows) if FORMATS[read.format].takes_add_on else None
        return replace(
            read,
            add_on=add_on,
            strongly_checked=read.strongly_checked and is_check_unspent(redrawing) and rung not in _RESTORING,
        )


def _lies_with(one: Candidate, other: Candidate, rows: Rows) -> bool:
    (start, stop), (other_start, other_stop) = one.columns, other.columns
    return rows[0] <= sum(one.profile.rows) / 2 <= rows[1] and start < other_stop and other_start < stop
