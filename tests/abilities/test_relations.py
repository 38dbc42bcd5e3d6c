"""What blocks and cancels abilities from outside their own classes: effects, and a game's table."""

import sys

import pytest

import gas


class Cast(gas.Ability):
    tags, input = "Ability.Spell.Fire", "cast"

    async def activate(self):
        await self.wait(1)


class Held(gas.Ability):
    tags, input, repeat = "Ability.Spell.Ice", "hold", True

    async def activate(self):
        await self.wait(9)


class Peek(Cast):
    net, input = "local", None


class Swing(gas.Ability):
    tags = "Ability.Attack"

    async def activate(self):
        await self.wait(1)


silence = gas.Effect(
    "silence", 0.5, blocks="Ability.Spell", cancels="ability.spell", active_if=gas.none_of("Immune")
)
jolt = gas.Effect("jolt", cancels="Ability.Spell")


class Vow(gas.Ability):
    async def activate(self):
        self.owner.apply(silence)


TABLE = [
    gas.Relation("Ability.Attack", blocks="Ability.Spell", cancels="Ability.Spell.Fire"),
    gas.Relation("Ability", cancelled_by="State.Stunned"),
    gas.Relation("Ability.Spell.Ice", required_tags="State.Cold", blocked_tags="State.Hot"),
]


def test_an_effect_cancels_and_blocks_abilities_by_tag_unless_it_is_inhibited():
    hero = gas.World().spawn("hero", abilities=[Cast, Swing])
    hero.activate(Cast), hero.activate(Swing)
    hero.apply(silence)
    assert (hero.is_active(Cast), hero.is_active(Swing)) == (False, True)
    assert str(hero.activate(Cast)) == "blocked_by_effect: silence blocks Ability.Spell"
    hero.add_tag("Immune")
    assert hero.activate(Cast)
    hero.apply(silence)
    assert hero.is_active(Cast)
    hero.apply(jolt)
    assert not hero.is_active(Cast)


def test_a_held_input_starts_its_ability_when_the_block_ends():
    hero = gas.World().spawn("hero", abilities=[Held])
    hero.apply(silence)
    hero.press("hold")
    hero.world.advance(0.49)
    assert not hero.is_active(Held)
    hero.world.advance(0.02)
    assert hero.is_active(Held)


def test_that_is_predicted_and_reaches_an_owners_local_abilities():
    lab = gas.Lab(rtt=0.2)
    ann = lab.join("ann", abilities=[Cast, Peek, Vow])
    ann.client.activate(Cast), ann.client.activate(Vow)
    assert (ann.client.is_active(Cast), ann.client.activate(Cast).reason) == (False, "blocked_by_effect")
    lab.run(0.5)
    assert ann.client.activate(Cast) and ann.client.activate(Peek)  # noqa: PT018
    lab.run(0.3)
    assert [it.kind for it in lab.trace if it.kind == "key.reject"] == []
    ann.server.apply(silence)
    lab.run(0.2)
    assert not (ann.client.is_active(Cast) or ann.client.is_active(Peek))  # noqa: PT018


def test_a_block_is_saved():
    hero, other = (gas.World().spawn("hero", abilities=[Cast]) for _ in "ab")
    hero.apply(silence)
    other.load(hero.save(), gas.Catalog(Cast, silence))
    assert other.activate(Cast).reason == "blocked_by_effect"


def test_a_table_adds_to_every_ability_that_has_a_rows_tag():
    hero = gas.World(catalog=gas.Catalog(sys.modules[__name__])).spawn("hero", abilities=[Cast, Held, Swing])
    assert hero.activate(Held).reason == "required_tags"
    hero.activate(Cast), hero.activate(Swing)
    assert (hero.is_active(Cast), hero.activate(Cast).reason) == (False, "blocked_by_ability")
    hero.add_tag("State.Stunned")
    assert (hero.is_active(Swing), hero.activate(Swing).reason) == (False, "blocked_tags")
    assert Swing._rules.blocks == ()


def test_a_client_predicts_by_the_table_and_must_have_the_same():
    lab = gas.Lab(rtt=0.2, catalog=gas.Catalog(*TABLE, grows=True))
    ann = lab.join("ann", abilities=[Cast, Swing])
    ann.client.activate(Cast), ann.client.activate(Swing)
    assert not ann.client.is_active(Cast)
    lab.settle()
    assert (ann.server.is_active(Cast), lab.check()) == (False, [])

    from gas.net.contents import contents, first_difference

    difference = first_difference(contents(gas.Catalog(*TABLE)), contents(gas.Catalog(*TABLE[1:])))
    assert difference == "the table of relations is not the same on the server and the client"


def test_an_instant_effect_cannot_block():
    with pytest.raises(gas.DefinitionError, match="is instant, so it cannot have `blocks`"):
        gas.Effect("flash", blocks="Ability")


@pytest.mark.parametrize("whole", [True, False])
def test_a_world_with_no_catalog_plays_on_by_the_table_that_it_loads_with(whole):
    catalog = gas.Catalog(Cast, *TABLE)
    saved = gas.World(catalog=catalog).spawn("hero", abilities=[Cast])
    hero = gas.World().spawn("hero", abilities=[Cast])
    if whole:
        hero.world.load(saved.world.save(), catalog)
    else:
        hero.load(saved.save(), catalog)
    for actor in (hero, hero.world.spawn("late", abilities=[Cast])):
        assert actor.activate(Cast)
        actor.add_tag("State.Stunned")
        assert not actor.is_active(Cast)


def test_an_undeclared_tag_is_blamed_on_its_row_and_refuses_a_load_whole():
    hero = gas.World(tags=gas.TagRegistry(["Ability.Spell.Fire"])).spawn("hero", abilities=[Cast])
    data = hero.save()
    hero.activate(Cast)
    with pytest.raises(gas.DefinitionError, match="the relation for Ability: unknown tag 'Stun'"):
        hero.load(data, gas.Catalog(Cast, gas.Relation("Ability", cancelled_by="Stun")))
    assert hero.is_active(Cast)


def test_a_relation_leaves_an_ability_the_rules_of_its_own_class():
    class Chant(gas.Ability):
        tags, blocked_tags = "Ability.Spell", "State.Silenced"

    world = gas.World(catalog=gas.Catalog(Chant, gas.Relation("Ability.Spell", blocked_tags="State.Stunned")))
    for tag in ("State.Silenced", "State.Stunned"):
        hero = world.spawn("hero", abilities=[Chant])
        hero.add_tag(tag)
        assert hero.activate(Chant).reason == "blocked_tags"


def test_a_relation_that_comes_too_late_for_a_granted_ability_is_refused():
    catalog = gas.Catalog(Cast, Swing)
    gas.World(catalog=catalog).spawn("witch", abilities=[Cast])
    late = gas.Relation("Ability.Spell", blocked_tags="State.Silenced")
    for given in (late, gas.Catalog(late)):
        with pytest.raises(gas.DefinitionError, match=r"Ability\.Spell comes after Cast was granted"):
            catalog.add(given)
    catalog.add(gas.Relation("Ability.Attack", blocked_tags="State.Silenced"))
    knight = gas.World(catalog=catalog).spawn("knight", abilities=[Swing])
    knight.add_tag("State.Silenced")
    assert not knight.activate(Swing)
