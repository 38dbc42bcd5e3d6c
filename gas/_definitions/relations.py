"""Rules between abilities that are written once for a tag, and not on each class."""

from __future__ import annotations

from collections.abc import Iterable

import attrs

from gas._base.errors import DefinitionError
from gas._definitions.rules import Rules
from gas._definitions.tag import Tag, Tags, folded, freeze_tags, keys_of

RELATED = ("blocks", "cancels", "required_tags", "blocked_tags", "cancelled_by")


def _tags(given: Tags) -> tuple[Tag, ...]:
    return freeze_tags(given)


@attrs.frozen
class Relation:
    """A rule for every ability that has one of `tags`, or a child of one, such as "a stun interrupts every spell".

    Each other field is added to the ability's field of the same name. Put relations in the game's `Catalog`, or in
    a list in a module that it holds.
    """

    tags: tuple[Tag, ...] = attrs.field(converter=_tags, eq=folded)
    blocks: tuple[Tag, ...] = attrs.field(default=(), converter=_tags, eq=folded, kw_only=True)
    cancels: tuple[Tag, ...] = attrs.field(default=(), converter=_tags, eq=folded, kw_only=True)
    required_tags: tuple[Tag, ...] = attrs.field(default=(), converter=_tags, eq=folded, kw_only=True)
    blocked_tags: tuple[Tag, ...] = attrs.field(default=(), converter=_tags, eq=folded, kw_only=True)
    cancelled_by: tuple[Tag, ...] = attrs.field(default=(), converter=_tags, eq=folded, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if not self.tags:
            raise DefinitionError("a relation's first argument is the tag of the abilities that it is for")

    def _covers(self, tags: Iterable[Tag]) -> bool:
        return not keys_of(tags).isdisjoint(tag.key for tag in self.tags)


def with_relations(rules: Rules, relations: Iterable[Relation]) -> Rules:
    rows = [row for row in relations if row._covers(rules.tags)]
    if not rows:
        return rules
    fields = {name: [tag for it in (rules, *rows) for tag in getattr(it, name)] for name in RELATED}
    fields["blocked_tags"] += fields["cancelled_by"]
    return attrs.evolve(rules, **{name: freeze_tags(tags) for name, tags in fields.items()})  # type: ignore[arg-type]
