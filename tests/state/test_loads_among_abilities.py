"""Loads that meet passives, triggers, held effects and other actors."""

import gas
from tests.game import Vitals, change, history


def test_a_load_keeps_health_above_the_plain_maximum_that_a_passive_raises():
    vigour = change(Vitals.max_health, 50, name="vigour", duration=gas.INFINITE)

    class Tough(gas.Ability):
        passive = True

        async def activate(self):
            self.hold(vigour)
            await self.wait(gas.INFINITE)

    hero = gas.World().spawn("hero", [Vitals], [Tough])
    hero.set_base(Vitals.health, 150)
    hero.load(hero.save())
    assert (hero[Vitals.health], hero[Vitals.max_health]) == (150, 150)


def test_a_live_capture_follows_a_source_that_is_loaded_after_its_target():
    bond = gas.Effect(
        "bond", gas.INFINITE, modifiers=[gas.Modifier(Vitals.speed, "add", gas.FromAttribute(Vitals.mana))]
    )
    world = gas.World()
    hero, witch = world.spawn("hero", [Vitals]), world.spawn("witch", [Vitals])
    hero.apply(bond, source=witch)
    saves = hero.save(), witch.save()

    later = gas.World()
    hero, witch = later.spawn("hero"), later.spawn("witch")
    for actor, data in zip((hero, witch), saves, strict=True):
        actor.load(data, gas.Catalog(Vitals, bond))
    witch.set_base(Vitals.mana, 10)
    assert hero[Vitals.speed] == 510


def test_a_held_trigger_that_has_finished_does_not_run_again_after_a_load():
    class Shiver(gas.Ability):
        triggers = gas.Trigger("State.Wet", "held")
        cost = change(Vitals.mana, -10, name="shiver")

    hero = gas.World().spawn("hero", [Vitals], [Shiver])
    hero.add_tag("State.Wet")
    hero.load(hero.save())
    assert hero[Vitals.mana] == 90


def test_a_load_sets_off_nothing_that_a_running_ability_held():
    boom = change(Vitals.health, -100, name="boom", cues="Cue.Boom")
    fuse = gas.Effect("fuse", duration=9, on_remove=[boom])

    class Carry(gas.Ability):
        async def activate(self):
            self.hold(fuse)
            await self.wait(5)

    world = gas.World(trace=True)
    hero = world.spawn("hero", [Vitals], [Carry])
    data = hero.save()
    hero.activate(Carry)
    health = history(hero, Vitals.health)
    hero.load(data)
    assert (health, world.trace.select(kind="cue.execute")) == ([], [])


def test_a_held_trigger_whose_tag_a_passive_gives_again_after_a_load_starts():
    glow = gas.Effect("glow", duration=1, granted_tags="State.Glowing")

    class Pulse(gas.Ability):
        passive = True

        async def activate(self):
            self.hold(glow)
            await self.wait(gas.INFINITE)

    class Shine(gas.Ability):
        triggers = gas.Trigger("State.Glowing", "held")

        async def activate(self):
            await self.wait(gas.INFINITE)

    world = gas.World()
    hero = world.spawn("hero", abilities=[Pulse, Shine])
    world.advance(2)
    hero.load(hero.save())
    assert hero.is_active(Shine)
