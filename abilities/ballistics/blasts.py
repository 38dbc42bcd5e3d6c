"""Radial damage. Cover stops it, and characters are no cover."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Final, NamedTuple

import attrs

import gas
from abilities.ballistics.projectile import Blast
from abilities.ballistics.shields import Shields, combined
from abilities.ballistics.shots import Shot
from effects import DamageContext, deal_damage
from gas.scene import Contact, Pawn, Scene, Thing
from gas.scene.vectors import UP, ZERO, Vec3, add, scale, sub, unit, vec3

_LARGEST_THING: Final = 500.0
"""The scene finds things by their centres, so the search goes this much farther than the blast."""


class _Exposure(NamedTuple):
    """The nearest point of a thing that a blast can reach."""

    distance: float
    point: Vec3


def explode(scene: Scene, shot: Shot, blast: Blast, centre: Vec3, struck: Contact | None = None) -> None:
    """Show a blast, and on the authority deal its damage. What was `struck` takes all of it."""
    normal, surface = (None, None) if struck is None else (struck.normal, struck.surface)
    shot.shooter.cue(
        blast.cue, local=True, magnitude=blast.radius, location=centre, normal=normal, surface=surface
    )
    if shot.damage is None:
        return
    # All are found before any is hurt, so that cover which the blast destroys has still done its job.
    exposed = dict(_exposed(scene, centre, blast.radius, shot.rewind))
    if struck is not None and (thing := scene.thing(struck.actor)) is not None:
        exposed[thing] = _Exposure(0.0, struck.point)
    for thing, (distance, point) in exposed.items():
        strength, outwards = blast.strength_at(distance), unit(sub(point, centre))
        if not strength or not thing.actor.alive:
            continue
        if thing.mass and blast.impulse:
            thing.push(scale(outwards, blast.impulse * strength), point)
        victim = (thing.controller if isinstance(thing, Pawn) else None) or thing.actor
        shields = shot.shields | scene.part(Shields).between(centre, point)
        context = DamageContext(
            hit=gas.Hit(victim, point, scale(outwards, -1), thing.surface),
            distance=distance,
            direction=UP if outwards == ZERO else outwards,
            shield=combined(shields.values()),
        )
        deal_damage(
            victim, attrs.evolve(shot.damage, base=shot.damage.base * strength), shot.shooter, context
        )


def _exposed(scene: Scene, centre: Vec3, radius: float, rewind: float) -> Iterator[tuple[Thing, _Exposure]]:
    pawns = scene.pawns
    characters = [pawn.actor for pawn in pawns]
    others = (scene.thing(actor) for actor in scene.near(centre, radius + _LARGEST_THING))
    for thing in (*pawns, *(it for it in others if it is not None and not isinstance(it, Pawn))):
        for exposure in sorted(_sample(thing, centre, rewind)):
            if exposure.distance >= radius:
                break
            if scene.trace(centre, exposure.point, "shot", ignore=[*characters, thing.actor]) is None:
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
