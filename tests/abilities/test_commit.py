import pytest

import gas
from tests.abilities.games import Vitals, cooldown, spend


class Fireball(gas.Ability):
    cost = spend(30)
    cooldown = cooldown(2)


class Dash(gas.Ability):
    cooldown = cooldown(1, "Cooldown.Dash")
    charges = 3


class Shell(gas.Cost):
    def can_pay(self, ability):
        return ability.owner[Vitals.shells] > 0

    def pay(self, ability):
        ability.owner.set(Vitals.shells, ability.owner[Vitals.shells] - 1)


def costing(*costs):
    return type("Spell", (gas.Ability,), {"cost": costs, "cooldown": cooldown(2)})


def test_a_commit_pays_the_cost_and_starts_the_cooldown(game):
    hero = game.start(Fireball)
    hero.activate(Fireball)
    assert (hero[Vitals.mana], hero.cooldown(Fireball)) == (70, 2)
    game.run(1.95)
    refusal = hero.activate(Fireball)
    assert (refusal.reason, refusal.tags) == ("cooldown", ("Cooldown.Spell",))
    game.run(0.05)
    assert hero.activate(Fireball)


def test_an_ability_that_never_commits_pays_nothing(game):
    class Feint(Fireball):
        async def activate(self):
            pass

    hero = game.start(Feint)
    hero.activate(Feint)
    assert (hero[Vitals.mana], hero.tags) == (100, ())


@pytest.mark.parametrize(("spoiler", "mana", "seconds"), [(spend(80), 20, 0), (cooldown(1), 100, 1)])
def test_a_commit_checks_again_and_pays_nothing_if_it_fails(game, spoiler, mana, seconds):
    class Slow(Fireball):
        async def activate(self):
            await self.wait(0.5)
            async with self.prediction_window():
                try:
                    self.commit()
                except gas.Cancelled:
                    game.note(self, "cancelled")
                    raise
                game.note(self, "cast")

    class Spoil(gas.Ability):
        async def activate(self):
            self.owner.apply(spoiler)

    hero = game.start(Slow, Spoil)
    game.diverges()  # the server rejects a key under which a commit fails
    hero.activate(Slow)
    game.run(0.25)
    hero.activate(Spoil)
    game.run(0.25)
    assert game.notes == ["cancelled"]
    assert (hero[Vitals.mana], hero.cooldown(Slow)) == (mana, max(0, seconds - 0.25))
    assert game.story(Slow) == ["activate", "fail", "cancel"]
    game.settle()
    assert game.server_notes == ["cancelled"]


@pytest.mark.parametrize(
    ("attribute", "most"), [(Vitals.stamina, 80), (Vitals.mana, 100)], ids=["its minimum", "zero"]
)
def test_a_cost_can_take_an_attribute_to_its_floor_and_no_lower(game, attribute, most):
    class TooDear(gas.Ability):
        cost = spend(most + 1, attribute)

    class JustRight(gas.Ability):
        cost = spend(most, attribute)

    hero = game.start(TooDear, JustRight)
    assert hero.activate(TooDear).reason == "cost"
    assert hero.activate(JustRight)
    assert hero[attribute] == 100 - most


def test_a_cost_can_go_below_zero_if_the_minimum_does(alone):
    class Purse(gas.AttributeSet):
        gold = gas.Attribute(10, min=-50)

    spell = costing(spend(60, Purse.gold))
    hero = alone.start(spell, attributes=[Purse])
    assert hero.activate(spell)
    assert hero[Purse.gold] == -50


def test_all_that_a_cost_takes_from_one_attribute_is_summed_first(game):
    spell = costing(gas.Effect("twice", modifiers=[gas.Modifier(Vitals.mana, "add", -60)] * 2))
    assert game.start(spell).activate(spell).reason == "cost"


def test_several_costs_on_one_attribute_are_summed_too(game):
    spell = costing(spend(60), spend(50))
    assert game.start(spell).activate(spell).reason == "cost"


def test_a_cost_that_takes_and_gives_back_is_paid_as_its_sum(game):
    parts = [gas.Modifier(Vitals.health, "add", -120), gas.Modifier(Vitals.health, "add", 50)]
    spell = costing(gas.Effect("rebate", modifiers=parts))
    hero = game.start(spell)
    assert hero.activate(spell)
    assert hero[Vitals.health] == 30


def test_no_part_of_a_cost_is_paid_unless_all_can_be(game):
    spell = costing(spend(10), Shell(), spend(90, Vitals.stamina))
    hero = game.start(spell)
    assert hero.activate(spell).reason == "cost"
    assert (hero[Vitals.mana], hero[Vitals.shells], hero.tags) == (100, 2, ())


def test_a_cost_on_a_missing_attribute_is_refused(alone):
    assert alone.start(Fireball, attributes=[]).activate(Fireball).reason == "cost"


