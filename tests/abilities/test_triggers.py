import attrs
import pytest

import gas
from tests.abilities.games import Vitals, cooldown, spend

plate = gas.Effect("plate", duration=gas.INFINITE, modifiers=[gas.Modifier(Vitals.armor, "add", 10)])
burning = gas.Effect("burning", duration=1, granted_tags="State.Burning")


@attrs.frozen
class Blow:
    side: str


class Ignite(gas.Ability):
    async def activate(self):
        self.owner.apply(burning)


class Armored(gas.Ability):
    tags = "Ability.Armored"
    passive = True
    blocked_tags = "State.Dead"

    async def activate(self):
        self.hold(plate)
        await self.wait(gas.INFINITE)


class Panic(gas.Ability):
    triggers = gas.Trigger("State.Burning", "held")
    owned_tags = "State.Panicking"
    blocked_tags = "State.Calm"

    async def activate(self):
        await self.wait(gas.INFINITE)


class Yelp(gas.Ability):
    triggers = gas.Trigger("State.Burning", "gained")
    cost = spend(10)


def test_an_event_triggers_by_hierarchy_and_brings_its_payload(game):
    class Flinch(gas.Ability):
        triggers = "Event.Hit"

        async def activate(self):
            event = self.event
            game.note(self, (event.tag, self.payload_as(Blow), event.source.name, event.magnitude))

    game.start(Flinch)
    orc = game.spawn("orc")
    for tag in ("Event", "Event.Hitch", "Event.Hit.Head"):
        game.server.send_event(tag, Blow("left"), source=orc, magnitude=7)
    game.settle()
    assert game.notes == [("Event.Hit.Head", Blow("left"), "orc", 7)]


def test_an_event_that_matches_two_triggers_starts_the_ability_once(alone):
    class Flinch(gas.Ability):
        triggers = ["Event", "Event.Hit"]

    alone.start(Flinch).send_event("Event.Hit")
    assert alone.story(Flinch) == ["activate", "commit", "end"]


def test_a_run_that_no_event_started_has_no_event(alone):
    class Flinch(gas.Ability):
        triggers = "Event.Hit"

        async def activate(self):
            self.payload_as(Blow)

    hero = alone.start(Flinch)
    hero.send_event("Event.Hit", Blow("left"))
    with pytest.raises(gas.UsageError, match="not started by an event"):
        hero.activate(Flinch)
    with pytest.raises(gas.UsageError, match="Blow"):
        hero.send_event("Event.Hit")


def test_a_refused_event_does_not_replace_that_of_the_running_ability(game):
    class Flinch(gas.Ability):
        triggers = "Event.Hit"

        async def activate(self):
            await self.wait(1)
            game.note(self, self.event.magnitude)
            await self.wait(0.5)

    game.start(Flinch)
    game.server.send_event("Event.Hit", magnitude=1)
    game.server.send_event("Event.Hit", magnitude=2)
    game.run(2)
    assert game.notes == [1]


def test_an_event_sent_in_a_window_triggers_at_once(game):
    class Shout(gas.Ability):
        async def activate(self):
            self.owner.send_event("Event.Shout")

    class Echo(gas.Ability):
        triggers = "Event.Shout"
        cost = spend(10)

    hero = game.start(Shout, Echo)
    hero.activate(Shout)
    assert hero[Vitals.mana] == 90


def test_a_sendable_event_from_the_player_triggers_at_once(game):
    class Emote(gas.Ability):
        triggers = "Event.Emote"

        async def activate(self):
            game.note(self, self.payload_as(Blow))

    game.start(Emote, sendable={"Event.Emote": Blow}).send_event("Event.Emote", Blow("kiss"))
    assert game.notes == [Blow("kiss")]


def test_gaining_a_tag_triggers_once_for_each_gain(game):
    hero = game.start(Yelp, Ignite)
    hero.activate(Ignite)
    assert hero[Vitals.mana] == 90
    hero.activate(Ignite)
    game.run(1)
    assert hero[Vitals.mana] == 90
    hero.activate(Ignite)
    assert hero[Vitals.mana] == 80


def test_a_child_tag_gained_on_the_server_triggers_once(game):
    hero = game.start(Yelp)
    game.server.add_tag("State.Burning.Badly")
    game.settle()
    assert (hero[Vitals.mana], game.story(Yelp).count("activate")) == (90, 1)


def test_a_tag_that_was_there_before_the_grant_is_held_but_not_gained(game):
    hero = game.start()
    game.server.add_tag("State.Burning")
    game.server.give(Yelp)
    game.server.give(Panic)
    game.settle()
    assert (game.story(Yelp), hero.is_active(Panic)) == ([], True)


def test_a_held_tag_runs_the_ability_for_as_long_as_it_is_held(game):
    hero = game.start(Panic)
    for _ in range(2):
        game.server.add_tag("State.Burning")
        game.settle()
        assert hero.has_tag("State.Panicking")
        game.server.remove_tag("State.Burning")
        game.settle()
        assert not hero.has_tag("State.Panicking")
    assert game.story(Panic) == ["activate", "cancel"] * 2


