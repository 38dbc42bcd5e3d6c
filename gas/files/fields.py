"""Fields of attrs classes that check their values, whether those come from a file or from code."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, get_args

import attrs

from gas._base.errors import FieldError, GasError, suggest
from gas._definitions.tag import Tag


def number(
    default: Any = attrs.NOTHING, least: float = -math.inf, most: float = math.inf, *, above: bool = False
) -> Any:
    """An attrs field for a number from `least` (or `above` it) to `most`. None passes, and a tuple by item."""
    limits = [f"{'above' if above else 'at least'} {least:g}"] * (least > -math.inf)
    limits += [f"at most {most:g}"] * (most < math.inf)
    wanted = " and ".join(limits) or "finite"

    def check(_: object, field: Any, given: Any) -> None:
        for value in given if isinstance(given, tuple) else () if given is None else (given,):
            if isinstance(value, bool) or not isinstance(value, int | float):
                raise FieldError(field.name, f"expected a number, not {value!r}")
            if field.type in (int, "int", "int | None") and value % 1:
                raise FieldError(field.name, f"expected a whole number, not {value:g}")
            if not least <= value <= most or (above and value == least) or math.isinf(value):
                raise FieldError(field.name, f"this must be {wanted}, not {value:g}")

    return attrs.field(default=default, validator=check)


def one_of(default: str, choices: Any) -> Any:
    """An attrs field for one word of a `Literal`."""

    def check(_: object, field: Any, given: object) -> None:
        if given not in get_args(choices):
            raise FieldError(field.name, f"this cannot be {given!r}{suggest(str(given), get_args(choices))}")

    return attrs.field(default=default, validator=check)


def tag_list() -> Any:
    """An attrs field for a tuple of tags, of which one can be given without a list."""

    def freeze(given: str | Iterable[str]) -> tuple[str, ...]:
        return (given,) if isinstance(given, str) else tuple(given)

    def check(_: object, field: Any, given: tuple[str, ...]) -> None:
        for name in given:
            check_tag(field.name, name)

    return attrs.field(default=(), converter=freeze, validator=check)


def check_tag(field: str, name: str) -> Tag:
    """The tag of this name, or an error that blames a field."""
    try:
        return Tag(name)
    except GasError as error:
        raise FieldError(field, str(error)) from None
