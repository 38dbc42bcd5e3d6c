"""A scenario's levels or map. Each geometry is imported only for a file that has it, since each needs an extra."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from gas._base.errors import GasError, suggest
from gas._core.cues.cue import Vector
from gas._core.scenery import Scenery
from gas._core.system import AbilitySystem
from gas._definitions.effect import Effect
from gas.files.places import Place
from gas.lab.scenario.model import MapTable, Scenario

_MAPS = (".tmx", ".tmj")


class Absent(GasError):
    """An actor is not on a machine at this moment. That can depend on the network, so it is no `FileError`."""


def level_paths(scenario: Scenario) -> list[Path]:
    return [scenario.place.path.parent / entry.replace("\\", "/") for entry in scenario.level]


def load_levels(scenario: Scenario, uses: Iterable[object]) -> Scenery:
    """The levels or the map that `level` lists. A mistake inside one is blamed on that file."""
    place, paths = scenario.place / "level", level_paths(scenario)
    if any(path.suffix.lower() in _MAPS for path in paths):
        if len(paths) > 1:
            raise place.error("a map goes alone, with no other map or level")
        with place:
            from gas.topdown import load_map
        return load_map(*_existing(scenario), *uses)
    with place:
        from gas.scene import Levels, load_level
    return Levels(*map(load_level, _existing(scenario)), uses=uses)


def _existing(scenario: Scenario) -> list[Path]:
    place, paths, folder = scenario.place / "level", level_paths(scenario), scenario.place.path.parent
    for number, (entry, path) in enumerate(zip(scenario.level, paths, strict=True)):
        if not os.path.isfile(path):
            files = {*folder.glob("levels/*.toml"), *folder.glob("*.tm[xj]"), *folder.glob("*/*.tm[xj]")}
            beside = [it.relative_to(folder).as_posix() for it in sorted(files)]
            where = place / number if len(paths) > 1 else place
            raise where.error(f"there is no file {entry!r}{suggest(entry, beside)}")
    return paths


def build_map(table: MapTable, place: Place, find_effect: Callable[[str, Place], Effect]) -> Scenery:
    with place:
        from gas.topdown import Map, Spawn, Zone
    zones, spawns = [], []
    for number, zone in enumerate(table.zones):
        where = place / "zones" / number
        effect = None if zone.effect is None else find_effect(zone.effect, where / "effect")
        with where / "outline":
            zones.append(Zone(zone.name, zone.outline, effect))
    for number, spawn in enumerate(table.spawns):
        with place / "spawns" / number / "position":
            spawns.append(Spawn(spawn.name, spawn.position))
    with place / "solids":
        Map(solids=table.solids)
    with place / "walls":
        return Map(table.walls, solids=table.solids, zones=zones, spawns=spawns, name=table.name)


def body_of(system: AbilitySystem) -> Any:
    """An actor's thing, its pawn or its walker."""
    scene = system._runtime.geometry.scene
    if scene is None or (body := scene.body_of(system)) is None:
        raise _bodiless(system)
    return body


def position_of(system: AbilitySystem) -> Vector:
    """A pawn's feet, and the centre of anything else."""
    scene = system._runtime.geometry.scene
    assert scene is not None
    position = scene.position(system) if (body := scene.body_of(system)) is None else body.position
    if position is None:
        raise _bodiless(system)
    return position


def _bodiless(system: AbilitySystem) -> Absent:
    return Absent(f"{system.name} {'has no pawn, walker or place' if system.alive else 'is despawned'}")
