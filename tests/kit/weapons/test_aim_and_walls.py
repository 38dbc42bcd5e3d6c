import pytest

from abilities.weapons import Loadout
from attributes import Tags
from gas.lab import assert_never
from tests.kit.weapons.firing_range import open_range, pawn, refusals, rounds, shots, stand, tap


@pytest.mark.parametrize("rtt", [0, 0.5])
def test_aim_starts_and_ends_in_the_tick_of_the_press_and_the_release(rtt):
    lab = open_range(rtt=rtt)
    alice, bob = stand(lab, "alice", "line", "rifle"), stand(lab, "bob", "aside")
    loadout, counts = Loadout.of(alice.client), []
    alice.client.on_tag(Tags.AIMING, counts.append)
    wide = loadout.spread
    for seconds in (0.05, 0.7):
        alice.client.press("aim")
        assert (loadout.zoom, loadout.spread) == (1.5, pytest.approx(wide * 0.4))
        lab.run(seconds)
        seen = Loadout.of(alice.seen_by(bob)).zoom
        alice.client.release("aim")
        assert (loadout.zoom, loadout.spread) == (1, wide)
        lab.settle()
    assert (seen, counts) == (1.5, [1, 0, 1, 0])
    assert lab.check() == []


def test_a_weapon_without_sights_cannot_aim(lab):
    alice = stand(lab, "alice", "line", "rifle", "melee")
    alice.client.press("aim")
    tap(alice, "swap")
    lab.run(0.5)
    alice.client.press("aim")
    assert not alice.client.has_tag(Tags.AIMING)


def test_a_wall_lifts_the_weapon_on_every_machine_and_only_she_holds_the_tag(lab):
    alice, bob = stand(lab, "alice", "at the screen", "rifle"), stand(lab, "bob", "aside")
    copies = [alice.client, alice.server, alice.seen_by(bob)]

    def lifts():
        return [Loadout.of(actor).lift for actor in copies]

    lifts()
    lab.run(0.3)
    assert lifts() == [1, 1, 1]
    assert [actor.has_tag(Tags.NO_FIRING) for actor in copies] == [True, False, False]
    assert tap(alice, "fire").reason == "blocked_tags"

    alice.client.steer(yaw=180)
    lab.run(0.8)
    assert lifts() == [0, 0, 0]
    assert tap(alice, "fire")


def test_the_lift_eases_up_and_down_at_its_two_speeds(lab):
    alice = stand(lab, "alice", "at the screen", "rifle")
    loadout = Loadout.of(alice.client)

    def on_the_way(yaw):
        alice.client.steer(yaw=yaw)
        weights = [(lab.step(), loadout.lift)[1] for _ in range(30)]
        return [weight for weight in weights if 1e-9 < weight < 1 - 1e-9]

    lab.run(0.3)
    down, up = on_the_way(180), on_the_way(0)
    assert (len(down), len(up)) == (60 / 4 - 1, 60 / 6 - 1)
    assert down == sorted(down, reverse=True)
    assert up == sorted(up)
    assert up[0] < up[5] - up[4]


def test_a_lift_sends_nothing_even_on_a_listen_host(any_server):
    lab = any_server
    alice, bob = stand(lab, "alice", "at the screen", "melee", "rifle"), stand(lab, "bob", "aside")
    tap(alice, "swap")
    lab.run(1)
    sent = bob.down.bytes_sent
    lab.run(0.5)
    assert alice.client.has_tag(Tags.NO_FIRING)
    assert not alice.seen_by(bob).has_tag(Tags.NO_FIRING)
    assert bob.down.bytes_sent == sent


def test_a_weapon_without_wall_avoidance_never_lifts(lab):
    alice = stand(lab, "alice", "at the screen", "rifle", "melee")
    tap(alice, "swap")
    lab.run(0.3)
    assert Loadout.of(alice.client).lift == 0
    assert tap(alice, "fire")


