"""Making again the lab or the server that a recording began with, from the game's present code."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType, NoneType
from typing import Any

import attrs

from gas._base.errors import DataError, DefinitionError, FileError, GasError, UsageError
from gas._base.trace import TraceEvent
from gas._core.abilities.sets import AbilitySet
from gas._core.catalog import Catalog
from gas._core.cues.handlers import CueHandlers
from gas._core.scenery import Scenery
from gas._core.space import Space
from gas._definitions.attributes import AttributeSet
from gas._definitions.tag_registry import TagRegistry
from gas._definitions.visibility import Visibility
from gas._state.codec import MALFORMED, expect
from gas.lab.discovery import definitions_within, variables_of
from gas.lab.lab import Lab
from gas.lab.recorder.frames import HEADER
from gas.lab.recorder.settings import marks_of
from gas.lab.recorder.steps import Opening, Recording
from gas.lab.recorder.visibility import from_listed
from gas.lab.recording.server_driver import ServerDriver
from gas.net import Game, Limits


def make_server(
    recording: Recording,
    opening: Opening,
    definitions: list[object],
    hear: Callable[[TraceEvent], object],
    on_error: Callable[[Exception], object],
) -> ServerDriver:
    modules, at_top_level = _modules_among(definitions)
    given = [*definitions, *at_top_level]
    game = next((each for each in given if isinstance(each, Game)), None)
    if game is None:
        raise FileError(
            recording.reader.path, "it is a server's run, and the code given holds no gas.net.Game"
        )
    if scenery := _find_scenery(recording, opening, [game.space, *given], [*modules, game.catalog]):
        game = attrs.evolve(game, space=scenery)
    try:
        return ServerDriver(game, opening.settings, hear, on_error)
    except MALFORMED:
        raise recording.reader.damaged(len(HEADER), "the server's settings have the wrong shape") from None


def _find_scenery(
    recording: Recording, opening: Opening, held: list[object], uses: list[object]
) -> Scenery | None:
    """The levels or the map of the run, if it had either."""
    find: Callable[..., Scenery]
    if "levels" in opening.settings:
        from gas.lab.recorder import levels

        find, listed, what = levels.from_listed, opening.settings["levels"], "list of levels"
    elif "map" in opening.settings:
        from gas.lab.recorder import maps

        find, listed, what = maps.from_listed, opening.settings["map"], "map"
    else:
        return None
    try:
        return find(listed, recording.reader.path, held, uses)
    except FileError:
        raise
    except (*MALFORMED, DefinitionError, UsageError):
        raise recording.reader.damaged(len(HEADER), f"its {what} has the wrong shape") from None


def make_lab(
    recording: Recording,
    opening: Opening,
    definitions: list[object],
    cues: CueHandlers | None,
    space: Space | Scenery | None,
) -> Lab:
    if "game" in opening.settings:
        return _make_lab_of_game(recording, opening, definitions)
    modules, at_top_level = _modules_among(definitions)
    held = [*definitions, *at_top_level]
    definitions = [it for it in definitions if not isinstance(it, Visibility)]
    catalog = Catalog(*definitions, *(each for each in at_top_level if isinstance(each, Catalog)))
    catalog.add(*definitions_within([it for it in at_top_level if isinstance(it, AbilitySet | AttributeSet)]))
    settings = opening.settings
    if cues is None and settings.get("cues"):
        cues = next((each for each in at_top_level if isinstance(each, CueHandlers)), None)
    if scenery := _find_scenery(recording, opening, [space, *at_top_level], [*modules, catalog]):
        space = scenery
    elif space is None and isinstance(kind := settings.get("space"), str):
        space = next((each for each in at_top_level if type(each).__name__ == kind), None)
        if space is None:
            cause = f"the run had a space of the class {kind[:80]!r}, and no loaded module holds one"
            raise FileError(recording.reader.path, f"{cause} at its top level")
    rules = (
        _find_rules(recording, settings["visibility"], catalog, held) if "visibility" in settings else None
    )
    with _reading_settings(recording):
        return _lab_from(settings, catalog, cues, space, rules)


def _find_rules(recording: Recording, listed: Any, catalog: Catalog, held: list[object]) -> Visibility:
    try:
        return from_listed(listed, catalog, held)
    except DataError as error:
        raise FileError(
            recording.reader.path, f"its rules of visibility cannot be used: {error}"[:300]
        ) from None
    except MALFORMED:
        raise recording.reader.damaged(len(HEADER), "its rules of visibility have the wrong shape") from None


def _make_lab_of_game(recording: Recording, opening: Opening, definitions: list[object]) -> Lab:
    """Of several games, the one that is most like the recorded one is run."""
    modules, at_top_level = _modules_among(definitions)
    given, settings = [*definitions, *at_top_level], opening.settings
    games = [each for each in given if isinstance(each, Game)]
    if not games:
        raise FileError(recording.reader.path, "its lab ran a game, and the code given holds no gas.net.Game")
    with _reading_settings(recording):
        game = max(games, key=lambda it: sum(map(operator.eq, marks_of(it), settings["game"])))
    if scenery := _find_scenery(recording, opening, [game.space, *given], [*modules, game.catalog]):
        game = attrs.evolve(game, space=scenery)
    with _reading_settings(recording):
        return _ReplayedLab(
            seed=int(expect(settings["seed"], str)),
            host=expect(settings["host"], str, NoneType),
            game=attrs.evolve(game, grace=settings["grace"]),
            trace=False,
        )


@contextmanager
def _reading_settings(recording: Recording) -> Iterator[None]:
    try:
        yield
    except MALFORMED as error:
        cause = str(error)[:200] if isinstance(error, GasError) else "they have the wrong shape"
        raise recording.reader.damaged(len(HEADER), f"the lab's settings cannot be used: {cause}") from None


class _ReplayedLab(Lab):
    def _start(self) -> None:
        """`LabDriver` adds the server, and beginning the level is a step of the recording."""


def _lab_from(
    settings: Mapping[str, Any],
    catalog: Catalog,
    cues: CueHandlers | None,
    space: Space | Scenery | None,
    visibility: Visibility | None,
) -> Lab:
    tags = settings["tags"]
    return _ReplayedLab(
        seed=int(expect(settings["seed"], str)),
        tick_rate=settings["tick_rate"],
        host=expect(settings["host"], str, NoneType),
        limits=Limits(**settings["limits"]),
        tags=None if tags is None else TagRegistry(tags["tags"], redirects=tags["redirects"]),
        grace=settings.get("grace"),
        visibility=visibility,
        catalog=catalog,
        cues=cues,
        space=space,
        trace=False,
    )


def _modules_among(definitions: list[object]) -> tuple[list[ModuleType], list[Any]]:
    """The modules, and all that they hold at their top level."""
    modules = [each for each in definitions if isinstance(each, ModuleType)]
    return modules, [value for _, value in variables_of(modules)]
