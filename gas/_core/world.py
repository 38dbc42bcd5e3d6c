"""A world: its clock and its actors."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from random import Random
from typing import TYPE_CHECKING, get_args

import gas
from gas._base.clock import FLICKS, to_flicks
from gas._base.errors import UsageError, check_choice, finite
from gas._base.spatial_index import SpatialIndex
from gas._base.trace import Trace, Tracer
from gas._core.abilities.ability import Ability
from gas._core.abilities.container import check_ability
from gas._core.abilities.waits import check_wait
from gas._core.cues.handlers import CueHandlers
from gas._core.definitions import Definitions
from gas._core.history import History, swapped_in
from gas._core.listeners import Alarm, Listeners, Subscription
from gas._core.runtime import Runtime
from gas._core.scenery import LiveSpace, Scenery
from gas._core.space import OpenSpace, Placement, Space
from gas._core.system import AbilitySystem, Replication
from gas._definitions.attributes import AttributeSet
from gas._definitions.tag_registry import TagRegistry

if TYPE_CHECKING:
    from gas._core.catalog import Catalog
    from gas._core.keys import Peer


class World:
    """One machine's game. Only `advance` moves its clock, and only `seed` feeds its randomness.

    With `tags`, an undeclared tag is an error. With a `catalog`, so is a definition that is not in it.
    With `trace`, all that happens is kept in `world.trace`.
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
            ("tags", tags, "TagRegistry"),
            ("catalog", catalog, "Catalog"),
            ("cues", cues, "CueHandlers"),
        ):
            if given is not None and not isinstance(given, getattr(gas, kind)):
                raise UsageError(f"`{name}` takes a gas.{kind}, not a {type(given).__name__}")
        self.space: Space = OpenSpace()
        self._scene: LiveSpace | None = None
        self._placements: SpatialIndex[AbilitySystem] | None = None
        """The default space's index, from its first query on."""
        self._rewound: Collection[AbilitySystem] = ()
        """While an aim is judged, the actors whose values have been put back. The index has their present."""
        self._begun = False
        self._spawned, self._gained, self._despawned = Listeners(), Listeners(), Listeners()
        self._runtime = runtime = Runtime(seed, tags, cues)
        self._clock = runtime.clock
        self._actors: dict[int, AbilitySystem] = {}
        self._last_id = 0
        self._system_type = AbilitySystem
        self._encode: Callable[[object], object] | None = None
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
            runtime.tracer = Tracer("world", lambda: self.time, self._trace.events.append)
            runtime.observed = True
        if space is not None:
            if catalog is not None and isinstance(space, Scenery):
                catalog.add(*space._definitions())
            self._use(space, None)
            self._begin()
            runtime.settle()

    @property
    def time(self) -> float:
        """Seconds on this world's clock. In a timer, it is the moment at which the timer was due."""
        return self._clock.now / FLICKS

    @property
    def random(self) -> Random:
        return self._runtime.random

    @property
    def actors(self) -> tuple[AbilitySystem, ...]:
        return tuple(self._actors.values())

    @property
    def trace(self) -> Trace:
        if self._trace is None:
            raise UsageError("this world keeps no trace; make it with World(trace=True), or read lab.trace")
        return self._trace

    @property
    def time_scale(self) -> float:
        """How many seconds of play each second given to `advance` makes."""
        return self._scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        if finite("a time scale", scale) < 0:
            raise UsageError(f"time cannot run backwards, so its scale cannot be {scale:g}")
        self._check_alone()
        self._scale, self._step = scale, math.nan

    @property
    def paused(self) -> bool:
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._check_alone()
        self._paused, self._step = paused, math.nan

    def advance(self, seconds: float) -> None:
        """Move the clock, and fire the timers that fall due, each at its own time."""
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

    def spawn(
        self,
        name: str,
        attributes: Iterable[AttributeSet | type[AttributeSet]] = (),
        abilities: Iterable[type[Ability]] = (),
        *,
        replication: Replication = "minimal",
    ) -> AbilitySystem:
        if not self._runtime.authority:
            raise UsageError("only the authority spawns actors; check `is_authority` first")
        if self._runtime.running is not None:
            self._runtime.running.activation.system._note("spawn", name)
        system = self._spawn(name, attributes, abilities, replication, None)
        self._runtime.settle()
        return system

    def after(self, seconds: float, callback: Callable[[], object]) -> Subscription:
        """Call back once, on this machine's clock. Made inside an ability, it outlives that unless it is rejected."""
        check_wait(seconds)
        return Alarm(self._runtime, to_flicks(seconds), callback)

    def on_spawn(self, callback: Callable[[AbilitySystem], object]) -> Subscription:
        """Hear of each new actor, with its first state in place. It runs on a listen host as on a client."""
        return Subscription(self._runtime, self._spawned, callback)

    def on_attributes(self, callback: Callable[[AttributeSet], object]) -> Subscription:
        """Hear of each attribute set that an actor gains, after `on_spawn` or later. It runs on every machine."""
        return Subscription(self._runtime, self._gained, callback)

    def on_despawn(self, callback: Callable[[AbilitySystem], object]) -> Subscription:
        return Subscription(self._runtime, self._despawned, callback)

    def _use(self, space: Space | Scenery | None, tick_rate: int | None) -> None:
        if isinstance(space, Scenery):
            self.space = self._scene = space._open(self, tick_rate)
        elif space is not None:
            self.space = space

    def _begin(self) -> None:
        """Fill the level. A server does it late, so that whoever traces it can listen first."""
        if self._scene is not None and not self._begun:
            self._begun = True
            self._runtime.call("the level", self._scene._begin)

    def _keep_history(self, span: int) -> None:
        """For a server. A level keeps the past of its own things."""
        if self._scene is None:
            only = set(Placement().members.values()) if type(self.space) is OpenSpace else None
            self._runtime.history = History(span, only)

    @contextmanager
    def _as_seen_by(self, actor: AbilitySystem) -> Iterator[None]:
        """Have the space answer as it did on the actor's client, when that made the command that is running."""
        peer, history, clock = actor._peer, self._runtime.history, self._clock
        if peer is None or not self._runtime.authority:
            yield
        elif self._scene is not None:
            with self._scene._rewinding(actor, peer.view().news):
                yield
        else:
            assert history is not None
            view, now = peer.view(), clock.now
            shown = history.shown_to(peer, view.news)
            if isinstance(self.space, OpenSpace):
                self.space.index(self).refresh()
            self._rewound = rewound = dict.fromkeys(slot.home.owner for slot in shown)
            try:
                with swapped_in(shown):
                    clock.now = view.time
                    self._tell_space(rewound)
                    yield
            finally:
                self._rewound, clock.now = (), now
                self._tell_space(rewound)

    def _tell_space(self, moved: Iterable[AbilitySystem]) -> None:
        if hasattr(self.space, "moved"):
            for actor in moved:
                if actor.alive:
                    self.space.moved(actor)

    def _note_move(self, system: AbilitySystem) -> None:
        """The actor's `Placement` may have changed."""
        if self._placements is not None and system.alive:
            self._placements.moved(system)

    def _sync(self, system: AbilitySystem) -> None:
        self._note_move(system)
        if self._scene is not None:
            self._runtime.call("the scene", self._scene._sync, system)

    def _spawn(
        self,
        name: str,
        attributes: Iterable[AttributeSet | type[AttributeSet]],
        abilities: Iterable[type[Ability]],
        replication: Replication,
        peer: Peer | None,
    ) -> AbilitySystem:
        if not isinstance(name, str) or not name or not name.isprintable():
            raise UsageError(f"an actor's name is a string of printable characters, not {name!r}")
        check_choice("`replication`", replication, get_args(Replication))
        if not isinstance(attributes, Iterable) or not isinstance(abilities, Iterable):
            raise UsageError("`attributes` and `abilities` are lists, even of one")
        system = self._system_type(self, self._last_id + 1, name, replication, peer)
        system._attributes.add(attributes)
        grants = []
        for ability in dict.fromkeys(abilities):
            check_ability(ability)
            grants.append(system._abilities.obtain(ability, None))
            grants[-1].given = True
        self._last_id = system.id
        self._actors[system.id] = system
        system._touch()
        self._sync(system)
        sets = system.attribute_sets
        if self._spawned:
            self._spawned.tell(self._runtime, "on_spawn", system)
        self._tell_gained(sets)
        for grant in grants:
            system._abilities.welcome(grant)
        return system

    def _tell_gained(self, sets: Iterable[AttributeSet]) -> None:
        for home in sets if self._gained else ():
            if (
                home.owner.alive and home in home.owner._attributes.sets
            ):  # unless a listener has taken it away
                self._gained.tell(self._runtime, "on_attributes", home)

    def _despawn(self, system: AbilitySystem) -> None:
        """Abilities, effects and tags end as usual, and listeners hear that. Nothing new can start."""
        last = [(slot, slot.base, slot.value) for slot in system._attributes]
        system.alive = system._writable = False
        self._actors.pop(system.id, None)
        if self._placements is not None:
            self._placements.remove(system)
        system._touch()
        for slot, _, _ in last:
            # What follows these values on other actors keeps the last ones, rather than see them fall.
            slot.followers = None
        abilities, tags = system._abilities, system._tags
        abilities.waiting = ()
        abilities.end_all(abilities.active, "despawned")
        for active in reversed(tuple(system._effects.active)):
            system._effects.drop(active, None)
        for active in [each for each in self._runtime.leaving if each.target is system]:
            active._switch()
            system._effects.announce(active)
        system._cues.holders.clear()
        for place in tuple(system._cues.playing):
            system._cues.stop(place)
        tags.clear_loose()
        abilities.grants.clear()
        abilities.input.clear()
        heard = [slot.listeners for slot, _, _ in last] + [watch.listeners for watch in tags.watches.values()]
        heard += [
            system._effects.listeners,
            abilities.listeners,
            abilities.event_listeners,
            system._rejections,
        ]
        for listeners in filter(None, heard):
            listeners.cancel_all()
        for slot, base, value in last:
            slot.base, slot.value, slot.heard = base, value, value
        system._tell_losses()
        self._despawned.tell(self._runtime, "on_despawn", system)
        if self._scene is not None:
            self._runtime.call("the scene", self._scene._leave, system)

    def _stand_in(self, name: str) -> AbilitySystem:
        """A despawned actor, for a reference to one that this world does not have."""
        system = AbilitySystem(self, 0, name, "minimal", None)
        system.alive = system._writable = False
        return system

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
        if self._encode is not None:
            raise UsageError("this world's clock belongs to its server or client, which moves it by ticks")
