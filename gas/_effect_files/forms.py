"""The ways in which a value can be written in a file of effects.

A form both reads a value and gives its JSON Schema, so the two cannot drift apart. `derive` picks the form for a type.
The schema is of draft 4, the newest that Taplo promises to read.
"""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import Any, Literal, NamedTuple, TypeAlias, get_args, get_origin

import attrs

from gas._base.errors import DefinitionError, FieldError, FileError, nearest, suggest
from gas._definitions.effect import INFINITE
from gas._definitions.tag import Tag
from gas._effect_files.names import Names
from gas.files.places import Place
from gas.files.structure import cause_of, shown, structure

Schema: TypeAlias = dict[str, Any]

MAX_NESTING = 32
"""How many tables and lists a value may be inside."""
_JSON_TYPES: dict[type, Schema] = {
    str: {"type": "string"},
    bool: {"type": "boolean"},
    float: {"type": "number"},
    int: {"type": "number", "multipleOf": 1},  # 3.0 is read as 3, but is no "integer" in draft 4
}


class Form:
    wanted = "text in quotes"
    """What it expects, in an error's words."""

    def has_shape(self, value: object) -> bool:
        """Whether the value is of the right TOML type: text, a number, a list or a table."""
        return isinstance(value, str)

    def read(self, value: Any, place: Place, names: Names) -> Any:
        if not self.has_shape(value):
            raise place.error(f"expected {self.wanted}, not {shown(value)}")
        if len(place._keys) > MAX_NESTING:
            raise place.error("this is nested too deeply")
        return self._read(value, place, names)

    def _read(self, value: Any, place: Place, names: Names) -> Any:
        raise NotImplementedError

    def schema(self, definitions: dict[str, Schema]) -> Schema:
        """A table adds its schema to `definitions`, and gives a reference to it."""
        return {"type": "string"}


@attrs.frozen
class Plain(Form):
    """What any data file can hold: a number, text, a flag, one of some words, or a fixed list of those."""

    hint: Any

    @property
    def wanted(self) -> str:  # type: ignore[override]
        return {int: "a number", float: "a number", bool: "true or false"}.get(self.hint, Form.wanted)

    def has_shape(self, value: object) -> bool:
        if self.hint in (int, float, bool):
            return type(value) in ((bool,) if self.hint is bool else (int, float))
        return isinstance(value, {tuple: list, dict: dict}.get(get_origin(self.hint), str))

    def read(self, value: Any, place: Place, names: Names) -> Any:
        return structure(value, self.hint, place)

    def schema(self, definitions: dict[str, Schema]) -> Schema:
        origin, parts = get_origin(self.hint), get_args(self.hint)
        if origin is Literal:
            return _words(parts)
        if origin is tuple:
            items = Plain(parts[0]).schema(definitions)
            return {"type": "array", "items": items, "minItems": len(parts), "maxItems": len(parts)}
        if isinstance(self.hint, type) and issubclass(self.hint, Enum):
            return _words(self.hint.__members__)
        return _JSON_TYPES.get(self.hint, {})


def _words(words: Iterable[str]) -> Schema:
    """An editor offers the `enum`. The pattern lets a word be in any letter case, as the reader does."""
    any_case = (re.sub("[a-z]", lambda it: f"[{it[0]}{it[0].upper()}]", word.lower()) for word in words)
    return {"anyOf": [{"enum": list(words)}, {"type": "string", "pattern": f"^({'|'.join(any_case)})$"}]}


class TagName(Form):
    wanted = "a tag in quotes"

    def _read(self, value: Any, place: Place, names: Names) -> Any:
        with place:
            return Tag(value)


class EffectName(Form):
    wanted = "an effect's name"

    def _read(self, value: Any, place: Place, names: Names) -> Any:
        return names.effect(value, place)


@attrs.frozen
class Name(Form):
    """The name of something that is defined in Python."""

    what: str
    fits: Callable[[Any], bool]

    @property
    def wanted(self) -> str:  # type: ignore[override]
        return f"the {self.what}'s name"

    def _read(self, value: Any, place: Place, names: Names) -> Any:
        return names.find(self.what, value, self.fits, place)


