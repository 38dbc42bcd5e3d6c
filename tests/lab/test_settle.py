import pytest

import gas
from gas.lab import LabTimeout, Network
from tests.game import Fireball, Vitals, change, haste


class Meditate(gas.Ability):
    net = "server"

    async def activate(self):
        self.owner.add_tag("State.Calm")
        await self.wait(1000)


class Tap(gas.Ability):
    async def activate(self):
        while True:
            await self.wait(0.1)
            async with self.prediction_window():
                self.cue("Cue.Tap")


@pytest.fixture(params=range(8))
def lab(request):
    return gas.Lab(rtt=0.2, jitter=0.08, loss=0.25, duplication=0.1, reordering=0.1, seed=request.param)


def test_a_quiet_lab_settles_in_no_time(lab):
    lab.join("alice")
    lab.settle()
    before = lab.time
    lab.settle(timeout=0)
    assert lab.time == before


def test_a_cast_reaches_the_server_and_an_observer_on_a_slower_link(lab):
    alice = lab.join("alice", [Vitals], [Fireball], network="average")
    bob = lab.join("bob")
    alice.client.activate(Fireball)
    lab.settle()
    assert alice.server[Vitals.mana] == alice.seen_by(bob)[Vitals.mana] == 70
    keys = lab.trace.select(machine="alice", kind="key.open")
    assert len(keys) == len(lab.trace.select(machine="alice", kind="key.confirm"))


def test_a_request_that_opens_no_key_is_waited_for_and_its_ability_is_not(lab):
    alice, bob = lab.join("alice", [], [Meditate]), lab.join("bob")
    alice.client.activate(Meditate)
    lab.settle()
    assert alice.seen_by(bob).has_tag("State.Calm")
    assert alice.server.is_active(Meditate)


def test_a_periodic_effect_does_not_keep_the_lab_running(lab):
    alice, bob = lab.join("alice", [Vitals]), lab.join("bob")
    alice.server.apply(change(Vitals.mana, 1, duration=gas.INFINITE, period=0.01))
    lab.run(0.5)
    alice.server.set_base(Vitals.health, 5)
    lab.settle(timeout=5)
    assert alice.client[Vitals.health] == alice.seen_by(bob)[Vitals.health] == 5


def test_it_does_not_wait_for_timers():
    lab = gas.Lab(rtt=0.2)
    alice = lab.join("alice", [Vitals], [Fireball])
    lab.restart_clock()
    alice.server.apply(haste)
    alice.client.activate(Fireball)
    lab.settle()
    assert lab.time == pytest.approx(0.2)
    assert alice.client.is_active(Fireball)
    assert alice.client.has_tag("State.Hasted")


def test_keys_that_open_later_do_not_make_it_chase_a_slow_observer():
    lab = gas.Lab()
    alice = lab.join("alice", [], [Tap])
    lab.join("bob", network=Network().changed(rtt=1))
    alice.client.activate(Tap)
    lab.settle(timeout=1)


def test_joins_and_spawns_that_did_not_wait_are_waited_for(lab):
    alice, bob = (lab.join(name, [Vitals], wait=False) for name in ("alice", "bob"))
    boss = lab.spawn("boss", [Vitals], wait=False)
    lab.settle()
    assert all(actor.seen_by(player).alive for actor in (alice, bob, boss) for player in (alice, bob))


def test_a_disconnect_reaches_everyone_and_her_open_keys_are_not_waited_for(lab):
    alice, bob = lab.join("alice", [Vitals], [Fireball]), lab.join("bob")
    alice.client.activate(Fireball)
    lab.disconnect(alice)
    lab.settle()
    assert not alice.seen_by(bob).alive


@pytest.mark.parametrize("direction", ["up", "down"])
def test_all_that_follows_from_a_forged_message_is_waited_for(lab, direction):
    alice, bob = lab.join("alice"), lab.join("bob")
    lab.settle()
    getattr(alice, direction).forge(b"\xc1")
    lab.settle()
    assert not alice.server.alive
    assert not alice.client.alive
    assert not alice.seen_by(bob).alive


def test_it_outlasts_an_outage(lab):
    alice = lab.join("alice", [Vitals])
    lab.outage(2)
    alice.server.set_base(Vitals.mana, 5)
    lab.settle()
    assert alice.client[Vitals.mana] == 5


def test_a_timeout_names_what_is_open():
    lab = gas.Lab(rtt=0.2)
    alice = lab.join("alice", [Vitals], [Fireball])
    lab.join("bob")
    lab.restart_clock()
    alice.down.hold()
    alice.client.activate(Fireball)
    with pytest.raises(LabTimeout) as raised:
        lab.settle(timeout=0.4)
    message = str(raised.value)
    assert "within 0.4 s: alice has open keys: alice:1 (Fireball)" in message
    assert "alice.down holds messages" in message
    assert "bob" not in message
    assert lab.time == pytest.approx(0.4)
    assert isinstance(raised.value, gas.GasError)
