"""A pawn's default hitboxes at one moment: posing a `Humanoid` as it was drawn, and finding where a shot meets it.

The limbs are looser than what is drawn, and must not show it. So only the core of the torso or a leg shields the
head, and no limb is hit on the far side of a wall.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from gas._base.clock import FLICKS, to_flicks
from gas.scene.collider import meet, nearest_touch
from gas.scene.gestures import NO_GESTURE
from gas.scene.hitboxes import Hitbox, hitbox_of
from gas.scene.humanoid import Humanoid, Limb, Posture
from gas.scene.legs import Stride, phase_at
from gas.scene.poses import PawnPose
from gas.scene.shapes import Ball, Channel, Round
from gas.scene.solids import Bounds, Solid, Touch, around, miss_line
from gas.scene.vectors import Vec3, direction, dot, length, scale, step, sub, unit

if TYPE_CHECKING:
    from gas.scene.pawn_entity import PawnEntity

_CORE = 0.6
"""The share of a limb's radius within which there is surely something drawn."""
_STRIDE_AVERAGE = FLICKS // 10
"""The time over which a pawn's velocity is averaged for its stride."""
_NO_LIFT = (0.0, 0.0)


class Figure:
    """`pose` and `velocity` are the pawn's of `rewind` flicks ago."""

    def __init__(self, pawn: PawnEntity, pose: PawnPose, velocity: Vec3, rewind: int = 0) -> None:
        timing, gestures = pawn.timing, pawn.gestures
        self._pawn, self._pose, self._velocity, self._rewind = pawn, pose, velocity, rewind
        self._tick = timing.tick / FLICKS
        self._time = timing.last_tick() - timing.delay if pawn.motion is None else timing.clock.now - rewind
        """Of the pose."""
        # A montage is state, which is shown sooner than poses, by the delay.
        gesture = gestures.at(timing.clock.now - max(0, rewind - timing.delay)) if gestures else NO_GESTURE
        self._body = Humanoid(pose, velocity, pawn.standing[1], gesture)

    def posture(self) -> Posture:
        return self._body.posture(self._stride())

    def hitboxes(self) -> tuple[Hitbox, ...]:
        body, radius, raiser = self._body, self._pawn.radius, self._arm_raiser()
        limbs = body.trunk(radius, self._tick) + body.legs(radius, self._tick, self._stride())
        return tuple(map(hitbox_of, limbs + body.arms(radius, raiser is not None, self._lift(raiser))))

    def touch(
        self, feet: Vec3, channel: Channel, shape: Round | None, start: Vec3, heading: Vec3, reach: float
    ) -> Touch | None:
        """Only the limbs at the line's height are posed."""
        pawn, body, radius = self._pawn, self._body, self._pawn.radius
        origin, thick = sub(start, feet), 1.0 if shape is None else 1.0 + shape.half_height
        height = origin[2] - heading[2] * dot(origin, heading)
        slack = abs(heading[2]) * 2 * pawn.spread + thick
        trunk_bottom, arms_bottom, legs_top = body.heights(radius)
        touches: list[Touch] = []
        meets_head = False

        def try_limbs(limbs: list[Limb]) -> None:
            nonlocal meets_head
            for limb in limbs:
                off = miss_line(origin, heading, limb.start, limb.end) - thick
                if off > limb.radius or (meets_head and off > limb.radius * _CORE):
                    continue
                touch = meet(pawn.solid_of(hitbox_of(limb), feet), shape, start, heading, reach)
                if touch is not None and limb.part == "head":
                    meets_head = True
                elif touch is None or self._is_through_a_wall(touch.point, feet, channel):
                    continue
                touches.append(touch)

        if height + slack > trunk_bottom:
            try_limbs(body.trunk(radius, self._tick))
        meets_trunk = bool(touches)  # then an arm in the way would change nothing
        if height - slack < legs_top:
            try_limbs(body.legs(radius, self._tick, self._stride()))
        if height + slack > arms_bottom and not meets_trunk:
            raiser, (neck, arm) = self._arm_raiser(), body.arm_sphere(radius)
            # Finding a wall's lift takes sweeps, so it is left out unless it decides between a hit and a miss.
            decides = not touches and miss_line(origin, heading, neck, neck) - thick < arm
            try_limbs(body.arms(radius, raiser is not None, self._lift(raiser) if decides else _NO_LIFT))
        return min(touches, key=lambda it: it.distance, default=None)

    def _stride(self) -> Stride:
        velocity, before = self._velocity, self._pawn.past_pose(self._time - _STRIDE_AVERAGE)
        if before is not None and not before.jumps_to(self._pose):
            velocity = scale(sub(self._pose.position, before.position), FLICKS / _STRIDE_AVERAGE)
        return Stride(velocity, phase_at(self._time, self._pawn.id))

    def _arm_raiser(self) -> object:
        """The player's attribute set that has its arms raised, or None."""
        return next(
            (it for it in self._pawn.target.attribute_sets if getattr(it, "raises_arms", False)), None
        )

    def _lift(self, raiser: object) -> tuple[float, float]:
        """How far a wall has lifted its arms, and to what pitch. The attribute set that raises them decides."""
        lifts_arms = getattr(raiser, "lifts_arms", None)
        return lifts_arms(self._faced_a_wall) if lifts_arms else _NO_LIFT

    def _faced_a_wall(self, far: float, radius: float, seconds_ago: float) -> bool:
        pawn = self._pawn
        then = (pawn.past_pose(self._time - to_flicks(seconds_ago)) if seconds_ago else None) or self._pose
        x, y, z = pawn.feet(then, pawn.entities.platform_time(pawn.timing.timeline_now(), self._rewind))
        eye, ahead = (x, y, z + then.eye), direction(then.view_yaw, then.pitch)
        walls = self._walls_within(around(eye, step(eye, ahead, far), (radius, radius, radius)), "shot")
        return bool(walls and nearest_touch(walls, Ball(radius) if radius else None, eye, ahead, far))

    def _is_through_a_wall(self, point: Vec3, feet: Vec3, channel: Channel) -> bool:
        """Or through the floor. The legs of one who lies down are drawn through a wall, so they can be hit there."""
        radius = self._pawn.radius
        x, y, _ = point if self._pose.half_height < radius * 1.3 else feet
        inside = (x, y, max(feet[2] + 1, point[2]))
        out = sub(point, inside)
        if length(out) < radius and not out[2]:
            return False
        walls = self._walls_within(around(inside, point, (0.01, 0.01, 0.01)), channel)
        return nearest_touch(walls, None, inside, unit(out), length(out)) is not None

    def _walls_within(self, bounds: Bounds, channel: Channel) -> list[Solid]:
        """The solids near some bounds, other than pawns."""
        entities, far = self._pawn.entities, self._pawn.spread + math.dist(*bounds)
        solids = entities.level.colliders[channel].within(bounds)
        for it in entities.grid.within(bounds):
            if not it.build.pawn and math.dist(it.centre, bounds[0]) < it.spread + far:
                solids += it.solids(channel, entities.timing.timeline_now(), self._rewind)
        return solids
