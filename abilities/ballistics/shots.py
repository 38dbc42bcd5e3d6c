"""What a bullet carries from its launch, and what it tells a cue where it lands."""

from __future__ import annotations

import attrs

import gas
from abilities.ballistics.projectile import Projectile
from effects import Damage
from gas.scene import Thing, Vec3


@attrs.define(eq=False)
class Shot:
    """One bullet's payload. A cosmetic one has no damage to deal."""

    projectile: Projectile
    shooter: gas.AbilitySystem
    ignore: tuple[gas.AbilitySystem, ...]
    """The shooter and the pawn that fired, which may be a corpse by the time it lands."""
    damage: Damage | None = None
    rewind: float = 0.0
    """It flies among pawns as they were this long ago."""
    shields: dict[Thing, float] = attrs.Factory(dict)
    landed: bool = False


@attrs.frozen(kw_only=True)
class Impact(gas.Context):
    """The context of an impact's cue. It never leaves the machine whose bullet landed."""

    projectile: Projectile
    direction: Vec3
    distance: float
    seconds: float
    """The time of flight."""
