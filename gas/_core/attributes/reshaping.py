"""Adding and removing attribute sets in play, and bringing along all that depends on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from gas._base.errors import LoopError
from gas._core.attributes.graph import refuse_cycles
from gas._core.effects.active import live_edges
from gas._core.results import Result
from gas._definitions.attributes import AttributeSet

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem


def add_sets(system: AbilitySystem, sets: Iterable[AttributeSet | type[AttributeSet]]) -> None:
    attributes = system._attributes
    had = set(attributes.sets)
    attributes.add(sets)
    try:
        refuse_cycles([edge for it in system._effects.touching() for edge in live_edges(it.target, it.spec)])
    except LoopError:
        for home in [home for home in attributes.sets if home not in had]:
            attributes.discard(home)
        raise


def reshape(system: AbilitySystem, change: Callable[[Any], object], argument: object) -> Result:
    if not system._writable:
        return system._leave_to_authority()
    return system._do(system.world._tell_gained, reshape_untold(system, change, argument))


def reshape_untold(
    system: AbilitySystem, change: Callable[[Any], object], argument: object
) -> list[AttributeSet]:
    """Give the sets gained, of which the world has yet to be told."""
    had = system.attribute_sets
    change(argument)
    gained = [home for home in system.attribute_sets if home not in had]
    system._touch()
    system.world._sync(system)
    for grant in system._abilities.waiting:
        system._abilities.wait_for_change(grant)
    system._effects.reseat()
    system._tell_losses()
    return gained
