"""A scene as the core and the network see it: the `LiveSpace` that hears of actors, and sends poses."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any

from gas._base.errors import UsageError
from gas._core.cues.cue import Vector
from gas._core.peers import Peer
from gas._core.results import DONE, Result
from gas._core.scenery import Poses
from gas._core.snapshot import State
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Member
from gas._movement.effects import InVolume
from gas.scene.avatar import Avatar
from gas.scene.entities import Body, Build, Entities, Hinge
from gas.scene.level_space import LevelSpace
from gas.scene.pawn_entity import PawnEntity
from gas.scene.places import AvatarPlace
from gas.scene.routes import Route
from gas.scene.saving import SceneLoad, save_scene
from gas.scene.scene import populate
from gas.scene.shapes import Ball, Box, Capsule, Ramp
from gas.scene.state import Venue

DEFINITIONS = (Venue, Avatar, Body, Build, Hinge, Route, InVolume, Box, Ramp, Ball, Capsule)
"""What a scene adds to a game's catalog. The wire and stored files name these classes and their fields."""

_ANYWHERE = object()
"""The place in a version 1 save: an avatar keeps its pawn, or gets one if it has none."""


class LiveScene(LevelSpace):
    # Actors

    def begin(self) -> None:
        self.scene.world.spawn("level", [Venue(level=(self.scene.level.name, 0))])
        populate(self.scene, self.state)

    def sync(self, system: AbilitySystem) -> None:
        self.state.sync(system)

    def leave(self, system: AbilitySystem) -> None:
        self.state.remove(system)

    def principal(self, system: AbilitySystem) -> AbilitySystem:
        entity = self.state.entities.by_id.get(system.id)
        return system if entity is None else entity.target

    def body_of(self, system: AbilitySystem) -> object:
        return self.scene.thing(system)

    def possessed_by(self, system: AbilitySystem) -> AbilitySystem | None:
        pawn = self.state.possessed.get(system)
        return None if pawn is None else pawn.actor

    def moved(self) -> Iterable[tuple[AbilitySystem, Vector]]:
        now = self.state.timing.clock.now
        for entity in self.state.entities.grid.dynamic:
            yield entity.actor, (place := entity.aim_point(now, 0))
            if entity.target is not entity.actor:
                yield entity.target, place

    def definitions(self) -> Iterable[object]:
        return (*DEFINITIONS, *self.state.levels.effects.values())

    def omit(self, system: AbilitySystem, state: State) -> None:
        if system in self.state.movers:
            self.state.movers[system].effects.omit(state)

    def place_of(self, system: AbilitySystem) -> object:
        return AvatarPlace.of(self.state, system) if system in self.state.movers else None

    def read_place(self, data: Any) -> object:
        return _ANYWHERE if data is None else AvatarPlace.read(data)

    def loaded(self, system: AbilitySystem, place: object) -> None:
        state = self.state
        if system in state.movers:
            effects = state.movers[system].effects
            effects.forget(still_in=effects.volumes)
        state.sync(system)
        if system in state.movers and isinstance(place, AvatarPlace):
            place.put(state, system)
        elif system in state.movers and place is _ANYWHERE and state.possessed[system] is None:
            state.restart(system)

    def save(self, encode: Callable[[object], object]) -> object:
        return save_scene(self.scene, self.state, encode)

    def read(self, data: Any, ids: Container[int], decode: Callable[[object], Any]) -> SceneLoad:
        return SceneLoad(self.scene, self.state, data, ids, decode)

    def steer(self, system: AbilitySystem, changes: Mapping[str, float]) -> Result:
        if system not in self.state.movers:
            raise UsageError(f"{system.name} has no pawn to steer; give it a gas.scene.Avatar set")
        self.state.movers[system].steer(changes)
        return DONE

    def obey(self, system: AbilitySystem, steering: int) -> None:
        if system in self.state.movers:
            self.state.movers[system].receive_controls(steering)

    def release(self, system: AbilitySystem) -> None:
        if system in self.state.movers:
            self.state.movers[system].release()

    # The network

    @property
    def reporting(self) -> Entities:
        return self.state.entities

    def end_tick(self) -> None:
        self.reporting.end_tick()

    def poses(self) -> Poses | None:
        return self.reporting.poses()

    def present(self, system: AbilitySystem) -> Mapping[Member[Any], object]:
        entity = self.reporting.by_id.get(system.id)
        is_stale = entity is not None and (entity.build.pawn or entity in self.reporting.moving)
        return {Body.rest: entity.arrival_rest()} if entity is not None and is_stale else {}

    def introduced(self, system: AbilitySystem, viewer: Peer) -> None:
        if isinstance(entity := self.reporting.by_id.get(system.id), PawnEntity):
            entity.introduce(viewer.name)

    def hear(self, datagram: Sequence[Any]) -> None:
        self.reporting.hear(datagram)
