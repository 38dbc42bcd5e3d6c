"""Magnitudes, captures, execution calculations and contexts."""

import attrs
import pytest

import gas
from gas import Effect, FromAttribute, Modifier
from tests.solo import Vitals


class Might(gas.AttributeSet):
    power = gas.Attribute(10)


@pytest.fixture
def witch(world):
    return world.spawn("witch", attributes=[Might])


def armoring(magnitude, duration=None, **fields):
    return Effect("armoring", duration, modifiers=[Modifier(Vitals.armor, "add", magnitude)], **fields)


TWO = {
    "number": 2,
    "curve": gas.Curve({1: 1, 5: 3}),
    "set by caller": gas.SetByCaller("Data.Amount"),
    "attribute": FromAttribute(Might.power, coefficient=0.25, pre_add=2, post_add=-1),
    "calculation": lambda inputs: inputs.level - 1,
}


@pytest.mark.parametrize("kind", TWO)
def test_any_magnitude_serves_as_an_amount_a_duration_and_a_period(world, hero, witch, kind):
    def apply(effect):
        return hero.apply(effect, source=witch, level=3, set_by_caller={"data.amount": 2})

    apply(armoring(TWO[kind]))
    assert apply(armoring(TWO[kind], duration=TWO[kind])).remaining == 2
    assert hero[Vitals.armor] == 4
    apply(armoring(10, duration=7, period=TWO[kind], execute_on_apply=False))
    world.advance(7)
    assert hero[Vitals.armor] == 32


@pytest.mark.parametrize("fields", [{}, {"duration": 5}, {"duration": 5, "period": 1}])
def test_a_missing_set_by_caller_value_is_an_error_that_names_it(hero, fields):
    with pytest.raises(gas.UsageError, match=r"'damage'.*did you mean 'damge'"):
        hero.apply(armoring(gas.SetByCaller("damage"), **fields), set_by_caller={"damge": 1})
    assert hero.effects() == []


def test_a_calculation_can_give_a_default_for_a_value(hero):
    hero.apply(armoring(lambda inputs: inputs.set_by_caller("bonus", 4)))
    assert hero[Vitals.armor] == 4


def test_a_spec_keeps_the_values_that_it_was_made_with(hero):
    values = {"x": 1}
    spec = hero.make_spec(armoring(gas.SetByCaller("x")), set_by_caller=values)
    values["x"] = 2
    hero.apply(spec)
    assert hero[Vitals.armor] == 1


@pytest.mark.parametrize(("part", "value"), [("current", 15), ("base", 10), ("bonus", 5)])
def test_a_capture_reads_the_current_value_the_base_or_the_bonus(hero, witch, part, value):
    witch.apply(Effect("rage", duration=1, modifiers=[Modifier(Might.power, "add", 5)]))
    hero.apply(armoring(FromAttribute(Might.power, part=part)), source=witch)
    assert hero[Vitals.armor] == value


@pytest.mark.parametrize(("snapshot", "values"), [(True, [10, 10]), (False, [20, 30])])
def test_a_source_is_snapshot_when_the_spec_is_made_or_else_live(hero, witch, snapshot, values):
    spec = witch.make_spec(armoring(FromAttribute(Might.power, snapshot=snapshot), duration=5))
    witch.set_base(Might.power, 20)
    hero.apply(spec)
    applied = hero[Vitals.armor]
    witch.set_base(Might.power, 30)
    assert [applied, hero[Vitals.armor]] == values


@pytest.mark.parametrize(("snapshot", "values"), [(True, [50, 70]), (False, [20, 70])])
def test_each_target_is_snapshot_when_the_spec_is_applied_or_else_live(world, hero, witch, snapshot, values):
    other = world.spawn("other", attributes=[Vitals(health=70)])
    spec = witch.make_spec(armoring(FromAttribute(Vitals.health, of="target", snapshot=snapshot), duration=5))
    hero.set_base(Vitals.health, 50)
    hero.apply(spec)
    other.apply(spec)
    hero.set_base(Vitals.health, 20)
    assert [hero[Vitals.armor], other[Vitals.armor]] == values


@pytest.mark.parametrize("snapshot", [True, False])
def test_a_spec_can_be_applied_after_its_source_is_gone(hero, witch, snapshot):
    witch.add_tag("Mage")
    modifier = Modifier(
        Vitals.armor, "add", FromAttribute(Might.power, snapshot=snapshot), source_tags="Mage"
    )
    spec = witch.make_spec(Effect("bolt", modifiers=[modifier]))
    witch.despawn()
    hero.apply(spec)
    assert hero[Vitals.armor] == 10


