import math
from itertools import product
from random import Random

import pytest

from abilities.weapons.layer_rules import LayerRule, LayerRules
from cues.animation import evaluate
from cues.arms import pose_arms
from cues.holding import hold_of
from cues.ik import two_bone
from cues.locomotion import Motion
from cues.sway import Offset
from cues.transforms import Transform
from gas.scene.vectors import ZERO, angles_of, direction, inverse, rotate, rotation, sub
from tests.kit.cues.figures import RIG, body_of, bone, degrees_between, going, play, pointing, settled

TWO_HANDED = [name for name, layer in RIG.layers.items() if layer.left_hand]
MOTIONS = [
    Motion(),
    going(900),
    going(400, 90),
    going(400, -90),
    Motion(stance="crouch"),
    going(300, 180, stance="crouch"),
    Motion(grounded=False),
]
PRONE = [Motion(stance="prone"), going(100, stance="prone")]


def arms_of(state, pivot=None, layer="rifle", **others):
    hold = hold_of(RIG.layers[layer])
    return pose_arms(RIG, pivot or Transform(), evaluate(RIG, state), hold, hand_ik=state.hand_ik, **others)


def off_socket(hand, weapon, layer="rifle"):
    return math.dist(hand.position, weapon.point(RIG.layers[layer].left_hand))


def test_a_limb_reaches_what_it_can_and_never_stretches():
    random = Random(0)
    targets = [ZERO, (0, 50, 0), (0, 0, 50), *([random.uniform(-60, 60) for _ in "xyz"] for _ in range(300))]
    for target, side in product(targets, (1, -1)):
        upper, lower, end = two_bone(ZERO, target, 40 * side, 30 * side, (0, 1, 0))
        assert upper.point((0, 0, -40)) == pytest.approx(lower.position, abs=1e-6)
        assert lower.point((0, 0, -30)) == pytest.approx(end, abs=1e-6)
        span = math.hypot(*target)
        assert math.dist(end, target) == pytest.approx(max(0, span - 70, 10 - span), abs=1e-4)


def test_a_knee_bends_forward_and_an_elbow_back():
    assert two_bone(ZERO, (0, 0, -50), 40, 30, (0, 1, 0))[1].position == pytest.approx((24, 0, -32))
    assert two_bone(ZERO, (0, 0, -50), -40, -30, (0, 1, 0))[1].position == pytest.approx((-24, 0, -32))


@pytest.mark.parametrize("montage", [None, *RIG.montages])
def test_every_bone_stays_joined_to_its_parent(montage):
    for motion in [*MOTIONS, *PRONE, Motion(traversal=("vault", 0.5)), Motion(traversal=("climb", 0.5))]:
        body = body_of(play(motion._replace(view=(30, 40), montage=montage and (montage, 0.4)), 0.2)[-1])
        for it in RIG.skeleton.bones[1:]:
            assert math.dist(bone(body, it.parent).point(it.offset), bone(body, it.name).position) < 1e-6


@pytest.mark.parametrize("motion", [*MOTIONS, *PRONE])
def test_no_joint_goes_into_the_floor(motion):
    assert min(it.position[2] for state in play(motion, 1.5) for it in body_of(state).bones) > 2


@pytest.mark.parametrize("motion", [*MOTIONS, *PRONE])
def test_the_barrel_agrees_with_the_view(motion):
    for view in product((-170, -40, 0, 100), (-85, 0, 30, 85)):
        body = body_of(play(motion._replace(view=view), 0.1, settled(motion))[-1])
        assert degrees_between(pointing(body.weapon), direction(*view)) < 0.01


def test_the_body_aims_by_bending_its_spine():
    def pitches(pitch):
        body = body_of(settled(Motion(view=(0, pitch))), "unarmed")
        return [angles_of(pointing(bone(body, name)))[1] for name in ("pelvis", "spine", "chest", "head")]

    bends = [up - level for up, level in zip(pitches(60), pitches(0), strict=True)]
    assert bends == pytest.approx([0, 16.5, 33, 60], abs=0.1)


