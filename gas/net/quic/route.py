"""Where a connection's packets go, as the other end's address changes.

qh3 keeps four network paths for a connection, never frees one, and ignores packets from a fifth address. So it
is only ever told the first address, and the real one is followed here.

An address can be forged. So, as in RFC 9000, section 9, only an authentic packet moves the connection, and a
new address is sent at most three times what came from it until a ping sent there has been acknowledged.
"""

from __future__ import annotations

from collections import deque

from gas.net.quic.machine import Address

_AMPLIFICATION = 3
_REMEMBERED = 4


class Route:
    def __init__(self, first: Address) -> None:
        self.first = self.address = first
        self.moves = 0
        """It numbers the pings that validate the present address."""
        self._validated = deque([first], maxlen=_REMEMBERED)
        """qh3's handshake validates the first."""
        self._allowance = 0

    @property
    def validated(self) -> bool:
        return self.address in self._validated

    def hear(self, address: Address, size: int) -> None:
        """An authentic packet, which is no repeat, came from this address."""
        if address != self.address:
            self.address, self.moves, self._allowance = address, self.moves + 1, 0
        self._allowance += _AMPLIFICATION * size

    def acknowledge(self, move: int) -> None:
        if move == self.moves and not self.validated:
            self._validated.append(self.address)

    def has_room(self, size: int) -> bool:
        return self.validated or size <= self._allowance

    def spend(self, size: int) -> bool:
        """Whether a packet of this size may be sent. If so, it is counted."""
        allowed = self.has_room(size)
        self._allowance -= size * allowed
        return allowed
