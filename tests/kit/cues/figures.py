"""Run the animation with no world."""

import math
import tempfile
from pathlib import Path

import cues
from cues.animation import animate, evaluate
from cues.body import pose_body
from cues.holding import hold_of
from cues.locomotion import Motion
from cues.skeleton import BONES
from gas.scene.vectors import direction, dot, rotate, scale, step

RIG = cues.RIG._file


def edited_rig(old, new):
    """The kit's own, as a game would copy and change it."""
    text = (Path(cues.__file__).parent / "data" / "rig.toml").read_text("utf-8")
    assert old in text
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rig.toml")
        path.write_text(text.replace(old, new), "utf-8")
        return cues.load_rig(path)


def going(speed, angle=0, **others):
    return Motion(velocity=scale(direction(angle), speed), accelerating=True, **others)


def play(motion, seconds, state=None, fps=60):
    """The state after each frame of a figure that keeps up one motion."""
    states = []
    for frame in range(1, round(seconds * fps) + 1):
        moved = motion._replace(position=step(motion.position, motion.velocity, frame / fps))
        state = animate(RIG, state, moved, 1 / fps)
        states.append(state)
    return states


def settled(motion):
    return play(motion, 1)[-1]


def body_of(state, layer="rifle", **lift):
    return pose_body(RIG, state, evaluate(RIG, state), hold_of(RIG.layers[layer]), **lift)


def bone(body, name):
    return body.bones[BONES.index(name)]


def pointing(transform):
    return rotate((1, 0, 0), transform.rotation)


def degrees_between(a, b):
    return math.degrees(math.acos(max(-1, min(1, dot(a, b)))))


def figure_of(frame, name="alice"):
    """Her newest figure."""
    return max((it for it in frame.figures if it.pawn.actor.name.startswith(name)), key=lambda it: it.id)


def sounds(frames, start=""):
    return [sound for frame in frames for sound in frame.sounds if sound.name.startswith(start)]
