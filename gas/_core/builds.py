"""Which builder spawned each actor.

A builder, the function of a `placeable`, leaves listeners and plain Python state on what it spawns, and no save can
hold those. So a world's save holds the call, and a load runs the builder again over the saved actors.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from gas._core.abilities.triggers import holds_a_tag
from gas._core.listeners import Subscription
from gas._core.runtime import Runtime
from gas._core.system import AbilitySystem


class Build(NamedTuple):
    """One call of a builder."""

    kind: str
    arguments: tuple[Any, ...]
    actors: tuple[tuple[int, str], ...]
    """The id and the name of each that it spawned."""


class Builds:
    def __init__(self, runtime: Runtime) -> None:
        self.builders: dict[str, Callable[..., object]] = {}
        """By kind, the function that takes a build's arguments. The world's level or map gives them."""
        self.by_actor: WeakKeyDictionary[AbilitySystem, Build] = WeakKeyDictionary()
        self._runtime, self._is_building = runtime, False

    @staticmethod
    def of(runtime: Runtime) -> Builds:
        runtime.builds = runtime.builds or Builds(runtime)
        return runtime.builds

    @contextmanager
    def building(self) -> Iterator[None]:
        """A builder that another calls is not noted, since the outer one calls it again."""
        outer, self._is_building = self._is_building, True
        try:
            yield
        finally:
            self._is_building = outer

    def run(self, kind: str, arguments: tuple[Any, ...], builder: Callable[[], object]) -> object:
        """Its listeners outlive an ability that calls it, except a passive that will call it again after a load."""
        runtime = self._runtime
        if self._is_building:
            return builder()
        if runtime.running is not None:
            run = runtime.running.activation
            if run.began == run.clock.elapsed and (run.rules.passive or holds_a_tag(run.grant)):
                return builder()
            run.actor.report_call("spawn", kind)
        spawned: list[AbilitySystem] = []
        saved = tuple(runtime.retraced_spawns or ())
        with runtime.within(None), self.building():
            listening = Subscription(runtime, runtime.actors.spawned, spawned.append)
            try:
                return builder()
            finally:
                listening.cancel()
                spawned += [it for it in saved if it not in (runtime.retraced_spawns or ())]
                build = Build(kind, arguments, tuple((it.id, it.name) for it in spawned))
                self.by_actor.update(dict.fromkeys(spawned, build))

    def living(self) -> list[Build]:
        """Those that have an actor left, oldest first."""
        found = (self.by_actor.get(actor.front) for actor in self._runtime.actors.values())
        return list({it.actors: it for it in found if it is not None}.values())

    def retrace(self, builds: Iterable[Build]) -> None:
        """The builders' spawns give the loaded actors, and their writes are skipped."""
        actors = self._runtime.actors
        with actors.retracing() as spawned, self.building():
            for build in builds:
                spawned[:] = actors.as_spawned(build.actors)
                if all(it in self.by_actor for it in spawned if it.alive):
                    continue  # `on_level` has called it again
                self.by_actor.update(dict.fromkeys(spawned, build))
                self._runtime.call(build.kind, self.builders[build.kind], *build.arguments)
