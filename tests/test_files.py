import enum
from typing import Literal

import attrs
import pytest

import gas
from gas.files import FieldError, Place, load, number, one_of, tag_list
from gas.net.contents import contents


class Taste(enum.Enum):
    SWEET = 1
    BITTER = 2


@attrs.frozen
class Cork:
    shorthand = "wood"

    wood: str = "oak"
    width: int = attrs.field(default=1, validator=attrs.validators.ge(1))


@attrs.frozen
class Potion:
    colour: Literal["red", "blue"] = "red"
    size: tuple[float, float] = number((1.0, 1.0), 0, 9, above=True)
    heals: gas.Curve = gas.Curve({0: 1})
    prices: dict[str, int] = attrs.Factory(dict)
    place: Place = Place()
    taste: Taste = Taste.SWEET
    doses: Literal[1, 2] = 1
    cork: Cork | None = None

    def __attrs_post_init__(self):
        if self.colour == "blue" and self.prices:
            raise FieldError("prices", "blue ones are not for sale")


def read(tmp_path, text, name="potion.toml"):
    (tmp_path / name).write_text(text)
    return load(tmp_path / name, Potion)


def test_each_kind_of_field_is_read(tmp_path):
    potion = read(tmp_path, "version = 1\ncolour = 'RED'\nsize = [2, 3]\nheals = 5\nprices.inn = 4")
    assert potion == Potion("red", (2, 3), gas.Curve({0: 5}), {"inn": 4}, potion.place)
    assert potion.place.path == tmp_path / "potion.toml"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("size = [1, 0]", ":1: size: this must be above 0 and at most 9, not 0"),
        ("heals = [[1, 2], [1, 3]]", ":1: heals: a curve has two keys at level 1"),
        ("heals = [1, 2]", ":1: heals: expected a curve such as"),
        ("colour = 'blue'\nprices.inn = 4", ":2: prices: blue ones are not for sale"),
        ("place = 1", ":1: place: unknown key"),
        ("taste = 'biter'", ":1: taste: this cannot be 'biter'; did you mean 'BITTER'"),
        ("\ncork.width = 0", ":2: cork: 'width' must be >= 1: 0"),
        ("doses = true", ":1: doses: this cannot be true"),
        ("version = 2.0", ":1: version: this gas reads version 1, not 2; upgrade"),
        ("version = 0", ":1: version: versions count from 1"),
        ("version = 'one'", ":1: version: expected a whole number"),
    ],
)
def test_a_mistake_is_blamed_on_its_field(tmp_path, text, message):
    with pytest.raises(gas.FileError, match=message):
        read(tmp_path, text)


def test_an_enum_is_read_by_name_and_text_alone_stands_for_a_table(tmp_path):
    potion = read(tmp_path, "taste = 'bitter'\ncork = 'ash'")
    assert (potion.taste, potion.cork) == (Taste.BITTER, Cork("ash"))


def test_a_place_blames_its_line_after_the_file_is_read(tmp_path):
    potion = read(tmp_path, "\n[prices]\ninn = 4")
    assert str((potion.place / "prices" / "inn").error("no such shop")).endswith(
        ":3: prices.inn: no such shop"
    )


@pytest.mark.parametrize("hint", [list[str], frozenset[str], tuple, tuple[str, int], int | str, gas.Tag])
def test_a_type_that_would_be_misread_is_refused(tmp_path, hint):
    (tmp_path / "odd.toml").write_text("odd = 'abc'")
    with pytest.raises(gas.FileError, match=":1: odd: a file cannot fill a field of the type"):
        load(tmp_path / "odd.toml", attrs.make_class("Odd", {"odd": attrs.field(type=hint)}))


def test_any_error_of_a_validator_has_its_line(tmp_path):
    (tmp_path / "odd.toml").write_text("\n[cork]\nwood = 1")
    cork = attrs.make_class("Cork", {"wood": attrs.field(validator=attrs.validators.instance_of(str))})
    with pytest.raises(gas.FileError, match=":2: cork: TypeError: 'wood' must be"):
        load(tmp_path / "odd.toml", attrs.make_class("Odd", {"cork": attrs.field(type=cork)}))


def test_only_an_attrs_class_is_read(tmp_path):
    with pytest.raises(gas.UsageError, match="attrs class, not as <class 'dict'>"):
        load(tmp_path / "any.toml", dict)


@pytest.mark.parametrize("base", [gas.Ability, gas.AttributeSet])
def test_the_handshake_compares_what_a_class_read_from_a_file_and_not_where_it_lay(tmp_path, base):
    def digest(text, name):
        return contents(gas.Catalog(type("Bar", (base,), {"stock": (read(tmp_path, text, name),)})))

    assert digest("prices.inn = 4", "a.toml") == digest("# the same\nprices.inn = 4", "b.toml")
    assert digest("prices.inn = 4", "a.toml") != digest("prices.inn = 5", "a.toml")


@attrs.frozen
class Label:
    copies: int = number(1, least=1)
    ink: Literal["red", "black"] = one_of("red", Literal["red", "black"])
    tags: tuple[str, ...] = tag_list()


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ({"copies": 1.5}, "copies: expected a whole number"),
        ({"ink": "blak"}, "ink: this cannot be 'blak'; did you mean 'black'"),
        ({"tags": "A..B"}, "tags: the tag 'A..B' has an empty level"),
    ],
)
def test_a_field_checks_a_value_that_comes_from_code_too(given, fault):
    with pytest.raises(FieldError, match=fault):
        Label(**given)


@pytest.mark.parametrize("base", [enum.Enum, enum.StrEnum, enum.IntEnum])
def test_an_enum_of_any_base_is_read_by_name(tmp_path, base):
    size = base("Size", ["SMALL", "LARGE"])
    flask = attrs.make_class("Flask", {"size": attrs.field(type=size)})
    (tmp_path / "flask.toml").write_text('size = "Large"')
    assert load(tmp_path / "flask.toml", flask).size is size.LARGE
