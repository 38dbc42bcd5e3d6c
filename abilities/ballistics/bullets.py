"""A machine's bullets: launching them, advancing them each tick, and showing them to a renderer."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Final, NamedTuple

import attrs

import gas
from abilities.ballistics.blasts import explode
from abilities.ballistics.flights import Flights, Substep
from abilities.ballistics.landing import resolve
from abilities.ballistics.launch_values import Launch
from abilities.ballistics.obstacles import Obstacles
from abilities.ballistics.projectile import Projectile
from abilities.ballistics.saving import read_bullet, write_bullet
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
    ability.mark_delivered()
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
            bullets._advance()  # now, against the pawns as the shooter sees them, as the server will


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
        self._just_ended: list[Flights[Shot]] = []
        self._most_rewind = 0.0
        self._advancing = False
        scene.on_tick(self._tick)
        scene.on_level(self._clear)

    @staticmethod
    def of(scene: Scene) -> Bullets:
        return scene.part(Bullets)

    def __len__(self) -> int:
        return sum(not shot.landed for shot in self._flights.payloads)

    def in_flight(self) -> list[Bullet]:
        """Those that ended in the latest tick are still here, so that even the shortest flight is drawn."""
        now = self._scene.world.time
        return [
            _seen(shot, substep, now)
            for flights in (self._flights, *self._just_ended)
            for shot, substep in zip(flights.payloads, flights.substeps(), strict=True)
        ]

    def saved_state(self) -> SavedBullets | None:
        flying = zip(self._flights.payloads, self._flights.columns(), strict=True)
        rows = tuple(write_bullet(shot, column) for shot, column in flying if not shot.landed)
        return SavedBullets(rows) if rows else None

    def after_load(self) -> None:
        self._obstacles = Obstacles(self._scene)
        self._clear(self._scene.level)

    def _start(
        self, shooter: gas.AbilitySystem, projectile: Projectile, values: Launch, damage: Damage | None
    ) -> None:
        scene, origin = self._scene, values.origin
        body = scene.thing(shooter)
        ignore = (shooter,) if body is None else (shooter, body.actor)
        compensated = damage is not None and projectile.max_rewind
        rewind = scene.rewind_for(shooter, projectile.max_rewind) if compensated else 0.0
        self._most_rewind = max(rewind, self._most_rewind if self._flights.payloads else 0.0)
        for direction in values.directions:
            shot = Shot(projectile, shooter, ignore, damage, rewind)
            self._flights.add(shot, projectile, origin, direction, scene.world.time)

    def _tick(self) -> None:
        self._just_ended = []
        if self._flights.payloads:
            self._advance()

    def _advance(self) -> None:
        # A hit runs the game's code, which may fire again.
        if self._advancing:
            return
        self._advancing, flights, errors = True, self._flights, []
        try:
            for outcome in self._fly(flights, self._scene.world.time):
                # All bullets have moved by now. If one's listener raises, the others must still meet their walls.
                try:
                    outcome()
                except Exception as error:
                    errors.append(error)
                if flights is not self._flights:
                    break  # that hit ended the match, and the level is another
        finally:
            self._advancing = False
        if errors:
            raise errors[0]

    def _fly(self, flights: Flights[Shot], now: float) -> Iterator[Callable[[], None]]:
        """Move the bullets up to now, and give in turn each thing to do that may run the game's code."""
        scene = self._scene
        while (substeps := flights.step(now)) is not None:
            near = self._obstacles.near(substeps, flights.payloads, self._most_rewind + scene.tick)
            for bullet, substep in zip(near, flights.substeps(list(near)), strict=True):
                yield partial(resolve, scene, flights, bullet, substep, near[bullet])
        ended = flights.retire(now)
        self._just_ended.append(ended)
        for bullet, shot in enumerate(ended.payloads):
            if (blast := shot.projectile.blast) and blast.fuse is not None and not shot.landed:
                yield partial(explode, scene, shot, blast, ended.substeps([bullet])[0].end)

    def _clear(self, _: Level) -> None:
        self._flights, self._just_ended = Flights(), []


@attrs.frozen
class SavedBullets:
    """The bullets in flight, in a world's save. A game that loads one needs this class in its catalog."""

    rows: tuple[tuple[Any, ...], ...]

    def __attrs_post_init__(self) -> None:
        for row in self.rows:
            read_bullet(row, lambda _: None)

    def restore(self, scene: Scene) -> None:
        for row in self.rows:
            Bullets.of(scene)._flights.add_column(*read_bullet(row, scene.thing))


def _seen(shot: Shot, substep: Substep, now: float) -> Bullet:
    done = min(1.0, (now - substep.began) / substep.seconds) if substep.seconds > 0 else 1.0
    position = lerp(substep.start, substep.end, done)
    distance = max(0.0, substep.flown - math.dist(position, substep.end))
    return Bullet(position, substep.velocity, distance, shot.projectile, shot.shooter, shot.damage is None)
