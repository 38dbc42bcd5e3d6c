"""A player, as a game's code on the server sees one."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from gas._base.clock import FLICKS
from gas._base.errors import UsageError
from gas._core.abilities.ability import Ability
from gas._core.actor import Replication
from gas._core.observers import recordable
from gas._core.runtime import Runtime
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet
from gas._prediction.server.timeline import Timeline
from gas._world import World
from gas.net.commands import CommandReader
from gas.net.session import Session


class Player:
    """Whoever is at the other end of a connection. It has a name, and can own actors, once it has been welcomed.

    Its timeline, its count of commands and its actors are its own. All that belongs to the connection is in
    its session.
    """

    _reader: CommandReader

    def __init__(self, runtime: Runtime, session: Session, on_disconnect: Callable[[Player], None]) -> None:
        self.name = ""
        self.left: str | None = None
        """Why the connection ended, once it has."""
        self._runtime = runtime
        self._session = session
        self._on_disconnect = on_disconnect
        self._timeline: Timeline | None = None

    @property
    def world(self) -> World:
        """The server's."""
        return self._runtime.world

    @property
    def actors(self) -> list[AbilitySystem]:
        return [it.front for it in self._runtime.actors.values() if it.peer is self._timeline is not None]

    @property
    def dropped(self) -> int:
        """How many of its messages were repeats, or came out of turn, and were ignored."""
        return self._session.dropped

    @property
    def round_trip(self) -> float:
        """The usual round trip in seconds, as the server measures it."""
        return 0.0 if self._timeline is None else self._timeline.pace.usual / FLICKS

    @recordable("connection")
    def spawn(
        self,
        name: str | None = None,
        attributes: Iterable[AttributeSet | type[AttributeSet]] = (),
        abilities: Iterable[type[Ability]] = (),
        *,
        replication: Replication = "mixed",
    ) -> AbilitySystem:
        """Make an actor that the player owns and predicts. It is despawned when the player leaves."""
        if self._timeline is None or self.left is not None:
            raise UsageError("only a player who is in the game can own an actor")
        actor = self._runtime.actors.spawn(
            name or self.name, attributes, abilities, replication, self._timeline
        )
        self._runtime.settle()
        return actor.front

    @recordable("connection")
    def receive(self, data: bytes) -> None:
        """Take bytes from the link. They are read at the next tick."""
        if self.left is None:
            self._session.receive(data)

    @recordable("connection")
    def disconnect(self, reason: str) -> None:
        """End the connection, tell the client why, and despawn the player's actors."""
        if self.left is None:
            self.left = reason
            self._on_disconnect(self)

    def __repr__(self) -> str:
        return f"<Player {self.name!r}>"
