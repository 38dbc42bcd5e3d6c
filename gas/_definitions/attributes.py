"""Attribute sets, and the attributes and replicated fields that they declare."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, Self, TypeAlias, TypeVar, cast, overload

from gas._base.errors import DefinitionError, UsageError, check_choice, finite, suggest
from gas._base.shown import show
from gas._definitions.formula import Contribution

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability
    from gas._core.actor import Actor
    from gas._core.attributes.slot import Change
    from gas._core.effects.execute import Executed
    from gas._core.system import AbilitySystem

T = TypeVar("T")
Hook = TypeVar("Hook", bound=Callable[..., Any])
Limit: TypeAlias = "float | Attribute | str | None"
Selector: TypeAlias = "Callable[[Sequence[Contribution]], Iterable[Contribution]]"

TagRule: TypeAlias = Literal["allow", "refuse", "interrupt"]

HOOKS = ("before_change", "after_change", "before_execute", "after_execute")

LARGEST = sys.float_info.max
"""The limit of an attribute that declares none, so that no pile of modifiers makes it infinite."""


class Bound:
    """A limit that is a number. It reads like one that is another attribute."""

    __slots__ = ("value",)

    def __init__(self, value: float) -> None:
        self.value = value


NO_FLOOR, NO_CEILING = Bound(-LARGEST), Bound(LARGEST)


class Member(Generic[T]):
    """What attributes and replicated fields share: a place in a set, a default and an audience."""

    def __init__(self, default: T, owner_only: bool) -> None:
        self.default = default
        """The value that an actor starts with, unless its set's instance gives another."""
        self.owner_only = owner_only
        """Whether only the server and the owner's client are told its value."""
        self.transient, self._is_traced = False, True
        self._is_saved = True
        self.select: Selector | None = None
        self._floor, self._ceiling = NO_FLOOR, NO_CEILING
        self.field = ""
        """Its name within its set, such as `health`."""
        self.name = ""
        """`Set.field`, after the set that first declares it."""
        self._original: Member[T] = self
        """The first declaration. A subclass that redeclares the field still means that one."""

    def __set_name__(self, owner: type, field: str) -> None:
        if not self.field:
            self.field = field
            self.name = f"{owner.__name__}.{field}"
            self._declared_in = owner

    @overload
    def __get__(self, instance: AttributeSet, owner: type) -> T: ...
    @overload
    def __get__(self, instance: object, owner: type) -> Self: ...
    def __get__(self, instance: object, owner: type) -> Self | T:
        if not isinstance(instance, AttributeSet):
            return self
        if instance._owner is None:
            value: T = instance._starting.get(self.field, self.default)
            return value
        return instance._owner[self]

    def __repr__(self) -> str:
        return self.name or f"<{type(self).__name__} outside any set>"

    def _check(self, value: object) -> T:
        """Give the value as it is stored, or refuse it."""
        raise NotImplementedError


class Attribute(Member[float]):
    """A number in an `AttributeSet`, with a base value, and a current value that lasting effects modify.

    `min` and `max` are numbers, or other attributes (or field names of the same set). With `keep="fraction"` it
    keeps its share of a maximum that changes.

    A `meta` attribute carries an amount to the set's `after_execute`, reads zero afterwards and never replicates.
    An `owner_only` one is sent to no client but its owner's. `select` is a function that chooses which lasting
    modifiers count. `moves` says that predicted movement reads it: see `Effect.moves`.
    """

    def __init__(
        self,
        default: float = 0,
        min: Limit = None,
        max: Limit = None,
        meta: bool = False,
        *,
        owner_only: bool = False,
        select: Selector | None = None,
        moves: bool = False,
        keep: Literal["value", "fraction"] = "value",
    ) -> None:
        super().__init__(finite("an attribute's default", default, DefinitionError), owner_only)
        self.min = _limit("min", min)
        self.max = _limit("max", max)
        self._floor = Bound(self.min) if isinstance(self.min, float) else NO_FLOOR
        self._ceiling = Bound(self.max) if isinstance(self.max, float) else NO_CEILING
        self.meta, self._is_saved = meta, not meta
        self.select = select
        self.moves, self.keep = moves, keep
        check_choice("an attribute's `keep`", keep, ("value", "fraction"))
        if keep == "fraction" and (meta or limit_field(self.max) is None):
            raise DefinitionError("to keep its fraction, an attribute needs another attribute as its `max`")
        if isinstance(self.min, float) and isinstance(self.max, float) and self.min > self.max:
            raise DefinitionError(f"an attribute's min ({self.min:g}) is above its max ({self.max:g})")
        excludes_zero = (isinstance(self.min, float) and self.min > 0) or (
            isinstance(self.max, float) and self.max < 0
        )
        if meta and (self.default or excludes_zero):
            raise DefinitionError(
                "a meta attribute reads zero between executions; its default and limits must allow that"
            )
        if select is not None and not callable(select):
            raise DefinitionError(f"an attribute's `select` is a function of its modifiers, not {select!r}")

    def _check(self, value: object) -> float:
        return finite(self.name, value)


