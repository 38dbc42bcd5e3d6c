"""One bullet's substep against the scene: what it meets, and whether it stops, pierces, bounces or goes off there."""

from __future__ import annotations

import math
from typing import Final

import attrs

from abilities.ballistics.blasts import explode
from abilities.ballistics.flights import Flights, Substep
from abilities.ballistics.obstacles import Candidates
from abilities.ballistics.projectile import Bounce
from abilities.ballistics.reports import report_hit
from abilities.ballistics.shields import Shields, combined
from abilities.ballistics.shots import Impact, Rebound, Shot, show_impact
from abilities.ballistics.tracers import Tracers
from effects import DamageContext, deal_damage
from gas import Hit
from gas.scene import Ball, Contact, Pawn, Scene, Solid
from gas.scene.vectors import UP, ZERO, Vec3, add, dot, length, scale, step, sub, unit, vec3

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
    heading = scale(sub(substep.end, substep.start), 1 / reach)
    # A substep meets pawns as they were when it began, however late the tick that gets round to it.
    rewind = shot.rewind + max(0.0, scene.world.time - substep.began)
    pierced, last = _contacts(scene, shot, substep, heading, rewind, among)
    for contact in pierced:
        _land(scene, flights, bullet, substep, heading, rewind, contact, pierces=True)
    if last is None:
        _cross_shields(scene, shot, substep.start, substep.end)
    else:
        _land(scene, flights, bullet, substep, heading, rewind, last, pierces=False)


def _contacts(
    scene: Scene, shot: Shot, substep: Substep, heading: Vec3, rewind: float, among: Candidates | None
) -> tuple[list[Contact], Contact | None]:
    """The characters that it pierces, and what ends the substep. It will ignore those that it has passed."""
    projectile, pierced = shot.projectile, list[Contact]()
    start, end = substep.start, step(substep.end, heading, _OVERLAP)
    # An earlier bullet may have ended one of the things.
    among = among and [it for it in among if isinstance(it, Solid) or it.actor.alive]
    while True:
        contact, ignore = None, shot.ignore
        if projectile.radius:
            contact = scene.sweep(
                Ball(projectile.radius), start, end, ignore=ignore, rewind=rewind, among=among
            )
        # A ball that starts partly inside a wall may be swept clean through it, but its centre cannot be.
        contact = contact or scene.trace(start, end, ignore=ignore, rewind=rewind, among=among)
        if contact is None or contact.actor is None:
            return pierced, contact
        is_character = scene.pawn(contact.actor) is not None
        if shot.damage is None and not shot.predicted:
            # An observer waits for the server's report. But a grenade needs a crate to lie on meanwhile.
            if projectile.bounce is not None and not is_character:
                return pierced, contact
        elif is_character and shot.passed < projectile.pierce:
            pierced.append(contact)
        else:
            return pierced, contact
        shot.ignore += (contact.actor,)
        shot.passed += 1


