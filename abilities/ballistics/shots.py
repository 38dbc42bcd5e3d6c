"""What a bullet carries from its launch, and what it tells a cue where it lands."""

from __future__ import annotations

from typing import NamedTuple

import attrs

import gas
from abilities.ballistics.projectile import Projectile
from effects import Damage
from gas.scene import Thing, Vec3
from gas.scene.vectors import ZERO


@attrs.define(eq=False)
class Shot:
    """One bullet's payload. A cosmetic one has no damage to deal."""

    projectile: Projectile
    shooter: gas.AbilitySystem
    ignore: tuple[gas.AbilitySystem, ...]
    """The shooter, the pawn that fired, which may be a corpse by the time it lands, and what it has passed through."""
    damage: Damage | None = None
    causer: str | None = None
    rewind: float = 0.0
    """It flies among pawns as they were this long ago."""
    number: int = 0
    """Names it in the server's reports. It follows from the launch values, so it need not be sent with them."""
    predicted: bool = False
    """Whether it is a cosmetic one on the machine that fired it."""
    origin: Vec3 = ZERO
    shields: dict[Thing, float] = attrs.Factory(dict)
    passed: int = 0
    """How many actors it has gone through: those that it pierced, or for an observer all that it met."""
    bounced_off: gas.AbilitySystem | None = None
    """The pawn of its last bounce. It is ignored until the next, or a grenade would rattle among the limbs."""
    landed: bool = False


class Rebound(NamedTuple):
    """How a projectile leaves a bounce."""

    position: Vec3
    velocity: Vec3
    age: float
    flown: float


@attrs.frozen(kw_only=True)
class Impact(gas.Context):
    """The context of an impact's cue, which each machine makes for itself. The `instigator` is the shooter.

    A client that did not see the shot fired has no `projectile`, takes the `direction` from the surface, and has
    0 for the rest.
    """

    projectile: Projectile | None
    direction: Vec3
    distance: float
    """How far the bullet had flown, in centimetres."""
    seconds: float
    """The time of flight."""


def show_impact(target: gas.AbilitySystem, tag: str | None, impact: Impact) -> None:
    """Play an impact's cue on this machine, if it has one."""
    if tag is not None and (hit := impact.hit) is not None:
        target.cue(
            tag, local=True, location=hit.location, normal=hit.normal, surface=hit.surface, context=impact
        )
