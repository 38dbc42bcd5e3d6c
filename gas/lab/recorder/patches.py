"""Recording the calls on objects that hold no `Interceptor`: worlds, actors, scenes and connections.

Their methods are replaced on the recorded run's own instances, so a run that is not recorded pays nothing.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ClassVar

from gas._core.system import AbilitySystem
from gas._core.world import World
from gas.lab.interception import Address
from gas.lab.recorder.base import Recorder
from gas.lab.recorder.steps import METHODS


def patch_world(recorder: Recorder, machine: int, world: World) -> None:
    """Record the calls on a machine's world, and on all that is in it."""
    recorder.arguments.machines[world] = machine

    class Recorded(_RecordedSystem):
        __slots__ = ()

        _recorder, _machine = recorder, machine

    runtime = world._runtime
    runtime.actors.front_type = Recorded
    patch(recorder, world, "world", machine)
    patch(recorder, world.random, "random", machine)
    forbid(recorder, world.random, "setstate")
    if runtime.geometry.scene is not None:
        from gas.lab.recorder.scenes import watch_scene  # it needs Panda3D

        patch(recorder, watch_scene(recorder, machine, world), "scene", machine, but=("part",))


def patch(recorder: Recorder, target: object, kind: str, machine: int, but: tuple[str, ...] = ()) -> None:
    """Record the methods of `target` that `METHODS[kind]` lists."""
    for name, attribute in METHODS[kind].items():
        if name not in but:
            method = getattr(target, attribute)
            setattr(target, attribute, functools.partial(recorder.call, Address(kind, name, machine), method))


def forbid(recorder: Recorder, target: object, name: str) -> None:
    """Refuse calls of a method from outside, because a replay could not make them."""
    method = getattr(target, name)

    def guarded(*arguments: object, **keywords: object) -> object:
        if recorder.is_outside_call:
            recorder.cannot_record(f"{type(target).__name__}.{name}", "a replay could not make it")
        return method(*arguments, **keywords)

    setattr(target, name, guarded)


class _RecordedSystem(AbilitySystem):
    """An `AbilitySystem` has slots, so its methods are replaced in a subclass and not on the instance."""

    __slots__ = ()

    _recorder: ClassVar[Recorder]
    _machine: ClassVar[int]

    def __setattr__(self, name: str, value: object) -> None:
        if name == "aim":
            assign = functools.partial(super().__setattr__, name)
            self._recorder.call(Address("actor", name, self._machine, self.id), assign, value)
        else:
            super().__setattr__(name, value)


def _recorded(name: str) -> Callable[..., Any]:
    method = getattr(AbilitySystem, name)

    @functools.wraps(method)
    def recorded(self: _RecordedSystem, /, *arguments: Any, **keywords: Any) -> Any:
        address = Address("actor", name, self._machine, self.id)
        return self._recorder.call(address, method.__get__(self), *arguments, **keywords)

    return recorded


for _name in METHODS["actor"].keys() - {"aim"}:
    setattr(_RecordedSystem, _name, _recorded(_name))
