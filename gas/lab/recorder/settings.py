"""A lab's settings as plain data, for the first frame of a recording. `rebuilding` reads them."""

from __future__ import annotations

import zlib
from os import PathLike

import attrs

from gas._base.errors import UsageError
from gas._core.scenery import Scenery
from gas._core.space import OpenSpace
from gas.lab.recorder import visibility
from gas.lab.simulation import Simulation
from gas.net import Game


def scenery_of(game: Game, recording: str | PathLike[str], is_in_the_code: bool = True) -> dict[str, object]:
    """Its levels or its map. A game that a lab has made up from its arguments is not in the code."""
    if not isinstance(game.space, Scenery):
        return {}
    if game.space._noun == "map":
        from gas.lab.recorder import maps

        return {"map": maps.as_listed(game.space, recording, is_in_the_code)}
    from gas.lab.recorder import levels

    return {"levels": levels.as_listed(game.space, recording)}


def marks_of(game: Game) -> list[str]:
    """What tells a game from others in the same code: its tick rate, catalog and callbacks."""
    names = [*game.catalog.names("ability"), *game.catalog.names("attribute set")]
    callbacks = (getattr(game, it.name) for it in attrs.fields(Game) if it.name.startswith("on_"))
    marks = [str(game.tick_rate), str(zlib.crc32(repr(sorted(names)).encode())), repr(game.limits)]
    return marks + [getattr(it, "__qualname__", "") for it in callbacks]


def _game_of(sim: Simulation) -> dict[str, object]:
    settings: dict[str, object] = {} if sim.given_game is None else {"game": marks_of(sim.given_game)}
    if settings or sim.game.grace != attrs.fields(Game).grace.default:
        settings["grace"] = sim.game.grace
    if sim.given_game is None and sim.game.visibility is not None:
        settings["visibility"] = visibility.as_listed(sim.game.visibility)
    return settings


def settings_of(sim: Simulation, recording: str | PathLike[str]) -> dict[str, object]:
    """The network is not among them, since each join gives its own."""
    if type(sim.seed) is not int:
        raise UsageError(f"a recorded lab's seed is a whole number, not {sim.seed!r}")
    tags, space = sim.game.tags, sim.game.space
    return {
        "seed": str(sim.seed),  # it need not fit 64 bits
        "tick_rate": sim.game.tick_rate,
        "host": sim.host,
        "limits": attrs.asdict(sim.server.limits),
        "tags": None if tags is None else {"tags": list(tags), "redirects": tags._redirects},
        "space": None if space is None or type(space) is OpenSpace else type(space).__name__,
        "cues": sim.game.cues is not None,
        **scenery_of(sim.game, recording, sim.given_game is not None),
        **_game_of(sim),
    }
