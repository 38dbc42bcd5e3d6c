"""Takes a lab's ranged actions at their ticks, and loses or delays the messages that a timing names.

The order within a tick is: the actions that go before the story's own calls, those calls, and then the rest.
A tick at which the story has no control, as in the middle of `lab.run`, has only the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, TypeAlias

import attrs

from gas.lab.choices import FATES, Choice, Choices
from gas.lab.pipe import Message, Pipe, transmissions
from gas.lab.simulation import Simulation
from gas.net import wire

Action: TypeAlias = Callable[[], object]
Way: TypeAlias = Literal["up", "down"]


class Tampering(NamedTuple):
    """A message that was lost or delayed on purpose."""

    time: float
    player: str
    way: Way
    fate: str
    latency: float
    """The usual one of that direction."""


@attrs.define
class Schedule:
    _sim: Simulation
    choices: Choices
    delay: float = 0.0
    """Seconds by which a delayed message is late. Those behind it wait for it."""
    tamperings: list[Tampering] = attrs.Factory(list)
    _has_actions: bool = False
    _due: dict[int, list[tuple[int, Action]]] = attrs.Factory(dict)
    _rest: list[Action] = attrs.Factory(list)
    """The actions of this tick that have yet to be taken, in order."""
    _played: set[int] = attrs.Factory(set)
    """The ticks that were not spent waiting for a player or an actor to arrive."""
    _slowed: list[tuple[Pipe, float]] = attrs.Factory(list)

    @property
    def now(self) -> int:
        return self._sim.clock.now // self._sim.tick_length

    @property
    def has_pending(self) -> bool:
        return bool(self._due or self._rest)

    def add(self, action: Action, ticks: int, name: str) -> None:
        now = self.now
        number, tick = self.choices.choose_tick(now, name, now, now + ticks, origin=now)
        self.choices.fixed[now], self._has_actions = 1, True
        if tick > now:
            self._due.setdefault(tick, []).append((number, action))
        elif place := self.choices.choose(now, f"order{number}", len(self._rest) + 2):
            self._rest.insert(place - 1, action)
        else:
            action()

    def before_story(self) -> None:
        """The story is about to get control again."""
        now = self.now
        if self._has_actions:
            self.choices.fixed[now] = 1
        if now in self._due:
            line: list[Action | None] = [None]
            for number, action in self._due.pop(now):
                self.choices.insert(now, number, action, line, line.index(None))
            story = line.index(None)
            self._rest += filter(None, line[story:])
            for action in filter(None, line[:story]):
                action()

    def before_tick(self, joining: bool) -> None:
        now = self.now
        for number, action in self._due.pop(now, ()):
            self.choices.insert(now, number, action, self._rest, len(self._rest))
        while self._rest:
            self._rest.pop(0)()
        if self.delay:
            self._tamper(now)
            if not joining:
                self._played.add(now)

    def faults_offered(self) -> Iterator[Choice]:
        """A choice for each message that had news in it. It is known only afterwards which those were."""
        for key, _, way, pipe in self._pipes():
            for tick in sorted(self._played.intersection(_ticks_with_news(pipe, way, self._sim.tick_length))):
                yield Choice(tick, f"{key}@{tick}", len(FATES), self.choices.given.get(f"{key}@{tick}", 0))

    def _tamper(self, now: int) -> None:
        while self._slowed:
            pipe, latency = self._slowed.pop()
            if pipe.conditions.latency == latency + self.delay:  # unless the story has changed it since
                pipe.conditions = attrs.evolve(pipe.conditions, latency=latency)
        for key, player, way, pipe in self._pipes():
            if fate := FATES[self.choices.given.get(f"{key}@{now}", 0)]:
                latency = pipe.conditions.latency
                self.tamperings.append(Tampering(self._sim.time, player, way, fate, latency))
                if fate == "lose":
                    pipe.drop(_is_state if way == "down" else _is_input)
                else:
                    pipe.conditions = attrs.evolve(pipe.conditions, latency=latency + self.delay)
                    self._slowed.append((pipe, latency))

    def _pipes(self) -> Iterator[tuple[str, str, Way, Pipe]]:
        for number, link in enumerate(self._sim.links, 1):
            yield f"up{number}", link.client.name, "up", link.up
            yield f"down{number}", link.client.name, "down", link.down


def _is_state(message: Message) -> bool:
    return message.reliable


def _is_input(message: Message) -> bool:
    return not message.reliable


def _ticks_with_news(pipe: Pipe, way: Way, tick: int) -> Iterator[int]:
    """Those of the server's state, and of input with a command that no datagram has yet got through with."""
    carried = 0
    for message in transmissions(pipe):
        if way == "down":
            if message.reliable:
                yield message.sent // tick - 1  # the server sends after the clock has moved
        elif not message.reliable:
            kind, _, first, *commands = message.fields
            if kind == wire.INPUT and commands and first + len(commands) > carried:
                yield message.sent // tick
                if not message.lost_at:
                    carried = first + len(commands)
