"""Radial damage and its push. Cover stops both, and characters are no cover."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Final, NamedTuple

import attrs

import gas
from abilities.ballistics.projectile import Blast
from abilities.ballistics.reports import report_blast
from abilities.ballistics.shields import Shields, combined
from abilities.ballistics.shots import Shot
from attributes import Vitals
from effects import DamageContext, deal_damage
from effects.calculation import is_spared
from gas.scene import Contact, Pawn, Scene, Thing
from gas.scene.vectors import UP, ZERO, Vec3, add, scale, step, sub, unit, vec3

_LARGEST_THING: Final = 500.0
"""The scene finds things by their centres, so the search goes this much farther than the blast."""
_LEAST_LIFT: Final = 0.35
"""The upward part of a push on someone who stands. Without it, friction would stop them at once."""


class _Exposure(NamedTuple):
    """The nearest point of a thing that a blast can reach."""

    distance: float
    point: Vec3


class Caught(NamedTuple):
    """A pawn or another thing that a blast has reached."""

    thing: Thing
    point: Vec3
    distance: float
    outwards: Vec3
    """From the centre to the point. It is zero if they are the same."""
    strength: float
    """The falloff, above 0 and at most 1."""


def explode(scene: Scene, shot: Shot, blast: Blast, centre: Vec3, struck: Contact | None = None) -> None:
    """On the authority, show a blast everywhere and deal its damage. What was `struck` takes all of it."""
    report_blast(scene, shot, centre, struck)
    # All are found before any is hurt, so that cover which the blast destroys has still done its job.
    exposed = dict(_exposed(scene, shot, centre, blast.radius))
    if struck is not None and (thing := scene.thing(struck.actor)) is not None:
        exposed[thing] = _Exposure(0.0, struck.point)
    for thing, (distance, point) in exposed.items():
        if (strength := blast.strength_at(distance)) and thing.actor.alive:
            caught = Caught(thing, point, distance, unit(sub(point, centre)), strength)
            _push(caught, blast, shot, centre)
            _hurt(scene, shot, caught, blast, centre)


def _push(caught: Caught, blast: Blast, shot: Shot, centre: Vec3) -> None:
    thing = caught.thing
    if thing.mass and blast.impulse:
        thing.push(scale(caught.outwards, blast.impulse * caught.strength), caught.point)
    elif isinstance(thing, Pawn) and blast.knockback and (player := thing.controller) is not None:
        if player.has_attributes(Vitals) and is_spared(player, shot.shooter):
            return
        # Through the middle of the body, so that the way does not depend on which limb was nearest.
        feet = thing.position_before(
            0.0 if player is shot.shooter else thing.rewind_for(shot.shooter, shot.rewind)
        )
        x, y, z = unit(sub(step(feet, UP, thing.half_height), centre))
        away = unit((x, y, max(z, _LEAST_LIFT) if thing.grounded else z))
        thing.launch(scale(away, blast.knockback * caught.strength))


def _hurt(scene: Scene, shot: Shot, caught: Caught, blast: Blast, centre: Vec3) -> None:
    assert shot.damage is not None
    thing, point, distance, outwards, strength = caught
    victim = (thing.controller if isinstance(thing, Pawn) else None) or thing.actor
    shields = shot.shields | scene.part(Shields).between(centre, point)
    context = DamageContext(
        causer=shot.causer,
        hit=gas.Hit(victim, point, scale(outwards, -1), thing.surface),
        distance=distance,
        direction=UP if outwards == ZERO else outwards,
        shield=combined(shields.values()),
    )
    share = strength * (blast.self_damage if victim is shot.shooter else 1.0)
    deal_damage(victim, attrs.evolve(shot.damage, base=shot.damage.base * share), shot.shooter, context)


def _exposed(scene: Scene, shot: Shot, centre: Vec3, radius: float) -> Iterator[tuple[Thing, _Exposure]]:
    pawns = scene.pawns
    characters, own = [pawn.actor for pawn in pawns], scene.pawn(shot.shooter)
    others = (scene.thing(actor) for actor in scene.near(centre, radius + _LARGEST_THING))
    for thing in (*pawns, *(it for it in others if it is not None and not isinstance(it, Pawn))):
        # A shooter sees others in the past, and its own pawn in the present.
        for exposure in sorted(
            _sample(thing, centre, 0.0 if thing is own else thing.rewind_for(shot.shooter, shot.rewind))
        ):
            if exposure.distance >= radius:
                break
            ignore = [*characters, thing.actor]
            if scene.trace(centre, exposure.point, "shot", ignore=ignore, rewind=shot.rewind) is None:
                yield thing, exposure
                break


def _sample(thing: Thing, centre: Vec3, rewind: float) -> Iterator[_Exposure]:
    """Each part of a body is tried, so a head above a low wall is not safe."""
    if "shot" not in thing.blocks:
        return
    if isinstance(thing, Pawn):
        feet = thing.position_before(rewind)
        for hitbox in thing.hitboxes:
            point = add(feet, hitbox.offset)
            yield _Exposure(max(0.0, math.dist(centre, point) - hitbox.shape.radius), point)
    elif (bounds := thing.bounds("shot")) is not None:
        nearest = vec3([max(low, min(high, at)) for at, low, high in zip(centre, *bounds, strict=True)])
        for point in (nearest, thing.position):
            yield _Exposure(math.dist(centre, point), point)
