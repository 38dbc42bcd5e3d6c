import math
from itertools import pairwise

import attrs
import pytest

import gas
from abilities.locomotion import CHEATS, Character, Noclip, Sprint
from attributes import Mobility, Tags
from gas.scene.vectors import wrap
from tests.scene.grounds import LANES, alone, corrections, join, on_the_course, pawn_of, speed, tap, ticks


class Wanderer(Character):
    movement = attrs.evolve(Character.movement, faces="movement")


def speed_towards(angle, *held):
    hero, pawn = alone()
    pawn.teleport((4000, 4000, 0))
    for input in held:
        hero.press(input)
    hero.steer(math.cos(math.radians(angle)), math.sin(math.radians(angle)))
    hero.world.advance(0.8)
    return speed(pawn)


@pytest.mark.parametrize("side", [1, -1])
def test_each_of_five_directions_is_slower_than_the_last(side):
    speeds = [speed_towards(angle * side) for angle in (0, 45, 90, 135, 180)]
    assert speeds == pytest.approx([600, 570, 510, 450, 390], abs=1)


def test_between_them_the_speed_has_no_jump():
    parts = [Character.movement.directions.at(tenth / 10) for tenth in range(1801)]
    assert all(0 < before - after < 0.0003 for before, after in pairwise(parts))


@pytest.mark.parametrize(
    ("held", "expected"),
    [
        ((), 600),
        (["fast_walk"], 750),
        (["sprint"], 950),
        (["sprint", "walk"], 600),
        (["sprint", "crouch"], 300),
    ],
)
def test_each_gait_has_its_speed(held, expected):
    assert speed_towards(0, *held) == pytest.approx(expected)


def test_the_file_picks_the_gait_that_needs_no_input():
    class Brisk(Character):
        movement = attrs.evolve(
            Character.movement, gaits=attrs.evolve(Character.movement.gaits, usual="fast_walk")
        )

    hero, pawn = alone(character=Brisk)
    hero.steer(forward=1)
    hero.world.advance(1)
    assert speed(pawn) == pytest.approx(750)


@pytest.mark.parametrize(("forward", "held"), [(0, []), (1, ["crouch"]), (1, ["prone"])])
def test_she_neither_sprints_nor_pays_while_she_stands_still_or_keeps_low(forward, held):
    hero, _ = alone()
    for input in (*held, "sprint"):
        hero.press(input)
    hero.steer(forward)
    hero.world.advance(1)
    assert (hero[Mobility.stamina], hero.has_tag(Tags.SPRINTING)) == (100, False)


def test_a_gait_ends_with_its_input():
    hero, pawn = alone()
    hero.steer(forward=1)
    for input in ("fast_walk", "sprint"):
        hero.press(input)
        hero.world.advance(0.6)
        hero.release(input)
        hero.world.advance(0.2)
        assert speed(pawn) == pytest.approx(600)


def test_sprint_applies_only_within_its_cone():
    assert speed_towards(48, "sprint") > 850
    assert speed_towards(52, "sprint") == speed_towards(52)


def test_stamina_drains_only_while_she_does_sprint_and_then_comes_back():
    hero, _ = alone()
    hero.press("sprint")
    hero.steer(right=-1)
    hero.world.advance(1)
    assert (hero[Mobility.stamina], hero.has_tag(Tags.SPRINTING)) == (100, False)

    hero.steer(1, 0)
    hero.world.advance(2)
    assert (hero[Mobility.stamina], hero.has_tag(Tags.SPRINTING)) == (pytest.approx(60), True)
    hero.release("sprint")
    hero.world.advance(1)
    assert hero[Mobility.stamina] == pytest.approx(82.5)
    hero.world.advance(1)
    assert (hero[Mobility.stamina], hero.effects()) == (100, [])


def test_stamina_that_something_else_took_comes_back_too():
    hero, _ = alone()
    hero.add_base(Mobility.stamina, -50)
    hero.world.advance(2.2)
    assert (hero[Mobility.stamina], hero.effects()) == (100, [])


def test_sprint_ends_at_zero_stamina():
    hero, _ = alone()
    hero.steer(forward=1)
    hero.press("sprint")
    hero.world.advance(4.91)
    assert hero.is_active(Sprint)
    hero.world.advance(0.01)
    assert (hero.is_active(Sprint), hero[Mobility.stamina]) == (False, 0)
    assert hero.press("sprint").reason == "can_activate"


