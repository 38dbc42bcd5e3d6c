"""What a game's own callbacks give its players, found by letting them join once."""

from __future__ import annotations

import contextlib

from gas._core.abilities.sets import AbilitySet
from gas._core.system import AbilitySystem
from gas._definitions.effect import GrantedAbility
from gas.lab.scenario.game import Game
from gas.lab.scenario.roster import Loadout
from gas.lab.scenario.runner import open_lab


def rehearsed_loadouts(game: Game) -> dict[str, Loadout]:
    """Those of the players whom `on_join` spawns. It runs the game's code, so do not play this `Game` afterwards."""
    found = {}
    names = list(filter(game.is_spawned_by_game, game.scenario.players))
    if names:
        lab = open_lab(game)
        lab.set_network("perfect")
        for name in names:
            with contextlib.suppress(Exception):  # the seeds meet it too, and report it as a failure
                found[name] = _loadout_of(lab.join(name).server)
    return found


def _loadout_of(system: AbilitySystem) -> Loadout:
    actor = system._actor
    grants = [GrantedAbility(it.ability, input=it.input) for it in actor.abilities]
    return Loadout([type(it) for it in actor.attributes.sets], [], [AbilitySet(abilities=grants)])
