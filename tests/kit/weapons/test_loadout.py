import pytest

import abilities.ballistics
import abilities.inventory
import abilities.locomotion
import abilities.weapons
import gas
from abilities.inventory import Inventory, Loose
from abilities.locomotion import Character
from abilities.weapons import ARMED, WEAPONS, Loadout, armed
from abilities.weapons.aim import Aim
from abilities.weapons.fire import Fire, FireAutomatic
from abilities.weapons.hands import WeaponHands
from abilities.weapons.reload import ReloadMagazine, ReloadShells
from attributes import Mobility, Tags
from gas.scene import Scene
from tests.kit.weapons.firing_range import LEVELS, open_range, pawn, refusals, rounds, shots, stand, tap


def granted(actor):
    return set(actor.abilities) & {Fire, FireAutomatic, ReloadMagazine, ReloadShells, Aim}


def loose_things(actor):
    return [thing for thing in Scene.of(actor).things if thing.actor.has_attributes(Loose)]


def test_a_character_starts_with_the_seven_weapons_loaded_and_the_first_in_hand():
    lab = open_range(catalog=gas.Catalog(abilities.weapons.catalog, abilities.locomotion.catalog))
    alice = lab.join("alice", [Mobility, Character])
    alice.server.give_set(ARMED)
    lab.settle()
    loadout = Loadout.of(alice.client)
    assert set(loadout.carried) == set(WEAPONS.values())
    for weapon in loadout.carried:
        assert loadout.weapon is weapon
        stock = weapon.ammunition
        assert rounds(alice.client) == ((stock.magazine, stock.reserve) if stock else (0, 0))
        tap(alice, "swap")
    assert loadout.equipped == "rifle"
    tap(alice, "drop")
    lab.run(1)
    assert refusals(lab) == []


def test_a_swap_is_predicted_with_its_abilities_and_others_see_the_weapon(any_server):
    lab = any_server
    alice, bob = stand(lab, "alice", "line", "rifle", "shotgun", "melee"), stand(lab, "bob", "aside")
    assert granted(alice.client) == {FireAutomatic, ReloadMagazine, Aim}
    tap(alice, "swap")
    assert granted(alice.client) == {Fire, ReloadShells, Aim}
    assert rounds(alice.client) == (6, 24)
    assert Loadout.of(alice.client).select("melee")
    lab.settle()
    assert granted(alice.client) == granted(alice.server) == {Fire}
    assert Loadout.of(alice.seen_by(bob)).weapon is WEAPONS["melee"]
    with pytest.raises(gas.GasError):
        rounds(alice.seen_by(bob))


def test_there_must_be_another_weapon_to_swap_to(lab):
    alice = stand(lab, "alice", "line", "rifle")
    refused = [tap(alice, "swap"), *map(Loadout.of(alice.client).select, ("rifle", "pistol", "sword"))]
    assert [result.reason for result in refused] == ["can_activate"] * 4


def test_a_weapon_fires_once_it_is_out_and_each_keeps_its_own_rounds(lab):
    alice = stand(lab, "alice", "line", "pistol", "rifle")
    tap(alice, "fire")
    tap(alice, "swap")
    assert alice.client.press("fire").reason == "blocked_by_ability"
    lab.run(0.4)
    assert len(shots(lab, "alice")) == 1
    lab.run(0.2)
    tap(alice, "swap")
    lab.settle()
    assert Loadout.of(alice.server).magazines == {"pistol": 11, "rifle": 28}
    assert refusals(lab) == []


def test_a_swap_cancels_a_reload_and_resets_the_recoil_pattern(lab):
    alice = stand(lab, "alice", "line", "rifle", "pistol")
    recoil = WeaponHands.of(alice.client).handling.recoil
    alice.client.press("fire")
    lab.run(0.35)
    tap(alice, "reload")
    assert recoil.index == 4
    tap(alice, "swap")
    assert recoil.index == 0
    assert not alice.client.has_tag(Tags.RELOADING)
    lab.run(2.5)
    assert Loadout.of(alice.server).magazines["rifle"] == 26


