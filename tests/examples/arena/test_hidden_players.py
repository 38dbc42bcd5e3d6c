"""What the arena still does for a client that is not told of every player."""

import math
from random import Random

import pytest

import gas
from effects import deal_damage
from examples.arena.bots import Bot
from examples.arena.game import game
from examples.arena.match import Match, contestants, standings
from gas.scene import Scene

WORKSHOP = (-2200, 1600, 1)


@pytest.fixture
def lab():
    lab = gas.Lab(game=game, rtt=0.1)
    scene = Scene.of(lab.server.world)
    for name, place in (("ann", (1500, -1500, 1)), ("ben", WORKSHOP), ("cat", (-2300, 1100, 1))):
        scene.pawn(lab.join(name).server).teleport(place)
    lab.run(1)
    assert [it.name for it in contestants(lab.players["ann"].world)] == ["ann"]
    return lab


def test_the_scores_and_the_news_of_kills_reach_one_who_sees_nobody(lab):
    ann, ben, cat = lab.players.values()
    deal_damage(cat.server, 1000, ben.server)
    lab.run(0.2)
    assert standings(ann.world) == [("ben", 1, 0), ("ann", 0, 0), ("cat", 0, 1)]
    assert [it[1:3] for it in Match.within(ann.world).obituaries] == [("ben", "cat")]
    lab.disconnect(ben)
    lab.run(0.2)
    assert standings(ann.world) == [("ann", 0, 0), ("cat", 0, 1)]


def test_a_bot_that_knows_of_nobody_goes_looking(lab):
    ann = lab.players["ann"]
    bot = Bot(ann.client, Random(0))
    for _ in range(60):
        bot.tick()
        lab.step()
    assert math.dist(Scene.of(ann.server).pawn(ann.server).position, (1500, -1500, 1)) > 100


def test_players_who_start_in_different_courts_are_not_told_of_each_other():
    lab = gas.Lab(game=game, rtt=0.2)
    scene = Scene.of(lab.server.world)
    west, east = lab.join("west"), lab.join("east")
    for player, spawn in zip((west, east), scene.level.spawns, strict=False):
        scene.pawn(player.server).teleport(spawn.at)
    lab.run(1)
    assert (west.sees(east), east.sees(west)) == (False, False)
