import subprocess
import sys
import types
from pathlib import Path

import attrs
import pytest

import gas
from gas._effect_files.derive import table_of
from gas._effect_files.names import Names
from gas.files import Place
from gas.net.contents import contents
from tests.effect_files import game, twins
from tests.effect_files.game import Vitals

EVERYTHING = Path(__file__).with_name("everything.toml")


@pytest.fixture(scope="module")
def effects():
    return gas.load_effects(EVERYTHING, game)


def instances_in(value):
    if attrs.has(type(value)):
        yield value
        value = tuple(getattr(value, it.name) for it in attrs.fields(type(value)) if it.init and it.eq)
    for part in value if isinstance(value, tuple) else ():
        yield from instances_in(part)


def test_each_effect_equals_its_twin_in_python(effects):
    assert list(effects) == list(twins.EFFECTS)
    for name, twin in twins.EFFECTS.items():
        for field in (it.name for it in attrs.fields(gas.Effect) if it.eq):
            assert getattr(effects[name], field) == getattr(twin, field), field
        assert (effects[name], hash(effects[name])) == (twin, hash(twin))


def test_the_catalog_has_the_same_digests_as_that_of_the_twins(effects):
    assert contents(gas.Catalog(effects)) == contents(gas.Catalog(*twins.EFFECTS.values()))


def test_every_argument_of_an_effect_and_of_what_it_holds_is_written_in_the_sample(effects):
    """A new argument needs a line in `everything.toml` and in `twins.py`, which shows that a file can give it."""
    instances = list(instances_in(tuple(effects.values())))
    arguments = {
        (type(it), field) for it in instances for field in attrs.fields(type(it)) if field.init and field.eq
    }
    unused = [
        f"{kind.__name__}.{field.name}"
        for kind, field in arguments
        if all(getattr(it, field.name) == field.default for it in instances if type(it) is kind)
    ]
    assert unused == []
    assert {gas.Stacking, gas.Calculation, gas.TagQuery, gas.Curve} < {kind for kind, _ in arguments}


def test_a_loaded_effect_does_what_its_file_says(effects):
    hero = gas.World().spawn("hero", [Vitals(armor=4)])
    hero.apply(effects["fire blast"])
    assert hero[Vitals.health] == 100 - (10 - 4) + 1 - (10 - 2) - (15 - 4)


def test_an_effect_knows_its_file_and_line(effects):
    place = effects["smoke"].place
    assert place.path == EVERYTHING
    assert EVERYTHING.read_text(encoding="utf-8").splitlines()[place.line - 1] == "[effects.smoke]"
    assert twins.smoke.place is None


def test_a_catalog_finds_the_effects_that_a_module_has_loaded(effects):
    module = types.ModuleType("spells")
    module.EFFECTS = effects
    assert set(effects) <= set(gas.Catalog(module).names("effect"))


def test_a_catalog_says_where_a_clashing_effect_is_written(load):
    with pytest.raises(gas.DefinitionError, match=r"named 'stun'; rename one\n.*effects.toml:2"):
        gas.Catalog(game, load("\n[effects.stun]\nduration = 2"))


def test_asking_for_an_unknown_effect_suggests_the_nearest(effects):
    with pytest.raises(KeyError, match=r"^unknown effect 'brun'; did you mean 'burn'\?$"):
        effects["brun"]


USER = """[effects.a]
duration = "by_level"
granted_abilities = "Roll"
on_expire = "stun"
modifiers = [{ attribute = "Vitals.armor", op = "add", magnitude = "half_power" }]
"""


@pytest.mark.parametrize(
    "definitions",
    [
        [Vitals, game.Roll, game.stun, game.by_level, game.half_power],
        [gas.Catalog(game), {"by_level": game.by_level, "half_power": game.half_power}],
        [
            gas.AbilitySet(attributes=[Vitals()], abilities=[game.Roll], effects=[game.stun]),
            game.by_level,
            game.half_power,
        ],
        [vars(game)],
        [game, game, Vitals, game.half_power],
    ],
)
def test_definitions_can_be_given_in_each_way(load, definitions):
    assert load(USER, *definitions) == load(USER, game)


def test_a_file_can_name_the_effects_of_another(load):
    first = load("[effects.a]")
    assert load('[effects.b]\non_apply = "a"', first)["b"].on_apply == (first["a"],)


def test_a_name_that_two_modules_have_needs_its_module(load):
    other = types.ModuleType("my_game.other")
    other.by_level = lambda inputs: 7
    with pytest.raises(gas.FileError, match="more than one calculation is named 'by_level'"):
        load('[effects.a]\nchance = "by_level"', game, other)
    assert load('[effects.a]\nchance = "other.by_level"', game, other)["a"].chance.function is other.by_level


class Part:
    pass


@attrs.frozen
class Knockback(Part):
    force: float
    away: tuple[float, float] = (1, 0)
    then: gas.Effect | None = None


@attrs.frozen
class Holder:
    blocks: tuple[gas.Tag, ...] = ()
    filter: gas.TagQuery | None = None
    parts: tuple[Part, ...] = ()
    raw: bytes = b""


def test_arguments_of_known_types_and_subclasses_of_a_game_need_no_code_to_be_read():
    def read(**table):
        return table_of(Holder).read(table, Place(), Names([game, Knockback, {"shove": Knockback(1)}]))

    parts = ["shove", {"type": "Knockback", "force": 3, "away": [0, 1], "then": "stun"}]
    assert read(blocks="Ability.Spell", filter={"any_of": ["A"]}, parts=parts) == Holder(
        ("Ability.Spell",), gas.any_of("A"), (Knockback(1), Knockback(3, (0, 1), game.stun))
    )
    with pytest.raises(
        gas.FileError, match=r"parts\[1\].type: unknown Part class 'Knokback'; did you mean 'Knockback'"
    ):
        read(parts=[{"type": "Knokback"}])
    with pytest.raises(gas.FileError, match="raw: a file cannot fill"):
        read(raw="x")
    with pytest.raises(gas.DefinitionError, match="a file cannot fill"):
        table_of(Holder).schema({})


def test_nothing_slow_is_imported_until_a_file_is_loaded():
    code = "import sys; from gas import load_effects; print({'cattrs', 'tomllib', 'gas.files'} & set(sys.modules))"
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=Path(gas.__file__).parents[1]).strip()
        == b"set()"
    )