def test_any_effect_on_the_attribute_scales_every_gait():
    hero, pawn = alone()
    hero.apply(gas.Effect("boots", duration=9, modifiers=[gas.Modifier(Mobility.move_speed, "add", 60)]))
    hero.press("sprint")
    hero.steer(forward=1)
    hero.world.advance(1)
    assert speed(pawn) == pytest.approx(950 * 1.1)


def test_the_body_turns_to_the_view_at_its_rate():
    hero, pawn = alone()
    hero.steer(yaw=-170)
    yaws = [pawn.yaw for _ in ticks(hero, 0.3)]
    assert yaws[:3] == pytest.approx([-12, -24, -36])
    assert yaws[-1] == pytest.approx(-170, abs=0.01)


def test_one_that_faces_its_movement_turns_to_the_view_in_the_tick_of_aiming():
    hero, pawn = alone(character=Wanderer)
    hero.steer(forward=-1)
    hero.world.advance(0.6)
    assert (abs(pawn.yaw), speed(pawn)) == (180, pytest.approx(600))

    hero.add_tag(Tags.AIMING)
    hero.world.advance(1 / 60)
    assert abs(wrap(pawn.yaw)) == pytest.approx(168)


def test_the_dead_do_not_move():
    hero, pawn = alone()
    hero.steer(forward=1)
    hero.press("sprint")
    hero.world.advance(0.5)
    hero.add_tag(Tags.DEAD)
    place = pawn.position
    hero.world.advance(0.5)
    assert (pawn.position, hero.tags, hero.is_active(Sprint)) == (place, (Tags.DEAD,), False)


def test_the_server_refuses_noclip_unless_cheats_are_on():
    lab = gas.Lab(rtt=0.2, space=on_the_course())
    alice = join(lab, start="wall")
    alice.client.add_tag(CHEATS)  # on her machine alone
    alice.client.steer(forward=1)
    lab.run(1)
    assert tap(alice.client, "noclip")
    for _ in range(60):
        lab.step()
        assert pawn_of(alice.server).position[0] < 270
    assert [event.detail["reason"] for event in lab.trace.select(machine="alice", kind="key.reject")] == [
        "required_tags"
    ]
    assert pawn_of(alice.client).position[0] < 270


def test_noclip_ends_when_cheats_are_turned_off():
    hero, pawn = alone()
    hero.add_tag(CHEATS)
    tap(hero, "noclip")
    hero.world.advance(0.1)
    assert pawn.flying
    hero.remove_tag(CHEATS)
    hero.world.advance(0.1)
    assert not pawn.flying


def test_noclip_flies_through_walls_and_ends_only_in_the_open():
    lab = gas.Lab(rtt=0.2, space=on_the_course())
    alice = join(lab, start="wall")
    alice.server.add_tag(CHEATS)
    lab.settle()
    tap(alice.client, "noclip")
    alice.client.steer(forward=1, pitch=10)
    lab.run(0.5)
    tap(alice.client, "noclip")
    lab.run(0.1)
    assert not alice.client.is_active(Noclip)
    assert pawn_of(alice.client).flying

    lab.run(2)
    assert pawn_of(alice.server).position[1:] == pytest.approx((LANES["wall"], 0), abs=0.05)
    assert pawn_of(alice.server).position[0] > 934
    assert corrections(alice) == 0


@pytest.mark.parametrize(("input", "held"), [("sprint", False), ("walk", True)])
def test_no_rhythm_of_presses_makes_a_sprint_free(input, held):
    hero, _ = alone()
    hero.steer(forward=1)
    hero.press("sprint")
    sprinted = 0
    for tick, _ in enumerate(ticks(hero, 3)):
        sprinted += hero.has_tag(Tags.SPRINTING) / 60
        if tick % 5 == 0:
            (hero.press if held else hero.release)(input)
        elif tick % 5 == 1:
            (hero.release if held else hero.press)(input)
    assert 100 - hero[Mobility.stamina] >= 20 * sprinted > 30


def test_stamina_fills_whenever_she_is_not_sprinting():
    hero, _ = alone()
    hero.press("sprint")
    for forward, seconds in ((0, 9), (1, 3), (0, 4)):
        hero.steer(forward)
        hero.world.advance(seconds)
    assert hero[Mobility.stamina] == 100

    hero.release("sprint")
    hero.set_base(Mobility.max_stamina, 150)
    hero.world.advance(3)
    assert hero[Mobility.stamina] == 150
