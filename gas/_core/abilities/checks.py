"""Whether an ability may start."""

from __future__ import annotations

from typing import get_args

from gas._base.errors import check_choice
from gas._core.abilities.ability import Ability
from gas._core.abilities.costs import price
from gas._core.abilities.grant import Grant
from gas._core.actor import Actor
from gas._core.results import Refusal
from gas._definitions.attributes import TagRule
from gas._definitions.events import Event
from gas._definitions.rules import Rules
from gas._definitions.tag import Tag


def check_start(
    grant: Grant, ability: Ability, event: Event | None, ask_ability: bool = True
) -> Refusal | None:
    """Every check but the network policy's, in order. The ability sees the event for as long as they take."""
    actor, rules = grant.actor, grant.rules
    if not ((grant.given or grant.lenders) and actor.alive):
        return Refusal("not_granted")
    if ability.event is not event:
        previous, ability.event = ability.event, event
        try:
            return check_start(grant, ability, event, ask_ability)
        finally:
            ability.event = previous
    running = actor.abilities.active
    if running and rules.per_actor:
        for activation in running:
            if activation.grant is grant and (
                not rules.retrigger or activation.body.locked or activation.ending
            ):
                return Refusal("already_active")
    if rules.cooldown is not None and (actor.tags.implied or rules.cooldown.modifiers):
        if (refusal := check_cooldown(grant)) is not None:
            return refusal
    if (rules.cost_effects or rules.own_costs) and type(bill := price(grant, ability)) is Refusal:
        return bill
    refusing = stopping_tags(grant)[0] if actor.attributes.ruling else rules.blocked_tags
    if refusing or rules.required_tags:
        refusal = _check_tags(actor, refusing, rules.required_tags)
        if refusal is not None:
            return refusal
    if event is not None:
        for other, blocked, required in (
            (event.source, rules.source_blocked_tags, rules.source_required_tags),
            (event.target, rules.target_blocked_tags, rules.target_required_tags),
        ):
            refusal = _check_tags(None if other is None else other._actor, blocked, required)
            if refusal is not None:
                return refusal
    for activation in running:
        if not (activation.grant is grant and rules.retrigger):
            for tag in activation.rules.blocks:
                if tag.key in rules.keys:
                    return _blocked_by(activation.rules, rules)
    for active in actor.effects.reactive:
        blocks = () if active.inhibited else tuple(it for it in active.effect.blocks if it.key in rules.keys)
        if blocks:
            return Refusal("blocked_by_effect", blocks, f"{active.effect.name} blocks {blocks[0]}")
    if ask_ability and rules.has_check and not actor.runtime.ask(rules.name, ability.can_activate):
        return Refusal("can_activate")
    return None


def stopping_tags(grant: Grant) -> tuple[tuple[Tag, ...], tuple[Tag, ...]]:
    """The owner's tags that refuse the ability and those that cancel it, once its sets' `tag_rules` are heeded."""
    actor, refusing, cancelling = grant.actor, grant.rules.blocked_tags, grant.rules.cancelled_by
    for home in actor.attributes.ruling:
        for name, rule in home.tag_rules(grant.ability).items():
            check_choice(f"{type(home).__name__}'s rule for {name}", rule, get_args(TagRule))
            tag = actor.runtime.tag(name)
            refusing = tuple(it for it in refusing if it.key != tag.key) + (tag,) * (rule != "allow")
            cancelling = tuple(it for it in cancelling if it.key != tag.key) + (tag,) * (rule == "interrupt")
    return refusing, cancelling


def check_cooldown(grant: Grant) -> Refusal | None:
    actor, cooldown = grant.actor, grant.rules.cooldown
    assert cooldown is not None
    if (missing := actor.effects.check_attributes(cooldown)) is not None:
        return missing
    implied = actor.tags.implied
    for tag in cooldown.granted_tags:
        if tag.key in implied:
            held = actor.tags.among(cooldown.granted_tags)
            return None if charges_left(grant) else Refusal("cooldown", held)
    return None


def charges_left(grant: Grant) -> int:
    actor, rules = grant.actor, grant.rules
    if rules.cooldown is None or not actor.tags.among(rules.cooldown.granted_tags):
        return rules.charges
    # Anything else that grants a tag of the cooldown locks every charge.
    own = actor.effects.instances(rules.cooldown)
    held = max(actor.tags.implied.get(tag.key, 0) for tag in rules.cooldown.granted_tags)
    mine = max(
        sum(tag.matches(of) for tag in rules.cooldown.granted_tags) for of in rules.cooldown.granted_tags
    )
    return 0 if held > len(own) * mine else max(0, rules.charges - len(own))


def _blocked_by(running: Rules, wanted: Rules) -> Refusal:
    blocks = tuple(tag for tag in running.blocks if tag.key in wanted.keys)
    return Refusal("blocked_by_ability", blocks, f"{running.name} blocks {blocks[0]}")


def _check_tags(actor: Actor | None, blocked: tuple[Tag, ...], required: tuple[Tag, ...]) -> Refusal | None:
    if actor is None:
        return Refusal("required_tags", required) if required else None
    implied = actor.tags.implied
    for tag in blocked:
        if tag.key in implied:
            return Refusal("blocked_tags", actor.tags.among(blocked))
    for tag in required:
        if tag.key not in implied:
            return Refusal("required_tags", actor.tags.lacking(required))
    return None
