"""The server judges a bump in the world that the player saw."""

import math
from itertools import combinations, pairwise

import pytest

import gas
from gas.scene import Box, Hinge, Levels, Route, Scene
from tests.scene.grounds import corrections, join, level, pawn_of, speed


def meeting(rtt, *places, **options):
    lab = gas.Lab(space=Levels(level()), rtt=rtt, **options)
    players = []
    for number, (x, y, yaw) in enumerate(places):
        players.append(join(lab, f"player {number}", "east"))
        pawn_of(players[-1].server).teleport((x, y, 0), yaw)
        lab.run(0.3)
    lab.run(1)
    return lab, *players


@pytest.mark.parametrize("rtt", [0.03, 0.1, 0.2])
def test_two_who_run_in_file_are_never_corrected(rtt):
    lab, first, second = meeting(rtt, (-1900, 0, 0), (-2000, 0, 0))
    for player in (first, second):
        player.client.steer(forward=1)
    lab.run(3)
    assert (corrections(first), corrections(second)) == (0, 0)
    assert speed(pawn_of(second.client)) == pytest.approx(600, abs=1)


@pytest.mark.parametrize("rtt", [0, 0.1, 0.2])
def test_a_sprinter_behind_a_walker_keeps_the_walkers_pace(rtt):
    lab, walker, sprinter = meeting(rtt, (-3850, 0, 0), (-4000, 0, 0))
    walker.client.steer(forward=1)
    sprinter.client.press("sprint")
    sprinter.client.steer(forward=1)
    lab.run(1.2)
    xs = []
    for _ in range(31):
        lab.step()
        xs.append(pawn_of(sprinter.client).drawn[0])
    assert [later - earlier for earlier, later in pairwise(xs)] == pytest.approx([10] * 30, abs=1)
    assert corrections(sprinter) == 0


@pytest.mark.parametrize("rtt", [0, 0.1, 0.2])
def test_two_who_run_at_each_other_stop_and_do_not_pass_through(rtt):
    lab, west, east = meeting(rtt, (-500, 0, 0), (500, 0, 180))
    for player in (west, east):
        player.client.steer(forward=1)
    gaps = []
    for _ in range(150):
        lab.step()
        gaps.append(pawn_of(east.server).position[0] - pawn_of(west.server).position[0])
    assert min(gaps) > 30
    assert max(gaps[-30:]) - min(gaps[-30:]) < 1
    assert 57 < gaps[-1] < 75
    assert (corrections(west), corrections(east)) == (0, 0)


@pytest.mark.parametrize("seed", range(4))
def test_a_scrum_causes_no_correction_that_could_be_seen(seed):
    """Rounding can grow, as capsules slide round each other."""
    turns = [number * 90 + seed * 7 * number for number in range(4)]
    places = [(-300 * math.cos(math.radians(it)), -300 * math.sin(math.radians(it)), it + 3) for it in turns]
    lab, *players = meeting(0.1, *places)
    for tick in range(180):
        for player in players if tick % 5 == 0 else ():
            x, y, _ = pawn_of(player.client).position
            player.client.steer(forward=1, yaw=math.degrees(math.atan2(-y, -x)) + 10 * seed)
        lab.step()
    assert sum(it.detail["distance"] for it in lab.trace.select(kind="move.correct")) < 5


@pytest.mark.parametrize("angle", [85, -85])
def test_walking_through_a_door_as_it_opens_is_not_corrected(angle):
    lab, player = meeting(0.1, (0, 0, 0))
    door = Scene.of(lab.server.world).spawn(
        "door", (100, 0, 105), Box((6, 120, 200)), mass=20, hinge=Hinge((0, 60, 0))
    )
    door.lock()
    lab.run(0.5)
    player.client.steer(forward=1)
    lab.run(0.5)
    assert pawn_of(player.client).position[0] < 70
    door.lock(False)
    door.swing(angle, 90)
    lab.run(2.5)
    assert (corrections(player), pawn_of(player.server).position[0] > 300) == (0, True)


@pytest.mark.parametrize("count", [2, 4])
def test_pawns_that_start_on_one_spot_part_and_come_to_rest(count):
    lab, *players = meeting(0.1, *((200 * number, 0, 0) for number in range(count)))
    for player in players:
        pawn_of(player.server).teleport((0, 500, 0))
    lab.run(2)
    places = [pawn_of(it.server).position for it in players]
    lab.run(0.5)
    assert places == [pawn_of(it.server).position for it in players]
    assert all(50 < math.dist(one, other) < 250 for one, other in combinations(places, 2))


@pytest.mark.parametrize("pace", [500, -1200])
def test_two_who_meet_on_a_moving_platform_stop_as_they_do_on_the_ground(pace):
    lab, west, east = meeting(0.1, (-500, 0, 0), (500, 0, 180))
    car = Scene.of(west.server).spawn("car", (0, 2000, 90), Box((2000, 600, 20)))
    pawn_of(west.server).teleport((-200, 2000, 101))
    pawn_of(east.server).teleport((200, 2000, 101))
    lab.run(0.4)
    car.follow(Route([(20 * pace, 2000, 90)], abs(pace)))
    lab.run(0.4)
    for player in (west, east):
        player.client.steer(forward=1)
    lab.run(1)
    gaps = []
    for _ in range(30):
        lab.step()
        gaps.append(pawn_of(east.server).position[0] - pawn_of(west.server).position[0])
    assert 55 < min(gaps) <= max(gaps) < min(gaps) + 1 < 75
    assert (corrections(west), corrections(east)) == (0, 0)


def test_a_short_outage_does_not_stop_a_follower_behind_the_last_pose_that_came():
    lab, walker, sprinter = meeting(0.1, (0, 0, 0), (-90, 0, 0))
    sprinter.client.press("sprint")
    for player in (walker, sprinter):
        player.client.steer(forward=1)
    lab.run(1.5)
    sprinter.down.outage(0.15)
    lab.run(0.8)
    assert corrections(sprinter) == 0


def crate_ahead(player, x=150, size=60, mass=15):
    return Scene.of(player.server).spawn("crate", (x, 0, size / 2), Box((size, size, size)), mass=mass)


@pytest.mark.parametrize(
    ("size", "mass", "rtt", "host"),
    [(60, 15, 0.1, None), (40, 6, 0.3, None), (80, 40, 0.1, None), (60, 15, 0, "player 0")],
)
def test_a_pawn_pushes_a_light_body_at_an_even_pace_with_no_correction(size, mass, rtt, host):
    lab, player = meeting(rtt, (0, 0, 0), host=host)
    crate = crate_ahead(player, size=size, mass=mass)
    lab.run(0.5)
    player.client.steer(forward=1)
    lab.run(1.8)
    xs = []
    for _ in range(31):
        lab.step()
        xs.append(pawn_of(player.client).drawn[0])
    assert [later - earlier for earlier, later in pairwise(xs)] == pytest.approx([3.2] * 30, abs=0.8)
    assert crate.position[0] > xs[-1] > 250
    assert corrections(player) == 0


@pytest.mark.parametrize("masses", [[80], [10, 200]])
def test_a_heavy_body_blocks_even_behind_a_light_one(masses):
    lab, player = meeting(0.1, (0, 0, 0))
    crates = [crate_ahead(player, 150 + 61 * place, mass=mass) for place, mass in enumerate(masses)]
    player.client.steer(forward=1)
    lab.run(1.5)
    assert crates[-1].position[0] == pytest.approx(89 + 61 * len(masses), abs=3)
    assert pawn_of(player.server).position[0] < 92
