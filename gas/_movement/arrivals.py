"""Where each client's poses of one thing begin.

A client draws others in the past, but has no past for one that has just come into its view, and is never told from
where one teleported. Until its poses catch up it draws the first that it has. A rewind for that player must too.
"""

from __future__ import annotations

from typing import Generic, TypeVar

from gas._core.system import AbilitySystem
from gas._movement.track import HISTORY

T = TypeVar("T")


class Arrivals(dict[str, tuple[int, T]], Generic[T]):
    """By a player's name, the time of its client's first pose, and that pose."""

    def note(self, player: str, time: int, pose: T) -> None:
        for name in [name for name, (since, _) in self.items() if since < time - HISTORY]:
            del self[name]
        self[player] = (time, pose)

    def of(self, viewer: AbilitySystem | None) -> tuple[int, T] | None:
        peer = None if viewer is None else viewer._actor.peer
        return None if peer is None else self.get(peer.name)
