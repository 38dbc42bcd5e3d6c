import pytest

from abilities.locomotion import Vault
from attributes import Tags
from gas.scene import Avatar, Box, Levels, Route, Scene
from tests.scene.grounds import alone, box, level, started, tap, ticks


def at_the_obstacle(lane="west", text=None):
    hero, pawn = alone(lane, None if text is None else Levels(level(text)))
    hero.steer(forward=1)
    hero.world.advance(1)
    hero.steer(forward=0)
    return hero, pawn


def jump(hero):
    tap(hero, "jump")
    hero.world.advance(1.5)
    return started(hero)[-1]


@pytest.mark.parametrize("lane", ["fence", "ledge"])
def test_pushing_against_an_obstacle_starts_nothing(lane):
    hero, pawn = alone(lane)
    hero.steer(forward=1)
    hero.world.advance(10)
    assert (started(hero), pawn.position[2]) == ([], pytest.approx(0, abs=0.02))


@pytest.mark.parametrize(
    ("lane", "ability", "x", "z"),
    [
        ("fence", "Vault", 416, 0),
        ("high fence", "Climb", 335, 112),
        ("deep fence", "Climb", 335, 110),
        ("ledge", "Climb", 335, 220),
        ("high ledge", "Jump", 265.5, 0),
        ("slot", "Jump", 265.5, 0),
        ("steep ramp", "Jump", 285, 0),
    ],
)
def test_each_side_of_each_threshold(lane, ability, x, z):
    hero, pawn = at_the_obstacle(lane)
    assert jump(hero) == ability
    assert (pawn.position[0], pawn.position[2], pawn.grounded) == (
        pytest.approx(x, abs=1),
        pytest.approx(z, abs=0.3),
        True,
    )


@pytest.mark.parametrize(("lane", "z"), [("high ledge", 222), ("fence", 110), ("wall", 0)])
def test_in_the_air_every_ledge_in_reach_is_climbed(lane, z):
    hero, pawn = at_the_obstacle(lane)
    hero.steer(yaw=180)
    tap(hero, "jump")
    hero.world.advance(0.1)
    hero.steer(yaw=0)
    assert jump(hero) == ("Climb" if z else "Jump")
    assert pawn.position[2] == pytest.approx(z, abs=0.05)


@pytest.mark.parametrize(("yaw", "ability"), [(45, "Vault"), (-45, "Vault"), (55, "Jump"), (180, "Jump")])
def test_she_must_face_the_wall(yaw, ability):
    hero, _ = at_the_obstacle("fence")
    hero.steer(yaw=yaw)
    assert jump(hero) == ability


@pytest.mark.parametrize(("run", "ability"), [(40, "Climb"), (70, "Jump")])
def test_the_face_must_be_steep(run, ability):
    text = box((300 + run / 2, 0, 75), (run, 300, 150), "ramp") + box((450 + run, 0, 75), (300, 300, 150))
    hero, _ = at_the_obstacle(text=text)
    assert jump(hero) == ability


@pytest.mark.parametrize(("room", "ability"), [(180, "Climb"), (170, "Jump")])
def test_a_climb_needs_room_to_stand_even_for_one_who_crouches(room, ability):
    hero, _ = at_the_obstacle(
        text=box((500, 0, 75), (400, 300, 150)) + box((500, 0, 200 + room), (400, 300, 100))
    )
    hero.press("crouch")
    hero.world.advance(0.1)
    assert jump(hero) == ability


def test_a_window_is_vaulted_by_one_who_fits_through():
    hero, pawn = at_the_obstacle(text=box((310, 0, 40), (20, 300, 80)) + box((310, 0, 360), (20, 300, 300)))
    assert jump(hero) == "Jump"
    hero.press("crouch")
    hero.world.advance(0.1)
    assert jump(hero) == "Vault"
    assert pawn.position[0] > 350


def test_a_fence_with_a_wall_close_behind_is_not_vaulted():
    hero, _ = at_the_obstacle(text=box((330, 0, 50), (60, 300, 100)) + box((400, 0, 200), (20, 300, 400)))
    assert jump(hero) == "Climb"


def test_another_player_is_no_ledge():
    hero, _ = at_the_obstacle(text="")
    other = hero.world.spawn("other", [Avatar])
    Scene.of(hero).pawn(other).teleport((Scene.of(hero).pawn(hero).position[0] + 110, 0, 0))
    hero.world.advance(0.3)
    assert jump(hero) == "Jump"


@pytest.mark.parametrize(
    ("lane", "tag", "seconds"), [("fence", Tags.VAULTING, 0.6), ("ledge", Tags.CLIMBING, 0.9)]
)
def test_it_is_a_mode_that_takes_its_time_whatever_she_does(lane, tag, seconds):
    hero, pawn = at_the_obstacle(lane)
    tap(hero, "jump")
    hero.steer(forward=-1)
    for _ in ticks(hero, seconds - 1 / 60):
        assert (hero.tags, any(pawn.velocity)) == (tuple(sorted([Tags.MOVING, tag])), True)
        assert not tap(hero, "jump")
    hero.world.advance(1 / 60)
    assert (hero.has_tag(tag), pawn.grounded, pawn.position[0] > 330) == (False, True, True)


def test_without_the_ability_it_is_a_plain_jump_and_no_command_starts_it():
    hero, pawn = at_the_obstacle("fence")
    assert not Vault._rules.client_starts
    hero.revoke(Vault)
    tap(hero, "jump")
    hero.world.advance(0.4)
    assert pawn.position[2] == pytest.approx(90, abs=1)


@pytest.mark.parametrize("to", [(500, 900, 75), (1400, 0, 75), (500, 0, 975)])
def test_a_climb_onto_a_moving_platform_ends_on_it(to):
    hero, pawn = alone("west", Levels(level()))
    platform = Scene.of(hero).spawn("platform", (500, 0, 75), Box((400, 400, 150)))
    pawn.teleport((265, 0, 0))
    platform.follow(Route([to], speed=200))
    hero.world.advance(0.2)
    assert jump(hero) == "Climb"
    assert pawn.position[2] == pytest.approx(platform.position[2] + 75, abs=0.05)


def test_a_climb_from_a_rising_lift_ends_on_the_ledge():
    hero, pawn = alone("west", Levels(level(box((500, 0, 100), (400, 400, 200)))))
    lift = Scene.of(hero).spawn("lift", (200, 0, 5), Box((190, 200, 10)))
    pawn.teleport((265, 0, 10))
    lift.follow(Route([(200, 0, 900)], speed=30))
    hero.world.advance(0.5)
    tap(hero, "jump")
    hero.world.advance(0.9)
    assert pawn.position == pytest.approx((335, 0, 200), abs=0.1)


def test_what_comes_into_the_path_stops_her():
    hero, pawn = at_the_obstacle("fence")
    tap(hero, "jump")
    hero.world.advance(0.1)
    Scene.of(hero).spawn("shutter", (330, pawn.position[1], 260), Box((2, 300, 300)))
    assert max(pawn.position[0] for _ in ticks(hero, 1)) < 329 - 34
