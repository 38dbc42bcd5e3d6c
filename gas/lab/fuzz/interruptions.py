"""Drops, restarts, saves and loads, added at random moments to the steps of a seed."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

import attrs

from gas.lab.fuzz.payloads import strings_in
from gas.lab.scenario.model import Scenario, Step

_DROPS, _SAVES = 0.3, 0.15
"""The shares of seeds that have them."""
_DELAYS = (0, 0.02, 0.05, 0.1, 0.2, 0.4)
_ABSENCES = (0, 0.02, 0.1, 0.3, 0.6, 1.5, 4)
_SHORT_GRACES = (0, 0.2, 1)


class Interruptions:
    """It has a generator of its own, so that a seed's network and play are the same with or without them."""

    def __init__(
        self, scenario: Scenario, steps: Sequence[Step], end: float, seed: int, latest: float
    ) -> None:
        self.steps, self.end, self.grace = list(steps), end, scenario.grace
        self._scenario, self._latest = scenario, latest
        self._random = Random(f"interruptions/{seed}")
        self._times = [step.at for step in steps] or [0.0]

    def add(self) -> bool:
        """Add this seed's, and say whether it has any."""
        scenario, random, before = self._scenario, self._random, self.steps[:]
        drops, saves = random.random() < _DROPS, random.random() < _SAVES
        if any(step.call for step in before):  # the function may assert what either would change
            return False
        # Those whose coming and going is already scripted are left alone.
        scripted = {name for it in before for name in (it.join, it.disconnect, it.spawn, it.despawn)}
        scripted |= {name for it in before for name in (it.dropped_player, it.restart)}
        steady = [name for name in scenario.all_actors if name not in scripted]
        if saves and scenario.fuzz.saves and steady:
            for number in range(random.choice((1, 1, 2, 3))):
                self._save_and_load(self._busy_one_of(steady), f"fuzzed {number + 1}")
        remote = [it for it in steady if it in scenario.players and it != scenario.host]
        remote = [it for it in remote if Step(at=0, drop=it).dropped_player]
        if drops and scenario.fuzz.drops and remote:
            if random.random() < 0.15 and not any(it.dropped_player or it.restart for it in before):
                self._outstay_the_grace(self._busy_one_of(remote))
            else:
                for name in dict.fromkeys(self._busy_one_of(remote) for _ in range(2)):
                    self._drop_and_return(name)
        if self.steps == before:
            return False
        self.steps.sort(key=lambda step: step.at)
        return True

    def _busy_one_of(self, names: list[str]) -> str:
        acting = (step.player or step.actor for step in self.steps)
        return self._random.choice([*names, *(it for it in acting if it in names)])

    def _moment(self) -> float:
        """Mostly just after a step, when keys are open and messages are on their way."""
        random = self._random
        if random.random() < 0.3:
            return random.uniform(0, max(self._times))
        return random.choice(self._times) + random.choice(_DELAYS)

    def _add(self, step: Step, at: float) -> float:
        at = min(round(at, 2), self._latest)
        self.steps.append(attrs.evolve(step, at=at))
        self.end = max(self.end, at)
        return at

    def _save_and_load(self, name: str, save: str) -> None:
        whose = Step(at=0, player=name) if name in self._scenario.players else Step(at=0, actor=name)
        at = self._add(attrs.evolve(whose, save=save), self._moment())
        self._add(
            attrs.evolve(whose, load=save), at if self._random.random() < 0.4 else max(at, self._moment())
        )

    def _drop_and_return(self, name: str) -> None:
        random, at = self._random, 0.0
        for _ in range(random.choice((1, 1, 1, 2, 3))):
            at = self._add(Step(at=0, drop=name), max(at + random.choice(_DELAYS), self._moment()))
            back = Step(at=0, restart=name) if random.random() < 0.25 else Step(at=0, resume=name)
            at = self._add(back, at + random.choice(_ABSENCES))

    def _outstay_the_grace(self, name: str) -> None:
        """The grace is made short. No later step names the player, who may then join afresh."""
        random, at = self._random, round(self._moment(), 2)
        self.grace = grace = random.choice(_SHORT_GRACES)
        self.steps = [it for it in self.steps if it.at <= at or not _names(it, name)]
        self._add(Step(at=0, drop=name), at)
        self.end = min(max(self.end, round(at + grace + 0.1, 2)), self._latest)
        if random.random() < 0.5:  # it may find the grace over only when its hello arrives
            back = Step(at=0, resume=name) if random.random() < 0.5 else Step(at=0, restart=name)
            self._add(back, at + max(0, grace + random.choice((-0.05, 0.05))))


def _names(step: Step, name: str) -> bool:
    return name in (
        step.player,
        step.actor,
        step.machine,
        step.source,
        step.target,
        *strings_in(step.payload),
    )
