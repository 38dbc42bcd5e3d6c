"""What an expression may be. `Values` are its alternatives."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from enum import EnumType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import attrs

from gas._core.abilities.sets import AbilitySet
from gas._core.system import AbilitySystem
from gas._definitions.tag_query import TagQuery
from gas.graph.model import Line, Role
from gas.graph.sources import Def

if TYPE_CHECKING:
    from gas.graph.reading.frame import Scope

MAX_ALTERNATIVES = 256
"""An expression with more is unknown, which keeps the time linear in the size of a game."""
COLLECTIONS = (tuple, list, set, frozenset, deque, Mapping, EnumType)


def _identity(value: object) -> object:
    return value if type(value) is str else id(value)


@attrs.frozen(cache_hash=True)
class Known:
    value: Any = attrs.field(eq=_identity)
    line: Line | None
    """Where the code names it. None for a guess: a subclass's value, or an argument of a method found by name alone."""


@attrs.frozen(cache_hash=True)
class Unknown:
    prefix: str = ""
    """How it starts, if it is a string."""


@attrs.frozen(cache_hash=True)
class Instance:
    kind: type
    exact: bool = False
    """If not, it may be of a subclass."""


@attrs.frozen(cache_hash=True)
class Built:
    """An effect that the code makes."""

    name: str


@attrs.frozen(cache_hash=True)
class Row:
    """A tuple that the code makes."""

    parts: tuple[Values, ...]


@attrs.frozen(cache_hash=True)
class Items:
    """Any other collection that the code makes."""

    members: Values
    values: Values | None = None
    """A mapping's."""


@attrs.frozen(cache_hash=True)
class Function:
    """One of the game's, whose source is at hand."""

    node: Def
    scope: Scope


@attrs.frozen(cache_hash=True)
class Bound:
    """A method with its `self`, or a `functools.partial`."""

    callee: Value
    arguments: Arguments


@attrs.frozen(cache_hash=True)
class Method:
    """One that is not the game's own, or is that of an object of unknown type."""

    name: str
    receiver: Value


@attrs.frozen(cache_hash=True)
class Super:
    after: type
    of: Value


Value: TypeAlias = Known | Unknown | Instance | Built | Row | Items | Function | Bound | Method | Super
Values: TypeAlias = tuple[Value, ...]

UNKNOWN: Values = (Unknown(),)
ACTOR = Instance(AbilitySystem)


class Arguments(NamedTuple):
    positional: tuple[Values, ...] = ()
    keywords: tuple[tuple[str, Values], ...] = ()
    open: bool = False
    """Whether there may be more, as after `*args`, or when the caller is not the game."""

    def find(self, name: str, position: int | None) -> Values:
        if position is not None and position < len(self.positional):
            return self.positional[position]
        return dict(self.keywords).get(name, ())

    def then(self, more: Arguments) -> Arguments:
        return Arguments(
            self.positional + more.positional, self.keywords + more.keywords, self.open or more.open
        )

    @property
    def all(self) -> Values:
        return tuple(it for values in (*self.positional, *dict(self.keywords).values()) for it in values)


ANY_ARGUMENTS = Arguments(open=True)
When: TypeAlias = Literal["at once", "after a wait", "as a callback"]


class Use(NamedTuple):
    """One value given to one of gas's methods."""

    role: Role | None
    """None for the making of an effect, and for a call that could not be followed."""
    value: Value
    line: Line
    via: str
    when: When = "at once"
    sure: bool = True
    defines: bool = False
    """Whether it is part of making a definition, which the graph has already if that happened at import."""
    effect: str | None = None
    """The effect of which it tells, if not of the code itself."""


def union(many: Iterable[Iterable[Value]]) -> Values:
    merged = tuple(dict.fromkeys(it for values in many for it in values))
    return merged if len(merged) <= MAX_ALTERNATIVES else UNKNOWN


def as_guess(values: Values) -> Values:
    return tuple(Known(it.value, None) if isinstance(it, Known) else it for it in values)


def members(values: Values) -> Values:
    """What a loop over it gives. A list that looks empty is filled somewhere out of sight."""
    found = union(map(_members, values))
    return found or (UNKNOWN if any(map(_is_mutable, values)) else ())


def _is_mutable(value: Value) -> bool:
    return isinstance(value, Items) or (
        isinstance(value, Known) and isinstance(value.value, list | set | dict)
    )


def _members(value: Value) -> Values:
    match value:
        case Row(parts):
            return union(parts)
        case Items(found):
            return found
        case Known(None):
            return ()
        case Known(real, line) if isinstance(real, COLLECTIONS):
            return _each_of(real, line)
    return UNKNOWN


def _each_of(real: Any, line: Line | None) -> Values:
    if len(real) > MAX_ALTERNATIVES:
        return UNKNOWN
    return tuple(
        Known(it, line) for it in (sorted(real, key=str) if isinstance(real, set | frozenset) else real)
    )


def item(values: Values, keys: Values = UNKNOWN) -> Values:
    """What `values[key]` gives."""
    return union(_item(value, key) for value in values for key in keys) or UNKNOWN


def _item(value: Value, key: Value) -> Values:
    index = key.value if isinstance(key, Known) and isinstance(key.value, str | int) else None
    match value:
        case Known(real, line) if isinstance(real, Mapping):
            if index is not None and index in real:
                return (Known(real[index], line),)
            return _each_of(real.values(), line) if index is None else UNKNOWN
        case Known(tuple() | list() as real, line) if isinstance(index, int) and index < len(real):
            return (Known(real[index], line),)
        case Row(parts) if isinstance(index, int) and index < len(parts):
            return parts[index]
        case Items(_, tuple() as found):
            return found
    return _members(value)


def leaves(values: Values, depth: int = 4) -> Iterator[Value]:
    """The values themselves, or for a collection, an ability set or a tag query, what it holds."""
    for value in values:
        real = value.value if isinstance(value, Known) else None
        if isinstance(value, Known) and isinstance(real, TagQuery):
            yield from (Known(tag, value.line) for tag in real.tags)
        elif isinstance(value, Known) and isinstance(real, AbilitySet):
            yield from (
                Known(it, value.line) for it in (*real.effects, *(it.ability for it in real.abilities))
            )
        elif isinstance(value, Row | Items) or isinstance(real, COLLECTIONS):
            yield from leaves(members((value,)), depth - 1) if depth else UNKNOWN
        else:
            yield value


def added(left: Values, right: Values, line: Line) -> Values:
    """What `left + right` gives, for strings and collections."""
    if len(left) * len(right) > MAX_ALTERNATIVES:
        right = UNKNOWN
    return union([[_sum(first, second, line) for first in left for second in right]])


def _sum(left: Value, right: Value, line: Line) -> Value:
    match left, right:
        case Known(str() as start, first), Known(str() | int() as end, second):
            # The line of the part that varies is the one to mend.
            return Known(f"{start}{end}", first and second and (second if first == line else first))
        case Known(str() as start), _:
            return Unknown(f"{start}{right.prefix if isinstance(right, Unknown) else ''}")
        case Unknown(), _:
            return left
    if isinstance(left, Row | Items) or (isinstance(left, Known) and isinstance(left.value, COLLECTIONS)):
        is_mapping = (
            isinstance(left.value, Mapping) if isinstance(left, Known) else getattr(left, "values", None)
        )
        values = item((left, right)) if is_mapping not in (None, False) else None
        return Items(union([_members(left), _members(right)]), values)
    return Unknown()
