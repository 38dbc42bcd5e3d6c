"""What the core and the network ask of a space that has a life of its own. `gas.scene` is one."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol

from gas._core.actor import Actor
from gas._core.cues.cue import Vector
from gas._core.peers import Peer
from gas._core.results import Result
from gas._core.snapshot import State
from gas._core.space import Space
from gas._core.system import AbilitySystem

if TYPE_CHECKING:
    from gas._world import World


class LiveSpace(Space, Protocol):
    """One machine's. All that lasts is in replicated fields, and only poses in passing go by datagram."""

    precision: float
    """How far from the server's a client may draw a thing, at the same moment."""

    def begin(self) -> None:
        """On the authority, spawn what the first level holds."""

    def sync(self, system: AbilitySystem) -> None:
        """The actor's attribute sets or fields may have changed. No listener has heard of that yet."""

    def leave(self, system: AbilitySystem) -> None:
        """The actor has despawned."""

    def principal(self, system: AbilitySystem) -> AbilitySystem:
        """The actor whose team and tags decide who sees this one: for a pawn its controller, and otherwise itself."""

    def movable(self) -> Iterable[AbilitySystem]:
        """The actors whose place, or whose principal, can change without their state."""

    def gaze(self, actor: AbilitySystem, reach: float) -> Vector | None:
        """What the actor looks at, for targeting when the game has set no aim."""

    def shown_time(self) -> int:
        """On a client, the server's time as of the poses that are drawn now."""

    def rewinding(self, viewer: AbilitySystem, time: int) -> AbstractContextManager[None]:
        """On the server, answer targeting with all but the viewer's own pawn where it was at that time."""

    def definitions(self) -> Iterable[object]:
        """Its own, which a save may hold though the game's catalog does not."""

    def omit(self, system: AbilitySystem, state: State) -> None:
        """Take out of a save the tags and effects that come from where the actor is."""

    def loaded(self, system: AbilitySystem) -> None:
        """A save has replaced its state, so it has none of those now."""

    def steer(self, system: AbilitySystem, changes: Mapping[str, float]) -> Result:
        """Its player has moved a stick or the mouse, on this machine."""

    def obey(self, system: AbilitySystem, steering: int) -> None:
        """Likewise on the server, from a remote player."""

    def release(self, system: AbilitySystem) -> None:
        """Its player has lost the connection or come back. Centre the stick, and have both sides agree on the view."""

    def end_tick(self) -> None:
        """On the server, before the tick's state is sent. It may change state, as when a body comes to rest."""

    def datagrams(
        self, players: Mapping[Peer, Container[Actor]], room: int
    ) -> Iterable[tuple[Peer, Sequence[object]]]:
        """After that state: what to send to whom, unreliably, with the most important first.

        Each player comes with the actors that it may be told of.
        The fields of each datagram pack into `room` bytes, unless one item alone is bigger.
        """

    def hear(self, datagram: Sequence[Any]) -> None:
        """On a client, one of those."""


class Scenery:
    """Given as a `space`, it makes a `LiveSpace` for each world."""

    def _open(self, world: World, tick_rate: int | None) -> LiveSpace:
        raise NotImplementedError

    def _definitions(self) -> Iterable[object]:
        """What it adds to a game's catalog."""
        raise NotImplementedError

    def _contents(self) -> dict[str, bytes]:
        """Digests of what must be the same on every machine, for the handshake."""
        raise NotImplementedError
