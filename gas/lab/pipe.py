"""One direction of a simulated link.

A message is cut into packets, which wait their turn if the link has a bandwidth. Then each is lost or delayed by
chance. A lost datagram is gone. A reliable message's lost packets are sent again a round trip later, and it holds
up the reliable messages behind it.

A link with a bandwidth treats datagrams as the real transport does. The server's (poses) are dropped once
the queue is 50 ms long, so they never delay state by much more. A client's input waits in the queue like anything
else, and is lost only if that is over a second long, as at a full router.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Sequence
from heapq import heappop, heappush
from random import Random
from typing import Any, NamedTuple, cast

import attrs

from gas._base.clock import FLICKS, Clock, to_flicks
from gas._base.errors import UsageError, finite
from gas._state.codec import unpack
from gas.lab.interception import Address, Fate, PipeInterceptor
from gas.lab.network import MAX_WAIT, Conditions, Network
from gas.net.link import PACKET_OVERHEAD

_OVERTAKEN_FOR = to_flicks(0.05)
_RETRANSMISSION_MARGIN = to_flicks(0.03)
_POSES_WAIT_AT_MOST = to_flicks(0.05)
_INPUT_WAITS_AT_MOST = to_flicks(1)


@attrs.define(eq=False, repr=False)
class Message:
    """One message on a simulated link."""

    number: int
    """How many messages this pipe carried before it."""
    data: bytes
    reliable: bool
    """Whether it is sent again if it is lost, and arrives in order."""

    @property
    def fields(self) -> Any:
        """The message's data, decoded from msgpack."""
        return unpack(self.data)


@attrs.define(eq=False, repr=False)
class Transmission(Message):
    """A message with its history, which is not public. Times are flicks on the lab's clock."""

    sent: int
    arrives: int | None = None
    """None if it was lost, or is held or waiting to be sent again."""
    departed: int | None = None
    """When the attempt that got through began: later than `sent` if it was held or sent again."""
    lost_at: tuple[int, ...] = ()
    """When each attempt that was lost began."""
    missing: Sequence[int] = ()
    """The sizes of the packets that are to be sent again."""

    def __repr__(self) -> str:
        return f"<message {self.number} of {len(self.data)} bytes, sent at {self.sent / FLICKS:.3f}>"


class Route(NamedTuple):
    """Which pipe of a lab this is, and who records the calls on it."""

    machine: int
    direction: str
    """`up` to the server, or `down` to the client."""
    interceptor: PipeInterceptor | None = None


@attrs.define
class _Rule:
    fate: Fate
    when: Callable[[Message], bool] | None
    left: float
    """How many more messages it applies to."""


