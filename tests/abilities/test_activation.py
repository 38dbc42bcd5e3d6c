import pytest

import gas
from tests.abilities.games import Vitals, cooldown, spend


class Lasting(gas.Ability):
    async def activate(self):
        await self.wait(gas.INFINITE)


class Sprint(Lasting):
    tags = "Ability.Move.Sprint"
    owned_tags = "State.Sprinting"


def test_the_checks_refuse_in_their_stated_order(game):
    willing = []

    class Guard(Lasting):
        blocks = "Ability.Spell"

    class Spell(gas.Ability):
        tags = "Ability.Spell.Fire"
        cost = spend(60)
        cooldown = cooldown(4)
        blocked_tags = "State.Stunned"
        required_tags = "State.Armed"

        def can_activate(self):
            return bool(willing)

        async def activate(self):
            self.commit()
            await self.wait(gas.INFINITE)

    hero, server = game.start(Guard), game.server
    assert hero.activate(Spell).reason == "not_granted"
    server.give(Spell)
    server.add_tag("State.Armed")
    game.settle()
    willing.append(True)
    assert hero.activate(Spell)
    hero.activate(Guard)
    game.settle()
    willing.clear()
    server.add_tag("State.Stunned")
    server.remove_tag("State.Armed")

    for reason, remedy in [
        ("already_active", lambda: server.cancel(Spell)),
        ("cooldown", lambda: server.reset_cooldown(Spell)),
        ("cost", lambda: server.set_base(Vitals.mana, 100)),
        ("blocked_tags", lambda: server.remove_tag("State.Stunned")),
        ("required_tags", lambda: server.add_tag("State.Armed")),
        ("blocked_by_ability", lambda: server.cancel(Guard)),
        ("can_activate", lambda: willing.append(True)),
    ]:
        game.settle()
        assert hero.activate(Spell).reason == reason
        remedy()
    assert hero.activate(Spell)


def test_the_network_policy_is_checked_after_the_grant_and_before_the_rest(client):
    class Smite(Lasting):
        security = "server_only"

    hero = client.start()
    assert hero.activate(Smite).reason == "not_granted"
    client.server.give(Smite)
    client.server.activate(Smite)
    client.settle()
    assert hero.activate(Smite).reason == "net_policy"


def test_asking_whether_it_can_start_includes_the_network_policy(client):
    class Smite(gas.Ability):
        security = "server_only"

    assert client.start(Smite).can_activate(Smite).reason == "net_policy"


def test_a_refusal_is_falsy_names_the_tags_at_fault_and_changes_nothing(game):
    class Spell(Sprint):
        blocked_tags = ["State.Stunned", "State.Dead", "State.Silenced"]
        required_tags = ["State.Armed", "State.Awake"]
        cost = spend(10)

    hero = game.start(Spell)
    game.server.add_tag("State.Awake")
    game.settle()
    assert hero.activate(Spell).tags == ("State.Armed",)
    game.server.add_tag("State.Stunned")
    game.server.add_tag("State.Silenced")
    game.settle()
    refusal = hero.activate(Spell)
    assert not refusal
    assert refusal.tags == ("State.Stunned", "State.Silenced")
    assert "State.Stunned" in str(refusal)
    assert game.story(Spell) == ["fail", "fail"]
    assert (hero[Vitals.mana], hero.has_tag("State.Sprinting")) == (100, False)


def test_a_child_tag_blocks_and_satisfies_but_a_parent_does_not(alone):
    class Spell(gas.Ability):
        required_tags = "Weapon.Staff"
        blocked_tags = "State.Stunned"

    hero = alone.start(Spell)
    hero.add_tag("Weapon")
    hero.add_tag("State")
    assert hero.activate(Spell).reason == "required_tags"
    hero.add_tag("Weapon.Staff.Oak")
    assert hero.activate(Spell)
    hero.add_tag("State.Stunned.Frozen")
    assert hero.activate(Spell).reason == "blocked_tags"


@pytest.mark.parametrize("role", ["source", "target"])
def test_the_tags_of_an_events_source_and_target_are_checked(game, role):
    fields = {f"{role}_required_tags": "Team.Red", f"{role}_blocked_tags": "State.Hidden"}
    counter = type("Counter", (gas.Ability,), {"triggers": "Event.Hit", "cost": spend(10), **fields})
    game.start(counter)
    other = game.spawn("other")

    def starts():
        before = game.server[Vitals.mana]
        game.server.send_event("Event.Hit", **{role: other})
        return game.server[Vitals.mana] < before

    assert not starts()
    other.add_tag("Team.Red")
    assert starts()
    other.add_tag("State.Hidden")
    assert not starts()


