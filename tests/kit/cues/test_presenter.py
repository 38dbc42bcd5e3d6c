import math
import subprocess
import sys
from itertools import pairwise

import attrs
import pytest

import cues
import gas
from abilities.weapons import WEAPONS, Loadout, armed
from abilities.weapons.layer_rules import AnimationLayers, LayerRule, LayerRules
from attributes import Tags, Vitals
from gas.scene import Box, Scene
from gas.scene.vectors import add, angles_of, direction, rotate
from tests.kit.cues.figures import RIG, bone, degrees_between, edited_rig, figure_of, pointing, sounds

LEGS = {"pelvis", "thigh_l", "shin_l", "foot_l", "thigh_r", "shin_r", "foot_r"}


def pawn_of(actor):
    return Scene.of(actor).pawn(actor)


def test_others_see_a_whole_body_and_the_owner_her_legs_arms_and_whole_shadow(show):
    own, seen = figure_of(show.hers[-1]), figure_of(show.his[-1])
    assert (seen.visible, seen.shadow_copy) == (set(cues.BONES), False)
    assert (own.visible, own.shadow_copy) == (LEGS, True)
    assert (own.is_local, seen.is_local) == (True, False)
    assert show.hers[-1].arms.weapon.name == seen.weapon.name == "rifle"
    assert max(math.dist(a.position, b.position) for a, b in zip(own.bones, seen.bones, strict=True)) < 1


def test_prone_hides_the_body_from_its_owner_alone(show):
    show.tap("prone", 1)
    own, seen = figure_of(show.hers[-1]), figure_of(show.his[-1])
    assert (own.visible, own.shadow_copy, seen.visible) == (set(), True, set(cues.BONES))
    assert bone(seen, "pelvis").position[2] < 20


@pytest.mark.parametrize("input", ["walk", "crouch", "prone"])
@pytest.mark.parametrize("forward", [0, 1])
def test_the_head_that_is_drawn_is_where_a_shot_finds_it(show, input, forward):
    show.alice.client.press(input)
    show.alice.client.steer(forward=forward)
    show.run(1.2)
    seen = figure_of(show.his[-1])
    box = next(it for it in seen.pawn.hitboxes if it.part == "head")
    drawn = bone(seen, "head").point(cues.RIG.bones["head"].centre)
    assert math.dist(drawn, add(seen.pawn.position, box.offset)) < box.shape.radius


def test_the_camera_and_the_arms_turn_with_the_view_between_ticks_too(show):
    show.alice.client.steer(yaw=30, pitch=-50)
    frame, pawn = show.presenters[0].frame(0.001), pawn_of(show.alice.client)
    assert frame.camera.position == pytest.approx(pawn.eye)
    assert frame.arms.pivot.position == pytest.approx(pawn.eye)
    assert degrees_between(pointing(frame.camera), direction(30, -50)) < 0.01
    assert degrees_between(pointing(frame.arms.pivot), direction(30, -50)) < 0.01


def test_a_correction_moves_the_capsule_at_once_and_the_camera_smoothly(show):
    pawn_of(show.alice.server).place(add(pawn_of(show.alice.server).position, (0, 60, 0)))
    capsule, camera = [0], [0]
    for _ in range(60):
        show.run(1 / 60)
        capsule.append(pawn_of(show.alice.client).position[1])
        camera.append(show.hers[-1].camera.position[1])
        assert show.hers[-1].arms.pivot.position[1] == pytest.approx(camera[-1], abs=0.01)
    assert max(b - a for a, b in pairwise(capsule)) == pytest.approx(60, abs=0.1)
    assert max(b - a for a, b in pairwise(camera)) < 12
    assert camera[-1] == pytest.approx(60, abs=0.5)


