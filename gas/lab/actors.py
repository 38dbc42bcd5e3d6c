"""One actor across the lab's machines, and the link of the player who owns it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import attrs

from gas._base.errors import UsageError
from gas._core.system import AbilitySystem
from gas._core.world import World
from gas.lab.pipe import Pipe
from gas.net import Client, Player

if TYPE_CHECKING:
    from gas.lab.lab import Lab


@attrs.frozen(eq=False)
class LabLink:
    """A remote player's machine, the server's end of her connection, and the pipes between them."""

    client: Client
    connection: Player
    up: Pipe
    down: Pipe

    @property
    def commands_made(self) -> int:
        """A client that is still joining is about to make one, from which the server learns her delay."""
        return max(1, self.client._acknowledged + len(self.client._unacknowledged) + self.steering_waits)

    @property
    def steering_waits(self) -> bool:
        """Whether she has steered since the last tick. It becomes a command when the next begins."""
        return self.client._predictor is not None and self.client._predictor._steered is not None

    @property
    def timed(self) -> bool:
        """Whether anything waits on her timeline. Her moves always do, but what they change opens a key."""
        timeline = self.connection._timeline
        return timeline is not None and (timeline.timed or bool(timeline.queue))

    @property
    def tampered(self) -> bool:
        """Whether a test has forged a message on it."""
        return self.up._ever_forged or self.down._ever_forged

    def server_has_run(self, commands: int) -> bool:
        """Whether the server has run that many of her commands, and knows it if she has left."""
        timeline = self.connection._timeline
        ran = self.client.left is None and timeline is not None and timeline.ran >= commands
        return ran or self.connection.left is not None

    def client_has_heard(self, messages: int) -> bool:
        """Whether she has that many of the server's messages, and a verdict on each of her keys."""
        return self.client.left is not None or (
            self.down._has_delivered(messages) and not self.client.open_keys
        )

    def outstanding(self) -> Iterator[str]:
        client, name = self.client, self.client.name
        if not client.joined and client.left is None:
            yield f"{name} has not joined"
        if client.open_keys:
            yield f"{name} has open keys: {', '.join(client.open_keys)}"
        if client._unacknowledged or self.steering_waits or self.up.backlog:
            yield f"the server has not acknowledged all that {name} sent"
        if self.down.backlog and client.left is None:
            yield f"{self.down.backlog} bytes have not reached {name}"
        for direction, pipe in (("up", self.up), ("down", self.down)):
            if pipe._held:
                yield f"{name}.{direction} holds messages until release()"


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
        self._lab._check_player(player)
        seen = self.server if player._link is None else player._seen.get(self.server.id)
        if seen is None:
            raise UsageError(f"{player.name}'s machine has not heard of {self.name}; run the lab")
        return seen

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"


class LabPlayer(LabActor):
    """A player with her machine, her link and her actor. A listen host's machine is the server."""

    def __init__(self, lab: Lab, name: str) -> None:
        super().__init__(lab, name)
        self._link: LabLink | None = None
        self._joined_at: int | None = None
        """How long the trace was when the server let her in."""
        self._seen: dict[int, AbilitySystem] = {}
        """Despawned actors stay, so that a test can still look at them."""

    @property
    def client(self) -> AbilitySystem:
        return self.seen_by(self)

    @property
    def machine(self) -> str:
        """Her machine's name in the trace."""
        return "server" if self._link is None else self.name

    @property
    def world(self) -> World:
        return self._lab.server.world if self._link is None else self._link.client.world

    @property
    def up(self) -> Pipe:
        """Her link towards the server."""
        return self._remote().up

    @property
    def down(self) -> Pipe:
        return self._remote().down

    @property
    def left(self) -> str | None:
        """Why her connection ended, once either end has ended it."""
        if self._connection is None or self._client is None:
            return None
        return self._client.left if self._connection.left is None else self._connection.left

    @property
    def _client(self) -> Client | None:
        return None if self._link is None else self._link.client

    @property
    def _connection(self) -> Player | None:
        return None if self._link is None else self._link.connection

    def _remote(self) -> LabLink:
        if self._link is None:
            raise UsageError(f"{self.name} is the host, and has no link")
        return self._link
