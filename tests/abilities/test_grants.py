import attrs
import pytest

import gas
from tests.abilities.games import Vitals, spend


class Channel(gas.Ability):
    input = "channel"
    owned_tags = "State.Channelling"

    async def activate(self):
        await self.wait(gas.INFINITE)


class Jab(gas.Ability):
    input = "jab"
    cost = spend(10)


@attrs.frozen
class Weapon:
    name: str


class Shield(gas.AttributeSet):
    shield = gas.Attribute(50)


plate = gas.Effect("plate", duration=gas.INFINITE, modifiers=[gas.Modifier(Vitals.armor, "add", 10)])
knight = gas.AbilitySet(attributes=[Shield], effects=[plate], abilities=[Channel])


def test_an_ability_is_granted_with_a_level_an_input_and_a_source(game):
    class Fire(gas.Ability):
        input = "fire"

        async def activate(self):
            game.note(self, (self.level, self.source_as(Weapon)))

    hero = game.start()
    game.server.give(Fire, level=3, input="alt fire", source=Weapon("rifle"))
    game.settle()
    hero.press("fire")
    assert game.notes == []
    hero.press("alt fire")
    assert game.notes == [(3, Weapon("rifle"))]


def test_each_source_has_a_grant_of_its_own(game):
    class Fire(gas.Ability):
        async def activate(self):
            game.note(self, self.source.name)

    hero = game.start()
    game.server.give(Fire, source=Weapon("rifle"))
    game.server.give(Fire, source=Weapon("pistol"))
    game.settle()
    hero.activate(Fire, source=Weapon("pistol"))
    game.settle()
    game.server.revoke(Fire, source=Weapon("pistol"))
    game.settle()
    assert hero.activate(Fire, source=Weapon("pistol")).reason == "not_granted"
    hero.activate(Fire)
    assert game.notes == ["pistol", "rifle"]


def test_reading_the_source_as_another_type_is_an_error(alone):
    class Fire(gas.Ability):
        async def activate(self):
            self.source_as(Weapon)

    with pytest.raises(gas.UsageError, match="Weapon"):
        alone.start(Fire).activate(Fire)


@pytest.mark.parametrize("thing", [gas.Ability, Vitals, "Jab", None])
def test_only_an_ability_can_be_given(alone, thing):
    with pytest.raises(gas.UsageError):
        alone.start().give(thing)


@pytest.mark.parametrize("arguments", [{"level": float("nan")}, {"level": "3"}, {"input": 3}])
def test_a_grant_with_a_bad_argument_grants_nothing(alone, arguments):
    hero = alone.start()
    with pytest.raises(gas.UsageError):
        hero.give(Jab, **arguments)
    assert hero.abilities == ()


def test_a_client_cannot_give_or_revoke(client):
    hero = client.start(Jab)
    assert not hero.give(Channel)
    assert not hero.revoke(Jab)
    assert hero.abilities == (Jab,)


def test_a_client_is_refused_an_ability_set(client):
    assert not client.start().give_set(knight)


def test_a_grant_made_in_a_window_is_predicted(game):
    class Learn(gas.Ability):
        async def activate(self):
            self.owner.give(Jab)

    hero = game.start(Learn)
    hero.activate(Learn)
    assert hero.activate(Jab)
    assert hero[Vitals.mana] == 90


def test_one_instance_serves_every_activation_of_an_actor(game):
    class Count(gas.Ability):
        runs = 0

        async def activate(self):
            self.runs += 1
            game.note(self, self.runs)

    hero = game.start(Count)
    for _ in range(3):
        hero.activate(Count)
        game.settle()
    assert game.notes == [1, 2, 3]


def test_actors_do_not_share_an_instance():
    counts = []

    class Count(gas.Ability):
        def __init__(self):
            self.runs = []

        async def activate(self):
            self.runs.append(1)
            counts.append(len(self.runs))

    world = gas.World()
    for number in range(10):
        world.spawn(f"enemy {number}", abilities=[Count]).activate(Count)
    assert counts == [1] * 10


def test_an_ability_with_an_instance_per_activation_runs_beside_itself(game):
    class Mine(gas.Ability):
        instancing = "per_activation"
        owned_tags = "State.Armed"
        runs = 0

        async def activate(self):
            self.runs += 1
            await self.wait(1)
            game.note(self, self.runs)

    hero = game.start(Mine)
    hero.activate(Mine)
    game.run(0.5)
    hero.activate(Mine)
    assert hero.tag_count("State.Armed") == 2
    game.run(0.5)
    assert hero.tag_count("State.Armed") == 1
    game.run(0.5)
    assert game.notes == [1, 1]


def test_retriggering_cancels_the_run_and_starts_afresh(game):
    class Swing(gas.Ability):
        retrigger = True

        async def activate(self):
            await self.wait(1)
            game.note(self, "landed")

    hero = game.start(Swing)
    hero.activate(Swing)
    game.run(0.5)
    assert hero.activate(Swing)
    game.run(0.9)
    assert game.notes == []
    game.run(0.1)
    assert game.story(Swing) == ["activate", "cancel", "activate", "end"]


