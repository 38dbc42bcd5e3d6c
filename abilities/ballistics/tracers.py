"""A client's cosmetic bullets: which of their impacts it shows, and keeping them to what the server reports.

| What a bullet meets | The shooter's client | Any other |
|---|---|---|
| The level | Shows it at once | Shows it a little later, unless the server reports a hit before it |
| An actor, or anything that it bounces off | Shows it at once, and skips the server's report | Shows the report |
| Anything that sets off its blast | Shows the report | Shows the report |

The shooter can predict because the server judges the bullet in the world that the shooter saw. Nobody else has
that world, so their bullets pass through actors until a report stops them.

What a shooter cannot know is that it has just been killed, and the server refuses the shots of the dead. Nearly all
wrong predictions are of that kind, so a badly wounded shooter waits for the report of a hit on a character.
"""

from __future__ import annotations

import math
from collections import deque

import attrs

import gas
from abilities.ballistics.flights import Flights
from abilities.ballistics.shots import Impact, Rebound, Shot, show_impact
from attributes import Vitals
from gas.scene import Level, Scene
from gas.scene.vectors import Vec3, sub, unit

_REPORT_WAIT = 0.1
"""Seconds for which an observer holds back an impact on the level. Others are drawn as far behind."""
_LOST_REPORT_WAIT = 1.0
"""The same, if the bullet has passed through an actor here. A report is then likely, and where nothing moves
there are no poses to show that it was lost."""
_ORPHAN_REACH = 300.0
"""How near to a report a bullet must be to be taken for its subject, if its shooter has left the view."""
_LATEST_REPORT = 5.0
"""Seconds for which a bullet is remembered past its lifetime, since a stall can delay its report."""
_WOUNDED = 0.5
"""The share of its health below which a shooter may have been killed by a blow that it has yet to hear of."""


@attrs.define(eq=False)
class Tracer:
    """A cosmetic bullet, in flight or lately ended."""

    shot: Shot
    flights: Flights[Shot]
    launched: float
    unconfirmed: list[gas.AbilitySystem] = attrs.Factory(list)
    """The actors on which its shooter has been shown a hit that the server has yet to report."""
    bounces: list[Rebound] = attrs.Factory(list)
    """Those that have been shown."""
    is_settled: bool = False
    """Whether the server has said where it ended."""

    @property
    def index(self) -> int | None:
        """Its place among the flights, until it has ended."""
        payloads = self.flights.payloads
        return payloads.index(self.shot) if self.shot in payloads else None

    def is_new_bounce(self, path: Rebound) -> bool:
        """Note a bounce, and say whether it has yet to be shown."""
        if is_new := self._bounce_at(path.age) is None:
            self.bounces.append(path)
        return is_new

    def direction_to(self, point: Vec3) -> Vec3:
        return unit(sub(point, self.shot.origin))

    def end_at(self, point: Vec3) -> None:
        self.is_settled = self.shot.landed = True
        if (bullet := self.index) is not None:
            self.flights.stop(bullet, point, 0.0, 0.0)

    def resume(self, path: Rebound) -> None:
        """Go on from the server's state after a bounce, unless that is what was predicted."""
        own = self._bounce_at(path.age)
        agrees = (
            own is not None
            and math.dist((*own.position, *own.velocity), (*path.position, *path.velocity)) < 1
        )
        if not agrees and (bullet := self.index) is not None:
            self.flights.resume(bullet, self.shot.projectile, *path)

    def _bounce_at(self, age: float) -> Rebound | None:
        return next((it for it in self.bounces if abs(it.age - age) < self.shot.projectile.substep / 2), None)


class Tracers:
    """A client has one: `scene.part(Tracers)`."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._recent: deque[Tracer] = deque()
        self._by_number: dict[int, list[Tracer]] = {}
        scene.on_level(self._clear)

    def add(self, tracer: Tracer) -> None:
        now, recent = self._scene.world.time, self._recent
        while recent and now > recent[0].launched + recent[0].shot.projectile.lifetime + _LATEST_REPORT:
            number = recent[0].shot.number
            self._by_number[number].remove(recent.popleft())
            if not self._by_number[number]:
                del self._by_number[number]
        recent.append(tracer)
        self._by_number.setdefault(tracer.shot.number, []).append(tracer)

    def meet(self, shot: Shot, tag: str | None, impact: Impact, bounce: Rebound | None) -> None:
        """A cosmetic bullet has met something on this machine. `bounce` is how it goes on, if it bounces off."""
        tracer = next((it for it in self._by_number.get(shot.number, ()) if it.shot is shot), None)
        struck = None if impact.hit is None else impact.hit.actor
        if tracer is None or tracer.is_settled:
            return
        if bounce is not None:
            if shot.predicted and tracer.is_new_bounce(bounce):
                show_impact(shot.shooter, tag, impact)
        elif shot.projectile.blast is not None:
            return
        elif shot.predicted:
            if self._scene.pawn(struck) is None or not _is_wounded(shot.shooter):
                tracer.unconfirmed += [struck] if struck else []
                show_impact(shot.shooter, tag, impact)
        elif tag is not None:

            def show() -> None:
                if tracer.is_settled:
                    return
                if self._scene.misses_state:
                    self._scene.world.after(_REPORT_WAIT, show)
                else:
                    show_impact(shot.shooter, tag, impact)

            self._scene.world.after(_LOST_REPORT_WAIT if shot.passed else _REPORT_WAIT, show)

    def find(self, shooter: gas.AbilitySystem, number: int, at: Vec3) -> Tracer | None:
        """The bullet that a report is about. Shots along one line share a number, so time decides among them."""
        now = self._scene.world.time

        def mistiming(tracer: Tracer) -> float:
            return abs(
                now - tracer.launched - math.dist(tracer.shot.origin, at) / tracer.shot.projectile.speed
            )

        named = [it for it in self._named(shooter, number) if not it.is_settled]
        if named and named[0].shot.projectile.bounce is not None:
            return next((it for it in named if not it.shot.landed), named[-1])
        return min(named, key=mistiming, default=None)

    def find_orphan(self, at: Vec3) -> Tracer | None:
        """A report does not name a bullet whose shooter has left the view or the game, so go by its place."""
        distances = {
            tracer: math.dist(tracer.flights.substeps([bullet])[0].end, at)
            for tracer in self._recent
            if not (tracer.shot.shooter.alive and tracer.shot.shooter.in_view)
            if not tracer.is_settled and (bullet := tracer.index) is not None
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest is not None and distances[nearest] < _ORPHAN_REACH else None

    def confirm(self, shooter: gas.AbilitySystem, number: int, struck: gas.AbilitySystem) -> Tracer | None:
        """The predicted bullet that has shown this hit already, if one has.

        The server may have fired along another line, and so under another number, as after a knock-back.
        """
        for tracer in self._named(shooter, number) or (
            it for it in self._recent if it.shot.shooter is shooter
        ):
            if struck in tracer.unconfirmed:
                tracer.unconfirmed.remove(struck)
                return tracer
        return None

    def _named(self, shooter: gas.AbilitySystem, number: int) -> list[Tracer]:
        return [it for it in self._by_number.get(number, ()) if it.shot.shooter is shooter]

    def _clear(self, _: Level) -> None:
        for tracer in self._recent:
            tracer.is_settled = True
        self._recent, self._by_number = deque(), {}


def _is_wounded(actor: gas.AbilitySystem) -> bool:
    return actor.has_attributes(Vitals) and actor[Vitals.health] < actor[Vitals.max_health] * _WOUNDED
