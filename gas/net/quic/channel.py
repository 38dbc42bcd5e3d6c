"""One QUIC connection as a `Link`, with its timeout and its reason for closing.

QUIC gives the handshake, encryption and acknowledgements. Messages go in its datagrams, as `delivery` explains.
Only a client's token and hello take a stream, and a refusal is the reason in QUIC's own close, so that the two
ends of any versions can tell each other that they differ.

qh3 reports the acknowledgement of a ping, and not of a datagram. So a ping goes on either side of each datagram,
and a packet has arrived once all its pings have. qh3 may split what it is given over two packets, and then a single
ping could be acknowledged though its datagram was lost.
"""

from __future__ import annotations

import contextlib
import logging
from collections import deque
from collections.abc import Callable, Iterator

from qh3.quic import events
from qh3.quic.connection import QuicConnection, QuicConnectionError

from gas._base.errors import DataError
from gas.net import wire
from gas.net.quic.delivery import Receiver, Sender, take_message, unreliable, with_length
from gas.net.quic.machine import Address
from gas.net.quic.route import Route
from gas.net.quic.settings import PACKET_BYTES
from gas.net.quic.udp import Udp

_STREAM = 0
_CLOSE_COPIES = 3
"""A close is never acknowledged, and whoever sends it may be about to exit."""
_MAX_REASON = 250
_MAX_PINGS = 1024
"""A ping's id is its packet's number times this, plus the number of pings in that packet.

With nothing added, it is the number of a change of address times this, and validates the new address.
"""

# qh3 warns of every ordinary close, and with no handler Python would print that on a player's console.
logging.getLogger("quic").addHandler(logging.NullHandler())