def test_a_swap_to_a_weapon_that_she_has_just_lost_is_undone(lab):
    alice = stand(lab, "alice", "line", "rifle", "shotgun")
    Inventory.of(alice.server).take("shotgun")
    tap(alice, "swap")
    assert Loadout.of(alice.client).equipped == "shotgun"
    lab.settle()
    assert granted(alice.client) == {FireAutomatic, ReloadMagazine, Aim}
    assert rounds(alice.client) == (30, 120)
    assert Inventory.of(alice.client).count("shotgun ammo") == 30
    assert tap(alice, "fire")
    lab.settle()
    assert len(shots(lab)) == 1


def test_a_dropped_weapon_takes_its_rounds_to_whoever_picks_it_up(any_server):
    lab = any_server
    alice, bob = stand(lab, "alice", "line", "pistol", "melee"), stand(lab, "bob", "aside")
    tap(alice, "fire")
    tap(alice, "drop")
    lab.run(1.5)
    assert Inventory.of(alice.client).items == {"melee": 1}
    assert Loadout.of(alice.client).equipped == "melee"
    (seen,) = loose_things(bob.client)
    assert seen.actor[Loose.label] == "pistol"
    assert seen.position == pytest.approx((90, 0, 0), abs=15)

    (thing,) = loose_things(bob.server)
    moved = Inventory.of(thing.actor).move_to(Inventory.of(bob.server))
    assert moved == {"pistol": 1, "pistol ammo": 59, "pistol spent": 1}
    lab.settle()
    assert rounds(bob.client) == (11, 48)
    assert Inventory.of(bob.client).items == {"pistol": 1, "pistol ammo": 48}
    assert tap(bob, "fire")


@pytest.mark.parametrize("loaded", [0, 5, 12])
def test_dropping_a_weapon_and_picking_it_up_does_not_reload_it(loaded):
    hero = gas.World(space=LEVELS).spawn("hero", [Mobility, Character(start="line")])
    hero.give_set(armed({"pistol": 1, "pistol ammo": 40, "pistol spent": 12 - loaded}))
    assert rounds(hero) == (loaded, 40 - loaded)
    hero.press("drop")
    assert Inventory.of(hero).items == {}
    (thing,) = loose_things(hero)
    Inventory.of(thing.actor).move_to(Inventory.of(hero))
    assert rounds(hero) == (loaded, 40 - loaded)


def test_a_second_weapon_of_a_kind_adds_its_rounds_to_the_reserve(lab):
    alice, bob = stand(lab, "alice", "line", "pistol"), stand(lab, "bob", "aside", "pistol")
    tap(alice, "fire")
    lab.settle()
    Inventory.of(alice.server).move_to(Inventory.of(bob.server))
    assert Inventory.of(bob.server).items == {"pistol": 2, "pistol ammo": 48 + 59}
    assert Loadout.of(bob.server).magazines == {"pistol": 12}


def test_handing_over_everything_hands_over_each_magazine_as_it_is(lab):
    alice, bob = stand(lab, "alice", "line", "pistol", "shotgun"), stand(lab, "bob", "aside")
    tap(alice, "fire")
    lab.settle()
    Inventory.of(alice.server).move_to(Inventory.of(bob.server))
    lab.settle()
    assert (Inventory.of(alice.client).items, Loadout.of(alice.client).magazines) == ({}, {})
    assert granted(alice.client) == set()
    assert Loadout.of(bob.client).magazines == {"pistol": 11, "shotgun": 6}
    assert rounds(bob.client) == (11, 48)


def test_a_dropped_weapon_is_cleared_away_after_its_lifetime(lab):
    alice = stand(lab, "alice", "line", "icicle")
    tap(alice, "drop")
    lab.run(1)
    assert len(loose_things(alice.client)) == 1
    lab.run(0.4)
    assert loose_things(alice.client) == loose_things(alice.server) == []


def test_a_weapon_is_not_dropped_through_a_wall_and_the_last_leaves_empty_hands(lab):
    alice = stand(lab, "alice", "at the screen", "rifle")
    for _ in range(2):
        tap(alice, "drop")
        lab.run(0.8)
    (thing,) = loose_things(alice.server)
    assert thing.position[0] < 99
    assert (Loadout.of(alice.client).weapon, granted(alice.client)) == (None, set())
    assert not alice.client.has_tag(Tags.NO_FIRING)


