"""What the loader says of each mistake, and that the schema agrees with it."""

import copy
import json
import tomllib
from pathlib import Path

import attrs
import jsonschema
import pytest
import tomli_w

import gas
from gas._effect_files.reader import schema
from gas.lab.golden import UPDATE_FLAG
from tests.effect_files import game

SHIPPED = Path(gas.__file__).parent / "files" / "effects.schema.json"
EVERYTHING = tomllib.loads(Path(__file__).with_name("everything.toml").read_text(encoding="utf-8"))
VALIDATOR = jsonschema.Draft4Validator(schema())


def modifier(magnitude="1", attribute="Vitals.health", op="add"):
    return f'modifiers = [{{ attribute = "{attribute}", op = "{op}", magnitude = {magnitude} }}]'


def adjusted(capture):
    adjustment = f'{{ capture = {capture}, op = "add", magnitude = 1 }}'
    return f'executions = [{{ execution = "damage", adjustments = [{adjustment}] }}]'


OF_SHAPE = {
    "durration = 3": "durration: unknown key; did you mean 'duration'",
    'name = "b"': "name: an effect is named by its heading",
    "place = 1": "place: unknown key",
    "small.duration = 1": 'small: unknown key; if it is part of the name, write [effects."a.small"]',
    "duration = true": "duration: expected a number, a list, a table or the calculation's name, not true",
    "stacking = { limt = 3 }": "stacking.limt: unknown key; did you mean 'limit'",
    "stacking = { limit = 2.5 }": "stacking.limit: expected a whole number, not 2.5",
    "stacking = 3": "stacking: expected a table, not 3",
    'on_resume = "restrat"': "on_resume: this cannot be 'restrat'; did you mean 'restart'",
    "tags = [1]": "tags[1]: expected a tag in quotes, not 1",
    'modifiers.op = "add"': "modifiers: expected a list, not a table; write its heading with double brackets",
    'modifiers = [{ attribute = "Vitals.health", op = "add" }]': "modifiers[1]: the key 'magnitude' is missing",
    modifier(op="mult"): "modifiers[1].op: this cannot be 'mult'; did you mean 'multiply'",
    modifier('{ atribute = "Vitals.power" }'): "magnitude.atribute: unknown key; did you mean 'attribute'",
    modifier(
        "{ coefficient = 2 }"
    ): "needs one of the keys curve, table, set_by_caller, attribute, calculation",
    modifier('{ row = "Burn" }'): "magnitude: the key 'table' is missing",
    modifier('{ set_by_caller = "x", attribute = "Vitals.power" }'): "magnitude.attribute: unknown key",
    modifier("[[1, 2, 3]]"): "magnitude[1]: expected a list of 2, not of 3",
    'apply_if = { anyof = ["A"] }': "apply_if.anyof: unknown key; did you mean 'any_of'",
    "on_apply = [{ duration = 1 }]": "on_apply[1]: expected an effect's name, not a table",
}
OF_MEANING = {
    modifier(
        attribute="Vitals.helth"
    ): "attribute: unknown attribute 'Vitals.helth'; did you mean 'Vitals.health'",
    modifier(
        attribute="health"
    ): "unknown attribute 'health'; did you mean 'Vitals.health' or 'Hero.health'?",
    modifier(attribute="Vitals.mood"): "'Vitals.mood' is no attribute, but a gas.Replicated",
    modifier('"half_powr"'): "magnitude: unknown calculation 'half_powr'; did you mean 'half_power'",
    modifier('"damage"'): "'damage' is no calculation, but a gas.Execution",
    modifier('"Vitals.power"'): 'write { attribute = "Vitals.power" }',
    modifier('"-10"'): "expected a number, with no quotes or unit, not '-10'",
    modifier("nan"): "magnitude: expected a finite number",
    modifier("[[1, 2], [1, 3]]"): "magnitude: a curve has two keys at level 1",
    modifier('{ table = "damage.csv", row = "Brun" }'): "has no row 'Brun'; did you mean 'Burn'",
    modifier(
        '{ table = "damge.csv", row = "Burn" }'
    ): "table: there is no file 'damge.csv'; did you mean 'damage.csv'",
    modifier(
        '{ calculation = "half_power", captures = [] }'
    ): "captures: its decorator gives its captures already",
    adjusted('"Vitals.health"'): "capture: the execution does not capture Vitals.health",
    adjusted('{ attribute = "Vitals.armor" }'): "capture: the execution has no such capture",
    'duration = "infinte"': "duration: this cannot be 'infinte'; did you mean 'infinite'",
    "duration = 0": "duration: the effect 'a' has a duration of 0; give seconds above 0, \"infinite\", or",
    "period = 1": "period: the effect 'a' is instant, so it cannot have `period`",
    "chance = 50": "chance: the effect 'a' has a chance of 50",
    "stacking = { limit = 0 }": "stacking.limit: a stack limit is a whole number from 1",
    'tags = ["A", "B..C"]': "tags[2]: the tag 'B..C' has an empty level",
    "apply_if = {}": "apply_if: a query needs one of the keys all_of, any_of, none_of",
    'on_apply = ["smok"]': "on_apply[1]: unknown effect 'smok'; did you mean 'smoke'",
    'on_apply = ["a"]': "on_apply[1]: these effects name each other in a cycle: a -> a",
    'granted_abilities = ["Rol"]': "granted_abilities[1]: unknown ability 'Rol'; did you mean 'Roll'",
    'check = "is_flamable"': "check: unknown function 'is_flamable'; did you mean 'is_flammable'",
}