def test_each_period_reads_a_live_capture_afresh(world, hero, witch):
    hero.apply(armoring(FromAttribute(Might.power), duration=1, period=1), source=witch)
    witch.set_base(Might.power, 1)
    world.advance(1)
    assert hero[Vitals.armor] == 11


def test_a_live_duration_moves_the_end(world, hero, witch):
    handle = hero.apply(Effect("hex", duration=FromAttribute(Might.power)), source=witch)
    world.advance(4)
    witch.set_base(Might.power, 6)
    assert handle.remaining == 2


def test_a_live_period_changes_from_the_next_one(world, hero, witch):
    hero.apply(armoring(1, 15, period=FromAttribute(Might.power), execute_on_apply=False), source=witch)
    witch.set_base(Might.power, 1)
    world.advance(15)
    assert hero[Vitals.armor] == 6


def test_a_duration_that_works_out_below_zero_ends_with_the_next_step(world, hero):
    handle = hero.apply(Effect("blink", duration=lambda inputs: -1))
    world.advance(0)
    assert not handle.active


def test_a_period_that_works_out_to_nothing_is_an_error(hero):
    with pytest.raises(gas.UsageError, match="period"):
        hero.apply(Effect("blur", duration=1, period=lambda inputs: 0))
    assert hero.effects() == []


def test_a_capture_of_an_attribute_that_the_source_lacks_is_an_error(hero):
    with pytest.raises(gas.UsageError, match=r"hero has no Might\.power"):
        hero.apply(armoring(FromAttribute(Might.power), duration=1))
    assert hero.effects() == []


POWER = FromAttribute(Might.power, snapshot=True)
ARMOR = FromAttribute(Vitals.armor, of="target")


@gas.execution(POWER, ARMOR)
def strike(inputs):
    yield Modifier(Vitals.health, "add", inputs[ARMOR] - inputs[POWER] * inputs.level)


def test_an_execution_reads_both_sides_and_the_spec_and_outputs_modifiers(hero, witch):
    hero.set_base(Vitals.armor, 4)
    hero.apply(Effect("strike", executions=[strike]), source=witch, level=3)
    assert hero[Vitals.health] == 74


def test_an_effect_can_adjust_a_capture_for_one_calculation_alone(hero, witch):
    hero.set_base(Vitals.armor, 4)
    piercing = strike.adjusted(ARMOR, "multiply", gas.SetByCaller("pierce"))
    hero.apply(Effect("twice", executions=[piercing, strike]), source=witch, set_by_caller={"pierce": 0.5})
    assert (hero[Vitals.health], hero[Vitals.armor]) == (100 - 8 - 6, 4)


def test_only_a_listed_capture_can_be_read_or_adjusted(hero):
    with pytest.raises(gas.UsageError, match="captures"):
        hero.apply(armoring(lambda inputs: inputs[ARMOR]))
    with pytest.raises(gas.DefinitionError, match="does not capture"):
        strike.adjusted(FromAttribute(Vitals.health), "add", 1)


@pytest.mark.parametrize("output", [[5], [Modifier(Might.power, "add", 1)], 5])
def test_an_execution_with_a_bad_output_changes_nothing(hero, output):
    with pytest.raises(gas.UsageError):
        hero.apply(armoring(1, executions=[lambda inputs: output]))
    assert hero[Vitals.armor] == 0


def test_an_execution_may_output_nothing(hero):
    assert hero.apply(Effect("idle", executions=[lambda inputs: None]))


@attrs.frozen(kw_only=True)
class Shot(gas.Context):
    critical: bool = False


def test_a_context_has_instigator_causer_ability_hit_and_a_games_own_fields(hero, witch):
    seen = []
    bolt = Effect("bolt", executions=[lambda inputs: seen.append(inputs.spec.context_as(Shot))])
    hit = gas.Hit(hero, (1, 2, 3))

    class Cast(gas.Ability):
        async def activate(self):
            hero.apply(bolt, context=Shot(causer="wand", hit=hit, critical=True))

    witch.give(Cast)
    witch.activate(Cast)
    assert seen == [Shot(instigator=witch, causer="wand", ability=Cast, hit=hit, critical=True)]


def test_with_no_source_the_target_is_the_instigator(hero):
    handle = hero.apply(armoring(1, duration=1))
    assert handle.source is hero
    assert handle.spec.context.instigator is hero


def test_a_context_of_the_wrong_kind_is_an_error_that_names_both(hero):
    with pytest.raises(gas.UsageError, match="needs a Shot, and has a Context"):
        hero.make_spec(armoring(1)).context_as(Shot)


def test_a_set_by_caller_value_can_be_negated(hero):
    hero.apply(armoring(-gas.SetByCaller("x")), set_by_caller={"x": 3})
    assert hero[Vitals.armor] == -3
