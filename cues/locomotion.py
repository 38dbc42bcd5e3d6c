"""The legs' animation: a stance, one of its cycles, and jump, land and stop on top."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

from cues.blending import Blended, Stack, ease, fade
from cues.clips import KeyedClip
from cues.cycles import Cycle, Direction
from cues.settings import STANCES, LocomotionSettings, RigFile, StanceName
from gas.scene import Posture
from gas.scene.vectors import ZERO, Vec3, lerp, wrap


class Motion(NamedTuple):
    """What a character is doing, as far as its animation cares."""

    position: Vec3 = ZERO
    """Of the feet, as drawn."""
    yaw: float = 0.0
    view: tuple[float, float] = (0.0, 0.0)
    velocity: Vec3 = ZERO
    grounded: bool = True
    accelerating: bool = False
    stance: StanceName = "stand"
    traversal: tuple[Literal["vault", "climb"], float] | None = None
    """The vault or climb, and how far through it the character is, from 0 to 1."""
    montage: tuple[str, float] | None = None
    """The montage's name, and how far through it the character is."""
    reloading: bool = False
    posture: Posture | None = None
    """With one, the figure keeps to its hitboxes."""


class Locomotion(NamedTuple):
    before: Motion
    stances: Stack[StanceName] = ()
    cycles: Stack[Cycle | None] = (Blended(None),)
    gait: str = ""
    direction: Direction = "forward"
    phase: float = 0.0
    """All cycles share it, so the feet stay in step through a blend."""
    heading: Vec3 = ZERO
    """The way that the figure goes, in the root's axes."""
    air: Stack[KeyedClip | None] = (Blended(None),)
    """A fall, a vault or a climb."""
    accents: tuple[Blended[KeyedClip], ...] = ()
    """Jumps, landings and stops. Each is added in full until it ends."""
    notifies: tuple[str, ...] = ()
    """Those that the last step passed."""


def locomote(rig: RigFile, state: Locomotion, motion: Motion, root_yaw: float, seconds: float) -> Locomotion:
    settings, amount = rig.locomotion, seconds / rig.locomotion.blend
    speed = math.hypot(motion.velocity[0], motion.velocity[1])
    on_foot = motion.grounded and motion.traversal is None
    gait, direction, phase, heading = state.gait, state.direction, state.phase, state.heading
    notifies: list[str] = []

    if on_foot and speed >= settings.least_speed:
        angle = wrap(math.degrees(math.atan2(motion.velocity[1], motion.velocity[0])) - root_yaw)
        gait, direction = _gait(rig, motion.stance, speed, gait), _direction(settings, angle, direction)
        cycle = rig.cycles[motion.stance, gait, direction]
        cycles = fade(state.cycles, cycle, amount)
        way = (math.cos(math.radians(angle)), math.sin(math.radians(angle)), 0.0)
        heading = lerp(heading, way, ease(seconds, settings.heading_rate))
        if motion.posture is None or motion.stance == "prone":
            start, phase = phase, phase + speed * seconds / cycle.stride
        else:  # the hitboxes set the pace
            start = phase if state.cycles[-1].what else motion.posture.phase
            phase = start + (motion.posture.phase - start) % 1
        notifies += cycle.clip.passed(start, phase)
    else:
        cycles = fade(state.cycles, None, amount)

    if motion.traversal is not None:
        air = fade(state.air, rig.clips[motion.traversal[0]], amount, motion.traversal[1])
    else:
        air = fade(state.air, None if on_foot else rig.clips["fall"], amount)

    accents = []
    for keyed, weight, part in state.accents + _new_accent(rig, state, motion, cycles[-1].what is None):
        after = min(1.0, part + seconds / keyed.length)
        notifies += keyed.clip.passed(part, after)
        if after < 1:
            accents.append(Blended(keyed, weight, after))

    if motion.posture is None:
        stances = fade(state.stances, motion.stance, seconds / settings.stance_blend)
    else:
        stances = tuple([Blended(*it) for it in zip(STANCES, motion.posture[:3], strict=True) if it[1]])
    return Locomotion(
        motion, stances, cycles, gait, direction, phase % 1, heading, air, tuple(accents), tuple(notifies)
    )


def _gait(rig: RigFile, stance: StanceName, speed: float, last: str) -> str:
    gaits, margin = rig.stances[stance].gaits, rig.locomotion.gait_hysteresis
    return min(gaits, key=lambda name: abs(gaits[name].speed - speed) - margin * (name == last))


def _direction(settings: LocomotionSettings, angle: float, last: Direction) -> Direction:
    margin = settings.hysteresis
    if abs(angle) <= settings.forward_within + (margin if last == "forward" else -margin):
        return "forward"
    if abs(angle) >= settings.backward_beyond - (margin if last == "backward" else -margin):
        return "backward"
    return "left" if angle > 0 else "right"


def _new_accent(
    rig: RigFile, state: Locomotion, motion: Motion, still: bool
) -> tuple[Blended[KeyedClip], ...]:
    before, settings = state.before, rig.locomotion
    if motion.traversal is not None:
        return ()
    upright = float(motion.stance != "prone")
    if motion.grounded and (not before.grounded or before.traversal is not None):
        return (
            Blended(rig.clips["land"], upright * min(1.0, abs(before.velocity[2]) / settings.hard_landing)),
        )
    if before.grounded and not motion.grounded and motion.velocity[2] >= settings.jump_speed:
        return (Blended(rig.clips["jump"], upright),)
    last = state.cycles[-1]
    if motion.grounded and still and last.what is not None:
        return (Blended(rig.clips["stop"], upright * last.weight),)
    return ()
