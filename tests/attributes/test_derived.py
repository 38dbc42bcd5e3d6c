"""Attributes that follow others."""

import _thread
import contextlib
import threading

import pytest

import gas
from tests.solo import Vitals


class Stats(gas.AttributeSet):
    strength = gas.Attribute(10)
    attack = gas.Attribute(0)
    threat = gas.Attribute(0)


class Gear(gas.AttributeSet):
    weight = gas.Attribute(5)


@pytest.fixture
def knight(world):
    return world.spawn("knight", attributes=[Stats, Gear, Vitals])


def derive(attribute, source, **options):
    modifier = gas.Modifier(attribute, "add", gas.FromAttribute(source, **options))
    return gas.Effect(f"{attribute} from {source}", duration=gas.INFINITE, modifiers=[modifier])


@contextlib.contextmanager
def promptly():
    """A cycle that slips through spins for ever, which should fail the test and not hang it."""
    timer = threading.Timer(2, _thread.interrupt_main)
    timer.start()
    try:
        yield
    except KeyboardInterrupt:
        pytest.fail("it never returned", pytrace=False)
    finally:
        timer.cancel()


def test_a_derived_attribute_follows_through_a_chain(knight):
    knight.apply(derive(Stats.threat, Stats.attack, post_add=1))
    knight.apply(derive(Stats.attack, Stats.strength, coefficient=2))
    knight.set_base(Stats.strength, 15)
    assert (knight[Stats.attack], knight[Stats.threat]) == (30, 31)


def test_a_derived_attribute_follows_another_actor_until_its_effect_goes(knight, hero):
    bond = hero.apply(derive(Vitals.armor, Stats.strength), source=knight)
    knight.add_base(Stats.strength, 5)
    assert hero[Vitals.armor] == 15
    hero.remove(bond)
    knight.add_base(Stats.strength, 5)
    assert hero[Vitals.armor] == 0


def test_a_derived_attribute_keeps_the_last_value_of_a_despawned_source(knight, hero):
    knight.apply(derive(Stats.attack, Stats.strength))
    hero.apply(derive(Vitals.armor, Stats.attack), source=knight)
    knight.despawn()
    assert hero[Vitals.armor] == 10


def test_a_listener_sees_every_derived_value_up_to_date(knight):
    seen = []
    knight.apply(derive(Stats.attack, Stats.strength))
    knight.on_change(Stats.strength, lambda old, new: seen.append(knight[Stats.attack]))
    knight.set_base(Stats.strength, 20)
    assert seen == [20]


def test_a_value_reached_by_two_paths_is_heard_once_and_never_dips(knight):
    heard = []
    knight.apply(derive(Vitals.max_health, Stats.strength, coefficient=-1))
    knight.apply(derive(Stats.attack, Stats.strength, coefficient=2))
    knight.apply(derive(Vitals.max_health, Stats.attack))
    knight.set_base(Vitals.health, 110)
    knight.on_change(Vitals.max_health, lambda old, new: heard.append((old, new)))
    knight.set_base(Stats.strength, 60)
    assert (heard, knight[Vitals.health]) == ([(110, 160)], 110)


def test_a_cycle_is_refused_with_its_path_and_changes_nothing(knight):
    knight.apply(derive(Stats.attack, Stats.strength))
    knight.apply(derive(Stats.threat, Stats.attack))
    with pytest.raises(gas.LoopError, match=r"threat.*strength.*attack.*threat"):
        knight.apply(derive(Stats.strength, Stats.threat))
    knight.set_base(Stats.strength, 3)
    assert (len(knight.effects()), knight[Stats.threat]) == (2, 3)


def test_a_cycle_across_actors_names_them(knight, hero):
    hero.apply(derive(Vitals.armor, Vitals.armor), source=knight)
    with pytest.raises(gas.LoopError, match=r"of hero.*of knight"):
        knight.apply(derive(Vitals.armor, Vitals.armor), source=hero)


def test_a_cycle_through_a_clamp_is_refused(hero):
    with pytest.raises(gas.LoopError, match="max_health"):
        hero.apply(derive(Vitals.max_health, Vitals.health))


