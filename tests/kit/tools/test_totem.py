import attrs
import pytest

from abilities.death import Death
from abilities.tools import PlantTotem, Totem
from attributes import Mobility, Tags, Vitals
from effects import deal_damage
from gas.lab import assert_count, assert_order
from gas.scene import Scene
from tests.kit.damage.yard import in_yard, join, pawn_of

pytestmark = in_yard


class BriefTotem(PlantTotem):
    settings = attrs.evolve(PlantTotem.settings, lifetime=2, cooldown=0.5)


def totems(actor):
    return [thing for thing in Scene.of(actor).things if thing.actor.has_attributes(Totem)]


@pytest.mark.gas_networks("average", "bad", host="alice")
def test_one_totem_is_spawned_and_paid_for_at_the_notify(lab):
    alice, bob = join(lab, "alice", [PlantTotem]), join(lab, "bob")
    spawned = []
    lab.server.world.on_spawn(lambda actor: spawned.append((actor.name, alice.server[Mobility.stamina])))
    alice.client.press("totem")
    lab.run(0.45)
    assert (alice.client[Mobility.stamina], spawned) == (100, [])
    lab.run(0.05)
    assert alice.client[Mobility.stamina] == 70
    lab.run(1)
    lab.settle()

    assert spawned == [("totem", 70)]
    assert alice.client.activate(PlantTotem).reason == "cooldown"
    assert_order(
        lab, "montage.notify plant", "ability.commit", "cue.execute Cue.Totem.Plant", machine="server"
    )
    for player in (alice, bob):
        (totem,) = totems(player.client)
        assert totem.position == pytest.approx((120, 0, 55), abs=1)
    assert_count(lab, "cue.execute Cue.Totem.Plant", 1, machine="bob")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda actor: deal_damage(actor, 100),
        lambda actor: actor.set_base(Mobility.stamina, 10),
        lambda actor: actor.add_tag(Tags.FALLING),
    ],
    ids=["killed", "exhausted", "falling"],
)
def test_a_planting_that_fails_before_the_notify_costs_nothing_and_spawns_nothing(lab, spoil):
    alice = join(lab, "alice", [PlantTotem, Death])
    alice.client.press("totem")
    lab.run(0.48)
    spoil(alice.server)
    lab.run(1)
    assert totems(alice.server) == []
    assert alice.client.cooldown(PlantTotem) == 0
    assert_count(lab, "ability.commit PlantTotem", 0, machine="server")


def test_it_buffs_those_in_its_radius_until_they_leave_or_it_expires(lab):
    alice, bob = join(lab, "alice", [BriefTotem]), join(lab, "bob")

    def armor_after(seconds):
        lab.run(seconds)
        return alice.client[Vitals.armor], bob.client[Vitals.armor]

    alice.client.press("totem")
    assert armor_after(0.8) == (50, 0)
    pawn_of(bob.server).teleport((120, 350, 0))
    assert armor_after(0.3) == (50, 50)
    pawn_of(alice.server).teleport((120, -520, 0))
    assert armor_after(0.3) == (0, 50)
    assert armor_after(1.5) == (0, 0)
    assert totems(bob.client) == []


def test_two_totems_give_the_buff_once_and_it_lasts_until_both_are_gone(lab):
    alice, shown = join(lab, "alice", [BriefTotem]), []
    alice.client.on_change(Vitals.armor, lambda old, new: shown.append(new))
    for _ in range(2):
        assert alice.client.activate(BriefTotem)
        lab.run(1.1)
    assert (len(totems(alice.server)), shown) == (2, [50])
    lab.run(1)
    assert (len(totems(alice.server)), shown) == (1, [50])
    lab.run(1)
    assert shown == [50, 0]


@pytest.mark.parametrize(("start", "least", "most"), [("wall", 50, 75), ("edge", 2949, 2951)])
def test_it_stands_short_of_a_wall_and_never_over_a_drop(lab, start, least, most):
    alice = join(lab, "alice", [PlantTotem], start=start)
    alice.client.press("totem")
    lab.run(0.8)
    (totem,) = totems(alice.server)
    assert least < totem.position[0] < most
    assert totem.position[2] == pytest.approx(55, abs=3)


def test_the_dead_lose_the_buff(lab):
    alice = join(lab, "alice", [PlantTotem, Death])
    alice.client.press("totem")
    lab.run(0.8)
    assert alice.server[Vitals.armor] == 50
    deal_damage(alice.server, 1000)
    lab.run(0.2)
    assert alice.server[Vitals.armor] == 0
