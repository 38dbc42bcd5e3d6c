"""All that a shot can meet, as boxes for the broad phase."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from abilities.ballistics.broad_phase import Floats, Indices, boxes_of, entries, near_pairs, turned_boxes_of
from abilities.ballistics.flights import Flights, Substeps
from abilities.ballistics.shields import Shields
from abilities.ballistics.shots import Shot
from gas.scene import Box, Level, Scene, Solid, Thing

Candidates: TypeAlias = list[Thing | Solid]

_FEW: Final = 8
"""For up to this many bullets, asking the scene about each is quicker than the broad phase."""


class Obstacles:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._fixed_for: tuple[object, object] = (None, None)
        self._fixed: tuple[Candidates, Floats] = ([], boxes_of(()))
        self._gathered_for: tuple[float, tuple[float, float]] | None = None
        self._found: tuple[Candidates, Floats] = self._fixed

    def near(
        self, substeps: Substeps, flights: Flights[Shot], rewinds: tuple[float, float]
    ) -> Mapping[int, Candidates | None]:
        """The bullets that may meet something, oldest first, each with all that it passes.

        None stands for everything. A thing counts wherever it was between the least and the most of `rewinds`.
        """
        if len(substeps.bullets) <= _FEW:
            return dict.fromkeys(substeps.bullets.tolist())
        (candidates, boxes), shots = self._gather(rewinds), flights.payloads
        segments, met = near_pairs(substeps.starts, substeps.ends, substeps.radii, boxes)
        if len(segments) > _FEW and not self._scene.world.shows_cues:
            left = ~self._stop_at_walls(substeps, flights, segments, met)
            segments, met = segments[left], met[left]
        near: dict[int, Candidates] = {}
        for bullet, box in sorted(zip(substeps.bullets[segments].tolist(), met.tolist(), strict=True)):
            if box >= len(candidates):
                near.setdefault(bullet, [])  # a shield, which stops nothing
            elif isinstance(it := candidates[box], Solid) or it.actor not in shots[bullet].ignore:
                near.setdefault(bullet, []).append(it)
        return near

    def _stop_at_walls(
        self, substeps: Substeps, flights: Flights[Shot], segments: Indices, met: Indices
    ) -> NDArray[np.bool_]:
        """Settle the plain bullets that pass only the level's boxes, and say which pairs those were.

        On a dedicated server they are most of all, and nothing comes of them but their end.
        """
        is_wall, shots = _solids_of(self._scene.level)[2], flights.payloads
        is_plain = np.array([shots[it].projectile.is_plain for it in substeps.bullets[segments].tolist()])
        needs_the_scene = np.zeros(len(substeps.bullets), dtype=bool)
        needs_the_scene[segments[~(is_plain & is_wall.take(met, mode="clip"))]] = True
        settled: NDArray[np.bool_] = ~needs_the_scene[segments]
        segments, boxes = segments[settled], self._found[1].take(met[settled], axis=1)
        shares = np.full(len(substeps.bullets), np.inf)
        ends = substeps.starts.take(segments, axis=1), substeps.ends.take(segments, axis=1)
        np.minimum.at(shares, segments, entries(*ends, boxes))
        struck = (shares <= 1).nonzero()[0]
        flights.stop_all(substeps.bullets[struck], shares[struck])
        for bullet in substeps.bullets[struck].tolist():
            shots[bullet].landed = True
        return settled

    def _gather(self, rewinds: tuple[float, float]) -> tuple[Candidates, Floats]:
        """The candidates and their boxes, then the shields' boxes. One result serves all the substeps of a tick."""
        scene = self._scene
        if self._gathered_for != (scene.world.time, rewinds):
            self._gathered_for = (scene.world.time, rewinds)
            resting, moving = scene.boxes("shot", rewinds[1], least=rewinds[0])
            if self._fixed_for[0] is not scene.level or self._fixed_for[1] is not resting:
                solids, turned, _ = _solids_of(scene.level)
                boxes = np.concatenate((turned, boxes_of(list(resting.values()))), axis=1)
                self._fixed_for, self._fixed = (scene.level, resting), ([*solids, *resting], boxes)
            changing = boxes_of([*moving.values(), *scene.part(Shields).bounds()])
            self._found = [*self._fixed[0], *moving], np.concatenate((self._fixed[1], changing), axis=1)
        return self._found


@functools.lru_cache(maxsize=4)
def _solids_of(level: Level) -> tuple[list[Solid], Floats, NDArray[np.bool_]]:
    """With them come their boxes, and whether each box is exact. One more False stands for all things."""
    solids = [solid for solid in level.solids if "shot" in solid.blocks]
    exact = [isinstance(it.shape, Box) and it.rotation[1] == it.rotation[2] == 0 for it in solids]
    return solids, turned_boxes_of(solids), np.array([*exact, False])
