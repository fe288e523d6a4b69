"""Which labels belong to one object."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from edge.results import Read
from edge.service.records.config import NamedCode, Record
from edge.service.records.sightings import Link, Sighting

_TIGHT_SIZES = 0.5  # Codes with a gap under this many lengths of the longer one are on one sticker.


@dataclass(eq=False)
class Group:
    members: list[Sighting]
    links: list[Link] = field(default_factory=list)
    """Those that made it."""
    reads: dict[str, Read] = field(default_factory=dict)
    """By the names of the record's codes."""

    @property
    def first_seen(self) -> float:
        return min(each.first_seen for each in self.members)

    @property
    def last_seen(self) -> float:
        return max(each.last_seen for each in self.members)

    def undecided_neighbours(self, widest_gap: float | None) -> list[Sighting]:
        return [
            other
            for member in self.members
            for other, link in member.links.items()
            if not other.is_decided and link.holds(widest_gap)
        ]

    def is_settled(self, view: complex) -> bool:
        """Whether no label that is yet to be read, or to come into view, could claim one of its members."""
        for link in filter(_is_loose, self.links):
            for end in link.ends:
                if any(not other.is_decided and each.gap < link.gap for other, each in end.links.items()):
                    return False
                if not end.knows_its_motion or (end.is_moving and _pixels_behind(end, view) < link.gap):
                    return False
        return True


def group_labels(
    sightings: Iterable[Sighting],
    record: Record,
    owner: Callable[[Sighting], object] = lambda _: None,
    with_undecided: bool = False,
) -> list[Group]:
    """Joins the nearest first, as long as the result could be one object. Labels of two owners stay apart."""
    groups = {
        each: Group([each], [], _name([each], record.codes) or {})
        for each in sightings
        if each.is_decided or with_undecided
    }
    links = {link: None for each in groups for other, link in each.links.items() if other in groups}
    for link in sorted((each for each in links if each.holds(record.gap)), key=lambda each: each.gap):
        a, b = (groups[end] for end in link.ends)
        members = a.members + b.members
        if a is b or len({owner(each) for each in members} - {None}) > 1:
            continue
        reads = _name(members, record.codes)
        if reads is None or (_is_loose(link) and _overflows(a, b, record)):
            continue
        groups |= dict.fromkeys(members, Group(members, [*a.links, *b.links, link], reads))
    return sorted(dict.fromkeys(groups.values()), key=lambda each: each.first_seen)


def _is_loose(link: Link) -> bool:
    return link.gap > _TIGHT_SIZES * link.size


def _overflows(a: Group, b: Group, record: Record) -> bool:
    """A ruined label beside an object that lacks nothing is another object's."""
    counts = [len(each.reads) + _count_unread(each.members) for each in (a, b)]
    return all(counts) and sum(counts) > len(record.codes)


def _count_unread(members: Sequence[Sighting]) -> int:
    """The pieces of a torn code count as one."""
    unread = [each for each in members if not each.read]
    return sum(
        all(other not in each.links or _is_loose(each.links[other]) for other in unread[:index])
        for index, each in enumerate(unread)
    )


def _name(members: Sequence[Sighting], codes: Sequence[NamedCode]) -> dict[str, Read] | None:
    """Gives each read that fits some code a code of its own. None if there are too few for that."""
    reads = [each.read for each in sorted(members, key=lambda each: each.number) if each.read]
    holders: dict[str, Read] = {}

    def place(read: Read, tried: set[str]) -> bool:
        for code in sorted(codes, key=lambda each: (each.name in holders, not each.required)):
            if code.name not in tried and code.fits(read):
                tried.add(code.name)
                if code.name not in holders or place(holders[code.name], tried):
                    holders[code.name] = read
                    return True
        return False

    for read in reads:
        if not place(read, tried := set[str]()) and tried:
            return None
    return holders


def _pixels_behind(sighting: Sighting, view: complex) -> float:
    """From its rear to the border at which it came in."""
    back = -sighting.velocity / abs(sighting.velocity)
    axes = (sighting.centre.real, back.real, view.real), (sighting.centre.imag, back.imag, view.imag)
    return min((side * (step > 0) - at) / step for at, step, side in axes if step) - sighting.extent(back)
