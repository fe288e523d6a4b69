"""The characters of each linear symbology, as the widths of their bars and spaces.

A width is a digit for so many modules, `w` for a wide element or `g` for the gap between two characters.
These tables only say what can be printed. What the characters mean is the decoder's business.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple


class Place(NamedTuple):
    """A character's place in the symbol."""

    patterns: Sequence[str]
    next: Sequence[int] = ()
    """The places that may follow. The symbol ends where there are none."""
    checked: bool = False
    """Whether the check character notices a change here. Damage to a guard spends it too."""
    unlisted: bool = False
    """Whether the one pattern stands for all that have as many elements and modules."""


class Grammar(NamedTuple):
    places: Sequence[Place]
    check_values: int = 1
    """One in this many damaged symbols passes the check."""

    @property
    def outgrows_check(self) -> bool:
        """Whether a character has more values than the check, which can then miss a change in one alone."""
        return self.places[1].unlisted

    @property
    def has_free_length(self) -> bool:
        return any(following <= index for index, place in enumerate(self.places) for following in place.next)


def _chain(*places: Place) -> list[Place]:
    return [place._replace(next=[index + 1]) for index, place in enumerate(places[:-1])] + [places[-1]]


def _loop(starts: Sequence[str], data: Sequence[str], stops: Sequence[str], checked: bool) -> list[Place]:
    return [Place(starts, [1], checked), Place(data, [1, 2], checked), Place(stops, checked=checked)]


def _with_wide(elements: int, wide: int) -> list[str]:
    return [
        "".join("w" if index in chosen else "1" for index in range(elements))
        for chosen in combinations(range(elements), wide)
    ]


def _interleaved(bars: Sequence[str], spaces: Sequence[str]) -> list[str]:
    return ["".join(map("".join, zip(one, other, strict=True))) for one in bars for other in spaces]


ODD_DIGITS = ["3211", "2221", "2122", "1411", "1132", "1231", "1114", "1312", "1213", "3112"]
EVEN_DIGITS = [pattern[::-1] for pattern in ODD_DIGITS]
_ODD, _EITHER = Place(ODD_DIGITS, checked=True), Place(ODD_DIGITS + EVEN_DIGITS, checked=True)
_GUARD, _CENTRE = Place(["111"], checked=True), Place(["11111"], checked=True)


def _upc_e() -> Grammar:
    # The last digit says where the left-out zeros go, so the check digit can miss a change in it.
    last = _EITHER._replace(checked=False)
    return Grammar(_chain(_GUARD, *[_EITHER] * 5, last, Place(["111111"], checked=True)), 10)


def _add_on(digits: int) -> Grammar:
    separated = Place(["11" + pattern for pattern in _EITHER.patterns], checked=digits == 5)
    return Grammar(
        _chain(Place(["112"]), _EITHER._replace(checked=digits == 5), *[separated] * (digits - 1)), 10
    )


def _code_128() -> Grammar:
    data = """
        212222 222122 222221 121223 121322 131222 122213 122312 132212 221213 221312 231212 112232 122132
        122231 113222 123122 123221 223211 221132 221231 213212 223112 312131 311222 321122 321221 312212
        322112 322211 212123 212321 232121 111323 131123 131321 112313 132113 132311 211313 231113 231311
        112133 112331 132131 113123 113321 133121 313121 211331 231131 213113 213311 213131 311123 311321
        331121 312113 312311 332111 314111 221411 431111 111224 111422 121124 121421 141122 141221 112214
        112412 122114 122411 142112 142211 241211 221114 413111 241112 134111 111242 121142 121241 114212
        124112 124211 411212 421112 421211 212141 214121 412121 111143 111341 131141 114113 114311 411113
        411311 113141 114131 311141 411131"""
    return Grammar(_loop(["211412", "211214", "211232"], data.split(), ["2331112"], True), 103)


def _code_93() -> Grammar:
    data = """
        131112 111213 111312 111411 121113 121212 121311 111114 131211 141111 211113 211212 211311 221112
        221211 231111 112113 112212 112311 122112 132111 111123 111222 111321 121122 131121 212112 212211
        211122 211221 221121 222111 112122 112221 122121 123111 121131 311112 311211 321111 112131 113121
        211131 121221 312111 311121 122211"""
    return Grammar(_loop(["111141"], data.split(), ["1111411"], True), 47 * 47)


