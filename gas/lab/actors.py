"""One actor across the lab's machines."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gas.errors import UsageError
from gas.lab.pipe import Pipe
from gas.net import Client, Player
from gas.system import AbilitySystem
from gas.world import World

if TYPE_CHECKING:
    from gas.lab.lab import Lab


class LabActor:
    """An actor that the server owns."""

    def __init__(self, lab: Lab, name: str) -> None:
        self.name = name
        self._lab = lab
        self._system: AbilitySystem | None = None

    @property
    def server(self) -> AbilitySystem:
        if self._system is None:
            raise UsageError(f"{self.name} has not reached the server yet; run the lab")
        return self._system

    def seen_by(self, player: LabPlayer) -> AbilitySystem:
        """This actor on a player's machine."""
        seen = player._seen.get(self.server.id) if player._client else self.server
        if seen is None:
            raise UsageError(f"{player.name}'s machine has not heard of {self.name}; run the lab")
        return seen

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"


class LabPlayer(LabActor):
    """A player with her machine, her link and her actor. A listen host's machine is the server."""

    def __init__(self, lab: Lab, name: str) -> None:
        super().__init__(lab, name)
        self._client: Client | None = None
        self._connection: Player | None = None
        self._pipes: tuple[Pipe, Pipe] | None = None
        self._seen: dict[int, AbilitySystem] = {}
        """Despawned actors stay, so that a test can still look at them."""

    @property
    def client(self) -> AbilitySystem:
        return self.seen_by(self)

    @property
    def machine(self) -> str:
        """Her machine's name in the trace."""
        return "server" if self._client is None else self.name

    @property
    def world(self) -> World:
        return self._lab.server.world if self._client is None else self._client.world

    @property
    def up(self) -> Pipe:
        """Her link towards the server."""
        return self._link()[0]

    @property
    def down(self) -> Pipe:
        return self._link()[1]

    @property
    def left(self) -> str | None:
        """Why her connection ended, once either end has ended it."""
        return (self._connection and self._connection.left) or (self._client and self._client.left) or None

    def _link(self) -> tuple[Pipe, Pipe]:
        if self._pipes is None:
            raise UsageError(f"{self.name} is the host, and has no link")
        return self._pipes