def test_an_immunity_does_not_waive_a_cooldown(game):
    hero = game.start(Fireball)
    game.server.apply(gas.Effect("ward", duration=gas.INFINITE, immune_to="Cooldown"))
    game.settle()
    hero.activate(Fireball)
    assert hero.cooldown(Fireball) == 2


def test_a_cost_follows_the_abilitys_level_and_its_own_values(game):
    class Spell(gas.Ability):
        cost = gas.Effect("price", modifiers=[gas.Modifier(Vitals.mana, "add", gas.SetByCaller("price"))])

        def set_by_caller(self):
            return {"price": -10 * self.level}

    hero = game.start()
    game.server.give(Spell, level=4)
    game.settle()
    hero.activate(Spell)
    assert hero[Vitals.mana] == 60


def test_cost_and_cooldown_can_be_committed_apart(game):
    class Beam(Fireball):
        async def activate(self):
            self.commit(cooldown=False)
            await self.wait(1)
            async with self.prediction_window():
                self.commit(cost=False)

    hero = game.start(Beam)
    hero.activate(Beam)
    assert (hero[Vitals.mana], hero.cooldown(Beam)) == (70, 0)
    game.run(1)
    assert (hero[Vitals.mana], hero.cooldown(Beam)) == (70, 2)


def test_a_cost_can_be_paid_repeatedly_until_it_runs_out(game):
    class Beam(Fireball):
        async def activate(self):
            self.commit()
            async for _ in self.wait(0.1):
                async with self.prediction_window():
                    self.commit(cooldown=False)

    hero = game.start(Beam)
    game.diverges()  # the server rejects a key under which a commit fails
    shown = []
    hero.on_change(Vitals.mana, lambda old, new: shown.append(new))
    hero.activate(Beam)
    game.run(1)
    assert shown == [70, 40, 10]
    assert game.story(Beam) == ["activate", "commit", "commit", "commit", "fail", "cancel"]


def test_a_commit_between_windows_is_paid_by_the_server(game):
    class Slow(Fireball):
        async def activate(self):
            await self.wait(0.5)
            assert self.commit()

    hero = game.start(Slow)
    hero.activate(Slow)
    game.run(0.5)
    assert hero[Vitals.mana] == (100 if game.remote else 70)
    game.run(0.5)
    assert hero[Vitals.mana] == 70


def test_a_game_can_write_its_own_cost(game):
    class Fire(gas.Ability):
        cost = Shell()

    hero = game.start(Fire)
    assert [hero.activate(Fire).reason for _ in range(3)] == [None, None, "cost"]
    assert hero[Vitals.shells] == 0


def test_a_commit_whose_cooldown_cannot_be_worked_out_pays_nothing(alone):
    class Spell(Fireball):
        cooldown = gas.Effect("wait", duration=gas.SetByCaller("seconds"), granted_tags="Cooldown.Spell")

    hero = alone.start(Spell)
    with pytest.raises(gas.GasError, match="seconds"):
        hero.activate(Spell)
    assert (hero[Vitals.mana], hero.tags) == (100, ())


def test_a_listener_that_cancels_in_mid_commit_does_not_halve_the_payment(game):
    class Spell(Fireball):
        async def activate(self):
            self.owner.on_tag("Cooldown.Spell", lambda count: self.owner.cancel(Spell))
            self.commit()
            game.note(self, "cast")

    hero = game.start(Spell)
    hero.activate(Spell)
    assert (hero[Vitals.mana], hero.cooldown(Spell), game.notes) == (70, 2, [])


def test_abilities_share_a_cooldown_through_its_tag(game):
    class Frostbolt(gas.Ability):
        cooldown = cooldown(0.5)

    hero = game.start(Fireball, Frostbolt)
    hero.activate(Fireball)
    assert hero.activate(Frostbolt).reason == "cooldown"
    assert hero.cooldown(Frostbolt) == 2


def test_a_running_cooldown_can_be_read(game):
    hero = game.start(Fireball)
    assert hero.cooldown(Fireball) == 0
    hero.activate(Fireball)
    for left in (1.75, 1.5, 1.25, 1, 0.75, 0.5, 0.25, 0):
        game.run(0.25)
        assert hero.cooldown(Fireball) == left


@pytest.mark.parametrize("after", [0.05, 0.5], ids=["before confirmation", "after confirmation"])
@pytest.mark.parametrize("by", [1, 5, -1])
def test_a_running_cooldown_can_be_shortened(game, after, by):
    class Hasten(gas.Ability):
        async def activate(self):
            self.owner.shorten_cooldown(Fireball, by)

    hero = game.start(Fireball, Hasten)
    hero.activate(Fireball)
    game.run(after)
    hero.activate(Hasten)
    assert hero.cooldown(Fireball) == pytest.approx(max(0, 2 - after - by))
    game.run(0.3)
    assert hero.cooldown(Fireball) == pytest.approx(max(0, 1.7 - after - by))
    game.run(hero.cooldown(Fireball))
    assert hero.activate(Fireball)


