"""Adding and removing attribute sets in play, and bringing along all that depends on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from gas._base.errors import LoopError
from gas._core.actor import Actor
from gas._core.attributes.graph import refuse_cycles
from gas._core.effects.active import live_edges
from gas._core.results import Result
from gas._definitions.attributes import AttributeSet


def add_sets(actor: Actor, sets: Iterable[AttributeSet | type[AttributeSet]]) -> None:
    attributes = actor.attributes
    had = set(attributes.sets)
    attributes.add(sets)
    try:
        refuse_cycles(
            [edge for it in actor.effects.touching() for edge in live_edges(it.target._actor, it.spec)]
        )
    except LoopError:
        for home in [home for home in attributes.sets if home not in had]:
            attributes.discard(home)
        raise


def reshape(actor: Actor, change: Callable[[Any], object], argument: object) -> Result:
    if not actor.writable:
        return actor.leave_to_authority()
    return actor.try_write(actor.runtime.actors.tell_gained, actor, reshape_untold(actor, change, argument))


def reshape_untold(actor: Actor, change: Callable[[Any], object], argument: object) -> list[AttributeSet]:
    """Give the sets gained, of which the world has yet to be told."""
    had = tuple(actor.attributes.sets)
    change(argument)
    gained = [home for home in tuple(actor.attributes.sets) if home not in had]
    actor.touch()
    actor.runtime.geometry.sync(actor)
    for grant in actor.abilities.waiting:
        actor.abilities.wait_for_change(grant)
    actor.effects.reseat()
    actor.tell_watchers()
    return gained
