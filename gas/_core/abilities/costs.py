"""What an ability has to pay, and whether it can."""

from __future__ import annotations

from typing import Any, NamedTuple

from gas._base.clock import to_flicks
from gas._core.abilities.ability import Ability
from gas._core.abilities.grant import Grant
from gas._core.attributes.slot import Slot
from gas._core.effects.active import EffectInstance
from gas._core.effects.container import make_spec
from gas._core.effects.execute import resolve
from gas._core.effects.spec import NO_VALUES, Spec, check_values
from gas._core.results import Refusal
from gas._definitions.attributes import NO_FLOOR, Member
from gas._definitions.effect import Effect
from gas._definitions.formula import ADD, execute_on

_ROUNDING = 1e-9


class Payment(NamedTuple):
    """What paying did to one value. For an attribute only the difference counts."""

    member: Member[Any]
    before: Any
    after: Any


class Bill:
    """Each cost effect with what it will write. A grant keeps one of plain numbers until its level changes."""

    __slots__ = ("amount", "items", "level", "only", "payments")

    def __init__(self, grant: Grant, ability: Ability) -> None:
        actor, effects = grant.actor, grant.rules.cost_effects
        specs = [spec_for(grant, ability, effect)._aimed_at(actor.front) for effect in effects]
        self.level = grant.level
        self.items = [(spec, resolve(actor, spec)) for spec in specs]
        self.only: Any = None
        """The commonest cost is one `amount` added to one attribute: this one."""
        match [write for _, writes in self.items for write in writes]:
            case [(attribute, op, amount)] if op == ADD and not grant.rules.own_costs:
                self.only, self.amount = attribute, amount
                self.payments = (Payment(attribute, 0.0, amount),)
        if all(effect._simple for effect in effects):
            grant.bill = self


def price(grant: Grant, ability: Ability) -> Bill | Refusal:
    """Work out the costs together, and refuse if they would take a base or a current value too low."""
    actor, bill = grant.actor, grant.bill
    if bill is None or bill.level != grant.level:
        bill = Bill(grant, ability)
    slot = actor.attributes.slots.get(bill.only)
    if slot is not None and not slot.terms and slot.base + bill.amount >= slot.floor.value >= 0.0:
        return bill
    bases: dict[Slot, float] = {}
    for _, writes in bill.items:
        for attribute, op, amount in writes:
            slot = actor.attributes.slots.get(attribute)
            if slot is None:
                return Refusal("cost", detail=f"{actor.name} has no {attribute}")
            bases[slot] = execute_on(bases.get(slot, slot.base), op, amount)
    for slot, base in bases.items():
        least = (0.0 if slot.floor is NO_FLOOR else slot.floor.value) - _ROUNDING
        if base < slot.base and (base < least or (slot.terms and slot.unclamped(base) < least)):
            return Refusal("cost", detail=f"needs {slot.base - base:g} {slot.member}")
    for cost in grant.rules.own_costs:
        if not actor.runtime.ask(grant.rules.name, cost.can_pay, ability):
            return Refusal("cost", detail=type(cost).__name__)
    return bill


def begin_cooldown(grant: Grant, ability: Ability, cooldown: Effect) -> tuple[EffectInstance, ...]:
    """Past the checks nothing may refuse half of the payment, not even an immunity."""
    effects, spec = grant.actor.effects, grant.cooldown
    if spec is None or spec.level != grant.level:
        spec = spec_for(grant, ability, cooldown)
        grant.cooldown = spec if cooldown._simple else None
    refilling = effects.instances(cooldown) if grant.rules.charges > 1 else ()
    started = effects.apply(spec, False)
    if type(started) is not EffectInstance:
        return ()
    if refilling and started.expiry is not None:
        ahead = max(active.remaining for active in refilling)  # charges refill one by one
        effects.retime(started, to_flicks(ahead), relative=True)
    return (started,)


def spec_for(grant: Grant, ability: Ability, effect: Effect) -> Spec:
    if effect._simple:
        return Spec(effect, grant.actor.front, grant.level, NO_VALUES, None, grant.ability)
    values = check_values(ability.set_by_caller())
    return make_spec(grant.actor, effect, grant.level, values, ability=grant.ability)
