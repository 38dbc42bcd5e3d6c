"""A client on a real socket."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable
from functools import partial
from os import PathLike
from typing import Self

from qh3.quic.connection import QuicConnection

from gas._base.errors import UsageError
from gas._core.system import AbilitySystem
from gas._state.codec import MALFORMED, unpack
from gas._world import World
from gas.net.client import Client
from gas.net.invitation import Invitation
from gas.net.link import NetworkError
from gas.net.quic.channel import Channel
from gas.net.quic.keys import load_key, prove
from gas.net.quic.machine import THIS_MACHINE, Machine
from gas.net.quic.settings import checked_timeout, configure_client
from gas.net.quic.udp import Udp
from gas.net.server import Game
from gas.net.ticker import Ticker

_MAX_MESSAGE = 2**26
_JOIN_TIMEOUT = 5
"""The timeout in seconds until the server has sent its own."""
_RETRY_AFTER = 2


class Connection:
    """A player's connection to a host. Making one does not wait: call `poll` at every frame, or use asyncio.

    It takes a silent server for lost after the server's own timeout, unless given a `timeout`, and then tries to
    reconnect for as long as the server keeps the player. However it ends, `left` gets the reason and
    `on_disconnect` is told once.

    `identity` is the file of the player's key, which is made if it is missing. `credentials` go to the game's
    `authenticate`. `rtt`, `jitter` and `loss` put a bad network under this player.
    """

    def __init__(
        self,
        invitation: Invitation | str,
        game: Game,
        name: str,
        *,
        on_spawn: Callable[[AbilitySystem], object] = lambda actor: None,
        on_disconnect: Callable[[str], object] = lambda reason: None,
        identity: str | PathLike[str] | None = None,
        credentials: str = "",
        timeout: float | None = None,
        rtt: float = 0,
        jitter: float = 0,
        loss: float = 0,
        _machine: Machine = THIS_MACHINE,
    ) -> None:
        self._now = _machine.now
        if not isinstance(invitation, Invitation):
            invitation = Invitation.parse(invitation)
        now, where = self._now(), (_machine, invitation.host, invitation.port)
        self._invitation, self._tick_rate = invitation, game.tick_rate
        self._timeout = None if timeout is None else checked_timeout(timeout)
        self._open_socket = partial(Udp, *where, listen=False, rtt=rtt, jitter=jitter, loss=loss)
        proof = prove(load_key(identity), invitation.fingerprint, name)
        self._begin_channel(now)
        self.client = Client(
            name, self._channel, game, on_spawn=on_spawn, proof=proof, credentials=credentials
        )
        self._udp = self._open_socket()
        self._channel.quic.connect(self._udp.address, now)
        self._on_disconnect = on_disconnect
        self._ticker = Ticker(game.tick_rate, now)
        self._open = True

    @property
    def reconnecting(self) -> bool:
        """Whether the connection was lost, and is being made again. The world stays meanwhile."""
        return self.client.reconnecting

    @property
    def joined(self) -> bool:
        """Whether the client has the server's state, and is still connected."""
        return self.client.joined

    @property
    def left(self) -> str | None:
        """Why the connection ended, or None until it has."""
        return self.client.left

    @property
    def world(self) -> World:
        """The client's world."""
        return self.client.world

    @property
    def actor(self) -> AbilitySystem:
        """The first actor that this player owns. Reading it raises `UsageError` if there is none."""
        if not self.client.actors:
            why = self.left or ("the server spawned none" if self.joined else "the player has not joined yet")
            raise UsageError(f"{self.client.name} has no actor: {why}")
        return self.client.actors[0]

    def poll(self) -> None:
        """Read the socket, run the ticks that are due, and send. It never waits."""
        if not self._open:
            return
        now, client, channel = self._now(), self.client, self._channel
        for packet, address in self._udp.receive(now):
            channel.take(packet, address, now)
        arrived = self._arrivals(now)
        if self._udp.refused and not channel.secure:
            channel.close(f"no server is listening at {self._invitation.host}:{self._invitation.port}")
        elif (
            client.reconnecting and not channel.secure and channel.age > _RETRY_AFTER + 4 * client.round_trip
        ):
            channel.close("timed out: no answer")  # QUIC's own retries come further and further apart
        elif (
            not (client.joined or client._awaits_actors or client.left) and channel.age > 2 * channel.timeout
        ):
            channel.close("timed out: the server did not let this player in")
        try:
            self._run_ticks(arrived, now)
        finally:
            channel.transmit(self._udp, now)
            self._udp.flush(now)
            if channel.is_lost and client.left is None:
                self._retry(str(channel.closed), now)
            elif channel.closed is not None or client.left is not None:
                self.close(client.left or str(channel.closed))

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> None:
        """Poll and sleep for this many seconds, or until `until()` is true or the connection ends."""
        end = self._now() + seconds
        self.poll()
        while self._open and not until() and (now := self._now()) < end:
            self._udp.pause(min(self._ticker.until_next(now), end - now), now)
            self.poll()

    def join(self) -> Self:
        """Wait until the player is in the game, or raise a `NetworkError` that says why not."""
        self.run(float("inf"), until=lambda: self.joined)
        return self._or_raise()

    async def play(self, until: Callable[[], object] = lambda: False) -> str | None:
        """Poll from asyncio until `until()` is true or the connection ends. Return why it ended, or None."""
        self.poll()
        while self._open and not until():
            await asyncio.sleep(self._ticker.until_next(self._now()))
            self.poll()
        return self.left

    def close(self, reason: str = "left") -> None:
        """Leave the game: tell the server, despawn the client's actors and call `on_disconnect`.

        It is safe to repeat.
        """
        if self._open:
            self._open = False
            self._channel.close(reason)
            self._channel.transmit(self._udp, self._now())
            self._udp.close()
            try:
                self.client.disconnect(reason)
            finally:
                self._on_disconnect(str(self.left))

    def __enter__(self) -> Self:
        """Wait until the player has joined, as `join` does, and `close` at the end of the `with` block."""
        return self.join()

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        """Join, and go on polling in a task of its own until the block ends."""
        try:
            await self.play(until=lambda: self.joined)
            self._or_raise()
        except BaseException:
            self.close()
            raise
        self._task = asyncio.create_task(self._play_or_close())
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()
        await self._task  # it raises what the game's code raised in it

    async def _play_or_close(self) -> None:
        """Nothing awaits this task until the block ends, so an exception must close the connection to be noticed."""
        try:
            await self.play()
        except Exception as error:
            self.close(f"the game's code raised {type(error).__name__}")
            raise

    def _begin_channel(self, now: float) -> None:
        self._channel = Channel(
            QuicConnection(configuration=configure_client(self._invitation.fingerprint)),
            now,
            timeout=self._timeout or _JOIN_TIMEOUT,
            tick_rate=self._tick_rate,
            max_message=_MAX_MESSAGE,
        )
        self._knows_servers_timeout = False
        self._channel.send(self._invitation.token.encode(), True)

    def _retry(self, reason: str, now: float) -> None:
        try:
            self.client.lose_link(reason)
        finally:
            if self.client.reconnecting:
                with contextlib.suppress(NetworkError):  # with no network just now, the old socket is as good
                    old, self._udp = self._udp, self._open_socket()
                    old.close()
                self._begin_channel(now)
                self._channel.quic.connect(self._udp.address, now)
                self.client.reconnect(self._channel)
            else:
                self.close(reason)

    def _arrivals(self, now: float) -> list[bytes]:
        """The messages for the client. The server's first reliable one is its timeout, and is for the channel."""
        channel, arrived = self._channel, []
        for message, reliable in channel.messages(now):
            if self._knows_servers_timeout or not reliable:
                arrived.append(message)
                continue
            self._knows_servers_timeout = True
            try:
                if self._timeout is None:
                    channel.timeout = checked_timeout(unpack(message))
            except (UsageError, *MALFORMED):
                channel.close("a bad message from the server: it is no timeout")
        return arrived

    def _run_ticks(self, arrived: list[bytes], now: float) -> None:
        """Messages describe the present, so after a stall only the last of the ticks that are due reads them."""
        client, due = self.client, self._ticker.due(now)
        for _ in range(due - 1):
            client.tick()
        for data in arrived:
            client.receive(data)
        if due:
            client.tick()
            client.flush()
        if client._lead is not None:
            self._ticker.note_lead(client._lead)
            client._lead = None

    def _or_raise(self) -> Self:
        if not self.joined:
            raise NetworkError(f"{self.client.name} could not join: {self.left}")
        return self
