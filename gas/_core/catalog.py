"""The definitions of one game, by name. Only what is in a catalog can come out of bytes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from types import ModuleType
from typing import Any, Literal, TypeAlias, get_args

import attrs

from gas._base.errors import DataError, DefinitionError, GasError, suggest
from gas._core.abilities.ability import Ability
from gas._core.abilities.montages import Animation, Performance
from gas._core.abilities.sets import AbilitySet
from gas._core.effects.spec import Context, ForEveryone, Hit
from gas._core.space import Placement, TargetData
from gas._definitions.attributes import AttributeSet, Member
from gas._definitions.effect import Effect
from gas._definitions.relations import Relation
from gas._definitions.tag import Tag
from gas._definitions.visibility import Team

Kind: TypeAlias = Literal["effect", "ability", "attribute set", "attribute", "type"]


class _UnknownEffectError(GasError, KeyError):
    __str__ = Exception.__str__  # a KeyError would put the whole message in quotes


class NamedEffects(dict[str, Effect]):
    """What `load_effects` gives. A catalog finds them in a module, as it does those of a plain dict."""

    def __missing__(self, name: object) -> Effect:
        raise _UnknownEffectError(f"unknown effect {name!r}{suggest(str(name), self)}")


class HoldsDefinitions:
    """Something that a catalog opens wherever it would find an effect, as it does a missile for its effect."""

    __slots__ = ()

    def _definitions(self) -> Iterable[object]:
        raise NotImplementedError


class Catalog:
    """A game's definitions by name. Only what is in it can come out of a message, a save or a recording.

    `definitions` are effects, abilities, attribute sets, ability sets, relations, attrs classes, enums and other
    catalogs. A module or a mapping stands for the definitions that it holds.

    `sendable` maps each event tag that a client may send to the server to the type of its payload, or to None. A
    catalog that `grows` takes in definitions as they are used, which suits one process only.

    `renamed` is for old saves. It maps a name that is gone to its present definition or name, or to None to leave
    it out. `templates` are instances of attribute sets. A set that a load has to add gets its plain Python state
    from there.
    """

    def __init__(
        self,
        *definitions: object,
        sendable: Mapping[str, type | None] | None = None,
        grows: bool = False,
        renamed: Mapping[str, object] | None = None,
        templates: Iterable[AttributeSet] = (),
    ) -> None:
        self._templates: dict[type, AttributeSet] = {}
        self.grows = grows
        self._named: dict[Kind, dict[str, Any]] = {kind: {} for kind in get_args(Kind)}
        self._sendable: dict[str, type | None] = {}
        self._relations: dict[Relation, None] = {}
        self._granted: dict[type[Ability], None] = {}
        """The abilities to which some world has applied those relations."""
        self._renamed: dict[str, str | None] = {}
        for old, new in (renamed or {}).items():
            if not isinstance(old, str):
                raise DefinitionError(f"`renamed` has old names as its keys, not {old!r}")
            if not isinstance(new, str | None):
                self.add(new._original if isinstance(new, Member) else new)
                new = identify(new._original if isinstance(new, Member) else new)[1]
            self._renamed[old] = new
        self.add(Context, Hit, TargetData, Placement, Animation, Performance, Team, ForEveryone, *definitions)
        for template in templates:
            if not isinstance(template, AttributeSet):
                raise DefinitionError(f"`templates` takes instances of attribute sets, not {template!r}")
            self.add(template)
            self._templates[type(template)] = template
        for tag, payload in (sendable or {}).items():
            self.allow_event(tag, payload)

    def add(self, *definitions: object) -> None:
        """Add definitions, and those that they refer to. Two different ones of a kind cannot share a name."""
        for definition in definitions:
            if isinstance(definition, Catalog):
                self.add(*definition, *definition._relations)
                self._sendable.update(definition._sendable)
                self._renamed.update(definition._renamed)
                self._templates.update(definition._templates)
            elif isinstance(definition, Relation):
                self._relate(definition)
            elif isinstance(definition, ModuleType):
                self.add(*_defined_in(definition))
            elif isinstance(definition, Mapping):
                self.add(*definition.values())
            elif isinstance(definition, HoldsDefinitions):
                self.add(*definition._definitions())
            elif isinstance(definition, AbilitySet):
                self.add(*definition.attributes, *definition.effects)
                self.add(*(lent.ability for lent in definition.abilities))
            elif isinstance(definition, AttributeSet):
                self.add(type(definition), *_named_in(tuple(definition._starting.values())))
            elif self._register(definition):
                self.add(*_references(definition))

    def allow_event(self, tag: str, payload: type | None = None) -> None:
        """Let clients send events with exactly this tag, and a payload of this attrs class."""
        if payload is not None:
            if not attrs.has(payload):
                raise DefinitionError(f"the payload of {tag!r} must be an attrs class, not {payload!r}")
            self.add(payload)
        self._sendable[Tag(tag).key] = payload

    def __iter__(self) -> Iterator[object]:
        """Iterate over the definitions of every kind."""
        return iter([each for named in self._named.values() for each in named.values()])

    def names(self, kind: Kind) -> list[str]:
        """Return the names of the definitions of one kind."""
        return list(self._named[kind])

    def find(self, kind: Kind, name: str) -> Any:
        """Return the definition of this kind and name. Raise `DataError` if there is none."""
        found = self._named[kind].get(name)
        if found is None:
            raise DataError(f"unknown {kind} {name!r}{suggest(name, self._named[kind])}")
        return found

    def _present_name(self, kind: Kind, name: str) -> str | None:
        """What a name in an old save has become, or None if it was dropped. An attribute follows its set."""
        for _ in range(len(self._renamed)):
            home, _dot, field = name.rpartition(".")
            if name in self._named[kind]:
                break
            if name in self._renamed:
                new = self._renamed[name]
            elif kind == "attribute" and home in self._renamed:
                new = self._renamed[home] and f"{self._renamed[home]}.{field}"
            else:
                break
            if new is None:
                return None
            name = new
        return name

    def _admit(self, definition: object) -> str:
        """Make sure that a definition in use is this catalog's, and give its name."""
        kind, name = identify(definition)
        known = self._named[kind].get(name)
        if known is not definition:
            if known is None and not self.grows:
                raise DefinitionError(f"the {kind} {name!r} is not in the game's catalog; add it there")
            self.add(definition)
        return name

    def _relate(self, relation: Relation) -> None:
        for ability in () if relation in self._relations else self._granted:
            if relation._covers(ability._rules.tags):
                raise DefinitionError(
                    f"the relation for {', '.join(relation.tags)} comes after {ability.name} was granted without it; "
                    "add it to the catalog first"
                )
        self._relations[relation] = None

    def _register(self, definition: object) -> bool:
        kind, name = identify(definition)
        known = self._named[kind].setdefault(name, None)
        if known is None:
            self._named[kind][name] = definition
        elif known != definition:
            built = getattr(definition, "_built_at", None)
            hint = ", or define it once and pass what varies with gas.SetByCaller" if built else ""
            for it in (known, definition):
                if isinstance(it, Effect) and it.place is not None:
                    hint += f"\n  one is at {it.place.path}:{it.place.line}"
            raise DefinitionError(f"two different {kind} definitions are named {name!r}; rename one{hint}")
        return known is None


