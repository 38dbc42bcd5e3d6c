"""A scenario's table `[visibility]`, as a `gas.Visibility`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from gas._base.errors import nearest
from gas._definitions.tag import Tag
from gas._definitions.visibility import Secret, Visibility
from gas.files.places import Place
from gas.files.structure import shown
from gas.lab.scenario.model import Rules

if TYPE_CHECKING:
    from gas.lab.scenario.game import Game


def read_rules(game: Game, table: Rules) -> Visibility:
    place = game.scenario.place / "visibility"
    given: dict[str, Any] = {"radius": table.radius, "margin": table.margin}
    for key in ("hidden_by", "revealed_by", "team_only", "server_only"):
        read = game.tag if key.endswith("_by") else partial(_secret, game)
        given[key] = [read(name, place / key / number) for number, name in enumerate(getattr(table, key))]
    if table.rule is not None:
        given["rule"] = game.function(table.rule, place / "rule", "a viewer", "an actor")
    for key, value in given.items():
        with place / key:
            Visibility(**{key: value})
    return Visibility(**given)


def _secret(game: Game, name: object, place: Place) -> Secret:
    """A misspelt definition must not pass for a tag, or what it meant would be sent to everyone."""
    if isinstance(name, dict) and name.keys() == {"tag"} and isinstance(name["tag"], str):
        return game.tag(name["tag"], place)
    if not isinstance(name, str):
        raise place.error(f'expected a name, or a table such as {{ tag = "Cooldown" }}, not {shown(name)}')
    definitions = _definitions(game)
    if found := definitions.get(name):
        if len(found) > 1:
            raise place.error(f"this could be {' or '.join(found)}; say which")
        return next(iter(found.values()))
    is_known_tag = any(name.casefold() in tag.path for tag in _tags(game))
    if not is_known_tag and (near := nearest(name, definitions) or _fields_of(name, definitions)):
        hint = f'did you mean {" or ".join(map(repr, near))}? For a tag, write {{ tag = "{name}" }}'
        raise place.error(f"unknown secret {name!r}; {hint}")
    return game.tag(name, place)


def _fields_of(name: str, names: Iterable[str]) -> list[str]:
    """Those of the attribute set that a name starts with, if it starts with one."""
    return [it for it in names if it.startswith(f"{name.partition('.')[0]}.")]


def _definitions(game: Game) -> dict[str, dict[str, Secret]]:
    """For each way to write a secret, what it can mean, by full name."""
    found: dict[str, dict[str, Secret]] = {}
    catalog = game.catalog
    for name in catalog.names("attribute set"):
        kind, name = catalog.find("attribute set", name), name.removeprefix("gas.")
        found.setdefault(name, {})[f"the set {name}"] = kind
        for field, member in kind.members.items():
            for spelling in (field, f"{name}.{field}"):
                found.setdefault(spelling, {})[member._original.name] = member._original
    for name in catalog.names("effect"):
        found.setdefault(name, {})[f"the effect {name}"] = catalog.find("effect", name)
    return found


def _tags(game: Game) -> Iterator[Tag]:
    """Those that the registry, the definitions and the steps name. Code may use others."""
    yield from game.tags or ()
    for name in game.catalog.names("effect"):
        effect = game.catalog.find("effect", name)
        yield from (*effect.tags, *effect.granted_tags, *effect.cues)
    for name in game.catalog.names("ability"):
        rules = game.catalog.find("ability", name)._rules
        yield from (*rules.tags, *rules.owned_tags, *rules.required_tags, *rules.blocked_tags)
    for number, step in enumerate(game.scenario.step):
        if step.add_tag is not None:
            yield game.tag(step.add_tag, game.scenario.place / "step" / number / "add_tag")
