import pytest

from gas.lab import assert_order
from basic_game.abilities import Fireball, Vitals, stun


@pytest.mark.gas_networks("average", "bad", host="alice")
def test_everyone_sees_the_cast_and_then_the_release(lab):
    alice = lab.join("alice", attributes=[Vitals], abilities=[Fireball])
    lab.join("bob")

    alice.client.activate(Fireball)
    lab.run(1.0)
    lab.settle()

    for machine in ("alice", "server", "bob"):
        assert_order(lab, "cue.execute Cue.Fireball.Cast", "cue.execute Cue.Fireball.Release", machine=machine)


def test_a_rejected_cast_gives_the_mana_back(lab):
    alice = lab.join("alice", attributes=[Vitals], abilities=[Fireball])
    alice.server.apply(stun)  # she has not heard yet

    alice.client.activate(Fireball)
    assert alice.client[Vitals.mana] == 70

    lab.settle()
    assert alice.client[Vitals.mana] == 100


@pytest.mark.gas_explore(rtt=[0.1, 0.2])
def test_a_cast_is_paid_for_if_it_is_released_whenever_a_stun_lands(lab):
    alice = lab.join("alice", attributes=[Vitals], abilities=[Fireball])
    lab.sometime(lambda: alice.server.apply(stun), within=0.5)  # one run for each tick

    lab.run(0.3)
    alice.client.activate(Fireball)
    lab.run(1.0)

    released = lab.trace.select(machine="server", name="Cue.Fireball.Release")
    assert alice.client[Vitals.mana] == (70 if released else 100)
