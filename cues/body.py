"""The third-person rig: from a pose to the place of every bone in the world."""

from __future__ import annotations

from typing import NamedTuple

from cues.animation import AnimationState
from cues.clips import Pose
from cues.holding import Hold, arm_bones, hands
from cues.ik import two_bone
from cues.settings import RigFile
from cues.transforms import Transform
from gas.scene.vectors import (
    ZERO,
    Vec3,
    add,
    blend,
    combine,
    direction,
    length,
    lerp,
    rotate,
    rotation,
    step,
    sub,
)


class Body(NamedTuple):
    bones: tuple[Transform, ...]
    """In the order of `BONES`."""
    weapon: Transform


def pose_body(
    rig: RigFile, state: AnimationState, pose: Pose, hold: Hold, lift: float = 0.0, lift_pitch: float = 0.0
) -> Body:
    """`lift` is the weight of wall avoidance, which blends the weapon's pitch to `lift_pitch`."""
    motion, offsets, root_yaw = state.locomotion.before, rig.skeleton.offsets, state.root_yaw
    root = Transform(motion.position, rotation(root_yaw))
    yaw, view_pitch = motion.view
    pitch = view_pitch + (lift_pitch - view_pitch) * lift

    # The chest faces the aim whatever the root does, which is what undoes the lag of a turn in place.
    upright = 1 - pose.weights[0]
    facing, lean, roll = add(pose.chest_angles, (yaw, view_pitch * rig.aim.chest_share * upright, 0.0))
    bent = combine(rotation(facing, lean, roll), rotation(hold.twist * upright))
    pelvis = root.attach(pose.pelvis, rotation(*pose.pelvis_angles))
    spine = Transform(pelvis.point(offsets[1]), blend(pelvis.rotation, bent, rig.aim.spine_share))
    chest = Transform(spine.point(offsets[2]), bent)
    head = Transform(chest.point(offsets[3]), rotation(yaw, view_pitch))
    if motion.posture is not None:
        # Whatever the clips do, the head stays in its hitbox. The trunk goes with it, and the legs make up the rest.
        off = sub(add(motion.position, motion.posture.head), head.point(rig.skeleton.bones[3].centre))
        if (far := length(off)) > rig.aim.head_slack:
            share = 1 - rig.aim.head_slack / far
            pelvis, spine, chest, head = (
                Transform(step(at, off, share), turned) for at, turned in (pelvis, spine, chest, head)
            )

    weapon = _weapon(rig, pose, hold, Transform(head.position, rotation(yaw, pitch)) if lift else head)
    animated = _weapon(rig, pose, hold, head) if lift else weapon
    free = (ZERO, ZERO)
    if hold.left < 1 or hold.right < 1 or pose.weights[1]:
        neck = Transform(head.position, rotation(facing + hold.twist * upright))
        guarding = hold.right * max(0.0, 1 - pose.weights[1])
        free = (
            lerp(neck.point(pose.hand_l), head.point(step(rig.aim.guard, pose.carry, 1 - upright)), guarding),
            neck.point(pose.hand_r),
        )
    targets = hands(pose, hold, state.hand_ik, animated, weapon, free)
    arms = arm_bones(rig, chest, head.rotation, targets, 1 - upright)

    legs: list[Transform] = []
    posture = motion.posture
    for side, first, ankle, (foot_yaw, foot_pitch, flare) in (
        (0, 10, pose.foot_l, pose.foot_l_angles),
        (1, 13, pose.foot_r, pose.foot_r_angles),
    ):
        hip, knee, foot = offsets[first : first + 3]
        target = root.point(step(ankle, state.locomotion.heading, pose.stride[side]))
        turned = rotation(root_yaw + foot_yaw, foot_pitch, flare)
        hinge = rotate((0.0, 1.0, 0.0), turned)
        if posture is not None and posture.legs:  # in a stride or a kick, the hitboxes say where the legs go
            target = lerp(target, add(motion.position, posture.ankles[side]), posture.legs)
            hinge = lerp(hinge, direction(posture.hips + 90), posture.legs)
        thigh, shin, end = two_bone(pelvis.point(hip), target, -knee[2], -foot[2], hinge)
        legs += thigh, shin, Transform(end, turned)
    return Body((pelvis, spine, chest, head, *arms, *legs), weapon)


def _weapon(rig: RigFile, pose: Pose, hold: Hold, aim: Transform) -> Transform:
    angles: Vec3 = step(add(hold.angles, pose.weapon_angles), rig.aim.lowered, pose.weights[2])
    return aim.attach(
        add(add(hold.grip, pose.carry), pose.weapon), rotation(*angles) if any(angles) else None
    )
