"""A number that depends on a level."""

import math

import pytest

import gas

KEYS = {1: 10, 3: 30, 5: 20}


def test_a_curve_is_linear_between_its_keys():
    assert [gas.Curve(KEYS)(level) for level in (1.5, 2, 4)] == [15, 20, 25]


def test_a_stepped_curve_holds_each_value_until_the_next_key():
    assert [gas.Curve(KEYS, "stepped")(level) for level in (2.99, 3, 4.99)] == [10, 30, 30]


def test_a_cubic_curve_is_level_at_its_ends_and_takes_its_slope_from_its_neighbours():
    assert gas.Curve({0: 0, 1: 1}, "cubic")(0.25) == 0.15625
    curve = gas.Curve(KEYS, "cubic")
    for side in (-1e-6, 1e-6):
        assert (curve(3 + side) - curve(3)) / side == pytest.approx(2.5, abs=1e-3)


@pytest.mark.parametrize("interpolation", ["linear", "stepped", "cubic"])
def test_a_curve_passes_through_its_keys_and_is_flat_beyond_them(interpolation):
    curve = gas.Curve(KEYS, interpolation)
    assert [curve(level) for level in (-99, 1, 3, 5, 99)] == [10, 10, 30, 20, 20]
    assert gas.Curve({2: 7}, interpolation)(1) == gas.Curve({2: 7}, interpolation)(3) == 7


def test_keys_can_be_pairs_in_any_order():
    assert gas.Curve([(5, 20), (1, 10), (3, 30)]) == gas.Curve(KEYS)


def test_a_curve_can_be_scaled_and_negated():
    curve = gas.Curve(KEYS, "stepped")
    assert [each(2) for each in (curve * 2, 3 * curve, -curve)] == [20, 30, -10]


@pytest.mark.parametrize("keys", [{}, [(1, 1), (1, 2)], {1: math.nan}, {math.inf: 1}, {"1": 1}, [1, 2], None])
def test_bad_keys_are_refused(keys):
    with pytest.raises(gas.DefinitionError):
        gas.Curve(keys)


def test_a_misspelt_interpolation_suggests_the_right_one():
    with pytest.raises(gas.DefinitionError, match="did you mean 'stepped'"):
        gas.Curve(KEYS, "steped")


@pytest.mark.parametrize("level", [math.nan, "1", None])
def test_a_level_is_a_finite_number(level):
    with pytest.raises(gas.UsageError):
        gas.Curve(KEYS)(level)
