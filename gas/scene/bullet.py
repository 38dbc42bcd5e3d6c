"""Collision queries, by Panda3D's Bullet. It is given metres: in centimetres its sweeps miss floors."""

from __future__ import annotations

import functools
import itertools
import threading
from collections.abc import Sequence

from gas.errors import UsageError
from gas.scene.shapes import CHANNELS, Ball, Box, Capsule, Channel, Round, Shape
from gas.scene.solids import Solid, Touch
from gas.scene.vectors import UNROTATED, Rotation, Vec3, dot, scale, step

try:
    from panda3d import bullet, core
except ImportError:
    raise UsageError(
        'levels need the extra `shooter`; in the folder of gas, run: pip install ".[shooter]"'
    ) from None

__all__ = ["bullet", "core"]

METRE = 100.0

_RUN_UP = 3.0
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
        self._world = bullet.BulletWorld()
        for name, solid in self._solids.items():
            node = node_of(solid, name)
            node.set_into_collide_mask(core.BitMask32(sum(_MASKS[it].get_word() for it in set(solid.blocks))))
            self._world.attach(node)

    def trace(self, start: Vec3, heading: Vec3, reach: float, channel: Channel) -> Touch | None:
        """Bullet names the solid, and its faces give the answer. Bullet would miss one that a ray starts beside."""
        origin, end = (
            core.LPoint3f(metres(step(start, heading, far))) for far in (-_RUN_UP, reach + _RUN_UP)
        )
        result = self._world.ray_test_closest(origin, end, _MASKS[channel])
        if not result.has_hit():
            return None
        touch = self._solids[result.node.name]._pierce(start, heading, reach)
        if touch is not None:
            return touch
        # Bullet takes a ray that passes within a centimetre for a hit, and that hid what lies behind.
        passed = (
            self._solids[hit.node.name] for hit in self._world.ray_test_all(origin, end, _MASKS[channel]).hits
        )
        return min(
            filter(None, (it._pierce(start, heading, reach) for it in passed)), key=_nearness, default=None
        )

    def sweep(self, shape: Round, start: Vec3, heading: Vec3, reach: float, channel: Channel) -> Touch | None:
        ends = transform(start), transform(step(start, heading, reach))
        result = self._world.sweep_test_closest(form(shape), *ends, _MASKS[channel], 0.0)
        if not result.has_hit():
            return None
        return _touch(result, self._solids[result.node.name], shape, start, heading, reach)

    def overlaps(self, solid: Solid, channel: Channel) -> bool:
        probe = node_of(solid, "probe")
        for contact in self._world.contact_test(probe).contacts:
            name = contact.node1.name if contact.node0.name == "probe" else contact.node0.name
            if contact.manifold_point.distance < -1e-4 and channel in self._solids[name].blocks:
                return True
        return False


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
    contacts = _bench.world.contact_test_pair(node_of(solid, "probe"), node_of(of)).contacts
    deepest = min(contacts, key=lambda contact: contact.manifold_point.distance, default=None)
    if deepest is None or (point := deepest.manifold_point).distance > -1e-4:
        return None
    outwards = -point.distance if deepest.node0.name == "probe" else point.distance
    return scale(centimetres(point.normal_world_on_b), outwards)


def _nearness(touch: Touch) -> float:
    return touch.distance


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
        gap = dot(normal, start) - offset - shape.radius - abs(normal[2]) * (shape.half_height - shape.radius)
        distance = min(reach, gap / approach)
    return Touch(distance, step(point, normal, offset - dot(normal, point)), normal, solid)
