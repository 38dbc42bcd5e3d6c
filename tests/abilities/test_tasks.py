import asyncio

import pytest

import gas
from tests.abilities.games import Vitals, spend

rage = gas.Effect("rage", duration=2, granted_tags="State.Raging", stacking=gas.Stacking(limit=3))


class Roar(gas.Ability):
    tags = "Ability.Roar"

    async def activate(self):
        self.owner.apply(rage)
        self.owner.apply(spend(10))
        self.owner.send_event("Event.Roar.Loud", magnitude=3)
        await self.wait(0.5)


def start(game, body):
    """Press the input of an ability with this body. What the body returns is noted."""

    class Spell(gas.Ability):
        input = "cast"

        async def activate(self):
            game.note(self, await body(self))

    hero = game.start(Spell, Roar)
    hero.press("cast")
    return hero


def test_a_delay_ends_exactly_when_it_is_due(game):
    start(game, lambda self: self.wait(0.5))
    game.run(29 / 60)
    assert game.notes == []
    game.run(1 / 60)
    assert game.notes == [None]


@pytest.mark.parametrize("step", [1 / 60, 0.7, 10])
def test_delays_add_up_without_drift_at_any_step(alone, step):
    async def body(self):
        for _ in range(30):
            await self.wait(0.1)
        return self.owner.world.time

    start(alone, body)
    while not alone.notes:
        alone.run(step)
    assert alone.notes == [3]


@pytest.mark.parametrize("seconds", [-1, float("nan"), "1", None, 1e300])
def test_a_delay_must_be_a_time(alone, seconds):
    with pytest.raises(gas.UsageError, match="wait"):
        start(alone, lambda self: self.wait(seconds))


def test_a_release_gives_the_time_held_and_opens_a_window(game):
    async def body(self):
        held = await self.wait_release()
        self.owner.apply(spend(10))
        return held

    hero = start(game, body)
    game.run(0.75)
    hero.release("other")
    assert game.notes == []
    hero.release("cast")
    assert (game.notes, hero[Vitals.mana]) == ([0.75], 90)


def test_a_release_that_has_already_come_is_not_missed(game):
    async def body(self):
        await self.wait(0.5)
        await self.wait_release()

    hero = start(game, body)
    game.run(0.25)
    hero.release("cast")
    game.run(0.25)
    assert game.notes == [None]


def test_a_release_from_before_the_activation_does_not_count(game):
    class Charge(gas.Ability):
        input = "cast"

        async def activate(self):
            await self.wait_release()

    hero = game.start(Charge)
    hero.press("cast")
    hero.release("cast")
    hero.activate(Charge)
    assert hero.is_active(Charge)


@pytest.mark.parametrize("name", ["cast", "jump"])
def test_a_press_wakes_the_ability_that_waits_for_it(game, name):
    hero = start(game, lambda self: self.wait_press(None if name == "cast" else name))
    game.run(0.25)
    assert game.notes == []
    hero.release("cast")
    hero.press(name)
    assert game.notes == [0.25]


@pytest.mark.parametrize("net", ["server", "server_initiated"])
def test_an_ability_that_is_not_predicted_hears_the_owners_release(game, net):
    async def activate(self):
        await self.wait_release()
        self.owner.apply(spend(10))

    hero = game.start(type("Charge", (gas.Ability,), {"net": net, "input": "cast", "activate": activate}))
    for held, mana in ((0.5, 90), (0, 80)):
        hero.press("cast")
        game.run(held)
        hero.release("cast")
        game.run(1)
        assert hero[Vitals.mana] == mana


def test_waiting_for_an_input_that_the_ability_lacks_is_an_error(alone):
    class Charge(gas.Ability):
        async def activate(self):
            await self.wait_release()

    with pytest.raises(gas.UsageError, match="input"):
        alone.start(Charge).activate(Charge)


@pytest.mark.parametrize("answer", ["confirm", "cancel"])
def test_the_player_confirms_or_cancels(game, answer):
    start(game, lambda self: self.wait_confirm()).press(answer)
    assert game.notes == [answer == "confirm"]


def test_an_event_sent_in_a_window_wakes_both_copies_once(game):
    async def body(self):
        async for event in self.wait_event("Event.Roar"):
            game.note(self, (event.tag, event.magnitude))

    start(game, body).activate(Roar)
    assert game.notes == [("Event.Roar.Loud", 3)]
    game.settle()
    assert len(game.notes) == 1


def test_an_event_that_only_the_server_sees_wakes_both_copies(game):
    async def body(self):
        return (await self.wait_event("Event.Hit")).magnitude

    start(game, body)
    game.settle()
    game.server.send_event("Event", magnitude=1)
    game.server.send_event("Event.Hit", magnitude=2)
    game.settle()
    assert game.notes == [2]


