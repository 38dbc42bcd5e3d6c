"""A character's body. It is an actor of its own, so a player outlives it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from gas._base.clock import to_flicks
from gas._base.errors import UsageError, finite
from gas._core.cues.cue import Vector
from gas._core.observers import recordable
from gas._core.system import AbilitySystem
from gas._movement.paths import FOLLOW, MAX_POINTS, PUSH, Easing, Path
from gas._movement.travel import Place, Propelled, Travel, request
from gas.scene.hitboxes import Hitbox
from gas.scene.humanoid import Posture
from gas.scene.motion import FALLING, FLYING, FOLLOWING, Steering
from gas.scene.pawn_entity import PawnEntity, PawnMover
from gas.scene.queries import first_contact
from gas.scene.shapes import Capsule, capsule
from gas.scene.sliding import SKIN
from gas.scene.things import Thing, changes, checked
from gas.scene.vectors import ZERO, Rotation, Vec3, add, direction, sub


class Pawn(Propelled, Thing):  # type: ignore[misc]  # a pawn is pushed by an offset, and a body by an impulse
    """A character's body in a level: a capsule that walks, jumps and falls. `Scene.pawn(actor)` returns a player's.

    It is an actor of its own, so a player outlives it. The server and the owner move it. Other clients draw it
    between the poses that they are sent.
    """

    _entity: PawnEntity
    _dimensions = 3

    @property
    def position(self) -> Vec3:
        """Where its feet are."""
        return self._entity.position

    @property
    def controller(self) -> AbilitySystem | None:
        """The actor that possesses it, or None."""
        return self._entity.controller

    @property
    def shape(self) -> Capsule:
        """Its capsule, in its present stance."""
        return self._entity.shape

    @property
    def radius(self) -> float:
        """Its capsule's radius, in centimetres."""
        return self._entity.radius

    @property
    def half_height(self) -> float:
        """Half its capsule's present height, in centimetres."""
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
        """Its velocity in cm/s, relative to any platform that it stands on. It cannot be set: use `launch`."""
        return self._entity.velocity

    @velocity.setter
    @changes
    def velocity(self, velocity: Vec3) -> None:
        raise UsageError("a pawn's velocity comes from its moves; use `launch`")

    @property
    def world_velocity(self) -> Vec3:
        """Its velocity together with that of the platform that it stands on."""
        entity = self._entity
        carried = entity.entities.platform_velocity(entity.pawn_pose.base, entity.timing.timeline_now())
        return add(entity.velocity, carried)

    @property
    def yaw(self) -> float:
        """The way that its body faces, in degrees."""
        return self._entity.pawn_pose.yaw

    @property
    def view(self) -> tuple[float, float]:
        """The yaw and pitch of its view, in degrees.

        A change shows at once, and the server uses the very same numbers.
        """
        return self._entity.view

    @property
    def controls(self) -> Steering:
        """The stick and the view: `forward`, `right`, `yaw` and `pitch`.

        On the owner, just as `steer` was given them.
        """
        return Steering(0.0, 0.0, *self.view) if self._entity.mover is None else self._entity.mover.controls

    @property
    def stick(self) -> tuple[float, float]:
        """The stick's forward and right for the next move, from -1 to 1. Other players' clients read (0, 0)."""
        return (0.0, 0.0) if self._entity.mover is None else self._entity.mover.steering[:2]

    @property
    def eye(self) -> Vec3:
        """Where its eye is."""
        x, y, z = self._entity.position
        return (x, y, z + self._entity.pawn_pose.eye)

    @property
    def forward(self) -> Vec3:
        """The direction of its view, of length 1."""
        return direction(*self._entity.view)

    @property
    def grounded(self) -> bool:
        """Whether it stands on something."""
        return self._entity.pawn_pose.grounded

    @property
    def accelerating(self) -> bool:
        """Whether its player pushes the stick."""
        return self._entity.pawn_pose.accelerating

    @property
    def flying(self) -> bool:
        """Whether it is flying through everything, as in noclip. Other players' clients are not told."""
        return self._entity.motion is not None and self._entity.motion.mode == FLYING

    @property
    def path(self) -> str | None:
        """The name of the path that it follows or is about to, or None. Other players' clients are not told."""
        mover, motion = self._entity.mover, self._entity.motion
        path = (mover and mover.path) or (motion and motion.path)
        return path.name if path else None

    @property
    def progress(self) -> float:
        """How far along its path it is, from 0 to 1."""
        return self._entity.pawn_pose.progress

    @property
    def floor_surface(self) -> str | None:
        """The name of the surface under its feet, or None if there is nothing there."""
        x, y, z = self._entity.position
        above, below = (x, y, z + self.radius + SKIN), (x, y, z + self.radius - 5.0)
        ball = capsule(self.radius, self.radius)
        floor = first_contact(self._entity.entities, ball, above, below, "move", [self.actor])
        return None if floor is None else floor.surface

    @property
    def hitboxes(self) -> tuple[Hitbox, ...]:
        """The parts of its body that shots and sight meet, in its present pose."""
        return self._entity.hitboxes(self._entity.pawn_pose, self._entity.velocity)

    @property
    def posture(self) -> Posture | None:
        """How to draw it so that it stays in the default hitboxes. None if its avatar has its own."""
        return self._entity.posture

    def position_before(self, rewind: float) -> Vec3:
        """Return where its feet were `rewind` seconds ago, as a rewound query finds them. A client does not rewind."""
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
        """Leave the ground at the avatar's jump speed, at the next move. In a prediction window it is predicted.

        Two calls before one move make one jump.
        """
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
        """From the next move, take the feet through 1 to 16 offsets from where they are now, in `seconds`.

        No wall ends it. The path moves with the platform given as `on`, and with no other. In a prediction window
        it is predicted. `curve`, `exit_velocity` and the result are as for `dash`.
        """
        path = self._path(str(name), FOLLOW, points, seconds, curve, exit_velocity)
        if not 0 < len(path.points) <= MAX_POINTS:
            raise UsageError(f"a path has 1 to {MAX_POINTS} points")
        path = path._replace(base=0 if on is None else max(0, on._entity.base))
        return request(path, self.controller, self._entity.mover)

    @recordable("thing")
    def _travel(self, *path: Any) -> Travel:
        asked = Path(*path)._replace(base=self._entity.pawn_pose.base)
        if asked.gravity is None:
            asked = asked._replace(gravity=not asked.points[0][2] and (self.grounded or asked.kind == PUSH))
        return request(asked, self.controller, self._entity.mover)

    def _place_of(self, given: Place) -> Vector:
        """A space has a pawn at its eye, and motion goes by the feet."""
        other = next((it for it in self._entity.entities.grid.dynamic if it.target is given), None)
        return super()._place_of(given) if other is None else other.position

    def _way_to(self, place: Place, within: float) -> Vector:
        """To a place within a step of its own height the way is level, and so keeps to the ground."""
        (x, y, z), mover = super()._way_to(place, within), self._entity.mover
        return (x, y, 0.0 if mover is not None and abs(z) <= mover.step_height else z)

    @changes
    def place(self, at: Vec3, rotation: Rotation | None = None) -> None:
        """On the authority, move its feet to a point, and keep its velocity. Its owner sees that as a correction."""
        self._entity.entities.require_authority(f"move {self.actor.name}")
        motion = self._entity.motion
        assert motion is not None
        position = add(motion.position, sub(checked("a place", at), self.position))
        mode = FOLLOWING if motion.mode == FOLLOWING else FALLING
        self._entity.set_motion(motion._replace(position=position, mode=mode))

    @changes
    def teleport(self, at: Vec3 | str, yaw: float | None = None) -> None:
        """On the authority, put its feet at a point or a named spawn point, at a standstill and with no easing.

        Its player's view turns to `yaw` if that is given, or else to a spawn point's.
        """
        self._entity.entities.require_authority(f"move {self.actor.name}")
        if isinstance(at, str):
            start = self._entity.entities.spawn_point(at, but=self._entity)
            at, yaw = start.at, start.yaw if yaw is None else yaw
        facing = None if yaw is None else finite("a yaw", yaw)
        self._entity.teleport(checked("a place", at), facing)

    def _predicting(self) -> PawnMover | None:
        """Its mover, if the code that is running may change it: on the authority, or in a prediction window."""
        allowed = self.controller is not None and self.controller._actor.write_refusal() is None
        return self._entity.mover if allowed else None