def test_frames_between_ticks_move_evenly(show):
    show.alice.client.steer(forward=1)
    show.run(0.6)
    places = []
    for _ in range(4):
        show.lab.step()
        places += [show.presenters[0].frame(1 / 240, part / 4).arms.pivot.position[0] for part in range(4)]
    assert [b - a for a, b in pairwise(places)] == pytest.approx([2.5] * 15, abs=0.01)


def test_the_eye_sinks_evenly_between_ticks_too(show):
    show.alice.client.press("crouch")
    show.run(0.05)
    heights = []
    for _ in range(3):
        show.lab.step()
        heights += [show.presenters[0].frame(1 / 240, part / 4).arms.pivot.position[2] for part in range(4)]
    assert [b - a for a, b in pairwise(heights)] == pytest.approx([-1.25] * 11, abs=0.01)


def test_the_camera_bobs_about_the_pivot_as_she_runs(show):
    show.alice.client.steer(forward=1)
    show.run(1.5)
    bobs = [it.camera.position[2] - it.arms.pivot.position[2] for it in show.hers]
    assert (min(bobs), max(bobs)) == pytest.approx((-1.1, 1.1), abs=0.1)


def test_a_teleport_is_not_drawn_on_the_way(make_show):
    show = make_show(host="alice")
    pawn_of(show.alice.server).teleport((1000, 0, 0))
    show.lab.step()
    assert show.presenters[0].frame(1 / 120, 0.5).camera.position[0] == pytest.approx(1000)


def test_the_barrel_that_others_see_agrees_with_her_camera(show):
    show.alice.client.steer(forward=1, right=1, yaw=-130, pitch=55)
    show.run(0.6)
    barrel = pointing(figure_of(show.his[-1]).weapon.transform)
    assert degrees_between(barrel, pointing(show.hers[-1].camera)) < 0.5


def test_aiming_blends_the_zoom_in_and_out_with_no_jump(show):
    show.alice.client.press("aim")
    show.run(0.1)
    cut_short = show.hers
    show.alice.client.release("aim")
    show.run(0.3)
    views = [90] + [it.camera.field_of_view for it in cut_short + show.hers]
    assert (cut_short[0].camera.mode, show.hers[0].camera.mode) == ("aiming", "first person")
    assert max(abs(a - b) for a, b in pairwise(views)) < 5
    assert views[-1] == 90

    show.alice.client.press("aim")
    show.run(0.3)
    assert math.tan(math.radians(show.hers[-1].camera.field_of_view / 2)) == pytest.approx(1 / 1.5)


def test_others_see_her_turn_in_place(show):
    show.alice.client.steer(yaw=40)
    show.run(0.6)
    assert angles_of(pointing(bone(figure_of(show.his[-1]), "pelvis")))[0] == pytest.approx(0, abs=1)
    show.alice.client.steer(yaw=90)
    show.run(1.5)
    assert angles_of(pointing(bone(figure_of(show.his[-1]), "pelvis")))[0] > 50
    assert sounds(show.his, "step")
    assert pawn_of(show.alice.server).position[:2] == (0, 0)


def test_the_feet_of_one_who_runs_keep_up_with_her_turn(show):
    show.alice.client.steer(forward=1, yaw=40)
    show.run(1)
    assert angles_of(pointing(bone(figure_of(show.his[-1]), "foot_l")))[0] == pytest.approx(46, abs=1)


def test_each_step_sounds_once_like_its_floor_and_at_one_pace_to_owner_and_others(show):
    show.alice.client.steer(forward=1)
    show.run(2.2)
    for frames in (show.hers, show.his):
        names = [it.name for it in sounds(frames)]
        assert (len(names) in (6, 7), names[0], names[-1]) == (True, "step.wood", "step.gravel")
        heard = [number for number, frame in enumerate(frames) if frame.sounds]
        assert {later - sooner for sooner, later in pairwise(heard)} <= {19, 20, 21}
    assert {it.position for it in sounds(show.hers)} == {None}
    assert all((it.position[0] < 500) == (it.name == "step.wood") for it in sounds(show.his))


