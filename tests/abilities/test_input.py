import pytest

import gas
from tests.abilities.games import Vitals, cooldown, spend


class Shoot(gas.Ability):
    input = "fire"
    cooldown = cooldown(0.5)


class Spray(Shoot):
    repeat = True


class Buffered(Shoot):
    buffer = 0.2


def starts(game, ability):
    return game.story(ability).count("activate")


def tap(hero, name="fire"):
    hero.press(name)
    hero.release(name)


def test_a_press_starts_what_is_bound_to_it_once_however_long_it_is_held(game):
    hero = game.start(Shoot)
    hero.press("jump")
    assert starts(game, Shoot) == 0
    assert hero.press("fire")
    game.run(2)
    hero.release("fire")
    assert starts(game, Shoot) == 1


def test_a_press_that_starts_nothing_gives_the_refusal(game):
    hero = game.start(Shoot)
    tap(hero)
    assert hero.press("fire").reason == "cooldown"


def test_one_press_starts_every_ability_that_is_bound_to_it(game):
    class Flash(gas.Ability):
        input = "fire"

    game.start(Shoot, Flash).press("fire")
    assert (starts(game, Shoot), starts(game, Flash)) == (1, 1)


@pytest.mark.parametrize("name", ["", None, 3, "x" * 65])
def test_an_input_needs_a_proper_name(alone, name):
    with pytest.raises(gas.UsageError, match="name"):
        alone.start().press(name)


def test_a_held_input_repeats_at_the_cooldowns_pace_until_it_is_released(game):
    hero = game.start(Spray)
    hero.press("fire")
    game.run(2.9)
    hero.release("fire")
    game.run(2)
    assert (starts(game, Spray), game.timers()) == (6, 0)


@pytest.mark.parametrize(("ability", "casts"), [(Spray, 2), (Shoot, 0)])
def test_an_ability_granted_while_its_input_is_held_starts_only_if_it_repeats(game, ability, casts):
    hero = game.start()
    hero.press("fire")
    game.run(0.5)
    game.server.give(ability)
    game.run(0.9)
    hero.release("fire")
    game.run(1)
    assert (starts(game, ability), game.timers()) == (casts, 0)


def test_a_held_input_repeats_as_each_run_ends(game):
    class Swing(gas.Ability):
        input = "fire"
        repeat = True

        async def activate(self):
            await self.wait(0.25)

    hero = game.start(Swing)
    hero.press("fire")
    game.run(0.9)
    hero.release("fire")
    assert starts(game, Swing) == 4


def test_a_repeat_that_nothing_holds_back_comes_sixty_times_a_second(game):
    class Beam(gas.Ability):
        input = "fire"
        repeat = True

    hero = game.start(Beam)
    hero.press("fire")
    game.run(0.5)
    hero.release("fire")
    assert starts(game, Beam) == 31


def test_a_held_input_starts_the_ability_when_it_can_pay_again(game):
    class Beam(Spray):
        cost = spend(100)

    hero = game.start(Beam)
    hero.press("fire")
    game.run(1)
    game.server.set_base(Vitals.mana, 100)
    game.run(1)
    hero.release("fire")
    assert starts(game, Beam) == 2


@pytest.mark.parametrize("net", ["server", "server_initiated"])
def test_a_held_input_repeats_an_ability_that_is_not_predicted(game, net):
    spell = type("Spell", (Spray,), {"net": net, "cost": spend(1)})
    hero = game.start(spell)
    hero.press("fire")
    game.run(3)
    hero.release("fire")
    game.settle()
    assert 93 <= game.server[Vitals.mana] <= 96


@pytest.mark.parametrize("net", ["server", "server_initiated"])
def test_a_held_input_repeats_an_unpredicted_ability_that_changes_nothing_on_its_owner(game, net):
    runs = []

    async def activate(self):
        runs.append(self.is_authority)
        await self.wait(0.25)

    hero = game.start(
        type("Spell", (gas.Ability,), {"net": net, "input": "fire", "repeat": True, "activate": activate})
    )
    hero.press("fire")
    game.run(2)
    hero.release("fire")
    assert runs.count(True) >= 4


def test_a_revoked_ability_stops_repeating(game):
    hero = game.start(Spray)
    hero.press("fire")
    game.run(0.2)
    game.server.revoke(Spray)
    game.run(2)
    assert (starts(game, Spray), game.timers()) == (1, 0)


@pytest.mark.parametrize(("early", "total"), [(0.15, 2), (0.2, 2), (0.25, 1)])
def test_a_press_that_comes_slightly_early_is_buffered(game, early, total):
    hero = game.start(Buffered)
    tap(hero)
    game.run(0.5 - early)
    tap(hero)
    game.run(early - 0.05)
    assert starts(game, Buffered) == 1
    game.run(0.05)
    assert starts(game, Buffered) == total
    game.run(2)
    assert starts(game, Buffered) == total


def test_an_early_press_is_lost_without_a_buffer(game):
    hero = game.start(Shoot)
    tap(hero)
    game.run(0.45)
    tap(hero)
    game.run(1)
    assert starts(game, Shoot) == 1


def test_a_press_near_the_end_of_a_run_is_buffered(game):
    class Swing(gas.Ability):
        input = "fire"
        buffer = 0.2

        async def activate(self):
            await self.wait(0.5)

    hero = game.start(Swing)
    tap(hero)
    game.run(0.4)
    tap(hero)
    game.run(1)
    assert starts(game, Swing) == 2


@pytest.mark.parametrize("buffer", [0, 0.2])
def test_a_press_that_a_running_ability_takes_does_not_start_it_again(game, buffer):
    async def activate(self):
        await self.wait_press()

    combo = type("Combo", (gas.Ability,), {"input": "fire", "buffer": buffer, "activate": activate})
    hero = game.start(combo)
    tap(hero)
    game.run(0.1)
    tap(hero)
    game.run(1)
    assert game.story(combo) == ["activate", "end"]


def test_a_buffered_press_is_spent_by_a_later_one_that_succeeds(game):
    class Spell(gas.Ability):
        input = "fire"
        buffer = 0.5
        blocked_tags = "State.Busy"

    class Busy(gas.Ability):
        owned_tags = "State.Busy"

        async def activate(self):
            await self.wait(5)

    hero = game.start(Spell, Busy)
    hero.activate(Busy)
    tap(hero)
    hero.cancel(Busy)
    tap(hero)
    game.run(1)
    assert starts(game, Spell) == 1


def test_a_check_that_raises_does_not_stall_other_held_inputs(alone):
    class Faulty(gas.Ability):
        input = "faulty"
        repeat = True
        cooldown = cooldown(0.5, "Cooldown.Faulty")

        def can_activate(self):
            return 1 / (0.5 - self.owner.world.time) > 0

    hero = alone.start(Faulty, Spray)
    hero.press("faulty")
    hero.press("fire")
    with pytest.raises(ZeroDivisionError):
        alone.run(1.2)
    assert starts(alone, Spray) == 3
