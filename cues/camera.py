"""The camera: a stack of modes that blend, and a shake on top."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import attrs

from attributes import DeathCamera
from cues.blending import Stack, smooth
from cues.frame import Camera, Mode
from cues.settings import CameraSettings
from gas.scene.vectors import (
    UP,
    Rotation,
    Vec3,
    angles_of,
    blend,
    combine,
    direction,
    lerp,
    rotation,
    step,
    sub,
)


class Shake(NamedTuple):
    degrees: float = 0.0
    time: float = 0.0


def blend_modes(stack: Stack[Mode], views: Mapping[Mode, Camera]) -> Camera:
    """Each mode's view is laid over those below it, so one that is cut short leaves no jump."""
    camera, total = views[stack[0].what], stack[0].weight
    for mode, weight, _ in stack[1:]:
        total += weight
        view, part = views[mode], smooth(weight / total)
        camera = Camera(
            lerp(camera.position, view.position, part),
            blend(camera.rotation, view.rotation, part),
            camera.field_of_view + (view.field_of_view - camera.field_of_view) * part,
            mode,
        )
    return camera


def zoomed(field_of_view: float, magnification: float) -> float:
    return 2 * math.degrees(math.atan(math.tan(math.radians(field_of_view) / 2) / magnification))


def watching_from(settings: DeathCamera, body: Vec3, yaw: float) -> Vec3:
    """Behind and above a body whose player last looked along `yaw`."""
    return step(step(body, direction(yaw), -settings.distance), UP, settings.height)


def looking_at(position: Vec3, target: Vec3) -> Rotation:
    return rotation(*angles_of(sub(target, position)))


def shake(settings: CameraSettings, state: Shake, added: float, seconds: float) -> Shake:
    left = state.degrees * math.exp(-settings.shake_decay * seconds)
    degrees = min(settings.most_shake, left + added)
    return Shake(degrees, state.time + seconds) if degrees > 1e-3 else Shake()


def shaken(settings: CameraSettings, camera: Camera, state: Shake) -> Camera:
    if not state.degrees:
        return camera
    angles = (state.degrees * math.sin(math.tau * it * state.time) for it in settings.shake_frequencies)
    return attrs.evolve(camera, rotation=combine(camera.rotation, rotation(*angles)))
