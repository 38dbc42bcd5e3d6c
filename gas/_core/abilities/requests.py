"""What a game asks of an actor's abilities: which grants it means, and where its input and events go."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

from gas._base.errors import UsageError
from gas._core.abilities.container import check_ability
from gas._core.effects.active import ActiveEffect
from gas._core.results import DONE, LEFT_TO_SERVER, Refusal, Result
from gas._definitions.events import Event

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability
    from gas._core.abilities.grant import Grant
    from gas._core.system import AbilitySystem

AbilityOrTag: TypeAlias = "type[Ability] | str"

MAX_INPUT_NAME = 64


def give_input(system: AbilitySystem, name: str, down: bool) -> Result:
    runtime, peer, name = system._runtime, system._peer, input_name(name)
    if not system._writable:
        barred = system._bar()
        if barred is None and runtime.running is None:
            # A listener in an open window. Input is a command of its own, so it waits for that to close.
            runtime.clock.at(runtime.clock.now, lambda _: runtime.call(name, give_input, system, name, down))
            return DONE
        if barred is None or barred.reason != "not_authority" or peer is None:
            return LEFT_TO_SERVER if barred is None else barred
        if not (sent := peer.pass_input(system, name, down)):
            return sent
    input = system._abilities.input
    result = input.press(name) if down else input.release(name)
    runtime.settle()
    return result


def grants_of(system: AbilitySystem, ability: AbilityOrTag, source: object = None) -> list[Grant]:
    grants: Iterable[Grant]
    if isinstance(ability, str):
        key = system._runtime.tag(ability).key
        grants = (grant for grant in system._abilities if key in grant.rules.keys)
    else:
        check_ability(ability)
        grants = system._abilities.grants.get(ability, ())
    return [grant for grant in grants if source is None or grant.source == source]


def start_with(grant: Grant, event: Event) -> Result:
    """Such a start is never sent, so outside an ability a client can make only a local one."""
    system = grant.system
    check_event(system, event)
    if grant.rules.net != "local" and isinstance(barred := system._bar(), Refusal):
        return barred
    return system._abilities.start_by_rule(grant, event)


def not_granted(system: AbilitySystem, ability: AbilityOrTag) -> Result:
    if system._peer is None and not system._runtime.authority and (barred := system._bar()):
        return barred  # another's actor, whose grants this client is not told
    name = ability if isinstance(ability, str) else ability.name
    refusal = Refusal("not_granted" if system.alive else "despawned", detail=name)
    if system.alive:
        system._runtime.emit("ability.fail", system, name, reason=refusal.reason)
    return refusal


def cooldowns_of(system: AbilitySystem, ability: type[Ability]) -> list[ActiveEffect]:
    """The effects that hold the ability back: any that grants a tag of its cooldown."""
    check_ability(ability)
    cooldown = system._abilities.rules_of(ability).cooldown
    keys = {tag.key for tag in cooldown.granted_tags} if cooldown else set()
    return [
        active
        for active in system._effects.active
        if not active.inhibited and any(keys.intersection(tag.path) for tag in active.spec.granted_tags)
    ]


def input_name(name: str) -> str:
    if not isinstance(name, str) or not 0 < len(name) <= MAX_INPUT_NAME or not name.isprintable():
        raise UsageError(f"an input's name is 1 to {MAX_INPUT_NAME} printable characters, not {name!r}")
    return name


def send(system: AbilitySystem, event: Event) -> Result:
    check_event(system, event)
    peer, result = system._peer, system._bar()
    if result is not None and result.reason == "not_authority":
        result = None if peer is None else peer.ask_to_send(system, event)
    if result is None:
        system._abilities.send(event)
    system._runtime.settle()
    return DONE if result is None else result


def check_event(system: AbilitySystem, event: Event) -> Event:
    if not isinstance(event, Event):
        raise UsageError(f"expected a gas.Event, not {event!r}")
    for actor in (event.source, event.target):
        system._check_neighbour(actor or system)
    if system._peer is not None:
        system._check_sendable(event.payload)
    return event
