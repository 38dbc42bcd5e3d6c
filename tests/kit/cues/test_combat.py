import math
from itertools import pairwise

import pytest

import cues
import gas
from abilities.ballistics import Bullet
from abilities.inventory import Inventory
from abilities.weapons import WEAPONS, armed
from attributes import Corpse, Impulse, Tags
from cues.combat import tracer_of
from cues.corpses import struck
from effects import deal_damage
from gas.scene import Ragdoll, Scene
from gas.scene.vectors import direction, sub, unit
from tests.kit.cues.figures import RIG, bone, degrees_between, edited_rig, figure_of, pointing, sounds


@pytest.fixture
def pushes(monkeypatch):
    made, push = [], Ragdoll.push
    monkeypatch.setattr(Ragdoll, "push", lambda *arguments: (made.append(arguments), push(*arguments)))
    return made


@pytest.mark.parametrize("host", [None, "alice", "bob"])
def test_a_shot_has_one_flash_sound_tracer_and_impact_on_each_machine(make_show, host):
    show = make_show(host=host)
    show.tap("fire", 0.6)
    assert show.hers[0].flashes[0].strength == 1
    for frames, own in (show.hers, True), (show.his, False):
        lit = [it for it in frames if it.flashes]
        assert [it.flashes[0].strength for it in lit] == pytest.approx([1, 2 / 3, 1 / 3])
        for frame in lit:
            held = frame.arms.weapon if own else figure_of(frame).weapon
            assert (frame.flashes[0].transform.position, frame.flashes[0].first_person) == (held.muzzle, own)
        assert [it.name for it in sounds(frames)] == ["rifle", "impact.steel"]
        assert (sounds(frames)[0].position is None) == own
        assert {tracer.name for it in frames for tracer in it.tracers} == {"bullet"}
        (impact,) = (impact for it in frames for impact in it.impacts)
        assert (impact.name, impact.surface, impact.actor) == ("Cue.Impact.Sparks", "steel", None)
        assert (impact.position[0], *impact.normal) == pytest.approx((2950, -1, 0, 0), abs=0.1)


def test_a_rocket_leaves_the_muzzle_and_its_blast_has_a_radius(make_show):
    show = make_show(armed({"rocket launcher": 1, "rocket launcher ammo": 1}))
    show.run(0.5)
    show.tap("fire", 3)
    first = next(it for it in show.hers if it.tracers)
    assert first.tracers[0].tail[1] == pytest.approx(first.arms.weapon.muzzle[1], abs=2)
    blasts = [impact for it in show.his for impact in it.impacts if impact.name == "Cue.Explosion"]
    assert [it.radius > 100 for it in blasts] == [True]
    assert len(sounds(show.his, "explosion")) == 1


def test_the_camera_shakes_for_the_shooter_alone_and_comes_to_rest(show):
    show.alice.client.press("fire")
    show.alice.client.release("fire")
    hers, his = [], []
    for _ in range(40):
        show.run(1 / 60)
        for shakes, frame in (hers, show.hers[0]), (his, show.his[0]):
            shakes.append(math.dist(frame.camera.rotation, frame.arms.pivot.rotation))
    assert max(hers) > 1e-3
    assert hers[-1] == max(his) == 0


def test_at_death_the_arms_go_the_whole_body_falls_and_the_camera_watches(show):
    eye = show.hers[-1].camera.position
    deal_damage(show.alice.server, 1000)
    show.run(3)
    for figure in figure_of(show.hers[-1]), figure_of(show.his[-1]):
        assert (figure.visible, figure.shadow_copy) == (set(cues.BONES), False)
        assert (figure.ragdoll, figure.weapon) == (True, None)
        assert all(-5 < it.position[2] < 60 for it in figure.bones)
        for it in RIG.skeleton.bones[1:]:
            assert math.dist(bone(figure, it.parent).point(it.offset), bone(figure, it.name).position) < 3

    last, chest = show.hers[-1], bone(figure_of(show.hers[-1]), "chest").position
    assert (last.arms, last.camera.mode, show.his[-1].camera.mode) == (None, "death", "first person")
    assert degrees_between(pointing(last.camera), unit(sub(chest, last.camera.position))) < 2
    assert math.dist(last.camera.position, chest) == pytest.approx(math.hypot(250, 120), abs=5)
    assert max(math.dist(a, b) for a, b in pairwise([eye, *(it.camera.position for it in show.hers)])) < 15


def test_the_death_camera_stays_out_of_walls(show):
    Scene.of(show.alice.server).pawn(show.alice.server).teleport((2850, 0, 0), yaw=180)
    show.run(0.4)
    deal_damage(show.alice.server, 1000)
    show.run(1.5)
    assert 2900 < show.hers[-1].camera.position[0] < 2950


def test_a_respawn_cuts_to_the_new_pawn_and_the_corpse_stays_until_it_is_cleared(show, monkeypatch):
    deal_damage(show.alice.server, 1000)
    show.run(4.5)
    assert all(it.camera for it in show.hers)
    reborn = next(after for before, after in pairwise(show.hers) if after.arms and not before.arms)
    assert reborn.camera.position == pytest.approx(reborn.arms.pivot.position)
    corpse = next(it for it in show.his[-1].figures if it.ragdoll)
    assert (corpse.player.name, figure_of(show.his[-1]).ragdoll) == ("alice", False)

    removed = []
    monkeypatch.setattr(Ragdoll, "remove", lambda doll: removed.append(doll))
    next(it for it in show.alice.server.world.actors if it.id == corpse.id).despawn()
    show.run(0.3)
    assert len(removed) == 2
    assert not any(it.ragdoll for it in show.his[-1].figures)


