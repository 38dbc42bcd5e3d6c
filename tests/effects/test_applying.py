"""Definitions, specs, handles, the checks of an application, and what an effect sets off."""

import functools
import math

import attrs
import pytest

import gas
from gas import Effect, Modifier
from tests.solo import Vitals


def add(attribute, amount):
    return Modifier(attribute, "add", amount)


class Shout(gas.Ability):
    async def activate(self):
        await self.wait(2)
        self.owner.add_tag("Shouted")


hit = Effect("hit", modifiers=[add(Vitals.health, -10)])
plate = Effect("plate", duration=5, modifiers=[add(Vitals.armor, 10)], tags=["Buff.Armor"])
poison = Effect("poison", duration=5, tags=["Debuff.Poison"], granted_tags=["State.Poisoned"])


@pytest.mark.parametrize(
    "fields",
    [
        {"period": 1},
        {"stacking": gas.Stacking()},
        {"granted_tags": "A"},
        {"granted_abilities": [Shout]},
        {"active_if": "A"},
        {"remove_if": "A"},
        {"immune_to": "A"},
        {"on_expire": hit},
        {"on_remove": hit},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_an_instant_effect_cannot_have_what_lasts(fields):
    with pytest.raises(gas.DefinitionError, match=f"'zap' is instant.*{next(iter(fields))}"):
        Effect("zap", **fields)


@pytest.mark.parametrize(
    "build",
    [
        lambda: Effect(""),
        lambda: Effect(None),
        lambda: Effect("e", duration=0),
        lambda: Effect("e", duration=-1),
        lambda: Effect("e", duration=math.nan),
        lambda: Effect("e", duration="3"),
        lambda: Effect("e", duration=1, period=0),
        lambda: Effect("e", duration=1, period=gas.INFINITE),
        lambda: Effect("e", duration=1, stacking=3),
        lambda: Effect("e", duration=1, executions=[print]),
        lambda: Effect("e", duration=1, granted_abilities=[hit]),
        lambda: Effect("e", duration=1, on_resume="later"),
        lambda: Effect("e", chance=1.5),
        lambda: Effect("e", check=True),
        lambda: Effect("e", modifiers=[(Vitals.health, "add", 1)]),
        lambda: Effect("e", on_apply=["hit"]),
        lambda: Effect("e", tags=[3]),
        lambda: Modifier("health", "add", 1),
        lambda: Modifier(gas.Attribute(), "add", 1),
        lambda: Modifier(Vitals.health, "subtract", 1),
        lambda: Modifier(Vitals.health, "add", Vitals.armor),
        lambda: gas.FromAttribute(Vitals.health, of="self"),
        lambda: gas.SetByCaller(""),
        lambda: gas.Stacking(by="caster"),
        lambda: gas.Stacking(limit=0),
        lambda: gas.Stacking(limit=1.5),
        lambda: gas.Stacking(expiry="all"),
        lambda: gas.Stacking(deny_overflow=True),
        lambda: gas.GrantedAbility(Shout, on_removal="stop"),
    ],
)
def test_a_mistake_is_an_error_when_the_definition_is_built(build):
    with pytest.raises(gas.DefinitionError):
        build()


def test_an_effect_is_immutable_and_keeps_no_tie_to_its_lists():
    tags = ["A"]
    effect = Effect("e", tags=tags)
    tags.append("B")
    assert effect.tags == ("A",)
    with pytest.raises(AttributeError):
        effect.duration = 1


def test_equal_definitions_are_one_effect_and_namesakes_are_not(hero):
    hero.apply(plate)
    assert (hero.stacks(attrs.evolve(plate)), hero.stacks(attrs.evolve(plate, duration=6))) == (1, 0)


class Scaled:
    def __init__(self, by):
        self.by = by

    def __call__(self, inputs):
        return self.by


def nested(by):
    def again(turns):
        return again(turns - 1) if turns else by

    return lambda inputs: again(1)


@pytest.mark.parametrize(
    "factory",
    [
        lambda by: lambda inputs: by,
        lambda by: lambda inputs, by=by: by,
        lambda by: lambda inputs, *, by=by: by,
        lambda by: (lambda inputs: -1) if by == -1 else (lambda inputs: -2),
        lambda by: functools.partial(lambda by, inputs: by, by),
        lambda by: functools.partial(lambda inputs, by: by, by=by),
        lambda by: Scaled(by).__call__,
        Scaled,
        nested,
    ],
)
def test_calculations_from_one_factory_are_the_same_only_if_they_were_given_the_same(hero, factory):
    def curse(by):
        return Effect("curse", 5, modifiers=[add(Vitals.health, factory(by))], stacking=gas.Stacking())

    hero.apply(curse(-1))
    hero.apply(curse(-2))

    assert (hero.stacks(curse(-1)), hero.stacks(curse(-2)), hero[Vitals.health]) == (1, 1, 97)
    assert hash(curse(-1)) == hash(curse(-1))
    with pytest.raises(gas.DefinitionError, match="two different effect definitions are named 'curse'"):
        gas.Catalog(curse(-1), curse(-2))


@pytest.mark.parametrize(
    "attempt",
    [
        lambda hero: hero.apply("hit"),
        lambda hero: hero.apply(hit, source="witch"),
        lambda hero: hero.apply(hit, source=gas.World().spawn("stranger")),
        lambda hero: hero.apply(gas.World().spawn("stranger").make_spec(hit)),
        lambda hero: hero.apply(hit, level=math.nan),
        lambda hero: hero.apply(hit, set_by_caller={1: 2}),
        lambda hero: hero.apply(hit, context={"critical": True}),
        lambda hero: hero.apply(hero.make_spec(hit), level=2),
        lambda hero: hero.make_spec(hit, granted_tags="A"),
        lambda hero: hero.remove(plate, stacks=0),
        lambda hero: hero.on_effect(plate, "print"),
    ],
)
def test_a_bad_argument_is_an_error_that_changes_nothing(hero, attempt):
    with pytest.raises(gas.UsageError):
        attempt(hero)
    assert hero[Vitals.health] == 100


def test_a_spec_adds_tags_of_its_own(hero):
    hero.apply(hero.make_spec(plate, tags="Magic", granted_tags="State.Shining"))
    hero.apply(plate)
    assert hero.tag_count("State.Shining") == 1
    hero.remove("Magic")
    assert (hero.tags, hero.stacks(plate)) == ((), 1)


def test_a_handle_is_safe_to_use_after_removal(hero):
    handle = hero.apply(plate)
    assert (handle.active, handle.stacks, handle.remaining, handle.target) == (True, 1, 5, hero)
    hero.remove(handle)
    hero.apply(plate)
    hero.remove(handle)
    hero.adjust(handle, level=2, remaining=9)
    assert (handle.active, handle.stacks, handle.remaining, hero.remaining(handle)) == (False, 0, 0, 0)
    assert hero[Vitals.armor] == 10


def test_removing_what_is_not_there_does_nothing(world, hero):
    others = world.spawn("other", attributes=[Vitals]).apply(plate)
    hero.apply(plate)
    for absent in (poison, others, hero.apply(hit), hero.apply(Effect("dud", chance=0)), None):
        hero.remove(absent)
    assert (others.active, hero.stacks(plate), hero.stacks(poison), hero.remaining(poison)) == (True, 1, 0, 0)


def test_an_infinite_effect_lasts_until_it_is_removed(world, hero):
    handle = hero.apply(Effect("for ever", duration=gas.INFINITE))
    world.advance(1e8)
    assert handle.remaining == gas.INFINITE


def test_checks_come_in_order_and_each_refusal_says_why_and_changes_nothing(hero):
    gates = {"chance": 0, "check": False}
    curse = Effect(
        "curse",
        modifiers=hit.modifiers,
        tags="Debuff.Curse",
        apply_if="State.Marked",
        chance=lambda inputs: gates["chance"],
        check=lambda inputs: gates["check"],
        removes="Buff",
        on_apply=hit,
    )
    hero.apply(plate)
    ward = hero.apply(Effect("ward", duration=5, immune_to="Debuff"))
    refusals = []
    for open_gate in (
        lambda: hero.remove(ward),
        lambda: hero.add_tag("State.Marked"),
        lambda: gates.update(chance=1),
        lambda: gates.update(check=True),
    ):
        refusals.append(hero.apply(curse))
        assert (hero[Vitals.health], hero[Vitals.armor]) == (100, 10)
        open_gate()
    assert not any(refusals)
    assert [each.reason for each in refusals] == ["immune", "apply_if", "chance", "check"]
    assert [each.tags for each in refusals[:2]] == [("Debuff.Curse",), ("State.Marked",)]
    assert hero.apply(curse)


def test_a_chance_succeeds_about_that_often(hero):
    graze = Effect("graze", chance=0.25)
    assert 200 < sum(bool(hero.apply(graze)) for _ in range(1000)) < 300


@pytest.mark.parametrize("tag", ["Debuff", "State.Poisoned"])
def test_immunity_matches_tags_and_granted_tags_and_spares_what_is_already_there(hero, tag):
    hero.apply(poison)
    hero.apply(Effect("ward", duration=5, immune_to=[tag, "Other"]))
    assert (hero.apply(poison).reason, hero.stacks(poison)) == ("immune", 1)
    assert hero.apply(plate)


def test_an_inhibited_immunity_is_off(hero):
    hero.apply(Effect("ward", duration=5, immune_to="Debuff", active_if="State.Awake"))
    assert hero.apply(poison)


@pytest.mark.parametrize("tag", ["Debuff", "State.Poisoned"])
def test_an_effect_removes_others_by_tags_and_granted_tags(hero, tag):
    for effect in (poison, poison, plate, Effect("cleanse", removes=tag)):
        hero.apply(effect)
    assert [each.effect for each in hero.effects()] == [plate]


def test_an_effect_that_removes_its_own_kind_spares_itself(hero):
    stance = Effect("stance", duration=5, tags="Stance", removes="Stance")
    first, second = hero.apply(stance), hero.apply(stance)
    assert (first.active, second.active) == (False, True)


def test_an_effect_goes_when_its_target_gains_a_tag_and_is_refused_while_it_has_it(hero):
    burn = Effect("burn", duration=5, remove_if="State.Poisoned")
    handle = hero.apply(burn)
    hero.apply(poison)
    assert (handle.active, hero.apply(burn).reason) == (False, "remove_if")


def test_an_effect_can_go_when_its_target_loses_a_tag(world, hero):
    hero.apply(poison)
    handle = hero.apply(Effect("nausea", duration=9, remove_if=gas.none_of("State")))
    world.advance(5)
    assert not handle.active


def test_further_effects_follow_application_expiry_and_early_removal(world, hero):
    heard = []
    bomb = Effect("bomb", 1, on_apply=Effect("lit"), on_expire=Effect("bang"), on_remove=Effect("fizzle"))
    hero.on_effect(None, lambda change: change.kind == "execute" and heard.append(change.effect.name))
    hero.remove(hero.apply(bomb))
    hero.apply(bomb)
    world.advance(1)
    assert heard == ["lit", "fizzle", "lit", "bang"]


def test_a_further_effect_has_the_source_level_values_and_context_of_the_first(world, hero):
    witch = world.spawn("witch")
    hero.apply(Effect("fuse", 1, on_expire=plate), witch, 3, {"x": 2}, context=gas.Context(causer="wand"))
    witch.despawn()
    world.advance(1)
    spec = hero.effects(plate)[0].spec
    assert (spec.source, spec.level, spec.set_by_caller["X"], spec.context.causer) == (witch, 3, 2, "wand")


@pytest.mark.parametrize(
    ("on_removal", "finishes", "stays"),
    [("cancel", False, False), ("finish", True, False), ("keep", True, True)],
)
def test_a_granted_ability_is_cancelled_left_to_finish_or_kept(world, hero, on_removal, finishes, stays):
    hero.apply(
        Effect("horn", duration=1, granted_abilities=[gas.GrantedAbility(Shout, on_removal=on_removal)])
    )
    assert hero.activate(Shout)
    world.advance(3)
    assert (hero.has_tag("Shouted"), bool(hero.activate(Shout))) == (finishes, stays)


def test_an_ability_stays_while_any_effect_grants_it(world, hero):
    for seconds in (1, 2):
        hero.apply(Effect("horn", duration=seconds, granted_abilities=[Shout]))
    world.advance(1)
    assert hero.abilities == (Shout,)
    world.advance(1)
    assert hero.abilities == ()


def test_effects_are_found_and_removed_by_definition_tag_or_source(world, hero):
    witch = world.spawn("witch")
    own, hers, armor = hero.apply(poison), hero.apply(poison, witch), hero.apply(plate, witch)
    assert hero.effects(poison) == hero.effects("Debuff") == hero.effects("State") == [own, hers]
    assert hero.effects(gas.none_of("Debuff")) == [armor]
    assert (hero.effects(source=witch), hero.effects(poison, source=hero)) == ([hers, armor], [own])
    hero.remove(None, source=witch)
    assert hero.effects() == [own]


@pytest.mark.parametrize("watched", [None, "Debuff", gas.any_of("Debuff"), "definition"])
def test_an_effect_is_watched_through_its_whole_life(hero, watched):
    heard = []
    rot = Effect("rot", 5, 1, tags="Debuff", stacking=gas.Stacking(), active_if=gas.none_of("Off"))
    hero.on_effect(rot if watched == "definition" else watched, lambda it: heard.append(it.kind))
    hero.apply(rot)
    hero.add_tag("Off")
    hero.apply(rot)
    hero.remove_tag("Off")
    hero.remove(rot)
    if watched is not None:
        hero.apply(plate)
    assert heard == ["apply", "execute", "inhibit", "stack", "resume", "remove"]


def test_a_running_effects_level_and_values_can_be_changed(world, hero):
    modifiers = [add(Vitals.armor, each) for each in (gas.Curve({1: 1, 5: 5}), *map(gas.SetByCaller, "ab"))]
    spec = hero.make_spec(Effect("ward", 5, modifiers=modifiers), set_by_caller={"a": 10, "b": 100})
    handle = hero.apply(spec)
    world.advance(1)
    hero.adjust(handle, level=3, set_by_caller={"A": 20})
    assert (hero[Vitals.armor], handle.remaining, handle.spec.level, spec.level) == (123, 4, 3, 1)


def test_a_changed_value_serves_the_periods_that_are_left(world, hero):
    burn = Effect("burn", 2, 1, modifiers=[add(Vitals.health, gas.SetByCaller("heat"))])
    hero.adjust(hero.apply(burn, set_by_caller={"heat": -1}), set_by_caller={"heat": -10})
    world.advance(2)
    assert hero[Vitals.health] == 79


def test_a_running_effects_time_left_can_be_changed(world, hero):
    handle = hero.apply(Effect("bomb", duration=5, on_expire=hit))
    hero.adjust(handle, remaining=gas.INFINITE)
    world.advance(10)
    hero.adjust(handle, remaining=2)
    world.advance(1)
    assert handle.remaining == 1
    hero.adjust(handle, remaining=0)
    assert (handle.active, hero[Vitals.health]) == (False, 90)
