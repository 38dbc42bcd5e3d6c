"""Questions about a set of tags."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from typing import Literal, TypeAlias

import attrs

from gas._definitions.tag import Tag, Tags, folded, freeze_tags, keys_of

Mode: TypeAlias = Literal["all_of", "any_of", "none_of"]


@attrs.frozen(repr=False)
class TagQuery:
    """A condition on a set of tags, built with `all_of`, `any_of` and `none_of`. It prints as it was written."""

    mode: Mode
    terms: tuple[Tag | TagQuery, ...] = attrs.field(eq=folded)
    exact: bool = False
    """Whether a child tag does not count for its parent, among this query's own tags."""

    def matches(self, tags: Tags) -> bool:
        """Whether someone who holds these tags satisfies the query."""
        held = freeze_tags(tags)
        return self._test(keys_of(held), {tag.key for tag in held})

    def _test(self, implied: Container[str], held: Container[str]) -> bool:
        """Answer from keys: `held` has those of the tags themselves, and `implied` their parents' too."""
        keys = held if self.exact else implied
        decisive = self.mode != "all_of"
        for term in self.terms:
            if (term.key in keys if isinstance(term, Tag) else term._test(implied, held)) is decisive:
                return self.mode == "any_of"
        return self.mode != "any_of"

    @property
    def tags(self) -> tuple[Tag, ...]:
        """Every tag that the query mentions."""
        return tuple(tag for term in self.terms for tag in ((term,) if isinstance(term, Tag) else term.tags))

    def _renamed(self, rename: Callable[[str], Tag]) -> TagQuery:
        terms = (rename(term) if isinstance(term, Tag) else term._renamed(rename) for term in self.terms)
        return TagQuery(self.mode, tuple(terms), self.exact)

    def __repr__(self) -> str:
        return f"{self.mode}({', '.join([*map(repr, self.terms), *['exact=True'] * self.exact])})"


Query: TypeAlias = TagQuery | Tags
"""A query, or plain tags that stand for one."""


def all_of(*terms: Query, exact: bool = False) -> TagQuery:
    """Make a query that matches when every tag or query given does.

    With `exact`, a child does not count for its parent.
    """
    return TagQuery("all_of", _flatten(terms), exact)


def any_of(*terms: Query, exact: bool = False) -> TagQuery:
    """Make a query that matches when any tag or query given does.

    With `exact`, a child does not count for its parent.
    """
    return TagQuery("any_of", _flatten(terms), exact)


def none_of(*terms: Query, exact: bool = False) -> TagQuery:
    """Make a query that matches when no tag or query given does.

    With `exact`, a child does not count for its parent.
    """
    return TagQuery("none_of", _flatten(terms), exact)


def needing_all(query: Query | None) -> TagQuery | None:
    """Read a field in which plain tags mean all of them."""
    return query if query is None or isinstance(query, TagQuery) else all_of(query)


def needing_any(query: Query | None) -> TagQuery | None:
    """Read a field in which plain tags mean any of them."""
    return query if query is None or isinstance(query, TagQuery) else any_of(query)


def _flatten(terms: Iterable[Query]) -> tuple[Tag | TagQuery, ...]:
    return tuple(
        part for term in terms for part in ((term,) if isinstance(term, TagQuery) else freeze_tags(term))
    )
