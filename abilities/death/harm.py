"""Which of an actor's effects end with its life."""

from __future__ import annotations

import gas
from attributes import Mobility, Tags, Vitals
from effects import calculate_damage
from gas.scene import InVolume

_HINDRANCES = (Tags.STUNNED, Tags.NO_FIRING)


def end_harm(actor: gas.AbilitySystem) -> None:
    """Remove what hurts, stuns, slows or weakens an actor, and what a volume has applied."""
    for active in actor.effects():
        if active.active and not _has(active.spec.tags, Tags.KEPT_AT_DEATH) and _is_harm(active):
            actor.remove(active)


def _is_harm(active: gas.ActiveEffect) -> bool:
    spec = active.spec
    if _hurts(spec.effect) or _has(spec.tags, Tags.HARM) or _has(spec.granted_tags, *_HINDRANCES):
        return True
    if isinstance(spec.context, InVolume):
        return True
    # An endless effect of the actor's own is part of what it is, as a class's low speed is.
    is_own = active.source is active.target and active.remaining == gas.INFINITE
    return not is_own and (_may_drain(active) if spec.effect.period is not None else _weakens(active))


def _hurts(effect: gas.Effect) -> bool:
    """Whether it deals damage, now or when it expires."""
    is_tick = effect.period is not None or effect.duration is None
    return (
        any(each.function is calculate_damage.function for each in effect.executions)
        or any(each.attribute is Vitals.damage for each in effect.modifiers)
        or (
            is_tick
            and any(it.attribute is Vitals.health and _lowers(it.op, it.magnitude) for it in effect.modifiers)
        )
        or any(map(_hurts, effect.on_expire))
    )


def _may_drain(active: gas.ActiveEffect) -> bool:
    """Whether a periodic effect could lower health, by an amount that is not known until it runs."""
    effect = active.effect
    on_health = (each for each in effect.modifiers if each.attribute is Vitals.health)
    return bool(effect.executions) or any(not isinstance(each.magnitude, float) for each in on_health)


def _weakens(active: gas.ActiveEffect) -> bool:
    actor, effect = active.target, active.effect
    held = (
        each for kind in (Vitals, Mobility) if actor.has_attributes(kind) for each in kind.members.values()
    )
    for attribute in {each.attribute for each in effect.modifiers}.intersection(held):
        explanation = actor.explain(attribute)
        for each in (it for it in explanation.modifiers if it.effect == effect):
            if (
                each.magnitude < explanation.base
                if each.op == "override"
                else _lowers(each.op, each.magnitude)
            ):
                return True
    return False


def _lowers(op: str, magnitude: object) -> bool:
    if not isinstance(magnitude, float):
        return False
    return magnitude > 1 if op == "divide" else magnitude < (0 if op.startswith("add") else 1)


def _has(tags: tuple[gas.Tag, ...], *wanted: str) -> bool:
    return any(tag.matches(each) for tag in tags for each in wanted)
