"""Convex shapes, each centred on its own origin."""

from __future__ import annotations

import functools
import math
from typing import Literal, TypeAlias, get_args

import attrs

from gas._base.errors import FieldError
from gas.files import number
from gas.scene.vectors import Vec3, vec3

Channel: TypeAlias = Literal["move", "sight", "shot"]
"""What a query is for. Glass blocks `move` and `shot`, and a bush only `sight`."""
CHANNELS: tuple[Channel, ...] = get_args(Channel)

Plane: TypeAlias = tuple[Vec3, float]
"""An outward normal, and the distance from the origin along it."""

REACH = 200_000.0
"""No coordinate or size is beyond this, 2 km. Farther out, single precision cannot hold a floor."""


def _size(given: Vec3) -> Vec3:
    if len(given) != 3 or not all(0.1 <= part <= REACH for part in given):
        raise FieldError("size", f"this must be three lengths from 0.1 to {REACH:g}, not {list(given)}")
    return vec3(given)


@attrs.frozen(cache_hash=True)
class Box:
    """A box centred on its origin. `size` is its full length along X, Y and Z, in centimetres."""

    size: Vec3 = attrs.field(converter=_size)

    @property
    def half(self) -> Vec3:
        """Half its extent along each axis."""
        return (self.size[0] / 2, self.size[1] / 2, self.size[2] / 2)

    def _planes(self) -> list[Plane]:
        # The top comes first, since it rules out the most sweeps.
        axes: tuple[Vec3, ...] = ((0.0, 0.0, 1.0), (0.0, 1.0, 0.0), (1.0, 0.0, 0.0))
        pairs = zip(axes, self.half[::-1], strict=True)
        return [((x * side, y * side, z * side), half) for (x, y, z), half in pairs for side in (1, -1)]


@attrs.frozen(cache_hash=True)
class Ramp:
    """A wedge that rises towards +X: the lower half of a box of this `size`, cut along the diagonal."""

    size: Vec3 = attrs.field(converter=_size)

    @property
    def half(self) -> Vec3:
        """Half its extent along each axis."""
        return (self.size[0] / 2, self.size[1] / 2, self.size[2] / 2)

    def _planes(self) -> list[Plane]:
        run, _, rise = self.size
        slope = math.hypot(run, rise)
        sides = [plane for plane in Box(self.size)._planes() if plane[0][0] >= 0 and plane[0][2] <= 0]
        return [((-rise / slope, 0.0, run / slope), 0.0), *sides]


@attrs.frozen(cache_hash=True)
class Ball:
    """A sphere centred on its origin. `radius` is in centimetres."""

    radius: float = number(least=0.01, most=REACH)

    @property
    def half_height(self) -> float:
        """Its radius, so that it can be read as a capsule is."""
        return self.radius

    @property
    def half(self) -> Vec3:
        """Half its extent along each axis."""
        return (self.radius, self.radius, self.radius)

    def _planes(self) -> list[Plane]:
        return []


@attrs.frozen(cache_hash=True)
class Capsule:
    """An upright capsule centred on its origin, in centimetres. `half_height` includes the rounded end."""

    radius: float = number(least=0.01, most=REACH)
    half_height: float = number(least=0.01, most=REACH)

    def __attrs_post_init__(self) -> None:
        if self.half_height < self.radius:
            raise FieldError("half_height", f"this cannot be less than the radius, {self.radius:g}")

    @property
    def half(self) -> Vec3:
        """Half its extent along each axis."""
        return (self.radius, self.radius, self.half_height)

    def _planes(self) -> list[Plane]:
        return []


capsule = functools.lru_cache(maxsize=1024)(Capsule)
"""A cached `Capsule`. Each move needs one, and validating it every time would be slow."""

Shape: TypeAlias = Box | Ramp | Ball | Capsule
"""Any shape that a thing or a solid can have."""
Round: TypeAlias = Ball | Capsule
