"""A game's values as plain data for msgpack, and back. Types are found in a catalog, and nowhere else."""

from __future__ import annotations

import math
import reprlib
import threading
import typing
from collections.abc import Callable
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, Union

import attrs
import msgpack

from gas._base.errors import DataError, GasError, UsageError
from gas._core.abilities.ability import Ability
from gas._core.catalog import Catalog, Kind, identify
from gas._core.cues.reports import SeenWith
from gas._core.effects.spec import Context
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet, Member
from gas._definitions.effect import Effect
from gas._definitions.tag import Tag

MAX_NESTING = 16
NOBODY = 0
"""An id that no actor has."""

_TUPLE, _LIST, _SET, _DICT, _ACTOR, _TAG, _OBJECT, _ENUM, _DEFINITION, _CONTEXT = range(10)
_NO_CONTEXT = [None] * len(attrs.fields(Context))
_COLLECTIONS: dict[int, Callable[[Any], object]] = {_TUPLE: tuple, _LIST: list, _SET: frozenset}
_KINDS: tuple[Kind, ...] = typing.get_args(Kind)

MALFORMED = (TypeError, ValueError, LookupError, AttributeError, OverflowError, RecursionError)
"""What reading well-formed msgpack of the wrong shape can raise."""


def unpack(data: bytes, maps: Literal["any", "names", "none"] = "any") -> Any:
    """Read one msgpack value. No container can claim more items than there are bytes.

    Keys other than strings can be chosen to hash alike, which is slow, so a stranger's `maps` are limited.
    """
    try:
        most = 0 if maps == "none" else -1
        return msgpack.unpackb(
            data, use_list=False, strict_map_key=maps != "any", max_map_len=most, max_ext_len=0
        )
    except (*MALFORMED, msgpack.UnpackException) as error:
        raise DataError(f"not valid msgpack ({str(error) or type(error).__name__})") from None


class _Packers(threading.local):
    """Making a packer takes longer than packing most messages."""

    def __init__(self) -> None:
        self.pack: Callable[[object], bytes] = msgpack.Packer().pack


_packers = _Packers()


def pack(value: object) -> bytes:
    return _packers.pack(value)


def expect(value: Any, *kinds: type) -> Any:
    """Pass a plain value of exactly one of these types, if it is finite."""
    if type(value) not in kinds or (type(value) is float and not math.isfinite(value)):
        raise DataError(f"expected {kinds[0].__name__}, and found {str(value)[:40]!r}")
    return value


def short(number: float) -> float:
    """A whole number takes one to three bytes as an int, against nine as a float."""
    return int(number) if -1e9 < number < 1e9 and number == int(number) else number


