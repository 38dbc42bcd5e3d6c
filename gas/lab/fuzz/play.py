"""Random steps from a seed."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import TypeVar

import attrs

from gas.lab.fuzz.choices import AbilityChoices, ActorChoices, Choice
from gas.lab.fuzz.networks import draw_link
from gas.lab.fuzz.payloads import strings_in
from gas.lab.scenario.model import Scenario, Step

T = TypeVar("T")

MAX_CHOICES = 1000
_GAPS = (0, 0, 0.02, 0.05, 0.1, 0.2, 0.4)
_HOLDS = (0, 0.02, 0.1, 0.3, 0.6, 1.5)
_STICKS = ((1, 0), (1, 0), (1, 0), (1, 0), (1, 1), (1, -1), (0, 1), (0, -1), (-1, 0), (0.4, 0), (0, 0))
_TURNS = (0, 10, 45, 180)
_SHIFTS = (0, 0, 5, -5, 30, -30, 100)


class RandomPlay:
    """Draws one seed's steps. Each seed leaves out some of what it could do.

    With everything in every seed, abilities would mostly block each other, no prediction would run
    undisturbed, and a wrong value would be overwritten before anyone compared it.
    """

    def __init__(self, scenario: Scenario, choices: dict[str, ActorChoices], random: Random) -> None:
        self._random, self._end = random, scenario.end
        self._linked = [name for name in scenario.players if name != scenario.host]
        self._choices = {name: self._narrowed(actor) for name, actor in choices.items()}
        able = [
            name for name, it in self._choices.items() if it.abilities or it.inputs or it.pawn or it.walks
        ]
        self._players = self._some([name for name in able if name in scenario.players])
        self._others = [name for name in able if name not in scenario.players]
        self._steps: list[Step] = []

    def steps(self) -> list[Step]:
        """In order of time, none of them after the scenario's end."""
        random = self._random
        undisturbed = random.random() < 0.3
        extras = [self._block_then_start] * 2 + [self._interrupt, self._server_action, self._degrade_a_link]
        kinds = [self._start] * 5 + [self._start_and_stop, self._other_input]
        if pawns := [actor.pawn for actor in self._choices.values() if actor.pawn]:
            kinds += [self._walk] * 3 + [self._look] * 2
            extras.append(self._shift)
            for pawn in self._some(pawns):  # start running, to reach the level's obstacles
                self._add(attrs.evolve(pawn, move=(1, 0)), 0)
        if any(actor.walks for actor in self._choices.values()):
            kinds += [self._walk_on_a_map] * 4
            extras += [self._push, self._push_a_caster]
        kinds += [] if undisturbed else self._some(extras) * 2
        most, pace = random.choice((2, 5, 12, MAX_CHOICES)), random.choice((0.5, 1, 1, 3))
        at = 0.0
        for _ in range(most):
            random.choice(kinds)(at)
            at += random.choice(_GAPS) * pace
            if at > self._end:
                break
        if not undisturbed and len(self._linked) > 1 and random.random() < 0.3:
            self._join_or_leave(min(at, self._end))
        return sorted(self._steps, key=lambda step: step.at)

    def _narrowed(self, actor: ActorChoices) -> ActorChoices:
        abilities = self._some(actor.abilities)
        faces = actor.pawn or actor.walks  # with no aim, it aims the way that it faces
        if faces and actor.aims and self._random.random() < (0.5 if actor.pawn else 0.25):
            return actor._replace(abilities=[it._replace(aims=()) for it in abilities], aims=())
        return actor._replace(abilities=abilities)

    def _some(self, choices: list[T]) -> list[T]:
        if not choices or self._random.random() < 0.4:
            return choices
        return self._random.sample(choices, self._random.randint(1, len(choices)))

    def _make(self, options: Sequence[Choice], at: float, kept: float = 0.1) -> None:
        """Add one of these choices, and undo it a little later. `kept` is the chance that it is not undone."""
        if options:
            choice = self._random.choice(options)
            drawn = {key: self._random.choice(values) for key, values in (choice.varied or {}).items()}
            self._add(attrs.evolve(choice.do, **drawn), at)
            if choice.undo is not None and self._random.random() >= kept:
                self._add(choice.undo, at + self._random.choice(_HOLDS))

    def _add(self, step: Step, at: float) -> None:
        if round(at, 2) <= self._end:
            self._steps.append(attrs.evolve(step, at=round(at, 2)))

    def _pick_actor(self) -> ActorChoices:
        """Mostly a player's, since only players predict."""
        names = self._others if self._others and self._random.random() < 0.15 else self._players
        return self._choices[self._random.choice(names or self._others or [*self._choices])]

    def _start(self, at: float, ability: AbilityChoices | None = None) -> AbilityChoices:
        ability = ability or self._pick_ability()
        if self._random.random() < 0.3:
            self._make(ability.needs, at, kept=0.7)
        self._make(ability.aims, at)
        self._make(ability.starts, at)
        if ability.aims and self._random.random() < 0.3:
            self._make(ability.aims, at + self._random.choice(_HOLDS))
        if ability.confirms and self._random.random() < 0.5:
            self._make(ability.confirms, at + self._random.choice(_HOLDS))
        return ability

    def _pick_ability(self) -> AbilityChoices:
        return self._random.choice(self._pick_actor().abilities or [AbilityChoices([], [], [], [])])

    def _start_and_stop(self, at: float) -> None:
        self._make(self._start(at).stops, at + self._random.choice(_GAPS))

    def _other_input(self, at: float) -> None:
        actor = self._pick_actor()
        self._make(actor.aims, at)  # the input may start an ability, or confirm one
        self._make(actor.inputs, at)

    def _walk(self, at: float) -> None:
        if pawn := self._pick_actor().pawn:
            stick, still = (attrs.evolve(pawn, move=it) for it in (self._random.choice(_STICKS), (0, 0)))
            self._make([Choice(stick, still)], at, kept=0.6)

    def _look(self, at: float) -> None:
        if pawn := self._pick_actor().pawn:
            most = self._random.choice(_TURNS)
            view = (self._random.randint(-most, most), self._random.choice((0, 0, -89, -30, 30, 89)))
            self._add(attrs.evolve(pawn, look=view), at)

    def _shift(self, at: float) -> None:
        """The server moves a pawn, which forces a correction. Never downwards, into the floor."""
        if pawn := self._pick_actor().pawn:
            x, y, z = self._random.choices(_SHIFTS, k=3)
            self._add(attrs.evolve(pawn, shift=(x, y, abs(z))), at)

    def _walk_on_a_map(self, at: float) -> None:
        self._make(self._pick_actor().walks, at, kept=0.6)

    def _push(self, at: float) -> None:
        self._make(self._pick_actor().pushes, at)

    def _push_a_caster(self, at: float) -> None:
        """The ability may be a dash, which the push then cuts short."""
        if (actor := self._pick_actor()).abilities:
            self._start(at, self._random.choice(actor.abilities))
            self._make(actor.pushes, at + self._random.choice(_GAPS))

    def _block_then_start(self, at: float) -> None:
        """The server blocks an ability just before the player starts it, so that the client mispredicts."""
        ability = self._pick_ability()
        self._make(ability.obstacles, at, kept=0.3)
        self._start(at + self._random.choice((0, 0, 0.02, 0.1)), ability)

    def _interrupt(self, at: float) -> None:
        self._make(self._start(at).obstacles, at + self._random.choice(_HOLDS))

    def _server_action(self, at: float) -> None:
        anyone = self._random.choice([self._pick_actor(), *self._choices.values()])
        self._make(anyone.server_actions, at, kept=0.6)

    def _degrade_a_link(self, at: float) -> None:
        random = self._random
        if self._linked and random.random() < 0.4:
            name = random.choice(self._linked)
            if random.random() < 0.7:
                self._add(Step(at=0, player=name, outage=random.choice((0.1, 0.3, 0.6, 1.5))), at)
            else:
                link = attrs.evolve(draw_link(random), preset="perfect")
                self._add(Step(at=0, player=name, network=link), at)

    def _join_or_leave(self, until: float) -> None:
        """One player joins late or leaves early, and no step names that player while absent."""
        name, at = self._random.choice(self._linked), round(self._random.uniform(0, until), 2)
        joins = self._random.random() < 0.7

        def can_stay(step: Step) -> bool:
            if name in strings_in(step.payload):
                return joins and step.at > at  # the recovery phase repeats input after a player has left
            present = step.at > at if joins else step.at < at
            return present or name not in (step.player, step.actor, step.machine, step.source, step.target)

        self._steps = list(filter(can_stay, self._steps))
        self._add(Step(at=0, join=name) if joins else Step(at=0, disconnect=name), at)
