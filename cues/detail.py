"""Figures that are hard to see are posed less often. In between, the last pose goes along with the pawn."""

from __future__ import annotations

import math

from cues.frame import Camera, Figure, Held
from cues.locomotion import Motion
from cues.settings import DetailSettings
from cues.transforms import Transform
from gas.scene import Posture
from gas.scene.vectors import Vec3, add, dot, rotate, sub, wrap

_MOST_SHIFT, _MOST_TURN = 3.0, 5.0
"""Centimetres that the head may move, and degrees that the figure may turn, before an old pose leaves its hitboxes."""
_MOST_STEP = 10.0
"""Likewise for a foot."""


def pose_interval(settings: DetailSettings, camera: Camera | None, position: Vec3) -> float:
    if camera is None:
        return 0.0
    if is_behind(settings, camera, position):
        return settings.interval.values[-1]
    return settings.interval(
        math.dist(position, camera.position) * math.tan(math.radians(camera.field_of_view) / 2)
    )


def is_behind(settings: DetailSettings, camera: Camera | None, position: Vec3) -> bool:
    if camera is None:
        return False
    return dot(sub(position, camera.position), rotate((1.0, 0.0, 0.0), camera.rotation)) < -settings.behind


def is_stale(posed: Motion, posture: Posture | None, view: tuple[float, float]) -> bool:
    if posture is None or posed.posture is None:
        return False
    turned = max(abs(wrap(view[0] - posed.view[0])), abs(view[1] - posed.view[1]))
    if posture.legs and max(map(math.dist, posture.ankles, posed.posture.ankles)) > _MOST_STEP:
        return True
    return turned > _MOST_TURN or math.dist(posture.head, posed.posture.head) > _MOST_SHIFT


def carried(figure: Figure, by: Vec3) -> Figure:
    ahead, left, up = by
    bones = [Transform((x + ahead, y + left, z + up), turned) for (x, y, z), turned in figure.bones]
    weapon, light = figure.weapon, figure.flashlight
    if weapon is not None:
        weapon = Held(weapon.name, weapon.layer, _moved(weapon.transform, by), add(weapon.muzzle, by))
    return Figure(  # `attrs.evolve` is slower, and most figures come this way in most frames
        figure.id,
        figure.pawn,
        figure.player,
        figure.is_local,
        tuple(bones),
        figure.visible,
        figure.shadow_copy,
        weapon,
        light and _moved(light, by),
        figure.ragdoll,
    )


def _moved(transform: Transform, by: Vec3) -> Transform:
    return Transform(add(transform.position, by), transform.rotation)
