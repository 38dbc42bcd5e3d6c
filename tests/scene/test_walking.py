import math
from itertools import pairwise

import pytest

from gas.scene import Avatar, Box, Levels, Route, Scene
from tests.scene.grounds import LANES, alone, box, level, speed, tap, ticks

RATES = [30, 60, 120]


@pytest.mark.parametrize("tick_rate", RATES)
def test_a_jump_is_as_high_and_as_long_as_its_speed_and_gravity_imply(tick_rate):
    hero, pawn = alone(tick_rate=tick_rate)
    tap(hero, "jump")
    heights = [pawn.position[2] for _ in ticks(hero, 1.5) if not pawn.grounded]

    assert max(heights) == pytest.approx(420**2 / (2 * 980), abs=0.15)
    assert len(heights) / tick_rate == pytest.approx(2 * 420 / 980, abs=1 / tick_rate)
    assert pawn.position[2] == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("tick_rate", RATES)
def test_the_stopping_distance_is_what_friction_and_braking_imply(tick_rate):
    hero, pawn = alone(tick_rate=tick_rate)
    hero.steer(forward=1)
    hero.world.advance(1)
    start = pawn.position[0]
    hero.steer(forward=0)
    hero.world.advance(1)

    implied = 600 / 8 - 2048 / 8**2 * math.log(1 + 8 * 600 / 2048)
    assert pawn.position[0] - start == pytest.approx(implied, abs=0.01)
    assert pawn.velocity == (0, 0, 0)


@pytest.mark.parametrize("tick_rate", RATES)
def test_it_accelerates_evenly_up_to_its_speed(tick_rate):
    hero, pawn = alone(tick_rate=tick_rate)
    hero.steer(forward=1)
    hero.world.advance(0.2)
    assert speed(pawn) == pytest.approx(2048 * 0.2)

    hero.world.advance(0.8)
    assert speed(pawn) == pytest.approx(600)
    assert pawn.position[0] == pytest.approx(600 - 600**2 / (2 * 2048), abs=0.3)


def test_half_a_stick_is_half_the_speed_and_a_diagonal_is_no_faster():
    hero, pawn = alone()
    hero.steer(forward=0.5)
    hero.world.advance(1)
    assert speed(pawn) == pytest.approx(300, abs=3)

    hero.steer(forward=50, right=50)
    hero.world.advance(0.5)
    assert speed(pawn) == pytest.approx(600 * 0.95)


def test_right_is_to_the_right_of_the_view():
    hero, pawn = alone()
    hero.steer(right=1, yaw=90)
    hero.world.advance(0.5)
    assert pawn.position[0] > 100
    assert pawn.position[1] == pytest.approx(0, abs=1e-6)


def test_in_the_air_it_has_a_twentieth_of_its_control():
    hero, pawn = alone()
    tap(hero, "jump")
    hero.steer(forward=1)
    hero.world.advance(0.5)
    assert speed(pawn) == pytest.approx(2048 * 0.05 * 0.5)


@pytest.mark.parametrize(
    ("lane", "height"), [("stairs", 200), ("step", 45), ("high step", 0), ("ramp", 290), ("steep ramp", 0)]
)
@pytest.mark.parametrize(("stick", "yaw"), [(1, 0), (0.3, 0), (1, 8)])
def test_it_goes_up_what_is_within_its_limits_and_nothing_else(lane, height, stick, yaw):
    hero, pawn = alone(lane)
    hero.steer(forward=stick, yaw=yaw)
    assert all(pawn.grounded for _ in ticks(hero, 1.3 / stick))
    assert pawn.position[2] == pytest.approx(height, abs=0.05 if height else 1)


@pytest.mark.parametrize("lane", ["stairs", "ramp"])
def test_it_comes_down_without_leaving_the_ground(lane):
    hero, pawn = alone(lane)
    hero.steer(forward=1)
    hero.world.advance(1.5)
    hero.steer(yaw=180)
    assert all(pawn.grounded for _ in ticks(hero, 1.8))
    assert pawn.position[2] == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("start", range(0, 100, 7))
def test_on_stairs_what_is_drawn_rises_smoothly_wherever_she_starts(start):
    hero, pawn = alone("west", Levels(level(box((400, 0, 80), (300, 400, 160), "stairs", steps=8))))
    pawn.teleport((start, 0, 0))
    hero.steer(forward=1)
    heights = [pawn.drawn[2] for _ in ticks(hero, 1) if pawn.position[0] < 540]
    assert heights[-1] > 150
    assert all(-1 < after - before < 13 for before, after in pairwise(heights))


def test_jumping_does_not_get_it_up_a_slope_that_is_too_steep():
    hero, pawn = alone("steep ramp")
    hero.steer(forward=1)
    assert max(pawn.position[2] for _ in ticks(hero, 6) if tap(hero, "jump") is not None) < 200


def test_it_slides_along_a_wall():
    hero, pawn = alone("west", Levels(level(box((200, 0, 200), (10, 4000, 400)))))
    hero.steer(forward=1, yaw=45)
    hero.world.advance(2)
    assert pawn.position[0] == pytest.approx(195 - 34, abs=1)
    assert pawn.position[1] > 600


def test_it_comes_to_rest_in_a_sharp_corner_and_walks_out_again():
    hero, pawn = alone("corner")
    hero.steer(forward=1)
    hero.world.advance(2)
    places = [pawn.position for _ in ticks(hero, 0.5)]
    assert max(math.dist(places[0], place) for place in places) < 0.5

    hero.steer(forward=-1)
    hero.world.advance(1)
    assert pawn.position[0] < places[0][0] - 300


