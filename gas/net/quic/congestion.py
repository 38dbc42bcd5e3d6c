"""How many bytes may be on their way at once.

QUIC's own window shrinks at every lost packet. At a round trip of 300 ms and 5% random loss it stays near two
packets, however wide the link is. This window goes by delay instead, as TCP Vegas does: when a link is full,
packets wait in a router's queue, and the round trip grows.

It is judged once a *round*, which lasts at least a round trip and ten packets. A round is congested if even its
quickest packet waited in a queue, or if over a quarter of its packets were lost, which is how a router with a
short queue shows that it is full. One such round may be an outage or a slow frame, so it takes two in a row.

    Two congested rounds          Shrink by enough to empty the queue.
    The same, with nothing to cut The path itself has become slower: take its round trip as the new base.
    A clear round, window full    Double until the first congestion, and after that add 25 ms of sending.
"""

from __future__ import annotations

import math

_FIRST_BYTES = 14_720
"""As in RFC 9002, section 7.2."""
_LEAST_BYTES = 1200
_ROUND_PACKETS = 10
_MOST_LOSS = 0.25
_QUEUE_SECONDS = 0.035
_GROWTH_SECONDS = 0.025


class CongestionWindow:
    def __init__(self, tick: float) -> None:
        self.size: float = _FIRST_BYTES
        # An acknowledgement may wait for a tick to be read, and that is no queue.
        self._tolerance = _QUEUE_SECONDS + tick
        self._base_rtt = math.inf
        self._doubling = True
        self._congested_rounds = 0
        self._begin_round(-math.inf)

    def note_use(self, in_flight: int, held_back: bool) -> None:
        """After sending: the bytes now on their way, and whether more would have gone."""
        self._most_in_flight = max(self._most_in_flight, in_flight)
        self._was_full |= held_back

    def note_loss(self) -> None:
        self._lost += 1

    def note_arrival(self, sent: float, now: float) -> None:
        self._arrived += 1
        self._least_rtt = min(self._least_rtt, max(0.001, now - sent))
        if sent > self._round_start and self._arrived + self._lost >= _ROUND_PACKETS:
            self._end_round()
            self._begin_round(now)

    def _begin_round(self, now: float) -> None:
        self._round_start = now
        self._least_rtt = math.inf
        self._arrived = self._lost = self._most_in_flight = 0
        self._was_full = False

    def _end_round(self) -> None:
        rtt = self._least_rtt
        base = self._base_rtt = min(self._base_rtt, rtt)
        loss = self._lost / (self._lost + self._arrived)
        if rtt <= base + self._tolerance and loss <= _MOST_LOSS:
            self._congested_rounds = 0
            if self._was_full:
                self.size *= 2 if self._doubling else min(2, 1 + _GROWTH_SECONDS / base)
            return
        self._congested_rounds += 1
        if self._congested_rounds < 2:
            return
        self._congested_rounds = 0
        used = min(self.size, self._most_in_flight)
        if used <= _LEAST_BYTES:
            self._base_rtt, self._doubling = rtt, True
        else:
            self.size = max(_LEAST_BYTES, used * base / rtt * (1 - loss))
            self._doubling = False
