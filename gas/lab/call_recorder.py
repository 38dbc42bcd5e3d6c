"""The calls that each running ability made, and from which line. The checker reads them.

The trace cannot serve, as it has only the results: a call that did nothing on a client leaves no event.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from gas._base.clock import FLICKS, Clock
from gas._base.sites import Site, sites_in_ability
from gas._core.abilities.activation import Activation
from gas._core.actor import Actor
from gas._core.keys import Key, Label
from gas._core.observers import Observer, Stage, Verb
from gas._core.runtime import Runtime

Ending: TypeAlias = Literal["end", "cancel"]


class AbilityCall(NamedTuple):
    """One call that an ability's code made."""

    verb: str
    """The method that was called."""
    target: Actor
    subject: object
    """Its effect, tag, attribute or ability."""
    sites: tuple[Site, ...]
    """The line that called it, and the lines that led there."""
    window: Label | None
    key: str | None
    """The prediction window and the key that were open, if any."""
    waits: int
    """How many waits its run had begun before it."""
    time: float
    """Seconds since the lab began, whatever `restart_clock` has done."""

    @property
    def name(self) -> str:
        return str(getattr(getattr(self.subject, "effect", self.subject), "name", self.subject))

    @property
    def signature(self) -> tuple[str, int, str]:
        """Equal for two calls that do the same thing to the same actor, on any machine."""
        return (self.verb, self.target.id, self.name.casefold())


class Run:
    """One machine's copy of one activation."""

    def __init__(self, machine: str, activation: Activation, began_at: int, key: Key | None) -> None:
        self.machine = machine
        self.activation = activation
        self.began_at = began_at
        """Flicks since the lab began."""
        self.began_by_input = key is not None and key.id > 0 and key.owner is None
        """Whether it began under the key of a command, and not in a later window or by the server."""
        self.calls: list[AbilityCall] = []
        self.ending: Ending | None = None
        self.ended_at = self.ended_when = 0
        """In flicks: since the lab began, and on the ability's own clock (its owner's timeline, or the world's)."""
        self.ended_under: str | None = None
        """The key that was open when it ended."""
        self.waits = 0
        self.asked_role = False
        """Whether it read `is_local` or `is_authority`."""
        self.cut_off = False
        """Whether it was still waiting when the server's copy ended normally."""
        self.came_back = False
        """Whether the server's state made it active again on the client, after its coroutine had ended there."""


class CallRecorder:
    def __init__(self, clock: Clock) -> None:
        self.runs: dict[Activation, Run] = {}
        self._clock = clock

    def with_server_copies(self) -> Iterator[tuple[Run, Run | None]]:
        """Each run, with the server's copy of the same activation if the run is a client's and there is one."""
        runs = list(self.runs.values())
        servers = {_origin(run): run for run in runs if run.machine == "server" and run.activation.mirrored}
        for run in runs:
            yield (
                run,
                servers.get(_origin(run)) if run.machine != "server" and run.activation.mirrored else None,
            )

    def watch(self, machine: str, runtime: Runtime) -> None:
        runtime.observers.append(_MachineObserver(machine, runtime, self.runs, self._clock))


class _MachineObserver(Observer):
    def __init__(self, machine: str, runtime: Runtime, runs: dict[Activation, Run], clock: Clock) -> None:
        self._machine, self._runtime, self._runs, self._clock = machine, runtime, runs, clock

    def on_run(self, stage: Stage, activation: Activation) -> None:
        key, now, run = self._runtime.key, self._clock.now, self._runs.get(activation)
        if stage == "begin":
            self._runs[activation] = Run(self._machine, activation, now, key)
        elif run is None:
            return
        elif stage == "came_back":
            run.came_back = True
        elif stage == "cut_off":
            run.cut_off = run.ending is None
        elif stage == "woken_alone":
            run.calls.append(
                AbilityCall(stage, activation.actor, "", (), None, None, run.waits, now / FLICKS)
            )
        else:
            run.ending, run.ended_at, run.ended_when = stage, now, activation.clock.now
            run.ended_under = key.name if key else None

    def on_call(self, verb: Verb, actor: Actor, subject: object) -> None:
        fiber, key = self._runtime.running, self._runtime.key
        if fiber is None or (run := self._runs.get(fiber.activation)) is None:
            return
        if verb == "ask_role":
            run.asked_role = True
        elif sites := sites_in_ability():
            window, name = (None, None) if key is None else (key.label, key.name)
            now = self._clock.now / FLICKS
            run.calls.append(AbilityCall(verb, actor, subject, sites, window, name, run.waits, now))
            run.waits += verb == "wait"


def _origin(run: Run) -> object:
    return run.activation.actor.id, run.activation.id
