"""A scene as the core and the network see it: the `LiveSpace` that hears of actors, and sends poses."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import Any

from gas._base.clock import FLICKS
from gas._base.errors import DataError, UsageError
from gas._core.peers import Peer
from gas._core.results import DONE, Result
from gas._core.snapshot import State
from gas._core.system import AbilitySystem
from gas._movement.datagrams import Report, into_datagrams
from gas.scene.avatar import Avatar
from gas.scene.entities import Body, Build, Hinge
from gas.scene.level_space import LevelSpace
from gas.scene.places import AvatarPlace
from gas.scene.routes import Route
from gas.scene.saving import SceneLoad, save_scene
from gas.scene.scene import populate
from gas.scene.shapes import Ball, Box, Capsule, Ramp
from gas.scene.state import Venue
from gas.scene.volumes import InVolume

DEFINITIONS = (Venue, Avatar, Body, Build, Hinge, Route, InVolume, Box, Ramp, Ball, Capsule)
"""What a scene adds to a game's catalog. The wire and stored files name these classes and their fields."""

_ANYWHERE = object()
"""The place in a version 1 save: an avatar keeps its pawn, or gets one if it has none."""


class LiveScene(LevelSpace):
    """A datagram is [tick, reports of the player's own moves, then an actor's id and a pose for each thing]."""

    # Actors

    def begin(self) -> None:
        self.scene.world.spawn("level", [Venue(level=(self.scene.level.name, 0))])
        populate(self.scene, self.state)

    def sync(self, system: AbilitySystem) -> None:
        self.state.sync(system)

    def leave(self, system: AbilitySystem) -> None:
        self.state.remove(system)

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

    def datagrams(self, players: Sequence[Peer], room: int) -> Iterator[tuple[Peer, Sequence[object]]]:
        timing = self.state.timing
        entities, now = self.state.entities.record(), timing.clock.now
        if now % timing.interval:
            return
        poses = [(it.target._actor.peer, Report.of(it.id, it.packed())) for it in entities]
        moves: dict[Peer, list[object]] = {}
        for mover in self.state.movers.values() if not now % timing.delay else ():
            if mover.actor.peer is not None and mover.pawn is not None and (report := mover.report_due()):
                moves.setdefault(mover.actor.peer, []).append((mover.actor.id, *report))
        tick, turn = now // timing.tick, now // timing.interval
        for player in players:
            others = [pose for owner, pose in poses if owner is not player]
            for datagram in into_datagrams(tick, moves.get(player, ()), others, room, turn):
                yield player, datagram

    def hear(self, datagram: Sequence[Any]) -> None:
        state, (tick, moves, *poses) = self.state, datagram
        time = int(tick) * state.timing.tick
        if time > state.timing.clock.now + 60 * FLICKS:
            raise DataError("its poses are of the far future")
        for actor, *report in moves:
            if (system := state.runtime.actors.front(actor)) in state.movers:
                state.movers[system].receive(report)
        for actor, pose in zip(poses[::2], poses[1::2], strict=True):
            if (entity := state.entities.by_id.get(actor)) is not None:
                entity.receive(time, pose, held=False)
                if entity not in state.entities.active:
                    state.entities.refresh(entity)
