"""Calls on a scene and on its things, recorded and made again. It is imported only for a run with levels."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any, cast

from gas._base.errors import DataError, UsageError
from gas._core.system import AbilitySystem
from gas._core.world import World
from gas.lab.blame import public_name
from gas.lab.interception import Address, Interceptor
from gas.lab.recorder.steps import METHODS, SETTERS
from gas.scene import Placed, Scene, Thing


def watch_scene(recorder: Interceptor, machine: int, world: World) -> Scene:
    """Record the making of a scene's parts, and the calls on its things."""
    scene = Scene.of(world)
    part = scene.part

    def recorded_part(kind: Callable[[Scene], object]) -> object:
        """A part is the game's own code, whoever asks for it first, and so are the listeners that it makes."""
        if kind in scene._parts:
            return part(kind)
        return recorder.call(Address("scene", "part", machine), lambda name: part(kind), _name_of(kind))

    @functools.cache
    def recorded_kind(kind: Any) -> type[Thing]:
        names = (name for name in METHODS["thing"] if hasattr(kind, name))
        return type(kind.__name__, (kind,), {it: _recorded(recorder, machine, kind, it) for it in names})

    vars(scene)["part"] = recorded_part
    _on_thing(scene, lambda thing: setattr(thing, "__class__", recorded_kind(cast(Any, type(thing)))))
    return scene


def remember_things(things: dict[AbilitySystem, Any], world: World) -> None:
    """A scene forgets a thing that is despawned, but a later call can still name it."""
    _on_thing(Scene.of(world), lambda thing: things.__setitem__(thing.actor, thing))


def make_part(world: World, name: str) -> None:
    """A file must not choose what runs, so this is only for a loaded class that says it is made of a scene."""
    home = name.partition(":")[0]
    modules = [
        it
        for known, it in list(sys.modules.items())
        if public_name(known).split(".")[0] == home.split(".")[0]
    ]
    for kind in (it for module in reversed(modules) for it in list(getattr(module, "__dict__", {}).values())):
        if isinstance(kind, type) and _name_of(kind) == name:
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


def _on_thing(scene: Scene, callback: Callable[[Thing], object]) -> None:
    add = scene._state.add

    def noted(thing: Thing) -> None:
        callback(thing)
        add(thing)

    vars(scene._state)["add"] = noted


def _recorded(recorder: Interceptor, machine: int, kind: type[Thing], name: str) -> object:
    member = getattr(kind, name)
    method = member.fset if name in SETTERS else member

    def recorded(self: Thing, /, *arguments: Any, **keywords: Any) -> Any:
        address = Address("thing", name, machine, self.actor.id)
        return recorder.call(address, method.__get__(self), *arguments, **keywords)

    return member.setter(recorded) if name in SETTERS else recorded


def _name_of(kind: object) -> str:
    """A class that has been renamed or moved gives the name that recordings know it by as `recorded_as`."""
    own = f"{public_name(getattr(kind, '__module__', ''))}:{getattr(kind, '__qualname__', '')}"
    return str(getattr(kind, "__dict__", {}).get("recorded_as", own))
