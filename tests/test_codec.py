"""A game's values as bytes, and back."""

import enum
import math
from typing import Literal

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gas
from gas._state.codec import Codec, pack, unpack


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100)


class Element(enum.IntFlag):
    FIRE = 1
    ICE = 2


@attrs.frozen
class Shot:
    power: float = attrs.field(default=0, validator=attrs.validators.ge(0))
    place: tuple[float, float] = (0, 0)
    mode: Literal["single", "burst"] = "single"
    names: tuple[str, ...] = ()
    _target: gas.AbilitySystem | None = None


burn = gas.Effect("burn")
hero = gas.World().spawn("hero")
codec = Codec(gas.Catalog(Vitals, Element, Shot, burn), {hero.id: hero}.get)


def round_trip(value):
    return codec.decode(unpack(pack(codec.encode(value))))


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, -(2**63), 2**64 - 1, 0.1, "é", b"\0", gas.Tag("A.B")),
        *((1, (2,)), [1, [2]], frozenset({1, "a"}), {(1, 2): [3]}, ()),
        *(Element.FIRE | Element.ICE, Shot(1, (2, 3), "burst", ("a",), hero), hero),
        *(burn, Vitals, Vitals.health, gas.Context(instigator=hero, hit=gas.Hit(None, (1, 2, 3)))),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_comes_back_equal_and_of_its_own_type(value):
    back = round_trip(value)
    assert (back, type(back)) == (value, type(value))


def test_an_actor_that_is_not_here_reads_as_none():
    assert Codec(codec.catalog, lambda id: None).decode(codec.encode(hero)) is None


@pytest.mark.parametrize("value", [math.nan, math.inf, 2**64, object(), {1}, print, dict, (1, 1j)])
def test_what_cannot_be_sent_is_refused_by_the_sender(value):
    with pytest.raises(gas.UsageError):
        codec.encode(value)


def test_whatever_nests_shallowly_enough_to_be_written_can_be_read():
    value = 1
    for _ in range(16):
        value = (value,)
    assert round_trip(value) == value
    with pytest.raises(gas.UsageError, match="nested"):
        codec.encode((value,))


def test_only_a_type_in_the_catalog_is_written_or_read():
    bare = Codec(gas.Catalog(), lambda id: None)
    with pytest.raises(gas.DefinitionError, match="Shot"):
        bare.encode(Shot())
    with pytest.raises(gas.DataError, match="unknown type 'Shot'"):
        bare.decode(codec.encode(Shot()))


def test_fields_added_since_a_value_was_written_take_their_defaults():
    assert codec.decode(codec.encode(Shot(5, (1, 2)))[:3]) == Shot(5)


@pytest.mark.parametrize(
    ("field", "value"), [(0, "five"), (0, True), (0, -1), (1, (1,)), (2, "auto"), (3, (1,)), (4, 7), (5, 0)]
)
def test_a_field_that_breaks_its_type_or_validator_is_refused(field, value):
    data = codec.encode(Shot())
    data[2 + field : 3 + field] = [codec.encode(value)]
    with pytest.raises(gas.DataError):
        codec.decode(data)


@pytest.mark.parametrize(
    "data", [b"", b"\xc1", b"\x01\x02", b"\xdd\xff\xff\xff\xff", b"\x91" * 5000, b"\xa1\xff"]
)
def test_bytes_that_are_no_msgpack_are_refused(data):
    with pytest.raises(gas.DataError):
        unpack(data)


leaves = st.none() | st.integers(-1, 9) | st.floats() | st.sampled_from(["Shot", "Element", "burn", "A..B"])


@settings(derandomize=True, database=None, max_examples=200, deadline=None)
@given(st.recursive(leaves, lambda parts: st.lists(parts, max_size=4), max_leaves=8))
def test_any_plain_data_is_read_as_something_sendable_or_refused(data):
    try:
        value = codec.decode(data)
    except gas.DataError:
        return
    codec.encode(value)
