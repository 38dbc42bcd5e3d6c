"""A scene's parts, things and entries as the arguments of recorded calls. It is imported only for a run with levels."""

from __future__ import annotations

import inspect
import sys
from typing import Any

from gas._base.errors import DataError, UsageError
from gas._core.system import AbilitySystem
from gas._world import World
from gas.lab.blame import part_name, public_name
from gas.scene import Placed, Scene, Thing


def make_part(world: World, name: str) -> None:
    """A file must not choose what runs, so this is only for a loaded class that says it is made of a scene."""
    home = name.partition(":")[0]
    modules = [
        it
        for known, it in list(sys.modules.items())
        if public_name(known).split(".")[0] == home.split(".")[0]
    ]
    for kind in (it for module in reversed(modules) for it in list(getattr(module, "__dict__", {}).values())):
        if isinstance(kind, type) and part_name(kind) == name:
            start = getattr(kind, "__init__", None)
            parameters = inspect.signature(start).parameters.values() if inspect.isfunction(start) else ()
            if [it.annotation for it in parameters][1:2] in ([Scene], ["Scene"]):
                Scene.of(world).part(kind)
            return


def take_apart(value: object, world: World) -> list[object] | None:
    """A thing is encoded as its actor, and an entry of the level as its index among the level's actors."""
    if isinstance(value, Thing):
        return [value.actor]
    if not isinstance(value, Placed):
        return None
    for index, placed in enumerate(Scene.of(world)._entities.placed):
        if placed is value:
            return [index]
    raise UsageError(f"{value.name} is no entry of the present level")


def put_together(part: AbilitySystem | int, world: World, things: dict[AbilitySystem, Any]) -> object:
    if isinstance(part, int):
        return Scene.of(world)._entities.placed[part]
    if part not in things:
        raise DataError(f"{part.name} has no place in the level now")
    return things[part]
