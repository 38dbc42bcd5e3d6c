"""A scenario's levels. `gas.scene` is imported only for one that has some, since it needs Panda3D."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gas._base.errors import GasError, suggest
from gas._core.system import AbilitySystem
from gas.lab.scenario.model import Scenario

if TYPE_CHECKING:
    from gas.scene import Levels, Thing


class Absent(GasError):
    """An actor is not on a machine at this moment. That can depend on the network, so it is no `FileError`."""


def level_paths(scenario: Scenario) -> list[Path]:
    return [scenario.place.path.parent / entry.replace("\\", "/") for entry in scenario.level]


def load_levels(scenario: Scenario, uses: Iterable[object]) -> Levels:
    """The levels that `level` lists. A mistake inside one is blamed on that file."""
    place = scenario.place / "level"
    with place:
        from gas.scene import Levels, load_level
    paths = level_paths(scenario)
    for number, (entry, path) in enumerate(zip(scenario.level, paths, strict=True)):
        if not os.path.isfile(path):
            folder = scenario.place.path.parent
            beside = [it.relative_to(folder).as_posix() for it in sorted(folder.glob("levels/*.toml"))]
            where = place / number if len(paths) > 1 else place
            raise where.error(f"there is no file {entry!r}{suggest(entry, beside)}")
    return Levels(*map(load_level, paths), uses=uses)


def placed_names(levels: Levels) -> Iterator[str]:
    """The platforms, bodies and actors of every level."""
    for file in (level._file for level in levels):
        yield from (entry.name for entries in (file.platform, file.body, file.actor) for entry in entries)


def thing_of(system: AbilitySystem) -> Thing:
    """An actor's thing, or its pawn."""
    from gas.scene import Scene

    thing = Scene.of(system).thing(system)
    if thing is None:
        raise Absent(f"{system.name} {'has no pawn or place' if system.alive else 'is despawned'}")
    return thing
