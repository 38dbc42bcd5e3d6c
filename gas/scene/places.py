"""Where a pawn is and how it is moving, as a save keeps that."""

from __future__ import annotations

from typing import Any, NamedTuple

from gas._base.errors import DataError
from gas._core.system import AbilitySystem
from gas._movement.paths import Path
from gas._state.codec import expect
from gas.scene.entities import Entity
from gas.scene.motion import FALLING, FLYING, FOLLOWING, LOOSE, WALKING, Motion
from gas.scene.pawn_entity import PawnEntity
from gas.scene.state import SceneState
from gas.scene.vectors import Vec3, vec3

_LARGEST = 1e9


class PawnPlace(NamedTuple):
    """It packs as it is, and `read` is the way back."""

    motion: Motion
    view: tuple[float, float]
    launch: Vec3 | None
    path: Path | None
    """This and `launch` are what the next move was to start."""

    @classmethod
    def of(cls, pawn: PawnEntity) -> PawnPlace:
        assert pawn.motion is not None
        mover = pawn.mover
        if mover is None:
            return cls(pawn.motion, pawn.view, None, None)
        return cls(pawn.motion, (mover.controls.yaw, mover.controls.pitch), mover.launch, mover.path)

    @classmethod
    def read(cls, data: Any) -> PawnPlace:
        (position, velocity, *body, mode, base, path, elapsed), view, launch, next_path = data
        yaw, half_height, eye, eye_goal = numbers(body, 4)
        is_known = expect(mode, int) in (WALKING, FALLING, FLYING) or (mode == FOLLOWING and path)
        if not (is_known and 1 <= half_height <= 255 and LOOSE <= expect(base, int) < 2**32):
            raise DataError("a pawn's motion is malformed")
        view_yaw, pitch, elapsed = numbers((*view, elapsed), 3)
        motion = Motion(
            point(position),
            point(velocity),
            yaw,
            half_height,
            eye,
            eye_goal,
            mode,
            base,
            _path(path),
            elapsed,
        )
        return cls(motion, (view_yaw, pitch), None if launch is None else point(launch), _path(next_path))

    def put(self, pawn: PawnEntity) -> None:
        """For a predicting owner this is a placement, as a teleport is."""
        pawn.jump_cut()
        pawn.set_motion(self.motion)
        if (mover := pawn.mover) is not None:
            mover.announce_placement(turn=True)
            mover.launch, mover.path = self.launch, self.path
            if mover.actor.is_local:
                mover.steer({"yaw": self.view[0], "pitch": self.view[1]})
            pawn.set_motion(self.motion)  # its pose has the view too


class AvatarPlace(NamedTuple):
    """An actor's pawn, for a world whose ids may be others. With no `pawn`, the actor possessed none."""

    level: str
    pawn: PawnPlace | None = None
    feet: Vec3 | None = None
    """In the level, for a world that lacks what it stood on."""
    platforms: tuple[tuple[int, str], ...] = ()
    """The name for each id that `pawn` holds."""
    volumes: tuple[str, ...] = ()

    @classmethod
    def of(cls, state: SceneState, actor: AbilitySystem) -> AvatarPlace:
        level, pawn, by_id = state.entities.level.name, state.possessed[actor], state.entities.by_id
        if pawn is None:
            return cls(level)
        place = PawnPlace.of(pawn)
        bases = {it.base for it in (place.motion, place.motion.path, place.path) if it is not None}
        platforms = tuple((id, by_id[id].actor.name) for id in sorted(bases) if id in by_id)
        volumes = tuple(it.name for it in state.movers[actor].effects.volumes)
        return cls(level, place, pawn.position, platforms, volumes)

    @classmethod
    def read(cls, data: Any) -> AvatarPlace:
        level, pawn, feet, platforms, volumes = data
        if pawn is None:
            return cls(expect(level, str))
        names = tuple((expect(id, int), expect(name, str)) for id, name in platforms)
        volumes = tuple(expect(it, str) for it in volumes)
        return cls(expect(level, str), PawnPlace.read(pawn), point(feet), names, volumes)

    def put(self, state: SceneState, actor: AbilitySystem) -> None:
        if self.pawn is None:
            return
        if self.level != state.entities.level.name:
            state.restart(actor)
            return
        self._among(state).put(state.possessed[actor] or state.restart(actor))
        volumes = state.entities.level.volumes
        state.movers[actor].effects.forget(still_in=[it for it in volumes if it.name in self.volumes])

    def _among(self, state: SceneState) -> PawnPlace:
        """Its pawn's place, with this world's ids."""
        assert self.pawn is not None
        assert self.feet is not None
        ids = {id: it.id for id, name in self.platforms if (it := _platform(state, id, name)) is not None}
        motion = self.pawn.motion
        if motion.base in ids:
            motion = motion._replace(base=ids[motion.base])
        elif motion.base > 0:
            motion = motion._replace(position=self.feet, base=0, mode=motion.mode if motion.path else FALLING)
        old, new = (it and it._replace(base=ids.get(it.base, 0)) for it in (motion.path, self.pawn.path))
        return self.pawn._replace(motion=motion._replace(path=old), path=new)


def _platform(state: SceneState, id: int, name: str) -> Entity | None:
    named = [it for it in state.entities.by_id.values() if it.actor.name == name and it.base > 0]
    return next((it for it in named if it.id == id), named[0] if len(named) == 1 else None)


def numbers(data: Any, count: int) -> tuple[float, ...]:
    if len(data) != count or not all(abs(expect(it, float, int)) < _LARGEST for it in data):
        raise DataError("a place is malformed")
    return tuple(map(float, data))


def point(data: Any) -> Vec3:
    return vec3(numbers(data, 3))


def _path(data: Any) -> Path | None:
    return None if data is None else Path.read(data, 3)
