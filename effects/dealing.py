"""Dealing damage to whatever was hit, whether or not it has vitals."""

from __future__ import annotations

import math
from typing import Protocol

import attrs

import gas
from attributes import Tags, Vitals
from effects.calculation import DamageContext, before_armor, damage_effect, healing_effect, is_spared
from gas.files import FieldError, check_names, look_up, number

BODY_PARTS = ("head", "torso", "legs")
"""The parts of the default hitboxes."""


@attrs.frozen
class Damage:
    """How much damage a weapon, a kick or a trap deals: a `base` amount, scaled by distance and by what it hits."""

    base: float = number(least=0, most=1e9)
    falloff: gas.Curve | None = None
    """A multiplier, by the distance in centimetres."""
    materials: dict[str, float] = attrs.field(factory=dict, hash=False)
    """Multipliers, by the body part that was hit or else by its surface. Any other counts as 1."""

    def __attrs_post_init__(self) -> None:
        if self.falloff is not None and min(self.falloff.values) < 0:
            raise FieldError("falloff", "a multiplier cannot be negative")
        check_names("materials", self.materials, BODY_PARTS)
        for material, multiplier in self.materials.items():
            if not 0 <= multiplier <= 1e6:
                raise FieldError("materials", f"{material!r} must be from 0 to 1e+06, not {multiplier:g}")


class Damageable(Protocol):
    """Anything that has no ability system, and can be hurt all the same."""

    def take_damage(self, amount: float, context: DamageContext) -> None:
        """Take a blow, on the server. There is no armor here, so `amount` is the damage before any."""


class DamageReceiver(gas.AttributeSet):
    """The base of attribute sets that let an actor with no `Vitals` be damaged, such as a window or a target."""

    def take_damage(self, amount: float, context: DamageContext) -> None:
        """Override this to take a blow. It runs on the server, and `amount` is the damage before any armor."""
        raise NotImplementedError


def deal_damage(
    target: gas.AbilitySystem | Damageable | None,
    damage: Damage | float,
    source: gas.AbilitySystem | None = None,
    context: DamageContext | None = None,
) -> float:
    """Damage a target, and return the health that it lost. For one with no `Vitals`, return the amount it was handed.

    Only the authority deals damage. On a client, or to what cannot be hurt, this does nothing and gives 0.
    """
    if target is None or any(_is_copy(each) for each in (target, source)):
        return 0.0
    context = context or DamageContext()
    if not isinstance(context, DamageContext):
        raise gas.UsageError(f"the context of damage is a DamageContext or a subclass, not {context!r}")
    values = _factors(damage if isinstance(damage, Damage) else Damage(damage), context)
    if isinstance(target, gas.AbilitySystem):
        if target.has_attributes(Vitals):
            return _wound(target, source or target, values, context)
        target = target.attributes(DamageReceiver) if target.alive else None
        if target is None:
            return 0.0
    elif not hasattr(target, "take_damage"):
        raise gas.UsageError(f"{target!r} is no actor and has no `take_damage`, so it cannot be dealt damage")
    amount = before_armor(values, context)
    target.take_damage(amount, attrs.evolve(context, instigator=context.instigator or source))
    return amount


def heal(target: gas.AbilitySystem, amount: float, source: gas.AbilitySystem | None = None) -> gas.Result:
    """Restore a target's health, up to its maximum. It is refused if the target is dead."""
    return target.apply(healing_effect, source, set_by_caller={"healing": amount})


def _factors(damage: Damage, context: DamageContext) -> dict[str, float]:
    """What the damage effect is given for one hit."""
    struck = (context.hit.part, context.hit.surface) if context.hit else ()
    multipliers = (look_up(damage.materials, name) for name in struck)
    return {
        "damage": damage.base,
        "falloff": damage.falloff(context.distance) if damage.falloff else 1.0,
        "material": next((it for it in multipliers if it is not None), 1.0),
    }


def _wound(
    target: gas.AbilitySystem, source: gas.AbilitySystem, values: dict[str, float], context: DamageContext
) -> float:
    health = target[Vitals.health]
    if is_spared(target, source) or not target.apply(
        damage_effect, source, set_by_caller=values, context=context
    ):
        return 0.0
    lost = max(0.0, health - target[Vitals.health])
    # Everyone who sees the target is told. The geometry would be most of the bytes, and would place the attacker.
    told = attrs.evolve(
        context, instigator=context.instigator or source, hit=None, distance=0, direction=None
    )
    part = context.hit.part if context.hit else None
    target.cue(Tags.DAMAGE_CUE, magnitude=math.ceil(round(lost, 6)), surface=part, context=told)
    return lost


def _is_copy(party: object) -> bool:
    return isinstance(party, gas.AbilitySystem) and not party.is_authority
