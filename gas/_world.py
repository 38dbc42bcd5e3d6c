"""A world: its clock and its actors."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from random import Random

from gas._base.clock import FLICKS, to_flicks
from gas._base.errors import UsageError, finite
from gas._base.trace import Trace
from gas._core.abilities.ability import Ability
from gas._core.abilities.waits import check_wait
from gas._core.actor import Actor, Replication
from gas._core.actors import Actors
from gas._core.catalog import Catalog
from gas._core.cues.handlers import CueHandlers
from gas._core.definitions import Definitions
from gas._core.everyone import Everyone
from gas._core.geometry import Geometry
from gas._core.listeners import Alarm, Subscription
from gas._core.observers import Tracer, recordable
from gas._core.runtime import Runtime
from gas._core.scenery import Scenery
from gas._core.space import Space
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet
from gas._definitions.effect import Effect
from gas._definitions.tag_registry import TagRegistry


class _Saves:
    """Most programs never save, and need not wait for that code to load."""

    def save(
        self, actor: Actor, only: Iterable[object] | None, on_unsaved: Callable[[str], object] | None
    ) -> bytes:
        from gas._state import saves

        return saves.save(actor, only, on_unsaved)

    def load(self, actor: Actor, data: bytes, catalog: Catalog | None) -> None:
        from gas._state import saves

        saves.load(actor, data, catalog)


class World:
    """One machine's game: its actors and its clock. Only `advance` moves the clock, and only `seed` feeds its
    randomness.

    With `tags`, an undeclared tag is an error. With a `catalog`, so is a definition that is not in it. `cues` are
    the handlers that show cues. `space` is the geometry, by default open ground. With `trace`, all that happens is
    kept in `world.trace`.
    """

    def __init__(
        self,
        seed: int = 0,
        *,
        tags: TagRegistry | None = None,
        catalog: Catalog | None = None,
        cues: CueHandlers | None = None,
        space: Space | Scenery | None = None,
        trace: bool = False,
    ) -> None:
        if type(seed) is not int:
            raise UsageError(f"a seed is a whole number, not {seed!r}")
        for name, given, kind in (
            ("tags", tags, TagRegistry),
            ("catalog", catalog, Catalog),
            ("cues", cues, CueHandlers),
        ):
            if given is not None and not isinstance(given, kind):
                raise UsageError(f"`{name}` takes a gas.{kind.__name__}, not a {type(given).__name__}")
        self._runtime = runtime = Runtime(self, Random(seed), tags, cues, _Saves())
        runtime.actors, runtime.geometry = Actors(runtime), Geometry(runtime)
        self._clock = runtime.clock
        self._scale = 1.0
        self._paused = False
        self._step = math.nan
        self._step_flicks = 0
        """The last step that came to a whole number of flicks, as a game loop repeats its step."""
        self._remainder = 0.0
        self._trace = Trace() if trace else None
        if cues is not None:
            runtime.redirected(cues._handlers)  # a handler of an undeclared tag would never be called
        if tags is not None or catalog is not None:
            runtime.definitions = Definitions(runtime.tag, catalog)
        if self._trace is not None:
            runtime.observers.append(Tracer("world", lambda: self.time, self._trace.events.append))
        if space is not None:
            if catalog is not None and isinstance(space, Scenery):
                catalog.add(*space._definitions())
            runtime.geometry.use(space, None)
            runtime.geometry.begin()
            runtime.settle()

    @property
    def shows_cues(self) -> bool:
        """Whether a handler or a trace here would get a local cue. If not, there is no need to make one."""
        return self._runtime.cue_handlers is not None or bool(self._runtime.observers)

    @property
    def time(self) -> float:
        """Seconds on this world's clock. In a timer, it is the moment at which the timer was due."""
        return self._clock.now / FLICKS

    @property
    def space(self) -> Space:
        """The geometry that targeting queries for where things are."""
        return self._runtime.geometry.space

    @property
    def random(self) -> Random:
        """This machine's random generator. No two machines share a stream, so a prediction uses `Ability.random`."""
        if self._runtime.running is not None:
            self._runtime.running.activation.actor.report_call("roll", "world.random")
        return self._runtime.random

    @property
    def actors(self) -> tuple[AbilitySystem, ...]:
        """The actors that have not despawned. On a client, only those in view."""
        return tuple([actor.front for actor in self._runtime.actors.values()])

    @property
    def trace(self) -> Trace:
        """The log of all that has happened. Reading it raises `UsageError` unless the world has `trace=True`."""
        if self._trace is None:
            raise UsageError("this world keeps no trace; make it with World(trace=True), or read lab.trace")
        return self._trace

    @property
    def time_scale(self) -> float:
        """How many seconds of play each second given to `advance` makes. A server's or client's cannot be set."""
        return self._scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        if finite("a time scale", scale) < 0:
            raise UsageError(f"time cannot run backwards, so its scale cannot be {scale:g}")
        self._check_alone()
        self._scale, self._step = scale, math.nan

    @property
    def paused(self) -> bool:
        """Whether `advance` leaves the clock where it is. A server's or client's world cannot be paused."""
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._check_alone()
        self._paused, self._step = paused, math.nan

    def advance(self, seconds: float) -> None:
        """Move the clock by `seconds`, and fire the timers that fall due, each at its own time.

        It raises `UsageError` inside an ability or a callback, and in a server's or client's world, which moves by
        ticks.
        """
        runtime, clock = self._runtime, self._clock
        if runtime.chain:
            raise UsageError("the clock cannot be advanced from inside an ability or a callback")
        end = clock.now + (self._step_flicks if seconds == self._step else self._measure(seconds))
        moments = clock.moments
        if moments and moments[0] <= end:
            clock.run_until(end)
            if runtime.unsettled:
                runtime.settle()
        else:
            clock.now = end

    @recordable("world")
    def spawn(
        self,
        name: str,
        attributes: Iterable[AttributeSet | type[AttributeSet]] = (),
        abilities: Iterable[type[Ability]] = (),
        *,
        replication: Replication = "minimal",
    ) -> AbilitySystem:
        """Make an actor with these attribute sets and abilities, and return it. On a client it raises `UsageError`.

        A set is a class, or an instance with starting values. With `replication="full"`, every client is sent the
        actor's effects, as well as its attributes, tags and cues.
        """
        runtime = self._runtime
        if not runtime.authority:
            raise UsageError("only the authority spawns actors; check `is_authority` first")
        spawned = runtime.actors.spawn(name, attributes, abilities, replication)
        runtime.settle()
        return spawned

    @recordable("world")
    def give_all(
        self, gift: Effect | type[Ability], level: float = 1, *, having: type[AttributeSet] | None = None
    ) -> None:
        """Give an endless effect or an ability to every actor, or to each with a set, now and as they come."""
        Everyone.of(self._runtime).give(gift, level, having)
        self._runtime.settle()

    @recordable("world")
    def revoke_all(self, gift: Effect | type[Ability]) -> None:
        """Take back what `give_all` gave. What an actor has of the same from elsewhere stays."""
        Everyone.of(self._runtime).revoke(gift)
        self._runtime.settle()

    def save(self, *, on_unsaved: Callable[[str], object] | None = None) -> bytes:
        """Return every actor, the links between them, their life spans, the level, the time and the generator as bytes.

        A pending `after` cannot be saved, and raises `UsageError`. If `on_unsaved` is given, it is told of each
        instead, and of each ability that the save cuts short.
        """
        from gas._state.saves import worlds

        return worlds.save(self._runtime, self._remainder, on_unsaved)

    def load(self, data: bytes, catalog: Catalog | None = None) -> None:
        """Replace this world's actors, time and generator with a save's. A server's world cannot be replaced.

        A save that is refused raises `DataError` and changes nothing.
        """
        from gas._state.saves import worlds

        self._remainder = worlds.load(self._runtime, data, catalog)
        self._runtime.settle()

    @recordable("world")
    def after(self, seconds: float, callback: Callable[[], object]) -> Subscription:
        """Call `callback()` once, in `seconds` on this machine's clock. Cancel the result to call it off.

        A timer that an ability makes outlives the ability, unless that is rejected or its `commit` fails.
        """
        check_wait(seconds)
        return Alarm(self._runtime, to_flicks(seconds), callback)

    @recordable("world")
    def on_spawn(self, callback: Callable[[AbilitySystem], object]) -> Subscription:
        """Call `callback(actor)` for each new actor, with its first state in place.

        It runs on a host as on a client.
        """
        return Subscription(self._runtime, self._runtime.actors.spawned, callback)

    @recordable("world")
    def on_attributes(self, callback: Callable[[AttributeSet], object]) -> Subscription:
        """Call `callback(attribute_set)` for each set that an actor gains, at its spawn or later, on any machine."""
        return Subscription(self._runtime, self._runtime.actors.gained_attributes, callback)

    @recordable("world")
    def on_despawning(self, callback: Callable[[AbilitySystem], object]) -> Subscription:
        """Call `callback(actor)` just before a despawn, while it still has its place, abilities and listeners."""
        return Subscription(self._runtime, self._runtime.actors.despawning, callback)

    @recordable("world")
    def on_despawn(self, callback: Callable[[AbilitySystem], object]) -> Subscription:
        """Call `callback(actor)` after an actor has despawned."""
        return Subscription(self._runtime, self._runtime.actors.despawned, callback)

    @recordable("world")
    def on_leave_view(self, callback: Callable[[AbilitySystem], object]) -> Subscription:
        """On a client, call `callback(actor)` when the server stops telling of an actor. It has not despawned."""
        return Subscription(self._runtime, self._runtime.actors.left_view, callback)

    @recordable("world")
    def on_enter_view(self, callback: Callable[[AbilitySystem], object]) -> Subscription:
        """On a client, call `callback(actor)` when an actor is back in view. Its first arrival goes to `on_spawn`."""
        return Subscription(self._runtime, self._runtime.actors.entered_view, callback)

    def _measure(self, seconds: float) -> int:
        """A step in whole flicks. What rounding leaves over goes into the next step."""
        if finite("a step", seconds) < 0:
            raise UsageError(f"time cannot run backwards, so a step cannot be {seconds:g}")
        self._check_alone()
        exact = 0.0 if self._paused else finite("a step in flicks", seconds * self._scale * FLICKS)
        if abs(exact - round(exact)) < 1e-6:
            self._step, self._step_flicks = seconds, round(exact)
            return self._step_flicks
        flicks = max(0, round(exact + self._remainder))
        self._remainder += exact - flicks
        return flicks

    def _check_alone(self) -> None:
        if self._runtime.encode is not None:
            raise UsageError("this world's clock belongs to its server or client, which moves it by ticks")