@pytest.mark.parametrize("layer", TWO_HANDED)
def test_both_hands_are_on_the_weapon_in_the_frame_of_any_aim(layer):
    for motion, pitch in [*product(MOTIONS, (-85, 0, 85)), *product(PRONE, (-20, 0, 30))]:
        body = body_of(play(motion._replace(view=(25, pitch)), 1 / 60, play(motion, 0.4)[-1])[-1], layer)
        assert off_socket(bone(body, "hand_l"), body.weapon, layer) < 0.01, (motion, pitch)
        assert math.dist(bone(body, "hand_r").position, body.weapon.position) < 0.01


@pytest.mark.parametrize("layer", TWO_HANDED)
@pytest.mark.parametrize("aiming", [0, 1])
def test_the_first_person_hands_follow_sway_and_the_wall_lift(layer, aiming):
    state, sway, lift = settled(going(600)), Offset((1, -2, 2), (-4, 3, 5)), Offset((-22, 0, 6), (0, 40, 0))
    for offsets in {"sway": sway}, {"sway": sway, "lift": lift}:
        arms = arms_of(state, layer=layer, aiming=aiming, **offsets)
        assert math.dist(arms.weapon.position, arms_of(state, layer=layer, aiming=aiming).weapon.position) > 2
        assert off_socket(arms.bones[2], arms.weapon, layer) < 0.01
        assert math.dist(arms.bones[5].position, arms.weapon.position) < 0.01


def test_the_wall_lift_blends_the_third_person_aim_upward_with_both_hands():
    body = body_of(settled(Motion(view=(0, -20))), lift=0.5, lift_pitch=60)
    assert angles_of(pointing(body.weapon)) == pytest.approx((0, 20))
    assert off_socket(bone(body, "hand_l"), body.weapon) < 0.01
    assert math.dist(bone(body, "hand_r").position, body.weapon.position) < 0.01


@pytest.mark.parametrize("reloading", [True, False])
def test_the_left_hand_leaves_its_socket_only_while_the_reloading_tag_is_held(reloading):
    state = settled(Motion(montage=("rifle reload", 0.4), reloading=reloading))
    body, arms = body_of(state), arms_of(state)
    for distance in off_socket(bone(body, "hand_l"), body.weapon), off_socket(arms.bones[2], arms.weapon):
        assert distance > 30 if reloading else distance < 0.01


def test_pitching_turns_the_arms_about_the_eye():
    state, eye = settled(Motion()), (100, 200, 160)
    level, pivot = arms_of(state), Transform(eye, rotation(70, -65))
    pitched = arms_of(state, pivot)
    assert pitched.eye.position == pytest.approx(eye)
    for before, after in zip(
        (*level.bones, level.weapon, level.flashlight),
        (*pitched.bones, pitched.weapon, pitched.flashlight),
        strict=True,
    ):
        assert rotate(sub(after.position, eye), inverse(pivot.rotation)) == pytest.approx(before.position)


def test_the_head_bobs_on_the_bodys_beat_and_less_while_aiming():
    states = play(going(600), 2)[30:]
    lowest = min(states, key=lambda it: arms_of(it).eye.position[2])
    assert arms_of(lowest).eye.position == pytest.approx(evaluate(RIG, lowest).head)
    assert arms_of(lowest).eye.position[2] < -1
    assert min(bone(body_of(lowest), foot).position[2] for foot in ("foot_l", "foot_r")) == pytest.approx(8)
    assert arms_of(lowest, aiming=1).eye.position[2] == pytest.approx(arms_of(lowest).eye.position[2] / 4)


def test_aiming_puts_the_sight_on_the_cameras_axis():
    weapon = arms_of(settled(Motion()), aiming=1).weapon
    assert weapon.point((50, 0, RIG.layers["rifle"].sight))[1:] == pytest.approx((0, 0))


def test_the_first_rule_whose_tags_are_all_held_picks_the_layer(hero):
    rules = LayerRules(
        "rifle", (LayerRule(("Style.Hip", "Body.Big"), "launcher"), LayerRule(("Style",), "hip"))
    )
    assert rules.pick(hero.has_tag) == "rifle"
    hero.add_tag("Style.Hip")
    assert rules.pick(hero.has_tag) == "hip"
    hero.add_tag("Body.Big")
    assert rules.pick(hero.has_tag) == "launcher"
