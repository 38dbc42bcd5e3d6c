"""Which of the players' commands caused each of the server's events.

An unpredicted input has no key. So an event belongs to the command that the server is running, and to those that
started or woke each ability whose code is running.
"""

from __future__ import annotations

from typing import TypeAlias

from gas._base.trace import Kind
from gas._core.abilities.activation import Activation
from gas._core.actor import Actor
from gas._core.observers import Detail, Observer, Stage, Verb
from gas.lab.links import LabLink
from gas.lab.simulation import Simulation

Command: TypeAlias = tuple[LabLink, int]
"""Commands count from 1 on each link."""


class Causes(Observer):
    def __init__(self) -> None:
        self.events_of: dict[Command, list[int]] = {}
        """By their positions in the trace."""
        self._commands_of: dict[Activation, set[Command]] = {}
        self._running: dict[Activation, None] = {}

    def watch(self, sim: Simulation) -> None:
        self._sim = sim
        sim.server_runtime.observers.append(self)

    def on_event(
        self,
        kind: Kind,
        actor: str,
        name: str,
        key: str | None,
        predicted: bool,
        detail: Detail,
        actor_id: int,
    ) -> None:
        for command in self._at_work():
            self.events_of.setdefault(command, []).append(len(self._sim.trace) - 1)

    def on_call(self, verb: Verb, actor: Actor, subject: object) -> None:
        if (fiber := self._sim.server_runtime.running) is not None:
            self._commands_of[fiber.activation] = self._at_work()

    def on_run(self, stage: Stage, activation: Activation) -> None:
        if stage == "begin":
            self._commands_of[activation], self._running[activation] = self._at_work(), None
        else:
            self._running.pop(activation, None)

    def _at_work(self) -> set[Command]:
        """An ability is at work in a listener that it has set off, too."""
        commands = {(link, number) for link in self._sim.open_links if (number := link.running_command)}
        fibers = [it.body.fiber for it in self._running if it.body.fiber and it.body.fiber.depth]
        for fiber in filter(None, (*fibers, self._sim.server_runtime.running)):
            commands.update(self._commands_of.get(fiber.activation, ()))
        return commands
