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
    """Make an attrs field for a finite number from `least` to `most`. With `above`, `least` itself is refused.

    None is allowed, and a tuple is checked item by item.
    """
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
    """Make an attrs field that allows only the words of `choices`, which is a `Literal`."""

    def check(_: object, field: Any, given: object) -> None:
        if given not in get_args(choices):
            raise FieldError(field.name, f"this cannot be {given!r}{suggest(str(given), get_args(choices))}")

    return attrs.field(default=default, validator=check)


def tag_list() -> Any:
    """Make an attrs field for a tuple of tags, empty by default. One tag can be given without a list."""

    def freeze(given: str | Iterable[str]) -> tuple[str, ...]:
        return (given,) if isinstance(given, str) else tuple(given)

    def check(_: object, field: Any, given: tuple[str, ...]) -> None:
        for name in given:
            check_tag(field.name, name)

    return attrs.field(default=(), converter=freeze, validator=check)


def check_tag(field: str, name: str) -> Tag:
    """Return `name` as a `Tag`. If it is no valid tag, raise a `FieldError` that blames `field`."""
    try:
        return Tag(name)
    except GasError as error:
        raise FieldError(field, str(error)) from None
