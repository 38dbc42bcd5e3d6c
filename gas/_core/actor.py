"""The inside of an actor. A game sees only its front, the `AbilitySystem`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias, TypeVar, TypeVarTuple

import attrs

from gas._base.clock import Timer
from gas._base.errors import UsageError
from gas._core.cues.player import CuePlayer
from gas._core.listeners import Listeners
from gas._core.peers import Peer
from gas._core.results import DONE, LEFT_TO_SERVER, Refusal, Result
from gas._core.runtime import Runtime
from gas._core.snapshot import Audience, State

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability
    from gas._core.abilities.container import Abilities
    from gas._core.attributes.values import AttributeValues
    from gas._core.effects.active import EffectInstance
    from gas._core.effects.container import ActiveEffects
    from gas._core.keys import Request
    from gas._core.observers import Verb
    from gas._core.system import AbilitySystem
    from gas._core.tags import TagCounts
    from gas._definitions.attributes import AttributeSet


T = TypeVar("T")
Ts = TypeVarTuple("Ts")
Replication: TypeAlias = Literal["full", "mixed", "minimal"]

_DELIVERS = frozenset(
    ["activate", "add_tag", "cooldown", "despawn", "give", "remove", "revoke", "send_event", "spawn", "write"]
)
"""The calls, besides applying and holding effects, after which a save does not give an ability's cost back."""


class OwningPlayer(Protocol):
    """What the core asks of the `gas.net.Player` who owns an actor."""

    id: str

    def spawn(
        self,
        name: str,
        attributes: Iterable[AttributeSet | type[AttributeSet]],
        abilities: Iterable[type[Ability]],
        *,
        replication: Replication,
    ) -> AbilitySystem: ...