class Pipe:
    """One direction of a simulated link: `player.up` or `player.down`. A test can hold, drop and forge its messages."""

    def __init__(self, clock: Clock, conditions: Conditions, seed: str, keep: bool, route: Route) -> None:
        self.messages: list[Message] = []
        """All that was sent, if the lab keeps a trace."""
        self.bytes_sent = 0
        self.backlog = 0
        """The bytes of reliable messages that have yet to arrive."""
        self._opposite = self
        self._route = route
        self._conditions = conditions
        self._clock = clock
        self._chance = Random(seed).random
        self._keep = keep
        self._longest_wait = _POSES_WAIT_AT_MOST if route.direction == "down" else _INPUT_WAITS_AT_MOST
        self._busy_until = 0
        """When the last packet in the queue will have left."""
        self._count = 0
        self._datagrams: list[tuple[int, int, bytes]] = []
        """A heap of unreliable messages, by time of arrival."""
        self._stream: deque[Transmission] = deque()
        """The reliable messages that have yet to be delivered, in order."""
        self._lost: list[tuple[int, int, Transmission]] = []
        """A heap of reliable messages with lost packets, by the time at which those are sent again."""
        self._held: list[Transmission] = []
        self._rules: list[_Rule] = []
        self._ever_forged = self._forgery_pending = False
        self._last_arrival = self._down_until = self._queued = 0

    @property
    def conditions(self) -> Conditions:
        """The latency, loss and other conditions in this direction.

        A change applies only to what is sent afterwards.
        """
        return self._conditions

    @conditions.setter
    def conditions(self, conditions: Conditions) -> None:
        if not isinstance(conditions, Conditions):
            raise UsageError(f"one direction of a link takes Conditions, not {conditions!r}")
        self._call("conditions", self._change, conditions)

    @property
    def held(self) -> list[Message]:
        """The messages that `hold` has kept back, which wait for `release`."""
        return list(self._held)

    def send(self, data: bytes, reliable: bool) -> None:
        """Send a message, subject to the conditions. The server and the client call this as their `Link`."""
        if self._route.interceptor is None:
            self._send(data, reliable)
        else:
            self._call("send", self._send, data, reliable)

    def hold(self, when: Callable[[Message], bool] | None = None, *, count: int | None = None) -> None:
        """Hold messages back until `release`: all from now on, or the next `count` that `when` chooses."""
        self._add_rule("hold", when, count)

    def drop(self, when: Callable[[Message], bool] | None = None, *, count: int | None = 1) -> None:
        """Lose the next message, or the next `count` that `when` chooses. A reliable one is sent again."""
        self._add_rule("drop", when, count)

    def release(self) -> None:
        """Stop holding and dropping, and send on what was held."""
        self._call("release", self._send_held)
        self._rules.clear()

    def forge(self, data: bytes) -> None:
        """Deliver these bytes at the next tick, as if the other end had sent them."""
        self._call("forge", self._forge, data)

    def outage(self, seconds: float) -> None:
        """Lose all that is sent for a while. It does not shorten an outage that has begun."""
        self._call("outage", self._begin_outage, seconds)

    def _call(self, name: str, method: Callable[..., None], *arguments: object) -> None:
        """Make a call that a recording must know of."""
        machine, direction, interceptor = self._route
        if interceptor is None:
            method(*arguments)
        else:
            interceptor.call(Address(direction, name, machine), method, *arguments)

    def _send(self, data: bytes, reliable: bool) -> None:
        message = Transmission(self._count, data, reliable, self._clock.now)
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
            self._transmit(message, fate == "drop")

    def _forge(self, data: bytes) -> None:
        if not isinstance(data, bytes | bytearray):
            raise UsageError(f"a forged message is bytes, not {data!r}; msgpack.packb makes them")
        self._ever_forged = self._forgery_pending = True
        self._enqueue(self._clock.now, bytes(data))

    def _begin_outage(self, seconds: float) -> None:
        self._down_until = max(self._down_until, self._clock.now + outage_length(seconds))

    def _deliver(self, receive: Callable[[bytes], object]) -> None:
        """Hand over all that has arrived."""
        now = self._clock.now
        if self._stream:
            while self._lost and self._lost[0][0] <= now:
                self._transmit(heappop(self._lost)[2], lose=False)
            while self._stream and (arrives := self._stream[0].arrives) is not None and arrives <= now:
                message = self._stream.popleft()
                message.arrives = now
                self.backlog -= len(message.data)
                receive(message.data)
        while self._datagrams and self._datagrams[0][0] <= now:
            self._forgery_pending = False
            receive(heappop(self._datagrams)[2])

    def _cut(self) -> None:
        """Its connection is lost, and so is all that is on its way."""
        for message in (*self._stream, *self._held):
            message.lost_at += (message.departed,) if message.departed is not None else ()
            message.departed = message.arrives = None
        for queue in (self._stream, self._held, self._lost, self._datagrams):
            queue.clear()
        self.backlog, self._forgery_pending = 0, False

    def _has_delivered(self, count: int) -> bool:
        """Whether every reliable message among the first `count` has arrived."""
        return not self._stream or self._stream[0].number >= count

    def _bytes_on_the_way(self) -> int:
        held = sum(len(message.data) for message in self._held if not message.reliable)
        return self.backlog + held + sum(len(data) for _, _, data in self._datagrams)

    def _change(self, conditions: Conditions) -> None:
        self._conditions = conditions

    def _clear(self) -> None:
        """Nothing more is delayed, held or lost."""
        self._conditions, self._down_until = Conditions(), 0
        self._rules.clear()
        self._send_held()

    def _add_rule(self, fate: Fate, when: Callable[[Message], bool] | None, count: int | None) -> None:
        if when is not None and not callable(when):
            raise UsageError(f"`when` is a function of a message, not {when!r}; a number goes in `count=`")
        if count is not None and (type(count) is not int or count < 1):
            raise UsageError(f"`count` is a whole number from 1, or None for all, not {count!r}")
        self._rules.append(_Rule(fate, when, count or math.inf))

    def _send_held(self) -> None:
        held, self._held = self._held, []
        for message in held:
            self._transmit(message, lose=False)

    def _fate_of(self, message: Message) -> Fate | None:
        for index, rule in enumerate(self._rules):
            try:
                chosen = rule.when is None or rule.when(message)
            except Exception as error:  # the sender is in the middle of a tick, which must finish
                self._clock._on_error(error)
                continue
            if chosen:
                rule.left -= 1
                if not rule.left:
                    del self._rules[index]
                machine, direction, interceptor = self._route
                if interceptor is not None:
                    interceptor.note_fate(machine, direction, message.number, rule.fate)
                return rule.fate
        return None

    def _transmit(self, message: Transmission, lose: bool) -> None:
        conditions, leaves = self._conditions, self._clock.now
        message.departed = leaves
        if conditions.packet_size or conditions.bandwidth or message.missing or self._busy_until > leaves:
            leaves = self._send_packets(message, lose or leaves < self._down_until)
        elif lose or leaves < self._down_until or (conditions.loss and self._chance() < conditions.loss):
            message.missing = [len(message.data)]
        if message.missing:
            return self._lose(message, leaves)
        delay = conditions.latency
        if conditions.jitter:
            delay = max(0.0, delay + conditions.jitter * (2 * self._chance() - 1))
        arrives = leaves + round(delay * FLICKS)
        if arrives < self._last_arrival:
            arrives = self._last_arrival
        self._last_arrival = arrives
        if conditions.reordering and self._chance() < conditions.reordering:
            arrives += _OVERTAKEN_FOR
        message.arrives = arrives
        if not message.reliable:
            self._enqueue(arrives, message.data)
            if conditions.duplication and self._chance() < conditions.duplication:
                self._enqueue(arrives + round(self._chance() * _OVERTAKEN_FOR), message.data)
        return None

    def _send_packets(self, message: Transmission, lose: bool) -> int:
        """Queue its packets, and leave the lost ones in `missing`. Give the time at which the last one leaves."""
        conditions, now = self._conditions, self._clock.now
        packets = message.missing = message.missing or _packets(len(message.data), conditions.packet_size)
        no_room = not message.reliable and (len(packets) > 1 or self._busy_until - now > self._longest_wait)
        if lose or no_room:
            return now
        message.missing = [size for size in packets if conditions.loss and self._chance() < conditions.loss]
        if not conditions.bandwidth:
            return now
        bits = 8 * (sum(packets) + PACKET_OVERHEAD * len(packets))
        self._busy_until = max(now, self._busy_until) + round(bits / conditions.bandwidth * FLICKS)
        return self._busy_until

    def _lose(self, message: Transmission, leaves: int) -> None:
        message.departed = None
        message.lost_at += (self._clock.now,)
        if message.reliable:
            round_trip = to_flicks(self._conditions.latency + self._opposite._conditions.latency)
            heappush(self._lost, (leaves + round_trip + _RETRANSMISSION_MARGIN, message.number, message))

    def _enqueue(self, arrives: int, data: bytes) -> None:
        self._queued += 1
        heappush(self._datagrams, (arrives, self._queued, data))


def pipe_pair(
    clock: Clock, network: Network, seed: int, machine: int, keep: bool, interceptor: PipeInterceptor | None
) -> tuple[Pipe, Pipe]:
    """The pipes of one client's link: up to the server, and down from it."""

    def pipe(direction: str, conditions: Conditions) -> Pipe:
        route = Route(machine, direction, interceptor)
        return Pipe(clock, conditions, f"{seed}/{machine}/{direction}", keep, route)

    up, down = pipe("up", network.up), pipe("down", network.down)
    up._opposite, down._opposite = down, up
    return up, down


def transmissions(pipe: Pipe) -> list[Transmission]:
    """`pipe.messages`, with their times."""
    return cast("list[Transmission]", pipe.messages)


def _packets(size: int, most: int) -> list[int]:
    """The sizes of the packets that carry a message."""
    if not most or size <= most:
        return [size]
    return [min(most, size - start) for start in range(0, size, most)]


def outage_length(seconds: float) -> int:
    if not 0 <= finite("an outage", seconds) <= MAX_WAIT:
        raise UsageError(f"an outage cannot last {seconds:g} s")
    return to_flicks(seconds)
