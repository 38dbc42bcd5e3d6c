"""A bad connection costs no shots, and those that it held up land no faster than the weapon's rate."""

import itertools

import pytest

from attributes import Tags, Vitals
from gas.scene import Scene
from gas.scene.vectors import angles_of, sub
from tests.kit.weapons.firing_range import open_range, pawn, refusals, rounds, shots, stand, tap


def duel(weapon):
    lab, landed = open_range(rtt=0.1), []
    alice, bob = stand(lab, "alice", "line", weapon), stand(lab, "bob", "ten metres")
    bob.server.watch(Vitals.health, lambda _: landed.append(lab.time))
    return lab, alice, bob, landed


def least_gap(times):
    return min(later - earlier for earlier, later in itertools.pairwise(times))


@pytest.mark.parametrize("stall", [0.5, 1, 2.5])
def test_a_rifle_held_through_a_stall_loses_no_shot(stall):
    lab, alice, _, landed = duel("machine gun")
    alice.client.press("fire")
    lab.run(0.53)
    lab.outage(stall)
    lab.run(stall + 0.5)
    alice.client.release("fire")
    lab.run(stall + 0.5)
    assert refusals(lab) == []
    assert len(landed) == len(shots(lab, "alice")) == 500 - rounds(alice.client)[0]
    assert least_gap(landed) > 0.08
    assert max(later - earlier for earlier, later in itertools.pairwise(landed)) < stall + 0.5


@pytest.mark.parametrize("stall", [1, 2.7])
def test_a_reload_that_begins_in_a_stall_costs_no_shot_and_is_no_quicker(stall):
    lab, alice, _, landed = duel("short rifle")
    alice.client.press("fire")
    lab.run(0.33)
    lab.outage(stall)
    lab.run(2.8)
    alice.client.release("fire")
    lab.run(stall + 0.5)
    assert (refusals(lab), len(landed), len(shots(lab, "alice"))) == ([], 12, 12)
    assert landed[6] - landed[5] > 1.9


@pytest.mark.parametrize("action", ["swap", "reload"])
def test_a_shotgun_that_is_readied_in_a_stall_fires(action):
    lab = open_range(rtt=0.1)
    items = {"shotgun": 1, "shotgun ammo": 9, "shotgun spent": 4}
    alice = stand(lab, "alice", "line", items={"melee": 1} | items if action == "swap" else items)
    lab.outage(1.5)
    tap(alice, action)
    lab.run(1.1)
    tap(alice, "fire")
    loaded = rounds(alice.client)[0]
    lab.run(0.6)
    assert (refusals(lab), len(shots(lab)), rounds(alice.server)[0]) == ([], 1, loaded)


def test_single_shots_in_a_stall_are_all_fired():
    lab, alice, _, landed = duel("bare pistol")
    lab.outage(1)
    for _ in range(6):
        tap(alice, "fire")
        lab.run(0.2)
    lab.run(1.5)
    assert (refusals(lab), len(landed)) == ([], 6)
    assert least_gap(landed) > 0.14


def test_a_shooter_who_turns_about_in_a_stall_loses_no_shot():
    lab, alice, _, _ = duel("machine gun")
    alice.client.steer(right=1)
    alice.client.press("fire")
    lab.run(0.33)
    lab.outage(1)
    alice.client.steer(right=-1)
    lab.run(1.5)
    alice.client.release("fire")
    lab.settle()
    assert (refusals(lab), len(shots(lab))) == ([], len(shots(lab, "alice")))


def test_shots_that_wait_behind_late_ones_still_hit_a_runner_where_the_shooter_saw_him():
    lab, alice, bob, landed = duel("machine gun")
    alice.client.steer(pitch=60)
    alice.client.press("fire")
    lab.outage(0.6, alice)
    bob.client.steer(right=0.7)
    lab.run(1)
    before = len(shots(lab, "alice"))
    for _ in range(30):
        yaw, pitch = angles_of(sub(pawn(bob.seen_by(alice)).eye, pawn(alice.client).eye))
        alice.client.steer(yaw=yaw, pitch=pitch - 2)
        lab.step()
    alice.client.release("fire")
    lab.run(1)
    assert len(landed) == len(shots(lab, "alice")) - before == 5


def backlog_from_the_open():
    """Two seconds of Alice's fire reach the server at once, and the first few shots have landed."""
    lab, alice, _, landed = duel("machine gun")
    alice.client.steer(pitch=-2)
    lab.outage(2, alice)
    alice.client.press("fire")
    lab.run(1.9)
    alice.client.release("fire")
    lab.run(0.6)
    assert 0 < len(landed) < 8
    return lab, alice, landed


@pytest.mark.parametrize("how", ["cover", "stun", "new pawn"])
def test_saved_up_shots_do_not_land_once_their_shooter_could_not_fire_them(how):
    lab, alice, landed = backlog_from_the_open()
    if how == "cover":
        pawn(alice.server).teleport((0, -600, 0))
    elif how == "stun":
        alice.server.add_tag(Tags.STUNNED)
    else:
        Scene.of(alice.server).replace_pawn(alice.server)
    lab.run(0.05)
    before = len(landed)
    lab.run(2.5)
    assert len(landed) == before
    if how != "new pawn":
        assert sum(rounds(alice.client)) == sum(rounds(alice.server)) == 620 - before


def test_saved_up_shots_still_land_if_their_shooter_walks_on_in_the_open():
    lab, alice, landed = backlog_from_the_open()
    alice.client.steer(right=-0.5)
    lab.run(2.5)
    assert len(landed) == len(shots(lab, "alice")) > 15


def test_a_world_can_be_saved_while_shots_are_queued():
    lab, _, landed = backlog_from_the_open()
    assert lab.server.world.save()
    lab.run(2.5)
    assert len(landed) == len(shots(lab, "alice"))
