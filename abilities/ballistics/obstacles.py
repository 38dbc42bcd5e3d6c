"""All that a shot can meet, as boxes for the broad phase."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

import numpy as np

from abilities.ballistics.broad_phase import Floats, boxes_of, near_pairs, turned_boxes_of
from abilities.ballistics.flights import Substeps
from abilities.ballistics.shields import Shields
from abilities.ballistics.shots import Shot
from gas.scene import Bounds, Level, Scene, Thing

_FEW: Final = 8
"""For up to this many bullets, asking the scene about each is quicker than the broad phase."""


class Obstacles:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._level: tuple[Level | None, Floats] = (None, boxes_of(()))
        self._resting: tuple[Sequence[Bounds], Floats] = ((), boxes_of(()))
        self._surveyed: tuple[float, float] | None = None
        self._found: tuple[list[Thing], Floats] = ([], boxes_of(()))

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
            if self._level[0] is not scene.level:
                solids = [solid for solid in scene.level.solids if "shot" in solid.blocks]
                self._level = scene.level, turned_boxes_of(solids)
            if self._resting[0] is not resting:
                self._resting = resting, boxes_of(resting)
            changing = boxes_of([*moving.values(), *scene.part(Shields).bounds()])
            self._found = list(moving), np.concatenate((changing, self._resting[1], self._level[1]), axis=1)
        return self._found