def _land(
    scene: Scene,
    flights: Flights[Shot],
    bullet: int,
    substep: Substep,
    heading: Vec3,
    rewind: float,
    contact: Contact,
    *,
    pierces: bool,
) -> None:
    shot, reach = flights.payloads[bullet], math.dist(substep.start, substep.end)
    projectile, gone = shot.projectile, min(reach, contact.distance)
    reached, early = step(substep.start, heading, gone), substep.seconds * (1 - gone / reach)
    has_effect = contact.actor is not None or projectile.bounce is not None or projectile.blast is not None
    if not (has_effect or scene.world.shows_cues):  # most shots on a dedicated server
        shot.landed = True
        flights.stop(bullet, reached, early, reach - gone)
        return
    _cross_shields(scene, shot, substep.start, reached)
    point, clear = _on_the_arc(contact, substep, early), step(reached, contact.normal, _CLEARANCE)
    impact = Impact(
        instigator=shot.shooter,
        hit=Hit(contact.actor, point, contact.normal, contact.surface, contact.part),
        projectile=projectile,
        direction=heading,
        distance=substep.flown - (reach - gone),
        seconds=substep.age - early,
    )
    # A grenade bounces off a character too. A ricochet, which has no blast, stops there.
    if projectile.bounce is not None and (projectile.blast or scene.pawn(contact.actor) is None):
        struck = scene.thing(contact.actor)
        riding = struck.world_velocity if struck is not None and struck.route is not None else ZERO
        velocity = sub(step(substep.velocity, UP, substep.gravity * early), riding)
        shot.ignore, shot.bounced_off = tuple(it for it in shot.ignore if it is not shot.bounced_off), None
        if isinstance(struck, Pawn):
            contact = _off_the_body(contact, struck, velocity)
            shot.ignore, shot.bounced_off = (*shot.ignore, struck.actor), struck.actor
        leaving = add(_rebound(projectile.bounce, velocity, contact), riding)
        clear = step(clear, riding, early)
        flights.deflect(bullet, clear, leaving, reach - gone)
        if -dot(velocity, contact.normal) > projectile.bounce.rest_speed:
            _show(scene, shot, impact, contact, rewind, Rebound(clear, leaving, substep.age, impact.distance))
        return

    if not pierces:
        shot.landed = True
        flights.stop(bullet, reached, early, reach - gone)
    _show(scene, shot, impact, contact, rewind, None)
    if shot.damage is not None and projectile.blast is not None:
        explode(scene, shot, projectile.blast, clear, contact)
    elif shot.damage is not None and contact.actor is not None:
        context = DamageContext(
            causer=shot.causer,
            hit=impact.hit,
            distance=impact.distance,
            direction=heading,
            shield=combined(shot.shields.values()),
        )
        deal_damage(contact.actor, shot.damage, shot.shooter, context)


def _cross_shields(scene: Scene, shot: Shot, start: Vec3, end: Vec3) -> None:
    if shot.damage is not None and (shields := scene.part(Shields)).raised:
        shot.shields |= shields.between(start, end)


def _on_the_arc(contact: Contact, substep: Substep, early: float) -> Vec3:
    """A query follows a chord, and the true path bows above it. Move the point along the surface by as much."""
    bow = substep.gravity / 2 * early * (substep.seconds - early)
    return step(step(contact.point, UP, bow), contact.normal, -bow * contact.normal[2])


def _off_the_body(contact: Contact, pawn: Pawn, velocity: Vec3) -> Contact:
    """What flies into an upright character bounces straight back, whichever limb it happens to graze."""
    x, y, z = velocity
    flies_into = pawn.half_height > 1.3 * pawn.radius and math.hypot(x, y) > abs(z) / 2
    return attrs.evolve(contact, normal=unit((-x, -y, 0.0))) if flies_into else contact


def _rebound(bounce: Bounce, velocity: Vec3, contact: Contact) -> Vec3:
    into = dot(velocity, contact.normal)
    along = step(velocity, contact.normal, -into)
    leaving = step(scale(along, 1 - bounce.friction), contact.normal, abs(into) * bounce.restitution)
    # Only the level is sure to stay under it.
    settles = contact.actor is None and contact.normal[2] > _FLOOR and length(leaving) < bounce.rest_speed
    return ZERO if settles else leaving


def _show(
    scene: Scene, shot: Shot, impact: Impact, contact: Contact, rewind: float, path: Rebound | None
) -> None:
    """`path` is how it leaves a bounce."""
    tag = shot.projectile.impact_cue(contact.surface)
    if shot.damage is None:
        scene.part(Tracers).meet(shot, tag, impact, path)
        return
    show_impact(shot.shooter, tag, impact)
    # Every machine has the same level, so a plain bullet's impact on it needs no report.
    if contact.actor is not None or path is not None or shot.projectile.blast is not None:
        assert impact.hit is not None
        report_hit(scene, shot, contact, vec3(impact.hit.location), rewind, path)