def identify(definition: object) -> tuple[Kind, str]:
    if isinstance(definition, Effect):
        return "effect", definition.name
    if isinstance(definition, Member):
        return "attribute", definition.name
    if isinstance(definition, type) and definition not in (Ability, AttributeSet):
        if issubclass(definition, Ability):
            return "ability", definition.name
        # Ours have a prefix, so that a game can have a `Hit` of its own.
        name = ("gas." if definition.__module__.startswith("gas.") else "") + definition.__name__
        if issubclass(definition, AttributeSet):
            return "attribute set", name
        if attrs.has(definition) or issubclass(definition, Enum):
            return "type", name
    raise DefinitionError(
        f"a catalog holds effects, abilities, attribute sets, attrs classes and enums, not {definition!r}"
    )


def _references(definition: object) -> list[object]:
    if isinstance(definition, Effect):
        overflow = definition.stacking.overflow if definition.stacking else ()
        lent = [each.ability for each in definition.granted_abilities]
        return [
            *definition.on_apply,
            *definition.on_expire,
            *definition.on_remove,
            *definition.on_immune,
            *overflow,
            *lent,
        ]
    if isinstance(definition, type) and issubclass(definition, Ability):
        fields = (getattr(definition, name, None) for name in dir(definition))
        return [
            *definition._rules.cost_effects,
            *(each for each in fields if isinstance(each, Effect | HoldsDefinitions)),
        ]
    if isinstance(definition, type) and issubclass(definition, AttributeSet):
        members = definition.members.values()
        return [
            *(it._original for it in members),
            *(each for it in members for each in _named_in(it.default)),
        ]
    return []


def walk(
    value: Any, opens: Callable[[Any], bool], depth: float = math.inf, init: bool = False
) -> Iterator[Any]:
    """Give a value and then, depth first, what it holds, down to `depth` levels.

    `opens` chooses what to look inside: collections, mappings (their values), attribute sets (their plain
    Python fields) or attrs instances (with `init`, only the fields that `__init__` takes). Effects and enum
    members go by name, so they are never opened.
    """
    yield value
    if depth > 0 and opens(value) and not isinstance(value, Effect | Enum):
        if isinstance(value, AttributeSet):
            value = vars(value)
        elif attrs.has(kind := type(value)):
            value = [getattr(value, it.name) for it in attrs.fields(kind) if it.init or not init]
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from walk(part, opens, depth - 1, init)


def definitions_for(values: Iterable[object]) -> Iterator[object]:
    """The definitions, attrs classes and enums that a catalog must hold for bytes to name these values."""
    for value in values:
        if isinstance(value, Effect) or (
            isinstance(value, type) and issubclass(value, Ability | AttributeSet)
        ):
            yield value
        elif isinstance(value, Member):
            yield value._original
        elif isinstance(value, Enum) or attrs.has(type(value)):
            yield type(value)


def _named_in(value: object) -> Iterator[object]:
    """What a replicated field's value needs in order to be sent."""
    parts = walk(value, lambda it: isinstance(it, tuple | frozenset) or attrs.has(type(it)), init=True)
    return definitions_for(parts)


def _defined_in(module: ModuleType) -> Iterator[object]:
    """A module's definitions, whether at its top level or one step down in a list, tuple or dict."""
    values = [value for name, value in vars(module).items() if not name.startswith("__")]
    for each in walk(values, lambda it: type(it) in (list, tuple, dict, NamedEffects), depth=2):
        if isinstance(each, Effect | AbilitySet | Catalog | HoldsDefinitions | Relation):
            yield each
        elif isinstance(each, type) and not each.__module__.startswith(("gas.", "enum")):
            if issubclass(each, Ability | AttributeSet | Enum) or attrs.has(each):
                yield each
