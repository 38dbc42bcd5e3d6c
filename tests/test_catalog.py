"""The definitions of one game, by name."""

import enum
from types import ModuleType

import attrs
import pytest

import gas


class Vitals(gas.AttributeSet):
    mana = gas.Attribute(100)


class Element(enum.Enum):
    FIRE = 1


@attrs.frozen
class Hit:
    element: Element


burst, fizzle, spare = gas.Effect("burst"), gas.Effect("fizzle"), gas.Effect("spare")


class Zap(gas.Ability):
    cost = gas.Effect("zap cost", modifiers=[gas.Modifier(Vitals.mana, "add", -1)])
    cooldown = gas.Effect("zap cooldown", duration=1, granted_tags=["Cooldown.Zap"])

    async def activate(self):
        self.commit()


charge = gas.Effect(
    "charge", 5, stacking=gas.Stacking(limit=1, overflow=[burst]), on_remove=[fizzle], granted_abilities=[Zap]
)


def test_a_definition_brings_those_that_it_refers_to():
    catalog = gas.Catalog(charge)
    assert set(catalog.names("effect")) == {"charge", "burst", "fizzle", "zap cost", "zap cooldown"}
    assert catalog.find("ability", "Zap") is Zap


def test_a_set_brings_its_attributes():
    assert gas.Catalog(Vitals(mana=1)).find("attribute", "Vitals.mana") is Vitals.mana


def test_a_set_brings_the_types_of_its_defaults():
    class Memory(gas.AttributeSet):
        hits = gas.Replicated((Hit(Element.FIRE),))

    assert {"Hit", "Element"} <= set(gas.Catalog(Memory).names("type"))


def test_a_default_brings_only_what_is_sent_of_it():
    @attrs.frozen
    class Charge:
        effect: gas.Effect
        cached: Element = attrs.field(default=Element.FIRE, init=False)

    class Wand(gas.AttributeSet):
        charges = gas.Replicated(frozenset([Charge(charge)]))

    assert set(gas.Catalog(Wand).names("type")) - set(gas.Catalog().names("type")) == {"Charge"}


def test_a_module_stands_for_its_definitions_at_the_top_or_one_step_down():
    module = ModuleType("game")
    vars(module).update(
        Vitals=Vitals, Element=Element, table={1: burst}, several=[fizzle], deep=[[spare]], n=3
    )
    catalog = gas.Catalog(module)
    assert set(catalog.names("effect")) == {"burst", "fizzle"}
    assert (catalog.find("attribute set", "Vitals"), catalog.find("type", "Element")) == (Vitals, Element)


def test_catalogs_merge_and_a_definition_may_come_twice():
    assert gas.Catalog(gas.Catalog(burst), gas.Effect("burst"), spare).names("effect") == ["burst", "spare"]


def test_a_games_type_may_share_a_name_with_one_of_ours():
    catalog = gas.Catalog(Hit)
    assert (catalog.find("type", "Hit"), catalog.find("type", "gas.Hit")) == (Hit, gas.Hit)


def test_two_definitions_cannot_share_a_name():
    with pytest.raises(gas.DefinitionError, match="two different effect definitions are named 'burst'"):
        gas.Catalog(burst, gas.Effect("burst", duration=1))


@pytest.mark.parametrize("stranger", ["burst", 3, None, dict, gas.Ability, gas.AttributeSet])
def test_a_catalog_holds_only_definitions(stranger):
    with pytest.raises(gas.DefinitionError):
        gas.Catalog(stranger)


def test_a_sendable_payload_is_an_attrs_class():
    assert "Hit" in gas.Catalog(sendable={"Event.Hit": Hit, "Event.Wave": None}).names("type")
    with pytest.raises(gas.DefinitionError, match="attrs"):
        gas.Catalog(sendable={"Event.Hit": dict})


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(gas.DataError, match="did you mean 'burst'"):
        gas.Catalog(burst).find("effect", "brust")


@pytest.mark.parametrize(
    "use", [lambda it: it.apply(spare), lambda it: it.give(Zap), lambda it: it.add_attributes(Vitals)]
)
def test_a_world_with_a_catalog_refuses_other_definitions_unless_it_grows(use):
    with pytest.raises(gas.DefinitionError, match="not in the game's catalog"):
        use(gas.World(catalog=gas.Catalog(burst)).spawn("hero"))
    assert use(gas.World(catalog=gas.Catalog(grows=True)).spawn("hero"))


def test_a_world_refuses_a_namesake_of_an_effect_in_its_catalog():
    hero = gas.World(catalog=gas.Catalog(burst)).spawn("hero")
    hero.apply(burst)
    with pytest.raises(gas.DefinitionError, match="burst"):
        hero.apply(gas.Effect("burst", duration=1))


@pytest.mark.parametrize("default", [burst, Zap, Vitals, Vitals.mana], ids=repr)
def test_a_set_brings_a_definition_that_is_a_default(default):
    class Wand(gas.AttributeSet):
        spell = gas.Replicated(default)

    assert default in list(gas.Catalog(Wand))
