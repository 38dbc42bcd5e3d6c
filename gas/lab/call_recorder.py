"""The calls that each running ability made, and from which line. The checker reads them.

The trace cannot serve, as it has only the results: a call that did nothing on a client leaves no event.
"""

from __future__ import annotations

from collections.abc import Iterator, Sized
from typing import Literal, NamedTuple, TypeAlias

import attrs

from gas._base.clock import FLICKS, Clock
from gas._base.sites import Site, sites_in_ability
from gas._core.abilities.activation import Activation
from gas._core.actor import Actor
from gas._core.keys import Label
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
    position: int
    """How many events the trace had."""

    @property
    def name(self) -> str:
        return str(getattr(getattr(self.subject, "effect", self.subject), "name", self.subject))

    @property
    def signature(self) -> tuple[str, int, str]:
        """Equal for two calls that do the same thing to the same actor, on any machine."""
        return (self.verb, self.target.id, self.name.casefold())


@attrs.define(eq=False)
class Run:
    """One machine's copy of one activation."""

    machine: str
    activation: Activation
    began_at: int
    """Flicks since the lab began."""
    began_by_input: bool
    """Whether it began under the key of a command, and not in a later window or by the server."""
    fields: dict[str, object]
    """The ability's own Python fields when it began."""
    calls: list[AbilityCall] = attrs.Factory(list)
    ending: Ending | None = None
    ended_at: int = 0
    """Flicks since the lab began."""
    ended_on_own_clock: int = 0
    """Flicks on the ability's own clock: its owner's timeline, or the world's."""
    ended_under: str | None = None
    """The key that was open when it ended."""
    waits: int = 0
    asked_role: bool = False
    """Whether it read `is_local` or `is_authority`."""
    cut_off: bool = False
    """Whether it was still waiting when the server's copy ended normally."""
    came_back: bool = False
    """Whether the server's state made it active again on the client, after its coroutine had ended there."""

    @property
    def name(self) -> str:
        return self.activation.rules.name

    def last_wait(self) -> AbilityCall | None:
        return next((call for call in reversed(self.calls) if call.verb == "wait"), None)


class CallRecorder:
    def __init__(self, clock: Clock, events: Sized = ()) -> None:
        self.runs: dict[Activation, Run] = {}
        self._clock, self._events = clock, events

    def with_server_copies(self) -> Iterator[tuple[Run, Run | None]]:
        """Each run, with the server's copy of the same activation if the run is a client's and there is one."""
        runs = list(self.runs.values())
        servers = {_origin(run): run for run in runs if run.machine == "server" and run.activation.mirrored}
        for run in runs:
            has_copy = run.machine != "server" and run.activation.mirrored
            yield run, servers.get(_origin(run)) if has_copy else None

    def watch(self, machine: str, runtime: Runtime) -> None:
        runtime.observers.append(_MachineObserver(machine, runtime, self.runs, self._clock, self._events))


@attrs.define
class _MachineObserver(Observer):
    _machine: str
    _runtime: Runtime
    _runs: dict[Activation, Run]
    _clock: Clock
    _events: Sized

    def on_run(self, stage: Stage, activation: Activation) -> None:
        key, now, run = self._runtime.key, self._clock.now, self._runs.get(activation)
        if stage == "begin":
            by_input = key is not None and key.id > 0 and key.owner is None
            self._runs[activation] = Run(
                self._machine, activation, now, by_input, dict(vars(activation.body.ability))
            )
        elif run is None:
            return
        elif stage == "came_back":
            run.came_back = True
        elif stage == "cut_off":
            run.cut_off = run.ending is None
        elif stage == "woken_alone":
            call = AbilityCall(
                stage, activation.actor, "", (), None, None, run.waits, now / FLICKS, len(self._events)
            )
            run.calls.append(call)
        else:
            run.ending, run.ended_at, run.ended_on_own_clock = stage, now, activation.clock.now
            run.ended_under = key.name if key else None

    def on_call(self, verb: Verb, actor: Actor, subject: object) -> None:
        fiber, key = self._runtime.running, self._runtime.key
        if fiber is None or (run := self._runs.get(fiber.activation)) is None:
            return
        if verb == "ask_role":
            run.asked_role = True
        elif sites := sites_in_ability():
            window, name = (None, None) if key is None else (key.label, key.name)
            when = (run.waits, self._clock.now / FLICKS, len(self._events))
            run.calls.append(AbilityCall(verb, actor, subject, sites, window, name, *when))
            run.waits += verb == "wait"


def _origin(run: Run) -> object:
    return run.activation.actor.id, run.activation.id
