"""What is in a catalog, in a form that two processes can compare."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from enum import Enum
from typing import Any

import attrs

from gas._base.errors import DataError
from gas._core.abilities.ability import Ability
from gas._core.catalog import Catalog, identify, walk
from gas._core.scenery import Scenery
from gas._core.space import Space
from gas._definitions.attributes import Attribute, AttributeSet, Member
from gas._definitions.effect import Effect
from gas._definitions.rules import FIELDS
from gas._definitions.tag import Tag
from gas._definitions.visibility import Visibility
from gas._state.codec import expect


def contents(catalog: Catalog) -> dict[str, bytes]:
    """For each definition, a digest of its value. Code counts by its name, and never by its body."""
    described = {
        " ".join(identify(each)): _describe(each) for each in catalog if not isinstance(each, Member)
    }
    if catalog._relations:
        described["table of relations"] = _plain(frozenset(catalog._relations))
    described |= {f"sendable event {tag}": _plain(payload) for tag, payload in catalog._sendable.items()}
    return {
        name: hashlib.sha256(repr(value).encode()).digest()[:8] for name, value in sorted(described.items())
    }


def hello_digests(
    catalog: Catalog, space: Space | Scenery | None, visibility: Visibility | None
) -> dict[str, bytes] | None:
    """What a client's hello holds, and the server compares. A catalog that grows, as a lab's does, has none."""
    if catalog.grows:
        return None
    digests = contents(catalog) | (space._contents() if isinstance(space, Scenery) else {})
    if visibility is not None:  # a client needs to know only which values it is not told
        lists = (visibility.team_only, visibility.server_only)
        names = [sorted(it.name for it in listed if isinstance(it, Member)) for listed in lists]
        digests["game's visibility"] = hashlib.sha256(repr(names).encode()).digest()[:8]
    return digests


def first_difference(ours: dict[str, bytes], theirs: object) -> str | None:
    given: dict[str, object] = expect(theirs, dict)
    if not all(type(name) is str and name.isprintable() for name in given):
        raise DataError("a catalog's names must be printable")
    for name in sorted(ours.keys() | given.keys()):
        if name not in ours or name not in given:
            return f"only the {'server' if name in ours else 'client'} has the {name[:120]}"
        if ours[name] != given[name]:
            return f"the {name} is not the same on the server and the client"
    return None


def _describe(definition: Any) -> object:
    if isinstance(definition, Effect):
        return _plain(definition)
    if issubclass(definition, Ability):
        return _plain(definition._rules), _settings(definition)
    if issubclass(definition, AttributeSet):
        members = sorted((field, repr(_declaration(member))) for field, member in definition.members.items())
        return members, _settings(definition)
    if issubclass(definition, Enum):
        return [(member.name, _plain(member.value)) for member in definition]
    return [field.name for field in attrs.fields(definition) if field.init]


def _settings(kind: type) -> list[object]:
    """The data that a class keeps in attrs instances of its own, such as a weapon read from a file."""
    fields = ((name, getattr(kind, name, None)) for name in dir(kind) if not name.startswith("_"))
    return [(name, _plain(value)) for name, value in fields if name not in FIELDS and _is_data(value)]


def _is_data(value: object) -> bool:
    return any(attrs.has(type(it)) for it in walk(value, lambda it: isinstance(it, tuple | list | Mapping)))


def _declaration(member: Member[Any]) -> object:
    limits: tuple[object, ...] = (
        (member.min, member.max, member.meta, member.select) if isinstance(member, Attribute) else ()
    )
    limits += ("fraction",) if isinstance(member, Attribute) and member.keep == "fraction" else ()
    return _plain((member.name, member.default, member.owner_only, *limits))


def _plain(value: Any) -> object:
    """Modules are left out of names, since one game can be `__main__` here and `game` there."""
    if isinstance(value, Tag):
        return value.key
    if value is None or isinstance(value, bool | str | bytes | Enum):
        return str(value)
    if isinstance(value, int | float):
        return float(value)
    if isinstance(value, tuple | list | frozenset):
        items = [_plain(item) for item in value]
        return sorted(items, key=repr) if isinstance(value, frozenset) else items
    if isinstance(value, Mapping):
        return sorted(map(_plain, value.items()), key=repr)
    if isinstance(value, Member):
        return value.name
    if not isinstance(value, type) and attrs.has(type(value)):
        fields = (field for field in attrs.fields(type(value)) if field.init and field.name != "place")
        return [type(value).__name__, *(_plain(getattr(value, field.name)) for field in fields)]
    return getattr(value, "__qualname__", type(value).__qualname__)
