"""Without a trigger: when each object that passes gets its record."""

import math

from edge.service.records.config import Record
from edge.service.records.grouping import Group, group_labels
from edge.service.records.sightings import Sighting, Sightings

_REST_SECONDS = 0.5  # An object that has rested this long will show no more codes.
_SECONDS_FOR_A_NEIGHBOUR = (
    2.0  # How long an object that has left waits for an unread label that may be its own.
)
_SECONDS_TO_CROSS = 30.0  # An object that crosses the view faster is in a line, and is not overtaken.


class PassingObjects:
    def __init__(self, sightings: Sightings) -> None:
        self._sightings = sightings
        self._recorded: dict[Sighting, Group] = {}
        self._last_moved: dict[Sighting, float] = {}
        self._state: object = None
        self._looked = self._calm_from = -math.inf
        """Once every wait has run out and nothing changes, as on a shelf, there is no need to look again."""

    def due(self, record: Record, view: complex, seconds: float) -> list[Group]:
        """Each object once, in the order of their coming. With infinite `seconds`, all that are left."""
        everything = list(self._sightings.by_number.values())
        waiting = [each for each in everything if each not in self._recorded]
        self._last_moved = {
            each: seconds if each.is_moving else self._last_moved.get(each, each.first_seen)
            for each in waiting
        }
        state = record, [(each, each.is_decided, each.has_left) for each in waiting]
        if state != self._state or any(each.is_moving for each in waiting):
            self._state, self._calm_from = state, seconds + _SECONDS_FOR_A_NEIGHBOUR
        due = []
        if self._looked <= self._calm_from and any(each.is_decided for each in waiting):
            due, self._looked = self._due(waiting, record, view, seconds), seconds
        # So that a label that is decided late joins its object, and makes no second record.
        remembered = 2 * self._sightings.patience
        stale = [each for each in self._recorded if each.has_left and seconds - each.last_seen > remembered]
        for each in stale:
            del self._recorded[each]
        self._sightings.forget(stale)
        return due

    def _due(self, waiting: list[Sighting], record: Record, view: complex, seconds: float) -> list[Group]:
        near = {self._recorded[other] for each in waiting for other in each.links if other in self._recorded}
        earlier = [each for each, group in self._recorded.items() if group in near]
        groups = []
        for group in group_labels(waiting + earlier, record, self._recorded.get):
            if owner := next(filter(None, map(self._recorded.get, group.members)), None):
                self._recorded |= dict.fromkeys(group.members, owner)
            else:
                groups.append(group)
        ahead = [each for each in waiting if not each.is_decided and _is_in_line(each, view)]
        due = []
        for group in groups:
            own = group.undecided_neighbours(record.gap) if len(record.codes) > 1 else []
            is_held = any(each.is_moving or not each.knows_its_motion for each in group.members) and any(
                each.first_seen < group.first_seen and each not in own for each in ahead
            )
            if not is_held and self._is_complete(group, record, view, seconds):
                self._recorded |= dict.fromkeys(group.members, group)
                due.append(group)
            else:
                ahead += (each for each in group.members if _is_in_line(each, view))
        return due

    def _is_complete(self, group: Group, record: Record, view: complex, seconds: float) -> bool:
        if all(each.has_left for each in group.members):
            waited = seconds - group.last_seen > _SECONDS_FOR_A_NEIGHBOUR
            return waited or len(record.codes) == 1 or not group.undecided_neighbours(record.gap)
        if len(group.reads) == len(record.codes) and group.is_settled(view):
            return True
        has_rested = all(seconds - self._last_moved[each] >= _REST_SECONDS for each in group.members)
        has_required = all(code.name in group.reads for code in record.codes if code.required)
        return has_rested and has_required and bool(group.reads)


def _is_in_line(sighting: Sighting, view: complex) -> bool:
    """It has come some way, and at this speed will soon have left."""
    has_travelled = abs(sighting.centre - sighting.first_centre) > sighting.size / 2
    return has_travelled and abs(sighting.velocity) * _SECONDS_TO_CROSS > abs(view)
