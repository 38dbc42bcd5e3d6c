"""A shot on its way from the shooter to the server: how the owner aims it, and what the server checks.

The owner chooses the time, the origin and one aim. Both sides then spread the bullets round that aim, with the same
random numbers. The server checks the weapon, the ammunition, the rate, and that the origin is at the barrel as the
server has it. If the pawn has been moving, the two may honestly disagree about where it is, so the server fires
from its own muzzle at the same point instead of refusing.

Shots that a lag spike has held up arrive together, and the server queues them to keep the weapon's rate. A client can
fake such a spike, so a queued shot is fired from where its shooter is when its turn comes.
"""

from __future__ import annotations

import math
from random import Random
from typing import Literal, TypeAlias

import gas
from abilities.ballistics import Launch
from abilities.inventory import Inventory
from abilities.weapons.hands import WeaponHands
from abilities.weapons.loadout import Loadout
from abilities.weapons.obstacles import first_obstacle
from abilities.weapons.weapon import Weapon
from attributes import Tags
from gas.scene import Pawn, Scene
from gas.scene.vectors import Vec3, angles_of, rotation, step, sub, unit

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
_NEAR_TARGET = 50.0
"""An obstacle within this many centimetres of a shot's target point is taken to be that target."""


def take_aim(pawn: Pawn, weapon: Weapon) -> Launch:
    """On the owner: the line from the muzzle to what is under the crosshair."""
    return _along(pawn.forward, pawn, weapon)


def spread_round(aim: Vec3, weapon: Weapon, cone: float, bullets: int, random: Random) -> list[Vec3]:
    view = rotation(*angles_of(aim))
    return [weapon.spread.deflect(view, cone, random) for _ in range(bullets)]


def _along(ray: Vec3, pawn: Pawn, weapon: Weapon, rewind: float = 0.0) -> Launch:
    """From the muzzle to what a ray from the eye comes to."""
    origin = _origin(ray, pawn, weapon)
    nearest = math.dist(origin, pawn.eye) + weapon.muzzle.nearest_aim
    point = _aim_point(pawn.eye, ray, pawn, weapon, nearest, rewind)
    return Launch.of(weapon.projectile, origin, [unit(sub(point, origin))])


def _origin(ray: Vec3, pawn: Pawn, weapon: Weapon) -> Vec3:
    """The muzzle, or the eye if the bullet would otherwise start beyond someone who stands very close."""
    eye = pawn.eye
    muzzle = weapon.muzzle.position(eye, ray)
    is_clear = muzzle == eye or Scene.of(pawn.actor).trace(eye, muzzle, "shot", ignore=[pawn.actor]) is None
    return muzzle if is_clear else eye


def _aim_point(start: Vec3, ray: Vec3, pawn: Pawn, weapon: Weapon, nearest: float, rewind: float) -> Vec3:
    """The point that a ray is aimed at."""
    end = step(start, ray, max(nearest, weapon.projectile.range))
    contact = Scene.of(pawn.actor).trace(start, end, "shot", ignore=[pawn.actor], rewind=rewind)
    return end if contact is None else step(start, ray, max(nearest, contact.distance))


def read_shot(data: object, now: float, weapon: Weapon) -> tuple[float, Launch] | None:
    """When the owner fired, as far as that can be true, and the aim. With no time given, it is now.

    The packed form has room for one origin only, and none for a direction that is not finite.
    """
    time, packed = data if isinstance(data, tuple) and len(data) == 2 else (now, data)
    if not (isinstance(time, float) and isinstance(packed, bytes)):
        return None
    try:
        aim = Launch(packed=packed)
    except gas.DataError:
        return None
    return None if any(aim.carried) else (max(now - weapon.fire.longest_stall, min(now, time)), aim)


def is_blocked(shot: Launch, pawn: Pawn, weapon: Weapon) -> bool:
    return weapon.muzzle.is_blocked(Scene.of(pawn.actor), pawn, shot.origin, shot.directions[0])


def has_rounds(owner: gas.AbilitySystem, weapon: Weapon, rounds: int) -> bool:
    return weapon.ammunition is None or Loadout.of(owner).rounds >= rounds


