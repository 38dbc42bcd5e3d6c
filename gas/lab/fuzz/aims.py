"""Made-up aims, from where the actors start and the ranges in an ability's code."""

from __future__ import annotations

import math
from collections.abc import Iterator

import attrs

from gas._core.catalog import HoldsDefinitions
from gas._core.cues.cue import Vector
from gas._core.space import heading_of, step
from gas._core.targeting import Sphere, Targeting
from gas.lab.fuzz.ability_code import AbilityCode
from gas.lab.scenario.game import Game
from gas.lab.scenario.model import Link
from gas.lab.scenario.runner import run

_MOST_TARGETS = 6
_MOST_RANGES = 6
_OFFSETS = (0.02, 0.1, 0.3)
"""How far beside an actor an aim can be, as a share of the distance to it."""


def reads_aim(code: AbilityCode) -> bool:
    shapes = (it if isinstance(it, type) else type(it) for it in code.values)
    names = ("wait_target", "aim", "Line", "Sphere", "Cone", "GroundPoint")
    return code.mentions(*names) or any(issubclass(it, Targeting) for it in shapes)


def starting_positions(game: Game) -> dict[str, Vector]:
    """Set the scenario up and ask its space, since a level or a passive ability may be what places an actor."""
    scenario = game.scenario
    players = {name: attrs.evolve(it, network=None) for name, it in scenario.players.items()}
    still = attrs.evolve(scenario, players=players, network=Link(), step=(), expect=(), duration=0)
    try:
        world = run(still).lab.server.world
        found = {actor.name: world.space.position(actor) for actor in world.actors}
        return {name: tuple(map(float, at)) for name, at in found.items() if at is not None}
    except Exception:  # the seeds meet it too, and report it as a failure
        return {}


def make_up_aims(
    game: Game, positions: dict[str, Vector], owner: str, code: AbilityCode
) -> list[list[Vector]]:
    """Points in groups, which are drawn equally often. No group is empty."""
    anywhere = next(iter(positions.values()), (0.0,) * (game.scenery._dimensions if game.scenery else 2))
    origin = positions.get(owner, anywhere)
    others = [name for name, at in positions.items() if name != owner and len(at) == len(origin)]
    others.sort(key=lambda name: (name not in game.scenario.all_actors, math.dist(origin, positions[name])))
    targets = [positions[name] for name in others[:_MOST_TARGETS]]
    is_in_a_level = game.scenery is not None and game.scenery._noun == "level"
    ranges = sorted(set(_ranges(code)))[-_MOST_RANGES:] or [1000.0 if is_in_a_level else 10.0]
    dimensions = range(len(origin))
    axes = [tuple(sign * (it == axis) for it in dimensions) for axis in dimensions for sign in (1, -1)]
    headings = axes + [heading_of(origin, at) for at in targets if at != origin]

    def around(*shares: float) -> list[Vector]:
        return [_point(origin, way, reach * it) for way in headings for reach in ranges for it in shares]

    beside = [
        _point(at, axis, (math.dist(origin, at) or ranges[-1]) * share)
        for at in targets
        for axis in axes
        for share in _OFFSETS
    ]
    groups = [targets, targets, beside, [origin], around(0.1, 0.5), around(0.99, 1, 1.01), around(2, 100)]
    return [group for group in groups if group]


def _ranges(code: AbilityCode) -> Iterator[float]:
    """A shape that is built inside a method cannot be read, so any positive number there may be its range."""
    for value in code.values:
        if isinstance(value, Targeting):
            value = value.range or (value.radius if isinstance(value, Sphere) else 0)
        elif isinstance(value, HoldsDefinitions):  # a missile
            value = getattr(value, "range", 0)
        if isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < 1e9:
            yield float(value)


def _point(start: Vector, heading: Vector, distance: float) -> Vector:
    """Rounded, so that a saved scenario is easy to read."""
    return tuple(round(part, 3) + 0.0 for part in step(start, heading, distance))
