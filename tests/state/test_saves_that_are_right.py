"""A save holds causes, and running abilities neither double nor lose what they gave."""

import attrs
import pytest

import gas
from gas.net import Game


class Stats(gas.AttributeSet):
    health = gas.Attribute(50, max=100)
    mana = gas.Attribute(100, min=0, max=100)
    armor = gas.Attribute(0)
    power = gas.Attribute(0)
    arrows = gas.Replicated(3)


class Progress(gas.AttributeSet):
    experience = gas.Attribute(0)


def adds(name, *pairs, duration=gas.INFINITE, **settings):
    modifiers = [gas.Modifier(attribute, "add", magnitude) for attribute, magnitude in pairs]
    return gas.Effect(name, duration, modifiers=modifiers, **settings)


def flat(value):
    return gas.Curve({1: value, 9: value})


plate = adds("plate", (Stats.armor, 10))
mend = adds("mend", (Stats.health, 20), duration=None)


def reloaded(hero, *definitions, data=None, **settings):
    again = gas.World().spawn(hero.name)
    again.load(data or hero.save(), gas.Catalog(Stats, Progress, plate, *definitions, **settings))
    return again


@pytest.fixture
def hero(world):
    return world.spawn("hero", [Stats])


@pytest.mark.parametrize(("only", "survives"), [(None, True), ([Stats], False)])
def test_a_whole_save_from_before_a_life_span_calls_off_the_despawn(hero, only, survives):
    data = hero.save(only)
    hero.despawn(after=5)

    hero.load(data)
    hero.world.advance(6)

    assert hero.alive == survives


# Callbacks


@pytest.mark.parametrize("callback", ["on_start", "on_tick", "on_join", "a timer"])
def test_a_save_loads_in_a_games_callbacks(hero, callback):
    hero.apply(plate)
    data, loaded = hero.save(), []

    def load(world):
        if not loaded:
            loaded.append(world.spawn("hero"))
            loaded[0].load(data)

    callbacks = {"on_join": lambda player: player.spawn()}
    if callback == "a timer":
        callbacks["on_start"] = lambda server: server.world.after(0, lambda: load(server.world))
    elif callback == "on_join":
        callbacks["on_join"] = lambda player: (player.spawn(), load(player.world))
    else:
        callbacks[callback] = lambda server: load(server.world)
    lab = gas.Lab(game=Game(gas.Catalog(Stats, plate), **callbacks))
    alice = lab.join("alice")

    assert [it[Stats.armor] for it in alice.world.actors if it.name == "hero"] == [10]


# Passives

FIRST_STEPS = {
    "a lasting effect": lambda self: self.owner.apply(plate),
    "an instant effect": lambda self: self.owner.apply(adds("drill", (Stats.armor, 10), duration=None)),
    "a base": lambda self: self.owner.add_base(Stats.armor, 10),
    "a held effect": lambda self: self.hold(plate),
    "a held effect's follow-up": lambda self: self.hold(gas.Effect("stance", gas.INFINITE, on_apply=[plate])),
    "a set": lambda self: self.owner.give_set(gas.AbilitySet(effects=[plate])),
}


@pytest.mark.parametrize("step", FIRST_STEPS)
@pytest.mark.parametrize("in_place", [False, True])
def test_what_a_passive_did_as_it_began_is_not_done_again(hero, step, in_place):
    class Tough(gas.Ability):
        passive = True
        blocked_tags = "State.Stunned"
        cost = adds("upkeep", (Stats.mana, -10), duration=None)
        cooldown = gas.Effect("rest", 60, granted_tags="Cooldown.Tough")

        async def activate(self):
            self.commit()
            FIRST_STEPS[step](self)
            self.owner.add_tag("Tough")
            self.owner.add_tag("Tough.Here", replicate=False)
            await self.wait_event("Event.Never")

    hero.give(Tough)
    hero.add_tag("State.Stunned")
    for _ in range(3):
        hero = hero.load(hero.save()) or hero if in_place else reloaded(hero, Tough)
        assert (hero[Stats.armor], hero[Stats.mana], hero.tag_count("Tough")) == (10, 90, 2)
        assert hero.is_active(Tough)


