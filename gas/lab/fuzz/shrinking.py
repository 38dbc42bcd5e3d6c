"""Making a failing scenario as small and plain as it can be while it still fails in the same way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import Any

import attrs

from gas.lab.fuzz.trial import Fault, Trial, longest
from gas.lab.scenario.model import Actor, Direction, Link, Player, Scenario, Step
from gas.lab.scenario.toml import dumps

# Counts rather than seconds, so that the result does not depend on the machine.
MAX_TRIALS = 1500
MAX_HANGS = 12

_ROUND_TRIPS = (0.1, 0.2, 0.5, 1.0, 2.0)
_CHANCES = (0.05, 0.1, 0.2)
_FEW = 8
"""Pairs of steps are tried only among this many, and times are tidied only among twice as many."""


def shrink(scenario: Scenario, fault: Fault, attempt: Callable[[Scenario], Trial]) -> Scenario | None:
    """Give the smallest, ready for `gas run`; or None if nothing smaller fails."""
    keeps_steps = fault.kind == "expectation"  # without them it would fail for no fault of the game's
    shrinker = _Shrinker(scenario if keeps_steps else attrs.evolve(scenario, expect=()), fault, attempt)
    before = None
    while before != shrinker.best:
        before = shrinker.best
        shrinker.take_first(_plain_networks(shrinker.best))
        if not keeps_steps:
            shrinker.drop_steps()
        for simpler in (_fewer_conditions,) if keeps_steps else _SIMPLER:
            while shrinker.take_first(simpler(shrinker.best)):
                pass
    shrinker.take_first([attrs.evolve(shrinker.best, fair_play=False)])
    if shrinker.best.seed:
        shrinker.take_first([attrs.evolve(shrinker.best, seed=0)])
    return shrinker.failing


@attrs.define
class _Shrinker:
    """A trial runs on until the network is quiet, so a candidate can end at its last step."""

    best: Scenario
    _fault: Fault
    _attempt: Callable[[Scenario], Trial]
    failing: Scenario | None = None
    """`best`, with the duration that it needs to fail."""
    _tried: set[str] = attrs.Factory(set)
    _hangs: int = 0

    def take_first(self, candidates: Iterable[Scenario]) -> bool:
        for candidate in candidates:
            if len(self._tried) >= MAX_TRIALS or self._hangs >= MAX_HANGS:
                break
            if (text := dumps(candidate)) not in self._tried:
                self._tried.add(text)
                trial = self._attempt(candidate)
                self._hangs += any(fault.kind == "hang" for fault in trial.faults)
                if trial.fault_like(self._fault):
                    self.best, self.failing = candidate, trial.scenario or longest(candidate)
                    return True
        return False

    def drop_steps(self) -> None:
        """Take out halves, then quarters, and so on down to single steps. Later ones go first."""
        size = len(self.best.step)
        while size:
            end = len(self.best.step)
            while end > 0:
                steps, start = self.best.step, max(0, end - size)
                self.take_first([_with_steps(self.best, steps[:start] + steps[end:])])
                end = start
            size = 0 if size == 1 else (min(size, len(self.best.step)) + 1) // 2


def _with_steps(scenario: Scenario, steps: Iterable[Step]) -> Scenario:
    kept = tuple(steps)
    return attrs.evolve(scenario, step=kept, duration=max((step.at for step in kept), default=0.0))


def _with_actor(scenario: Scenario, name: str, actor: Actor) -> Scenario:
    if isinstance(actor, Player):
        return attrs.evolve(scenario, players=scenario.players | {name: actor})
    return attrs.evolve(scenario, actors=scenario.actors | {name: actor})


def _without_actor(scenario: Scenario, name: str) -> Scenario:
    steps = [step for step in scenario.step if name not in attrs.astuple(step, recurse=False)]
    actors = {key: it for key, it in scenario.actors.items() if key != name}
    players = {key: it for key, it in scenario.players.items() if key != name}
    host = None if name == scenario.host else scenario.host
    return attrs.evolve(_with_steps(scenario, steps), actors=actors, players=players, host=host)


def _plain_networks(scenario: Scenario) -> Iterator[Scenario]:
    """A perfect network, then networks with only latency, from the shortest round trip up."""
    players = {name: attrs.evolve(it, network=None) for name, it in scenario.players.items()}
    for link in (Link(), *(Link(rtt=rtt) for rtt in _ROUND_TRIPS)):
        if players == scenario.players and scenario.network in (link, Link(rtt=scenario.network.rtt)):
            if (scenario.network.rtt or 0) <= (link.rtt or 0):
                return
        yield attrs.evolve(scenario, network=link, players=players)


def _fewer_conditions(scenario: Scenario) -> Iterator[Scenario]:
    for name, player in scenario.players.items():
        if player.network is not None:
            for link in (None, *_milder(player.network)):
                yield _with_actor(scenario, name, attrs.evolve(player, network=link))
    for link in _milder(scenario.network):
        yield attrs.evolve(scenario, network=link)
    steps = scenario.step
    for number, step in enumerate(steps):
        for link in _milder(step.network) if step.network else ():
            milder = attrs.evolve(step, network=link)
            yield attrs.evolve(scenario, step=(*steps[:number], milder, *steps[number + 1 :]))


def _milder(link: Link) -> Iterator[Link]:
    if link.up != Direction() or link.down != Direction():
        yield attrs.evolve(link, up=Direction(), down=Direction())
    for key in ("duplication", "reordering", "jitter", "loss", "rtt"):
        if (value := getattr(link, key)) is not None:
            lower = [it for it in (_ROUND_TRIPS if key == "rtt" else _CHANCES) if it < value]
            for choice in (None, *lower):
                change: dict[str, Any] = {key: choice}
                yield attrs.evolve(link, **change)


def _fewer_actors(scenario: Scenario) -> Iterator[Scenario]:
    """Drop or simplify one actor. If a step still names it the run is refused, and the candidate is not taken."""
    for name, actor in (*reversed(scenario.actors.items()), *reversed(scenario.players.items())):
        if len(scenario.all_actors) > 1:
            yield _without_actor(scenario, name)
        for plainer in _plainer_actors(actor):
            yield _with_actor(scenario, name, plainer)
    if scenario.host is not None:
        yield attrs.evolve(scenario, host=None)


def _plainer_actors(actor: Actor) -> Iterator[Actor]:
    for key in ("abilities", "sets"):
        names = getattr(actor, key)
        fewer = [tuple(it for it in names if it != other) for other in names]
        for kept in ((), *fewer) if names else ():
            change: dict[str, Any] = {key: kept}
            yield attrs.evolve(actor, **change)


def _without_pairs(scenario: Scenario) -> Iterator[Scenario]:
    """Some steps can only go together, such as a tag's adding and its removal."""
    steps = scenario.step
    for pair in combinations(range(len(steps)), 2) if len(steps) <= _FEW else ():
        yield _with_steps(scenario, (step for number, step in enumerate(steps) if number not in pair))


def _plainer_returns(scenario: Scenario) -> Iterator[Scenario]:
    if scenario.grace is not None:
        yield attrs.evolve(scenario, grace=None)
    steps = scenario.step
    for number, step in enumerate(steps):
        if step.restart is not None:
            resume = attrs.evolve(step, restart=None, resume=step.restart)
            yield attrs.evolve(scenario, step=(*steps[:number], resume, *steps[number + 1 :]))


def _tidier_times(scenario: Scenario) -> Iterator[Scenario]:
    """Close the gap before each step, moving all that follow with it."""
    steps = scenario.step
    for number, step in enumerate(steps if len(steps) <= 2 * _FEW else ()):
        gap = round(step.at - (steps[number - 1].at if number else 0), 6)
        for shorter in (it for it in (0, 0.1, 0.5) if it < gap):
            moved = (attrs.evolve(it, at=abs(round(it.at - gap + shorter, 6))) for it in steps[number:])
            yield _with_steps(scenario, (*steps[:number], *moved))


_SIMPLER = (_fewer_actors, _fewer_conditions, _without_pairs, _plainer_returns, _tidier_times)
