import math
from itertools import pairwise

import pytest

from cues.animation import animate
from cues.locomotion import Motion
from cues.turning import Turning, turn_in_place
from gas.scene.vectors import angles_of, direction
from tests.kit.cues.figures import RIG, body_of, bone, degrees_between, play, pointing, settled

STAND, CROUCH = RIG.stances["stand"].turns, RIG.stances["crouch"].turns


def turned(yaw, state=None, turns=STAND, seconds=1 / 60):
    return turn_in_place(RIG.turning, turns, state or Turning(0), yaw, seconds)


def facing(yaw, **others):
    return Motion(yaw=yaw, view=(yaw, 0), **others)


def test_below_the_threshold_the_root_stays_and_no_turn_plays():
    last = play(facing(40), 1, settled(Motion()))[-1]
    assert (last.root_yaw, last.turning.lag, last.turning.turn) == (0, 40, None)


@pytest.mark.parametrize(
    "others",
    [{"grounded": False}, {"accelerating": True}, {"stance": "prone"}, {"traversal": ("vault", 0.1)}],
)
def test_the_root_lags_only_a_figure_that_stands_on_the_ground(others):
    assert play(facing(40, **others), 1 / 60, settled(Motion(**others)))[-1].root_yaw == 40


def test_the_lag_goes_smoothly_when_the_figure_sets_off():
    lagging = play(facing(40), 0.1, settled(Motion()))[-1]
    lags = [it.turning.lag for it in play(facing(40, accelerating=True), 0.2, lagging)]
    assert 0 < lags[0] < 40
    assert lags[-1] == 0


def test_the_lag_is_taken_the_short_way_and_is_clamped():
    assert turned(-170, Turning(170)).lag == pytest.approx(20)
    assert turned(175).lag == RIG.turning.most_lag
    assert turned(-175).lag == -RIG.turning.most_lag


@pytest.mark.parametrize(
    ("turns", "yaw", "angle"),
    [(STAND, 55, 60), (STAND, 61, 90), (STAND, -95, -135), (CROUCH, 61, 65), (CROUCH, -70, -110)],
)
def test_the_smallest_turn_that_covers_the_lag_skips_its_excess_and_takes_all_of_the_lag(turns, yaw, angle):
    state = turned(yaw, turns=turns)
    assert state.turn.angle == angle
    assert angle * turns.yaw(state.part) == pytest.approx(angle - yaw, abs=0.01)

    lags = []
    while state.turn:
        state = turned(yaw, state, turns)
        lags.append(abs(state.lag))
    assert lags[0] > 45
    assert lags[-1] == pytest.approx(0, abs=0.01)


def test_a_turn_stops_when_the_actor_turns_back():
    state = turned(0, turned(70))
    assert state.turn is None
    assert abs(state.lag) < 5


def test_a_change_of_stance_gives_up_the_old_stance_s_turn():
    assert turned(95, turned(95), CROUCH).turn in CROUCH.left


def test_a_body_that_faces_away_from_its_view_is_drawn_turned_towards_it():
    assert settled(Motion(yaw=0, view=(170, 0))).root_yaw == 170 - RIG.aim.most_twist
    assert settled(Motion(yaw=0, view=(170, 0), stance="prone")).root_yaw == 0


def test_chained_turns_blend_and_the_feet_never_jump():
    states = [settled(Motion())]
    for frame in range(180):
        states.append(animate(RIG, states[-1], facing(frame * 2.5), 1 / 60))
    assert sum(it.turning.began for it in states) > 3
    assert any(sum(blended.what is not None for blended in it.turns) > 1 for it in states)
    feet = [bone(body_of(it), "foot_l").position for it in states]
    assert max(math.dist(a, b) for a, b in pairwise(feet)) < 4


def test_the_weapon_stays_forward_and_the_figure_stays_put_while_the_feet_step_round():
    states = play(facing(88), 1, settled(Motion()))
    for state in states:
        body = body_of(state)
        assert degrees_between(pointing(body.weapon), direction(88)) < 0.01
        assert angles_of(pointing(bone(body, "chest")))[0] == pytest.approx(
            88 + RIG.layers["rifle"].twist, abs=0.1
        )
        assert bone(body, "pelvis").position[:2] == (0, 0)
    assert (states[0].root_yaw, states[-1].root_yaw) == pytest.approx((0, 88), abs=0.01)
    assert sum(it.notifies.count("plant") for it in states) == 2


@pytest.mark.parametrize(("stance", "turns"), [("stand", STAND), ("crouch", CROUCH)])
def test_a_figure_takes_its_turns_from_its_stance(stance, turns):
    state = animate(RIG, settled(Motion(stance=stance)), facing(-80, stance=stance), 1 / 60)
    assert state.turning.turn in turns.right