def test_a_predicted_held_tag_starts_and_stops_the_ability_on_time(game):
    hero = game.start(Panic, Ignite)
    hero.activate(Ignite)
    assert hero.is_active(Panic)
    game.run(1)
    assert not hero.is_active(Panic)


def test_a_held_tag_starts_a_blocked_ability_once_it_can(game):
    hero = game.start(Panic)
    game.server.add_tag("State.Calm")
    game.server.add_tag("State.Burning")
    game.server.remove_tag("State.Calm")
    game.settle()
    assert hero.is_active(Panic)


def test_a_tag_that_only_the_client_holds_triggers_nothing_of_the_servers(client):
    hero = client.start(Panic, Yelp)
    hero.add_tag("State.Burning")
    client.run(1)
    assert client.story(Panic) == client.story(Yelp) == []
    hero.remove_tag("State.Burning")
    client.diverges()


def test_a_passive_runs_when_it_is_granted(game):
    hero = game.start(Armored)
    game.settle()
    assert (hero[Vitals.armor], game.story(Armored)) == (10, ["activate"])


def test_a_passive_granted_while_blocked_starts_once_when_the_block_is_cleared(game):
    hero = game.start()
    game.server.add_tag("State.Dead")
    game.server.give(Armored)
    game.run(1)
    assert hero[Vitals.armor] == 0
    for _ in range(2):
        game.server.remove_tag("State.Dead")
        game.server.give(Armored)
        game.settle()
        game.server.add_tag("State.Dead")
    assert (hero[Vitals.armor], game.story(Armored)) == (10, ["activate"])


def test_a_passive_that_has_finished_does_not_run_again(game):
    class Gift(gas.Ability):
        passive = True
        cost = spend(10)

    hero = game.start(Gift)
    game.server.add_tag("State.Anything")
    game.run(1)
    assert hero[Vitals.mana] == 90


@pytest.mark.parametrize("obstacle", ["cost", "cooldown", "ability"])
def test_a_passive_waits_for_whatever_holds_it_back(game, obstacle):
    class Aura(Armored):
        cost = spend(50)
        cooldown = cooldown(1)

    class Suppress(gas.Ability):
        blocks = "Ability.Armored"

        async def activate(self):
            await self.wait(1)

    hero = game.start(Suppress)
    if obstacle == "cost":
        game.server.apply(gas.Effect("dry", duration=1, modifiers=[gas.Modifier(Vitals.mana, "add", -80)]))
    elif obstacle == "cooldown":
        game.server.apply(cooldown(1))
    else:
        game.server.activate(Suppress)
    game.server.give(Aura)
    game.run(0.9)
    assert not hero.is_active(Aura)
    game.run(0.6)
    assert hero.is_active(Aura)


def test_a_passive_cancelled_by_death_resumes_afterwards(game):
    class Die(gas.Ability):
        owned_tags = "State.Dead"
        cancels = "Ability"

        async def activate(self):
            await self.wait(1)

    hero = game.start(Armored, Die)
    game.settle()
    hero.activate(Die)
    assert hero[Vitals.armor] == 0
    game.run(1.5)
    assert hero[Vitals.armor] == 10


def test_a_passive_that_is_revoked_while_it_waits_never_starts(alone):
    hero = alone.start()
    hero.add_tag("State.Dead")
    hero.give(Armored)
    hero.revoke(Armored)
    hero.remove_tag("State.Dead")
    assert alone.story(Armored) == []


def test_a_passive_still_waits_after_its_check_has_raised(alone):
    faults = [KeyError()]

    class Aura(Armored):
        def can_activate(self):
            if faults:
                raise faults.pop()
            return True

    hero = alone.start()
    with pytest.raises(KeyError):
        hero.give(Aura)
    hero.add_tag("State.Anything")
    assert hero.is_active(Aura)


def test_a_local_passive_runs_once_where_the_player_is(game):
    class Crosshair(gas.Ability):
        passive = True
        net = "local"

        async def activate(self):
            game.note(self, "shown")
            await self.wait(gas.INFINITE)

    game.start(Crosshair, Ignite).activate(Ignite)
    game.run(2)
    assert game.notes == ["shown"]
    assert game.server_notes == ([] if game.remote else ["shown"])
    assert game.hero.cancel(Crosshair)
    game.diverges()


@pytest.mark.parametrize("ability", [Armored, Yelp])
def test_a_client_may_not_start_what_starts_by_itself(client, ability):
    assert client.start(ability).activate(ability).reason == "net_policy"


def test_a_client_may_not_cancel_a_passive(client):
    hero = client.start(Armored)
    client.settle()
    assert hero.cancel(Armored).reason == "net_policy"


def test_the_owners_copy_of_a_triggered_ability_runs_to_its_last_line(game):
    class Flinch(gas.Ability):
        triggers = "Event.Hit"

        async def activate(self):
            await self.wait(0.5)
            game.note(self, "recovered")

    game.start(Flinch)
    game.server.send_event("Event.Hit")
    game.run(1)
    assert game.notes == ["recovered"]