class Replicated(Member[T]):
    """A game's own state (ammunition, a toggle) that is predicted, replicated and saved like an attribute.

    Values must be immutable: numbers, strings, tuples, enums, actors or frozen attrs instances. A `transient`
    field is left out of saves and of the trace, and a load leaves it as it is. One that is not `traced` is saved,
    and left out of the trace. A `fixed` one keeps the value that its set was given with: only a load changes it.
    """

    def __init__(
        self,
        default: T,
        *,
        owner_only: bool = False,
        transient: bool = False,
        traced: bool = True,
        fixed: bool = False,
    ) -> None:
        super().__init__(default, owner_only)
        self.transient, self._is_saved = transient, not transient
        self._is_fixed = fixed
        self._is_traced = traced and not transient
        if not _immutable(default):
            raise DefinitionError(f"a replicated field needs an immutable default, not {default!r}")

    def _check(self, value: Any) -> T:
        if not _immutable(value):
            raise UsageError(f"{self.name} needs an immutable value (a tuple, a frozen class), not {value!r}")
        if isinstance(value, float):
            finite(self.name, value)
        checked: T = value
        return checked

    def _check_writable(self, actor: Actor) -> None:
        """A field that redeclares a fixed one is fixed too."""
        if self._is_fixed or cast("Replicated[T]", self._original)._is_fixed:
            hint = (
                f"give the value when its set is made, as in {self._declared_in.__name__}({self.field}=...)"
            )
            raise UsageError(f"{self.name} of {actor.name} cannot be changed; {hint}")

    def _trace(self, actor: Actor, old: T, new: T, cause: str) -> None:
        if self._is_traced:
            actor.runtime.emit("field.change", actor, self.name, old=show(old), new=show(new), cause=cause)


def predictable(hook: Hook) -> Hook:
    """Mark a hook as safe to run in a client's prediction. Without this, it runs only on the authority.

    It is for a set's `after_change` and `after_execute`, and for the `on_` methods of an `EffectComponent`.
    """
    hook.predictable = True  # type: ignore[attr-defined]
    return hook


class AttributeSet:
    """A group of attributes and replicated fields, with hooks. Subclass it to declare them.

    An instance holds starting values: `Vitals(health=50)`. Each actor that is given it gets a copy.
    """

    members: ClassVar[Mapping[str, Member[Any]]] = MappingProxyType({})
    """Each field's declaration, with every attribute after those that limit it."""
    _aliases: ClassVar[Mapping[str, tuple[Member[Any], ...]]] = MappingProxyType({})
    _hooked: ClassVar[bool] = False
    _has_a_place: ClassVar[bool] = False
    """Whether a save of only this set holds its actor's place in a level."""
    _is_a_missile: ClassVar[bool] = False
    """Whether its actor only stands for a missile in the air, of which the trace tells under its source."""

    _owner: AbilitySystem | None = None
    _lenders = 0
    """How many ability sets keep it on its owner. With none, it was given for good."""
    _is_from_a_save = False
    """Whether a load made it, so that it lacks the plain Python state of the instance that was first given."""
    _starting: Mapping[str, Any] = MappingProxyType({})

    def __init_subclass__(cls) -> None:
        aliases: dict[str, list[Member[Any]]] = {}
        for base in reversed(cls.__mro__):
            for field, member in vars(base).items():
                if isinstance(member, Member):
                    aliases.setdefault(field, []).append(member)
        for field, value in vars(cls).items():
            _check_field(cls, field, value, aliases.get(field, []))
        declared = {field: chain[-1] for field, chain in aliases.items()}
        cls.members = MappingProxyType({field: declared[field] for field in _limits_first(cls, declared)})
        cls._aliases = {field: tuple(chain) for field, chain in aliases.items()}
        cls._hooked = any(getattr(cls, hook) is not getattr(AttributeSet, hook) for hook in HOOKS)

    def __init__(self, **values: object) -> None:
        for field in values:
            if field not in self.members:
                raise DefinitionError(f"{type(self).__name__} has no {field!r}{suggest(field, self.members)}")
        if values:
            self._starting = {field: self.members[field]._check(value) for field, value in values.items()}

    if not TYPE_CHECKING:  # a type checker would take this to allow any name

        def __setattr__(self, name: str, value: object) -> None:
            if name in self.members:
                hint = "use the owner's set_base, add_base or set"
                raise UsageError(f"{self.members[name]} cannot be assigned; {hint}")
            super().__setattr__(name, value)

    @classmethod
    def of(cls, actor: AbilitySystem) -> Self:
        """Return an actor's own instance of this set. Raise `UsageError` if it has none."""
        if (found := actor.attributes(cls)) is None:
            raise UsageError(
                f"{actor.name} has no {cls.__name__}; give it that set, or an ability set that has it"
            )
        return found

    @property
    def owner(self) -> AbilitySystem:
        """The actor that has this set, for use in hooks."""
        if self._owner is None:
            raise UsageError(f"this {type(self).__name__} only holds starting values, and has no owner")
        return self._owner

    def before_change(self, attribute: Attribute, old: float, new: float) -> float:
        """Override this to choose the base value to store: `new` allows the change, and `old` vetoes it."""
        return new

    def after_change(self, change: Change[float]) -> None:
        """Override this to react to a change of a current value. A prediction runs it only if it is `@predictable`."""

    def before_execute(self, executed: Executed) -> float | None:
        """Override this to change one modifier of an instant or periodic effect.

        Return its magnitude, or None to veto.
        """
        return executed.magnitude

    def after_execute(self, executed: Executed) -> None:
        """Override this to react to an instant or periodic effect, once for each attribute that it modified.

        Meta attributes are read here. A prediction runs it only if it is `@predictable`.
        """

    def tag_rules(self, ability: type[Ability]) -> Mapping[str, TagRule]:
        """For this owner, what some of its tags do to an ability, in place of what the ability's class says.

        `refuse` is as `blocked_tags`, `interrupt` as `cancelled_by`, and `allow` as neither.
        """
        return {}

    def values_to_save(self) -> Mapping[Replicated[Any], object]:
        """Override this to give what a save holds for some fields in place of their values, such as plain Python state.

        It must change nothing.
        """
        return {}

    def _bound_to(self, owner: AbilitySystem) -> Self:
        """An instance is only a template, which many actors may share. Each gets a copy."""
        bound = object.__new__(type(self))
        for name, value in {**vars(self), "_owner": owner}.items():
            setattr(bound, name, value)
        return bound


