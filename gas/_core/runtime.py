"""What all the actors of one world share: the clock, the open window, and the guard around game code."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

import attrs

from gas._base.clock import Clock
from gas._base.errors import Cancelled, LoopError, as_exception
from gas._base.trace import Kind
from gas._core.abilities.fiber import Fiber
from gas._core.cues.cue import Cue
from gas._core.cues.handlers import CueHandlers
from gas._core.effects.spec import Spec
from gas._definitions.tag import Tag
from gas._definitions.tag_registry import TagRegistry
from gas._definitions.visibility import Secrets

if TYPE_CHECKING:
    from gas._core.abilities.activation import Activation
    from gas._core.abilities.grant_news import GrantWatch
    from gas._core.actor import Actor
    from gas._core.actors import Actors
    from gas._core.builds import Builds
    from gas._core.catalog import Catalog
    from gas._core.definitions import Definitions
    from gas._core.effects.active import EffectInstance
    from gas._core.everyone import Everyone
    from gas._core.geometry import Geometry
    from gas._core.keys import Key
    from gas._core.listeners import Subscription
    from gas._core.observers import Interceptor, Observer, Stage
    from gas._core.system import AbilitySystem
    from gas._world import World


T = TypeVar("T")
Ts = TypeVarTuple("Ts")

MAX_DEPTH = 40
"""How deeply callbacks may nest. It leaves room within Python's own limit on recursion."""

_AT_REST = ("a timer", "on_start", "on_tick", "on_join", "on_leave", "on_drop", "on_resume")
"""The labels of the callbacks that interrupt nothing."""


class Outbox(Protocol):
    """What a server needs to hear in order to replicate a world."""

    def touch(self, actor: Actor) -> None:
        """The actor's state may have changed."""

    def despawning(self, actor: Actor) -> None:
        """The actor is about to despawn."""

    def cue(self, cue: Cue, key: Key | None) -> None:
        """A cue was executed, added or removed."""


class Saves(Protocol):
    """An actor as bytes, and back."""

    def save(
        self, actor: Actor, only: Iterable[object] | None, on_unsaved: Callable[[str], object] | None
    ) -> bytes: ...

    def load(self, actor: Actor, data: bytes, catalog: Catalog | None) -> None: ...


class _Mode:
    __slots__ = ("_name", "_runtime", "_value")

    def __init__(self, runtime: Runtime, name: str, value: object) -> None:
        self._runtime, self._name, self._value = runtime, name, value

    def __enter__(self) -> None:
        outer = getattr(self._runtime, self._name)
        setattr(self._runtime, self._name, self._value)
        self._value = outer

    def __exit__(self, *exception: object) -> None:
        setattr(self._runtime, self._name, self._value)