@pytest.mark.parametrize("after", [0, 0.5], ids=["before confirmation", "after confirmation"])
def test_a_running_cooldown_can_be_reset(game, after):
    class Refresh(gas.Ability):
        async def activate(self):
            self.owner.reset_cooldown(Fireball)

    hero = game.start(Fireball, Refresh)
    hero.activate(Fireball)
    game.run(after)
    hero.activate(Refresh)
    assert hero.activate(Fireball)
    game.run(0.5)
    assert hero.cooldown(Fireball) == 1.5


def test_a_client_cannot_touch_a_cooldown_outside_an_ability(client):
    hero = client.start(Fireball)
    hero.activate(Fireball)
    assert not hero.reset_cooldown(Fireball)
    assert not hero.shorten_cooldown(Fireball, 1)
    assert hero.cooldown(Fireball) == 2


@pytest.mark.parametrize("after", [0.05, 0.5], ids=["before confirmation", "after confirmation"])
def test_a_running_cooldown_follows_the_attribute_that_scales_it(game, after):
    seconds = gas.FromAttribute(Vitals.recharge, of="source", coefficient=4)
    focus = gas.Effect("focus", duration=5, modifiers=[gas.Modifier(Vitals.recharge, "multiply", 0.5)])

    class Spell(gas.Ability):
        cooldown = gas.Effect("scaled", duration=seconds, granted_tags="Cooldown.Spell")

    class Focus(gas.Ability):
        async def activate(self):
            self.owner.apply(focus)

    hero = game.start(Spell, Focus)
    hero.activate(Spell)
    assert hero.cooldown(Spell) == 4
    game.run(after)
    hero.activate(Focus)
    assert hero.cooldown(Spell) == pytest.approx(2 - after)
    game.run(2 - after)
    assert hero.activate(Spell)
    assert hero.cooldown(Spell) == 2


def test_charges_are_spent_at_will_and_refill_one_by_one(game):
    hero = game.start(Dash)
    assert [hero.activate(Dash).reason for _ in range(4)] == [None, None, None, "cooldown"]
    counts = []
    for _ in range(6):
        game.run(0.5)
        counts.append((hero.charges(Dash), hero.cooldown(Dash)))
    assert counts == [(0, 0.5), (1, 1), (1, 0.5), (2, 1), (2, 0.5), (3, 0)]


def test_spending_a_charge_does_not_delay_the_one_that_is_refilling(game):
    hero = game.start(Dash)
    hero.activate(Dash)
    game.run(0.75)
    hero.activate(Dash)
    game.run(0.25)
    assert (hero.charges(Dash), hero.cooldown(Dash)) == (2, 1)


def test_shortening_brings_every_charge_nearer_and_resetting_refills_all(game):
    class Hasten(gas.Ability):
        async def activate(self):
            self.owner.shorten_cooldown(Dash, 1.25)

    class Refresh(gas.Ability):
        async def activate(self):
            self.owner.reset_cooldown(Dash)

    hero = game.start(Dash, Hasten, Refresh)
    for _ in range(3):
        hero.activate(Dash)
    hero.activate(Hasten)
    assert (hero.charges(Dash), hero.cooldown(Dash)) == (1, 0.75)
    hero.activate(Refresh)
    assert hero.charges(Dash) == 3


def test_charges_refill_one_by_one_at_the_scaled_rate(alone):
    seconds = gas.FromAttribute(Vitals.recharge, of="source", coefficient=2)

    class Blink(Dash):
        cooldown = gas.Effect("scaled", duration=seconds, granted_tags="Cooldown.Dash")

    hero = alone.start(Blink)
    for _ in range(3):
        hero.activate(Blink)
    hero.set_base(Vitals.recharge, 0.5)
    counts = []
    for _ in range(3):
        alone.run(1)
        counts.append(hero.charges(Blink))
    assert counts == [1, 2, 3]


def test_another_effect_with_the_cooldowns_tag_locks_every_charge(alone):
    hero = alone.start(Dash)
    hero.activate(Dash)
    hero.apply(cooldown(5, "Cooldown.Dash"))
    assert hero.activate(Dash).reason == "cooldown"


def test_a_rejected_activation_gives_its_charge_back(client):
    class Roll(Dash):
        blocked_tags = "State.Rooted"

    hero = client.start(Roll)
    client.diverges()
    client.server.add_tag("State.Rooted")
    hero.activate(Roll)
    assert hero.charges(Roll) == 2
    client.settle()
    assert hero.charges(Roll) == 3