@attrs.frozen
class Duration(Form):
    """A magnitude, or "infinite", or TOML's own `inf`."""

    magnitude: Form

    def read(self, value: Any, place: Place, names: Names) -> Any:
        if value == math.inf or (isinstance(value, str) and value.casefold() == "infinite"):
            return INFINITE
        if isinstance(value, str) and not names.has(value) and nearest(value, ["infinite", "inf", "forever"]):
            raise place.error(f"this cannot be {shown(value)}; did you mean 'infinite'?")
        return self.magnitude.read(value, place, names)

    def schema(self, definitions: dict[str, Schema]) -> Schema:
        return {"anyOf": [{"enum": ["infinite"]}, self.magnitude.schema(definitions)]}


@attrs.frozen
class ListOf(Form):
    """If an item can be text, one text alone stands for a list of it."""

    item: Form
    make: Callable[[Iterable[Any]], object] = tuple
    wanted = "a list"

    def has_shape(self, value: object) -> bool:
        return isinstance(value, list) or (isinstance(value, str) and self.item.has_shape(value))

    def read(self, value: Any, place: Place, names: Names) -> Any:
        if isinstance(value, dict) and self.item.has_shape(value):
            raise place.error(
                "expected a list, not a table; write its heading with double brackets, or put it in [ ]"
            )
        return super().read(value, place, names)

    def _read(self, value: Any, place: Place, names: Names) -> Any:
        if isinstance(value, str):
            return self.make([self.item.read(value, place, names)])
        return self.make([self.item.read(it, place / number, names) for number, it in enumerate(value)])

    def schema(self, definitions: dict[str, Schema]) -> Schema:
        listed = {"type": "array", "items": self.item.schema(definitions)}
        return {"anyOf": [listed, {"type": "string"}]} if self.item.has_shape("") else listed


class Key(NamedTuple):
    argument: str
    form: Form
    default: object
    """`attrs.NOTHING` if the key is required."""


@attrs.frozen(slots=False, eq=False)
class Table(Form):
    """A class, with a key for each of its arguments."""

    kind: type
    find_keys: Callable[[], Mapping[str, Key]]
    """It is called late, since a class can hold itself."""
    make: Callable[[dict[str, Any], Place, Names], object]
    shorthand: str | None = None
    """A key whose value can be written alone, in place of the table."""

    @functools.cached_property
    def keys(self) -> Mapping[str, Key]:
        return self.find_keys()

    @property
    def required(self) -> list[str]:
        return [name for name, key in self.keys.items() if key.default is attrs.NOTHING]

    @property
    def wanted(self) -> str:  # type: ignore[override]
        return f"{self.keys[self.shorthand].form.wanted} or a table" if self.shorthand else "a table"

    def has_shape(self, value: object) -> bool:
        return isinstance(value, dict) or bool(
            self.shorthand and self.keys[self.shorthand].form.has_shape(value)
        )

    def _read(self, value: Any, place: Place, names: Names) -> Any:
        table: dict[Any, Any] = value if isinstance(value, dict) else {self.shorthand: value}
        places = {key: place / key if table is value else place for key in table}
        for key in table:
            if key not in self.keys:
                hint = suggest(key, self.keys) or "; choose from " + ", ".join(self.keys)
                raise places[key].error(f"unknown key{hint}")
        for key in self.required:
            if key not in table:
                raise place.error(f"the key {key!r} is missing")
        arguments = {
            self.keys[key].argument: self.keys[key].form.read(it, places[key], names)
            for key, it in table.items()
        }
        try:
            return self.make(arguments, place, names)
        except FileError:
            raise
        except FieldError as error:
            raise (place / error.field).error(error.cause) from None
        except Exception as error:  # a game's own validators may raise anything
            # A class words its errors for Python. The first key that one mentions, outside quotes, is blamed.
            cause = cause_of(error).replace("gas.INFINITE", '"infinite"')
            words = re.findall(r"\w+", re.sub(r"(?<!\w)'[^']*'", "", cause))
            raise next((places[it] for it in words if it in places), place).error(cause) from None

    def schema(self, definitions: dict[str, Schema]) -> Schema:
        name = self.kind.__name__
        if name not in definitions:
            summary = (self.kind.__doc__ or name).partition("\n\n")[0]
            table = definitions[name] = {"description": " ".join(summary.split()), "type": "object"}
            table["properties"] = {
                word: key.form.schema(definitions) | _default(key) for word, key in self.keys.items()
            }
            table |= {"required": self.required} if self.required else {}
            table["additionalProperties"] = False
        reference = {"$ref": f"#/definitions/{name}"}
        if self.shorthand is None:
            return reference
        return {"anyOf": [self.keys[self.shorthand].form.schema(definitions), reference]}


