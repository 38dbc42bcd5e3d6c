"""The server's word on a hit, a bounce or a blast, and how a client shows it.

A report is a cue on what was struck, or else on the level, so it goes to those who see that and not to those who
see the shooter. All that could give the shooter away is in `HitReport.bullet`, which only the latter can read.
"""

from __future__ import annotations

import math
import struct
from typing import Final

import attrs

import gas
from abilities.ballistics.launch_values import FIRE_CUE
from abilities.ballistics.shots import Impact, Rebound, Shot, show_impact
from abilities.ballistics.tracers import Tracer, Tracers
from effects.dealing import BODY_PARTS
from gas.scene import Contact, Pawn, Scene, Thing
from gas.scene.vectors import UP, Vec3, add, angles_of, direction, scale, sub, vec3, wrap

_NUMBER: Final = struct.Struct("<H")
_PATH: Final = struct.Struct("<8d")
"""After a bounce: position, velocity, age and distance flown."""
_ON_BODY: Final = struct.Struct("<5b")
"""The offset from the feet, and the normal's yaw and pitch. Most reports are of this kind, so it is short."""
_OFFSET_STEP, _ANGLE_STEP = 2.0, 1.5

# A report's first byte. Its two lowest bits count the body part from 1, and 0 leaves that to the cue's surface.
_PART, _GOES_ON, _SILENT, _BLAST = 3, 4, 8, 16


def report_hit(
    scene: Scene, shot: Shot, contact: Contact, point: Vec3, rewind: float, path: Rebound | None
) -> None:
    """On the server. `rewind` is that of the query which found it, and `path` is how it leaves a bounce."""
    tag, thing = shot.projectile.impact_cue(contact.surface), scene.thing(contact.actor)
    flags = _GOES_ON * (not shot.landed or shot.projectile.blast is not None) | _SILENT * (tag is None)
    bullet, tag = _bullet(shot, path), tag or FIRE_CUE
    if isinstance(thing, Pawn):
        # Each machine draws a runner somewhere else, so blood goes by the body and not by the level.
        offset = [
            round(it / _OFFSET_STEP)
            for it in sub(point, thing.position_before(thing.rewind_for(shot.shooter, rewind)))
        ]
        angles = [round(wrap(it) / _ANGLE_STEP) for it in angles_of(contact.normal)]
        part = BODY_PARTS.index(contact.part) + 1 if contact.part in BODY_PARTS else 0
        packed = bytes([flags | part]) + _ON_BODY.pack(*(max(-127, min(127, it)) for it in offset), *angles)
        report = HitReport(bullet=bullet, packed=packed)
        thing.actor.cue(tag, surface=None if part else contact.part, context=report)
    else:
        report = HitReport(bullet=bullet, packed=bytes([flags]))
        carrier = scene.level_actor if thing is None else thing.actor
        carrier.cue(tag, location=point, normal=contact.normal, surface=contact.surface, context=report)


def report_blast(scene: Scene, shot: Shot, centre: Vec3, struck: Contact | None) -> None:
    """On the server, show a blast here and on every client."""
    blast, report = shot.projectile.blast, HitReport(bullet=_bullet(shot, None), packed=bytes([_BLAST]))
    assert blast is not None
    normal, surface = (None, None) if struck is None else (struck.normal, struck.surface)
    for target, context in ((shot.shooter, None), (scene.level_actor, report)):
        target.cue(
            blast.cue,
            local=context is None,
            magnitude=blast.radius,
            location=centre,
            normal=normal,
            surface=surface,
            context=context,
        )


def _bullet(shot: Shot, path: Rebound | None) -> gas.SeenWith:
    onward = b"" if path is None else _PATH.pack(*path.position, *path.velocity, path.age, path.flown)
    return gas.SeenWith(shot.shooter, _NUMBER.pack(shot.number) + onward)


@attrs.frozen(kw_only=True)
class HitReport(gas.Report):
    """The server's report of a hit, a bounce or a blast. A game only needs to have this class in its catalog."""

    bullet: gas.SeenWith | None
    """The shooter, the bullet's number, and its path after a bounce."""
    packed: bytes

    def receive(self, cue: gas.Cue) -> None:
        """On a client, play the impact or the blast as a local cue, unless this machine has shown it already."""
        scene, flags = Scene.of(cue.target), self.packed[0]
        shooter = None if self.bullet is None else self.bullet.actor
        hit = self._hit(cue, scene.thing(cue.target))
        point = vec3(hit.location)
        tracer, is_shown, path = self._follow(scene.part(Tracers), hit)
        if tracer is not None and not flags & _GOES_ON:
            tracer.end_at(point)
        target = shooter or scene.level_actor
        if flags & _BLAST:
            target.cue(
                cue.tag,
                local=True,
                magnitude=cue.magnitude,
                location=point,
                normal=cue.normal,
                surface=cue.surface,
            )
        elif not (is_shown or flags & _SILENT):
            show_impact(target, cue.tag, _impact(hit, shooter, tracer, path))

    def _hit(self, cue: gas.Cue, thing: Thing | None) -> gas.Hit:
        if not isinstance(thing, Pawn):
            return gas.Hit(
                None if thing is None else thing.actor, cue.location or (0, 0, 0), cue.normal, cue.surface
            )
        *offset, yaw, pitch = _ON_BODY.unpack_from(self.packed, 1)
        point = add(thing.drawn, scale(vec3(offset), _OFFSET_STEP))
        part = (cue.surface, *BODY_PARTS)[self.packed[0] & _PART]
        normal = direction(yaw * _ANGLE_STEP, pitch * _ANGLE_STEP)
        return gas.Hit(thing.controller or thing.actor, point, normal, thing.surface, part)

    def _follow(self, tracers: Tracers, hit: gas.Hit) -> tuple[Tracer | None, bool, Rebound | None]:
        """This machine's copy of the bullet, whether that has shown the hit already, and its path from a bounce."""
        if self.bullet is None or not self.bullet.actor.alive:
            return tracers.find_orphan(vec3(hit.location)), False, None
        shooter, data = self.bullet.actor, self.bullet.data
        (number,) = _NUMBER.unpack_from(data)
        if len(data) == _NUMBER.size:
            predicted = hit.actor and shooter.is_local and tracers.confirm(shooter, number, hit.actor)
            return predicted or tracers.find(shooter, number, vec3(hit.location)), bool(predicted), None
        *motion, age, flown = _PATH.unpack_from(data, _NUMBER.size)
        path = Rebound(vec3(motion[:3]), vec3(motion[3:]), age, flown)
        if (tracer := tracers.find(shooter, number, path.position)) is None:
            return None, False, path
        tracer.resume(path)
        return tracer, not tracer.is_new_bounce(path), path


def _impact(
    hit: gas.Hit, shooter: gas.AbilitySystem | None, tracer: Tracer | None, path: Rebound | None
) -> Impact:
    if tracer is None:
        inwards = scale(vec3(hit.normal or UP), -1)
        return Impact(
            instigator=shooter, hit=hit, projectile=None, direction=inwards, distance=0.0, seconds=0.0
        )
    point, projectile = vec3(hit.location), tracer.shot.projectile
    distance = math.dist(tracer.shot.origin, point)
    seconds, distance = (distance / projectile.speed, distance) if path is None else (path.age, path.flown)
    return Impact(
        instigator=shooter,
        hit=hit,
        projectile=projectile,
        direction=tracer.direction_to(point),
        distance=distance,
        seconds=seconds,
    )
