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
from abilities.ballistics.launch_values import FIRE_CUE, Launch
from abilities.ballistics.obstacles import Obstacles
from abilities.ballistics.projectile import Projectile
from abilities.ballistics.saving import read_bullet, write_bullet
from abilities.ballistics.shots import Shot
from abilities.ballistics.tracers import Tracer, Tracers
from effects import Damage
from gas.scene import Level, Scene
from gas.scene.vectors import ZERO, Vec3, lerp, scale, step

_FUSE_LINGER: Final = 0.5
"""Seconds for which a client draws a grenade past its fuse, while the report of its blast is on the way."""


def launch(
    ability: gas.Ability,
    projectile: Projectile,
    origin: Vec3,
    directions: Sequence[Vec3],
    *,
    damage: Damage,
    cue: str = FIRE_CUE,
    causer: str | None = None,
    delay: float = 0.0,
    extra_rewind: float = 0.0,
    recheck: Callable[[Launch], Launch | None] | None = None,
) -> None:
    """Fire a bullet along each direction. Call it on both the client and the server, in a prediction window.

    The authority flies the bullets that count. Every other machine gets the cue, for `fly_tracers`. `causer` names
    the weapon in the context of their damage. They set out after `delay` seconds, and are judged `extra_rewind`
    seconds further in the past than the shooter's lag alone would have them. When a delay is over, the authority fires
    what `recheck` makes of the launch: the same, another with as many bullets, or None for nothing.
    """
    scene, share = Scene.of(ability.owner), projectile.inherited_share
    carried = scale(body.world_velocity, share) if share and (body := scene.thing(ability.owner)) else ZERO
    values, bullets = Launch.of(projectile, origin, directions, delay, carried), Bullets.of(scene)
    ability.mark_delivered()
    if ability.is_authority:
        lag = scene.rewind_for(ability.owner, projectile.max_rewind) if projectile.max_rewind else 0.0
        rewind = lag + extra_rewind if lag else 0.0
        start = partial(
            bullets._start, ability.owner, projectile, damage=damage, causer=causer, rewind=rewind
        )
        if delay and recheck is not None:
            bullets._queued.append(_Queued(scene.world.time + values.delay, values, recheck, start))
        else:
            start(values)
        for listener in bullets._listeners:
            listener(ability.owner, projectile)
    bullets._predicted = values
    ability.cue(cue, context=values)


def fly_tracers(cue: gas.Cue) -> None:
    """Start a client's cosmetic copies of a shot's bullets. Use it as the handler of the shot's cue, or call it there.

    On a listen host it does nothing, since the real bullets are seen there.
    """
    shooter, values = cue.target, cue.context
    if isinstance(values, Launch) and not shooter.is_authority and (projectile := values.projectile):
        bullets = Bullets.of(Scene.of(shooter))
        predicted = values is bullets._predicted
        bullets._start(shooter, projectile, values, predicted=predicted)
        if predicted:
            bullets._advance()  # now, against the pawns as the shooter sees them, as the server will


class Bullet(NamedTuple):
    """A snapshot of one bullet in flight, for a renderer. `Bullets.in_flight` lists them."""

    position: Vec3
    velocity: Vec3
    distance: float
    """How far it has flown, in centimetres."""
    projectile: Projectile
    shooter: gas.AbilitySystem
    cosmetic: bool
    """Whether it is a client's copy, which deals no damage."""


class _Queued(NamedTuple):
    """A delayed launch that is to be checked again. It is no timer, since a pending one would stop a world's save."""

    due: float
    sent: Launch
    recheck: Callable[[Launch], Launch | None]
    start: Callable[..., None]


