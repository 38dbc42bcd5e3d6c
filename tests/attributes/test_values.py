"""Base and current values, the formula, clamps and listeners."""

import math

import pytest

import gas
from gas import Modifier
from tests.solo import Vitals


class Body(gas.AttributeSet):
    size = gas.Attribute(100)
    pace = gas.Attribute(600, min=150, max=1000)
    speed = gas.Attribute(100, select=gas.strongest_slow_only)


@pytest.fixture
def body(world):
    return world.spawn("body", attributes=[Body])


def instant(attribute, *terms):
    return gas.Effect("instant", modifiers=[Modifier(attribute, op, amount) for op, amount in terms])


def lasting(attribute, *terms, name="lasting", **fields):
    return gas.Effect(name, duration=10, modifiers=instant(attribute, *terms).modifiers, **fields)


@pytest.mark.parametrize(
    ("terms", "value"),
    [
        ([("add", 5), ("add", -20)], 85),
        ([("multiply", 1.5), ("multiply", 1.5)], 200),
        ([("multiply", 0.5), ("multiply", 0.5)], 0),
        ([("compound", 1.5), ("compound", 1.5)], 225),
        ([("divide", 2), ("divide", 3)], 25),
        ([("divide", 0)], 100),
        ([("divide", 0.1), ("divide", 0.9)], 100),
        ([("add_final", 5), ("compound", 1.1), ("divide", 2), ("multiply", 1.5), ("add", 20)], 104),
        ([("override", 7), ("add_final", 5)], 7),
    ],
)
def test_a_lasting_effect_changes_only_the_current_value_by_the_formula(body, terms, value):
    handle = body.apply(lasting(Body.size, *terms))
    assert (body[Body.size], body.base(Body.size)) == (pytest.approx(value), 100)
    body.remove(handle)
    assert body[Body.size] == 100


@pytest.mark.parametrize(
    ("terms", "value"),
    [
        ([("multiply", 1.5), ("multiply", 1.5)], 225),
        ([("add", 20), ("multiply", 2)], 240),
        ([("compound", 2), ("add_final", 20)], 220),
        ([("divide", 4)], 25),
        ([("divide", 0)], 100),
        ([("override", 7), ("add", 1)], 8),
    ],
)
def test_an_instant_effect_changes_the_base_modifier_by_modifier(body, terms, value):
    body.apply(instant(Body.size, *terms))
    assert body[Body.size] == body.base(Body.size) == value


def test_removal_restores_a_value_exactly(body):
    body.set_base(Body.size, 0.1)
    handles = [body.apply(lasting(Body.size, ("add", 1e17 / n), ("compound", 1 / n))) for n in (3, 7, 11)]
    for handle in handles:
        body.remove(handle)
    assert body[Body.size] == 0.1


def test_modifiers_apply_to_a_base_that_changes_under_them(body):
    body.apply(lasting(Body.size, ("multiply", 2)))
    body.add_base(Body.size, -40)
    assert body[Body.size] == 120


def test_the_newest_override_wins_though_an_older_one_resumes(body):
    body.apply(lasting(Body.size, ("override", 1), active_if=gas.none_of("Off")))
    newer = body.apply(lasting(Body.size, ("override", 2)))
    body.add_tag("Off")
    body.remove_tag("Off")
    assert body[Body.size] == 2
    body.remove(newer)
    assert body[Body.size] == 1


def test_a_clamp_holds_for_the_base(body):
    body.set_base(Body.pace, 5)
    assert body.base(Body.pace) == 150
    body.apply(instant(Body.pace, ("add", 5000)))
    assert body.base(Body.pace) == 1000


def test_a_clamp_holds_for_the_current_value_in_every_callback(body):
    seen = []
    body.on_change(Body.pace, lambda old, new: seen.append((new, body[Body.pace])))
    body.remove(body.apply(lasting(Body.pace, ("add", 900))))
    assert seen == [(1000, 1000), (600, 600)]


