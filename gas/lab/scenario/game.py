"""The game that a scenario loads, and what its names stand for."""

from __future__ import annotations

import importlib.util
import inspect
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import attrs

from gas._base.errors import FileError, suggest
from gas._core.abilities.ability import Ability
from gas._core.abilities.sets import AbilitySet
from gas._core.catalog import Catalog, HoldsDefinitions, Kind, walk
from gas._core.cues.handlers import CueHandlers
from gas._core.scenery import Scenery
from gas._core.space import Placement
from gas._definitions.attributes import AttributeSet, Member
from gas._definitions.tag import Tag
from gas._definitions.tag_registry import TagRegistry
from gas._definitions.visibility import Team, Visibility
from gas.files.places import Place
from gas.lab.discovery import variables_of
from gas.lab.loading import holds_effects, load_code, source_of
from gas.lab.scenario.levels import build_map, load_levels
from gas.lab.scenario.limits import check_name
from gas.lab.scenario.model import Scenario
from gas.lab.scenario.served import find_game, spawns_players
from gas.lab.scenario.visibility import read_rules

T = TypeVar("T")

_EXAMPLES = {"level": 'level = "levels/yard.toml"', "map": "map = { walls = [[[6, -4], [6, 4]]] }"}


class Game:
    """Each look-up takes a `Place` in the scenario's file, for the error if the name is unknown."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        place = scenario.place / "load"
        self.code = [_locate(entry, place / number) for number, entry in enumerate(scenario.load)]
        """What `load_code` was given."""
        try:
            self._modules = load_code(self.code)
        except FileError as error:
            if error.path in self.code:  # a module that is not there has no file to blame
                raise (place / self.code.index(error.path)).error(error.cause) from None
            raise
        self._variables = list(variables_of(self._modules))
        self.served = served = None if scenario.game is None else find_game(scenario, self._variables)
        """The `gas.net.Game` that the scenario names."""
        if served is None:
            with place:
                self.catalog = Catalog(*self._modules, *self._all(Catalog))
            self.tags, self.cues = self._only(TagRegistry), self._only(CueHandlers)
            self.space = self._find_space()
        else:
            self.scenario = attrs.evolve(scenario, tick_rate=served.tick_rate)
            self.catalog, self.space = served.catalog, served.space
            self.tags, self.cues = served.tags, served.cues
        self.scenery = self.space if isinstance(self.space, Scenery) else None
        """Its levels or its map."""
        self.placed = dict.fromkeys(self.scenery._placed_names() if self.scenery else ())
        """The names of the actors that the levels bring, and those that the file expects a `game` to spawn."""
        if self.scenery is not None:
            self.catalog.add(*self.scenery._definitions())
            for name in scenario.all_actors.keys() & self.placed:
                cause = f"the name {name!r} is taken by an actor of the {self.scenery._noun}"
                raise scenario.place_of(name).error(cause)
        for tag, payload in scenario.sendable.items():
            where = scenario.place / "sendable" / tag
            with where:
                kind = self.find("type", payload, where) if payload else None
                self.catalog.allow_event(self.tag(tag, where), kind)
        if scenario.visibility is not None:
            self.visibility: Visibility | None = read_rules(self, scenario.visibility)
        else:
            self.visibility = self._only(Visibility) if served is None else served.visibility

    def find(self, kind: Kind, name: str, place: Place) -> Any:
        names = self.catalog.names(kind)
        if name not in names and f"gas.{name}" in names:
            name = f"gas.{name}"
        if name in names:
            return self.catalog.find(kind, name)
        # A user is as likely to know a definition by its variable as by its name.
        for variable, value in self._variables:
            if variable == name and any(value is self.catalog.find(kind, known) for known in names):
                return value
        own = [known for known in names if not known.startswith("gas.")]
        hint = suggest(name, own) if own else f"; no file in `load` has any {kind} at its top level"
        if self.served is not None and not (own and hint.startswith("; did")):
            hint = "; it is not in the game's catalog"
        raise place.error(f"unknown {kind} {name!r}{hint}")

    def ability_or_tag(self, name: str, place: Place) -> type[Ability] | str:
        names = self.catalog.names("ability")
        if name not in names:
            with place:
                tags = (tag for it in names for tag in self.catalog.find("ability", it).tags)
                if any(name.casefold() in Tag(tag).path for tag in tags):
                    return name
        ability: type[Ability] = self.find("ability", name, place)
        return ability

    @cached_property
    def missiles(self) -> list[str]:
        """The names of those in the loaded modules, in the abilities and in the abilities' own modules."""
        abilities = [self.catalog.find("ability", it) for it in self.catalog.names("ability")]
        homes = [kind for ability in abilities for kind in ability.__mro__]
        modules = dict.fromkeys(filter(None, (sys.modules.get(it.__module__) for it in homes)))
        values = [value for _, value in (*self._variables, *variables_of(modules))]
        values += [value for kind in homes for value in vars(kind).values()]
        found: Iterator[Any] = walk(values, lambda it: type(it) in (list, tuple, dict), depth=2)
        return [it.name for it in found if isinstance(it, HoldsDefinitions)]  # type: ignore[attr-defined]

    def tag(self, name: str, place: Place) -> Tag:
        with place:
            return Tag(name) if self.tags is None else self.tags.resolve(name)

    def actor(self, name: str, place: Place) -> str:
        """A game can spawn an actor of any name, so only a run can tell that one is wrong."""
        if self.served is not None and name not in self.scenario.all_actors:
            self.placed[name] = None
        return check_name("actor", name, {**self.scenario.all_actors, **self.placed}, place)

    def need_scenery(self, place: Place, noun: str | None = None) -> Scenery:
        """Its levels or its map, or with a `noun` only that one of the two."""
        wanted = f"this needs a {noun or 'level or a map'}"
        if self.scenery is None and self.served is not None:
            raise place.error(f"{wanted}, and the game's `space` has none")
        if self.scenery is None:
            examples = " or ".join(text for kind, text in _EXAMPLES.items() if noun in (None, kind))
            raise place.error(f"{wanted}; add one at the top, as in {examples}")
        if noun not in (None, self.scenery._noun):
            raise place.error(f"{wanted}, and the game is played in a {self.scenery._noun}")
        return self.scenery

    def need_body(self, actor: str, place: Place, *, steered: bool = False) -> Scenery:
        """Refuse an actor that will have no pawn or walker. Unless it is `steered`, what a level places will do."""
        scenery = self.need_scenery(place)
        if (actor in self.scenario.all_actors or steered) and not self._has(actor, scenery._body):
            name = f"{scenery._body.__module__.rpartition('.')[0]}.{scenery._body.__name__}"
            given = f"{'a `position`, or ' * (scenery._noun == 'map')}a {name} in `attributes` or `sets`"
            raise place.error(f"{actor} has no {scenery._body_noun}; give it {given}")
        return scenery

    def need_place(self, actor: str, place: Place) -> Scenery:
        """On a map, a `gas.Placement` gives an actor one too."""
        scenery = self.need_scenery(place)
        is_placed = scenery._noun == "map" and self._has(actor, Placement)
        return scenery if is_placed else self.need_body(actor, place)

    def _has(self, actor: str, kind: type[AttributeSet]) -> bool:
        return self.is_spawned_by_game(actor) or any(
            issubclass(it, kind) for it in self.attribute_sets(actor)
        )

    def is_spawned_by_game(self, actor: str) -> bool:
        """Whether only the game's code knows what it has."""
        is_player = actor in self.scenario.players
        return spawns_players(self.served) if is_player else self.served is not None and actor in self.placed

    def machine(self, name: str, place: Place) -> str:
        """Its name in the trace."""
        machines = self.scenario.machines
        return machines[check_name("machine", name, machines, place)]

    def function(self, name: str, place: Place, *arguments: str) -> Callable[..., object]:
        """A plain function that takes these arguments, which are described for the error."""
        functions = {key: it for key, it in self._variables if callable(it) and not isinstance(it, type)}
        function: Callable[..., object] = functions[check_name("function", name, functions, place)]
        try:
            inspect.signature(function).bind(*arguments)
        except (TypeError, ValueError):
            count = ("one argument", "two arguments")[len(arguments) - 1]
            raise place.error(f"{name} must take {count}, {' and '.join(arguments)}") from None
        if inspect.iscoroutinefunction(function):
            raise place.error(f"{name} must be a plain function, not an async one")
        return function

    def ability_sets(self, actor: str) -> list[AbilitySet]:
        """A set has no name of its own, so it is known by its variable."""
        known = {name: it for name, it in self._variables if isinstance(it, AbilitySet)}
        names, place = self.scenario.all_actors[actor].sets, self.scenario.place_of(actor) / "sets"
        for number, name in enumerate(names):
            if name not in known:
                hint = suggest(name, known) if known else "; no file in `load` has one at its top level"
                raise (place / number).error(f"unknown ability set {name!r}{hint}")
        return [known[name] for name in names]

    def starting_sets(self, actor: str) -> dict[type[AttributeSet], AttributeSet | None]:
        """The attribute sets of a declared actor, each with the starting values that an ability set gives."""
        place = self.scenario.place_of(actor) / "attributes"
        sets: dict[type[AttributeSet], AttributeSet | None] = {
            self.find("attribute set", name, place / number): None
            for number, name in enumerate(self.scenario.all_actors[actor].attributes)
        }
        for given in (it for ability_set in self.ability_sets(actor) for it in ability_set.attributes):
            kind, values = (given, None) if isinstance(given, type) else (type(given), given)
            if not any(issubclass(had, kind) for had in sets):
                sets[kind] = values
        table, needed = self.scenario.all_actors[actor], list[type[AttributeSet]]()
        if table.team is not None:
            needed.append(Team)
        if table.position is not None:
            needed.append(self.need_scenery(self.scenario.place_of(actor) / "position", "map")._body)
        sets |= {kind: None for kind in needed if not any(issubclass(it, kind) for it in sets)}
        return sets

    def attribute_sets(self, actor: str) -> list[type[AttributeSet]]:
        """Only the game's code knows those of an actor that a level places, so it may have any."""
        if actor in self.placed or self.is_spawned_by_game(actor):
            return [self.catalog.find("attribute set", it) for it in self.catalog.names("attribute set")]
        return list(self.starting_sets(actor))

    def members(
        self, actor: str, table: Mapping[str, Any], place: Place
    ) -> Iterator[tuple[Member[Any], Any, Place]]:
        """Each attribute that a table names as `mana` or `Vitals.mana`, with its value and place."""
        sets = self.attribute_sets(actor)
        for name, value in table.items():
            if name in self.catalog.names("attribute set") and isinstance(value, dict):
                yield from self.members(actor, {f"{name}.{key}": it for key, it in value.items()}, place)
                continue
            home, _, field = name.rpartition(".")
            kinds = [self.find("attribute set", home, place / name)] if home else sets
            found = list({kind.members[field]._original: None for kind in kinds if field in kind.members})
            if len(found) > 1:
                raise (place / name).error(f"this could be {' or '.join(it.name for it in found)}; say which")
            if not found:
                fields = [field for kind in kinds for field in kind.members]
                hint = suggest(field, fields) if fields else "; list its sets under `attributes`"
                raise (place / name).error(f"{home or actor} has no attribute {field!r}{hint}")
            yield found[0], value, place / name

    def _find_space(self) -> Any:
        if self.scenario.map is not None:
            if self.scenario.level:
                raise (self.scenario.place / "map").error("this does not go with `level`; keep one of them")
            return build_map(self.scenario.map, self.scenario.place / "map", partial(self.find, "effect"))
        if self.scenario.level:
            return load_levels(self.scenario, [*self._modules, self.catalog, *self._all(Scenery)])
        named = (value for name, value in self._variables if name.rpartition(".")[2] == "space")
        return next(filter(_is_space, named), None) or self._only(Scenery)

    def _all(self, kind: type) -> list[object]:
        return [value for _, value in self._variables if isinstance(value, kind)]

    def _only(self, kind: type[T]) -> T | None:
        found = {id(value): (name, value) for name, value in self._variables if isinstance(value, kind)}
        if len(found) > 1:
            names = " and ".join(name for name, _ in found.values())
            place = self.scenario.place / "load"
            noun = "space" if kind is Scenery else kind.__name__
            hint = "; name the one to use `space`" if kind is Scenery else ""
            raise place.error(f"a game has one {noun}, and here are {names}{hint}")
        return next((value for _, value in found.values()), None)


def _is_space(value: object) -> bool:
    return isinstance(value, Scenery) or (hasattr(value, "position") and not isinstance(value, type))


def _locate(entry: str, place: Place) -> Path | str:
    """A file is found from the scenario's folder. So is a module, if it is there or is not installed."""
    folder = place.path.absolute().parent
    parts = entry.split(".")
    is_module = parts[-1].lower() not in ("py", "toml") and all(part.isidentifier() for part in parts)
    if not is_module:
        path = folder / entry.replace("\\", "/")
        if os.path.isfile(path):
            return path.parent.resolve() / path.name
    else:
        installed = parts[0] in sys.modules or importlib.util.find_spec(parts[0]) is not None
        for root in [folder] if installed else [folder, *folder.parents]:
            if source := source_of(root.joinpath(*parts[:-1]), parts[-1]):
                return source.resolve()
        if installed:
            return entry
    others = folder.glob("*.toml" if holds_effects(Path(entry)) else "*.py")
    beside = [it.stem if is_module else it.name for it in sorted(others) if it.name != place.path.name]
    raise place.error(f"there is no {'module' if is_module else 'file'} {entry!r}{suggest(entry, beside)}")
