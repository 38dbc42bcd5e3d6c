import pytest

import gas
from tests.abilities.games import cooldown, spend

TAG_FIELDS = ["tags", "owned_tags", "required_tags", "blocked_tags", "blocks", "cancels"]


def define(**fields):
    return type("Spell", (gas.Ability,), fields)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("cooldwon", "cooldown"),
        ("cool_down", "cooldown"),
        ("Cooldown", "cooldown"),
        ("costs", "cost"),
        ("cots", "cost"),
        ("tag", "tags"),
        ("owned_tag", "owned_tags"),
        ("block_tags", "blocked_tags"),
        ("activation_blocked_tags", "blocked_tags"),
        ("trigger", "triggers"),
        ("cancel", "cancels"),
        ("inputs", "input"),
        ("net_policy", "net"),
        ("security_policy", "security"),
    ],
)
def test_a_misspelt_field_is_an_error_that_suggests_the_right_one(wrong, right):
    with pytest.raises(gas.DefinitionError, match=f"Spell.*{wrong}.*{right}"):
        define(**{wrong: "Some.Value"})


@pytest.mark.parametrize("wrong", ["activte", "actiavte", "Activate", "activate_ability", "can_activte"])
def test_a_misspelt_method_is_an_error(wrong):
    async def method(self):
        pass

    with pytest.raises(gas.DefinitionError, match=wrong):
        define(**{wrong: method})


def test_a_misspelt_field_in_a_mixin_is_an_error():
    class StoppedByStuns:
        blocked_tag = "State.Stunned"

    with pytest.raises(gas.DefinitionError, match="blocked_tag"):

        class Spell(StoppedByStuns, gas.Ability):
            pass


def test_an_ability_may_have_fields_and_methods_of_its_own():
    class Spell(gas.Ability):
        damage = 30
        range = 15
        costs: int = 3

        def deactivate(self):
            pass

    assert (Spell.damage, Spell.range, Spell.costs) == (30, 15, 3)


@pytest.mark.parametrize("name", ["commit", "wait", "owner", "level"])
def test_a_field_may_not_hide_what_an_ability_needs(name):
    with pytest.raises(gas.DefinitionError, match=name):
        define(**{name: 1})


def plain(self):
    pass


async def yielding(self):
    yield


async def asynchronous(self):
    pass


async def with_an_argument(self, event):
    pass


MISTAKES = {
    "activate is not async": ({"activate": plain}, "async"),
    "activate yields": ({"activate": yielding}, "yield"),
    "activate needs an argument": ({"activate": with_an_argument}, "activate"),
    "can_activate is async": ({"can_activate": asynchronous}, "can_activate"),
    "can_activate is a value": ({"can_activate": False}, "can_activate"),
    "set_by_caller is a value": ({"set_by_caller": {"price": 3}}, "set_by_caller"),
    "cooldown has no tag": ({"cooldown": gas.Effect("wait", duration=1)}, "no tag"),
    "cooldown is a number": ({"cooldown": 2}, "Effect"),
    "cost is a number": ({"cost": 30}, "Effect"),
    "cost lasts": ({"cost": cooldown(1)}, "instant"),
    "own cost cannot pay": ({"cost": gas.Cost()}, "pay"),
    "charges with no cooldown": ({"charges": 2}, "cooldown"),
    "no charges": ({"charges": 0, "cooldown": cooldown(1)}, "charges"),
    "half a charge": ({"charges": 1.5, "cooldown": cooldown(1)}, "charges"),
    "unknown net": ({"net": "predcted"}, "predicted"),
    "unknown security": ({"security": "serveronly"}, "server_only"),
    "unknown instancing": ({"instancing": "per_execution"}, "per_activation"),
    "negative buffer": ({"buffer": -1, "input": "fire"}, "buffer"),
    "input is a number": ({"input": 1}, "input"),
    "input is empty": ({"input": ""}, "input"),
    "name is empty": ({"name": ""}, "name"),
    "a flag is a string": ({"passive": "false"}, "passive"),
    "malformed tag": ({"owned_tags": ["State..Casting"]}, "owned_tags"),
    "tag is a number": ({"tags": [3]}, "tags"),
    "malformed trigger": ({"triggers": ["Event..Hit"]}, "Event..Hit"),
    "local but the server's": ({"net": "local", "security": "server_only"}, "local"),
    "local with a cost": ({"net": "local", "cost": spend(1)}, "local"),
    "local with a cooldown": ({"net": "local", "cooldown": cooldown(1)}, "local"),
    "retrigger with many instances": ({"retrigger": True, "instancing": "per_activation"}, "retrigger"),
    "input that may not start it": ({"input": "fire", "security": "server_only"}, "input"),
    "requires what blocks it": ({"required_tags": "State.Air.Falling", "blocked_tags": "State.Air"}, "block"),
}


@pytest.mark.parametrize(("fields", "cause"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_an_error_when_the_class_is_made(fields, cause):
    with pytest.raises(gas.DefinitionError, match=f"Spell.*{cause}"):
        define(**fields)


def test_a_trigger_of_an_unknown_kind_is_an_error():
    with pytest.raises(gas.DefinitionError, match="gained"):
        gas.Trigger("State.Hurt", "gaind")


@pytest.mark.parametrize("field", TAG_FIELDS)
def test_a_string_in_a_tag_field_is_one_tag(field):
    assert getattr(define(**{field: "State.Busy"}), field) == ("State.Busy",)


@pytest.mark.parametrize("field", TAG_FIELDS)
def test_a_tag_field_is_frozen_when_the_class_is_made(field):
    tags = ["State.Busy"]
    spell = define(**{field: tags})
    tags.append("State.Other")
    assert getattr(spell, field) == ("State.Busy",)


def test_an_ability_is_named_after_its_class_unless_it_says_otherwise():
    class Base(gas.Ability):
        name = "base spell"

    class Child(Base):
        pass

    assert (Base.name, Child.name) == ("base spell", "Child")


def test_a_subclass_inherits_fields_and_may_replace_them(alone):
    class Spell(gas.Ability):
        blocked_tags = "State.Stunned"

    class Fireball(Spell):
        pass

    class BreakFree(Spell):
        blocked_tags = ()

    hero = alone.start(Fireball, BreakFree)
    hero.add_tag("State.Stunned")
    assert not hero.activate(Fireball)
    assert hero.activate(BreakFree)


def test_a_mixin_supplies_fields_that_the_first_base_leaves_out():
    class Spell(gas.Ability):
        tags = "Ability.Spell"

    class Silenceable(gas.Ability):
        blocked_tags = "State.Silenced"

    class Fireball(Spell, Silenceable):
        pass

    assert (Fireball.tags, Fireball.blocked_tags) == (("Ability.Spell",), ("State.Silenced",))


def test_a_mixin_supplies_triggers_that_the_first_base_leaves_out():
    class Spell(gas.Ability):
        tags = "Ability.Spell"

    class OnHit(gas.Ability):
        triggers = "Event.Hit"

    class Thorns(Spell, OnHit):
        pass

    assert Thorns.triggers == (gas.Trigger("Event.Hit"),)
