"""The server's recent values, so that it can judge an aim in the world that the player saw.

A space can only place actors by what replicates, or a client could not aim in it. So the server need not
understand a game's geometry: it puts the values back, asks the space as usual, and restores them.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, NamedTuple

from gas._core.attributes.slot import Slot
from gas._core.peers import Peer
from gas._definitions.attributes import Member


class _Changes(NamedTuple):
    """What one state message tells."""

    sent: int
    before: dict[Slot, Any]
    predicted: dict[Slot, Any]
    """The values that an actor's owner wrote under its own keys, which its client showed without waiting."""


class History:
    """It keeps the changes of the last `span` flicks: of the given `members`, or with None of all."""

    def __init__(self, span: int, members: Container[Member[Any]] | None) -> None:
        self._span = span
        self._members = members
        self._sent: deque[_Changes] = deque()
        self._before: dict[Slot, Any] = {}
        self._predicted: dict[Slot, Any] = {}

    def keeps(self, member: Member[Any]) -> bool:
        return self._members is None or member._original in self._members

    def note(self, slot: Slot, old: object, predicted: bool) -> None:
        if self.keeps(slot.member):
            self._before.setdefault(slot, old)
            if predicted:
                self._predicted[slot] = slot.value

    def end_tick(self, now: int) -> None:
        """The clients have been sent all that was noted."""
        if self._before:
            self._sent.append(_Changes(now, self._before, self._predicted))
            self._before, self._predicted = {}, {}
        while self._sent and self._sent[0].sent < now - self._span:
            self._sent.popleft()

    def shown_to(self, player: Peer, seen: int) -> dict[Slot, Any]:
        """What a client showed when it had the news up to `seen`, for each value that has changed since."""
        newest_first = [
            _Changes(seen, self._before, self._predicted),
            *takewhile(lambda changes: changes.sent > seen, reversed(self._sent)),
        ]
        shown: dict[Slot, Any] = {}
        for changes in newest_first:
            shown.update(changes.before)
        for changes in reversed(newest_first):
            shown.update(pair for pair in changes.predicted.items() if pair[0].actor.peer is player)
        return shown


@contextmanager
def swapped_in(values: dict[Slot, Any]) -> Iterator[None]:
    """Show these values for a moment. No listener hears of it."""
    present = {slot: slot.value for slot in values}
    try:
        for slot, value in values.items():
            slot.value = value
        yield
    finally:
        for slot, value in present.items():
            slot.value = value
