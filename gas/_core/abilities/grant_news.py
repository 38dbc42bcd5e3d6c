"""An actor's grants as a HUD reads them, and news of their changes."""

from __future__ import annotations

from typing import Literal

import attrs

from gas._core.abilities.ability import Ability
from gas._core.actor import Actor
from gas._core.listeners import OrderedListeners
from gas._core.snapshot import GrantId


@attrs.frozen
class AbilityGrant:
    """A snapshot of one ability that an actor has been granted, as `actor.grants()` lists it."""

    ability: type[Ability]
    level: float
    input: str | None
    """The name of the input that starts it, or None."""
    source: object
    """The object that it was granted with, such as a weapon, or None."""


@attrs.frozen
class GrantChange:
    """A grant, a revoke, or a change of a grant's level or input, as `on_grant` reports it."""

    kind: Literal["grant", "change", "revoke"]
    grant: AbilityGrant


def grants_now(actor: Actor) -> dict[GrantId, AbilityGrant]:
    usable = (it for it in actor.abilities if it.usable)
    return {(it.ability, it.number): AbilityGrant(it.ability, it.level, it.input, it.source) for it in usable}


class GrantWatch:
    """Listeners hear the net difference, so a prediction that is confirmed is heard once."""

    def __init__(self, actor: Actor) -> None:
        self.listeners = OrderedListeners()
        self._actor, self._heard = actor, grants_now(actor)

    def tell(self) -> None:
        old, new = self._heard, grants_now(self._actor)
        self._heard = new
        changes = [GrantChange("revoke", it) for id, it in old.items() if id not in new]
        changes += [
            GrantChange("change" if id in old else "grant", it) for id, it in new.items() if old.get(id) != it
        ]
        for change in changes:
            self.listeners.post(self._actor.runtime, change.grant.ability.name, change)
