"""From a type to the form in which it is written.

An attrs class is a table of its arguments, so a new argument of `Effect`, or of a class that it holds, can be written
at once if its type is made of those below.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import attrs

from gas._base.curves import Curve
from gas._base.errors import DefinitionError
from gas._definitions.attributes import Attribute
from gas._definitions.effect import Effect, GrantedAbility
from gas._definitions.magnitudes import Calculation, Magnitude, SetByCaller
from gas._definitions.modifiers import Execution
from gas._definitions.tag import Tag
from gas._definitions.tag_query import TagQuery
from gas._effect_files import forms
from gas._effect_files.forms import Either, Form, Key, ListOf, Name, Table
from gas._effect_files.names import Names, is_function
from gas._effect_files.stand_ins import Adjustment, CurveRow, InlineCurve, Query, StandIn
from gas.files.places import Place
from gas.files.structure import can_read

_FIRST_KEYS: dict[type, str] = {
    SetByCaller: "set_by_caller",
    Calculation: "calculation",
    Execution: "execution",
}
"""A file does not spell the class, so the key of its first argument does."""
_SHORTHANDS: dict[type, str] = {
    GrantedAbility: "ability",
    Calculation: "calculation",
    Execution: "execution",
    InlineCurve: "curve",
}


def form_of(hint: Any) -> Form:
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return _union([it for it in parts if it is not NoneType])
    if origin in (frozenset, list) or (origin is tuple and Ellipsis in parts):
        return ListOf(form_of(parts[0]), origin)
    if origin is Callable:
        return Name("function", is_function)
    if origin is type:
        return Name(parts[0].__name__.lower(), lambda it: isinstance(it, type) and issubclass(it, parts[0]))
    if hint is Tag:
        return forms.TagName()
    if hint is Effect:
        return forms.EffectName()
    if hint is Attribute:
        return Name("attribute", lambda it: isinstance(it, Attribute))
    if hint is Curve:
        return Either((table_of(InlineCurve), table_of(CurveRow)))
    if hint is TagQuery:  # a field's converter says whether plain tags mean all of them, or any
        return Either((ListOf(forms.TagName()), table_of(Query)), "Tags")
    if isinstance(hint, type) and attrs.has(hint) and attrs.fields(hint):
        return table_of(hint)
    if can_read(hint) and not attrs.has(hint):
        return forms.Plain(hint)
    if isinstance(hint, type) and hint.__module__ != "builtins":
        return forms.Subclass(hint, table_of)
    return forms.Unwritable(hint)


def _union(hints: list[Any]) -> Form:
    if len(hints) == 1:
        return form_of(hints[0])
    flat = (it for form in map(form_of, hints) for it in (form.forms if isinstance(form, Either) else [form]))
    return Either(tuple(flat), "Magnitude" if set(hints) == set(get_args(Magnitude)) else None)


@functools.lru_cache(maxsize=64)
def table_of(kind: type) -> Table:
    shorthand = _SHORTHANDS.get(kind, getattr(kind, "shorthand", None))
    return Table(kind, functools.partial(_keys_of, kind), functools.partial(_make, kind), shorthand)


def _keys_of(kind: Any) -> dict[str, Key]:
    keys: dict[str, Key] = {}
    for field in attrs.fields(kind):
        if field.init and not _is_place(kind, field) and (kind, field.name) != (Effect, "name"):
            word = field.alias if keys else _FIRST_KEYS.get(kind, field.alias)
            keys[word] = Key(field.alias, _form_of_field(kind, field), field.default)
    return keys


def _form_of_field(kind: type, field: Any) -> Form:
    if (kind, field.name) == (Effect, "duration"):
        return forms.Duration(form_of(Magnitude))
    if (kind, field.name) == (Execution, "adjustments"):
        return ListOf(table_of(Adjustment))
    if kind in (Calculation, Execution) and field.name == "function":
        return Name(_FIRST_KEYS[kind], lambda it: isinstance(it, kind) or is_function(it))
    try:
        return form_of(_hint_of(kind, field))
    except NameError:
        return forms.Unwritable(field.type)


def _hint_of(kind: type, field: Any) -> Any:
    """A module may import a class only for type checkers, so gas's public names are looked in too."""
    bases = (base for base in kind.__mro__ if attrs.has(base))
    home = next(
        base for base in bases if any(it.name == field.name and not it.inherited for it in attrs.fields(base))
    )
    known = vars(sys.modules["gas"]) | {"Place": Place} | vars(sys.modules.get(home.__module__, sys))
    return get_type_hints(SimpleNamespace(__annotations__={"it": field.type or Any}), known, {})["it"]


def _is_place(kind: type, field: Any) -> bool:
    """Such a field is no key. It is given the table's place."""
    return field.name == "place" and _hint_of(kind, field) in (Place, Place | None)


@functools.lru_cache(maxsize=64)
def _takes_place(kind: Any) -> bool:
    return any(_is_place(kind, field) for field in attrs.fields(kind))


def _make(kind: Any, arguments: dict[str, Any], place: Place, names: Names) -> object:
    if _takes_place(kind):
        arguments["place"] = place
    if kind is Effect:
        return Effect(str(place._keys[-1]), **arguments)
    if kind in (Calculation, Execution):
        code, adjustments = arguments.pop("function"), arguments.pop("adjustments", ())
        if isinstance(code, kind) and code.captures and "captures" in arguments:
            raise DefinitionError("its decorator gives its captures already")
        made: Any = attrs.evolve(code, **arguments) if isinstance(code, kind) else kind(code, **arguments)
        for adjustment in adjustments:
            made = adjustment.applied_to(made)
        return made
    made = kind(**arguments)
    return made.resolve(names) if isinstance(made, StandIn) else made
