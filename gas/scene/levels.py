"""A game's levels, with the effects and kinds of actor that their files name."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import ModuleType
from typing import Any, Generic, TypeVar

import attrs

from gas import files
from gas._base.clock import tick_length
from gas._base.errors import DefinitionError, UsageError, suggest
from gas._core.builds import Builds
from gas._core.catalog import Catalog, NamedEffects
from gas._core.cues.cue import Vector
from gas._core.scenery import LiveSpace, Scenery
from gas._definitions.effect import Effect
from gas._world import World
from gas.scene.avatar import Avatar
from gas.scene.level import Level, LevelSet, Placed
from gas.scene.live_scene import DEFINITIONS, LiveScene
from gas.scene.scene import Scene
from gas.scene.state import SceneState
from gas.scene.vectors import Vec3

S = TypeVar("S")


@attrs.frozen
class Placeable(Generic[S]):
    """A kind of actor that a level can place. `placeable` makes one."""

    kind: str
    settings: type[S]
    """The attrs class that an entry's `settings` table is read as."""
    place: Callable[[Scene, Placed, S], object]
    """The function that spawns one on the server, from the scene, the entry and its settings.

    You can call it during play too. A world's save holds the call, and a load repeats it over the saved actors.
    """


def placeable(kind: str, settings: type[S]) -> Callable[[Callable[[Scene, Placed, S], object]], Placeable[S]]:
    """Decorate a function `(scene, placed, settings)` that spawns a level's actor of this kind, on the server.

    `settings` is an attrs class. If that has a method `check_level(entry, entries)`, it may raise a `FieldError`
    about the level's other actors. List the result in the `uses` of `Levels`.
    """
    if not isinstance(kind, str) or not hasattr(settings, "__attrs_attrs__"):
        raise DefinitionError('write @placeable("kind", Settings), where Settings is an attrs class')

    def decorate(place: Callable[[Scene, Placed, S], object]) -> Placeable[S]:
        @functools.wraps(place)
        def noted(scene: Scene, placed: Placed, settings: S) -> object:
            arguments = (placed.name, placed.at, placed.yaw, settings)
            return Builds.of(scene._runtime).run(kind, arguments, lambda: place(scene, placed, settings))

        return Placeable(kind, settings, noted)

    return decorate


def _place_entry(kind: Placeable[S], scene: Scene, placed: Placed, settings: S) -> None:
    """The scene itself saves what a level's own entries built."""
    with Builds.of(scene._runtime).building():
        kind.place(scene, placed, settings)


def _place_again(kind: Placeable[S], world: World, name: str, at: Vec3, yaw: float, settings: S) -> None:
    kind.place(
        Scene.of(world), Placed(kind=kind.kind, name=name, at=at, yaw=yaw, settings=settings), settings
    )


class Levels(Scenery):
    """A game's 3D levels, to give as the `space` of a `World`, a `Game` or a `Lab`. Play starts in the first.

    `uses` lists effects and placeables, or modules, catalogs and other `Levels` that hold them.
    `tick_rate` is for a world on its own; a server and its clients keep their game's.
    """

    _noun, _dimensions, _body, _body_noun = "level", 3, Avatar, "pawn"

    def __init__(self, *levels: Level, uses: Iterable[object] = (), tick_rate: int = 60) -> None:
        if not levels or not all(isinstance(level, Level) for level in levels):
            raise UsageError("expected one or more levels, as gas.scene.load_level gives")
        tick_length(tick_rate)
        self._tick_rate = tick_rate
        found = list(_found_in(uses))
        self._kinds = {it.kind: it for it in found if isinstance(it, Placeable)}
        effects = {it.name: it for it in found if isinstance(it, Effect)}
        self._set = LevelSet(
            {}, {}, {}, {kind: functools.partial(_place_entry, it) for kind, it in self._kinds.items()}
        )
        for level in levels:
            file = level._file
            if self._set.by_name.setdefault(level.name, level) is not level:
                raise file.place.error(f"another level is also named {level.name!r}")
            self._set.placed[level.name] = tuple(self._with_settings(file.actor, file.place))
            _cross_check(file.place, self._set.placed[level.name])
            for index, name in enumerate(volume.effect for volume in level.volumes):
                if name is not None and name not in effects:
                    where = file.place / "volume" / index / "effect"
                    raise where.error(f"unknown effect {name!r}{suggest(name, effects) or _LIST_IT}")
                if name is not None:
                    self._set.effects[name] = effects[name]

    def __iter__(self) -> Iterator[Level]:
        """Iterate over the levels, in the order given."""
        return iter(self._set.by_name.values())

    def _with_settings(self, entries: tuple[Placed, ...], place: files.Place) -> Iterator[Placed]:
        for index, placed in enumerate(entries):
            where = place / "actor" / index
            if placed.kind not in self._kinds:
                hint = suggest(placed.kind, self._kinds) or _LIST_IT
                raise (where / "kind").error(f"unknown kind of actor {placed.kind!r}{hint}")
            settings = files.structure(placed.settings, self._kinds[placed.kind].settings, where / "settings")
            yield attrs.evolve(placed, settings=settings)

    def _open(self, world: World, tick_rate: int | None) -> LiveSpace:
        builders = {kind: functools.partial(_place_again, it, world) for kind, it in self._kinds.items()}
        Builds.of(world._runtime).builders.update(builders)
        return LiveScene(SceneState(world._runtime, self._set, tick_length(tick_rate or self._tick_rate)))

    def _definitions(self) -> Iterable[object]:
        return (*DEFINITIONS, *self._set.effects.values())

    def _contents(self) -> dict[str, bytes]:
        return {f"level {it.name}": hashlib.sha256(repr(it._file).encode()).digest()[:8] for it in self}

    def _destinations(self) -> Sequence[str]:
        return list(self._set.by_name)

    def _placed_names(self) -> Iterable[str]:
        for file in (level._file for level in self):
            yield from (it.name for entries in (file.platform, file.body, file.actor) for it in entries)

    def _spawn_names(self) -> Iterable[str]:
        return (it.name for level in self for it in level.spawns)

    def _spawn_points(self) -> Sequence[Vector]:
        return [it.at for it in next(iter(self)).spawns]


_LIST_IT = "; list it in the `uses` of gas.scene.Levels"


def _cross_check(place: files.Place, entries: tuple[Placed, ...]) -> None:
    for index, entry in enumerate(entries):
        if hasattr(entry.settings, "check_level"):
            try:
                entry.settings.check_level(entry, entries)
            except files.FieldError as error:
                where = place / "actor" / index / "settings" / error.field
                raise where.error(error.cause) from None


def _found_in(uses: Iterable[Any]) -> Iterator[object]:
    for each in uses:
        if isinstance(each, ModuleType):
            values = [value for name, value in vars(each).items() if not name.startswith("__")]
            yield from values
            yield from (item for value in values if type(value) in (list, tuple) for item in value)
            yield from _found_in(value for value in values if isinstance(value, NamedEffects))
        elif isinstance(each, NamedEffects):
            yield from each.values()
        elif isinstance(each, Levels):
            yield from (*each._kinds.values(), *each._set.effects.values())
        elif isinstance(each, Catalog | list | tuple):
            yield from _found_in(each)
        else:
            yield each