def _code_39() -> Grammar:
    star = "1w11w1w11g"
    data = [
        pattern
        for wide_bars, wide_spaces in ((2, 1), (0, 3))
        for pattern in _interleaved(_with_wide(5, wide_bars), [s + "g" for s in _with_wide(4, wide_spaces)])
        if pattern != star
    ]
    return Grammar(_loop([star], data, [star[:-1]], False))


def _codabar() -> Grammar:
    ends = ["11ww1w1", "1w1w11w", "111w1ww", "111www1"]
    digits = _interleaved(_with_wide(4, 1), [spaces + "g" for spaces in _with_wide(3, 1)])
    signs = _interleaved(_with_wide(4, 3), ["111g"])
    return Grammar(_loop([end + "g" for end in ends], digits + signs, ends, False))


def _telepen() -> Grammar:
    data = []
    for value in range(128):
        bits, pattern = f"{value:07b}"[::-1] + str(value.bit_count() % 2), ""
        # With even parity the zeros come in pairs, which enclose no ones, a single one or several.
        for index, ones in enumerate(map(len, bits.split("0"))):
            enclosed = {0: "31", 1: "33"}.get(ones, "13" + "11" * (ones - 2) + "13")
            pattern += enclosed if index % 2 else "11" * ones
        data.append(pattern)
    return Grammar(_loop([data[ord("_")]], data, [data[ord("z")][:-1]], True), 127)


def _unlisted(elements: int, modules: int) -> Place:
    widths = [(modules + index) // elements for index in range(elements)]
    return Place(["".join(map(str, widths))], checked=True, unlisted=True)


def _databar() -> Grammar:
    outer, inner, finder = _unlisted(8, 16), _unlisted(8, 15), _unlisted(5, 15)
    return Grammar(
        _chain(
            Place(["1"], checked=True),
            outer,
            finder,
            inner,
            inner,
            finder,
            outer,
            Place(["11"], checked=True),
        ),
        79,
    )


def _databar_row(upper: bool) -> Grammar:
    """Stacked DataBar is the same symbol, cut in the middle."""
    outer, inner, finder = _unlisted(8, 16), _unlisted(8, 15), _unlisted(5, 15)
    guard, halves = Place(["1" if upper else "11"], checked=True), (outer, inner) if upper else (inner, outer)
    return Grammar(_chain(guard, halves[0], finder, halves[1], guard), 79)


def _databar_limited() -> Grammar:
    half = _unlisted(14, 26)
    return Grammar(
        _chain(Place(["1"], checked=True), half, _unlisted(14, 18), half, Place(["11"], checked=True)), 89
    )


def _databar_expanded() -> Grammar:
    data, finder = _unlisted(8, 17), _unlisted(5, 15)
    # A guard is a bar and a space, of which an outer one is lost in the paper. A stacked row may be shifted.
    places = [Place(["1", "11", "21"], [1], True), data._replace(next=[2]), finder._replace(next=[3, 4])]
    return Grammar([*places, data._replace(next=[1, 4]), Place(["11", "1"], checked=True)], 211)


_BUILDERS = {
    "ean-13": lambda: Grammar(_chain(_GUARD, _ODD, *[_EITHER] * 5, _CENTRE, *[_ODD] * 6, _GUARD), 10),
    "ean-8": lambda: Grammar(_chain(_GUARD, *[_ODD] * 4, _CENTRE, *[_ODD] * 4, _GUARD), 10),
    "upc-e": _upc_e,
    "add-on-2": lambda: _add_on(2),
    "add-on-5": lambda: _add_on(5),
    "code-128": _code_128,
    "code-93": _code_93,
    "code-39": _code_39,
    "codabar": _codabar,
    "itf": lambda: Grammar(_loop(["1111"], _interleaved(_with_wide(5, 2), _with_wide(5, 2)), ["w11"], False)),
    "film-clock": lambda: Grammar(_chain(Place(["5" + "1" * 15, "5" + "1" * 23]), Place(["3"]))),
    "telepen": _telepen,
    "databar": _databar,
    "databar-upper": lambda: _databar_row(True),
    "databar-lower": lambda: _databar_row(False),
    "databar-limited": _databar_limited,
    "databar-expanded": _databar_expanded,
}


@cache
def grammar_named(name: str) -> Grammar:
    return _BUILDERS[name]()