def test_a_runner_s_planted_foot_does_not_slide(show):
    show.alice.client.steer(forward=1)
    show.run(0.6)
    show.run(1)
    feet = [bone(figure_of(it), "foot_l").position for it in show.his]
    slides = [
        abs(later[0] - sooner[0]) for sooner, later in pairwise(feet) if max(sooner[2], later[2]) < 8.01
    ]
    assert len(slides) > 3
    assert max(slides) < 1


def test_a_step_sounds_like_what_is_under_the_foot_and_not_under_the_middle_of_the_body(show):
    pawn_of(show.alice.server).teleport((500, -2000, 0), yaw=90)  # along the seam, with wood to her left
    show.run(0.5)
    show.alice.client.steer(forward=1)
    show.run(1.5)
    names = [it.name for it in sounds(show.hers, "step")]
    assert set(names) == {"step.wood", "step.gravel"}
    assert all(one != other for one, other in pairwise(names))


def test_a_figure_s_steps_are_never_closer_than_the_least_interval(make_show):
    show = make_show(rig=edited_rig("step_interval = 0.18", "step_interval = 0.5"))
    show.alice.client.steer(forward=1)
    show.run(2.2)
    frames = [number for number, frame in enumerate(show.hers) if frame.sounds]
    assert min(later - sooner for sooner, later in pairwise(frames)) >= 30


@pytest.mark.parametrize(("distance", "yaw", "poses"), [(500, 90, 60), (5000, 90, 25), (500, -90, 15)])
def test_a_figure_that_is_hard_to_see_is_posed_less_often_but_moves_and_steps_as_ever(
    make_show, distance, yaw, poses
):
    show = make_show(rig=cues.RIG)
    pawn_of(show.alice.server).teleport((-600, distance - 2500, 0), yaw=0)
    pawn_of(show.bob.server).teleport((0, -2500, 0), yaw=yaw)
    show.run(0.3)
    show.alice.client.steer(forward=1)
    show.run(0.6)
    show.run(1)
    figures = [figure_of(it) for it in show.his]
    thighs = [bone(it, "thigh_l").rotation for it in figures]
    assert 1 + sum(one != other for one, other in pairwise(thighs)) == pytest.approx(poses, abs=2)
    for part in lambda it: bone(it, "pelvis").position, lambda it: it.weapon.muzzle:
        assert [part(b)[0] - part(a)[0] for a, b in pairwise(figures)] == pytest.approx([10] * 59, abs=1)
    assert len(sounds(show.his, "step")) in (3, 4)


def test_a_crouch_softens_her_steps(show):
    show.alice.client.press("crouch")
    show.alice.client.steer(forward=1)
    show.run(1.5)
    assert {it.volume for it in sounds(show.his, "step")} == {0.5}


def test_a_landing_sounds(show):
    show.tap("jump", 1.5)
    assert [it.name for it in sounds(show.hers)] == [it.name for it in sounds(show.his)] == ["land.wood"]


def test_a_vault_is_posed_for_others(show):
    pawn_of(show.alice.server).teleport((130, 2000, 0), yaw=0)
    show.run(0.5)
    show.tap("jump", 1.3)
    figures = [figure_of(it) for it in show.his]
    assert min(bone(it, "pelvis").position[2] - bone(it, "foot_l").position[2] for it in figures) < 30
    assert bone(figures[-1], "pelvis").position[0] > 215


def test_a_climb_is_posed_for_others_with_a_hand_up_and_no_swing_of_the_legs(show):
    Scene.of(show.alice.server).spawn("ledge", (250, 0, 100), Box((400, 400, 200)))
    show.run(0.5)
    show.tap("jump", 1.5)
    figures = [figure_of(it) for it in show.his]
    assert max(bone(it, "hand_l").position[2] - bone(it, "head").position[2] for it in figures) > 5
    assert max(abs(bone(it, "foot_r").position[1]) for it in figures) < 15
    assert bone(figures[-1], "foot_l").position[2] > 200


