"""How applications of one effect gather."""

import pytest

import gas
from gas import Effect, Modifier
from tests.solo import Vitals


def stacking(op="add", amount=5, period=None, **options):
    return Effect(
        "stack",
        duration=5,
        period=period,
        execute_on_apply=False,
        modifiers=[Modifier(Vitals.armor, op, amount)],
        granted_tags=["State.Stacked"],
        stacking=gas.Stacking(**options),
    )


def apply_times(hero, effect, times):
    return [hero.apply(effect) for _ in range(times)][-1]


def test_without_stacking_each_application_is_separate(world, hero):
    plate = Effect("plate", duration=5, modifiers=[Modifier(Vitals.armor, "add", 5)], granted_tags="Plated")
    first = hero.apply(plate)
    world.advance(3)
    assert hero.apply(plate) is not first
    assert (hero[Vitals.armor], hero.tag_count("Plated"), hero.stacks(plate)) == (10, 2, 2)
    assert (first.remaining, hero.remaining(plate)) == (2, 5)
    hero.remove(plate)
    assert hero.effects() == []


def test_stacks_stop_at_the_limit_and_come_off_one_by_one(hero):
    effect = stacking(limit=3)
    apply_times(hero, effect, 5)
    assert (hero[Vitals.armor], hero.tag_count("State.Stacked")) == (15, 1)
    hero.remove(effect, stacks=1)
    assert hero[Vitals.armor] == 10
    hero.remove(effect, stacks=9)
    assert (hero[Vitals.armor], hero.tags) == (0, ())


@pytest.mark.parametrize(("by", "stacks"), [("target", [2]), ("source", [2, 1])])
def test_stacks_gather_per_target_or_per_source(world, hero, by, stacks):
    witch = world.spawn("witch")
    for source in (None, witch, hero, None):
        hero.apply(stacking(by=by, limit=2), source)
    assert [each.stacks for each in hero.effects()] == stacks


@pytest.mark.parametrize("period", [None, 5])
@pytest.mark.parametrize(
    ("op", "amount", "value"),
    [
        ("add", 5, 115),
        ("add_final", 5, 115),
        ("multiply", 1.5, 250),
        ("divide", 2, 25),
        ("compound", 2, 800),
        ("override", 7, 7),
    ],
)
def test_three_stacks_scale_each_op_in_its_own_way(world, hero, period, op, amount, value):
    hero.set_base(Vitals.armor, 100)
    apply_times(hero, stacking(op, amount, period), 3)
    world.advance(period or 0)
    assert hero[Vitals.armor] == value


def test_the_outputs_of_an_execution_are_scaled_by_the_stacks(world, hero):
    bleed = Effect(
        "bleed",
        1,
        1,
        False,
        executions=[lambda _: [Modifier(Vitals.health, "add", -2)]],
        stacking=gas.Stacking(),
    )
    apply_times(hero, bleed, 3)
    world.advance(1)
    assert hero[Vitals.health] == 94


def test_a_refresh_keeps_one_instance_and_makes_one_removal(world, hero):
    heard = []
    effect = stacking(amount=10, limit=1)
    hero.on_effect(effect, lambda change: heard.append((change.kind, world.time)))
    hero.on_tag("State.Stacked", lambda count: heard.append((count, world.time)))
    first = hero.apply(effect)
    world.advance(3)
    assert (hero.apply(effect), hero[Vitals.armor]) == (first, 10)
    world.advance(10)
    assert heard == [("apply", 0), (1, 0), (0, 8), ("remove", 8)]


def test_a_new_stack_need_not_refresh(world, hero):
    hero.apply(stacking(refresh=False))
    world.advance(3)
    assert hero.apply(stacking(refresh=False)).remaining == 2


@pytest.mark.parametrize(("reset_period", "armor"), [(True, 0), (False, 10)])
def test_a_new_stack_may_reset_the_period(world, hero, reset_period, armor):
    for _ in range(2):
        hero.apply(stacking(period=1, reset_period=reset_period))
        world.advance(0.5)
    assert hero[Vitals.armor] == armor


def test_the_newest_application_sets_the_magnitude_of_the_whole_stack(hero):
    effect = stacking(amount=gas.Curve({1: 1, 9: 9}))
    hero.apply(effect, level=1)
    hero.apply(effect, level=4)
    assert hero[Vitals.armor] == 8


def test_a_stack_leaves_no_tag_of_any_of_its_specs(hero):
    for tag in "AB":
        hero.apply(hero.make_spec(stacking(), granted_tags=tag))
    hero.remove(stacking())
    assert hero.tags == ()


@pytest.mark.parametrize(
    ("expiry", "stacks"), [("clear", [0, 0, 0]), ("one", [2, 1, 0]), ("refresh", [3, 3, 3])]
)
def test_expiry_clears_all_takes_one_or_only_restarts(world, hero, expiry, stacks):
    handle = apply_times(hero, stacking(expiry=expiry), 3)
    for left in stacks:
        world.advance(5)
        assert (handle.stacks, hero[Vitals.armor], handle.remaining) == (left, 5 * left, 5 if left else 0)


def test_the_period_at_an_expiry_executes_once_before_the_stack_comes_off(world, hero):
    apply_times(hero, stacking(amount=1, period=1, expiry="one"), 2)
    world.advance(20)
    assert hero[Vitals.armor] == 5 * 2 + 5 * 1


@pytest.mark.parametrize("clear", [True, False])
@pytest.mark.parametrize("deny", [True, False])
def test_applying_at_the_limit_overflows_and_refreshes_unless_denied_and_may_clear(world, hero, deny, clear):
    burst = Effect("burst", modifiers=[Modifier(Vitals.health, "add", -10)])
    effect = stacking(limit=2, overflow=[burst], deny_overflow=deny, clear_on_overflow=clear)
    handle = apply_times(hero, effect, 2)
    assert hero[Vitals.health] == 100
    world.advance(1)
    assert hero.apply(effect).reason == ("overflow" if deny else None)
    assert hero[Vitals.health] == 90
    assert (handle.stacks, handle.remaining) == ((0, 0) if clear else (2, 4 if deny else 5))