def test_a_passive_gets_its_handles_back_and_its_later_steps_count(hero):
    class Tough(gas.Ability):
        passive = True

        async def activate(self):
            handle = self.owner.apply(plate)
            given = self.owner.give_set(gas.AbilitySet(effects=[might]))
            await self.wait_event("Event.Tired")
            self.owner.remove(handle)
            self.owner.revoke(given)

    might = adds("might", (Stats.power, 5))
    hero.give(Tough)
    hero = reloaded(hero, Tough, might)
    assert (hero[Stats.armor], hero[Stats.power]) == (10, 5)
    hero.send_event("Event.Tired")
    assert (hero[Stats.armor], hero[Stats.power]) == (0, 0)


def test_a_passive_that_had_yet_to_start_does_all_its_steps(hero):
    class Tough(gas.Ability):
        passive = True
        required_tags = "Ready"

        async def activate(self):
            self.owner.apply(plate)
            await self.wait_event("Event.Never")

    hero.give(Tough)
    hero = reloaded(hero, Tough)
    hero.add_tag("Ready")
    assert hero[Stats.armor] == 10


def test_a_version_1_save_does_not_double_a_passives_bonus(hero):
    class Tough(gas.Ability):
        passive = True

        async def activate(self):
            self.owner.apply(plate)
            await self.wait_event("Event.Never")

    hero.give(Tough)
    data = hero.save()
    hero = reloaded(hero, Tough, data=data[:9] + b"\x01" + data[10:])  # the version is outside the checksum
    assert (hero[Stats.armor], hero.is_active(Tough)) == (10, True)


# Casts


class Heal(gas.Ability):
    cost = adds("heal cost", (Stats.mana, -30), duration=None)
    cooldown = gas.Effect("heal cooldown", 8, granted_tags="Cooldown.Heal")

    async def activate(self):
        self.commit()
        self.hold("State.Casting")
        self.cue("Cue.Casting")
        await self.wait(1)
        self.owner.apply(mend)
        await self.wait(1)


@attrs.frozen
class Arrow(gas.Cost):
    def can_pay(self, ability):
        return ability.owner[Stats.arrows] > 0

    def pay(self, ability):
        ability.owner.set(Stats.arrows, ability.owner[Stats.arrows] - 1)


class DearHeal(Heal):
    cost = (gas.Effect("half of all", modifiers=[gas.Modifier(Stats.mana, "multiply", 0.5)]), Arrow())


@pytest.mark.parametrize("ability", [Heal, DearHeal])
def test_a_cast_that_has_yet_to_land_is_given_back(hero, ability):
    hero.give(ability)
    hero.activate(ability)
    hero.world.advance(0.5)
    paid = hero[Stats.mana]

    again = reloaded(hero, ability)
    again.world.advance(2)

    assert (again[Stats.health], again[Stats.mana], again[Stats.arrows], again.tags) == (50, 100, 3, ())
    assert (hero[Stats.mana], hero.cooldown(ability)) == (paid, 7.5)


@pytest.mark.parametrize("ability", [Heal, DearHeal])
def test_a_cast_that_has_landed_stays_paid_for(hero, ability):
    hero.give(ability)
    hero.activate(ability)
    hero.world.advance(1.5)
    again = reloaded(hero, ability)
    assert (again[Stats.health], again[Stats.mana], again.cooldown(ability)) == (70, hero[Stats.mana], 6.5)


@pytest.mark.parametrize(
    "deliver",
    [
        lambda self: self.hold(plate),
        lambda self: self.hold_on([self.owner], plate),
        lambda self: self.owner.world.spawn("pet"),
        lambda self: self.owner.add_base(Stats.power, 1),
        lambda self: self.owner.remove(plate),
        lambda self: self.owner.send_event("Event.Shout"),
        lambda self: self.owner.world.after(0.1, lambda: self.owner.apply(mend)),
    ],
)
@pytest.mark.parametrize("pays_first", [True, False])
def test_any_change_to_the_game_is_a_delivery(hero, deliver, pays_first):
    class Cast(Heal):
        async def activate(self):
            for step in (Cast.commit, deliver)[:: 1 if pays_first else -1]:
                step(self)
            await self.wait(1)

    hero.give(Cast)
    hero.activate(Cast)
    hero.world.advance(0.5)
    again = reloaded(hero, Cast)
    assert (again[Stats.mana], again.cooldown(Cast)) == (70, 7.5)


