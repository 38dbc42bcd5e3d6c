import math

import pytest

import gas
from abilities.ballistics import Launch
from abilities.locomotion import Character
from abilities.weapons import ARMED, WEAPONS, Loadout, WeaponTags, weapon_of
from attributes import Mobility, Tags
from gas.lab import assert_count, assert_never, assert_order
from gas.scene.vectors import angles_of, sub
from tests.kit.weapons.firing_range import (
    JUMPY,
    LEVELS,
    listening,
    open_range,
    pawn,
    refusals,
    rounds,
    shots,
    stand,
    tap,
    wounds,
)

HEADER = 5
"""Bytes that a state message has whatever it holds."""


def test_a_shot_commits_and_then_cues_once_on_each_machine(any_server):
    lab = any_server
    alice, bob = stand(lab, "alice", "line", "pistol"), stand(lab, "bob", "ten metres")
    tap(alice, "fire")
    lab.run(0.5)

    own = ["ability.activate Fire", "ability.commit Fire", "cue.execute Cue.Weapon.Fire", "ability.end Fire"]
    assert_order(lab, *own, machine="alice")
    assert_order(lab, *own, "cue.execute Cue.Impact.Blood", "effect.execute damage", machine="server")
    assert_order(lab, "cue.execute Cue.Weapon.Fire", "cue.execute Cue.Damage", machine="bob")
    assert_order(lab, "server: cue.execute Cue.Weapon.Fire", "bob: cue.execute Cue.Weapon.Fire")
    for machine in ("alice", "server", "bob"):
        assert_count(lab, "cue.execute Cue.Weapon.Fire", 1, machine=machine)
    assert_never(lab, "ability.commit", machine="bob")
    assert_never(lab, "key.reject")
    assert [event.machine for event in lab.trace.select(name=WeaponTags.SHAKE_CUE)] == [
        "server" if alice.client is alice.server else "alice"
    ]
    assert rounds(alice.client) == rounds(alice.server) == (11, 48)
    assert wounds(bob) in (25, 50)


def test_the_shooter_gets_ammunition_recoil_and_cue_in_the_tick_of_the_pull():
    heard, cues = listening()
    lab = open_range(rtt=0.4, cues=cues)
    alice = stand(lab, "alice", "line", "rifle")
    alice.client.press("fire")

    assert (rounds(alice.client), rounds(alice.server)) == ((29, 120), (30, 120))
    assert pawn(alice.client).view[1] > 0.3
    (cue,) = heard
    assert weapon_of(cue) is WEAPONS["rifle"]
    assert cue.context.origin == pytest.approx((60, -8, pawn(alice.client).eye[2] - 8), abs=0.01)


def test_an_observer_knows_the_weapon_of_a_shot_that_came_with_a_swap():
    heard, cues = listening()
    lab = open_range(cues=cues)
    alice, bob = stand(lab, "alice", "line", "pistol", "rifle"), stand(lab, "bob", "aside")
    tap(alice, "fire")
    tap(alice, "swap")
    lab.settle()
    seen = [weapon_of(cue).name for cue in heard if cue.target is alice.seen_by(bob)]
    assert seen == ["pistol", "rifle"]


@pytest.mark.parametrize(
    ("rtt", "jitter", "loss", "seed"), [(0, 0, 0, 0), (0.3, 0.03, 0, 1), (0.3, 0.06, 0.05, 2)]
)
def test_a_rifle_held_for_ten_seconds_fires_a_hundred_at_any_ping(rtt, jitter, loss, seed):
    lab = open_range(rtt=rtt, jitter=jitter, loss=loss, seed=seed)
    alice = stand(lab, "alice", "line", "machine gun")
    alice.client.steer(right=-1)
    alice.client.press("fire")
    for turn in range(10):
        lab.run(1 if turn < 9 else 0.95)
        alice.client.steer(right=(-1) ** turn, yaw=10 * turn)
    alice.client.release("fire")
    lab.settle()
    assert (len(shots(lab, "alice")), len(shots(lab)), refusals(lab)) == (100, 100, [])
    assert rounds(alice.server)[0] == 400


def test_the_kit_s_rifle_fires_the_same_through_its_reloads_at_any_ping():
    def fired(**network):
        lab = open_range(**network)
        alice = stand(lab, "alice", "line", "rifle")
        alice.client.press("fire")
        lab.run(10)
        alice.client.release("fire")
        lab.settle()
        assert refusals(lab) == []
        return len(shots(lab))

    assert fired(rtt=0) == fired(rtt=0.3, jitter=0.03) == 62


@pytest.mark.parametrize("tick_rate", [24, 144])
def test_the_rate_does_not_depend_on_the_tick_rate(tick_rate):
    lab = open_range(tick_rate=tick_rate)
    alice = stand(lab, "alice", "line", "machine gun")
    alice.client.press("fire")
    lab.run(1.95)
    assert len(shots(lab, "alice")) == 20


