"""A whole world in a save."""

import random

import pytest

import gas


class Stats(gas.AttributeSet):
    most = gas.Attribute(100)
    health = gas.Attribute(100, min=0, max=most)
    power = gas.Attribute(10)
    armor = gas.Attribute(0)
    friend = gas.Replicated(None)


def change(name, attribute, op, magnitude, duration=None, **settings):
    return gas.Effect(name, duration, modifiers=[gas.Modifier(attribute, op, magnitude)], **settings)


burst = change("burst", Stats.health, "add", gas.FromAttribute(Stats.power, snapshot=True, coefficient=-0.5))
plate = change("plate", Stats.armor, "add", 10, gas.INFINITE)
vigour = change("vigour", Stats.most, "add", 50, gas.INFINITE)
EFFECTS = [
    burst,
    change("heal", Stats.health, "add", 40),
    change("burn", Stats.health, "add", gas.FromAttribute(Stats.power, coefficient=-0.1), 3, period=0.5),
    change("halve", Stats.health, "multiply", 0.5, 2, period=0.5, execute_on_apply=False),
    change("gamble", Stats.health, "add", lambda inputs: inputs.random.uniform(-5, 5), 4, period=0.25),
    change("luck", Stats.armor, "add", lambda inputs: inputs.random.random(), 3, chance=0.7),
    change("ward", Stats.armor, "add", gas.FromAttribute(Stats.power), 3, on_expire=[burst]),
    change(
        "rage", Stats.power, "add", gas.Curve({1: 1, 5: 9}), 1, stacking=gas.Stacking(limit=3, expiry="one")
    ),
    change("focus", Stats.power, "multiply", 2, 4, active_if=gas.none_of("State.Stunned")),
    change("bulk", Stats.most, "add", gas.FromAttribute(Stats.armor, "target"), 2),
    gas.Effect("stun", 0.75, granted_tags="State.Stunned"),
]


class Summoner(gas.Ability):
    passive = True

    async def activate(self):
        pet = self.owner.world.spawn("pet", [Stats])
        pet.apply(plate)
        self.owner.add_base(Stats.power, self.random.randrange(5))
        self.hold(vigour)
        async for _ in self.wait_event("Event.Feed"):
            pet.add_base(Stats.power, 1)


class Strike(gas.Ability):
    cooldown = gas.Effect("strike cooldown", 1, granted_tags="Cooldown.Strike")

    async def activate(self):
        self.commit()
        (self.owner[Stats.friend] or self.owner).apply(burst)


CATALOG = gas.Catalog(Stats, plate, vigour, Summoner, Strike, *EFFECTS)


def play(world, dice):
    actors = world.actors
    one, other = (dice.choice(actors), dice.choice(actors)) if actors else (None, None)
    match dice.randrange(12) if actors else 0:
        case 0:
            world.spawn(dice.choice(["imp", "orc"]), [Stats], dice.choice([[Strike], [Strike, Summoner]]))
        case 1:
            one.despawn(after=dice.choice([None, 0.5, 2]))
        case 2:
            one.set(Stats.friend, other)
        case 3:
            one.activate(Strike)
        case 4:
            one.send_event("Event.Feed")
        case _:
            one.apply(dice.choice(EFFECTS), source=other, level=dice.randint(1, 5))
    world.advance(dice.choice([0, 0.25, 0.25, 1 / 11]))


def picture(world):
    def who(actor):
        return actor and (actor.name, actor.alive and actor.id)

    actors = [
        (
            who(it),
            who(it[Stats.friend]),
            [round(it[value], 9) for value in (Stats.most, Stats.health, Stats.power, Stats.armor)],
            it.tags,
            it.abilities,
            sorted(
                (e.effect.name, e.stacks, e.inhibited, e.remaining, repr(who(e.source))) for e in it.effects()
            ),
        )
        for it in world.actors
    ]
    return world.time, world.random.getstate(), actors


@pytest.mark.parametrize("seed", range(30))
def test_a_world_that_is_saved_and_loaded_at_any_step_goes_on_as_its_twin(seed):
    twin, world, when = gas.World(seed), gas.World(seed), random.Random(seed)
    dice = [random.Random(seed), random.Random(seed)]
    for step in range(80):
        play(twin, dice[0])
        play(world, dice[1])
        if when.random() < 0.3:
            data = world.save()
            if when.random() < 0.5:
                world = gas.World()
            for _ in range(when.randrange(6)):  # a game that is given up for the save
                play(world, when)
            world.load(data, CATALOG)
        assert picture(world) == picture(twin), step


