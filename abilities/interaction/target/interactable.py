"""The attribute set that makes a thing usable."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import ClassVar

import gas
from abilities.interaction.act.arbiters import Arbiter, QueueLock
from abilities.interaction.act.behaviors import Behavior, HoldBehavior
from abilities.interaction.act.hooks import Hooks
from abilities.interaction.settings import TargetSettings
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.options import Option, ranked
from abilities.interaction.target.query import Query
from abilities.interaction.target.relay import NO_EVENTS, RecentEvents
from abilities.interaction.target.states import State
from abilities.interaction.target.usage import UseSlot, UseSpan, UseTracker
from gas.files import look_up
from gas.scene import Pawn, Scene, Thing
from gas.scene.vectors import ZERO, Vec3, add, rotate


class Interactable(gas.AttributeSet):
    """Give it to a thing of the scene. Every machine can read it, and only the server writes it."""

    options: ClassVar[Sequence[Option]] = ()
    behavior: ClassVar[Behavior | None] = HoldBehavior()

    settings: gas.Replicated[TargetSettings] = gas.Replicated(TargetSettings())
    """A kind with settings of its own declares this again, with their class."""
    state: gas.Replicated[State] = gas.Replicated("awake")
    slots: gas.Replicated[tuple[UseSlot, ...]] = gas.Replicated((), transient=True)
    """Who is using it now. No save holds a request, so none holds this."""
    cycles = gas.Replicated(0)
    """How many are over."""
    completions = gas.Replicated(0)
    """This and `on` are the behavior's to write."""
    on = gas.Replicated(False)

    _span: gas.Replicated[UseSpan | None] = gas.Replicated(None, transient=True)
    _news: gas.Replicated[RecentEvents] = gas.Replicated(NO_EVENTS, transient=True)
    _resting = gas.Attribute(0, owner_only=True)
    """1 while the effect of its cooldown lasts."""
    _thing: Thing | None = None
    _anchor_actor: gas.AbilitySystem | None = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        ranked(cls.options, cls)
        if not isinstance(cls.behavior, Behavior | None):
            raise gas.DefinitionError(
                f"{cls.__name__}.behavior: expected an instance such as ToggleBehavior(), not {cls.behavior!r}"
            )

    def __init__(self, **values: object) -> None:
        super().__init__(**values)
        wanted, given = type(self.members["settings"].default), type(self.settings)
        if not issubclass(given, wanted):
            raise gas.DefinitionError(
                f"{type(self).__name__}.settings: expected {wanted.__name__}, not {given.__name__}"
            )

    # For a kind of target to override

    def options_for(self, query: Query) -> Iterable[Option]:
        """What it offers this user. It is asked on her machine and on the server."""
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

    # Reading, on any machine

    @property
    def present(self) -> bool:
        """False once its actor has despawned, or has lost this set."""
        actor = self.owner
        return actor.alive and actor.attributes(Interactable) is self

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
        settings, thing = self.settings, self.thing
        offset = look_up(self.points, settings.anchor) if settings.anchor else None
        if offset is None and settings.anchor_actor:
            if self._anchor_actor is None or not self._anchor_actor.alive:
                self._anchor_actor = named(self.owner.world, settings.anchor_actor)
            if self._anchor_actor is not None:
                return (self._scene.thing(self._anchor_actor) or thing).position
        offset = offset or settings.anchor_offset
        return thing.position if offset == ZERO else add(thing.position, rotate(offset, thing.rotation))

    @property
    def progress(self) -> float:
        """How far its use has come, from 0 to 1."""
        return self._tracker.progress

    @property
    def cycles_left(self) -> int | None:
        """None if there is no limit."""
        limit = self.settings.cycles
        return limit - self.cycles if limit else None

    def query(self, user: gas.AbilitySystem, pawn: Pawn) -> Query:
        """What options, conditions and hooks are given when this user asks from where that pawn is."""
        return Query(user, self, pawn.position, pawn.eye, pawn.view, self.anchor)

    # Writing, on the server. A move that the table forbids is a `gas.UsageError`.

    def pause(self) -> None:
        """Hold a use where it stands, until `resume`."""
        self._ask("paused")

    def resume(self) -> None:
        self._ask("active" if self.slots else "awake", only_from=("paused",))

    def disable(self) -> None:
        """Cancel any use, and refuse everyone until `wake`."""
        self._ask("disabled")

    def suppress(self) -> None:
        """As `disable`, for a target that waits on another. The setting `depends_on` calls it."""
        self._ask("suppressed")

    def wake(self) -> None:
        """End its being disabled or suppressed, or cut its cooldown short."""
        self._ask("awake", only_from=("disabled", "suppressed", "cooldown"))

    @cached_property
    def arbiters(self) -> list[Arbiter]:
        """Append one on the server. A target with two refuses every request."""
        return [QueueLock(self.settings.queue)] if self.settings.queue else []

    # The protocol's own

    @cached_property
    def _scene(self) -> Scene:
        return Scene.of(self.owner)

    @cached_property
    def _tracker(self) -> UseTracker:
        return UseTracker(self, Interactable._span, Interactable._news, cooldown)

    def after_change(self, change: gas.Change[float]) -> None:
        """It ends the cooldown, so an override must call it."""
        if change.attribute is Interactable._resting and not change.new and self.state == "cooldown":
            self._tracker.move("awake")
            self._tracker.events.send(TargetEvents.COOLDOWN_COMPLETED)

    def _ask(self, new: State, only_from: tuple[State, ...] = ()) -> None:
        if not self.owner.is_authority:
            raise gas.UsageError(f"only the server writes the state of {self.owner.name}")
        if self._scene.part(Hooks).defers_write(self, partial(self._ask, new, only_from)):
            return
        if only_from and self.state not in only_from:
            only = " or ".join(only_from)
            raise gas.UsageError(
                f"{self.owner.name} cannot go from {self.state} to {new} so: it is not {only}"
            )
        self._tracker.move(new)


cooldown = gas.Effect(
    "interaction cooldown",
    duration=gas.SetByCaller("seconds"),
    modifiers=[gas.Modifier(Interactable._resting, "add", 1)],
)


def tracker_of(target: Interactable) -> UseTracker:
    return target._tracker


def named(world: gas.World, name: str) -> gas.AbilitySystem | None:
    return look_up({actor.name: actor for actor in reversed(world.actors)}, name)
