"""One bullet's substep against the scene: what it meets, and whether it stops, bounces or goes off there."""

from __future__ import annotations

import math
from typing import Final

from abilities.ballistics.blasts import explode
from abilities.ballistics.flights import Flights, Substep
from abilities.ballistics.obstacles import Candidates
from abilities.ballistics.projectile import Bounce
from abilities.ballistics.shields import Shields, combined
from abilities.ballistics.shots import Impact, Shot
from effects import DamageContext, deal_damage
from gas import Hit
from gas.scene import Ball, Contact, Scene, Solid
from gas.scene.vectors import UP, ZERO, Vec3, dot, length, scale, step, sub

_OVERLAP: Final = 0.25
"""A query goes this far past its substep. Otherwise rounding could start the next one inside a wall."""
_CLEARANCE: Final = 0.5
"""A bounce or a blast sets out this far from the surface."""
_FLOOR: Final = 0.7
"""The least upward part of the normal of a surface on which something can lie."""


def resolve(
    scene: Scene, flights: Flights[Shot], bullet: int, substep: Substep, among: Candidates | None
) -> None:
    """`among` has what it may meet, if the broad phase has picked them out."""
    shot, reach = flights.payloads[bullet], math.dist(substep.start, substep.end)
    if not reach:
        return
    projectile, heading = shot.projectile, scale(sub(substep.end, substep.start), 1 / reach)
    contact = _first_contact(scene, shot, substep, heading, among)
    gone = reach if contact is None else min(reach, contact.distance)
    reached = step(substep.start, heading, gone)
    if shot.damage is not None and (shields := scene.part(Shields)).raised:
        shot.shields |= shields.between(substep.start, reached)
    if contact is None:
        return

    early = substep.seconds * (1 - gone / reach)
    point = _on_the_arc(contact, substep, early)
    impact = Impact(
        hit=Hit(contact.actor, point, contact.normal, contact.surface, contact.part),
        projectile=projectile,
        direction=heading,
        distance=substep.flown - (reach - gone),
        seconds=substep.age - early,
    )
    clear = step(reached, contact.normal, _CLEARANCE)
    if projectile.bounce is not None and scene.pawn(contact.actor) is None:
        velocity = step(substep.velocity, UP, substep.gravity * early)
        flights.deflect(bullet, clear, _rebound(projectile.bounce, velocity, contact), reach - gone)
        if -dot(velocity, contact.normal) > projectile.bounce.rest_speed:
            _show(shot, impact, contact, point)
        return

    shot.landed = True
    flights.stop(bullet, reached, early, reach - gone)
    _show(shot, impact, contact, point)
    if projectile.blast is not None:
        explode(scene, shot, projectile.blast, clear, contact)
    elif shot.damage is not None and contact.actor is not None:
        shield = combined(shot.shields.values())
        context = DamageContext(hit=impact.hit, distance=impact.distance, direction=heading, shield=shield)
        deal_damage(contact.actor, shot.damage, shot.shooter, context)


def _first_contact(
    scene: Scene, shot: Shot, substep: Substep, heading: Vec3, among: Candidates | None
) -> Contact | None:
    projectile, ignore = shot.projectile, shot.ignore
    if projectile.bounce is not None and projectile.blast is not None:
        # Each machine has the characters in a different place. A bounce off one would part the grenade
        # that is seen from the one that does the damage.
        ignore += tuple(pawn.actor for pawn in scene.pawns)
    # A substep meets pawns as they were when it began, however late the tick that gets round to it.
    rewind = shot.rewind + max(0.0, scene.world.time - substep.began)
    start, end = substep.start, step(substep.end, heading, _OVERLAP)
    # An earlier bullet may have ended one of the things.
    among = among and [it for it in among if isinstance(it, Solid) or it.actor.alive]
    contact = None
    if projectile.radius:
        contact = scene.sweep(Ball(projectile.radius), start, end, ignore=ignore, rewind=rewind, among=among)
    # A ball that starts partly inside a wall may be swept clean through it, but its centre cannot be.
    return contact or scene.trace(start, end, ignore=ignore, rewind=rewind, among=among)


def _on_the_arc(contact: Contact, substep: Substep, early: float) -> Vec3:
    """A query follows a chord, and the true path bows above it. Move the point along the surface by as much."""
    bow = substep.gravity / 2 * early * (substep.seconds - early)
    return step(step(contact.point, UP, bow), contact.normal, -bow * contact.normal[2])


def _rebound(bounce: Bounce, velocity: Vec3, contact: Contact) -> Vec3:
    into = dot(velocity, contact.normal)
    along = step(velocity, contact.normal, -into)
    leaving = step(scale(along, 1 - bounce.friction), contact.normal, abs(into) * bounce.restitution)
    # Only the level is sure to stay under it.
    settles = contact.actor is None and contact.normal[2] > _FLOOR and length(leaving) < bounce.rest_speed
    return ZERO if settles else leaving


def _show(shot: Shot, impact: Impact, contact: Contact, point: Vec3) -> None:
    if (tag := shot.projectile.impact_cue(contact.surface)) is not None:
        shot.shooter.cue(
            tag, local=True, location=point, normal=contact.normal, surface=contact.surface, context=impact
        )
