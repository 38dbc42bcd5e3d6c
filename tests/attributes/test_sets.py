"""Attribute sets: declaring them, their hooks, and adding and removing them in play."""

import math

import pytest

import gas
from gas import Attribute, Modifier
from tests.solo import Vitals


class Wounds(Vitals):
    damage = Attribute(meta=True)

    def after_execute(self, executed):
        if executed.attribute is Wounds.damage:
            self.owner.add_base(Vitals.health, self.armor - self.damage)


class Magic(gas.AttributeSet):
    mana = Attribute(50, max=Vitals.max_health)
    school = gas.Replicated("fire")


hit = gas.Effect("hit", modifiers=[Modifier(Vitals.health, "add", -10), Modifier(Vitals.armor, "add", -1)])
slash = gas.Effect("slash", modifiers=[Modifier(Wounds.damage, "add", 10), Modifier(Wounds.damage, "add", 5)])


def hooked(world, **hooks):
    return world.spawn("hooked", attributes=[type("Hooked", (Vitals,), hooks)])


def test_a_subclass_redeclares_an_attribute_and_every_clamp_follows(world):
    class Boss(Vitals):
        max_health = Attribute(40, min=1)

    boss = world.spawn("boss", attributes=[Boss])
    assert boss[Vitals.max_health] == boss[Boss.max_health] == boss[Vitals.health] == 40
    boss.apply(gas.Effect("grow", modifiers=[Modifier(Boss.max_health, "add", 1)]))
    assert boss[Vitals.max_health] == 41


def test_actors_that_share_starting_values_share_no_state(world):
    start = Vitals(max_health=500, health=500)
    first, second = (world.spawn(name, attributes=[start]) for name in "ab")
    first.apply(hit)
    assert (first[Vitals.health], second[Vitals.health], start.health) == (490, 500, 500)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (lambda: {"a": Attribute(min=2, max=1)}, "above its max"),
        (lambda: {"a": Attribute(max="helth")}, "did you mean 'health'"),
        (lambda: {"a": Attribute(max="b"), "b": Attribute(max="a")}, "cycle"),
        (lambda: {"a": Attribute(5, meta=True)}, "meta"),
        (lambda: {"a": Attribute(0, min=1, meta=True)}, "meta"),
        (lambda: {"a": Attribute(select="slowest")}, "select"),
        (lambda: {"health": 50}, "hides"),
        (lambda: {"health": gas.Replicated(0)}, "same kind"),
        (lambda: {"life": Vitals.health}, "reuses"),
        (lambda: {"owner": Attribute()}, "another name"),
        (lambda: {"after_excute": print}, "did you mean 'after_execute'"),
        (lambda: {"bag": gas.Replicated([])}, "immutable"),
    ],
)
def test_a_mistake_in_a_set_is_an_error_when_its_class_is_made(fields, message):
    with pytest.raises(gas.DefinitionError, match=message):
        type("Faulty", (Vitals,), fields())


def test_a_misspelt_starting_value_is_an_error():
    with pytest.raises(gas.DefinitionError, match="did you mean 'health'"):
        Vitals(helth=1)


def test_a_hook_before_a_change_can_alter_or_veto_it(world):
    hero = hooked(world, before_change=lambda self, it, old, new: old if it is Vitals.armor else new - 1)
    hero.apply(hit)
    assert (hero[Vitals.health], hero[Vitals.armor]) == (89, 0)
    hero.set_base(Vitals.health, 50)
    assert hero[Vitals.health] == 49


def test_a_hook_cannot_lift_a_value_past_its_clamp(world):
    hero = hooked(world, before_change=lambda *_: 1000)
    hero.set_base(Vitals.health, 1)
    assert hero[Vitals.health] == 100


def test_a_hook_before_an_execution_can_alter_or_veto_each_modifier(world):
    hero = hooked(
        world, before_execute=lambda _, it: None if it.attribute is Vitals.armor else it.magnitude / 2
    )
    hero.apply(hit)
    assert (hero[Vitals.health], hero[Vitals.armor]) == (95, 0)


@pytest.mark.parametrize("hook", ["before_change", "before_execute"])
@pytest.mark.parametrize("answer", [math.nan, "ten"])
def test_a_hook_that_gives_no_number_changes_nothing(world, hook, answer):
    hero = hooked(world, **{hook: lambda *_: answer})
    with pytest.raises(gas.UsageError):
        hero.apply(hit)
    assert hero[Vitals.health] == 100


