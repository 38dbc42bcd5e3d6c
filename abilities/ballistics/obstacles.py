"""All that a shot can meet, as boxes for the broad phase."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Final, TypeAlias

import numpy as np

from abilities.ballistics.broad_phase import Floats, boxes_of, near_pairs, turned_boxes_of
from abilities.ballistics.flights import Substeps
from abilities.ballistics.shields import Shields
from abilities.ballistics.shots import Shot
from gas.scene import Level, Scene, Solid, Thing

Candidates: TypeAlias = list[Thing | Solid]

_FEW: Final = 8
"""For up to this many bullets, asking the scene about each is quicker than the broad phase."""


class Obstacles:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._fixed_for: tuple[object, object] = (None, None)
        self._fixed: tuple[Candidates, Floats] = ([], boxes_of(()))
        self._gathered_for: tuple[float, float] | None = None
        self._found: tuple[Candidates, Floats] = self._fixed

    def near(
        self, substeps: Substeps, shots: Sequence[Shot], rewind: float
    ) -> Mapping[int, Candidates | None]:
        """The bullets that may meet something, oldest first, each with all that it passes.

        None stands for everything. A thing counts wherever it has been in the last `rewind` seconds.
        """
        if len(substeps.bullets) <= _FEW:
            return dict.fromkeys(substeps.bullets.tolist())
        candidates, boxes = self._gather(rewind)
        segments, met = near_pairs(substeps.starts, substeps.ends, substeps.radii, boxes)
        near: dict[int, Candidates] = {}
        for bullet, box in sorted(zip(substeps.bullets[segments].tolist(), met.tolist(), strict=True)):
            if box >= len(candidates):
                near.setdefault(bullet, [])  # a shield, which stops nothing
            elif isinstance(it := candidates[box], Solid) or it.actor not in shots[bullet].ignore:
                near.setdefault(bullet, []).append(it)
        return near

    def _gather(self, rewind: float) -> tuple[Candidates, Floats]:
        """The candidates and their boxes, then the shields' boxes. One result serves all the substeps of a tick."""
        scene = self._scene
        if self._gathered_for != (scene.world.time, rewind):
            self._gathered_for = (scene.world.time, rewind)
            resting, moving = scene.boxes("shot", rewind)
            if self._fixed_for[0] is not scene.level or self._fixed_for[1] is not resting:
                solids, turned = _solids_of(scene.level)
                boxes = np.concatenate((turned, boxes_of(list(resting.values()))), axis=1)
                self._fixed_for, self._fixed = (scene.level, resting), ([*solids, *resting], boxes)
            changing = boxes_of([*moving.values(), *scene.part(Shields).bounds()])
            self._found = [*self._fixed[0], *moving], np.concatenate((self._fixed[1], changing), axis=1)
        return self._found


@functools.lru_cache(maxsize=4)
def _solids_of(level: Level) -> tuple[list[Solid], Floats]:
    solids = [solid for solid in level.solids if "shot" in solid.blocks]
    return solids, turned_boxes_of(solids)