class Channel:
    """Whatever the other end does, nothing here raises: the channel closes, with a reason."""

    def __init__(
        self, quic: QuicConnection, now: float, *, timeout: float, tick_rate: int, max_message: int
    ) -> None:
        self.quic = quic
        self.timeout = timeout
        self.max_message = max_message
        self.secure = False
        """The handshake is done, so a client knows whom it is talking to."""
        self.paused = False
        """While this is set, messages are queued and not sent."""
        self.closed: str | None = None
        self.close_packets: list[tuple[bytes, Address]] = []
        """The packets that told the other end the reason, if this end closed."""
        self.age = 0.0
        """Seconds since it was made, less any long stall of this process, which must not cause a timeout."""
        self.routes: dict[bytes, Channel] = {}
        """Channels by connection id. A host's channels share one table, and each keeps its own ids in it."""
        self._is_client = quic.configuration.is_client
        self._sender, self._receiver = Sender(1 / tick_rate), Receiver()
        self._hello: list[bytes] = []
        """What a client sends before the handshake is done. It waits, so that only the right server gets the token."""
        self._stream = bytearray()
        self._route: Route | None = None
        """None until a packet has come."""
        self._events: deque[events.QuicEvent] = deque()
        self._last_ping = self._same_pings = 0
        """The id of the last ping that was acknowledged, and how many in a row have had it."""
        self._polled = now
        self._heard = self._probed = 0.0
        """The `age` at which the other end was last heard, and at which it was last pinged for being silent."""

    @property
    def backlog(self) -> int:
        return 0 if self.closed is not None else self._sender.backlog

    @property
    def is_lost(self) -> bool:
        """Whether it has closed though neither end meant to leave."""
        return (self.closed or "").startswith(("timed out: ", "a QUIC error: "))

    def send(self, data: bytes, reliable: bool) -> None:
        if self.closed is not None:
            return
        if self._is_client and not self.secure:
            self._hello.append(data)
        elif reliable or not self._is_client:
            self._sender.send(data, reliable)
        elif len(data) <= wire.DATAGRAM_BYTES:  # a client's input does not wait for the congestion window
            self._guarded(self.quic.send_datagram_frame, unreliable(data))

    def take(self, packet: bytes, address: Address, now: float) -> None:
        if not self.secure:
            self._heard = self.age  # most of a handshake makes no events
        route = self._route = self._route or Route(address)
        self._events.extend(iter(self.quic.next_event, None))
        self._guarded(self.quic.receive_datagram, packet, route.first, now)
        if (event := self.quic.next_event()) is not None:  # a forged or repeated packet causes none
            self._events.append(event)
            if self.secure:
                route.hear(address, len(packet))

    def messages(self, now: float) -> Iterator[tuple[bytes, bool]]:
        """Each message that has arrived, and whether it was sent reliably. This also runs the timers."""
        self.age += min(now - self._polled, self.timeout / 5)
        self._polled = now
        timer = self.quic.get_timer()
        if timer is not None and timer <= now:
            self._guarded(self.quic.handle_timer, now)
        try:
            while self.closed is None and (event := self._next_event()) is not None:
                self._heard = self.age
                yield from self._handle(event, now)
        except DataError as error:
            self.close(str(error))
        if self.age - self._heard > self.timeout:
            self._time_out()

    def transmit(self, udp: Udp, now: float) -> None:
        packets: list[tuple[bytes, Address]] = []
        if self.secure:
            self._guarded(self._send_messages, packets, now)
        try:
            packets += self._built_packets(now)
        except Exception as error:
            self.closed = self.closed or f"a QUIC error: {error}"
        if (route := self._route) is not None:
            packets = [(packet, route.address) for packet, _ in packets if route.spend(len(packet))]
        if self.closed is not None and packets:
            self.close_packets = packets
            packets = packets * _CLOSE_COPIES
        for packet, address in packets:
            udp.send(packet, address, now)

    def close(self, reason: str, told: str | None = None) -> None:
        """The reason goes to the other end with the next `transmit`, or `told` in its place."""
        if self.closed is None:
            self.closed = reason
            self.quic.close(reason_phrase=_printable(told or reason))

    def _next_event(self) -> events.QuicEvent | None:
        return self._events.popleft() if self._events else self.quic.next_event()

    def _send_messages(self, packets: list[tuple[bytes, Address]], now: float) -> None:
        quic = self.quic
        if (route := self._route) is not None and not route.validated:
            quic.send_ping(route.moves * _MAX_PINGS)
            packets += self._built_packets(now)
            if not route.has_room(PACKET_BYTES):
                return
        # After a second of silence, ping the other end, and keep pinging in case the ping or its answer is lost.
        quiet = min(1, self.timeout / 5)
        probe = self.age - self._heard > quiet and self.age - self._probed > quiet / 5
        if probe:
            self._probed = self.age
            if self._is_client:  # its address may have changed, and qh3 tells the server nothing of a ping
                quic.send_datagram_frame(unreliable(b""))
        if self.paused:
            if probe:
                quic.send_ping(0)
            return
        for packet in self._sender.packets(now, probe=probe):
            ping = packet.number * _MAX_PINGS + len(packet.datagrams) + 1
            quic.send_ping(ping)
            for datagram in packet.datagrams:
                quic.send_datagram_frame(datagram)
                quic.send_ping(ping)
            packets += self._built_packets(now)

    def _built_packets(self, now: float) -> list[tuple[bytes, Address]]:
        try:
            return self.quic.datagrams_to_send(now)
        except QuicConnectionError as error:
            # An address that is not yet validated may be sent only so much (RFC 9000, section 8), and qh3
            # raises at that limit. What it had built is lost, and more may go once the other end has sent more.
            if "capacity" in error.reason_phrase:
                return []
            raise

    def _handle(self, event: events.QuicEvent, now: float) -> Iterator[tuple[bytes, bool]]:
        if isinstance(event, events.PingAcknowledged):
            self._same_pings = self._same_pings + 1 if event.uid == self._last_ping else 1
            self._last_ping = event.uid
            packet, pings = divmod(event.uid, _MAX_PINGS)
            if not pings and self._route is not None:
                self._route.acknowledge(packet)
            elif self._same_pings == pings:
                self._sender.acknowledge(packet, now)
        elif isinstance(event, events.DatagramFrameReceived):
            if message := self._receiver.take(event.data):
                yield message, False
            yield from self._whole_messages(self._receiver.in_order)
        elif isinstance(event, events.StreamDataReceived):
            if event.stream_id != _STREAM or event.end_stream:
                raise DataError("a stream was opened or ended")
            self._stream += event.data
            yield from self._whole_messages(self._stream)
        elif isinstance(event, events.HandshakeCompleted):
            self.secure = True
            for data in self._hello:
                self._guarded(self.quic.send_stream_data, _STREAM, with_length(data))
        elif isinstance(event, events.ConnectionIdIssued):
            self.routes[event.connection_id] = self
        elif isinstance(event, events.ConnectionIdRetired):
            self.routes.pop(event.connection_id, None)
        elif isinstance(event, events.StreamReset | events.StopSendingReceived):
            raise DataError("the stream was reset")
        elif isinstance(event, events.ConnectionTerminated):
            self.closed = self._explain(event)

    def _whole_messages(self, buffer: bytearray) -> Iterator[tuple[bytes, bool]]:
        while self.closed is None and (message := take_message(buffer, self.max_message)) is not None:
            yield message, True

    def _explain(self, event: events.ConnectionTerminated) -> str:
        if self._is_client and not self.secure and "fingerprint" in event.reason_phrase.lower():
            return "the server's certificate does not have the invitation's fingerprint"
        return _printable(event.reason_phrase) or "the other end closed"

    def _time_out(self) -> None:
        # The ping fails if the other end has already closed, and then its reason is kept in place of the timeout.
        self._guarded(self.quic.send_ping, 0)
        who = "client" if self._is_client else "server"
        self.close(
            f"timed out: nothing was heard for {self.timeout:g} s",
            told=f"timed out: the {who} heard nothing for {self.timeout:g} s",
        )

    def _guarded(self, action: Callable[..., object], *arguments: object) -> None:
        """Call qh3 unless the channel is closed, and close the channel if qh3 raises."""
        if self.closed is None:
            try:
                action(*arguments)
            except Exception as error:
                if not (isinstance(error, QuicConnectionError) and self._learn_why_closed()):
                    self.close(f"a QUIC error: {error}")

    def _learn_why_closed(self) -> bool:
        """Once a close has arrived qh3 refuses to send, but gives the reason only at its next timer. Skip to that."""
        timer = self.quic.get_timer()
        if timer is not None:
            with contextlib.suppress(QuicConnectionError):
                self.quic.handle_timer(timer + 0.001)
        while (event := self._next_event()) is not None:
            if isinstance(event, events.ConnectionTerminated):
                self.closed = self._explain(event)
        return self.closed is not None


def _printable(reason: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in reason[:_MAX_REASON])
