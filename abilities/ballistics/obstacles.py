"""All that a shot can meet, as boxes for the broad phase."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

import numpy as np

from abilities.ballistics.broad_phase import Floats, near_pairs
from abilities.ballistics.flights import Substeps
from abilities.ballistics.shields import Shields
from abilities.ballistics.shots import Shot
from gas.scene import Bounds, Level, Scene, Thing

_FEW: Final = 8
"""For up to this many bullets, asking the scene about each is quicker than the broad phase."""


class Obstacles:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._made_from: tuple[Level | None, Sequence[Bounds]] = (None, ())
        self._still = _as_array(())
        self._surveyed: tuple[float, float] | None = None
        self._found: tuple[list[Thing], Floats] = ([], self._still)

    def near(self, substeps: Substeps, shots: Sequence[Shot], rewind: float) -> dict[int, list[Thing] | None]:
        """The bullets that may meet something, oldest first, each with the moving things that it passes.

        None stands for all of them. A thing counts wherever it has been in the last `rewind` seconds.
        """
        if len(substeps.bullets) <= _FEW:
            return dict.fromkeys(substeps.bullets.tolist())
        things, boxes = self._survey(rewind)
        segments, met = near_pairs(substeps.starts, substeps.ends, substeps.radii, boxes)
        near: dict[int, list[Thing]] = {}
        for bullet, box in sorted(zip(substeps.bullets[segments].tolist(), met.tolist(), strict=True)):
            if box >= len(things):
                near.setdefault(bullet, [])
            elif things[box].actor not in shots[bullet].ignore:
                near.setdefault(bullet, []).append(things[box])
        return dict(near)

    def _survey(self, rewind: float) -> tuple[list[Thing], Floats]:
        """The moving things, and all boxes with theirs first. One survey serves all the substeps of a tick."""
        scene = self._scene
        if self._surveyed != (scene.world.time, rewind):
            self._surveyed = (scene.world.time, rewind)
            resting, moving = scene.boxes("shot", rewind)
            changing = _as_array([*moving.values(), *scene.part(Shields).bounds()])
            self._found = list(moving), np.concatenate((changing, self._still_boxes(resting)), axis=2)
        return self._found

    def _still_boxes(self, resting: Sequence[Bounds]) -> Floats:
        level = self._scene.level
        if self._made_from[0] is not level or self._made_from[1] is not resting:
            self._made_from = (level, resting)
            self._still = _as_array([*(it.bounds for it in level.solids if "shot" in it.blocks), *resting])
        return self._still


def _as_array(boxes: Sequence[Bounds]) -> Floats:
    return np.array(boxes, dtype=np.float64).reshape(-1, 2, 3).transpose(1, 2, 0)
