"""A place and a rotation."""

from __future__ import annotations

from typing import NamedTuple

from gas.scene.vectors import UNROTATED, ZERO, Rotation, Vec3, combine, rotate


class Transform(NamedTuple):
    """Its own axes point forward, left and up."""

    position: Vec3 = ZERO
    rotation: Rotation = UNROTATED

    def point(self, local: Vec3) -> Vec3:
        """Where a point that is fixed to it lies."""
        (x, y, z), turned = self
        ahead, left, up = rotate(local, turned)
        return (x + ahead, y + left, z + up)

    def attach(self, local: Vec3, turned: Rotation | None = None) -> Transform:
        """The transform of something that is fixed to it."""
        return Transform(
            self.point(local), self.rotation if turned is None else combine(self.rotation, turned)
        )
