"""Prediction keys, and the names by which both sides know the same activation, effect or window."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, TypeAlias

import attrs

from gas._base.trace import Kind
from gas._core.actor import Actor
from gas._core.attributes.slot import Slot
from gas._core.cues.cue import Cue
from gas._core.peers import Peer
from gas._core.runtime import Runtime
from gas._definitions.events import Event

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability
    from gas._core.abilities.activation import Activation
    from gas._core.abilities.grant import Grant
    from gas._core.effects.active import EffectInstance


class Origin(NamedTuple):
    """Names an activation or an effect on both sides, with no message."""

    key: int
    """The key under which it began. What the server began by itself has a negative number instead."""
    definition: Any
    occurrence: int
    """How many like it came before it, on that actor and under that key."""

    @property
    def started_by_server(self) -> bool:
        return self.key < 0


class Label(NamedTuple):
    """Names a window on both sides, even if its key comes too late.

    A command's own window has only its key. A later window has its activation's origin and counts from 1,
    and the periods of an effect have that effect's origin.
    """

    key: int
    definition: Any = None
    occurrence: int = 0
    ordinal: int = 0

    @property
    def origin(self) -> Origin:
        return Origin(self.key, self.definition, self.occurrence)


REACTION = Label(0)
"""Of every window for what an end sets off. The server has no key to name one by when the client's is late."""


@attrs.frozen
class Rejection:
    """Why the server turned down a client's prediction or request, as `on_reject` reports it."""

    ability: type[Ability] | None
    reason: str
    """A refusal's reason, a word such as `bad_target` or `late`, or what the ability gave `reject`."""
    detail: str
    """More about the reason, such as `out of range`. It may be empty."""
    key: str | None
    """The name of the prediction key, such as `alice:1`, if there was one."""


class Request(NamedTuple):
    """What a listener can ask for that a client could also send as a command."""

    verb: Literal["start", "cancel", "send"]
    subject: Grant | Event


KeyState: TypeAlias = Literal["open", "dropped", "confirmed", "rejected"]
KeyEvent: TypeAlias = Literal["drop", "confirm", "reject"]

# The life of a key. Only the server decides, and its first verdict stands: any other step changes nothing.
# A client keeps a key's layer while it is open. It drops the layer early if the key's activation has fallen, or
# if the server ran the window without the key. The verdict still comes, and closes the key.
LIFE: dict[tuple[KeyState, KeyEvent], KeyState] = {
    ("open", "confirm"): "confirmed",
    ("open", "reject"): "rejected",
    ("open", "drop"): "dropped",
    ("dropped", "confirm"): "confirmed",
    ("dropped", "reject"): "rejected",
}


class Key:
    """What one prediction window does, it does under one of these.

    A key with the id 0 is a stand-in, which gets no verdict: for a window that the server ran without its
    key, or for a period that both sides run.
    """

    predicted: ClassVar[bool] = False

    def __init__(
        self,
        peer: Peer,
        id: int,
        actor: Actor | None,
        ability: type[Ability] | None,
        label: Label | None = None,
    ) -> None:
        self.peer = peer
        self.id = id
        self.name = f"{peer.name}:{id}" if id else None
        self.actor = actor
        self.ability = ability
        self.label: Label = label or Label(id)
        self.state: KeyState = "open"
        self.owner: Activation | None = None
        """The activation whose later window this is."""
        self.seen: int | None = None
        """On the server, for a window with data: the time of the world that the client says it was showing."""
        self.started: list[Activation] = []
        self.local_runs: list[Activation] = []
        """The local abilities that it set off on a client. No server will ever check those."""
        self.seeds: dict[str, int] = {}
        """For each ability that has drawn random numbers under it. See `Draws`."""
        self._counts: dict[object, int] = {}
        self._randoms: dict[str, Random] = {}

    def advance(self, event: KeyEvent) -> None:
        self.state = LIFE.get((self.state, event), self.state)

    def random_for(self, ability: str) -> Random:
        if ability not in self._randoms:
            self.seeds[ability] = seed = self._take_seed(ability)
            self._randoms[ability] = Random(f"{self.peer.seed}/{ability}/{seed}")
        return self._randoms[ability]

    def _take_seed(self, ability: str) -> int:
        raise NotImplementedError

    def origin_of(self, definition: object, actor: Actor) -> Origin | None:
        """Name the next effect or activation on an actor, if this key's player can have predicted it."""
        if not self.id or actor.peer is not self.peer:
            return None
        count = self._counts.get((actor, definition), 0)
        self._counts[actor, definition] = count + 1
        return Origin(self.id, definition, count)

    def begun_by(self, activation: Activation) -> list[Activation]:
        """The activations that one may have caused under this key, the latest first."""
        if activation in self.started:
            return self.started[: self.started.index(activation) : -1]
        return self.started[::-1] if activation is self.owner else []

    def trace(self, runtime: Runtime, kind: Kind, **detail: object) -> None:
        """Write an event about the key itself."""
        actor, id = (self.peer.name, 0) if self.actor is None else (self.actor.name, self.actor.id)
        name = "" if self.ability is None else self.ability.name
        said = {field: value for field, value in detail.items() if value} if detail else detail
        for observer in runtime.observers:
            observer.on_event(kind, actor, name, self.name, self.predicted and kind == "key.open", said, id)

    def record(self, actor: Actor, operation: Callable[..., object], *arguments: object) -> None:
        """On a client, add to this key's layer a call that will make the same change again in silence."""

    def changed(self, slot: Slot) -> None:
        """On a client, note a value that a rejection of this key would take back."""

    def made(self, active: EffectInstance) -> None:
        """On a client, keep a predicted effect's handle for the server's effect."""

    def requested(self, actor: Actor, request: Request) -> None:
        """A listener has asked for something. A client tells the server, which does it unless a listener there has."""

    def first_to_play(self, cue: Cue) -> bool:
        """Note a cue, and say whether this machine has yet to play it."""
        return True

    def reject(self, reason: str, detail: str = "") -> None:
        """Only the server decides."""

    def commit_failed(self, reason: str, detail: str) -> None:
        """A `commit` has failed under this key. The server rejects it, unless the client's failed too."""
