"""A place and a rotation."""

from __future__ import annotations

from typing import NamedTuple

from gas.scene.vectors import UNROTATED, ZERO, Rotation, Vec3, combine, rotate


class Transform(NamedTuple):
    """A position and a rotation in the world. Its own axes point forward, left and up."""

    position: Vec3 = ZERO
    rotation: Rotation = UNROTATED

    def point(self, local: Vec3) -> Vec3:
        """Return where in the world a point lies that is given in its own axes."""
        (x, y, z), turned = self
        ahead, left, up = rotate(local, turned)
        return (x + ahead, y + left, z + up)

    def attach(self, local: Vec3, turned: Rotation | None = None) -> Transform:
        """Return the transform of something that is fixed to it at a local point, and turned by a local rotation."""
        return Transform(
            self.point(local), self.rotation if turned is None else combine(self.rotation, turned)
        )
