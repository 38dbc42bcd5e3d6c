"""Figures that are hard to see are posed less often. In between, the last pose goes along with the pawn."""

from __future__ import annotations

import math

from cues.frame import Camera, Figure, Held
from cues.settings import DetailSettings
from cues.transforms import Transform
from gas.scene.vectors import Vec3, add, dot, rotate, sub


def pose_interval(settings: DetailSettings, camera: Camera | None, position: Vec3) -> float:
    if camera is None:
        return 0.0
    away = sub(position, camera.position)
    if dot(away, rotate((1.0, 0.0, 0.0), camera.rotation)) < -settings.behind:
        return settings.interval.values[-1]
    return settings.interval(math.hypot(*away) * math.tan(math.radians(camera.field_of_view) / 2))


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
