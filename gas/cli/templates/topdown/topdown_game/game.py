"""The match: who is in it, and its goal. It draws nothing, so `gas serve topdown_game.game` can run it."""

from pathlib import Path

import gas
from gas.topdown import Placed, Walker, line_of_sight, load_map
from topdown_game import spells
from topdown_game.spells import Swap, Vitals, classes, effects

RADII = {"imp": 0.42, "brute": 0.75}
PAUSE = 6  # seconds between waves


class Quest(gas.AttributeSet):
    wave = gas.Attribute(1)
    monsters_left = gas.Attribute(0)


def quest_of(world: gas.World) -> gas.AbilitySystem:
    return next(actor for actor in world.actors if actor.has_attributes(Quest))


def spawn_monster(world: gas.World, placed: Placed, wave: float = 1) -> None:
    walker = Walker(placed.position, radius=RADII[placed.kind])
    monster = world.spawn(placed.name, [Vitals, walker, gas.Team(side="monsters")])
    monster.apply(classes[placed.kind], level=wave)
    monster.on_tag("State.Dead", lambda count: count and monster.despawn(after=1))


crypt = load_map(Path(__file__).with_name("crypt.tmx"), effects, kinds=dict.fromkeys(RADII, spawn_monster))


def on_start(server: gas.net.Server) -> None:
    world = server.world
    quest = world.spawn("quest", [Quest(monsters_left=len(crypt.actors))])  # nowhere, so all can see it

    def count(actor: gas.AbilitySystem) -> None:
        if actor.has_tag("Monster"):
            quest.add_base(Quest.monsters_left, -1)
            if quest[Quest.monsters_left] == 0:
                world.after(PAUSE, next_wave)

    def next_wave() -> None:
        quest.add_base(Quest.wave, 1)
        quest.set_base(Quest.monsters_left, len(crypt.actors))
        for placed in crypt.actors:
            spawn_monster(world, placed, quest[Quest.wave])

    world.on_despawning(count)


def on_join(player: gas.net.Player) -> None:
    """Players are a mage and a rogue by turns, and can swap in the camp."""
    heroes = sum(actor.has_tag("Hero") for actor in player.world.actors)
    hero = player.spawn(attributes=[Vitals, Walker(start="camp"), gas.Team(side="heroes")], abilities=[Swap])
    hero.apply(classes["rogue"] if heroes % 2 else classes["mage"])
    hero.on_tag("State.Dead", lambda count: count or Walker.of(hero).teleport("camp"))


game = gas.net.Game(
    gas.Catalog(spells, Quest),
    on_start=on_start,
    on_join=on_join,
    space=crypt,
    # What no hero sees is never sent. The fog on the screen only shows where that is.
    visibility=gas.Visibility(radius=13, margin=0.5, rule=line_of_sight, hidden_by="State.Hidden"),
)
