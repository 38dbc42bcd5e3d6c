"""A shot on its way from shooter to server: how she aims it, and what the server checks."""

from __future__ import annotations

from typing import Literal, TypeAlias

import gas
from abilities.ballistics import Launch
from abilities.weapons.loadout import Loadout
from abilities.weapons.weapon import Weapon
from attributes import Tags
from gas.scene import Pawn, Scene
from gas.scene.vectors import Vec3, length, rotation, step, sub, unit

Fault: TypeAlias = Literal[
    "wrong_weapon",
    "bullet_count",
    "no_firing",
    "empty",
    "too_fast",
    "far_origin",
    "muzzle_blocked",
]


def take_aim(pawn: Pawn, loadout: Loadout, weapon: Weapon) -> Launch:
    """Each bullet goes from the muzzle to what a ray from the eye, deflected by the spread, comes to."""
    scene, eye, muzzle = Scene.of(loadout.owner), pawn.eye, weapon.muzzle
    origin = muzzle.position(eye, pawn.forward)
    if origin != eye and scene.trace(eye, origin, "shot", ignore=[pawn.actor]) is not None:
        origin = eye  # or the bullet would start beyond someone who stands very close
    nearest = length(sub(origin, eye)) + muzzle.nearest_aim
    farthest = max(nearest, weapon.projectile.range)
    view, cone = rotation(*pawn.view), loadout.spread

    def aim() -> Vec3:
        ray = weapon.spread.deflect(view, cone, loadout.owner.world.random)
        contact = scene.trace(eye, step(eye, ray, farthest), "shot", ignore=[pawn.actor])
        distance = farthest if contact is None else max(nearest, contact.distance)
        return unit(sub(step(eye, ray, distance), origin))

    return Launch.of(weapon.projectile, origin, [aim() for _ in range(weapon.fire.bullets)])


def read_shot(data: object) -> Launch | None:
    """The packed form has room for one origin only, and none for a direction that is not finite."""
    try:
        return Launch(packed=data) if isinstance(data, bytes) else None
    except gas.DataError:
        return None


def is_blocked(shot: Launch, pawn: Pawn, weapon: Weapon) -> bool:
    return weapon.muzzle.is_blocked(Scene.of(pawn.actor), pawn, shot.origin, shot.directions[0])


def fault_in(shot: Launch, owner: gas.AbilitySystem, weapon: Weapon, early_by: float) -> Fault | None:
    """Why the server must refuse a shot, if it must."""
    aims, pawn = shot.directions, Scene.of(owner).pawn(owner)
    if shot.projectile != weapon.projectile:
        return "wrong_weapon"
    if len(aims) != weapon.fire.bullets:
        return "bullet_count"
    if pawn is None or owner.has_tag(Tags.NO_FIRING):
        return "no_firing"
    if weapon.ammunition is not None and not Loadout.of(owner).rounds:
        return "empty"
    if early_by > weapon.fire.rate_tolerance:
        return "too_fast"
    if not all(weapon.muzzle.could_be_at(shot.origin, pawn.eye, aim) for aim in aims):
        return "far_origin"
    return "muzzle_blocked" if is_blocked(shot, pawn, weapon) else None
