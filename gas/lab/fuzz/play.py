"""Random steps from a seed."""

from __future__ import annotations

from random import Random
from typing import TypeVar

import attrs

from gas.lab.fuzz.networks import draw_link
from gas.lab.fuzz.repertoire import Move, Role, Skill
from gas.lab.scenario.model import Scenario, Step

T = TypeVar("T")

MAX_MOVES = 1000
_GAPS = (0, 0, 0.02, 0.05, 0.1, 0.2, 0.4)
_HOLDS = (0, 0.02, 0.1, 0.3, 0.6, 1.5)
_STICKS = ((1, 0), (1, 0), (1, 0), (1, 0), (1, 1), (1, -1), (0, 1), (0, -1), (-1, 0), (0.4, 0), (0, 0))
_TURNS = (0, 10, 45, 180)
_SHIFTS = (0, 0, 5, -5, 30, -30, 100)


def draw_steps(scenario: Scenario, roles: dict[str, Role], random: Random) -> list[Step]:
    """Steps in order of time, none of them after the scenario's end."""
    return _Play(scenario, roles, random).steps()


class _Play:
    """Each seed leaves out some of what it could do.

    With everything in every seed, abilities would mostly block each other, no prediction would be left in
    peace, and a wrong value would be overwritten before anyone compared it.
    """

    def __init__(self, scenario: Scenario, roles: dict[str, Role], random: Random) -> None:
        self._random, self._end = random, scenario.end
        self._linked = [name for name in scenario.players if name != scenario.host]
        self._roles = {name: role._replace(skills=self._some(role.skills)) for name, role in roles.items()}
        able = [name for name, role in self._roles.items() if role.skills or role.inputs or role.pawn]
        self._players = self._some([name for name in able if name in scenario.players])
        self._others = [name for name in able if name not in scenario.players]
        self._steps: list[Step] = []

    def steps(self) -> list[Step]:
        random = self._random
        in_peace = random.random() < 0.3
        extras = [self._ambush, self._ambush, self._interrupt, self._upset, self._trouble_a_link]
        kinds = [self._start] * 5 + [self._start_and_stop, self._other_input]
        if pawns := [role.pawn for role in self._roles.values() if role.pawn]:
            kinds += [self._walk] * 3 + [self._look] * 2
            extras.append(self._shift)
            for pawn in self._some(pawns):  # a level's obstacles are a run away from its spawn points
                self._add(attrs.evolve(pawn, move=(1, 0)), 0)
        kinds += [] if in_peace else self._some(extras) * 2
        most, pace = random.choice((2, 5, 12, MAX_MOVES)), random.choice((0.5, 1, 1, 3))
        at = 0.0
        for _ in range(most):
            random.choice(kinds)(at)
            at += random.choice(_GAPS) * pace
            if at > self._end:
                break
        if not in_peace and len(self._linked) > 1 and random.random() < 0.3:
            self._come_or_go(min(at, self._end))
        return sorted(self._steps, key=lambda step: step.at)

    def _some(self, choices: list[T]) -> list[T]:
        if not choices or self._random.random() < 0.4:
            return choices
        return self._random.sample(choices, self._random.randint(1, len(choices)))

    def _make(self, moves: list[Move], at: float, kept: float = 0.1) -> None:
        """Make one of these moves, and take it back a little later, but for the chance that it is `kept`."""
        if moves:
            move = self._random.choice(moves)
            self._add(move.do, at)
            if move.undo is not None and self._random.random() >= kept:
                self._add(move.undo, at + self._random.choice(_HOLDS))

    def _add(self, step: Step, at: float) -> None:
        if round(at, 2) <= self._end:
            self._steps.append(attrs.evolve(step, at=round(at, 2)))

    def _role(self) -> Role:
        """Mostly a player's, since only players predict."""
        names = self._others if self._others and self._random.random() < 0.15 else self._players
        return self._roles[self._random.choice(names or self._others or [*self._roles])]

    def _start(self, at: float, skill: Skill | None = None) -> Skill:
        skill = skill or self._skill()
        if self._random.random() < 0.3:
            self._make(skill.needs, at, kept=0.7)
        self._make(skill.starts, at)
        return skill

    def _skill(self) -> Skill:
        return self._random.choice(self._role().skills or [Skill([], [], [], [])])

    def _start_and_stop(self, at: float) -> None:
        self._make(self._start(at).stops, at + self._random.choice(_GAPS))

    def _other_input(self, at: float) -> None:
        self._make(self._role().inputs, at)

    def _walk(self, at: float) -> None:
        if pawn := self._role().pawn:
            stick, still = (attrs.evolve(pawn, move=it) for it in (self._random.choice(_STICKS), (0, 0)))
            self._make([Move(stick, still)], at, kept=0.6)

    def _look(self, at: float) -> None:
        if pawn := self._role().pawn:
            most = self._random.choice(_TURNS)
            view = (self._random.randint(-most, most), self._random.choice((0, 0, -89, -30, 30, 89)))
            self._add(attrs.evolve(pawn, look=view), at)

    def _shift(self, at: float) -> None:
        """It forces a correction. It is never downwards, where the floor is."""
        if pawn := self._role().pawn:
            x, y, z = self._random.choices(_SHIFTS, k=3)
            self._add(attrs.evolve(pawn, shift=(x, y, abs(z))), at)

    def _ambush(self, at: float) -> None:
        """The server gets in the way just before the player acts, so that the client has not heard yet."""
        skill = self._skill()
        self._make(skill.obstacles, at, kept=0.3)
        self._start(at + self._random.choice((0, 0, 0.02, 0.1)), skill)

    def _interrupt(self, at: float) -> None:
        self._make(self._start(at).obstacles, at + self._random.choice(_HOLDS))

    def _upset(self, at: float) -> None:
        anyone = self._random.choice([self._role(), *self._roles.values()])
        self._make(anyone.upsets, at, kept=0.6)

    def _trouble_a_link(self, at: float) -> None:
        random = self._random
        if self._linked and random.random() < 0.4:
            name = random.choice(self._linked)
            if random.random() < 0.7:
                self._add(Step(at=0, player=name, outage=random.choice((0.1, 0.3, 0.6, 1.5))), at)
            else:
                link = attrs.evolve(draw_link(random), preset="perfect")
                self._add(Step(at=0, player=name, network=link), at)

    def _come_or_go(self, until: float) -> None:
        """One player joins late or leaves early, and no step names that player while absent."""
        name, at = self._random.choice(self._linked), round(self._random.uniform(0, until), 2)
        joins = self._random.random() < 0.7
        self._steps = [
            step
            for step in self._steps
            if (step.at > at if joins else step.at < at)
            or name not in (step.player, step.actor, step.machine, step.source, step.target)
        ]
        self._add(Step(at=0, join=name) if joins else Step(at=0, disconnect=name), at)
