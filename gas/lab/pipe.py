"""One direction of a simulated link."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from heapq import heappop, heappush
from random import Random
from typing import Any, Literal, TypeAlias

from gas.clock import FLICKS, Clock, to_flicks
from gas.codec import unpack
from gas.errors import UsageError, finite
from gas.lab.network import Conditions

Fate: TypeAlias = Literal["hold", "drop"]

_OVERTAKEN_FOR = to_flicks(0.05)
_RETRANSMISSION_MARGIN = to_flicks(0.03)


class Message:
    """Bytes on their way. Times are on the lab's clock, in flicks."""

    __slots__ = ("arrives", "data", "number", "reliable", "sent")

    def __init__(self, number: int, data: bytes, reliable: bool, sent: int) -> None:
        self.number = number
        """How many messages this pipe carried before it."""
        self.data = data
        self.reliable = reliable
        self.sent = sent
        self.arrives: int | None = None
        """None if it was lost, or is held or waiting to be sent again."""

    @property
    def fields(self) -> Any:
        """The message as msgpack reads it."""
        return unpack(self.data)

    def __repr__(self) -> str:
        return f"<message {self.number} of {len(self.data)} bytes, sent at {self.sent / FLICKS:.3f}>"


class Pipe:
    """A lost datagram is gone. A lost reliable message is sent again a round trip later, and holds up
    those behind it.
    """

    def __init__(self, clock: Clock, conditions: Conditions, seed: str, keep: bool) -> None:
        self.conditions = conditions
        self.messages: list[Message] = []
        """All that was sent, if the lab keeps a trace."""
        self.bytes_sent = 0
        self.backlog = 0
        self.opposite = self
        self.on_action: Callable[..., None] = lambda *action: None
        """Told of all that a test does here, for a recording."""
        self._clock = clock
        self._random = Random(seed)
        self._keep = keep
        self._count = 0
        self._datagrams: list[tuple[int, int, bytes]] = []
        self._stream: deque[Message] = deque()
        self._lost: list[tuple[int, Message]] = []
        self._held: list[Message] = []
        self._rules: list[list[Any]] = []
        self._last_arrival = self._down_until = self._queued = 0

    def send(self, data: bytes, reliable: bool) -> None:
        message = Message(self._count, data, reliable, self._clock.now)
        self._count += 1
        self.bytes_sent += len(data)
        if self._keep:
            self.messages.append(message)
        if reliable:
            self._stream.append(message)
            self.backlog += len(data)
        fate = self._fate_of(message) if self._rules else None
        if fate == "hold":
            self._held.append(message)
        else:
            self._transmit(message, lose=fate == "drop")

    def hold(self, when: Callable[[Message], bool] | None = None, *, count: int | None = None) -> None:
        """Hold messages back until `release`: all from now on, or the next `count` that `when` chooses."""
        self._rules.append(["hold", when, count])

    def drop(self, when: Callable[[Message], bool] | None = None, *, count: int | None = 1) -> None:
        """Lose the next message, or the next `count` that `when` chooses."""
        self._rules.append(["drop", when, count])

    def release(self) -> None:
        """Stop holding and dropping, and send on what was held."""
        self.on_action("release")
        self._rules.clear()
        self._send_held()

    def forge(self, data: bytes) -> None:
        """Deliver these bytes at the next tick, as if the other end had sent them."""
        self.on_action("forge", data)
        self._enqueue(self._clock.now, bytes(data))

    def outage(self, seconds: float) -> None:
        """Lose all that is sent for a while."""
        if finite("an outage", seconds) < 0:
            raise UsageError(f"an outage cannot last {seconds:g} s")
        self.on_action("outage", seconds)
        self._down_until = self._clock.now + to_flicks(seconds)

    def deliver(self, receive: Callable[[bytes], object]) -> None:
        """Hand over all that has arrived."""
        now = self._clock.now
        if self._lost and any(due <= now for due, _ in self._lost):
            again = [message for due, message in self._lost if due <= now]
            self._lost = [(due, message) for due, message in self._lost if due > now]
            for message in again:
                self._transmit(message, lose=False)
        stream, datagrams = self._stream, self._datagrams
        while stream and (arrives := stream[0].arrives) is not None and arrives <= now:
            message = stream.popleft()
            message.arrives = now
            self.backlog -= len(message.data)
            receive(message.data)
        while datagrams and datagrams[0][0] <= now:
            receive(heappop(datagrams)[2])

    def _send_held(self) -> None:
        held, self._held = self._held, []
        for message in held:
            self._transmit(message, lose=False)

    def _fate_of(self, message: Message) -> Fate | None:
        for rule in self._rules:
            fate: Fate = rule[0]
            if rule[2] != 0 and (rule[1] is None or rule[1](message)):
                rule[2] = rule[2] and rule[2] - 1
                self.on_action("fate", message.number, fate)
                return fate
        return None

    def _transmit(self, message: Message, lose: bool) -> None:
        conditions, chance, now = self.conditions, self._random.random, self._clock.now
        if lose or now < self._down_until or (conditions.loss and chance() < conditions.loss):
            if message.reliable:
                round_trip = to_flicks(conditions.latency + self.opposite.conditions.latency)
                self._lost.append((now + round_trip + _RETRANSMISSION_MARGIN, message))
            return
        delay = conditions.latency + (conditions.jitter * (2 * chance() - 1) if conditions.jitter else 0)
        arrives = self._last_arrival = max(now + round(delay * FLICKS), now, self._last_arrival)
        if conditions.reordering and chance() < conditions.reordering:
            arrives += _OVERTAKEN_FOR
        message.arrives = arrives
        if not message.reliable:
            self._enqueue(arrives, message.data)
            if conditions.duplication and chance() < conditions.duplication:
                self._enqueue(arrives + round(chance() * _OVERTAKEN_FOR), message.data)

    def _enqueue(self, arrives: int, data: bytes) -> None:
        self._queued += 1
        heappush(self._datagrams, (arrives, self._queued, data))
