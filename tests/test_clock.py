"""A world's one clock."""

import math

import pytest

import gas
from tests.solo import Vitals


def timer(hero, name, seconds, log):
    effect = gas.Effect(name, duration=seconds)
    hero.on_effect(effect, lambda change: change.kind == "remove" and log.append((name, hero.world.time)))
    return hero.apply(effect)


def test_timers_fire_by_due_time_then_by_creation_each_at_its_own_time(world, hero):
    log = []
    other = world.spawn("other")
    for actor, name, seconds in [(hero, "late", 2), (other, "b", 1), (hero, "a", 1), (hero, "early", 0.5)]:
        timer(actor, name, seconds, log)
    world.advance(10)
    assert log == [("early", 0.5), ("b", 1), ("a", 1), ("late", 2)]
    assert world.time == 10


def test_a_timer_set_by_a_timer_counts_from_its_due_time_and_fires_in_the_same_step(world, hero):
    log = []
    hero.on_tag("Fuse", lambda count: count or timer(hero, "bang", 1, log))
    hero.apply(gas.Effect("fuse", duration=1, granted_tags=["Fuse"]))
    world.advance(5)
    assert log == [("bang", 2)]


@pytest.mark.parametrize("rate", [10, 24, 25, 30, 60, 90, 120, 144, 240])
def test_a_timer_due_at_the_end_of_a_step_fires_in_that_step(world, hero, rate):
    handle = timer(hero, "second", 1, [])
    for _ in range(rate - 1):
        world.advance(1 / rate)
    assert handle.active
    world.advance(1 / rate)
    assert (handle.active, world.time) == (False, 1)


@pytest.mark.parametrize("rate", [60, 11, 165])
def test_time_does_not_drift(world, rate):
    for _ in range(rate * 100):
        world.advance(1 / rate)
    assert world.time == 100


def test_time_is_a_whole_count_of_flicks(world):
    world.advance(1.4 / 705_600_000)
    assert world.time == 1 / 705_600_000


def test_the_outcome_does_not_depend_on_the_step():
    def play(step):
        world = gas.World(trace=True)
        hero = world.spawn("hero", attributes=[Vitals])
        for name, period, op, amount in [("burn", 0.3, "add", -7), ("mend", 0.45, "multiply", 1.1)]:
            hero.apply(gas.Effect(name, 6, period, modifiers=[gas.Modifier(Vitals.health, op, amount)]))
        while world.time < 7:
            world.advance(step)
        return world.trace.events

    assert play(1 / 60) == play(0.7) == play(math.pi / 10) == play(7)


def test_a_paused_world_stands_still_and_then_goes_on(world, hero):
    handle = timer(hero, "wait", 3, [])
    world.advance(1)
    world.paused = True
    world.advance(1)
    assert (world.time, handle.remaining) == (1, 2)
    world.paused = False
    world.advance(1)
    assert handle.remaining == 1


def test_a_scale_stretches_each_step(world):
    world.advance(1)
    world.time_scale = 0.25
    world.advance(1)
    assert world.time == 1.25


def test_many_cancelled_timers_do_not_disturb_the_rest(world, hero):
    log = []
    handles = [timer(hero, str(number), 200 - number, log) for number in range(200)]
    for number, handle in enumerate(handles):
        if number % 10:
            hero.remove(handle)
    log.clear()
    world.advance(200)
    assert log == [(str(number), 200 - number) for number in range(190, -1, -10)]


def test_worlds_share_neither_time_nor_chance():
    flip = gas.Effect("flip", chance=0.5)
    heroes = [gas.World(seed=seed).spawn("hero") for seed in (1, 1, 2)]
    heroes[0].world.advance(5)
    first, same, other = zip(*([bool(hero.apply(flip)) for hero in heroes] for _ in range(40)), strict=True)
    assert first == same != other
    assert heroes[1].world.time == 0


def test_a_world_cannot_be_seeded_from_the_machine():
    with pytest.raises(gas.GasError, match="seed"):
        gas.World(seed=None)


@pytest.mark.parametrize("step", [-1, math.nan, math.inf, 1e308, "1", None])
def test_a_bad_step_is_refused(world, step):
    with pytest.raises(gas.UsageError):
        world.advance(step)
    assert world.time == 0


@pytest.mark.parametrize("scale", [-1, math.nan, math.inf, "2"])
def test_a_bad_scale_is_refused(world, scale):
    with pytest.raises(gas.UsageError):
        world.time_scale = scale
    assert world.time_scale == 1


def test_a_listener_cannot_advance_the_clock(world, hero):
    hero.on_tag("A", lambda count: world.advance(1))
    with pytest.raises(gas.UsageError, match="inside"):
        hero.add_tag("A")
    assert world.time == 0


def test_an_execution_cannot_advance_the_clock(world, hero):
    hero.apply(gas.Effect("warp", 1.5, 1, execute_on_apply=False, executions=[lambda _: world.advance(5)]))
    with pytest.raises(gas.UsageError, match="inside"):
        world.advance(2)


def test_an_untraced_world_says_how_to_get_a_trace():
    with pytest.raises(gas.UsageError, match="trace=True"):
        gas.World().trace.select()


def test_an_interrupt_costs_the_other_timers_of_its_moment_nothing(world):
    def interrupt():
        world.after(0, lambda: log.append("made meanwhile"))
        raise KeyboardInterrupt

    log = []
    world.after(1, lambda: log.append("before"))
    world.after(1, interrupt)
    world.after(1, lambda: log.append("after"))
    with pytest.raises(KeyboardInterrupt):
        world.advance(2)
    assert (log, world.time) == (["before"], 1)
    world.advance(0)
    assert log == ["before", "after", "made meanwhile"]


def test_a_timer_can_cancel_a_crowd_of_others_of_its_own_moment(world):
    log = []
    world.after(1, lambda: [alarm.cancel() for alarm in crowd[::2] + later])
    crowd = [world.after(1, lambda number=number: log.append(number)) for number in range(100)]
    later = [world.after(2 + number, lambda: log.append("cancelled")) for number in range(200)]
    world.after(3, lambda: log.append("kept"))
    world.advance(1000)
    assert log == [*range(1, 100, 2), "kept"]