def test_a_servers_event_is_not_lost_behind_one_that_the_owner_predicted(game):
    async def body(self):
        async for event in self.wait_event("Event"):
            if self.is_local:
                game.notes.append(event.tag)

    hero = start(game, body)
    game.diverges()
    game.settle()
    game.server.send_event("Event.Hit")
    hero.activate(Roar)
    game.settle()
    assert sorted(game.notes) == ["Event.Hit", "Event.Roar.Loud"]


def test_an_ability_does_not_hear_the_event_that_started_it(alone):
    class Brace(gas.Ability):
        triggers = "Event.Hit"

        async def activate(self):
            await self.wait_event("Event.Hit")

    hero = alone.start(Brace)
    hero.send_event("Event.Hit")
    assert hero.is_active(Brace)


def test_an_ability_waits_for_a_tag_to_come_and_to_go(game):
    async def body(self):
        game.note(self, await self.wait_tag("State"))
        game.note(self, await self.wait_tag("State.Raging"))
        return await self.wait_tag("State", present=False)

    hero = start(game, body)
    hero.activate(Roar)
    assert game.notes == [1, 1]
    game.run(2)
    assert game.notes == [1, 1, 0]


def test_an_ability_waits_for_an_attribute_to_meet_a_condition(game):
    async def body(self):
        change = await self.wait_change(Vitals.mana, lambda mana: mana < 85)
        return (change.old, change.new)

    hero = start(game, body)
    for _ in range(2):
        hero.activate(Roar)
        game.run(0.5)
    assert game.notes == [(90, 80)]


@pytest.mark.parametrize("which", [rage, "State.Raging"], ids=["by definition", "by tag"])
def test_an_ability_waits_for_an_effect_to_change(game, which):
    async def body(self):
        return [
            (await self.wait_effect(which)).kind,
            (await self.wait_effect(which, "stack")).stacks,
            (await self.wait_effect(which, "remove")).stacks,
        ]

    hero = start(game, body)
    for _ in range(2):
        hero.activate(Roar)
        game.run(0.5)
    game.run(2)
    assert game.notes == [["apply", 2, 0]]


def test_waiting_for_an_unknown_kind_of_effect_change_is_an_error(alone):
    with pytest.raises(gas.GasError, match="remove"):
        start(alone, lambda self: self.wait_effect(rage, "removed"))


@pytest.mark.parametrize("which", [Roar, "Ability"], ids=["by class", "by tag"])
@pytest.mark.parametrize("how", ["end", "cancel"])
def test_an_ability_waits_for_anothers_end(game, which, how):
    async def body(self):
        return (await self.wait_end(which)).kind

    hero = start(game, body)
    hero.activate(Roar)
    game.run(0.25)
    assert game.notes == []
    if how == "cancel":
        hero.cancel(Roar)
    game.run(0.25)
    assert game.notes == [how]


def test_waiting_for_the_end_of_something_that_is_no_ability_is_an_error(alone):
    with pytest.raises(gas.UsageError, match="Ability"):
        start(alone, lambda self: self.wait_end(rage))


@pytest.mark.parametrize("task", ["tag", "attribute", "effect"])
def test_both_copies_wake_on_a_change_that_the_server_makes(game, task):
    async def body(self):
        waits = {
            "tag": lambda: self.wait_tag("State.Raging"),
            "attribute": lambda: self.wait_change(Vitals.mana),
            "effect": lambda: self.wait_effect(rage),
        }
        await waits[task]()
        return "woke"

    start(game, body)
    game.settle()
    game.server.apply(rage)
    game.server.apply(spend(10))
    game.settle()
    assert game.notes == ["woke"]


def test_an_ability_can_watch_another_actor(alone):
    async def body(self):
        orc = self.owner.world.spawn("orc", [Vitals], [Roar])
        tasks = [self.wait_tag("State", on=orc), self.wait_change(Vitals.mana, on=orc)]
        return len(await self.all(*tasks, self.wait_effect(rage, on=orc), self.wait_end(Roar, on=orc)))

    start(alone, body).activate(Roar)
    alone.run(1)
    assert alone.notes == []
    alone.world.actors[-1].activate(Roar)
    alone.run(1)
    assert alone.notes == [4]


def test_a_race_gives_its_winner_and_cancels_the_rest_first(game):
    async def body(self):
        async def slow():
            try:
                await self.wait(5)
            finally:
                game.note(self, "lost")

        return await self.race(slow(), self.wait_release())

    hero = start(game, body)
    game.run(0.25)
    hero.release("cast")
    assert game.notes == ["lost", (1, 0.25)]
    game.settle()
    assert game.timers() == 0


