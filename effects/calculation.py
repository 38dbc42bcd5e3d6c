"""The one calculation that all damage goes through, and the effects that reach health."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import attrs

import gas
from attributes import Tags, Vitals

_ARMOR = gas.FromAttribute(Vitals.armor, of="target")
_ARMOR_CONSTANT = gas.FromAttribute(Vitals.armor_constant, of="target")
_ARMOR_CAP = gas.FromAttribute(Vitals.armor_cap, of="target")
_PENETRATION = gas.FromAttribute(Vitals.armor_penetration, of="source")


@attrs.frozen(kw_only=True)
class DamageContext(gas.Context):
    """The context of damage: how a blow arrived. Subclass it to add a game's own fields.

    Every machine gets it with the damage cue, less `hit`, `distance` and `direction`.
    """

    distance: float = 0.0
    """How far it flew, or how far the target was from the blast, in centimetres."""
    direction: tuple[float, float, float] | None = None
    """Which way it was going."""
    shield: float | None = None
    """The multiplier of the shield that it passed through, if it did."""


def before_armor(values: Mapping[str, float], context: gas.Context) -> float:
    """Base damage, times the falloff, the material's multiplier and the shield's."""
    shield = context.shield if isinstance(context, DamageContext) else None
    amount = values["damage"] * values.get("falloff", 1) * values.get("material", 1)
    return max(0.0, amount if shield is None else amount * shield)


def is_spared(target: gas.AbilitySystem, source: gas.AbilitySystem) -> bool:
    """Whether they are teammates, and friendly fire is off. An actor's own blast still hurts it."""
    if Vitals.of(target).friendly_fire or source is target:
        return False
    sides = [it[gas.Team.side] if it.has_attributes(gas.Team) else "" for it in (target, source)]
    return sides[0] == sides[1] != ""


@gas.execution(_ARMOR, _ARMOR_CONSTANT, _ARMOR_CAP, _PENETRATION)
def calculate_damage(inputs: gas.Inputs) -> Iterator[gas.Modifier]:
    """The execution of `damage_effect`, which a game's own effects can use with the same values."""
    if is_spared(inputs.target, inputs.source):
        return
    # Damage with no source counts as the target's own, and penetration does not apply to one's own armor.
    attacked = inputs.source is not inputs.target and inputs.source.has_attributes(Vitals)
    armor = inputs[_ARMOR] * (1 - inputs[_PENETRATION] / 100 if attacked else 1)
    stopped = min(inputs[_ARMOR_CAP], armor / (armor + inputs[_ARMOR_CONSTANT]))
    values = {**inputs.spec.set_by_caller, "damage": inputs.set_by_caller("damage")}
    yield gas.Modifier(Vitals.damage, "add", before_armor(values, inputs.spec.context) * (1 - stopped))


damage_effect = gas.Effect(
    "damage",
    executions=[calculate_damage],
    tags="Effect.Damage",
    apply_if=gas.none_of(Tags.DEAD),
)
"""The instant effect that deals damage. Set by the caller: `damage`, and if not 1, `falloff` and `material`."""

healing_effect = gas.Effect(
    "healing",
    modifiers=[gas.Modifier(Vitals.healing, "add", gas.SetByCaller("healing"))],
    tags="Effect.Healing",
    apply_if=gas.none_of(Tags.DEAD),
    cues=[Tags.HEALING_CUE],
)
"""The instant effect that restores health. Set by the caller: `healing`."""
