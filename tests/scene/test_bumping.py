"""The server judges a bump in the world that the player saw."""

import math
from itertools import combinations, pairwise

import pytest

import gas
from gas.scene import Box, Hinge, Levels, Scene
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