@attrs.define(eq=False, repr=False, weakref_slot=False)
class Actor:
    """Five parts hold its state: `attributes`, `tags`, `effects`, `abilities` and `cues`.

    The parts check nothing about who may write. The front asks `write_refusal` first, and so must any
    other way in.
    """

    runtime: Runtime
    id: int
    name: str
    replication: Replication
    peer: Peer | None
    """The other end of its predictions: on the server its remote owner, and on that client the server."""
    writable: bool
    """Whether every write may go ahead: it is alive, on the authority, and not being retraced."""
    alive: bool = True
    in_view: bool = True
    """False on a client that the server has stopped telling of it."""
    serial: int = 0
    """Only ever grows. It gives effects their age, and grants their generation."""
    player: OwningPlayer | None = None
    """Only the server knows it."""
    life_span: Timer | None = None
    rejections: Listeners | None = None
    drops: Listeners | None = None
    watchers: Listeners | None = None
    """The tasks that wait on it. They are told when it despawns or loses attributes, so that none waits for ever."""
    changed_effects: dict[EffectInstance, None] | None = None
    """Those that came, went or changed since a replica or a mirror last looked. With None, any effect or grant may
    have. Its other state is small, and is always compared whole."""

    # `Actors.create` makes these, since each of them needs its actor.
    attributes: AttributeValues = attrs.field(init=False)
    tags: TagCounts = attrs.field(init=False)
    effects: ActiveEffects = attrs.field(init=False)
    abilities: Abilities = attrs.field(init=False)
    cues: CuePlayer = attrs.field(init=False)
    front: AbilitySystem = attrs.field(init=False)

    def __repr__(self) -> str:
        return f"<Actor {self.name!r}>"

    @property
    def player_id(self) -> str:
        return "" if self.player is None else self.player.id

    @property
    def is_local(self) -> bool:
        return self.runtime.authority == (self.peer is None)

    @property
    def is_retraced(self) -> bool:
        """Whether writes to it are skipped just now. See `Actors.retracing`."""
        return not self.writable and self.alive and self.runtime.authority

    @property
    def is_a_missile(self) -> bool:
        return any(it._is_a_missile for it in self.attributes.sets)

    def capture(self, audience: Audience, only: Iterable[EffectInstance] | None = None) -> State:
        """With `only`, it leaves out the other effects, and the grants."""
        state = State.empty()
        self.attributes.capture(state, audience)
        for active in (self.effects.active if only is None else only) if audience.effects else ():
            if active.stacks:
                state.effects[active.serial] = active.capture(audience.owner)
        if audience.owner and only is None:
            self.abilities.capture_grants(state)
        if audience.owner:
            self.abilities.capture_runs(state)
        self.tags.capture(state, audience)
        if not audience.owner and self.cues.holders:
            self.cues.capture(state)
        return state

    def tear_down(self) -> None:
        """Abilities, effects and tags end as usual, and listeners hear that. Attributes keep their last values."""
        self.alive = self.writable = False
        self.touch_all()
        if self.tags.held:
            self.runtime.last_tags[self.front] = tuple(self.tags.held)
        with self.attributes.keeping_last_values():
            self.abilities.tear_down()
            self.effects.tear_down()
            self.cues.tear_down()
            self.tags.clear_loose()
            for part in (self.attributes, self.tags, self.effects, self.abilities):
                part.end_listeners()
            for listeners in filter(None, (self.rejections, self.drops)):
                listeners.cancel_all()
        self.tell_watchers()

    def despawn_in(self, flicks: int) -> None:
        """Of two life spans, the shorter counts."""
        clock = self.runtime.clock
        if self.life_span is None or clock.now + flicks < self.life_span.due:
            self.cancel_life_span()
            self.life_span = clock.at(clock.now + flicks, _end_life, self)

    def cancel_life_span(self) -> None:
        if self.life_span is not None:
            self.runtime.world_clock.cancel(self.life_span)
            self.life_span = None

    def release_controls(self) -> None:
        """Its player has lost the connection, and can let go of nothing."""
        for name in tuple(self.abilities.input.held):
            self.abilities.input.change(name, False)
        if self.runtime.geometry.scene is not None:
            self.runtime.geometry.scene.release(self.front)
        if self.drops and self.runtime.authority:
            self.drops.tell(self.runtime, "a lost connection")

    # Who may write

    def write_refusal(self) -> Result | None:
        """What a write must answer instead of going ahead, if anything."""
        if self.writable:
            return None
        if not self.alive:
            return Refusal("despawned")
        if self.runtime.authority:
            return DONE  # it is being retraced
        if self.runtime.key is not None:
            return None if self.peer is not None else LEFT_TO_SERVER
        return LEFT_TO_SERVER if self.in_shared_ability() else Refusal("not_authority")

    def hold_refusal(self) -> Result | None:
        """Likewise for what an ability holds, which no save does."""
        return None if self.is_retraced else self.write_refusal()

    def leave_to_authority(self) -> Result:
        """The answer, away from the authority, to a write that is never predicted."""
        refusal = self.write_refusal()
        return LEFT_TO_SERVER if refusal is None else refusal

    @property
    def reacts_to_an_end(self) -> bool:
        """Whether the code that is running follows from an end that both sides foresaw, and has no key yet."""
        peer, runtime = self.peer, self.runtime
        return peer is not None and peer.foreseen is not None and runtime.key is None and not runtime.silent

    def react(self, cause: str, reaction: Callable[[*Ts], T], *arguments: *Ts) -> T:
        """Do what a definition says must follow. After a foreseen end, that gets a window of its own.

        A game's listeners hear of the end outside any window, so they can still send commands.
        """
        if self.peer is None or not self.reacts_to_an_end:
            return reaction(*arguments)
        with self.runtime.under(self.peer.open_moment(self, cause)):
            return reaction(*arguments)

    def in_shared_ability(self) -> bool:
        """Whether the code that is running belongs to an ability that the server runs too."""
        fiber = self.runtime.running
        return fiber is not None and not fiber.activation.local

    def try_write(self, write: Callable[[*Ts], object], *arguments: *Ts) -> Result:
        """Make a write that a game asked for, if it may be made here."""
        refusal = self.write_refusal()
        if refusal is not None:
            return refusal
        write(*arguments)
        self.runtime.settle()
        return DONE

    # Telling others

    def report_call(self, verb: Verb, subject: object) -> None:
        if verb in _DELIVERS and self.runtime.running is not None:
            self.runtime.running.activation.body.delivered = True
        for observer in self.runtime.observers:
            observer.on_call(verb, self, subject)

    def note_request(self, request: Request) -> None:
        """A game asks for something. If a listener does so in a window, only one machine may have that listener."""
        key = self.runtime.key
        if (
            key is not None
            and key.peer is self.peer
            and self.runtime.listener_depth == len(self.runtime.chain)
        ):
            key.requested(self, request)

    def touch(self) -> None:
        """Its state may have changed, so a server must compare it with what it last sent."""
        if self.runtime.outbox is not None:
            self.runtime.outbox.touch(self)

    def touch_all(self) -> None:
        """Likewise, and so may its grants and any of its effects."""
        if self.runtime.outbox is not None:
            self.changed_effects = None
            self.runtime.outbox.touch(self)

    def tell_watchers(self) -> None:
        if self.watchers:
            self.watchers.tell(self.runtime, "a despawn")

    # Checks of what a game gives

    def check_sendable(self, value: object) -> None:
        """Refuse now what could not be replicated later, while the caller is there to be told."""
        if value is not None and self.runtime.encode is not None:
            self.runtime.encode(value)

    def neighbour(self, other: AbilitySystem) -> Actor:
        """The inside of another actor, which must be of this world."""
        actor: Actor | None = getattr(other, "_actor", None)
        if not isinstance(actor, Actor):
            raise UsageError(f"expected an actor's AbilitySystem, not {other!r}")
        if actor.runtime is not self.runtime:
            raise UsageError(f"{other.name} is of another world or machine than {self.name}")
        return actor


def _end_life(actor: Actor) -> None:
    if actor.alive:
        actor.runtime.call("a despawn", actor.runtime.actors.despawn, actor)
