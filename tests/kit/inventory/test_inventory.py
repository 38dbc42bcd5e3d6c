import random
import subprocess
import sys
from collections import Counter

import pytest

import gas
from abilities.inventory import Inventory, LoseItemsAtDeath
from attributes import Tags


def bag(world, items=None, **options):
    return Inventory.of(world.spawn("bag", [Inventory(items, **options)], [LoseItemsAtDeath]))


class Quiver:
    def __init__(self, arrows):
        self.arrows = arrows

    def contents(self):
        return {"arrow": self.arrows}

    def empty(self):
        self.arrows = 0


def test_items_are_counted_in_the_order_in_which_they_came(world):
    inventory = bag(world, {"key": 1, "dust": 0})
    assert inventory.add("coin", 5)
    assert inventory.add("key")
    assert list(inventory.items.items()) == [("key", 2), ("coin", 5)]
    assert inventory.count("dust") == 0


def test_taking_is_all_or_nothing(world):
    inventory = bag(world, {"coin": 5})
    assert not inventory.take("coin", 6)
    assert not inventory.take("key")
    assert inventory.items == {"coin": 5}
    assert inventory.take("coin", 5)
    assert inventory.items == {}


@pytest.mark.parametrize(
    ("item", "count"), [("", 1), ("a\nb", 1), ("x" * 65, 1), (3, 1), ("a", -1), ("a", 1.5), ("a", True)]
)
def test_a_bad_item_or_count_is_an_error(world, item, count):
    for call in (bag(world).add, bag(world).take, lambda *stack: Inventory(dict([stack]))):
        with pytest.raises(gas.UsageError):
            call(item, count)


def test_an_actor_with_no_inventory_is_named(hero):
    with pytest.raises(gas.UsageError, match="hero has no Inventory"):
        Inventory.of(hero)


def test_a_move_hands_over_what_there_is_and_no_more(world):
    chest, hero = bag(world, {"coin": 5, "key": 1}), bag(world, {"coin": 1})
    assert chest.move_to(hero, {"coin": 9, "gem": 1}) == {"coin": 5}
    assert chest.move_to(chest) == {}
    assert chest.move_to(hero) == {"key": 1}
    assert chest.move_to(hero) == {}
    assert (chest.items, hero.items) == ({}, {"coin": 6, "key": 1})


def test_what_has_no_room_stays_where_it_was(world):
    chest, hero = bag(world, {"coin": 5}), bag(world, {"coin": 10**9 - 2})
    assert not hero.has_room_for(chest.items)
    assert not hero.add("coin", 3)
    assert chest.move_to(hero) == {"coin": 2}
    assert chest.items == {"coin": 3}

    hoarder = bag(world, {f"item {number}": 1 for number in range(1000)})
    assert chest.move_to(hoarder) == {}
    assert chest.items == {"coin": 3}


def test_nothing_is_lost_to_one_who_despawns_during_the_move(world):
    chest, hero = bag(world, {"coin": 5}), bag(world)
    chest.owner.watch(Inventory.stacks, lambda _: hero.owner.despawn())
    assert chest.move_to(hero) == {}
    assert chest.items == {"coin": 5}


def test_random_moves_never_make_or_lose_an_item(world):
    chance, bags = random.Random(1), [bag(world, {"coin": 20, "key": 2}) for _ in range(3)]
    bags[1].owner.watch(Inventory.stacks, lambda _: bags[1].move_to(bags[2], {"key": 1}))
    for _ in range(300):
        wanted = {chance.choice(["coin", "key"]): chance.randrange(30)}
        chance.choice(bags).move_to(chance.choice(bags), wanted)
        assert sum((Counter(it.items) for it in bags), Counter()) == {"coin": 60, "key": 6}


def test_only_the_owner_is_told_and_only_the_server_writes(lab):
    alice, bob = lab.join("alice", [Inventory({"key": 1})]), lab.join("bob", [Inventory])
    bob.down.hold()
    Inventory.of(alice.server).add("secret plans")
    lab.run(0.5)
    assert not any(b"secret" in message.data for message in bob.down.held)
    bob.down.release()

    hers = Inventory.of(alice.client)
    assert hers.items == {"key": 1, "secret plans": 1}
    assert not any([hers.add("gold"), hers.take("key"), hers.reset(), hers.discard()])
    lab.settle()
    assert hers.items == Inventory.of(alice.server).items == {"key": 1, "secret plans": 1}
    with pytest.raises(gas.GasError):
        Inventory.of(alice.seen_by(bob)).count("key")


