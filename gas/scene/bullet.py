"""Shapes, sweeps and overlaps in Panda3D's Bullet. It is given metres: in centimetres its sweeps miss floors."""

from __future__ import annotations

import functools
import itertools
import threading
from collections.abc import Callable

from gas._base.errors import UsageError
from gas.scene.shapes import Ball, Box, Capsule, Round, Shape
from gas.scene.solids import Solid, Touch, apart, face_along, gap_between, is_clear_of
from gas.scene.vectors import UNROTATED, ZERO, Rotation, Vec3, scale, step

try:
    import numpy  # noqa: F401 - it comes with the same extra
    from panda3d import bullet, core
except ImportError:
    raise UsageError(
        'levels need the extra `shooter`; in the folder of gas, run: pip install ".[shooter]"'
    ) from None

__all__ = ["bullet", "core"]

METRE = 100.0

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


class _QueryWorld(threading.local):
    """A Bullet world takes 4 MB and 9 ms to make, so one that is empty serves every query."""

    @functools.cached_property
    def world(self) -> bullet.BulletWorld:
        return bullet.BulletWorld()

    @functools.cached_property
    def nodes(self) -> Callable[[Shape, str], bullet.BulletRigidBodyNode]:
        return functools.lru_cache(maxsize=1024)(lambda shape, name: node_of(Solid(shape, ZERO), name))

    def node(self, solid: Solid, name: str = "") -> bullet.BulletRigidBodyNode:
        node = self.nodes(solid.shape, name)
        node.set_transform(transform(solid.position, solid.rotation))
        return node


_queries = _QueryWorld()


def sweep(solid: Solid, shape: Round, start: Vec3, heading: Vec3, reach: float) -> Touch | None:
    world, node = _queries.world, _queries.node(solid)
    world.attach(node)
    try:
        ends = transform(start), transform(step(start, heading, reach))
        result = world.sweep_test_closest(form(shape), *ends, _ANY, 0.0)
    finally:
        world.remove(node)
    if not result.has_hit():
        return None
    x, y, z = result.hit_normal
    face = face_along(solid, (x, y, z))
    return Touch(
        result.hit_fraction * reach, centimetres(result.hit_pos), face[0] if face else (x, y, z), solid
    )


def way_out(solid: Solid, of: Solid) -> Vec3 | None:
    """The shortest move that takes one solid out of another, if they overlap."""
    if (exact := apart(solid, of)) is not None:
        normal, gap = exact
        return scale(normal, -gap) if gap < -0.01 else None
    shape = solid.shape if isinstance(solid.shape, Ball | Capsule) and solid.rotation == UNROTATED else None
    if shape is not None and is_clear_of(of, shape, solid.position):
        return None
    nodes = _queries.node(solid, "probe"), _queries.node(of)  # a contact does not keep its nodes alive
    contacts = list(_queries.world.contact_test_pair(*nodes).contacts)
    if not contacts:
        return None
    point = contacts[-1].manifold_point  # Panda3D's contacts all share one point, the last
    x, y, z = point.normal_world_on_b if contacts[-1].node0.name == "probe" else -point.normal_world_on_b
    normal, gap, face = (x, y, z), point.distance * METRE, face_along(of, (x, y, z))
    if face is not None and shape is not None:
        normal, gap = face[0], gap_between(face, shape, solid.position)
    return scale(normal, -gap) if gap < -0.01 else None
