"""What is let go starts with its carrier's velocity, and a blast throws characters."""

import math

import pytest

import cues
import gas
from abilities import shooter
from abilities.ballistics import Bullets, Launch
from abilities.weapons import WEAPONS, Loadout
from attributes import Tags, Vitals
from effects import deal_damage
from gas.scene import Box, Route, Scene
from gas.scene.vectors import sub
from tests.kit.damage.yard import pawn_of, thing_named
from tests.scene.grounds import corrections, level, tap

PACE = 800


def match(*names, weapon=None, **outfit):
    lab = gas.Lab(rtt=0.1, space=shooter.levels(level()), cues=cues.handlers())
    players = [lab.join(name, **shooter.outfit(start=name, **outfit)) for name in names]
    lab.run(0.3)
    if weapon:
        Loadout.of(players[0].client).select(weapon)
        lab.run(0.8)
    return lab, *players


def board(lab, player):
    car = Scene.of(player.server).spawn("car", (0, 2000, 90), Box((3000, 1000, 20)))
    pawn_of(player.server).teleport((0, 2000, 101), 0)
    lab.run(0.3)
    car.follow(Route([(50_000, 2000, 90)], PACE))
    lab.run(0.4)
    return car


def test_a_weapon_that_is_dropped_on_a_platform_rides_along():
    lab, west = match("west")
    car = board(lab, west)
    tap(west.client, "drop")
    lab.run(2)
    assert sub(thing_named(west.server, "dropped rifle").position, car.position) == pytest.approx(
        (90, 0, 15), abs=30
    )


def test_a_runner_s_weapon_flies_on():
    lab, west = match("west")
    west.client.steer(forward=1, yaw=90)
    lab.run(0.5)
    tap(west.client, "drop")
    lab.run(0.2)
    assert thing_named(west.server, "dropped rifle").velocity[:2] == pytest.approx((0, 600), abs=5)


def test_a_grenade_has_its_thrower_s_velocity_on_every_machine():
    lab, west, east = match("west", "east", weapon="grenade")
    west.client.steer(right=-1, pitch=30)
    lab.run(0.5)
    tap(west.client, "fire")
    lab.run(0.3)
    for actor in (west.server, west.client, east.client):
        (grenade,) = Bullets.of(Scene.of(actor)).in_flight()
        assert grenade.velocity[1] == pytest.approx(510, abs=15)


def test_a_grenade_that_is_thrown_down_on_a_platform_stays_on_it():
    lab, west = match("west", weapon="grenade")
    car = board(lab, west)
    west.client.steer(pitch=-89)
    tap(west.client, "fire")
    lab.run(2.3)
    (grenade,) = Bullets.of(Scene.of(west.server)).in_flight()
    assert math.dist(grenade.position, car.position) < 250


@pytest.mark.parametrize("delay", [0, 0.25])
@pytest.mark.parametrize("carried", [(0, 0, 0), (-600, 5, 420)])
def test_launch_values_keep_each_part_whichever_are_there(delay, carried):
    values = Launch.of(WEAPONS["grenade"].projectile, (1, 2, 3), [(1, 0, 0)] * 2, delay, carried)
    assert (values.delay, values.carried, values.directions) == (delay, carried, [(1, 0, 0)] * 2)


@pytest.mark.parametrize(("input", "pace"), [("grab", 0), ("throw", 1)])
def test_a_held_body_keeps_up_with_a_platform_and_leaves_with_its_velocity(input, pace):
    lab, west = match("west")
    board(lab, west)
    x, y, z = pawn_of(west.server).eye
    crate = Scene.of(west.server).spawn("crate", (x + 150, y, z), Box((40, 40, 40)), mass=10)
    crate.weightless, crate.velocity = True, (PACE, 0, 0)
    lab.run(0.3)
    assert tap(west.client, "grab")
    lab.run(1)
    assert crate.position[0] - pawn_of(west.server).position[0] == pytest.approx(130, abs=20)
    tap(west.client, input)
    lab.run(0.2)
    assert crate.velocity[0] == pytest.approx(PACE + pace * shooter.tools.Grab.settings.throw_speed, abs=20)


def test_a_corpse_on_a_platform_falls_where_it_stood():
    lab, west = match("west")
    board(lab, west)
    presenter = cues.Presenter(west.client)
    presenter.frame(1 / 60)
    deal_damage(west.server, 1000)
    for _ in range(90):
        lab.step()
        (figure,) = presenter.frame(1 / 60).figures
    assert figure.ragdoll
    assert math.dist(figure.bones[0].position, thing_named(west.client, "car").position) < 120


def test_a_rocket_jump_goes_far_above_a_jump_and_can_be_survived():
    lab, west = match("west", weapon="rocket launcher")
    west.client.steer(pitch=-89)
    tap(west.client, "jump")
    tap(west.client, "fire")
    heights = []
    for _ in range(150):
        lab.step()
        heights.append(pawn_of(west.client).position[2])
    assert max(heights) > 450
    assert (west.server[Vitals.health], corrections(west)) == (pytest.approx(50), 1)


@pytest.mark.parametrize("friendly_fire", [True, False])
def test_a_blast_throws_a_player_away_from_it_unless_that_is_a_teammate_who_is_spared(friendly_fire):
    lab, west, east = match("west", "east", weapon="rocket launcher", team="red")
    Vitals.of(east.server).friendly_fire = friendly_fire
    west.client.steer(pitch=-11)
    tap(west.client, "fire")
    lab.run(1.8)
    assert not east.server.has_tag(Tags.DEAD)
    moved = pawn_of(east.client).position[0] - 1000
    assert moved > 150 if friendly_fire else moved == 0