def test_a_starting_value_is_clamped(world):
    assert world.spawn("hero", attributes=[Vitals(health=500)]).base(Vitals.health) == 100


def test_a_clamp_comes_once_all_modifiers_are_in(hero):
    hero.apply(instant(Vitals.health, ("add", 50), ("add", -60)))
    assert hero[Vitals.health] == 90


@pytest.mark.parametrize("order", [(Vitals.health, Vitals.max_health), (Vitals.max_health, Vitals.health)])
@pytest.mark.parametrize("duration", [None, 5])
def test_a_maximum_and_its_value_rise_together_in_either_order(hero, order, duration):
    hero.apply(gas.Effect("grow", duration, modifiers=[Modifier(each, "add", 10) for each in order]))
    assert (hero[Vitals.health], hero[Vitals.max_health]) == (110, 110)


def test_a_value_falls_with_its_maximum_and_does_not_spring_back(hero):
    seen = []
    hero.on_change(Vitals.max_health, lambda old, new: seen.append(hero[Vitals.health]))
    hero.remove(hero.apply(lasting(Vitals.max_health, ("add", -40))))
    assert (seen, hero.base(Vitals.health), hero[Vitals.max_health]) == ([60, 60], 60, 100)


def test_a_refresh_of_a_raised_maximum_costs_no_health(hero):
    vigour = lasting(Vitals.max_health, ("add", 50), stacking=gas.Stacking(limit=1))
    hero.apply(vigour)
    hero.set_base(Vitals.health, 150)
    hero.apply(vigour)
    hero.adjust(vigour, level=2)
    assert hero[Vitals.health] == 150


def test_a_minimum_can_name_a_field_and_wins_when_the_limits_cross(world):
    class Range(gas.AttributeSet):
        value = gas.Attribute(5, min="floor", max=10)
        floor = gas.Attribute(0)

    actor = world.spawn("actor", attributes=[Range])
    actor.set_base(Range.floor, 20)
    assert actor[Range.value] == 20


def test_listeners_hear_once_per_effect_with_the_cause(body):
    heard = []
    body.watch(
        Body.size, lambda change: heard.append((change.old, change.new, change.cause, change.predicted))
    )
    body.apply(instant(Body.size, ("add", 1), ("add", 2)))
    body.apply(lasting(Body.size, ("add", 7), ("multiply", 2)))
    body.set_base(Body.size, 3)
    assert heard == [(100, 103, "instant", False), (103, 220, "lasting", False), (220, 20, "set", False)]


def test_listeners_hear_nothing_if_the_value_ends_the_same(hero):
    heard = []
    hero.on_change(Vitals.health, lambda old, new: heard.append(new))
    hero.apply(instant(Vitals.health, ("add", -5), ("add", 5)))
    hero.apply(lasting(Vitals.health, ("add", 5)))
    hero.set_base(Vitals.health, 99)
    assert heard == []


def test_a_listener_made_late_hears_the_right_old_value(body):
    heard = []
    body.set_base(Body.size, 1)
    body.on_change(Body.size, lambda old, new: heard.append((old, new)))
    body.set_base(Body.size, 2)
    assert heard == [(1, 2)]


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf, "5", None, True, 10**400])
def test_only_finite_numbers_are_accepted(body, bad):
    for attempt in (
        lambda: body.set_base(Body.size, bad),
        lambda: body.add_base(Body.size, bad),
        lambda: Body(size=bad),
        lambda: gas.Attribute(bad),
        lambda: Modifier(Body.size, "add", bad),
        lambda: body.apply(instant(Body.size, ("add", lambda inputs: bad))),
        lambda: body.apply(instant(Body.size, ("add", gas.SetByCaller("x"))), set_by_caller={"x": bad}),
    ):
        with pytest.raises(gas.GasError):
            attempt()
    assert body[Body.size] == 100


