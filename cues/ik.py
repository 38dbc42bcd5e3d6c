"""Two-bone inverse kinematics."""

from __future__ import annotations

import math

from cues.transforms import Transform
from gas.scene.vectors import Rotation, Vec3

_TINY = 1e-6


def two_bone(
    root: Vec3, target: Vec3, upper: float, lower: float, hinge: Vec3
) -> tuple[Transform, Transform, Vec3]:
    """Reach from `root` for `target`, with bones of two lengths. Gives both bones and where the limb ends.

    Each bone lies along its own -Z, and its Y is as near to `hinge` as can be. The joint points along the
    bones' +X, like a knee; negative lengths turn it backwards, like an elbow. A limb never stretches.
    It runs four times for each figure in each frame, so the vector sums are written out.
    """
    side, upper, lower = math.copysign(1, upper), abs(upper), abs(lower)
    x, y, z = root
    zx, zy, zz = x - target[0], y - target[1], z - target[2]
    span = math.hypot(zx, zy, zz)
    zx, zy, zz = (zx / span, zy / span, zz / span) if span > _TINY else (0.0, 0.0, 1.0)
    span = min(max(span, abs(upper - lower) + _TINY), upper + lower)

    hx, hy, hz = hinge
    xx, xy, xz = hy * zz - hz * zy, hz * zx - hx * zz, hx * zy - hy * zx
    if (size := math.hypot(xx, xy, xz)) < _TINY:  # the limb lies along its hinge, so any bend will do
        xx, xy, xz = (zy, -zx, 0.0) if abs(zz) < 0.5 else (zz, 0.0, -zx)
        size = math.hypot(xx, xy, xz)
    xx, xy, xz = xx / size, xy / size, xz / size
    straight = _from_axes(
        (xx, xy, xz), (zy * xz - zz * xy, zz * xx - zx * xz, zx * xy - zy * xx), (zx, zy, zz)
    )

    along = (upper * upper - lower * lower + span * span) / (2 * span)
    out = side * math.sqrt(max(0.0, upper * upper - along * along))
    joint = (x - zx * along + xx * out, y - zy * along + xy * out, z - zz * along + xz * out)
    return (
        Transform(root, _hinged(straight, -math.atan2(out, along))),
        Transform(joint, _hinged(straight, math.atan2(out, span - along))),
        (x - zx * span, y - zy * span, z - zz * span),
    )


def _hinged(by: Rotation, radians: float) -> Rotation:
    """Turned about its own Y."""
    (w, x, y, z), cosine, sine = by, math.cos(radians / 2), math.sin(radians / 2)
    return (w * cosine - y * sine, x * cosine - z * sine, y * cosine + w * sine, z * cosine + x * sine)


def _from_axes(forward: Vec3, left: Vec3, up: Vec3) -> Rotation:
    """Each branch is the same quaternion times one of its own parts: the one that is furthest from zero."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = forward, left, up
    if xx + yy + zz > 0:
        w, x, y, z = 1 + xx + yy + zz, yz - zy, zx - xz, xy - yx
    elif xx > yy and xx > zz:
        w, x, y, z = yz - zy, 1 + xx - yy - zz, xy + yx, zx + xz
    elif yy > zz:
        w, x, y, z = zx - xz, xy + yx, 1 - xx + yy - zz, yz + zy
    else:
        w, x, y, z = xy - yx, zx + xz, yz + zy, 1 - xx - yy + zz
    size = math.hypot(w, x, y, z)
    return (w / size, x / size, y / size, z / size)
