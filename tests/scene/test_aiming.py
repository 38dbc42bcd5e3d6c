"""Targeting in a level, over a network."""

import math

import attrs
import pytest

import gas
from gas.scene import Ball, Box, Levels, Route, Scene
from tests.game import verdicts
from tests.scene.grounds import alone, box, join, level, pawn_of
from tests.scene.test_queries import aiming
from tests.test_targeting_in_the_past import lying

SHAPES = {
    "line": gas.Line(range=2000),
    "sphere": gas.Sphere(radius=5, range=2000),
    "cone": gas.Cone(range=2000, angle=1),
}
shapes = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
WALL = box((500, 0, 150), (20, 2000, 300))


def runner(lab):
    bob = join(lab, "bob", "east")
    bob.client.steer(right=1)
    return bob.server, 120


def drifting_ball(lab):
    ball = Scene.of(lab.server.world).spawn("ball", (1000, -600, 200), Ball(25), mass=1)
    ball.weightless, ball.velocity = True, (0, 600, 0)
    return ball.actor, 0


def platform(lab):
    route = Route(points=((1000, -900, 200), (1000, 3000, 200)), speed=600)
    return Scene.of(lab.server.world).spawn("lift", route.points[0], Box((40, 40, 40)), route=route).actor, 0


@shapes
@pytest.mark.parametrize("mover", [runner, drifting_ball, platform])
@pytest.mark.parametrize("rtt", [0.03, 0.2])
def test_every_cast_at_a_crossing_target_hits(shape, mover, rtt):
    ability, lab = aiming(shape), gas.Lab(rtt=rtt, space=Levels(level()))
    alice = join(lab, start="west", abilities=[ability])
    target, height = mover(lab)
    alice.client.steer(right=0.5)
    lab.run(0.5)
    for _ in range(5):
        x, y, z = Scene.of(alice.client).thing(lab.actor(target.name).seen_by(alice)).position
        alice.client.aim = (x, y, z + height)
        alice.client.activate(ability)
        lab.run(0.25)
    assert [[it.name for it in data.actors] for data in ability.found] == [[target.name]] * 10
    assert "reject" not in {it.kind.removeprefix("key.") for it in lab.trace}


def test_a_cast_hits_where_a_target_is_drawn_while_its_poses_are_lost():
    ability, lab = aiming(SHAPES["line"]), gas.Lab(rtt=0.1, space=Levels(level()))
    alice = join(lab, start="west", abilities=[ability])
    runner(lab)
    lab.run(1)
    alice.down.drop(lambda message: not message.reliable, count=None)
    lab.run(0.3)
    x, y, z = pawn_of(lab.actor("bob").seen_by(alice)).position
    alice.client.aim = (x, y, z + 120)
    alice.client.activate(ability)
    lab.run(0.2)
    assert [[it.name for it in data.actors] for data in ability.found] == [["bob"]] * 2


@pytest.mark.parametrize(
    ("shape", "aim"),
    [(gas.Sphere(radius=50, range=2000), (1000, 70, 60)), (gas.Cone(range=2000, angle=2), (1000, 40, 50))],
)
@pytest.mark.parametrize(("aside", "found"), [(0, ["other"]), (30, [])])
def test_an_area_that_touches_only_a_pawns_side_finds_it(shape, aim, aside, found):
    hero, _ = alone("west", Levels(level()))
    hero.world.spawn("other", [gas.scene.Avatar(start="east")])
    hero.aim = (aim[0], aim[1] + aside, aim[2])
    assert [it.name for it in shape.find(hero).actors] == found


def test_an_area_that_touches_the_end_of_a_long_thing_finds_it():
    hero, _ = alone("west", Levels(level()))
    Scene.of(hero).spawn("log", (1000, 0, 20), Box((40, 1000, 40)), yaw=90)
    for x, found in [(470, ["log"]), (440, [])]:
        hero.aim = (x, 0, 20)
        assert [it.name for it in gas.Sphere(radius=50, range=2000).find(hero).actors] == found


@pytest.mark.parametrize("shape", [gas.Sphere(radius=900, range=2000), gas.Cone(range=2000, angle=60)])
@pytest.mark.parametrize("cover", ["nothing", "wall", "door"])
def test_an_area_can_stop_at_walls_and_doors(shape, cover):
    hero, _ = alone("west", Levels(level(WALL * (cover == "wall"))))
    other = hero.world.spawn("other", [gas.scene.Avatar(start="east")])
    if cover == "door":
        Scene.of(hero).spawn("door", (500, 0, 150), Box((20, 400, 300)))
    hero.aim = (300, 0, 0)
    assert other in shape.find(hero).actors
    assert (other in attrs.evolve(shape, line_of_sight=True).find(hero).actors) == (cover == "nothing")


@shapes
def test_naming_a_pawn_gains_no_line_through_a_wall(shape):
    def lie(data, actors):
        return gas.TargetData(
            (1000, 0, 120), (actors["bob"],), (gas.Hit(actors["bob"], (980, 0, 120), (-1, 0, 0)),)
        )

    ability = aiming(lying(attrs.evolve(shape, line_of_sight=True), lie))
    lab = gas.Lab(rtt=0.1, space=Levels(level(WALL)))
    alice, _ = join(lab, start="west", abilities=[ability]), join(lab, "bob", "east")
    alice.client.activate(ability)
    lab.settle()
    assert ability.found[1].actors == ()


def test_a_clamped_aim_at_distant_ground_is_accepted():
    ability, lab = aiming(gas.GroundPoint(range=500, clamp=True)), gas.Lab(rtt=0.1, space=Levels(level()))
    alice = join(lab, start="west", abilities=[ability])
    alice.client.activate(ability)
    lab.settle()
    assert (verdicts(lab)[-1], ability.found[0]) == ("confirm", ability.found[1])
    assert math.dist(ability.found[1].point, pawn_of(alice.server).eye) == pytest.approx(497, abs=3)