def test_the_killing_shot_throws_the_body_once_on_each_machine(show, pushes):
    show.alice.client.steer(yaw=-90, pitch=-2)
    show.alice.client.press("fire")
    while not show.bob.server.has_tag(Tags.DEAD) and show.lab.time < 5:
        show.run(1 / 60)
    show.alice.client.release("fire")
    show.run(2)
    assert len({id(doll) for doll, *_ in pushes}) == len(pushes) == 2
    assert all(degrees_between(unit(push), direction(-90)) < 10 for _, _, push, _ in pushes)
    for frame in show.hers[-1], show.his[-1]:
        assert -1400 < bone(figure_of(frame, "bob"), "chest").position[1] < -1050


@pytest.mark.parametrize("hit_first", [True, False])
def test_the_impulse_is_applied_once_whichever_of_ragdoll_and_hit_comes_first(show, pushes, hit_first):
    body = Scene.of(show.alice.server).pawn(show.alice.server).actor
    body.add_attributes(Corpse)
    arrivals = [(Corpse.impulse, Impulse("head", (10, 0, 160), (-9000, 0, 0))), (Corpse.ragdoll, True)]
    for field, value in arrivals if hit_first else reversed(arrivals):
        assert not pushes
        body.set(field, value)
        show.run(0.3)
    assert [bone for _, bone, *_ in pushes] == ["head", "head"]


def test_a_change_of_level_takes_the_corpses_and_keeps_the_camera(show):
    deal_damage(show.bob.server, 1000)
    show.run(0.5)
    Scene.of(show.alice.server).travel("stage")
    show.run(0.5)
    assert all(it.camera for it in show.hers + show.his)
    assert [it.ragdoll for it in show.hers[-1].figures] == [False, False]


def test_a_late_joiner_finds_a_fallen_body(show):
    deal_damage(show.alice.server, 1000)
    show.run(0.5)
    presenter = cues.Presenter(show.join("carol", start="bob").client)
    figure = figure_of(presenter.frame(1 / 60))
    assert figure.ragdoll
    assert max(it.position[2] for it in figure.bones) < 70


def test_a_player_who_dies_running_sees_no_correction(show):
    """The server stops the pawn a round trip's run behind. By then the camera and the body follow the ragdoll."""
    show.alice.client.steer(forward=1, yaw=90)
    show.run(0.6)
    deal_damage(show.alice.server, 1000)
    show.run(0.4)
    assert Scene.of(show.alice.client).corrections(show.alice.client) > 0
    hips = [bone(figure_of(it), "pelvis").position[1] for it in show.hers[-24:]]
    eyes = [it.camera.position for it in show.hers[-24:]]
    assert min(later - earlier for earlier, later in pairwise(hips)) > -2
    assert max(math.dist(*pair) for pair in pairwise(eyes)) < 15


def test_a_blow_lands_on_the_nearest_bone_of_its_part(show):
    bones = figure_of(show.his[-1]).bones
    name, point = struck(RIG.skeleton, bones, "legs", (100, 12, 60))
    assert name == "thigh_l"
    assert point[0] < 25
    assert struck(RIG.skeleton, bones, "tail", (0, 0, 200))[0] == "head"
    assert struck(RIG.skeleton, bones, "Torso", (0, 0, 200))[0] == "chest"
    assert struck(RIG.skeleton, bones, "PELVIS", (0, 0, 200))[0] == "pelvis"


def test_a_grenade_that_has_been_thrown_is_no_longer_in_her_hand(make_show):
    show = make_show(armed({"grenade": 1, "grenade ammo": 2}))
    show.run(0.5)

    def in_hand():
        return [it is not None for it in (show.hers[-1].arms.weapon, figure_of(show.his[-1]).weapon)]

    assert in_hand() == [True, True]
    show.tap("fire", 0.5)
    assert in_hand() == [False, False]
    show.run(1.2)
    assert in_hand() == [True, True]
    show.tap("fire", 2)
    assert in_hand() == [False, False]
    Inventory.of(show.alice.server).add("grenade ammo")
    show.run(1.2)
    assert in_hand() == [True, True]


def test_a_tracer_leaves_the_drawn_muzzle_and_joins_its_bullet_s_path():
    settings, rifle = RIG.effects, WEAPONS["rifle"].projectile

    def tracer(flown, to_muzzle):
        return tracer_of(settings, Bullet((flown, 0, 0), (10_000, 0, 0), flown, rifle, None, True), to_muzzle)

    assert tracer(40, lambda _: (0, 20, 0)) == cues.Tracer(rifle.tracer, (0, 20, 0), (40, 19, 0))
    assert tracer(2000, pytest.fail) == cues.Tracer(rifle.tracer, (1920, 0, 0), (2000, 0, 0))


def test_a_near_miss_of_a_body_part_in_the_rig_is_an_error():
    with pytest.raises(gas.FileError, match=r"skeleton.struck: .* did you mean 'legs'"):
        edited_rig('legs = ["pelvis"', 'leg = ["pelvis"')
