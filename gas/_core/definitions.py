"""Definitions as one world knows them: checked against its catalog, and with its registry's tags."""

from __future__ import annotations

from collections.abc import Callable

import attrs

from gas._base.errors import DefinitionError
from gas._core.abilities.ability import Ability
from gas._core.catalog import Catalog
from gas._definitions.attributes import AttributeSet
from gas._definitions.effect import Effect
from gas._definitions.relations import Relation, with_relations
from gas._definitions.rules import Rules
from gas._definitions.tag import Tag


class Definitions:
    """A world with neither a catalog nor a registry has none of these, and uses definitions as they come."""

    def __init__(self, tag: Callable[[str], Tag], catalog: Catalog | None) -> None:
        self.catalog = catalog
        self._tag = tag
        self._effects: dict[str, tuple[Effect, Effect]] = {}
        """By name, the effect as it was last given and as it is used."""
        self._rules: dict[type[Ability], Rules] = {}

    def effect(self, given: Effect) -> Effect:
        known = self._effects.get(given.name)
        # An equal effect is not swapped for the known one: its calculations may close over other values.
        if known is not None and (given is known[0] or given is known[1]):
            return known[1]
        if known is not None and given == known[1]:
            return given
        if self.catalog is not None:
            self.catalog._admit(given)
        try:
            redirected = [tag for tag in given._mentions() if self._tag(tag).key != tag.key]
        except DefinitionError as error:
            raise DefinitionError(f"the effect {given.name!r}: {error}") from None
        used = given._renamed(self._tag) if redirected else given
        self._effects[given.name] = (given, used)
        return used

    def rules(self, ability: type[Ability]) -> Rules:
        if ability not in self._rules:
            if self.catalog is not None:
                self.catalog._admit(ability)
            try:
                rules, table = ability._rules.adopted(self._tag, self.effect), self._relations()
                self._rules[ability] = (
                    with_relations(rules, table).adopted(self._tag, self.effect) if table else rules
                )
            except DefinitionError as error:
                raise DefinitionError(f"the ability {ability.name}: {error}") from None
        return self._rules[ability]

    def _relations(self) -> list[Relation]:
        rows = () if self.catalog is None else self.catalog._relations
        return [attrs.evolve(row, tags=[*map(self._tag, row.tags)]) for row in rows]

    def attribute_set(self, kind: type[AttributeSet]) -> None:
        if self.catalog is not None:
            self.catalog._admit(kind)
