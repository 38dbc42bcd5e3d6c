import pytest

from abilities.weapons import WEAPONS, Loadout
from attributes import Tags
from examples.arena.controls import BINDINGS, Controls
from examples.arena.game import game

STILL = (0, 0)


@pytest.fixture
def controls(seat):
    seat.go((-1500, 0, 1))
    seat.run(0.6)
    return Controls(seat.me, sensitivity=0.1)


def test_every_input_of_the_kit_has_a_key():
    inputs = {getattr(definition, "input", None) for definition in game.catalog} - {None}
    assert {"fire", "kick", "interact"} <= inputs
    # The first two need no key held, and the weapons have the numbers.
    assert inputs - {*BINDINGS.values()} == {"walk", "stand", *WEAPONS}


def test_a_game_s_own_key_replaces_the_arena_s(seat):
    Controls(seat.me, 0.1, BINDINGS | {"2": "crouch"}).take([("2", True)], STILL)
    seat.run(0.1)
    assert seat.me.has_tag(Tags.CROUCHED)


def test_the_mouse_turns_her_right_and_down(seat, controls):
    controls.take([], (100, 50))
    assert seat.pawn.view == pytest.approx((-10, -5), abs=0.05)


def test_the_mouse_adds_to_recoil(seat, controls):
    controls.take([("mouse1", True)], STILL)
    seat.run(0.5)
    kicked = seat.pawn.controls.pitch
    controls.take([], (0, -10))
    assert kicked > 1
    assert seat.pawn.controls.pitch == pytest.approx(kicked + 1)


def test_opposite_keys_cancel(seat, controls):
    controls.take([("w", True), ("a", True), ("d", True)], STILL)
    assert seat.pawn.controls[:2] == (1, 0)


def test_an_input_with_two_keys_is_held_until_both_are_up(seat, controls):
    controls.take([("c", True), ("lcontrol", True), ("c", False)], STILL)
    seat.run(0.1)
    assert seat.me.has_tag(Tags.CROUCHED)


def test_letting_go_stops_her_and_her_weapon(seat, controls):
    controls.take([("w", True), ("mouse1", True)], STILL)
    seat.run(0.3)
    controls.let_go()
    rounds = Loadout.of(seat.me).rounds
    seat.run(0.6)
    assert Loadout.of(seat.me).rounds == rounds < 30
    assert not seat.me.has_tag(Tags.MOVING)


def test_each_number_takes_out_its_weapon(seat, controls):
    for number, name in enumerate(WEAPONS, start=1):
        controls.take([(str(number), True), (str(number), False)], STILL)
        seat.run(0.1)
        assert Loadout.of(seat.me).equipped == name
