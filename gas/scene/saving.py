"""A scene's part of a world's save.

The fields that make a scene (`Venue`, `Body`, `Avatar.pawn`) are transient, since one actor's save must not bring
them into another world. A world's save holds them here, with what only the authority knows: exact poses, motions and
the state of rigid bodies.

A builder leaves listeners and plain Python state on what it spawns, and no save holds those. So the actors of a
level's entry stay as they are only if this world's run of its builder made them. Otherwise they arrive as new
actors, and the builder is retraced over them.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from typing import Any, NamedTuple

import attrs

from gas._base.errors import DataError
from gas._core.snapshot import State
from gas._core.system import AbilitySystem
from gas._state.codec import expect
from gas.scene.avatar import Avatar
from gas.scene.entities import Body, Build, Entity
from gas.scene.motion import Handling
from gas.scene.pawn_entity import PawnEntity
from gas.scene.physics import RigidState
from gas.scene.places import PawnPlace, numbers, point
from gas.scene.poses import PawnPose, RigidPose
from gas.scene.routes import Route
from gas.scene.scene import Scene
from gas.scene.shapes import Capsule, Channel
from gas.scene.state import SceneState, Venue
from gas.scene.things import checked_channels


def save_scene(scene: Scene, state: SceneState, encode: Callable[[object], object]) -> dict[str, object]:
    def thing(entity: Entity) -> list[object]:
        index, rigid = entity.build.placed, entity.front._rigid
        entry = None if index is None else state.entities.placed[index].name
        fields = encode((attrs.evolve(entity.build, placed=None), entity.blocks, entity.journey))
        if isinstance(entity, PawnEntity):
            return [entity.id, entry, fields, entity.packed(), PawnPlace.of(entity)]
        return [entity.id, entry, fields, entity.pose, rigid and rigid.state()]

    avatars = [
        [
            actor.id,
            mover.pawn and mover.pawn.id,
            [it.name for it in mover.effects.volumes],
            sorted(mover.effects.tags),
        ]
        for actor, mover in state.movers.items()
    ]
    left = (it for it in state.pawns() if it.mover is None)
    handlings = [[it.id, attrs.asdict(it.handling)] for it in left if it.handling is not None]
    kept = (part.saved_state() for part in scene._parts.values() if hasattr(part, "saved_state"))
    return {
        "level": [state.entities.level.name, state.travels],
        "things": [thing(it) for it in state.entities.by_id.values()],
        "avatars": avatars,
        "handlings": handlings,
        "built": state.built,
        "on_level": state.spawned_on_level,
        "parts": [encode(it) for it in kept if it is not None],
    }


class _SavedThing(NamedTuple):
    build: Build
    blocks: tuple[Channel, ...]
    journey: tuple[Route, int] | None
    packed: bytes
    place: RigidPose | PawnPlace
    rigid: RigidState | None


class _SavedAvatar(NamedTuple):
    pawn: int | None
    volumes: tuple[str, ...]
    tags: tuple[str, ...]


class SceneLoad:
    """The `SpaceLoad` of a scene."""

    def __init__(
        self, scene: Scene, state: SceneState, data: Any, ids: Container[int], decode: Callable[[object], Any]
    ) -> None:
        self._saved_ids = ids
        self._scene, self._state, self._decode, self._kept = scene, state, decode, data["parts"]
        self._level, self._travels = expect(data["level"][0], str), expect(data["level"][1], int)
        if self._level not in state.levels.by_name:
            raise DataError(f"there is no level {self._level!r}")
        self._entries = {it.name: index for index, it in enumerate(state.levels.placed[self._level])}
        self._things = {expect(id, int): self._read_thing(*rest) for id, *rest in data["things"]}
        self._avatars = {
            id: _SavedAvatar(
                pawn, tuple(expect(it, str) for it in volumes), tuple(map(state.runtime.tag, tags))
            )
            for id, pawn, volumes, tags in data["avatars"]
        }
        self._handlings = {id: Handling(**fields) for id, fields in data.get("handlings", ())}
        self._built = {
            entry: _read_spawned(it) for entry, it in data["built"].items() if entry in self._entries
        }
        self._spawned_on_level = _read_spawned(data.get("on_level", ()))
        self._is_same_level = self._level == state.entities.level.name
        self._has_travelled = not self._is_same_level or self._travels != state.travels
        self._to_retrace = [entry for entry in self._built if not self._is_intact(entry)]
        self._replaced = {id for entry in self._to_retrace for id, _ in self._built[entry]}

    def keeps(self, system: AbilitySystem) -> bool:
        return system.id not in self._replaced and self._is_alike(system.id)

    def complete(self, states: Mapping[AbilitySystem, State], now: int) -> None:
        actors = {actor.id: actor for actor in states}

        def having(kind: type) -> set[int]:
            return {
                it.id for it, state in states.items() if any(issubclass(home, kind) for home in state.sets)
            }

        pawns = [it.pawn for it in self._avatars.values() if it.pawn is not None]
        if (
            len(venues := having(Venue)) != 1
            or having(Body) != self._things.keys()
            or not having(Avatar) >= self._avatars.keys()
            or len(set(pawns)) < len(pawns)
            or not all(self._things[id].build.pawn for id in pawns)
        ):
            raise DataError("its level and its actors do not match")
        states[actors[venues.pop()]].bases[Venue.level] = (self._level, self._travels)
        for id, thing in self._things.items():
            bases = states[actors[id]].bases
            bases[Body.build], bases[Body.blocks], bases[Body.journey] = thing[:3]
            bases[Body.rest] = (now // self._state.timing.tick, thing.packed)
        for id, avatar in self._avatars.items():
            states[actors[id]].bases[Avatar.pawn] = None if avatar.pawn is None else actors[avatar.pawn]
        self._parts = [it for it in map(self._decode, self._kept) if it is not None]
        if not all(hasattr(it, "restore") for it in self._parts):
            raise DataError("a part of its scene is malformed")

    def build(self) -> None:
        state, actors = self._state, self._state.runtime.actors
        fronts = {id: entity.front for id, entity in state.entities.by_id.items()}
        controls = {actor: mover.controls for actor, mover in state.movers.items()}
        state.start_over(self._level, self._travels)
        state.built, state.spawned_on_level = self._built, self._spawned_on_level
        for id, saved in self._things.items():
            thing = fronts.get(id) or state.front_for(actors[id].front)
            entity = thing._entity
            entity.start_over()
            if isinstance(saved.place, RigidPose):
                entity.show_at(saved.place if saved.rigid is None else saved.rigid.home)
                thing._rigid = state.simulate(entity)
                entity.show_at(saved.place)
            state.add(thing)
        for id, avatar in self._avatars.items():
            pawn = None if avatar.pawn is None else state.pawn_of(actors[avatar.pawn].front)
            mover = state.seat(actors[id].front, pawn)
            mover.steer(
                controls.get(actors[id].front, mover.controls)._asdict()
            )  # the player still holds the stick
            effects = mover.effects
            effects.volumes = tuple(it for it in state.entities.level.volumes if it.name in avatar.volumes)
            effects.tags = frozenset(avatar.tags)
        for id, saved in self._things.items():
            entity = state.entities.by_id[id]
            if isinstance(saved.place, PawnPlace) and isinstance(entity, PawnEntity):
                entity.handling = self._handlings.get(id)
                saved.place.put(entity)
            elif saved.rigid is not None:
                entity.front._rigid.restore(saved.rigid)
        self._retrace()

    def finish(self) -> None:
        for part in tuple(self._scene._parts.values()):
            if hasattr(part, "after_load"):
                self._state.runtime.call(type(part).__name__, part.after_load)
        for saved in self._parts:
            self._state.runtime.call(type(saved).__name__, saved.restore, self._scene)

    def _retrace(self) -> None:
        state, runtime = self._state, self._state.runtime
        if self._has_travelled:
            with runtime.actors.retracing(spawns_nothing=True) as spawned:
                # A game furnishes its first level by itself, so what that spawned is known only by name.
                known = {id for it in (self._spawned_on_level, *self._built.values()) for id, _ in it}
                spawned += runtime.actors.as_spawned(self._spawned_on_level)
                spawned += [it.front for id, it in runtime.actors.items() if id not in known]
                state.level_listeners.tell(runtime, "on_level", state.entities.level)
        with runtime.actors.retracing() as spawned:
            for entry in self._to_retrace:
                placed = state.entities.placed[self._entries[entry]]
                spawned[:] = runtime.actors.as_spawned(self._built[entry])
                if not spawned or any(it.alive for it in spawned):
                    runtime.call(
                        placed.kind, state.levels.spawners[placed.kind], self._scene, placed, placed.settings
                    )

    def _is_intact(self, entry: str) -> bool:
        """Whether this world's builder made those very actors, and has lost none that the save needs."""
        state, spawned = self._state, self._built[entry]
        if not self._is_same_level or state.built.get(entry) != spawned:
            return False
        return all(self._is_alike(id) for id, _ in spawned if id in self._things) and all(
            id in state.runtime.actors or id not in self._saved_ids for id, _ in spawned
        )

    def _is_alike(self, id: int) -> bool:
        entity, saved = self._state.entities.by_id.get(id), self._things.get(id)
        if entity is None or saved is None:
            return entity is None and saved is None
        return self._is_same_level and entity.build == saved.build

    def _read_thing(self, entry: Any, fields: Any, pose: Any, more: Any) -> _SavedThing:
        build, blocks, journey = self._decode(fields)
        if entry is not None and entry not in self._entries:
            raise DataError(f"the level {self._level!r} has no actor {entry!r}")
        build = attrs.evolve(expect(build, Build), placed=self._entries.get(entry))
        journey = None if journey is None else (expect(journey[0], Route), expect(journey[1], int))
        body = (build, checked_channels(blocks), journey)
        if build.pawn:
            expect(build.shape, Capsule)
            PawnPose.unpacked(expect(pose, bytes), build.pawn)
            return _SavedThing(*body, pose, PawnPlace.read(more), None)
        place = _read_pose(pose)
        return _SavedThing(*body, place.packed(), place, _read_rigid(more) if build.mass else None)


def _read_spawned(data: Any) -> tuple[tuple[int, str], ...]:
    return tuple((expect(id, int), expect(name, str)) for id, name in data)


def _read_pose(data: Any) -> RigidPose:
    w, x, y, z = numbers(data[1], 4)
    if not 0.9 < w * w + x * x + y * y + z * z < 1.1:
        raise DataError("a rotation is malformed")
    return RigidPose(point(data[0]), (w, x, y, z))


def _read_rigid(data: Any) -> RigidState:
    home, pose, velocity, spin, goal, still_for, *flags = data
    angle, speed = (0.0, 0.0) if goal is None else numbers(goal, 2)
    awake, locked, weightless = (expect(it, bool) for it in flags)
    motion = (point(velocity), point(spin), None if goal is None else (angle, speed))
    return RigidState(
        _read_pose(home), _read_pose(pose), *motion, expect(still_for, float), awake, locked, weightless
    )
