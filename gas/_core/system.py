"""An actor's ability system: the one front over its attributes, effects, tags and abilities."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from gas._base.clock import to_flicks
from gas._base.errors import UsageError, finite
from gas._core.abilities import requests
from gas._core.abilities.ability import Ability
from gas._core.abilities.checks import charges_left
from gas._core.abilities.container import AbilityChange, check_ability
from gas._core.abilities.grant_news import AbilityGrant, GrantChange, GrantWatch, grants_now
from gas._core.abilities.requests import AbilityOrTag, cooldowns_of, grants_of
from gas._core.abilities.sets import AbilitySet, GivenSet, take_back
from gas._core.abilities.waits import check_wait
from gas._core.actor import Actor, Replication
from gas._core.attributes.reshaping import add_sets, reshape
from gas._core.attributes.slot import Change
from gas._core.attributes.values import Cause
from gas._core.catalog import Catalog
from gas._core.cues.cue import Vector
from gas._core.cues.player import make_cue
from gas._core.effects import requests as effect_requests
from gas._core.effects.active import ActiveEffect, EffectInstance
from gas._core.effects.container import EffectChange, matches, reads_untold
from gas._core.effects.requests import Effects
from gas._core.effects.spec import Context, Spec
from gas._core.keys import Rejection
from gas._core.listeners import Listeners, OrderedListeners, Subscription, check_listener
from gas._core.observers import recordable
from gas._core.peers import ServerSide
from gas._core.results import DONE, LEFT_TO_SERVER, Refusal, Result
from gas._definitions.attributes import Attribute, AttributeSet, Member, Replicated
from gas._definitions.effect import Effect, Write
from gas._definitions.events import Event
from gas._definitions.formula import ADD, OVERRIDE, Explanation
from gas._definitions.tag import Tag, Tags, freeze_tags
from gas._definitions.tag_query import TagQuery

if TYPE_CHECKING:
    from gas._world import World


T = TypeVar("T")
S = TypeVar("S", bound=AttributeSet)


class AbilitySystem:
    """One actor on one machine: its attributes, effects, tags and abilities. `World.spawn` makes it.

    On a client, a write inside a prediction window is predicted, one between an ability's windows is left
    to the server, and any other is refused.
    """

    __slots__ = ("__weakref__", "_actor", "_aim", "_runtime", "_slots")

    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._runtime = actor.runtime
        self._slots = actor.attributes.slots
        self._aim: Vector | None = None

    @property
    def aim(self) -> Vector | None:
        """The point at which the player aims. Targeting reads it on the owner's machine, and it does not replicate."""
        return self._aim

    @aim.setter
    @recordable("actor")
    def aim(self, point: Vector | None) -> None:
        self._aim = point

    @property
    def world(self) -> World:
        """The world that the actor is in, on this machine."""
        return self._runtime.world

    @property
    def id(self) -> int:
        """The number that identifies the actor, which is the same on every machine."""
        return self._actor.id

    @property
    def name(self) -> str:
        """The name that the actor was spawned with. Several actors may share one."""
        return self._actor.name

    @property
    def player_id(self) -> str:
        """On the server, the `id` of the player who owns it. It is empty for any other actor, and on a client."""
        return self._actor.player_id

    @property
    def replication(self) -> Replication:
        """Which clients are sent its effects: all (`full`), its team's (`mixed`), or only its owner's (`minimal`)."""
        return self._actor.replication

    @property
    def alive(self) -> bool:
        """Whether the actor has not despawned. It says nothing of health."""
        return self._actor.alive

    @property
    def in_view(self) -> bool:
        """Whether this machine is being told of the actor.

        It is False on a client while the game's `Visibility` hides the actor, which then keeps its last values and
        tags.
        """
        return self._actor.in_view

    def __repr__(self) -> str:
        return f"<AbilitySystem {self.name!r}>"

    @property
    def is_authority(self) -> bool:
        """Whether this is the server's copy of the actor, or that of a single-player world."""
        return self._runtime.authority

    @property
    def is_local(self) -> bool:
        """Whether the actor is played on this machine. The server plays those that no remote player owns."""
        return self._actor.is_local

    # Attributes

    def __getitem__(self, attribute: Member[T]) -> T:
        """Return an attribute's current value, or a replicated field's value: `actor[Vitals.health]`."""
        try:
            return self._slots[attribute].value  # type: ignore[no-any-return]
        except (KeyError, TypeError):
            return self._actor.attributes.slot(attribute).value  # type: ignore[no-any-return]

    def base(self, attribute: Attribute) -> float:
        """Return an attribute's base value, which leaves out the modifiers of lasting effects."""
        base: float = self._actor.attributes.slot(attribute).base
        return base

    @recordable("actor")
    def set_base(self, attribute: Attribute, value: float) -> Result:
        """Set an attribute's base value, within its limits. In a prediction, prefer `add_base`."""
        return self._write(attribute, OVERRIDE, value)

    @recordable("actor")
    def add_base(self, attribute: Attribute, amount: float) -> Result:
        """Add to an attribute's base value. When predicted, it combines with what the server does meanwhile."""
        return self._write(attribute, ADD, amount)

    @recordable("actor")
    def set(self, field: Replicated[T], value: T) -> Result:
        """Set a replicated field to an immutable value. For an attribute, use `set_base`."""
        actor = self._actor
        member = actor.attributes.slot(field).member
        if not isinstance(member, Replicated):
            raise UsageError(f"{member} is an attribute; use set_base")
        member._check_writable(actor)
        actor.check_sendable(member._check(value))
        actor.report_call("write", member)
        if member.transient and actor.is_retraced:  # no save holds it
            actor.attributes.set_field(member._original, value)
        return actor.try_write(actor.attributes.set_field, member._original, value)

    def update(self, field: Replicated[T], change: Callable[[T], T]) -> Result:
        """Set a field to what `change` makes of its value.

        A predicted `set` hides the server's other changes until its verdict. This does not: the client calls
        `change` again on each newer value, so it must have no side effects.
        """
        actor = self._actor
        member = actor.attributes.slot(field).member
        if actor.runtime.authority or not isinstance(member, Replicated):
            return self.set(field, change(self[field]))
        member._check_writable(actor)
        actor.report_call("write", member)
        return actor.try_write(actor.attributes.update_field, member._original, change)

    def explain(self, attribute: Attribute) -> Explanation:
        """Return how an attribute got its value: the base, each modifier with its effect and source, and the clamp."""
        explanation = self._actor.attributes.slot(attribute).explain(attribute)
        self._runtime.settle()
        return explanation

    @recordable("actor")
    def on_change(self, attribute: Member[T], callback: Callable[[T, T], object]) -> Subscription:
        """Call `callback(old, new)` whenever an attribute's current value, or a replicated field, changes."""
        return self.watch(attribute, _adapt(callback, lambda change: callback(change.old, change.new)))

    @recordable("actor")
    def watch(self, attribute: Member[T], callback: Callable[[Change[T]], object]) -> Subscription:
        """Call `callback(change)` whenever an attribute or a field changes. Unlike `on_change`, it gives the cause."""
        return self._actor.attributes.listen(attribute, callback)

    def has_attributes(self, kind: type[AttributeSet]) -> bool:
        """Return whether the actor has an attribute set of this class."""
        return self.attributes(kind) is not None

    @property
    def attribute_sets(self) -> tuple[AttributeSet, ...]:
        """The actor's own instance of each attribute set that it has."""
        return tuple(self._actor.attributes.sets)

    def attributes(self, kind: type[S]) -> S | None:
        """Return the actor's own instance of an attribute set, on which to call its methods, or None if it has none."""
        return self._actor.attributes.find(kind)

    @recordable("actor")
    def add_attributes(self, *sets: AttributeSet | type[AttributeSet]) -> Result:
        """Give the actor attribute sets: classes, or instances with starting values. Only the authority may."""
        actor = self._actor
        actor.report_call("give", "attributes")
        if actor.is_retraced:
            actor.attributes.take_plain_state(sets)
        return reshape(actor, partial(add_sets, actor), sets)

    @recordable("actor")
    def remove_attributes(self, kind: type[AttributeSet]) -> Result:
        """Take an attribute set away, and end its listeners. Only the authority may.

        Effects that modify the set stay, and count again if it comes back.
        """
        actor = self._actor
        actor.report_call("revoke", "attributes")
        return reshape(actor, actor.attributes.remove, kind)

    # Effects

    @recordable("actor")
    def apply(
        self,
        effect: Effect | Spec,
        source: AbilitySystem | None = None,
        level: float = 1,
        set_by_caller: Mapping[str, float] | None = None,
        *,
        context: Context | None = None,
    ) -> Result:
        """Apply an effect or a spec to this actor.

        The result is an `ActiveEffect` for a lasting effect, or a falsy `Refusal` with a reason such as `immune`.
        With no `source`, the source is the owner of the ability that is running, or else this actor.
        """
        actor = self._actor
        runtime = self._runtime
        if runtime.observers:
            actor.report_call("apply", effect)
        if not actor.writable and (refusal := actor.write_refusal()) is not None:
            return effect_requests.as_saved(actor, effect, source) if actor.is_retraced else refusal
        if runtime.running is not None:
            runtime.running.activation.body.delivered = True
        if type(effect) is Spec:
            if not (source is None and level == 1 and set_by_caller is None and context is None):
                raise UsageError("a spec already has its source, level, values and context")
            spec = effect
            actor.neighbour(spec.source)
        else:
            origin = actor if runtime.running is None else runtime.running.activation.actor
            if source is not None:
                origin = actor.neighbour(source)
            if not runtime.authority and reads_untold(effect, origin, actor):
                return LEFT_TO_SERVER
            spec = effect_requests.ready(origin, effect, level, set_by_caller, context)
        result = actor.effects.apply(spec)
        if runtime.unsettled:
            runtime.settle()
        return result

    def make_spec(
        self,
        effect: Effect,
        level: float = 1,
        set_by_caller: Mapping[str, float] | None = None,
        *,
        context: Context | None = None,
        tags: Tags = (),
        granted_tags: Tags = (),
    ) -> Spec:
        """Prepare an effect with this actor as its source, to be applied later and to anyone.

        Snapshots of this actor's attributes are taken now. `tags` and `granted_tags` are added to the effect's own.
        """
        spec = effect_requests.ready(self._actor, effect, level, set_by_caller, context)
        if granted_tags and effect.duration is None:
            raise UsageError(f"{effect} is instant, so it cannot grant tags")
        if tags:
            spec.tags = freeze_tags([*spec.tags, *map(self._runtime.tag, freeze_tags(tags))])
        if granted_tags:
            added = map(self._runtime.tag, freeze_tags(granted_tags))
            spec.granted_tags = freeze_tags([*spec.granted_tags, *added])
        return spec

    def effects(
        self, which: Effects | None = None, *, source: AbilitySystem | None = None
    ) -> list[ActiveEffect]:
        """Return the active effects, oldest first.

        `which` narrows them to a definition, a handle, or a tag or query that matches their tags and granted tags.
        `source` narrows them to those from one actor.
        """
        return list(effect_requests.find(self._actor, which, source))

    @recordable("actor")
    def remove(
        self, effect: Effects | None, stacks: int | None = None, *, source: AbilitySystem | None = None
    ) -> Result:
        """Remove the active effects that match a definition, a handle, a tag or a query, or `stacks` stacks of each.

        With `source`, only those from that actor are removed, and `effect` may be None for all of those.
        """
        actor = self._actor
        if stacks is not None and (type(stacks) is not int or stacks < 1):
            raise UsageError(f"`stacks` is a whole number from 1, or None for all, not {stacks!r}")
        if self._runtime.observers or self._runtime.running is not None:
            actor.report_call("remove", effect)
        if not actor.writable and (refusal := actor.write_refusal()) is not None:
            return refusal
        effects = actor.effects
        if type(effect) is EffectInstance and source is None:
            if effect.target is self:
                effects.remove(effect, stacks)
        elif effect is not None or source is not None:
            for active in effect_requests.find(actor, effect, source):
                effects.remove(active, stacks)
        if self._runtime.unsettled:
            self._runtime.settle()
        return DONE

    def stacks(self, effect: Effects) -> int:
        """Return the total stacks of the active effects that match, or 0 if there are none."""
        return sum(active.stacks for active in self.effects(effect))

    def remaining(self, effect: Effects) -> float:
        """Return the seconds until the last matching active effect expires, or 0 if there is none."""
        return max((active.remaining for active in self.effects(effect)), default=0.0)

    @recordable("actor")
    def adjust(
        self,
        effect: Effects,
        *,
        level: float | None = None,
        set_by_caller: Mapping[str, float] | None = None,
        remaining: float | None = None,
    ) -> Result:
        """Change the level, the set-by-caller values or the seconds `remaining` of the active effects that match.

        A new level or value changes their modifiers, and not their time left.
        """
        self._actor.report_call("write", effect)
        return effect_requests.adjust(self._actor, effect, level, set_by_caller, remaining)

    @recordable("actor")
    def on_effect(
        self, effect: Effect | str | TagQuery | None, callback: Callable[[EffectChange], object]
    ) -> Subscription:
        """Call `callback(change)` for all that happens to one effect, to those with a tag, or with None to any."""
        actor = self._actor
        query = None if effect is None or isinstance(effect, Effect) else actor.tags.query(effect)
        if isinstance(effect, Effect) and self._runtime.definitions is not None:
            effect = self._runtime.definitions.effect(effect)

        def hear(change: EffectChange) -> None:
            if matches(change.spec, query) if query else effect in (None, change.effect):
                callback(change)

        if actor.effects.listeners is None:
            actor.effects.listeners = OrderedListeners()
        return Subscription(self._runtime, actor.effects.listeners, _adapt(callback, hear))

    # Tags

    @property
    def tags(self) -> tuple[Tag, ...]:
        """The tags held, without their parents, in alphabetical order."""
        return tuple(sorted(self._actor.tags.spelt(), key=str.casefold))

    def has_tag(self, tag: str | TagQuery, *, exact: bool = False) -> bool:
        """Return whether the actor holds the tag or (unless `exact`) a child of it, or satisfies a query."""
        actor = self._actor
        if isinstance(tag, TagQuery):
            return actor.tags.satisfy(actor.tags.query(tag))
        return self._runtime.key_of(tag) in (actor.tags.held if exact else actor.tags.implied)

    def tag_count(self, tag: str, *, exact: bool = False) -> int:
        """Return how many times the actor holds the tag, counting its children unless `exact`."""
        actor = self._actor
        return (actor.tags.held if exact else actor.tags.implied).get(self._runtime.key_of(tag), 0)

    @recordable("actor")
    def add_tag(self, tag: str, *, replicate: bool = True) -> Result:
        """Add one to the count of a loose tag: one that no effect or ability holds.

        It stays on this machine if `replicate` is False, or if a client adds it outside an ability.
        """
        return self._change_tag(self._runtime.tag(tag), 1, local=not replicate)

    @recordable("actor")
    def remove_tag(self, tag: str) -> Result:
        """Take one from a loose tag's count. What effects and abilities grant is not loose, and stays."""
        known, tags = self._runtime.tag(tag), self._actor.tags
        return self._change_tag(known, -1, local=known.key in tags.local and known.key not in tags.loose)

    @recordable("actor")
    def on_tag(
        self, tag: str, callback: Callable[[int], object], *, every_count: bool = False
    ) -> Subscription:
        """Call `callback(count)` when the tag is gained or lost, or with `every_count` at each change of its count.

        Its children count as the tag.
        """
        return self._actor.tags.listen(self._runtime.tag(tag), callback, every_count)

    # Abilities

    @property
    def abilities(self) -> tuple[type[Ability], ...]:
        """The classes of the abilities that the actor has been granted."""
        return tuple(dict.fromkeys(grant.ability for grant in self._actor.abilities if grant.usable))

    def grants(self) -> list[AbilityGrant]:
        """Return each grant, with its level, input and source. Only the server and the owner know them."""
        return list(grants_now(self._actor).values())

    @recordable("actor")
    def on_grant(self, callback: Callable[[GrantChange], object]) -> Subscription:
        """Call `callback(change)` for each grant, revoke, and change of a grant's level or input."""
        actor, watches = self._actor, self._runtime.grant_watches
        watch = watches.get(actor) or GrantWatch(actor)
        watches.update({actor: watch} if actor.alive else {})
        return Subscription(self._runtime, watch.listeners, callback)

    @recordable("actor")
    def give(
        self,
        ability: type[Ability],
        level: float | None = None,
        input: str | None = None,
        source: object = None,
    ) -> Result:
        """Grant an ability, by default at level 1 and on its own input.

        Giving it again with the same source changes only the level or the input that is given.
        """
        actor = self._actor
        check_ability(ability)
        if level is not None:
            finite("a level", level)
        actor.check_sendable(source)
        actor.report_call("give", ability)
        return actor.try_write(
            actor.abilities.give, ability, level, input and requests.input_name(input), source
        )

    @recordable("actor")
    def revoke(self, ability: AbilityOrTag | AbilitySet | Result, *, source: object = None) -> Result:
        """Take away and cancel an ability, or each that has a tag. With `source`, take only that source's grant.

        Given an `AbilitySet`, or what `give_set` returned, it takes back what the set gave.
        """
        actor = self._actor
        if ability is DONE or isinstance(ability, ActiveEffect):
            raise UsageError(
                f"expected an ability, a tag, an AbilitySet or what give_set gave, not {ability!r}"
            )
        if not isinstance(ability, AbilitySet | Result):
            actor.report_call("revoke", ability)
            return actor.try_write(_for_each, grants_of(actor, ability, source), actor.abilities.revoke)
        actor.report_call("revoke", "an ability set")
        if not actor.writable:
            return actor.leave_to_authority()
        self._runtime.call("an ability set", take_back, actor, ability, source)
        self._runtime.settle()
        return DONE

    @recordable("actor")
    def give_set(self, ability_set: AbilitySet, level: float = 1, source: object = None) -> Result:
        """Grant an ability set's attributes, effects and abilities, all or none. Only the authority may.

        Keep the result, and pass it to `revoke` to take them back.
        """
        actor = self._actor
        if not isinstance(ability_set, AbilitySet):
            raise UsageError(f"expected an AbilitySet, not {ability_set!r}")
        actor.check_sendable(source)
        actor.report_call("give", "an ability set")
        if actor.is_retraced:
            return GivenSet(actor, ability_set, source)._as_saved()
        if not actor.writable:
            return actor.leave_to_authority()
        given = GivenSet(actor, ability_set, source)._give(finite("a level", level))
        self._runtime.settle()
        return given

    @recordable("actor")
    def activate(self, ability: AbilityOrTag, *, source: object = None, event: Event | None = None) -> Result:
        """Start an ability, or each that has a tag. If none starts, the result is the first `Refusal`, which is falsy.

        With `source`, only that source's grant is tried. With an `event` it starts as a trigger would start it,
        which a client can do only in a prediction window.
        """
        actor = self._actor
        if self._runtime.observers or self._runtime.running is not None:
            actor.report_call("activate", ability)
        grants = actor.abilities.grants.get(ability) if source is None else None  # type: ignore[arg-type]
        result = None
        for grant in grants or grants_of(actor, ability, source):
            tried = actor.abilities.request(grant) if event is None else requests.start_with(grant, event)
            if type(tried) is not Refusal:
                result = tried
                if grants or not isinstance(ability, str):
                    break
            elif result is None:
                result = tried
        if result is None:
            result = requests.not_granted(actor, ability)
        if self._runtime.unsettled:
            self._runtime.settle()
        return result

    @recordable("actor")
    def can_activate(
        self, ability: AbilityOrTag, *, source: object = None, event: Event | None = None
    ) -> Result:
        """Run the activation checks, and start nothing. The result is truthy, or the `Refusal` that says why not."""
        abilities, grants = self._actor.abilities, grants_of(self._actor, ability, source)
        refusals = [abilities.examine(it, event) if event else abilities.examine_request(it) for it in grants]
        found = [it for it in refusals if it is not None]
        return DONE if None in refusals else found[0] if found else Refusal("not_granted")

    @recordable("actor")
    def cancel(self, ability: AbilityOrTag, *, source: object = None) -> Result:
        """Cancel a running ability, or each that has a tag. Its `finally` blocks run at once.

        It is refused if the ability is not running, is in an `uncancellable` block, or its policies do not let this
        machine cancel it.
        """
        actor = self._actor
        grants = grants_of(actor, ability, source)
        for grant in grants:
            actor.report_call("cancel", grant.ability)
        result = actor.abilities.cancel([each for each in actor.abilities.active if each.grant in grants])
        self._runtime.settle()
        return result

    def is_active(self, ability: AbilityOrTag, *, source: object = None) -> bool:
        """Return whether an ability, or any that has a tag, is running."""
        grants = grants_of(self._actor, ability, source)
        return any(each.grant in grants for each in self._actor.abilities.active)

    def cooldown(self, ability: type[Ability]) -> float:
        """Return the seconds until the ability's cooldown ends or its next charge is back, or 0 if none is running."""
        times = [active.remaining for active in cooldowns_of(self._actor, ability)]
        return (min if ability.charges > 1 else max)(times, default=0.0)

    def cooldown_progress(self, ability: type[Ability]) -> float:
        """Return how much of the wait that `cooldown` measures has passed, from 0 to 1. It is 1 if there is no wait."""
        choose, running = min if ability.charges > 1 else max, cooldowns_of(self._actor, ability)
        active = choose(running, key=lambda it: it.remaining, default=None)
        if active is None or not active.remaining:
            return 1.0
        return 1 - active.remaining / active.duration if active.remaining < active.duration else 0.0

    def charges(self, ability: type[Ability]) -> int:
        """Return how many charges of the ability are ready, or 0 if it is not granted."""
        return max(map(charges_left, grants_of(self._actor, ability)), default=0)

    @recordable("actor")
    def shorten_cooldown(self, ability: type[Ability], seconds: float) -> Result:
        """Bring the end of a running cooldown nearer, or with negative seconds push it away."""
        actor = self._actor
        flicks, running = -effect_requests.flicks_in("a time", seconds), cooldowns_of(actor, ability)
        actor.report_call("cooldown", ability)
        return actor.try_write(_for_each, running, actor.effects.retime, flicks, True)

    @recordable("actor")
    def reset_cooldown(self, ability: type[Ability]) -> Result:
        """End an ability's cooldown now, and refill all its charges."""
        actor = self._actor
        actor.report_call("cooldown", ability)
        return actor.try_write(_for_each, cooldowns_of(actor, ability), actor.effects.remove, None)

    @recordable("actor")
    def press(self, input: str) -> Result:
        """Press an input: wake the abilities that wait for it, and start those that are bound to it."""
        return requests.give_input(self._actor, input, True)

    @recordable("actor")
    def release(self, input: str) -> Result:
        """Release an input. Abilities that wait for that wake, and those that `repeat` stop restarting."""
        return requests.give_input(self._actor, input, False)

    def pressed_abilities(self, ability: AbilityOrTag) -> list[type[Ability]]:
        """Return the granted abilities that match a class or a tag and whose input is down now, running or not."""
        held = self._actor.abilities.input.held
        return [
            grant.ability for grant in grants_of(self._actor, ability) if grant.usable and grant.input in held
        ]

    @recordable("actor")
    def steer(
        self,
        forward: float | None = None,
        right: float | None = None,
        yaw: float | None = None,
        pitch: float | None = None,
    ) -> Result:
        """Set the movement stick (-1 to 1) and the view (degrees) of the actor's pawn. Each holds until it is set
        again.

        The world needs a level. It is refused on any machine but the one that plays the actor.
        """
        if self._runtime.geometry.scene is None:
            raise UsageError(f"{self.name} has no level to move in; give the world a gas.scene.Levels")
        given = {"forward": forward, "right": right, "yaw": yaw, "pitch": pitch}
        changes = {name: finite(f"`{name}`", it) for name, it in given.items() if it is not None}
        if not self.alive or not self.is_local:
            return Refusal("not_authority" if self.alive else "despawned")
        if self._actor.peer is not None and self._actor.peer.is_away:
            return Refusal("reconnecting")
        return self._runtime.geometry.scene.steer(self, changes)

    @recordable("actor")
    def send_event(
        self,
        tag: str,
        payload: object = None,
        *,
        source: AbilitySystem | None = None,
        target: AbilitySystem | None = None,
        magnitude: float = 0,
    ) -> Result:
        """Send an event to this actor. A client's event reaches the server only if its tag is sendable."""
        actor = self._actor
        event = Event(
            self._runtime.tag(tag), payload, source, target or self, finite("a magnitude", magnitude)
        )
        actor.report_call("send_event", event.tag)
        return requests.send(actor, event)

    @recordable("actor")
    def on_event(self, tag: str, callback: Callable[[Event], object]) -> Subscription:
        """Call `callback(event)` for each event that is sent to this actor with this tag, or a child of it."""
        actor = self._actor
        key, abilities = self._runtime.tag(tag).key, actor.abilities
        abilities.event_listeners = listeners = abilities.event_listeners or Listeners()
        return Subscription(
            self._runtime, listeners, _adapt(callback, lambda it: key in it.tag.path and callback(it))
        )

    @recordable("actor")
    def on_ability(
        self, ability: AbilityOrTag | None, callback: Callable[[AbilityChange], object]
    ) -> Subscription:
        """Call `callback(change)` at each activation, commit, end, cancel and failure of an ability.

        `ability` is a class, a tag for all that have it, or None for any.
        """
        actor = self._actor
        key = self._runtime.key_of(ability) if isinstance(ability, str) else None
        if ability is not None and not isinstance(ability, str):
            check_ability(ability)

        def hear(change: AbilityChange) -> None:
            if ability in (None, change.ability) or key in actor.abilities.rules_of(change.ability).keys:
                callback(change)

        if actor.abilities.listeners is None:
            actor.abilities.listeners = OrderedListeners()
        return Subscription(self._runtime, actor.abilities.listeners, _adapt(callback, hear))

    @recordable("actor")
    def on_reject(self, callback: Callable[[Rejection], object]) -> Subscription:
        """On the owner's client, call `callback(rejection)` when the server turns down a prediction or a request."""
        actor = self._actor
        actor.rejections = listeners = actor.rejections or Listeners()
        return Subscription(self._runtime, listeners, callback)

    @recordable("actor")
    def on_drop(self, callback: Callable[[], object]) -> Subscription:
        """On the server, call `callback()` when the actor's player loses the connection."""
        actor = self._actor
        actor.drops = listeners = Listeners() if actor.drops is None else actor.drops
        return Subscription(self._runtime, listeners, callback)

    # The whole actor

    @recordable("actor")
    def cue(
        self,
        tag: str,
        local: bool = False,
        *,
        magnitude: float = 0,
        location: Vector | None = None,
        normal: Vector | None = None,
        surface: str | None = None,
        context: Context | None = None,
    ) -> Result:
        """Play a one-shot cue on this actor from outside an ability. The authority plays it for everyone.

        A `local` one plays only here, on any machine, and even after a despawn.
        """
        actor = self._actor
        cue = make_cue(actor, tag, "execute", local, None, magnitude, 1, location, normal, surface, context)
        if not local:
            actor.report_call("cue", cue.tag)
            if (refusal := actor.write_refusal()) is not None:
                return refusal
        actor.cues.execute(cue)
        self._runtime.settle()
        return DONE

    def spawn(
        self,
        name: str,
        attributes: Iterable[AttributeSet | type[AttributeSet]] = (),
        abilities: Iterable[type[Ability]] = (),
        *,
        replication: Replication | None = None,
    ) -> AbilitySystem:
        """On the authority, make another actor for this one's player, such as a pet.

        The player predicts it, is stored with it, and takes it along on leaving. If no player owns this actor,
        none owns the new one. By default it has this one's `replication`.
        """
        spawner = self._actor.player or self.world
        return spawner.spawn(name, attributes, abilities, replication=replication or self.replication)

    def save(
        self, only: Iterable[object] | None = None, *, on_unsaved: Callable[[str], object] | None = None
    ) -> bytes:
        """Return the actor's bases, fields, active effects, loose tags and grants as bytes. Only the authority may.

        `only` lists the attribute sets, attributes, effects, abilities and tags to save. Loading replaces just those.

        Without `only`, a pending `world.after` of this actor's is logged as left out. If `on_unsaved` is given, it is
        told of each instead, and of each ability that the save cuts short.
        """
        return self._runtime.saves.save(self._actor, only, on_unsaved)

    @recordable("actor")
    def load(self, data: bytes, catalog: Catalog | None = None) -> None:
        """Replace this actor's state with a save's, and cancel its running abilities.

        Only the authority may, and not from inside an ability or a listener. `catalog` is by default the world's,
        or else the definitions that the actor has. A save that is refused raises `DataError` and changes nothing.
        """
        self._runtime.saves.load(self._actor, data, catalog)
        self._runtime.settle()

    @recordable("actor")
    def despawn(self, *, after: float | None = None) -> Result:
        """Remove the actor from the world, and end its abilities, effects and listeners. Only the authority may.

        Its attributes keep their last values. With `after`, it happens in that many seconds, whether or not the
        ability that asks is still running.
        """
        actor = self._actor
        if after is not None:
            check_wait(after)
        actor.report_call("despawn", self.name)
        if not actor.writable:
            return actor.leave_to_authority()
        if after is None:
            self._runtime.actors.despawn(actor)
        else:
            actor.despawn_in(to_flicks(after))
        self._runtime.settle()
        return DONE

    @recordable("actor")
    def disconnect(self, reason: str) -> Result:
        """On the server, end the connection of the actor's remote player, if it has one."""
        actor = self._actor
        if not actor.writable:
            return actor.leave_to_authority()
        if isinstance(actor.peer, ServerSide):
            actor.peer.disconnect(str(reason))
            self._runtime.settle()
        return DONE

    def _write(self, attribute: Attribute, op: int, amount: float) -> Result:
        actor = self._actor
        member = actor.attributes.slot(attribute).member
        if not isinstance(member, Attribute):
            raise UsageError(f"{member} is a replicated field; use set")
        if member.meta:
            raise UsageError(f"{member} is a meta attribute: an effect fills it, and it empties by itself")
        actor.report_call("write", member)
        cause: Cause = self._runtime.executing or "set"
        write = (member._original, op, member._check(amount))
        return actor.try_write(actor.attributes.write, cast(list[Write], [write]), cause)

    def _change_tag(self, tag: Tag, by: int, local: bool) -> Result:
        actor = self._actor
        refusal = actor.write_refusal()
        if not local:
            actor.report_call("add_tag" if by > 0 else "remove_tag", tag)
        if self.alive and (local or isinstance(refusal, Refusal)) and not actor.is_retraced:
            actor.tags.change_local(tag, by)
            self._runtime.settle()
            return DONE
        return actor.try_write(actor.tags.change_loose, tag, by)


def _adapt(callback: object, adapter: Callable[[Any], object]) -> Callable[[Any], object]:
    check_listener(callback)
    return adapter


def _for_each(items: Iterable[object], action: Callable[..., object], *arguments: object) -> None:
    for item in items:
        action(item, *arguments)
