"""The inside of `Levels`: what the scenes of all machines read, and none changes."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from gas._base.errors import UsageError, suggest
from gas._definitions.effect import Effect
from gas.scene.entities import Entities, Entity
from gas.scene.level import Level, Placed, Spawn


class LevelSet(NamedTuple):
    by_name: dict[str, Level]
    placed: dict[str, tuple[Placed, ...]]
    """For each level, its actors with their settings read."""
    effects: dict[str, Effect]
    """Those that volumes name."""
    spawners: dict[str, Callable[[Any, Placed, Any], object]]
    """For each kind of actor, the function of its `Placeable`."""

    def spawn_point(self, entities: Entities, name: str, but: Entity | None = None) -> Spawn:
        """Of those with the name in the present level, the one farthest from any pawn."""
        known = [spawn.name for level in self.by_name.values() for spawn in level.spawns]
        wanted, spawns = name.casefold(), entities.level.spawns
        if name and wanted not in map(str.casefold, known):
            raise UsageError(f"no level has a spawn point {name!r}{suggest(name, known)}")
        pawns = (it for it in entities.grid.dynamic if it.build.pawn and it is not but)
        others = [pawn.position for pawn in pawns if "move" in pawn.blocks]
        choices = [spawn for spawn in spawns if spawn.name.casefold() == wanted] or spawns
        return max(choices, key=lambda it: min((math.dist(it.at, other) for other in others), default=0.0))
