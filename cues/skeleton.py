"""The bones that every figure has."""

from __future__ import annotations

import functools
from itertools import chain, pairwise
from typing import Final

import attrs

from effects.dealing import BODY_PARTS
from gas.files import FieldError, check_names, number
from gas.scene.vectors import ZERO, Vec3, add

ARM_BONES: Final = ("upper_arm_l", "forearm_l", "hand_l", "upper_arm_r", "forearm_r", "hand_r")
"""The names of the six bones of the first-person arms, in the order of `Arms.bones`."""
LEG_BONES: Final = ("thigh_l", "shin_l", "foot_l", "thigh_r", "shin_r", "foot_r")
BONES: Final = ("pelvis", "spine", "chest", "head", *ARM_BONES, *LEG_BONES)
"""The names of a figure's 16 bones, in the order of `Figure.bones`."""
_PARENTS: Final = {
    child: parent
    for limb in (
        BONES[:4],
        ("chest", *ARM_BONES[:3]),
        ("chest", *ARM_BONES[3:]),
        ("pelvis", *LEG_BONES[:3]),
        ("pelvis", *LEG_BONES[3:]),
    )
    for parent, child in pairwise(limb)
}


@attrs.frozen(kw_only=True)
class Bone:
    """One bone of a rig: its joint, its box and its ragdoll limits, in centimetres, kilograms and degrees.

    Its origin is its joint. At rest no bone is rotated: the figure faces +X, and its limbs hang.
    """

    name: str
    parent: str | None = None
    offset: Vec3 = number(least=-500, most=500)
    """Its joint, measured from the parent's joint or from the floor."""
    centre: Vec3 = number(ZERO, -500, 500)
    size: Vec3 = number(least=0, most=500, above=True)
    """The size of the box around `centre` that is drawn, and that falls in a ragdoll."""
    mass: float = number(least=0.01, most=1000)
    hinge: tuple[float, float] | None = number(None, -180, 180)
    """How far a knee or an elbow turns about its Y in a ragdoll."""
    cone: float = number(30.0, 0, 170)
    """How far any other joint turns in a ragdoll."""

    def __attrs_post_init__(self) -> None:
        if self.name in BONES and self.parent != _PARENTS.get(self.name):
            raise FieldError("parent", f"{self.name} must hang from {_PARENTS.get(self.name, 'nothing')}")
        if self.parent in ARM_BONES + LEG_BONES and (self.offset[:2] != (0, 0) or self.offset[2] >= 0):
            raise FieldError("offset", f"{self.name} must hang straight down from its parent")
        if self.hinge is not None and self.hinge[0] > self.hinge[1]:
            raise FieldError("hinge", "the lower limit comes first")


@attrs.frozen(kw_only=True)
class Skeleton:
    bones: tuple[Bone, ...]
    eye: Vec3 = number(least=-100, most=100)
    """A socket on the head."""
    collapsed: str
    """The owner does not see this bone, or any that hangs from it."""
    struck: dict[str, tuple[str, ...]]
    """For each part of the hitboxes, the bones that can take a blow to it."""

    def __attrs_post_init__(self) -> None:
        if tuple(bone.name for bone in self.bones) != BONES:
            raise FieldError("bones", f"the bones must be, in this order: {', '.join(BONES)}")
        check_names("struck", self.struck, BODY_PARTS)
        for field, names in ("collapsed", [self.collapsed]), ("struck", chain(*self.struck.values())):
            for name in names:
                if name not in BONES:
                    raise FieldError(field, f"there is no bone called {name!r}")

    def __getitem__(self, name: str) -> Bone:
        return self.bones[BONES.index(name)]

    def at_rest(self, name: str | None) -> Vec3:
        """Where a joint is in the rest pose, from the floor."""
        return ZERO if name is None else add(self.at_rest(self[name].parent), self[name].offset)

    @functools.cached_property
    def offsets(self) -> tuple[Vec3, ...]:
        return tuple(bone.offset for bone in self.bones)

    @functools.cached_property
    def seen_by_owner(self) -> frozenset[str]:
        hidden = {self.collapsed}
        for bone in self.bones:
            if bone.parent in hidden:
                hidden.add(bone.name)
        return frozenset(BONES) - hidden
