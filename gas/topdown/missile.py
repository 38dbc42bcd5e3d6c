"""A kind of missile, and launching one."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Literal, get_args

import attrs

from gas._base.errors import DefinitionError, UsageError, check_choice, finite
from gas._core.abilities.ability import Ability
from gas._core.catalog import HoldsDefinitions
from gas._core.cues.player import make_cue
from gas._core.effects.spec import Context, Hit, Spec
from gas._core.peers import ServerSide
from gas._core.results import DONE, LEFT_TO_SERVER, Result
from gas._core.space import TargetData
from gas._core.system import AbilitySystem
from gas._core.targeting import Whom, is_among, side_of
from gas._definitions.effect import Effect
from gas._definitions.tag import Tag, Tags, freeze_tags
from gas._movement.travel import Place
from gas._world import World
from gas.topdown.flights import Course, Flight, InFlight, traced
from gas.topdown.layout import FARTHEST, as_point
from gas.topdown.space import MapSpace
from gas.topdown.walker import Walker
from gas.topdown.walls import Point

_MOST = 1000
"""Of bounces, and of walkers pierced."""


def _tags(given: Tags) -> tuple[Tag, ...]:
    return freeze_tags(given)


@attrs.frozen
class Missile(HoldsDefinitions):
    """A kind of projectile for a top-down game. It carries an effect to the first walker that it meets.

    `launch` sends one, which outlives the ability that launched it. Lengths are in the map's units.
    """

    name: str
    effect: Effect | None = None
    speed: float = 15
    """In the map's units a second."""
    range: float = 15
    """How far it flies before it ends."""
    radius: float = 0.2
    """Its size against walkers. Only its centre meets walls."""
    pierces: int = 0
    """How many walkers it goes through, before the one that stops it."""
    bounces: int = 0
    """How many times it bounces off walls."""
    turn_rate: float = 0
    """Degrees a second, by which it turns towards the actor that it was launched at."""
    hits: Literal["enemies", "allies", "all", "target"] = "enemies"
    """Whom it strikes: going by `gas.Team`, or only the actor that it was launched at. It never hits its source."""
    ignores: tuple[Tag, ...] = attrs.field(default=(), converter=_tags)
    """It passes through an actor with one of these tags."""
    cue: str | None = None
    """The tag of the cue that plays where the server's missile meets a walker or a wall."""
    event: str | None = None
    """The tag of an event that the server sends to its source for each walker hit.

    The event's target is that walker, and its payload is the `Hit`.
    """

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name or not self.name.isprintable():
            raise DefinitionError(f"a missile's first argument is its name, not {self.name!r}")
        if not isinstance(self.effect, Effect | None):
            raise DefinitionError(f"the missile {self.name!r} carries a gas.Effect, not {self.effect!r}")
        check_choice("a missile's `hits`", self.hits, (*get_args(Whom), "target"))
        for field, least in (("speed", 1e-3), ("range", 1e-3), ("radius", 0), ("turn_rate", 0)):
            if not least <= finite(f"a missile's {field}", getattr(self, field), DefinitionError) <= FARTHEST:
                raise DefinitionError(
                    f"a missile's {field} is from {least:g} to {FARTHEST:g}, not {getattr(self, field)}"
                )
        for field in ("pierces", "bounces"):
            if type(count := getattr(self, field)) is not int or not 0 <= count <= _MOST:
                raise DefinitionError(f"a missile's `{field}` is a whole number up to {_MOST}, not {count!r}")
        freeze_tags([it for it in (self.cue, self.event) if it is not None])

    def launch(
        self,
        by: Ability | AbilitySystem,
        at: Place,
        spec: Spec | None = None,
        *,
        start: Sequence[float] | None = None,
    ) -> Result:
        """Fire one towards a point, an actor, or what `wait_target` gave. In a prediction window it is predicted.

        It starts at `start`, or else at the centre of `by`: an actor, or an ability's owner. It carries `spec`, or
        else its own effect at the ability's level.
        """
        source, level = (by.owner, by.level) if isinstance(by, Ability) else (by, 1.0)
        if not isinstance(source, AbilitySystem) or not isinstance(spec, Spec | None):
            raise UsageError(
                "write missile.launch(self, at), with a spec from `make_spec` as any third argument"
            )
        source._actor.report_call("launch", self.name)
        return MapSpace.of(source.world).launch(self, source, level, at, spec, start)

    def _launch(
        self, source: AbilitySystem, level: float, at: Place, spec: Spec | None, start: Sequence[float] | None
    ) -> Result:
        actor, space = source._actor, MapSpace.of(source.world)
        runtime, key = actor.runtime, actor.runtime.key
        if (refusal := actor.write_refusal()) is not None:
            return refusal
        origin = space.position(source) if start is None else as_point(start, "a missile's start", UsageError)
        if origin is None:
            raise UsageError(f"{source.name} is nowhere; give it a Walker, or give the missile a `start`")
        direction, target = _aim(space, source, origin, at)
        course = Course(
            origin, direction, self.speed, self.radius, math.radians(self.turn_rate), self.range, self.bounces
        )
        flight = Flight(
            self.name, course, source, target if self.turn_rate or self.hits == "target" else None
        )
        if runtime.observers and (runtime.authority or (key is not None and key.id)):
            runtime.emit("missile.launch", actor, self.name, position=traced(origin))
        if runtime.authority:
            if spec is None and self.effect is not None:
                spec = source.make_spec(self.effect, level)
            if isinstance(actor.peer, ServerSide) and key is not None and key.peer is actor.peer:
                view = actor.peer.view()
                flight._rewind = runtime.clock.now - min(view.news, view.time - space.timing.delay)
            self._arm(flight, spec)
            with runtime.under(None):
                space.flights.launching = flight
                source.world.spawn(
                    self.name, [InFlight(source=source, target=flight._target)], replication="minimal"
                )
        elif key is not None and key.id:
            flight._pierces, flight._strikes, flight._key = self.pierces, self._strikes_for(flight), key
            space.flights.add(flight, None)
        else:
            return LEFT_TO_SERVER
        return DONE

    @staticmethod
    def in_flight(world: World) -> list[Flight]:
        """Return the missiles of every kind that this machine should draw now."""
        return list(MapSpace.of(world).flights.shown())

    def _definitions(self) -> Iterable[object]:
        return [] if self.effect is None else [self.effect]

    def _arm(self, flight: Flight, spec: Spec | None) -> None:
        flight._pierces, flight._strikes = self.pierces, self._strikes_for(flight)
        flight._land, flight._definition_and_spec = partial(self._land, spec), (self, spec)

    def _strikes_for(self, flight: Flight) -> Callable[[AbilitySystem], bool]:
        source, target, side = flight.source, flight._target, side_of(flight.source)

        def strikes(actor: AbilitySystem) -> bool:
            is_wanted = actor is target if self.hits == "target" else is_among(self.hits, side, actor)
            return actor is not source and is_wanted and not any(map(actor.has_tag, self.ignores))

        return strikes

    def _land(self, spec: Spec | None, flight: Flight, hit: Hit) -> None:
        missile, source = flight.actor, flight.source
        assert missile is not None
        if self.cue is not None:
            context = Context(instigator=source, hit=hit)
            place = (hit.location, hit.normal, None)
            missile._actor.cues.execute(
                make_cue(missile._actor, self.cue, "execute", False, None, 0, 1, *place, context)
            )
        if hit.actor is not None and spec is not None:
            landed = copy.copy(spec)
            landed._context = attrs.evolve(spec._context or Context(), hit=hit)
            hit.actor.apply(landed)
        if hit.actor is not None and self.event is not None and source is not None and source.alive:
            source.send_event(self.event, hit, source=source, target=hit.actor)


def _aim(
    space: MapSpace, source: AbilitySystem, origin: Point, at: Place
) -> tuple[Point, AbilitySystem | None]:
    """The direction, and the actor to home on. An aim at the very start goes the way that the source faces."""
    if isinstance(at, TargetData):
        target, (x, y) = next(iter(at.actors), None), as_point(at.point, "an aim", UsageError)
    elif isinstance(at, AbilitySystem):
        with space.timing.runtime.geometry.as_seen_by(source._actor):
            target, (x, y) = at, space.position(at) or origin
    else:
        target, (x, y) = None, as_point(at, "an aim", UsageError)
    if far := math.dist(origin, (x, y)):
        return ((x - origin[0]) / far, (y - origin[1]) / far), target
    walker = source.attributes(Walker)
    return (1.0, 0.0) if walker is None else walker.facing, target
