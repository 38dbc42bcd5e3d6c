import itertools
import traceback

import pytest

import gas
from tests.abilities.games import Vitals, cooldown, spend

plate = gas.Effect("plate", duration=gas.INFINITE, modifiers=[gas.Modifier(Vitals.armor, "add", 10)])


class Guard(gas.Ability):
    owned_tags = "State.Guarding"
    cost = spend(10)
    cooldown = cooldown(0.1)

    async def activate(self):
        self.commit()
        self.hold("State.Slow")
        self.hold(plate)
        self.hold_cue("Cue.Guard")
        await self.wait(1)


MOMENTS = {
    "owned tag": lambda hero, act: hero.on_tag("State.Guarding", lambda count: count and act()),
    "activate": lambda hero, act: hero.on_ability(Guard, lambda it: it.kind == "activate" and act()),
    "cooldown": lambda hero, act: hero.on_tag("Cooldown", lambda count: count and act()),
    "cost": lambda hero, act: hero.watch(Vitals.mana, lambda change: act()),
    "commit": lambda hero, act: hero.on_ability(Guard, lambda it: it.kind == "commit" and act()),
    "held tag": lambda hero, act: hero.on_tag("State.Slow", lambda count: count and act()),
    "held effect": lambda hero, act: hero.on_effect(plate, lambda it: it.kind == "apply" and act()),
    "held modifier": lambda hero, act: hero.watch(Vitals.armor, lambda it: it.new and act()),
    "effect let go": lambda hero, act: hero.on_effect(plate, lambda it: it.kind == "remove" and act()),
    "end": lambda hero, act: hero.on_ability(Guard, lambda it: it.kind == "end" and act()),
    "tag let go": lambda hero, act: hero.on_tag("State.Guarding", lambda count: count or act()),
}
ACTIONS = {
    "cancel": lambda hero: hero.cancel(Guard),
    "revoke": lambda hero: hero.revoke(Guard),
    "despawn": lambda hero: hero.despawn(),
    "activate": lambda hero: hero.activate(Guard),
    "restart": lambda hero: (hero.cancel(Guard), hero.reset_cooldown(Guard), hero.activate(Guard)),
    "regrant": lambda hero: (hero.revoke(Guard), hero.give(Guard), hero.activate(Guard)),
}


def once(action):
    calls = itertools.count()
    return lambda: next(calls) == 0 and action()


