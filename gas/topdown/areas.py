"""Zones that are made in play, such as a slowing pool.

A client hears of an area, or of its end, a round trip before the server runs the moves that the client is making then.
So both sides keep a short history of the areas, by the server's time, and a move meets those of `Timing.delay` before
it. The client has heard of them by then, so it predicts the same crossings as the server finds.
"""

from __future__ import annotations

import math
from collections import deque
from typing import Any, NamedTuple, TypeAlias, get_args

from gas._base.errors import UsageError, check_choice, finite
from gas._core.space import Placement
from gas._core.system import AbilitySystem
from gas._core.targeting import Whom, is_among, side_of
from gas._definitions.attributes import AttributeSet, Replicated
from gas._definitions.effect import Effect
from gas._movement.track import HISTORY
from gas._prediction.client.predictor import Predictor
from gas._state.codec import expect
from gas.topdown.bodies import Bodies
from gas.topdown.coding import point
from gas.topdown.layout import FARTHEST
from gas.topdown.walls import Point


class _Radius(Replicated[float]):
    def _check(self, value: Any) -> float:
        if not 0 <= finite("an area's radius", value) <= FARTHEST:
            raise UsageError(f"an area's radius is from 0 to {FARTHEST:g}, not {value:g}")
        return float(value)


class _Effect(Replicated[Effect | None]):
    def _check(self, value: Any) -> Effect | None:
        if not isinstance(value, Effect | None):
            raise UsageError(f"an area takes a gas.Effect, not {value!r}")
        return value


class _Hits(Replicated[Whom]):
    def _check(self, value: Any) -> Any:
        check_choice("an area's `hits`", value, get_args(Whom))
        return value


class Area(AttributeSet):
    """The attribute set that makes a round zone about its actor's `gas.Placement`. Walkers predict it.

    The zone has the actor's name. It starts, changes and ends 0.1 s after the actor does.
    """

    radius: Replicated[float] = _Radius(1.0)
    effect: Replicated[Effect | None] = _Effect(None)
    """A walker whose centre enters gets it, and loses an endless one as it leaves."""
    hits: Replicated[Whom] = _Hits("enemies")
    """Whom it affects, going by the actor's `gas.Team`: `"enemies"`, `"allies"` or `"all"`."""


class AreaZone(NamedTuple):
    """What a walker is in. It stays the same while its area moves or grows."""

    id: int
    name: str
    effect: Effect | None


class _Circle(NamedTuple):
    zone: AreaZone
    centre: Point
    radius: float
    hits: Whom
    side: str


History: TypeAlias = deque[tuple[int, tuple[_Circle, ...]]]


def read_history(data: Any) -> History:
    def circle(id: Any, name: Any, effect: Any, centre: Any, radius: Any, hits: Any, side: Any) -> _Circle:
        zone = AreaZone(expect(id, int), expect(name, str), Area.effect._check(effect))
        return _Circle(
            zone, point(centre), Area.radius._check(radius), Area.hits._check(hits), expect(side, str)
        )

    return deque((expect(since, int), tuple(circle(*it) for it in circles)) for since, circles in data)


class Areas:
    def __init__(self, bodies: Bodies) -> None:
        self.actors: dict[AbilitySystem, None] = {}
        self.history: History = deque()
        """Each change: the time from which moves meet it, and all the areas that there are then."""
        self._bodies, self._timing = bodies, bodies.timing

    def sync(self, actor: AbilitySystem, is_area: bool) -> None:
        if is_area and not actor.has_attributes(Placement):
            self.actors.pop(actor, None)
            raise UsageError(f"{actor.name} has an Area, so it needs a gas.Placement for its centre")
        if is_area:
            self.actors[actor] = None
        elif actor in self.actors:
            del self.actors[actor]
        else:
            return
        if not self._timing.runtime.authority:
            peers = (it.actor.peer for it in self._bodies.movers.values())
            sent = next((it.news for it in peers if isinstance(it, Predictor)), 0)
            self._note(sent + self._timing.delay)

    def end_tick(self) -> None:
        """On the authority. Whatever has changed is sent with this tick's time."""
        if self.actors or self.history:
            timing = self._timing
            self._note(timing.clock.now + timing.delay)
            coming = timing.clock.now + timing.tick
            if any(since == coming for since, _ in self.history):
                self._wake_walkers_in({*self._circles_at(timing.clock.now)} ^ {*self._circles_at(coming)})

    def saved(self) -> tuple[object, ...]:
        """The history as plain data, for `read_history`."""
        return tuple((since, tuple((*it.zone, *it[1:]) for it in circles)) for since, circles in self.history)

    def zones_at(self, point: Point, time: int, walker: AbilitySystem) -> tuple[AreaZone, ...]:
        near = (it for it in self._circles_at(time) if math.dist(it.centre, point) < it.radius)
        return tuple(it.zone for it in near if is_among(it.hits, it.side, walker))

    def _circles_at(self, time: int) -> tuple[_Circle, ...]:
        return next((circles for since, circles in reversed(self.history) if since <= time), ())

    def _note(self, since: int) -> None:
        history, circles = (
            self.history,
            tuple(sorted(map(_circle_of, self.actors), key=lambda it: it.zone.id)),
        )
        while history and history[-1][0] >= since:
            history.pop()
        if circles != (history[-1][1] if history else ()):
            history.append((since, circles))
        oldest = self._timing.clock.now - HISTORY
        while history and (history[1][0] < oldest if len(history) > 1 else not history[0][1]):
            history.popleft()

    def _wake_walkers_in(self, circles: set[_Circle]) -> None:
        """One that no player owns sleeps while it is idle."""
        near = {body for it in circles for body in self._bodies.near(it.centre, it.centre, it.radius, None)}
        for body in sorted(near, key=lambda it: it.id):
            if (mover := self._bodies.movers.get(body.actor)) is not None:
                mover.wake()


def _circle_of(actor: AbilitySystem) -> _Circle:
    x, y = actor[Placement.position]
    zone = AreaZone(actor.id, actor.name, actor[Area.effect])
    return _Circle(zone, (x, y), actor[Area.radius], actor[Area.hits], side_of(actor))
