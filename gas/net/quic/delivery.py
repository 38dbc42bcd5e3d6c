"""Reliable and unreliable messages in QUIC's datagrams, with the reliable ones first. It does no I/O.

A QUIC stream would be the obvious home for reliable messages. But qh3 sends datagrams whatever its congestion
window says, counts them against that window, and holds back only streams. So poses starve the server's stream,
and input starves the client's. Here both kinds go in datagrams, under one window of our own.

Reliable messages are joined, each after its length, and cut into numbered *segments*, which the `Receiver` puts
back in order. QUIC tells the `Sender` which packets arrived. A packet is lost once a later one has arrived, and
its segments then go again. Nothing is resent on a timer, so a slow link is never sent a second copy of its queue;
while data is unacknowledged, an empty packet goes every 50 ms, whose acknowledgement shows what was lost.
"""

from __future__ import annotations

import math
from collections import deque

import attrs

from gas._base.errors import DataError
from gas.net.link import PACKET_OVERHEAD
from gas.net.quic.congestion import CongestionWindow
from gas.net.wire import DATAGRAM_BYTES

_UNRELIABLE, _SEGMENT = b"\0", b"\1"
"""A datagram's first byte."""
_NUMBER_BYTES = 5
_FRAME_BYTES = 3
"""What QUIC puts before each datagram in a packet."""
_PACKET_ROOM = _FRAME_BYTES + 1 + DATAGRAM_BYTES
_SEGMENT_BYTES = DATAGRAM_BYTES - _NUMBER_BYTES
_MAX_SEGMENTS_AHEAD = 1024
"""How far a sender may run past the oldest segment that has not arrived. It bounds what a receiver must keep."""
_LEAST_RELIABLE_WINDOW = 4800
_PROBE_SECONDS = 0.05


def with_length(message: bytes) -> bytes:
    return len(message).to_bytes(4, "big") + message


def take_message(buffer: bytearray, most: int) -> bytes | None:
    """Remove the first of some messages that `with_length` made, if all of it is there."""
    if len(buffer) < 4:
        return None
    size = int.from_bytes(buffer[:4], "big")
    if size > most:
        raise DataError(f"a message of {size} bytes, where the limit is {most}")
    if len(buffer) < 4 + size:
        return None
    message = bytes(buffer[4 : 4 + size])
    del buffer[: 4 + size]
    return message


def unreliable(message: bytes) -> bytes:
    return _UNRELIABLE + message


@attrs.define
class Packet:
    number: int
    sent: float
    datagrams: list[bytes] = attrs.Factory(list)
    segments: list[int] = attrs.Factory(list)
    size: int = PACKET_OVERHEAD
    reliable_size: int = 0


class Sender:
    def __init__(self, tick: float) -> None:
        self.backlog = 0
        """Reliable bytes that have not been acknowledged."""
        self._window = CongestionWindow(tick)
        self._unsent = bytearray()
        self._unreliable: list[bytes] = []
        self._unacknowledged: dict[int, bytes] = {}
        """Segments by number, oldest first."""
        self._lost: deque[int] = deque()
        self._in_flight: deque[Packet] = deque()
        self._bytes_in_flight = self._reliable_in_flight = 0
        self._next_segment = self._next_packet = 0
        self._last_sent = -math.inf

    def send(self, message: bytes, reliable: bool) -> None:
        if reliable:
            self._unsent += with_length(message)
            self.backlog += 4 + len(message)
        elif len(message) <= DATAGRAM_BYTES:
            self._unreliable.append(unreliable(message))

    def packets(self, now: float, *, probe: bool) -> list[Packet]:
        """The packets to send now: with `probe`, at least an empty one. Unreliable messages left over are dropped."""
        packets: list[Packet] = []
        # Only reliable bytes count here, so that state never waits for the poses that went before it.
        while self._reliable_in_flight < max(self._window.size, _LEAST_RELIABLE_WINDOW):
            if (number := self._segment_due()) is None:
                break
            header = _SEGMENT + number.to_bytes(_NUMBER_BYTES, "big")
            before = self._bytes_in_flight
            packet = self._add_datagram(packets, header + self._unacknowledged[number], now)
            packet.segments.append(number)
            packet.reliable_size += self._bytes_in_flight - before
            self._reliable_in_flight += self._bytes_in_flight - before
        held_back = bool(self._unsent or self._lost)
        for datagram in self._unreliable:
            held_back |= self._bytes_in_flight >= self._window.size
            if not held_back:
                self._add_datagram(packets, datagram, now)
        self._unreliable.clear()
        unanswered = now - self._last_sent >= _PROBE_SECONDS and any(it.datagrams for it in self._in_flight)
        if not packets and (probe or unanswered):
            packets.append(self._new_packet(now))
        self._window.note_use(self._bytes_in_flight, held_back)
        return packets

    def acknowledge(self, number: int, now: float) -> None:
        """This packet has arrived, so any earlier one that has not is lost."""
        while self._in_flight and self._in_flight[0].number <= number:
            packet = self._in_flight.popleft()
            self._bytes_in_flight -= packet.size
            self._reliable_in_flight -= packet.reliable_size
            if packet.number < number:
                self._lost += packet.segments
                self._window.note_loss(packet.size)
            else:
                self.backlog -= sum(len(self._unacknowledged.pop(it)) for it in packet.segments)
                self._window.note_arrival(packet.size, packet.sent, now)

    def _segment_due(self) -> int | None:
        if self._lost:
            return self._lost.popleft()
        number = self._next_segment
        if not self._unsent or number - next(iter(self._unacknowledged), number) >= _MAX_SEGMENTS_AHEAD:
            return None
        self._next_segment += 1
        self._unacknowledged[number] = bytes(self._unsent[:_SEGMENT_BYTES])
        del self._unsent[:_SEGMENT_BYTES]
        return number

    def _add_datagram(self, packets: list[Packet], datagram: bytes, now: float) -> Packet:
        """Put a datagram in the last of these packets, or in a new one."""
        size = _FRAME_BYTES + len(datagram)
        if not packets or packets[-1].size + size > PACKET_OVERHEAD + _PACKET_ROOM:
            packets.append(self._new_packet(now))
        packet = packets[-1]
        packet.datagrams.append(datagram)
        packet.size += size
        self._bytes_in_flight += size
        return packet

    def _new_packet(self, now: float) -> Packet:
        packet = Packet(self._next_packet, now)
        self._next_packet += 1
        self._in_flight.append(packet)
        self._bytes_in_flight += packet.size
        self._last_sent = now
        return packet


class Receiver:
    def __init__(self) -> None:
        self.in_order = bytearray()
        """Reliable bytes, for `take_message`."""
        self._early: dict[int, bytes] = {}
        self._next_segment = 0

    def take(self, datagram: bytes) -> bytes | None:
        """Give an unreliable message back, and add a segment to `in_order` when its turn comes."""
        if datagram.startswith(_UNRELIABLE):
            return datagram[1:]
        number = int.from_bytes(datagram[1 : 1 + _NUMBER_BYTES], "big")
        if not datagram.startswith(_SEGMENT) or number >= self._next_segment + _MAX_SEGMENTS_AHEAD:
            raise DataError("a datagram that is of no known kind, or too far ahead")
        if number >= self._next_segment:
            self._early[number] = datagram[1 + _NUMBER_BYTES :]
        while self._next_segment in self._early:
            self.in_order += self._early.pop(self._next_segment)
            self._next_segment += 1
        return None
