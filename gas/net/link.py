"""What a client or a server needs of a transport."""

from __future__ import annotations

from typing import Protocol

from gas.errors import GasError


class NetworkError(GasError, ConnectionError):
    """A server cannot listen, or a client cannot join. The message says why."""


class Link(Protocol):
    """One end of a connection. Whoever drives it hands what arrives to `receive` at the other end."""

    def send(self, data: bytes, reliable: bool) -> None:
        """Reliable messages arrive once and in order. Others may be lost, repeated or overtaken."""

    @property
    def backlog(self) -> int:
        """Reliable bytes that the other end has yet to acknowledge."""
