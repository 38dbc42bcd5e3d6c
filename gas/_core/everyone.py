"""The effects and abilities that a world gives to every actor, later ones too.

Each is marked as the world's by its context or its source, and is otherwise state like any other. So it replicates and
is saved with no more said, and an actor that is loaded can be brought in line with the world that it has come to.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from gas._base.errors import UsageError, finite
from gas._core.abilities.ability import Ability
from gas._core.abilities.container import check_ability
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

    @staticmethod
    def of(runtime: Runtime) -> Everyone:
        if not runtime.authority:
            raise UsageError("only the authority gives to every actor; check `is_authority` first")
        if runtime.everyone is None:
            everyone = runtime.everyone = Everyone(runtime)
            with runtime.within(None):
                Subscription(runtime, runtime.actors.spawned, everyone._furnish)
                Subscription(
                    runtime, runtime.actors.gained_attributes, lambda it: everyone._furnish(it.owner)
                )
        return runtime.everyone

    def give(self, gift: Gift, level: float, having: type[AttributeSet] | None) -> None:
        terms = Terms(finite("a level", level), having)
        if not (having is None or (isinstance(having, type) and issubclass(having, AttributeSet))):
            raise UsageError(f"`having` is an AttributeSet class, not {having!r}")
        if self.gifts.get(gift := self._known(gift)) != terms:
            self.revoke(gift)
            self.gifts[gift] = terms
            for actor in self._runtime.world.actors:
                self._furnish(actor)

    def revoke(self, gift: Gift) -> None:
        if self.gifts.pop(gift := self._known(gift), None) is not None:
            for actor in self._runtime.world.actors:
                self._runtime.call("revoke_all", _take_back, actor, gift)

    def renew(self, actor: AbilitySystem) -> None:
        """It has been loaded, perhaps from a world that gave other things."""
        marked: list[Gift] = [it.effect for it in actor.effects() if it.spec._context == _MARK]
        for gift in marked + [it.ability for it in actor.grants() if it.source == _MARK]:
            if gift not in self.gifts:
                self._runtime.call("revoke_all", _take_back, actor, gift)
        self._furnish(actor)

    def _furnish(self, actor: AbilitySystem) -> None:
        with self._runtime.under(None):
            for gift, (level, having) in tuple(self.gifts.items()):
                if actor.alive and (having is None or actor.has_attributes(having)):
                    self._runtime.call("give_all", _give, actor, gift, level)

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


def _give(actor: AbilitySystem, gift: Gift, level: float) -> None:
    if not isinstance(gift, Effect):
        actor.give(gift, level, source=_MARK)
    elif not any(gift.stacking or it.spec._context == _MARK for it in actor.effects(gift)):
        actor.apply(gift, level=level, context=_MARK)


def _take_back(actor: AbilitySystem, gift: Gift) -> None:
    if not isinstance(gift, Effect):
        actor.revoke(gift, source=_MARK)
        return
    for active in actor.effects(gift):
        if gift.stacking or active.spec._context == _MARK:
            actor.remove(active, 1)