# Retuning


def stats(actor):
    return actor[Stats.power], actor[Stats.armor]


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ([(Stats.power, flat(20)), (Stats.armor, flat(3))], (20, 3)),
        ([(Stats.armor, flat(3)), (Stats.power, flat(10))], (10, 3)),
        ([(Stats.armor, flat(1)), (Stats.power, flat(10)), (Stats.armor, flat(3))], (10, 4)),
        ([(Stats.armor, 7)], (0, 7)),
        ([(Stats.armor, lambda inputs: inputs.level * 2)], (0, 6)),
        ([(Stats.armor, gas.FromAttribute(Stats.health, "target", snapshot=True))], (0, 50)),
        ([(Stats.armor, gas.FromAttribute(Stats.health))], (0, 50)),
    ],
)
@pytest.mark.parametrize("version", [1, 2])
def test_values_follow_the_present_definition(hero, now, expected, version):
    hero.apply(adds("buff", (Stats.power, flat(10)), (Stats.armor, flat(3)), duration=5), level=3)
    hero.world.advance(1)
    data = hero.save()
    again = reloaded(
        hero, buff := adds("buff", *now, duration=9), data=data[:9] + bytes([version]) + data[10:]
    )
    assert (stats(again), again.remaining(buff)) == (expected, 4)


def test_snapshots_given_values_and_rolls_stay_as_saved(hero):
    def buff(factor, order):
        pairs = [
            (Stats.power, gas.FromAttribute(Stats.mana, snapshot=True, coefficient=factor)),
            (Stats.armor, gas.SetByCaller("armor", coefficient=factor)),
            (Stats.health, lambda inputs: inputs.random.random()),
        ]
        return adds("buff", *pairs[::order])

    hero.apply(buff(1, 1), set_by_caller={"armor": 4})
    hero.set_base(Stats.mana, 1)
    again = reloaded(hero, buff(2, -1))
    assert (stats(again), again[Stats.health]) == ((200, 8), hero[Stats.health])


def test_a_modifier_whose_source_tags_failed_stays_off_in_its_new_place(hero):
    modifiers = [
        gas.Modifier(Stats.power, "add", 1, source_tags="Angry"),
        gas.Modifier(Stats.armor, "add", 2),
    ]
    hero.apply(gas.Effect("buff", 5, modifiers=modifiers))
    assert stats(reloaded(hero, gas.Effect("buff", 5, modifiers=modifiers[::-1]))) == (0, 2)


@pytest.mark.parametrize(("was", "now", "power"), [(None, 1, 4), (1, None, 2), (10, 1, 4), (1, 10, 2)])
def test_a_period_follows_the_present_definition(hero, was, now, power):
    def buff(period):
        return adds(
            "buff", (Stats.power, 2), period=period, **({"execute_on_apply": False} if period else {})
        )

    hero.apply(buff(was))
    again = reloaded(hero, buff(now))
    again.world.advance(2)
    assert again[Stats.power] == power


def test_a_source_that_is_not_in_the_world_keeps_its_last_values(world, hero):
    burst = adds("burst", (Stats.armor, gas.FromAttribute(Stats.power, snapshot=True)), duration=None)
    drain = (
        Stats.health,
        lambda inputs: -inputs.source[Stats.power] if inputs.source.has_attributes(Stats) else 0,
    )
    curse = adds("curse", drain, duration=2, period=1, execute_on_apply=False, on_expire=[burst])
    hero.apply(curse, source=world.spawn("witch", [Stats(power=7)]))

    again = reloaded(reloaded(hero, curse), curse)
    again.world.advance(2)

    assert (again[Stats.health], again[Stats.armor]) == (36, 7)


# Renaming and dropping


class Virtues(gas.AttributeSet):
    health = gas.Attribute(50)
    energy = gas.Attribute(100)
    armor = gas.Attribute(0)


class Mend(gas.Ability):
    pass