def test_a_save_keeps_the_rounds_that_were_loaded(lab, tmp_path):
    alice, bob = stand(lab, "alice", "line", "pistol", "shotgun"), stand(lab, "bob", "aside", "pistol")
    tap(alice, "fire")
    lab.settle()
    Inventory.of(alice.server).save(tmp_path / "alice.toml")
    Inventory.of(bob.server).load(tmp_path / "alice.toml")
    lab.settle()
    assert Loadout.of(bob.client).magazines == {"pistol": 11, "shotgun": 6}
    assert Inventory.of(bob.client).items == {
        "pistol": 1,
        "pistol ammo": 48,
        "shotgun": 1,
        "shotgun ammo": 24,
    }


def test_the_next_life_has_just_the_starting_items(lab):
    alice = stand(lab, "alice", "line", "rifle", "pistol")
    Inventory.of(alice.server).add("shotgun")
    tap(alice, "swap")
    lab.run(0.3)
    tap(alice, "fire")
    lab.settle()
    alice.server.send_event(Tags.DIED)
    lab.settle()
    assert (Loadout.of(alice.client).weapon, granted(alice.client)) == (None, set())
    for _ in range(2):
        alice.server.send_event(Tags.RESTARTED)
        lab.settle()
        assert Loadout.of(alice.client).magazines == {"rifle": 30, "pistol": 12}
        assert rounds(alice.client) == (30, 120)


def test_taking_the_set_back_takes_the_weapon_s_abilities_too():
    world = gas.World(space=LEVELS)
    hero = world.spawn("hero", [Mobility, Character(start="at the screen")])
    for _ in range(2):
        given = hero.give_set(ARMED)
        world.advance(0.2)
        assert rounds(hero) == (30, 120)
        assert hero.tag_count(Tags.NO_FIRING) == 1
        hero.revoke(given)
        world.advance(0.1)
        assert hero.abilities == ()
        assert not hero.has_tag(Tags.NO_FIRING)


def test_an_actor_s_whole_save_brings_back_her_weapons_as_they_were():
    world = gas.World(space=LEVELS)
    hero = world.spawn("hero", [Mobility, Character(start="line"), *ARMED.attributes])
    hero.give_set(ARMED)
    hero.press("fire")
    world.advance(0.25)
    hero.release("fire")
    saved, before = hero.save(), Loadout.of(hero).magazines
    hero.press("swap")
    hero.load(saved, gas.Catalog(abilities.weapons.catalog, abilities.locomotion.catalog))
    world.advance(0.5)
    assert Loadout.of(hero).magazines == before
    assert granted(hero) == {FireAutomatic, ReloadMagazine, Aim}
    assert pawn(hero)
    hero.press("fire")
    assert rounds(hero) == (26, 120)


def test_two_weapons_cannot_share_a_name():
    with pytest.raises(gas.DefinitionError, match="two weapons named 'rifle'"):

        class Twice(Loadout):
            weapons = (*Loadout.weapons, WEAPONS["rifle"])


@pytest.mark.parametrize(("item", "meant"), [("Rifle", "rifle"), ("rifle_ammo", "rifle ammo")])
def test_a_starting_item_that_is_nearly_a_weapon_s_is_an_error(item, meant):
    with pytest.raises(gas.UsageError, match=f"did you mean '{meant}'"):
        armed({"key": 1, item: 1})


def test_a_weapon_is_neither_a_loadout_nor_a_name(lab):
    with pytest.raises(gas.UsageError, match="expected Loadout or a subclass"):
        armed({}, WEAPONS["rifle"])
    with pytest.raises(gas.UsageError, match="expected a weapon's name"):
        Loadout.of(stand(lab, "alice", "line", "rifle").client).select(WEAPONS["rifle"])


def test_a_loadout_that_was_given_by_itself_says_what_it_lacks():
    hero = gas.World(space=LEVELS).spawn("hero", [Loadout])
    with pytest.raises(gas.UsageError, match="has no WeaponHands"):
        Loadout.of(hero).select("rifle")


