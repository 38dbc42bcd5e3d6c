"""The attributes and replicated fields of one actor."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

import attrs

from gas._base.errors import UsageError, finite
from gas._core.actor import Actor
from gas._core.attributes import graph
from gas._core.attributes.slot import Change, FractionSlot, Slot
from gas._core.effects.spec import Spec
from gas._core.listeners import Listeners, Subscription
from gas._core.runtime import MAX_DEPTH
from gas._core.snapshot import Audience, State
from gas._definitions.attributes import Attribute, AttributeSet, Limit, Member, limit_field
from gas._definitions.effect import Write
from gas._definitions.formula import ADD, ADD_FINAL, execute_on

S = TypeVar("S", bound=AttributeSet)
Cause: TypeAlias = "Spec | str"

_SHOWN = 0
"""The age of the term that stands for all the modifiers of which a client is not told."""


@attrs.define(eq=False, repr=False, weakref_slot=False)
class AttributeValues:
    actor: Actor
    sets: dict[AttributeSet, tuple[Slot, ...]] = attrs.Factory(dict)
    slots: dict[Member[Any], Slot] = attrs.Factory(dict)
    """A redeclared attribute has its slot under each of its declarations."""
    hooked: bool = False
    """Whether it has ever had a set with a hook or a meta attribute."""
    ruling: tuple[AttributeSet, ...] = ()
    """The sets that override `tag_rules`."""

    def __iter__(self) -> Iterator[Slot]:
        return (slot for slots in self.sets.values() for slot in slots)

    def slot(self, member: Member[Any]) -> Slot:
        if not isinstance(member, Member):
            raise UsageError(f"expected an attribute such as Vitals.health, not {member!r}")
        slot = self.slots.get(member) or self.slots.get(member._original)
        if slot is None:
            name = self.actor.name
            if self.is_withheld(member):
                why = "a secret" if member._original in self.actor.runtime.secrets.members else "owner-only"
                raise UsageError(f"{member} is {why}, so this machine is not told {name}'s value")
            raise UsageError(f"{name} has no {member}; give it that attribute set")
        return slot

    def is_withheld(self, member: Member[Any]) -> bool:
        """Whether the actor has it, and this machine is not told its value."""
        declared_in = member._original._declared_in
        return member._original not in self.slots and any(isinstance(home, declared_in) for home in self.sets)

    def withhold(self, audience: Audience) -> None:
        """Make just the values that this client is told readable."""
        for slot in self:
            for member in slot.home._aliases[slot.member.field]:
                if audience.is_told(slot.member):
                    self.slots[member] = slot
                else:
                    self.slots.pop(member, None)

    def find(self, kind: type[S]) -> S | None:
        for home in self.sets:
            if isinstance(home, kind):
                return home
        return None

    def add(self, given: Iterable[AttributeSet | type[AttributeSet]]) -> None:
        """Add sets, all or none. They are taken together because one may be limited by another."""
        actor = self.actor
        slots = dict(self.slots)
        sets: dict[AttributeSet, tuple[Slot, ...]] = {}
        for each in given:
            home = _template(each)._bound_to(actor.front)
            for value in home._starting.values():
                actor.check_sendable(value)
            if actor.runtime.definitions is not None:
                actor.runtime.definitions.attribute_set(type(home))
            sets[home] = tuple(self._make_slots(home, slots))
        fresh = [slot for made in sets.values() for slot in made]
        edges = []
        for slot in fresh:
            if isinstance(slot.member, Attribute):
                slot.floor = self._limit(slot, slot.member.min, slots) or slot.floor
                slot.ceiling = self._limit(slot, slot.member.max, slots) or slot.ceiling
                edges += [(limit, slot) for limit in slot.limiters]
        if any(limit.home is not slot.home for limit, slot in edges):
            graph.refuse_cycles(edges)  # a cycle within one set was refused when its class was made
        for limit, slot in edges:
            graph.link(limit, slot, slot)
        for slot in sorted(fresh, key=lambda slot: slot.rank):
            if isinstance(slot.member, Attribute):
                slot.refresh()
                slot.heard = slot.value
        self.hooked |= any(slot.home._hooked or getattr(slot.member, "meta", False) for slot in fresh)
        self.ruling += tuple(it for it in sets if type(it).tag_rules is not AttributeSet.tag_rules)
        self.sets.update(sets)
        self.slots.update(slots)

    def remove(self, kind: type[AttributeSet]) -> bool:
        home = self.find(kind)
        if home is None:
            return False
        for slot in self:
            if slot.home is not home and any(limit.home is home for limit in slot.limiters):
                raise UsageError(f"{kind.__name__} cannot be removed while it limits {slot.member}")
        self.discard(home)
        return True

    def discard(self, home: AttributeSet) -> None:
        self.ruling = tuple(it for it in self.ruling if it is not home)
        for slot in self.sets.pop(home):
            for limit in slot.limiters:
                graph.unlink(limit, slot)
            if slot.listeners:
                slot.listeners.cancel_all()
        for member in [member for member, slot in self.slots.items() if slot.home is home]:
            del self.slots[member]

    # As a snapshot

    def capture(self, state: State, audience: Audience) -> None:
        """A base that is its default is left out."""
        for home, slots in self.sets.items():
            state.sets[type(home)] = True
            for slot in slots:
                member, base = slot.member, slot.base
                if member.owner_only and not audience.owner:
                    continue
                if base != member.default or type(base) is not type(member.default):
                    if not (isinstance(member, Attribute) and member.meta):
                        state.bases[member._original] = base
                if not audience.owner and slot.value != base:
                    state.shown[member._original] = slot.value

    def restore_sets(self, state: State, audience: Audience) -> None:
        """The first step of a restore."""
        if state.sets.keys() != {type(home) for home in self.sets}:
            for home in [home for home in self.sets if type(home) not in state.sets]:
                self.discard(home)
            present = {type(home) for home in self.sets}
            self.add([kind for kind in state.sets if kind not in present])
            if audience.secrets or not audience.owner:
                self.withhold(audience)

    def take_plain_state(self, given: Iterable[AttributeSet | type[AttributeSet]]) -> None:
        """Give each set that a load made the plain Python state of the instance of its class among these."""
        for template in given:
            for home in self.sets:
                if home._is_from_a_save and type(home) is type(template):
                    vars(home).update(vars(template), _owner=home._owner, _is_from_a_save=False)

    def restore_values(self, state: State, stale: Container[object] | None) -> list[Slot]:
        """The last step, so that no clamp sees a base with only some of its modifiers. It gives the slots to refresh.

        If `stale` has those whose modifiers have changed, any other with modifiers and the right base is left alone.
        """
        restored = []
        for slot in self:
            if type(slot) is FractionSlot:
                slot.known_ceiling = None
            member = slot.member
            base = state.bases.get(member._original, member.default)
            if slot.terms and stale is not None and slot not in stale and base == slot.base:
                continue
            if slot.terms:
                slot.terms.pop(_SHOWN, None)
            if (
                member in self.slots
            ):  # or it is withheld, and listeners from when it was not must hear nothing
                slot.base, slot.value = base, state.shown.get(member._original, base)
                if slot.value != base:
                    slot.terms = {_SHOWN: (ADD_FINAL, slot.value - base, None)}
                if isinstance(member, Attribute):
                    restored.append(slot)
        return restored

    def note_maximums(self) -> None:
        """After a restore, each base goes with the maximum that there now is."""
        for slot in self:
            if type(slot) is FractionSlot:
                slot.known_ceiling = slot.ceiling.value

    # Despawning

    @contextmanager
    def keeping_last_values(self) -> Iterator[None]:
        """For a despawn. Listeners hear the values fall as effects go, and afterwards they read as they were."""
        last = [(slot, slot.base, slot.value, slot.terms and dict(slot.terms)) for slot in self]
        for slot in self:
            slot.followers = None  # what follows it on other actors keeps the last value
        yield
        for slot, base, value, terms in last:
            slot.base, slot.value, slot.heard, slot.terms = base, value, value, terms

    def end_listeners(self) -> None:
        for slot in self:
            if slot.listeners:
                slot.listeners.cancel_all()

    # Changing values

    def write(self, writes: Sequence[Write], cause: Cause) -> None:
        """Change bases, all or none. The clamps come once every write is in."""
        runtime, needs_care = self.actor.runtime, self.hooked
        bases: dict[Slot, float] = {}
        for attribute, op, amount in writes:
            slot = self.slots.get(attribute)
            if slot is not None:
                base = bases.get(slot, slot.base) if bases else slot.base
                bases[slot] = base = base + amount if op == ADD else execute_on(base, op, amount)
                if base * 0.0 != 0.0:  # true only of infinity and NaN
                    needs_care = True
        if needs_care:
            for slot in bases:
                if slot.home._hooked and not runtime.silent:
                    writes = self._ask_hook(slot, bases, writes)
                else:
                    finite(slot.member.name, bases[slot])
        if not self.actor.alive:
            return
        if runtime.key is not None:
            runtime.key.record(self.actor, self.write, [each for each in writes if not each[0].meta], cause)
        for slot in bases:
            if type(slot) is FractionSlot and len(bases) > 1:
                own = [(op, amount) for it, op, amount in writes if self.slots.get(it) is slot]
                slot.written = (slot.base, own)
            slot.base = bases[slot]
        self.update(bases, cause)

    def _ask_hook(self, slot: Slot, bases: dict[Slot, float], writes: Sequence[Write]) -> Sequence[Write]:
        """Let `before_change` alter a new base. A replay runs no hook, so this gives the writes as altered."""
        member: Any = slot.member
        base = proposed = bases[slot]
        if not member.meta:
            base = self.actor.runtime.ask(member, slot.home.before_change, member._original, slot.base, base)
        bases[slot] = base = finite(member.name, base)
        if base == proposed:
            return writes
        others = [each for each in writes if self.slots.get(each[0]) is not slot]
        return [*others, (member._original, ADD, base - slot.base)]

    def set_field(self, member: Member[Any], value: object) -> None:
        self._put_field(member, value, self.set_field, value)

    def update_field(self, member: Member[Any], change: Callable[[Any], object]) -> None:
        if member in self.slots:
            self._put_field(member, member._check(change(self.slots[member].base)), self.update_field, change)

    def _put_field(
        self, member: Member[Any], value: object, redo: Callable[..., None], argument: object
    ) -> None:
        slot = self.slots.get(member)
        if slot is not None:
            runtime = self.actor.runtime
            if runtime.key is not None:
                runtime.key.record(self.actor, redo, member, argument)
            slot.base = slot.value = value
            runtime.geometry.note_move(self.actor)
            announce(slot, runtime.executing or "set")

    def update(self, slots: Iterable[Slot], cause: Cause) -> None:
        """Bring values up to date after their bases or terms changed, and then announce them."""
        runtime = self.actor.runtime
        for slot in slots:
            if slot.watched or runtime.observers:
                for changed in graph.spread(slots):
                    announce(changed, cause)
                return
        for slot in slots:
            slot.refresh()
            slot.heard = slot.value
        if runtime.outbox is not None:
            runtime.outbox.touch(self.actor)

    def listen(self, member: Member[Any], callback: Callable[[Change[Any]], object]) -> Subscription:
        slot = self.slot(member)
        slot.watched = True
        if slot.listeners is None:
            slot.listeners = Listeners()
        return Subscription(self.actor.runtime, slot.listeners, callback)

    def _make_slots(self, home: AttributeSet, slots: dict[Member[Any], Slot]) -> Iterable[Slot]:
        runtime = self.actor.runtime
        history = runtime.geometry.history
        for field, member in home.members.items():
            if member._original in slots:
                raise UsageError(f"{self.actor.name} already has {member}")
            value = home._starting.get(field, member.default)
            # On a client, a key has to know which values it changed.
            watched = home._hooked or not runtime.authority or (history is not None and history.keeps(member))
            kind = FractionSlot if isinstance(member, Attribute) and member.keep == "fraction" else Slot
            slot = kind(member, home, value, value, value, member._floor, member._ceiling, watched)
            slots.update(dict.fromkeys(home._aliases[field], slot))
            yield slot

    def _limit(self, slot: Slot, limit: Limit, slots: dict[Member[Any], Slot]) -> Slot | None:
        field = limit_field(limit)
        if field is None:
            return None
        member = limit._original if isinstance(limit, Attribute) else slot.home.members[field]
        if member not in slots:
            raise UsageError(f"{slot.member} is limited by {member}, which {self.actor.name} lacks")
        if getattr(member, "meta", False):
            raise UsageError(f"{slot.member} cannot be limited by {member}, which is a meta attribute")
        return slots[member]


def announce(slot: Slot, cause: Cause) -> None:
    """Tell the trace, the set's hook and listeners. What they change in turn waits for this round to end."""
    actor = slot.home.owner._actor
    runtime = actor.runtime
    if runtime.outbox is not None:
        runtime.outbox.touch(actor)
    member: Any = slot.member
    is_attribute = isinstance(member, Attribute)
    if runtime.silent or (is_attribute and member.meta):
        return
    busy, slot.telling = slot.telling is not None, cause
    if busy:
        return
    try:
        for _ in range(MAX_DEPTH):
            old, new = slot.heard, slot.value
            if old == new:
                break
            slot.heard, cause = new, slot.telling
            if runtime.key is not None:
                runtime.key.changed(slot)
            if (history := runtime.geometry.history) is not None:
                key = runtime.key
                history.note(slot, old, key is not None and key.id > 0 and key.peer is actor.peer)
            name, spec = (cause, None) if isinstance(cause, str) else (cause.effect.name, cause)
            if runtime.observers:
                if is_attribute:
                    runtime.emit("attribute.change", actor, member.name, old=old, new=new, cause=name)
                else:
                    member._trace(actor, old, new, name)
            if slot.listeners or slot.home._hooked:
                predicted = runtime.key is not None and runtime.key.predicted
                change = Change(member._original, old, new, name, spec, predicted)
                if is_attribute and actor.alive and may_run(actor, slot.home.after_change):
                    runtime.call(member, slot.home.after_change, change)
                if slot.listeners:
                    slot.listeners.tell(runtime, member, change)
        else:
            slot.heard = slot.value
            runtime.stop_loop(f"{member} -> its listeners -> {member}")
    finally:
        slot.telling = None
    if actor.abilities.waiting:
        actor.abilities.retry()


def may_run(actor: Actor, hook: object) -> bool:
    """A hook that follows a change runs on the authority, and in a prediction only if it is marked safe."""
    runtime = actor.runtime
    return runtime.authority or (runtime.key is not None and hasattr(hook, "predictable"))


def _template(given: AttributeSet | type[AttributeSet]) -> AttributeSet:
    if isinstance(given, type) and issubclass(given, AttributeSet):
        return given()
    if not isinstance(given, AttributeSet):
        raise UsageError(f"expected an AttributeSet class or instance, not {given!r}")
    return given
