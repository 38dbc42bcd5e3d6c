"""A server on a real socket."""

from __future__ import annotations

import hmac
import logging
import math
import secrets
import socket
from collections import deque
from collections.abc import Callable
from functools import partial
from os import PathLike
from typing import Self
from weakref import WeakValueDictionary

import attrs
from qh3.quic.connection import QuicConnection

from gas._base.errors import UsageError
from gas._state.codec import pack
from gas.net import wire
from gas.net.invitation import Invitation, check_token
from gas.net.player import Player
from gas.net.quic.certificates import Identity, load_identity, make_identity
from gas.net.quic.channel import Channel
from gas.net.quic.keys import verify
from gas.net.quic.machine import THIS_MACHINE, Address, Machine
from gas.net.quic.settings import PACKET_BYTES, checked_timeout, configure_server
from gas.net.quic.udp import Udp
from gas.net.server import MAX_HELLO_BYTES, Game, Server
from gas.net.state.file import StateFile
from gas.net.ticker import Ticker

_MAX_PENDING = 64
"""Connections that have not yet sent the token. When there are more, the oldest is closed."""
_MAX_CLOSES = 256
_CLOSE_REPEAT_SECONDS = 0.1

_log = logging.getLogger("gas")


@attrs.define(eq=False)
class _Remote:
    """One client's connection. Its first message is the token, and only then does it get a `player`.

    The first message back is the timeout. A client of another protocol could not read that, so the channel is
    paused until the server has accepted the hello. The client has joined once its channel is no longer paused.
    """

    channel: Channel
    address: Address
    player: Player | None = None


@attrs.define
class _Close:
    """The packets that closed a connection, kept in case they were lost.

    A client that missed them goes on sending, and is answered with the same close again (RFC 9000, section
    10.2.1). So a player who was disconnected during an outage still learns why.
    """

    packets: list[tuple[bytes, Address]]
    last_sent: float


def _own_token(state: StateFile | None) -> str:
    token = secrets.token_urlsafe(16)
    return token if state is None else state._setting("token", (token,))[0]


def _own_identity(state: StateFile | None) -> Identity:
    identity = make_identity()
    return identity if state is None else Identity(*state._setting("certificate", identity))


