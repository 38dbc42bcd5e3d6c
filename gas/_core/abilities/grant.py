"""An ability that an actor has been given."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gas._core.effects.spec import Spec
from gas._definitions.effect import OnRemoval
from gas._definitions.rules import Rules

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability
    from gas._core.abilities.costs import Bill
    from gas._core.actor import Actor


class Grant:
    """An actor has one grant for each pair of ability and source, however often it was given."""

    __slots__ = (
        "ability",
        "actor",
        "armed",
        "bill",
        "cooldown",
        "generation",
        "given",
        "input",
        "instance",
        "lenders",
        "level",
        "number",
        "rules",
        "seen",
        "source",
    )

    def __init__(self, actor: Actor, ability: type[Ability], rules: Rules, number: int) -> None:
        self.actor = actor
        self.ability = ability
        self.rules = rules
        self.number = number
        """0 with no source. Otherwise it tells this grant from others of the same ability, on the wire."""
        self.generation = actor.runtime.serial if actor.runtime.authority else -1
        """Tells a grant from one that was revoked in the same tick. A client learns it from the server."""
        self.level: float = 1
        self.input = rules.input
        self.source: object = None
        self.given = False
        """Given for good, rather than lent by an effect or an ability set."""
        self.lenders: tuple[tuple[object, OnRemoval], ...] = ()
        self.instance: Ability | None = None
        self.bill: Bill | None = None
        self.cooldown: Spec | None = None
        """This and the bill are kept if they are plain numbers, and hold until the level changes."""
        self.armed = False
        """A passive, or an ability with a held tag, that should start as soon as it can."""
        self.seen: frozenset[str] = _NONE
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


_NONE: frozenset[str] = frozenset()