class Bullets:
    """All the bullets in flight on one machine. `Bullets.of(scene)` returns it."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._obstacles = Obstacles(scene)
        self._flights: Flights[Shot] = Flights()
        self._just_ended: list[Flights[Shot]] = []
        self._queued: list[_Queued] = []
        self._rewinds = (0.0, 0.0)
        """The least and the most of those in flight."""
        self._advancing = False
        self._predicted: Launch | None = None
        """The latest that this machine has launched itself."""
        self._listeners: list[Callable[[gas.AbilitySystem, Projectile], object]] = []
        scene.on_tick(self._tick)
        scene.on_level(self._clear)

    @staticmethod
    def of(scene: Scene) -> Bullets:
        """Return this machine's bullets."""
        return scene.part(Bullets)

    def __len__(self) -> int:
        """Return how many bullets have yet to land."""
        return sum(not shot.landed for shot in self._flights.payloads)

    def on_launch(self, callback: Callable[[gas.AbilitySystem, Projectile], object]) -> None:
        """On the authority, call back with the shooter and the projectile of each shot, as long as the scene lasts."""
        self._listeners.append(callback)

    def in_flight(self) -> list[Bullet]:
        """Return the bullets to draw.

        Those that ended in the last tick are included, so that the shortest flight shows.
        """
        now = self._scene.world.time
        return [
            _seen(shot, substep, now)
            for flights in (self._flights, *self._just_ended)
            for shot, substep in zip(flights.payloads, flights.substeps(), strict=True)
            if substep.launched <= now
        ]

    def saved_state(self) -> SavedBullets | None:
        """Return the bullets in flight for a world's save, or None if there are none. The scene calls this."""
        flying = zip(self._flights.payloads, self._flights.columns(), strict=True)
        rows = tuple(write_bullet(shot, column) for shot, column in flying if not shot.landed)
        return SavedBullets(rows) if rows else None

    def after_load(self) -> None:
        """Forget the present bullets, before a save's are restored. The scene calls this."""
        self._obstacles = Obstacles(self._scene)
        self._clear(self._scene.level)

    def _start(
        self,
        shooter: gas.AbilitySystem,
        projectile: Projectile,
        values: Launch,
        queued: _Queued | None = None,
        **fields: Any,
    ) -> None:
        """A `queued` launch keeps the numbers that clients were sent. `fields` are those of each `Shot`."""
        scene, origin, flights = self._scene, values.origin, self._flights
        body, launched = scene.thing(shooter), queued.due if queued else scene.world.time + values.delay
        ignore = (shooter,) if body is None else (shooter, body.actor)
        for index, direction in enumerate(values.directions):
            number = (queued.sent if queued else values).number_of(index)
            shot = Shot(projectile, shooter, ignore, number=number, origin=origin, **fields)
            self._allow_for(shot)
            velocity = step(values.carried, direction, projectile.speed)
            flights.add(shot, projectile, origin, velocity, launched, _FUSE_LINGER * (shot.damage is None))
            if shot.damage is None:
                scene.part(Tracers).add(Tracer(shot, flights, launched))

    def _allow_for(self, shot: Shot) -> None:
        others = self._rewinds if self._flights.payloads else ()
        self._rewinds = min([shot.rewind, *others]), max([shot.rewind, *others])

    def _tick(self) -> None:
        self._just_ended, now = [], self._scene.world.time
        for queued in [it for it in self._queued if it.due <= now + 1e-6]:
            self._queued.remove(queued)
            if (values := queued.recheck(queued.sent)) is not None:
                queued.start(values, queued)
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
            least, most = self._rewinds
            near = self._obstacles.near(substeps, flights, (least, most + scene.tick))
            for bullet, substep in zip(near, flights.substeps(list(near)), strict=True):
                yield partial(resolve, scene, flights, bullet, substep, near[bullet])
        ended = flights.retire(now)
        self._just_ended.append(ended)
        for bullet, shot in enumerate(ended.payloads):
            if (
                (blast := shot.projectile.blast)
                and blast.fuse is not None
                and shot.damage
                and not shot.landed
            ):
                yield partial(explode, scene, shot, blast, ended.substeps([bullet])[0].end)

    def _clear(self, _: Level) -> None:
        self._flights, self._just_ended, self._queued = Flights(), [], []


@attrs.frozen
class SavedBullets:
    """The bullets in flight, in a world's save. A game that loads one needs this class in its catalog."""

    rows: tuple[tuple[Any, ...], ...]

    def __attrs_post_init__(self) -> None:
        for row in self.rows:
            read_bullet(row, lambda _: None)

    def restore(self, scene: Scene) -> None:
        """Put the saved bullets back in flight. A world's load calls this."""
        for row in self.rows:
            shot, column = read_bullet(row, scene.thing)
            Bullets.of(scene)._allow_for(shot)
            Bullets.of(scene)._flights.add_column(shot, column)


def _seen(shot: Shot, substep: Substep, now: float) -> Bullet:
    done = min(1.0, (now - substep.began) / substep.seconds) if substep.seconds > 0 else 1.0
    position = lerp(substep.start, substep.end, done)
    distance = max(0.0, substep.flown - math.dist(position, substep.end))
    return Bullet(position, substep.velocity, distance, shot.projectile, shot.shooter, shot.damage is None)