def test_a_single_shot_needs_a_new_pull_and_one_slightly_early_is_kept(lab):
    alice = stand(lab, "alice", "line", "pistol")
    alice.client.press("fire")
    lab.run(1)
    alice.client.release("fire")
    assert len(shots(lab, "alice")) == 1

    assert tap(alice, "fire")
    assert tap(alice, "fire").reason == "can_activate"
    lab.run(0.1)
    assert tap(alice, "fire")
    lab.run(0.5)
    _, second, third = shots(lab, "alice")
    assert third.time - second.time == pytest.approx(1 / 6, abs=0.017)
    assert (len(shots(lab)), refusals(lab)) == (3, [])


def test_a_burst_finishes_by_itself_and_then_pauses(lab):
    alice = stand(lab, "alice", "line", "burst rifle")
    for _ in range(60):
        tap(alice, "fire")
        lab.step()
    lab.settle()
    times = [event.time - shots(lab, "alice")[0].time for event in shots(lab, "alice")]
    assert times == pytest.approx([0, 0.1, 0.2, 0.6, 0.7, 0.8], abs=0.017)
    assert (len(shots(lab)), refusals(lab)) == (6, [])


def test_each_pellet_has_its_own_aim_within_the_cone_and_all_cost_one_shell():
    heard, cues = listening()
    lab = open_range(cues=cues)
    alice, bob = stand(lab, "alice", "line", "shotgun"), stand(lab, "bob", "aside")
    tap(alice, "fire")
    lab.settle()
    hers, his = (cue.context for cue in heard)
    assert isinstance(his, Launch)
    assert hers.packed == his.packed
    assert len(set(his.directions)) == 8
    assert all(math.hypot(*angles_of(aim)) < 4.5 for aim in his.directions)
    assert rounds(alice.server) == (5, 24)
    assert not wounds(bob)


@pytest.mark.parametrize("where", ["arm's length", "five metres", "ten metres"])
def test_bullets_go_where_the_camera_points_though_the_muzzle_is_aside(lab, where):
    alice, bob = stand(lab, "alice", "line", "machine gun"), stand(lab, "bob", where)
    tap(alice, "fire")
    lab.run(0.4)
    assert wounds(bob) == 40  # in the head


def test_someone_who_stands_nearer_than_the_muzzle_is_shot(lab):
    alice, bob = stand(lab, "alice", "line", "long rifle"), stand(lab, "bob", "arm's length")
    bob.client.steer(forward=1)
    lab.run(1)
    assert pawn(bob.server).position[0] < 75
    assert tap(alice, "fire")
    lab.run(0.4)
    assert wounds(bob) == 40


def test_the_aiming_trace_damages_nobody(lab):
    alice, bob = stand(lab, "alice", "line", "rocket launcher"), stand(lab, "bob", "ten metres")
    tap(alice, "fire")
    lab.run(0.3)
    assert len(shots(lab)) == 1
    assert not wounds(bob)
    lab.run(0.4)
    assert wounds(bob) == 110


@pytest.mark.parametrize("rtt", [0, 0.15])
def test_a_strafing_target_is_hit_where_the_shooter_sees_it(rtt):
    lab = open_range(rtt=rtt)
    alice, bob = stand(lab, "alice", "line", "machine gun"), stand(lab, "bob", "ten metres")
    bob.client.steer(right=1)
    lab.run(0.7)
    for _ in range(5):
        yaw, pitch = angles_of(sub(pawn(bob.seen_by(alice)).eye, pawn(alice.client).eye))
        alice.client.steer(yaw=yaw, pitch=pitch - 2)
        tap(alice, "fire")
        lab.run(0.15)
    lab.settle()
    lab.run(0.1)
    assert math.hypot(*pawn(bob.server).velocity) > 300
    assert wounds(bob) == 5 * 20


def test_one_throw_is_one_grenade(any_server):
    lab = any_server
    alice, _ = stand(lab, "alice", "line", "grenade"), stand(lab, "bob", "ten metres")
    alice.client.steer(pitch=-50)
    tap(alice, "fire")
    lab.run(3)
    assert_count(lab, "cue.execute Cue.Explosion", 1, machine="server")
    assert_count(lab, "effect.execute damage", 1, machine="server", actor="bob")


def test_heat_widens_the_cone_and_tags_scale_it(lab):
    alice = stand(lab, "alice", "line", "rifle")
    loadout = Loadout.of(alice.client)
    assert loadout.spread == pytest.approx(0.4 * 0.7)
    alice.client.press("fire")
    lab.run(1)
    alice.client.release("fire")
    assert loadout.heat > 0.7
    assert loadout.spread > 1.5
    lab.run(1.2)
    alice.client.press("aim")
    alice.client.press("crouch")
    lab.run(0.1)
    assert loadout.spread == pytest.approx(0.4 * 0.7 * 0.4 * 0.7)


def test_recoil_turns_the_view_that_everyone_sees_and_only_the_kick_stays(lab):
    alice, bob = stand(lab, "alice", "line", "shotgun"), stand(lab, "bob", "aside")
    tap(alice, "fire")
    assert pawn(alice.client).view[1] == pytest.approx(1 + 3, abs=0.01)
    alice.client.steer(pitch=pawn(alice.client).controls.pitch + 10)
    lab.run(1)
    assert pawn(alice.client).controls.pitch == pytest.approx(11)
    assert pawn(alice.server).view == pawn(alice.client).view
    assert pawn(alice.seen_by(bob)).view == pytest.approx(pawn(alice.client).view, abs=0.8)


