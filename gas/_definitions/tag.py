"""The name of a tag."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Self, TypeAlias

from gas._base.errors import DefinitionError

MAX_LENGTH = 256
MAX_LEVELS = 32

Tags: TypeAlias = str | Iterable[str]
"""One tag or several."""


class Tag(str):
    """A dotted, hierarchical name, such as `State.Debuff.Stunned`. Wherever one is wanted, a string will do.

    The framework ignores its letter case, and so does `matches`. With `==` it is the string that it spells.
    """

    __slots__ = ("key", "path")

    key: str
    """The name with its case folded."""
    path: tuple[str, ...]
    """The keys of this tag and of each parent, the most specific first."""

    def __new__(cls, name: str) -> Self:
        if isinstance(name, cls):
            return name
        _check(name)
        tag = super().__new__(cls, str.__str__(name))
        levels = name.casefold().split(".")
        tag.path = tuple(sys.intern(".".join(levels[:end])) for end in range(len(levels), 0, -1))
        tag.key = tag.path[0]
        return tag

    @property
    def parent(self) -> Tag | None:
        """The tag without its last level, or None if it has only one."""
        name = self.rpartition(".")[0]
        return Tag(name) if name else None

    def matches(self, other: str, *, exact: bool = False) -> bool:
        """Whether holding this tag counts as holding `other`: `A.B` matches `A`, and never the reverse."""
        key = Tag(other).key
        return key == self.key if exact else key in self.path


def freeze_tags(tags: Tags) -> tuple[Tag, ...]:
    """Turn a string, list or tuple into tags, without repeats. A string is one tag."""
    if isinstance(tags, str):
        return (Tag(tags),)
    if not isinstance(tags, Iterable):
        raise DefinitionError(f"expected a tag or a list of tags, not {tags!r}")
    first: dict[str, Tag] = {}
    for tag in map(Tag, sorted(tags, key=str) if isinstance(tags, set | frozenset) else tags):
        first.setdefault(tag.key, tag)  # a set was sorted, as its own order changes with the hash seed
    return tuple(first.values())


def folded(terms: Iterable[object]) -> tuple[object, ...]:
    """How tags are compared within a definition."""
    return tuple(term.key if isinstance(term, Tag) else term for term in terms)


def keys_of(tags: Iterable[Tag]) -> frozenset[str]:
    """The keys that these tags match: their own and their parents'."""
    return frozenset(key for tag in tags for key in tag.path)


def _check(name: object) -> None:
    if not isinstance(name, str):
        raise DefinitionError(f"a tag is a string such as 'State.Stunned', not {name!r}")
    if len(name) > MAX_LENGTH:
        raise DefinitionError(f"the tag {name[:40]!r}... is longer than {MAX_LENGTH} characters")
    levels = name.split(".")
    if len(levels) > MAX_LEVELS:
        raise DefinitionError(f"the tag {name!r} has more than {MAX_LEVELS} levels")
    if not all(levels):
        raise DefinitionError(f"the tag {name!r} has an empty level")
    if any(level != level.strip() for level in levels):
        raise DefinitionError(f"the tag {name!r} has a space at the start or end of a level")
    if not name.isprintable() or any(mark in name for mark in ",\"'"):
        raise DefinitionError(f"the tag {name!r} holds a comma, a quote or a control character")
