"""What an actor's save does about timers, and what it keeps of an effect's source."""

import functools

import pytest

import gas


class Stats(gas.AttributeSet):
    health = gas.Attribute(100)
    power = gas.Attribute(10)


class Bomb(gas.Ability):
    async def activate(self):
        self.owner.world.after(1, lambda: self.owner.add_base(Stats.health, -50))


TIMERS = {
    "an ability's": lambda hero: hero.activate(Bomb),
    "a closure": lambda hero: hero.world.after(1, lambda: hero.add_tag("Late")),
    "a default": lambda hero: hero.world.after(1, lambda it=hero: it.add_tag("Late")),
    "a method": lambda hero: hero.world.after(1, hero.despawn),
    "a partial": lambda hero: hero.world.after(1, functools.partial(hero.add_tag, "Late")),
}


@pytest.mark.parametrize("timer", TIMERS)
def test_a_pending_timer_is_reported_by_the_save_of_its_own_actor_alone(timer, caplog):
    world, unsaved = gas.World(), []
    hero, other = (world.spawn(name, [Stats], [Bomb]) for name in ("hero", "other"))
    TIMERS[timer](hero)
    assert hero.save() == hero.save(on_unsaved=unsaved.append)
    hero.save(only=[Stats])
    other.save()
    (timer,) = unsaved
    assert timer.endswith("due in 1 s")
    assert caplog.messages == [f"the save of 'hero' leaves out {timer}"]


def test_a_load_ends_the_timers_that_the_actors_abilities_have_started_since():
    world = gas.World()
    hero, other = (world.spawn(name, [Stats], [Bomb]) for name in ("hero", "other"))
    data = hero.save()
    hero.activate(Bomb)
    other.activate(Bomb)
    hero.load(data)
    world.advance(2)
    assert (hero[Stats.health], other[Stats.health]) == (100, 50)


rage = gas.Effect(
    "rage",
    60,
    tags="Buff.Rage",
    granted_tags="State.Angry",
    stacking=gas.Stacking(),
    modifiers=[gas.Modifier(Stats.power, "add", 3)],
)
ward = gas.Effect("ward", gas.INFINITE, immune_to_source="Undead")


def harm(amount, **settings):
    return gas.Modifier(Stats.health, "add", amount, **settings)


def periodic(read):
    return {"period": 1, "modifiers": [harm(lambda inputs: -read(inputs.source))]}


def afterwards(modifier):
    return {"on_expire": [gas.Effect("burst", modifiers=[modifier])]}


CURSES = {
    "a tag": periodic(lambda source: 5 * source.has_tag("Undead") + source.tag_count("State")),
    "an effect": periodic(lambda source: source.stacks("Buff") + (source.remaining("Buff") > 30)),
    "a field": periodic(lambda source: len(source[gas.Team.side])),
    "a modifier's source_tags": afterwards(harm(-7, source_tags="State.Angry")),
    "a capture's effects": afterwards(harm(gas.FromAttribute(Stats.power, effects="Buff", coefficient=-1))),
    "an immunity": afterwards(harm(-9)),
}


@pytest.mark.parametrize("reads", CURSES)
@pytest.mark.parametrize("source", ["left behind", "despawned", "despawned in a whole world"])
def test_an_effect_whose_source_is_absent_goes_on_as_it_would_have(reads, source):
    curse, world = gas.Effect("curse", 3, **CURSES[reads]), gas.World()
    hero, lich = world.spawn("hero", [Stats]), world.spawn("lich", [Stats, gas.Team(side="red")])
    lich.add_tag("Undead")
    lich.apply(rage)
    lich.apply(rage)
    hero.apply(curse, source=lich)
    if reads == "an immunity":
        hero.apply(ward)
    if source != "left behind":
        lich.despawn()
    loaded, catalog = hero, gas.Catalog(Stats, curse, ward)  # it can do without the source's own effects
    for _ in range(2):
        later = gas.World()
        if source == "despawned in a whole world":
            later.load(loaded.world.save(), catalog)
        else:
            later.spawn("hero").load(loaded.save(), catalog)
        (loaded,) = later.actors
    for each in (world, later):
        each.advance(4)
    assert loaded[Stats.health] == hero[Stats.health]
