"""Attribute sets, effects and abilities that are granted together and taken back together."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

import attrs

from gas._base.errors import DefinitionError, UsageError
from gas._core.attributes.reshaping import add_sets, reshape_untold
from gas._core.effects import loans
from gas._core.results import Result
from gas._definitions.attributes import AttributeSet
from gas._definitions.effect import Effect, GrantedAbility, freeze, freeze_grants

if TYPE_CHECKING:
    from gas._core.abilities.grant import Grant
    from gas._core.system import AbilitySystem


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

    def __init__(self, system: AbilitySystem, kit: AbilitySet, source: object) -> None:
        self._system = system
        self._kit = kit
        self._source = source
        self._loads = system._runtime.loads.get(system.id, 0)
        self._attributes: list[AttributeSet] = []
        self._effects: list[Result] = []
        self._grants: list[Grant] = []

    def _give(self, level: float) -> Result:
        system, kit = self._system, self._kit
        kinds = {each: each if isinstance(each, type) else type(each) for each in kit.attributes}
        missing = [each for each, kind in kinds.items() if not system.has_attributes(kind)]
        gained = reshape_untold(system, partial(add_sets, system), missing)
        for home in system._attributes.sets:
            if home in gained or (home._lenders and isinstance(home, tuple(kinds.values()))):
                home._lenders += 1
                self._attributes.append(home)
        try:
            for effect in kit.effects:
                self._effects.append(loan := loans.lend(system, system.make_spec(effect, level)))
                if loan.reason == "missing_attribute":
                    self._take_back()
                    return loan
            for lent in kit.abilities:
                self._grants.append(system._abilities.lend(lent, self, level, self._source))
        except Exception:
            self._take_back()
            raise
        system.world._tell_gained(gained)
        for grant in self._grants:
            system._abilities.welcome(grant)
        return self

    def _take_back(self) -> None:
        """In reverse. What the actor also has from elsewhere stays."""
        system = self._system
        if self._loads != system._runtime.loads.get(system.id, 0) and (self._grants or self._effects):
            self._grants, self._effects = [], []  # a load has replaced them
            _take_back_contents(system, self._kit, self._source)
        while self._grants:
            system._abilities.withdraw(self._grants.pop(), self)
        while self._effects:
            loans.take_back(self._effects.pop())
        while self._attributes:
            home = self._attributes.pop()
            home._lenders -= 1
            if not home._lenders and home in system._attributes.sets:
                system.remove_attributes(type(home))


def take_back(system: AbilitySystem, given: AbilitySet | Result, source: object) -> None:
    if isinstance(given, AbilitySet):
        _take_back_contents(system, given, source)
    elif isinstance(given, GivenSet):
        if given._system is not system:
            raise UsageError(f"that set was given to {given._system.name}, not to {system.name}")
        given._take_back()


def _take_back_contents(system: AbilitySystem, kit: AbilitySet, source: object) -> None:
    """With no record of the giving, as after a load: the set's abilities, and one stack of each effect."""
    for lent in reversed(kit.abilities):
        for grant in system._abilities.grants.get(lent.ability, ()):
            if grant.source == source:
                system._abilities.revoke(grant)
    for effect in reversed(kit.effects):
        for active in system.effects(effect)[-1:]:
            system._effects.drop(active, 1)