def test_a_refused_retrigger_leaves_the_run_alone(game):
    class Swing(Channel):
        retrigger = True
        cost = spend(60)

        async def activate(self):
            self.commit()
            await self.wait(1)

    hero = game.start(Swing)
    hero.activate(Swing)
    assert hero.activate(Swing).reason == "cost"
    assert hero.is_active(Swing)


def test_respawns_leave_one_grant_of_each_ability(game):
    hero = game.start(Jab, Channel)
    for _ in range(3):
        game.server.give(Jab)
        game.server.give(Channel)
        game.run(0.05)
    game.settle()
    assert hero.abilities == game.server.abilities == (Jab, Channel)
    hero.press("jab")
    game.settle()
    assert game.story(Jab) == ["activate", "commit", "end"]
    assert game.server[Vitals.mana] == 90


def test_respawns_that_take_the_set_back_leave_one_grant_of_each_ability(game):
    kit = gas.AbilitySet(abilities=[Jab, Channel])
    hero = game.start()
    given = game.server.give_set(kit)
    for _ in range(3):
        game.server.revoke(given)
        game.run(0.05)
        given = game.server.give_set(kit)
        game.run(0.05)
    game.settle()
    assert set(hero.abilities) == set(game.server.abilities) == {Jab, Channel}
    hero.press("jab")
    game.settle()
    assert game.story(Jab) == ["activate", "commit", "end"]
    assert game.server[Vitals.mana] == 90


def test_inhibiting_the_granting_effect_cancels_every_activation(game):
    class Bomb(gas.Ability):
        instancing = "per_activation"

        async def activate(self):
            await self.wait(2)
            self.owner.apply(spend(10, Vitals.health))

    belt = gas.Effect(
        "belt", duration=gas.INFINITE, granted_abilities=[Bomb], active_if=gas.none_of("State.Disarmed")
    )
    hero = game.start()
    game.server.apply(belt)
    game.settle()
    for _ in range(3):
        assert hero.activate(Bomb)
    game.run(1)
    game.server.add_tag("State.Disarmed")
    game.run(2)
    assert game.story(Bomb) == ["activate"] * 3 + ["cancel"] * 3
    assert hero[Vitals.health] == game.server[Vitals.health] == 100


def test_a_set_is_granted_together_and_taken_back_together(game):
    hero = game.start()
    given = game.server.give_set(knight)
    game.settle()
    assert (hero[Shield.shield], hero[Vitals.armor]) == (50, 10)
    assert hero.activate(Channel)
    game.settle()

    game.server.revoke(given)
    game.settle()
    assert not hero.has_attributes(Shield)
    assert (hero[Vitals.armor], hero.abilities, hero.tags) == (0, (), ())


def test_a_set_gives_its_level_and_source_to_its_abilities(game):
    class Fire(gas.Ability):
        async def activate(self):
            game.note(self, (self.level, self.source))

    hero = game.start()
    kit = gas.AbilitySet(abilities=[gas.GrantedAbility(Fire, input="fire")])
    game.server.give_set(kit, level=4, source=Weapon("rifle"))
    game.settle()
    hero.press("fire")
    assert game.notes == [(4, Weapon("rifle"))]


def test_taking_a_set_back_leaves_what_the_actor_had_before(alone):
    hero = alone.start(Channel, attributes=[Vitals, Shield])
    hero.apply(plate)
    given = hero.give_set(knight)
    hero.revoke(given)
    hero.revoke(given)
    assert (hero[Shield.shield], hero[Vitals.armor], hero.abilities) == (50, 10, (Channel,))


def test_attributes_that_two_sets_give_stay_until_both_are_taken_back(alone):
    hero = alone.start()
    first, second = hero.give_set(knight), hero.give_set(gas.AbilitySet(attributes=[Shield]))
    hero.revoke(first)
    assert hero.has_attributes(Shield)
    hero.revoke(second)
    assert not hero.has_attributes(Shield)


def test_a_set_that_cannot_be_given_whole_gives_nothing(alone):
    broken = gas.Effect("broken", duration=gas.SetByCaller("seconds"))
    hero = alone.start()
    with pytest.raises(gas.GasError, match="seconds"):
        hero.give_set(gas.AbilitySet(attributes=[Shield], effects=[plate, broken], abilities=[Jab]))
    assert (hero.has_attributes(Shield), hero.effects(), hero.abilities) == (False, [], ())


@pytest.mark.parametrize("fields", [{"attributes": [Jab]}, {"effects": [Jab]}, {"abilities": [plate]}])
def test_a_set_is_checked_when_it_is_built(fields):
    with pytest.raises(gas.DefinitionError):
        gas.AbilitySet(**fields)


def test_giving_something_else_as_a_set_is_an_error(alone):
    with pytest.raises(gas.UsageError, match="AbilitySet"):
        alone.start().give_set([Jab])


def test_a_set_cannot_be_taken_from_another_actor(alone):
    given = alone.start().give_set(knight)
    with pytest.raises(gas.UsageError, match="hero"):
        alone.spawn("other").revoke(given)
