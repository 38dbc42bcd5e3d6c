"""Periodic effects, and inhibition."""

import pytest

import gas
from gas import Effect, Modifier
from tests.solo import Vitals

count = [Modifier(Vitals.armor, "add", 1)]
awake = gas.none_of("State.Asleep")


def run(world, seconds, step):
    while world.time < seconds:
        world.advance(step)


def execution_times(hero, effect):
    times = []
    hero.on_effect(effect, lambda change: change.kind == "execute" and times.append(hero.world.time))
    hero.apply(effect)
    return times


@pytest.mark.parametrize("step", [1 / 60, 0.1, 0.7, 11])
@pytest.mark.parametrize("on_apply", [True, False])
@pytest.mark.parametrize(
    ("duration", "period", "periods"), [(3, 1, 3), (10, 0.1, 100), (1, 1 / 11, 11), (1, 2, 0)]
)
def test_each_period_executes_the_last_included_at_any_step(
    world, hero, step, on_apply, duration, period, periods
):
    hero.apply(Effect("count", duration, period, on_apply, modifiers=count))
    run(world, duration + 1, step)
    assert hero.base(Vitals.armor) == hero[Vitals.armor] == periods + on_apply


@pytest.mark.parametrize("step", [1 / 60, 0.1, 0.7])
def test_the_last_tick_of_a_burn_lands(world, hero, step):
    hero.apply(Effect("burn", 3, 1, execute_on_apply=False, modifiers=[Modifier(Vitals.health, "add", -10)]))
    run(world, 4, step)
    assert hero[Vitals.health] == 70


def test_the_last_period_sees_the_effect_still_on(world, hero):
    seen = []
    hero.on_change(Vitals.armor, lambda old, new: seen.append(hero.has_tag("On")))
    hero.apply(Effect("count", 2, 1, modifiers=count, granted_tags="On"))
    world.advance(2)
    assert seen == [True] * 3


def test_a_removed_effect_executes_no_more(world, hero):
    handle = hero.apply(Effect("count", gas.INFINITE, 1, modifiers=count))
    world.advance(2.5)
    hero.remove(handle)
    world.advance(10)
    assert hero[Vitals.armor] == 3


def test_an_effect_renewed_by_its_last_period_goes_on(world, hero):
    handle = hero.apply(Effect("count", 2, 1, False, modifiers=count))
    hero.on_change(Vitals.armor, lambda old, new: new == 2 and hero.adjust(handle, remaining=2))
    world.advance(10)
    assert hero[Vitals.armor] == 4


def test_an_inhibited_effect_has_its_modifiers_tags_abilities_and_cues_off():
    class Leap(gas.Ability):
        async def activate(self):
            pass

    cues = []
    world = gas.World(cues=gas.CueHandlers({"Cue": lambda cue: cues.append(cue.phase)}))
    hero = world.spawn("hero", attributes=[Vitals])
    handle = hero.apply(
        Effect(
            "all", 5, modifiers=count, granted_tags="On", granted_abilities=Leap, cues="Cue", active_if=awake
        )
    )

    def state():
        return (handle.inhibited, hero[Vitals.armor], hero.has_tag("On"), hero.abilities, cues[-1])

    hero.add_tag("State.Asleep")
    assert state() == (True, 0, False, (), "remove")
    hero.remove_tag("State.Asleep")
    assert state() == (False, 1, True, (Leap,), "add")


def test_an_inhibited_effects_clock_runs(world, hero):
    hero.add_tag("State.Asleep")
    handle = hero.apply(Effect("count", 3, 1, modifiers=count, active_if=awake))
    world.advance(2)
    assert (handle.inhibited, handle.remaining) == (True, 1)
    world.advance(1)
    hero.remove_tag("State.Asleep")
    assert (handle.active, hero[Vitals.armor]) == (False, 0)


def test_an_inhibited_regeneration_skips_its_periods(world, hero):
    hero.set_base(Vitals.health, 50)
    hero.apply(Effect("mend", gas.INFINITE, 1, False, [Modifier(Vitals.health, "add", 5)], active_if=awake))
    world.advance(2.5)
    hero.apply(Effect("sleep", duration=3, granted_tags="State.Asleep"))
    world.advance(4.7)
    assert hero[Vitals.health] == 70


@pytest.mark.parametrize(
    ("on_resume", "times"), [("keep_phase", [1, 4, 5]), ("restart", [1, 4.5]), ("execute", [1, 3.5, 4.5])]
)
def test_a_resumed_period_keeps_its_phase_restarts_or_fires_at_once(world, hero, on_resume, times):
    heard = execution_times(hero, Effect("count", 5, 1, False, active_if=awake, on_resume=on_resume))
    world.advance(1.5)
    hero.apply(Effect("sleep", duration=2, granted_tags="State.Asleep"))
    world.advance(10)
    assert heard == times


def test_inhibition_spreads_through_the_tags_that_effects_grant(hero):
    last = hero.apply(Effect("last", 5, active_if="Middle"))
    hero.apply(Effect("middle", 5, granted_tags="Middle", active_if="First"))
    hero.add_tag("First")
    assert not last.inhibited
    hero.remove_tag("First")
    assert last.inhibited


def test_effects_that_exclude_each_other_settle(hero):
    fire = hero.apply(Effect("fire", 5, granted_tags="Hot", active_if=gas.none_of("Cold")))
    ice = hero.apply(Effect("ice", 5, granted_tags="Cold", active_if=gas.none_of("Hot")))
    assert (fire.inhibited, ice.inhibited) == (False, True)
    hero.remove(fire)
    assert hero.tags == ("Cold",)


def test_effects_that_cannot_settle_raise_and_can_be_removed(hero):
    hero.apply(Effect("cat", 5, modifiers=count, granted_tags="Cat", active_if="Mouse"))
    with pytest.raises(gas.LoopError, match=r"cat.*mouse|mouse.*cat"):
        hero.apply(Effect("mouse", 5, granted_tags="Mouse", active_if=gas.none_of("Cat")))
    hero.remove(gas.all_of())
    assert (hero.effects(), hero.tags, hero[Vitals.armor]) == ([], (), 0)