def limit_field(limit: Limit) -> str | None:
    """The field that a limit names, if it names one."""
    return limit.field if isinstance(limit, Attribute) else limit if isinstance(limit, str) else None


def _limit(what: str, limit: Limit) -> Limit:
    if limit is None or isinstance(limit, Attribute | str):
        return limit
    return finite(f"an attribute's {what}", limit, DefinitionError)


def _immutable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def _check_field(cls: type[AttributeSet], field: str, value: object, chain: list[Member[Any]]) -> None:
    where = f"{cls.__name__}.{field}"
    if not isinstance(value, Member):
        if chain:
            raise DefinitionError(f"{where} hides an attribute; redeclare it as gas.Attribute({value!r})")
        if field.startswith(("before_", "after_")) and field not in HOOKS:
            raise DefinitionError(f"{where} is no hook{suggest(field, HOOKS)}")
        return
    if hasattr(AttributeSet, field):
        raise DefinitionError(f"{where}: every attribute set already has a {field!r}; choose another name")
    if value._declared_in is not cls or value.field != field:
        raise DefinitionError(f"{where} reuses {value.name}; each field needs a declaration of its own")
    if isinstance(value, Attribute) != isinstance(chain[0], Attribute):
        raise DefinitionError(f"{where} must be of the same kind as {chain[0].name}, which it redeclares")
    value._original = chain[0]._original
    value.name = value._original.name


def _limits_first(cls: type[AttributeSet], declared: dict[str, Member[Any]]) -> list[str]:
    attributes = [field for field, member in declared.items() if isinstance(member, Attribute)]
    order: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(declared, ()))
    for field, member in declared.items():
        for limit in (member.min, member.max) if isinstance(member, Attribute) else ():
            other = limit_field(limit)
            if other is None or (isinstance(limit, Attribute) and not issubclass(cls, _home(limit, member))):
                continue  # a number, or an attribute of another set, which is found on the actor
            if other not in attributes:
                hint = suggest(other, attributes)
                raise DefinitionError(f"{cls.__name__}.{field} is limited by an unknown {other!r}{hint}")
            order.add(field, other)
    try:
        return list(order.static_order())
    except CycleError as cycle:
        path = " -> ".join(cycle.args[1])
        raise DefinitionError(f"the limits in {cls.__name__} form a cycle: {path}") from None


def _home(limit: Attribute, limited: Member[Any]) -> type:
    if not limit.field:
        raise DefinitionError(f"{limited.name} is limited by an attribute that is in no set")
    return limit._original._declared_in
