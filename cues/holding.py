"""How the hands hold a weapon, in both rigs: the layer, and the two arms that reach for it."""

from __future__ import annotations

import math
from typing import NamedTuple

from cues.blending import Stack
from cues.clips import Pose
from cues.ik import two_bone
from cues.settings import Layer, RigFile
from cues.transforms import Transform
from gas.scene.vectors import ZERO, Rotation, Vec3, add, lerp, rotate, step


class Hold(NamedTuple):
    """Layers blended into one. The fields are those of `Layer`."""

    grip: Vec3 = ZERO
    twist: float = 0.0
    left_hand: Vec3 = ZERO
    hip: Vec3 = ZERO
    sighted: Vec3 = ZERO
    """The grip in first person while aiming."""
    angles: Vec3 = ZERO
    left: float = 0.0
    """How far the left hand is on the weapon, from 0 to 1."""
    right: float = 0.0


def hold_of(layer: Layer) -> Hold:
    sighted = layer.hip if layer.sight is None else (layer.sight_distance, 0.0, -layer.sight)
    left, right = float(layer.left_hand is not None), float(layer.grip is not None)
    return Hold(
        layer.grip or ZERO,
        layer.twist,
        layer.left_hand or ZERO,
        layer.hip,
        sighted,
        layer.angles,
        left,
        right,
    )


def blend_holds(stack: Stack[Hold]) -> Hold:
    """A weapon is held as the newest layer says from the start. The hands and the chest glide there."""
    if len(stack) == 1:
        return stack[0].what
    newest = next((it.what for it in reversed(stack) if it.what.right), stack[-1].what)
    twist = left = right = 0.0
    grip = hip = ZERO
    for hold, weight, _ in stack:
        twist, left, right = (
            twist + hold.twist * weight,
            left + hold.left * weight,
            right + hold.right * weight,
        )
        placed = hold if hold.right else newest
        grip, hip = step(grip, placed.grip, weight), step(hip, placed.hip, weight)
    return newest._replace(grip=grip, hip=hip, twist=twist, left=left, right=right)


def hands(
    pose: Pose, hold: Hold, hand_ik: float, animated: Transform, weapon: Transform, free: tuple[Vec3, Vec3]
) -> tuple[Vec3, Vec3]:
    """Where the hands go. `weapon` is where the weapon is in this frame, and `animated` is that with no lift."""
    left = weapon.point(hold.left_hand)
    if hand_ik < 1:
        left = lerp(animated.point(add(hold.left_hand, pose.reach)), left, hand_ik)
    holding = hold.left * (1 - min(1.0, pose.weights[1]))
    return lerp(free[0], left, holding), lerp(free[1], weapon.position, hold.right)


def arm_bones(
    rig: RigFile, chest: Transform, facing: Rotation, targets: tuple[Vec3, Vec3], lying: float = 0.0
) -> list[Transform]:
    """The six bones of `ARM_BONES`. The elbows point down from `facing`, and a little outwards."""
    offsets, (upright, prone) = rig.skeleton.offsets, rig.aim.elbow_flare
    flare = math.radians(upright + (prone - upright) * lying)
    bones: list[Transform] = []
    for first, side, target in (4, 1, targets[0]), (7, -1, targets[1]):
        shoulder, elbow, wrist = offsets[first : first + 3]
        hinge = rotate((0.0, math.cos(flare), side * math.sin(flare)), facing)
        upper, lower, end = two_bone(chest.point(shoulder), target, elbow[2], wrist[2], hinge)
        bones += upper, lower, Transform(end, lower.rotation)
    return bones
