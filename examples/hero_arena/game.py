"""The arena as a server runs it: `gas serve examples/hero_arena/game.py`."""

import gas

from . import skills
from .skills import Aura, Barrier, Bash, Bloodlust, Cleanse, Combo, Dart, Dash, Mend
from .stats import Stats

HERO = [Bash, Dart, Barrier, Bloodlust, Mend, Combo, Dash, Cleanse]


def set_up(server: gas.net.Server) -> None:
    server.world.spawn("dummy", [Stats, gas.Placement(position=(1.5, 0.0))])
    server.world.spawn("banner", [gas.Placement(position=(0.0, 2.0))], [Aura])


def welcome(player: gas.net.Player) -> None:
    player.spawn(attributes=[Stats, gas.Placement], abilities=HERO)


game = gas.net.Game(gas.Catalog(Stats, skills), on_start=set_up, on_join=welcome)
