"""What a save keeps of an effect's source, for a world that lacks that actor.

An effect's code may read anything of its source. So a stand-in is given the source's last values, tags and effects,
and stays like that. The loading game may lack some of their definitions, which is no reason to refuse the save.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable, Mapping
from typing import Any

from gas._base.clock import Clock, Timer
from gas._base.errors import DataError, GasError
from gas._core.actor import Actor
from gas._core.effects.active import EffectInstance
from gas._core.effects.spec import Spec, Values
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Attribute, Member
from gas._definitions.effect import Effect
from gas._definitions.formula import OPS
from gas._definitions.tag import Tag
from gas._state.codec import expect, pack, short
from gas._state.saves.format import SaveCodec

MAX_FIELD_BYTES = 64_000
"""A larger field is left out, so that one actor cannot make the saves of those that it has hit too large."""


def numbers_of(source: AbilitySystem) -> dict[Member[Any], tuple[float, float]]:
    """The base and the current value of each attribute."""
    slots = source._slots.items()
    return {it._original: (slot.base, slot.value) for it, slot in slots if isinstance(it, Attribute)}


def write_sources(sources: Iterable[AbilitySystem], codec: SaveCodec) -> list[Any]:
    return [
        [
            codec.actor_out(source),
            {it.name: [short(base), short(now)] for it, (base, now) in numbers_of(source).items()},
            {key: part for key, part in _write_rest(source._actor, codec).items() if part},
        ]
        for source in tuple(sources)
    ]


def _write_rest(actor: Actor, codec: SaveCodec) -> dict[str, Any]:
    fields = {}
    for slot in actor.attributes:
        if slot.member._is_saved and not isinstance(slot.member, Attribute):
            with contextlib.suppress(GasError):  # that is a fault of the source's own save
                if len(pack(data := codec.encode(slot.value))) <= MAX_FIELD_BYTES:
                    fields[slot.member.name] = data
    terms = {slot.member.name: slot.terms.values() for slot in actor.attributes if slot.terms}
    # A despawn takes the effects off, and leaves their modifiers.
    modifying = (it for all in terms.values() for _, _, it in all if isinstance(it, EffectInstance))
    effects = dict.fromkeys((*actor.effects.active, *modifying))
    places: dict[object, int] = {active: place for place, active in enumerate(effects)}
    at_despawn = () if actor.alive else actor.runtime.last_tags.get(actor.front, ())
    return {
        "fields": fields,
        "tags": {str(tag): actor.tags.held[tag.key] for tag in actor.tags.spelt()},
        "last tags": [key for key in at_despawn if key not in actor.tags.held],
        "effects": [_write_effect(it, codec) for it in effects],
        "modifiers": {
            name: [[op, short(amount), places.get(active)] for op, amount, active in all]
            for name, all in terms.items()
        },
    }


def _write_effect(active: EffectInstance, codec: SaveCodec) -> list[object]:
    spec, expiry = active.spec, active.expiry if active.stacks else None
    return [
        *(spec.effect.name, codec.actor_out(spec.source), short(spec.level), dict(spec.set_by_caller)),
        *(list(map(str, spec.tags)), list(map(str, spec.granted_tags))),
        *(active.stacks, active.inhibited, None if expiry is None else expiry.due - active.clock.now),
    ]


def read_sources(data: Any, codec: SaveCodec) -> None:
    """Give each source that this world lacks the state that it last had."""
    for reference, values, *more in data:
        source, rest = codec.actor_in(reference), more[0] if more else {}
        if source is None or source.alive:
            continue
        known = ((codec.if_known("attribute", name), pair) for name, pair in values.items())
        last: dict[Member[Any], tuple[Any, Any]] = {
            it: (it._check(base), it._check(now)) for it, (base, now) in known if isinstance(it, Attribute)
        }
        for name, value in rest.get("fields", {}).items():
            if (field := codec.if_known("attribute", name)) is not None:
                with contextlib.suppress(GasError):
                    last[field] = (field._check(codec.decode(value)),) * 2
        give_values(source, last)
        if not source.id:
            _read_rest(source._actor, rest, codec)


def give_values(stand_in: AbilitySystem, values: Mapping[Any, tuple[Any, Any]]) -> None:
    attributes = stand_in._actor.attributes
    kinds: Iterable[Any] = dict.fromkeys(it._declared_in for it in values if it not in attributes.slots)
    most_derived = [
        it for it in kinds if not any(it is not other and issubclass(other, it) for other in kinds)
    ]
    with contextlib.suppress(GasError):  # the effects then go by what they captured
        attributes.add(most_derived)
        for member, (base, value) in values.items():
            slot = attributes.slots[member]
            slot.base, slot.value, slot.heard = base, value, value


def _read_rest(actor: Actor, rest: Any, codec: SaveCodec) -> None:
    for name, count in rest.get("tags", {}).items():
        actor.tags.count(_tags(actor, [name]), max(1, expect(count, int)))
    at_despawn = []
    for name in rest.get("last tags", ()):
        with contextlib.suppress(GasError):  # a registry may have dropped it
            at_despawn.append(actor.runtime.key_of(name))
    actor.runtime.last_tags[actor.front] = (*actor.tags.held, *at_despawn)
    stopped = Clock(actor.runtime.fail)
    effects = [_read_effect(actor, stopped, codec, *it) for it in rest.get("effects", ())]
    actor.effects.active.update((it, None) for it in effects if it.stacks)
    for name, terms in rest.get("modifiers", {}).items():
        if (slot := actor.attributes.slots.get(codec.if_known("attribute", name))) is not None:
            if not all(expect(op, int) in range(len(OPS)) for op, _, _ in terms):
                raise DataError(f"a modifier of {actor.name} has an unknown operation")
            slot.terms = {
                age: (op, expect(amount, float, int), None if place is None else effects[place])
                for age, (op, amount, place) in enumerate(terms)
            }


def _read_effect(actor: Actor, clock: Clock, codec: SaveCodec, *data: Any) -> EffectInstance:
    name, source, level, values, tags, granted, stacks, inhibited, left = data
    effect = codec.if_known("effect", expect(name, str)) or Effect(name, math.inf)
    values = Values({expect(key, str): expect(it, float, int) for key, it in values.items()})
    spec = Spec(effect, codec.actor_in(source) or actor.front, float(expect(level, float, int)), values)
    spec.tags, spec.granted_tags = _tags(actor, tags), _tags(actor, granted)
    active = EffectInstance(actor, spec, effect._numbers, clock)
    active.stacks, active.inhibited = max(0, expect(stacks, int)), expect(inhibited, bool)
    active.expiry = None if left is None else Timer(expect(left, int), 0, None, None)
    return active


def _tags(actor: Actor, names: Iterable[str]) -> tuple[Tag, ...]:
    tags = []
    for name in names:
        with contextlib.suppress(GasError):  # a registry may have dropped it
            tags.append(actor.runtime.tag(name))
    return tuple(tags)
