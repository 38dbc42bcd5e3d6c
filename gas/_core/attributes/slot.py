"""The value of one attribute or replicated field on one actor."""

from __future__ import annotations

import math
from typing import Any, Generic, Protocol, TypeVar

import attrs

from gas._base.errors import as_exception
from gas._core.actor import Actor
from gas._core.effects.spec import Spec
from gas._core.listeners import Listeners
from gas._definitions.attributes import LARGEST, Attribute, AttributeSet, Bound, Member
from gas._definitions.formula import Contribution, Explanation, Term, combine, execute_on
from gas._definitions.tag_query import TagQuery

T_co = TypeVar("T_co", covariant=True)


@attrs.frozen
class Change(Generic[T_co]):
    """A change of an attribute's current value or of a replicated field, as `watch` and `wait_change` report it."""

    attribute: Member[Any]
    old: T_co
    new: T_co
    cause: str
    """The effect's name, or `set` for a direct write, `server`, `rejection` or `load`."""
    spec: Spec | None
    """The effect, with its source and context, if one was the cause."""
    predicted: bool
    """Whether a client made the change ahead of the server."""


class Follower(Protocol):
    """Something computed from a slot: a clamp that names it, or a live magnitude that captures it."""

    def follow(self) -> object: ...


@attrs.define(eq=False, repr=False, weakref_slot=False)
class Slot:
    """`value` is kept up to date, so that a read is one lookup."""

    member: Member[Any]
    home: AttributeSet
    base: Any
    value: Any
    heard: Any
    """The value that listeners last heard."""
    floor: Slot | Bound
    ceiling: Slot | Bound
    watched: bool
    """Whether a listener, a hook, a follower or a history has ever depended on it. A server's are mostly not."""
    terms: dict[int, Term] | None = None
    """Lasting modifiers by age. Their order is the same on every machine, and so is the rounding."""
    followers: dict[Follower, Slot | None] | None = None
    """What follows this value, and the slot that each of them changes."""
    rank: int = 0
    """Above the rank of every slot that this one follows."""
    listeners: Listeners | None = None
    telling: Spec | str | None = None
    """While a change is being announced, the cause of the latest one."""

    @property
    def actor(self) -> Actor:
        return self.home.owner._actor

    def follow(self) -> None:
        """As a clamp's follower, a slot has nothing to do before its own `refresh`."""

    def refresh(self) -> None:
        """Clamp the base, and compute the current value afresh. If the limits cross, the minimum wins."""
        low, high, value = self.floor.value, self.ceiling.value, self.base
        if not low <= value <= high:
            value = self.base = max(low, min(high, value))
        if self.terms:
            value = combine(value, self.terms.values() if self.member.select is None else self._selected())
            if not low <= value <= high:
                value = max(low, min(high, value))
        self.value = value

    def unclamped(self, base: float) -> float:
        return combine(base, self._selected())

    def value_from(self, query: TagQuery) -> float:
        """As if only the effects that match were there."""
        effects = ((term, term[2]) for term in self._selected())
        terms = [
            term
            for term, it in effects
            if it is not None and query.matches(it.spec.tags + it.spec.granted_tags)
        ]
        value: float = max(self.floor.value, min(self.ceiling.value, combine(self.base, terms)))
        return value

    @property
    def limiters(self) -> list[Slot]:
        """The other attributes that clamp this one."""
        return [limit for limit in (self.floor, self.ceiling) if isinstance(limit, Slot)]

    def explain(self, attribute: Attribute) -> Explanation:
        counted = {id(term) for term in self._selected()}
        terms = (self.terms or {}).values()
        modifiers = tuple(attrs.evolve(Contribution._of(term), counted=id(term) in counted) for term in terms)
        limits = (self.floor.value, self.ceiling.value)
        low, high = (math.copysign(math.inf, it) if abs(it) == LARGEST else it for it in limits)
        return Explanation(attribute, self.base, modifiers, self.unclamped(self.base), low, high, self.value)

    def _selected(self) -> list[Term]:
        terms = list((self.terms or {}).values())
        select = self.member.select
        if select is None or not terms:
            return terms
        offered = [Contribution._of(term) for term in terms]
        try:
            chosen = set(select(offered))
        except BaseException as raised:
            if (error := as_exception(raised)) is None:
                raise
            self.actor.runtime.fail(error)
            return terms
        return [term for term, each in zip(terms, offered, strict=True) if each in chosen]


@attrs.define(eq=False, repr=False, weakref_slot=False)
class FractionSlot(Slot):
    """For `keep="fraction"`: when the maximum changes, the base changes in proportion."""

    known_ceiling: float | None = None
    """The maximum that goes with the base. With None, the next one does."""
    share_at_zero: float = 0.0
    """While the maximum is 0, what the share was before."""
    written: tuple[float, list[tuple[int, float]]] | None = None
    """During a write to several attributes, the base before it, and its ops and amounts for this one.

    If that write moves the maximum too, the old base is scaled first, so that the amounts are not scaled.
    """

    def refresh(self) -> None:
        old, new, written, self.written = self.known_ceiling, self.ceiling.value, self.written, None
        if old is not None and old != new:
            self.base, writes = written or (self.base, [])
            self.share_at_zero = self.base / old if old else self.share_at_zero
            self.base = self.base * new / old if old and self.base != old else self.share_at_zero * new
            for op, amount in writes:
                self.base = execute_on(self.base, op, amount)
        self.known_ceiling = new
        Slot.refresh(self)