def test_a_hook_after_a_change_hears_lasting_effects_too(world):
    heard = []
    hero = hooked(world, after_change=lambda _, change: heard.append((change.attribute, change.new)))
    hero.apply(gas.Effect("plate", duration=1, modifiers=[Modifier(Vitals.armor, "add", 5)]))
    world.advance(1)
    assert heard == [(Vitals.armor, 5), (Vitals.armor, 0)]


def test_a_hook_after_an_execution_is_told_the_spec_and_source(world, hero):
    heard = []
    target = hooked(world, after_execute=lambda _, it: heard.append((it.magnitude, it.spec.level, it.source)))
    target.apply(hit, source=hero, level=2)
    assert heard == [(-10, 2, hero), (-1, 2, hero)]


def test_a_hook_cannot_assign_to_an_attribute(world):
    hero = hooked(world, after_execute=lambda self, _: setattr(self, "health", 1))
    with pytest.raises(gas.UsageError, match="set_base"):
        hero.apply(hit)


def test_a_meta_attribute_is_consumed_by_a_hook_and_reads_zero_afterwards(world):
    causes = []
    hero = world.spawn("hero", attributes=[Wounds(armor=3)])
    hero.watch(Vitals.health, lambda change: causes.append(change.cause))
    hero.apply(slash)
    hero.apply(slash)
    assert (hero[Vitals.health], hero[Wounds.damage], hero.base(Wounds.damage)) == (76, 0, 0)
    assert causes == ["slash", "slash"]


def test_a_meta_attribute_reads_zero_after_its_hook_raises(world):
    hero = world.spawn("hero", [type("Broken", (Wounds,), {"after_execute": lambda *_: 1 / 0})])
    with pytest.raises(ZeroDivisionError):
        hero.apply(slash)
    assert hero[Wounds.damage] == 0


def test_only_an_execution_fills_a_meta_attribute(world):
    with pytest.raises(gas.UsageError, match="meta"):
        world.spawn("hero", attributes=[Wounds]).set_base(Wounds.damage, 5)
    with pytest.raises(gas.DefinitionError, match="meta"):
        gas.Effect("lasting", duration=1, modifiers=slash.modifiers)


def test_a_set_can_be_added_and_removed_in_play(hero):
    hero.add_attributes(Magic(mana=500))
    assert (hero.has_attributes(Magic), hero[Magic.mana]) == (True, 100)
    hero.remove_attributes(Magic)
    assert not hero.has_attributes(Magic)
    with pytest.raises(gas.UsageError, match=r"has no Magic\.mana"):
        hero[Magic.mana]


def test_an_effect_outlives_its_set_and_counts_again_when_it_comes_back(world, hero):
    hero.add_attributes(Magic)
    hero.apply(gas.Effect("focus", duration=9, modifiers=[Modifier(Magic.mana, "add", 5)]))
    hero.apply(gas.Effect("drain", 2, 1, modifiers=[Modifier(Magic.mana, "add", -1)]))
    hero.remove_attributes(Magic)
    world.advance(2)
    hero.add_attributes(Magic)
    assert hero[Magic.mana] == 55


def test_an_effect_on_a_missing_attribute_is_refused_whole(hero):
    result = hero.apply(gas.Effect("both", modifiers=[*hit.modifiers, Modifier(Magic.mana, "add", 1)]))
    assert (result.reason, hero[Vitals.health]) == ("missing_attribute", 100)


def test_sets_are_added_all_or_none(hero):
    with pytest.raises(gas.UsageError, match="already has"):
        hero.add_attributes(Magic, Wounds)
    assert not hero.has_attributes(Magic)


def test_a_limit_in_another_set_must_be_there_and_stay(world, hero):
    with pytest.raises(gas.UsageError, match="lacks"):
        world.spawn("mage", attributes=[Magic])
    hero.add_attributes(Magic)
    with pytest.raises(gas.UsageError, match=r"limits Magic\.mana"):
        hero.remove_attributes(Vitals)
    hero.set_base(Vitals.max_health, 20)
    assert hero[Magic.mana] == 20


def test_a_replicated_field_is_set_and_heard_like_an_attribute(hero):
    heard = []
    hero.add_attributes(Magic)
    hero.on_change(Magic.school, lambda old, new: heard.append((old, new)))
    hero.set(Magic.school, "ice")
    assert heard == [("fire", "ice")]
    for call, member, value in [
        (hero.set, Magic.school, []),
        (hero.set, Magic.mana, 1),
        (hero.set_base, Magic.school, 1),
    ]:
        with pytest.raises(gas.UsageError):
            call(member, value)
