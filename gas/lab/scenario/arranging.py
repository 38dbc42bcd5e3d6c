"""Giving each step that has a range one time, and its place among the other steps of that tick."""

from __future__ import annotations

import math

import attrs

from gas.lab.choices import Choices
from gas.lab.scenario.actions import ACTIONS
from gas.lab.scenario.model import Scenario, Span, Step
from gas.lab.waiting import ticks_in

_BEFORE_THE_RUN = -1


def arrange(scenario: Scenario, choices: Choices) -> dict[int, Step]:
    """The steps by their index in the file, in the order in which they run. Those of no range keep their order."""
    steps, rate = scenario.step, scenario.tick_rate
    by_tick: dict[int, list[int]] = {}
    ranged = []
    for index, step in sorted(enumerate(steps), key=lambda it: it[1].at):
        if not isinstance(step.at, Span):
            by_tick.setdefault(ticks_in(step.at, rate), []).append(index)
    choices.fixed.update({tick: len(indices) for tick, indices in by_tick.items()})
    for index, step in enumerate(steps):
        if isinstance(step.at, Span):
            first, last = ticks_in(step.at, rate), ticks_in(step.at.latest, rate)
            ranged.append((index, *choices.choose_tick(_BEFORE_THE_RUN, _name(step), first, last, origin=0)))
    times: dict[int, float] = {}
    for index, number, tick in ranged:
        others = by_tick.setdefault(tick, [])
        choices.insert(_BEFORE_THE_RUN, number, index, others, sum(other < index for other in others))
        times |= dict.fromkeys(others, time_of(tick, rate))  # so that written out, they run in this order
    return {
        index: attrs.evolve(steps[index], at=times[index]) if index in times else steps[index]
        for tick in sorted(by_tick)
        for index in by_tick[tick]
    }


def time_of(tick: int, rate: int) -> float:
    """A short time for a file to give. It is rounded down, since a scenario rounds its times up to a tick."""
    scale = 1000 if rate < 1000 else 10_000
    return math.floor(tick / rate * scale + 1e-6) / scale


def _name(step: Step) -> str:
    """Such as `alice: apply stun`."""
    key = next((key for key in ACTIONS if getattr(step, key) is not None), "note")
    value, whose = getattr(step, key), step.player or step.actor
    return (f"{whose}: " if whose else "") + (f"{key} {value}" if isinstance(value, str) else key)
