"""Saving and loading a remote player's actor, whose effects keep her time and whose client must follow."""

import pytest

import gas
from tests.game import Fireball, Vitals, haste, history, tag_history, verdicts

CATALOG = gas.Catalog(Vitals, Fireball, haste)


def test_what_she_predicted_is_saved_with_the_time_left_on_her_timeline(lab):
    alice = lab.join("alice", [Vitals], [Fireball])
    alice.client.activate(Fireball)
    lab.run(1)

    hero = gas.World().spawn("hero")
    hero.load(alice.server.save(), CATALOG)

    assert hero.cooldown(Fireball) == alice.server.cooldown(Fireball) > 0
    assert hero.remaining(haste) == alice.server.remaining(haste) > 0


def test_a_client_neither_saves_nor_loads(lab):
    alice = lab.join("alice", [Vitals])
    with pytest.raises(gas.UsageError, match="only the authority saves"):
        alice.client.save()
    with pytest.raises(gas.UsageError, match="only the authority loads"):
        alice.client.load(alice.server.save())


@pytest.mark.parametrize("mode", ["full", "mixed", "minimal"])
def test_loading_the_present_state_makes_nothing_flicker_on_any_client(lab, mode):
    alice, bob = lab.join("alice", [Vitals], [Fireball], replication=mode), lab.join("bob")
    alice.client.activate(Fireball)
    lab.run(1)
    views = (alice.client, alice.seen_by(bob))
    heard = [(history(view, Vitals.speed), tag_history(view, "Cooldown")) for view in views]

    alice.server.load(alice.server.save())
    lab.run(4)

    assert heard == [([500], [0])] * 2


def test_a_load_in_mid_cast_cancels_her_copy_and_she_can_cast_again(lab):
    alice = lab.join("alice", [Vitals], [Fireball])
    before = alice.server.save()
    alice.client.activate(Fireball)
    lab.run(0.15)

    alice.server.load(before)
    lab.settle()

    assert (alice.client[Vitals.mana], alice.client.tags) == (100, ())
    assert alice.client.activate(Fireball)
    lab.run(1)
    assert verdicts(lab) == ["confirm"] * 3
    assert alice.client[Vitals.mana] == alice.server[Vitals.mana] == 70