def test_a_plain_cost_and_cooldown_carry_the_level_of_each_cast(game):
    hero = game.start(Fireball)
    levels = []
    hero.on_effect(None, lambda it: it.kind in ("apply", "execute") and levels.append(it.spec.level))
    for level in (1, 3):
        game.server.give(Fireball, level=level)
        game.settle()
        hero.activate(Fireball)
        game.run(2)
    assert levels == [1, 1, 3, 3]


def test_adjusting_a_running_cooldown_leaves_the_next_one_alone(alone):
    hero = alone.start(Fireball)
    hero.activate(Fireball)
    hero.adjust("Cooldown.Spell", level=7, remaining=0)
    hero.activate(Fireball)
    assert [(active.spec.level, active.remaining) for active in hero.effects()] == [(1, 2)]


def test_a_cost_and_a_cooldown_that_vary_are_worked_out_at_each_cast(game):
    tenth = gas.FromAttribute(Vitals.health, of="target", snapshot=True, coefficient=-0.1)

    class Pact(gas.Ability):
        cost = gas.Effect("pact cost", modifiers=[gas.Modifier(Vitals.health, "add", tenth)])
        cooldown = gas.Effect("pact cooldown", gas.SetByCaller("seconds"), granted_tags="Cooldown.Pact")

        def set_by_caller(self):
            return {"seconds": self.owner[Vitals.health] / 100}

    hero = game.start(Pact)
    casts = []
    for _ in range(2):
        hero.activate(Pact)
        casts.append((hero[Vitals.health], hero.cooldown(Pact)))
        game.run(1)
    assert casts == [(90, 1), (81, 0.9)]


def test_a_games_own_cost_is_asked_beside_one_that_can_plainly_be_paid(game):
    spell = costing(spend(1, Vitals.health), Shell())
    hero = game.start(spell, attributes=[Vitals(shells=0)])
    assert str(hero.activate(spell)) == "cost: Shell"


def test_a_cost_that_multiplies_is_held_to_the_minimum_too(game):
    spell = costing(gas.Effect("toll", modifiers=[gas.Modifier(Vitals.stamina, "multiply", 0.1)]))
    hero = game.start(spell)
    assert hero.activate(spell).reason == "cost"


@pytest.mark.parametrize(("base", "bonus"), [(100, -80), (10, 80)])
def test_both_the_base_and_the_current_value_must_cover_a_cost(game, base, bonus):
    spell = costing(spend(30, Vitals.health))
    hero = game.start(spell, attributes=[Vitals(health=base)])
    game.server.apply(gas.Effect("aura", gas.INFINITE, modifiers=[gas.Modifier(Vitals.health, "add", bonus)]))
    game.settle()
    assert hero.activate(spell).reason == "cost"


def test_a_cost_may_give_to_an_attribute_that_stays_below_zero(game):
    spell = costing(spend(-10))
    hero = game.start(spell, attributes=[Vitals(mana=-50)])
    assert hero.activate(spell)
    assert hero[Vitals.mana] == -40


def test_rounding_does_not_refuse_the_last_payment(game):
    sip = type("Sip", (gas.Ability,), {"cost": spend(0.1, Vitals.health)})
    hero = game.start(sip, attributes=[Vitals(health=0.3)])
    assert [bool(hero.activate(sip)) for _ in range(4)] == [True, True, True, False]
    assert hero[Vitals.health] == 0


def test_a_cost_sets_off_its_further_effects_and_ignores_its_conditions(game):
    winded = gas.Effect("winded", duration=1, granted_tags="State.Winded")
    toll = gas.Effect("toll", modifiers=spend(30).modifiers, apply_if="State.Never", on_apply=[winded])
    spell = costing(toll)
    hero = game.start(spell)
    hero.activate(spell)
    assert (hero[Vitals.mana], hero.has_tag("State.Winded")) == (70, True)


def test_a_cost_is_taken_from_a_set_that_has_been_replaced_since_the_last_cast(alone):
    sip = type("Sip", (gas.Ability,), {"cost": spend(30, Vitals.health)})
    hero = alone.start(sip)
    hero.activate(sip)
    hero.remove_attributes(Vitals)
    hero.add_attributes(Vitals(health=40))
    assert [bool(hero.activate(sip)) for _ in range(2)] == [True, False]
    assert hero[Vitals.health] == 10


def test_a_cooldown_that_cannot_be_applied_refuses_the_ability(alone):
    slow = gas.Modifier(Vitals.mana, "add", -1)

    class Dash(gas.Ability):
        cooldown = gas.Effect("winded", duration=2, modifiers=[slow], granted_tags="Cooldown.Dash")

    assert alone.start(Dash, attributes=()).activate(Dash).reason == "missing_attribute"
