import pytest

import gas
from attributes import Mobility
from examples.scenarios.locomotion import course
from gas.scene import InVolume, Levels, Scene
from tests.scene.grounds import alone, box, corrections, join, level

slow = gas.Modifier(Mobility.move_speed, "multiply", 0.75)
tar = gas.Effect("tar", duration=gas.INFINITE, modifiers=[slow], stacking=gas.Stacking(limit=1))
sting = gas.Effect("sting", modifiers=[gas.Modifier(Mobility.max_stamina, "add", -10)])


def zones(*effects):
    text = "".join(
        box((400 + 200 * number, 0, 50), (400, 400, 100), "volume", name=f"zone {number}", **effect)
        for number, effect in enumerate({"effect": it} if it else {} for it in effects)
    )
    return Levels(level(text), uses=[course.mud, tar, sting])


def speeds_across(hero):
    speeds = []
    hero.on_change(Mobility.move_speed, lambda old, new: speeds.append(new))
    hero.steer(forward=1)
    hero.world.advance(4)
    return speeds


@pytest.mark.parametrize(
    ("effects", "speeds"),
    [(["mud"], [300, 600]), (["mud", "tar"], [300, 150, 450, 600]), (["tar", "tar"], [450, 600])],
)
def test_an_endless_effect_lasts_while_she_is_in_any_volume_that_has_it(effects, speeds):
    assert speeds_across(alone("west", zones(*effects))[0]) == speeds


def test_an_instant_effect_is_applied_once_on_entry():
    hero, _ = alone("west", zones("sting"))
    speeds_across(hero)
    assert hero[Mobility.max_stamina] == 90


def test_leaving_takes_only_what_the_volume_gave():
    hero, _ = alone("west", zones("tar", "mud"))
    hero.apply(course.mud)
    hero.remove(tar)
    hero.apply(
        gas.Effect(
            "antidote", duration=gas.INFINITE, modifiers=[gas.Modifier(Mobility.move_speed, "override", 600)]
        )
    )
    speeds_across(hero)
    assert hero.stacks(course.mud) == 1


def test_a_teleport_out_of_a_volume_leaves_it():
    hero, pawn = alone("west", zones("mud"))
    for x, speed in ((400, 300), (3000, 600)):
        pawn.teleport((x, 0, 0))
        hero.world.advance(0.1)
        assert hero[Mobility.move_speed] == speed


def test_an_ability_waits_for_an_overlap_and_hears_it_once_on_each_side():
    class Race(gas.Ability):
        async def activate(self):
            first = await self.wait_overlap()
            self.cue("Cue.Start", surface=first)
            await self.wait_overlap("zone 1", leaving=True)
            self.cue("Cue.Finish", magnitude=round(self.time * 60))

    lab = gas.Lab(rtt=0.2, space=zones(None, None))
    alice = join(lab, start="west", abilities=[Race])
    alice.client.activate(Race)
    alice.client.steer(forward=1)
    lab.run(2.5)
    hers, servers = (lab.trace.select(machine=it, kind="cue.execute") for it in ("alice", "server"))
    assert [(it.name, it.predicted) for it in hers] == [("Cue.Start", True), ("Cue.Finish", True)]
    assert [it.detail for it in hers] == [it.detail for it in servers]
    assert hers[1].time - hers[0].time == pytest.approx(1, abs=0.02)
    assert corrections(alice) == 0
    assert lab.check() == []


@pytest.mark.parametrize("start", range(0, 20, 4))
def test_a_volume_thinner_than_a_stride_is_not_missed(start):
    text = box((500 + start, 0, 50), (1, 400, 100), "volume", name="wire", effect="sting")
    hero, _ = alone("west", Levels(level(text), uses=[sting], tick_rate=30))
    speeds_across(hero)
    assert hero[Mobility.max_stamina] == 90


def test_a_restart_on_entering_one_volume_leaves_nothing_of_another():
    text = "".join(
        box((400, 0, 50), (200, 400, 100), "volume", name=name, **more)
        for name, more in (("portal", {}), ("mud", {"effect": "mud"}))
    )
    hero, pawn = alone("west", Levels(level(text), uses=[course.mud]))
    hero.on_event("Event.Overlap.Enter", lambda event: Scene.of(hero).restart(hero, (3000, 0, 0)))
    hero.steer(forward=1)
    hero.world.advance(1)
    assert (pawn.actor.alive, hero[Mobility.move_speed], hero.tags) == (False, 600, ("Movement.Moving",))


def test_an_effect_does_not_double_when_the_servers_pawn_entered_first():
    lab = gas.Lab(rtt=0.2, space=zones("mud"))
    alice = join(lab, start="west")
    speeds = []
    alice.client.on_change(Mobility.move_speed, lambda old, new: speeds.append(new))
    alice.client.steer(forward=1)
    lab.run(0.4)
    alice.server.apply(course.mud, context=InVolume(volume="zone 0"))  # as its entry would
    lab.run(0.6)
    assert min(speeds) == 300


def test_leaving_one_of_two_volumes_keeps_the_single_stack_that_both_give():
    hero, pawn = alone("west", zones("tar", "tar"))
    for x, stacks in ((500, 1), (750, 1), (3000, 0)):
        pawn.teleport((x, 0, 0))
        hero.world.advance(0.1)
        assert hero.stacks(tar) == stacks