def test_a_tie_goes_to_the_task_that_was_named_first(game):
    start(game, lambda self: self.race(self.wait(1), self.wait(1)))
    game.run(1)
    assert game.notes == [(0, None)]


def test_a_race_that_is_won_at_once_starts_no_later_task(game):
    start(game, lambda self: self.race(self.wait_tag("State", present=False), self.wait_confirm()))
    assert game.notes == [(0, 0)]


def test_all_waits_for_every_task_and_gives_the_results_in_order(game):
    hero = start(game, lambda self: self.all(self.wait(1), self.wait_release(), self.wait_press("jump")))
    game.run(0.25)
    hero.press("jump")
    game.run(0.25)
    hero.release("cast")
    assert game.notes == []
    game.run(0.5)
    assert game.notes == [[None, 0.5, 0.25]]


def test_all_of_nothing_is_done_at_once(alone):
    start(alone, lambda self: self.all())
    assert alone.notes == [[]]


def test_a_task_that_takes_too_long_times_out_and_is_cancelled(game):
    hero = start(game, lambda self: self.timeout(1, self.wait_release()))
    game.run(1)
    assert game.notes == [None]
    hero.release("cast")
    assert game.notes == [None]


@pytest.mark.parametrize("ticks", [59, 60, 61])
def test_both_copies_agree_on_an_input_at_the_edge_of_its_timeout(game, ticks):
    async def body(self):
        held = await self.timeout(1, self.wait_release())
        await self.wait(0.5)
        async with self.prediction_window():
            self.owner.apply(spend(10))
        return held is not None

    hero = start(game, body)
    game.run(ticks / 60)
    hero.release("cast")
    game.run(1)
    assert (game.notes, hero[Vitals.mana]) == ([ticks < 60], 90)


def test_a_timeout_does_not_fire_after_its_task_has_finished(game):
    async def body(self):
        _, answer = await self.all(self.wait(5), self.timeout(1, self.wait_press("jump")))
        return answer

    hero = start(game, body)
    game.run(0.2)
    hero.press("jump")
    game.settle()
    assert game.timers() == (2 if game.remote else 1)
    game.run(4.8)
    game.settle()
    assert (game.notes, game.timers()) == ([0.2], 0)


def test_the_window_that_an_input_opens_lasts_through_a_race(game):
    async def body(self):
        await self.timeout(2, self.race(self.wait_event("Event.Hit"), self.wait_release()))
        self.owner.apply(spend(10))

    hero = start(game, body)
    game.run(0.25)
    hero.release("cast")
    assert hero[Vitals.mana] == 90


def test_a_cancel_reaches_every_branch_innermost_first(game):
    async def body(self):
        async def named(name, task):
            try:
                await task()
            finally:
                game.note(self, name)

        def inner():
            return named("inner", lambda: self.wait(5))

        await named("outer", lambda: self.all(named("middle", lambda: self.race(inner())), self.wait(5)))

    hero = start(game, body)
    hero.cancel(hero.abilities[0])
    game.settle()
    assert (game.notes, game.timers()) == (["inner", "middle", "outer"], 0)


def test_one_delay_can_stand_in_two_branches(alone):
    async def body(self):
        pause = self.wait(5)
        await self.all(pause, pause)

    hero = start(alone, body)
    hero.cancel(hero.abilities[0])
    assert alone.timers() == 0


def test_one_signal_can_stand_in_two_branches(alone):
    async def body(self):
        hit = self.wait_event("Event.Hit")
        return len(await self.all(hit, hit))

    start(alone, body).send_event("Event.Hit")
    assert alone.notes == [2]


def test_an_exception_in_a_branch_cancels_the_others_and_can_be_caught(game):
    async def body(self):
        async def faulty():
            await self.wait(0.5)
            raise KeyError

        try:
            await self.all(faulty(), self.wait(5))
        except KeyError:
            return "caught"

    start(game, body)
    game.run(1)
    assert (game.notes, game.timers()) == (["caught"], 0)


def test_a_failed_commit_in_a_branch_cancels_the_whole_ability(alone):
    class Beam(gas.Ability):
        cost = spend(60)

        async def activate(self):
            await self.race(self.drain(), self.wait(5))
            alone.note(self, "went on")

        async def drain(self):
            async for _ in self.wait(1):
                self.commit()

    alone.start(Beam).activate(Beam)
    alone.run(2)
    assert (alone.story(Beam), alone.notes) == (["activate", "commit", "fail", "cancel"], [])
    assert alone.timers() == 0