def test_a_save_holds_the_pockets_and_a_load_empties_them(world, tmp_path):
    inventory, quiver = bag(world, {"arrow": 3}), Quiver(2)
    inventory.pockets += (quiver,)
    inventory.save(tmp_path / "bag.toml")
    assert inventory.load(tmp_path / "bag.toml")
    assert (inventory.items, quiver.arrows) == ({"arrow": 5}, 0)


def test_moving_everything_empties_the_pockets_and_moving_some_items_does_not(world):
    inventory, chest, quiver = bag(world, {"arrow": 3, "key": 1}), bag(world), Quiver(2)
    inventory.pockets += (quiver,)
    assert (inventory.move_to(chest, {"arrow": 9}), quiver.arrows) == ({"arrow": 3}, 2)
    assert (inventory.move_to(chest), quiver.arrows) == ({"key": 1, "arrow": 2}, 0)
    assert (inventory.items, chest.items) == ({}, {"arrow": 5, "key": 1})


def test_a_file_that_is_named_later_is_saved_to_and_discarded(world, tmp_path):
    inventory = bag(world, {"key": 1})
    inventory.saved_at = path = tmp_path / "alice.toml"
    inventory.save()
    assert path.exists()
    inventory.owner.send_event(Tags.DIED)
    assert not path.exists()


def test_a_character_starts_with_her_save_and_a_death_discards_it(world, tmp_path):
    path = tmp_path / "saves" / "alice.toml"
    before = bag(world, {"key": 1}, saved_at=path)
    before.add("gem")
    before.save()

    after = bag(world, {"key": 1}, saved_at=path)
    assert after.items == {"key": 1, "gem": 1}
    after.owner.send_event(Tags.DIED)
    assert after.items == {}
    assert not path.exists()
    after.owner.send_event(Tags.RESTARTED)
    assert after.items == {"key": 1}


def test_a_refused_file_changes_nothing(world, tmp_path):
    inventory = bag(world, {"key": 1})
    (tmp_path / "bad.toml").write_text("[items]\ngem = 1\ncoin = -1\n")
    with pytest.raises(gas.FileError):
        inventory.load(tmp_path / "bad.toml")
    with pytest.raises(gas.UsageError, match="saved_at"):
        inventory.save()
    assert inventory.items == {"key": 1}


def test_the_inventory_needs_no_weapons():
    code = "import sys, abilities.inventory; assert 'abilities.weapons' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_vitals_damage_and_items_need_no_physics():
    code = "import sys, attributes, effects, abilities.inventory; assert 'panda3d' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_one_who_is_saved_while_dead_comes_back_with_the_starting_items(world, tmp_path):
    path = tmp_path / "alice.toml"
    inventory = bag(world, {"key": 1}, saved_at=path)
    inventory.owner.send_event(Tags.DIED)
    inventory.save()
    assert bag(world, {"key": 1}, saved_at=path).items == {"key": 1}

    inventory.owner.send_event(Tags.RESTARTED)
    inventory.take("key")
    inventory.save()
    assert bag(world, {"key": 1}, saved_at=path).items == {}


def test_a_client_cannot_save_since_it_lacks_the_pockets(lab, tmp_path):
    alice = lab.join("alice", [Inventory({"key": 1})])
    with pytest.raises(gas.UsageError, match="only the server"):
        Inventory.of(alice.client).save(tmp_path / "alice.toml")


def test_items_move_to_an_inventory_and_not_to_its_actor(world):
    with pytest.raises(gas.UsageError, match="expected an inventory"):
        bag(world, {"key": 1}).move_to(bag(world).owner)


def test_the_owner_sees_what_the_server_adds_while_a_change_of_her_own_awaits_its_verdict():
    class Eat(gas.Ability):
        async def activate(self):
            Inventory.of(self.owner).take("apple")

    lab = gas.Lab(rtt=0.2)
    alice = lab.join("alice", [Inventory({"apple": 3})], [Eat])
    Inventory.of(alice.server).add("key")
    lab.run(0.05)
    alice.client.activate(Eat)
    lab.run(0.1)
    assert Inventory.of(alice.client).items == {"apple": 2, "key": 1}
    lab.settle()
    assert Inventory.of(alice.client).items == Inventory.of(alice.server).items == {"apple": 2, "key": 1}


def test_an_item_is_independent_of_another_whose_name_it_begins_with():
    world = gas.World()
    purse, chest = bag(world, {"gold": 2, "gold spent": 40}), bag(world)
    assert purse.move_to(chest, {"gold": 2}) == {"gold": 2}
    purse.add("gold")
    purse.take("gold")
    assert purse.items == {"gold spent": 40}
