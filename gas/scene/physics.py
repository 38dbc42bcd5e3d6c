"""Rigid bodies and hinges, by Bullet. Only the authority simulates them."""

from __future__ import annotations

import math
from typing import NamedTuple

from gas.scene.bullet import METRE, bullet, centimetres, core, form, metres, node_of, transform
from gas.scene.entities import Entity
from gas.scene.level import Level
from gas.scene.poses import RigidPose
from gas.scene.shapes import REACH
from gas.scene.solids import Solid
from gas.scene.vectors import ZERO, Vec3, cross, length, rotate, scale, sub, vec3

GRAVITY = 980.0
MARGIN = 1.0
SUBSTEP = 1 / 120

_FIXED, _LOOSE, _HINGED = core.BitMask32(0xFFFFFFFE), core.BitMask32(0b11), core.BitMask32(0b01)
"""Two nodes collide if their masks share a bit. A door and its frame do not, so a tight fit cannot jam it."""
_FASTEST = 10_000.0
_DAMPING = 0.02
_RESTING, _RESTING_WEIGHTLESS = 10.0, 0.01
"""In cm/s. A body that stays slower than this is put to sleep. Nothing would stop a weightless one by itself."""


class Dynamics:
    """A Bullet world with the level in it, and the things that bodies should rest against."""

    def __init__(self, level: Level) -> None:
        self.world = bullet.BulletWorld()
        self.world.set_gravity(metres((0.0, 0.0, -GRAVITY)))
        self.world.force_update_all_aabbs = False
        self._obstacles: dict[Entity, tuple[bullet.BulletRigidBodyNode, Solid]] = {}
        self.owners: dict[core.PandaNode, Entity] = {}
        """Of each node but the level's."""
        for solid in level.solids:
            if "move" in solid.blocks:
                self._fix(solid, kinematic=False)

    def show(self, entity: Entity, time: int) -> bool:
        """Bring an obstacle up to date, and say whether that changed anything."""
        solids, (node, was) = entity.solids("move", time, 0), self._obstacles.get(entity, (None, None))
        if not solids or not entity.actor.alive:
            return self.forget(entity)
        if was is not None and (was.position, was.rotation) == (solids[0].position, solids[0].rotation):
            return False
        if node is not None and not node.kinematic:
            self.forget(entity)
        if node is None or not node.kinematic:
            node = self._fix(solids[0], kinematic=was is not None)
            self.owners[node] = entity
        node.set_transform(transform(solids[0].position, solids[0].rotation))
        self._obstacles[entity] = (node, solids[0])
        return True

    def forget(self, entity: Entity) -> bool:
        node, _ = self._obstacles.pop(entity, (None, None))
        if node is not None:
            self.world.remove(node)
            del self.owners[node]
        return node is not None

    def step(self, seconds: float) -> None:
        steps = math.ceil(seconds / SUBSTEP - 1e-6)
        self.world.do_physics(seconds * 1.0001, steps, seconds / steps)

    def _fix(self, solid: Solid, kinematic: bool) -> bullet.BulletRigidBodyNode:
        node = node_of(solid, margin=MARGIN)
        node.friction, node.restitution, node.kinematic = 0.9, 0.3, kinematic
        node.deactivation_enabled = not kinematic
        node.set_into_collide_mask(_FIXED)
        self.world.attach(node)
        return node


class Physics:
    """It costs nothing while every body sleeps."""

    def __init__(self, level: Level) -> None:
        self.dynamics = Dynamics(level)
        self.bodies: dict[Entity, Rigid] = {}
        self.awake = False

    def add(self, entity: Entity) -> Rigid:
        self.bodies[entity] = rigid = Rigid(self, entity)
        return rigid

    def remove(self, entity: Entity) -> None:
        if (rigid := self.bodies.pop(entity, None)) is not None:
            rigid.remove()
        if rigid is not None or self.dynamics.forget(entity):
            self._wake_near(entity)

    def show(self, entity: Entity, time: int) -> None:
        if self.dynamics.show(entity, time):
            self._wake_near(entity)

    def step(self, seconds: float) -> None:
        if self.awake:
            for rigid in self.bodies.values():
                rigid.drive(seconds)
            self.dynamics.step(seconds)
            self.awake = any([rigid.report() for rigid in tuple(self.bodies.values())])  # noqa: C419 - each must report

    def _wake_near(self, entity: Entity) -> None:
        for other, rigid in self.bodies.items():
            reach = other.bounding_radius + entity.bounding_radius + 5
            if other.build.hinge is None and math.dist(other.centre, entity.centre) < reach:
                rigid.wake()


