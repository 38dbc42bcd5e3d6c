"""Where bullets start, and whether they may."""

from __future__ import annotations

import math

import attrs

from abilities.weapons.obstacles import first_obstacle
from gas.files import number
from gas.scene import Pawn, Scene
from gas.scene.vectors import Vec3, add, angles_of, dot, length, lerp, rotate, rotation, step, sub


@attrs.frozen(kw_only=True)
class Muzzle:
    offset: tuple[float, float, float] = number((50.0, -8.0, -8.0), -300, 300)
    """Centimetres forward, left and up from the eye."""
    block_distance: float = number(10.0, 0, 1000)
    """How far past the muzzle there must be nothing solid."""
    nearest_aim: float = number(200.0, 1, 10_000)
    """Bullets cross the line of sight no nearer than this to the muzzle, so they never leave it sideways."""
    origin_tolerance: float = number(50.0, 1, 1000)
    """How far a shot's origin may be from the barrel as the server sees it."""
    push_tolerance: float = number(400.0, 0, 10_000)
    """For a moving pawn, a shot from up to this far from the eye is fired from the muzzle instead of refused."""

    def position(self, eye: Vec3, facing: Vec3) -> Vec3:
        return add(eye, rotate(self.offset, rotation(*angles_of(facing))))

    def could_be_at(self, origin: Vec3, eye: Vec3, facing: Vec3) -> bool:
        """The barrel is taken to run from the eye to the muzzle."""
        muzzle = self.position(eye, facing)
        barrel = sub(muzzle, eye)
        along = dot(sub(origin, eye), barrel) / (dot(barrel, barrel) or 1.0)
        return math.dist(origin, lerp(eye, muzzle, min(1.0, max(0.0, along)))) <= self.origin_tolerance

    @property
    def honest_error(self) -> float:
        """How far an honest origin can be from the barrel, since a shot turns towards the line of sight."""
        forward, aside = self.offset[0], math.hypot(*self.offset[1:])
        turned = math.atan2(aside, length(self.offset) + self.nearest_aim - forward)
        return length(self.offset) * math.sin(turned)

    def is_blocked(self, scene: Scene, pawn: Pawn, origin: Vec3, facing: Vec3) -> bool:
        """An origin short of the muzzle needs as much room as the muzzle does."""
        reach = math.dist(origin, pawn.eye)
        tip = step(origin, facing, self.block_distance + max(0.0, length(self.offset) - reach))
        return any(
            math.dist(end, pawn.eye) > 0.1 and first_obstacle(scene, pawn, end) is not None
            for end in (tip, origin)
        )