def test_listeners_hear_of_new_actors_and_what_they_write_is_not_given_twice():
    world, heard = gas.World(), []
    world.on_spawn(lambda actor: (heard.append((actor.name, actor[Stats.armor])), actor.apply(plate)))
    world.on_despawn(lambda actor: heard.append(actor.name))
    hero, orc = world.spawn("hero", [Stats]), world.spawn("orc", [Stats])
    data = world.save()
    orc.despawn()
    world.spawn("imp", [Stats])
    hero.set_base(Stats.health, 1)
    hero.on_change(Stats.health, lambda old, new: heard.append(new))
    heard.clear()

    world.load(data, CATALOG)

    assert heard == ["imp", ("orc", 10), 100]
    assert (world.actors[0], world.actors[1][Stats.armor]) == (hero, 10)


def test_what_listeners_do_as_the_old_game_ends_does_not_outlast_the_load():
    world = gas.World()
    hero = world.spawn("hero", [Stats])
    data = world.save()
    world.spawn("orc")
    world.on_despawn(lambda actor: actor.name == "orc" and (world.spawn("loot"), hero.despawn()))
    world.load(data, CATALOG)
    assert [(it.name, it[Stats.health]) for it in world.actors] == [("hero", 100)]


def test_what_cannot_be_saved_is_reported():
    class Channel(gas.Ability):
        async def activate(self):
            await self.wait(9)

    def explode():
        pass

    world, unsaved = gas.World(), []
    world.spawn("hero", abilities=[Channel]).activate(Channel)
    world.after(3, explode)

    with pytest.raises(gas.UsageError, match=r"cannot hold the timer .*explode, due in 3 s"):
        world.save()
    world.save(on_unsaved=unsaved.append)

    assert unsaved == ["the timer explode, due in 3 s", "the rest of hero's Channel"]


def test_a_save_from_a_timer_has_the_timers_of_that_very_moment():
    world, saves = gas.World(), []
    world.after(1, lambda: saves.append(world.save()))
    world.spawn("imp").despawn(after=1)
    world.advance(2)
    world.load(saves[0])
    assert (world.time, len(world.actors)) == (1, 1)
    world.advance(0)
    assert world.actors == ()


def test_a_load_ends_the_timers_of_abilities_and_keeps_the_programs_own():
    class Bomb(gas.Ability):
        async def activate(self):
            self.owner.world.after(1, lambda: rang.append("bomb"))

    world, rang = gas.World(), []
    hero = world.spawn("hero", abilities=[Bomb])
    data = world.save()
    world.advance(10)
    hero.activate(Bomb)
    world.after(1, lambda: rang.append(world.time))
    world.load(data)
    world.advance(2)
    assert rang == [1]


def test_a_refused_load_changes_nothing():
    world = gas.World()
    one, other = world.spawn("one", [Stats]), world.spawn("other", [Stats])
    one.apply(change("tie", Stats.power, "add", 1, 5), source=other)
    other.apply(change("knot", Stats.power, "add", gas.FromAttribute(Stats.power), 5), source=one)
    data, knot = world.save(), other.effects()[0].effect
    circle = change("tie", Stats.power, "add", gas.FromAttribute(Stats.power), 5)
    world.advance(1)
    before = picture(world)

    for bad, catalog, cause in [
        (data[:-1], CATALOG, "checksum"),
        (one.save(), CATALOG, "one actor's"),
        (data, CATALOG, "unknown effect 'tie'"),
        (data, gas.Catalog(Stats, circle, knot), "does not fit"),
    ]:
        with pytest.raises(gas.DataError, match=cause):
            world.load(bad, catalog)
        assert picture(world) == before
    with pytest.raises(gas.DataError, match="a whole world's"):
        one.load(data)


def test_a_server_can_save_its_world_and_cannot_replace_it():
    lab = gas.Lab()
    alice = lab.join("alice", [Stats], [Strike])
    alice.client.activate(Strike)
    lab.settle()
    data, world = lab.server.world.save(), gas.World()
    world.load(data, CATALOG)
    assert world.actors[0].cooldown(Strike) == alice.server.cooldown(Strike) > 0
    with pytest.raises(gas.UsageError, match="cannot be replaced"):
        lab.server.world.load(data)