@pytest.mark.parametrize(("line", "message"), (OF_SHAPE | OF_MEANING).items())
def test_a_mistake_gets_its_file_line_key_and_cause(load, tmp_path, line, message):
    text = f"[effects.smoke]\n[effects.a]\nmoves = true\n{line}\n"
    with pytest.raises(gas.FileError) as caught:
        load(text)
    assert str(caught.value).startswith(f"{tmp_path / 'effects.toml'}:4: effects.a.")
    assert message in str(caught.value)
    assert VALIDATOR.is_valid(tomllib.loads(text)) == (line in OF_MEANING)


def test_a_name_with_no_definitions_says_how_to_give_them(load):
    with pytest.raises(gas.FileError, match="health'; pass it, or its module, to load_effects"):
        load(f"[effects.a]\n{modifier()}", game.stun)


def test_a_cycle_is_spelt_out_at_the_line_that_closes_it(load):
    text = """[effects]
        first = { on_apply = "a" }
        a = { on_apply = "b" }
        b = { duration = 1, stacking = { limit = 1, overflow = ["a"] } }"""
    with pytest.raises(gas.FileError, match=r":4: effects.b.stacking.overflow\[1\]: .* cycle: a -> b -> a$"):
        load(text)


def test_a_mistake_in_a_table_is_blamed_on_the_table(load, tmp_path):
    (tmp_path / "damage.csv").write_text("---,1,5\nBurn,10,lots\n")
    with pytest.raises(gas.FileError, match=r"damage.csv:2: "):
        load("[effects.a]\n" + modifier('{ table = "damage.csv", row = "Burn" }'))


def chain(length, times=1):
    links = [
        f"e{n} = {{ duration = 1, stacking = {{ limit = 1, overflow = {[f'e{n + 1}'] * times} }} }}"
        for n in range(1, length)
    ]
    return [*links, f"e{length} = {{}}"]


@pytest.mark.parametrize("order", [list, reversed])
def test_references_that_lead_too_far_are_refused_in_either_order(load, order):
    assert len(gas.Catalog(load("\n".join(["[effects]", *order(chain(32))]))).names("effect")) == 32
    for length in (33, 500):
        with pytest.raises(gas.FileError, match="more than 32 effects name each other in a row"):
            load("\n".join(["[effects]", *order(chain(length))]))
    with pytest.raises(gas.FileError, match="leads to more than 10,000 effects"):
        load("\n".join(["[effects]", *order(chain(30, times=2))]))


def test_a_query_that_is_nested_too_deeply_is_refused(load):
    with pytest.raises(gas.FileError, match="nested too deeply"):
        load("[effects.a]\napply_if = " + "{ all_of = [" * 100 + "'A'" + "] }" * 100)


def test_the_shipped_schema_is_current(request):
    jsonschema.Draft4Validator.check_schema(schema())
    if request.config.getoption(UPDATE_FLAG):
        SHIPPED.write_bytes(json.dumps(schema(), indent=2).encode() + b"\n")
    assert json.loads(SHIPPED.read_bytes()) == schema(), f"run this test with {UPDATE_FLAG}"


def test_the_schema_accepts_every_key_and_each_spelling_that_the_loader_does(load):
    VALIDATOR.validate(EVERYTHING)
    text = f"[effects.a]\nduration = 'Infinite'\nstacking.limit = 3.0\n{modifier(op='ADD_Final')}"
    VALIDATOR.validate(tomllib.loads(text))
    assert load(text)["a"].modifiers[0].op == "add_final"


def keys_in(value, path=()):
    for key, part in (
        value.items() if isinstance(value, dict) else enumerate(value) if type(value) is list else ()
    ):
        yield (*path, key)
        yield from keys_in(part, (*path, key))


@pytest.mark.parametrize("name", EVERYTHING["effects"])
def test_the_schema_and_the_loader_agree_on_a_flag_or_an_unknown_key_anywhere(load, name):
    others = {it: gas.Effect(it) for it in EVERYTHING["effects"] if it != name}
    for *path, last in keys_in(EVERYTHING["effects"][name]):
        for stray in (True, {"stray": 1}):
            data = {"effects": {name: (table := copy.deepcopy(EVERYTHING["effects"][name]))}}
            for key in path:
                table = table[key]
            was_flag, table[last] = isinstance(table[last], bool), stray
            is_right = was_flag and stray is True
            is_the_games = path[:1] == ["components"] and last not in (
                0,
                "type",
            )  # the schema cannot know its fields
            assert VALIDATOR.is_valid(data) == is_right or is_the_games, (path, last)
            try:
                load(tomli_w.dumps(data), game, others)
            except gas.FileError:
                assert not is_right, (path, last)
            else:
                assert is_right, (path, last)


def test_a_components_class_name_stands_for_one_with_no_arguments(tmp_path):
    @attrs.frozen
    class Glow(gas.EffectComponent):
        size: int = 3

    path = tmp_path / "effects.toml"
    path.write_text('effects.x.components = "Glow"', encoding="utf-8")
    assert gas.load_effects(path, Glow)["x"].components == (Glow(),)
    path.write_text('effects.x.components = "Icon"', encoding="utf-8")
    with pytest.raises(gas.FileError, match="the key 'file' is missing"):
        gas.load_effects(path, game)
