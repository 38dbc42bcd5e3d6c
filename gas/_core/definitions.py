"""Definitions as one world knows them: checked against its catalog, and with its registry's tags."""

from __future__ import annotations

from collections.abc import Callable

from gas._base.errors import DefinitionError
from gas._core.abilities.ability import Ability
from gas._core.catalog import Catalog
from gas._definitions.attributes import AttributeSet
from gas._definitions.effect import Effect
from gas._definitions.relations import RELATED, Relation, with_relations
from gas._definitions.rules import Rules
from gas._definitions.tag import Tag


class Definitions:
    """A world with neither a catalog nor a registry has none of these, and uses definitions as they come."""

    def __init__(self, tag: Callable[[str], Tag], catalog: Catalog | None) -> None:
        self.catalog = catalog
        self._table = catalog
        """The catalog that has the relations: the world's own, or else the one that a save was loaded with."""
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
                self.catalog._granted[ability] = None
            table = [] if self._table is None else relations_in(self._table, self._tag)
            try:
                rules = ability._rules.adopted(self._tag, self.effect)
                self._rules[ability] = with_relations(rules, table)
            except DefinitionError as error:
                raise DefinitionError(f"the ability {ability.name}: {error}") from None
        return self._rules[ability]

    def use_relations_of(self, catalog: Catalog) -> bool:
        """Unless the world has a catalog of its own. It says whether any rules may have changed."""
        if self.catalog is not None or (self._table and self._table._relations == catalog._relations):
            return False
        self._table = catalog
        self._rules.clear()
        return True

    def attribute_set(self, kind: type[AttributeSet]) -> None:
        if self.catalog is not None:
            self.catalog._admit(kind)


def relations_in(catalog: Catalog, tag: Callable[[str], Tag]) -> list[Relation]:
    """Its rows, with each tag as a world knows it."""
    rows = []
    for row in catalog._relations:
        try:
            fields = {name: [*map(tag, getattr(row, name))] for name in ("tags", *RELATED)}
        except DefinitionError as error:
            raise DefinitionError(f"the relation for {', '.join(row.tags)}: {error}") from None
        rows.append(Relation(**fields))
    return rows
