"""Jointed bodies that only fall and are seen. Each machine has its own, and they touch nothing of the game."""

from __future__ import annotations

import math
from collections.abc import Sequence

import attrs

from gas._base.clock import FLICKS
from gas._base.errors import UsageError, suggest
from gas.files import number
from gas.scene.bullet import bullet, centimetres, core, form, metres, transform
from gas.scene.entities import Entities, Entity
from gas.scene.physics import MARGIN, Dynamics
from gas.scene.shapes import Box
from gas.scene.solids import around
from gas.scene.things import checked
from gas.scene.vectors import UNROTATED, ZERO, Rotation, Vec3, add, inverse, rotate, rotation, scale, sub

MAX_BONES = 31
_SETTLING_STEPS = 45
_SLEEP_AFTER = 2.5
"""Seconds after which one that has stopped falling is put to sleep, however much it still twitches."""


@attrs.frozen(kw_only=True)
class Bone:
    """One bone of a ragdoll: a box on a joint.

    `position` and `rotation` are its joint's, in the world. `centre` and `size` give the box in that frame. `mass`
    is in kilograms, and angles are in degrees.

    Limits count from the pose in which a bone is turned as its parent is. With a `hinge`, it turns only about
    its Y axis, between those two angles, anticlockwise seen from +Y. Otherwise it keeps within `cone` of that pose.
    """

    name: str
    parent: str | None = None
    position: Vec3
    rotation: Rotation = UNROTATED
    centre: Vec3 = ZERO
    size: Vec3
    mass: float = number(5.0, 0.01, 10_000)
    hinge: tuple[float, float] | None = None
    cone: float = number(45.0, 0, 170)


