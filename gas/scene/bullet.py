"""Collision queries, by Panda3D's Bullet. It is given metres: in centimetres its sweeps miss floors."""

from __future__ import annotations

import functools
import itertools
import threading
from collections.abc import Sequence

from gas.errors import UsageError
from gas.scene.shapes import CHANNELS, Ball, Box, Capsule, Channel, Plane, Round, Shape
from gas.scene.solids import Solid, Touch
from gas.scene.vectors import UNROTATED, Rotation, Vec3, dot, length, scale, step

try:
    from panda3d import bullet, core

    from gas.scene.rays import RayIndex
except ImportError:
    raise UsageError(
        'levels need the extra `shooter`; in the folder of gas, run: pip install ".[shooter]"'
    ) from None

__all__ = ["bullet", "core"]

METRE = 100.0

_MASKS = {channel: core.BitMask32.bit(number) for number, channel in enumerate(CHANNELS)}
_ANY = core.BitMask32.all_on()
_made = itertools.count()


def metres(at: Vec3) -> core.LVector3f:
    return core.LVector3f(at[0] / METRE, at[1] / METRE, at[2] / METRE)


def centimetres(at: core.LVecBase3f) -> Vec3:
    x, y, z = at
    return (x * METRE, y * METRE, z * METRE)


def transform(at: Vec3, rotation: Rotation = UNROTATED) -> core.TransformState:
    if not next(_made) % 64:
        core.TransformState.garbage_collect()  # with no window, nothing else frees them
    if rotation == UNROTATED:
        return core.TransformState.make_pos(metres(at))
    return core.TransformState.make_pos_quat_scale(metres(at), core.LQuaternionf(*rotation), (1, 1, 1))


@functools.lru_cache(maxsize=4096)
def form(shape: Shape, margin: float = 0.0) -> bullet.BulletShape:
    """With no margin a box has sharp edges, which queries want. Rigid bodies rest better with one."""
    if isinstance(shape, Ball | Capsule):
        if shape.half_height == shape.radius:
            return bullet.BulletSphereShape(shape.radius / METRE)
        return bullet.BulletCapsuleShape(shape.radius / METRE, (shape.half_height - shape.radius) * 2 / METRE)
    made: bullet.BulletShape
    if isinstance(shape, Box):
        made = bullet.BulletBoxShape(metres(shape.half))
        made.margin = min(margin, *shape.half) / METRE
    else:
        made = hull = bullet.BulletConvexHullShape()
        x, y, z = shape.half
        for side in (y, -y):
            for corner in ((-x, side, -z), (x, side, -z), (x, side, z)):
                hull.add_point(core.LPoint3f(metres(corner)))
        hull.margin = 0.0
    return made


def node_of(solid: Solid, name: str = "", margin: float = 0.0) -> bullet.BulletRigidBodyNode:
    node = bullet.BulletRigidBodyNode(name)
    node.add_shape(form(solid.shape, margin))
    node.set_transform(transform(solid.position, solid.rotation))
    return node


class Collider:
    """Solids that never move. It holds no state, so every machine of a process can share one."""

    def __init__(self, solids: Sequence[Solid]) -> None:
        self._solids = {str(number): solid for number, solid in enumerate(solids)}
        self._rays: dict[Channel, RayIndex] = {}
        self._world = bullet.BulletWorld()
        for name, solid in self._solids.items():
            node = node_of(solid, name)
            node.set_into_collide_mask(core.BitMask32(sum(_MASKS[it].get_word() for it in set(solid.blocks))))
            self._world.attach(node)

    def trace(self, start: Vec3, heading: Vec3, reach: float, channel: Channel) -> Touch | None:
        if channel not in self._rays:
            self._rays[channel] = RayIndex([it for it in self._solids.values() if channel in it.blocks])
        return self._rays[channel].trace(start, heading, reach)

    def sweep(self, shape: Round, start: Vec3, heading: Vec3, reach: float, channel: Channel) -> Touch | None:
        ends = transform(start), transform(step(start, heading, reach))
        result = self._world.sweep_test_closest(form(shape), *ends, _MASKS[channel], 0.0)
        if not result.has_hit():
            return None
        return _touch(result, self._solids[result.node.name], shape, start, heading, reach)

    def way_out(self, solid: Solid, channel: Channel) -> Vec3 | None:
        """The shortest move that takes a solid out of the one that it is deepest in, if it is in any."""
        probe = node_of(solid, "probe")
        contacts = self._world.contact_test(probe).contacts
        names = dict.fromkeys(node.name for contact in contacts for node in (contact.node0, contact.node1))
        near = (self._solids[name] for name in names if name != "probe")
        return max(
            filter(None, (way_out(solid, it) for it in near if channel in it.blocks)),
            key=length,
            default=None,
        )


class _Bench(threading.local):
    """A Bullet world takes 4 MB and 9 ms to make, so one that is empty serves every solid that moves."""

    @functools.cached_property
    def world(self) -> bullet.BulletWorld:
        return bullet.BulletWorld()


_bench = _Bench()


def sweep_one(solid: Solid, shape: Round, start: Vec3, heading: Vec3, reach: float) -> Touch | None:
    if isinstance(shape, Ball) and isinstance(solid.shape, Ball | Capsule):
        return solid._pierce(start, heading, reach, shape.radius)
    world, node = _bench.world, node_of(solid)
    world.attach(node)
    try:
        ends = transform(start), transform(step(start, heading, reach))
        result = world.sweep_test_closest(form(shape), *ends, _ANY, 0.0)
        return _touch(result, solid, shape, start, heading, reach) if result.has_hit() else None
    finally:
        world.remove(node)


def way_out(solid: Solid, of: Solid) -> Vec3 | None:
    """The shortest move that takes one solid out of another, if they overlap."""
    shape = solid.shape if isinstance(solid.shape, Ball | Capsule) and solid.rotation == UNROTATED else None
    if shape is not None and any(_gap(face, shape, solid.position) > -0.01 for face in of._planes):
        return None
    # Panda3D's contacts all share one point, the last, so a test of many solids at once cannot give it.
    nodes = node_of(solid, "probe"), node_of(of)  # a contact does not keep its nodes alive
    contacts = list(_bench.world.contact_test_pair(*nodes).contacts)
    if not contacts:
        return None
    point = contacts[-1].manifold_point
    x, y, z = point.normal_world_on_b if contacts[-1].node0.name == "probe" else -point.normal_world_on_b
    normal, gap, face = (x, y, z), point.distance * METRE, of._face_along((x, y, z))
    if face is not None and shape is not None:
        normal, gap = face[0], _gap(face, shape, solid.position)
    return scale(normal, -gap) if gap < -0.01 else None


def _gap(face: Plane, shape: Round, centre: Vec3) -> float:
    normal, offset = face
    return dot(normal, centre) - offset - shape.radius - abs(normal[2]) * (shape.half_height - shape.radius)


def _touch(
    result: bullet.BulletClosestHitSweepResult,
    solid: Solid,
    shape: Round,
    start: Vec3,
    heading: Vec3,
    reach: float,
) -> Touch:
    """On a large face Bullet is out by up to half a centimetre, so the face's own plane gives the distance."""
    x, y, z = result.hit_normal
    point, distance = centimetres(result.hit_pos), result.hit_fraction * reach
    face = solid._face_along((x, y, z))
    if face is None:
        return Touch(distance, point, (x, y, z), solid)
    normal, offset = face
    approach = -dot(normal, heading)
    if approach > 0.02:
        distance = min(reach, _gap(face, shape, start) / approach)
    return Touch(distance, step(point, normal, offset - dot(normal, point)), normal, solid)
