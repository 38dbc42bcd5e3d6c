"""A scene as a `Space` to aim in."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from gas._base.clock import FLICKS, to_flicks
from gas._core.cues.cue import Vector
from gas._core.effects.spec import Hit
from gas._core.system import AbilitySystem
from gas.scene.entities import Entity
from gas.scene.scene import Scene
from gas.scene.solids import around
from gas.scene.state import SceneState
from gas.scene.vectors import step, vec3

_DEEPEST = 10_000.0
"""How far below an aim the ground is looked for."""


class LevelSpace:
    """A player stands for the pawn that it possesses, and is at that pawn's eye."""

    precision = 3.0

    def __init__(self, state: SceneState) -> None:
        self.state, self.scene = state, Scene(state)
        self._viewer: AbilitySystem | None = None
        self._rewind = 0

    def position(self, actor: AbilitySystem) -> Vector | None:
        entity = self.state.entity_of(actor)
        return None if entity is None else entity.aim_point(*self._when(entity))

    def near(self, asker: AbilitySystem, centre: Vector, radius: float) -> Iterable[AbilitySystem]:
        point = vec3(centre)
        touching = [
            entity.target
            for entity in self.state.entities.grid.within(around(point, point, (radius, radius, radius)))
            if math.dist(entity.nearest(point, *self._when(entity)), point) <= radius
        ]
        return sorted(touching, key=lambda actor: actor.id)

    def nearest(self, actor: AbilitySystem, point: Vector) -> Vector:
        entity = self.state.entity_of(actor)
        assert entity is not None
        return entity.nearest(vec3(point), *self._when(entity))

    def trace(self, asker: AbilitySystem, start: Vector, end: Vector) -> Hit | None:
        return self._first(asker, start, end, [asker])

    def wall(self, asker: AbilitySystem, start: Vector, end: Vector) -> Hit | None:
        """A door or a crate is cover too."""
        return self._first(asker, start, end, self._characters())

    def ground(self, point: Vector) -> Vector | None:
        x, y, z = point
        above, below, rewind = (x, y, z + 1), (x, y, z - _DEEPEST), self._rewind / FLICKS
        floor = self.scene.trace(above, below, "move", ignore=self._characters(), rewind=rewind)
        return floor.point if floor is not None and floor.normal[2] > 0.5 else None

    def gaze(self, actor: AbilitySystem, reach: float) -> Vector | None:
        if (pawn := self.scene.pawn(actor)) is None:
            return None
        contact = self.scene.trace(pawn.eye, step(pawn.eye, pawn.forward, reach), ignore=[actor])
        return step(pawn.eye, pawn.forward, reach if contact is None else max(0.01, contact.distance - 0.01))

    def shown_time(self) -> int:
        """If poses are late, the client is still drawing the last that came, so this is their time."""
        drawn = self.state.timing.last_tick() - self.state.timing.delay
        return min(drawn, max((entity.track_end for entity in self.state.entities.active), default=drawn))

    @contextmanager
    def rewinding(self, viewer: AbilitySystem, time: int) -> Iterator[None]:
        self._viewer, self._rewind = viewer, self.state.timing.clock.now - time
        try:
            yield
        finally:
            self._viewer, self._rewind = None, 0

    def _when(self, entity: Entity) -> tuple[int, int]:
        """The time and the rewind at which to look at it. The viewer's own pawn is not rewound."""
        rewind = 0 if entity.target is self._viewer else entity.rewind_for(self._viewer, self._rewind)
        return self.state.timing.timeline_now(), rewind

    def _first(
        self, asker: AbilitySystem, start: Vector, end: Vector, ignore: list[AbilitySystem]
    ) -> Hit | None:
        rewind = to_flicks(self.scene.rewind_for(asker)) if self._viewer is None else self._rewind
        contact = self.scene.trace(vec3(start), vec3(end), ignore=ignore, rewind=rewind / FLICKS)
        return None if contact is None else contact.hit

    def _characters(self) -> list[AbilitySystem]:
        return [pawn.actor for pawn in self.state.pawns()]
