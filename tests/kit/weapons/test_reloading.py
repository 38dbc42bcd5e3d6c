import random

import pytest

import gas
from abilities.inventory import Inventory
from abilities.weapons import Loadout, WeaponTags
from attributes import Tags
from gas.lab import assert_count, assert_never, assert_order
from gas.scene import Scene
from tests.kit.weapons.firing_range import all_rounds, open_range, refusals, rounds, shots, stand, tap


def with_rounds(lab, weapon, loaded, reserve):
    alice = stand(lab, "alice", "line", items={weapon: 1, f"{weapon} ammo": loaded, "melee": 1})
    Inventory.of(alice.server).add(f"{weapon} ammo", reserve)
    lab.settle()
    return alice


def test_a_reload_cues_then_commits_at_its_notify_on_each_machine(any_server):
    lab = any_server
    alice, bob = with_rounds(lab, "rifle", 10, 50), stand(lab, "bob", "aside")
    assert tap(alice, "reload")
    assert alice.client.has_tag(Tags.RELOADING)
    lab.run(1.35)
    assert rounds(alice.client) == (10, 50)
    assert alice.seen_by(bob).has_tag(Tags.RELOADING)
    lab.run(0.05)
    assert rounds(alice.client) == (30, 30)
    lab.run(1)

    start, loaded = "cue.execute Cue.Weapon.Reload", "cue.execute Cue.Weapon.Loaded"
    own = ["montage.play rifle reload", start, "montage.notify rounds in", "ability.commit ReloadMagazine"]
    for machine in ("alice", "server"):
        assert_order(lab, *own, loaded, "ability.end ReloadMagazine", machine=machine)
    assert_order(lab, "montage.play rifle reload", start, loaded, "tag.remove State.Reloading", machine="bob")
    for machine in ("alice", "server", "bob"):
        assert_count(lab, start, 1, machine=machine)
        assert_count(lab, loaded, 1, machine=machine)
    assert_never(lab, "key.reject")
    assert rounds(alice.server) == (30, 30)


def test_a_reload_takes_what_there_is_and_needs_room_and_rounds(lab):
    alice = with_rounds(lab, "pistol", 5, 3)
    tap(alice, "reload")
    lab.run(2)
    assert rounds(alice.server) == (8, 0)
    assert tap(alice, "reload").reason == "can_activate"
    assert tap(stand(lab, "bob", "aside", "pistol"), "reload").reason == "can_activate"


def test_a_magazine_reload_stops_fire_until_it_is_over(lab):
    alice = stand(lab, "alice", "line", "rifle")
    alice.client.press("fire")
    lab.run(0.25)
    tap(alice, "reload")
    lab.run(1.95)
    assert len(shots(lab)) == 3
    lab.run(0.1)
    assert rounds(alice.client) == (29, 117)
    assert refusals(lab) == []


def test_shells_go_in_one_by_one_until_it_is_full(any_server):
    lab = any_server
    alice = with_rounds(lab, "shotgun", 3, 10)
    seen = []
    alice.client.on_change(Loadout.magazine, lambda _, new: seen.append(new))
    tap(alice, "reload")
    lab.run(2)
    assert seen == [4, 5, 6]
    assert rounds(alice.server) == (6, 7)
    assert not alice.server.has_tag(Tags.RELOADING)
    assert_count(lab, "montage.play shotgun shell", 3, machine="alice")


def test_fire_interrupts_a_shell_reload_and_keeps_the_shells_loaded(any_server):
    lab = any_server
    alice = with_rounds(lab, "shotgun", 1, 10)
    tap(alice, "reload")
    lab.run(1.1)
    assert tap(alice, "fire")
    assert not alice.client.has_tag(Tags.RELOADING)
    lab.run(2)
    assert rounds(alice.client) == rounds(alice.server) == (2, 8)
    assert_order(lab, "ability.cancel ReloadShells", "ability.commit Fire", machine="server")


