import pytest

from examples.first_game.fireball import Fireball, Vitals
from gas.lab import assert_order


def test_a_rejected_cast_gives_the_mana_back(lab):
    alice = lab.join("alice", attributes=[Vitals], abilities=[Fireball])
    alice.server.add_tag("State.Stunned")  # she has not heard yet

    alice.client.activate(Fireball)
    assert alice.client[Vitals.mana] == 70

    lab.settle()
    assert alice.client[Vitals.mana] == 100


@pytest.mark.gas_networks("perfect", "average", "bad", host="alice")
def test_she_pays_before_the_cast_is_seen(lab):
    alice = lab.join("alice", attributes=[Vitals], abilities=[Fireball])

    alice.client.activate(Fireball)
    lab.settle()

    for machine in ("alice", "server"):
        assert_order(lab, "ability.commit Fireball", "cue.execute Cue.Fireball.Cast", machine=machine)
