"""Volumes that shots cross without stopping, and that change the damage of those that do."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable

import attrs

import gas
from gas.files import number
from gas.scene import Bounds, Box, Placed, Scene, Solid, Thing, placeable
from gas.scene.vectors import Vec3


@attrs.frozen(kw_only=True)
class ShieldSettings:
    """The size and the strength of a shield, for a level's entry or `raise_shield`."""

    size: Vec3 = number((20.0, 300.0, 250.0), 0.1, 100_000)
    multiplier: float = number(0.5, 0, 100)
    """What the damage of a shot that crosses it is multiplied by."""


class Shield(gas.AttributeSet):
    """The attribute set of a shield: a box that shots cross, and that scales their damage by `multiplier`.

    An effect can modify that, and a renderer can tell a shield from other things by this set.
    """

    multiplier = gas.Attribute(0.5, min=0)


def raise_shield(
    scene: Scene,
    name: str,
    at: Vec3,
    settings: ShieldSettings,
    *,
    yaw: float = 0.0,
    placed: Placed | None = None,
) -> Thing:
    """Spawn a shield, on the server. It can be moved, and lasts until its actor is despawned."""
    strength = Shield(multiplier=settings.multiplier)
    thing = scene.spawn(
        name,
        at,
        Box(settings.size),
        yaw=yaw,
        surface="shield",
        blocks=(),
        placed=placed,
        attributes=[strength],
    )
    if thing not in (raised := scene.part(Shields).raised):
        raised.append(thing)
    return thing


@placeable("shield", ShieldSettings)
def shield(scene: Scene, placed: Placed, settings: ShieldSettings) -> None:
    """The placeable for a level's actors of the kind `shield`."""
    raise_shield(scene, placed.name, placed.at, settings, yaw=placed.yaw, placed=placed)


class Shields:
    """The server's shields. They block no channel, so the scene's queries know nothing of them."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.raised = self._found()
        scene.world.on_despawn(self._forget)

    def after_load(self) -> None:
        self.raised = self._found()

    def bounds(self) -> list[Bounds]:
        return [_solid_of(thing).bounds for thing in self.raised]

    def between(self, start: Vec3, end: Vec3) -> dict[Thing, float]:
        """Those on a line, with their multipliers."""
        return {it: it.actor[Shield.multiplier] for it in self.raised if _solid_of(it).crosses(start, end)}

    def _found(self) -> list[Thing]:
        things = self._scene.things
        return [it for it in things if it.actor.is_authority and it.shape and it.actor.has_attributes(Shield)]

    def _forget(self, actor: gas.AbilitySystem) -> None:
        self.raised = [thing for thing in self.raised if thing.actor is not actor]


def _solid_of(shield: Thing) -> Solid:
    return _kept_solid(shield.shape, shield.position, shield.rotation)


_kept_solid = functools.lru_cache(maxsize=256)(Solid)
"""A solid works out its faces once, and most shields stand still."""


def combined(multipliers: Iterable[float]) -> float | None:
    """The mark for the damage calculation: None if no shield was crossed."""
    crossed = list(multipliers)
    return math.prod(crossed) if crossed else None
