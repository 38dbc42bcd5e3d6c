"""A shot on its way from the shooter to the server: how the owner aims it, and what the server checks.

The owner chooses the origin and the directions, spread included. The server checks the weapon, the ammunition,
the rate, and that the origin is at the barrel as the server has it. If the pawn has been moving, the two may
honestly disagree about where it is, so the server fires from its own muzzle at the same points instead of
refusing.
"""

from __future__ import annotations

import math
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

LONGEST_ROUND_TRIP = 1.0
"""Seconds for which the server looks back to see whether a shooter has moved."""


def take_aim(pawn: Pawn, loadout: Loadout, weapon: Weapon) -> Launch:
    """On the owner: a ray for each bullet, deflected from the view by the spread."""
    view, cone, random = rotation(*pawn.view), loadout.spread, loadout.owner.world.random
    rays = [weapon.spread.deflect(view, cone, random) for _ in range(weapon.fire.bullets)]
    return _along(rays, pawn, weapon, pawn.forward)


def _along(rays: list[Vec3], pawn: Pawn, weapon: Weapon, facing: Vec3, rewind: float = 0.0) -> Launch:
    """Each bullet goes from the muzzle to what a ray from the eye comes to."""
    eye, muzzle = pawn.eye, weapon.muzzle
    origin = muzzle.position(eye, facing)
    if origin != eye and Scene.of(pawn.actor).trace(eye, origin, "shot", ignore=[pawn.actor]) is not None:
        origin = eye  # or the bullet would start beyond someone who stands very close
    nearest = length(sub(origin, eye)) + muzzle.nearest_aim
    points = (_aim_point(eye, ray, pawn, weapon, nearest, rewind) for ray in rays)
    return Launch.of(weapon.projectile, origin, [unit(sub(point, origin)) for point in points])


def _aim_point(start: Vec3, ray: Vec3, pawn: Pawn, weapon: Weapon, nearest: float, rewind: float) -> Vec3:
    """The point that a ray is aimed at."""
    end = step(start, ray, max(nearest, weapon.projectile.range))
    contact = Scene.of(pawn.actor).trace(start, end, "shot", ignore=[pawn.actor], rewind=rewind)
    return end if contact is None else step(start, ray, max(nearest, contact.distance))


def read_shot(data: object) -> Launch | None:
    """The packed form has room for one origin only, and none for a direction that is not finite."""
    try:
        return Launch(packed=data) if isinstance(data, bytes) else None
    except gas.DataError:
        return None


def is_blocked(shot: Launch, pawn: Pawn, weapon: Weapon) -> bool:
    return weapon.muzzle.is_blocked(Scene.of(pawn.actor), pawn, shot.origin, shot.directions[0])


def validate_shot(shot: Launch, owner: gas.AbilitySystem, weapon: Weapon, early_by: float) -> Launch | Fault:
    """On the server: the shot to fire, or why there is none."""
    pawn = Scene.of(owner).pawn(owner)
    if shot.projectile != weapon.projectile:
        return "wrong_weapon"
    if len(shot.directions) != weapon.fire.bullets:
        return "bullet_count"
    if pawn is None or owner.has_tag(Tags.NO_FIRING):
        return "no_firing"
    if weapon.ammunition is not None and not Loadout.of(owner).rounds:
        return "empty"
    if early_by > weapon.fire.rate_tolerance:
        return "too_fast"
    if not _starts_at_barrel(shot, pawn, weapon):
        moved = _from_server_muzzle(shot, owner, pawn, weapon)
        if moved is None or not _starts_at_barrel(moved, pawn, weapon):
            return "far_origin"
        shot = moved
    return "muzzle_blocked" if is_blocked(shot, pawn, weapon) else shot


def _starts_at_barrel(shot: Launch, pawn: Pawn, weapon: Weapon) -> bool:
    origin, eye = shot.origin, pawn.eye
    return all(weapon.muzzle.could_be_at(origin, eye, aim) for aim in shot.directions)


def _from_server_muzzle(shot: Launch, owner: gas.AbilitySystem, pawn: Pawn, weapon: Weapon) -> Launch | None:
    """A shot at the same points, for a pawn that the server may have pushed or slowed before the client knew.

    An honest client could have fired it, so claiming a false origin gains nothing.
    """
    scene, origin, eye = Scene.of(owner), shot.origin, pawn.eye
    before = pawn.position_before(scene.rewind_for(owner, LONGEST_ROUND_TRIP))
    if math.dist(before, pawn.position) < 1 or math.dist(origin, eye) > weapon.muzzle.push_tolerance:
        return None
    rewind = scene.rewind_for(owner)
    points = (
        _aim_point(origin, aim, pawn, weapon, weapon.muzzle.nearest_aim, rewind) for aim in shot.directions
    )
    rays = [unit(sub(point, eye)) for point in points]
    return _along(rays, pawn, weapon, rays[0], rewind)
