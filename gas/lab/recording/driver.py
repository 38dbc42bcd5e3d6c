"""Making a recording's calls again, on a new lab or server."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import attrs

from gas._base.errors import DataError, GasError
from gas._base.trace import Trace, TraceEvent
from gas._core.observers import Observer
from gas._core.system import AbilitySystem
from gas._state.codec import expect
from gas._world import World
from gas.lab.interception import Fate
from gas.lab.motion import reporting_of
from gas.lab.pipe import Message
from gas.lab.recorder.steps import METHODS, SETTERS, Call, Step
from gas.lab.recorder.values import Arguments, Listener
from gas.lab.simulation import Simulation
from gas.net import Server

_MAX_RANDOM_BITS = 2**23


class Unplayable(GasError):
    """A recorded call names a definition, an actor or a machine that this run does not have."""


@attrs.frozen
class _Registrar(Observer):
    """A world forgets an actor or a thing that has despawned, but a later call can still name it."""

    arguments: Arguments
    machine: int

    def on_create(self, front: Any) -> None:
        if isinstance(front, AbilitySystem):
            self.arguments.actors[self.machine, front.id] = front
        else:
            self.arguments.things[front.actor] = front


class Driver:
    """The calls that a lab and a real server have in common: those on worlds and on what is in them."""

    def __init__(self, server: Server) -> None:
        self._arguments = Arguments(server, self._react)
        self._worlds: list[World] = []
        self._reactions: dict[tuple[int, int], list[Call]] = {}

    def prepare(self, step: Step) -> None:
        """Load the calls that the test's listeners made during this step. `_react` makes them again."""
        self._reactions = {}
        for listener, turn, call in step.reactions:
            self._reactions.setdefault((listener, turn), []).append(call)

    def forget_actors(self) -> None:
        """Free the despawned ones, if no call will name any."""
        self._arguments.actors.clear()
        self._arguments.things.clear()

    def perform(self, call: Call) -> None:
        try:
            method = self._method(call)
            arguments = [self._arguments.decode(each) for each in call.arguments]
            keywords = {name: self._arguments.decode(each) for name, each in call.keywords.items()}
            if call.method == "getrandbits" and arguments and expect(arguments[0], int) > _MAX_RANDOM_BITS:
                raise DataError(f"it draws more than {_MAX_RANDOM_BITS:,} bits")
        except DataError as error:
            raise Unplayable(f"the recorded call of {call.method} cannot be made: {error}") from None
        result = method(*arguments, **keywords)
        if call.method == "give_set":
            self._arguments.given.append(result)

    def _method(self, call: Call) -> Callable[..., Any]:
        target = self._target(call)
        if call.method in SETTERS:
            return functools.partial(setattr, target, call.method)
        if call.method == "part":
            from gas.lab.recorder.scenes import make_part

            return functools.partial(make_part, self._worlds[call.machine])
        method: Callable[..., Any] = getattr(target, METHODS[call.target][call.method])
        return method

    def _target(self, call: Call) -> object:
        if call.target == "actor":
            return self._arguments.actor(call.machine, call.actor)
        if call.machine >= len(self._worlds):
            raise DataError(f"there is no machine {call.machine}")
        world = self._worlds[call.machine]
        if call.target == "thing":
            found = self._arguments.things.get(self._arguments.actor(call.machine, call.actor))
        elif call.target == "walker":
            from gas.topdown import Walker

            found = self._arguments.actor(call.machine, call.actor).attributes(Walker)
        elif call.target == "mover":
            found = reporting_of(world).movers.get(self._arguments.actor(call.machine, call.actor))
        else:
            space = world._runtime.geometry.scene
            scene = getattr(space, "scene", None)
            found = {"world": world, "random": world.random, "scene": scene, "map": space}.get(call.target)
        if found is None:
            raise DataError(f"machine {call.machine} has no such {call.target} now")
        return found

    def _react(self, listener: Listener, *heard: object) -> None:
        for call in self._reactions.pop((listener.number, listener.turns), ()):
            try:
                self.perform(call)
            except Unplayable:
                raise
            except GasError:
                pass  # the listener may have caught it too, and if it matters the trace differs

    def _watch_machine(self, machine: int, world: World) -> None:
        world._runtime.observers.append(_Registrar(self._arguments, machine))
        self._worlds.append(world)


class LabDriver(Driver):
    def __init__(self, sim: Simulation, hear: Callable[[TraceEvent], object]) -> None:
        super().__init__(sim.server)
        self._sim = sim
        self._fates: dict[tuple[int, str, int], Fate] = {}
        sim.write_event, sim.on_machine = hear, self._watch_machine
        sim.add_machine("server", sim.server.world)

    @property
    def trace(self) -> Trace:
        return self._sim.trace

    @property
    def time(self) -> float:
        return self._sim.time

    def step(self) -> None:
        self._sim.step()

    def prepare(self, step: Step) -> None:
        """Also load which messages the test's rules held or dropped."""
        super().prepare(step)
        self._fates = {(machine, direction, number): fate for machine, direction, number, fate in step.fates}

    def bytes_on_the_way(self) -> int:
        return sum(link.bytes_on_the_way() for link in self._sim.links)

    def _method(self, call: Call) -> Callable[..., Any]:
        return self._allow_events if call.method == "allow_events" else super()._method(call)

    def _target(self, call: Call) -> object:
        if call.target == "lab":
            return self._sim
        if call.target in ("connection", "up", "down") and 0 < call.machine < len(self._worlds):
            return getattr(self._sim.links[call.machine - 1], call.target)
        return super()._target(call)

    def _allow_events(self, sendable: dict[str, type | None]) -> None:
        for tag, payload in sendable.items():
            self._sim.game.catalog.allow_event(tag, payload)

    def _watch_machine(self, machine: int, world: World) -> None:
        super()._watch_machine(machine, world)
        if machine:
            link = self._sim.links[machine - 1]
            for direction, pipe in (("up", link.up), ("down", link.down)):
                pipe.hold(functools.partial(self._is_fated, machine, direction, "hold"))
                pipe.drop(functools.partial(self._is_fated, machine, direction, "drop"), count=None)

    def _is_fated(self, machine: int, direction: str, fate: Fate, message: Message) -> bool:
        return self._fates.get((machine, direction, message.number)) == fate
