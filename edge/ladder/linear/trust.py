"""The rule of trust: a value's redrawing explains the profile, and clearly better than any valid rival's."""

import math
from typing import NamedTuple

from edge.ladder.linear.grammars import Grammar
from edge.native import core


class Limits(NamedTuple):
    odds: float
    """That some valid rival is the truth."""
    unexplained: float
    """Share of the bars' variance. Wrong symbols and mere stripes leave more."""
    usual_odds: float
    """Against the median character, since a check cannot vouch for a row of guesses."""
    caution: float = 0
    """Log-odds added for the share unexplained, where that may be the misfit of a wrong symbol."""


PROPOSED = Limits(math.exp(-8), 0.3, math.exp(-5))
SEARCHED = Limits(math.exp(-9.2), 0.06, math.exp(-6.5), 150)
"""Stricter, since the best of thousands of tries fits anything fairly well."""
_MOST_FLAW = {False: 0.12, True: 0.5}
"""Share of what sets a rival apart, without and with a check. More damage could have changed a character."""
_MOST_JUMP = {False: 0.45, True: 0.7}  # Modules that a character is too wide or narrow, as at a fold.
_ROUGH_PRINT = 3  # Further modules for the share unexplained, since rough print moves every edge.
_GAP_JUMP = 1.2  # The same in a symbol of any length: the fit has then stretched a character over damage.
_FADED = 0.5  # Boldness below which the bars may be those of an older label, showing through.
_SURE_CHARACTER = 0.01  # Odds against it, below which a character owes nothing to the check.


def median(values: list[float]) -> float:
    """Many times quicker than NumPy's on a short list."""
    return sorted(values)[len(values) // 2]


def boldness(redrawing: core.Redrawing) -> list[float]:
    """At each bound, the share of the light that ink takes, beside the usual. Shade leaves it at 1."""
    shares = [ink / max(paper, 1) for ink, paper in zip(redrawing.contrasts, redrawing.papers, strict=True)]
    usual = max(median(shares), 1e-3)
    return [share / usual for share in shares]


def _character_odds(redrawing: core.Redrawing) -> list[float]:
    """The odds against each character. A flawed one is a gap: its shape tells nothing."""
    return [
        max(odds, 1) if flaw > _MOST_FLAW[checked] or jump > _GAP_JUMP else odds
        for odds, flaw, jump, checked in zip(
            redrawing.odds, redrawing.flaws, redrawing.jumps, redrawing.checked, strict=True
        )
    ]


def rival_odds(redrawing: core.Redrawing, grammar: Grammar) -> float:
    """The odds that another valid symbol was printed, to 1 that this one was.

    A check lets through no change in one character, and one in `check_values` of those in several. So a gap
    spends it: with the gap filled to suit, any single change elsewhere is valid.
    """
    unchecked = one = several = 0.0
    for odds, checked in zip(_character_odds(redrawing), redrawing.checked, strict=True):
        if checked:
            odds = odds if odds < 1 else max(odds, grammar.check_values)
            one, several = one + odds, several + (one + several) * odds
        else:
            unchecked += odds
    return unchecked + (several + one * grammar.outgrows_check) / grammar.check_values


def _may_hide_characters(redrawing: core.Redrawing, grammar: Grammar) -> bool:
    """Under a fold, or beyond a damaged end. The check would miss that by mere luck, as if it were spent."""
    flaws, most_jump = (
        redrawing.flaws,
        _MOST_JUMP[grammar.check_values > 1] + _ROUGH_PRINT * redrawing.unexplained,
    )
    return grammar.has_free_length and (
        max(redrawing.jumps) > most_jump or max(flaws[0], flaws[-1]) > _MOST_FLAW[True]
    )


def explains(redrawing: core.Redrawing, grammar: Grammar, limits: Limits = PROPOSED) -> bool:
    with_rivals = [odds for odds in redrawing.odds if odds] or [0]
    return (
        redrawing.unexplained < limits.unexplained
        and median(with_rivals) < limits.usual_odds
        and not _may_hide_characters(redrawing, grammar)
        and (grammar.check_values > 1 or min(boldness(redrawing)) > _FADED)
        and rival_odds(redrawing, grammar) < limits.odds * math.exp(-limits.caution * redrawing.unexplained)
    )


def is_check_unspent(redrawing: core.Redrawing) -> bool:
    return max(_character_odds(redrawing)) < _SURE_CHARACTER
