"""A player, as a game's code on the server sees one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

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


class Players(Protocol):
    """What a player asks of its server's roster."""

    def part_with(self, player: Player) -> None: ...

    def drop(self, player: Player, reason: str) -> None: ...


class Player:
    """A player on the server, as a `Game`'s callbacks are given it. Once welcomed, it has a name and can own actors.

    Its timeline and its actors are its own, and outlast a lost connection. All that belongs to one connection is
    in a session. `Server.connect` cannot yet know who is there, so it makes a new player for each. If that turns
    out to be one whom the server has, the session passes to that one, and the new player only stands in for it.
    """

    _reader: CommandReader

    def __init__(self, runtime: Runtime, session: Session, roster: Players) -> None:
        self.name = ""
        """The name that it joined under. It is empty until the player has been welcomed."""
        self.id = ""
        """What to remember the player by: the same whenever its key joins under this name, or from `authenticate`."""
        self._left: str | None = None
        self._runtime = runtime
        self._roster = roster
        self._real = self
        self._session = self._first_session = session
        """The present one, and the one that `Server.connect` made this for."""
        self._timeline: Timeline | None = None
        self._ticket = b""
        self._leaves_at = 0
        """While it is away, the tick at which its grace ends."""
        self._hosted: list[AbilitySystem] | None = None
        """For a listen host, who has no connection and no timeline, the actors."""

    @property
    def left(self) -> str | None:
        """Why the player is no longer in the game, or None while it is."""
        return self._real._left

    @property
    def connected(self) -> bool:
        """Whether it has a connection now. It is False while the player is away, and once it has left."""
        return self._real._session.closed is None

    @property
    def world(self) -> World:
        """The server's world."""
        return self._runtime.world

    @property
    def actors(self) -> list[AbilitySystem]:
        """The actors that the player owns."""
        timeline = self._real._timeline
        return (
            [it for it in self._hosted or () if it.alive]
            if timeline is None
            else [it.front for it in timeline.actors]
        )

    @property
    def dropped(self) -> int:
        """How many of its messages were repeats, or came out of turn, and were ignored."""
        return self._session.dropped

    @property
    def round_trip(self) -> float:
        """The usual round trip in seconds, as the server measures it."""
        timeline = self._real._timeline
        return 0.0 if timeline is None else timeline.pace.usual / FLICKS

    @recordable("connection")
    def spawn(
        self,
        name: str | None = None,
        attributes: Iterable[AttributeSet | type[AttributeSet]] = (),
        abilities: Iterable[type[Ability]] = (),
        *,
        replication: Replication = "mixed",
    ) -> AbilitySystem:
        """Make an actor that the player owns and predicts, and return it. It is despawned when the player leaves.

        Its name is by default the player's. The other arguments are those of `World.spawn`.
        """
        if not self.name or self.left is not None:
            raise UsageError("only a player who is in the game can own an actor")
        actors, timeline = self._runtime.actors, self._real._timeline
        actor = actors.spawn(name or self.name, attributes, abilities, replication, timeline, self._real)
        if self._hosted is not None and actor not in self._hosted:
            self._hosted.append(actor)
        self._runtime.settle()
        return actor

    @recordable("connection")
    def receive(self, data: bytes) -> None:
        """Take bytes from the link that `Server.connect` was given. They are read at the next tick."""
        self._first_session.receive(data)

    @recordable("connection")
    def lose_link(self, reason: str) -> None:
        """Report that the player's link has ended with no goodbye. It keeps its place for the game's `grace`."""
        if self._first_session.closed is None:
            self._roster.drop(self._real, reason)

    @recordable("connection")
    def disconnect(self, reason: str) -> None:
        """Take the player out of the game at once: tell the client why, and despawn the player's actors."""
        if self.left is None:
            self._real._left = reason
            self._roster.part_with(self._real)

    def __repr__(self) -> str:
        return f"<Player {self.name!r}>"
