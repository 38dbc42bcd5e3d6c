import math
from itertools import pairwise

import attrs
import pytest

from cues.animation import animate
from cues.clips import as_pose
from cues.footsteps import footfall
from cues.locomotion import Motion
from tests.kit.cues.figures import RIG, body_of, bone, going, play, settled


def notifies(states):
    return [name for state in states for name in state.notifies]


def height(state, name="pelvis"):
    return bone(body_of(state), name).position[2]


@pytest.mark.parametrize(
    ("angle", "direction"), [(0, "forward"), (45, "forward"), (90, "left"), (-90, "right"), (135, "backward")]
)
def test_the_cycle_follows_the_way_that_the_figure_goes_from_where_it_faces(angle, direction):
    legs = settled(going(600, angle + 100, yaw=100, view=(100, 0))).locomotion
    assert [it.what for it in legs.cycles] == [RIG.cycles["stand", "run", direction]]


def test_a_heading_on_the_edge_of_two_cycles_does_not_flicker():
    state, edge = settled(going(600)), RIG.locomotion.forward_within
    for frame in range(20):
        state = animate(RIG, state, going(600, edge + 3 * (-1) ** frame), 1 / 60)
        assert state.locomotion.direction == "forward"


@pytest.mark.parametrize(
    ("speed", "stance", "gait"), [(140, "stand", "walk"), (950, "stand", "sprint"), (300, "crouch", "hurry")]
)
def test_the_gait_follows_speed_and_stance(speed, stance, gait):
    assert settled(going(speed, stance=stance)).locomotion.gait == gait


@pytest.mark.parametrize("fps", [30, 240])
@pytest.mark.parametrize("speed", [520, 700])
def test_the_play_rate_follows_the_speed(speed, fps):
    steps = 2 * speed * 5 / RIG.stances["stand"].gaits["run"].stride
    assert notifies(play(going(speed), 5, fps=fps)) == ["plant"] * math.ceil(steps)


@pytest.mark.parametrize("motion", [going(150), going(600), going(500, 45), going(400, 90), going(300, 180)])
def test_a_foot_that_is_down_does_not_slide(motion):
    feet = [bone(body_of(it), "foot_l").position for it in play(motion, 3)[60:]]
    slides = [math.dist(a, b) for a, b in pairwise(feet) if max(a[2], b[2]) < 8.01]
    assert len(slides) > 10
    assert max(slides) < 1.6


def test_a_plant_comes_as_a_foot_meets_the_ground():
    planted = [it for it in play(going(600), 3, fps=240)[240:] if it.notifies]
    assert len(planted) > 4
    assert all(min(height(it, "foot_l"), height(it, "foot_r")) < 9 for it in planted)


def test_standing_still_makes_no_step_and_a_stop_makes_one():
    assert notifies(play(Motion(), 2)) == []
    assert notifies(play(Motion(), 2, settled(going(600)))) == ["plant"]


def test_a_jump_is_silent_in_the_air_and_dips_on_landing_by_how_hard_it_is():
    flight = play(Motion(velocity=(600, 0, 420), grounded=False), 0.3, settled(going(600)))
    assert flight[0].locomotion.accents[0].what is RIG.clips["jump"]
    assert notifies(flight) == []

    def dip(speed):
        landing = play(Motion(), 1, settled(Motion(velocity=(0, 0, -speed), grounded=False)))
        assert notifies(landing) == ["land"]
        return height(landing[-1]) - min(map(height, landing))

    assert dip(600) == pytest.approx(2 * dip(300))
    assert dip(600) > 15


def test_walking_off_a_ledge_is_no_jump():
    falling = play(Motion(velocity=(600, 0, -16), grounded=False), 0.1, settled(going(600)))
    assert falling[0].locomotion.accents == ()


def test_a_change_of_stance_glides():
    heights = [height(it, "head") for it in play(Motion(stance="prone"), 0.5, settled(Motion()))]
    assert heights[0] > 130
    assert heights[-1] < 35
    assert max(a - b for a, b in pairwise(heights)) < 15


def test_plants_that_are_too_close_count_once():
    assert footfall(["plant", "plant"], since_last=1, interval=0.2) == "step"
    assert footfall(["plant", "land"], since_last=1, interval=0.2) == "land"
    assert footfall(["plant"], since_last=0.1, interval=0.2) is None
    assert footfall([], since_last=1, interval=0.2) is None


@pytest.mark.parametrize("seconds", [0, 1, 60])
def test_a_frame_of_any_length_leaves_a_sound_pose(seconds):
    state = None
    for motion in going(900), Motion(yaw=90, view=(90, 0)), Motion(grounded=False), going(90, stance="prone"):
        state = animate(RIG, state, motion, seconds)
        assert all(math.hypot(*it.position) < 200 for it in body_of(state).bones)


@pytest.mark.parametrize(
    ("field", "control"),
    [
        ("foot_peak", "foot_l"),
        ("pelvis_lean", "pelvis_angles"),
        ("chest_twist", "chest_angles"),
        ("hand_rise", "hand_l"),
    ],
)
def test_the_shape_of_a_cycle_is_in_the_rig_s_file(field, control):
    shape = attrs.evolve(RIG.locomotion.shape, **{field: 0.8})
    changed = attrs.evolve(RIG, locomotion=attrs.evolve(RIG.locomotion, shape=shape))
    before, after = (as_pose(rig.cycles["stand", "run", "forward"].clip.at(0.4)) for rig in (RIG, changed))
    assert getattr(before, control) != pytest.approx(getattr(after, control), abs=0.5)