def assert_nothing_is_left(game):
    story = [kind for kind in game.story(Guard) if kind not in ("commit", "fail")]
    assert story
    assert [kind == "activate" for kind in story] == [True, False] * (len(story) // 2)
    cues = [event.kind for event in game.trace.select(machine=game.machine, name="Cue.Guard")]
    assert cues == ["cue.add", "cue.remove"] * (len(cues) // 2)
    assert (game.hero.tags, game.hero.effects(), game.hero.is_active(Guard)) == ((), [], False)
    assert game.timers() == 0


@pytest.mark.parametrize("action", ACTIONS.values(), ids=ACTIONS)
@pytest.mark.parametrize("listen", MOMENTS.values(), ids=MOMENTS)
def test_a_listener_may_do_anything_to_an_ability_at_any_moment(alone, listen, action):
    hero = alone.start(Guard)
    listen(hero, once(lambda: action(hero)))
    hero.activate(Guard)
    alone.run(3)
    assert_nothing_is_left(alone)


@pytest.mark.parametrize("listen", MOMENTS.values(), ids=MOMENTS)
def test_a_listener_on_each_machine_may_cancel_an_ability_at_any_moment(client, listen):
    hero = client.start(Guard)
    for system in (hero, client.server):
        listen(system, lambda system=system: system.cancel(Guard))
    hero.activate(Guard)
    client.run(2)
    assert_nothing_is_left(client)


@pytest.mark.parametrize("listen", MOMENTS.values(), ids=MOMENTS)
def test_a_listener_that_raises_is_reported_and_leaves_the_ability_whole(alone, listen):
    hero = alone.start(Guard)
    listen(hero, once(lambda: 1 / 0))

    def play():
        hero.activate(Guard)
        alone.run(3)

    with pytest.raises(ZeroDivisionError):
        play()
    alone.run(3)
    assert alone.story(Guard) == ["activate", "commit", "end"]
    assert_nothing_is_left(alone)


def test_an_ability_ended_by_a_listener_of_its_start_runs_none_of_its_body(game):
    class Spell(Guard):
        async def activate(self):
            game.note(self, "ran")

    hero = game.start(Spell)
    for system in {hero, game.server}:
        system.on_ability(Spell, lambda it, system=system: it.kind == "activate" and system.cancel(Spell))
    hero.activate(Spell)
    assert (game.story(Spell), game.notes, hero.tags) == (["activate", "cancel"], [], ())


def test_no_listener_hears_of_a_start_after_it_has_heard_of_the_end(alone):
    hero, heard = alone.start(Guard), []
    hero.on_ability(Guard, lambda it: hero.cancel(Guard) if it.kind == "activate" else None)
    hero.on_ability(Guard, lambda it: heard.append(it.kind))
    hero.activate(Guard)
    assert heard[-1] == "cancel"


@pytest.mark.parametrize("stop", ["cancel", "revoke"])
def test_an_ability_that_stops_itself_goes_no_further(game, stop):
    class Quit(gas.Ability):
        owned_tags = "State.Busy"

        async def activate(self):
            try:
                getattr(self.owner, stop)(Quit)
                game.note(self, "went on")
            finally:
                game.note(self, "cleaned up")

    hero = game.start(Quit)
    hero.activate(Quit)
    assert (game.notes, game.story(Quit), hero.tags) == (["cleaned up"], ["activate", "cancel"], ())


def test_an_ability_that_cancels_itself_cleans_up_before_its_end_is_heard(alone):
    class Quit(gas.Ability):
        async def activate(self):
            try:
                self.owner.cancel(Quit)
            finally:
                alone.note(self, "finally")

    hero = alone.start(Quit)
    hero.on_ability(Quit, lambda it: alone.notes.append(it.kind))
    hero.activate(Quit)
    assert alone.notes == ["activate", "finally", "cancel"]


def test_an_ability_that_despawns_its_owner_goes_no_further(alone):
    class Explode(gas.Ability):
        async def activate(self):
            self.owner.despawn()
            alone.note(self, "went on")

    alone.start(Explode).activate(Explode)
    assert (alone.notes, alone.story(Explode)) == ([], ["activate", "cancel"])


def test_an_ability_cancelled_by_one_that_it_starts_goes_no_further(game):
    class Finisher(gas.Ability):
        cancels = "Ability.Opener"

    class Opener(gas.Ability):
        tags = "Ability.Opener"

        async def activate(self):
            self.owner.activate(Finisher)
            game.note(self, "went on")

    game.start(Opener, Finisher).activate(Opener)
    assert (game.notes, game.story(Finisher)) == ([], ["activate", "commit", "end"])


def test_the_clean_up_of_an_old_run_holds_nothing_for_the_new_one(alone):
    class Again(gas.Ability):
        retrigger = True
        runs = 0

        async def activate(self):
            self.runs += 1
            if self.runs == 1:
                try:
                    self.owner.activate(Again)
                finally:
                    self.hold("State.Stale")
            await self.wait(1)

    hero = alone.start(Again)
    hero.activate(Again)
    assert (hero.is_active(Again), hero.tags) == (True, ())


def test_a_finally_block_may_start_another_ability(game):
    class Windup(gas.Ability):
        async def activate(self):
            try:
                await self.wait(5)
            finally:
                self.owner.activate(Guard)

    hero = game.start(Windup, Guard)
    hero.activate(Windup)
    hero.cancel(Windup)
    assert hero.is_active(Guard)


def test_a_finally_block_starts_nothing_on_an_actor_that_is_despawning(alone):
    class Windup(gas.Ability):
        async def activate(self):
            try:
                await self.wait(5)
            finally:
                self.owner.activate(Guard)
                self.owner.apply(plate)

    hero = alone.start(Windup, Guard)
    hero.activate(Windup)
    hero.despawn()
    assert ("activate" in alone.story(Guard), hero.effects(), alone.timers()) == (False, [], 0)


def test_abilities_that_trigger_each_other_for_ever_stop_with_an_error_that_names_them(alone):
    class Ping(gas.Ability):
        triggers = "Event.Ping"
        instancing = "per_activation"
        owned_tags = "State.Busy"

        async def activate(self):
            self.owner.send_event("Event.Pong")

    class Pong(Ping):
        triggers = "Event.Pong"

        async def activate(self):
            self.owner.send_event("Event.Ping")

    hero = alone.start(Ping, Pong, Guard)
    with pytest.raises(gas.LoopError, match=r"Ping.*Pong|Pong.*Ping"):
        hero.send_event("Event.Ping")
    assert hero.tags == ()
    assert hero.activate(Guard)


def test_an_ability_restarted_at_each_end_stops_with_an_error(alone):
    class Blink(gas.Ability):
        owned_tags = "State.Busy"

    hero = alone.start(Blink)
    hero.on_ability(Blink, lambda it: it.kind == "end" and hero.activate(Blink))
    with pytest.raises(gas.LoopError, match="Blink"):
        hero.activate(Blink)
    assert (hero.is_active(Blink), hero.tags) == (False, ())


def test_a_loop_of_waits_for_no_time_stops_with_an_error(alone):
    class Spin(gas.Ability):
        async def activate(self):
            for _ in range(50_000):
                await self.wait(0)

    alone.start(Spin).activate(Spin)
    with pytest.raises(gas.LoopError, match="Spin"):
        alone.run(1)


def test_an_ability_that_feeds_its_own_stream_stops_with_an_error(alone):
    class Echo(gas.Ability):
        async def activate(self):
            rounds = itertools.count()
            async for _ in self.wait_event("Event.Hit"):
                assert next(rounds) < 50_000, "nothing stopped the loop"
                self.owner.send_event("Event.Hit")

    hero = alone.start(Echo)
    hero.activate(Echo)
    with pytest.raises(gas.LoopError, match="Echo"):
        hero.send_event("Event.Hit")


def test_a_loop_over_a_task_that_is_always_ready_stops_with_an_error(alone):
    class Spin(gas.Ability):
        async def activate(self):
            for _ in range(50_000):
                await self.wait_tag("State.Dead", present=False)

    with pytest.raises(gas.LoopError, match="Spin"):
        alone.start(Spin).activate(Spin)


class Broken(Guard):
    async def activate(self):
        self.hold(plate)
        await self.wait(0.5)
        raise KeyError("the game's own")


def test_an_exception_ends_the_ability_and_reaches_the_test_with_the_games_traceback(game):
    hero = game.start(Broken)
    hero.activate(Broken)
    for _ in {hero, game.server}:
        with pytest.raises(KeyError, match="the game's own") as caught:
            game.run(1)
        assert traceback.extract_tb(caught.tb)[-1][::2] == (__file__, "activate")
    game.settle()
    assert (hero.tags, hero[Vitals.armor], game.story(Broken)) == ((), 0, ["activate", "cancel"])


def test_an_exception_before_the_first_wait_reaches_the_caller(alone):
    class Spell(Guard):
        async def activate(self):
            self.hold(plate)
            raise KeyError

    hero = alone.start(Spell)
    for _ in range(2):
        with pytest.raises(KeyError):
            hero.activate(Spell)
        assert (hero.tags, hero.effects()) == ((), [])


def test_an_interrupt_ends_the_ability_too(alone):
    class Spell(Guard):
        async def activate(self):
            raise KeyboardInterrupt

    hero = alone.start(Spell)
    with pytest.raises(KeyboardInterrupt):
        hero.activate(Spell)
    assert (hero.is_active(Spell), hero.tags) == (False, ())


def test_an_exception_in_one_ability_does_not_hold_up_the_others(alone):
    hero = alone.start(Broken, Guard)
    hero.activate(Broken)
    hero.activate(Guard)
    with pytest.raises(KeyError):
        alone.run(2)
    assert (alone.world.time, alone.story(Guard)) == (2, ["activate", "commit", "end"])


def test_an_exception_in_a_finally_block_is_reported_and_the_ability_still_ends(alone):
    class Spell(Guard):
        async def activate(self):
            try:
                await super().activate()
            finally:
                raise KeyError

    hero = alone.start(Spell)
    hero.activate(Spell)
    with pytest.raises(KeyError):
        hero.cancel(Spell)
    assert (hero.has_tag("State"), hero[Vitals.armor], hero.is_active(Spell)) == (False, 0, False)


def test_an_exception_in_can_activate_reaches_the_caller_and_starts_nothing(game):
    class Spell(Guard):
        def can_activate(self):
            raise KeyError

    hero = game.start(Spell, Guard)
    with pytest.raises(KeyError):
        hero.activate(Spell)
    assert hero.tags == ()
    assert hero.activate(Guard)


def test_an_exception_that_only_the_server_meets_undoes_the_prediction(client):
    class Spell(gas.Ability):
        async def activate(self):
            if self.is_authority:
                raise KeyError
            self.owner.apply(plate)
            await self.wait(5)

    hero = client.start(Spell)
    client.diverges()
    hero.activate(Spell)
    with pytest.raises(KeyError):
        client.run(1)
    client.settle()
    assert (client.rejections(), hero[Vitals.armor], hero.is_active(Spell)) == (["error"], 0, False)


def test_an_ability_cannot_advance_the_clock(alone):
    class Cheat(gas.Ability):
        async def activate(self):
            self.owner.world.advance(1)

    with pytest.raises(gas.UsageError, match="clock"):
        alone.start(Cheat).activate(Cheat)
