"""`Interactable`, the attribute set that makes a thing usable, and the types that one is declared with.

An interactable has options, a behavior and arbiters, and an option has conditions. Each of those is given a
`Query`, which leads back to the interactable. They share this module because their types refer to each other.

Everything that lasts is in replicated fields, so a late joiner and a save need nothing more. They are only declared
here. The server writes those of the whole target in `usage`, and those of each option in `actions`.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, TypeAlias

import attrs

import gas
from abilities.interaction.act.deeds import Deed
from abilities.interaction.request.reasons import Outcome, Reason
from abilities.interaction.settings import HOUR, TargetSettings, check_capacity
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.actions import (
    Action,
    ActionFields,
    ActionTracker,
    Cycles,
    ReadyTimes,
    States,
)
from abilities.interaction.target.anchors import Locator
from abilities.interaction.target.relay import NO_EVENTS, EventRelay, RecentEvents
from abilities.interaction.target.slots import UseSlot
from abilities.interaction.target.states import State
from abilities.interaction.target.usage import UseFields, UseSpan, UseTracker
from abilities.interaction.trigger.triggers import Press, Trigger
from gas.files import FieldError, number, one_of, suggest
from gas.scene import Channel, Pawn, Scene, Thing
from gas.scene.vectors import Vec3

Runner: TypeAlias = Literal["user", "target"]

_TOUCHING = 1.0
"""A trace to an anchor that lies on a surface meets that surface within this many centimetres of it."""


class Query(NamedTuple):
    """A snapshot of one user and one target on this machine, which options, conditions and behaviors are given."""

    user: gas.AbilitySystem
    interactable: Interactable
    feet: Vec3
    eye: Vec3
    view: tuple[float, float]
    """The user's yaw and pitch."""
    anchor: Vec3

    @property
    def target(self) -> gas.AbilitySystem:
        """The interactable's actor."""
        return self.interactable.owner

    @property
    def distance(self) -> float:
        """Centimetres from the anchor to the nearest point between the user's feet and eye.

        So a target on the floor is as near as one on a shelf.
        """
        (x, y, z), feet = self.anchor, self.feet
        return math.hypot(x - feet[0], y - feet[1], max(feet[2] - z, 0, z - self.eye[2]))

    def is_clear(self, start: Vec3, channel: Channel) -> bool:
        """Whether nothing but the target itself lies between a point and the anchor."""
        contact = Scene.of(self.user).trace(start, self.anchor, channel, ignore=[self.user])
        if contact is None or math.dist(contact.point, self.anchor) <= _TOUCHING:
            return True
        met = contact.actor
        holder = self.interactable.settings.anchor_actor
        return met is not None and (met is self.target or met.name.casefold() == holder.casefold())


class Failure(NamedTuple):
    """Why an option cannot be used: a reason for code, and a sentence for the player."""

    kind: Reason
    message: str


class Condition:
    """What must hold for an option to be used. The owner and the server both ask, so read only what both know."""

    def met(self, query: Query) -> bool:
        """Return whether the condition holds. It is asked at each detection of the focused target, so keep it cheap."""
        raise NotImplementedError

    def explain(self, query: Query) -> Failure:
        """Return why the option cannot be used. It is called only after `met` has returned False."""
        return Failure("not usable", "Not now")


def _or_press(trigger: Trigger | None) -> Trigger:
    return Press() if trigger is None else trigger


