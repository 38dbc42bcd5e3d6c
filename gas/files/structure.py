"""From plain tables to attrs classes. Each mistake is blamed on its key."""

from __future__ import annotations

import functools
import math
import typing
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar

import attrs
import cattrs
from cattrs.errors import ClassValidationError, IterableValidationError
from cattrs.gen import make_mapping_structure_fn

from gas._base.curves import Curve
from gas._base.errors import DataError, DefinitionError, FieldError, GasError, suggest
from gas.files.places import Place

T = TypeVar("T")

_WANTED = {str: "text in quotes", bool: "true or false", int: "a whole number", float: "a number"}
_READABLE = "use a number, str, bool, Literal, enum, Curve or attrs class, or a tuple or dict of one of those"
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
    for kind in (*_WANTED, Enum):  # a StrEnum is found under `str`, so one hook serves both
        converter.register_structure_hook(kind, _scalar)
    converter.register_structure_hook_func(_is_a(Literal), _choice)
    converter.register_structure_hook_factory(_is_a(tuple), lambda kind: _list_hook(kind, converter))
    converter.register_structure_hook_factory(_is_a(dict), lambda kind: _mapping_hook(kind, converter))
    converter.register_structure_hook_factory(attrs.has, lambda kind: _table_hook(kind, converter))
    converter.register_structure_hook_func(lambda kind: kind is Curve, _curve)
    return converter


def _is_a(origin: object) -> Callable[[object], bool]:
    return lambda hint: typing.get_origin(hint) is origin


def _is_enum(hint: object) -> bool:
    return isinstance(hint, type) and issubclass(hint, Enum)


def _is_readable(hint: Any) -> bool:
    """Whether a hook above checks it. cattrs would make something of many other types, but not with care."""
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is tuple:
        return len(set(parts) - {Ellipsis}) == 1 and _is_readable(parts[0])
    if origin is dict:
        return all(map(_is_readable, parts))
    return origin is Literal or hint in (*_WANTED, Curve, Any) or _is_enum(hint) or attrs.has(hint)


def _scalar(value: object, kind: type[Any]) -> object:
    if _is_enum(kind):
        return _member(value, kind)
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
        same = value == choice and isinstance(value, bool) == isinstance(choice, bool)
        if same or (isinstance(value, str) and value.casefold() == str(choice).casefold()):
            return choice
    raise DataError(f"this cannot be {shown(value)}{suggest(str(value), map(str, typing.get_args(kind)))}")


def _member(value: object, kind: type[Enum]) -> Enum:
    """By its name, in any letter case."""
    for name, member in kind.__members__.items():
        if isinstance(value, str) and value.casefold() == name.casefold():
            return member
    raise DataError(f"this cannot be {shown(value)}{suggest(str(value), kind.__members__)}")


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
    try:
        declared = typing.get_type_hints(kind)
    except NameError as error:
        raise DefinitionError(
            f"a file cannot fill {kind.__name__}, whose types are not all known: {error}"
        ) from None
    annotated = {it.alias: declared.get(it.name, it.type or Any) for it in given}
    hints = {key: _unless_none(hint) for key, hint in annotated.items() if hint is not Place}
    unreadable = {key for key, hint in hints.items() if not _is_readable(hint)}
    required = [field.alias for field in given if field.default is attrs.NOTHING]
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
                if key in unreadable:
                    raise DefinitionError(f"a file cannot fill a field of the type {hints[key]}; {_READABLE}")
                fields[key] = converter.structure(item, hints[key])
            except (cattrs.BaseValidationError, GasError) as error:
                error.add_note(cattrs.AttributeValidationNote(f"in {key}", key, hints[key]))
                raise ClassValidationError(kind.__name__, [error], kind) from None
        try:
            return kind(**fields)
        except ValueError as error:
            if isinstance(error, GasError):
                raise
            raise DataError(
                str(error.args[0] if error.args else error)
            ) from None  # from a validator of attrs

    return hook


def _nearest_key(key: str, kind: type, keys: list[str]) -> str:
    if _CONFUSED.get(key) in keys:
        return f"; did you mean {_CONFUSED[key]!r}?"
    outermost: Any = _outermost.get()
    if kind is not outermost and attrs.has(outermost) and key in attrs.fields_dict(outermost):
        return " here; put it at the top of the file, above every [heading]"
    return suggest(key, keys) or "; choose from " + ", ".join(keys)


def _unless_none(hint: Any) -> Any:
    parts = [part for part in typing.get_args(hint) if part is not NoneType]
    return parts[0] if typing.get_origin(hint) in (typing.Union, UnionType) and len(parts) == 1 else hint
