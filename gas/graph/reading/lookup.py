"""What an attribute may be. No property or `__getattr__` of the game's is ever run."""

from __future__ import annotations

import ast
import functools
import inspect
import sys
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import TYPE_CHECKING, Any

import attrs

from gas._core.abilities.ability import Ability
from gas._definitions.attributes import Member
from gas._definitions.rules import OVERRIDABLE
from gas.graph.model import Line
from gas.graph.reading.frame import Frame, Scope
from gas.graph.reading.values import (
    ACTOR,
    COLLECTIONS,
    UNKNOWN,
    Arguments,
    Bound,
    Instance,
    Items,
    Known,
    Method,
    Super,
    Unknown,
    Value,
    Values,
    as_guess,
    union,
)
from gas.graph.sources import Source

if TYPE_CHECKING:
    from gas.graph.reading.reader import Reader

MAX_SUBCLASSES = 32
_MISSING: Any = object()
_ACTORS: dict[str, Values] = {"owner": (ACTOR,), "actor": (ACTOR,), "actors": (Items((ACTOR,)),)}
"""By gas's convention, what these attributes are on any object."""


class Lookup:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._contents = reader, reader.contents
        sources = reader.contents.sources.values()
        self._rebound = {name for it in sources for name in it.rebound}
        self._mutated = {name for it in sources for name in it.mutated}
        self._stored_names = {name for it in sources for _, name in it.own_stores}
        self._stored: dict[tuple[Value, str], Values] = {}
        self._subclasses: dict[type, list[type]] = defaultdict(list)
        self.methods: dict[str, list[tuple[type, FunctionType]]] = defaultdict(list)
        """The game's own, by name, without those that only gas calls."""
        for kind in reader.contents.classes:
            for base in kind.__mro__:
                self._subclasses[base].append(kind)
            for name, member in vars(kind).items():
                is_hook = name.startswith("__") or (name in OVERRIDABLE and issubclass(kind, Ability))
                if isinstance(member, FunctionType) and not is_hook:
                    self.methods[name].append((kind, member))

    def attribute(self, holders: Values, name: str, frame: Frame, line: Line) -> Values:
        return union([self._attribute(it, name, frame, line) for it in holders]) or UNKNOWN

    def with_changes(self, name: str, values: Values) -> Values:
        """A variable's value at import, and an unknown one if a function may change it later."""
        is_filled = name in self._mutated and any(
            isinstance(it, Items) or (isinstance(it, Known) and isinstance(it.value, COLLECTIONS))
            for it in values
        )
        return union([values, UNKNOWN]) if is_filled or name in self._rebound else values

    def typed(self, values: Values, annotation: ast.expr | None, frame: Frame) -> Values:
        """Let an annotation say what an unknown value is an instance of."""
        if annotation is None or Unknown() not in values:
            return values
        return union([[it for it in values if it != Unknown()], self._instances(annotation, frame)])

    def _instances(self, annotation: ast.expr, frame: Frame) -> Values:
        match annotation:
            case ast.BinOp(left=left, op=ast.BitOr(), right=right):
                return self._instances(left, frame) + self._instances(right, frame)
            case ast.Constant(value=None):
                return ()
            case ast.Name() | ast.Attribute():
                match frame.evaluate(annotation):
                    case (Known(type() as kind),) if not getattr(kind, "_is_protocol", False):
                        is_ours = kind.__module__.startswith("gas.") and not issubclass(kind, str)
                        if is_ours or kind in self._contents.classes:
                            return (Instance(kind),)
        return UNKNOWN

    def _attribute(self, holder: Value, name: str, frame: Frame, line: Line) -> Values:
        match holder:
            case Known(None):
                return ()
            case Known(ModuleType() as module):
                found = vars(module).get(name, _MISSING)
                return UNKNOWN if found is _MISSING else self.with_changes(name, (Known(found, line),))
            case Known(type() as kind):
                return self._of_class(holder, kind, kind.__mro__, name, frame, line)
            case Known(real):
                return self._of_object(holder, real, name, frame, line)
            case Instance(kind, exact):
                return self._of_instance(holder, kind, exact, name, frame, line)
            case Super(after, Instance(kind) | Known(type() as kind) as of) if after in kind.__mro__:
                return self._of_class(
                    of, kind, kind.__mro__[kind.__mro__.index(after) + 1 :], name, frame, line
                )
        return self._foreign(holder, name)

    def _foreign(self, holder: Value, name: str) -> Values:
        if name in _ACTORS:
            return _ACTORS[name]
        return (Method(name, holder),) if self._reader.may_matter(name) else UNKNOWN

    def _of_instance(
        self, holder: Value, kind: type, exact: bool, name: str, frame: Frame, line: Line
    ) -> Values:
        kinds = [kind] if exact else self._subclasses.get(kind, [kind])
        if kind not in self._contents.classes and hasattr(kind, name):
            return self._foreign(holder, name)
        if len(kinds) > MAX_SUBCLASSES:
            return self._foreign(Unknown(), name)
        found = []
        for each in kinds:
            instance = Instance(each, exact=True)
            stored = self._stores(instance, name) if name in self._stored_names else ()
            in_class = inspect.getattr_static(each, name, _MISSING)
            if _is_field(each, name) or (in_class is _MISSING and not stored):
                stored += self._declared(each, name) or self._foreign(instance, name)
            values = self.with_changes(name, stored)
            if in_class is not _MISSING and not _is_slot(in_class):
                values += self._of_class(instance, each, each.__mro__, name, frame, line)
            found.append(values if each is kind else as_guess(values))
        return union(found)

    def _of_object(self, holder: Known, real: object, name: str, frame: Frame, line: Line) -> Values:
        found = inspect.getattr_static(real, name, _MISSING)
        if _is_slot(found) or (isinstance(real, Enum) and name in ("name", "value")):
            found = getattr(real, name, None)
        elif found is _MISSING or found is inspect.getattr_static(type(real), name, _MISSING):
            return self._of_class(holder, type(real), type(real).__mro__, name, frame, line)
        stored = self._stores(Instance(type(real), exact=True), name) if name in self._stored_names else ()
        return self.with_changes(name, (Known(found, holder.line and line), *stored))

    def _of_class(
        self, holder: Value, kind: type, homes: tuple[type, ...], name: str, frame: Frame, line: Line
    ) -> Values:
        """An attribute that `holder`, a class or an instance, finds in one of `homes`."""
        home = next((it for it in homes if name in vars(it)), None)
        if (
            home is None
            or home in Ability.__mro__
            or not (home in self._contents.classes or _is_data(home, name))
        ):
            return self._foreign(holder, name)
        found = vars(home)[name]
        is_class = isinstance(holder, Known) and isinstance(holder.value, type)
        if isinstance(found, staticmethod):
            return (Known(found.__func__, line),)
        if isinstance(found, classmethod):
            return (Bound(Known(found.__func__, line), Arguments(((Known(kind, line),),))),)
        if is_class or not hasattr(type(found), "__get__"):
            return self.with_changes(name, (Known(found, line),))
        if isinstance(found, property | functools.cached_property):
            getter = found.fget if isinstance(found, property) else found.func
            return self._reader.call(Known(getter, line), Arguments(((holder,),)), frame, line)
        if callable(found) and not isinstance(found, Member):
            return (Bound(Known(found, line), Arguments(((holder,),))),)
        return UNKNOWN

    def _declared(self, kind: type, name: str) -> Values:
        """An instance of the type with which a class annotates the attribute, if that says anything."""
        for home, source, names in self._homes_of(kind):
            for node in (it for body in source.classes.get(home.__qualname__, ()) for it in body.body):
                if isinstance(node, ast.AnnAssign) and getattr(node.target, "id", "") == name:
                    found = self._instances(node.annotation, Frame(self._reader, Scope(source, names)))
                    return () if found == UNKNOWN else found
        return ()

    def _homes_of(self, kind: type) -> Iterator[tuple[type, Source, dict[str, Any]]]:
        """The game's own classes among it and its bases, each with its module's source and globals."""
        for home in kind.__mro__:
            module = sys.modules.get(home.__module__)
            if module is not None and (source := self._contents.modules.get(module)):
                yield home, source, vars(module)

    def _stores(self, instance: Instance, name: str) -> Values:
        """All that its methods assign to `self.name`."""
        key = (instance, name)
        if key not in self._stored:
            self._stored[key], found = UNKNOWN, []  # for a value that depends on itself
            for home, source, names in self._homes_of(instance.kind):
                for method, value in source.own_stores.get((home.__qualname__, name), ()):
                    frame = Frame(self._reader, Scope(source, names), method)
                    self._reader.bind(frame, method, Arguments(((instance,),), open=True))
                    found.append(UNKNOWN if value is None else frame.evaluate(value))
            self._stored[key] = union(found)
        return self._stored[key]


def _is_data(home: type, name: str) -> bool:
    found = vars(home)[name]
    return isinstance(found, Member) or not (callable(found) or hasattr(type(found), "__get__"))


def _is_field(kind: type, name: str) -> bool:
    """Whether a generated `__init__` sets it."""
    fields = attrs.fields_dict(kind) if attrs.has(kind) else getattr(kind, "__dataclass_fields__", ())
    return name in fields or (issubclass(kind, tuple) and name in getattr(kind, "_fields", ()))


def _is_slot(member: object) -> bool:
    return isinstance(member, MemberDescriptorType) or type(member).__name__ == "_tuplegetter"
