"""The attribute set that makes a thing usable."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import attrs

import gas
from abilities.interaction.act.arbiters import Arbiter, QueueLock
from abilities.interaction.act.behaviors import Behavior, HoldBehavior, ToggleBehavior
from abilities.interaction.act.hooks import Hooks
from abilities.interaction.settings import TargetSettings
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.news import NO_NEWS, Herald, News
from abilities.interaction.target.options import Option, ranked
from abilities.interaction.target.query import Query
from abilities.interaction.target.states import State, check_transition
from gas.scene import Pawn, Scene, Thing
from gas.scene.vectors import ZERO, Vec3, add, rotate

if TYPE_CHECKING:
    from abilities.interaction.request.session import Session


@attrs.frozen
class UseSlot:
    user: gas.AbilitySystem | None
    option: str
    matched: tuple[str, ...]
    """Those of the target's `required_tags` that she had."""
    joined: float


@attrs.frozen
class UseSpan:
    """The server's times, from which every machine works out the progress."""

    started: float
    length: float
    paused: float | None = None
    fraction: float = 0
    rate: float = 0
    """With no length, the progress was `fraction` at the start, and gains this much a second."""


class Interactable(gas.AttributeSet):
    """Give it to a thing of the scene. Every machine can read it, and only the server writes it."""

    options: ClassVar[Sequence[Option]] = ()
    behavior: ClassVar[Behavior | None] = HoldBehavior()

    settings: gas.Replicated[Any] = gas.Replicated(TargetSettings())
    state: gas.Replicated[State] = gas.Replicated("awake")
    slots: gas.Replicated[tuple[UseSlot, ...]] = gas.Replicated((), transient=True)
    span: gas.Replicated[UseSpan | None] = gas.Replicated(None, transient=True)
    news: gas.Replicated[News] = gas.Replicated(NO_NEWS, transient=True)
    """These three belong to requests, which no save holds."""
    cycles = gas.Replicated(0)
    """How many are over."""
    completions = gas.Replicated(0)
    """This and `on` are the behavior's to write."""
    on = gas.Replicated(False)
    resting = gas.Attribute(0, owner_only=True)
    """1 while the effect of its cooldown lasts."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        ranked(cls.options, cls)

    @classmethod
    def of(cls, actor: gas.AbilitySystem) -> Self:
        found = actor.attributes(cls)
        if found is None:
            raise gas.UsageError(f"{actor.name} is no {cls.__name__}; give it that attribute set")
        return found

    # For a kind of target to override

    def options_for(self, query: Query) -> Iterable[Option]:
        return self.options

    def extend(self, event: gas.Event) -> gas.Event:
        """The event that starts an option's ability, with whatever the target has to add."""
        return event

    def used(self) -> None:
        """On the server, once a cycle is over and all have been told. A target that is used up despawns here."""

    @property
    def points(self) -> Mapping[str, Vec3]:
        """Named points in the thing's own frame, for the setting `anchor`."""
        return {}

    @property
    def done(self) -> bool:
        """Whether the targets that depend on this one can be used."""
        return self.on if isinstance(self.behavior, ToggleBehavior) else self.cycles > 0

    # Reading, on any machine

    @property
    def present(self) -> bool:
        """False once its actor has despawned, or has lost this set."""
        actor = self.owner
        return actor.alive and actor.attributes(Interactable) is self

    @property
    def rules(self) -> TargetSettings:
        """The part of `settings` that every kind has."""
        rules: TargetSettings = self.settings
        return rules

    @property
    def thing(self) -> Thing:
        """The last that it had, if it has despawned. For a player who can be used, it is her pawn."""
        if self._thing is None or isinstance(self._thing, Pawn):
            self._thing = self._scene.thing(self.owner) or self._thing
        if self._thing is None:
            raise gas.UsageError(f"{self.owner.name} is nowhere; make an interactable with scene.spawn")
        return self._thing

    @property
    def anchor(self) -> Vec3:
        """Where its prompt is drawn, and to where range and sight are measured."""
        rules, thing = self.settings, self.thing
        offset = self.points.get(rules.anchor) if rules.anchor else None
        if offset is None and rules.anchor_actor and (other := self.anchor_actor) is not None:
            return (self._scene.thing(other) or thing).position
        offset = offset or rules.anchor_offset
        return thing.position if offset == ZERO else add(thing.position, rotate(offset, thing.rotation))

    @property
    def anchor_actor(self) -> gas.AbilitySystem | None:
        if self._anchor_actor is None or not self._anchor_actor.alive:
            self._anchor_actor = named(self.owner.world, self.rules.anchor_actor)
        return self._anchor_actor

    @property
    def elapsed(self) -> float:
        span = self.span
        if span is None:
            return 0
        return max(0, (self.owner.world.time if span.paused is None else span.paused) - span.started)

    @property
    def progress(self) -> float:
        """How far its use has come, from 0 to 1."""
        span = self.span
        if span is None:
            return 0
        reached = self.elapsed / span.length if span.length else span.fraction + span.rate * self.elapsed
        return max(0, min(1, reached))

    @property
    def cycles_left(self) -> int | None:
        """None if there is no limit."""
        return self.rules.cycles - self.cycles if self.rules.cycles else None

    def query(self, user: gas.AbilitySystem, pawn: Pawn) -> Query:
        return Query(user, self, pawn.position, pawn.eye, pawn.view, self.anchor)

    def offered(self, query: Query) -> list[Option]:
        return ranked(self.options_for(query), type(self))

    # Writing, on the server. A move that the table forbids is a `gas.UsageError`.

    def pause(self) -> None:
        self._ask("paused")

    def resume(self) -> None:
        self._ask("active" if self.slots else "awake", only_from=("paused",))

    def disable(self) -> None:
        self._ask("disabled")

    def suppress(self) -> None:
        self._ask("suppressed")

    def wake(self) -> None:
        self._ask("awake", only_from=("disabled", "suppressed", "cooldown"))

    @cached_property
    def arbiters(self) -> list[Arbiter]:
        """Append one on the server. A target with two refuses every request."""
        return [QueueLock(self.rules.queue)] if self.rules.queue else []

    # The protocol's own

    _thing: Thing | None = None
    _anchor_actor: gas.AbilitySystem | None = None

    @cached_property
    def _scene(self) -> Scene:
        return Scene.of(self.owner)

    @cached_property
    def _sessions(self) -> list[Session]:
        return []

    @cached_property
    def _herald(self) -> Herald:
        return Herald(self._scene.tick)

    def _tell(self, event: str, user: gas.AbilitySystem | None = None, payload: object = None) -> None:
        """Send an event here, and on every other machine."""
        actor = self.owner
        if self.present:
            actor.set(Interactable.news, self._herald.add(self.news, actor.world.time, event, user, payload))
        actor.send_event(event, payload, source=user)

    def after_change(self, change: gas.Change[float]) -> None:
        """It ends the cooldown, so an override must call it."""
        if change.attribute is Interactable.resting and not change.new and self.state == "cooldown":
            self._move("awake")
            self._tell(TargetEvents.COOLDOWN_COMPLETED)

    def _ask(self, new: State, only_from: tuple[State, ...] = ()) -> None:
        if not self.owner.is_authority:
            raise gas.UsageError(f"only the server writes the state of {self.owner.name}")
        if self._scene.part(Hooks).puts_off_write(self, partial(self._ask, new, only_from)):
            return
        if only_from and self.state not in only_from:
            only = " or ".join(only_from)
            raise gas.UsageError(
                f"{self.owner.name} cannot go from {self.state} to {new} so: it is not {only}"
            )
        self._move(new)

    def _move(self, new: State) -> None:
        actor, old, span = self.owner, self.state, self.span
        check_transition(actor.name, old, new)
        if span is not None and new == "paused":
            span = attrs.evolve(span, paused=actor.world.time)
        elif span is not None:
            span = attrs.evolve(span, started=actor.world.time - self.elapsed, paused=None)
            span = span if new == "active" else None
        actor.set(Interactable.span, span)
        actor.set(Interactable.state, new)
        if old == "cooldown":
            actor.remove(cooldown)
        self._tell(TargetEvents.STATE_CHANGED, payload=(old, new))


cooldown = gas.Effect(
    "interaction cooldown",
    duration=gas.SetByCaller("seconds"),
    modifiers=[gas.Modifier(Interactable.resting, "add", 1)],
)


def named(world: gas.World, name: str) -> gas.AbilitySystem | None:
    return next((actor for actor in world.actors if actor.name == name), None) if name else None