class Codec:
    """Names are written in full and actors by id. Subclasses do either in another way."""

    shortens_contexts = False
    """Whether to leave out the fields of `Context` itself, where a subclass has none of them set."""

    def __init__(self, catalog: Catalog, actors: Callable[[Any], AbilitySystem | None]) -> None:
        self.catalog = catalog
        self.actor_in = actors
        """An actor that is gone, or was never here, reads as None."""
        self._hints: dict[type, dict[str, Any]] = {}
        self._fields: dict[type, tuple[str, list[str]]] = {}
        """For each attrs class that has been encoded, its name and those of its fields."""

    def name_out(self, name: str) -> object:
        return name

    def name_in(self, reference: object) -> str:
        name: str = expect(reference, str)
        return name

    def actor_out(self, actor: AbilitySystem) -> object:
        return actor.id

    def reference(self, actor: AbilitySystem) -> list[Any]:
        return [_ACTOR, self.actor_out(actor)]

    def stranger(self) -> AbilitySystem | None:
        """What stands for an unknown actor where there must be one. With None, that is an error."""
        return None

    def definition_out(self, definition: object) -> object:
        return self.name_out(identify(definition)[1])

    def definition_in(self, kind: Kind, reference: object) -> Any:
        return self.catalog.find(kind, self.name_in(reference))

    def encode(self, value: Any, depth: int = 0) -> object:
        kind = type(value)
        if depth > MAX_NESTING:
            raise UsageError(f"a value nested more than {MAX_NESTING} deep cannot be sent or saved")
        if value is None or kind is bool or kind is bytes or (kind is str and value.isascii()):
            return value
        if kind in self._fields:
            return self._encode_object(value, depth)
        if isinstance(value, AbilitySystem):
            return self.reference(value)
        if isinstance(value, Enum):
            return [_ENUM, self.name_out(self.catalog._admit(kind)), self.encode(value.value, depth + 1)]
        if isinstance(value, Tag):
            return [_TAG, str(value)]  # spelt out, as a client may have made it up, and numbered names stay
        if isinstance(value, str):
            if value.encode(errors="replace").decode() != value:
                raise UsageError(f"{value[:40]!r} cannot be sent or saved: it holds half of a surrogate pair")
            return str.__str__(value)
        if isinstance(value, int | float):
            if not (-(2**63) <= value < 2**64 if isinstance(value, int) else math.isfinite(value)):
                raise UsageError(f"{value} cannot be sent or saved: a number must be finite, and fit 64 bits")
            return int(value) if isinstance(value, int) else float(value)
        if kind is SeenWith:
            reference = self.reference(value.actor)
            reference.append(value.data)
            return reference
        if kind in (tuple, list, frozenset):
            items = [self.encode(item, depth + 1) for item in value]
            code = _TUPLE if kind is tuple else _LIST if kind is list else _SET
            return [code, *(sorted(items, key=repr) if kind is frozenset else items)]
        if isinstance(value, dict):
            return [_DICT, *(self.encode(part, depth + 1) for pair in value.items() for part in pair)]
        if isinstance(value, Effect | Member) or (
            isinstance(value, type) and issubclass(value, Ability | AttributeSet)
        ):
            value = value._original if isinstance(value, Member) else value
            return [_DEFINITION, _KINDS.index(identify(value)[0]), self.name_out(self.catalog._admit(value))]
        if attrs.has(kind):
            self._fields[kind] = self.catalog._admit(kind), [it.name for it in attrs.fields(kind) if it.init]
            return self._encode_object(value, depth)
        raise UsageError(
            f"a {kind.__name__} cannot be sent or saved; use numbers, strings, tuples, enums, actors "
            "and attrs classes"
        )

    def _encode_object(self, value: object, depth: int) -> list[object]:
        name, fields = self._fields[type(value)]
        number, encode, depth = self.name_out(name), self.encode, depth + 1
        parts = [None if (it := getattr(value, field)) is None else encode(it, depth) for field in fields]
        if self.shortens_contexts and isinstance(value, Context) and parts[: len(_NO_CONTEXT)] == _NO_CONTEXT:
            return [_CONTEXT, number, *parts[len(_NO_CONTEXT) :]]
        return [_OBJECT, number, *parts]

    def decode(self, data: object) -> Any:
        try:
            return self._decode(data, 0)
        except GasError as error:
            raise DataError(str(error)) from None
        except Exception as error:  # a game's own validators run here, and may raise anything
            raise DataError(f"a malformed value ({type(error).__name__}: {str(error)[:80]})") from None

    def _decode(self, data: Any, depth: int) -> Any:
        if depth > MAX_NESTING:
            raise DataError(f"a value is nested more than {MAX_NESTING} deep")
        if not isinstance(data, tuple | list):
            return expect(data, str, float, int, bool, bytes, NoneType)
        code, *parts = data
        if code == _ACTOR:
            actor = self.actor_in(parts[0])
            if len(parts) == 1:
                return actor
            return None if actor is None or parts[1] is None else SeenWith(actor, parts[1])
        if code == _CONTEXT:
            code, parts = _OBJECT, [parts[0], *_NO_CONTEXT, *parts[1:]]
        if code == _TAG:
            return Tag(expect(parts[0], str))
        if code == _DEFINITION:
            return self.definition_in(_KINDS[parts[0]], parts[1])
        kind = self.definition_in("type", parts.pop(0)) if code in (_OBJECT, _ENUM) else None
        items = [self._decode(part, depth + 1) for part in parts]
        if code == _DICT:
            return dict(zip(items[::2], items[1::2], strict=True))
        if kind is None:  # a save reads a value of a dropped type as None
            return None if code in (_OBJECT, _ENUM) else _COLLECTIONS[code](items)
        return kind(items[0]) if issubclass(kind, Enum) else self._build(kind, items)

    def _build(self, kind: Any, items: list[Any]) -> object:
        """Fields that were added to a class since its value was stored take their defaults."""
        if kind not in self._hints:
            self._hints[kind] = self._read_hints(kind)
        fields = [field for field in attrs.fields(kind) if field.init]
        if len(items) > len(fields):
            raise DataError(f"{kind.__name__} has {len(fields)} fields, and was given {len(items)}")
        for index, (field, item) in enumerate(zip(fields, items, strict=False)):
            hint = self._hints[kind].get(field.name, Any)
            if item is None and hint is AbilitySystem and (stranger := self.stranger()) is not None:
                items[index] = stranger
            elif not conforms(item, hint):
                items[index] = _without_gone_actors(item, hint, f"{kind.__name__}.{field.name}")
        return kind(**{field.alias: item for field, item in zip(fields, items, strict=False)})

    def _read_hints(self, kind: type) -> dict[str, Any]:
        """A hint may name what its module imports only for type checking. If it stays unknown, any will do."""
        known = {"AbilitySystem": AbilitySystem, "Ability": Ability, **self.catalog._named["type"]}
        for _ in attrs.fields(kind) * 4:
            try:
                return typing.get_type_hints(kind, localns=known)
            except NameError as error:
                known[str(error.name)] = Any
            except (TypeError, AttributeError):
                break
        return {}


def _without_gone_actors(value: object, hint: Any, place: str) -> object:
    """An actor that has gone reads as None. It drops out of a collection of actors, and anything else is an error."""
    if value is None and hint is SeenWith:
        return None
    if value is None and hint is AbilitySystem:
        raise DataError(f"{place} names an actor that has despawned")
    if isinstance(value, tuple | list | frozenset) and typing.get_args(hint)[:1] == (AbilitySystem,):
        left = type(value)(item for item in value if item is not None)
        if conforms(left, hint):
            return left
    raise DataError(f"{place} cannot be {reprlib.repr(value)}")


def conforms(value: object, hint: Any) -> bool:
    """Whether a decoded value has the type that its field declares."""
    if type(value) is hint:
        return True
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin in (Union, UnionType):
        return any(conforms(value, part) for part in parts)
    if origin is Literal:
        return value in parts
    if hint is float:
        return type(value) in (int, float)
    kind = origin or hint
    if hint is Any or not isinstance(kind, type) or getattr(kind, "_is_protocol", False):
        return True
    if not isinstance(value, kind):
        return False
    if isinstance(value, tuple) and origin is tuple and parts and parts[-1] is not Ellipsis:
        return len(value) == len(parts) and all(map(conforms, value, parts))
    if isinstance(value, dict) and len(parts) == 2:
        return all(conforms(key, parts[0]) and conforms(item, parts[1]) for key, item in value.items())
    if isinstance(value, tuple | list | frozenset) and parts:
        return all(conforms(item, parts[0]) for item in value)
    return True
