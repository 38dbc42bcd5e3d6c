"""How many bytes may be on their way at once.

QUIC's own window shrinks at every lost packet. At a round trip of 300 ms and 5% random loss it stays near two
packets, however wide the link is. This window goes by delay instead, as TCP Vegas does: when a link is full,
packets wait in a router's queue, and the round trip grows.

It is resized once a *round*, which lasts at least a round trip and ten packets. A round is congested if even its
quickest packet waited in a queue, or if it lost several packets and over a third of its bytes, which is how a
router with a short queue shows that it is full. One such round may be an outage or a slow frame, so it takes two.

- After two congested rounds in a row, it shrinks by enough to empty the queue.
- If there is nothing left to cut, the path itself has become slower, and its round trip is the new base.
- After a clear round in which it held something back, it doubles. Once it has met congestion, it grows only by
  15 ms of sending.
"""

from __future__ import annotations

import math

import attrs

_FIRST_BYTES = 14_720
"""As in RFC 9002, section 7.2."""
_LEAST_BYTES = 1200
_ROUND_PACKETS = 10
_MOST_LOSS = 1 / 3
_QUEUE_SECONDS = 0.025
_GROWTH_SECONDS = 0.015


@attrs.define
class _Round:
    start: float
    least_rtt: float = math.inf
    arrived_packets: int = 0
    lost_packets: int = 0
    arrived_bytes: int = 0
    lost_bytes: int = 0
    most_in_flight: int = 0
    held_back: bool = False


class CongestionWindow:
    def __init__(self, tick: float) -> None:
        self.size: float = _FIRST_BYTES
        # An acknowledgement may wait for a tick to be read, and that is no queue.
        self._tolerance = _QUEUE_SECONDS + tick
        self._base_rtt = math.inf
        self._doubling = True
        self._congested_rounds = 0
        self._round = _Round(-math.inf)

    def note_use(self, in_flight: int, held_back: bool) -> None:
        """After sending: the bytes now on their way, and whether more would have gone."""
        self._round.most_in_flight = max(self._round.most_in_flight, in_flight)
        self._round.held_back |= held_back

    def note_loss(self, size: int) -> None:
        self._round.lost_packets += 1
        self._round.lost_bytes += size

    def note_arrival(self, size: int, sent: float, now: float) -> None:
        round = self._round
        round.arrived_packets += 1
        round.arrived_bytes += size
        round.least_rtt = min(round.least_rtt, max(0.001, now - sent))
        if sent > round.start and round.arrived_packets + round.lost_packets >= _ROUND_PACKETS:
            self._resize(round)
            self._round = _Round(now)

    def _resize(self, round: _Round) -> None:
        rtt = round.least_rtt
        base = self._base_rtt = min(self._base_rtt, rtt)
        loss = round.lost_bytes / (round.lost_bytes + round.arrived_bytes) if round.lost_packets > 1 else 0
        if rtt <= base + self._tolerance and loss <= _MOST_LOSS:
            self._congested_rounds = 0
            if round.held_back:
                self.size *= 2 if self._doubling else min(2, 1 + _GROWTH_SECONDS / base)
            return
        self._congested_rounds += 1
        if self._congested_rounds < 2:
            return
        self._congested_rounds = 0
        used = min(self.size, round.most_in_flight)
        if used <= _LEAST_BYTES:
            self._base_rtt, self._doubling = rtt, True
        else:
            self.size = max(_LEAST_BYTES, used * base / rtt * (1 - loss))
            self._doubling = False
