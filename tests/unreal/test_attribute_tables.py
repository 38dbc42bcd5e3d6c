import pytest

from gas import unreal
from gas._base.errors import UsageError
from gas._definitions.attributes import Attribute, AttributeSet

CSV = """---,BaseValue,MinValue,MaxValue,DerivedAttributeInfo,bCanStack
Vitals.MaxHealth,"500.000000","0.000000","1.000000","","False"
Vitals.Health,"350.500000","","","","False"
Weapon.Spread,"2.000000","0.000000","1.000000","","False"
"""
JSON = """[
  {"Name": "Vitals.MaxHealth", "BaseValue": 500, "MinValue": 0, "MaxValue": 1, "bCanStack": false},
  {"Name": "Vitals.Health", "baseValue": 350.5},
  {"Name": "Weapon.Spread", "BaseValue": 2, "MinValue": 0, "MaxValue": 1, "DerivedAttributeInfo": ""}
]"""


class Vitals(AttributeSet):
    max_health = Attribute(100, min=1)
    health = Attribute(100, min=0, max=max_health)
    mana = Attribute(40)
    damage = Attribute(meta=True)


class BossVitals(Vitals):
    rage = Attribute()


def test_csv_and_json_give_the_same_rows(write):
    table = unreal.load_attributes(write("Attributes.csv", CSV))
    assert table == unreal.load_attributes(write("Attributes.json", JSON))
    row = table["Vitals.MaxHealth"]
    assert (row.base_value, row.min_value, row.max_value) == (500, 0, 1)
    assert table["Vitals.Health"].max_value is None


def test_a_set_starts_from_its_own_rows_and_keeps_its_other_defaults(write):
    vitals = unreal.load_attributes(write("Attributes.csv", CSV)).starting_values(Vitals)
    assert (vitals.max_health, vitals.health, vitals.mana) == (500, 350.5, 40)


def test_a_subclass_takes_its_parents_rows_and_its_own_win(write):
    text = "---,BaseValue\nBossVitals.Health,9\nBossVitals.Rage,3\nVitals.Health,1\nVitals.Mana,2"
    boss = unreal.load_attributes(write("Attributes.csv", text)).starting_values(BossVitals)
    assert (boss.health, boss.mana, boss.rage) == (9, 2, 3)


def test_the_set_may_have_another_name_in_the_table(write, refused):
    table = unreal.load_attributes(write("Attributes.csv", "---,BaseValue\nHeroSet.Mana,7"))
    assert table.starting_values(Vitals, name="HeroSet").mana == 7
    refused(table.starting_values, Vitals, "choose from HeroSet", None)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Vitals.Manna,1", "Vitals has no attribute for 'Manna'; did you mean 'mana'"),
        ("Vitals.max_health,1", "already has a row, on line 2"),
        ("Vitals.Damage,1", "meta attribute"),
    ],
)
def test_a_row_that_does_not_fit_its_set_is_reported_with_its_line(write, refused, row, cause):
    table = unreal.load_attributes(write("Attributes.csv", CSV + row))
    refused(table.starting_values, Vitals, cause, 5)


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        (CSV + "Mana,1", "'SetName.Attribute'", 5),
        (CSV + "Vitals.Mana,,0,1", "has no BaseValue", 5),
        (CSV + "Vitals.Mana,1,0,inf", "under 'MaxValue' is not a finite number", 5),
        (CSV + "vitals.health,1", "already on line 3", 5),
        (CSV.replace("MaxValue", "MaxValu"), "did you mean 'MaxValue'", 1),
        ("---,1,5\nVitals.Mana,1,2", "'---,BaseValue,MinValue,MaxValue'", 1),
    ],
)
def test_a_bad_row_is_reported_with_its_line(write, refused, text, cause, line):
    refused(unreal.load_attributes, write("Attributes.csv", text), cause, line)


def test_starting_values_are_asked_of_a_class(write):
    with pytest.raises(UsageError, match="attribute set's class"):
        unreal.load_attributes(write("Attributes.csv", CSV)).starting_values(Vitals())


def test_an_attribute_table_may_have_a_title(write):
    path = write("Attributes.csv", "Base values, tuned\n\n;---;BaseValue\n;Vitals.Health;1,5\n")
    assert unreal.load_attributes(path)["Vitals.Health"].base_value == 1.5
