"""The closes that a host has sent, kept in case they were lost.

A client that missed its close goes on sending, and each packet is answered with the same close again (RFC 9000,
section 10.2.1). So a player who was thrown out during an outage still learns why.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Collection

import attrs

from gas.net.quic.machine import Address

_MOST = 256
_SECONDS_APART = 0.1


@attrs.define
class _Close:
    ids: Collection[bytes]
    packets: list[tuple[bytes, Address]]
    last_sent: float


class RecentCloses:
    def __init__(self) -> None:
        self._closes: deque[_Close] = deque()
        self._by_id: dict[bytes, _Close] = {}

    def __contains__(self, id: bytes) -> bool:
        return id in self._by_id

    def add(self, ids: Collection[bytes], packets: list[tuple[bytes, Address]], now: float) -> None:
        if len(self._closes) == _MOST:
            for id in self._closes.popleft().ids:
                self._by_id.pop(id, None)
        self._closes.append(_Close(ids, packets, now))
        self._by_id |= dict.fromkeys(ids, self._closes[-1])

    def answer(self, id: bytes, now: float) -> list[tuple[bytes, Address]]:
        """What to send for a packet of a closed connection. It goes to the old address, and not often."""
        close = self._by_id[id]
        if now - close.last_sent < _SECONDS_APART:
            return []
        close.last_sent = now
        return close.packets
