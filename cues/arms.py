"""The first-person rig: two arms and a weapon, on a pivot at the eye."""

from __future__ import annotations

from typing import NamedTuple

from cues.clips import Pose
from cues.holding import Hold, arm_bones, hands
from cues.settings import RigFile
from cues.sway import NO_OFFSET, Offset
from cues.transforms import Transform
from gas.scene.vectors import add, lerp, rotation, scale, step, sub


class FirstPerson(NamedTuple):
    bones: tuple[Transform, ...]
    """In the order of `ARM_BONES`."""
    weapon: Transform
    eye: Transform
    """The socket on the live head. It leaves the pivot only by the head bob."""
    flashlight: Transform


def pose_arms(
    rig: RigFile,
    pivot: Transform,
    pose: Pose,
    hold: Hold,
    *,
    hand_ik: float = 1.0,
    aiming: float = 0.0,
    sway: Offset = NO_OFFSET,
    lift: Offset = NO_OFFSET,
) -> FirstPerson:
    """`pivot` is at the eye and turned to the view. `lift` is what wall avoidance adds to the weapon."""
    skeleton, settings = rig.skeleton, rig.arms
    # The rig is hung by its eye socket at rest, so whatever turns the pivot turns the arms about the eye.
    origin = pivot.attach(scale(add(skeleton.at_rest("head"), skeleton.eye), -1))
    steadiness = 1 + (settings.aiming_bob - 1) * aiming
    bob = scale(pose.head, steadiness)
    eye = origin.attach(add(skeleton.at_rest("head"), bob)).attach(skeleton.eye)
    chest = origin.attach(add(skeleton.at_rest("chest"), settings.shoulders), rotation(settings.twist))

    place = add(step(add(lerp(hold.hip, hold.sighted, aiming), bob), pose.weapon, steadiness), sway.location)
    angles = add(step(hold.angles, pose.weapon_angles, steadiness), sway.rotation)
    angles = step(angles, rig.aim.lowered, pose.weights[2])
    animated = pivot.attach(place, rotation(*angles))
    weapon = pivot.attach(add(place, lift.location), rotation(*add(angles, lift.rotation)))

    # An empty hand waits out of sight, until a clip frees the hands. Then it moves as the body's does.
    ahead, left, up = settings.free_hand
    rest, freed = rig.stances["stand"].rest, pose.weights[1]
    free = (
        pivot.point(step((ahead, left, up), sub(pose.hand_l, rest.hand_l), freed)),
        pivot.point(step((ahead, -left, up), sub(pose.hand_r, rest.hand_r), freed)),
    )
    bones = arm_bones(rig, chest, pivot.rotation, hands(pose, hold, hand_ik, animated, weapon, free))
    return FirstPerson(tuple(bones), weapon, eye, pivot.attach(settings.flashlight))
