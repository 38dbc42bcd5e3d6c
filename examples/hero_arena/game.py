"""The arena as a server runs it: `gas serve examples/hero_arena/game.py`."""

import gas

from . import skills
from .skills import Aura, Barrier, Bash, Bloodlust, Cleanse, Combo, Dart, Dash, Flare, Mend, Vanish
from .stats import Stats
from .teams import rules, smaller_side

HERO = [Bash, Dart, Barrier, Bloodlust, Mend, Combo, Dash, Cleanse, Vanish, Flare]


def set_up(server: gas.net.Server) -> None:
    server.world.spawn("dummy", [Stats, gas.Placement(position=(1.5, 0.0))])
    server.world.spawn("banner", [gas.Placement(position=(0.0, 2.0))], [Aura])


def welcome(player: gas.net.Player) -> None:
    team = gas.Team(side=smaller_side(player.world))
    player.spawn(attributes=[Stats, gas.Placement, team], abilities=HERO)


game = gas.net.Game(gas.Catalog(Stats, skills), on_start=set_up, on_join=welcome, visibility=rules)
