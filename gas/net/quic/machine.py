"""All that a `Host` or a `Connection` takes from the operating system: the time, sleep, and one socket.

Tests pass in another `Machine`, and so run the real transport on a virtual clock and network.
"""

from __future__ import annotations

import contextlib
import socket
import time
from typing import Any, Protocol, TypeAlias

Address: TypeAlias = tuple[Any, ...]


class Socket(Protocol):
    """The part of a non-blocking UDP socket that is used."""

    def recvfrom(self, size: int, /) -> tuple[bytes, Address]: ...

    def sendto(self, data: bytes, address: Address, /) -> object: ...

    def send(self, data: bytes, /) -> object: ...

    def close(self) -> None: ...


class Machine:
    def now(self) -> float:
        return time.perf_counter()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def open(self, host: str, port: int, *, listen: bool) -> tuple[Socket, Address]:
        """A socket that is bound to this address, or else connected to it, and the address as numbers."""
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
        family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        with contextlib.ExitStack() as unless_it_works:
            opened = unless_it_works.enter_context(socket.socket(family, socket.SOCK_DGRAM))
            (opened.bind if listen else opened.connect)(address)
            unless_it_works.pop_all()
        opened.setblocking(False)
        return opened, opened.getsockname() if listen else address


THIS_MACHINE = Machine()