def test_a_weapon_that_is_still_coming_out_cannot_be_reloaded_or_dropped(lab):
    items = {"melee": 1, "rifle": 1, "rifle ammo": 50, "rifle spent": 5}
    alice = stand(lab, "alice", "line", items=items)
    tap(alice, "swap")
    assert tap(alice, "reload").reason == "blocked_by_ability"
    tap(alice, "drop")
    lab.run(0.6)
    assert Loadout.of(alice.server).equipped == "rifle"
    assert tap(alice, "reload")


@pytest.mark.parametrize("how", ["dropped", "taken"])
def test_the_weapon_that_replaces_a_lost_one_takes_its_time_to_come_out(any_server, how):
    lab = any_server
    alice = stand(lab, "alice", "line", "pistol", "flamethrower")
    if how == "dropped":
        tap(alice, "drop")
    else:
        Inventory.of(alice.server).take("pistol")
    while Loadout.of(alice.client).equipped != "flamethrower":
        lab.step()
    in_hand = lab.time
    alice.client.press("fire")
    assert gas.Animation.playing(alice.client).name == "flamethrower equip"
    lab.run(1)
    assert shots(lab, (lab.host and "server") or "alice")[0].time - in_hand == pytest.approx(0.6, abs=0.04)
    assert refusals(lab) == []


def five_rounds_left():
    world = gas.World(space=LEVELS)
    hero = world.spawn("hero", [Mobility, Character(start="line")])
    hero.give_set(armed({"rifle": 1, "rifle ammo": 60, "rifle spent": 25}))
    return hero, Inventory.of(hero), Inventory.of(world.spawn("chest", [Inventory]))


@pytest.mark.parametrize("how", ["taken", "moved", "taken from a chest"])
def test_a_new_weapon_is_full_however_the_last_one_left(how):
    hero, bag, chest = five_rounds_left()
    if how == "taken":
        bag.take("rifle")
    else:
        bag.move_to(chest, {"rifle": 1})
    assert bag.items == {"rifle ammo": 60}
    if how == "taken from a chest":
        chest.take("rifle")
        chest.add("rifle")
        chest.move_to(bag)
    else:
        bag.add("rifle")
    assert rounds(hero) == (30, 30)


def test_a_weapon_that_is_moved_by_itself_keeps_its_magazine():
    hero, bag, chest = five_rounds_left()
    assert bag.move_to(chest, {"rifle": 1}) == {"rifle": 1, "rifle spent": 25}
    chest.move_to(bag, {"rifle": 1})
    assert (rounds(hero), chest.items) == ((5, 55), {})


def test_others_are_told_that_a_hand_is_empty_and_never_that_a_gun_is(lab):
    items = {"grenade": 1, "grenade ammo": 1, "rocket launcher": 1, "rocket launcher ammo": 1}
    alice = stand(lab, "alice", "line", items=items)
    alice.client.steer(pitch=45)
    tap(alice, "fire")
    lab.run(0.3)
    seen = alice.seen_by(stand(lab, "bob", "aside"))
    assert not Loadout.of(seen).in_hand
    for input in ("swap", "fire"):
        tap(alice, input)
        lab.run(1)
    assert rounds(alice.server) == (0, 0)
    assert Loadout.of(seen).in_hand
    assert not seen[WeaponHands.is_empty]


def test_a_weapon_with_no_magazine_claims_no_other_item(lab):
    alice = stand(lab, "alice", "line", items={"melee": 1, "melee spent": 3})
    Inventory.of(alice.server).take("melee")
    lab.settle()
    assert Inventory.of(alice.client).items == {"melee spent": 3}


def test_what_a_magazine_lacks_follows_its_weapon_from_chest_to_chest():
    world = gas.World()
    one = Inventory.of(world.spawn("one", [Inventory({"rifle": 1, "rifle spent": 9})]))
    other = Inventory.of(world.spawn("other", [Inventory]))
    assert one.move_to(other, {"rifle": 1}) == {"rifle": 1, "rifle spent": 9}
    other.take("rifle")
    assert other.items == {}
