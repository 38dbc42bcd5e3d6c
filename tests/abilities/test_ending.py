import contextlib
import gc
import sys
import weakref

import pytest

import gas
from tests.abilities.games import Vitals, spend

plate = gas.Effect("plate", duration=gas.INFINITE, modifiers=[gas.Modifier(Vitals.armor, "add", 10)])
rage = gas.Effect("rage", duration=gas.INFINITE, stacking=gas.Stacking(limit=2))

STOPS = {
    "cancel": lambda system, ability: system.cancel(ability),
    "revoke": lambda system, ability: system.revoke(ability),
    "despawn": lambda system, ability: system.despawn(),
}


class Guard(gas.Ability):
    owned_tags = "State.Guarding"

    async def activate(self):
        self.hold("State.Slow")
        self.hold(plate)
        self.hold_cue("Cue.Guard")
        await self.wait(0.5)


def cues(game):
    return [event.kind for event in game.trace.select(machine=game.machine, name="Cue.Guard")]


def test_an_ability_ends_when_its_body_returns_and_lets_go_of_all_that_it_held(game):
    hero = game.start(Guard)
    hero.activate(Guard)
    game.run(0.45)
    assert (hero.tags, hero[Vitals.armor], cues(game)) == (("State.Guarding", "State.Slow"), 10, ["cue.add"])
    game.run(0.05)
    assert (hero.tags, hero[Vitals.armor], cues(game)) == ((), 0, ["cue.add", "cue.remove"])
    assert game.story(Guard) == ["activate", "end"]


@pytest.mark.parametrize("after", [0, 0.2, 0.4])
def test_an_ability_cancelled_mid_way_lets_go_at_once_and_only_once(game, after):
    hero = game.start(Guard)
    hero.activate(Guard)
    game.run(after)
    assert hero.cancel(Guard)
    for _ in range(2):
        assert (hero.tag_count("State"), hero[Vitals.armor], cues(game)) == (0, 0, ["cue.add", "cue.remove"])
        game.run(0.4)
    assert game.story(Guard) == ["activate", "cancel"]


def test_what_an_ability_applies_or_adds_outlives_it(game):
    class Dress(gas.Ability):
        async def activate(self):
            self.owner.apply(plate)
            self.owner.add_tag("State.Dressed")

    hero = game.start(Dress)
    hero.activate(Dress)
    game.run(1)
    assert (hero[Vitals.armor], hero.tag_count("State.Dressed")) == (10, 1)


def test_a_held_tag_is_counted_apart_from_a_loose_one(game):
    hero = game.start(Guard)
    hero.activate(Guard)
    game.settle()
    game.server.remove_tag("State.Slow")
    assert game.server.tag_count("State.Slow") == 1
    game.server.add_tag("State.Slow")
    game.run(1)
    assert hero.tag_count("State.Slow") == 1


@pytest.mark.parametrize(("before", "during"), [(1, 2), (2, 2)], ids=["below the limit", "at the limit"])
def test_a_hold_takes_back_only_the_stack_that_it_added(game, before, during):
    class Roar(gas.Ability):
        async def activate(self):
            self.hold(rage)
            await self.wait(0.5)

    hero = game.start(Roar)
    for _ in range(before):
        game.server.apply(rage)
    game.settle()
    hero.activate(Roar)
    assert hero.stacks(rage) == during
    game.run(0.5)
    assert hero.stacks(rage) == before


def test_a_hold_made_between_windows_arrives_from_the_server_and_ends_on_time(game):
    class Late(Guard):
        async def activate(self):
            await self.wait(0.5)
            await super().activate()

    hero = game.start(Late)
    hero.activate(Late)
    game.run(0.9)
    assert (hero.has_tag("State.Slow"), hero[Vitals.armor]) == (True, 10)
    game.run(0.1)
    assert (hero.tags, hero[Vitals.armor], cues(game)) == ((), 0, ["cue.add", "cue.remove"])


