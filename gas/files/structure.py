"""From plain tables to attrs classes. Each mistake is blamed on its key."""

from __future__ import annotations

import functools
import math
import typing
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar

import attrs
import cattrs
from cattrs.errors import ClassValidationError, IterableValidationError
from cattrs.gen import make_mapping_structure_fn

from gas.curves import Curve
from gas.errors import DataError, FieldError, GasError, suggest
from gas.files.places import Place

T = TypeVar("T")

_WANTED = {str: "text in quotes", bool: "true or false", int: "a whole number", float: "a number"}
_CONFUSED = {
    "steps": "step",
    "latency": "rtt",
    "ping": "rtt",
    "time": "at",
    "effect": "apply",
    "send_event": "event",
    "absent": "never",
    "mode": "replication",
}
"""Words that a user may try, and that are spelt nothing like the right one."""

_outermost: ContextVar[type | None] = ContextVar("outermost", default=None)


def structure(data: object, kind: type[T], place: Place) -> T:
    """Make an attrs instance of a table that was found at a place in a file."""
    token = _outermost.set(kind)
    try:
        return _converter().structure(data, kind)
    except (cattrs.BaseValidationError, GasError) as error:
        where, cause = next(_causes(error, place))
        raise where.error(cause) from None
    finally:
        _outermost.reset(token)


def shown(value: object) -> str:
    """A value from the file, short enough for a message."""
    if isinstance(value, dict | list | tuple):
        return "a table" if isinstance(value, dict) else "a list"
    if isinstance(value, int) and value.bit_length() > 64:
        return "a number this large"
    text = str(value).lower() if isinstance(value, bool) else str(value)
    text = text if len(text) <= 60 else text[:57] + "..."
    return repr(text) if isinstance(value, str) else text


def _causes(error: BaseException, place: Place) -> Iterator[tuple[Place, str]]:
    """cattrs reports every mistake as a tree. Give each with its key."""
    if isinstance(error, ClassValidationError):
        for inner, field in error.group_exceptions()[0]:
            yield from _causes(inner, place / field.name)
    elif isinstance(error, IterableValidationError):
        for inner, item in error.group_exceptions()[0]:
            yield from _causes(inner, place / item.index)
    elif isinstance(error, FieldError):
        yield place / error.field, error.cause
    else:
        yield place, str(error)


@functools.cache
def _converter() -> cattrs.Converter:
    """By itself cattrs would read `"abc"` as three names and `true` as 1, so each hook checks first."""
    converter = cattrs.Converter()
    for kind in _WANTED:
        converter.register_structure_hook(kind, _scalar)
    converter.register_structure_hook_func(_is_a(Literal), _choice)
    converter.register_structure_hook_factory(_is_a(tuple), lambda kind: _list_hook(kind, converter))
    converter.register_structure_hook_factory(_is_a(dict), lambda kind: _mapping_hook(kind, converter))
    converter.register_structure_hook_factory(attrs.has, lambda kind: _table_hook(kind, converter))
    converter.register_structure_hook_func(lambda kind: kind is Curve, _curve)
    return converter


def _is_a(origin: object) -> Callable[[object], bool]:
    return lambda hint: typing.get_origin(hint) is origin


def _scalar(value: object, kind: type) -> object:
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise DataError("this number is too large")
    if kind is int and type(value) is float and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise DataError(f"expected {_WANTED[kind]}, not {shown(value)}")
    if isinstance(value, float) and not math.isfinite(value):
        raise DataError(f"expected a finite number, not {value}")
    return kind(value)


def _choice(value: object, kind: object) -> object:
    for choice in typing.get_args(kind):
        if value == choice or (isinstance(value, str) and value.casefold() == str(choice).casefold()):
            return choice
    raise DataError(f"this cannot be {shown(value)}{suggest(str(value), typing.get_args(kind))}")


def _curve(value: object, _: object) -> Curve:
    """A list of pairs, or one number for a level curve."""
    if isinstance(value, int | float):
        return Curve({0: value})
    if not isinstance(value, list) or not all(isinstance(it, list) and len(it) == 2 for it in value):
        raise DataError(f"expected a curve such as [[0, 1], [100, 0.5]], not {shown(value)}")
    return Curve(value)


def _list_hook(kind: Any, converter: cattrs.Converter) -> Any:
    item, *others = typing.get_args(kind)
    length = None if others == [Ellipsis] else 1 + len(others)
    structure = converter.get_structure_hook(list[item])  # type: ignore[valid-type]

    def hook(value: object, _: object) -> object:
        if item is str and isinstance(value, str):
            value = [value]
        if not isinstance(value, list):
            hint = "; write its heading with double brackets" if isinstance(value, dict) else ""
            raise DataError(f"expected a list, not {shown(value)}{hint if attrs.has(item) else ''}")
        if length not in (None, len(value)):
            raise DataError(f"expected a list of {length}, not of {len(value)}")
        return tuple(structure(value, list[item]))  # type: ignore[valid-type]

    return hook


def _mapping_hook(kind: Any, converter: cattrs.Converter) -> Any:
    structure = make_mapping_structure_fn(kind, converter)
    of_scalars = typing.get_args(kind)[1] in _WANTED

    def hook(value: object, _: object) -> object:
        if not isinstance(value, dict):
            raise DataError(f"expected a table of names, not {shown(value)}")
        return structure(dict(_flattened(value)) if of_scalars else value, kind)

    return hook


def _flattened(table: dict[str, Any]) -> Iterator[tuple[str, object]]:
    """To TOML, `Data.Damage = 5` is a table in a table. To the user it is one name."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from ((f"{key}.{rest}", inner) for rest, inner in _flattened(value))
        else:
            yield key, value


def _table_hook(kind: Any, converter: cattrs.Converter) -> Any:
    """Fields are structured as they are met: most of a step's fifty keys are in no given file."""
    given = [field for field in attrs.fields(kind) if field.init]
    declared = typing.get_type_hints(kind)
    hints = {it.name: _unless_none(declared[it.name]) for it in given if declared[it.name] is not Place}
    required = [field.name for field in given if field.default is attrs.NOTHING]
    shorthand = getattr(kind, "shorthand", None)

    def hook(value: object, _: object) -> object:
        if shorthand is not None and isinstance(value, str):
            value = {shorthand: value}
        if not isinstance(value, dict):
            raise DataError(f"expected a table, not {shown(value)}")
        for key in value:
            if key not in hints:
                raise FieldError(key, f"unknown key{_nearest_key(key, kind, list(hints))}")
        for key in required:
            if key not in value:
                raise DataError(f"the key {key!r} is missing")
        fields = {}
        for key, item in value.items():
            try:
                fields[key] = converter.structure(item, hints[key])
            except (cattrs.BaseValidationError, GasError) as error:
                error.add_note(cattrs.AttributeValidationNote(f"in {key}", key, hints[key]))
                raise ClassValidationError(kind.__name__, [error], kind) from None
        return kind(**fields)

    return hook


def _nearest_key(key: str, kind: type, keys: list[str]) -> str:
    if _CONFUSED.get(key) in keys:
        return f"; did you mean {_CONFUSED[key]!r}?"
    outermost: Any = _outermost.get()
    if kind is not outermost and attrs.has(outermost) and key in attrs.fields_dict(outermost):
        return " here; put it at the top of the file, above every [heading]"
    return suggest(key, keys) or "; choose from " + ", ".join(keys)


def _unless_none(hint: Any) -> Any:
    if typing.get_origin(hint) in (typing.Union, UnionType):
        return next(part for part in typing.get_args(hint) if part is not NoneType)
    return hint
