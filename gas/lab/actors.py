"""What `Lab.spawn` and `Lab.join` return: one actor, as each of the lab's machines has it."""

from __future__ import annotations

from gas._base.errors import UsageError
from gas._core.system import AbilitySystem
from gas._world import World
from gas.lab.links import LabLink
from gas.lab.pipe import Pipe
from gas.net import Client, Player


class LabActor:
    """An actor in a lab, with access to its copy on each machine. `Lab.spawn` and `Lab.actor` return one."""

    def __init__(self, name: str, server_world: World, source: AbilitySystem | LabLink) -> None:
        """A remote player's actor does not exist yet, so its `source` is the link that will have it."""
        self.name = name
        self._server_world = server_world
        self._link = source if isinstance(source, LabLink) else None
        self._source = source

    @property
    def server(self) -> AbilitySystem:
        """The actor on the server. Reading it raises `UsageError` if the server has no such actor yet."""
        system = self._source.actor if isinstance(self._source, LabLink) else self._source
        if system is None and self._link is not None and self._link.joined_at is not None:
            system = self._link.actor = next(iter(self._link.connection.actors), None)
            if system is None:
                raise UsageError(f"the game has given {self.name} no actor")
        if system is None:
            raise UsageError(f"{self.name} has not reached the server yet; run the lab")
        return system

    def seen_by(self, player: LabPlayer) -> AbilitySystem:
        """Return this actor's copy on a player's machine. Raise `UsageError` if that machine has never heard of it."""
        link = checked_link(player, self._server_world)
        seen = self.server if link is None else link.seen.get(self.server.id)
        if seen is None:
            raise UsageError(f"{player.name}'s machine has not heard of {self.name}; run the lab")
        return seen

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"


class LabPlayer(LabActor):
    """A player in a lab: its machine, its link and its first actor. `Lab.join` returns one.

    A listen host's machine is the server, and it has no link.
    """

    @property
    def client(self) -> AbilitySystem:
        """The player's actor on the player's own machine. For a listen host it is the same as `server`."""
        return self.seen_by(self)

    def sees(self, actor: LabActor | AbilitySystem) -> bool:
        """Whether the player's machine has the actor now."""
        if not isinstance(actor, LabActor | AbilitySystem):
            raise UsageError(f"expected an actor, not {actor!r}")
        return (actor.server if isinstance(actor, LabActor) else actor).id in self.world._runtime.actors

    @property
    def machine(self) -> str:
        """The name of the player's machine in the trace."""
        return "server" if self._link is None else self.name

    @property
    def world(self) -> World:
        """The world on the player's machine."""
        return self._server_world if self._link is None else self._link.client.world

    @property
    def up(self) -> Pipe:
        """The direction of the player's link that carries messages to the server."""
        return remote_link(self, self._server_world).up

    @property
    def down(self) -> Pipe:
        """The direction of the player's link that carries messages to the client."""
        return remote_link(self, self._server_world).down

    @property
    def left(self) -> str | None:
        """Why the connection ended, or None if neither end has ended it."""
        link = self._link
        if link is None:
            return None
        return link.client.left if link.connection.left is None else link.connection.left

    @property
    def on_server(self) -> Player:
        """The server's `gas.net.Player` for this player, which the game's callbacks are given."""
        return remote_link(self, self._server_world).connection

    @property
    def _client(self) -> Client | None:
        return None if self._link is None else self._link.client

    @property
    def _connection(self) -> Player | None:
        return None if self._link is None else self._link.connection


def checked_link(player: LabPlayer, server_world: World) -> LabLink | None:
    """A player's link, or None for the host. Anything but a player of this world's lab is refused."""
    if not isinstance(player, LabPlayer) or player._server_world is not server_world:
        raise UsageError(f"expected a player whom this lab's `join` returned, not {player!r}")
    return player._link


def remote_link(player: LabPlayer, server_world: World) -> LabLink:
    link = checked_link(player, server_world)
    if link is None:
        raise UsageError(f"{player.name} is the host, and has no link")
    return link