def test_definitions_can_be_renamed_and_dropped(hero):
    hero.add_attributes(Progress)
    hero.give(Heal, level=4)
    hero.set_base(Stats.mana, 12)
    hero.apply(adds("ward", (Stats.armor, gas.FromAttribute(Stats.mana, snapshot=True))))
    hero.apply(gas.Effect("gift", 5, granted_abilities=[DearHeal]))
    hero.set_base(Stats.mana, 13)
    shield = adds("shield", (Virtues.armor, gas.FromAttribute(Virtues.energy, snapshot=True)))
    renamed = {"Stats": Virtues, "Stats.mana": Virtues.energy, "ward": "wall", "wall": shield, "Heal": Mend}
    dropped = dict.fromkeys(["Stats.power", "Stats.arrows", "Progress", "gift", "DearHeal"])

    again = gas.World().spawn("hero")
    again.load(hero.save(), gas.Catalog(gas.Catalog(renamed=renamed | dropped)))

    assert (again[Virtues.energy], again[Virtues.armor], again.abilities) == (13, 12, (Mend,))
    assert ([it.effect for it in again.effects()], len(again.attribute_sets)) == ([shield], 1)


def test_renames_in_a_circle_are_an_unknown_name(hero):
    hero.apply(gas.Effect("a", 5))
    with pytest.raises(gas.DataError, match="unknown effect"):
        reloaded(hero, renamed={"a": "b", "b": "a"})


# Progress alone


def test_progress_alone_is_saved_and_the_rest_is_left_as_it_is(world, hero):
    curse = adds("curse", (Stats.power, -1))
    hero.add_attributes(Progress(experience=70))
    hero.set_base(Stats.health, 1)
    hero.set_base(Stats.power, 9)
    for effect in (plate, adds("burn", (Stats.health, -1), period=1)):
        hero.apply(effect)
    for tag in ("Unlocked.Gate", "State.Wet"):
        hero.add_tag(tag)
    hero.give(Heal)
    hero.give(DearHeal)
    data = hero.save(only=[Progress, Stats.power, plate, curse, Heal, "Unlocked"])

    fresh = world.spawn("fresh", [Stats(mana=5)], [Mend])
    fresh.apply(curse)
    fresh.apply(glow := gas.Effect("glow", 5))
    for tag in ("Unlocked.Cellar", "State.Dry"):
        fresh.add_tag(tag)
    fresh.load(data, gas.Catalog(Stats, Progress, plate, curse, Heal))

    assert (fresh[Progress.experience], fresh[Stats.health], fresh[Stats.mana], stats(fresh)) == (
        70,
        50,
        5,
        (9, 10),
    )
    assert (fresh.tags, fresh.abilities) == (("State.Dry", "Unlocked.Gate"), (Mend, Heal))
    assert fresh.remaining(glow) == 5


@pytest.mark.parametrize("only", ["Unlocked", [3], Progress, [int]])
def test_only_takes_a_list_of_definitions_and_tags(hero, only):
    with pytest.raises(gas.UsageError, match="`only` takes"):
        hero.save(only=only)


@pytest.mark.parametrize("also", ["by itself", "by another set", None])
def test_after_a_load_a_set_takes_back_only_its_own_share_of_an_ability(also):
    class Kick(gas.Ability):
        async def activate(self):
            pass

    hero = gas.World().spawn("hero", abilities=[Kick] if also == "by itself" else [])
    if also == "by another set":
        hero.give_set(gas.AbilitySet(abilities=[Kick]))
    given = hero.give_set(gas.AbilitySet(abilities=[Kick]))
    for _ in range(2):
        hero.load(hero.save())
    hero.revoke(given)
    assert (Kick in hero.abilities) == (also is not None)


@pytest.mark.parametrize("price", ["cost", "cooldown"])
def test_what_a_restarted_passive_activates_is_never_free(price):
    slams = []

    class Slam(gas.Ability):
        cost = adds("slam cost", (Stats.mana, -100), duration=None) if price == "cost" else None
        cooldown = gas.Effect("rest", 9, granted_tags="Cooldown.Slam") if price == "cooldown" else None

        async def activate(self):
            self.commit()
            await self.wait(1)
            slams.append(self.owner.world.time)

    class Hunt(gas.Ability):
        passive = True

        async def activate(self):
            while True:
                self.owner.activate(Slam)
                await self.wait(0.25)

    world = gas.World(catalog=gas.Catalog(Stats, Slam, Hunt))
    world.spawn("boss", [Stats], [Slam, Hunt])
    world.advance(0.5)
    world.load(world.save())
    world.advance(5)
    assert slams == [1.75]
