"""From plain tables to attrs classes. Each mistake is blamed on its key.

`Converter` reads every TOML value that has a declared type. cattrs picks a hook by that type. A hook for a list
or a table calls `read` on each part with the part's own place, so an error always knows its key.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator
from contextvars import ContextVar
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import attrs
import cattrs

from gas._base.curves import Curve
from gas._base.errors import DataError, FieldError, FileError, GasError, suggest
from gas.files.places import Place

T = TypeVar("T")

READER = "gas.reader"
"""In a field's metadata, a function to call in place of `Converter.read`."""
_WANTED = {str: "text in quotes", bool: "true or false", int: "a whole number", float: "a number"}
_READABLE = "use a number, str, bool, Literal, enum, Curve or attrs class, or a tuple or dict of one of those"
_SYNONYMS = {
    "steps": "step",
    "latency": "rtt",
    "ping": "rtt",
    "time": "at",
    "effect": "apply",
    "send_event": "event",
    "absent": "never",
    "mode": "replication",
}
"""Keys that a user may try, each with the right one, which is spelt too differently for `suggest` to find."""

_outermost: ContextVar[type | None] = ContextVar("outermost", default=None)
current_place: ContextVar[Place] = ContextVar("current_place")
"""Where the value that a hook is reading was written. cattrs gives a hook only the value and its type."""


def structure(data: object, kind: type[T], place: Place) -> T:
    """Make an attrs instance of a table that was found at a place in a file."""
    token = _outermost.set(kind)
    try:
        made: T = _FILES.read(data, kind, place)
        return made
    finally:
        _outermost.reset(token)


def can_read(hint: Any) -> bool:
    """Whether `structure` reads this type."""
    return _FILES.can_read(hint)


def shown(value: object) -> str:
    """A value from the file, short enough for a message."""
    if isinstance(value, dict | list | tuple):
        return "a table" if isinstance(value, dict) else "a list"
    if isinstance(value, int) and value.bit_length() > 64:
        return "a number this large"
    text = str(value).lower() if isinstance(value, bool) else str(value)
    text = text if len(text) <= 60 else text[:57] + "..."
    return repr(text) if isinstance(value, str) else text


class Converter(cattrs.BaseConverter):
    """By itself cattrs would read `"abc"` as three names and `true` as 1, so each hook checks first."""

    shorthands = True
    """Whether text can stand for a list of one or for a table, and a dotted key for one name."""

    def __init__(self) -> None:
        super().__init__()
        for kind in (*_WANTED, Enum):  # a StrEnum is found under `str`, so one hook serves both
            self.register_structure_hook(kind, _scalar)
        self.register_structure_hook_func(_is_a(Literal), lambda it, kind: _choice(it, get_args(kind)))
        self.register_structure_hook_func(_is_a(tuple), self._tuple)
        self.register_structure_hook_func(_is_a(dict), self._mapping)
        self.register_structure_hook_factory(attrs.has, self._table_hook)
        self.register_structure_hook_func(lambda kind: kind is Curve, _curve)

    def read(self, value: object, kind: Any, place: Place) -> Any:
        """A `DataError` from a hook becomes a `FileError` at this place."""
        token = current_place.set(place)
        try:
            return self.structure(value, kind)
        except FileError:
            raise
        except DataError as error:
            raise place.error(str(error)) from None
        finally:
            current_place.reset(token)

    def field_types(self, kind: Any) -> dict[str, Any]:
        """The type of each key that a table of this class may have."""
        try:
            declared = get_type_hints(kind)
        except NameError as error:
            cause = f"a file cannot fill {kind.__name__}, whose types are not all known: {error}"
            raise DataError(cause) from None
        hints = {it.alias: declared.get(it.name, it.type or Any) for it in attrs.fields(kind) if it.init}
        return {key: _unless_none(hint) for key, hint in hints.items() if hint is not Place}

    def can_read(self, hint: Any) -> bool:
        """Whether one of these hooks reads the type. cattrs would convert many others, but without checking them."""
        origin, parts = get_origin(hint), get_args(hint)
        if origin is tuple:
            return len(set(parts) - {Ellipsis}) == 1 and self.can_read(parts[0])
        if origin is dict:
            return all(map(self.can_read, parts))
        return origin is Literal or hint in (*_WANTED, Curve, Any) or _is_enum(hint) or attrs.has(hint)

    def _tuple(self, value: object, kind: Any) -> tuple[Any, ...]:
        hints, place = get_args(kind), current_place.get()
        if self.shorthands and hints[0] is str and isinstance(value, str):
            value = [value]
        if not isinstance(value, list | tuple):
            hint = "; write its heading with double brackets" if isinstance(value, dict) else ""
            raise DataError(f"expected a list, not {shown(value)}{hint if attrs.has(hints[0]) else ''}")
        if Ellipsis in hints:
            hints = hints[:1] * len(value)
        if len(hints) != len(value):
            raise DataError(f"expected a list of {len(hints)}, not of {len(value)}")
        return tuple(self.read(it, hints[number], place / number) for number, it in enumerate(value))

    def _mapping(self, value: object, kind: Any) -> dict[Any, Any]:
        (names, items), place = get_args(kind), current_place.get()
        if not isinstance(value, dict):
            raise DataError(f"expected a table of names, not {shown(value)}")
        pairs = dict(_flattened(value)) if self.shorthands and items in _WANTED else value
        return {
            self.read(key, names, place / key): self.read(it, items, place / key) for key, it in pairs.items()
        }

    def _table_hook(self, kind: Any) -> Any:
        """Make the hook for an attrs class. A field's own hook is looked up only when a file gives that key."""
        hints = self.field_types(kind)
        required = [it.alias for it in attrs.fields(kind) if it.init and it.default is attrs.NOTHING]
        shorthand = getattr(kind, "shorthand", None) if self.shorthands else None
        readers = {it.alias: it.metadata[READER] for it in attrs.fields(kind) if READER in it.metadata}
        unreadable = {key for key, hint in hints.items() if key not in readers and not self.can_read(hint)}

        def hook(value: object, _: object) -> object:
            place, fields = current_place.get(), {}
            if shorthand is not None and isinstance(value, str):
                value = {shorthand: value}
            if not isinstance(value, dict):
                raise DataError(f"expected a table, not {shown(value)}")
            for key in value:
                if key not in hints:
                    raise (place / key).error(f"unknown key{_nearest_key(key, kind, list(hints))}")
            for key in required:
                if key not in value:
                    raise DataError(f"the key {key!r} is missing")
            for key, item in value.items():
                if key in unreadable:
                    cause = f"a file cannot fill a field of the type {hints[key]}; {_READABLE}"
                    raise (place / key).error(cause)
                reader = readers.get(key, self.read)
                fields[key] = reader(item, hints[key], place / key)
            try:
                return kind(**fields)
            except FieldError as error:
                raise (place / error.field).error(error.cause) from None
            except Exception as error:  # a game's own validators may raise anything
                raise place.error(cause_of(error)) from error

        return hook


