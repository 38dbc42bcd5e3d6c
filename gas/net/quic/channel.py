"""One QUIC connection as a `Link`: reliable messages on one stream, and the rest in datagrams."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Callable, Iterator

from qh3.quic import events
from qh3.quic.configuration import QuicConfiguration
from qh3.quic.connection import QuicConnection, QuicConnectionError

from gas.errors import UsageError, finite
from gas.net.quic.machine import Address
from gas.net.quic.udp import Udp

_STREAM = 0
_PINGS_PER_TIMEOUT = 5

# qh3 warns of every ordinary close, and with no handler Python would print that on a player's console.
logging.getLogger("quic").addHandler(logging.NullHandler())


def configure(*, is_client: bool, timeout: float) -> QuicConfiguration:
    if not 0.1 <= finite("a timeout", timeout) <= 600:
        raise UsageError(f"a timeout is from 0.1 to 600 seconds, not {timeout:g}")
    return QuicConfiguration(
        is_client=is_client,
        alpn_protocols=["gas"],
        idle_timeout=timeout,
        initial_rtt=0.1,
        max_datagram_frame_size=1500,
        probe_datagram_size=False,
    )


class Channel:
    """Whatever the other end does, nothing here raises: the channel closes, with a reason."""

    def __init__(self, quic: QuicConnection, now: float, max_message: int) -> None:
        self.quic = quic
        self.max_message = max_message
        self.secure = False
        """The handshake is done, so a client knows whom it is talking to."""
        self.closed: str | None = None
        self.on_id: Callable[[bytes, bool], None] = lambda id, issued: None
        self._timeout = quic.configuration.idle_timeout
        self._buffer = bytearray()
        self._pinged = self._heard = now

    @property
    def backlog(self) -> int:
        """What is waiting to be sent. The congestion window bounds what has been, and is unacknowledged."""
        return 0 if self.closed else self.quic.get_send_buffer_size()

    def send(self, data: bytes, reliable: bool) -> None:
        if reliable:
            self._sending(self.quic.send_stream_data, _STREAM, len(data).to_bytes(4, "big") + data)
        elif self.secure:
            self._sending(self.quic.send_datagram_frame, data)

    def take(self, packet: bytes, address: Address, now: float) -> None:
        self._guarded(self.quic.receive_datagram, packet, address, now)

    def messages(self, now: float) -> Iterator[bytes]:
        timer = self.quic.get_timer()
        if timer is not None and timer <= now:
            self._guarded(self.quic.handle_timer, now)
        while self.closed is None and (event := self.quic.next_event()) is not None:
            if isinstance(event, events.ConnectionTerminated):
                self.closed = self._explain(event, now)
                return
            self._heard = now
            if isinstance(event, events.DatagramFrameReceived):
                yield event.data
            elif isinstance(event, events.StreamDataReceived):
                yield from self._unframe(event)
            elif isinstance(event, events.HandshakeCompleted):
                self.secure = True
            elif isinstance(event, events.ConnectionIdIssued | events.ConnectionIdRetired):
                self.on_id(event.connection_id, isinstance(event, events.ConnectionIdIssued))
            elif isinstance(event, events.StreamReset | events.StopSendingReceived):
                self.close("the stream was reset")
        # QUIC's own timeout stretches with the round trip, and a game wants the one that it asked for.
        if now - self._heard > self._timeout:
            self.close(self._silence())

    def transmit(self, udp: Udp, now: float) -> None:
        if self.secure and now - max(self._pinged, self._heard) > self._timeout / _PINGS_PER_TIMEOUT:
            self._pinged = now
            self._sending(self.quic.send_ping, 0)
        try:
            for packet, address in self.quic.datagrams_to_send(now):
                udp.send(packet, address, now)
        except Exception as error:
            self.closed = self.closed or f"a QUIC error: {error}"

    def close(self, reason: str) -> None:
        """The reason goes to the other end with the next `transmit`."""
        if self.closed is None:
            self.closed = reason
            self.quic.close(reason_phrase=reason[:250])

    def _unframe(self, event: events.StreamDataReceived) -> Iterator[bytes]:
        if event.stream_id != _STREAM or event.end_stream:
            self.close("a stream was opened or ended")
        buffer = self._buffer
        buffer += event.data
        while len(buffer) >= 4 and self.closed is None:
            size = int.from_bytes(buffer[:4], "big")
            if size > self.max_message:
                self.close(f"a message of {size} bytes, where the limit is {self.max_message}")
            elif len(buffer) < 4 + size:
                return
            else:
                message = bytes(buffer[4 : 4 + size])
                del buffer[: 4 + size]
                yield message

    def _explain(self, event: events.ConnectionTerminated, now: float) -> str:
        if "fingerprint" in event.reason_phrase.lower() and not self.secure:
            return "the server's certificate does not have the invitation's fingerprint"
        if event.reason_phrase.lower() in ("", "idle timeout"):
            return self._silence() if now - self._heard >= self._timeout / 2 else "the other end closed"
        return "".join(letter if letter.isprintable() else "?" for letter in event.reason_phrase[:250])

    def _silence(self) -> str:
        return f"timed out: nothing was heard for {self._timeout:g} s"

    def _sending(self, action: Callable[..., object], *arguments: object) -> None:
        """This fails once the other end has closed. Its reason follows as an event, so nothing is said here."""
        if self.closed is None:
            with contextlib.suppress(QuicConnectionError):
                action(*arguments)

    def _guarded(self, action: Callable[..., object], *arguments: object) -> None:
        if self.closed is None:
            try:
                action(*arguments)
            except Exception as error:
                self.close(f"a QUIC error: {error}")
