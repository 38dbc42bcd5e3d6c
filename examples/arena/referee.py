"""The server's side of a deathmatch: who is in it, the score, and the rounds."""

from __future__ import annotations

import itertools
from random import Random

import gas
from abilities.death import restart
from abilities.locomotion import CHEATS
from abilities.shooter import Outfit
from attributes import Tags
from gas.net import Player
from gas.scene import Scene

from .blows import weapon_behind
from .bots import Bot
from .match import Match, Score, contestants

BOT_NAMES = (
    *("Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Holly", "Larch"),
    *("Lime", "Maple", "Oak", "Pine", "Rowan", "Spruce", "Willow", "Yew"),
)
INTERVAL = 6.0
"""Seconds from a win to the next round."""


class Referee:
    """A server has one: `scene.part(Referee)`. All that it does follows from the seed and the players' input."""

    _match: Match
    _outfit: Outfit

    def __init__(self, scene: Scene) -> None:
        self._scene, self._world = scene, scene.world
        self._bots: list[Bot] = []

    def open_match(self, kills: int, outfit: Outfit) -> None:
        """A server that was given no `Match`, as under `gas serve`, has the default one."""
        world = self._world
        self._match = match = Match.within(world) or Match.of(world.spawn("match", [Match]))
        self._outfit = outfit
        if not match.goal:
            match.owner.set(Match.goal, kills)
            match.owner.set(Match.has_rounds, True)
        if match.first_level not in ("", self._scene.level.name):
            self._scene.travel(match.first_level, keep=[match.owner])
        world.on_despawn(lambda _: self._publish())

    def bring_on_players(self) -> None:
        """Those that live on the server: a listen host's, and the bots."""
        world, match = self._world, self._match
        if match.host:
            self._enter(world.spawn(match.host, **self._outfit))
        taken = {_look_of(match.host), _look_of(match.guest)}
        for name in [name for name in BOT_NAMES if _look_of(name) not in taken][: match.bots]:
            actor = self._enter(world.spawn(name, **self._outfit))
            self._bots.append(Bot(actor, Random(world.random.getrandbits(64))))

    def welcome(self, player: Player) -> bool:
        """The server keeps its clients' names apart, but knows nothing of the host's or the bots'."""
        if any(_look_of(other.name) == _look_of(player.name) for other in contestants(self._world)):
            player.disconnect(f"the name {player.name!r} is taken")
            return False
        self._enter(player.spawn(**self._outfit))
        return True

    def tick(self) -> None:
        for bot in self._bots:
            bot.tick()

    def _enter(self, actor: gas.AbilitySystem) -> gas.AbilitySystem:
        worn = {other[Score.colour] for other in contestants(self._world) if other is not actor}
        actor.set(Score.colour, next(colour for colour in itertools.count() if colour not in worn))
        if self._match.cheats:
            actor.add_tag(CHEATS)
        actor.on_event(Tags.DIED, lambda death: self._score(death, actor))
        for count in (Score.kills, Score.deaths):
            actor.on_change(count, lambda old, new: self._publish())
        self._publish()
        return actor

    def _publish(self) -> None:
        rows = [(it.name, int(it[Score.kills]), int(it[Score.deaths])) for it in contestants(self._world)]
        if self._match.owner.alive:
            self._match.owner.set(Match.table, tuple(sorted(rows, key=lambda it: (-it[1], it[2], it[0]))))

    def _score(self, death: gas.Event, victim: gas.AbilitySystem) -> None:
        match, killer, weapon = self._match, death.source, weapon_behind(death.payload)
        if match.winner:
            return
        victim.add_base(Score.deaths, 1)
        if killer is victim or killer is None or not killer.has_attributes(Score):
            match.announce("", victim.name, weapon)
            return
        killer.add_base(Score.kills, 1)
        match.announce(killer.name, victim.name, weapon)
        if killer[Score.kills] >= match.goal:
            match.owner.set(Match.winner, killer.name)
            if match.has_rounds:
                self._world.after(INTERVAL, self._next_round)

    def _next_round(self) -> None:
        for actor in contestants(self._world):
            actor.set_base(Score.kills, 0)
            actor.set_base(Score.deaths, 0)
            restart(actor)
        self._match.owner.set(Match.winner, "")


def _look_of(name: str) -> str:
    """Names that differ only in case or spaces would be mistaken for each other in the table."""
    return "".join(name.casefold().split())
