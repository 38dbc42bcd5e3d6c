"""A dead figure: its last pose becomes a ragdoll, which the killing hit pushes."""

from __future__ import annotations

import math
from collections.abc import Sequence

from attributes import Impulse, on_killing_impulse
from cues.skeleton import BONES, Skeleton
from cues.transforms import Transform
from gas.files import look_up
from gas.scene import Bone, Pawn, Scene
from gas.scene.vectors import Vec3, inverse, rotate, sub


class FallenBody:
    def __init__(self, skeleton: Skeleton, pawn: Pawn, bones: Sequence[Transform], velocity: Vec3) -> None:
        self._skeleton = skeleton
        self._bones = tuple(bones)
        self._at_rest = False
        parts = [
            Bone(
                name=bone.name,
                parent=bone.parent,
                position=placed.position,
                rotation=placed.rotation,
                centre=bone.centre,
                size=bone.size,
                mass=bone.mass,
                hinge=bone.hinge,
                cone=bone.cone,
            )
            for bone, placed in zip(skeleton.bones, bones, strict=True)
        ]
        self._ragdoll = Scene.of(pawn.actor).ragdoll(parts, velocity)
        on_killing_impulse(pawn.actor, self._push)

    @property
    def bones(self) -> tuple[Transform, ...]:
        asleep = self._ragdoll.asleep
        if not (asleep and self._at_rest):
            poses = self._ragdoll.poses
            self._bones = tuple(Transform(*poses[name]) for name in BONES)
        self._at_rest = asleep
        return self._bones

    def settle(self) -> None:
        self._ragdoll.settle()

    def remove(self) -> None:
        self._ragdoll.remove()

    def _push(self, impulse: Impulse) -> None:
        name, point = struck(self._skeleton, self.bones, impulse.bone, impulse.point)
        self._ragdoll.push(name, impulse.push, point)


def struck(skeleton: Skeleton, bones: Sequence[Transform], part: str, point: Vec3) -> tuple[str, Vec3]:
    """The nearest of a body part's bones, and the nearest point of it.

    The server struck the body at another moment than this machine draws, and a push from afar would spin one wildly.
    """

    def nearest_in(name: str) -> Vec3:
        bone, placed = skeleton[name], bones[BONES.index(name)]
        local = rotate(sub(point, placed.position), inverse(placed.rotation))
        x, y, z = (
            max(middle - size / 2, min(middle + size / 2, it))
            for it, middle, size in zip(local, bone.centre, bone.size, strict=True)
        )
        return placed.point((x, y, z))

    names = look_up(skeleton.struck, part) or [it for it in BONES if it == part.casefold()] or BONES
    return min(((name, nearest_in(name)) for name in names), key=lambda it: math.dist(it[1], point))
