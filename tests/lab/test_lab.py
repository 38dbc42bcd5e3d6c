import pytest

import gas
from tests.game import Fireball, Vitals


@pytest.mark.parametrize("seed", range(5))
def test_join_and_spawn_return_once_every_machine_knows(seed):
    lab = gas.Lab(rtt=0.3, jitter=0.1, loss=0.3, seed=seed)
    alice = lab.join("alice", [Vitals(mana=7)])
    boss = lab.spawn("boss", (kind for kind in [Vitals(mana=8)]))
    assert boss.seen_by(alice)[Vitals.mana] == 8
    bob = lab.join("bob", [Vitals(mana=9)])
    for player in (alice, bob):
        assert [actor.seen_by(player)[Vitals.mana] for actor in (alice, boss, bob)] == [7, 8, 9]
    assert boss.server.is_local
    assert alice.client is alice.seen_by(alice) is not alice.server


def test_a_join_that_does_not_wait_takes_no_time():
    lab = gas.Lab(rtt=0.2)
    alice = lab.join("alice", wait=False)
    assert lab.time == 0
    with pytest.raises(gas.UsageError, match="has not reached the server"):
        _ = alice.client


def test_a_join_over_a_dead_link_times_out_and_says_who():
    with pytest.raises(gas.lab.LabTimeout, match="alice has not joined"):
        gas.Lab(loss=1).join("alice")


def test_a_mistake_in_a_join_is_raised_at_once_and_leaves_nothing():
    lab = gas.Lab(rtt=0.2)
    for mistake in ({"attributes": Vitals}, {"abilities": [Vitals]}, {"replication": "some"}):
        with pytest.raises(gas.GasError):
            lab.join("alice", **mistake)
    for name in ("", "server", "a\nb", "x" * 65, None):
        with pytest.raises(gas.UsageError):
            lab.join(name)
    assert (lab.players, lab.time) == ({}, 0)


def test_a_name_is_taken_until_its_player_leaves():
    lab = gas.Lab(rtt=0.2)
    alice = lab.join("alice", [Vitals(mana=1)])
    with pytest.raises(gas.UsageError, match="taken"):
        lab.join("alice")
    lab.disconnect(alice)
    assert lab.join("alice", [Vitals(mana=2)]).client[Vitals.mana] == 2
    assert alice.left == "disconnected"
    assert not alice.client.alive


def test_a_player_can_leave_and_come_back_before_she_has_arrived():
    lab = gas.Lab(rtt=0.2)
    lab.disconnect(lab.join("alice", [Vitals(mana=1)], wait=False))
    assert lab.join("alice", [Vitals(mana=2)]).server[Vitals.mana] == 2
    assert len(lab.server.world.actors) == 1


def test_the_hosts_client_is_her_server_and_her_events_are_the_servers():
    lab = gas.Lab(rtt=0.2, host="alice")
    bob = lab.join("bob")
    alice = lab.join("alice", [Vitals], [Fireball])
    assert alice.client is alice.server
    assert bob.seen_by(alice) is bob.server
    alice.client.activate(Fireball)
    lab.settle()
    assert [event.machine for event in lab.trace.select(kind="cue.execute")] == ["server", "bob"]
    assert not lab.trace.select(machine="alice")


@pytest.mark.parametrize(("host", "shown"), [(None, 2), ("alice", 2), ("carol", 3)])
def test_only_a_dedicated_server_shows_no_cues(host, shown):
    played = []
    lab = gas.Lab(host=host, cues=gas.CueHandlers({"Cue.Fireball.Cast": played.append}))
    lab.join("bob")
    lab.join("alice", [Vitals], [Fireball]).client.activate(Fireball)
    lab.settle()
    assert len(played) == shown


def test_the_host_has_no_link_and_cannot_leave():
    lab = gas.Lab(host="alice")
    alice = lab.join("alice")
    for action in (lambda: alice.up, lambda: lab.outage(1, alice), lambda: lab.disconnect(alice)):
        with pytest.raises(gas.UsageError, match="is the host"):
            action()


def test_a_run_is_rounded_up_to_whole_ticks():
    lab = gas.Lab(tick_rate=20)
    lab.run(0.15)
    assert lab.time == 0.15
    lab.run(0.01)
    assert lab.time == 0.2


@pytest.mark.parametrize("seconds", [-1, float("inf"), 1e308, "1"])
def test_a_time_that_cannot_be_run_is_refused(seconds):
    for method in (gas.Lab().run, gas.Lab().settle):
        with pytest.raises(gas.UsageError):
            method(seconds)


def test_restarting_the_clock_makes_the_set_up_take_no_time():
    lab = gas.Lab(rtt=0.2)
    lab.join("alice").server.add_tag("Ready")
    lab.restart_clock()
    lab.settle()
    assert [event.time for event in lab.trace] == [0, pytest.approx(0.1, abs=0.02)]


def test_an_error_in_the_game_is_raised_once_every_machine_has_ticked():
    lab = gas.Lab()
    alice, bob = lab.join("alice", [Vitals]), lab.join("bob")
    alice.client.on_change(Vitals.mana, lambda old, new: 1 / 0)
    alice.server.set_base(Vitals.mana, 5)
    with pytest.raises(ZeroDivisionError):
        lab.step()
    assert alice.seen_by(bob)[Vitals.mana] == 5
    lab.step()


@pytest.mark.parametrize("side", ["client", "server"])
def test_a_callback_cannot_run_the_lab(side):
    lab = gas.Lab()
    system = getattr(lab.join("alice"), side)
    system.on_tag("Go", lambda count: lab.step())
    before = lab.time
    with pytest.raises(gas.UsageError, match="from inside"):
        system.add_tag("Go")
    assert lab.time == before


def test_a_player_of_another_lab_is_refused():
    stranger, lab = gas.Lab().join("alice"), gas.Lab()
    alice = lab.join("alice")
    for action in (lab.disconnect, alice.seen_by):
        with pytest.raises(gas.UsageError, match="this lab"):
            action(stranger)
