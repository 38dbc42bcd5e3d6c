"""What crossed a link, as arrows with a few words on each."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

from gas._base.clock import FLICKS
from gas._base.errors import DataError
from gas._prediction import messages
from gas._state.codec import MALFORMED
from gas.lab.links import LabLink
from gas.lab.pipe import Pipe, Transmission, transmissions
from gas.lab.simulation import Simulation
from gas.net import wire

Tone: TypeAlias = Literal["idle", "plain", "predicted", "confirmed", "rejected"]

_GREETINGS = {wire.HELLO: "hello", wire.WELCOME: "welcome", wire.GOODBYE: "goodbye"}
_ITEMS = {
    wire.SPAWN: "spawn",
    wire.CHANGES: "state",
    wire.GONE: "despawn",
    wire.LEFT: "out of view",
    wire.EXECUTE: "cue",
    wire.ADD: "cue",
    wire.LABEL: "cue",
    wire.REMOVE: "cue",
    wire.STARTED: "start",
    wire.CANCELLED: "cancel",
    wire.HEARD: "event",
    wire.REFUSED: "refusal",
    wire.KEYLESS: "window without a key",
}
_STEERING_PAUSE = FLICKS // 4
"""Steering gets a labelled arrow only after this long without any. A mouse would otherwise fill the link."""


class Arrow(NamedTuple):
    """One attempt to send a message. Times are those of the trace."""

    start: float
    end: float
    """When it was read. If it never was, when it would have been."""
    up: bool
    fate: Literal["arrived", "lost", "held", "on its way"]
    again: bool
    """Whether it makes up for an attempt that was lost or overtaken."""
    tone: Tone
    """`idle` if it tells the other end nothing but the time, poses, or more of a stream of steering."""
    size: int
    words: str


class _Label(NamedTuple):
    words: str
    tone: Tone = "plain"
    again: bool = False


def arrows_of(sim: Simulation, link: LabLink) -> list[Arrow]:
    """Both directions, in the order of departure, without the arrows that ended before time 0."""
    arrows = [*_arrows(sim, link, link.up), *_arrows(sim, link, link.down)]
    return sorted((it for it in arrows if it.end > 0 or it.start >= 0), key=lambda it: it.start)


def _arrows(sim: Simulation, link: LabLink, pipe: Pipe) -> Iterator[Arrow]:
    def seconds(flicks: int) -> float:
        return round(sim.trace_time(flicks), 6)

    up, tick, reader = pipe is link.up, sim.tick_length, _Reader(link.client.name)
    undelivered = {message.number for message in pipe._stream}
    flight = max(tick, round(pipe.conditions.latency * FLICKS))
    for message in transmissions(pipe):
        words, tone, again = reader.read(message)
        size = len(message.data)
        for start in message.lost_at:
            yield Arrow(seconds(start), seconds(start + flight), up, "lost", again, tone, size, words)
            again = True
        if message.departed is not None and message.arrives is not None:
            flight = max(tick, message.arrives - message.departed)
            # It is read at the first tick after it arrives. The server never reads it in the tick that sent it.
            end = -(-max(message.arrives, message.departed + up) // tick) * tick
            waiting = end > sim.clock.now or message.number in undelivered
            fate: Any = "on its way" if waiting else "arrived"
            yield Arrow(seconds(message.departed), seconds(end), up, fate, again, tone, size, words)
        elif not message.lost_at:
            start = message.sent
            yield Arrow(seconds(start), seconds(start + flight), up, "held", False, tone, size, words)


class _Reader:
    """The messages of one direction, in the order in which they were sent."""

    def __init__(self, player: str) -> None:
        self._player = player
        self._arrivals: dict[int, float] = {}
        """For each command, the earliest arrival of a datagram that carries it."""
        self._steered = -math.inf
        self._streaming: set[int] = set()
        """The numbers of the steering commands that follow another within `_STEERING_PAUSE`."""
        self._in_view: dict[int, bool] = {}
        """For each actor that this connection has sent, by id."""
        self._ids: dict[int, int] = {}
        """Under rules of visibility, by the connection's number."""

    def read(self, message: Transmission) -> _Label:
        try:
            kind, *fields = message.fields
            if kind == wire.INPUT:
                return self._input(math.inf if message.arrives is None else message.arrives, *fields[1:])
            if kind in (wire.STATE, wire.BUSY_STATE):
                return self._state(fields[2:])
            if kind == wire.POSES:
                return _Label("poses", "idle")
            self._in_view.clear()
            return _Label(_GREETINGS[kind])
        except (*MALFORMED, DataError):  # a test can put any bytes in a pipe
            return _Label("unreadable")

    def _input(self, arrives: float, first: int, *commands: object) -> _Label:
        """Every datagram repeats what is not yet acknowledged. A repeat is shown only if it arrives first."""
        fresh, again, steers = [], True, False
        for number, data in enumerate(commands, first):
            earliest = self._arrivals.get(number, math.inf)
            if earliest == math.inf or arrives < earliest:
                stamp, command = wire.read_command(data)
                if isinstance(command, messages.Steer) and number not in self._arrivals:
                    if stamp - self._steered < _STEERING_PAUSE:
                        self._streaming.add(number)
                    self._steered = stamp
                again &= number in self._arrivals
                self._arrivals[number] = arrives
                steers |= number in self._streaming
                if not isinstance(command, messages.Sync | messages.Draw) and number not in self._streaming:
                    fresh.append(command)
        if not fresh and steers:
            return _Label("steer", "idle")
        if not fresh:
            return _Label("repeat" if commands else "empty tick", "idle")
        keyed = any(getattr(command, "key", 0) for command in fresh)
        return _Label(", ".join(map(self._command, fresh)), "predicted" if keyed else "plain", again)

    def _command(self, command: messages.Command) -> str:
        if isinstance(command, messages.InputChange):
            return f"{'press' if command.down else 'release'} {command.name}"
        if isinstance(command, messages.SendEvent):
            words = f"event {command.tag}"
        elif isinstance(command, messages.Moment):
            words = command.cause or "move"
        elif isinstance(command, messages.Steer):
            words = "steer"
        else:
            words = f"{type(command).__name__.lower()} {getattr(command, 'ability', '')}"
        key = getattr(command, "key", 0)
        return f"{words} ({self._player}:{key})" if key else words

    def _state(self, items: list[Any]) -> _Label:
        confirmed = [f"confirm {self._player}:{it}" for it in items if type(it) is int]
        others = [it for it in items if type(it) is not int]
        rejected = [f"reject {self._player}:{it[1]}" for it in others if it[0] == wire.VERDICT]
        words = [
            *rejected,
            *confirmed,
            *dict.fromkeys(self._item(*it) for it in others if it[0] in _ITEMS),
        ]
        if not words:
            return _Label("acknowledgement", "idle")
        return _Label(", ".join(words), "rejected" if rejected else "confirmed" if confirmed else "plain")

    def _item(self, kind: int, number: int, *fields: Any) -> str:
        """The wire has one kind of item for any actor that is sent whole."""
        if kind == wire.SPAWN and len(fields) > 3:
            self._ids[number] = fields[3]
        id = self._ids.get(number, number)
        before = self._in_view.get(id)
        if kind in (wire.SPAWN, wire.LEFT):
            self._in_view[id] = kind == wire.SPAWN
        if kind == wire.SPAWN and before is not None:
            return "state" if before else "back in view"
        return _ITEMS[kind]