def test_a_shot_kicks_the_weapon_back_in_both_rigs(show):
    def reach(hers, his):
        seen = figure_of(his)
        return (
            math.dist(hers.arms.weapon.transform.position, hers.arms.pivot.position),
            math.dist(seen.weapon.transform.position, bone(seen, "head").position),
        )

    rest = reach(show.hers[-1], show.his[-1])
    show.tap("fire", 0.5)
    for at_rest, moving in zip(rest, zip(*map(reach, show.hers, show.his), strict=True), strict=True):
        assert min(moving) < at_rest - 1


def test_a_kick_is_posed_for_owner_and_others(show):
    show.tap("kick", 1)
    for frames in show.hers, show.his:
        assert max(bone(figure_of(it), "foot_r").position[2] for it in frames) > 90
        assert len(sounds(frames, "swing")) == 1


def test_a_reload_takes_the_left_hand_off_the_weapon(show):
    show.tap("fire", 0.3)
    show.tap("reload", 2.5)
    socket = RIG.layers["rifle"].left_hand
    gaps = [
        math.dist(bone(it, "hand_l").position, it.weapon.transform.point(socket))
        for it in map(figure_of, show.his)
    ]
    assert max(gaps) > 30
    assert gaps[-1] < 0.01
    own = [math.dist(it.arms.bones[2].position, it.arms.weapon.transform.point(socket)) for it in show.hers]
    assert own[-1] < 0.01 < 30 < max(own)


def test_the_left_hand_goes_to_the_weapon_s_own_socket_if_it_has_one(make_show):
    seen = figure_of(make_show(carrying(AnimationLayers(left_hand=(15, 0, -4)))).his[-1])
    assert bone(seen, "hand_l").position == pytest.approx(seen.weapon.transform.point((15, 0, -4)))


def test_a_wall_lifts_the_weapon_in_both_rigs_and_leaves_the_camera(show):
    pawn_of(show.alice.server).teleport((2910, 0, 0), yaw=0)
    show.run(1)
    seen, arms = figure_of(show.his[-1]), show.hers[-1].arms
    assert angles_of(pointing(seen.weapon.transform))[1] == pytest.approx(60)
    assert angles_of(pointing(arms.weapon.transform))[1] == pytest.approx(36, abs=1)
    assert arms.bones[-1].position == pytest.approx(arms.weapon.transform.position)
    assert degrees_between(pointing(show.hers[-1].camera), direction(0)) < 0.01


def test_the_weapon_sways_behind_a_turn(show):
    for frame in range(1, 20):
        show.alice.client.steer(yaw=4 * frame)
        show.run(1 / 60)
    assert 76 - angles_of(pointing(show.hers[-1].arms.weapon.transform))[0] == pytest.approx(3, abs=0.7)


def test_the_weapon_leans_into_a_strafe(show):
    show.alice.client.steer(right=1)
    show.run(1.5)
    assert abs(rotate((0, 1, 0), show.hers[-1].arms.weapon.transform.rotation)[2]) == pytest.approx(
        math.sin(math.radians(4 * 510 / 600)), abs=0.005
    )


def test_aiming_steadies_the_weapon_through_a_turn(show):
    show.alice.client.press("aim")
    show.run(0.5)
    for frame in range(1, 20):
        show.alice.client.steer(yaw=4 * frame)
        show.run(1 / 60)
    lag = 76 - angles_of(pointing(show.hers[-1].arms.weapon.transform))[0]
    assert lag == pytest.approx(3 * WEAPONS["rifle"].sway.aiming_scale, abs=0.3)


def carrying(layers):
    class Odd(Loadout):
        weapons = (attrs.evolve(WEAPONS["rifle"], layers=layers),)

    return armed({"rifle": 1, "rifle ammo": 30}, loadout=Odd)


