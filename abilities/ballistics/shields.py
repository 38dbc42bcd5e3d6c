"""Volumes that shots cross without stopping, and that change the damage of those that do."""

from __future__ import annotations

import math
from collections.abc import Iterable

import attrs

import gas
from gas.files import number
from gas.scene import Bounds, Box, Placed, Scene, Solid, Thing, placeable
from gas.scene.vectors import Vec3, inverse, rotate, sub


@attrs.frozen(kw_only=True)
class ShieldSettings:
    size: Vec3 = number((20.0, 300.0, 250.0), 0.1, 100_000)
    multiplier: float = number(0.5, 0, 100)
    """On the damage of what has crossed it."""


class Shield(gas.AttributeSet):
    """On a shield's actor. An effect can weaken it, and a renderer can tell it from other things."""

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
    scene.part(Shields).raised[thing] = Box(settings.size)
    return thing


@placeable("shield", ShieldSettings)
def shield(scene: Scene, placed: Placed, settings: ShieldSettings) -> None:
    raise_shield(scene, placed.name, placed.at, settings, yaw=placed.yaw, placed=placed)


class Shields:
    """The server's shields. They block no channel, so the scene's queries know nothing of them."""

    def __init__(self, scene: Scene) -> None:
        self.raised: dict[Thing, Box] = {}
        scene.world.on_despawn(self._forget)

    def bounds(self) -> list[Bounds]:
        return [Solid(box, thing.position, thing.rotation).bounds for thing, box in self.raised.items()]

    def between(self, start: Vec3, end: Vec3) -> dict[Thing, float]:
        """Those on a line, with their multipliers."""
        return {
            thing: thing.actor[Shield.multiplier]
            for thing, box in self.raised.items()
            if _crosses(thing, box, start, end)
        }

    def _forget(self, actor: gas.AbilitySystem) -> None:
        self.raised = {thing: box for thing, box in self.raised.items() if thing.actor is not actor}


def combined(multipliers: Iterable[float]) -> float | None:
    """The mark for the damage calculation: None if no shield was crossed."""
    crossed = list(multipliers)
    return math.prod(crossed) if crossed else None


def _crosses(thing: Thing, box: Box, start: Vec3, end: Vec3) -> bool:
    unturn = inverse(thing.rotation)
    origin, along = rotate(sub(start, thing.position), unturn), rotate(sub(end, start), unturn)
    enters, leaves = 0.0, 1.0
    for at, run, half in zip(origin, along, box.half, strict=True):
        first, last = sorted((side - at) / (run or 1e-12) for side in (-half, half))
        enters, leaves = max(enters, first), min(leaves, last)
    return enters <= leaves
