"""The test for leaks: whatever a player may not know must make no difference to what the player is sent."""

from __future__ import annotations

import itertools
import reprlib
from collections.abc import Callable
from typing import Any, TypeVar

from gas._base.errors import UsageError
from gas.lab.lab import Lab, simulation_of
from gas.lab.pipe import Transmission, transmissions
from gas.lab.simulation import Simulation
from gas.lab.wording import describe, printable

S = TypeVar("S")

_MOST_SHOWN = 5


def assert_no_leak(play: Callable[[S], Lab], player: str, secret: S, *others: S) -> None:
    """Assert that a player cannot tell secrets apart: with each, it is sent the same bytes at the same times.

    `play(secret)` makes a lab, runs a story in it for a fixed time, and returns it.
    """
    __tracebackhide__ = True
    if not others:
        raise UsageError("a test for leaks needs two secrets or more, to compare their runs")
    first = _Run(play, secret, player)
    for other in others:
        second = _Run(play, other, player)
        if (pair := first.difference(second)) is not None:
            if first.difference(_Run(play, secret, player)) is not None:
                raise UsageError("the story is not deterministic: two runs with one secret differ")
            time = min(it.sent for it in pair if it is not None)
            lines = [f"{player} can tell two secrets apart, from {first.sim.trace_time(time):.3f} s on."]
            lines += [*first.account(pair[0], time), *second.account(pair[1], time)]
            raise AssertionError("\n".join(map(printable, lines)))


class _Run:
    def __init__(self, play: Callable[[Any], Lab], secret: object, player: str) -> None:
        lab = play(secret)
        if not isinstance(lab, Lab):
            raise UsageError(f"`play` must return its lab, and returned {lab!r}")
        self.sim: Simulation = simulation_of(lab)
        links = [link for link in self.sim.links if link.client.name == player]
        if not links or not self.sim.keeps_history:
            raise UsageError(f"the lab must keep its trace, and have a remote player named {player!r}")
        self._secret = secret
        self._messages = [message for link in links for message in transmissions(link.down)]

    def difference(self, other: _Run) -> tuple[Transmission | None, Transmission | None] | None:
        for ours, theirs in itertools.zip_longest(self._messages, other._messages):
            if ours is None or theirs is None or (ours.sent, ours.data) != (theirs.sent, theirs.data):
                return ours, theirs
        return None

    def account(self, message: Transmission | None, time: int) -> list[str]:
        """What was sent at that time, and what the server had just done."""
        sim, is_then = self.sim, message is not None and message.sent == time
        sent = f"is sent {_Brief().repr(message.fields)}" if message and is_then else "is sent nothing"
        since, until = sim.trace_time(time - sim.tick_length), sim.trace_time(time)
        events = [it for it in sim.trace.select(machine="server") if since <= it.time <= until]
        done = [f"    {it.actor}: {describe(it)}" for it in events[-_MOST_SHOWN:]]
        return [f"  With {reprlib.repr(self._secret)}, the player {sent}{', after' if done else ''}", *done]


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxtuple = 40
