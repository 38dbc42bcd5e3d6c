"""A bullet in flight as the plain values that a save can hold."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs

import gas
from abilities.ballistics.flights import ROWS
from abilities.ballistics.projectile import Blast, Bounce, Projectile
from abilities.ballistics.shots import Shot
from effects import Damage
from gas.scene import Thing


def write_bullet(shot: Shot, column: tuple[float, ...]) -> tuple[Any, ...]:
    damage = shot.damage
    assert damage is not None  # only a client has cosmetic bullets
    curve = damage.falloff
    falloff = (
        None if curve is None else (dict(zip(curve.levels, curve.values, strict=True)), curve.interpolation)
    )
    shields = {thing.actor: multiplier for thing, multiplier in shot.shields.items()}
    harm = (damage.base, falloff, damage.materials)
    return (
        column,
        attrs.asdict(shot.projectile),
        harm,
        shot.shooter,
        shot.ignore,
        shields,
        shot.causer,
        shot.passed,
    )


def read_bullet(
    row: tuple[Any, ...], thing_of: Callable[[gas.AbilitySystem], Thing | None]
) -> tuple[Shot, tuple[float, ...]]:
    """A loaded world has no past to rewind to, so the bullet flies among pawns as they are."""
    column, values, (base, falloff, materials), shooter, ignore, shields, causer, passed = row
    if len(column) != ROWS or not all(
        isinstance(it, gas.AbilitySystem) for it in (shooter, *ignore, *shields)
    ):
        raise gas.DataError("a bullet is malformed")
    blast, bounce = values["blast"], values["bounce"]
    projectile = Projectile(
        **values | {"blast": blast and Blast(**blast), "bounce": bounce and Bounce(**bounce)}
    )
    shot = Shot(projectile, shooter, ignore, Damage(base, falloff and gas.Curve(*falloff), materials))
    shot.causer, shot.passed = None if causer is None else str(causer), int(passed)
    shot.shields = {thing: float(it) for actor, it in shields.items() if (thing := thing_of(actor))}
    return shot, tuple(map(float, column))