def cause_of(error: Exception) -> str:
    """What a class's own checks raised, as the cause in a file's error."""
    if isinstance(error, GasError):
        return str(error)
    text = str(error.args[0] if error.args else error)  # attrs' validators put the field and value after it
    return text if isinstance(error, ValueError) else f"{type(error).__name__}: {text}"


def _is_a(origin: object) -> Callable[[object], bool]:
    return lambda hint: get_origin(hint) is origin


def _is_enum(hint: object) -> bool:
    return isinstance(hint, type) and issubclass(hint, Enum)


def _scalar(value: object, kind: type[Any]) -> object:
    if _is_enum(kind):
        return kind[_choice(value, kind.__members__)]
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise DataError("this number is too large")
    if kind is int and type(value) is float and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise DataError(f"expected {_WANTED[kind]}, not {shown(value)}")
    if isinstance(value, float) and not math.isfinite(value):
        raise DataError(f"expected a finite number, not {value}")
    return kind(value)


def _choice(value: object, choices: Collection[T]) -> T:
    """One of a `Literal`'s values, or of an enum's names. Letter case does not matter."""
    for choice in choices:
        same = value == choice and isinstance(value, bool) == isinstance(choice, bool)
        if same or (isinstance(value, str) and value.casefold() == str(choice).casefold()):
            return choice
    raise DataError(f"this cannot be {shown(value)}{suggest(str(value), map(str, choices))}")


def _curve(value: object, _: object) -> Curve:
    """A list of pairs, or one number for a constant curve."""
    pairs = [[0, value]] if isinstance(value, int | float) else value
    if not isinstance(pairs, list) or not all(isinstance(it, list) and len(it) == 2 for it in pairs):
        raise DataError(f"expected a curve such as [[0, 1], [100, 0.5]], not {shown(value)}")
    with current_place.get():
        return Curve(pairs)


def _flattened(table: dict[str, Any]) -> Iterator[tuple[str, object]]:
    """To TOML, `Data.Damage = 5` is a table in a table. To the user it is one name."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from ((f"{key}.{rest}", inner) for rest, inner in _flattened(value))
        else:
            yield key, value


def _nearest_key(key: str, kind: type, keys: list[str]) -> str:
    if _SYNONYMS.get(key) in keys:
        return f"; did you mean {_SYNONYMS[key]!r}?"
    outermost: Any = _outermost.get()
    if kind is not outermost and attrs.has(outermost) and key in attrs.fields_dict(outermost):
        return " here; put it at the top of the file, above every [heading]"
    return suggest(key, keys) or "; choose from " + ", ".join(keys)


def _unless_none(hint: Any) -> Any:
    parts = [part for part in get_args(hint) if part is not NoneType]
    return parts[0] if get_origin(hint) in (Union, UnionType) and len(parts) == 1 else hint


_FILES = Converter()
