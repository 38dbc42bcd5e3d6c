"""A machine's bullets: launching them, advancing them each tick, and showing them to a renderer."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

import gas
from abilities.ballistics.blasts import explode
from abilities.ballistics.flights import Flights, Substep
from abilities.ballistics.landing import resolve
from abilities.ballistics.launch_values import Launch
from abilities.ballistics.obstacles import Obstacles
from abilities.ballistics.projectile import Projectile
from abilities.ballistics.shots import Shot
from effects import Damage
from gas.scene import Level, Scene
from gas.scene.vectors import Vec3, lerp

FIRE_CUE: Final = "Cue.Weapon.Fire"


def launch(
    ability: gas.Ability,
    projectile: Projectile,
    origin: Vec3,
    directions: Sequence[Vec3],
    *,
    damage: Damage,
    cue: str = FIRE_CUE,
) -> None:
    """Fire a bullet along each direction. Call it on both sides, in a prediction window.

    The authority flies the bullets that count. Every other machine gets the cue, for `fly_tracers`.
    """
    values = Launch.of(projectile, origin, directions)
    if ability.is_authority:
        Bullets.of(Scene.of(ability.owner))._start(ability.owner, projectile, values, damage)
    ability.cue(cue, context=values)


def fly_tracers(cue: gas.Cue) -> None:
    """The handler of a shot's cue, or part of it. On a listen host the real bullets are seen instead."""
    shooter, values = cue.target, cue.context
    if isinstance(values, Launch) and not shooter.is_authority and (projectile := values.projectile):
        bullets = Bullets.of(Scene.of(shooter))
        bullets._start(shooter, projectile, values, damage=None)
        if shooter.is_local:
            bullets._advance()  # among the pawns that she is looking at, as the server will


class Bullet(NamedTuple):
    """A bullet as it is now."""

    position: Vec3
    velocity: Vec3
    distance: float
    """How far it has flown."""
    projectile: Projectile
    shooter: gas.AbilitySystem
    cosmetic: bool


class Bullets:
    """`Bullets.of(scene)` gives a machine's. Its length is the number that have yet to land."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._obstacles = Obstacles(scene)
        self._flights: Flights[Shot] = Flights()
        self._just_ended: list[tuple[Shot, Substep]] = []
        self._most_rewind = 0.0
        self._advancing = False
        scene.on_tick(self._tick)
        scene.on_level(self._clear)

    @staticmethod
    def of(scene: Scene) -> Bullets:
        return scene.part(Bullets)

    def __len__(self) -> int:
        return sum(not shot.landed for shot in self._flights.cargo)

    def in_flight(self) -> list[Bullet]:
        """Those that ended in the latest tick are still here, so that even the shortest flight is drawn."""
        now, seen = self._scene.world.time, []
        for shot, substep in (
            *zip(self._flights.cargo, self._flights.substeps(), strict=True),
            *self._just_ended,
        ):
            done = min(1.0, (now - substep.began) / substep.seconds) if substep.seconds > 0 else 1.0
            position = lerp(substep.start, substep.end, done)
            distance = max(0.0, substep.flown - math.dist(position, substep.end))
            seen.append(
                Bullet(
                    position, substep.velocity, distance, shot.projectile, shot.shooter, shot.damage is None
                )
            )
        return seen

    def _start(
        self, shooter: gas.AbilitySystem, projectile: Projectile, values: Launch, damage: Damage | None
    ) -> None:
        scene, origin = self._scene, values.origin
        body = scene.thing(shooter)
        ignore = (shooter,) if body is None else (shooter, body.actor)
        compensated = damage is not None and projectile.max_rewind
        rewind = scene.rewind_for(shooter, projectile.max_rewind) if compensated else 0.0
        self._most_rewind = max(rewind, self._most_rewind if self._flights.cargo else 0.0)
        for direction in values.directions:
            shot = Shot(projectile, shooter, ignore, damage, rewind)
            self._flights.add(shot, projectile, origin, direction, scene.world.time)

    def _tick(self) -> None:
        self._just_ended = []
        if self._flights.cargo:
            self._advance()

    def _advance(self) -> None:
        # A hit runs the game's code, which may fire again.
        if self._advancing:
            return
        self._advancing = True
        errors: list[Exception] = []
        try:
            self._fly(self._flights, self._scene.world.time, errors)
        finally:
            self._advancing = False
        if errors:
            raise errors[0]

    def _fly(self, flights: Flights[Shot], now: float, errors: list[Exception]) -> None:
        scene = self._scene
        while (substeps := flights.step(now)) is not None:
            near = self._obstacles.near(substeps, flights.cargo, self._most_rewind + scene.tick)
            for bullet, substep in zip(near, flights.substeps(list(near)), strict=True):
                with _deferring(errors):
                    resolve(scene, flights, bullet, substep, near[bullet])
                if flights is not self._flights:
                    return  # that hit ended the match, and the level is another
        ended = flights.retire(now)
        self._just_ended += ended
        for shot, substep in ended:
            blast = shot.projectile.blast
            if blast is not None and blast.fuse is not None and not shot.landed and flights is self._flights:
                with _deferring(errors):
                    explode(scene, shot, blast, substep.end)

    def _clear(self, _: Level) -> None:
        self._flights, self._just_ended = Flights(), []


@contextlib.contextmanager
def _deferring(errors: list[Exception]) -> Iterator[None]:
    """All bullets have moved by now. If one's listener raises, the others must still meet their walls."""
    try:
        yield
    except Exception as error:
        errors.append(error)
