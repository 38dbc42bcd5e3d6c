"""A scenario's key `game`: finding that `gas.net.Game`, and refusing the keys that it decides for itself."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import attrs

from gas._base.errors import suggest
from gas.lab.loading import holds_effects
from gas.lab.scenario.model import Player, Scenario
from gas.net import Game

_LOADOUT_KEYS = ("attributes", "abilities", "sets", "values", "team", "position", "replication")


def find_game(scenario: Scenario, variables: Iterable[tuple[str, object]]) -> Game:
    """The game that the scenario names, with the scenario's `grace` if it has one."""
    games, name = {key: it for key, it in variables if isinstance(it, Game)}, scenario.game or ""
    if name not in games:
        hint = suggest(name, games) if games else "; no file in `load` has a gas.net.Game at its top level"
        raise (scenario.place / "game").error(f"unknown game {name!r}{hint}")
    game = games[name]
    _refuse_conflicts(scenario, game)
    return game if scenario.grace is None else attrs.evolve(game, grace=scenario.grace)


def spawns_players(game: Game | None) -> bool:
    """Whether its `on_join` gives a player its actors."""
    return game is not None and game.on_join is not attrs.fields(Game).on_join.default


def _refuse_conflicts(scenario: Scenario, game: Game) -> None:
    place = scenario.place
    for key, own in (("level", "space"), ("map", "space"), ("sendable", "catalog"), ("visibility", "rules")):
        if getattr(scenario, key):
            raise (place / key).error(f"this does not go with `game`, which brings its own {own}")
    for number, entry in enumerate(scenario.load):
        if holds_effects(Path(entry)):
            cause = "this does not go with `game`, which brings its own catalog; put gas.load_effects(...) in that"
            raise (place / "load" / number).error(cause)
    rate = place / "tick_rate"
    if scenario.tick_rate != game.tick_rate and (scenario.tick_rate != Scenario().tick_rate or rate.line):
        raise rate.error(f"this does not go with `game`, which ticks {game.tick_rate} times a second")
    for name, player in scenario.players.items() if spawns_players(game) else ():
        for key in _LOADOUT_KEYS:
            if getattr(player, key) != getattr(Player(), key):
                where = scenario.place_of(name) / key
                raise where.error("this does not go with `game`, whose on_join gives a player its actors")
