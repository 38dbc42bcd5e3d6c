"""What a game asks of an actor's abilities: which grants it means, and where its input and events go."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from gas._base.errors import UsageError
from gas._core.abilities.ability import Ability
from gas._core.abilities.container import check_ability
from gas._core.abilities.grant import Grant
from gas._core.actor import Actor
from gas._core.effects.active import EffectInstance
from gas._core.keys import Request
from gas._core.peers import ClientSide
from gas._core.results import DONE, LEFT_TO_SERVER, Refusal, Result
from gas._definitions.events import Event

AbilityOrTag: TypeAlias = "type[Ability] | str"

MAX_INPUT_NAME = 64


def give_input(actor: Actor, name: str, down: bool) -> Result:
    runtime, peer, name = actor.runtime, actor.peer, input_name(name)
    if not actor.writable:
        refusal = actor.write_refusal()
        if refusal is None and runtime.running is None:
            # A listener in an open window. Input is a command of its own, so it waits for that to close.
            runtime.clock.at(runtime.clock.now, lambda _: runtime.call(name, give_input, actor, name, down))
            return DONE
        if refusal is None or refusal.reason != "not_authority" or not isinstance(peer, ClientSide):
            return LEFT_TO_SERVER if refusal is None else refusal
        if not (sent := peer.pass_input(actor, name, down)):
            return sent
    input = actor.abilities.input
    result = input.press(name) if down else input.release(name)
    runtime.settle()
    return result


def grants_of(actor: Actor, ability: AbilityOrTag, source: object = None) -> list[Grant]:
    grants: Iterable[Grant]
    if isinstance(ability, str):
        key = actor.runtime.tag(ability).key
        grants = (grant for grant in actor.abilities if key in grant.rules.keys)
    else:
        check_ability(ability)
        grants = actor.abilities.grants.get(ability, ())
    return [grant for grant in grants if source is None or grant.source == source]


def start_with(grant: Grant, event: Event) -> Result:
    """Such a start is never sent, so outside an ability a client can make only a local one."""
    actor = grant.actor
    check_event(actor, event)
    if grant.rules.net != "local" and isinstance(refusal := actor.write_refusal(), Refusal):
        return refusal
    return actor.abilities.start_by_rule(grant, event)


def not_granted(actor: Actor, ability: AbilityOrTag) -> Result:
    if actor.peer is None and not actor.runtime.authority and (refusal := actor.write_refusal()):
        return refusal  # another's actor, whose grants this client is not told
    name = ability if isinstance(ability, str) else ability.name
    refusal = Refusal("not_granted" if actor.alive else "despawned", detail=name)
    if actor.alive:
        actor.runtime.emit("ability.fail", actor, name, reason=refusal.reason)
    return refusal


def cooldowns_of(actor: Actor, ability: type[Ability]) -> list[EffectInstance]:
    """The effects that hold the ability back: any that grants a tag of its cooldown."""
    check_ability(ability)
    cooldown = actor.abilities.rules_of(ability).cooldown
    keys = {tag.key for tag in cooldown.granted_tags} if cooldown else set()
    return [
        active
        for active in actor.effects.active
        if not active.inhibited and any(keys.intersection(tag.path) for tag in active.spec.granted_tags)
    ]


def input_name(name: str) -> str:
    if not isinstance(name, str) or not 0 < len(name) <= MAX_INPUT_NAME or not name.isprintable():
        raise UsageError(f"an input's name is 1 to {MAX_INPUT_NAME} printable characters, not {name!r}")
    return name


def send(actor: Actor, event: Event) -> Result:
    check_event(actor, event)
    peer, result = actor.peer, actor.write_refusal()
    if result is not None and result.reason == "not_authority":
        result = peer.ask_to_send(actor, event) if isinstance(peer, ClientSide) else None
    if result is None:
        actor.note_request(Request("send", event))
        actor.abilities.send(event)
    actor.runtime.settle()
    return DONE if result is None else result


def check_event(actor: Actor, event: Event) -> Event:
    if not isinstance(event, Event):
        raise UsageError(f"expected a gas.Event, not {event!r}")
    for other in (event.source, event.target):
        actor.neighbour(other or actor.front)
    if actor.peer is not None:
        actor.check_sendable(event.payload)
    return event