def _default(key: Key) -> Schema:
    return {"default": key.default} if isinstance(key.default, str | int | float) else {}


@attrs.frozen
class Either(Form):
    """The first form of the value's shape. Tables are told apart by their required keys."""

    forms: tuple[Form, ...]
    name: str | None = None
    """Its name in the schema, if it is used too often to be repeated."""

    @property
    def wanted(self) -> str:  # type: ignore[override]
        *first, last = dict.fromkeys(part for it in self.forms for part in re.split(", | or ", it.wanted))
        return f"{', '.join(first)} or {last}" if first else last

    def has_shape(self, value: object) -> bool:
        return any(form.has_shape(value) for form in self.forms)

    def _read(self, value: Any, place: Place, names: Names) -> Any:
        forms = [form for form in self.forms if form.has_shape(value)]
        tables = [form for form in forms if isinstance(form, Table)]
        if isinstance(value, dict) and len(tables) > 1:
            forms = [it for it in tables if not value.keys().isdisjoint(it.required)]
        if forms:
            return forms[0].read(value, place, names)
        known = [key for it in tables for key in it.keys]
        for key in value:
            if key not in known and nearest(key, known):
                raise (place / key).error(f"unknown key{suggest(key, known)}")
        raise place.error("this needs one of the keys " + ", ".join(it.required[0] for it in tables))

    def schema(self, definitions: dict[str, Schema]) -> Schema:
        parts = [form.schema(definitions) for form in self.forms]
        schema = {"anyOf": [it for part in parts for it in part.get("anyOf", [part])]}
        if self.name is None:
            return schema
        definitions[self.name] = schema
        return {"$ref": f"#/definitions/{self.name}"}


@attrs.frozen
class Subclass(Form):
    """An instance of a game's own subclass: `{ type = "Knockback", force = 3 }`, or a name.

    A name is that of a variable, or of a class that needs no arguments.
    """

    base: type
    table_of: Callable[[type], Form]
    wanted = "a variable's name or a table"

    def has_shape(self, value: object) -> bool:
        return isinstance(value, str | dict)

    def _read(self, value: Any, place: Place, names: Names) -> Any:
        what = self.base.__name__
        if isinstance(value, str):
            found = names.find(
                what, value, lambda it: isinstance(it, self.base) or self._is_subclass(it), place
            )
            return self.table_of(found).read({}, place, names) if isinstance(found, type) else found
        if "type" not in value:
            raise place.error(f"the key 'type' is missing; it names an attrs class that extends {what}")
        kind = Name(f"{what} class", self._is_subclass).read(value["type"], place / "type", names)
        return self.table_of(kind).read({key: it for key, it in value.items() if key != "type"}, place, names)

    def _is_subclass(self, value: object) -> bool:
        return isinstance(value, type) and attrs.has(value) and issubclass(value, self.base)

    def schema(self, definitions: dict[str, Schema]) -> Schema:
        table = {"type": "object", "properties": {"type": {"type": "string"}}, "required": ["type"]}
        return {"anyOf": [{"type": "string"}, table]}


@attrs.frozen
class Unwritable(Form):
    """A type for which there is no form. That is an error only in a file that gives its key."""

    hint: Any

    def read(self, value: Any, place: Place, names: Names) -> Any:
        raise place.error(f"a file cannot fill a field of the type {self.hint}")

    def schema(self, definitions: dict[str, Schema]) -> Schema:
        raise DefinitionError(
            f"a file cannot fill a field of the type {self.hint}; give it a form in `form_of`"
        )
