"""Attribute sets, effects and abilities that are granted together and taken back together."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import attrs

from gas.attributes.definitions import AttributeSet
from gas.effects.effect import Effect, GrantedAbility, freeze, freeze_grants
from gas.errors import DefinitionError
from gas.results import Result

if TYPE_CHECKING:
    from gas.abilities.grant import Grant
    from gas.system import AbilitySystem


def _attributes(
    given: Iterable[AttributeSet | type[AttributeSet]],
) -> tuple[AttributeSet | type[AttributeSet], ...]:
    sets = tuple(given) if isinstance(given, Iterable) else (given,)
    for each in sets:
        if not issubclass(each if isinstance(each, type) else type(each), AttributeSet):
            raise DefinitionError(f"expected an AttributeSet class or instance, not {each!r}")
    return sets


def _effects(given: Iterable[Effect]) -> tuple[Effect, ...]:
    return freeze(given, Effect)


@attrs.frozen(kw_only=True)
class AbilitySet:
    """A class of hero, or what a weapon brings with it. Give it with `system.give_set`."""

    attributes: tuple[AttributeSet | type[AttributeSet], ...] = attrs.field(default=(), converter=_attributes)
    effects: tuple[Effect, ...] = attrs.field(default=(), converter=_effects)
    abilities: tuple[GrantedAbility, ...] = attrs.field(default=(), converter=freeze_grants)


class GivenSet(Result):
    """What one `give_set` gave. Pass it to `revoke` to take it all back."""

    def __init__(self, system: AbilitySystem) -> None:
        self._system = system
        self._attributes: list[AttributeSet] = []
        self._effects: list[Result] = []
        self._grants: list[Grant] = []

    def _give(self, kit: AbilitySet, level: float, source: object) -> None:
        system = self._system
        kinds = {each: each if isinstance(each, type) else type(each) for each in kit.attributes}
        missing = [each for each, kind in kinds.items() if not system.has_attributes(kind)]
        try:
            had = set(system._attributes.sets)
            system.add_attributes(*missing)
            for home in system._attributes.sets:
                if home not in had or (home._lenders and isinstance(home, tuple(kinds.values()))):
                    home._lenders += 1
                    self._attributes.append(home)
            for effect in kit.effects:
                self._effects.append(system.apply(effect, level=level))
            for lent in kit.abilities:
                self._grants.append(system._abilities.lend(lent, self, level, source))
        except Exception:
            self._take_back()
            raise
        for grant in self._grants:
            system._abilities.welcome(grant)

    def _take_back(self) -> None:
        """In reverse. What the actor also has from elsewhere stays."""
        system = self._system
        while self._grants:
            system._abilities.withdraw(self._grants.pop(), self)
        while self._effects:
            system.remove(self._effects.pop(), 1)
        while self._attributes:
            home = self._attributes.pop()
            home._lenders -= 1
            if not home._lenders and home in system._attributes.sets:
                system.remove_attributes(type(home))
