"""A character's body. It is an actor of its own, so a player outlives it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from gas._base.clock import to_flicks
from gas._base.errors import UsageError, finite
from gas._core.cues.cue import Vector
from gas._core.observers import recordable
from gas._core.system import AbilitySystem
from gas._movement.paths import FOLLOW, MAX_POINTS, Easing, Path
from gas._movement.travel import Propelled, Travel, request
from gas.scene.hitboxes import Hitbox
from gas.scene.humanoid import Posture
from gas.scene.motion import FALLING, FLYING, Steering
from gas.scene.pawn_entity import PawnEntity, PawnMover
from gas.scene.queries import first_contact
from gas.scene.shapes import Capsule, capsule
from gas.scene.sliding import SKIN
from gas.scene.things import Thing, changes, checked
from gas.scene.vectors import ZERO, Rotation, Vec3, add, direction, sub


class Pawn(Propelled, Thing):  # type: ignore[misc]  # a pawn is pushed by an offset, and a body by an impulse
    """The server and the owner move it. Everyone else draws it between the poses that they are sent."""

    _entity: PawnEntity
    _dimensions = 3

    @property
    def position(self) -> Vec3:
        """Of its feet."""
        return self._entity.position

    @property
    def controller(self) -> AbilitySystem | None:
        """The actor that possesses it."""
        return self._entity.controller

    @property
    def shape(self) -> Capsule:
        return self._entity.shape

    @property
    def radius(self) -> float:
        return self._entity.radius

    @property
    def half_height(self) -> float:
        return self._entity.pawn_pose.half_height

    @property
    def drawn(self) -> Vec3:
        """Where to draw its feet. A correction or a step moves `position` at once, and this smoothly."""
        return (
            self.position
            if self._entity.mover is None
            else add(self.position, self._entity.mover.draw_offset)
        )

    @property
    def velocity(self) -> Vec3:
        """On a platform, it is relative to that."""
        return self._entity.velocity

    @velocity.setter
    @changes
    def velocity(self, velocity: Vec3) -> None:
        raise UsageError("a pawn's velocity comes from its moves; use `launch`")

    @property
    def world_velocity(self) -> Vec3:
        entity = self._entity
        carried = entity.entities.platform_velocity(entity.pawn_pose.base, entity.timing.timeline_now())
        return add(entity.velocity, carried)

    @property
    def yaw(self) -> float:
        """The way that its body faces."""
        return self._entity.pawn_pose.yaw

    @property
    def view(self) -> tuple[float, float]:
        """Yaw and pitch. A new one shows at once, and is the same to the bit for the owner and the server."""
        return self._entity.view

    @property
    def controls(self) -> Steering:
        """The stick and the view. Where the pawn is played, they are just as `steer` was given them."""
        return Steering(0.0, 0.0, *self.view) if self._entity.mover is None else self._entity.mover.controls

    @property
    def stick(self) -> tuple[float, float]:
        """Forward and right, as the next move will have them. Observers are not told it."""
        return (0.0, 0.0) if self._entity.mover is None else self._entity.mover.steering[:2]

    @property
    def eye(self) -> Vec3:
        x, y, z = self._entity.position
        return (x, y, z + self._entity.pawn_pose.eye)

    @property
    def forward(self) -> Vec3:
        """The direction of its view."""
        return direction(*self._entity.view)

    @property
    def grounded(self) -> bool:
        return self._entity.pawn_pose.grounded

    @property
    def accelerating(self) -> bool:
        """Whether its player pushes the stick."""
        return self._entity.pawn_pose.accelerating

    @property
    def flying(self) -> bool:
        """Observers are not told this, nor `path`."""
        return self._entity.motion is not None and self._entity.motion.mode == FLYING

    @property
    def path(self) -> str | None:
        """The name of the path that it follows, or is about to."""
        mover, motion = self._entity.mover, self._entity.motion
        path = (mover and mover.path) or (motion and motion.path)
        return path.name if path else None

    @property
    def progress(self) -> float:
        """From 0 to 1 along a path."""
        return self._entity.pawn_pose.progress

    @property
    def floor_surface(self) -> str | None:
        x, y, z = self._entity.position
        above, below = (x, y, z + self.radius + SKIN), (x, y, z + self.radius - 5.0)
        ball = capsule(self.radius, self.radius)
        floor = first_contact(self._entity.entities, ball, above, below, "move", [self.actor])
        return None if floor is None else floor.surface

    @property
    def hitboxes(self) -> tuple[Hitbox, ...]:
        return self._entity.hitboxes(self._entity.pawn_pose, self._entity.velocity)

    @property
    def posture(self) -> Posture | None:
        """How to draw it so that it stays in the default hitboxes. None if its avatar has its own."""
        return self._entity.posture

    def position_before(self, rewind: float) -> Vec3:
        """Its feet, as a query with that `rewind` finds them."""
        back = to_flicks(rewind) if self.actor.is_authority else 0
        return self._entity.rewound(self._entity.timing.timeline_now(), back)[1]

    @changes
    def launch(self, velocity: Vec3) -> None:
        """Add a velocity, and leave the ground, at the next move. In a prediction window it is predicted."""
        velocity = checked("a velocity", velocity, 100_000)
        if (mover := self._predicting()) is not None:
            mover.launch = add(mover.launch or ZERO, velocity)

    @changes
    def jump(self) -> None:
        """Leave the ground at the avatar's jump speed. Two before one move are one."""
        if (mover := self._predicting()) is not None:
            mover.jump()

    @recordable("thing")
    def follow_path(
        self,
        name: str,
        points: Iterable[Vec3],
        seconds: float,
        on: Thing | None = None,
        *,
        curve: Easing | None = None,
        exit_velocity: Vec3 | None = None,
    ) -> Travel:
        """From the next move, take the feet through these offsets from where they are. Likewise predicted.

        The path moves with the platform given as `on`, and with no other.
        """
        path = self._path(str(name), FOLLOW, points, seconds, curve, exit_velocity)
        if not 0 < len(path.points) <= MAX_POINTS:
            raise UsageError(f"a path has 1 to {MAX_POINTS} points")
        path = path._replace(base=0 if on is None else max(0, on._entity.base))
        return request(path, self.controller, self._entity.mover)

    @recordable("thing")
    def _travel(self, *path: Any) -> Travel:
        on_its_floor = Path(*path)._replace(base=self._entity.pawn_pose.base)
        return request(on_its_floor, self.controller, self._entity.mover)

    def _place_of(self, given: Sequence[float] | AbilitySystem) -> Vector:
        """A space has a pawn at its eye, and motion goes by the feet."""
        other = next((it for it in self._entity.entities.grid.dynamic if it.target is given), None)
        return super()._place_of(given) if other is None else other.position

    @changes
    def place(self, at: Vec3, rotation: Rotation | None = None) -> None:
        """Shift it, and let it go on as it was. For its owner that is a correction."""
        self._entity.entities.require_authority(f"move {self.actor.name}")
        motion = self._entity.motion
        assert motion is not None
        position = add(motion.position, sub(checked("a place", at), self.position))
        mode = motion.mode if motion.path else FALLING
        self._entity.set_motion(motion._replace(position=position, mode=mode))

    @changes
    def teleport(self, at: Vec3, yaw: float | None = None) -> None:
        """Put it somewhere at a standstill, and turn its player's view if `yaw` is given. Nothing eases."""
        self._entity.entities.require_authority(f"move {self.actor.name}")
        facing = None if yaw is None else finite("a yaw", yaw)
        self._entity.teleport(checked("a place", at), facing)

    def _predicting(self) -> PawnMover | None:
        """Its mover, if the code that is running may change it: on the authority, or in a prediction window."""
        allowed = self.controller is not None and self.controller._actor.write_refusal() is None
        return self._entity.mover if allowed else None
