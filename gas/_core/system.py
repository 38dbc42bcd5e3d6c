"""An actor's ability system: the one front over its attributes, effects, tags and abilities."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from gas._base.clock import to_flicks
from gas._base.errors import UsageError, finite
from gas._core.abilities import requests
from gas._core.abilities.checks import charges_left
from gas._core.abilities.container import Abilities, AbilityChange, check_ability
from gas._core.abilities.requests import AbilityOrTag, cooldowns_of, grants_of
from gas._core.abilities.sets import AbilitySet, GivenSet, take_back
from gas._core.abilities.waits import check_wait
from gas._core.attributes.reshaping import add_sets, reshape
from gas._core.attributes.slot import Change
from gas._core.attributes.values import AttributeValues
from gas._core.cues.cue import Vector
from gas._core.cues.player import CuePlayer, make_cue
from gas._core.effects import requests as effect_requests
from gas._core.effects.active import ActiveEffect
from gas._core.effects.container import ActiveEffects, EffectChange, matches
from gas._core.effects.requests import Effects
from gas._core.effects.spec import Context, Spec
from gas._core.listeners import Listeners, OrderedListeners, Subscription, check_listener
from gas._core.results import DONE, LEFT_TO_SERVER, Refusal, Result
from gas._core.tags import TagCounts
from gas._definitions.attributes import Attribute, AttributeSet, Member, Replicated
from gas._definitions.effect import Effect
from gas._definitions.events import Event
from gas._definitions.formula import ADD, OVERRIDE, Explanation
from gas._definitions.tag import Tag, Tags
from gas._definitions.tag_query import TagQuery, all_of

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability
    from gas._core.catalog import Catalog
    from gas._core.keys import Peer, Rejection
    from gas._core.world import World

T = TypeVar("T")
S = TypeVar("S", bound=AttributeSet)

Replication: TypeAlias = Literal["full", "mixed", "minimal"]


class AbilitySystem:
    """One actor on one machine. `World.spawn` makes it.

    On a client, a write inside a prediction window is predicted, one between an ability's windows is left
    to the server, and any other is refused.
    """

    __slots__ = (
        "__weakref__",
        "_abilities",
        "_attributes",
        "_cue_player",
        "_effects",
        "_losses",
        "_peer",
        "_rejections",
        "_runtime",
        "_slots",
        "_tags",
        "_writable",
        "aim",
        "alive",
        "id",
        "name",
        "replication",
        "world",
    )

    def __init__(self, world: World, id: int, name: str, replication: Replication, peer: Peer | None) -> None:
        self.world = world
        self.id = id
        """The same on every machine."""
        self.name = name
        self.replication = replication
        self.alive = True
        self.aim: Vector | None = None
        """The point at which the player aims. Targeting reads it on her machine, and it does not replicate."""
        self._runtime = world._runtime
        self._peer = peer
        """The other end of this actor's predictions: on the server its remote owner, and for her the server."""
        self._writable = self._runtime.authority
        self._rejections: Listeners | None = None
        self._losses: Listeners | None = None
        """Told when it has despawned or may have lost attributes, so that no task waits on it for ever."""
        self._attributes = AttributeValues(self)
        self._slots = self._attributes.slots
        self._tags = TagCounts(self)
        self._effects = ActiveEffects(self)
        self._abilities = Abilities(self)
        self._cue_player: CuePlayer | None = None

    def __repr__(self) -> str:
        return f"<AbilitySystem {self.name!r}>"

    @property
    def is_authority(self) -> bool:
        return self._runtime.authority

    @property
    def is_local(self) -> bool:
        """Whether the actor is played on this machine. The server plays those that no remote player owns."""
        return self._runtime.authority == (self._peer is None)

    # Attributes

    def __getitem__(self, attribute: Member[T]) -> T:
        try:
            return self._slots[attribute].value  # type: ignore[no-any-return]
        except (KeyError, TypeError):
            return self._attributes.slot(attribute).value  # type: ignore[no-any-return]

    def base(self, attribute: Attribute) -> float:
        base: float = self._attributes.slot(attribute).base
        return base

    def set_base(self, attribute: Attribute, value: float) -> Result:
        return self._write(attribute, OVERRIDE, value)

    def add_base(self, attribute: Attribute, amount: float) -> Result:
        """Change a base by an amount. When predicted, it combines with what the server does meanwhile."""
        return self._write(attribute, ADD, amount)

    def set(self, field: Replicated[T], value: T) -> Result:
        member = self._attributes.slot(field).member
        if not isinstance(member, Replicated):
            raise UsageError(f"{member} is an attribute; use set_base")
        self._check_sendable(member._check(value))
        self._note("write", member)
        return self._do(self._attributes.set_field, member._original, value)

    def explain(self, attribute: Attribute) -> Explanation:
        """The base, each modifier with its effect and source, and the clamp."""
        explanation = self._attributes.slot(attribute).explain(attribute)
        self._runtime.settle()
        return explanation

    def on_change(self, attribute: Member[T], callback: Callable[[T, T], object]) -> Subscription:
        return self.watch(attribute, _adapt(callback, lambda change: callback(change.old, change.new)))

    def watch(self, attribute: Member[T], callback: Callable[[Change[T]], object]) -> Subscription:
        return self._attributes.listen(attribute, callback)

    def has_attributes(self, kind: type[AttributeSet]) -> bool:
        return self.attributes(kind) is not None

    @property
    def attribute_sets(self) -> tuple[AttributeSet, ...]:
        return tuple(self._attributes.sets)

    def attributes(self, kind: type[S]) -> S | None:
        """The actor's own instance of a set, on which its methods can be called. None if it lacks the set."""
        for home in self._attributes.sets:
            if isinstance(home, kind):
                return home
        return None

    def add_attributes(self, *sets: AttributeSet | type[AttributeSet]) -> Result:
        self._note("give", "attributes")
        return reshape(self, partial(add_sets, self), sets)

    def remove_attributes(self, kind: type[AttributeSet]) -> Result:
        """Effects that modify the set stay, and count again if it comes back."""
        self._note("revoke", "attributes")
        return reshape(self, self._attributes.remove, kind)

    # Effects

    def apply(
        self,
        effect: Effect | Spec,
        source: AbilitySystem | None = None,
        level: float = 1,
        set_by_caller: Mapping[str, float] | None = None,
        *,
        context: Context | None = None,
    ) -> Result:
        """Apply an effect or a spec to this actor. For a lasting effect the result is its handle.

        With no `source`, the source is the owner of the ability that is running, or else this actor.
        """
        runtime = self._runtime
        if runtime.witness is not None:
            runtime.witness("apply", self, effect)
        if not self._writable and (barred := self._bar()) is not None:
            return barred
        bare = source is None and level == 1 and set_by_caller is None and context is None
        if (
            type(effect) is Effect
            and bare
            and effect._simple
            and not (runtime.running or runtime.definitions)
        ):
            spec = Spec(effect, self)
        elif isinstance(effect, Spec):
            if not bare:
                raise UsageError("a spec already has its source, level, values and context")
            spec = effect
            self._check_neighbour(spec.source)
        else:
            origin = source or (runtime.running.activation.system if runtime.running else self)
            self._check_neighbour(origin)
            if not origin.is_local and not runtime.authority and getattr(effect, "_private", False):
                return LEFT_TO_SERVER
            spec = origin.make_spec(effect, level, set_by_caller, context=context)
        result = self._effects.apply(spec)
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
        """Ready an effect with this actor as its source, to be applied later and to anyone."""
        return effect_requests.ready(self, effect, level, set_by_caller, context, tags, granted_tags)

    def effects(
        self, which: Effects | None = None, *, source: AbilitySystem | None = None
    ) -> list[ActiveEffect]:
        """The active effects, oldest first: all, or some, or those from one source."""
        return effect_requests.find(self, which, source)

    def remove(
        self, effect: Effects | None, stacks: int | None = None, *, source: AbilitySystem | None = None
    ) -> Result:
        """Remove every matching instance, or that many stacks of each."""
        if stacks is not None and (type(stacks) is not int or stacks < 1):
            raise UsageError(f"`stacks` is a whole number from 1, or None for all, not {stacks!r}")
        if self._runtime.witness is not None:
            self._runtime.witness("remove", self, effect)
        if not self._writable and (barred := self._bar()) is not None:
            return barred
        effects = self._effects
        if type(effect) is ActiveEffect and source is None:
            if effect.target is self:
                effects.remove(effect, stacks)
        elif effect is not None or source is not None:
            for active in self.effects(effect, source=source):
                effects.remove(active, stacks)
        if self._runtime.unsettled:
            self._runtime.settle()
        return DONE

    def stacks(self, effect: Effects) -> int:
        """The stacks of all matching instances together."""
        return sum(active.stacks for active in self.effects(effect))

    def remaining(self, effect: Effects) -> float:
        """Seconds until the last matching instance expires, or 0 if there is none."""
        return max((active.remaining for active in self.effects(effect)), default=0.0)

    def adjust(
        self,
        effect: Effects,
        *,
        level: float | None = None,
        set_by_caller: Mapping[str, float] | None = None,
        remaining: float | None = None,
    ) -> Result:
        """Change running effects. A new level or value changes their modifiers, and not their time left."""
        self._note("write", effect)
        return effect_requests.adjust(self, effect, level, set_by_caller, remaining)

    def on_effect(
        self, effect: Effect | str | TagQuery | None, callback: Callable[[EffectChange], object]
    ) -> Subscription:
        """Hear all that happens to one effect, to those with a tag, or with None to any."""
        query = None if effect is None or isinstance(effect, Effect) else self._query(effect)
        if isinstance(effect, Effect) and self._runtime.definitions is not None:
            effect = self._runtime.definitions.effect(effect)

        def hear(change: EffectChange) -> None:
            if matches(change.spec, query) if query else effect in (None, change.effect):
                callback(change)

        if self._effects.listeners is None:
            self._effects.listeners = OrderedListeners()
        return Subscription(self._runtime, self._effects.listeners, _adapt(callback, hear))

    # Tags

    @property
    def tags(self) -> tuple[Tag, ...]:
        """The tags held, without their parents, in alphabetical order."""
        return tuple(sorted(self._tags.spelt(), key=str.casefold))

    def has_tag(self, tag: str | TagQuery, *, exact: bool = False) -> bool:
        """Whether the actor holds the tag or (unless `exact`) a child of it, or satisfies a query."""
        if isinstance(tag, TagQuery):
            return self._tags.satisfy(self._query(tag))
        return self._runtime.key_of(tag) in (self._tags.held if exact else self._tags.implied)

    def tag_count(self, tag: str, *, exact: bool = False) -> int:
        return (self._tags.held if exact else self._tags.implied).get(self._runtime.key_of(tag), 0)

    def add_tag(self, tag: str, *, replicate: bool = True) -> Result:
        """Add one to a loose tag's count. One that a client adds outside an ability stays on that client."""
        return self._change_tag(self._runtime.tag(tag), 1, local=not replicate)

    def remove_tag(self, tag: str) -> Result:
        """Take one from a loose tag's count. What effects and abilities grant is not loose, and stays."""
        known, tags = self._runtime.tag(tag), self._tags
        return self._change_tag(known, -1, local=known.key in tags.local and known.key not in tags.loose)

    def on_tag(
        self, tag: str, callback: Callable[[int], object], *, every_count: bool = False
    ) -> Subscription:
        """Hear the count when the tag (or any child) is gained and when it is lost, or at every change."""
        return self._tags.listen(self._runtime.tag(tag), callback, every_count)

    # Abilities

    @property
    def abilities(self) -> tuple[type[Ability], ...]:
        """The abilities granted."""
        return tuple(dict.fromkeys(grant.ability for grant in self._abilities if grant.usable))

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
        check_ability(ability)
        if level is not None:
            finite("a level", level)
        self._check_sendable(source)
        self._note("give", ability)
        return self._do(self._abilities.give, ability, level, input and requests.input_name(input), source)

    def revoke(self, ability: AbilityOrTag | AbilitySet | Result, *, source: object = None) -> Result:
        """Take an ability away, whoever granted it, and cancel it; or take back all that a set gave."""
        if ability is DONE or isinstance(ability, ActiveEffect):
            raise UsageError(
                f"expected an ability, a tag, an AbilitySet or what give_set gave, not {ability!r}"
            )
        if not isinstance(ability, AbilitySet | Result):
            self._note("revoke", ability)
            return self._do(_for_each, grants_of(self, ability, source), self._abilities.revoke)
        self._note("revoke", "an ability set")
        if not self._writable:
            return self._leave_to_authority()
        return self._do(self._runtime.call, "an ability set", take_back, self, ability, source)

    def give_set(self, ability_set: AbilitySet, level: float = 1, source: object = None) -> Result:
        """Grant a set's attributes, effects and abilities, all or none. Keep the result for `revoke`."""
        if not isinstance(ability_set, AbilitySet):
            raise UsageError(f"expected an AbilitySet, not {ability_set!r}")
        self._check_sendable(source)
        self._note("give", "an ability set")
        if not self._writable:
            return self._leave_to_authority()
        given = GivenSet(self, ability_set, source)._give(finite("a level", level))
        self._runtime.settle()
        return given

    def activate(self, ability: AbilityOrTag, *, source: object = None, event: Event | None = None) -> Result:
        """Start an ability, or each that has a tag. If none starts, the result is the first refusal.

        With an `event` it starts as a trigger would start it: a client can only predict that, in a window.
        """
        abilities = self._abilities
        if self._runtime.witness is not None:
            self._runtime.witness("activate", self, ability)
        grants = abilities.grants.get(ability) if source is None else None  # type: ignore[arg-type]
        result = None
        for grant in grants or grants_of(self, ability, source):
            tried = abilities.request(grant) if event is None else requests.start_with(grant, event)
            started = type(tried) is not Refusal
            if started or result is None:
                result = tried
            if started and not isinstance(ability, str):
                break
        if result is None:
            result = requests.not_granted(self, ability)
        if self._runtime.unsettled:
            self._runtime.settle()
        return result

    def can_activate(
        self, ability: AbilityOrTag, *, source: object = None, event: Event | None = None
    ) -> Result:
        """Run the activation checks, and start nothing."""
        abilities, grants = self._abilities, grants_of(self, ability, source)
        refusals = [abilities.examine(it, event) if event else abilities.examine_request(it) for it in grants]
        return (
            DONE
            if None in refusals
            else next((it for it in refusals if it is not None), Refusal("not_granted"))
        )

    def cancel(self, ability: AbilityOrTag, *, source: object = None) -> Result:
        grants = grants_of(self, ability, source)
        for grant in grants:
            self._note("cancel", grant.ability)
        result = self._abilities.cancel([each for each in self._abilities.active if each.grant in grants])
        self._runtime.settle()
        return result

    def is_active(self, ability: AbilityOrTag, *, source: object = None) -> bool:
        grants = grants_of(self, ability, source)
        return any(each.grant in grants for each in self._abilities.active)

    def cooldown(self, ability: type[Ability]) -> float:
        """Seconds until the ability's cooldown ends, or until its next charge is back."""
        times = [active.remaining for active in cooldowns_of(self, ability)]
        return (min if ability.charges > 1 else max)(times, default=0.0)

    def charges(self, ability: type[Ability]) -> int:
        return max(map(charges_left, grants_of(self, ability)), default=0)

    def shorten_cooldown(self, ability: type[Ability], seconds: float) -> Result:
        """Bring the end of a running cooldown nearer, or with negative seconds push it away."""
        flicks, running = -effect_requests.flicks_in("a time", seconds), cooldowns_of(self, ability)
        self._note("cooldown", ability)
        return self._do(_for_each, running, self._effects.retime, flicks, True)

    def reset_cooldown(self, ability: type[Ability]) -> Result:
        self._note("cooldown", ability)
        return self._do(_for_each, cooldowns_of(self, ability), self._effects.remove, None)

    def press(self, input: str) -> Result:
        """Press an input: wake the abilities that wait for it, and start those that are bound to it."""
        return requests.give_input(self, input, True)

    def release(self, input: str) -> Result:
        return requests.give_input(self, input, False)

    def steer(
        self,
        forward: float | None = None,
        right: float | None = None,
        yaw: float | None = None,
        pitch: float | None = None,
    ) -> Result:
        """Set the stick (-1 to 1) and the view (degrees) of the actor's pawn. Each holds until it is set again."""
        if self.world._scene is None:
            raise UsageError(f"{self.name} has no level to move in; give the world a gas.scene.Levels")
        given = {"forward": forward, "right": right, "yaw": yaw, "pitch": pitch}
        changes = {name: finite(f"`{name}`", it) for name, it in given.items() if it is not None}
        if not self.alive or not self.is_local:
            return Refusal("not_authority" if self.alive else "despawned")
        return self.world._scene._steer(self, changes)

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
        event = Event(
            self._runtime.tag(tag), payload, source, target or self, finite("a magnitude", magnitude)
        )
        self._note("send_event", event.tag)
        return requests.send(self, event)

    def on_event(self, tag: str, callback: Callable[[Event], object]) -> Subscription:
        key, abilities = self._runtime.tag(tag).key, self._abilities
        abilities.event_listeners = listeners = abilities.event_listeners or Listeners()
        return Subscription(
            self._runtime, listeners, _adapt(callback, lambda it: key in it.tag.path and callback(it))
        )

    def on_ability(
        self, ability: AbilityOrTag | None, callback: Callable[[AbilityChange], object]
    ) -> Subscription:
        """Hear of each activation, commit, end, cancel and failure of one ability, a tag's, or any."""
        key = self._runtime.key_of(ability) if isinstance(ability, str) else None
        if ability is not None and not isinstance(ability, str):
            check_ability(ability)

        def hear(change: AbilityChange) -> None:
            if ability in (None, change.ability) or key in self._abilities.rules_of(change.ability).keys:
                callback(change)

        if self._abilities.listeners is None:
            self._abilities.listeners = OrderedListeners()
        return Subscription(self._runtime, self._abilities.listeners, _adapt(callback, hear))

    def on_reject(self, callback: Callable[[Rejection], object]) -> Subscription:
        """On the owner's client, hear why the server turned down a prediction or a request."""
        self._rejections = listeners = self._rejections or Listeners()
        return Subscription(self._runtime, listeners, callback)

    # The whole actor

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
        """Play a one-shot cue from outside an ability. A `local` one plays on any machine, even after a despawn."""
        cue = make_cue(self, tag, "execute", local, None, magnitude, 1, location, normal, surface, context)
        if not local:
            self._note("cue", cue.tag)
            if (barred := self._bar()) is not None:
                return barred
        self._cues.execute(cue)
        self._runtime.settle()
        return DONE

    def save(self) -> bytes:
        """Bases, fields, active effects, loose tags and grants, as versioned bytes."""
        from gas._state import saves

        return saves.save(self)

    def load(self, data: bytes, catalog: Catalog | None = None) -> None:
        """Replace this actor's state with a save's. A save that is refused changes nothing."""
        from gas._state import saves

        saves.load(self, data, catalog)
        self._runtime.settle()

    def despawn(self, *, after: float | None = None) -> Result:
        """End the actor's abilities, effects and listeners. Its attributes keep their last values.

        With `after`, do so in that many seconds, whether or not the ability that asks is still running.
        """
        if after is not None:
            check_wait(after)
        self._note("despawn", self.name)
        if not self._writable:
            return self._leave_to_authority()
        if after is None:
            self.world._despawn(self)
        else:
            self._runtime.clock.at(self._runtime.clock.now + to_flicks(after), _despawn_late, self)
        self._runtime.settle()
        return DONE

    def disconnect(self, reason: str) -> Result:
        """On the server, end the connection of the actor's remote player, if it has one."""
        if not self._writable:
            return self._leave_to_authority()
        if self._peer is not None:
            self._peer.disconnect(str(reason))
            self._runtime.settle()
        return DONE

    @property
    def _cues(self) -> CuePlayer:
        if self._cue_player is None:
            self._cue_player = CuePlayer(self)
        return self._cue_player

    # Who may write

    def _bar(self) -> Result | None:
        """What a write must answer instead of going ahead, if anything."""
        if self._writable:
            return None
        if not self.alive:
            return Refusal("despawned")
        if self._runtime.key is not None:
            return None if self._peer is not None else LEFT_TO_SERVER
        return LEFT_TO_SERVER if self._in_shared_ability() else Refusal("not_authority")

    def _leave_to_authority(self) -> Result:
        """The answer, away from the authority, to a write that is never predicted."""
        barred = self._bar()
        return LEFT_TO_SERVER if barred is None else barred

    def _in_shared_ability(self) -> bool:
        """Whether the code that is running belongs to an ability that the server runs too."""
        fiber = self._runtime.running
        return fiber is not None and not fiber.activation.local

    def _do(self, write: Callable[..., object], *arguments: object) -> Result:
        barred = self._bar()
        if barred is not None:
            return barred
        write(*arguments)
        self._runtime.settle()
        return DONE

    def _note(self, verb: str, subject: object) -> None:
        if self._runtime.witness is not None:
            self._runtime.witness(verb, self, subject)

    def _tell_losses(self) -> None:
        if self._losses:
            self._losses.tell(self._runtime, "a despawn")

    def _touch(self) -> None:
        if self._runtime.outbox is not None:
            self._runtime.outbox.touch(self)

    def _check_sendable(self, value: object) -> None:
        """Refuse now what could not be replicated later, while the caller is there to be told."""
        if value is not None and self.world._encode is not None:
            self.world._encode(value)

    def _check_neighbour(self, other: AbilitySystem) -> None:
        if not isinstance(other, AbilitySystem):
            raise UsageError(f"expected an actor's AbilitySystem, not {other!r}")
        if other._runtime is not self._runtime:
            raise UsageError(f"{other.name} is of another world or machine than {self.name}")

    def _write(self, attribute: Attribute, op: int, amount: float) -> Result:
        member = self._attributes.slot(attribute).member
        if not isinstance(member, Attribute):
            raise UsageError(f"{member} is a replicated field; use set")
        if member.meta:
            raise UsageError(f"{member} is a meta attribute: an effect fills it, and it empties by itself")
        self._note("write", member)
        write = (member._original, op, member._check(amount))
        return self._do(self._attributes.write, [write], self._runtime.executing or "set")

    def _change_tag(self, tag: Tag, by: int, local: bool) -> Result:
        barred = self._bar()
        if not local:
            self._note("add_tag" if by > 0 else "remove_tag", tag)
        if self.alive and (local or (barred is not None and not barred)):
            self._tags.change_local(tag, by)
            self._runtime.settle()
            return DONE
        return self._do(self._tags.change_loose, tag, by)

    def _query(self, query: str | TagQuery) -> TagQuery:
        if not isinstance(query, TagQuery):
            return all_of(self._runtime.tag(query))
        return query if self._runtime.registry is None else query._renamed(self._runtime.tag)


def _adapt(callback: object, adapter: Callable[[Any], object]) -> Callable[[Any], object]:
    check_listener(callback)
    return adapter


def _despawn_late(system: AbilitySystem) -> None:
    if system.alive:
        system._runtime.call("a despawn", system.world._despawn, system)


def _for_each(items: Iterable[object], action: Callable[..., object], *arguments: object) -> None:
    for item in items:
        action(item, *arguments)
