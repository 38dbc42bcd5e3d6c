"""The whole game in the lab, with a round trip of 200 ms. No window opens."""

import pytest

from abilities.weapons import Loadout
from attributes import Vitals
from gas.lab import assert_count, assert_never, assert_order
from gas.scene import Scene
from gas_arena.match import standings
from shooter_game.game import game
from shooter_game.weapons import Lance

pytestmark = pytest.mark.gas_lab(game=game)


def line_up(lab, *names):
    """Stand them 4 m apart along the south wall. The first aims at the others' chests."""
    players = [lab.join(name) for name in names]
    for index, player in enumerate(players):
        Scene.of(player.server).pawn(player.server).teleport((400 * index, -1450, 1), 0)
    lab.run(0.5)
    players[0].client.steer(yaw=0, pitch=-3)
    lab.run(0.3)
    return players


def tap(player, input):
    player.client.press(input)
    player.client.release(input)


def test_the_lance_charges_then_commits_then_fires_and_then_hurts(lab):
    ann, ben = line_up(lab, "ann", "ben")

    tap(ann, "alt_fire")
    lab.run(1)

    shot = ("cue.add Cue.Lance.Charge", "ability.commit Lance", "cue.execute Cue.Weapon.Fire")
    assert_order(lab, *shot, "cue.remove Cue.Lance.Charge", "cue.execute Cue.Damage", machine="ann")
    assert_order(
        lab, "ann: ability.commit Lance", "server: ability.commit Lance", "ben: cue.execute Cue.Damage"
    )
    assert_never(lab, "key.reject")
    assert (Loadout.of(ann.client).rounds, ben.client[Vitals.health]) == (9, 30)


def test_one_bolt_hurts_both_players_in_its_way(lab):
    ann, ben, cat = line_up(lab, "ann", "ben", "cat")

    tap(ann, "alt_fire")
    lab.run(1)

    assert (ben.server[Vitals.health], cat.server[Vitals.health]) == (30, 30)


def test_a_swap_cuts_the_charge_short_at_no_cost(lab):
    (ann,) = line_up(lab, "ann")

    tap(ann, "alt_fire")
    lab.run(0.3)
    tap(ann, "swap")
    lab.run(1)

    assert_never(lab, "ability.commit Lance")
    assert Loadout.of(ann.client).magazines["coilgun"] == 12


def test_the_lance_cannot_fire_again_until_it_has_cooled(lab):
    (ann,) = line_up(lab, "ann")

    for _ in range(2):
        tap(ann, "alt_fire")
        lab.run(1)

    assert_count(lab, "ability.commit Lance", 1, machine="server")
    assert ann.client.cooldown(Lance) == pytest.approx(2.5, abs=0.1)


def test_a_kill_scores_and_the_victim_comes_back(lab):
    ann, ben = line_up(lab, "ann", "ben")

    ann.client.press("fire")
    lab.run(1.5)
    ann.client.release("fire")
    assert standings(ben.world) == [("ann", 1, 0), ("ben", 0, 1)]

    lab.run(4.5)
    assert ben.client[Vitals.health] == 100
