"""The ways in which an effect can arrive at a number."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import attrs

from gas._base.curves import Curve
from gas._base.errors import DefinitionError, check_choice, finite
from gas._definitions.attributes import Attribute
from gas._definitions.code import Code
from gas._definitions.tag_query import TagQuery, needing_any

if TYPE_CHECKING:
    from gas._core.effects.spec import Inputs

Side: TypeAlias = Literal["source", "target"]
Part: TypeAlias = Literal["current", "base", "bonus"]


def first_declaration(attribute: Attribute) -> Attribute:
    if not isinstance(attribute, Attribute) or not isinstance(attribute._original, Attribute):
        raise DefinitionError(f"expected an attribute such as Vitals.health, not {attribute!r}")
    if not attribute.field:
        raise DefinitionError("an attribute must be declared in an AttributeSet before it is used")
    return attribute._original


def _number(value: float) -> float:
    return finite("a coefficient or an addend", value, DefinitionError)


def _number_or_curve(value: float | Curve) -> float | Curve:
    return value if isinstance(value, Curve) else _number(value)


@attrs.frozen
class SetByCaller:
    """A number that whoever applies the effect supplies: `apply(effect, set_by_caller={key: 25})`.

    Keys ignore letter case, since they are often tags. `-SetByCaller(key)` negates the number.
    """

    key: str = attrs.field()
    coefficient: float = attrs.field(default=1, converter=_number)
    """What the supplied number is multiplied by."""

    def __neg__(self) -> SetByCaller:
        """Return a magnitude that negates the supplied number."""
        return SetByCaller(self.key, -self.coefficient)

    @key.validator
    def _check(self, _: object, key: object) -> None:
        if not isinstance(key, str) or not key:
            raise DefinitionError(f"a SetByCaller key is a string, not {key!r}")


@attrs.frozen
class FromAttribute:
    """A magnitude read from an attribute of the effect's source or target.

    Its value is `coefficient x (attribute + pre_add) + post_add`. A calculation or an execution takes one as a
    capture.
    """

    attribute: Attribute = attrs.field(converter=first_declaration)
    of: Side = "source"
    snapshot: bool = False
    """Whether the value is read once: the source's when the spec is made, or the target's when it is applied.

    Otherwise it is live, and a lasting effect follows its changes.
    """
    coefficient: float | Curve = attrs.field(default=1, converter=_number_or_curve)
    """A curve is read at the spec's level."""
    pre_add: float = attrs.field(default=0, converter=_number)
    post_add: float = attrs.field(default=0, converter=_number)
    part: Part = "current"
    """Which value is read: the `current` one, the `base`, or the `bonus`, which is their difference."""
    effects: TagQuery | None = attrs.field(default=None, converter=needing_any, kw_only=True)
    """With this, only the modifiers of effects whose tags or granted tags match it count."""

    def __attrs_post_init__(self) -> None:
        check_choice("FromAttribute's `of`", self.of, get_args(Side))
        check_choice("FromAttribute's `part`", self.part, get_args(Part))

    def _part_of(self, base: float, value: float) -> float:
        return value if self.part == "current" else base if self.part == "base" else value - base

    @property
    def _label(self) -> str:
        """The name under which a spec keeps this snapshot."""
        only = "" if self.effects is None else f" of {self.effects}".casefold()
        return f"{self.of} {self.part}{only} {self.attribute.name}"


def freeze_captures(captures: Iterable[FromAttribute]) -> tuple[FromAttribute, ...]:
    frozen = tuple(captures)
    for capture in frozen:
        if not isinstance(capture, FromAttribute):
            hint = "; a decorator needs its parentheses even with none" if callable(capture) else ""
            raise DefinitionError(f"a capture is a FromAttribute, not {capture!r}{hint}")
    return frozen


@attrs.frozen
class Calculation:
    """A magnitude that a game's own function computes, again whenever a live capture changes.

    `@calculation` makes one.
    """

    function: Callable[[Inputs], float] = attrs.field(eq=Code)
    captures: tuple[FromAttribute, ...] = attrs.field(default=(), converter=freeze_captures)


def calculation(*captures: FromAttribute) -> Callable[[Callable[[Inputs], float]], Calculation]:
    """Decorate a function of `Inputs` to make a magnitude that reads these captures.

    A function that reads no attribute needs no decorator.
    """
    frozen = freeze_captures(captures)
    return lambda function: Calculation(function, frozen)


Magnitude: TypeAlias = float | Curve | SetByCaller | FromAttribute | Calculation
MagnitudeLike: TypeAlias = "Magnitude | Callable[[Inputs], float]"


def to_magnitude(given: MagnitudeLike) -> Magnitude:
    if isinstance(given, Curve | SetByCaller | FromAttribute | Calculation):
        return given
    if isinstance(given, Attribute):
        raise DefinitionError(f"to use {given} as a magnitude, write FromAttribute({given})")
    if callable(given):
        return Calculation(given)
    return finite("a magnitude", given, DefinitionError)


def captures_of(magnitude: Magnitude | None) -> tuple[FromAttribute, ...]:
    if isinstance(magnitude, FromAttribute):
        return (magnitude,)
    return magnitude.captures if isinstance(magnitude, Calculation) else ()