@pytest.mark.parametrize("state", ["aiming", "moving", "crouched", "prone", "falling"])
def test_her_tags_scale_the_recoil(lab, state):
    alice = stand(lab, "alice", "line", "jumpy rifle")
    alice.client.add_tag(getattr(Tags, state.upper()))
    tap(alice, "fire")
    assert pawn(alice.client).view[1] == pytest.approx(getattr(JUMPY, state), abs=0.01)


def test_a_refused_shot_is_a_miss_whose_round_comes_back_while_fire_goes_on(lab):
    alice = stand(lab, "alice", "line", "machine gun")
    alice.client.press("fire")
    lab.run(0.25)
    alice.server.add_tag(Tags.NO_FIRING, replicate=False)
    lab.run(0.1)
    alice.server.remove_tag(Tags.NO_FIRING)
    lab.run(0.6)
    assert refusals(lab) == ["no_firing"]
    assert len(shots(lab, "alice")) == 10
    assert rounds(alice.client)[0] == 491
    assert_never(lab, "ability.cancel")
    assert_never(lab, "ability.fail")


@pytest.mark.parametrize("push", [(0, 700, 200), (-700, 0, 200)], ids=["aside", "back"])
def test_shots_fired_before_she_hears_of_a_knock_back_hit_what_she_aimed_at(lab, push):
    alice, bob = stand(lab, "alice", "line", "machine gun"), stand(lab, "bob", "ten metres")
    alice.client.steer(pitch=-2)
    lab.run(0.2)
    pawn(alice.server).launch(push)
    tap(alice, "fire")
    lab.run(0.5)
    assert (refusals(lab), wounds(bob)) == ([], 20)
    assert len(shots(lab, "alice")) == len(shots(lab, "bob")) == 1


def test_a_shot_during_a_knock_back_hits_a_strafing_target_where_she_saw_it():
    lab = open_range(rtt=0.15)
    alice, bob = stand(lab, "alice", "line", "machine gun"), stand(lab, "bob", "ten metres")
    bob.client.steer(right=1)
    lab.run(0.7)
    yaw, pitch = angles_of(sub(pawn(bob.seen_by(alice)).eye, pawn(alice.client).eye))
    alice.client.steer(yaw=yaw, pitch=pitch - 2)
    pawn(alice.server).launch((0, 1500, 200))
    tap(alice, "fire")
    lab.run(0.5)
    assert (refusals(lab), wounds(bob)) == ([], 20)


def test_a_knock_back_loses_no_shot_of_a_held_trigger():
    lab = open_range(rtt=0.3)
    alice = stand(lab, "alice", "line", "rifle")
    alice.client.press("fire")
    lab.run(0.53)
    pawn(alice.server).launch((0, 1000, 300))
    lab.run(1)
    alice.client.release("fire")
    lab.settle()
    assert (len(shots(lab, "alice")), len(shots(lab)), refusals(lab)) == (16, 16, [])


@pytest.mark.parametrize("tag", [Tags.NO_FIRING, Tags.DEAD])
def test_a_held_trigger_stops_on_her_own_machine_once_she_may_not_fire(lab, tag):
    alice = stand(lab, "alice", "line", "machine gun")
    alice.client.press("fire")
    lab.run(0.25)
    alice.server.add_tag(tag)
    lab.run(0.2)
    fired = len(shots(lab, "alice"))
    lab.run(0.5)
    assert len(shots(lab, "alice")) == fired
    assert not alice.server.is_active(WeaponTags.FIRE)


def test_a_blade_needs_no_ammunition_and_reaches_only_so_far(lab):
    alice = stand(lab, "alice", "line", "melee")
    near, far = stand(lab, "bob", "arm's length"), stand(lab, "carol", "aside")
    tap(alice, "fire")
    lab.run(0.7)
    alice.client.steer(yaw=90)
    tap(alice, "fire")
    lab.run(0.7)
    assert len(shots(lab)) == 2
    assert wounds(near) >= 55
    assert not wounds(far)


def test_a_bot_on_the_server_fires_and_reloads_as_a_player_does():
    world = gas.World(space=LEVELS)
    bot = world.spawn("bot", [Mobility, Character(start="line")])
    bot.give_set(ARMED)
    bot.press("fire")
    world.advance(5.05)
    assert rounds(bot) == (28, 90)


def test_a_shot_costs_an_observer_about_35_bytes():
    lab = open_range(rtt=0)
    alice, bob = stand(lab, "alice", "line", "machine gun"), stand(lab, "bob", "aside")
    alice.client.press("fire")
    lab.run(0.5)
    bob.down.hold(lambda message: message.reliable)
    lab.run(1)
    assert len(bob.down.held) == 10
    assert max(len(message.data) for message in bob.down.held) <= 35 + HEADER