def test_a_cycle_within_one_effect_is_refused(knight):
    both = [*derive(Stats.attack, Stats.threat).modifiers, *derive(Stats.threat, Stats.attack).modifiers]
    with pytest.raises(gas.LoopError):
        knight.apply(gas.Effect("knot", duration=1, modifiers=both))


def test_a_snapshot_of_the_same_attribute_is_no_cycle(knight):
    knight.apply(derive(Stats.strength, Stats.strength, snapshot=True))
    assert knight[Stats.strength] == 20


def test_a_dependency_can_be_reversed_once_it_is_removed(knight):
    knight.remove(knight.apply(derive(Stats.attack, Stats.strength)))
    knight.apply(derive(Stats.strength, Stats.attack))
    knight.set_base(Stats.attack, 5)
    assert knight[Stats.strength] == 15


def test_a_set_that_would_close_a_cycle_by_coming_back_is_refused(knight):
    knight.apply(derive(Gear.weight, Stats.strength))
    knight.apply(derive(Stats.attack, Gear.weight))
    knight.remove_attributes(Gear)
    knight.apply(derive(Stats.strength, Stats.attack))
    with promptly(), pytest.raises(gas.LoopError):
        knight.add_attributes(Gear)
    assert not knight.has_attributes(Gear)


def test_a_save_that_would_close_a_cycle_is_refused(knight, hero):
    bond = derive(Vitals.armor, Vitals.armor)
    hero.apply(bond, source=knight)
    save = hero.save()
    hero.remove(bond)
    knight.apply(bond, source=hero)
    with promptly(), pytest.raises(gas.GasError, match="cycle"):
        hero.load(save, gas.Catalog(Vitals, bond))
    assert hero.effects() == []


def test_a_derived_attribute_follows_a_set_that_comes_back(knight):
    knight.apply(derive(Stats.attack, Gear.weight))
    knight.remove_attributes(Gear)
    knight.add_attributes(Gear(weight=8))
    assert knight[Stats.attack] == 8


def test_another_actor_follows_a_set_that_comes_back(knight, hero):
    hero.apply(derive(Vitals.armor, Gear.weight), source=knight)
    knight.remove_attributes(Gear)
    knight.add_attributes(Gear)
    knight.set_base(Gear.weight, 8)
    assert hero[Vitals.armor] == 8


def test_an_attribute_derived_from_a_meta_attribute_does_not_keep_its_amount(world):
    class Wounds(Vitals):
        damage = gas.Attribute(meta=True)

    hero = world.spawn("hero", attributes=[Wounds])
    with contextlib.suppress(gas.GasError):  # refusing it is as good
        hero.apply(derive(Vitals.armor, Wounds.damage))
    hero.apply(gas.Effect("hit", modifiers=[gas.Modifier(Wounds.damage, "add", 10)]))
    assert hero[Vitals.armor] == 0


def test_a_live_calculation_never_sees_one_capture_new_and_another_old(knight):
    strength, attack = gas.FromAttribute(Stats.strength), gas.FromAttribute(Stats.attack)

    @gas.calculation(strength, attack)
    def inverse_gap(inputs):
        return 1 / (inputs[strength] - inputs[attack])

    knight.apply(derive(Stats.attack, Stats.strength, coefficient=0.5))
    knight.apply(gas.Effect("gap", duration=9, modifiers=[gas.Modifier(Stats.threat, "add", inverse_gap)]))
    knight.set_base(Stats.strength, 5)
    assert knight[Stats.threat] == 0.4


def test_a_live_calculation_that_fails_keeps_its_last_value(knight):
    strength = gas.FromAttribute(Stats.strength)
    inverse = gas.calculation(strength)(lambda inputs: 100 / inputs[strength])
    knight.apply(gas.Effect("inverse", duration=9, modifiers=[gas.Modifier(Stats.threat, "add", inverse)]))
    with pytest.raises(ZeroDivisionError):
        knight.set_base(Stats.strength, 0)
    assert (knight[Stats.strength], knight[Stats.threat]) == (0, 10)
    knight.set_base(Stats.strength, 50)
    assert knight[Stats.threat] == 2