@pytest.mark.parametrize("weapon", ["bare pistol", "bare rifle"])
def test_the_shooter_checks_her_muzzle_first_and_spends_nothing(lab, weapon):
    alice = stand(lab, "alice", "at the screen", weapon)
    before = rounds(alice.client)
    alice.client.press("fire")
    lab.run(0.5)
    assert rounds(alice.client) == rounds(alice.server) == before
    assert (shots(lab, "alice"), refusals(lab)) == ([], [])
    assert_never(lab, "ability.commit")


@pytest.mark.parametrize("weapon", ["rifle", "bare rifle"])
def test_a_held_trigger_fires_whenever_the_muzzle_is_clear(lab, weapon):
    alice = stand(lab, "alice", "at the screen", weapon)
    alice.client.press("fire")
    fired = []
    for yaw in (0, 180, 0, 180):
        alice.client.steer(yaw=yaw)
        before = len(shots(lab, "alice"))
        lab.run(0.4)
        fired.append(len(shots(lab, "alice")) > before)
    assert fired == [False, True, False, True]
    assert refusals(lab) == []


def test_walking_into_a_wall_while_firing_loses_no_shot_to_the_server():
    lab = open_range(rtt=0.3, jitter=0.03)
    alice = stand(lab, "alice", "behind the screen", "bare rifle")
    alice.client.press("fire")
    alice.client.steer(forward=0.3)
    lab.run(1.5)
    alice.client.release("fire")
    lab.settle()
    assert 2 < len(shots(lab, "alice")) == len(shots(lab)) < 14


@pytest.mark.parametrize(("gap", "fired"), [(5, False), (15, True)])
def test_the_muzzle_needs_its_block_distance_of_room(lab, gap, fired):
    alice = stand(lab, "alice", "at the screen", "bare rifle")
    pawn(alice.server).teleport((99 - 60 - gap, -600, 0))  # the screen's face, less the muzzle's offset
    lab.run(0.4)
    tap(alice, "fire")
    lab.settle()
    assert (bool(shots(lab, "alice")), bool(shots(lab)), refusals(lab)) == (fired, fired, [])


@pytest.mark.parametrize(("beside", "lift"), [(5, 1), (15, 0)])
def test_an_edge_within_the_sweep_s_radius_lifts_the_weapon(lab, beside, lift):
    alice = stand(lab, "alice", "line", "rifle")
    pawn(alice.server).teleport((50, -500 + beside, 0))
    lab.run(0.6)
    assert Loadout.of(alice.client).lift == lift


def test_walls_are_looked_for_only_at_the_weapon_s_interval(lab):
    alice, changes = stand(lab, "alice", "at the screen", "lazy rifle"), []
    alice.client.on_tag(Tags.NO_FIRING, lambda _: changes.append(lab.time))
    for _ in range(100):
        alice.client.steer(yaw=180 if alice.client.has_tag(Tags.NO_FIRING) else 0)
        lab.step()
    assert [changes[1] - changes[0], changes[2] - changes[1]] == pytest.approx([0.5, 0.5])


def test_an_aim_that_is_pressed_during_a_swap_starts_once_the_weapon_is_out(lab):
    alice = stand(lab, "alice", "line", "rifle", "pistol")
    tap(alice, "swap")
    alice.client.press("aim")
    lab.run(0.1)
    assert not alice.client.has_tag(Tags.AIMING)
    lab.run(0.6)
    assert alice.client.has_tag(Tags.AIMING)


def test_an_aim_that_is_held_through_a_swap_comes_back_with_the_new_weapon(lab):
    alice = stand(lab, "alice", "line", "rifle", "pistol")
    alice.client.press("aim")
    tap(alice, "swap")
    lab.run(1)
    assert [it.has_tag(Tags.AIMING) for it in (alice.client, alice.server)] == [True, True]
    assert not lab.trace.select(kind="key.reject")
