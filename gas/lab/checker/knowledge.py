"""What a client and the server each had, at any point of a trace."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gas._base.trace import TraceEvent
from gas.lab.wording import CHANGES, ENDS, STARTS, family


class Subject(NamedTuple):
    """One value, tag, effect or running ability of one actor."""

    actor_id: int
    family: str
    name: str

    @classmethod
    def of(cls, event: TraceEvent) -> Subject:
        return cls(event.actor_id, family(event.kind), event.name)


class _History(NamedTuple):
    positions: list[int]
    values: list[Any]
    """One more than there are positions, since it starts with the value before them all."""

    def before(self, position: int) -> Any:
        return self.values[bisect_left(self.positions, position)]


class Knowledge:
    def __init__(self, events: Sequence[TraceEvent]) -> None:
        self._events = events
        self._machines: dict[str, dict[Subject, _History]] = {}
        for position, event in enumerate(events):
            kind, is_value = event.kind, event.kind in CHANGES
            if is_value or kind == "effect.stack" or (kind in STARTS + ENDS and family(kind) != "cue"):
                first = event.detail["old"] if is_value else (0, 0)
                known = self._machines.setdefault(event.machine, {})
                history = known.setdefault(Subject.of(event), _History([], [first]))
                history.positions.append(position)
                history.values.append(
                    event.detail["new"] if is_value else _counted(history.values[-1], event)
                )

    def differences(self, client: str, on_client: int, on_server: int, *, untold: bool) -> Iterator[Subject]:
        """What a client had at one position of the trace, and the server had otherwise at another.

        What only one of them ever has events of, such as another player's private value, counts if `untold`.
        """
        ours, theirs = self._machines.get(client, {}), self._machines.get("server", {})
        for subject in ours.keys() & theirs.keys():
            if ours[subject].before(on_client) != theirs[subject].before(on_server):
                yield subject
        for one, other, position in ((ours, theirs, on_client), (theirs, ours, on_server)) if untold else ():
            yield from (
                it for it in one.keys() - other.keys() if one[it].before(position) != one[it].values[0]
            )

    def last_foreign_change(self, subject: Subject, client: str, before: int) -> int:
        """The position of the server's last change of it under no key of that client's, or -1."""
        positions = self._machines["server"][subject].positions
        earlier = reversed(positions[: bisect_left(positions, before)])
        return next((it for it in earlier if not (self._events[it].key or "").startswith(f"{client}:")), -1)


def _counted(before: tuple[int, int], event: TraceEvent) -> tuple[int, int]:
    """How many there are of a tag, an effect or an ability, and the latest stacks."""
    count = before[0] + (event.kind in STARTS) - (event.kind in ENDS)
    return count, event.detail.get("stacks", 1) if count else 0