def test_a_branch_may_wake_its_rival(alone):
    async def body(self):
        async def shout():
            await self.wait(1)
            self.owner.send_event("Event.Shout")
            alone.note(self, "the loser went on")

        return (await self.race(shout(), self.wait_event("Event.Shout"))).position

    start(alone, body)
    alone.run(1)
    assert alone.notes == [1]


def test_racing_something_that_is_no_task_is_an_error(alone):
    with pytest.raises(gas.UsageError, match="task"):
        start(alone, lambda self: self.race(self.wait(1), self.wait_release))
    assert alone.timers() == 0


def test_a_loop_over_a_delay_comes_round_at_its_period(game):
    async def body(self):
        async def tick():
            async for _ in self.wait(0.25):
                async with self.prediction_window():
                    self.owner.apply(spend(10))

        await self.timeout(1.1, tick())

    hero = start(game, body)
    game.run(1)
    assert hero[Vitals.mana] == 60
    game.run(1)
    assert hero[Vitals.mana] == 60


def test_a_loop_over_events_misses_none_while_its_body_waits(game):
    async def body(self):
        async for event in self.wait_event("Event.Hit"):
            game.note(self, event.magnitude)
            await self.wait(0.25)

    start(game, body)
    game.settle()
    for magnitude in (1, 2, 3):
        game.server.send_event("Event.Hit", magnitude=magnitude)
    game.run(1)
    assert game.notes == [1, 2, 3]


@pytest.mark.parametrize("task", ["wait_press", "wait_release"])
def test_a_loop_over_an_input_hears_each_once(game, task):
    async def body(self):
        async for seconds in getattr(self, task)("jump"):
            game.note(self, seconds)

    hero = start(game, body)
    for _ in range(3):
        game.run(0.25)
        hero.press("jump")
        hero.release("jump")
    assert game.notes == [0.25, 0.5, 0.75]


def test_hearing_one_release_does_not_forget_another(game):
    async def body(self):
        await self.wait(0.5)
        await self.wait_release()
        await self.wait_release("aim")

    hero = start(game, body)
    hero.press("aim")
    hero.release("aim")
    hero.release("cast")
    game.run(0.5)
    assert game.notes == [None]


def test_leaving_a_loop_stops_its_listening(alone):
    async def body(self):
        async for _ in self.wait_change(Vitals.mana, lambda mana: alone.notes.append(mana) or True):
            break
        await self.wait(5)

    hero = start(alone, body)
    hero.apply(spend(10))
    hero.apply(spend(10))
    assert alone.notes == [90]


def test_a_plain_async_function_is_a_task_that_can_be_used_again(game):
    async def charge(ability, most):
        held = await ability.timeout(most, ability.wait_release())
        return 1 if held is None else held / most

    async def body(self):
        return [await charge(self, 1), await charge(self, 0.5)]

    hero = start(game, body)
    game.run(0.5)
    hero.release("cast")
    game.run(0.5)
    assert game.notes == [[0.5, 1]]


def test_the_owner_can_give_both_copies_a_value(game):
    start(game, lambda self: self.from_owner(str, lambda: "hers" if self.is_local else "the server's"))
    assert game.notes == ["hers"]


def test_a_value_of_the_wrong_type_from_the_owner_is_an_error(alone):
    with pytest.raises(gas.UsageError, match="str"):
        start(alone, lambda self: self.from_owner(str, lambda: 3))


def test_waiting_inside_a_window_is_an_error_that_names_the_line(alone):
    async def body(self):
        async with self.prediction_window():
            await self.wait(1)

    with pytest.raises(gas.UsageError, match=r"test_tasks.py:\d+.*window"):
        start(alone, body)


ASYNCIO = {
    "sleep": lambda loop: asyncio.sleep(1),
    "yield": lambda loop: asyncio.sleep(0),
    "future": lambda loop: loop.create_future(),
    "event": lambda loop: asyncio.Event().wait(),
}


@pytest.mark.parametrize("make", ASYNCIO.values(), ids=ASYNCIO)
@pytest.mark.parametrize("in_a_race", [False, True])
def test_awaiting_something_of_asyncios_is_an_error_that_says_so(alone, make, in_a_race):
    async def main():
        loop = asyncio.get_running_loop()
        start(alone, lambda self: self.race(make(loop), self.wait(1)) if in_a_race else make(loop))

    with pytest.raises(gas.UsageError, match="asyncio"):
        asyncio.run(main())
    assert alone.timers() == 0


def test_using_asyncio_with_no_loop_is_an_error_that_says_so(alone):
    with pytest.raises(gas.UsageError, match="asyncio"):
        start(alone, lambda self: asyncio.sleep(1))