def test_an_execution_that_overflows_changes_nothing(body):
    modifiers = [Modifier(Body.pace, "add", 1), Modifier(Body.size, "multiply", 1e308)]
    with pytest.raises(gas.UsageError, match="finite"):
        body.apply(gas.Effect("huge", modifiers=modifiers))
    assert (body[Body.pace], body[Body.size]) == (600, 100)


def test_no_pile_of_lasting_modifiers_makes_a_value_infinite(body):
    body.apply(lasting(Body.size, ("compound", 1e308), ("compound", 1e308)))
    assert math.isfinite(body[Body.size])
    body.apply(lasting(Body.size, ("multiply", 0)))
    assert math.isfinite(body[Body.size])


def test_a_lasting_modifier_counts_while_the_target_has_its_tags(body):
    body.apply(gas.Effect("swell", duration=9, modifiers=[Modifier(Body.size, "add", 5, target_tags="Wet")]))
    assert body[Body.size] == 100
    body.add_tag("Wet.Soaked")
    assert body[Body.size] == 105
    body.remove_tag("Wet.Soaked")
    assert body[Body.size] == 100


@pytest.mark.parametrize("duration", [None, 5])
def test_a_modifier_can_require_tags_of_its_source_or_target(body, hero, duration):
    modifiers = [
        Modifier(Body.size, "add", 1, source_tags="Mage"),
        Modifier(Body.size, "add", 10, source_tags="Wet"),
        Modifier(Body.size, "add", 100, target_tags="Wet"),
        Modifier(Body.size, "add", 1000, target_tags="Mage"),
    ]
    hero.add_tag("Mage")
    body.add_tag("Wet")
    body.apply(gas.Effect("spell", duration, modifiers=modifiers), source=hero)
    assert body[Body.size] == 201


def test_an_attribute_can_count_only_the_strongest_slow(body):
    weak, strong, _ = (body.apply(lasting(Body.speed, ("multiply", each))) for each in (0.75, 0.5, 1.25))
    assert body[Body.speed] == 75
    assert [each.counted for each in body.explain(Body.speed).modifiers] == [False, True, True]
    body.remove(strong)
    assert (body[Body.speed], weak.active) == (100, True)


def test_a_choice_that_raises_reaches_the_call_that_ran_it_and_no_later_one(world):
    class Picky(gas.AttributeSet):
        value = gas.Attribute(0, select=lambda modifiers: [max(modifiers, key=lambda it: it.magnitude)])

    actor = world.spawn("actor", attributes=[Picky])
    assert actor.explain(Picky.value).modifiers == ()
    assert actor.add_tag("Unrelated")


def test_an_explanation_shows_the_base_each_modifier_and_the_clamp(body, hero):
    body.apply(lasting(Body.pace, ("add", 900), name="haste"), source=hero)
    assert str(body.explain(Body.pace)).splitlines() == [
        "Body.pace = 1000",
        "  base 600",
        "  add 900 from haste (hero)",
        "  clamp 150 to 1000, from 1500",
    ]
    assert (body.explain(Body.size).min, body.explain(Body.size).max) == (-math.inf, math.inf)


@pytest.mark.parametrize("attribute", [Vitals.health, "size", None, []])
def test_an_attribute_that_the_actor_lacks_is_an_error(body, attribute):
    for call in (body.__getitem__, body.base, body.explain):
        with pytest.raises(gas.UsageError):
            call(attribute)


def test_a_refreshed_override_does_not_become_the_newest(hero):
    def override(value, **fields):
        modifiers = [gas.Modifier(Vitals.armor, "override", value)]
        return gas.Effect(f"armor {value}", duration=9, modifiers=modifiers, **fields)

    older = override(1, stacking=gas.Stacking(limit=1))
    for effect in (older, override(2), older):
        hero.apply(effect)
    assert hero[Vitals.armor] == 2
