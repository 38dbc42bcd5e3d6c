"""What all the actors of one world share: the clock, the open window, and the guard around game code."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from gas._base.clock import Clock
from gas._base.errors import Cancelled, LoopError, as_exception
from gas._base.trace import Kind, TraceEvent, Tracer
from gas._definitions.tag import Tag

if TYPE_CHECKING:
    from gas._core.abilities.fiber import Fiber
    from gas._core.cues.cue import Cue
    from gas._core.cues.handlers import CueHandlers
    from gas._core.definitions import Definitions
    from gas._core.effects.active import ActiveEffect
    from gas._core.effects.spec import Spec
    from gas._core.history import History
    from gas._core.keys import Key
    from gas._core.listeners import Subscription
    from gas._core.system import AbilitySystem
    from gas._definitions.tag_registry import TagRegistry

T = TypeVar("T")

MAX_DEPTH = 40
"""How deeply callbacks may nest. It leaves room within Python's own limit on recursion."""


class Outbox(Protocol):
    """What a server needs to hear in order to replicate a world."""

    def touch(self, system: AbilitySystem) -> None:
        """The actor's state may have changed."""

    def cue(self, cue: Cue, key: Key | None) -> None:
        """A cue was executed, added or removed."""


class Runtime:
    """The inside of a `World`.

    Game code (listeners, hooks, abilities) runs through `call`, which never raises: an exception waits
    in `errors` while the framework finishes what it began, and the outermost public call raises it in
    `settle`. So no operation is left half done, and none needs code to undo itself.
    """

    __slots__ = (
        "_keys",
        "_redirected",
        "_spellings",
        "abandoned",
        "authority",
        "chain",
        "clock",
        "cue_handlers",
        "definitions",
        "errors",
        "executing",
        "history",
        "key",
        "leaving",
        "loads",
        "looping",
        "observed",
        "outbox",
        "random",
        "registry",
        "running",
        "serial",
        "silent",
        "tracer",
        "unsettled",
        "witness",
    )

    def __init__(self, seed: int, registry: TagRegistry | None, cue_handlers: CueHandlers | None) -> None:
        self.clock = Clock(self.fail)
        self.random = Random(seed)
        self.registry = registry
        self.cue_handlers = cue_handlers
        self.definitions: Definitions | None = None
        self.tracer: Tracer | None = None
        self.witness: Callable[[str, AbilitySystem, object], None] | None = None
        """Told of each write that is asked for, even if nothing comes of it. The lab's checker is one."""
        self.outbox: Outbox | None = None
        self.history: History | None = None
        self.authority = True
        self.observed = False
        """Whether a trace or a network needs to hear of every change."""
        self.key: Key | None = None
        """The key of the open prediction window."""
        self.running: Fiber | None = None
        """The ability whose code is running."""
        self.executing: Spec | None = None
        """The effect whose hooks are running, which is the cause of what they write."""
        self.leaving: list[ActiveEffect] = []
        """The effects half way through their removal, which a despawn has to finish."""
        self.abandoned: list[Subscription] = []
        """Those of `async for` loops that were left, until an ability next waits."""
        self.loads: dict[int, int] = {}
        """How often each actor, by id, has loaded a save."""
        self.silent = False
        """True while state is being rebuilt. Nothing is announced until it is whole again."""
        self.chain: list[object] = []
        self.looping = False
        self.errors: list[Exception] = []
        self.unsettled = False
        self.serial = 0
        self._spellings: dict[str, Tag] = {}
        self._keys: dict[str, str] = {}
        self._redirected: dict[int, tuple[object, int, Mapping[str, Any]]] = {}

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
            key = self._keys[str(name)] = (
                Tag(name) if self.registry is None else self.registry.resolve(name)
            ).key
            return key

    def redirected(self, by_key: Mapping[str, T]) -> Mapping[str, T]:
        """A table of tags under the keys that this world's registry gives them."""
        if self.registry is None:
            return by_key
        known, size, table = self._redirected.get(id(by_key), (None, 0, by_key))
        if known is not by_key or size != len(by_key):  # such a table only ever grows
            table = {self.key_of(key): it for key, it in by_key.items()}
            self._redirected[id(by_key)] = (by_key, len(by_key), table)
        return table

    def emit(self, kind: Kind, system: AbilitySystem, name: str, **detail: object) -> None:
        """Write to the trace. Callers test `tracer` first, so that an unheard event costs only that test."""
        tracer, key = self.tracer, self.key
        if tracer is not None:
            label, predicted = (None, False) if key is None else (key.name, key.predicted)
            tracer.write(
                TraceEvent(tracer.time(), tracer.machine, kind, system.name, name, label, predicted, detail)
            )

    def call(
        self, label: object, callback: Callable[..., Any], *arguments: object, within: Fiber | None = None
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

    def ask(self, label: object, question: Callable[..., T], *arguments: object) -> T:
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
