"""The two or five digits that may follow a retail code, such as a magazine's issue or a book's price."""

from edge.ladder.linear.candidates import Candidate, compiled
from edge.ladder.linear.ends import FINE, End
from edge.ladder.linear.grammars import EVEN_DIGITS, ODD_DIGITS, grammar_named
from edge.ladder.linear.strip import Rows
from edge.ladder.linear.trust import explains
from edge.native import core

_USUAL_GAP = 6, 13  # Modules after the main symbol in which its first bar lies; the standard says 7 to 12.
_GAP = 4, 15  # The same, as far as it is accepted.
_REACH = 75  # Modules: the gap, five digits and a quiet zone, with room for perspective.
_QUIET = 4.5  # Modules; wider than any space.
_EDGES = {5: 32, 2: 14}
# Which digits are printed in their even form, for each value of the check.
_EVEN_PLACES = {
    2: ("..", ".e", "e.", "ee"),
    5: ("ee...", "e.e..", "e..e.", "e...e", ".ee..", "..ee.", "...ee", ".e.e.", ".e..e", "..e.e"),
}


def read_add_on(candidate: Candidate, rows: Rows) -> str | None:
    """Under the same rule of trust as any value. `rows` are those of the main symbol's bars."""
    if _is_blank_beyond(candidate):
        return None
    end, height = End(candidate, True), rows[1] - rows[0]
    # An add-on's digits are printed above its bars.
    tones = end.line((rows[0] + 0.35 * height, rows[1] - 0.35 * height), _REACH)
    edges = core.bar_edges(tones, 0, len(tones))
    edges = edges[2:] if len(edges) and edges[0] < FINE else edges  # The main symbol's last bar, blurred.
    for count, needed in _EDGES.items():
        if len(edges) < needed or not _GAP[0] < edges[0] / FINE < _GAP[1]:
            continue
        following = min(edges[needed] if len(edges) > needed else len(tones), end.margin * FINE)
        if following - edges[needed - 1] < _QUIET * FINE and (count == 2 or following < edges[needed - 1]):
            continue  # The first two digits of five are often a valid pair.
        name = f"add-on-{count}"
        redrawing = compiled(name).redraw(tones, tones * 0 + 1, edges[:needed], False, True)
        if redrawing and explains(redrawing, grammar_named(name)):
            return _digits([pattern[-4:] for pattern in redrawing.patterns[1:]])
    return None


def _is_blank_beyond(candidate: Candidate) -> bool:
    """Whether the profile at hand already shows that none begins."""
    redrawing, tones = candidate.redrawing, candidate.profile.tones
    last, module = redrawing.bounds[-1], redrawing.last_module * (-1 if redrawing.backwards else 1)
    first, end = sorted(round(last + modules * module) for modules in _USUAL_GAP)
    return (
        0 <= first < end <= len(tones)
        and tones[first:end].min() > redrawing.papers[-1] - redrawing.contrasts[-1] / 4
    )


def _digits(patterns: list[str]) -> str | None:
    """None if their odd and even forms fail the check."""
    digits = [(ODD_DIGITS + EVEN_DIGITS).index(pattern) % 10 for pattern in patterns]
    text = "".join(map(str, digits))
    check = int(text) % 4 if len(digits) == 2 else (3 * sum(digits[::2]) + 9 * sum(digits[1::2])) % 10
    forms = "".join("e" if pattern in EVEN_DIGITS else "." for pattern in patterns)
    return text if forms == _EVEN_PLACES[len(digits)][check] else None
