"""A character's body. It is an actor of its own, so a player outlives it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gas._base.clock import to_flicks
from gas._base.errors import UsageError, finite
from gas.scene.avatar import Avatar, Hitbox, girth
from gas.scene.motion import FALLING, FLYING, Motion, Path, Steering
from gas.scene.poses import PawnPose, Track
from gas.scene.shapes import Capsule, Channel, capsule
from gas.scene.sliding import SKIN
from gas.scene.solids import Bounds, Solid, miss_axis
from gas.scene.things import Thing, checked
from gas.scene.vectors import UNROTATED, ZERO, Rotation, Vec3, add, direction, rotation, sub

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem
    from gas.scene.mover import Mover

_FASTEST_RIDE = 1000.0
"""In cm/s. On a faster platform, a query that looks back may miss her."""


class Pawn(Thing):
    """The server and the owner move it. Everyone else draws it between the poses that they are sent."""

    controller: AbilitySystem | None = None
    """The actor that possesses it."""

    _state: PawnPose
    _wide: float
    """How far it reaches from its axis."""
    _mover: Mover | None = None
    _motion: Motion | None = None
    _kind: type[Avatar] = Avatar

    @property
    def shape(self) -> Capsule:
        return capsule(self.radius, max(self.radius, self.half_height))

    @property
    def radius(self) -> float:
        assert isinstance(self._build.shape, Capsule)
        return self._build.shape.radius

    @property
    def half_height(self) -> float:
        return self._state.half_height

    @property
    def position(self) -> Vec3:
        """Of its feet."""
        return self._feet(self._state, self._scene._now())

    @property
    def drawn(self) -> Vec3:
        """Where to draw its feet. A correction or a step moves `position` at once, and this smoothly."""
        return self.position if self._mover is None else add(self.position, self._mover.ease)

    @property
    def velocity(self) -> Vec3:
        """On a platform, it is relative to that."""
        return self._velocity

    @velocity.setter
    def velocity(self, velocity: Vec3) -> None:
        raise UsageError("a pawn's velocity comes from its moves; use `launch`")

    @property
    def yaw(self) -> float:
        """The way that its body faces."""
        return self._state.yaw

    @property
    def rotation(self) -> Rotation:
        return rotation(self.yaw)

    @property
    def view(self) -> tuple[float, float]:
        """Yaw and pitch. A new one shows at once, and is the same to the bit for the owner and the server."""
        return (self._state.view_yaw, self._state.pitch) if self._mover is None else self._mover.view

    @property
    def controls(self) -> Steering:
        """The stick and the view. Where the pawn is played, they are just as `steer` was given them."""
        return Steering(0.0, 0.0, *self.view) if self._mover is None else self._mover.controls

    @property
    def stick(self) -> tuple[float, float]:
        """Forward and right, as the next move will have them. Observers are not told it."""
        return (0.0, 0.0) if self._mover is None else self._mover.steering[:2]

    @property
    def eye(self) -> Vec3:
        x, y, z = self.position
        return (x, y, z + self._state.eye)

    @property
    def forward(self) -> Vec3:
        """The direction of its view."""
        return direction(*self.view)

    @property
    def grounded(self) -> bool:
        return self._state.grounded

    @property
    def accelerating(self) -> bool:
        """Whether its player pushes the stick."""
        return self._state.accelerating

    @property
    def flying(self) -> bool:
        """Observers are not told this, nor `path`."""
        return self._motion is not None and self._motion.mode == FLYING

    @property
    def path(self) -> str | None:
        """The name of the path that it follows, or is about to."""
        path = (self._mover and self._mover.path) or (self._motion and self._motion.path)
        return path.name if path else None

    @property
    def progress(self) -> float:
        """From 0 to 1 along a path."""
        return self._state.progress

    @property
    def floor_surface(self) -> str | None:
        x, y, z = self.position
        above, below = (x, y, z + self.radius + SKIN), (x, y, z + self.radius - 5.0)
        floor = self._scene.sweep(
            capsule(self.radius, self.radius), above, below, "move", ignore=[self.actor]
        )
        return None if floor is None else floor.surface

    @property
    def hitboxes(self) -> tuple[Hitbox, ...]:
        return self._hitboxes(self._state)

    def position_before(self, rewind: float) -> Vec3:
        """Its feet, as a query with that `rewind` finds them."""
        back = to_flicks(rewind) if self.actor.is_authority else 0
        return self._then(self._scene._now(), back)[1]

    def bounds(self, channel: Channel = "shot", rewind: float = 0.0) -> Bounds | None:
        if channel not in self._blocks:
            return None
        poses = (
            self._trail.since(self._scene.world._clock.now - to_flicks(rewind))
            if self.actor.is_authority
            else []
        )
        places, _, _, _, heights, eyes, _, _, _, _, bases = zip(self._state, *poses, strict=True)
        wide = max(map(self._girth, set(heights)))
        if any(bases):
            places = tuple(self._feet(pose, self._scene._now()) for pose in (self._state, *poses))
            wide += _FASTEST_RIDE * rewind
        xs, ys, zs = zip(*places, strict=True)
        top = max(zs) + max(2 * max(heights), *eyes)
        return (min(xs) - wide, min(ys) - wide, min(zs) - wide), (max(xs) + wide, max(ys) + wide, top + wide)

    def launch(self, velocity: Vec3) -> None:
        """Add a velocity, and leave the ground, at the next move. In a prediction window it is predicted."""
        velocity = checked("a velocity", velocity, 100_000)
        if (mover := self._predicting()) is not None:
            mover.launch = add(mover.launch or ZERO, velocity)

    def jump(self) -> None:
        """Leave the ground at the avatar's jump speed. Two before one move are one."""
        if (mover := self._predicting()) is not None:
            x, y, z = mover.launch or ZERO
            mover.launch = (x, y, max(z, mover.avatar.handling.jump_speed))

    def follow_path(self, name: str, points: Iterable[Vec3], seconds: float, on: Thing | None = None) -> None:
        """From the next move, take the feet through these offsets from where they are. Likewise predicted.

        The path moves with the platform given as `on`, and with no other.
        """
        offsets = tuple(checked("a path's point", it) for it in points)
        path = Path(str(name), offsets, finite("a time", seconds), 0 if on is None else max(0, on._base))
        if not 0 < len(path.points) <= 16 or path.seconds <= 0:
            raise UsageError("a path has 1 to 16 points, and takes more than no time")
        if (mover := self._predicting()) is not None:
            mover.path = path

    def place(self, at: Vec3, rotation: Rotation | None = None) -> None:
        """Shift it, and let it go on as it was. For its owner that is a correction."""
        self._scene._require_authority(f"move {self.actor.name}")
        assert self._motion is not None
        position = add(self._motion.position, sub(checked("a place", at), self.position))
        mode = self._motion.mode if self._motion.path else FALLING
        self._take(self._motion._replace(position=position, mode=mode))

    def teleport(self, at: Vec3, yaw: float | None = None) -> None:
        """Put it somewhere at a standstill, and turn its player's view if `yaw` is given. Nothing eases."""
        self._scene._require_authority(f"move {self.actor.name}")
        assert self._motion is not None
        facing = self.yaw if yaw is None else finite("a yaw", yaw)
        self._state = self._state._replace(epoch=(self._state.epoch + 1) % 4)
        self._take(Motion(checked("a place", at), ZERO, facing, *self._motion[3:6]))
        if self._mover is not None:
            self._mover.begin(turn=yaw is not None)

    # For the scene

    @property
    def _target(self) -> AbilitySystem:
        return self.controller or self.actor

    @property
    def _heard_until(self) -> int:
        return self._trail.end

    @property
    def _standing(self) -> tuple[float, float]:
        assert self._build.pawn is not None
        return self._build.pawn

    def _start(self) -> None:
        pose = PawnPose.unpacked(self._rested[1], self._standing)
        self._trail = Track(self._rested[0] * self._scene._tick, pose)
        self._show_pawn(pose, ZERO)

    def _take(self, motion: Motion) -> None:
        """Show the result of a move."""
        mover, path, (position, velocity, yaw, half_height, eye, *_) = self._mover, motion.path, motion
        self._motion = motion
        pose = PawnPose(
            position,
            yaw,
            *self.view,
            half_height,
            eye,
            motion.elapsed / path.seconds if path else 0.0,
            not motion.mode,
            mover is not None and mover.accelerating,
            self._state.epoch,
            max(0, motion.base),
        )
        if pose != self._state and self._scene.world._runtime.authority:
            self._scene._stir(self)
        self._show_pawn(pose, velocity)

    def _show_pawn(self, pose: PawnPose, velocity: Vec3) -> None:
        self._state, self._velocity = pose, velocity
        x, y, z = self._feet(pose, self._scene.world._clock.now)
        self._centre = (x, y, z + pose.half_height)
        self._wide = self._girth(pose.half_height)
        tall = max(pose.half_height, pose.eye - pose.half_height)
        self._spread = tall + self._wide + (_FASTEST_RIDE if pose.base else 0.0)

    def _girth(self, half_height: float) -> float:
        return girth(self._kind.hitboxes, self.radius, int(half_height), self._standing[1])

    def _hear(self, time: int, data: bytes, held: bool) -> None:
        self._trail.add(time, PawnPose.unpacked(data, self._standing), self._scene._interval, held)

    def _draw(self, now: int) -> bool:
        if self._motion is None:
            self._show_pawn(*self._trail.at(now - self._scene._delay))
        return True

    def _remember(self, now: int) -> None:
        self._trail.add(now, self._state, self._scene._tick, held=True)

    def _packed(self) -> bytes:
        return self._state.packed(self._standing)

    def _position_at(self, time: int) -> Vec3:
        return self._state.position

    def _feet(self, pose: PawnPose, time: int) -> Vec3:
        return add(pose.position, self._scene._platform(pose.base, time)) if pose.base else pose.position

    def _miss(self, start: Vec3, heading: Vec3, reach: float, rewind: int) -> float:
        if not rewind:
            return miss_axis(start, heading, reach, self._centre) - (
                self._spread if self._state.base else self._wide
            )
        earlier, later = self._trail.about(self._scene.world._clock.now - rewind)
        if earlier.base or later.base:
            return -math.inf
        alike = earlier.half_height == later.half_height == self._state.half_height
        wide = self._wide if alike else max(self._girth(earlier.half_height), self._girth(later.half_height))
        return (
            miss_axis(start, heading, reach, earlier.position)
            - wide
            - math.dist(earlier.position, later.position)
        )

    def _then(self, time: int, rewind: int) -> tuple[PawnPose, Vec3]:
        pose = self._trail.at(self._scene.world._clock.now - rewind)[0] if rewind else self._state
        return pose, self._feet(pose, self._scene._platform_time(time, rewind))

    def _aim_point(self, time: int, rewind: int) -> Vec3:
        pose, (x, y, z) = self._then(time, rewind)
        return (x, y, z + pose.eye)

    def _nearest(self, point: Vec3, time: int, rewind: int) -> Vec3:
        pose, (x, y, z) = self._then(time, rewind)
        body = Capsule(self.radius, max(self.radius, pose.half_height))
        return Solid(body, (x, y, z + body.half_height))._nearest(point)

    def _hitboxes(self, pose: PawnPose) -> tuple[Hitbox, ...]:
        return self._kind.hitboxes(self.radius, pose.half_height, pose.eye, pose.yaw)

    def _solids(self, channel: Channel, time: int, rewind: int) -> Sequence[Solid]:
        if channel not in self._blocks:
            return ()
        pose, feet = self._then(time, rewind)
        if channel == "move":
            centre = (feet[0], feet[1], feet[2] + self.shape.half_height + SKIN)
            return (self._piece(self.shape, centre, UNROTATED),)
        return [
            self._piece(it.shape, add(feet, it.offset), it.rotation, it.part) for it in self._hitboxes(pose)
        ]

    def _predicting(self) -> Mover | None:
        return (
            self._mover
            if self.controller is not None and self.controller._actor.write_refusal() is None
            else None
        )
