"""The boxes of all that a shot can meet, kept as arrays for the broad phase."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from abilities.ballistics.broad_phase import Floats
from abilities.ballistics.shields import Shields
from gas.scene import Bounds, Level, Scene


class Obstacles:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._made_from: tuple[Level | None, Sequence[Bounds]] = (None, ())
        self._still = _as_array(())

    def boxes(self, rewind: float) -> Floats:
        """Each covers where its obstacle has been in the last `rewind` seconds."""
        scene = self._scene
        resting, moving = scene.boxes("shot", rewind)
        if self._made_from[0] is not scene.level or self._made_from[1] is not resting:
            self._made_from = (scene.level, resting)
            solids = (solid.bounds for solid in scene.level.solids if "shot" in solid.blocks)
            self._still = _as_array([*solids, *resting])
        return np.concatenate((self._still, _as_array(moving + scene.part(Shields).bounds())), axis=2)


def _as_array(boxes: Sequence[Bounds]) -> Floats:
    return np.array(boxes, dtype=np.float64).reshape(-1, 2, 3).transpose(1, 2, 0)