def test_a_hold_that_reaches_the_owner_after_her_end_does_not_come_back(game):
    class Late(gas.Ability):
        async def activate(self):
            await self.wait(0.5)
            self.hold("State.Slow")
            self.hold(plate)
            await self.wait(0.05)

    hero = game.start(Late)
    hero.activate(Late)
    game.run(0.55)
    for _ in range(30):
        assert (hero.tags, hero[Vitals.armor]) == ((), 0)
        game.run(1 / 60)


def test_holding_an_instant_effect_is_an_error(alone):
    class Wrong(gas.Ability):
        async def activate(self):
            self.hold(spend(10))

    hero = alone.start(Wrong)
    with pytest.raises(gas.UsageError, match="instant"):
        hero.activate(Wrong)
    assert hero[Vitals.mana] == 100


@pytest.mark.parametrize("stop", STOPS.values(), ids=STOPS)
def test_stopping_an_ability_runs_its_finally_blocks_at_once(game, stop):
    class Channel(Guard):
        async def activate(self):
            try:
                self.hold(plate)
                await self.wait(5)
                game.note(self, "finished")
            finally:
                game.note(self, "cleaned up")

    hero = game.start(Channel)
    hero.activate(Channel)
    game.settle()
    stop(game.server, Channel)
    assert game.server_notes == ["cleaned up"]
    game.settle()
    assert game.notes == ["cleaned up"]
    assert game.story(Channel) == ["activate", "cancel"]
    assert (hero.tags, hero.effects(), game.timers()) == ((), [], 0)


def test_what_a_finally_block_does_on_the_owners_cancel_is_predicted(game):
    class Channel(gas.Ability):
        async def activate(self):
            try:
                await self.wait(5)
            finally:
                self.owner.apply(spend(10))

    hero = game.start(Channel)
    hero.activate(Channel)
    hero.cancel(Channel)
    assert hero[Vitals.mana] == 90


def test_cancelling_what_is_not_active_is_refused(game):
    assert game.start(Guard).cancel(Guard).reason == "not_active"


def test_except_exception_cannot_swallow_a_cancel(game):
    class Careless(gas.Ability):
        async def activate(self):
            with contextlib.suppress(Exception):
                await self.wait(5)
            game.note(self, "went on")

    hero = game.start(Careless)
    hero.activate(Careless)
    hero.cancel(Careless)
    assert game.notes == []
    assert not issubclass(gas.Cancelled, Exception | gas.GasError)


def test_awaiting_after_a_cancel_is_an_error_that_names_the_line(alone):
    class Stubborn(Guard):
        async def activate(self):
            while True:
                with contextlib.suppress(gas.Cancelled):
                    await self.wait(5)
                alone.note(self, "went on")
                if len(alone.notes) > 1:
                    return

    hero = alone.start(Stubborn)
    hero.activate(Stubborn)
    with pytest.raises(gas.UsageError, match=r"test_ending.py:\d+.*Stubborn.*cancelled"):
        hero.cancel(Stubborn)
    assert (hero.is_active(Stubborn), hero.tags, alone.timers()) == (False, (), 0)


def test_awaiting_after_a_failed_commit_is_an_error(alone):
    class Stubborn(Guard):
        cost = spend(60)

        async def activate(self):
            self.commit()
            with contextlib.suppress(gas.Cancelled):
                self.commit()
            await self.wait(1)

    hero = alone.start(Stubborn)
    with pytest.raises(gas.UsageError, match="cancelled"):
        hero.activate(Stubborn)
    assert (hero.is_active(Stubborn), hero.tags, alone.timers()) == (False, (), 0)


class Leap(gas.Ability):
    tags = "Ability.Leap"

    async def activate(self):
        with self.uncancellable():
            await self.wait(1)
        await self.wait(1)


