"""The server's side of the game: who is in it, the score, and what the level's machines do."""

from __future__ import annotations

import itertools
from random import Random

import gas
from abilities.interaction import Interactable, InteractionTags, Lever
from abilities.locomotion import CHEATS
from attributes import Tags, Vitals
from effects import heal
from gas.net import Player
from gas.scene import Scene

from .bots import Bot
from .match import Match, Score, contestant, contestants

BOT_NAMES = (
    *("Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Holly", "Larch"),
    *("Lime", "Maple", "Oak", "Pine", "Rowan", "Spruce", "Willow", "Yew"),
)


class Referee:
    """A server has one: `scene.part(Referee)`. All that it does follows from the seed and the players' input."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._world = scene, scene.world
        self._match: Match | None = None
        self._bots: list[Bot] = []
        self._next_level: str | None = None
        self._world.on_spawn(self._wire)
        self._world.on_despawn(self._tally)

    def start(self) -> None:
        """A server that was given no `Match`, as under `gas serve`, has the default one."""
        world = self._world
        self._match = match = Match.within(world) or world.spawn("match", [Match]).attributes(Match)
        assert match is not None
        for actor in world.actors:
            self._wire(actor)
        if match.first_level != self._scene.level.name:
            self._scene.travel(match.first_level, keep=[match.owner])
        if match.host:
            self._enter(world.spawn(match.host, **contestant()))
        taken = {_look_of(match.host), _look_of(match.guest)}
        for name in [name for name in BOT_NAMES if _look_of(name) not in taken][: match.bots]:
            actor = self._enter(world.spawn(name, **contestant()))
            self._bots.append(Bot(actor, Random(world.random.getrandbits(64))))

    def welcome(self, player: Player) -> None:
        """The server keeps its clients' names apart, but knows nothing of the host's or the bots'."""
        if not (look := _look_of(player.name)):
            player.disconnect("a name cannot be blank")
        elif any(_look_of(other.name) == look for other in contestants(self._world)):
            player.disconnect(f"the name {player.name!r} is taken")
        else:
            self._enter(player.spawn(**contestant()))

    def tick(self) -> None:
        if self._next_level is not None and self._match is not None:
            level, self._next_level = self._next_level, None
            self._scene.travel(level, keep=[self._match.owner])
        for bot in self._bots:
            bot.tick()

    def _enter(self, actor: gas.AbilitySystem) -> gas.AbilitySystem:
        worn = {other[Score.colour] for other in contestants(self._world) if other is not actor}
        actor.set(Score.colour, next(colour for colour in itertools.count() if colour not in worn))
        if self._match is not None and self._match.cheats:
            actor.add_tag(CHEATS)
        actor.on_event(Tags.DIED, lambda event: self._score(event.source, actor))
        # The stations of the level files send these to whoever uses them.
        actor.on_event("Event.Arena.Heal", lambda _: heal(actor, actor[Vitals.max_health]))
        actor.on_event("Event.Arena.Unlock", lambda _: self._unlock_doors())
        actor.on_event("Event.Arena.Travel", lambda _: self._move_on())
        return actor

    def _score(self, killer: gas.AbilitySystem | None, victim: gas.AbilitySystem) -> None:
        match = self._match
        if match is None or match.winner:
            return
        victim.add_base(Score.deaths, 1)
        if killer is victim or killer is None or not killer.has_attributes(Score):
            match.announce("", victim.name)
            return
        killer.add_base(Score.kills, 1)
        match.announce(killer.name, victim.name)
        if 0 < match.goal <= killer[Score.kills]:
            match.owner.set(Match.winner, killer.name)

    def _tally(self, _: object) -> None:
        if self._match is not None and self._match.owner.alive:
            self._match.tally()

    def _wire(self, actor: gas.AbilitySystem) -> None:
        if actor.has_attributes(Score):
            actor.watch(Score.kills, self._tally)
            actor.watch(Score.deaths, self._tally)
            self._tally(actor)
        if actor.has_attributes(Lever):
            actor.on_change(Interactable.on, lambda old, new: self._unlock_doors())

    def _unlock_doors(self) -> None:
        for actor in self._world.actors:
            if actor.has_tag(InteractionTags.LOCKED):
                actor.remove_tag(InteractionTags.LOCKED)

    def _move_on(self) -> None:
        """Not at once: the gate that asks for it is in the middle of being used."""
        self._next_level = "depot" if self._scene.level.name == "yard" else "yard"


def _look_of(name: str) -> str:
    """Names that differ only in case or spaces would be mistaken for each other in the table."""
    return "".join(name.casefold().split())