class RigidState(NamedTuple):
    """What a save keeps of a rigid body. Bullet's cached contacts are not in it."""

    home: RigidPose
    """Where it was made, from which a hinge measures its limits."""
    pose: RigidPose
    velocity: Vec3
    """In Bullet's units, as is `spin`."""
    spin: Vec3
    goal: tuple[float, float] | None
    still_for: float
    awake: bool
    locked: bool
    weightless: bool


class Rigid:
    def __init__(self, physics: Physics, entity: Entity) -> None:
        shape, hinge = entity.build.shape, entity.build.hinge
        assert shape is not None
        self._physics, self._entity, world = physics, entity, physics.dynamics.world
        self._goal: tuple[float, float] | None = None
        self._home = entity.pose
        self._locked = self._weightless = self._is_behind = False
        self._is_new = True
        """A save may bring it asleep, and it has to find its support all the same."""
        self._node = node = bullet.BulletRigidBodyNode(entity.actor.name)
        node.add_shape(form(shape, MARGIN))
        node.mass, node.friction, node.restitution = entity.build.mass, 0.7, 0.3
        node.linear_damping, node.angular_damping = _DAMPING, 0.8 if hinge else 0.3
        node.linear_sleep_threshold, node.angular_sleep_threshold = _RESTING / METRE, 0.3
        node.set_transform(transform(entity.position, entity.rotation))
        node.set_into_collide_mask(_HINGED if hinge else _LOOSE)
        world.attach(node)
        physics.dynamics.owners[node] = entity
        self._joint: bullet.BulletHingeConstraint | None = None
        if hinge is None:
            thinnest = min(shape.half) / METRE
            node.set_ccd_motion_threshold(thinnest)
            node.set_ccd_swept_sphere_radius(thinnest * 0.8)
        else:
            self._joint = bullet.BulletHingeConstraint(
                node, core.LPoint3f(metres(hinge.pivot)), (0, 0, 1), True
            )
            shut = self._joint.get_hinge_angle()
            self._joint.set_limit(shut - hinge.most, shut - hinge.least, 0.9, 0.3, 0.2)
            world.attach(self._joint)
            self.weightless = True
        self.wake()

    @property
    def velocity(self) -> Vec3:
        return centimetres(self._node.linear_velocity)

    @velocity.setter
    def velocity(self, velocity: Vec3) -> None:
        if not self._locked:
            self._node.linear_velocity = metres(scale(velocity, _FASTEST / max(_FASTEST, length(velocity))))
            self.wake()

    @property
    def weightless(self) -> bool:
        return self._weightless

    @weightless.setter
    def weightless(self, weightless: bool) -> None:
        self._weightless = weightless
        self._node.gravity = metres(ZERO if weightless else (0.0, 0.0, -GRAVITY))
        drifts = weightless and self._joint is None
        self._node.linear_damping = 0.0 if drifts else _DAMPING
        self._node.linear_sleep_threshold = (_RESTING_WEIGHTLESS if drifts else _RESTING) / METRE
        self.wake()

    def push(self, impulse: Vec3, at: Vec3) -> None:
        most = _FASTEST * self._entity.build.mass
        self._goal, impulse = None, scale(impulse, most / max(most, length(impulse)))
        self._node.apply_impulse(metres(impulse), core.LPoint3f(metres(sub(at, self._entity.position))))
        self.wake()

    def place(self, pose: RigidPose) -> None:
        self._node.set_transform(transform(*pose))
        self._is_behind = False
        self._halt()
        self.wake()

    def swing(self, angle: float, speed: float) -> None:
        self._goal = None if self._locked else (angle, speed)
        self.wake()

    def lock(self, locked: bool) -> None:
        if locked == self._locked:
            return
        self._locked, self._goal = locked, None
        self._node.linear_factor = self._node.angular_factor = core.LVector3f(0.0 if locked else 1.0)
        self._halt()
        self.wake()

    def state(self) -> RigidState:
        node = self._node
        motion = (vec3(tuple(node.linear_velocity)), vec3(tuple(node.angular_velocity)), self._goal)
        flags = (node.active, self._locked, self._weightless)
        return RigidState(self._home, self._pose(), *motion, node.deactivation_time, *flags)

    def restore(self, state: RigidState) -> None:
        node = self._node
        self.lock(state.locked)
        self.place(state.pose)
        self.weightless, self._goal = state.weightless, state.goal
        node.linear_velocity, node.angular_velocity = (
            core.LVector3f(*state.velocity),
            core.LVector3f(*state.spin),
        )
        node.set_active(state.awake, True)
        node.deactivation_time = state.still_for
        self._is_behind = (
            state.awake and self._joint is None and math.dist(state.pose.position, state.home.position) > 0.01
        )

    def wake(self) -> None:
        self._node.set_active(True, True)
        self._node.deactivation_time = 0.0
        self._physics.awake = True

    def drive(self, seconds: float) -> None:
        """A swing sets the speed afresh at each tick, so whatever is in the way still stops it."""
        entity, hinge = self._entity, self._entity.build.hinge
        if self._is_behind:
            self._catch_up()
        if self._goal is None or hinge is None:
            return None
        left, speed = self._goal[0] - entity.angle, self._goal[1]
        if abs(left) < 0.2:
            self._goal = None
            return self._halt()
        spin = (0.0, 0.0, math.radians(max(-speed, min(speed, left / seconds))))
        self._node.angular_velocity = core.LVector3f(*spin)
        self.velocity = cross(rotate(hinge.pivot, entity.rotation), spin)
        return None

    def report(self) -> bool:
        """Show where it has got to, and say whether it is still awake."""
        self._entity.velocity = self.velocity
        if self._joint is None and (self._node.active or self._is_new):
            self._is_new = False
            self._entity.set_support(self._support())
        if not self._node.active:
            return False
        pose, was = self._pose(), self._entity.pose
        turned = 1 - abs(sum(a * b for a, b in zip(pose.rotation, was.rotation, strict=True)))
        if math.dist(pose.position, was.position) > 0.05 or turned > 1e-6:
            self._entity.move_to(pose)
        if pose.position[2] < self._entity.entities.kill_height or max(map(abs, pose.position)) > REACH:
            self._halt()
            self._node.set_active(False, True)  # or it would go on, and be sent, for ever
        return True

    def remove(self) -> None:
        if self._joint is not None:
            self._physics.dynamics.world.remove(self._joint)
        self._physics.dynamics.world.remove(self._node)
        del self._physics.dynamics.owners[self._node]

    def _support(self) -> int:
        """The thing that is just under its centre. If that is another body, that one's support."""
        dynamics, centre = self._physics.dynamics, self._node.transform.get_pos()
        below = centre - metres((0.0, 0.0, 2 * self._entity.bounding_radius))
        under = dynamics.owners.get(dynamics.world.ray_test_closest(centre, below).node)
        return 0 if under is None else under.support if under.build.mass else under.id

    def _catch_up(self) -> None:
        """Bullet reports a moving body where it was one substep ago, and so does a save."""
        node, self._is_behind = self._node, False
        turn, spin = core.LQuaternionf(), node.angular_velocity
        if speed := spin.length():
            turn.set_from_axis_angle_rad(speed * SUBSTEP, spin / speed)
        position = node.transform.get_pos() + node.linear_velocity * SUBSTEP
        node.set_transform(node.transform.set_pos(position).set_quat(node.transform.get_norm_quat() * turn))

    def _pose(self) -> RigidPose:
        state = self._node.transform
        w, x, y, z = state.get_norm_quat()
        return RigidPose(centimetres(state.get_pos()), (w, x, y, z))

    def _halt(self) -> None:
        self._node.linear_velocity = self._node.angular_velocity = core.LVector3f(0.0)