def test_an_ability_can_be_uncancellable_for_a_stretch(game):
    class Interrupt(gas.Ability):
        cancels = "Ability.Leap"

    hero = game.start(Leap, Interrupt)
    hero.activate(Leap)
    game.run(0.5)
    assert hero.cancel(Leap).reason == game.server.cancel(Leap).reason == "uncancellable"
    hero.activate(Interrupt)
    assert hero.is_active(Leap)
    game.run(0.5)
    assert hero.cancel(Leap)


@pytest.mark.parametrize("stop", ["revoke", "despawn"])
def test_a_revoke_or_a_despawn_ends_even_an_uncancellable_ability(game, stop):
    game.start(Leap).activate(Leap)
    game.settle()
    STOPS[stop](game.server, Leap)
    game.settle()
    assert game.story(Leap) == ["activate", "cancel"]


def test_the_owners_end_never_cuts_the_servers_copy_short(game):
    class Swing(gas.Ability):
        async def activate(self):
            await self.wait(0.5)
            if self.is_authority:
                await self.wait(0.5)
                self.owner.apply(spend(25, Vitals.health))

    hero = game.start(Swing)
    hero.activate(Swing)
    game.run(1.5)
    assert hero[Vitals.health] == 75


def test_no_listener_outlives_an_ability_that_is_cancelled_a_hundred_times(game):
    heard, locals_ = [], weakref.WeakSet()

    class Local:
        def hear(self, change):
            heard.append(change)

    class Watch(gas.Ability):
        async def activate(self):
            local = Local()
            locals_.add(local)
            self.owner.on_effect(rage, local.hear)
            async for change in self.wait_effect(rage, "stack"):
                local.hear(change)

    hero = game.start(Watch)
    for _ in range(100):
        assert hero.activate(Watch)
        game.run(1 / 60)
        assert hero.cancel(Watch)
    game.settle()
    game.server.apply(rage)
    game.server.apply(rage)
    game.settle()
    gc.collect()
    assert (heard, len(locals_)) == ([], 0)


def test_every_kind_of_listener_made_inside_an_ability_ends_with_it(game):
    subscriptions = []

    class Watch(gas.Ability):
        async def activate(self):
            owner = self.owner
            subscriptions.extend(
                [
                    owner.on_change(Vitals.mana, print),
                    owner.watch(Vitals.mana, print),
                    owner.on_tag("State", print),
                    owner.on_effect(None, print),
                    owner.on_event("Event", print),
                    owner.on_ability(Guard, print),
                    owner.on_reject(print),
                ]
            )
            await self.wait(1)

    game.start(Watch).activate(Watch)
    game.run(0.5)
    assert all(each.active for each in subscriptions)
    game.run(1)
    assert not any(each.active for each in subscriptions)


def test_a_listener_made_by_an_abilitys_listener_ends_with_the_ability(alone):
    made = []

    class Watch(gas.Ability):
        async def activate(self):
            self.owner.on_event("Event", lambda event: made.append(self.owner.on_tag("State", print)))
            await self.wait(1)

    hero = alone.start(Watch)
    hero.activate(Watch)
    hero.send_event("Event")
    alone.run(1)
    assert [each.active for each in made] == [False]


def test_a_listener_made_by_the_game_while_an_ability_runs_is_not_that_abilitys(alone):
    made = []
    hero = alone.start(Guard)
    hero.on_tag("State.Slow", lambda count: count and made.append(hero.on_tag("Other", print)))
    hero.activate(Guard)
    alone.run(1)
    assert [each.active for each in made] == [True]


def test_a_despawned_actor_starts_nothing(game):
    hero = game.start(Guard)
    game.server.despawn()
    game.settle()
    assert hero.activate(Guard).reason == "despawned"