class Host:
    """A server on a real UDP socket, which serves a game over QUIC. Call `poll` from a game's own loop, or `run`.

    It listens on loopback unless `address` says otherwise, and on a free port unless given one. It makes
    its own certificate and token unless given them; the token "" lets anyone in. `rtt`, `jitter` and `loss`
    put a bad network under every player. A `state` keeps the players, and the certificate and token that it makes.
    """

    def __init__(
        self,
        game: Game | Server,
        *,
        address: str = "127.0.0.1",
        port: int = 0,
        token: str | None = None,
        max_players: int = 16,
        certificate: str | PathLike[str] | None = None,
        key: str | PathLike[str] | None = None,
        state: StateFile | None = None,
        timeout: float = 5,
        rtt: float = 0,
        jitter: float = 0,
        loss: float = 0,
        _machine: Machine = THIS_MACHINE,
    ) -> None:
        self._now = _machine.now
        if type(max_players) is not int or max_players < 1:
            raise UsageError(f"max_players is a whole number from 1, not {max_players!r}")
        if key is not None and certificate is None:
            raise UsageError("a key needs its certificate")
        if state is not None and not isinstance(state, StateFile):
            raise UsageError(f"`state` takes a gas.net.StateFile, not {state!r}")
        token = _own_token(state) if token is None else check_token(token)
        identity = _own_identity(state) if certificate is None else load_identity(certificate, key)
        self._timeout = checked_timeout(timeout)
        self._configuration = configure_server(identity.certificate, identity.key)
        self.server = game if isinstance(game, Server) else Server(game, seed=secrets.randbits(63))
        """The `Server` that it drives."""
        if state is not None:
            state.keep(self.server)
        self._tick_times: deque[float] = deque(maxlen=10 * self.server.tick_rate)
        """Seconds that each of the last ten seconds' ticks took, with their share of reading and sending."""
        self._busy = 0.0
        """Seconds of polling that no tick has been charged with yet."""
        self._udp = Udp(_machine, address, port, listen=True, rtt=rtt, jitter=jitter, loss=loss)
        bound, port = self._udp.address[:2]
        everywhere = bound in ("0.0.0.0", "::")
        self.invitation = Invitation(
            socket.gethostname() if everywhere else bound, port, identity.fingerprint, token
        )
        """What to give players, so that they can join."""
        self._max_players = max_players
        self._remotes: list[_Remote] = []
        self._routes: dict[bytes, Channel] = {}
        """Open connections by each of their ids."""
        self._closes: deque[_Close] = deque(maxlen=_MAX_CLOSES)
        self._close_by_id: WeakValueDictionary[bytes, _Close] = WeakValueDictionary()
        """Its entries go when their close drops out of `_closes`."""
        self._ticker = Ticker(self.server.tick_rate, self._now())
        self._open = True

    def poll(self) -> None:
        """Read the socket, run the ticks that are due, and send. It never waits."""
        if not self._open:
            raise UsageError("this host has been closed")
        now = self._now()
        for packet, address in self._udp.receive(now):
            if (channel := self._route(packet, address, now)) is not None:
                channel.take(packet, address, now)
        for remote in self._remotes:
            self._read(remote, now)
        ticks = []
        for _ in range(self._ticker.due(now)):
            start = self._now()
            self.server.tick()
            ticks.append(self._now() - start)
        self._transmit(now)
        self._busy += self._now() - now - sum(ticks)
        if ticks:
            self._tick_times.extend(seconds + self._busy / len(ticks) for seconds in ticks)
            self._busy = 0.0

    def run(self, seconds: float = math.inf, until: Callable[[], object] = lambda: False) -> None:
        """Poll and sleep for this many seconds, or until `until()` is true."""
        end = self._now() + seconds
        while not until() and (now := self._now()) < end:
            # Input is only read at a tick, so waking for each packet would buy nothing.
            self._udp.pause(min(self._ticker.until_next(now), end - now), now)
            self.poll()

    def close(self, reason: str = "the server has stopped") -> None:
        """Stop serving: tell every player the reason, and free the port."""
        if self._open:
            self._open = False
            for remote in self._remotes:
                player = remote.player  # a player who has just been disconnected is told that reason instead
                remote.channel.close(reason if player is None or player.left is None else player.left)
            self._transmit(self._now())
            self._udp.close()
            for away in [it for it in self.server.players if not it.connected]:
                away.disconnect(reason)

    def __enter__(self) -> Self:
        """Return the host, and `close` it at the end of the `with` block."""
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _route(self, packet: bytes, address: Address, now: float) -> Channel | None:
        """Find a packet's connection by the id in its header (RFC 9000, section 17), or begin one."""
        if len(packet) < 8:
            return None
        long_header = packet[0] & 0x80
        start, length = (6, packet[5]) if long_header else (1, self._configuration.connection_id_length)
        id = packet[start : start + length]
        if id in self._routes:
            return self._routes[id]
        if (close := self._close_by_id.get(id)) is not None:
            if now - close.last_sent >= _CLOSE_REPEAT_SECONDS:
                close.last_sent = now
                for data, old_address in close.packets:  # never to this packet's address, which may be forged
                    self._udp.send(data, old_address, now)
            return None
        initial = packet[0] & 0xB0 == 0x80 and packet[1:5] == b"\0\0\0\1" and len(packet) >= PACKET_BYTES
        return self._accept(id, address, now) if initial and 8 <= len(id) <= 20 else None

    def _accept(self, id: bytes, address: Address, now: float) -> Channel:
        pending = [remote for remote in self._remotes if remote.channel.paused]
        if len(pending) >= _MAX_PENDING:
            pending[0].channel.close("too many are connecting at once")
            pending[0].channel.transmit(self._udp, now)
            self._drop(pending[0], now)
        quic = QuicConnection(configuration=self._configuration, original_destination_connection_id=id)
        channel = Channel(quic, now, timeout=self._timeout, tick_rate=self.server.tick_rate, max_message=256)
        channel.paused, channel.routes = True, self._routes
        channel.send(pack(self._timeout), True)
        self._routes[id] = self._routes[quic.host_cid] = channel
        self._remotes.append(_Remote(channel, address))
        return channel

    def _read(self, remote: _Remote, now: float) -> None:
        channel = remote.channel
        for message, _ in channel.messages(now):
            if remote.player is not None:
                remote.player.receive(message)
            elif not hmac.compare_digest(message, self.invitation.token.encode()) and self.invitation.token:
                channel.close("wrong token")
            else:
                self.server._roster.max_players, channel.max_message = self._max_players, MAX_HELLO_BYTES
                remote.player = self.server.connect(channel, partial(verify, self.invitation.fingerprint))
        if channel.paused and channel.age > 2 * self._timeout:
            channel.close("took too long to join")

    def _transmit(self, now: float) -> None:
        for remote in tuple(self._remotes):
            channel, player = remote.channel, remote.player
            if player is not None and player.name and channel.paused:  # the server has accepted the hello
                channel.paused, channel.max_message = False, wire.MAX_INPUT_BYTES
                verb = "joined" if player._real is player else "came back"
                if player.left is None:
                    _log.info("%s %s from %s", player.name, verb, remote.address[0])
            if player is not None and (reason := player._first_session.closed) is not None:
                channel.close(reason)
            channel.transmit(self._udp, now)
            if channel.closed is not None:
                self._drop(remote, now)
        self._udp.flush(now)

    def _drop(self, remote: _Remote, now: float) -> None:
        channel, player, reason = remote.channel, remote.player, str(remote.channel.closed)
        self._remotes.remove(remote)
        ids = [id for id, routed in self._routes.items() if routed is channel]
        for id in ids:
            del self._routes[id]
        if channel.secure and channel.close_packets:
            self._closes.append(_Close(channel.close_packets, now))
            self._close_by_id.update(dict.fromkeys(ids, self._closes[-1]))
        if player is not None and player._first_session.closed is None:
            (player.lose_link if channel.is_lost else player.disconnect)(reason)
        if player is not None and not channel.paused:
            _log.info("%s %s: %s", player.name, "dropped" if player.left is None else "left", reason)
        else:
            # Anyone can send a packet, so a connection that never finished its handshake must not fill the log.
            level = logging.INFO if channel.secure else logging.DEBUG
            _log.log(level, "refused a connection from %s: %s", remote.address[0], reason)