def test_an_empty_weapon_reloads_by_itself_once_it_has_rounds(lab):
    alice = with_rounds(lab, "grenade", 1, 0)
    tap(alice, "fire")
    lab.run(1)
    assert tap(alice, "fire").reason == "cost"
    Inventory.of(alice.server).add("grenade ammo", 2)
    lab.run(1.2)
    assert rounds(alice.server) == (1, 1)


def test_without_automatic_reload_it_stays_empty_until_she_reloads(lab):
    alice = with_rounds(lab, "manual rifle", 1, 5)
    tap(alice, "fire")
    lab.run(2.5)
    assert rounds(alice.client) == (0, 5)
    tap(alice, "reload")
    lab.run(2.5)
    assert rounds(alice.server) == (5, 0)


class Flinch(gas.Ability):
    cancels = WeaponTags.RELOAD


def flinch(player):
    assert player.client.activate(Flinch)


ENDINGS = {
    "an ability of hers": flinch,
    "the server": lambda alice: alice.server.cancel(WeaponTags.RELOAD),
    "a swap": lambda alice: tap(alice, "swap"),
    "death": lambda alice: alice.server.add_tag(Tags.DEAD),
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(("weapon", "at"), [("pistol", 0.95), ("pistol", 1.05), ("shotgun", 0.9)])
def test_no_round_is_made_or_lost_whoever_ends_a_reload_around_its_notify(lab, ending, weapon, at):
    alice = with_rounds(lab, weapon, 1, 20)
    alice.server.give(Flinch)
    lab.settle()
    tap(alice, "reload")
    lab.run(at)
    ENDINGS[ending](alice)
    lab.settle()
    loaded = Loadout.of(alice.server).magazines
    lab.run(0.8)
    assert Loadout.of(alice.client).magazines == Loadout.of(alice.server).magazines == loaded
    assert all_rounds(alice.client, weapon) == all_rounds(alice.server, weapon) == 21
    assert not alice.client.has_tag(Tags.RELOADING)


@pytest.mark.parametrize("seed", range(8))
def test_no_round_is_made_or_lost_under_random_networks_and_input(seed):
    chance, carried = random.Random(seed), ("burst rifle", "shotgun", "rifle", "grenade")
    lab = open_range(seed=seed, rtt=0)
    alice = stand(lab, "alice", "aside", *carried)
    alice.server.give(Flinch)
    issued = sum(all_rounds(alice.server, weapon) for weapon in carried)
    lab.set_network(rtt=chance.uniform(0, 0.8), jitter=chance.uniform(0, 0.08), loss=chance.uniform(0, 0.25))
    hers = Inventory.of(alice.server)

    def lying_about():
        things = [it.actor.attributes(Inventory) for it in Scene.of(alice.server).things]
        return [it for it in things if it is not None]

    actions = [
        *[lambda: alice.client.press("fire"), lambda: alice.client.release("fire")] * 3,
        *[lambda: tap(alice, "reload"), lambda: tap(alice, "swap")] * 2,
        lambda: tap(alice, "drop"),
        lambda: [it.move_to(hers) for it in lying_about()],
        lambda: alice.client.activate(Flinch),
        lambda: alice.server.cancel(chance.choice([WeaponTags.RELOAD, WeaponTags.FIRE, WeaponTags.SWAP])),
        lambda: lab.outage(chance.uniform(0, 0.6)),
    ]
    for _ in range(45):
        chance.choice(actions)()
        lab.run(chance.uniform(0, 0.5))
        dropped = sum(it.count(f"{weapon} ammo") for it in lying_about() for weapon in carried)
        assert sum(all_rounds(alice.server, it) for it in carried) + dropped + len(shots(lab)) == issued

    alice.client.release("fire")
    lab.set_network("perfect")
    lab.settle()
    lab.run(4.5)
    assert shots(lab)
    assert Loadout.of(alice.client).magazines == Loadout.of(alice.server).magazines
    assert Inventory.of(alice.client).items == hers.items
    assert not any(it.is_active("Ability.Weapon") for it in (alice.client, alice.server))
    assert lab.check() == []
