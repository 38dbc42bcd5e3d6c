"""What a client or a server needs of a transport."""

from __future__ import annotations

from typing import Protocol

from gas._base.errors import GasError

PACKET_OVERHEAD = 60
"""About how many bytes IP, UDP and QUIC add to each packet."""


class NetworkError(GasError, ConnectionError):
    """A server cannot listen, or a client cannot join. The message says why."""


class Link(Protocol):
    """One end of a connection, which a transport of your own implements.

    The transport hands what arrives at the other end to that `Client`'s or `Player`'s `receive`.
    """

    def send(self, data: bytes, reliable: bool) -> None:
        """Send a message. A reliable one must arrive once and in order. Others may be lost, repeated or overtaken.

        An unreliable message has at most 1,100 bytes. The server sends each tick's messages in order of importance,
        so a server's link that is short of room drops the later unreliable ones, rather than delay a reliable one
        behind them. A client's unreliable messages are its input, and give way to nothing.
        """

    @property
    def backlog(self) -> int:
        """How many reliable bytes the other end has yet to acknowledge."""


class NoLink:
    """For a player with no client at the other end: a listen host, or one of a replay."""

    backlog = 0

    def send(self, data: bytes, reliable: bool) -> None:
        pass
