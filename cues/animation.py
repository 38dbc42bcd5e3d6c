"""A figure's whole animation state, and the pose that it comes to.

A pawn has one. Its body, its shadow copy and its first-person arms all show that one, so they stay in
step and each notify comes once.
"""

from __future__ import annotations

from typing import NamedTuple

from cues.blending import Blended, Stack, approach, fade
from cues.clips import Clip, KeyedClip, Pose, as_pose
from cues.cycles import turn_clip
from cues.locomotion import Locomotion, Motion, locomote
from cues.settings import RigFile
from cues.turning import Turning, turn_in_place
from gas.scene.vectors import wrap


class AnimationState(NamedTuple):
    locomotion: Locomotion
    turning: Turning
    turns: Stack[Clip | None] = (Blended(None),)
    montages: Stack[KeyedClip | None] = (Blended(None),)
    hand_ik: float = 1.0
    notifies: tuple[str, ...] = ()
    """Those that the last step passed."""

    @property
    def root_yaw(self) -> float:
        return wrap(self.turning.yaw - self.turning.lag)


def animate(rig: RigFile, state: AnimationState | None, motion: Motion, seconds: float) -> AnimationState:
    """One step. A figure that has just been seen for the first time has no state yet."""
    twist, most = wrap(motion.view[0] - motion.yaw), rig.aim.most_twist
    facing = motion.yaw if motion.stance == "prone" else motion.view[0] - max(-most, min(most, twist))
    state = state or AnimationState(Locomotion(motion), Turning(facing))

    stance = rig.stances[motion.stance]
    planted = motion.grounded and not motion.accelerating and motion.traversal is None
    turning = turn_in_place(rig.turning, stance.turns if planted else None, state.turning, facing, seconds)
    locomotion = locomote(rig, state.locomotion, motion, facing - turning.lag, seconds)

    turn, notifies = state.turns[-1].what, locomotion.notifies
    if turning.turns is None or turning.turn is None:
        turn = None
    elif turning.began:
        turn = turn_clip(turning.turns, turning.turn, stance.feet)
    elif turn is not None:
        notifies += tuple(turn.passed(state.turning.part, turning.part))
    turns = fade(state.turns, turn, seconds / rig.turning.blend, turning.part, again=turning.began)

    amount = seconds / rig.aim.blend
    montage, part = (rig.clip_for(motion.montage[0]), motion.montage[1]) if motion.montage else (None, 0.0)
    montages = fade(state.montages, montage, amount, part)
    notifies += _passed(state.montages, montages) + _passed(state.locomotion.air, locomotion.air)
    hand_ik = approach(state.hand_ik, 0.0 if motion.reloading else 1.0, amount)
    return AnimationState(locomotion, turning, turns, montages, hand_ik, notifies)


def _passed(before: Stack[KeyedClip | None], after: Stack[KeyedClip | None]) -> tuple[str, ...]:
    """The notifies of a clip that the game's own progress drives: a montage, a vault or a climb."""
    keyed, _, part = after[-1]
    if keyed is None or not keyed.notifies:
        return ()
    last, _, start = before[-1]
    return tuple(keyed.clip.passed(start if last is keyed and start <= part else 0.0, part))


def evaluate(rig: RigFile, state: AnimationState) -> Pose:
    legs = state.locomotion
    terms = [(rig.stances[name].pose.clip, weight, 0.0) for name, weight, _ in legs.stances]
    terms += [(cycle.clip, weight, legs.phase) for cycle, weight, _ in legs.cycles if cycle]
    terms += [(clip, weight, part) for clip, weight, part in state.turns if clip]
    terms += [
        (it.clip, weight, part) for it, weight, part in (*legs.air, *legs.accents, *state.montages) if it
    ]
    first, *others = (
        clip.at(part) if weight == 1 else clip.at(part) * weight for clip, weight, part in terms
    )
    return as_pose(sum(others, first))
