"""Abilities that start by themselves: passives, and those with triggers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gas._core.abilities.grant import Grant
from gas._definitions.events import Event

if TYPE_CHECKING:
    from gas._core.abilities.container import Abilities


def welcome(grant: Grant, finished: bool = False) -> None:
    """A grant from a save may have `finished` the run that being passive or a held tag gave it."""
    rules, actor = grant.rules, grant.actor
    if actor.abilities._input is not None:
        actor.abilities.input.welcome(grant)
    if rules.passive or any(trigger.when != "event" for trigger in rules.triggers):
        # A tag that was there before the grant was not gained, but it is held.
        known = ("gained", "held") if finished else ("gained",)
        seen = actor.tags.among(trigger.tag for trigger in rules.triggers if trigger.when in known)
        grant.seen = frozenset(tag.key for tag in seen)
        grant.armed = rules.passive and not finished
        actor.abilities.wait_for_change(grant)
        actor.runtime.call(rules.name, reconsider, grant)


def resume(grant: Grant) -> None:
    """It was running when it was saved. So it has passed its checks, and may have started its own cooldown."""
    starts_here = is_due(grant) and (grant.rules.net != "local" or grant.actor.is_local)
    welcome(grant, finished=starts_here)
    if starts_here and grant.usable and not grant.actor.abilities.runs_of(grant):
        grant.actor.abilities.launch(grant, grant.instance or grant.instantiate(), None, False)


def is_due(grant: Grant) -> bool:
    """Whether it is passive, or the actor has the tag of one of its `held` triggers."""
    implied, rules = grant.actor.tags.implied, grant.rules
    return rules.passive or any(each.when == "held" and each.tag.key in implied for each in rules.triggers)


def holds_a_tag(grant: Grant) -> bool:
    """Whether the tag of one of its `held` triggers was there when it last looked."""
    return any(each.when == "held" and each.tag.key in grant.seen for each in grant.rules.triggers)


def on_event(abilities: Abilities, event: Event) -> None:
    for grant in abilities:
        if any(each.when == "event" and each.tag.key in event.tag.path for each in grant.rules.triggers):
            abilities.actor.runtime.call(event.tag, abilities.start_by_rule, grant, event)


def reconsider(grant: Grant) -> None:
    actor, rules = grant.actor, grant.rules
    abilities, runtime = actor.abilities, actor.runtime
    for trigger in rules.triggers:
        key = trigger.tag.key
        held = key in actor.tags.implied
        if trigger.when == "event" or held == (key in grant.seen):
            continue
        grant.seen ^= {key}
        if trigger.when == "gained":
            if held:
                abilities.start_by_rule(grant, None)
        elif held:
            grant.armed = True
        elif not holds_a_tag(grant):
            grant.armed = False
            # With no key a client ends only what it predicted, which the server ends at the same moment.
            decides = runtime.authority or runtime.key is not None or rules.net == "local"
            mine = (
                each
                for each in abilities.active
                if each.grant is grant and (decides or not each.id.started_by_server)
            )
            abilities.end_all(mine, f"lost {trigger.tag}")
    if grant.armed:
        grant.armed = False  # first, since starting is itself a change
        try:
            started = abilities.start_by_rule(grant, None, quiet=True)
        except Exception:
            grant.armed = True
            raise
        # A client may predict the first try. After that only the server knows whether it is still due.
        if not started and (runtime.authority or rules.net == "local"):
            grant.armed = rules.passive or started.reason != "already_active"


def rearm_if_blocked(grant: Grant) -> None:
    """A passive that is cancelled by something that also blocks it, such as death, resumes afterwards."""
    decides = grant.actor.runtime.authority or grant.rules.net == "local"
    if decides and grant.usable and grant.actor.abilities.examine(grant) is not None:
        grant.armed = not any(activation.grant is grant for activation in grant.actor.abilities.active)