def test_an_event_with_no_source_lacks_the_required_tags(alone):
    class Counter(gas.Ability):
        triggers = "Event.Hit"
        source_required_tags = "Team.Red"

    alone.start(Counter).send_event("Event.Hit")
    assert alone.story(Counter) == ["fail"]


def test_can_activate_sees_the_triggering_event(alone):
    class Flinch(gas.Ability):
        triggers = "Event.Hit"

        def can_activate(self):
            return self.event.magnitude > 10

    hero = alone.start(Flinch)
    hero.send_event("Event.Hit", magnitude=5)
    hero.send_event("Event.Hit", magnitude=50)
    assert alone.story(Flinch) == ["fail", "activate", "commit", "end"]


def test_an_ability_blocks_others_only_while_it_is_active(game):
    class Aim(gas.Ability):
        blocks = "Ability.Move"

        async def activate(self):
            await self.wait(1)

    hero = game.start(Aim, Sprint)
    hero.activate(Aim)
    refusal = hero.activate(Sprint)
    assert (refusal.reason, refusal.tags) == ("blocked_by_ability", ("Ability.Move",))
    game.run(1)
    assert hero.activate(Sprint)


def test_starting_an_ability_cancels_those_that_it_names_but_not_itself(game):
    class Roll(Lasting):
        tags = "Ability.Move.Roll"
        cancels = "Ability.Move"

    hero = game.start(Roll, Sprint, Lasting)
    for ability in (Sprint, Lasting, Roll):
        hero.activate(ability)
    assert [hero.is_active(each) for each in (Sprint, Lasting, Roll)] == [False, True, True]


def test_a_local_ability_that_cancels_a_predicted_one_cancels_it_on_the_server_too(game):
    class OpenMenu(gas.Ability):
        net = "local"
        cancels = "Ability.Move"

    hero = game.start(OpenMenu, Sprint)
    game.diverges()
    hero.activate(Sprint)
    game.settle()
    hero.activate(OpenMenu)
    game.run(1)
    assert not hero.is_active(Sprint)
    assert not game.server.is_active(Sprint)


def test_activating_by_tag_starts_each_ability_that_has_it(game):
    class Crouch(Lasting):
        tags = "Ability.Move.Crouch"

    class Fly(Lasting):
        tags = "Ability.Move.Fly"
        required_tags = "State.Winged"

    hero = game.start(Fly, Sprint, Crouch, Lasting)
    assert hero.activate("ability.move")
    assert [hero.is_active(each) for each in (Fly, Sprint, Crouch, Lasting)] == [False, True, True, False]
    assert hero.activate("Ability.Move").reason == "required_tags"
    assert hero.activate("Ability.Swim").reason == "not_granted"
    assert hero.cancel("Ability.Move")
    assert not hero.is_active("Ability.Move")


def test_asking_whether_it_can_start_starts_nothing(game):
    hero = game.start(Sprint)
    assert hero.can_activate(Sprint)
    assert hero.can_activate(Lasting).reason == "not_granted"
    assert game.story(Sprint) == []
    hero.activate(Sprint)
    assert hero.can_activate(Sprint).reason == "already_active"


def test_an_ability_can_start_another(game):
    class Charge(gas.Ability):
        async def activate(self):
            self.owner.activate(Sprint)

    hero = game.start(Charge, Sprint)
    hero.activate(Charge)
    assert hero.has_tag("State.Sprinting")
    game.settle()
    assert game.story(Sprint) == ["activate"]


def test_an_ability_started_between_windows_reaches_the_owner_from_the_server(game):
    class Charge(gas.Ability):
        async def activate(self):
            await self.wait(0.5)
            assert self.owner.activate(Sprint)

    hero = game.start(Charge, Sprint)
    hero.activate(Charge)
    game.run(1)
    assert hero.has_tag("State.Sprinting")
    assert game.story(Sprint) == ["activate"]


def test_each_copy_knows_where_it_runs(game):
    places = []

    class Ask(gas.Ability):
        async def activate(self):
            places.append((self.is_local, self.is_authority))

    game.start(Ask).activate(Ask)
    game.settle()
    assert places == ([(True, False), (False, True)] if game.remote else [(True, True)])
