"""The kit's shooter with a goal, scores and bots, on any levels and with any weapons."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import Any

import gas
from abilities import shooter
from abilities.classes import PlayerClass
from attributes import Vitals
from gas.net import Game, Player, Server
from gas.scene import Level, Scene

from .match import Match, Score, contestant
from .referee import Referee

__all__ = ["deathmatch"]


def deathmatch(
    *levels: Level | str | PathLike[str],
    kills: int = 20,
    offered: Sequence[PlayerClass] = shooter.CLASSES,
    definitions: Iterable[object] = (),
    vitals: Vitals | type[Vitals] = Vitals,
    on_start: Callable[[Server], object] = lambda _: None,
    on_join: Callable[[Player], object] = lambda _: None,
    on_tick: Callable[[Server], object] = lambda _: None,
    **options: Any,
) -> Game:
    """The first to so many `kills` wins a round. All else is as in `shooter.game`.

    `on_start` runs in the first level, before anybody is in it. `on_join` runs once the player has been spawned.
    """
    if type(kills) is not int or not 1 <= kills <= 1_000_000:
        raise gas.UsageError(f"`kills` is a whole number from 1 to 1,000,000, not {kills!r}")
    outfit = contestant(offered, vitals)

    def referee(world: gas.World) -> Referee:
        return Scene.of(world).part(Referee)

    def start(server: Server) -> None:
        referee(server.world).open_match(kills, outfit)
        on_start(server)
        referee(server.world).bring_on_players()

    def join(player: Player) -> None:
        if referee(player.world).welcome(player):
            on_join(player)

    def tick(server: Server) -> None:
        on_tick(server)
        referee(server.world).tick()

    return shooter.game(
        *levels,
        offered=offered,
        definitions=[Match, Score, *outfit["abilities"], *definitions],
        vitals=vitals,
        on_start=start,
        on_join=join,
        on_tick=tick,
        **options,
    )
