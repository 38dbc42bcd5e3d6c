"""Whether an ability may start, and what it has to pay."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from gas.attributes.definitions import NO_FLOOR
from gas.attributes.formula import execute_on
from gas.attributes.slot import Slot
from gas.attributes.values import Write
from gas.effects.container import make_spec
from gas.effects.execute import resolve
from gas.effects.spec import NO_VALUES, Spec, check_values
from gas.results import Refusal
from gas.tags.tag import Tag

if TYPE_CHECKING:
    from gas.abilities.ability import Ability
    from gas.abilities.grant import Grant
    from gas.effects.effect import Effect
    from gas.system import AbilitySystem

Bill: TypeAlias = list[tuple[Spec, Sequence[Write]]]
"""Each cost effect with what it will write."""

_ROUNDING = 1e-9


def check_start(grant: Grant, ability: Ability, ask_ability: bool = True) -> Refusal | None:
    """The checks after *granted* and *network policy*, in order."""
    system, rules = grant.system, grant.rules
    running = system._abilities.active
    if running and rules.per_actor:
        for activation in running:
            if activation.grant is grant and (not rules.retrigger or activation.locked or activation.ending):
                return Refusal("already_active")
    if rules.cooldown is not None and system._tags.implied and (refusal := check_cooldown(grant)) is not None:
        return refusal
    if (rules.cost_effects or rules.own_costs) and type(bill := price(grant, ability)) is Refusal:
        return bill
    if rules.blocked_tags or rules.required_tags:
        refusal = _check_tags(system, rules.blocked_tags, rules.required_tags)
        if refusal is not None:
            return refusal
    if ability.event is not None:
        for actor, blocked, required in (
            (ability.event.source, rules.source_blocked_tags, rules.source_required_tags),
            (ability.event.target, rules.target_blocked_tags, rules.target_required_tags),
        ):
            if (refusal := _check_tags(actor, blocked, required)) is not None:
                return refusal
    for activation in running:
        restarts = activation.grant is grant and rules.retrigger
        if activation.rules.blocks and not restarts:
            blocks = tuple(tag for tag in activation.rules.blocks if tag.key in rules.keys)
            if blocks:
                return Refusal("blocked_by_ability", blocks, f"{activation.rules.name} blocks {blocks[0]}")
    if ask_ability and rules.has_check and not system._runtime.ask(rules.name, ability.can_activate):
        return Refusal("can_activate")
    return None


def check_cooldown(grant: Grant) -> Refusal | None:
    system, cooldown = grant.system, grant.rules.cooldown
    assert cooldown is not None
    implied = system._tags.implied
    for tag in cooldown.granted_tags:
        if tag.key in implied:
            return (
                None
                if charges_left(grant)
                else Refusal("cooldown", system._tags.among(cooldown.granted_tags))
            )
    return None


def charges_left(grant: Grant) -> int:
    system, rules = grant.system, grant.rules
    if rules.cooldown is None or not system._tags.among(rules.cooldown.granted_tags):
        return rules.charges
    # Anything else that grants a tag of the cooldown locks every charge.
    own = system._effects.instances(rules.cooldown)
    held = max(system._tags.implied.get(tag.key, 0) for tag in rules.cooldown.granted_tags)
    mine = max(
        sum(tag.matches(of) for tag in rules.cooldown.granted_tags) for of in rules.cooldown.granted_tags
    )
    return 0 if held > len(own) * mine else max(0, rules.charges - len(own))


def spec_for(grant: Grant, ability: Ability, effect: Effect) -> Spec:
    if effect._simple:
        return Spec(effect, grant.system, grant.level, NO_VALUES, None, grant.ability)
    values = check_values(ability.set_by_caller())
    return make_spec(grant.system, effect, grant.level, values, ability=grant.ability)


def draw_up(grant: Grant, ability: Ability) -> Bill:
    """Resolve the cost effects. A bill of plain numbers is the same at every cast, so the grant keeps it."""
    bill = []
    for effect in grant.rules.cost_effects:
        spec = spec_for(grant, ability, effect)._aimed_at(grant.system)
        bill.append((spec, resolve(grant.system, spec)))
    if all(effect._simple for effect in grant.rules.cost_effects):
        grant.bill = bill
    return bill


def price(grant: Grant, ability: Ability) -> Bill | Refusal:
    """Work out the costs together, and refuse if they would take a base or a current value too low."""
    system, bill = grant.system, grant.bill
    if not bill or bill[0][0].level != grant.level:
        bill = draw_up(grant, ability)
    slots = system._slots
    if len(bill) == 1 == len(writes := bill[0][1]) and not grant.rules.own_costs:
        # The commonest cost is one addition that a plain value can clearly afford.
        attribute, op, amount = writes[0]
        slot = slots.get(attribute)
        if slot is not None and not (op or slot.terms) and slot.base + amount >= slot.floor.value >= 0:
            return bill
    bases: dict[Slot, float] = {}
    for _, writes in bill:
        for attribute, op, amount in writes:
            slot = slots.get(attribute)
            if slot is None:
                return Refusal("cost", detail=f"{system.name} has no {attribute}")
            base = bases.get(slot, slot.base)
            bases[slot] = execute_on(base, op, amount) if op else base + amount
    for slot, base in bases.items():
        least = (0.0 if slot.floor is NO_FLOOR else slot.floor.value) - _ROUNDING
        if base < slot.base and (base < least or (slot.terms and slot.unclamped(base) < least)):
            return Refusal("cost", detail=f"needs {slot.base - base:g} {slot.member}")
    for cost in grant.rules.own_costs:
        if not system._runtime.ask(grant.rules.name, cost.can_pay, ability):
            return Refusal("cost", detail=type(cost).__name__)
    return bill


def _check_tags(
    actor: AbilitySystem | None, blocked: tuple[Tag, ...], required: tuple[Tag, ...]
) -> Refusal | None:
    if actor is None:
        return Refusal("required_tags", required) if required else None
    implied = actor._tags.implied
    for tag in blocked:
        if tag.key in implied:
            return Refusal("blocked_tags", actor._tags.among(blocked))
    for tag in required:
        if tag.key not in implied:
            return Refusal("required_tags", actor._tags.lacking(required))
    return None