def validate_shot(
    shot: Launch, owner: gas.AbilitySystem, weapon: Weapon, rounds: int, early_by: float
) -> Launch | Fault:
    """On the server: the aim to fire along, or why there is none."""
    pawn = Scene.of(owner).pawn(owner)
    if shot.projectile != weapon.projectile:
        return "wrong_weapon"
    if len(shot.directions) != 1:
        return "bullet_count"
    if pawn is None or owner.has_tag(Tags.NO_FIRING):
        return "no_firing"
    if not has_rounds(owner, weapon, rounds):
        return "empty"
    backlog = WeaponHands.of(owner).handling.backlog
    if max(early_by, backlog - weapon.fire.longest_stall) > weapon.fire.rate_tolerance:
        return "too_fast"
    if not _starts_at_barrel(shot, pawn, weapon):
        moved = _from_server_muzzle(shot, owner, pawn, weapon)
        if moved is None or not _starts_at_barrel(moved, pawn, weapon):
            return "far_origin"
        shot = moved
    return "muzzle_blocked" if is_blocked(shot, pawn, weapon) else shot


def _starts_at_barrel(shot: Launch, pawn: Pawn, weapon: Weapon) -> bool:
    return weapon.muzzle.could_be_at(shot.origin, pawn.eye, shot.directions[0])


def _from_server_muzzle(shot: Launch, owner: gas.AbilitySystem, pawn: Pawn, weapon: Weapon) -> Launch | None:
    """A shot at the same point, for a pawn that the server may have moved in a way that the client did not know.

    An honest client could have fired it, so claiming a false origin gains nothing.
    """
    scene, origin, eye = Scene.of(owner), shot.origin, pawn.eye
    before = pawn.position_before(scene.rewind_for(owner, LONGEST_ROUND_TRIP))
    is_near = math.dist(before, pawn.position) >= 1 and math.dist(origin, eye) <= weapon.muzzle.push_tolerance
    if not (is_near or WeaponHands.of(owner).handling.has_stalled):
        return None
    rewind = scene.rewind_for(owner)
    point = _aim_point(origin, shot.directions[0], pawn, weapon, weapon.muzzle.nearest_aim, rewind)
    return _along(unit(sub(point, eye)), pawn, weapon, rewind)


class QueuedShot:
    """On the server, a valid shot that waits for its turn. Its shooter must then be as exposed as for a new one."""

    def __init__(self, aim: Launch, owner: gas.AbilitySystem, weapon: Weapon, rounds: int) -> None:
        scene = Scene.of(owner)
        pawn = scene.pawn(owner)
        assert pawn is not None
        self._owner, self._pawn, self._weapon, self._rounds = owner, pawn, weapon, rounds
        nearest, rewind = weapon.muzzle.nearest_aim, scene.rewind_for(owner)
        self._target = _aim_point(aim.origin, aim.directions[0], pawn, weapon, nearest, rewind)

    def recheck(self, shot: Launch) -> Launch | None:
        """The same pattern on the same target, from the present muzzle. If there is none, refund the rounds."""
        owner, weapon = self._owner, self._weapon
        if not owner.alive or owner.has_tag(Tags.DEAD) or Scene.of(owner).pawn(owner) is not self._pawn:
            return None
        moved = None if owner.has_tag(Tags.STUNNED) or owner.has_tag(Tags.NO_FIRING) else self._moved(shot)
        if (
            moved is None
            and weapon.ammunition
            and self._rounds
            and (inventory := owner.attributes(Inventory))
        ):
            inventory.add(weapon.ammo_item, self._rounds)
        return moved

    def _moved(self, shot: Launch) -> Launch | None:
        pawn, weapon, target = self._pawn, self._weapon, self._target
        cover = first_obstacle(Scene.of(pawn.actor), pawn, target)
        if cover is not None and math.dist(cover.point, target) > _NEAR_TARGET:
            return None
        origin, far = _origin(unit(sub(target, pawn.eye)), pawn, weapon), math.dist(shot.origin, target)
        directions = [sub(step(shot.origin, it, far), origin) for it in shot.directions]
        moved = Launch.of(shot.projectile or weapon.projectile, origin, directions, carried=shot.carried)
        return None if is_blocked(moved, pawn, weapon) else moved
