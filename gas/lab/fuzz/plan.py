"""From a seed to the scenario that it stands for."""

from __future__ import annotations

import math
from random import Random

import attrs

from gas.files.places import Place
from gas.lab.checker.fair_play import RECOVERY
from gas.lab.choices import Choices
from gas.lab.fuzz.choices import ActorChoices, find_choices
from gas.lab.fuzz.interruptions import Interruptions
from gas.lab.fuzz.networks import draw_link
from gas.lab.fuzz.play import RandomPlay
from gas.lab.scenario import limits
from gas.lab.scenario.actions import subject_of
from gas.lab.scenario.arranging import arrange
from gas.lab.scenario.game import Game
from gas.lab.scenario.levels import level_paths
from gas.lab.scenario.model import Explore, Link, Scenario, Step
from gas.lab.scenario.runner import prepare
from gas.lab.schedule import Way

RANDOM_DURATION = 5.0
"""Seconds of random play, for a scenario with neither steps nor a duration."""
_RECOVERY_PHASE = RECOVERY + 1.5
"""Seconds for which play goes on after the network has healed."""
_RECOVERY_EVERY = 4
"""One seed in so many has a recovery phase, as that doubles the cost of a seed."""


@attrs.frozen
class Plan:
    """Plain data, so that a process that never loads the game can hold it."""

    scenario: Scenario
    """With each file in `load` and `level` by its full path."""
    choices: dict[str, ActorChoices] | None
    """None if the scenario's own steps are played."""

    def case(self, seed: int) -> Scenario:
        # Text, because a number and its negative would seed alike.
        random, base = Random(f"fuzz/{seed}"), self.scenario
        network, players = draw_link(random), {}
        for name, player in base.players.items():
            own = name != base.host and len(base.players) > 1 and random.random() < 0.1
            link = attrs.evolve(draw_link(random), preset="perfect") if own else None
            players[name] = attrs.evolve(player, network=link)
        if self.choices is None:
            steps, end = list(arrange(base, Choices.seeded(seed)).values()), base.end
        else:
            steps = RandomPlay(base, self.choices, random).steps()
            end = min(base.end, round((steps[-1].at if steps else 0) + random.choice((0.1, 0.5, 2)), 2))
            end = max([end, *(it.at or it.since or 0 for it in base.expect)])
        added = Interruptions(base, steps, end, seed, max(end, limits.longest_duration(base)))
        if added.add() and len(added.steps) < limits.MAX_STEPS // 2:
            # The file's author expected nothing of a run with these in it.
            steps, end, base = added.steps, added.end, attrs.evolve(base, grace=added.grace, expect=())
        # A recovery phase repeats the input, which an expectation would count.
        if seed % _RECOVERY_EVERY == _RECOVERY_EVERY - 1 and not base.expect:
            if recovery := _recovery_phase(base, steps, end, random):
                steps, end = steps + recovery, round(end + _RECOVERY_PHASE, 2)
        steps += _release_all(steps, end)
        return attrs.evolve(
            base, seed=seed, network=network, players=players, step=tuple(steps), duration=end, fair_play=True
        )


def make_plan(scenario: Scenario, random: bool) -> Plan:
    """Load the game and check the whole scenario, as a run would."""
    game, loadouts, _, _ = prepare(scenario)
    idle = not any(map(subject_of, scenario.step))
    choices = find_choices(game, loadouts) if random or idle else None
    if choices is not None and not any(any(actor) for actor in choices.values()):
        raise scenario.place.error("there is nothing to play; give a player `abilities`, or add a [[step]]")
    duration = RANDOM_DURATION if idle and scenario.duration is None else scenario.end
    # An expectation is about the file's steps. In a file with none, it is about any play.
    expect = tuple(it for it in scenario.expect if it.any_network and (idle or choices is None))
    steps = scenario.step if choices is None else ()
    base = attrs.evolve(
        located(game), duration=duration, note=None, step=steps, expect=expect, explore=Explore()
    )
    base = attrs.evolve(base, place=Place(scenario.place.path.absolute()))
    limits.check(base)
    return Plan(base, choices)


def located(game: Game) -> Scenario:
    """The game's scenario, with each file in `load` and `level` by its full path."""
    levels = tuple(str(path.resolve()) for path in level_paths(game.scenario))
    return attrs.evolve(game.scenario, load=tuple(map(str, game.code)), level=levels)


def _recovery_phase(base: Scenario, steps: list[Step], at: float, random: Random) -> list[Step]:
    """Heal the network and repeat the players' input, so that the checker can see lag that does not go away."""
    gone = {step.disconnect or step.despawn for step in steps} - {None}
    gone |= _away_at_the_end(steps)
    inputs = [step for step in steps if subject_of(step) == "input" and step.player and step.machine is None]
    inputs = [step for step in inputs if gone.isdisjoint((step.player, step.source, step.target))]
    if not inputs or at + _RECOVERY_PHASE > limits.longest_duration(base):
        return []
    first, period = inputs[0].at, inputs[-1].at - inputs[0].at + 0.25
    rounds = range(math.ceil(_RECOVERY_PHASE / period))
    again = (
        attrs.evolve(it, at=round(at + n * period + it.at - first, 2), note=None)
        for n in rounds
        for it in inputs
    )
    recovery = [
        *(step for step in _release_all(steps, at) if step.release_held),
        Step(at=at, network=Link(preset="perfect", rtt=random.choice((0.03, 0.1, 0.2)))),
        *(step for step in again if step.at < at + _RECOVERY_PHASE),
    ]
    return recovery if len(steps) + len(recovery) < limits.MAX_STEPS // 2 else []


def _away_at_the_end(steps: list[Step]) -> set[str]:
    last = {step.dropped_player or step.resume or step.restart: step for step in steps}
    return {name for name, step in last.items() if name is not None and step.drop}


def _release_all(steps: list[Step], at: float) -> list[Step]:
    """Steps that release every held input, stick and message, and make the network perfect."""
    held: dict[tuple[str | None, ...], Step] = {}
    for step in steps:
        whose = (step.player or step.actor, step.machine)
        if step.press:
            held[*whose, step.press] = attrs.evolve(step, at=at, note=None, press=None, release=step.press)
        elif step.release:
            held.pop((*whose, step.release), None)
        elif step.move and any(step.move):
            held[*whose, None] = attrs.evolve(step, at=at, note=None, move=(0, 0))
        elif step.move or step.go_to:
            held.pop((*whose, None), None)
        elif gone := step.disconnect or step.despawn:
            held = {key: it for key, it in held.items() if key[0] != gone}
        elif step.hold or (step.drop and not step.dropped_player):
            way: Way = "up" if (step.hold or step.drop) == "up" else "down"
            held[None, way] = Step(at=at, release_held=way)
    return [*held.values(), Step(at=at, network=Link(preset="perfect"))]