def _frozen(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    if not isinstance(conditions, Iterable):
        raise FieldError("conditions", f"expected a list of conditions, not {conditions!r}")
    return tuple(conditions)


@attrs.frozen
class Option:
    """One thing that can be done with a target. With no `trigger` it acts at once."""

    prompt: str
    """The text that the UI shows."""
    ability: type[Deed] | None = None
    """The `Deed` that a completed use runs, if any."""
    trigger: Trigger = attrs.field(default=None, converter=_or_press)
    conditions: tuple[Condition, ...] = attrs.field(default=(), converter=_frozen)
    """All of these must hold for it to be used."""
    priority: int = number(0, -1000, 1000)
    """It orders one target's options, the highest first."""
    runs_on: Runner = one_of("user", Runner)
    """Whose ability it is: granted to the user, or run by the target."""
    name: str = attrs.field(default=attrs.Factory(lambda self: self.prompt, takes_self=True))
    """What a request calls it. It can stay the same while the prompt changes."""
    cooldown: float = number(0, 0, HOUR)
    """Seconds for which this option alone rests after a use."""
    cycles: int = number(0, 0, 1_000_000)
    """How often this option alone can be used, or 0 for no limit. The target's own limits hold too."""
    slots: int | None = number(None, 1, 64)
    """How many can use it at once, in place of the target's `slots`."""
    quorum: int | None = number(None, 1, 64)
    """How many users it takes, in place of the target's `quorum`."""

    def __attrs_post_init__(self) -> None:
        check_capacity(self.slots, self.quorum)
        if not isinstance(self.prompt, str):
            raise FieldError("prompt", f"expected the text that the UI shows, not {self.prompt!r}")
        if self.ability is not None and not (
            isinstance(self.ability, type) and issubclass(self.ability, Deed)
        ):
            raise FieldError("ability", f"expected a subclass of Deed, not {self.ability!r}")
        if not isinstance(self.trigger, Trigger):
            raise FieldError("trigger", f"expected a trigger such as Hold(1), not {self.trigger!r}")
        for condition in self.conditions:
            if not isinstance(condition, Condition):
                raise FieldError("conditions", f"expected a condition such as Within(100), not {condition!r}")


def ranked(options: Iterable[Option], kind: type) -> list[Option]:
    """The highest priority first. A request has only a name to go by, so no two can share one."""
    if not isinstance(options, Iterable):
        raise gas.DefinitionError(f"{kind.__name__} must offer a list of options, not {options!r}")
    by_name: dict[str, Option] = {}
    for option in options:
        if not isinstance(option, Option):
            raise gas.DefinitionError(f"{kind.__name__} offers {option!r}, which is no Option")
        if option.name in by_name:
            raise gas.DefinitionError(
                f"{kind.__name__} has two options named {option.name!r}; give one a `name` of its own"
            )
        by_name[option.name] = option
    return sorted(by_name.values(), key=lambda option: -option.priority)


class Behavior:
    """The hooks that a kind of target runs as a use begins, goes on, completes or is cancelled.

    One object serves every target of its kind. All but `hold_time` run only on the server.
    """

    def hold_time(self, query: Query, option: Option) -> float:
        """Return the seconds that the use takes. The client predicts with its own result until it has the server's."""
        return option.trigger.hold_time

    def begin(self, query: Query, option: Option) -> bool:
        """Called as the last of the server's checks. Return False to reject the request."""
        return True

    def hold_tick(self, query: Query, began: Query, fraction: float) -> Reason | None:
        """Called on each tick of a hold. Return a reason to cancel it, or None to go on."""
        return None

    def complete(self, query: Query, option: Option) -> float:
        """Called once for a cycle, after its deeds.

        Count the completion, and return the seconds of cooldown to start.
        """
        target = query.interactable
        if not target.present:
            return 0
        query.target.set(type(target).completions, target.completions + 1)
        return target.settings.cooldown

    def cancel(self, query: Query, reason: Reason) -> None:
        """Called when the use is cancelled. `query` is from when it began, since its user or its target may be gone."""


class HoldBehavior(Behavior):
    """The default behavior. A use takes as long as the option's trigger, and its user must stay within the `drift`."""

    def hold_tick(self, query: Query, began: Query, fraction: float) -> Reason | None:
        """Cancel the hold as `interrupted` if the target has a `drift` and the user has moved further than that."""
        drift = query.interactable.settings.drift
        return "interrupted" if drift and math.dist(query.feet, began.feet) > drift else None


class Arbiter:
    """A veto on who may use a target. It belongs to one target, on the server, so it can keep plain state."""

    def allows(self, query: Query) -> bool:
        """Return whether the request may begin. `query` has the server's own view of the pawn."""
        return True

    def ended(self, query: Query, outcome: Outcome) -> None:
        """Called once for each request that it allowed, when that ends."""


class Interactable(gas.AttributeSet):
    """The attribute set that makes a thing of the scene usable. Subclass it, and list its `options`.

    Every machine can read it, and only the server writes it. A change of state that is not allowed from the present
    one raises `gas.UsageError`.
    """

    options: ClassVar[Sequence[Option]] = ()
    """What can be done with it. To compute them, override `options_for` instead."""
    behavior: ClassVar[Behavior | None] = HoldBehavior()
    """The hooks that run as it is used."""

    settings: gas.Replicated[TargetSettings] = gas.Replicated(TargetSettings(), fixed=True)
    """Its range, cooldown and so on, fixed at its spawn. A kind with settings of its own declares this again."""
    state: gas.Replicated[State] = gas.Replicated("awake")
    """Its state as a whole, such as `awake`, `active`, `cooldown` or `disabled`."""
    slots: gas.Replicated[tuple[UseSlot, ...]] = gas.Replicated((), transient=True)
    """A slot for each actor that is using it now. It is not saved, because requests are not."""
    cycles = gas.Replicated(0)
    """How many cycles of use have finished, of all its options together."""
    completions = gas.Replicated(0)
    """How many uses its behavior has completed."""
    on = gas.Replicated(False)
    """Whether it is switched on. A `ToggleBehavior` flips this."""

    _span: gas.Replicated[UseSpan | None] = gas.Replicated(None, transient=True)
    _news: gas.Replicated[RecentEvents] = gas.Replicated(NO_EVENTS, transient=True)
    _resting = gas.Attribute(0, owner_only=True)
    """1 while the effect of its cooldown lasts."""
    _action_cycles: gas.Replicated[Cycles] = gas.Replicated((), traced=False)
    _action_states: gas.Replicated[States] = gas.Replicated(())
    _ready_times: gas.Replicated[ReadyTimes] = gas.Replicated((), transient=True)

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
        for option in type(self).options:
            check_capacity(option.slots, option.quorum, self.settings.queue)

    # For a kind of target to override

    def options_for(self, query: Query) -> Iterable[Option]:
        """Return the options that it offers this user. It is asked on the owner and on the server."""
        return self.options

    def extend(self, event: gas.Event) -> gas.Event:
        """Return the event that starts an option's ability. Override this to add to it."""
        return event

    def used(self) -> None:
        """Called on the server after a cycle's events and answers. A target that is used up despawns here."""

    @property
    def points(self) -> Mapping[str, Vec3]:
        """Named points in the thing's own frame, for the setting `anchor`."""
        return {}

    # Reading, on any machine

    @property
    def present(self) -> bool:
        """Whether it is still here.

        It is False once its actor has despawned or lost this set, and while out of view.
        """
        actor = self.owner
        return actor.alive and actor.in_view and actor.attributes(Interactable) is self

    @property
    def thing(self) -> Thing:
        """Its body in the scene, or the last that it had if it has despawned. For a player, it is the pawn."""
        return self._locator.thing()

    @property
    def anchor(self) -> Vec3:
        """Where its prompt is drawn, and to where range and sight are measured."""
        return self._locator.anchor()

    @property
    def progress(self) -> float:
        """How far its use has come, from 0 to 1."""
        return self._tracker.progress

    @property
    def cycles_left(self) -> int | None:
        """How many more times it can be used, or None if there is no limit."""
        limit = self.settings.cycles
        return limit - self.cycles if limit else None

    def action(self, name: str) -> Action:
        """Return the state, slots, cooldown and cycles of the option of this name."""
        known = self._option_names()
        if not isinstance(name, str) or (known is not None and name not in known):
            raise gas.UsageError(f"{self.owner.name} has no option {name!r}{suggest(str(name), known or ())}")
        return Action(self._actions, name)

    def query(self, user: gas.AbilitySystem, pawn: Pawn) -> Query:
        """Return the `Query` for this user, asking from where that pawn is."""
        return Query(user, self, pawn.position, pawn.eye, pawn.view, self.anchor)

    # Writing, on the server. A move that the table forbids is a `gas.UsageError`.

    def pause(self) -> None:
        """On the server, hold a use at its present progress, until `resume`."""
        self._tracker.ask("paused")

    def resume(self) -> None:
        """On the server, let a paused use go on."""
        self._tracker.ask("active" if self.slots else "awake", only_from=("paused",))

    def disable(self) -> None:
        """On the server, cancel any use, and refuse everyone until `wake`."""
        self._tracker.ask("disabled")

    def suppress(self) -> None:
        """On the server, disable a target that waits on another, until `wake`. The setting `depends_on` calls this."""
        self._tracker.ask("suppressed")

    def wake(self) -> None:
        """On the server, enable it again after `disable` or `suppress`, or cut its cooldown short."""
        self._tracker.ask("awake", only_from=("disabled", "suppressed", "cooldown"))

    @cached_property
    def arbiters(self) -> list[Arbiter]:
        """The list that holds its `Arbiter`. Append one on the server. A target with two refuses every request."""
        return []

    # For the protocol

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self)

    @cached_property
    def _tracker(self) -> UseTracker:
        kind = type(self)
        fields = UseFields(kind.state, kind.slots, kind.cycles, Interactable._span)
        return UseTracker(self, fields, EventRelay(self, Interactable._news), cooldown)

    @cached_property
    def _actions(self) -> ActionTracker:
        fields = ActionFields(
            Interactable._action_cycles, Interactable._action_states, Interactable._ready_times
        )
        return ActionTracker(self, fields, self._tracker.events, cooldown)

    def _option_names(self) -> list[str] | None:
        """None if they are computed, and so could be any."""
        fixed = type(self).options_for is Interactable.options_for
        return [option.name for option in self.options] if fixed else None

    def after_change(self, change: gas.Change[float]) -> None:
        """End the target's cooldown when its time is up. An override must call this."""
        if change.attribute is Interactable._resting and not change.new and self.state == "cooldown":
            self._tracker.move("awake")
            self._tracker.events.send(TargetEvents.COOLDOWN_COMPLETED)


cooldown = gas.Effect(
    "interaction cooldown",
    duration=gas.SetByCaller("seconds"),
    modifiers=[gas.Modifier(Interactable._resting, "add", 1)],
)


def tracker_of(target: Interactable) -> UseTracker:
    return target._tracker


def actions_of(target: Interactable) -> ActionTracker:
    return target._actions
