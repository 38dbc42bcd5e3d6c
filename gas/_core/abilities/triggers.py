"""Abilities that start by themselves: passives, and those with triggers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gas._core.abilities.grant import Grant
from gas._core.results import Result
from gas._definitions.events import Event

if TYPE_CHECKING:
    from gas._core.abilities.activation import Activation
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


def restart(run: Activation) -> None:
    """It was cancelled for want of its owner. If it starts by itself, it starts again as it would after a load."""
    grant, abilities = run.grant, run.actor.abilities
    if not (run.actor.alive and grant.usable and is_due(grant)) or abilities.runs_of(grant):
        return
    if abilities.examine(grant) is not None:
        grant.armed = True
        return
    with run.actor.runtime.actors.retracing() as spawned:
        spawned += run.body.spawned
        abilities.launch(grant, grant.instance or grant.instantiate(), None, False)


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
    abilities = actor.abilities
    for trigger in rules.triggers:
        key = trigger.tag.key
        held = key in actor.tags.implied
        if trigger.when == "event" or held == (key in grant.seen):
            continue
        grant.seen ^= {key}
        if trigger.when == "gained":
            if held:
                _start(grant, quiet=False)
        elif held:
            grant.armed = True
        elif not holds_a_tag(grant):
            grant.armed = False
            reason, runs = f"lost {trigger.tag}", abilities.runs_of(grant)
            if any(each.mirrored and each.id.started_by_server for each in runs):
                actor.react(rules.name, _end, runs, reason)
            else:
                _end(runs, reason)
    if grant.armed:
        grant.armed = False  # first, since starting is itself a change
        try:
            started = _start(grant, quiet=True)
        except Exception:
            grant.armed = True
            raise
        if not started and _keeps_track(grant):
            # On a client, one that is active is the server's run of this very start.
            waits_its_turn = rules.passive and (actor.runtime.authority or rules.net == "local")
            grant.armed = waits_its_turn or started.reason != "already_active"


def rearm_if_blocked(grant: Grant) -> None:
    """A passive that is cancelled by something that also blocks it, such as death, resumes afterwards."""
    if _keeps_track(grant) and grant.usable and grant.actor.abilities.examine(grant) is not None:
        grant.armed = not grant.actor.abilities.runs_of(grant)


def _keeps_track(grant: Grant) -> bool:
    """Whether this machine can start it, and so remembers that it is due."""
    return grant.actor.runtime.authority or grant.rules.net in ("local", "predicted")


def _start(grant: Grant, quiet: bool) -> Result:
    actor = grant.actor
    abilities, runtime = actor.abilities, actor.runtime
    if grant.rules.net == "predicted" and runtime.key is None and actor.peer is not None:
        if actor.reacts_to_an_end or not runtime.authority:
            # Only one that can start gets a key. A client with no key just learns whether it still has to wait.
            if (refusal := abilities.examine(grant)) is not None:
                return abilities.refuse(grant, refusal, quiet or not runtime.authority)
            return actor.react(grant.rules.name, abilities.start_by_rule, grant, None, quiet)
    return abilities.start_by_rule(grant, None, quiet)


def _end(runs: list[Activation], reason: str) -> None:
    """With no key a client ends only what it predicted, which the server ends at the same moment."""
    for each in runs:
        runtime = each.actor.runtime
        if runtime.authority or runtime.key is not None or each.local or not each.id.started_by_server:
            each.end(cancelled=True, reason=reason)
