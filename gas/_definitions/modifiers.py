"""What an effect does to attributes: modifiers, and the execution calculations that output them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import attrs

from gas._base.errors import DefinitionError, check_choice
from gas._definitions.attributes import Attribute
from gas._definitions.code import Code, qualified_name
from gas._definitions.formula import OPS, Op
from gas._definitions.magnitudes import (
    FromAttribute,
    Magnitude,
    MagnitudeLike,
    first_declaration,
    freeze_captures,
    to_magnitude,
)
from gas._definitions.tag_query import TagQuery, needing_all

if TYPE_CHECKING:
    from gas._core.effects.spec import Inputs


@attrs.frozen
class Modifier:
    """One change that an effect makes to one attribute.

    It counts only if the source satisfied `source_tags` when the spec was made, and while the target
    satisfies `target_tags`.
    """

    attribute: Attribute = attrs.field(converter=first_declaration)
    op: Op
    """How the magnitude is applied. Two lasting `multiply` of 1.5 give x2, and two `compound` give x2.25.

    `add` comes before those and `divide`, and `add_final` after. An `override` replaces the result.
    """
    magnitude: Magnitude = attrs.field(converter=to_magnitude)
    source_tags: TagQuery | None = attrs.field(default=None, converter=needing_all, kw_only=True)
    target_tags: TagQuery | None = attrs.field(default=None, converter=needing_all, kw_only=True)
    _code: int = attrs.field(init=False, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        check_choice("a modifier's op", self.op, OPS)
        object.__setattr__(self, "_code", OPS.index(self.op))


@attrs.frozen
class Execution:
    """A calculation that reads captures and the spec, and outputs modifiers. Make one with `@execution`."""

    function: Callable[[Inputs], Iterable[object] | None] = attrs.field(eq=Code)
    captures: tuple[FromAttribute, ...] = attrs.field(default=(), converter=freeze_captures)
    predictable: bool = False
    """Whether the owner's client runs it in a prediction. Otherwise only the authority does."""
    adjustments: tuple[tuple[FromAttribute, Modifier], ...] = ()
    """The changes to its captures that `adjusted` has added."""

    def adjusted(self, capture: FromAttribute, op: Op, magnitude: MagnitudeLike) -> Execution:
        """Return a copy of the execution that sees one capture modified. The attribute itself does not change."""
        if capture not in self.captures:
            raise DefinitionError(f"{qualified_name(self.function)} does not capture {capture}")
        adjustment = (capture, Modifier(capture.attribute, op, magnitude))
        return attrs.evolve(self, adjustments=(*self.adjustments, adjustment))


def execution(
    *captures: FromAttribute, predictable: bool = False
) -> Callable[[Callable[[Inputs], Iterable[object] | None]], Execution]:
    """Decorate a function of `Inputs` that returns or yields modifiers, and any results for its cues and hooks.

    It runs only on the authority, unless it is `predictable`.
    """
    frozen = freeze_captures(captures)
    return lambda function: Execution(function, frozen, predictable)