def test_gaining_a_tag_can_cancel_an_ability_and_keep_it_from_starting(game):
    class Channel(Guard):
        cancelled_by = "State.Stunned"

    class Faint(gas.Ability):
        async def activate(self):
            self.owner.add_tag("State.Stunned.Asleep")

    hero = game.start(Channel, Faint)
    hero.activate(Channel)
    game.run(0.1)

    hero.activate(Faint)

    assert (hero.is_active(Channel), hero.has_tag("State.Slow")) == (False, False)
    assert hero.activate(Channel).reason == "blocked_tags"


def test_a_held_effect_has_the_period_that_falls_as_its_ability_ends(game):
    drain = gas.Effect(
        "drain", gas.INFINITE, 0.5, False, [gas.Modifier(Vitals.mana, "add", -1)], predictable=True
    )

    class Channel(gas.Ability):
        async def activate(self):
            self.hold(drain)
            await self.wait(3)

    hero = game.start(Channel)
    before = hero[Vitals.mana]
    hero.activate(Channel)
    game.run(4)
    assert hero[Vitals.mana] == before - 6


def test_dropping_a_world_with_abilities_in_mid_flight_raises_nothing(monkeypatch):
    class Waiter(gas.Ability):
        async def activate(self):
            await self.wait(9)

    class Tidy(gas.Ability):
        async def activate(self):
            try:
                await self.wait(9)
            finally:
                self.owner.revoke(Waiter)
                async with self.prediction_window():
                    self.owner.add_tag("Tidied")

    hero, raised = gas.World().spawn("hero", abilities=[Waiter, Tidy]), []
    monkeypatch.setattr(sys, "unraisablehook", raised.append)
    assert hero.activate(Waiter)
    assert hero.activate(Tidy)
    del hero
    gc.collect()
    assert raised == []


class Vault(gas.Ability):
    tags = "Ability.Vault"
    blocks = "Ability"
    cancelled_by = "State.Stunned"
    retrigger = True

    async def activate(self):
        with self.uncancellable():
            await self.wait(1)
        await self.wait(1)


def test_a_tag_that_would_cancel_spares_an_uncancellable_stretch(game):
    hero = game.start(Vault)
    hero.activate(Vault)
    game.run(0.5)
    game.server.add_tag("State.Stunned")
    game.settle()
    assert hero.is_active(Vault)
    assert game.server.is_active(Vault)


def test_a_retrigger_waits_out_an_uncancellable_stretch_and_is_not_blocked_by_the_old_run(game):
    hero = game.start(Vault)
    hero.activate(Vault)
    assert hero.activate(Vault).reason == "already_active"
    game.run(1.5)
    assert hero.activate(Vault)
    assert game.story(Vault) == ["activate", "fail", "cancel", "activate"]


@pytest.mark.parametrize(("stays", "notes"), [(True, ["done"]), (False, ["done", "went on"])])
def test_a_cancelling_tag_that_outlasts_an_uncancellable_stretch_cancels_at_its_end(alone, stays, notes):
    class Leap(gas.Ability):
        cancelled_by = "State.Dead"

        async def activate(self):
            with self.uncancellable():
                await self.wait(1)
                alone.note(self, "done")
            alone.note(self, "went on")

    hero = alone.start(Leap)
    hero.activate(Leap)
    hero.add_tag("State.Dead")
    if not stays:
        hero.remove_tag("State.Dead")
    alone.run(2)
    assert (alone.notes, hero.is_active(Leap)) == (notes, False)


def test_collecting_a_loop_that_was_left_changes_no_listeners_until_the_next_wait(alone):
    class Watch(gas.Ability):
        async def activate(self):
            cycle = [aiter(self.wait_effect(rage))]
            cycle.append(cycle)
            del cycle
            listeners = self.owner._actor.effects.listeners
            for _ in listeners:  # as the framework might be doing when the collector runs
                gc.collect()
            await self.wait(1)
            alone.note(self, len(listeners))

    alone.start(Watch).activate(Watch)
    alone.run(2)
    assert alone.notes == [0]
