"""Attribute sets, effects and abilities that are granted together and taken back together."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

import attrs

from gas._base.errors import DefinitionError, UsageError
from gas._core.abilities.grant import Grant, SetLoan
from gas._core.actor import Actor
from gas._core.attributes.reshaping import add_sets, reshape, reshape_untold
from gas._core.effects import loans
from gas._core.effects.requests import find, ready
from gas._core.results import DONE, Result
from gas._definitions.attributes import AttributeSet
from gas._definitions.effect import Effect, GrantedAbility, freeze, freeze_grants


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
    """Attribute sets, effects and abilities that are granted together and taken back together.

    It suits a class of hero, or what a weapon brings with it. Grant it with `actor.give_set`.
    """

    attributes: tuple[AttributeSet | type[AttributeSet], ...] = attrs.field(default=(), converter=_attributes)
    effects: tuple[Effect, ...] = attrs.field(default=(), converter=_effects)
    abilities: tuple[GrantedAbility, ...] = attrs.field(default=(), converter=freeze_grants)


class GivenSet(Result, SetLoan):
    """What one `give_set` gave. Pass it to `revoke` to take it all back."""

    def __init__(self, actor: Actor, kit: AbilitySet, source: object) -> None:
        self._actor = actor
        self._kit = kit
        self._source = source
        self._loads = actor.runtime.loads.get(actor.id, 0)
        self._attributes: list[AttributeSet] = []
        self._effects: list[Result] = []
        self._grants: list[Grant] = []

    def _give(self, level: float) -> Result:
        actor, kit = self._actor, self._kit
        kinds = {each: each if isinstance(each, type) else type(each) for each in kit.attributes}
        missing = [each for each, kind in kinds.items() if actor.attributes.find(kind) is None]
        gained = reshape_untold(actor, partial(add_sets, actor), missing)
        for home in actor.attributes.sets:
            if home in gained or (home._lenders and isinstance(home, tuple(kinds.values()))):
                home._lenders += 1
                self._attributes.append(home)
        try:
            for effect in kit.effects:
                self._effects.append(loan := loans.lend(actor, ready(actor, effect, level, None, None)))
                if loan.reason == "missing_attribute":
                    self._take_back()
                    return loan
            for lent in kit.abilities:
                self._grants.append(actor.abilities.lend(lent, self, level, self._source))
        except Exception:
            self._take_back()
            raise
        actor.runtime.actors.tell_gained(actor, gained)
        for grant in self._grants:
            actor.abilities.welcome(grant)
        return self

    def _as_saved(self) -> Result:
        """It was given before a save, which has been loaded."""
        self._loads, self._effects = -1, [DONE]
        return self

    def _take_back(self) -> None:
        """In reverse. What the actor also has from elsewhere stays."""
        actor = self._actor
        if self._loads != actor.runtime.loads.get(actor.id, 0) and (self._grants or self._effects):
            self._grants, self._effects = [], []  # a load has replaced them
            _take_back_contents(actor, self._kit, self._source)
        while self._grants:
            actor.abilities.withdraw(self._grants.pop(), self)
        while self._effects:
            loans.take_back(self._effects.pop())
        while self._attributes:
            home = self._attributes.pop()
            home._lenders -= 1
            if not home._lenders and home in actor.attributes.sets:
                reshape(actor, actor.attributes.remove, type(home))


def take_back(actor: Actor, given: AbilitySet | Result, source: object) -> None:
    if isinstance(given, AbilitySet):
        _take_back_contents(actor, given, source)
    elif isinstance(given, GivenSet):
        if given._actor is not actor:
            raise UsageError(f"that set was given to {given._actor.name}, not to {actor.name}")
        given._take_back()


def _take_back_contents(actor: Actor, kit: AbilitySet, source: object) -> None:
    """With no record of the giving, as after a load: the set's abilities, and one stack of each effect."""
    for lent in reversed(kit.abilities):
        for grant in actor.abilities.grants.get(lent.ability, ()):
            if grant.source == source:
                loaded = [it for it, _ in grant.lenders if type(it) is SetLoan]
                if loaded:
                    actor.abilities.withdraw(grant, loaded[0])
                else:
                    actor.abilities.revoke(grant)
    for effect in reversed(kit.effects):
        for active in find(actor, effect, None)[-1:]:
            actor.effects.drop(active, 1)
