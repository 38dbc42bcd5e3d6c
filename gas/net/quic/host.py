"""A server on a real socket."""

from __future__ import annotations

import hmac
import logging
import math
import secrets
import socket
from collections import deque
from collections.abc import Callable
from os import PathLike
from typing import Self

from qh3.quic.connection import QuicConnection

from gas._base.errors import UsageError
from gas._state.codec import pack
from gas.net import wire
from gas.net.invitation import Invitation, check_token
from gas.net.player import Player
from gas.net.quic.certificates import load_identity, make_identity
from gas.net.quic.channel import Channel
from gas.net.quic.closes import RecentCloses
from gas.net.quic.machine import THIS_MACHINE, Address, Machine
from gas.net.quic.settings import checked_timeout, configure_server
from gas.net.quic.udp import Udp
from gas.net.server import MAX_HELLO_BYTES, Game, Server
from gas.net.ticker import Ticker

MAX_STRANGERS = 64
"""Connections that have not joined yet. When there are more, the oldest makes room."""

_log = logging.getLogger("gas")


class _Guest:
    """A connection. Its first message is the token, and only then does the server hear of it.

    The first message back is the timeout. It waits until the server has accepted the hello, because a client of
    another protocol could not read it.
    """

    def __init__(self, channel: Channel, address: Address) -> None:
        self.channel = channel
        self.address = address
        self.ids: set[bytes] = set()
        self.player: Player | None = None
        self.joined = False


class Host:
    """Serves a game over QUIC. Call `poll` from a game's own loop, or `run`.

    It listens on loopback unless `address` says otherwise, and on a free port unless given one. It makes
    its own certificate and token unless given them; the token "" lets anyone in. `rtt`, `jitter` and `loss`
    put a bad network under every player.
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
        token = secrets.token_urlsafe(16) if token is None else check_token(token)
        identity = make_identity() if certificate is None else load_identity(certificate, key)
        self._timeout = checked_timeout(timeout)
        self._configuration = configure_server(identity.certificate, identity.key)
        self.server = game if isinstance(game, Server) else Server(game, seed=secrets.randbits(63))
        self._tick_times: deque[float] = deque(maxlen=10 * self.server.tick_rate)
        """Seconds that each of the last ten seconds' ticks took."""
        self._udp = Udp(_machine, address, port, listen=True, rtt=rtt, jitter=jitter, loss=loss)
        bound, port = self._udp.address[:2]
        everywhere = bound in ("0.0.0.0", "::")
        self.invitation = Invitation(
            socket.gethostname() if everywhere else bound, port, identity.fingerprint, token
        )
        self._max_players = max_players
        self._guests: list[_Guest] = []
        self._by_id: dict[bytes, _Guest] = {}
        self._closes = RecentCloses()
        self._ticker = Ticker(self.server.tick_rate, self._now())
        self._open = True

    def poll(self) -> None:
        """Read the socket, run the ticks that are due, and send. It never waits."""
        if not self._open:
            raise UsageError("this host has been closed")
        now = self._now()
        for packet, address in self._udp.receive(now):
            guest = self._route(packet, address, now)
            if guest is not None:
                guest.channel.take(packet, address, now)
        for guest in self._guests:
            self._listen_to(guest, now)
        for _ in range(self._ticker.due(now)):
            start = self._now()
            self.server.tick()
            self._tick_times.append(self._now() - start)
        self._speak(now)

    def run(self, seconds: float = math.inf, until: Callable[[], object] = lambda: False) -> None:
        """Poll and sleep, for this long or until something holds."""
        end = self._now() + seconds
        while not until() and (now := self._now()) < end:
            # Input is only read at a tick, so waking for each packet would buy nothing.
            self._udp.pause(min(self._ticker.until_next(now), end - now), now)
            self.poll()

    def close(self, reason: str = "the server has stopped") -> None:
        """Tell every player why, and free the port."""
        if self._open:
            self._open = False
            for guest in self._guests:
                player = guest.player  # one who has just been thrown out is told that instead
                guest.channel.close(reason if player is None or player.left is None else player.left)
            self._speak(self._now())
            self._udp.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _route(self, packet: bytes, address: Address, now: float) -> _Guest | None:
        """Find a packet's connection by the id in its header (RFC 9000, section 17), or begin one."""
        if len(packet) < 8:
            return None
        long_header = packet[0] & 0x80
        id = (
            packet[6 : 6 + packet[5]]
            if long_header
            else packet[1 : 1 + self._configuration.connection_id_length]
        )
        if id in self._closes:
            for close, old_address in self._closes.answer(id, now):
                self._udp.send(close, old_address, now)
            return None
        initial = packet[0] & 0xB0 == 0x80 and packet[1:5] == b"\0\0\0\1" and len(packet) >= 1200
        if id in self._by_id or not initial or not 8 <= len(id) <= 20:
            return self._by_id.get(id)
        strangers = [guest for guest in self._guests if guest.player is None]
        if len(strangers) >= MAX_STRANGERS:
            strangers[0].channel.close("too many are connecting at once")
            strangers[0].channel.transmit(self._udp, now)
            self._drop(strangers[0], now)
        quic = QuicConnection(configuration=self._configuration, original_destination_connection_id=id)
        channel = Channel(quic, now, timeout=self._timeout, tick_rate=self.server.tick_rate, max_message=256)
        channel.muted = True
        channel.send(pack(self._timeout), True)
        guest = _Guest(channel, address)

        def note(id: bytes, issued: bool) -> None:
            if issued:
                guest.ids.add(id)
                self._by_id[id] = guest
            elif id in guest.ids:
                guest.ids.remove(id)
                del self._by_id[id]

        channel.on_id = note
        note(id, True)
        note(quic.host_cid, True)
        self._guests.append(guest)
        return guest

    def _listen_to(self, guest: _Guest, now: float) -> None:
        channel = guest.channel
        for message, _ in channel.messages(now):
            if guest.player is not None:
                guest.player.receive(message)
            elif not hmac.compare_digest(message, self.invitation.token.encode()) and self.invitation.token:
                channel.close("wrong token")
            elif sum(other.player is not None for other in self._guests) >= self._max_players:
                channel.close(f"the server is full, with {self._max_players} players")
            else:
                guest.player, channel.max_message = self.server.connect(channel), MAX_HELLO_BYTES
        if not guest.joined and channel.age > 2 * self._timeout:
            channel.close("took too long to join")

    def _speak(self, now: float) -> None:
        for guest in tuple(self._guests):
            channel, player = guest.channel, guest.player
            if player is not None and player.name and not guest.joined:
                guest.joined, channel.muted, channel.max_message = True, False, wire.MAX_INPUT_BYTES
                _log.info("%s joined from %s", player.name, guest.address[0])
            if player is not None and player.left is not None:
                channel.close(player.left)
            channel.transmit(self._udp, now)
            if channel.closed is not None:
                self._drop(guest, now)
        self._udp.flush(now)

    def _drop(self, guest: _Guest, now: float) -> None:
        self._guests.remove(guest)
        for id in guest.ids:
            self._by_id.pop(id, None)
        if guest.channel.secure and guest.channel.close_packets:
            self._closes.add(guest.ids, guest.channel.close_packets, now)
        reason, player = str(guest.channel.closed), guest.player
        if player is not None:
            player.disconnect(reason)
        if guest.joined and player is not None:
            _log.info("%s left: %s", player.name, reason)
        else:
            # Anyone can send a packet, so those that never finish a handshake may not fill the log.
            level = logging.INFO if guest.channel.secure else logging.DEBUG
            _log.log(level, "refused a connection from %s: %s", guest.address[0], reason)
