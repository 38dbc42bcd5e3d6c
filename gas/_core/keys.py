"""Prediction keys, and what the core asks of the machine at the other end."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias

import attrs

from gas._base.clock import Clock
from gas._base.trace import Kind, TraceEvent

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability
    from gas._core.abilities.activation import Activation
    from gas._core.abilities.grant import Grant
    from gas._core.abilities.windows import OpenWindow
    from gas._core.attributes.slot import Slot
    from gas._core.cues.cue import Cue
    from gas._core.effects.active import ActiveEffect
    from gas._core.results import Result
    from gas._core.runtime import Runtime
    from gas._core.system import AbilitySystem
    from gas._definitions.effect import Effect
    from gas._definitions.events import Event

Origin: TypeAlias = tuple[int, Any, int]
"""Names an activation or an effect on both sides, with no message: the key under which it began, its
definition, and how many like it came before on that actor under that key. What the server began has a negative key."""

Label: TypeAlias = tuple[int, Any, int, int]
"""Names a window on both sides, even if its key comes too late: an origin, and the window's ordinal."""


class View(NamedTuple):
    """What a client was showing when it made a command, as far back as the server will look."""

    time: int
    """Its own clock."""
    news: int
    """The server's time as of the state, or the poses, that it showed."""


@attrs.frozen
class Rejection:
    """Why the server turned something down. `reason` is a refusal's, or what the ability gave `reject`."""

    ability: type[Ability] | None
    reason: str
    detail: str
    key: str | None


class Key:
    """What one prediction window does, it does under one of these.

    A key with the id 0 is a stand-in, which gets no verdict: for a window that the server ran without its
    key, or for a period that both sides run.
    """

    __slots__ = (
        "_counts",
        "_randoms",
        "ability",
        "id",
        "label",
        "local_runs",
        "owner",
        "peer",
        "seen",
        "started",
        "system",
    )

    predicted: ClassVar[bool] = False

    def __init__(
        self,
        peer: Peer,
        id: int,
        system: AbilitySystem | None,
        ability: type[Ability] | None,
        label: Label | None = None,
    ) -> None:
        self.peer = peer
        self.id = id
        self.system = system
        self.ability = ability
        self.label: Label = label or (id, None, 0, 0)
        self.owner: Activation | None = None
        """The activation whose later window this is."""
        self.seen: int | None = None
        """On the server, for a window with data: the time of the world that the client says it was showing."""
        self.started: list[Activation] = []
        self.local_runs: list[Activation] = []
        """The local abilities that it set off on a client. No server will ever check those."""
        self._counts: dict[object, int] = {}
        self._randoms: dict[str, Random] = {}

    @property
    def name(self) -> str | None:
        return f"{self.peer.name}:{self.id}" if self.id else None

    def random_for(self, ability: str) -> Random:
        """The seed moves on only with an accepted window in which this ability drew, so no other rerolls it."""
        if ability not in self._randoms:
            self._randoms[ability] = Random(f"{self.peer.seed}/{ability}/{self._draws_before(ability)}")
        return self._randoms[ability]

    def _draws_before(self, ability: str) -> int:
        raise NotImplementedError

    def origin_of(self, definition: object, system: AbilitySystem) -> Origin | None:
        """Name the next effect or activation on an actor, if this key's player can have predicted it."""
        if not self.id or system._peer is not self.peer:
            return None
        count = self._counts.get((system, definition), 0)
        self._counts[system, definition] = count + 1
        return (self.id, definition, count)

    def begun_by(self, activation: Activation) -> list[Activation]:
        """The activations that one may have caused under this key, the latest first."""
        if activation in self.started:
            return self.started[: self.started.index(activation) : -1]
        return self.started[::-1] if activation is self.owner else []

    def trace(self, runtime: Runtime, kind: Kind, **detail: object) -> None:
        """Write an event about the key itself."""
        tracer = runtime.tracer
        if tracer is not None:
            actor = self.peer.name if self.system is None else self.system.name
            name = "" if self.ability is None else self.ability.name
            predicted = self.predicted and kind == "key.open"
            said = {field: value for field, value in detail.items() if value}
            tracer.write(
                TraceEvent(tracer.time(), tracer.machine, kind, actor, name, self.name, predicted, said)
            )

    def record(self, system: AbilitySystem, operation: Callable[..., object], *arguments: object) -> None:
        """On a client, add to this key's layer a call that will make the same change again in silence."""

    def changed(self, slot: Slot) -> None:
        """On a client, note a value that a rejection of this key would take back."""

    def made(self, active: ActiveEffect) -> None:
        """On a client, keep a predicted effect's handle for the server's effect."""

    def first_to_play(self, cue: Cue) -> bool:
        """Note a cue, and say whether this machine has yet to play it."""
        return True

    def reject(self, reason: str, detail: str = "") -> None:
        """Only the server decides."""

    def commit_failed(self, reason: str, detail: str) -> None:
        """A `commit` has failed under this key. The server rejects it, unless the client's failed too."""


class Peer:
    """The other end of an actor's predictions. The server has one for each remote player, and she has one."""

    def __init__(self, name: str, seed: int) -> None:
        self.name = name
        """The player's."""
        self.seed = seed
        self.draws: dict[str, int] = {}
        """For each ability, in how many windows the server has let it draw random numbers."""

    @property
    def time(self) -> int:
        """The time that has passed on the player's timeline. It is the same at both ends."""
        raise NotImplementedError

    def clock_for(self, effect: Effect, runtime: Runtime) -> Clock:
        """The clock for an effect that is being applied to one of the player's actors."""
        return runtime.clock

    def open_moment(self, system: AbilitySystem) -> Key | None:
        """A key for what a move sets off. Both sides come to it by the timeline, with no ability."""
        raise NotImplementedError

    def began(self, activation: Activation) -> None:
        raise NotImplementedError

    def ended(self, activation: Activation, cancelled: bool, reason: str) -> bool:
        """Say whether the activation's record goes with its body."""
        raise NotImplementedError

    def open_window(self, window: OpenWindow) -> Key | None:
        """Give the window's key, or None and a promise to call `window.open_late`."""
        raise NotImplementedError

    def declines(self, window: OpenWindow) -> bool:
        """Whether a client is too far ahead to open this window, and leaves the ability to the server."""
        return False

    def rejected(self, activation: Activation, reason: str, detail: str) -> None:
        """An ability rejected itself outside any window."""

    def forget_window(self, window: OpenWindow) -> None:
        """The ability no longer waits for that window."""

    def heard(self, activation: Activation, event: Event) -> bool:
        """An event is about to wake one copy of an ability. Say whether it is news to that copy."""
        raise NotImplementedError

    def run_period(self, active: ActiveEffect, execute: Callable[[ActiveEffect], None]) -> None:
        """Run a period that both sides run."""
        raise NotImplementedError

    # The server's alone

    disconnect: Callable[[str], None]

    def view(self) -> View:
        """The client's, for the command that is running."""
        raise NotImplementedError

    # A client's alone

    def steer(self, system: AbilitySystem, steering: int) -> None:
        raise NotImplementedError

    def ask_to_start(self, grant: Grant, by_input: bool, launch: Callable[[], None]) -> Result:
        raise NotImplementedError

    def ask_to_cancel(self, activations: list[Activation]) -> Result:
        raise NotImplementedError

    def ask_to_send(self, system: AbilitySystem, event: Event) -> Result | None:
        """None if the event is not sendable."""
        raise NotImplementedError

    def pass_input(self, system: AbilitySystem, name: str, down: bool) -> Result:
        raise NotImplementedError
