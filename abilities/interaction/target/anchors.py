"""Where a target is: its thing in the scene, and the anchor to which range and sight are measured."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Protocol

import gas
from abilities.interaction.settings import TargetSettings
from gas.files import look_up
from gas.scene import Scene, Thing
from gas.scene.vectors import ZERO, Vec3, add, rotate


class _Target(Protocol):
    @property
    def owner(self) -> gas.AbilitySystem: ...
    @property
    def settings(self) -> TargetSettings: ...
    @property
    def points(self) -> Mapping[str, Vec3]: ...


class Locator:
    """Finds one target's thing and anchor on this machine."""

    def __init__(self, target: _Target) -> None:
        self._target, self._actor, self._scene = target, target.owner, Scene.of(target.owner)
        self._last_thing: Thing | None = None
        self._anchor_actor: gas.AbilitySystem | None = None

    def thing(self) -> Thing:
        """It is looked up each time, since an actor gets a new one when it respawns or comes back into view."""
        self._last_thing = self._scene.thing(self._actor) or self._last_thing
        if self._last_thing is None:
            raise gas.UsageError(f"{self._actor.name} is nowhere; make an interactable with scene.spawn")
        return self._last_thing

    def anchor(self) -> Vec3:
        settings, thing = self._target.settings, self.thing()
        offset = look_up(self._target.points, settings.anchor) if settings.anchor else None
        if offset is None and settings.anchor_actor:
            if self._anchor_actor is None or not (self._anchor_actor.alive and self._anchor_actor.in_view):
                self._anchor_actor = named(self._actor.world, settings.anchor_actor)
            if self._anchor_actor is not None:
                return (self._scene.thing(self._anchor_actor) or thing).position
        offset = offset or settings.anchor_offset
        return thing.position if offset == ZERO else add(thing.position, rotate(offset, thing.rotation))


def named(world: gas.World, name: str) -> gas.AbilitySystem | None:
    return look_up({actor.name: actor for actor in reversed(world.actors)}, name)
