"""A UDP socket that never blocks, and that can be made as bad as the lab's links."""

from __future__ import annotations

import contextlib
import errno
from collections import deque
from collections.abc import Iterator
from random import Random

from gas._base.errors import UsageError, finite
from gas.net.link import NetworkError
from gas.net.quic.machine import Address, Machine

_READS_PER_POLL = 2048
"""So that a flood cannot keep a server from its tick."""
_MAX_DELAYED = 65_536
_ADDRESS_GONE = (errno.EADDRNOTAVAIL, errno.ENETUNREACH, errno.ENETDOWN, errno.EINVAL)
"""What sending raises once this machine no longer has the socket's address."""


class Lag:
    """Delay and loss put on each packet, in both directions. As in the lab, jitter keeps packets in order."""

    def __init__(self, rtt: float, jitter: float, loss: float) -> None:
        for name, value, most in (("rtt", rtt, 10), ("jitter", jitter, 10), ("loss", loss, 1)):
            if not 0 <= finite(name, value) <= most:
                unit = "" if name == "loss" else " seconds"
                raise UsageError(f"{name} is from 0 to {most}{unit}, and cannot be {value:g}")
        self._rtt, self._jitter, self._loss = rtt, jitter, loss
        self._random = Random()
        self.waiting: deque[tuple[float, bytes, Address]] = deque()

    def put(self, data: bytes, address: Address, now: float) -> None:
        if self._random.random() >= self._loss and len(self.waiting) < _MAX_DELAYED:
            due = now + self._rtt / 2 + self._random.uniform(-self._jitter, self._jitter)
            self.waiting.append((due, data, address))

    def take(self, now: float) -> Iterator[tuple[bytes, Address]]:
        while self.waiting and self.waiting[0][0] <= now:
            yield self.waiting.popleft()[1:]


class Udp:
    def __init__(
        self, machine: Machine, host: str, port: int, *, listen: bool, rtt: float, jitter: float, loss: float
    ) -> None:
        self._machine = machine
        self._inward, self._outward = Lag(rtt, jitter, loss), Lag(rtt, jitter, loss)
        self._listen = listen
        self.refused = False
        """Whether the other machine has said that nothing listens on that port."""
        try:
            if not 0 <= port < 2**16:
                raise OSError(0, "a port is from 0 to 65535")
            self._socket, address = machine.open(host, port, listen=listen)
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or "that is no host name"
            verb = "listen on" if listen else "reach"
            raise NetworkError(f"cannot {verb} {host}:{port}: {cause}") from None
        self.address = address
        """The socket's own address if it listens, and otherwise the server's."""

    def receive(self, now: float) -> Iterator[tuple[bytes, Address]]:
        for _ in range(_READS_PER_POLL):
            try:
                self._inward.put(*self._socket.recvfrom(65_535), now)
            except BlockingIOError:
                break
            except OSError as error:
                self._note(error)
        return self._inward.take(now)

    def send(self, data: bytes, address: Address, now: float) -> None:
        self._outward.put(data, address, now)

    def flush(self, now: float) -> None:
        for data, address in self._outward.take(now):
            try:
                self._socket.sendto(data, address) if self._listen else self._socket.send(data)
            except OSError as error:
                self._note(error)  # to QUIC it is one more lost packet
                if error.errno in _ADDRESS_GONE and not self._listen:
                    self._reopen()

    def pause(self, seconds: float, now: float) -> None:
        """Sleep this long, or until a delayed packet is due."""
        due = [lag.waiting[0][0] - now for lag in (self._inward, self._outward) if lag.waiting]
        self._machine.sleep(max(0.0, min([seconds, *due])))

    def close(self) -> None:
        self.flush(float("inf"))
        self._socket.close()

    def _reopen(self) -> None:
        """A client's socket keeps the address that it began with, so on another network it needs a new one."""
        with contextlib.suppress(OSError):  # there is no network yet, and the next packet tries again
            old, (self._socket, _) = self._socket, self._machine.open(*self.address[:2], listen=False)
            old.close()

    def _note(self, error: OSError) -> None:
        self.refused |= isinstance(error, ConnectionRefusedError | ConnectionResetError)