class Ragdoll:
    """A jointed body that falls on one machine, and touches nothing of the game. `Scene.ragdoll` makes one.

    It lasts until `remove`, or the end of the level.
    """

    def __init__(self, owner: Ragdolls, bones: Sequence[Bone], velocity: Vec3) -> None:
        self._owner = owner
        self._awake_for = 0.0
        self._bones = {bone.name: bone for bone in bones}
        if not 0 < len(self._bones) == len(bones) <= MAX_BONES:
            raise UsageError(f"a ragdoll has 1 to {MAX_BONES} bones, each with a name of its own")
        for bone in bones:
            if bone.parent is not None:
                self._bone(bone.parent)
        self._nodes = {bone.name: self._node(bone, index, velocity) for index, bone in enumerate(bones)}
        self._joints = [self._joint(bone, self._bones[bone.parent]) for bone in bones if bone.parent]

    @property
    def poses(self) -> dict[str, tuple[Vec3, Rotation]]:
        """Each bone's joint, as a position and a rotation in the world."""
        poses = {}
        for name, node in self._nodes.items():
            w, x, y, z = node.transform.get_norm_quat()
            centre = rotate(self._bones[name].centre, (w, x, y, z))
            poses[name] = (sub(centimetres(node.transform.get_pos()), centre), (w, x, y, z))
        return poses

    @property
    def asleep(self) -> bool:
        """Whether it has come to rest, and is no longer simulated."""
        return not any(node.active for node in self._nodes.values())

    def push(self, bone: str, impulse: Vec3, at: Vec3 | None = None) -> None:
        """Strike a bone with an impulse in kg cm/s, at its centre unless a point is given."""
        node = self._nodes[self._bone(bone).name]
        lever = ZERO if at is None else sub(checked("a place", at), centimetres(node.transform.get_pos()))
        node.apply_impulse(metres(checked("an impulse", impulse, 1e9)), core.LPoint3f(metres(lever)))
        self._wake()

    def settle(self) -> None:
        """Let it fall at once, as for a body that has lain there since before this machine saw it."""
        others = [it for it in self._owner.dolls if it is not self and not it.asleep]
        for node in (node for it in others for node in it._nodes.values()):
            node.set_active(False, True)
        for _ in range(_SETTLING_STEPS):
            self._owner.dynamics.step(1 / 30)
        for other in others:
            other._wake()

    def remove(self) -> None:
        """Take it out of the scene. It is safe to repeat."""
        if self in self._owner.dolls:
            self._owner.dolls.remove(self)
            for part in (*self._joints, *self._nodes.values()):
                self._owner.dynamics.world.remove(part)

    @property
    def _position(self) -> Vec3:
        return centimetres(next(iter(self._nodes.values())).transform.get_pos())

    def _sleep_if_overdue(self, seconds: float) -> None:
        self._awake_for += seconds
        if self._awake_for > _SLEEP_AFTER and next(iter(self._nodes.values())).linear_velocity.length() < 1:
            for node in self._nodes.values():
                node.set_active(False, True)

    def _wake(self) -> None:
        self._awake_for = 0.0
        for node in self._nodes.values():
            node.set_active(True, True)

    def _bone(self, name: str) -> Bone:
        if name not in self._bones:
            raise UsageError(f"the ragdoll has no bone {name!r}{suggest(name, self._bones)}")
        return self._bones[name]

    def _node(self, bone: Bone, index: int, velocity: Vec3) -> bullet.BulletRigidBodyNode:
        node = bullet.BulletRigidBodyNode(bone.name)
        node.add_shape(form(Box(bone.size), MARGIN))
        node.mass, node.friction, node.linear_damping, node.angular_damping = bone.mass, 0.9, 0.05, 0.9
        node.inertia = node.inertia * 3  # thin limbs would otherwise tremble at their limits
        node.set_transform(transform(add(bone.position, rotate(bone.centre, bone.rotation)), bone.rotation))
        node.set_into_collide_mask(core.BitMask32.bit(index + 1))  # so its own bones pass through each other
        node.set_ccd_motion_threshold(min(bone.size) / 200)
        node.set_ccd_swept_sphere_radius(min(bone.size) / 300)
        node.linear_velocity = metres(velocity)
        self._owner.dynamics.world.attach(node)
        return node

    def _joint(self, bone: Bone, parent: Bone) -> bullet.BulletConstraint:
        """Bullet's hinge turns about a frame's Z axis, and its cone lies round X."""
        axes = rotation(roll=-90) if bone.hinge else rotation(pitch=90)
        on_parent = sub(rotate(sub(bone.position, parent.position), inverse(parent.rotation)), parent.centre)
        ends = self._nodes[parent.name], self._nodes[bone.name]
        frames = transform(on_parent, axes), transform(scale(bone.centre, -1), axes)
        joint: bullet.BulletHingeConstraint | bullet.BulletConeTwistConstraint
        if bone.hinge:
            joint = bullet.BulletHingeConstraint(*ends, *frames, True)
            joint.set_limit(*sorted(bone.hinge))
        else:
            joint = bullet.BulletConeTwistConstraint(*ends, *frames)
            joint.set_limit(bone.cone, bone.cone, bone.cone / 2)
        self._owner.dynamics.world.attach_constraint(joint, True)
        return joint


class Ragdolls:
    """They have a Bullet world apart, so that a listen host's game is the same as a dedicated server's."""

    def __init__(self, entities: Entities) -> None:
        self.dynamics = Dynamics(entities.level)
        self.dolls: list[Ragdoll] = []
        self._grid, self._seconds = entities.grid, entities.timing.tick / FLICKS
        self._obstacles: dict[Entity, None] = {}

    def add(self, bones: Sequence[Bone], velocity: Vec3) -> Ragdoll:
        self.dolls.append(doll := Ragdoll(self, bones, velocity))
        near = self._grid.within(around(bones[0].position, bones[0].position, (500.0, 500.0, 500.0)))
        self._obstacles.update(
            (thing, None) for thing in (*self._grid.dynamic, *near) if not thing.build.pawn
        )
        return doll

    def step(self, time: int) -> None:
        for thing in tuple(self._obstacles):
            if not self.dolls or not thing.actor.alive:
                del self._obstacles[thing]
                self.dynamics.forget(thing)
            elif self.dynamics.show(thing, time):
                for doll in self.dolls:
                    if math.dist(doll._position, thing.centre) < thing.bounding_radius + 200:
                        doll._wake()
        if awake := [doll for doll in self.dolls if not doll.asleep]:
            self.dynamics.step(self._seconds)
            for doll in awake:
                doll._sleep_if_overdue(self._seconds)