@attrs.define(eq=False, repr=False)
class Runtime:
    """The inside of a `World`.

    Game code (listeners, hooks, abilities) runs through `call`, which never raises: an exception waits
    in `errors` while the framework finishes what it began, and the outermost public call raises it in
    `settle`. So no operation is left half done, and none needs code to undo itself.
    """

    world: World
    random: Random
    registry: TagRegistry | None
    cue_handlers: CueHandlers | None
    saves: Saves
    actors: Actors = attrs.field(init=False)
    geometry: Geometry = attrs.field(init=False)
    world_clock: Clock = attrs.field(init=False)
    clock: Clock = attrs.field(init=False)
    """New timers go on this. It is the world's, except while a client replays its predictions."""
    authority: bool = True
    definitions: Definitions | None = None
    encode: Callable[[object], object] | None = None
    """On a server or a client, how a value is made ready for the wire."""
    outbox: Outbox | None = None
    secrets: Secrets = attrs.Factory(Secrets)
    """On a server or a client, what the rules of visibility keep from some."""
    misses_state: bool = False
    """On a client, whether poses have shown that a state message is late."""
    observers: list[Observer] = attrs.Factory(list)
    interceptor: Interceptor | None = None

    key: Key | None = None
    """The key of the open prediction window."""
    running: Fiber | None = None
    """The ability whose code is running."""
    executing: Spec | None = None
    """The effect whose hooks are running, which is the cause of what they write."""
    silent: bool = False
    """True while state is being rebuilt. Nothing is announced until it is whole again."""
    retraced_spawns: list[AbilitySystem] | None = None
    """A list only within `Actors.retracing`."""

    chain: list[object] = attrs.Factory(list)
    """A label for each piece of game code that is running, the outermost first."""
    listener_depth: int = -1
    """In a prediction window, the length of the chain within the innermost listener that belongs to no ability."""
    looping: bool = False
    """Whether the chain has overflowed, and has yet to unwind."""
    errors: list[Exception] = attrs.Factory(list)
    unsettled: bool = False
    """Whether `settle` has anything to do."""

    leaving: list[EffectInstance] = attrs.Factory(list)
    """The effects half way through their removal, which a despawn has to finish."""
    abandoned: list[Subscription] = attrs.Factory(list)
    """Those of `async for` loops that were left, until an ability next waits."""
    loads: dict[int, int] = attrs.Factory(dict)
    """How often each actor, by id, has loaded a save."""
    # These are here, and not on each actor, since few actors have them.
    grant_watches: dict[Actor, GrantWatch] = attrs.Factory(dict)
    last_tags: WeakKeyDictionary[AbilitySystem, tuple[str, ...]] = attrs.Factory(WeakKeyDictionary)
    """Of despawned actors, whose specs may still be on their way."""
    everyone: Everyone | None = None
    builds: Builds | None = None
    _spellings: dict[str, Tag] = attrs.Factory(dict)
    _keys: dict[str, str] = attrs.Factory(dict)
    _redirected: dict[int, tuple[object, int, Mapping[str, Any]]] = attrs.Factory(dict)

    def __attrs_post_init__(self) -> None:
        self.clock = self.world_clock = Clock(self.fail)

    # Modes. Each holds for a `with` block, so that no way out of the block can leave it on.

    def under(self, key: Key | None) -> _Mode:
        """Run under a key, or with None outside any window."""
        return _Mode(self, "key", key)

    def within(self, fiber: Fiber | None) -> _Mode:
        """Run as part of an ability, or with None as part of none."""
        return _Mode(self, "running", fiber)

    def silenced(self) -> _Mode:
        return _Mode(self, "silent", True)

    def on_clock(self, clock: Clock) -> _Mode:
        return _Mode(self, "clock", clock)

    def caused_by(self, spec: Spec) -> _Mode:
        return _Mode(self, "executing", spec)

    def calling_a_listener(self) -> _Mode:
        return _Mode(self, "listener_depth", len(self.chain) + 1)

    def switch_window(self, key: Key | None) -> None:
        """From inside an ability, change the key until that ability next waits. `Fiber.resume` is the scope."""
        self.key = key

    # Tags

    def tag(self, name: str) -> Tag:
        """The tag for a name: checked against the registry, and in its first spelling in this world."""
        try:
            return self._spellings[name]
        except (KeyError, TypeError):
            tag = Tag(name) if self.registry is None else self.registry.resolve(name)
            tag = self._spellings[str(name)] = self._spellings.setdefault(tag.key, tag)
            return tag

    def key_of(self, name: str) -> str:
        """A tag's key. Merely asking about a tag does not settle its spelling."""
        try:
            return self._keys[name]
        except (KeyError, TypeError):
            tag = Tag(name) if self.registry is None else self.registry.resolve(name)
            return self._keys.setdefault(str(name), tag.key)

    def redirected(self, by_key: Mapping[str, T]) -> Mapping[str, T]:
        """A table of tags under the keys that this world's registry gives them."""
        if self.registry is None:
            return by_key
        known, size, table = self._redirected.get(id(by_key), (None, 0, by_key))
        if known is not by_key or size != len(by_key):  # such a table only ever grows
            table = {self.key_of(key): it for key, it in by_key.items()}
            self._redirected[id(by_key)] = (by_key, len(by_key), table)
        return table

    # Telling observers

    def emit(self, kind: Kind, actor: Actor, name: str, **detail: object) -> None:
        """Report an event. Callers test `observers` first, so that an unheard event costs only that test."""
        key = self.key
        label, predicted = (None, False) if key is None else (key.name, key.predicted)
        for observer in self.observers:
            observer.on_event(kind, actor.name, name, label, predicted, detail, actor.id)

    def report_run(self, stage: Stage, activation: Activation) -> None:
        for observer in self.observers:
            observer.on_run(stage, activation)

    # Running a game's code

    @property
    def is_at_rest(self) -> bool:
        """Whether no change is half made."""
        return all(type(label) is str and label in _AT_REST for label in self.chain)

    def call(
        self, label: object, callback: Callable[[*Ts], object], *arguments: *Ts, within: Fiber | None = None
    ) -> None:
        """Run game code. `label` names it if it turns out to be part of a loop."""
        if self.too_deep(label):
            return
        outer = self.running
        self.running = within
        self.chain.append(label)
        try:
            callback(*arguments)
        except Cancelled:
            pass  # the ability that made this callback has ended, which is all that it means
        except BaseException as raised:
            if (error := as_exception(raised)) is None:
                raise
            self.fail(error)
        finally:
            self.chain.pop()
            self.running = outer

    def ask(self, label: object, question: Callable[[*Ts], T], *arguments: *Ts) -> T:
        """Run game code whose answer is needed before anything changes, so its exception can just pass."""
        if len(self.chain) >= MAX_DEPTH:
            raise _loop_error(loop_in([*self.chain, label]))
        self.chain.append(label)
        try:
            return question(*arguments)
        except BaseException as raised:
            if (error := as_exception(raised)) is None or error is raised:
                raise
            raise error from raised
        finally:
            self.chain.pop()

    def answer(self, label: object, question: Callable[[*Ts], T], *arguments: *Ts) -> T | None:
        """As `call`, for game code that gives something. If it raises, the answer is None."""
        answers: list[T] = []
        self.call(label, lambda: answers.append(question(*arguments)))
        return answers[0] if answers else None

    def too_deep(self, label: object) -> bool:
        """Whether game code may not run. Until a chain that overflowed has unwound, none does.

        Otherwise a loop that branches would take for ever to reach the limit along every branch.
        """
        if not self.chain:
            self.looping = False
        elif len(self.chain) >= MAX_DEPTH and not self.looping:
            self.stop_loop(loop_in([*self.chain, label]))
        return self.looping

    def stop_loop(self, path: str) -> None:
        self.looping = True
        self.fail(_loop_error(path))

    def fail(self, error: Exception) -> None:
        self.errors.append(error)
        self.unsettled = True

    def settle(self) -> None:
        """End a public call: stop the calling ability if the call cancelled it, or raise what went wrong."""
        fiber = self.running
        if fiber is not None and fiber.interrupted and fiber.depth == len(self.chain):
            fiber.interrupted = False
            raise Cancelled
        if not self.chain:
            errors = self.take_errors()
            # Python runs the `finally` blocks of a world that was dropped, on what is left of it.
            if errors and not isinstance(sys.exception(), GeneratorExit):
                for other in errors[1:4]:
                    errors[0].add_note(f"Also raised in the same call: {other!r}")
                raise errors[0]

    def take_errors(self) -> list[Exception]:
        errors, self.errors = self.errors, []
        self.unsettled = self.looping = False
        return errors


def loop_in(chain: Sequence[object]) -> str:
    """One turn of the loop in which a chain ends, from where the chain first entered it."""
    names = [str(link) for link in chain]
    previous = max((at for at, name in enumerate(names[:-1]) if name == names[-1]), default=None)
    if previous is None:
        return " -> ".join(names)
    turn = names[previous:-1]
    entry = turn.index(min(turn, key=names.index))
    return " -> ".join(turn[entry:] + turn[: entry + 1])


def _loop_error(path: str) -> LoopError:
    return LoopError(f"an endless chain was stopped after {MAX_DEPTH} steps: {path}")
