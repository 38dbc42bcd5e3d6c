"""Checks on the arguments of `Lab.join` and `Lab.spawn`, so that a mistake is raised by the call that made it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, get_args

from gas._base.errors import UsageError, check_choice
from gas._core.abilities.ability import Ability
from gas._core.abilities.container import check_ability
from gas._core.abilities.sets import AbilitySet
from gas._core.actor import Replication
from gas._core.runtime import Runtime
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet
from gas.net.names import MAX_NAME, refusal_of

Attributes = Iterable[AttributeSet | type[AttributeSet]]


def listed(attributes: Attributes, abilities: Iterable[type[Ability]]) -> tuple[list[Any], list[Any]]:
    if not isinstance(attributes, Iterable) or not isinstance(abilities, Iterable):
        raise UsageError("`attributes` and `abilities` are lists, even of one")
    return list(attributes), list(abilities)


def listed_sets(sets: Iterable[AbilitySet]) -> list[AbilitySet]:
    given = list(sets) if isinstance(sets, Iterable) else None
    if given is None or not all(isinstance(it, AbilitySet) for it in given):
        raise UsageError(f"`sets` is a list of gas.AbilitySet, even of one, not {sets!r}")
    return given


def give_sets(system: AbilitySystem, sets: Iterable[AbilitySet]) -> None:
    for kit in sets:
        if not (given := system.give_set(kit)):
            raise UsageError(f"{system.name} cannot be given an ability set: {given}")


def check_name(name: str) -> None:
    if not isinstance(name, str) or not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise UsageError(f"a player's name is 1 to {MAX_NAME} printable characters, not {name!r}")
    if (refusal := refusal_of(name)) is not None:
        raise UsageError(refusal)


def check_player(
    runtime: Runtime,
    name: str,
    attributes: Attributes,
    abilities: Iterable[type[Ability]],
    replication: Replication,
) -> None:
    """A player's actor is made only when the client connects. Make a spare one now, to raise any mistake early."""
    check_choice("`replication`", replication, get_args(Replication))
    trial = runtime.actors.create(0, name, replication, None)
    trial.attributes.add(attributes)
    for ability in abilities:
        trial.abilities.rules_of(check_ability(ability))