def test_two_steep_slopes_hold_it_and_it_can_jump_and_walk_out():
    hero, pawn = alone("trough")
    pawn.teleport((500, LANES["trough"] + 60, 300))
    hero.world.advance(2)
    assert pawn.grounded

    hero.steer(forward=-1)
    hero.world.advance(2)
    assert pawn.position[0] < 200


def test_it_does_not_tunnel_through_a_thin_wall_or_floor():
    hero, pawn = alone(
        "west", Levels(level(box((900, 0, 900), (1, 400, 1800)) + box((0, 900, 500), (400, 400, 1))))
    )
    pawn.launch((90_000, 0, 100))
    hero.world.advance(0.5)
    assert pawn.position[0] == pytest.approx(899.5 - 34, abs=1)

    pawn.teleport((0, 900, 9000))
    hero.world.advance(6)
    assert pawn.position[2] == pytest.approx(500.5, abs=0.05)


def test_it_walks_off_an_edge_falls_and_lands():
    hero, pawn = alone("ledge")
    pawn.teleport((800, LANES["ledge"], 220))
    hero.steer(forward=1)
    falling = [hero.has_tag("Movement.Falling") for _ in ticks(hero, 2)]
    assert sum(falling) / 60 == pytest.approx(math.sqrt(2 * 200 / 980), abs=0.06)
    assert pawn.position[2] == pytest.approx(0, abs=0.02)


def test_a_ceiling_ends_a_jump():
    hero, pawn = alone("west", Levels(level(box((0, 0, 250), (400, 400, 100)))))
    tap(hero, "jump")
    assert max(pawn.position[2] for _ in ticks(hero, 0.4)) < 200 - 176
    assert pawn.grounded


def test_it_rides_a_platform_and_a_jump_comes_down_on_the_same_spot():
    hero, pawn = alone("ferry")
    ferry = next(thing for thing in Scene.of(hero).things if thing.actor.name == "ferry")
    pawn.teleport((400, LANES["ferry"], 20))
    hero.world.advance(3)
    tap(hero, "jump")
    for _ in ticks(hero, 7.5):
        assert pawn.position[0] == pytest.approx(ferry.position[0], abs=0.1)
    assert pawn.position == pytest.approx((1400, LANES["ferry"], 420), abs=0.1)


def test_it_falls_when_what_it_stood_on_goes():
    hero, pawn = alone()
    block = Scene.of(hero).spawn("block", (500, 0, 100), Box((200, 200, 200)))
    pawn.teleport((500, 0, 200))
    hero.world.advance(0.5)
    assert pawn.position[2] == pytest.approx(200, abs=0.05)

    block.actor.despawn()
    hero.world.advance(1)
    assert pawn.position[2] == pytest.approx(0, abs=0.05)


def test_pawns_block_each_other_until_one_stops_blocking():
    hero, pawn = alone("west", Levels(level()))
    other = Scene.of(hero).pawn(hero.world.spawn("other", [Avatar(start="east")]))
    hero.steer(forward=1)
    hero.world.advance(1.8)
    assert pawn.position[0] == pytest.approx(1000 - 68, abs=1)

    other.set_blocks(())
    hero.world.advance(1)
    assert pawn.position[0] > 1200


def test_two_that_start_on_one_spot_part():
    hero, pawn = alone("west", Levels(level()))
    other = Scene.of(hero).pawn(hero.world.spawn("other", [Avatar(start="west")]))
    hero.world.advance(1)
    assert math.dist(pawn.position, other.position) >= 68
    assert pawn.grounded
    assert other.grounded


def test_one_that_falls_out_of_the_level_starts_again():
    hero, pawn = alone("west", Levels(level()))
    pawn.teleport((6000, 0, 0))
    hero.world.advance(4)
    assert pawn.position == pytest.approx((0, 0, 0), abs=0.05)


def test_the_result_does_not_depend_on_the_step_of_the_game_loop():
    ends = []
    for step, count in ((1 / 60, 120), (0.25, 8), (1 / 144, 288)):
        hero, pawn = alone("stairs")
        hero.steer(forward=1)
        for _ in range(count):
            hero.world.advance(step)
        ends.append(pawn.position)
    assert ends[0] == ends[1] == ends[2]


def test_it_knows_the_surface_under_its_feet():
    hero, pawn = alone("stairs")
    assert pawn.floor_surface == "concrete"
    hero.steer(forward=1)
    hero.world.advance(0.9)
    assert pawn.floor_surface == "wood"
    tap(hero, "jump")
    hero.world.advance(0.1)
    assert pawn.floor_surface is None


def test_a_fall_has_a_top_speed():
    hero, pawn = alone()
    pawn.teleport((0, 0, 50_000))
    hero.world.advance(6)
    assert pawn.velocity[2] == -4000


def test_one_that_is_put_inside_a_solid_comes_out_on_top():
    hero, pawn = alone("west", Levels(level(box((2000, 0, 150), (900, 900, 300)))))
    pawn.teleport((2000, 0, 0))
    hero.steer(forward=0.2)
    hero.world.advance(1)
    assert pawn.position[2] == pytest.approx(300, abs=0.05)


def test_a_platform_does_not_push_it_through_a_fixed_thing():
    hero, pawn = alone("west", Levels(level()))
    scene = Scene.of(hero)
    scene.spawn("gate", (110, 0, 150), Box((20, 900, 300)))
    scene.spawn("slab", (-300, 0, 150), Box((300, 900, 300)), route=Route([(-20, 0, 150)], speed=100))
    assert 60 < max(pawn.position[0] for _ in ticks(hero, 4)) < 67
