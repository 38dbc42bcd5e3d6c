"""An ability that an actor has been given."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from gas._core.abilities.ability import Ability
from gas._core.actor import Actor
from gas._core.effects.spec import Spec
from gas._definitions.effect import OnRemoval
from gas._definitions.rules import Rules

if TYPE_CHECKING:
    from gas._core.abilities.costs import Bill


@attrs.define(eq=False, repr=False, weakref_slot=False)
class Grant:
    """An actor has one grant for each pair of ability and source, however often it was given."""

    actor: Actor
    ability: type[Ability]
    rules: Rules
    number: int
    """0 with no source. Otherwise it tells this grant from others of the same ability, on the wire."""
    generation: int
    """Tells a grant from one that was revoked in the same tick. On a client it is -1 until the server says."""
    input: str | None
    level: float = 1
    source: object = None
    given: bool = False
    """Given for good, rather than lent by an effect or an ability set."""
    lenders: tuple[tuple[object, OnRemoval], ...] = ()
    instance: Ability | None = None
    bill: Bill | None = None
    cooldown: Spec | None = None
    """This and the bill are kept if they are plain numbers, and hold until the level changes."""
    armed: bool = False
    """A passive, or an ability with a held tag, that should start as soon as it can."""
    seen: frozenset[str] = frozenset()
    """The keys of its trigger tags that the actor held when last looked at."""

    @property
    def usable(self) -> bool:
        """False once it is revoked, or only kept until its running activations finish."""
        return self.given or bool(self.lenders)

    def instantiate(self, keep: bool = True) -> Ability:
        """The actor's one instance, or a new one for an ability that has one per activation."""
        ability = self.ability.__new__(self.ability)
        ability._grant = self
        ability.__init__()  # type: ignore[misc]
        if keep and self.rules.per_actor:
            self.instance = ability
        return ability


class SetLoan:
    """The lender of a grant that an ability set gave. After a load, a bare one stands for each such set."""
