"""The effects and abilities that a world gives to every actor, later ones too.

Each is marked as the world's by its context or its source, and is otherwise state like any other. So it replicates and
is saved with no more said, and an actor that is loaded can be brought in line with the world that it has come to.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias
from weakref import WeakSet

from gas._base.errors import UsageError, finite
from gas._core.abilities.ability import Ability
from gas._core.abilities.container import check_ability
from gas._core.effects.active import ActiveEffect, EffectInstance
from gas._core.effects.spec import ForEveryone
from gas._core.listeners import Subscription
from gas._core.runtime import Runtime
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet
from gas._definitions.effect import INFINITE, Effect

Gift: TypeAlias = Effect | type[Ability]

_MARK = ForEveryone()


class Terms(NamedTuple):
    level: float
    having: type[AttributeSet] | None


class Everyone:
    def __init__(self, runtime: Runtime) -> None:
        self.gifts: dict[Gift, Terms] = {}
        self._runtime = runtime
        self._without: dict[Gift, WeakSet[AbilitySystem]] = {}
        """For each effect, the actors that refused it or had no room for another stack."""
        self._spawned_with: WeakSet[AttributeSet] = WeakSet()
        """Sets whose arrival is still to be announced, though their actors have been offered each gift."""

    @staticmethod
    def of(runtime: Runtime) -> Everyone:
        if not runtime.authority:
            raise UsageError("only the authority gives to every actor; check `is_authority` first")
        if runtime.everyone is None:
            everyone = runtime.everyone = Everyone(runtime)
            with runtime.within(None):
                Subscription(runtime, runtime.actors.spawned, everyone._on_spawn)
                Subscription(runtime, runtime.actors.gained_attributes, everyone._on_attributes)
        return runtime.everyone

    def give(self, gift: Gift, level: float, having: type[AttributeSet] | None) -> None:
        terms = Terms(finite("a level", level), having)
        if not (having is None or (isinstance(having, type) and issubclass(having, AttributeSet))):
            raise UsageError(f"`having` is an AttributeSet class, not {having!r}")
        if self.gifts.get(gift := self._known(gift)) != terms:
            self.revoke(gift)
            self.gifts[gift] = terms
            for actor in self._runtime.world.actors:
                self._offer(actor, [gift], is_new=True)

    def revoke(self, gift: Gift) -> None:
        if self.gifts.pop(gift := self._known(gift), None) is not None:
            without = self._without.pop(gift, ())
            for actor in self._runtime.world.actors:
                self._runtime.call("revoke_all", _take_back, actor, gift, int(actor not in without))

    def renew(self, actor: AbilitySystem) -> None:
        """It has been loaded, perhaps from a world that gave other things."""
        for without in self._without.values():
            without.discard(actor)
        marked: list[Gift] = [it.effect for it in actor.effects() if it.spec._context == _MARK]
        for gift in marked + [it.ability for it in actor.grants() if it.source == _MARK]:
            if gift not in self.gifts:
                self._runtime.call("revoke_all", _take_back, actor, gift, 1)
        self._offer(actor, self.gifts, is_new=False)

    def _on_spawn(self, actor: AbilitySystem) -> None:
        self._spawned_with.update(actor.attribute_sets)
        self._offer(actor, self.gifts, is_new=True)

    def _on_attributes(self, home: AttributeSet) -> None:
        if home in self._spawned_with:
            self._spawned_with.remove(home)
        else:
            waiting = [gift for gift, terms in self.gifts.items() if _needs(gift, terms, home)]
            self._offer(home.owner, waiting, is_new=False)

    def _offer(self, actor: AbilitySystem, gifts: Iterable[Gift], *, is_new: bool) -> None:
        """Offer only what is due: a second offer would roll a `chance` again, or bring back what was dispelled."""
        with self._runtime.under(None):
            for gift in tuple(gifts):
                terms = self.gifts.get(gift)  # a listener may have revoked it
                if terms and actor.alive and (terms.having is None or actor.has_attributes(terms.having)):
                    self._runtime.call("give_all", self._give, actor, gift, terms.level, is_new)

    def _give(self, actor: AbilitySystem, gift: Gift, level: float, is_new: bool) -> None:
        if not isinstance(gift, Effect):
            actor.give(gift, level, source=_MARK)
            return
        present = _instances(actor, gift)
        marked = [it for it in present if it.spec._context == _MARK]
        if not (marked if is_new else present):
            stacks, without = sum(it.stacks for it in present), self._without.setdefault(gift, WeakSet())
            actor.apply(gift, actor, level=level, context=_MARK)
            has_gained = sum(it.stacks for it in _instances(actor, gift)) > stacks
            (without.discard if has_gained else without.add)(actor)
        for active in marked:
            if active.spec.level != level:
                actor.adjust(active, level=level)

    def _known(self, gift: Gift) -> Gift:
        definitions = self._runtime.definitions
        if not isinstance(gift, Effect):
            check_ability(gift)
            if definitions is not None:
                definitions.rules(gift)  # it raises now, if the catalog lacks it
            return gift
        if gift.duration != INFINITE:
            raise UsageError(f"{gift} is given until `revoke_all`, so its duration must be gas.INFINITE")
        return gift if definitions is None else definitions.effect(gift)


def _needs(gift: Gift, terms: Terms, home: AttributeSet) -> bool:
    """Whether an actor could not have had the gift before it had this set."""
    modifiers = gift.modifiers if isinstance(gift, Effect) else ()
    kinds = (terms.having, *(it.attribute._declared_in for it in modifiers))
    return any(kind and isinstance(home, kind) for kind in kinds)


def _take_back(actor: AbilitySystem, gift: Gift, stacks: int) -> None:
    if not isinstance(gift, Effect):
        actor.revoke(gift, source=_MARK)
        return
    for active in _instances(actor, gift):
        if stacks:
            actor.remove(active, stacks)
        if isinstance(active, EffectInstance) and active.stacks and active.spec._context == _MARK:
            spec = copy.copy(active.spec)
            spec._context = None  # the stacks that are left are not the world's
            actor._actor.effects.respec(active, spec, active.numbers)


def _instances(actor: AbilitySystem, gift: Effect) -> list[ActiveEffect]:
    """Those that may hold the gift. A stack has the context of its newest application, so it can lose the mark."""
    if gift.stacking is None:
        return [it for it in actor.effects(gift) if it.spec._context == _MARK]
    return actor.effects(gift, source=actor if gift.stacking.by == "source" else None)
