import pytest

import gas
from abilities.classes import Classes, PlayerClass, TakeClass, choose_class, class_of
from abilities.death import Death, restart
from abilities.inventory import Inventory, LoseItemsAtDeath, load_items
from attributes import Tags, Vitals
from effects import deal_damage
from tests.kit.damage.yard import in_yard, join, pawn_of, scene_of

pytestmark = in_yard


class Dash(gas.Ability):
    async def activate(self):
        self.hold("State.Dashing")
        await self.wait(30)


class Brace(gas.Ability):
    pass


bulk = gas.Effect("bulk", duration=gas.INFINITE, modifiers=[gas.Modifier(Vitals.max_health, "add", 50)])
SCOUT = PlayerClass("scout", gas.AbilitySet(abilities=[Dash]))
HEAVY = PlayerClass("heavy", gas.AbilitySet(effects=[bulk], abilities=[Brace]))


def enlist(lab, name):
    return join(lab, name, [Death, TakeClass], [Classes(SCOUT, HEAVY)])


def own_abilities(actor):
    return {Dash, Brace} & set(actor.abilities)


@pytest.mark.gas_networks("average", host="alice")
def test_a_change_of_class_clears_the_old_replaces_the_pawn_and_grants_the_new(lab):
    alice, bob = enlist(lab, "alice"), enlist(lab, "bob")
    assert (class_of(alice.client), own_abilities(alice.client)) == ("scout", {Dash})
    old = pawn_of(alice.server)
    alice.client.activate(Dash)
    lab.settle()

    assert choose_class(alice.server, "heavy")
    lab.settle()
    assert not old.actor.alive
    assert pawn_of(alice.client).actor.id == pawn_of(alice.server).actor.id
    assert own_abilities(alice.client) == own_abilities(alice.server) == {Brace}
    seen = alice.seen_by(bob)
    assert (class_of(seen), seen[Vitals.health], seen.has_tag("State.Dashing")) == ("heavy", 150, False)
    assert class_of(bob.server) == "scout"

    alice.server.send_event(Tags.SELECT_CLASS, "scout")
    lab.settle()
    assert (own_abilities(alice.client), alice.client[Vitals.max_health]) == ({Dash}, 100)


def test_a_change_of_class_keeps_the_inventorys_path_and_discards_its_file(lab, tmp_path):
    offered = [PlayerClass(it, gas.AbilitySet(attributes=[Inventory({it: 1})])) for it in ("cook", "smith")]
    alice = join(lab, "alice", [Death, TakeClass, LoseItemsAtDeath], [Classes(*offered)])
    Inventory.of(alice.server).saved_at = path = tmp_path / "alice.toml"
    Inventory.of(alice.server).save()

    assert choose_class(alice.server, "smith")
    assert not path.exists()
    Inventory.of(alice.server).save()
    assert load_items(path) == {"smith": 1}


def test_the_choice_survives_death_travel_and_a_new_connection(lab):
    alice = enlist(lab, "alice")
    choose_class(alice.server, "heavy")
    deal_damage(alice.server, 1000)
    lab.run(Death.settings.wait + 0.3)
    assert (class_of(alice.client), alice.client[Vitals.health]) == ("heavy", 150)

    scene_of(lab).travel("roof")
    lab.settle()
    assert (class_of(alice.client), own_abilities(alice.client)) == ("heavy", {Brace})

    lab.disconnect(alice)
    alice, bob = enlist(lab, "alice"), enlist(lab, "bob")
    assert (class_of(alice.client), own_abilities(alice.client)) == ("heavy", {Brace})
    assert alice.client[Vitals.health] == 150
    assert class_of(bob.client) == "scout"


def test_a_refused_or_needless_choice_changes_nothing(lab):
    alice, rock = enlist(lab, "alice"), lab.spawn("rock")
    pawn = pawn_of(alice.server)
    assert choose_class(alice.server, "scout")
    assert choose_class(alice.server, "wizard").reason == "not_granted"
    assert choose_class(alice.client, "heavy").reason == "not_authority"
    assert choose_class(rock.server, "heavy").reason == "missing_attribute"
    deal_damage(alice.server, 1000)
    assert choose_class(alice.server, "heavy").tags == (Tags.DEAD,)
    assert (class_of(alice.server), class_of(rock.server), pawn_of(alice.server)) == ("scout", None, pawn)
    restart(alice.server)
    assert choose_class(alice.server, "heavy")


def test_two_classes_cannot_share_a_name():
    with pytest.raises(gas.DefinitionError, match="a name of its own"):
        Classes(SCOUT, SCOUT)


def test_a_class_that_came_from_a_save_is_cleared_like_any_other(lab):
    alice, bob = enlist(lab, "alice"), enlist(lab, "bob")
    choose_class(alice.server, "heavy")
    bob.server.load(alice.server.save())
    lab.settle()
    assert (class_of(bob.client), own_abilities(bob.client)) == ("heavy", {Brace})

    bob.server.send_event(Tags.SELECT_CLASS, "scout")
    lab.settle()
    assert (own_abilities(bob.client), bob.client[Vitals.max_health]) == ({Dash}, 100)


def test_classes_are_passed_one_by_one():
    with pytest.raises(gas.DefinitionError, match="a PlayerClass for each argument"):
        Classes((SCOUT, HEAVY))


def test_her_first_class_does_not_heal_one_who_joins_hurt(lab):
    alice = join(lab, "alice", [TakeClass], [Classes(HEAVY)], vitals=Vitals(health=40))
    assert (alice.client[Vitals.health], alice.client[Vitals.max_health]) == (40, 150)


def test_the_oldest_choice_is_forgotten_when_too_many_have_chosen(lab, monkeypatch):
    monkeypatch.setattr("abilities.classes.MOST_REMEMBERED", 1)
    for name in ("alice", "bob"):
        player = enlist(lab, name)
        choose_class(player.server, "heavy")
        lab.disconnect(player)
    assert [class_of(enlist(lab, name).server) for name in ("alice", "bob")] == ["scout", "heavy"]


def test_a_class_matches_in_any_letter_case(lab):
    alice = enlist(lab, "alice")
    assert choose_class(alice.server, "Heavy")
    pawn = pawn_of(alice.server)
    assert choose_class(alice.server, "HEAVY")
    assert (class_of(alice.server), pawn_of(alice.server)) == ("heavy", pawn)