def test_cosmetic_tags_pick_the_layer_with_the_weapon_and_without(make_show):
    hip = ("Cosmetic.Style.Hip",)
    show = make_show(
        carrying(
            AnimationLayers(
                equipped=LayerRules("rifle", (LayerRule(hip, "rifle hip"),)),
                unequipped=LayerRules("unarmed", (LayerRule(hip, "pistol"),)),
                muzzle=(100, 0, 0),
            )
        )
    )
    held = figure_of(show.his[-1]).weapon
    assert (held.layer, held.muzzle) == ("rifle", pytest.approx(held.transform.point((100, 0, 0))))

    style = show.alice.server.apply(gas.Effect("style", duration=gas.INFINITE, granted_tags=hip))
    show.run(0.5)
    assert figure_of(show.his[-1]).weapon.layer == "rifle hip"
    show.tap("drop", 0.8)
    assert figure_of(show.his[-1]).weapon is None
    assert bone(figure_of(show.his[-1]), "hand_r").position[2] > 130
    show.alice.server.remove(style)
    show.run(0.5)
    assert bone(figure_of(show.his[-1]), "hand_r").position[2] < 100


def test_a_layer_that_the_rig_lacks_is_named_once_and_the_default_serves(make_show, caplog):
    show = make_show(carrying(AnimationLayers(equipped=LayerRules("bazooka"))))
    assert caplog.text.count("no animation layer 'bazooka'") == 1
    assert figure_of(show.his[-1]).weapon.muzzle[0] > 80


def test_a_layer_matches_in_any_letter_case(make_show, caplog):
    make_show(carrying(AnimationLayers(equipped=LayerRules("Rifle Hip"))))
    assert "no animation layer" not in caplog.text


def test_a_flashlight_shines_along_her_view(show):
    assert show.hers[-1].arms.flashlight is figure_of(show.his[-1]).flashlight is None
    show.alice.client.steer(yaw=20, pitch=30)
    show.tap("flashlight", 0.5)
    for light in show.hers[-1].arms.flashlight, figure_of(show.his[-1]).flashlight:
        assert degrees_between(pointing(light), direction(20, 30)) < 0.5


def test_her_flashlight_hangs_from_the_pivot_and_so_does_not_bob(show):
    show.tap("flashlight", 0.1)
    show.alice.client.steer(forward=1, pitch=-30)
    show.run(1)
    for frame in show.hers:
        assert math.dist(frame.arms.flashlight.position, frame.arms.pivot.point(RIG.arms.flashlight)) < 1e-6


def test_a_world_can_be_shown_with_no_player(show):
    frame = cues.Presenter(show.alice.server.world).frame(0)
    assert (frame.camera, frame.arms) == (None, None)
    assert [it.visible for it in frame.figures] == [set(cues.BONES)] * 2


def test_a_player_who_leaves_is_no_longer_drawn(show):
    show.lab.disconnect(show.alice)
    show.run(0.5)
    assert [it.player.name for it in show.his[-1].figures] == ["bob"]


@pytest.mark.parametrize("arguments", [(-1,), (math.nan,), (math.inf,), (0.01, 2)])
def test_a_frame_that_cannot_be_is_refused(show, arguments):
    with pytest.raises(gas.UsageError, match="a frame takes"):
        show.presenters[0].frame(*arguments)


def test_showing_a_game_changes_nothing_in_it(make_show):
    def events(watched):
        show = make_show(host="alice")
        show.bob.server.set_base(Vitals.health, 50)
        show.alice.client.steer(forward=0.2, yaw=-90)
        show.alice.client.press("fire")
        show.run(1.5) if watched else show.lab.run(1.5)
        assert show.bob.server.has_tag(Tags.DEAD)
        return [(it.machine, it.time, it.kind, it.actor, it.name) for it in show.lab.trace.events]

    assert events(watched=True) == events(watched=False)


def test_no_renderer_is_imported():
    code = "import sys, cues; print([it for it in sys.modules if it.split('.')[0] == 'direct'])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
